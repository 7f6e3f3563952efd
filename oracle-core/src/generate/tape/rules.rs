//! The input attributes: which types each applies to, and how it reaches the items of a collection.

use std::any::type_name;
use std::collections::{BTreeSet, HashSet, VecDeque};
use std::ffi::OsString;
use std::fmt::Debug;
use std::hash::Hash;
use std::ops::{Bound, RangeBounds};
use std::path::PathBuf;

use arbitrary::Unstructured;

use super::Tape;
use super::native::{
    array_of, chars_of, into_array, ints_of, keyed, low_bytes, many_ints, option_of, vec_of,
};
use super::opaque::opaque;
use crate::generate::lengths::Lengths;
use crate::generate::mix::chars::Class;
use crate::generate::mix::floats::Floats;
use crate::generate::mix::ints::Ints;
use crate::generate::{Drawn, NoValue, Rejection};

/// The types that `#[within]` applies to.
#[diagnostic::on_unimplemented(
    message = "`#[within]` can't make a `{Self}`",
    label = "not a number or char, nor a collection of them",
    note = "use `#[with(path)]` or `#[strategy(expr)]` for other types"
)]
pub trait Within: Sized {
    /// The type of the range's ends.
    type Item;
    /// Draws a value whose numbers or chars are inside the range.
    fn draw(tape: &mut Tape, lengths: Lengths, range: Ends<Self::Item>) -> Drawn<Self>;

    /// Draws a collection of them.
    fn draw_many(tape: &mut Tape, lengths: Lengths, range: Ends<Self::Item>) -> Drawn<Vec<Self>> {
        one_by_one(tape, lengths, range)
    }
}

fn one_by_one<T: Within>(tape: &mut Tape, lengths: Lengths, range: Ends<T::Item>) -> Drawn<Vec<T>> {
    vec_of(tape, lengths, |tape| T::draw(tape, Lengths::ANY, range))
}

pub(crate) type Ends<'a, T> = (Bound<&'a T>, Bound<&'a T>);

/// `#[within(range)]`.
pub fn within<T: Within>(
    tape: &mut Tape,
    lengths: Lengths,
    range: impl RangeBounds<T::Item>,
) -> Drawn<T> {
    T::draw(tape, lengths, (range.start_bound(), range.end_bound()))
}

/// The lowest and highest value of a range, given the whole type and the step to a neighbour.
pub(crate) fn closed<T: Copy + PartialOrd>(
    range: Ends<T>,
    whole: (T, T),
    step: impl Fn(T, bool) -> Option<T>,
) -> Drawn<(T, T)> {
    let end = |bound: Bound<&T>, unbounded, up| match bound {
        Bound::Included(&end) => Some(end),
        Bound::Excluded(&end) => step(end, up),
        Bound::Unbounded => Some(unbounded),
    };
    match (end(range.0, whole.0, true), end(range.1, whole.1, false)) {
        (Some(low), Some(high)) if low <= high => Ok((low, high)),
        _ => Err(Rejection::Skipped(NoValue::EmptyRange)),
    }
}

macro_rules! ints_within {
    ($int:ty, $range:expr) => {{
        let step = |n: $int, up| if up { n.checked_add(1) } else { n.checked_sub(1) };
        closed($range, (<$int>::MIN, <$int>::MAX), step).map(|(low, high)| {
            let (low, span) = (low as u128, (high as u128).wrapping_sub(low as u128));
            Ints { low, span, ..const { ints_of!($int) } }
        })
    }};
}

macro_rules! within_ints {
    ($($int:ty)*) => {$(
        impl Within for $int {
            type Item = $int;
            #[inline]
            fn draw(tape: &mut Tape, _: Lengths, range: Ends<$int>) -> Drawn<$int> {
                Ok(tape.int(&ints_within!($int, range)?) as $int)
            }

            #[inline]
            fn draw_many(tape: &mut Tape, lengths: Lengths, range: Ends<$int>) -> Drawn<Vec<$int>> {
                // An empty range still has the empty collection.
                let Ok(ints) = ints_within!($int, range) else {
                    return one_by_one(tape, lengths, range);
                };
                many_ints!($int, tape, lengths, &ints)
            }
        }
    )*};
}

within_ints!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! within_floats {
    ($($float:ty)*) => {$(
        impl Within for $float {
            type Item = $float;
            #[inline]
            fn draw(tape: &mut Tape, _: Lengths, range: Ends<$float>) -> Drawn<$float> {
                let step = |x: $float, up| Some(if up { x.next_up() } else { x.next_down() });
                let (low, high) = closed(range, (<$float>::MIN, <$float>::MAX), step)?;
                let single = size_of::<$float>() == 4;
                let floats = Floats { low: low.into(), high: high.into(), nan: false, single };
                Ok(tape.float(&floats) as $float)
            }
        }
    )*};
}

within_floats!(f32 f64);

fn class_of(range: Ends<char>) -> Drawn<Class> {
    let step = |c, up| if up { (c..=char::MAX).nth(1) } else { ('\0'..=c).nth_back(1) };
    closed(range, ('\0', char::MAX), step).map(|(low, high)| Class::Range(low, high))
}

impl Within for char {
    type Item = char;
    fn draw(tape: &mut Tape, _: Lengths, range: Ends<char>) -> Drawn<char> {
        Ok(tape.char(&class_of(range)?))
    }
}

impl Within for String {
    type Item = char;
    fn draw(tape: &mut Tape, lengths: Lengths, range: Ends<char>) -> Drawn<String> {
        let mut text = String::new();
        chars_of(tape, lengths, &class_of(range)?, &mut text).map(|()| text)
    }
}

impl<T: Within> Within for Vec<T> {
    type Item = T::Item;
    fn draw(tape: &mut Tape, lengths: Lengths, range: Ends<T::Item>) -> Drawn<Self> {
        T::draw_many(tape, lengths, range)
    }
}

impl<T: Within> Within for VecDeque<T> {
    type Item = T::Item;
    fn draw(tape: &mut Tape, lengths: Lengths, range: Ends<T::Item>) -> Drawn<Self> {
        <Vec<T> as Within>::draw(tape, lengths, range).map(Self::from)
    }
}

impl<T: Within + Ord> Within for BTreeSet<T> {
    type Item = T::Item;
    fn draw(tape: &mut Tape, lengths: Lengths, range: Ends<T::Item>) -> Drawn<Self> {
        keyed(tape, lengths, Self::len, |tape| T::draw(tape, Lengths::ANY, range))
    }
}

impl<T: Within + Hash + Eq> Within for HashSet<T> {
    type Item = T::Item;
    fn draw(tape: &mut Tape, lengths: Lengths, range: Ends<T::Item>) -> Drawn<Self> {
        keyed(tape, lengths, Self::len, |tape| T::draw(tape, Lengths::ANY, range))
    }
}

impl<T: Within, const N: usize> Within for [T; N] {
    type Item = T::Item;
    fn draw(tape: &mut Tape, _: Lengths, range: Ends<T::Item>) -> Drawn<Self> {
        into_array(T::draw_many(tape, Lengths::exactly(N), range)?)
    }
}

impl<T: Within> Within for Option<T> {
    type Item = T::Item;
    fn draw(tape: &mut Tape, _: Lengths, range: Ends<T::Item>) -> Drawn<Self> {
        option_of(tape, |tape| T::draw(tape, Lengths::ANY, range))
    }
}

/// The types that `#[matching]` applies to.
#[diagnostic::on_unimplemented(
    message = "`#[matching]` can't make a `{Self}`",
    label = "not a string, path or bytes, nor a collection of them",
    note = "take a `&str` and convert it in a closure, or use `#[with(path)]`"
)]
pub trait Matching: Sized {
    /// Draws a value whose strings match the pattern.
    fn matching(tape: &mut Tape, lengths: Lengths, pattern: &str) -> Drawn<Self>;
}

impl Matching for String {
    fn matching(tape: &mut Tape, lengths: Lengths, pattern: &str) -> Drawn<String> {
        if lengths.least > 0 || lengths.most.is_some() {
            let cure = "`#[len]` can't bound text from `#[matching]`; \
                        put the bound in the pattern, as in `[a-z]{1,8}`";
            return Err(Rejection::Broken(cure.into()));
        }
        tape.matching(pattern)
    }
}

impl Matching for PathBuf {
    fn matching(tape: &mut Tape, lengths: Lengths, pattern: &str) -> Drawn<PathBuf> {
        String::matching(tape, lengths, pattern).map(PathBuf::from)
    }
}

impl Matching for OsString {
    fn matching(tape: &mut Tape, lengths: Lengths, pattern: &str) -> Drawn<OsString> {
        String::matching(tape, lengths, pattern).map(OsString::from)
    }
}

impl Matching for Vec<u8> {
    fn matching(tape: &mut Tape, lengths: Lengths, pattern: &str) -> Drawn<Vec<u8>> {
        String::matching(tape, lengths, pattern).map(String::into_bytes)
    }
}

impl<T: Matching> Matching for Vec<T> {
    fn matching(tape: &mut Tape, lengths: Lengths, pattern: &str) -> Drawn<Self> {
        vec_of(tape, lengths, |tape| T::matching(tape, Lengths::ANY, pattern))
    }
}

impl<T: Matching, const N: usize> Matching for [T; N] {
    fn matching(tape: &mut Tape, _: Lengths, pattern: &str) -> Drawn<Self> {
        array_of(tape, |tape| T::matching(tape, Lengths::ANY, pattern))
    }
}

impl<T: Matching> Matching for Option<T> {
    fn matching(tape: &mut Tape, _: Lengths, pattern: &str) -> Drawn<Self> {
        option_of(tape, |tape| T::matching(tape, Lengths::ANY, pattern))
    }
}

type Generator<'a, T> = &'a dyn Fn(&mut Unstructured) -> arbitrary::Result<T>;

/// The types that a `#[with]` function returning `Item` can make: itself, and collections of it.
#[diagnostic::on_unimplemented(
    message = "this `#[with]` function makes a `{Item}`, but the argument is a `{Self}`",
    label = "must return the argument's type, or the type of its items"
)]
pub trait With<Item>: Sized {
    /// Draws a value with `generator`.
    fn draw(tape: &mut Tape, lengths: Lengths, generator: Generator<Item>) -> Drawn<Self>;
}

/// `#[with(generator)]`.
pub fn with<T: With<Item>, Item>(
    tape: &mut Tape,
    lengths: Lengths,
    generator: impl Fn(&mut Unstructured) -> arbitrary::Result<Item>,
) -> Drawn<T> {
    T::draw(tape, lengths, &generator)
}

impl<T: Debug> With<T> for T {
    fn draw(tape: &mut Tape, lengths: Lengths, generator: Generator<T>) -> Drawn<T> {
        if lengths.least > 0 || lengths.most.is_some() {
            let cure = "`#[len]` can't bound what `#[with]` makes whole; make one item instead";
            return Err(Rejection::Broken(cure.into()));
        }
        opaque(tape, generator)
    }
}

impl<T: Debug> With<T> for Vec<T> {
    fn draw(tape: &mut Tape, lengths: Lengths, generator: Generator<T>) -> Drawn<Self> {
        vec_of(tape, lengths, |tape| opaque(tape, generator))
    }
}

impl<T: Debug, const N: usize> With<T> for [T; N] {
    fn draw(tape: &mut Tape, _: Lengths, generator: Generator<T>) -> Drawn<Self> {
        array_of(tape, |tape| opaque(tape, generator))
    }
}
