use oracle_core::prelude::*;

#[differential(u8::min, Ord::min)]
unsafe fn not_safe(a: u8, b: u8) -> u8; //~ can't be `unsafe`

#[differential(std::cmp::min, Ord::min)]
fn generic<T: Ord>(a: T, b: T) -> T; //~ name concrete types

#[differential(|| 1, || 1)]
fn no_arguments() -> u8; //~ at least one argument

#[differential(|a| a.into(), |a| a.into())]
fn takes_impl(a: impl Into<u8>) -> u8; //~ for `impl Trait`

#[differential(|a| a.to_string(), |a| format!("{a}"))]
fn takes_dyn(a: &dyn std::fmt::Display) -> String; //~ for `dyn Trait`

#[differential(|words| words.concat(), |words| words.join(""))]
fn slice_of_borrows(words: &[&str]) -> String; //~ can't borrow on the inside

#[differential(|a| a.is_some(), |a| !a.is_none())]
fn optional_borrow(a: Option<&str>) -> bool; //~ can't borrow on the inside

#[differential(|a| a.len(), |a| a.bytes().count())]
fn lives_for_ever(a: &'static str) -> usize; //~ does not live for `'static`

#[differential(|a| a.len(), |a| a.iter().count())]
fn inferred(a: Vec<_>) -> usize; //~ write it out

#[differential(str::chars, |a| a.chars())]
fn returns_impl(a: &str) -> impl Iterator<Item = char>; //~ can't be compared

#[differential(str::parse, |a| a.trim().parse())]
fn hole(a: &str) -> Result<u8, _>; //~ add `errors = "any"`

#[differential(<[u8]>::first_mut, |a| a.get_mut(0))]
fn borrows_from_mut(a: &mut [u8]) -> Option<&mut u8>; //~ can't borrow from a `&mut`

#[differential(u8::min, Ord::min, errors = "any")]
fn not_a_result(a: u8, b: u8) -> u8; //~ returns a `Result`, not `u8`

#[differential(|a| a.len(), |a| a.bytes().count())]
fn hidden_lifetime(a: std::borrow::Cow<str>) -> usize; //~ can't borrow on the inside

fn main() {}
