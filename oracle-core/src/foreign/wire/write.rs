//! The arguments of one call, as ASCII text.

use std::fmt::{Display, Write};

use serde_core::Serialize;
use serde_core::de::value::Error;

use super::{MAX_DEPTH, SOME};
use crate::value::serializer::{Collection, Dialect, spell, tagged};

/// Up to here, a JSON parser that knows only floats keeps an integer exact.
const MAX_SAFE: u128 = (1 << 53) - 1;

#[derive(Default)]
pub struct CallRequest {
    /// The arguments, with commas between them.
    pub(crate) text: String,
    /// The first argument that can't cross, and why.
    pub(crate) refusal: Option<(usize, Error)>,
    arguments: usize,
}

impl CallRequest {
    pub(crate) fn push<T: Serialize + ?Sized>(&mut self, argument: &T) {
        self.text += if self.arguments == 0 { "" } else { "," };
        match spell(argument) {
            Ok(Ascii(text)) => self.text += &text,
            Err(error) => _ = self.refusal.get_or_insert((self.arguments, error)),
        }
        self.arguments += 1;
    }
}

#[allow(dead_code, reason = "Rust 1.88 does not see that `spell` makes one")]
struct Ascii(String);

fn integer(int: impl Display, magnitude: u128) -> Ascii {
    Ascii(if magnitude <= MAX_SAFE { int.to_string() } else { format!(r#"{{"$int":"{int}"}}"#) })
}

impl Dialect for Ascii {
    const MAX_DEPTH: usize = MAX_DEPTH;

    #[inline]
    fn depth(_: usize) -> usize {
        1
    }

    #[inline]
    fn null() -> Ascii {
        Ascii("null".into())
    }

    #[inline]
    fn flag(flag: bool) -> Ascii {
        Ascii(flag.to_string())
    }

    #[inline]
    fn signed(int: i128) -> Ascii {
        integer(int, int.unsigned_abs())
    }

    #[inline]
    fn unsigned(int: u128) -> Ascii {
        integer(int, int)
    }

    #[inline]
    fn float(float: f64) -> Ascii {
        Ascii(match float {
            _ if float.is_nan() => r#"{"$float":"NaN"}"#.into(),
            f64::INFINITY => r#"{"$float":"Infinity"}"#.into(),
            f64::NEG_INFINITY => r#"{"$float":"-Infinity"}"#.into(),
            _ => format!("{float:?}"),
        })
    }

    #[inline]
    fn text(text: &str) -> Ascii {
        let mut out = String::from('"');
        for unit in text.encode_utf16() {
            match u8::try_from(unit) {
                Ok(byte @ (b'"' | b'\\')) => out.extend(['\\', byte.into()]),
                Ok(byte @ b' '..=b'~') => out.push(byte.into()),
                _ => _ = write!(out, "\\u{unit:04x}"),
            }
        }
        Ascii(out + "\"")
    }

    #[inline]
    fn some(inner: Ascii) -> Ascii {
        let is_unclear = inner.0 == "null" || inner.0.starts_with(&format!("{{\"{SOME}\":"));
        if is_unclear { tagged(SOME, inner) } else { inner }
    }

    #[inline]
    fn collection(kind: Collection, items: Vec<Ascii>, _: bool) -> Ascii {
        let has_text_keys = || items.iter().step_by(2).all(|key| key.0.starts_with('"'));
        let is_object = kind == Collection::Map && has_text_keys();
        let entry = |[Ascii(key), Ascii(value)]: &[Ascii; 2]| match key.strip_prefix("\"$") {
            _ if !is_object => format!("[{key},{value}]"),
            // With one `$`, it would be a tag.
            Some(rest) => format!("\"$${rest}:{value}"),
            None => format!("{key}:{value}"),
        };
        let inside: Vec<_> = match kind {
            Collection::Map | Collection::Pairs => items.as_chunks().0.iter().map(entry).collect(),
            _ => items.into_iter().map(|item| item.0).collect(),
        };
        let (opening, closing) = match kind {
            _ if is_object => ("{", "}"),
            Collection::List => ("[", "]"),
            Collection::Bytes => (r#"{"$bytes":["#, "]}"),
            Collection::Tuple => (r#"{"$tuple":["#, "]}"),
            Collection::Set => (r#"{"$set":["#, "]}"),
            Collection::Map | Collection::Pairs => (r#"{"$map":["#, "]}"),
        };
        Ascii([opening, &inside.join(","), closing].concat())
    }
}
