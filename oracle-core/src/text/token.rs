//! Splits `Debug` text into tokens. Any text is accepted, since `Debug` may be hand-written.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Open,
    Close,
    Int,
    Float,
    Str,
    Char,
    Word,
    Punct,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

/// An integer of any type, in two's complement.
pub(crate) fn parse_int(text: &str) -> Option<u128> {
    text.parse::<i128>().map(|int| int as u128).or_else(|_| text.parse()).ok()
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn int(&self) -> Option<u128> {
        parse_int(self.text)
    }

    /// The characters of a string or char token, with escapes resolved.
    pub fn chars(&self) -> Vec<char> {
        let mut rest = self.text[1..self.text.len() - 1].chars();
        let mut chars = Vec::new();
        while let Some(next) = rest.next() {
            if next != '\\' {
                chars.push(next);
                continue;
            }
            chars.push(match rest.next() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some('0') => '\0',
                Some('u') => {
                    let hex: String = rest.by_ref().skip(1).take_while(|&c| c != '}').collect();
                    let code = u32::from_str_radix(&hex, 16).ok();
                    code.and_then(char::from_u32).unwrap_or(char::MAX)
                }
                other => other.unwrap_or('\\'),
            });
        }
        chars
    }
}

pub(crate) fn tokens(text: &str) -> Vec<Token<'_>> {
    let bytes = text.as_bytes();
    let mut tokens = Vec::new();
    let mut start = 0;
    while start < bytes.len() {
        let (kind, end) = match bytes[start] {
            b' ' | b'\n' | b'\t' | b'\r' => {
                start += 1;
                continue;
            }
            b'(' | b'[' | b'{' => (Kind::Open, start + 1),
            b')' | b']' | b'}' => (Kind::Close, start + 1),
            b'"' => quoted(bytes, start, Kind::Str, bytes.len()),
            // The longest char is '\u{10ffff}'; a quote with no partner that near is an apostrophe.
            b'\'' => quoted(bytes, start, Kind::Char, bytes.len().min(start + 12)),
            b'-' if is_sign(bytes, start) => word(text, start),
            byte if in_word(byte) => word(text, start),
            _ => (Kind::Punct, start + 1),
        };
        let text = &text[start..end];
        tokens.push(Token { kind, text, start });
        start = end;
    }
    tokens
}

fn in_word(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | 0x80..)
}

/// Tells the sign of `-1` from the dashes of `2024-01-02`.
fn is_sign(bytes: &[u8], at: usize) -> bool {
    (at == 0 || !in_word(bytes[at - 1]))
        && matches!(bytes[at + 1..], [b'0'..=b'9', ..] | [b'i', b'n', b'f', ..])
}

fn quoted(bytes: &[u8], start: usize, kind: Kind, limit: usize) -> (Kind, usize) {
    let mut at = start + 1;
    while at < limit {
        if bytes[at] == bytes[start] {
            return (kind, at + 1);
        }
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    (Kind::Punct, start + 1)
}

fn word(text: &str, start: usize) -> (Kind, usize) {
    let bytes = text.as_bytes();
    let numeric = matches!(bytes[start], b'0'..=b'9' | b'-');
    let mut only_digits = numeric;
    let mut end = start + 1;
    while end < bytes.len() {
        let byte = bytes[end];
        if !byte.is_ascii_digit() {
            let joins_number = numeric
                && (byte == b'.' || (byte == b'-' && bytes[end - 1] == b'e'))
                && matches!(bytes.get(end + 1), Some(b'0'..=b'9'));
            if !joins_number && !in_word(byte) {
                break;
            }
            only_digits = false;
        }
        end += 1;
    }
    let kind = match &text[start..end] {
        _ if only_digits => Kind::Int,
        "NaN" | "inf" => Kind::Float,
        word if numeric && word.parse::<f64>().is_ok() => Kind::Float,
        _ => Kind::Word,
    };
    (kind, end)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_kind(text: &str, kind: Kind) -> Vec<&str> {
        let all = tokens(text).into_iter();
        all.filter(|t| t.kind == kind).map(|t| t.text).collect()
    }

    #[test]
    fn floats_are_told_from_what_resembles_them() {
        let text = r#"A { x: -1.5e-7, y: [NaN, -inf, 2.0], v: 1.2.3, t: 1.5s, s: "0.5", r: 1..2 }"#;
        assert_eq!(of_kind(text, Kind::Float), ["-1.5e-7", "NaN", "-inf", "2.0"]);
        assert_eq!(of_kind(text, Kind::Int), ["1", "2"]);
        assert_eq!(of_kind("2024-01-02, -3", Kind::Int), ["2024", "01", "02", "-3"]);
    }

    #[test]
    fn strings_read_back() {
        let original = "a\"\\\n\0é\u{301}\u{10ffff}'}";
        let text = format!("{:?}", (original, '\''));
        let all = tokens(&text);
        assert_eq!(String::from_iter(all[1].chars()), original);
        assert_eq!(all[3].chars(), ['\'']);
    }

    #[test]
    fn an_unclosed_quote_is_punctuation() {
        assert_eq!(of_kind("it's \"é\\", Kind::Punct), ["'", "\"", "\\"]);
    }
}
