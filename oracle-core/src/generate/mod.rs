//! Where inputs come from.
//!
//! Every generator reads a [`Tape`](tape::Tape). A fresh tape makes choices with the [`mix`] and can write
//! them down as bytes; a replayed tape reads such bytes. Any bytes decode to a value inside the
//! declared domain, so whatever the reducer does to them, the result is a legal input.

#[allow(missing_docs, reason = "public only for the macros")]
pub(crate) mod argument;
pub(crate) mod domain;
pub(crate) mod edit;
pub(crate) mod layout;
pub(crate) mod lengths;
pub(crate) mod mix;
pub(crate) mod pattern;
pub(crate) mod rng;
#[allow(missing_docs, reason = "public only for the macros")]
pub(crate) mod tape;
pub(crate) mod trace;
pub(crate) mod trim;
mod variation;

use std::sync::Arc;

use serde_json::Value;

pub(crate) use variation::Variations;

/// How to make one input again.
#[derive(Clone, Debug)]
pub(crate) enum Recipe {
    /// The case of this number under the run's seed.
    Fresh(u64),
    /// One part per argument.
    Parts(Arc<[Part]>),
}

impl Recipe {
    pub fn is_fresh(&self) -> bool {
        matches!(self, Recipe::Fresh(_))
    }
}

/// How to make one argument again.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Part {
    /// Bytes for the argument's generator.
    Bytes(Vec<u8>),
    /// A value that we stored. A field that the type no longer has is an error.
    Stored(Arc<Value>),
    /// A value from the user's data, where a record may have more fields than the type.
    Sample(Arc<Value>),
    /// A whole file, for a string or bytes.
    File(Arc<[u8]>),
    /// A value written as bytes, so that the reducer can edit it.
    Editable(Vec<u8>),
}

impl Part {
    /// The bytes that the reducer may change.
    pub fn bytes(&self) -> &[u8] {
        match self {
            Part::Bytes(bytes) | Part::Editable(bytes) => bytes,
            Part::Stored(_) | Part::Sample(_) | Part::File(_) => &[],
        }
    }
}

/// Why a recipe gave no input.
#[derive(Clone, Debug)]
pub enum Rejection {
    /// This case has no value. Others may.
    Skipped(NoValue),
    /// The generator is broken, or a stored value does not fit the type.
    Broken(Box<str>),
}

/// Why one case has no value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "`reason` has the words for each")]
pub enum NoValue {
    GeneratorSkipped,
    GeneratorFailed,
    StrategyRejected,
    TooDeep,
    TooLong,
    WrongLength,
    TooFewKeys,
    EmptyRange,
}

impl NoValue {
    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::GeneratorSkipped => "a generator called `skip`",
            Self::GeneratorFailed => "a generator returned an error",
            Self::StrategyRejected => "a strategy rejected too many values",
            Self::TooDeep => "a value is nested too deeply",
            Self::TooLong => "a length is over 16,777,216",
            Self::WrongLength => "an array of the wrong length",
            Self::TooFewKeys => "too few keys were distinct",
            Self::EmptyRange => "an input's range is empty",
        }
    }
}

/// A generated value, or why there is none.
pub type Drawn<T> = Result<T, Rejection>;
