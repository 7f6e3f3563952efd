//! Crates that compare strings.

use oracle_core::prelude::*;
use similar::{Algorithm, DiffTag, capture_diff_slices};
use wildmatch::WildMatch;

#[differential(strsim::jaro, tolerance = 1e-9)]
pub fn jaro(#[matching("[a-z]{0,10}")] a: &str, #[matching("[a-z]{0,10}")] b: &str) -> f64 {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let reach = (a.len().max(b.len()) / 2).saturating_sub(1);
    let mut taken = vec![false; b.len()];
    let mut from_a = Vec::new();
    for (i, letter) in a.iter().enumerate() {
        let mut window = i.saturating_sub(reach)..b.len().min(i + reach + 1);
        if let Some(j) = window.find(|&j| !taken[j] && b[j] == *letter) {
            taken[j] = true;
            from_a.push(letter);
        }
    }
    if from_a.is_empty() {
        return if a == b { 1.0 } else { 0.0 };
    }
    let from_b = b.iter().zip(taken).filter_map(|(letter, taken)| taken.then_some(letter));
    let transpositions = from_b.zip(&from_a).filter(|(b, a)| b != *a).count() / 2;
    let matches = from_a.len() as f64;
    let in_order = matches - transpositions as f64;
    (matches / a.len() as f64 + matches / b.len() as f64 + in_order / matches) / 3.0
}

#[invariant]
pub fn jaro_is_one_for_equal_strings(a: &str, b: &str) -> bool {
    (strsim_09::jaro(a, b) == 1.0) == (a == b)
}

#[differential(|pattern, text| WildMatch::new(pattern).matches(text))]
pub fn glob(
    #[matching("[a-z*?]{0,8}")] pattern: &str,
    #[matching("[a-z]{0,8}")] text: &str,
) -> bool {
    match (pattern.bytes().next(), text.bytes().next()) {
        (None, next) => next.is_none(),
        (Some(b'*'), _) => (0..=text.len()).any(|skip| glob(&pattern[1..], &text[skip..])),
        (Some(_), None) => false,
        (Some(wanted), Some(next)) => {
            (wanted == b'?' || wanted == next) && glob(&pattern[1..], &text[1..])
        }
    }
}

#[invariant]
pub fn a_diff_applies(
    #[matching("[a-z]{0,10}")] a: &str,
    #[matching("[a-z]{0,10}")] b: &str,
) -> bool {
    let ops = capture_diff_slices(Algorithm::Lcs, a.as_bytes(), b.as_bytes());
    let pieces = ops.iter().map(|op| match op.tag() {
        DiffTag::Equal => &a[op.old_range()],
        DiffTag::Delete => "",
        DiffTag::Insert | DiffTag::Replace => &b[op.new_range()],
    });
    pieces.collect::<String>() == b
}

#[cfg(feature = "unfixed")]
#[differential(
    strsim::osa_distance,
    |a: &str, b: &str| triple_accel::rdamerau(a.as_bytes(), b.as_bytes()) as usize,
)]
pub fn restricted_damerau(
    #[matching("[a-z]{0,10}")] a: &str,
    #[matching("[a-z]{0,10}")] b: &str,
) -> usize;
