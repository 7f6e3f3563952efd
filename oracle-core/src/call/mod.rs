//! One call of users' code: the case that it is for, the bracket round it, and what it throws.

pub(crate) mod activity;
#[cfg(feature = "switch")]
pub(crate) mod bracket;
pub(crate) mod case;
pub(crate) mod heartbeat;
pub(crate) mod panic;

use crate::sys::Death;

/// What a call unwinds with when another language's function threw, or its worker died.
#[derive(Debug, Default)]
pub(crate) struct Remote {
    /// What it did, as the rest of a sentence.
    pub told: String,
    /// What tells it from other panics, as a location does.
    pub identity: String,
    /// And not a value that the signature has no room for.
    pub is_exception: bool,
    pub traceback: Option<String>,
    pub death: Option<Death>,
}

/// Sending and receiving run users' serde code, which is no implementation's.
#[inline]
pub(crate) fn leave_mutated_code() {
    #[cfg(feature = "switch")]
    bracket::turn_to(activity::Activity::Engine);
}

/// What a check says: nothing, or why it failed, which may be empty.
pub type Judged = Result<(), String>;

/// What cases are being run for.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Focus {
    #[default]
    Search,
    Confirm,
    /// With the death that is being shrunk, if it is one.
    Shrink(Option<Death>),
}
