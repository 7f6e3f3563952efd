//! What one side returned from each call of a sequence.

use std::any::{Any, type_name};
use std::fmt::{self, Debug};

use serde_json::Value;

use super::Sequence;
use crate::compare::{DOUBT, agree};
use crate::hidden_fields;
use crate::text::canonical;

/// What a method returned, in a form that no longer borrows from the state.
pub struct Returned {
    pub(crate) value: Box<dyn Comparable>,
    pub(crate) is_err: bool,
}

impl Returned {
    pub(crate) fn new<T: PartialEq + Debug + 'static>(
        value: T,
        is_err: Option<bool>,
        store: impl Fn(&T) -> Option<Value> + 'static,
    ) -> Returned {
        Returned { value: Box::new(WithSerde(value, store)), is_err: matches!(is_err, Some(true)) }
    }
}

pub(crate) trait Comparable: Debug {
    fn value(&self) -> &dyn Any;
    fn agrees(&self, other: &dyn Comparable, tolerance: Option<f64>) -> bool;
}

/// A value, and what gives serde's view of it.
struct WithSerde<T, S>(T, S);

impl<T: PartialEq + Debug + 'static, S: Fn(&T) -> Option<Value>> Comparable for WithSerde<T, S> {
    fn value(&self) -> &dyn Any {
        &self.0
    }

    fn agrees(&self, other: &dyn Comparable, tolerance: Option<f64>) -> bool {
        match other.value().downcast_ref() {
            Some(other) => agree(&self.0, other, tolerance, &self.1),
            None => false,
        }
    }
}

impl<T: Debug, S> Debug for WithSerde<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Stands for a value that borrows and can't be copied, by its `Debug` text.
#[derive(PartialEq)]
pub struct Text(String);

impl Text {
    /// For a type with no `==`, the text is all that agreeing can mean.
    pub fn of<T: Debug>(
        value: &T,
        has_equality: bool,
        store: impl Fn(&T) -> Option<Value>,
    ) -> Text {
        Text::new(value, has_equality.then(type_name::<T>), &|| store(value))
    }

    fn new(
        value: &dyn Debug,
        name: Option<&'static str>,
        stored: &dyn Fn() -> Option<Value>,
    ) -> Text {
        let mut text = format!("{value:?}");
        if let Some(gaps) = name.map(hidden_fields::of)
            && let Some(gap) = &gaps.debug_gap
        {
            match stored().filter(|_| gaps.serde_is_whole && gaps.all_counts) {
                Some(stored) => text += &format!(" = {stored}"),
                None => DOUBT.set(Some(gap)),
            }
        }
        Text(canonical(&text))
    }
}

impl Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub struct Transcript<'a> {
    pub(crate) sequence: &'a Sequence,
    /// `None` for a call that was skipped.
    pub(crate) results: Vec<Option<Box<dyn Comparable>>>,
}

impl Transcript<'_> {
    pub(crate) fn agrees(&self, other: &Transcript, tolerance: Option<f64>) -> bool {
        if !std::ptr::eq(self.sequence, other.sequence) {
            return self.has_one_answer_per_method(other, tolerance);
        }
        let (ours, theirs) = (&self.results[..], &other.results[..]);
        let (mut at, shared) = (0, ours.len().min(theirs.len()));
        while at < shared {
            match (&ours[at], &theirs[at]) {
                (Some(a), Some(b)) if (**a).agrees(&**b, tolerance) => at += 1,
                (None, None) => at += 1,
                _ => break,
            }
        }
        let agrees = at == ours.len() && at == theirs.len();
        if !agrees {
            self.sequence.differs_at.set(self.sequence.differs_at.get().min(at));
        }
        agrees
    }

    /// Outputs for two inputs are compared only to see that the comparison can fail. That their
    /// calls differ shows nothing: some method must have given two answers.
    fn has_one_answer_per_method(&self, other: &Transcript, tolerance: Option<f64>) -> bool {
        let mut firsts: Vec<Option<&dyn Comparable>> =
            vec![None; self.sequence.interface.methods.len()];
        for transcript in [self, other] {
            for (call, result) in transcript.sequence.calls.iter().zip(&transcript.results) {
                if let Some(result) = result.as_deref()
                    && !result.agrees(*firsts[call.method].get_or_insert(result), tolerance)
                {
                    return false;
                }
            }
        }
        true
    }
}

/// The result of the first call that differs, or else of the last.
impl Debug for Transcript<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.results.get(self.sequence.differs_at.get()).or(self.results.last()) {
            Some(Some(result)) => result.fmt(f),
            Some(None) => f.write_str("(skipped)"),
            None => f.write_str("(no call)"),
        }
    }
}
