//! Has `?` panic where it would return.

use std::any::type_name;
use std::ops::ControlFlow;
use std::task::Poll;

use crate::bracket::{is_watched, look_up};

/// What `?` can follow.
pub trait Fallible: Sized {
    const CAN_UNWRAP: bool = false;

    #[track_caller]
    fn unwrapped(self) -> Self {
        self
    }
}

impl<T> Fallible for Option<T> {
    const CAN_UNWRAP: bool = true;

    fn unwrapped(self) -> Self {
        Some(self.unwrap())
    }
}

impl<T, E> Fallible for Result<T, E> {
    const CAN_UNWRAP: bool = true;

    fn unwrapped(self) -> Self {
        assert!(self.is_ok(), "called `Result::unwrap()` on an `Err` of {}", type_name::<E>());
        self
    }
}

impl<B, C> Fallible for ControlFlow<B, C> {}
impl<T> Fallible for Poll<T> {}

#[inline(always)]
#[track_caller]
pub fn tried<T: Fallible>(probe: u64, operand: T) -> T {
    if is_watched(probe) && look_up(probe, T::CAN_UNWRAP) != 0 {
        operand.unwrapped()
    } else {
        operand
    }
}
