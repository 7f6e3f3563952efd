//! Text as editors save it: UTF-8 with or without a byte order mark, or UTF-16 with one.

use std::fmt;
use std::str::Utf8Error;

use encoding_rs::{Encoding, UTF_8};

/// Why some bytes are no text. UTF-16 has no more to say than that.
#[derive(Debug)]
pub struct NotText(Option<Utf8Error>);

/// The text of a file, without its byte order mark.
pub fn decode_text(bytes: &[u8]) -> Result<String, NotText> {
    // A tool that knows no UTF-16 may have added a newline of one byte.
    let stray = if is_utf16(bytes) { bytes.len() % 2 } else { 0 };
    match UTF_8.decode(&bytes[..bytes.len() - stray]) {
        (text, _, false) => Ok(text.into_owned()),
        (_, encoding, true) => {
            Err(NotText(str::from_utf8(bytes).err().filter(|_| encoding == UTF_8)))
        }
    }
}

/// Whether a file that begins so must be decoded before it is split into lines.
pub(crate) fn is_utf16(start: &[u8]) -> bool {
    Encoding::for_bom(start).is_some_and(|(encoding, _)| encoding != UTF_8)
}

impl fmt::Display for NotText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(error) => {
                write!(f, "byte {} is not UTF-8; save the file as UTF-8", error.valid_up_to() + 1)
            }
            None => f.write_str("it is not valid UTF-16"),
        }
    }
}

impl std::error::Error for NotText {}

#[cfg(test)]
mod tests {
    use super::decode_text;

    #[test]
    fn utf16_may_end_in_a_stray_byte_and_not_in_half_a_pair() {
        assert_eq!(decode_text(b"\xff\xfea\0\n").unwrap(), "a");
        assert!(decode_text(b"\xfe\xff\xd8\0").unwrap_err().to_string().contains("UTF-16"));
    }
}
