//! The arguments of one call, as ASCII text.
//!
//! serde shows a set or a `Vec<u8>` as any other sequence, and an array as a tuple. Only their
//! types' names tell them apart, which must be done even when they are empty.

use std::any::type_name;
use std::fmt::{Display, Write};

use serde_core::de::value::Error;
use serde_core::ser::{self, Error as _, Serialize, SerializeMap, Serializer};

use super::{MAX_DEPTH, SOME};

/// Up to here, a JSON parser that knows only floats keeps an integer exact.
const MAX_SAFE: u128 = (1 << 53) - 1;

type Written = Result<(), Error>;

#[derive(Default)]
pub struct Request {
    /// The arguments, with commas between them.
    pub(crate) text: String,
    /// The first argument that can't cross, and why.
    pub(crate) refusal: Option<(usize, String)>,
    arguments: usize,
}

impl Request {
    pub(crate) fn push<T: Serialize + ?Sized>(&mut self, argument: &T) {
        self.text += if self.arguments == 0 { "" } else { "," };
        if let Err(error) = Writer::put(&mut self.text, 0, argument) {
            self.refusal.get_or_insert((self.arguments, error.to_string()));
        }
        self.arguments += 1;
    }
}

struct Writer<'a> {
    out: &'a mut String,
    depth: usize,
    type_name: &'static str,
}

impl<'a> Writer<'a> {
    fn put<T: Serialize + ?Sized>(out: &mut String, depth: usize, value: &T) -> Written {
        if depth > MAX_DEPTH {
            return Err(Error::custom(format_args!("it is nested more than {MAX_DEPTH} deep")));
        }
        value.serialize(Writer { out, depth: depth + 1, type_name: type_name::<T>() })
    }

    fn plain(self, value: impl Display) -> Written {
        write!(self.out, "{value}").map_err(Error::custom)
    }

    fn integer(self, int: impl Display, magnitude: u128) -> Written {
        match magnitude {
            ..=MAX_SAFE => self.plain(int),
            _ => self.plain(format_args!(r#"{{"$int":"{int}"}}"#)),
        }
    }

    #[inline]
    fn open(self, opening: &str, closing: &'static str) -> Items<'a> {
        *self.out += opening;
        Items { writer: self, closing, is_first: true }
    }

    #[inline]
    fn variant(self, name: &str) -> Writer<'a> {
        self.out.push('{');
        key(self.out, name);
        self
    }
}

#[inline]
fn quoted(out: &mut String, text: &str) {
    out.push('"');
    for unit in text.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ (b'"' | b'\\')) => out.extend(['\\', byte.into()]),
            Ok(byte @ b' '..=b'~') => out.push(byte.into()),
            _ => _ = write!(out, "\\u{unit:04x}"),
        }
    }
    out.push('"');
}

#[inline]
fn key(out: &mut String, name: &str) {
    let start = out.len();
    quoted(out, name);
    finish_key(out, start);
}

/// Doubles the `$` of the string at `start`, which would otherwise be a tag.
#[inline]
fn finish_key(out: &mut String, start: usize) {
    if out[start..].starts_with("\"$") {
        out.insert(start + 1, '$');
    }
    out.push(':');
}

macro_rules! methods {
    ($writer:ident, $made:ty: $($method:ident($($name:tt: $type:ty),*) => $body:expr;)*) => {$(
        #[inline]
        fn $method(self, $($name: $type),*) -> Result<$made, Error> {
            let $writer = self;
            $body
        }
    )*};
}

impl<'a> Serializer for Writer<'a> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Items<'a>;
    type SerializeTuple = Items<'a>;
    type SerializeTupleStruct = Items<'a>;
    type SerializeTupleVariant = Items<'a>;
    type SerializeMap = Entries<'a>;
    type SerializeStruct = Items<'a>;
    type SerializeStructVariant = Items<'a>;

    methods! { to, ():
        serialize_bool(flag: bool) => to.plain(flag);
        serialize_i8(int: i8) => to.plain(int);
        serialize_i16(int: i16) => to.plain(int);
        serialize_i32(int: i32) => to.plain(int);
        serialize_i64(int: i64) => to.integer(int, int.unsigned_abs().into());
        serialize_i128(int: i128) => to.integer(int, int.unsigned_abs());
        serialize_u8(int: u8) => to.plain(int);
        serialize_u16(int: u16) => to.plain(int);
        serialize_u32(int: u32) => to.plain(int);
        serialize_u64(int: u64) => to.integer(int, int.into());
        serialize_u128(int: u128) => to.integer(int, int);
        serialize_f32(float: f32) => to.serialize_f64(float.into());
        serialize_f64(float: f64) => match float {
            _ if float.is_nan() => to.plain(r#"{"$float":"NaN"}"#),
            f64::INFINITY => to.plain(r#"{"$float":"Infinity"}"#),
            f64::NEG_INFINITY => to.plain(r#"{"$float":"-Infinity"}"#),
            _ => to.plain(format_args!("{float:?}")),
        };
        serialize_char(letter: char) => to.serialize_str(letter.encode_utf8(&mut [0; 4]));
        serialize_str(text: &str) => { quoted(to.out, text); Ok(()) };
        serialize_bytes(bytes: &[u8]) => to.collect_seq(bytes);
        serialize_none() => to.plain("null");
        serialize_unit() => to.plain("null");
        serialize_unit_struct(_: &'static str) => to.plain("null");
        serialize_unit_variant(_: &'static str, _: u32, name: &'static str) => to.serialize_str(name);
    }

    methods! { to, Items<'a>:
        serialize_seq(_: Option<usize>) => Ok(to.open("[", "]"));
        serialize_tuple(_: usize) => Ok(match to.type_name.find(['[', '(']).map(|at| &to.type_name[at..]) {
            Some(array) if array.starts_with("[u8;") => to.open(r#"{"$bytes":["#, "]}"),
            Some(array) if array.starts_with('[') => to.open("[", "]"),
            _ => to.open(r#"{"$tuple":["#, "]}"),
        });
        serialize_tuple_struct(_: &'static str, _: usize) => Ok(to.open(r#"{"$tuple":["#, "]}"));
        serialize_tuple_variant(_: &'static str, _: u32, name: &'static str, _: usize) => Ok(to.variant(name).open(r#"{"$tuple":["#, "]}}"));
        serialize_struct(_: &'static str, _: usize) => Ok(to.open("{", "}"));
        serialize_struct_variant(_: &'static str, _: u32, name: &'static str, _: usize) => Ok(to.variant(name).open("{", "}}"));
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Entries<'a>, Error> {
        Ok(Entries { writer: self, texts: Vec::new(), is_object: true })
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        let (start, wrapper) = (self.out.len(), format!("{{\"{SOME}\":"));
        Writer::put(self.out, self.depth, value)?;
        if &self.out[start..] == "null" || self.out[start..].starts_with(&wrapper) {
            self.out.insert_str(start, &wrapper);
            self.out.push('}');
        }
        Ok(())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, it: &T) -> Written {
        Writer::put(self.out, self.depth, it)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        value: &T,
    ) -> Written {
        let mut only = self.variant(name).open("", "}");
        only.push(None, value).and_then(|()| only.close())
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, sequence: I) -> Written {
        let is_set = type_name::<I>().split('<').next().is_some_and(|path| path.ends_with("Set"));
        let mut items = match type_name::<I::Item>() {
            _ if is_set && !type_name::<I>().starts_with("&[") => self.open(r#"{"$set":["#, "]}"),
            "&u8" | "u8" => self.open(r#"{"$bytes":["#, "]}"),
            _ => self.open("[", "]"),
        };
        sequence.into_iter().try_for_each(|item| items.push(None, &item))?;
        items.close()
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
        self,
        map: I,
    ) -> Written {
        let key = type_name::<K>().trim_start_matches('&');
        let is_object = [type_name::<String>(), "str", "char"].contains(&key);
        let mut entries = Entries { is_object, ..self.serialize_map(None)? };
        map.into_iter().try_for_each(|(key, value)| entries.serialize_entry(&key, &value))?;
        entries.end()
    }
}

/// A sequence, or the fields of a struct.
struct Items<'a> {
    writer: Writer<'a>,
    closing: &'static str,
    is_first: bool,
}

impl Items<'_> {
    fn push<T: Serialize + ?Sized>(&mut self, field: Option<&str>, item: &T) -> Written {
        if !std::mem::take(&mut self.is_first) {
            self.writer.out.push(',');
        }
        if let Some(field) = field {
            key(self.writer.out, field);
        }
        Writer::put(self.writer.out, self.writer.depth, item)
    }

    #[inline]
    fn close(self) -> Written {
        self.writer.plain(self.closing)
    }
}

macro_rules! items {
    ($($trait:ident::$method:ident($($name:ident)?) => $field:expr;)*) => {$(
        impl ser::$trait for Items<'_> {
            type Ok = ();
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? item: &T) -> Written {
                self.push($field, item)
            }

            #[inline]
            fn end(self) -> Written {
                self.close()
            }
        }
    )*};
}

items! {
    SerializeSeq::serialize_element() => None;
    SerializeTuple::serialize_element() => None;
    SerializeTupleStruct::serialize_field() => None;
    SerializeTupleVariant::serialize_field() => None;
    SerializeStruct::serialize_field(name) => Some(name);
    SerializeStructVariant::serialize_field(name) => Some(name);
}

/// A map, whose form is known only once its keys have been seen.
struct Entries<'a> {
    writer: Writer<'a>,
    /// Keys and values in turn.
    texts: Vec<String>,
    is_object: bool,
}

impl SerializeMap for Entries<'_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Written {
        self.serialize_value(key)?;
        self.is_object &= self.texts.last().is_some_and(|key| key.starts_with('"'));
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        let mut text = String::new();
        Writer::put(&mut text, self.writer.depth, value).map(|()| self.texts.push(text))
    }

    #[inline]
    fn end(mut self) -> Written {
        let mut entries = Vec::new();
        for [key, value] in self.texts.as_chunks_mut().0 {
            entries.push(if self.is_object {
                finish_key(key, 0);
                format!("{key}{value}")
            } else {
                format!("[{key},{value}]")
            });
        }
        let (opening, closing) = if self.is_object { ("{", "}") } else { (r#"{"$map":["#, "]}") };
        self.writer.plain(format_args!("{opening}{}{closing}", entries.join(",")))
    }
}
