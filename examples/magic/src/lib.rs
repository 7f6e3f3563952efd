//! Three formats that each start with eight magic bytes and give their payload's length, and two
//! ways to measure a payload. One is wrong, but no random input gets far enough to show it.

/// What an input holds, with its size in bytes.
#[derive(Debug, PartialEq)]
pub enum Content {
    Foreign(usize),
    WrongLength,
    Payload(usize),
}

pub type Measure = fn(&[u8]) -> usize;

pub fn by_bytes(payload: &[u8]) -> usize {
    payload.len()
}

/// Forgets that a word is four bytes.
pub fn by_words(payload: &[u8]) -> usize {
    payload.len() / 4 + payload.len() % 4
}

fn checked(length: Option<usize>, payload: &[u8], measure: Measure) -> Content {
    if length == Some(payload.len()) {
        Content::Payload(measure(payload))
    } else {
        Content::WrongLength
    }
}

pub fn packet(magic: u64, length: u32, payload: &[u8], measure: Measure) -> Content {
    if magic != 0x9e37_79b9_7f4a_7c15 {
        return Content::Foreign(payload.len());
    }
    checked(length.try_into().ok(), payload, measure)
}

/// `ORACLE1 5:hello`.
pub fn line(text: &str, measure: Measure) -> Content {
    let Some(rest) = text.strip_prefix("ORACLE1 ") else { return Content::Foreign(text.len()) };
    let (length, payload) = rest.split_once(':').unwrap_or_default();
    checked(length.parse().ok(), payload.as_bytes(), measure)
}

pub fn file(bytes: &[u8], measure: Measure) -> Content {
    match bytes.strip_prefix(b"\x89ORC\r\n\x1a\n").and_then(<[u8]>::split_first_chunk) {
        Some((&length, payload)) => {
            checked(Some(u16::from_le_bytes(length).into()), payload, measure)
        }
        None => Content::Foreign(bytes.len()),
    }
}
