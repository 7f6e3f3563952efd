//! What an expansion asks of the types that methods and constructors return.

use std::fmt::Debug;
use std::future::{Ready, ready};

use super::transcript::Returned;
use crate::__private::{Next, Probe, UNMET};

/// What a method returns a reference to.
#[diagnostic::on_unimplemented(
    message = "a result is kept until the sequence ends, and `{Self}` has no `Clone`",
    label = "add `#[derive(Clone)]` to the type"
)]
pub trait Lent {
    type Kept;
    fn keep(&self) -> Self::Kept;
}

#[diagnostic::do_not_recommend]
impl<T: ToOwned + ?Sized> Lent for T {
    type Kept = T::Owned;
    fn keep(&self) -> T::Owned {
        self.to_owned()
    }
}

impl<T: PartialEq + Debug + 'static> Probe<T> {
    pub fn returned(&self, value: T, is_err: Option<bool>) -> Returned {
        Returned::new(value, is_err)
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

    pub fn wait(&self) -> &'static str {
        ".await"
    }
}

impl<T> Next<T> {
    pub fn returned(&self, _: T, _: Option<bool>) -> Returned {
        unreachable!("{UNMET}")
    }

    pub fn future(&self, made: T) -> Ready<T> {
        ready(made)
    }

    pub fn wait(&self) -> &'static str {
        ""
    }
}
