//! Reads values through their `Debug` text, the one view that every input and output has.

use crate::vecs::CollectVec;

pub(crate) mod decode;
pub(crate) mod layout;
mod token;
mod unordered;

pub(crate) use token::{Kind, Token, parse_int, tokens};
pub use unordered::sort_unordered;

/// FNV-1a with a final mix. It names files and guards tokens, so it must never change.
pub(crate) fn stable_hash(bytes: &[u8]) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    for &byte in bytes {
        hash = (hash ^ byte as u64).wrapping_mul(0x0100_0000_01b3);
    }
    hash ^ (hash >> 32)
}

/// `Debug` text in the form in which equal inputs are equal.
pub(crate) fn canonical(text: &str) -> String {
    sort_unordered(&one_line(text)).into_owned()
}

/// `12345` as `12,345`.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `1 case`, `2,000 cases`.
pub fn counted(number: u64, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", grouped(number))
}

/// `a`, `a and b`, `a, b and c`.
pub fn listed(names: &[String]) -> String {
    match names {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

/// The same, with each name in backquotes.
pub fn quoted(names: impl IntoIterator<Item: std::fmt::Display>) -> String {
    listed(&names.into_iter().map(|name| format!("`{name}`")).collect_vec())
}

/// A type's name as people write it: `Vec<u8>` for `alloc::vec::Vec<u8>`.
pub(crate) fn unqualified(name: &str) -> String {
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let pieces = name.split_inclusive("::");
    let kept =
        pieces.map(|it| it.strip_suffix("::").map_or(it, |it| it.trim_end_matches(is_in_name)));
    kept.collect()
}

/// Joins the lines of a hand-written `Debug` that uses several.
pub(crate) fn one_line(text: &str) -> String {
    text.trim_matches('\n').replace('\n', "\\n")
}

#[test]
fn a_type_loses_every_path() {
    let name = std::any::type_name::<Option<(Vec<u8>, [String; 2])>>();
    assert_eq!(unqualified(name), "Option<(Vec<u8>, [String; 2])>");
}
