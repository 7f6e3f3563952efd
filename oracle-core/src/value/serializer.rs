//! Takes a value apart, for a dialect of JSON to spell.
//!
//! serde shows a set or a `Vec<u8>` as any other sequence, and an array as a tuple. Only their
//! types' names tell them apart, which must be done even when they are empty.

use std::any::type_name;

use serde_core::de::value::Error;
use serde_core::ser::{self, Error as _, Serialize, Serializer};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Collection {
    List,
    Bytes,
    Tuple,
    Set,
    /// A struct, or a map whose keys may be strings.
    Map,
    /// A map whose type of key is no string.
    Pairs,
}

/// A value in one dialect.
pub(crate) trait Dialect: Sized {
    const MAX_DEPTH: usize;

    /// How much of that depth one container takes, if it is written as this many levels of JSON.
    fn depth(levels: usize) -> usize;
    fn null() -> Self;
    fn flag(flag: bool) -> Self;
    fn signed(int: i128) -> Self;
    fn unsigned(int: u128) -> Self;
    fn float(float: f64) -> Self;
    fn text(text: &str) -> Self;
    fn some(inner: Self) -> Self;
    /// The items of a map are its keys and values in turn. `is_hashed` if their order is by chance.
    fn collection(kind: Collection, items: Vec<Self>, is_hashed: bool) -> Self;
}

pub(crate) fn spell<D: Dialect, T: Serialize + ?Sized>(value: &T) -> Result<D, Error> {
    Writer::put(0, value)
}

/// Writes a value of the type `type_name`, and holds its items until it ends.
struct Writer<D> {
    depth: usize,
    type_name: &'static str,
    kind: Collection,
    variant: Option<&'static str>,
    items: Vec<D>,
}

impl<D: Dialect> Writer<D> {
    fn put<T: Serialize + ?Sized>(depth: usize, value: &T) -> Result<D, Error> {
        let (type_name, kind) = (type_name::<T>(), Collection::List);
        value.serialize(Writer { depth, type_name, kind, variant: None, items: Vec::new() })
    }

    fn deeper(&self, levels: usize) -> Result<usize, Error> {
        match self.depth + D::depth(levels) {
            depth if depth <= D::MAX_DEPTH => Ok(depth),
            _ => Err(Error::custom(format_args!("it is nested more than {} deep", D::MAX_DEPTH))),
        }
    }

    fn open(self, kind: Collection, levels: usize) -> Result<Self, Error> {
        Ok(Writer { depth: self.deeper(levels)?, kind, ..self })
    }

    fn variant(self, name: &'static str) -> Self {
        Writer { variant: Some(name), ..self }
    }

    fn push<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
        self.items.push(Self::put(self.depth, item)?);
        Ok(())
    }

    /// `path` is that of the collection's type, if it is known.
    fn close(self, path: &str) -> D {
        let is_hashed = path.ends_with("HashMap") || path.ends_with("HashSet");
        let value = D::collection(self.kind, self.items, is_hashed);
        if let Some(variant) = self.variant { tagged(variant, value) } else { value }
    }
}

pub(crate) fn tagged<D: Dialect>(tag: &str, value: D) -> D {
    D::collection(Collection::Map, vec![D::text(tag), value], false)
}

/// A type's name without its parameters, or the item of a slice.
fn path_of(type_name: &str) -> &str {
    type_name.split(['<', '[']).next().unwrap_or_default()
}

fn tuple_or_array(type_name: &str) -> Collection {
    match type_name.find(['[', '(']).map(|at| &type_name[at..]) {
        Some(array) if array.starts_with("[u8;") => Collection::Bytes,
        Some(array) if array.starts_with('[') => Collection::List,
        _ => Collection::Tuple,
    }
}

macro_rules! methods {
    ($writer:ident, $made:ty: $($method:ident($($name:tt: $type:ty),*) => $body:expr;)*) => {$(
        fn $method(self, $($name: $type),*) -> Result<$made, Error> {
            let $writer = self;
            $body
        }
    )*};
}

impl<D: Dialect> Serializer for Writer<D> {
    type Ok = D;
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    methods! { _to, D:
        serialize_bool(flag: bool) => Ok(D::flag(flag));
        serialize_i8(int: i8) => Ok(D::signed(int.into()));
        serialize_i16(int: i16) => Ok(D::signed(int.into()));
        serialize_i32(int: i32) => Ok(D::signed(int.into()));
        serialize_i64(int: i64) => Ok(D::signed(int.into()));
        serialize_i128(int: i128) => Ok(D::signed(int));
        serialize_u8(int: u8) => Ok(D::unsigned(int.into()));
        serialize_u16(int: u16) => Ok(D::unsigned(int.into()));
        serialize_u32(int: u32) => Ok(D::unsigned(int.into()));
        serialize_u64(int: u64) => Ok(D::unsigned(int.into()));
        serialize_u128(int: u128) => Ok(D::unsigned(int));
        serialize_f32(float: f32) => Ok(D::float(float.into()));
        serialize_f64(float: f64) => Ok(D::float(float));
        serialize_char(letter: char) => Ok(D::text(letter.encode_utf8(&mut [0; 4])));
        serialize_str(text: &str) => Ok(D::text(text));
        serialize_none() => Ok(D::null());
        serialize_unit() => Ok(D::null());
        serialize_unit_struct(_: &'static str) => Ok(D::null());
        serialize_unit_variant(_: &'static str, _: u32, name: &'static str) => Ok(D::text(name));
    }

    methods! { to, Self:
        serialize_seq(_: Option<usize>) => to.open(Collection::List, 1);
        serialize_tuple(_: usize) => { let kind = tuple_or_array(to.type_name); to.open(kind, 1) };
        serialize_tuple_struct(_: &'static str, _: usize) => to.open(Collection::Tuple, 1);
        serialize_tuple_variant(_: &'static str, _: u32, name: &'static str, _: usize) => to.variant(name).open(Collection::Tuple, 2);
        serialize_map(_: Option<usize>) => to.open(Collection::Map, 2);
        serialize_struct(_: &'static str, _: usize) => to.open(Collection::Map, 1);
        serialize_struct_variant(_: &'static str, _: u32, name: &'static str, _: usize) => to.variant(name).open(Collection::Map, 2);
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<D, Error> {
        self.collect_seq(bytes)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<D, Error> {
        Ok(D::some(Self::put(self.deeper(1)?, value)?))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, it: &T) -> Result<D, Error> {
        Self::put(self.deeper(0)?, it)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        name: &str,
        value: &T,
    ) -> Result<D, Error> {
        Ok(tagged(name, Self::put(self.deeper(1)?, value)?))
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<D, Error> {
        let path = path_of(type_name::<I>());
        let kind = match type_name::<I::Item>() {
            _ if path.ends_with("Set") => Collection::Set,
            "&u8" | "u8" => Collection::Bytes,
            _ => Collection::List,
        };
        let mut list = self.open(kind, 1)?;
        items.into_iter().try_for_each(|item| list.push(&item))?;
        Ok(list.close(path))
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
        self,
        entries: I,
    ) -> Result<D, Error> {
        let key = type_name::<K>().trim_start_matches('&');
        let is_text = [type_name::<String>(), "str", "char"].contains(&key);
        let mut map = self.open(if is_text { Collection::Map } else { Collection::Pairs }, 2)?;
        entries.into_iter().try_for_each(|(key, value)| map.push(&key).and(map.push(&value)))?;
        Ok(map.close(path_of(type_name::<I>())))
    }
}

macro_rules! collections {
    ($($trait:ident: $($method:ident($($key:ident)?))+;)*) => {$(
        impl<D: Dialect> ser::$trait for Writer<D> {
            type Ok = D;
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? item: &T) -> Result<(), Error> {
                $(self.items.push(D::text($key));)?
                self.push(item)
            })+

            fn end(self) -> Result<D, Error> {
                Ok(self.close(""))
            }
        }
    )*};
}

collections! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeMap: serialize_key() serialize_value();
    SerializeStruct: serialize_field(key);
    SerializeStructVariant: serialize_field(key);
}
