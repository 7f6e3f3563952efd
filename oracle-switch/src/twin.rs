//! Constants whose value follows the switch.
//!
//! The rewriter gives a constant a *twin*: a function that computes its value at run time, with
//! mutants in it. Each use then asks here which of the two values it gets.

#![allow(unsafe_code, reason = "a constant can be copied whatever its type")]

use std::any::Any;
use std::cell::RefCell;
use std::mem::ManuallyDrop;

use crate::bracket::{self, Interest};
use crate::trace;

/// The argument stands for the lifetimes that the constant's type leaves out.
pub type Twin<T> = fn(&'static ()) -> T;

thread_local! {
    /// Each twin's value, by the active switch and its own probe.
    static VALUES: RefCell<Vec<([u64; 2], &'static dyn Any)>> = const { RefCell::new(Vec::new()) };
}

/// For a use that may borrow.
#[inline(always)]
pub fn place<T: 'static>(probe: u64, original: &T, twin: Twin<T>) -> &T {
    bracket::start();
    if bracket::is_idle() { original } else { mutated(probe, twin).unwrap_or(original) }
}

/// It is in a tuple so that the type which the use expects has no bearing on `T`.
#[inline(always)]
pub fn value<T: 'static>(probe: u64, original: T, twin: Twin<T>) -> (T,) {
    let original = ManuallyDrop::new(original);
    // SAFETY: either is the value of a constant expression, of which every use is such a copy.
    (unsafe { std::ptr::read(place(probe, &*original, twin)) },)
}

#[inline(never)]
fn mutated<T: 'static>(probe: u64, twin: Twin<T>) -> Option<&'static T> {
    let key = match bracket::interest_in_constants()? {
        Interest::Trace => {
            if trace::record_first(probe) {
                std::mem::forget(twin(&()));
            }
            return None;
        }
        Interest::Mutant(switch) => [switch, probe],
    };
    let known =
        VALUES.try_with(|all| Some(all.try_borrow().ok()?.iter().find(|it| it.0 == key)?.1));
    let value = known.ok().flatten().unwrap_or_else(|| {
        let value: &'static dyn Any = Box::leak(Box::new(twin(&())));
        let _ = VALUES.try_with(|all| {
            all.borrow_mut().retain(|it| it.0[0] == key[0]);
            all.borrow_mut().push((key, value));
        });
        value
    });
    value.downcast_ref()
}
