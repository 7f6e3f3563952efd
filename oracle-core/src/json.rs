//! The JSON form of our own types: `use crate::json::Json;`, and `#[derive(Json)]`.
//!
//! That gives `to_value(&self)` and `from_value(&Value)`. With the feature `cli` it also gives
//! serde's two traits, so the CLI can hold such a type inside its own.
//!
//! A struct is an object, and one with a single unnamed field is that field. A variant is its name
//! in kebab case, or else `{ "name": fields }`. An enum that has only names also gets `name()`. A
//! field that is missing reads as `null`, and one that is not known is ignored.
//!
//! | `#[json(…)]` | On | Meaning |
//! |---|---|---|
//! | `rename = "key"` | a field or variant | It has another name in JSON. |
//! | `default` | a field, or a struct for each field | `null` reads as its `Default`. |
//! | `omit_null` | a field | It is not written if it is `null`. |
//! | `flatten` | a field | Its own fields stand among the struct's. |
//! | `with = module` | a field | The module's `to_value` and `from_value` are used. |
//! | `computed = method` | a struct | What the method gives is written too, over any field of that name. |
//! | `then = method` | a struct | What was read goes through the method. |

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;
use std::{error, fmt};

pub(crate) use oracle_macros::Json;
use serde_json::{Map, Value};

/// A type that has a JSON form.
pub trait Json: Sized {
    /// Writes that form.
    fn to_value(&self) -> Value;

    /// Reads it.
    fn from_value(json: &Value) -> Result<Self, JsonError>;
}

/// Where JSON departs from the form of a type.
#[derive(Debug)]
pub struct JsonError {
    /// The keys that lead there, the innermost first.
    keys: Vec<&'static str>,
    expected: &'static str,
}

impl JsonError {
    pub(crate) fn expected(expected: &'static str) -> JsonError {
        JsonError { keys: Vec::new(), expected }
    }

    fn under(mut self, key: &'static str) -> JsonError {
        self.keys.push(key);
        self
    }
}

impl fmt::Display for JsonError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "expected {}", self.expected)?;
        self.keys.iter().try_for_each(|key| write!(f, " in `{key}`"))
    }
}

impl error::Error for JsonError {}

/// An object that is being written.
#[derive(Default)]
pub(crate) struct Object(Map<String, Value>);

impl Object {
    pub fn field(&mut self, key: &str, value: Value) -> &mut Object {
        self.0.insert(key.to_owned(), value);
        self
    }

    pub fn unless_null(&mut self, key: &str, value: Value) -> &mut Object {
        if value.is_null() { self } else { self.field(key, value) }
    }

    pub fn flatten(&mut self, value: Value) -> &mut Object {
        if let Value::Object(fields) = value {
            self.0.extend(fields);
        }
        self
    }

    pub fn end(&mut self) -> Value {
        Value::Object(std::mem::take(&mut self.0))
    }
}

type ReadFn<T> = fn(&Value) -> Result<T, JsonError>;

pub(crate) fn field<T>(json: &Value, key: &'static str, read: ReadFn<T>) -> Result<T, JsonError> {
    match read(&json[key]) {
        Err(error) => Err(error.under(key)),
        value => value,
    }
}

pub(crate) fn field_or_default<T: Default>(
    json: &Value,
    key: &'static str,
    read: ReadFn<T>,
) -> Result<T, JsonError> {
    if json[key].is_null() { Ok(T::default()) } else { field(json, key, read) }
}

/// The name of a variant, and its fields.
pub(crate) fn variant(json: &Value) -> (&str, &Value) {
    let only = json.as_object().and_then(|fields| fields.iter().next());
    only.map_or((json.as_str().unwrap_or_default(), &Value::Null), |(name, json)| (name, json))
}

macro_rules! serde_for_the_cli {
    ($name:ident) => {
        #[cfg(feature = "cli")]
        impl serde_core::Serialize for $name {
            fn serialize<S: serde_core::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                $crate::json::Json::to_value(self).serialize(to)
            }
        }

        #[cfg(feature = "cli")]
        impl<'de> serde_core::Deserialize<'de> for $name {
            fn deserialize<D: serde_core::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let json = serde_json::Value::deserialize(from)?;
                $crate::json::Json::from_value(&json).map_err(serde_core::de::Error::custom)
            }
        }
    };
}
pub(crate) use serde_for_the_cli;

macro_rules! scalar {
    ($type:ty, $expected:literal, $read:expr) => {
        impl Json for $type {
            fn to_value(&self) -> Value {
                self.clone().into()
            }

            fn from_value(json: &Value) -> Result<Self, JsonError> {
                let read: fn(&Value) -> Option<Self> = $read;
                read(json).ok_or(JsonError::expected($expected))
            }
        }
    };
}

scalar!(bool, "true or false", Value::as_bool);
scalar!(u64, "a count", Value::as_u64);
scalar!(u32, "a count", |json| json.as_u64()?.try_into().ok());
scalar!(usize, "a count", |json| json.as_u64()?.try_into().ok());
scalar!(i32, "an integer", |json| json.as_i64()?.try_into().ok());
scalar!(f64, "a number", Value::as_f64);
scalar!(String, "a string", |json| json.as_str().map(str::to_owned));
scalar!(Value, "a value", |json| Some(json.clone()));

/// In seconds.
impl Json for Duration {
    fn to_value(&self) -> Value {
        self.as_secs_f64().into()
    }

    fn from_value(json: &Value) -> Result<Self, JsonError> {
        Ok(Duration::try_from_secs_f64(f64::from_value(json)?).unwrap_or(Duration::MAX))
    }
}

impl<T: Json> Json for Option<T> {
    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::to_value)
    }

    fn from_value(json: &Value) -> Result<Self, JsonError> {
        Ok(if json.is_null() { None } else { Some(T::from_value(json)?) })
    }
}

impl<T: Json> Json for Arc<T> {
    fn to_value(&self) -> Value {
        T::to_value(self)
    }

    fn from_value(json: &Value) -> Result<Self, JsonError> {
        Ok(Arc::new(T::from_value(json)?))
    }
}

// Plain loops, since every user compiles a copy for each type of item.
impl<T: Json> Json for Vec<T> {
    fn to_value(&self) -> Value {
        let mut items = Vec::new();
        for item in self {
            items.push(item.to_value());
        }
        Value::Array(items)
    }

    fn from_value(json: &Value) -> Result<Self, JsonError> {
        let mut items = Vec::new();
        for item in json.as_array().ok_or(JsonError::expected("a list"))? {
            items.push(T::from_value(item)?);
        }
        Ok(items)
    }
}

impl<A: Json, B: Json> Json for (A, B) {
    fn to_value(&self) -> Value {
        Value::Array(vec![self.0.to_value(), self.1.to_value()])
    }

    fn from_value(json: &Value) -> Result<Self, JsonError> {
        Ok((A::from_value(&json[0])?, B::from_value(&json[1])?))
    }
}

impl<T: Json> Json for BTreeMap<String, T> {
    fn to_value(&self) -> Value {
        Value::Object(self.iter().map(|(key, value)| (key.clone(), value.to_value())).collect())
    }

    fn from_value(json: &Value) -> Result<Self, JsonError> {
        let fields = json.as_object().ok_or(JsonError::expected("an object"))?;
        fields.iter().map(|(key, value)| Ok((key.clone(), T::from_value(value)?))).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[derive(Debug, PartialEq, Json)]
    enum Size {
        ExtraLarge,
    }

    #[derive(Debug, PartialEq, Json)]
    enum Shape {
        Dot,
        Round(Size),
        Square { side: u64 },
    }

    #[derive(Debug, PartialEq, Json)]
    #[json(computed = count)]
    struct Drawing {
        #[json(rename = "of")]
        shapes: Vec<Shape>,
        #[json(flatten)]
        frame: Frame,
    }

    #[derive(Debug, PartialEq, Json)]
    struct Frame {
        #[json(default)]
        width: u64,
        #[json(omit_null)]
        title: Option<String>,
    }

    impl Drawing {
        fn count(&self) -> usize {
            self.shapes.len()
        }
    }

    #[test]
    fn a_derived_form_reads_back() {
        let shapes = vec![Shape::Dot, Shape::Round(Size::ExtraLarge), Shape::Square { side: 2 }];
        let drawing = Drawing { shapes, frame: Frame { width: 0, title: None } };
        let of = json!(["dot", { "round": "extra-large" }, { "square": { "side": 2 } }]);
        assert_eq!(drawing.to_value(), json!({ "of": of, "width": 0, "count": 3 }));
        assert_eq!(Drawing::from_value(&json!({ "of": of, "later": 1 })).unwrap(), drawing);
    }

    #[test]
    fn an_error_says_where() {
        let error = Drawing::from_value(&json!({ "of": [{ "square": {} }] })).unwrap_err();
        assert_eq!(error.to_string(), "expected a count in `side` in `of`");
    }
}
