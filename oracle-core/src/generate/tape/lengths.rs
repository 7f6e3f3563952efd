//! `#[len]`: the types that it applies to, and the lengths that it takes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::ffi::OsString;
use std::ops::{
    Bound, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive,
};
use std::path::PathBuf;

use super::native::Native;
use super::rules::{Ends, closed};
use crate::generate::lengths::{Lengths, MAX_LENGTH};
use crate::generate::{Drawn, NoValue, Rejection};

/// The types that `#[len]` applies to.
#[diagnostic::on_unimplemented(
    message = "`#[len]` does not apply to `{Self}`",
    label = "not a string, slice or `Vec`, nor a map or set of standard types",
    note = "use `#[with(path)]` or `#[strategy(expr)]` to bound other types"
)]
pub trait HasLength {}

impl HasLength for String {}
impl HasLength for PathBuf {}
impl HasLength for OsString {}
impl<T> HasLength for Vec<T> {}
impl<T: Native> HasLength for VecDeque<T> {}
impl<T: Native> HasLength for BTreeSet<T> {}
impl<T: Native> HasLength for HashSet<T> {}
impl<K: Native, V: Native> HasLength for BTreeMap<K, V> {}
impl<K: Native, V: Native> HasLength for HashMap<K, V> {}

/// What `#[len]` takes.
#[diagnostic::on_unimplemented(
    message = "`#[len]` takes a `usize` or a range of them, not `{Self}`",
    label = "write a length, as in `#[len(3)]`, or a range, as in `#[len(1..=8)]`"
)]
pub trait Length {
    /// The shortest and the longest length.
    fn ends(&self) -> Ends<'_, usize>;
}

impl Length for usize {
    fn ends(&self) -> Ends<'_, usize> {
        (Bound::Included(self), Bound::Included(self))
    }
}

macro_rules! length_ranges {
    ($($range:ty),*) => {$(
        impl Length for $range {
            fn ends(&self) -> Ends<'_, usize> {
                (self.start_bound(), self.end_bound())
            }
        }
    )*};
}

length_ranges!(
    Range<usize>,
    RangeInclusive<usize>,
    RangeFrom<usize>,
    RangeTo<usize>,
    RangeToInclusive<usize>,
    RangeFull
);

/// `#[len(length)]` on a `T`.
pub fn lengths<T: HasLength>(length: &dyn Length) -> Drawn<Lengths> {
    lengths_of(length.ends())
}

fn lengths_of(ends: Ends<usize>) -> Drawn<Lengths> {
    let step = |n: usize, up| if up { n.checked_add(1) } else { n.checked_sub(1) };
    match closed(ends, (0, usize::MAX), step)? {
        (least, _) if least > MAX_LENGTH => Err(Rejection::Skipped(NoValue::TooLong)),
        (least, most) => Ok(Lengths { least, most: (most <= MAX_LENGTH).then_some(most) }),
    }
}
