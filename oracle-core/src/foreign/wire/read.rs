//! Gives a value its Rust type. Other languages do not keep integers and floats apart, so each
//! stands for the other wherever nothing is lost.

use serde_core::de::value::{Error, MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde_core::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Visitor};

use super::datum::exact_float;
use super::{Datum, SOME, parse};
use crate::value::scalars::{forward_to_scalar, visit_signed, visit_unsigned};

pub(crate) fn read<T: DeserializeOwned>(datum: &Datum) -> Result<T, Error> {
    T::deserialize(Reader::of(datum))
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    datum: &'a Datum,
    /// The keys of an object are strings, whatever their type.
    is_key: bool,
}

impl<'a> Reader<'a> {
    #[inline]
    fn of(datum: &'a Datum) -> Reader<'a> {
        Reader { datum, is_key: false }
    }

    fn scalar<'de, V: Visitor<'de>>(self, visitor: V, is_float: bool) -> Result<V::Value, Error> {
        let converted = match self.datum {
            Datum::Text(key) if self.is_key => match parse(key) {
                Ok(datum) => return Reader::of(&datum).scalar(visitor, is_float),
                Err(_) => None,
            },
            Datum::Unsigned(_) | Datum::Negative(_) if is_float => {
                let digits = self.datum.to_string();
                let inexact = || Error::custom(format_args!("no float is exactly {digits}"));
                Some(Datum::Float(exact_float(&digits).ok_or_else(inexact)?))
            }
            // Adding zero turns -0.0 into 0.0.
            Datum::Float(float) if !is_float && float.fract() == 0.0 => {
                Datum::integer(&format!("{:.0}", float + 0.0))
            }
            _ => None,
        };
        Reader::of(converted.as_ref().unwrap_or(self.datum)).deserialize_any(visitor)
    }
}

#[inline]
fn entries<'de>(
    entries: &[(Datum, Datum)],
) -> MapDeserializer<'de, impl Iterator<Item = (Reader<'_>, Reader<'_>)>, Error> {
    let entries = entries.iter();
    MapDeserializer::new(
        entries.map(|(key, value)| (Reader { datum: key, is_key: true }, Reader::of(value))),
    )
}

impl IntoDeserializer<'_> for Reader<'_> {
    type Deserializer = Self;

    #[inline]
    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.datum {
            Datum::Null => visitor.visit_unit(),
            Datum::Bool(flag) => visitor.visit_bool(*flag),
            Datum::Unsigned(int) => visit_unsigned(visitor, *int),
            Datum::Negative(int) => visit_signed(visitor, *int),
            Datum::Float(float) => visitor.visit_f64(*float),
            Datum::Text(text) => visitor.visit_str(text),
            Datum::List(items) => {
                SeqDeserializer::new(items.iter().map(Reader::of)).deserialize_any(visitor)
            }
            Datum::Map(map) => entries(map).deserialize_any(visitor),
            Datum::Unfit(_) => Err(Error::custom("no Rust type holds that")),
        }
    }

    forward_to_scalar!();

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.datum {
            Datum::Null => visitor.visit_none(),
            Datum::Map(map) if map.len() == 1 && map[0].0.text() == Some(SOME) => {
                visitor.visit_some(Reader::of(&map[0].1))
            }
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.datum {
            Datum::Text(name) => visitor.visit_enum(name.as_str().into_deserializer()),
            Datum::Map(map) if map.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(entries(map)))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    /// What is dropped would not be compared.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("it has a field that the Rust type lacks"))
    }

    serde_core::forward_to_deserialize_any! {
        char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct
        identifier
    }
}
