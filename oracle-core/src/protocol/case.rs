//! A case as it goes to a child.

use std::sync::Arc;

use serde_json::Value;

use crate::call::case::{Case, Origin};
use crate::generate::{Part, Recipe};
use crate::json::{Json, JsonError};
use crate::store::packed::{pack, unpack};
use crate::vecs::CollectVec;

/// Enough to run the case. Where it came from is left out.
#[derive(Clone, PartialEq, Json)]
pub enum PackedCase {
    Example(usize),
    Fresh(u64),
    Parts(Vec<PackedPart>),
}

#[derive(Clone, PartialEq, Json)]
pub enum PackedPart {
    Bytes(String),
    Editable(String),
    File(String),
    Stored(PackedValue),
    Sample(PackedValue),
}

/// Goes as text. A value may be nested as deeply as the parser allows, which leaves no levels for a
/// message around it.
#[derive(Clone, PartialEq)]
pub struct PackedValue(Arc<Value>);

impl Json for PackedValue {
    fn to_value(&self) -> Value {
        self.0.to_string().into()
    }

    fn from_value(json: &Value) -> Result<Self, JsonError> {
        let value = json.as_str().and_then(|text| serde_json::from_str(text).ok());
        Ok(PackedValue(Arc::new(value.ok_or(JsonError::expected("the text of a value"))?)))
    }
}

impl PackedCase {
    pub(crate) fn of(case: &Case) -> PackedCase {
        let part = |part: &Part| match part {
            Part::Bytes(bytes) => PackedPart::Bytes(pack(bytes)),
            Part::Editable(bytes) => PackedPart::Editable(pack(bytes)),
            Part::File(bytes) => PackedPart::File(pack(bytes)),
            Part::Stored(value) => PackedPart::Stored(PackedValue(value.clone())),
            Part::Sample(value) => PackedPart::Sample(PackedValue(value.clone())),
        };
        match (&case.origin, &case.recipe) {
            (Origin::Example(item), _) => PackedCase::Example(*item),
            (_, Recipe::Fresh(number)) => PackedCase::Fresh(*number),
            (_, Recipe::Parts(parts)) => PackedCase::Parts(parts.iter().map(part).collect_vec()),
        }
    }

    pub(crate) fn unpack(self) -> Case {
        let bytes = |text: String| unpack(&text).expect("the same program packed it");
        let part = |part| match part {
            PackedPart::Bytes(text) => Part::Bytes(bytes(text)),
            PackedPart::Editable(text) => Part::Editable(bytes(text)),
            PackedPart::File(text) => Part::File(bytes(text).into()),
            PackedPart::Stored(value) => Part::Stored(value.0),
            PackedPart::Sample(value) => Part::Sample(value.0),
        };
        let (origin, recipe) = match self {
            PackedCase::Example(item) => (Origin::Example(item), Recipe::Parts(Arc::new([]))),
            PackedCase::Fresh(number) => (Origin::Generated, Recipe::Fresh(number)),
            PackedCase::Parts(parts) => {
                (Origin::Generated, Recipe::Parts(parts.into_iter().map(part).collect()))
            }
        };
        Case { index: 0, origin, recipe }
    }
}
