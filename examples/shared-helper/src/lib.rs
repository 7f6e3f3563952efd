//! Two ways to number the days of a year. They look independent, and both are wrong about 1900.
//!
//! `cargo test` passes. `cargo oracle mutants` shows that they share `is_leap`, and that no check
//! would notice whatever it returned.

/// The bug: a century is a leap year only if 400 divides it.
fn is_leap(year: u32) -> bool {
    year.is_multiple_of(4)
}

/// Adds up the lengths of the months before this one.
pub fn by_sum(year: u32, month: usize, day: u32) -> u32 {
    let february = if is_leap(year) { 29 } else { 28 };
    let lengths = [31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30];
    lengths[..month - 1].iter().sum::<u32>() + day
}

/// Counts as if February had 30 days, and takes off the difference.
pub fn by_formula(year: u32, month: usize, day: u32) -> u32 {
    let surplus = if month > 2 { 2 - u32::from(is_leap(year)) } else { 0 };
    (367 * month as u32 - 362) / 12 + day - surplus
}
