//! Legal in every edition, and hard to rewrite without types.
#![no_std]
#![forbid(unsafe_code)]
#![deny(warnings)]

extern crate alloc;

use alloc::{boxed::Box, format, string::String, vec, vec::Vec};
use core::cell::RefCell;
use core::num::Wrapping;
use core::ops::Add;
use core::time::Duration;

// Inference.
pub fn small_sum() -> u8 { 1 + 2 }
pub fn shifted() -> u32 { let x: u32 = (1 << 2) * 3; x }
pub fn late_type() -> u64 { let mut x = 1; x += 2; x <<= 40; x }
pub fn least() -> i8 { -128 }
pub fn least_in_parentheses() -> i8 { -(128) }
pub fn cast_literal() -> u64 { 0xFFFF_FFFF_FF as u64 }
pub fn cast_complement() -> u64 { !0 as u64 }
pub fn cast_block() -> u64 { ({ 0xFFFF_FFFF_FF }) as u64 }
pub fn cast_to_char() -> char { 97 as char }
pub fn cast_then_compare(a: u8) -> bool { a as usize > 3 }
pub fn method_on_sum(a: u32) -> u32 { (a + 1).pow(2) }
pub fn method_on_literal(a: u8) -> u8 { 1.max(a) }
pub fn float_forms(a: f32) -> f32 { -a * 2. + 1e0 - 1f32 }
pub fn references(a: &[u8]) -> u8 { a.iter().map(|x| x * 2 + x).sum() }
pub fn negated_reference(a: &i8, b: &bool) -> (i8, bool) { (-a, !b) }
pub fn mixed_shift(a: u64, by: i8) -> u64 { a << by >> 1u8 }

// Constants and promotion.
pub const fn doubled(a: usize) -> usize { a * 2 }
pub fn promoted() -> &'static [i32] { &[1, -2, 1 + 2] }
pub fn promoted_option() -> &'static Option<u8> { &Some(1) }
pub fn promoted_receiver() -> core::slice::Iter<'static, u8> { [1, 2].iter() }
pub fn array_length() -> usize { let a: [u8; 1 + 1] = [0; doubled(1)]; a.len() }
pub fn const_generic<const N: usize>() -> usize { N + 1 }
pub fn const_argument() -> usize { const_generic::<{ 1 + 1 }>() }
pub fn inner_constant() -> u8 { const A: u8 = 1 + 1; static B: u8 = 2 * 2; A + B }
pub fn patterns(a: i8) -> u8 { match a { -1 | 1 => 1, 2..=5 if a != 3 => 2, _ => 0 } }

// Types that are not primitives.
pub fn concatenate(a: String, b: &String) -> String { a + b + "!" }
pub fn append(a: &mut String, b: String) { *a += &b; }
pub fn durations(a: Duration) -> Duration { a * 2 - a }
pub fn wrapping(mut a: Wrapping<u8>) -> Wrapping<u8> { a += Wrapping(255); !a }
pub fn generic<T: Add<Output = T> + Copy>(a: T) -> T { a + a }
pub fn unsized_operands(a: &str, b: &str) -> bool { *a < *b }
pub fn not_moved(a: String, b: String) -> (bool, String) { (a < b, a) }
pub fn char_range(to: char) -> usize { ('a'..to).count() }

// Borrows and moves.
pub fn aliased(a: &mut Vec<u8>) { a[0] += a[1]; }
pub fn next(at: &mut u8) -> u8 { *at += 1; *at }
pub fn compare_then_mutate(mut at: u8) -> u8 { if at < next(&mut at) { 1 } else { 0 } }
pub fn add_own_result(mut at: u8) -> u8 { at += next(&mut at); at }
pub fn borrowed_temporary(a: &str) -> usize { String::from(a).trim_start().len() }
pub fn iterator_reused(a: &mut impl Iterator<Item = u8>) -> bool { a.any(|x| x > 1) && a.all(|x| x > 2) }
pub fn deferred(a: bool) -> u8 { let (x, y); if a { x = 1; } else { x = 2; } y = x; y }
pub fn extended(a: u8) -> u8 { let r = &(a + 1); *r }

// Syntax.
pub struct Point { pub x: u8 }
pub fn struct_in_condition(a: u8) -> u8 { if (Point { x: a + 1 }).x > 1 { 1 } else { 0 } }
pub fn after_block(a: &mut u8) { if *a > 1 { *a = 0 } *a += 1; }
pub fn attributes(mut a: u8) -> u8 { #[cfg(any())] nonsense(1 + 1); #[allow(unused)] { a += 1; } a }
pub fn inner_attribute() -> u8 { #![allow(unused)] let a = 1; 2 }
pub fn inner_comment() -> u8 { //! Ends with the line.
    1 }
pub fn labels() -> u8 { let mut n = 0; 'a: for i in 0..3 { loop { n += i; continue 'a; } } n }
pub fn loop_value(mut a: u8) -> u8 { loop { a += 1; if a < 3 { continue; } break a * 2; } }
pub fn let_else(a: Option<u8>) -> u8 { let Some(a) = a else { never(); }; a }
pub fn never() -> ! { panic!() }
pub fn ends_in_never(a: u8) -> u8 { if a > 0 { return a; } never(); }
pub fn opaque(a: u8) -> impl Fn(u8) -> u8 { move |b| a + b }
pub fn boxed(a: u8) -> Box<dyn Fn() -> u8> { Box::new(move || a - 1) }
pub fn macros(a: u8) -> String { format!("{}{b}{:?}", a + 1, vec![a * 2; 2], b = -1) }
pub fn r#match(r#in: (u8, (u8, u8))) -> u8 { r#in.1.0 + r#in.0 }
pub fn location() -> (&'static str, u32) { (file!(), 0 // A comment between operands.
    + line!() - LINE) }
const LINE: u32 = line!() - 1;

// The order of evaluation and of drops.
pub struct Noisy<'a>(&'a RefCell<String>, char);
impl Drop for Noisy<'_> { fn drop(&mut self) { self.0.borrow_mut().push(self.1.to_ascii_uppercase()); } }
impl Noisy<'_> { fn get(&self) -> u8 { 1 } }
pub fn noisy(log: &RefCell<String>, name: char) -> Noisy<'_> { log.borrow_mut().push(name); Noisy(log, name) }
pub fn drops(log: &RefCell<String>) {
    let _ = (noisy(log, 'a').get() + noisy(log, 'b').get(), noisy(log, 'c').get() < 2, noisy(log, 'd').get());
    let _ = (noisy(log, 'e').get() == 1 && noisy(log, 'f').get().min(2) > 0, noisy(log, 'g').get());
}
pub fn assignment_order(log: &RefCell<String>, wrapped: &mut [Wrapping<u8>], numbers: &mut [u8]) {
    numbers[noisy(log, 'a').get() as usize] += noisy(log, 'b').get();
    wrapped[noisy(log, 'c').get() as usize] += noisy(log, 'd').get();
}

#[test]
fn values() {
    assert_eq!((small_sum(), shifted(), late_type(), least(), least_in_parentheses()), (3, 12, 3 << 40, -128, -128));
    assert_eq!([cast_literal(), cast_block(), cast_complement()], [0xFFFF_FFFF_FF, 0xFFFF_FFFF_FF, u64::MAX]);
    assert_eq!((cast_to_char(), cast_then_compare(4), method_on_sum(2), method_on_literal(0)), ('a', true, 9, 1));
    assert_eq!((float_forms(1.0), references(&[1, 2]), negated_reference(&1, &true)), (-2.0, 9, (-1, false)));
    assert_eq!((mixed_shift(1, 3), promoted(), array_length(), const_argument()), (4, &[1, -2, 3][..], 2, 3));
    assert_eq!((inner_constant(), patterns(3), patterns(4), generic(2), char_range('c')), (6, 0, 2, 4, 2));
    assert_eq!((concatenate("a".into(), &"b".into()), wrapping(Wrapping(1))), ("ab!".into(), Wrapping(255)));
    assert_eq!((compare_then_mutate(1), add_own_result(1), borrowed_temporary(" a")), (1, 4, 1));
    assert_eq!((deferred(false), extended(1), attributes(1), labels(), loop_value(0)), (2, 2, 2, 3, 6));
    assert_eq!((opaque(1)(2), boxed(1)(), macros(1)), (3, 0, "2-1[2, 2]".into()));
    assert_eq!(location(), ("src/lib.rs", 0));
}

#[test]
fn order() {
    let log = RefCell::default();
    drops(&log);
    assert_eq!(log.take(), "abcdDCBAeEfFgG");
    assignment_order(&log, &mut [Wrapping(0); 2], &mut [0, 0]);
    assert_eq!(log.take(), "baABcdDC");
}

// Constants that are switched at their uses.
pub struct Entry { pub name: &'static str, pub code: u8 }
impl Entry { pub const NONE: Entry = Entry::new("", 0); pub const fn new(name: &'static str, code: u8) -> Entry { Entry { name, code } } }
const ENTRIES: &[Entry] = &[Entry::new("two
lines", 1)];
const MAGIC: &[u8; 2] = b"PK";
const EMPTY: Option<String> = None;
static SQUARES: [u16; 4] = { let mut all = [0; 4]; let mut at = 0; while at < 4 { all[at] = (at * at) as u16; at += 1; } all };
pub fn coerced() -> &'static [u8] { MAGIC }
pub fn lent() -> (&'static [u16], &'static Entry, &'static str) { (&SQUARES[1..], &Entry::NONE, ENTRIES[0].name) }
pub fn repeated() -> [Option<String>; 2] { [EMPTY; 2] }
pub fn foreign() -> u8 { const MAX: u8 = 3; u8::MAX - MAX }

// Patterns, results and adapters.
pub fn by_value(a: Option<String>, b: &mut Option<u8>) -> usize { if let Some(ref mut b) = *b { *b += 1 } if let Some(a) = a { a.len() } else { 0 } }
pub fn by_reference(a: &(u8, Option<char>)) -> u8 { match a { (1 | 2, None) => 1, (_, Some(c @ 'a'..='z')) => *c as u8, _ => 0 } }
pub fn dollars(a: &str) -> String { match a { "$0" | "$rt" => format!("${}", a), _ => "$p".into() } }
pub fn boxed_some() -> Option<Box<dyn Fn() -> u8>> { let one = 1; Some(Box::new(move || one)) }
pub fn named_iterator(a: &[u8]) -> core::iter::Rev<core::slice::Iter<'_, u8>> { a.iter().rev() }
pub fn own_return(a: &[u8]) -> Result<u8, ()> { let first = || { if a.is_empty() { return None; } Some(a[0]) }; first().ok_or(()) }

// Macros.
macro_rules! digit { () => { '0'..='9' | '_' } }
macro_rules! sum { ($($term:expr),*) => { 0 $(+ $term)* } }
macro_rules! quoted { ($value:expr) => { stringify!($value) } }
macro_rules! getters { ($($(#[$meta:meta])* $vis:vis fn $name:ident<$life:lifetime>;)*) => {$(
    $(#[$meta])* $vis fn $name<$life>(a: &$life [u8]) -> Option<&$life u8> { if a.len() > 1 { a.get(1) } else { None } }
)*} }
getters! { #[inline] pub fn second<'a>; }
pub fn expanded(a: char) -> (bool, [u8; sum!(1, 1)], &'static str) { (matches!(a, digit!()), [sum!(1 + 1, 2); 2], quoted!(1 + 1)) }

#[test]
fn data() {
    assert_eq!((coerced(), lent().0, lent().2, foreign()), (&b"PK"[..], &[1, 4, 9][..], "two\nlines", 252));
    assert_eq!((by_reference(&(2, None)), by_reference(&(0, Some('a'))), dollars("$0")), (1, 97, "$$0".into()));
    assert_eq!((second(&[1, 2]), expanded('_')), (Some(&2), (true, [4; 2], "1 + 1")));
}
