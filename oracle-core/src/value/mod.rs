//! Values as JSON, exactly.
//!
//! Ordinary values look as `serde_json` writes them, and anything it wrote can be read. What it
//! would lose or refuse is spelled out instead:
//!
//! | Value | JSON |
//! |---|---|
//! | NaN and the infinities | `"NaN"`, `"inf"`, `"-inf"` |
//! | an integer beyond 64 bits | its digits, as a string |
//! | `Some(x)` where `x` would read as `None` | `{"$some": x}` |
//! | a map whose keys are not all strings | an array of `[key, value]` |

mod read;
pub(crate) mod scalars;
pub(crate) mod serializer;
mod write;

use serde_json::Value;

pub(crate) use read::read;
pub(crate) use write::write;

/// The deepest nesting that is written, which stays under the 128 that `serde_json` reads.
pub(crate) const MAX_DEPTH: usize = 120;

const SOME: &str = "$some";

/// A name of this byte and one more is the variant at that position. The reducer knows no names.
pub(crate) const BY_POSITION: u8 = 0;

pub(crate) fn from_int(int: i128) -> Value {
    let unsigned = u64::try_from(int).map(Value::from);
    unsigned.or(i64::try_from(int).map(Value::from)).unwrap_or_else(|_| int.to_string().into())
}

pub(crate) fn from_float(float: f64) -> Value {
    if float.is_finite() { float.into() } else { float.to_string().into() }
}

/// The `x` of `{"$some": x}`.
fn wrapped(value: &Value) -> Option<&Value> {
    value.as_object().filter(|object| object.len() == 1)?.get(SOME)
}

#[cfg(test)]
pub(crate) mod tests {
    use std::collections::{BTreeMap, HashSet};
    use std::fmt::Debug;

    use serde::de::DeserializeOwned;
    use serde::{Deserialize, Serialize};
    use serde_json::json;

    use super::*;

    #[derive(Debug, Serialize, Deserialize)]
    pub(crate) enum Shape {
        Unit,
        Newtype(Option<()>),
        Tuple(f32, char),
        Struct { next: Box<Shape> },
    }

    #[derive(Debug, Serialize, Deserialize)]
    struct Meters(f64);

    #[derive(Debug, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Loose {
        Number(u8),
        Text(String),
    }

    #[track_caller]
    fn survives<T: Debug + Serialize + DeserializeOwned>(original: T) {
        let text = write(&original).unwrap().to_string();
        let back: T = read(&serde_json::from_str(&text).unwrap(), true).unwrap();
        assert_eq!(format!("{back:?}"), format!("{original:?}"), "through {text}");
    }

    #[test]
    fn what_plain_json_loses_survives() {
        survives([Some(f64::INFINITY), Some(f64::NEG_INFINITY), Some(f64::NAN), Some(-0.0), None]);
        survives([None, Some(None), Some(Some(None)), Some(Some(Some(1)))]);
        survives((u128::MAX, i128::MIN, u64::MAX, i64::MIN, 7_u128));
        survives(BTreeMap::from([((1, 2), "a".to_owned())]));
        survives(Some(BTreeMap::from([(SOME.to_owned(), 1)])));
        survives((Meters(f64::NAN), Loose::Number(1), Loose::Text("NaN".into())));
        survives([Shape::Unit, Shape::Newtype(Some(())), Shape::Tuple(0.1, '\0')]);
        survives(Shape::Struct { next: Box::new(Shape::Tuple(f32::NAN, '😀')) });
    }

    #[test]
    fn only_a_hashed_collection_is_sorted() {
        let sets: Box<[_]> = [HashSet::from([3, 2]), HashSet::from([1])].into();
        assert_eq!(write(&sets), Some(json!([[2, 3], [1]])));
    }

    #[test]
    fn random_floats_survive() {
        let mut bits = 1_u64;
        for _ in 0..2000 {
            bits = bits.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            survives((f64::from_bits(bits), f32::from_bits((bits >> 32) as u32)));
        }
    }

    #[test]
    fn what_serde_json_writes_can_be_read() {
        let map = BTreeMap::from([(-1, BTreeMap::from([(true, 2.0)]))]);
        assert_eq!(read(&serde_json::to_value(&map).unwrap(), false), Ok(map));
    }

    #[test]
    fn a_lost_field_is_an_error_only_in_a_stored_value() {
        #[derive(Debug, Deserialize, PartialEq)]
        struct Renamed {
            new: Option<u8>,
        }
        let old = json!({ "old": 1 });
        assert!(read::<Renamed>(&old, true).unwrap_err().to_string().contains("`.old`"));
        assert_eq!(read(&old, false), Ok(Renamed { new: None }));
    }

    #[test]
    fn a_mismatch_names_its_place() {
        let error = read::<BTreeMap<String, Vec<u8>>>(&json!({ "k": [1, 300] }), true).unwrap_err();
        assert_eq!(error.to_string(), "invalid value: integer `300`, expected u8, at `.k[1]`");
        assert!(read::<(u8, u8)>(&json!([1, 2, 3]), true).is_err());
        assert!(read::<u8>(&json!("1"), true).is_err());
    }

    #[test]
    fn nesting_that_could_not_be_read_back_is_refused() {
        let nest =
            |depth| (0..depth).fold(Shape::Unit, |next, _| Shape::Struct { next: Box::new(next) });
        survives(nest(50));
        assert!(write(&nest(70)).is_none());
    }
}
