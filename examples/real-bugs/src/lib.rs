//! Suites that find real bugs in published crates. Each domain is what one would write without
//! knowing the bug.
//!
//! Cargo can't hold two compatible versions of a crate, so `buggy/` and `fixed/` are two workspaces
//! that build this one source.

pub mod collections;
pub mod models;
pub mod numbers;
pub mod ports;
pub mod text;

use oracle_core::Suite;

/// Every suite of a function, with the crate and function that it checks.
pub fn suites() -> Vec<(&'static str, Suite)> {
    vec![
        ("strsim jaro, by definition", text::jaro_suite()),
        ("strsim jaro, of equal strings", text::jaro_is_one_for_equal_strings_suite()),
        ("wildmatch matches", text::glob_suite()),
        ("num-integer lcm", numbers::lcm_times_gcd_suite()),
        ("num-bigint to_signed_bytes_be", numbers::signed_bytes_round_trip_suite()),
        ("rust_decimal trunc_with_scale", numbers::truncate_suite()),
        ("bytesize parse", numbers::bytes_parse_exactly_suite()),
        ("similar LCS diff", text::a_diff_applies_suite()),
        #[cfg(feature = "unfixed")]
        ("triple_accel rdamerau", text::restricted_damerau_suite()),
    ]
}

/// Every suite of a trait, with the crate that it checks.
pub fn suites_with_state() -> Vec<(&'static str, Suite)> {
    vec![
        ("priority-queue", collections::queue_suite()),
        ("roaring", collections::bitmap_suite()),
        ("rangemap gaps", collections::ranges_suite()),
        ("fixedbitset difference_count", collections::two_sets_suite()),
    ]
}

/// Every suite against another language that has a bug to find.
pub fn suites_of_ports() -> Vec<(&'static str, Suite)> {
    vec![
        ("ryu-js format_to_fixed", ports::to_fixed_suite()),
        #[cfg(feature = "unfixed")]
        ("textwrap dedent", ports::dedent_suite()),
        #[cfg(feature = "unfixed")]
        ("difflib matched length", ports::matched_length_suite()),
    ]
}
