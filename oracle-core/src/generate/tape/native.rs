//! The standard types, generated directly: the same values as their `Arbitrary`, with every
//! length and number in view of the mix and the reducer.

use std::any::type_name;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::ffi::OsString;
use std::hash::Hash;
use std::path::PathBuf;

use super::Tape;
use super::numerals::counted;
use crate::generate::lengths::Lengths;
use crate::generate::mix::Flavour;
use crate::generate::mix::chars::Class;
use crate::generate::mix::floats::Floats;
use crate::generate::mix::ints::Ints;
use crate::generate::{Drawn, NoValue, Rejection};

/// A type for which any value is a legal input.
pub trait Native: Sized {
    /// Draws a value. `lengths` applies if it is a collection.
    fn draw(tape: &mut Tape, lengths: Lengths) -> Drawn<Self>;

    /// Draws a collection of them.
    fn draw_many(tape: &mut Tape, lengths: Lengths) -> Drawn<Vec<Self>> {
        vec_of(tape, lengths, any)
    }
}

pub(crate) fn vec_of<T>(
    tape: &mut Tape,
    lengths: Lengths,
    mut item: impl FnMut(&mut Tape) -> Drawn<T>,
) -> Drawn<Vec<T>> {
    let mut items = Vec::with_capacity(lengths.least);
    tape.list(lengths, type_name::<T>(), &mut |tape| {
        items.push(item(tape)?);
        Ok(())
    })?;
    Ok(items)
}

pub(crate) fn array_of<T, const N: usize>(
    tape: &mut Tape,
    item: impl FnMut(&mut Tape) -> Drawn<T>,
) -> Drawn<[T; N]> {
    into_array(vec_of(tape, Lengths::exactly(N), item)?)
}

pub(crate) fn into_array<T, const N: usize>(items: Vec<T>) -> Drawn<[T; N]> {
    items.try_into().map_err(|_| Rejection::Skipped(NoValue::WrongLength))
}

pub(crate) fn option_of<T>(
    tape: &mut Tape,
    some: impl FnOnce(&mut Tape) -> Drawn<T>,
) -> Drawn<Option<T>> {
    if tape.choice(4) == 0 { Ok(None) } else { some(tape).map(Some) }
}

/// Appends characters of one class to `text`.
pub(crate) fn chars_of(
    tape: &mut Tape,
    lengths: Lengths,
    class: &Class,
    text: &mut String,
) -> Drawn<()> {
    if let Some(digits) = tape.numeral(class, lengths, 0) {
        return tape.replaying(counted(&digits), |tape| chars_of(tape, lengths, class, text));
    }
    tape.list(lengths, type_name::<char>(), &mut |tape| {
        text.push(tape.char(class));
        Ok(())
    })
}

/// A map or set. Equal keys make it smaller than its list, so more are drawn if it is too small.
pub(crate) fn keyed<C: Default + Extend<T>, T>(
    tape: &mut Tape,
    lengths: Lengths,
    len: fn(&C) -> usize,
    mut item: impl FnMut(&mut Tape) -> Drawn<T>,
) -> Drawn<C> {
    let mut keyed = C::default();
    keyed.extend(vec_of(tape, lengths, &mut item)?);
    if len(&keyed) < lengths.least {
        tape.top_up(lengths.least, &mut |tape| {
            keyed.extend([item(tape)?]);
            Ok(len(&keyed))
        })?;
    }
    Ok(keyed)
}

impl Tape {
    /// Calls `add`, which says how many keys there are, until there are `least`.
    fn top_up(
        &mut self,
        least: usize,
        add: &mut dyn FnMut(&mut Tape) -> Drawn<usize>,
    ) -> Drawn<()> {
        let mood = std::mem::replace(&mut self.mix.mood, [Flavour::Plain; 8]);
        let mut size = Ok(0);
        for _ in 0..16 * (least + 1) {
            size = add(self);
            if !size.as_ref().is_ok_and(|&size| size < least) {
                break;
            }
        }
        self.mix.mood = mood;
        if size? < least { Err(Rejection::Skipped(NoValue::TooFewKeys)) } else { Ok(()) }
    }
}

pub(crate) fn any<T: Native>(tape: &mut Tape) -> Drawn<T> {
    T::draw(tape, Lengths::ANY)
}

macro_rules! native {
    ($([$($generics:tt)*] $type:ty = |$tape:ident, $lengths:pat_param| $draw:expr;)*) => {$(
        impl<$($generics)*> Native for $type {
            #[inline]
            fn draw($tape: &mut Tape, $lengths: Lengths) -> Drawn<Self> {
                $draw
            }
        }
    )*};
}

pub(crate) use native;

macro_rules! native_ints {
    ($($int:ty)*) => {$(
        impl Native for $int {
            #[inline]
            fn draw(tape: &mut Tape, _: Lengths) -> Drawn<$int> {
                Ok(tape.int(&const { ints_of!($int) }) as $int)
            }

            #[inline]
            fn draw_many(tape: &mut Tape, lengths: Lengths) -> Drawn<Vec<$int>> {
                many_ints!($int, tape, lengths, &const { ints_of!($int) })
            }
        }
    )*};
}

/// Every value of an integer type. A `usize` takes eight bytes on any platform.
macro_rules! ints_of {
    ($int:ty) => {
        Ints {
            width: if matches!(stringify!($int).as_bytes(), [_, b's', ..]) {
                8
            } else {
                size_of::<$int>()
            },
            ..Ints::all(size_of::<$int>(), <$int>::MIN != 0)
        }
    };
}
pub(crate) use ints_of;

/// A collection of integers in a range. Its loop indexes, since iterators are slow in debug builds.
macro_rules! many_ints {
    ($int:ty, $tape:expr, $lengths:expr, $ints:expr) => {{
        const WIDTH: usize = ints_of!($int).width;
        let (bytes, _) = $tape.int_list($lengths, type_name::<$int>(), $ints)?.as_chunks::<WIDTH>();
        let mut items = vec![0; bytes.len()];
        let (mut at, slots) = (0, &mut items[..]);
        while at < bytes.len() {
            slots[at] = <$int>::from_le_bytes(low_bytes(&bytes[at]));
            at += 1;
        }
        Ok(items)
    }};
}
pub(crate) use many_ints;

/// All of them, but for a `usize` that is narrower than on the tape.
#[inline(always)]
pub(crate) fn low_bytes<const N: usize>(bytes: &[u8]) -> [u8; N] {
    *bytes.first_chunk().expect("the tape holds each integer whole")
}

native_ints!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

native! {
    [] bool = |tape, _| Ok(tape.choice(2) == 1);
    [] char = |tape, _| Ok(tape.char(&Class::Any));
    [] f32 = |tape, _| Ok(tape.float(&Floats::all(true)) as f32);
    [] f64 = |tape, _| Ok(tape.float(&Floats::all(false)));
    [] String = |tape, lengths| {
        let mut text = String::new();
        chars_of(tape, lengths, &Class::Any, &mut text).map(|()| text)
    };
    [] PathBuf = |tape, lengths| String::draw(tape, lengths).map(Self::from);
    [] OsString = |tape, lengths| String::draw(tape, lengths).map(Self::from);
    [T: Native] Option<T> = |tape, _| option_of(tape, any);
    [T: Native, const N: usize] [T; N] = |tape, _| into_array(T::draw_many(tape, Lengths::exactly(N))?);
    [T: Native] Vec<T> = |tape, lengths| T::draw_many(tape, lengths);
    [T: Native] VecDeque<T> = |tape, lengths| T::draw_many(tape, lengths).map(Self::from);
    [T: Native] LinkedList<T> = |tape, _| any::<Vec<T>>(tape).map(Self::from_iter);
    [T: Native + Ord] BinaryHeap<T> = |tape, _| any::<Vec<T>>(tape).map(Self::from);
    [T: Native + Ord] BTreeSet<T> = |tape, lengths| keyed(tape, lengths, Self::len, any::<T>);
    [T: Native + Hash + Eq] HashSet<T> = |tape, lengths| keyed(tape, lengths, Self::len, any::<T>);
    [K: Native + Ord, V: Native] BTreeMap<K, V> =
        |tape, lengths| keyed(tape, lengths, Self::len, any::<(K, V)>);
    [K: Native + Hash + Eq, V: Native] HashMap<K, V> =
        |tape, lengths| keyed(tape, lengths, Self::len, any::<(K, V)>);
    [T: Native, E: Native] Result<T, E> =
        |tape, _| if tape.choice(2) == 0 { any(tape).map(Ok) } else { any(tape).map(Err) };
}

macro_rules! native_tuples {
    ($(($($item:ident)+))*) => {
        native! {$(
            [$($item: Native),+] ($($item,)+) = |tape, _| Ok(($(any::<$item>(tape)?,)+));
        )*}
    };
}

native_tuples!((A)(A B)(A B C)(A B C D)(A B C D E)(A B C D E F)(A B C D E F G)(A B C D E F G H));
