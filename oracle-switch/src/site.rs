//! What rewritten code calls. A variant of 0 means the original.

pub use crate::adapter::{chained, reversed};
pub use crate::bracket::on;
pub use crate::fallible::tried;
pub use crate::number::Op;
pub use crate::returns::{NoDefault, Returns, returns};
pub use crate::twin::{place, value};

use std::any::type_name;
use std::cmp::Ordering;

use crate::bracket::{self, is_watched, look_up};
use crate::number::{one, operate};
use crate::primitive::Primitive;
use crate::{VARIANT_MASK, nth_mutant};

/// Starts a function: reports its probe, burns fuel and checks the stack.
#[inline(never)]
pub fn enter(probe: u64) {
    bracket::enter(probe);
}

/// Gives the probe of a site in a macro, which a test may expand before it enters any function.
#[inline]
pub fn started(probe: u64) -> u64 {
    bracket::start();
    probe
}

/// As [`on`], for a site with any number of mutants.
#[inline(always)]
pub fn among(probe: u64, count: u64) -> u64 {
    if is_watched(probe) { look_up_among(probe, count) } else { 0 }
}

#[cold]
#[inline(never)]
fn look_up_among(probe: u64, count: u64) -> u64 {
    let active = |first| match look_up(nth_mutant(probe, first).0, true) {
        0 => None,
        variant => Some(first + u64::from(variant)),
    };
    (0..count).step_by(VARIANT_MASK as usize).find_map(active).unwrap_or(0)
}

/// The user's code may mean something else by `None`.
#[inline(always)]
pub const fn none<T>() -> Option<T> {
    None
}

/// Reports which way a condition went.
#[inline(never)]
pub fn decided(probe: u64, holds: bool) -> bool {
    on(if holds { probe } else { probe ^ crate::OTHERWISE });
    holds
}

/// Reports that the operands of a comparison are equal, or that only the user's code could tell.
#[inline]
pub fn tie<T: PartialOrd + ?Sized>(probe: u64, left: &T, right: &T) {
    if !is_standard(type_name::<T>()) || left.partial_cmp(right) == Some(Ordering::Equal) {
        on(probe);
    }
}

/// Whether the standard library defines the type and all its arguments, so that to compare it has no effect.
fn is_standard(name: &str) -> bool {
    let paths = name.split(|it: char| !(it.is_alphanumeric() || it == '_' || it == ':'));
    paths.filter_map(|it| it.split_once("::")).all(|it| matches!(it.0, "core" | "alloc" | "std"))
}

/// Starts an iteration of a loop.
#[inline(never)]
pub fn burn() {
    bracket::burn();
}

#[cold]
#[inline(never)]
fn look_up_operands<L, R>(probe: u64) -> u8 {
    look_up(probe, Primitive::is_operand::<L>() && Primitive::is_operand::<R>())
}

/// The active variant of a binary operator, which is 0 unless both operands are primitives.
#[inline(always)]
pub fn on_binary<L, R>(probe: u64, _: &L, _: &R) -> u8 {
    if is_watched(probe) { look_up_operands::<L, R>(probe) } else { 0 }
}

/// Applies the `first` or the `second` operator, once [`on_binary`] has chosen that variant.
#[cold]
#[inline(never)]
#[track_caller]
pub fn binary<L, R, Out>(variant: u8, first: Op, second: Op, left: L, right: R) -> Out {
    let op = if variant == 1 { first } else { second };
    operate(op, Primitive::read(&left), Primitive::read(&right)).cast()
}

/// As [`binary`], for a compound assignment.
#[cold]
#[inline(never)]
#[track_caller]
pub fn assign<L, R>(variant: u8, first: Op, second: Op, place: &mut L, right: R) {
    let op = if variant == 1 { first } else { second };
    *place = operate(op, Primitive::read(place), Primitive::read(&right)).cast();
}

/// The active variant of a unary operator, which is 0 unless the operand is a primitive.
#[inline(always)]
pub fn on_unary<T>(probe: u64, _: &T) -> u8 {
    if is_watched(probe) { look_up_value::<T>(probe) } else { 0 }
}

#[cold]
#[inline(never)]
fn look_up_value<T>(probe: u64) -> u8 {
    look_up(probe, Primitive::is::<T>())
}

/// The operand without its operator, once [`on_unary`] has chosen the mutant.
#[cold]
#[inline(never)]
pub fn bare<T, Out>(operand: T) -> Out {
    Primitive::read(&operand).cast()
}

/// The end of a range. Variant 1 adds one to an integer, and variant 2 subtracts one.
#[inline(always)]
#[track_caller]
pub fn range_end<T>(probe: u64, end: T) -> T {
    if is_watched(probe) { move_end(probe, end) } else { end }
}

#[cold]
#[inline(never)]
#[track_caller]
fn move_end<T>(probe: u64, end: T) -> T {
    let step = if Primitive::is::<T>() { one(Primitive::read(&end)) } else { None };
    match (look_up(probe, step.is_some()), step) {
        (0, _) | (_, None) => end,
        (variant, Some(step)) => {
            let op = if variant == 1 { Op::Add } else { Op::Sub };
            operate(op, Primitive::read(&end), step).cast()
        }
    }
}
