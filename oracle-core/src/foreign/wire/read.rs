//! Gives a value its Rust type. Other languages do not keep integers and floats apart, so each
//! stands for the other wherever nothing is lost.

use std::any::type_name;
use std::cell::{LazyCell, RefCell};
use std::fmt::Debug;
use std::ptr;

use serde_core::de::value::{Error, MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde_core::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Visitor};

use super::datum::exact_float;
use super::losses::{Alteration, Doubt, Doubts, LossSearch};
use super::{Datum, SOME, parse};
use crate::text::canonical;
use crate::value::scalars::{forward_to_scalar, visit_signed, visit_unsigned};

/// What plain digits are known to be.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Numbers {
    /// An integer, as from Python.
    Apart,
    /// An integer or a whole float, as from JavaScript.
    Alike,
}

/// It is an error if the type would drop any part of the value.
pub(crate) fn read<T: DeserializeOwned + Debug>(
    datum: &Datum,
    numbers: Numbers,
) -> Result<T, Error> {
    let reading = Shared { numbers, edit: None, doubts: RefCell::default() };
    let (value, doubts) = (T::deserialize(reading.of(datum))?, reading.doubts.take());
    if !doubts.is_empty() {
        let text = LazyCell::new(|| format!("{value:?}"));
        let is_unseen = &|edit: Alteration| {
            let reading = Shared { numbers, edit: Some(edit), doubts: RefCell::default() };
            let edited = T::deserialize(reading.of(datum)).map(|value| format!("{value:?}"));
            edited.is_ok_and(|it| it.len() == text.len() && canonical(&it) == canonical(&text))
        };
        let mut search = LossSearch { doubts, is_unseen, tried: Default::default() };
        search.loss(datum, 0)?;
    }
    Ok(value)
}

/// What the readers of one value's parts share.
struct Shared<'a> {
    numbers: Numbers,
    edit: Option<Alteration<'a>>,
    doubts: RefCell<Doubts>,
}

impl<'a> Shared<'a> {
    #[inline]
    fn of(&'a self, datum: &'a Datum) -> DatumReader<'a> {
        let datum = match self.edit {
            Some(Alteration::Replace(old, new)) if ptr::eq(old, datum) => new,
            _ => datum,
        };
        DatumReader { datum, is_key: false, reading: self }
    }

    #[inline]
    fn keeps(&self, datum: &Datum) -> bool {
        !matches!(self.edit, Some(Alteration::Omit(omitted)) if ptr::eq(omitted, datum))
    }

    #[inline]
    fn entries<'de>(
        &'a self,
        entries: &'a [(Datum, Datum)],
    ) -> MapDeserializer<'de, impl Iterator<Item = (DatumReader<'a>, DatumReader<'a>)>, Error> {
        let entries = entries.iter().filter(|entry| self.keeps(&entry.0));
        MapDeserializer::new(
            entries
                .map(|(key, value)| (DatumReader { is_key: true, ..self.of(key) }, self.of(value))),
        )
    }
}

#[derive(Clone, Copy)]
struct DatumReader<'a> {
    datum: &'a Datum,
    /// The keys of an object are strings, whatever their type.
    is_key: bool,
    reading: &'a Shared<'a>,
}

impl DatumReader<'_> {
    fn scalar<'de, V: Visitor<'de>>(self, visitor: V, is_float: bool) -> Result<V::Value, Error> {
        let converted = match self.datum {
            Datum::Text(key) if self.is_key => match parse(key) {
                Ok(datum) => return self.reading.of(&datum).scalar(visitor, is_float),
                Err(_) => None,
            },
            Datum::Unsigned(_) | Datum::Negative(_) if is_float => {
                let digits = self.datum.to_string();
                let inexact = |kind| Error::custom(format_args!("no {kind} is exactly {digits}"));
                let float = exact_float(&digits).ok_or_else(|| inexact("float"))?;
                let is_narrowed = type_name::<V::Value>() == "f32" && float as f32 as f64 != float;
                if is_narrowed && self.reading.numbers == Numbers::Apart {
                    return Err(inexact("`f32`"));
                }
                Some(Datum::Float(float))
            }
            // Adding zero turns -0.0 into 0.0.
            Datum::Float(float) if !is_float && float.fract() == 0.0 => {
                Datum::integer(&format!("{:.0}", float + 0.0))
            }
            _ => None,
        };
        self.reading.of(converted.as_ref().unwrap_or(self.datum)).visit(visitor)
    }

    /// Notes whether the type named `target` may drop a part of this value.
    #[inline]
    fn doubt(self, target: &str) {
        let doubt = match target.split('<').next().unwrap_or(target) {
            _ if self.reading.edit.is_some() => return,
            "alloc::vec::Vec" => return,
            path if path.starts_with("serde") && path.ends_with("Content") => Doubt::Buffered,
            _ if !matches!(self.datum, Datum::List(_) | Datum::Map(_)) => return,
            path if path.ends_with("Set") || path.ends_with("Map") => Doubt::Keyed,
            _ => Doubt::Collected,
        };
        self.reading.doubts.borrow_mut().insert(self.datum, doubt);
    }

    fn visit<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let reading = self.reading;
        match self.datum {
            Datum::Null => visitor.visit_unit(),
            Datum::Bool(flag) => visitor.visit_bool(*flag),
            Datum::Unsigned(int) => visit_unsigned(visitor, *int),
            Datum::Negative(int) => visit_signed(visitor, *int),
            Datum::Float(float) => visitor.visit_f64(*float),
            Datum::Text(text) => visitor.visit_str(text),
            Datum::List(items) => {
                let items = items.iter().filter(|item| reading.keeps(item));
                SeqDeserializer::new(items.map(|item| reading.of(item))).deserialize_any(visitor)
            }
            Datum::Map(map) => reading.entries(map).deserialize_any(visitor),
            Datum::Unfit(_) => Err(Error::custom("no Rust type holds that")),
        }
    }
}

/// For the types that keep all they are given, or refuse it.
macro_rules! forward_to_visit {
    ($($method:ident($($type:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $type,)* visitor: V) -> Result<V::Value, Error> {
            self.visit(visitor)
        }
    )*};
}

impl IntoDeserializer<'_> for DatumReader<'_> {
    type Deserializer = Self;

    #[inline]
    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for DatumReader<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.doubt(type_name::<V::Value>());
        self.visit(visitor)
    }

    forward_to_scalar!();

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.datum {
            Datum::Null => visitor.visit_none(),
            Datum::Map(map) if map.len() == 1 && map[0].0.text() == Some(SOME) => {
                visitor.visit_some(self.reading.of(&map[0].1))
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
                visitor.visit_enum(MapAccessDeserializer::new(self.reading.entries(map)))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    /// What is dropped would not be compared.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("it has a field that the Rust type lacks"))
    }

    forward_to_visit! {
        deserialize_char() deserialize_str() deserialize_string() deserialize_identifier()
        deserialize_bytes() deserialize_byte_buf() deserialize_unit()
        deserialize_unit_struct(&'static str) deserialize_tuple(usize)
        deserialize_tuple_struct(&'static str, usize)
        deserialize_struct(&'static str, &'static [&'static str])
    }

    serde_core::forward_to_deserialize_any! { seq map }
}
