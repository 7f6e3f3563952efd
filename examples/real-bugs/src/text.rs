//! Crates that compare strings.

use oracle_core::prelude::*;
use wildmatch::WildMatch;

use crate::models;

#[differential(strsim::jaro, tolerance = 1e-9)]
pub fn jaro(#[matching("[a-z]{0,10}")] a: &str, #[matching("[a-z]{0,10}")] b: &str) -> f64 {
    models::jaro(a, b)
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
    models::glob(pattern, text)
}

#[invariant]
pub fn a_diff_applies(
    #[matching("[a-z]{0,10}")] a: &str,
    #[matching("[a-z]{0,10}")] b: &str,
) -> bool {
    models::patched(a, b) == b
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
