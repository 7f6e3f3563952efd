//! What the macros expand into. None of it is public API.

use std::any::type_name;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::ops::Deref;

use arbitrary::{Arbitrary, Unstructured};
use serde_core::Serialize;
use serde_core::de::DeserializeOwned;
pub use serde_json::Value;

pub use crate::compare::{agree, agree_float, erase_error};
pub use crate::input::list::Lengths;
use crate::input::native::{Native, array_of, option_of, vec_of};
use crate::input::opaque::opaque;
pub use crate::input::rules::{Matching, lengths, with, within};
pub use crate::input::strategy::strategy;
pub use crate::input::tape::Tape;
pub use crate::input::{Drawn, Rejection};
pub use crate::run::panic::Caller;
pub use crate::suite::definition::{Definition, Judged, judged};
pub use crate::suite::outline::{Argument, Outline, Role};
pub use crate::suite::site::Site;

/// The type that is generated for an argument of type `&Self`.
#[diagnostic::on_unimplemented(
    message = "oracle can't generate a `&{Self}`",
    label = "has no owned form",
    note = "take a concrete type, and convert it in a closure"
)]
pub trait Owned {
    /// The owned form.
    type Type;
}

impl<T> Owned for T {
    type Type = T;
}

impl<T> Owned for [T] {
    type Type = Vec<T>;
}

macro_rules! owned {
    ($($borrowed:ty),*) => {$(
        impl Owned for $borrowed {
            type Type = <$borrowed as ToOwned>::Owned;
        }
    )*};
}

owned!(str, std::path::Path, std::ffi::OsStr, std::ffi::CStr);

/// Puts what an implementation left in our copy into the `&mut` argument that a check passed.
pub trait WriteBack: Owned {
    /// Overwrites `self`.
    fn write_back(&mut self, left: &Self::Type);
}

impl<T: Clone> WriteBack for T {
    fn write_back(&mut self, left: &T) {
        self.clone_from(left);
    }
}

impl<T: Clone> WriteBack for [T] {
    fn write_back(&mut self, left: &Vec<T>) {
        self.clone_from_slice(left);
    }
}

/// Names the return type of `fn(&()) -> T` for one lifetime. Elision then supplies that lifetime
/// wherever `T` needs one, even where the macro can't see it, as in `Cow<str>`.
pub trait Returns<'a> {
    /// `T`, borrowing for `'a`.
    type Type;
}

impl<'a, F: FnOnce(&'a ()) -> T, T> Returns<'a> for F {
    type Type = T;
}

/// The `T` of a `Result<T, E>` that an alias may hide.
#[diagnostic::on_unimplemented(
    message = "`errors = \"any\"` needs a signature that returns a `Result`, not `{Self}`",
    label = "return a `Result`, or remove the option"
)]
pub trait Fallible {
    /// The `T`.
    type Ok;
}

impl<T, E> Fallible for Result<T, E> {
    type Ok = T;
}

/// A type that needs no attribute.
#[diagnostic::on_unimplemented(
    message = "oracle does not know how to generate a `{Self}`",
    label = "needs `Arbitrary`, or an attribute",
    note = "add `#[derive(Arbitrary)]` to the type, or `#[with(path)]` or `#[strategy(expr)]` to the argument"
)]
pub trait Generated: Sized + Debug {
    /// Decodes a value.
    fn decode(data: &mut Unstructured) -> arbitrary::Result<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: Debug + for<'a> Arbitrary<'a>> Generated for T {
    fn decode(data: &mut Unstructured) -> arbitrary::Result<T> {
        data.arbitrary()
    }
}

/// A type that `#[editable]` can apply to.
#[diagnostic::on_unimplemented(
    message = "`#[editable]` edits a value through serde, which `{Self}` lacks",
    label = "needs `Serialize` and `Deserialize`"
)]
pub trait Editable {}

#[diagnostic::do_not_recommend]
impl<T: Serialize + DeserializeOwned> Editable for T {}

/// A type that `data` can supply.
#[diagnostic::on_unimplemented(
    message = "`data` reads inputs through serde, which `{Self}` lacks",
    label = "needs `Deserialize`"
)]
pub trait Readable {}

#[diagnostic::do_not_recommend]
impl<T: DeserializeOwned> Readable for T {}

/// The value of `tolerance`, which may be written as an integer.
pub fn float(value: impl Into<f64>) -> f64 {
    value.into()
}

/// Compiles only if `T` is [`Editable`].
pub fn editable<T: Editable>() {}

/// Compiles only if `T` is [`Readable`].
pub fn readable<T: Readable>() {}

/// Uses what a concrete type has, and demands nothing of it.
///
/// A method whose bounds do not hold is passed over, and the search goes on through `Deref`.
pub struct Probe<T>(Next<T>);
/// The second choices.
pub struct Next<T>(Last<T>);
/// What is left.
pub struct Last<T>(PhantomData<fn() -> T>);

impl<T> Deref for Probe<T> {
    type Target = Next<T>;
    fn deref(&self) -> &Next<T> {
        &self.0
    }
}

impl<T> Deref for Next<T> {
    type Target = Last<T>;
    fn deref(&self) -> &Last<T> {
        &self.0
    }
}

impl<T> Probe<T> {
    pub const NEW: Self = Probe(Next(Last(PhantomData)));

    pub fn of(_: &T) -> Self {
        Self::NEW
    }
}

impl<T: Native> Probe<T> {
    pub fn generate(&self, tape: &mut Tape, lengths: Lengths) -> Drawn<T> {
        T::draw(tape, lengths)
    }

    pub fn is_unconstrained(&self, is_bare: bool) -> bool {
        is_bare
    }
}

impl<T: Generated> Next<Vec<T>> {
    pub fn generate(&self, tape: &mut Tape, lengths: Lengths) -> Drawn<Vec<T>> {
        vec_of(tape, lengths, |tape| opaque(tape, &T::decode))
    }
}

impl<T: Generated, const N: usize> Next<[T; N]> {
    pub fn generate(&self, tape: &mut Tape, _: Lengths) -> Drawn<[T; N]> {
        array_of(tape, |tape| opaque(tape, &T::decode))
    }
}

impl<T: Generated> Next<Option<T>> {
    pub fn generate(&self, tape: &mut Tape, _: Lengths) -> Drawn<Option<T>> {
        option_of(tape, |tape| opaque(tape, &T::decode))
    }
}

impl<T: DeserializeOwned + 'static> Probe<T> {
    pub fn load(&self, tape: &mut Tape) -> Drawn<T> {
        tape.load()
    }
}

impl<T: Serialize> Probe<T> {
    pub fn store(&self, value: &T) -> Option<Value> {
        crate::value::write(value)
    }
}

impl<T, E> Probe<Result<T, E>> {
    pub fn is_err(&self, out: &Result<T, E>) -> Option<bool> {
        Some(out.is_err())
    }
}

impl<T> Last<T> {
    pub fn generate(&self, tape: &mut Tape, _: Lengths) -> Drawn<T>
    where
        T: Generated,
    {
        opaque(tape, &T::decode)
    }

    pub fn is_unconstrained(&self, _: bool) -> bool {
        false
    }

    pub fn load(&self, _: &mut Tape) -> Drawn<T> {
        Err(unloadable(type_name::<T>()))
    }

    pub fn store(&self, _: &T) -> Option<Value> {
        None
    }

    pub fn is_err(&self, _: &T) -> Option<bool> {
        None
    }
}

pub(crate) fn unloadable(type_name: &str) -> Rejection {
    Rejection::Broken(
        format!("it is stored by value, and `{type_name}` has no `Deserialize`").into(),
    )
}
