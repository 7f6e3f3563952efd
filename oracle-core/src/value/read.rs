//! The deserialiser. The type says what a string or an array stands for.

use std::fmt::{self, Display};

use serde_core::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Error as _, Visitor};
use serde_json::Value;

use super::scalars::{forward_to_scalar, visit_signed, visit_unsigned};
use super::{BY_POSITION, wrapped};
use crate::vecs::CollectVec;

/// With `exact`, a field that the type does not have is an error: it would be lost in silence.
pub(crate) fn read<T: DeserializeOwned>(value: &Value, exact: bool) -> Result<T, Mismatch> {
    T::deserialize(ValueReader { value, exact, is_key: false })
}

/// Where a value departs from its type.
#[derive(Debug, PartialEq)]
pub(crate) struct Mismatch {
    cause: String,
    place: String,
}

impl Mismatch {
    fn inside(mut self, step: fmt::Arguments) -> Mismatch {
        self.place.insert_str(0, &step.to_string());
        self
    }

    fn under(self, key: &Value) -> Mismatch {
        match key {
            Value::String(key) => self.inside(format_args!(".{key}")),
            key => self.inside(format_args!("[{key}]")),
        }
    }
}

impl Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place.as_str() {
            "" => f.write_str(&self.cause),
            place => write!(f, "{}, at `{place}`", self.cause),
        }
    }
}

impl std::error::Error for Mismatch {}

impl de::Error for Mismatch {
    fn custom<T: Display>(cause: T) -> Mismatch {
        Mismatch { cause: cause.to_string(), place: String::new() }
    }

    fn invalid_type(found: de::Unexpected, expected: &dyn de::Expected) -> Mismatch {
        let found =
            if found == de::Unexpected::Unit { de::Unexpected::Other("null") } else { found };
        Mismatch::custom(format_args!("invalid type: {found}, expected {expected}"))
    }
}

#[derive(Clone, Copy)]
struct ValueReader<'a> {
    value: &'a Value,
    exact: bool,
    /// The keys of an object are strings, whatever their type.
    is_key: bool,
}

/// A number or flag that JSON holds as a string.
enum Spelled {
    Bool(bool),
    Signed(i128),
    Unsigned(u128),
    Float(f64),
}

impl<'a> ValueReader<'a> {
    fn at(self, value: &'a Value) -> ValueReader<'a> {
        ValueReader { value, is_key: false, ..self }
    }

    fn spelled(self) -> Option<Spelled> {
        let text = self.value.as_str()?;
        let is_wide =
            text.len() > 18 && text.parse::<i64>().is_err() && text.parse::<u64>().is_err();
        if !self.is_key && !is_wide && !matches!(text, "NaN" | "inf" | "-inf") {
            return None;
        }
        let int = text.parse().map(Spelled::Unsigned).or(text.parse().map(Spelled::Signed));
        int.ok().or(text.parse().map(Spelled::Bool).ok()).or(text.parse().map(Spelled::Float).ok())
    }

    fn scalar<'de, V: Visitor<'de>>(
        self,
        visitor: V,
        is_float: bool,
    ) -> Result<V::Value, Mismatch> {
        match self.spelled() {
            None => self.deserialize_any(visitor),
            Some(Spelled::Bool(flag)) => visitor.visit_bool(flag),
            Some(Spelled::Float(float)) => visitor.visit_f64(float),
            Some(Spelled::Signed(int)) if is_float => visitor.visit_f64(int as f64),
            Some(Spelled::Unsigned(int)) if is_float => visitor.visit_f64(int as f64),
            Some(Spelled::Signed(int)) => visit_signed(visitor, int),
            Some(Spelled::Unsigned(int)) => visit_unsigned(visitor, int),
        }
    }

    fn entries(self) -> Entries<'a> {
        let mut rest: Vec<_> = match self.value {
            Value::Object(object) => {
                object.iter().map(|(k, v)| (k.as_str().into(), v)).collect_vec()
            }
            Value::Array(pairs) => {
                pairs.iter().map(|pair| (pair[0].clone(), &pair[1])).collect_vec()
            }
            _ => Vec::new(),
        };
        rest.reverse();
        Entries { reader: self, rest }
    }
}

impl<'de> Deserializer<'de> for ValueReader<'_> {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.value {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(int), _) => visitor.visit_u64(int),
                (_, Some(int)) => visitor.visit_i64(int),
                _ => visitor.visit_f64(number.as_f64().unwrap_or(f64::NAN)),
            },
            Value::String(text) => visitor.visit_str(text),
            Value::Array(items) => {
                let mut access = Elements { reader: self, items, next: 0 };
                let value = visitor.visit_seq(&mut access)?;
                access.end().map(|()| value)
            }
            Value::Object(_) => visitor.visit_map(&mut self.entries()),
        }
    }

    forward_to_scalar!();

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.value {
            Value::Null => visitor.visit_none(),
            value => {
                visitor.visit_some(ValueReader { value: wrapped(value).unwrap_or(value), ..self })
            }
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        let is_pair = |pair: &Value| pair.as_array().is_some_and(|pair| pair.len() == 2);
        match self.value {
            Value::Array(pairs) if pairs.iter().all(is_pair) => {
                visitor.visit_map(&mut self.entries())
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        let only_entry = self.value.as_object().filter(|object| object.len() == 1);
        let (name, content) = match (self.value, only_entry.and_then(|object| object.iter().next()))
        {
            (Value::String(name), _) => (name, &Value::Null),
            (_, Some(entry)) => entry,
            _ => return self.deserialize_any(visitor),
        };
        let name = match name.as_bytes() {
            &[BY_POSITION, position] => {
                variants.get(usize::from(position)).copied().unwrap_or(name)
            }
            _ => name,
        };
        visitor.visit_enum(Variant(name, self.at(content)))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.exact {
            Err(Mismatch::custom("the type has no such field"))
        } else {
            visitor.visit_unit()
        }
    }

    serde_core::forward_to_deserialize_any! {
        char str string bytes byte_buf unit unit_struct seq tuple tuple_struct struct identifier
    }
}

struct Elements<'a> {
    reader: ValueReader<'a>,
    items: &'a [Value],
    next: usize,
}

impl Elements<'_> {
    fn end(&self) -> Result<(), Mismatch> {
        match self.items.len() {
            count if count == self.next => Ok(()),
            count => Err(Mismatch::custom(format!("found {count} items, expected {}", self.next))),
        }
    }
}

impl<'de> de::SeqAccess<'de> for Elements<'_> {
    type Error = Mismatch;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Mismatch> {
        let index = self.next;
        let Some(item) = self.items.get(index) else { return Ok(None) };
        self.next += 1;
        match seed.deserialize(self.reader.at(item)) {
            Ok(item) => Ok(Some(item)),
            Err(error) => Err(error.inside(format_args!("[{index}]"))),
        }
    }
}

struct Entries<'a> {
    reader: ValueReader<'a>,
    /// Last to first.
    rest: Vec<(Value, &'a Value)>,
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Mismatch;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Mismatch> {
        let Some((value, _)) = self.rest.last() else { return Ok(None) };
        let ValueReader { exact, value: map, .. } = self.reader;
        seed.deserialize(ValueReader { value, exact, is_key: map.is_object() }).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Mismatch> {
        let (key, value) = self.rest.pop().unwrap_or((Value::Null, &Value::Null));
        seed.deserialize(self.reader.at(value)).map_err(|error| error.under(&key))
    }
}

struct Variant<'a>(&'a str, ValueReader<'a>);

impl<'de, 'a> de::EnumAccess<'de> for Variant<'a> {
    type Error = Mismatch;
    type Variant = ValueReader<'a>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, ValueReader<'a>), Mismatch> {
        Ok((seed.deserialize(de::value::StrDeserializer::<Mismatch>::new(self.0))?, self.1))
    }
}

impl<'de> de::VariantAccess<'de> for ValueReader<'_> {
    type Error = Mismatch;

    fn unit_variant(self) -> Result<(), Mismatch> {
        de::Deserialize::deserialize(self)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Mismatch> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Mismatch> {
        self.deserialize_any(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        self.deserialize_any(visitor)
    }
}
