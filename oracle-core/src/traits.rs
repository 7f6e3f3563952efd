//! Finds out, in the user's crate, which traits a type has.

#![allow(missing_docs, reason = "public only for the macros")]

use std::any::type_name;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::ops::Deref;

use arbitrary::{Arbitrary, Unstructured};
use serde_core::Serialize;
use serde_core::de::DeserializeOwned;
use serde_json::Value;

use crate::compare::agree;
use crate::generate::argument::Argument;
use crate::generate::lengths::Lengths;
use crate::generate::tape::Tape;
use crate::generate::tape::native::{Native, array_of, option_of, vec_of};
use crate::generate::tape::opaque::opaque;
use crate::generate::tape::rules::{With, with};
use crate::generate::{Drawn, Rejection};

/// Uses what a concrete type has, and demands nothing of it.
///
/// A method whose bounds do not hold is passed over, and the search goes on through `Deref`.
pub struct Probe<T>(Next<T>);
/// The second choices.
pub struct Next<T>(Last<T>);
/// The third.
pub struct Last<T>(Missing<T>);
/// What a type gets if it lacks a trait.
pub struct Missing<T>(PhantomData<fn() -> T>);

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

impl<T> Deref for Last<T> {
    type Target = Missing<T>;
    fn deref(&self) -> &Missing<T> {
        &self.0
    }
}

impl<T> Probe<T> {
    pub const NEW: Self = Probe(Next(Last(Missing(PhantomData))));

    pub fn of(_: &T) -> Self {
        Self::NEW
    }
}

impl<T: Native> Probe<T> {
    pub fn generate(&self, tape: &mut Tape, lengths: Lengths) -> Drawn<T> {
        T::draw(tape, lengths)
    }

    /// Describes an argument that has no attribute.
    pub fn bare(&self, name: &'static str) -> Argument
    where
        T: 'static,
    {
        Argument { unconstrained: true, ..Argument::plain::<T>(name) }
    }
}

impl<T: Debug + for<'a> Arbitrary<'a>> Next<Vec<T>> {
    pub fn generate(&self, tape: &mut Tape, lengths: Lengths) -> Drawn<Vec<T>> {
        vec_of(tape, lengths, arbitrary)
    }
}

impl<T: Debug + for<'a> Arbitrary<'a>, const N: usize> Next<[T; N]> {
    pub fn generate(&self, tape: &mut Tape, _: Lengths) -> Drawn<[T; N]> {
        array_of(tape, arbitrary)
    }
}

impl<T: Debug + for<'a> Arbitrary<'a>> Next<Option<T>> {
    pub fn generate(&self, tape: &mut Tape, _: Lengths) -> Drawn<Option<T>> {
        option_of(tape, arbitrary)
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

    /// Stores `value` in `slot`, if there is one, and hands it on.
    pub fn store_in<'a>(&self, slot: Option<&mut Option<Value>>, value: &'a T) -> &'a T {
        if let Some(slot) = slot {
            *slot = self.store(value);
        }
        value
    }
}

impl<T, E> Probe<Result<T, E>> {
    pub fn is_err(&self, out: &Result<T, E>) -> Option<bool> {
        Some(out.is_err())
    }
}

impl<T: Debug + for<'a> Arbitrary<'a>> Last<T> {
    pub fn generate(&self, tape: &mut Tape, _: Lengths) -> Drawn<T> {
        arbitrary(tape)
    }
}

fn arbitrary<T: Debug + for<'a> Arbitrary<'a>>(tape: &mut Tape) -> Drawn<T> {
    opaque(tape, &|data| data.arbitrary())
}

impl<T: Debug> Probe<T> {
    pub fn with<Item>(
        &self,
        tape: &mut Tape,
        lengths: Lengths,
        generator: impl Fn(&mut Unstructured) -> arbitrary::Result<Item>,
    ) -> Drawn<T>
    where
        T: With<Item>,
    {
        with(tape, lengths, generator)
    }

    pub fn show<'a>(&self, value: &'a T) -> &'a dyn Debug {
        value
    }
}

impl<T: Clone> Probe<T> {
    pub fn copy(&self, value: &T) -> T {
        value.clone()
    }
}

impl<T: PartialEq + Debug> Probe<T> {
    pub fn agree(
        &self,
        a: &T,
        b: &T,
        tolerance: Option<f64>,
        store: fn(&T) -> Option<Value>,
    ) -> bool {
        agree(a, b, tolerance, store)
    }
}

pub(crate) const UNMET: &str = "a suite that needs this does not compile";

impl<T> Missing<T> {
    pub fn generate(&self, _: &mut Tape, _: Lengths) -> Drawn<T> {
        unreachable!("{UNMET}")
    }

    pub fn with<Item>(
        &self,
        _: &mut Tape,
        _: Lengths,
        _: impl Fn(&mut Unstructured) -> arbitrary::Result<Item>,
    ) -> Drawn<T> {
        unreachable!("{UNMET}")
    }

    pub fn show<'a>(&self, _: &'a T) -> &'a dyn Debug {
        unreachable!("{UNMET}")
    }

    pub fn copy(&self, _: &T) -> T {
        unreachable!("{UNMET}")
    }

    pub fn agree(&self, _: &T, _: &T, _: Option<f64>, _: fn(&T) -> Option<Value>) -> bool {
        unreachable!("{UNMET}")
    }
}

impl<T> Next<T> {
    pub fn bare(&self, name: &'static str) -> Argument
    where
        T: 'static,
    {
        Argument::plain::<T>(name)
    }

    pub fn load(&self, _: &mut Tape) -> Drawn<T> {
        Err(unloadable(type_name::<T>()))
    }

    pub fn store(&self, _: &T) -> Option<Value> {
        None
    }

    pub fn store_in<'a>(&self, slot: Option<&mut Option<Value>>, value: &'a T) -> &'a T {
        if let Some(slot) = slot {
            *slot = None;
        }
        value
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
