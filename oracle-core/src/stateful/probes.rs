//! What an expansion asks of the types that methods and constructors return.

use std::fmt::Debug;
use std::future::{Ready, ready};

use serde_json::Value;

use super::sequence::transcript::Returned;
use crate::traits::{Next, Probe, UNMET};

impl<T: PartialEq + Debug + 'static> Probe<T> {
    pub fn returned(
        &self,
        value: T,
        is_err: Option<bool>,
        store: impl Fn(&T) -> Option<Value> + 'static,
    ) -> Returned {
        Returned::new(value, is_err, store)
    }
}

impl<T: PartialEq> Probe<T> {
    pub fn has_equality(&self) -> bool {
        true
    }
}

impl<T> Probe<T> {
    pub fn returned_by(_: impl FnOnce() -> T) -> Self {
        Self::NEW
    }
}

/// A constructor may be `async` or not.
impl<T: Future> Probe<T> {
    pub fn future(&self, made: T) -> T {
        made
    }

    /// What follows its call in a script. `used` settles a type such as that of `Vec::new`.
    pub fn wait<R>(&self, _used: impl Fn(T::Output) -> R) -> &'static str {
        ".await"
    }
}

impl<T> Next<T> {
    pub fn returned(&self, _: T, _: Option<bool>, _: impl Fn(&T) -> Option<Value>) -> Returned {
        unreachable!("{UNMET}")
    }

    pub fn has_equality(&self) -> bool {
        false
    }

    pub fn future(&self, made: T) -> Ready<T> {
        ready(made)
    }

    pub fn wait<R>(&self, _: impl Fn(T) -> R) -> &'static str {
        ""
    }
}
