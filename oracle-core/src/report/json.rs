//! The parts of a report whose JSON is not shaped like the model. Fields may be added within a
//! version, and never changed or removed.

use serde_json::Value;

use super::{CheckReport, Report};
use crate::json::{Json, JsonError};
use crate::vecs::CollectVec;

#[derive(Json)]
pub(super) struct JudgedCheck {
    #[json(flatten)]
    check: CheckReport,
    seen_to_fail: bool,
}

impl Report {
    pub(super) fn version(&self) -> u64 {
        1
    }

    pub(super) fn checks(&self) -> Vec<JudgedCheck> {
        let judged = |check: &CheckReport| JudgedCheck {
            seen_to_fail: self.has_seen_fail(check),
            check: check.clone(),
        };
        self.checks.iter().map(judged).collect_vec()
    }
}

/// Names and texts, as two lists.
pub(super) mod arguments {
    use super::{Json, JsonError, Value};

    #[derive(Json)]
    struct Lists {
        arguments: Vec<String>,
        inputs: Vec<String>,
    }

    pub fn to_value(pairs: &[(String, String)]) -> Value {
        let (arguments, inputs) = pairs.iter().cloned().unzip();
        Lists { arguments, inputs }.to_value()
    }

    pub fn from_value(json: &Value) -> Result<Vec<(String, String)>, JsonError> {
        let Lists { arguments, inputs } = Lists::from_value(json)?;
        Ok(arguments.into_iter().zip(inputs).collect())
    }
}

pub(super) mod unwritten {
    use super::{JsonError, Value};

    pub fn to_value<T>(_: &Option<T>) -> Value {
        Value::Null
    }

    pub fn from_value<T>(_: &Value) -> Result<Option<T>, JsonError> {
        Ok(None)
    }
}

pub(super) mod milliseconds {
    use std::time::Duration;

    use super::{Json, JsonError, Value};

    pub fn to_value(duration: &Duration) -> Value {
        (duration.as_millis() as u64).into()
    }

    pub fn from_value(json: &Value) -> Result<Duration, JsonError> {
        u64::from_value(json).map(Duration::from_millis)
    }
}
