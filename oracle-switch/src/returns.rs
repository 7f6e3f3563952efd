//! Makes a default of a function's return type, if it has one.
//!
//! Method lookup passes over an `impl` whose bounds do not hold and goes on through `Deref`. So the
//! same call compiles for every type, and needs no trait in scope.

use std::marker::PhantomData;
use std::ops::Deref;

use crate::bracket::{consult, on};

/// Offers `Default::default()`, also in `Ok` or `Some`, where `T` allows them.
pub struct Returns<T>(NoDefault<T>);

/// What [`Returns`] falls back on.
pub struct NoDefault<T>(PhantomData<T>);

#[inline(always)]
pub fn returns<T>() -> Returns<T> {
    Returns(NoDefault(PhantomData))
}

impl<T: Default> Returns<T> {
    #[inline(always)]
    pub fn wants_default(&self, probe: u64) -> bool {
        on(probe) != 0
    }

    pub fn make_default(&self) -> T {
        T::default()
    }
}

impl<T: Default, E> Returns<Result<T, E>> {
    #[inline(always)]
    pub fn wants_ok(&self, probe: u64) -> bool {
        on(probe) != 0
    }

    pub fn make_ok(&self) -> Result<T, E> {
        Ok(T::default())
    }
}

impl<T: Default> Returns<Option<T>> {
    #[inline(always)]
    pub fn wants_some(&self, probe: u64) -> bool {
        on(probe) != 0
    }

    pub fn make_some(&self) -> Option<T> {
        Some(T::default())
    }
}

impl<T> Deref for Returns<T> {
    type Target = NoDefault<T>;

    #[inline(always)]
    fn deref(&self) -> &NoDefault<T> {
        &self.0
    }
}

impl<T> NoDefault<T> {
    #[inline(always)]
    pub fn wants_default(&self, probe: u64) -> bool {
        decline(probe);
        false
    }

    #[inline(always)]
    pub fn wants_ok(&self, probe: u64) -> bool {
        self.wants_default(probe)
    }

    #[inline(always)]
    pub fn wants_some(&self, probe: u64) -> bool {
        self.wants_default(probe)
    }

    pub fn make_some(&self) -> T {
        self.make_default()
    }

    pub fn make_default(&self) -> T {
        unreachable!("a type without a default never wants one")
    }

    pub fn make_ok(&self) -> T {
        self.make_default()
    }
}

#[inline(never)]
fn decline(probe: u64) {
    consult(probe, || false);
}
