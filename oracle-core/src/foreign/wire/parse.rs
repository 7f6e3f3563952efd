//! From a line to a value. `serde_json` would round an integer beyond 64 bits, and call a whole
//! reply malformed for the half of a surrogate pair that a buggy function returned.

use std::fmt;

use super::{Datum, MAX_DEPTH};

/// One level of a value takes up to three of JSON, inside those of the reply.
const MAX_LEVELS: usize = 3 * MAX_DEPTH + 8;

type Parsed<T> = Result<T, SyntaxError>;

#[derive(Debug)]
pub(crate) struct SyntaxError {
    expected: &'static str,
    at: usize,
}

impl fmt::Display for SyntaxError {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "expected {} at byte {}", self.expected, self.at)
    }
}

#[inline]
pub(crate) fn parse(line: &str) -> Result<Datum, SyntaxError> {
    let mut parser = Parser { line, at: 0 };
    let datum = parser.value(0)?;
    if parser.peek().is_none() { Ok(datum) } else { Err(parser.expected("the end of the line")) }
}

struct Parser<'a> {
    line: &'a str,
    at: usize,
}

impl Parser<'_> {
    #[inline]
    fn expected(&self, expected: &'static str) -> SyntaxError {
        SyntaxError { expected, at: self.at }
    }

    /// The next byte that is not white space.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        let bytes = self.line.as_bytes();
        while self.at < bytes.len() && bytes[self.at].is_ascii_whitespace() {
            self.at += 1;
        }
        bytes.get(self.at).copied()
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        self.at += usize::from(is_next);
        is_next
    }

    #[inline]
    fn value(&mut self, level: usize) -> Parsed<Datum> {
        match self.peek() {
            _ if level > MAX_LEVELS => Err(self.expected("less nesting")),
            Some(b'"') => self.text(),
            Some(b'[') => self.list(level),
            Some(b'{') => self.object(level),
            _ => self.word(),
        }
    }

    #[inline]
    fn word(&mut self) -> Parsed<Datum> {
        let rest = &self.line[self.at..];
        let is_end = |byte: u8| !(byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
        let word = &rest[..rest.bytes().position(is_end).unwrap_or(rest.len())];
        let datum = match word {
            "null" => Some(Datum::Null),
            "true" => Some(Datum::Bool(true)),
            "false" => Some(Datum::Bool(false)),
            _ => Datum::integer(word)
                .or_else(|| word.parse().ok().filter(|x: &f64| x.is_finite()).map(Datum::Float)),
        };
        let datum = datum.ok_or(self.expected("a JSON value"))?;
        self.at += word.len();
        Ok(datum)
    }

    #[inline]
    fn list(&mut self, level: usize) -> Parsed<Datum> {
        self.at += 1;
        let mut items = Vec::new();
        while !self.eat(b']') {
            if !items.is_empty() && !self.eat(b',') {
                return Err(self.expected("`,` or `]`"));
            }
            items.push(self.value(level + 1)?);
        }
        Ok(Datum::List(items))
    }

    #[inline]
    fn object(&mut self, level: usize) -> Parsed<Datum> {
        self.at += 1;
        let mut entries = Vec::new();
        while !self.eat(b'}') {
            if !entries.is_empty() && !self.eat(b',') {
                return Err(self.expected("`,` or `}`"));
            } else if self.peek() != Some(b'"') {
                return Err(self.expected("a key"));
            }
            let mut key = self.text()?;
            if !self.eat(b':') {
                return Err(self.expected("`:`"));
            }
            let value = self.value(level + 1)?;
            match &mut key {
                Datum::Text(key) if key.starts_with("$$") => _ = key.remove(0),
                Datum::Text(tag) if tag.starts_with('$') => {
                    let tagged = untag(tag, value).filter(|_| entries.is_empty() && self.eat(b'}'));
                    return tagged.ok_or(
                        self.expected("a tag alone with its content, or a key's `$` doubled,"),
                    );
                }
                _ => {}
            }
            entries.push((key, value));
        }
        Ok(Datum::Map(entries))
    }

    #[inline]
    fn text(&mut self) -> Parsed<Datum> {
        let (bytes, start, mut has_escape) = (self.line.as_bytes(), self.at, false);
        self.at += 1;
        while *bytes.get(self.at).ok_or(self.expected("`\"`"))? != b'"' {
            has_escape |= bytes[self.at] == b'\\';
            self.at += if bytes[self.at] == b'\\' { 2 } else { 1 };
        }
        self.at += 1;
        let inside = &self.line[start + 1..self.at - 1];
        if !has_escape {
            return Ok(Datum::Text(inside.to_owned()));
        }
        let units =
            unescaped(inside).ok_or(self.expected("valid escapes in the string that ends"))?;
        Ok(String::from_utf16(&units).map_or_else(
            |_| Datum::Unfit(format!("\"{inside}\", with half of a surrogate pair")),
            Datum::Text,
        ))
    }
}

#[inline]
fn unescaped(mut rest: &str) -> Option<Vec<u16>> {
    let mut units = Vec::new();
    while let Some((before, after)) = rest.split_once('\\') {
        units.extend(before.encode_utf16());
        let (unit, length) = match after.bytes().next()? {
            b'u' => (u16::from_str_radix(after.get(1..5)?, 16).ok()?, 5),
            letter => {
                let place = b"\"\\/bfnrt".iter().position(|&known| known == letter)?;
                (b"\"\\/\x08\x0c\n\r\t"[place].into(), 1)
            }
        };
        units.push(unit);
        rest = &after[length..];
    }
    units.extend(rest.encode_utf16());
    Some(units)
}

#[inline]
fn untag(tag: &str, content: Datum) -> Option<Datum> {
    match (tag, content) {
        ("$int", Datum::Text(digits)) => Datum::integer(&digits),
        ("$float", Datum::Text(name)) => name.parse().ok().map(Datum::Float),
        ("$bytes" | "$tuple" | "$set", list @ Datum::List(_)) => Some(list),
        ("$map", Datum::List(pairs)) => {
            let mut entries = Vec::new();
            for pair in pairs {
                let Datum::List(pair) = pair else { return None };
                entries.push(<[Datum; 2]>::try_from(pair).ok()?.into());
            }
            Some(Datum::Map(entries))
        }
        _ => None,
    }
}
