//! The dialect of saved cases.

use serde_core::Serialize;
use serde_json::{Map, Value};

use super::serializer::{Collection, Dialect, spell, tagged};
use super::{MAX_DEPTH, SOME, from_float, from_int, wrapped};
use crate::order::Arrange;
use crate::vecs::{CollectVec, PushAll};

/// `None` if the value refuses, or is nested too deeply to be read back.
pub(crate) fn write<T: Serialize>(value: &T) -> Option<Value> {
    spell(value).ok()
}

impl Dialect for Value {
    const MAX_DEPTH: usize = MAX_DEPTH;

    fn depth(levels: usize) -> usize {
        levels
    }

    fn null() -> Value {
        Value::Null
    }

    fn flag(flag: bool) -> Value {
        flag.into()
    }

    fn signed(int: i128) -> Value {
        from_int(int)
    }

    fn unsigned(int: u128) -> Value {
        i128::try_from(int).map_or_else(|_| int.to_string().into(), from_int)
    }

    fn float(float: f64) -> Value {
        from_float(float)
    }

    fn text(text: &str) -> Value {
        text.into()
    }

    fn some(inner: Value) -> Value {
        if inner.is_null() || wrapped(&inner).is_some() { tagged(SOME, inner) } else { inner }
    }

    fn collection(kind: Collection, mut items: Vec<Value>, is_hashed: bool) -> Value {
        if let Collection::Map | Collection::Pairs = kind {
            let is_object = items.iter().step_by(2).all(Value::is_string);
            let mut rest = items.into_iter();
            let entries = std::iter::from_fn(|| rest.next().zip(rest.next()));
            if is_object {
                // Collecting a map would compile one more sort.
                let mut object = Map::new();
                for (key, value) in entries {
                    object.insert(key.as_str().unwrap_or_default().to_owned(), value);
                }
                return Value::Object(object);
            }
            items = entries.map(|(key, value)| Value::Array(vec![key, value])).collect_vec();
        }
        // So that equal collections are written alike.
        if is_hashed {
            let mut keyed = items.drain(..).map(|item| (item.to_string(), item)).collect_vec();
            keyed.arrange_by(|a, b| a.0.cmp(&b.0));
            items.push_all(keyed.into_iter().map(|(_, item)| item));
        }
        Value::Array(items)
    }
}
