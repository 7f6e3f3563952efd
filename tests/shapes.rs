//! Everyday signatures, and odd but legal ones. Each suite must compile with no warning, and pass.

#![deny(warnings, clippy::pedantic)]

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::net::Ipv4Addr;
use std::num::ParseIntError;
use std::path::Path;
use std::rc::Rc;

use oracle_core::prelude::*;

#[differential(str::trim, |s| s.trim_start().trim_end())]
fn output_borrows(text: &str) -> &str;

#[differential(String::from_utf8_lossy)]
#[allow(mismatched_lifetime_syntaxes)]
fn hidden_lifetime(bytes: &[u8]) -> Cow<str> {
    bytes.utf8_chunks().fold(Cow::Borrowed(""), |text, chunk| {
        let mark = if chunk.invalid().is_empty() { "" } else { "\u{fffd}" };
        Cow::Owned(format!("{text}{}{mark}", chunk.valid()))
    })
}

#[differential(|text, separator| text.split(separator).collect())]
fn named_lifetime<'a>(
    #[matching("[ab,]{0,8}")] text: &'a str,
    #[matching(",|a")] separator: &str,
) -> Vec<&'a str> {
    match text.split_once(separator) {
        Some((head, tail)) => [vec![head], named_lifetime(tail, separator)].concat(),
        None => vec![text],
    }
}

#[differential(|n| Rc::new(n / 2), |n| Rc::new(n >> 1))]
fn output_is_not_send(n: u8) -> Rc<u8>;

#[suite]
mod in_place_sort {
    #[differential(<[i32]>::sort, <[i32]>::sort_unstable)]
    fn sort(items: &mut [i32]);

    #[invariant]
    fn keeps_length(items: &[i32], out: &Vec<i32>) -> bool {
        items.len() == out.len()
    }

    #[invariant]
    fn ascends(_: &[i32], out: &[i32]) {
        assert!(out.is_sorted());
    }

    #[relation]
    fn idempotent(f: impl Fn(&[i32]) -> Vec<i32>, items: &[i32]) -> bool {
        f(&f(items)) == f(items)
    }

    #[example]
    fn works_in_place(f: impl Fn(&mut [i32])) {
        let mut items = [2, 1];
        f(&mut items);
        assert_eq!(items, [1, 2]);
    }

    #[mutant(caught_by(differential, ascends, idempotent, works_in_place))]
    fn rotates(items: &mut [i32]) {
        items.rotate_left(usize::from(items.len() > 2));
    }
}

#[suite]
mod returned_and_left {
    #[differential(Vec::pop, |items| (!items.is_empty()).then(|| items.remove(items.len() - 1)))]
    fn pop(items: &mut Vec<u8>) -> Option<u8>;

    #[invariant]
    fn loses_nothing(items: &[u8], (popped, left): &(Option<u8>, Vec<u8>)) -> bool {
        left.iter().chain(popped).eq(items)
    }
}

fn largest<T: Ord + Copy>(items: &[T]) -> Option<T> {
    items.iter().copied().max()
}

fn largest_of<I: IntoIterator<Item: Ord>>(items: I) -> Option<I::Item> {
    items.into_iter().reduce(Ord::max)
}

#[differential(largest, largest::<i8>, |items| largest_of(items).copied())]
fn generic_paths(items: &[i8]) -> Option<i8>;

#[derive(Arbitrary, Clone, Debug, PartialEq)]
struct Point {
    x: i16,
    y: i16,
}

impl Point {
    fn manhattan(&self, other: &Point) -> u32 {
        u32::from(self.x.abs_diff(other.x)) + u32::from(self.y.abs_diff(other.y))
    }
}

#[differential(Point::manhattan, |a, b| b.manhattan(a))]
fn methods(a: &Point, b: &Point) -> u32;

#[differential(|points, start| points.len() + usize::from(start.is_some()))]
fn collections_of_derived(#[len(1..4)] points: Vec<Point>, start: Option<Point>) -> usize {
    points.into_iter().chain(start).count()
}

fn parse_by_hand(text: &str) -> Result<u8, &'static str> {
    let add = |sum: u8, digit: u8| sum.checked_mul(10)?.checked_add(digit - b'0');
    text.bytes().try_fold(0, add).ok_or("too large")
}

fn parse_with_io_error(text: &str) -> std::io::Result<u8> {
    text.parse().map_err(std::io::Error::other)
}

#[differential(str::parse, parse_by_hand, parse_with_io_error, errors = "any")]
fn two_error_types(#[matching("[0-9]{1,4}")] text: &str) -> Result<u8, _>;

#[differential(parse_by_hand, errors = "any")]
fn model_names_its_error(#[matching("[0-9]{1,4}")] text: &str) -> Result<u8, ParseIntError> {
    Ok(text.parse::<u8>()?.min(text.parse()?))
}

#[suite(errors = "any")]
mod checks_see_any_error {
    use super::*;

    #[differential(parse_by_hand)]
    fn parse(#[matching("[0-9]{1,4}")] text: &str) -> Result<u8, _> {
        text.parse()
    }

    #[invariant]
    fn short_numbers_fit(text: &str, out: &Result<u8, _>) -> bool {
        text.len() > 2 || out.is_ok()
    }

    #[relation]
    fn zeros_in_front(f: impl Fn(&str) -> Result<u8, _>, text: &str) -> bool {
        f(text) == f(&format!("0{text}"))
    }
}

#[suite(errors = "any")]
mod errors_without_partial_eq {
    use super::*;

    #[differential(parse_with_io_error, |text| parse_by_hand(text).map_err(std::io::Error::other))]
    fn parse(#[matching("[0-9]{1,4}")] text: &str) -> std::io::Result<u8>;

    #[invariant]
    fn says_why(_: &str, out: &std::io::Result<u8>) -> bool {
        out.as_ref().err().is_none_or(|error| !error.to_string().is_empty())
    }
}

#[differential(|items, at| items[at], |items, at| items[at..][0])]
fn index_into_a_slice(items: &[u8], #[within(0..items.len())] at: usize) -> u8;

#[invariant]
fn attributes_see_earlier_arguments(
    #[within(1..=5)] n: usize,
    #[len(n)] a: &[u8],
    #[len(a.len())]
    #[within(-1.0..1.0)]
    b: Vec<f32>,
    #[matching(format!("x{{{n}}}"))] text: String,
    #[strategy(0..n)] below: usize,
    #[with(|u| u.choose(a).copied())] member: u8,
) -> bool {
    a.len() == n
        && b.len() == n
        && text.len() == n
        && below < n
        && a.contains(&member)
        && b.iter().all(|x| *x < 1.0)
}

/// Stands for a library's type: no `Arbitrary`, no serde and no `Clone`.
#[derive(Debug)]
struct Foreign(Ipv4Addr);

fn foreign(u: &mut Unstructured) -> arbitrary::Result<Foreign> {
    Ok(Foreign(Ipv4Addr::from_bits(u.arbitrary()?)))
}

#[differential(|a, all, b| a.0.octets()[0] ^ all[0].0.octets()[0] ^ b.0.octets()[0])]
fn type_with_no_arbitrary(
    #[with(foreign)] a: &Foreign,
    #[with(foreign)]
    #[len(1..3)]
    all: &[Foreign],
    #[strategy(any::<u32>().prop_map(|bits| Foreign(bits.into())).boxed())] b: &Foreign,
) -> u8 {
    (a.0.to_bits() ^ all[0].0.to_bits() ^ b.0.to_bits()).to_be_bytes()[0]
}

#[invariant(cases = 500)]
fn standard_types(
    path: &Path,
    map: HashMap<String, Vec<bool>>,
    (letter, pair): (char, [u128; 2]),
    _: &BTreeMap<(u8, u8), BTreeSet<isize>>,
    mut time: std::time::Duration,
    #[within('a'..'c')]
    #[len(2)]
    word: &str,
    #[strategy(prop::sample::select(vec!["x", "y"]))] label: &'static str,
) -> Result<(), String> {
    time = time.saturating_add(time);
    let holds = ["aa", "ab", "ba", "bb"].contains(&word) && label.len() == 1;
    holds.then_some(()).ok_or(format!("{} {map:?} {letter} {pair:?} {time:?}", path.display()))
}

mod names {
    use std::cmp::max;

    use oracle_core::prelude::*;

    mod double {
        pub fn run(n: u8) -> u16 {
            u16::from(n) * 2
        }
    }

    #[differential(double::run, |n| u16::from(n) << 1)]
    fn double(n: u8) -> u16;

    #[differential(std::cmp::min, Ord::min)]
    fn std(a: u8, b: u8) -> u8;

    /// The listed `max` is the imported one, and the one in the body is the model.
    #[differential(max)]
    fn max(a: u8, b: u8) -> u8 {
        if a < b { max(b, a) } else { a }
    }

    #[differential(super::largest, |r#in| r#in.iter().max().copied())]
    fn r#type(r#in: &[u8]) -> Option<u8>;

    /// The names of the expansion's own variables.
    #[invariant]
    fn tape(#[within(1..9)] tape: u8, #[within(0..tape)] input: u8, key: bool) -> bool {
        input < tape || key != (input < tape)
    }

    #[suite]
    mod max {
        #[implementation]
        fn only(#[within(0..9)] a: u8, b: u8) -> u8 {
            a.max(b)
        }

        #[invariant]
        fn bounds(a: u8, b: u8, out: &u8) -> bool {
            *out >= a && *out >= b
        }

        #[cfg(any())]
        #[invariant]
        fn compiled_out(_: u8, _: u8, _: &u8) -> bool {
            false
        }
    }

    #[test]
    fn a_module_and_a_function_of_one_name_have_different_ids() {
        assert_eq!(max_suite().id(), "oracle-tests.test-shapes.names.max");
        assert_eq!(max::suite().id(), "oracle-tests.test-shapes.names.mod-max");
    }
}

#[suite]
mod normalised {
    #[implementation]
    fn forwards(#[matching("[a-cA-C ]{0,9}")] text: &str) -> Vec<String> {
        text.split_whitespace().map(str::to_lowercase).collect()
    }

    #[implementation]
    fn backwards(text: &str) -> Vec<String> {
        text.split_whitespace().rev().map(str::to_uppercase).collect()
    }

    #[assume]
    fn not_blank(text: &str) -> bool {
        !text.trim().is_empty()
    }

    #[relation]
    fn one_word_is_one_item(f: impl Fn(&str) -> Vec<String>, text: &str) -> bool {
        f(text.split(' ').next().unwrap_or_default()).len() == 1
    }

    #[normalize]
    fn in_any_order(words: &[String]) -> Vec<&str> {
        let mut words: Vec<_> = words.iter().map(String::as_str).collect();
        words.sort_unstable();
        words
    }

    #[compare]
    fn in_any_case(a: &[&str], b: &[&str]) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.eq_ignore_ascii_case(b))
    }
}

type Bytes = [u8];
type Parsed = Result<u8, ParseIntError>;

#[differential(|bytes| String::from_utf8_lossy(bytes).parse(), errors = "any")]
fn type_aliases(
    #[within(b'0'..=b'9')]
    #[len(1..4)]
    bytes: &Bytes,
) -> Parsed {
    let text: String = bytes.iter().map(|&byte| char::from(byte)).collect();
    text.parse()
}

#[differential(parse_by_hand, errors = "any")]
fn model_passes_errors_on(#[matching("[0-9]{1,4}")] text: &str) -> Result<u8, _> {
    let wide: u16 = text.parse()?;
    Ok(u8::try_from(wide)?)
}

#[suite(errors = "any")]
mod errors_and_what_is_left {
    use super::*;

    #[differential(|text| parse_by_hand(&std::mem::take(text)))]
    fn take(#[matching("[0-9]{1,4}")] text: &mut String) -> Result<u8, _> {
        std::mem::take(text).parse()
    }

    #[mutant(caught_by(differential))]
    fn keeps_the_text_of_an_error(text: &mut String) -> Parsed {
        text.parse().inspect(|_| text.clear())
    }
}

#[suite(errors = "any")]
mod errors_never_reach_compare {
    use super::*;

    #[differential(str::parse, |text| text.parse().or_else(|_| "".parse()))]
    fn parse(#[matching("[0-9]{1,4}")] text: &str) -> Parsed;

    #[compare]
    fn same(a: &Parsed, b: &Parsed) -> bool {
        a == b
    }

    #[mutant(caught_by(differential))]
    fn saturates(text: &str) -> Parsed {
        text.parse().or(Ok(u8::MAX))
    }
}

#[differential(|Point { x, y }, (dx, _), &[dy]| Point { x: x ^ dx, y: y ^ dy })]
fn patterns(Point { x, mut y }: Point, (dx, _): (i16, bool), &[dy]: &[i16; 1]) -> Point {
    y ^= dy;
    Point { x: x ^ dx, y }
}

#[differential(|a, b| (*a, *b) = (*b, *a), std::mem::swap)]
fn two_mutable_arguments(a: &mut u8, b: &mut u8);

#[differential(|n| assert!(n < 9), |_| (), allow(constant_output))]
fn unit_output(#[strategy(0..9)] n: u8) -> ();

#[differential(|pair| &pair.0, |(name, _)| name.as_str())]
fn outputs_coerce(#[strategy(("[a-z]{3}", 0..9_u8))] pair: &(String, u8)) -> &str;

#[invariant]
fn a_string_is_a_strategy(#[strategy("[a-z]{3}")] word: String) -> bool {
    word.len() == 3
}

#[allow(clippy::mixed_attributes_style)]
/// A suite may be documented.
#[suite]
pub mod parameters_in_other_words {
    //! On the inside too.
    #![allow(clippy::inline_always)]

    use std::fmt::Debug;

    /// So may its items, which can be public.
    #[implementation]
    #[inline(always)]
    #[must_use]
    pub fn halves(#[len(1..)] bytes: &Vec<u8>, text: String) -> [usize; 2] {
        [bytes.len() / 2, text.len() / 2]
    }

    #[mutant(caught_by(owned, generic, dynamic))]
    fn wholes(bytes: &[u8], text: std::string::String) -> [usize; 2] {
        [bytes.len(), text.len()]
    }

    #[invariant]
    fn owned(bytes: Vec<u8>, _: &str, out: &[usize]) -> bool {
        out[0] < bytes.len()
    }

    #[invariant]
    #[expect(unused_variables)]
    fn generic<T>(bytes: &[T], text: &impl Debug, [half, _]: [usize; 2]) -> bool {
        half < bytes.len()
    }

    #[example]
    fn dynamic(f: &dyn Fn(&Vec<u8>, String) -> [usize; 2]) {
        assert_eq!(f(&vec![0], String::new()), [0, 0]);
    }

    #[relation]
    fn bounded<F>(f: F, bytes: &Vec<u8>, text: &str) -> bool
    where
        F: Fn(&Vec<u8>, String) -> [usize; 2],
    {
        f(bytes, text.repeat(2))[1] == text.len()
    }
}

const CASES: usize = 100;

#[differential(f64::sqrt, |x| x.powf(0.5), cases = CASES, seed = 7, threads = 1, timeout = "1.5s", tolerance = 1e-12)]
fn every_option(#[within(0.0..)] x: f64) -> f64;

macro_rules! written_by_a_macro {
    ($name:ident, $type:ty, $other:expr) => {
        #[differential(<$type>::leading_zeros, $other)]
        fn $name(n: $type) -> u32;
    };
}

written_by_a_macro!(leading_zeros, u16, |n| n.reverse_bits().trailing_zeros());

#[invariant(cases = 0)]
#[should_panic(expected = "no input was generated")]
fn should_panic_reaches_the_test(n: u8) -> bool {
    n < 1
}

#[invariant]
#[ignore = "it fails, which shows that `ignore` reaches the test"]
fn ignore_reaches_the_test(n: u8) -> bool {
    n < 1
}
