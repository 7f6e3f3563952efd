//! What the macros expand into. None of it is public API.
//!
//! So that a missing trait is one error, an expansion states each requirement once, as
//! `<T as Requirement>::MET`, and everywhere else goes through [`Probe`], which always compiles.

#![allow(missing_docs, reason = "public only for the macros")]

use std::fmt::Debug;
use std::ops::{Deref, RangeBounds};

use arbitrary::Arbitrary;
use proptest::strategy::Strategy;
use serde_core::Serialize;
use serde_core::de::DeserializeOwned;
pub use serde_json::Value;

pub use crate::call::Judged;
pub use crate::call::panic::Caller;
use crate::compare::{AnyError, agree};
pub use crate::compare::{agree_float, erase_error};
pub use crate::foreign::c::{
    CFunction, CReply, Crosses, Field, Packed, Passed, Shape, Strings, call as call_c,
};
pub use crate::foreign::{
    Batch, CallRequest, Language, Left, Received, Sent, call as call_foreign,
};
pub use crate::generate::Drawn;
pub use crate::generate::argument::{Argument, Owned, WriteBack};
pub use crate::generate::lengths::Lengths;
pub use crate::generate::tape::Arguments;
pub use crate::generate::tape::Tape;
pub use crate::generate::tape::lengths::lengths;
pub use crate::generate::tape::rules::Matching;
use crate::generate::tape::rules::Within;
use crate::generate::tape::strategy::strategy;
pub use crate::runtime::{Awaited, Runtime, Unmetered, block_on, no_runtime, runtime};
pub use crate::stateful::State;
pub use crate::stateful::interface::{CallSyntax, Interface, Parameter, arguments_of};
pub use crate::stateful::sequence::transcript::{Returned, Text};
pub use crate::suite::definition::{Definition, judged, unknown_key};
pub use crate::suite::features::Features;
pub use crate::suite::outline::{Outline, Role};
pub use crate::suite::site::Site;
pub use crate::traits::Probe;

/// Names the return type of `fn(&()) -> T` for one lifetime. Elision then supplies that lifetime
/// wherever `T` needs one, even where the macro can't see it, as in `Cow<str>`.
pub trait Returns<'a> {
    /// `T`, borrowing for `'a`.
    type Type;
}

impl<'a, F: FnOnce(&'a ()) -> T, T> Returns<'a> for F {
    type Type = T;
}

/// A `Result`, which an alias may hide from the macro.
#[diagnostic::on_unimplemented(
    message = "`errors = \"any\"` needs a signature that returns a `Result`, not `{Self}`",
    label = "return a `Result`, or remove the option"
)]
pub trait Fallible {
    /// The type of its `Ok`.
    type Ok;

    /// All that is compared.
    fn ok(&self) -> Option<&Self::Ok>;
}

#[diagnostic::do_not_recommend]
impl<T, E> Fallible for Result<T, E> {
    type Ok = T;

    fn ok(&self) -> Option<&T> {
        self.as_ref().ok()
    }
}

/// The signature's output, from what an implementation returned.
#[diagnostic::on_unimplemented(
    message = "this implementation returns `{Given}`, but the signature returns `{Self}`",
    label = "return `{Self}`, converting in a closure if need be"
)]
pub trait Output<Given> {
    fn output(given: Given) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T> Output<T> for T {
    fn output(given: T) -> T {
        given
    }
}

/// [`Output`] under `errors = "any"`.
#[diagnostic::on_unimplemented(
    message = "this implementation returns `{Given}`, but the signature returns `{Self}`",
    label = "return a `Result` with the same `Ok`, and any error that has `Debug`"
)]
pub trait Erased<Given> {
    fn output(given: Given) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T, E: Debug> Erased<Result<T, E>> for Result<T, AnyError> {
    fn output(given: Result<T, E>) -> Self {
        erase_error(given)
    }
}

/// Traits that stand for others, to say in our words why they are needed.
macro_rules! requirements {
    ($($name:ident: [$($bound:tt)*] $message:literal, $label:literal $(, $note:literal)?;)*) => {$(
        #[diagnostic::on_unimplemented(message = $message, label = $label $(, note = $note)?)]
        pub trait $name {
            const MET: () = ();
        }

        #[diagnostic::do_not_recommend]
        impl<T: $($bound)*> $name for T {}
    )*};
}

requirements! {
    Generated: [Arbitrary<'static>]
        "oracle does not know how to generate a `{Self}`",
        "needs `Arbitrary`, or an attribute",
        "add `#[derive(Arbitrary)]` to the type, or `#[with(path)]` or `#[strategy(expr)]` to the argument";
    Printed: [Debug]
        "a finding shows its inputs, and `{Self}` has no `Debug`",
        "add `#[derive(Debug)]` to the type";
    Shown: [Debug]
        "a finding shows what each implementation returned, and `{Self}` has no `Debug`",
        "add `#[derive(Debug)]` to the type";
    Compared: [PartialEq]
        "outputs are compared with `==`, and `{Self}` has no `PartialEq`",
        "add `#[derive(PartialEq)]` to the type",
        "or say what agreeing means: `errors = \"any\"` for a `Result`, or `#[compare]` in a `#[suite]`";
    Lent: [Clone]
        "a result is kept until the sequence ends, and `{Self}` has no `Clone`",
        "add `#[derive(Clone)]` to the type";
    Editable: [Serialize + DeserializeOwned]
        "`#[editable]` edits a value through serde, which `{Self}` lacks",
        "derive `Serialize` and `Deserialize`, or remove `#[editable]`";
    Seeded: [Serialize + DeserializeOwned]
        "`#[seeds]` are kept and varied through serde, which `{Self}` lacks",
        "derive `Serialize` and `Deserialize`, or give the inputs in an `#[example]`";
    Readable: [DeserializeOwned]
        "`data` reads inputs through serde, which `{Self}` lacks",
        "add `#[derive(Deserialize)]` to the type";
}

/// A type that is taken by value or by `&mut`.
#[diagnostic::on_unimplemented(
    message = "each call gets its own copy of this, and `{Self}` has no `Clone`",
    label = "add `#[derive(Clone)]` to the type, or take it by `&`"
)]
pub trait Copied: Sized {
    const MET: () = ();
    fn copy(&self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Clone> Copied for T {
    fn copy(&self) -> T {
        self.clone()
    }
}

/// What `#[normalize]` returns, in a suite with no `#[compare]`.
#[diagnostic::on_unimplemented(
    message = "`#[normalize]` returns `{Self}`, which can't be compared",
    label = "add `#[derive(Debug, PartialEq)]` to the type, or a `#[compare]` to the suite"
)]
pub trait Normalized {
    fn agrees(
        &self,
        other: &Self,
        tolerance: Option<f64>,
        store: impl Fn(&Self) -> Option<Value>,
    ) -> bool;
}

#[diagnostic::do_not_recommend]
impl<T: PartialEq + Debug> Normalized for T {
    fn agrees(
        &self,
        other: &T,
        tolerance: Option<f64>,
        store: impl Fn(&T) -> Option<Value>,
    ) -> bool {
        agree(self, other, tolerance, store)
    }
}

/// The coercions of a reference, as a trait, so that a mismatch can say what to write instead.
/// `How` is inferred, and keeps the implementations apart.
#[diagnostic::on_unimplemented(
    message = "this parameter is for a `{Given}`, not a `{Self}`",
    label = "take `&{Given}`"
)]
pub trait Borrows<Given: ?Sized, How> {
    fn lend(given: &Given) -> &Self;
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> Borrows<T, ()> for T {
    fn lend(given: &T) -> &T {
        given
    }
}

#[diagnostic::do_not_recommend]
impl<T, const N: usize> Borrows<[T; N], [(); 0]> for [T] {
    fn lend(given: &[T; N]) -> &[T] {
        given
    }
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized + Borrows<G::Target, How>, G: Deref + ?Sized, How> Borrows<G, (How,)> for T {
    fn lend(given: &G) -> &T {
        T::lend(given.deref())
    }
}

/// A type that must be as in the signature, and may be spelt differently.
#[diagnostic::on_unimplemented(
    message = "this is a `{Self}`, where the signature has a `{Given}`",
    label = "write `{Given}`"
)]
pub trait Takes<Given> {
    fn take(given: Given) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T> Takes<T> for T {
    fn take(given: T) -> T {
        given
    }
}

/// What `#[within]` takes.
#[diagnostic::on_unimplemented(
    message = "expected a range of `{T}`, found `{Self}`",
    label = "write a range whose ends are `{T}`"
)]
pub trait RangeOf<T> {
    type Range: RangeBounds<T>;
    fn range(self) -> Self::Range;
}

#[diagnostic::do_not_recommend]
impl<T, R: RangeBounds<T>> RangeOf<T> for R {
    type Range = R;
    fn range(self) -> R {
        self
    }
}

/// `#[within(range)]`.
pub fn within<T: Within>(tape: &mut Tape, len: Lengths, range: impl RangeOf<T::Item>) -> Drawn<T> {
    crate::generate::tape::rules::within(tape, len, range.range())
}

/// What `#[strategy]` takes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a strategy that makes a `{T}`",
    label = "write a proptest `Strategy` whose values are `{T}`"
)]
pub trait Makes<T>: Sized {
    fn draw(tape: &mut Tape, make: impl FnOnce() -> Self) -> Drawn<T>;
}

#[diagnostic::do_not_recommend]
impl<S: Strategy + 'static, T: Takes<S::Value>> Makes<T> for S {
    fn draw(tape: &mut Tape, make: impl FnOnce() -> S) -> Drawn<T> {
        strategy(tape, make).map(T::take)
    }
}

/// The value of `cases`, `seed` or `threads`, if it is not a literal.
#[diagnostic::on_unimplemented(
    message = "this option takes a whole number, not a `{Self}`",
    label = "give an integer"
)]
pub trait Whole {
    fn whole(self, outline: &mut Outline, option: &'static str) -> u64;
}

#[diagnostic::do_not_recommend]
impl<T: TryInto<u64>> Whole for T {
    fn whole(self, outline: &mut Outline, option: &'static str) -> u64 {
        outline.whole(option, self)
    }
}

/// The value of `tolerance`, which may be written as an integer.
#[diagnostic::on_unimplemented(
    message = "`tolerance` takes a float, not a `{Self}`",
    label = "give an `f64`"
)]
pub trait Tolerance {
    fn float(self) -> f64;
}

#[diagnostic::do_not_recommend]
impl<T: Into<f64>> Tolerance for T {
    fn float(self) -> f64 {
        self.into()
    }
}
