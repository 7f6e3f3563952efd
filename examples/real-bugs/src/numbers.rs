//! Crates that compute with numbers.

use bytesize::ByteSize;
use num_bigint::BigInt;
use num_integer::{gcd, lcm};
use oracle_core::prelude::*;
use rust_decimal::Decimal;

#[invariant]
pub fn lcm_times_gcd(a: i32, b: i32) -> bool {
    let (a, b) = (i64::from(a), i64::from(b));
    lcm(a, b) * gcd(a, b) == (a * b).abs()
}

#[invariant]
pub fn signed_bytes_round_trip(n: i64) -> bool {
    let n = BigInt::from(n);
    BigInt::from_signed_bytes_be(&n.to_signed_bytes_be()) == n
}

#[differential(|digits, scale, places| Decimal::new(digits, scale).trunc_with_scale(places))]
pub fn truncate(
    digits: i64,
    #[within(0..=28)] scale: u32,
    #[within(0..=28)] places: u32,
) -> Decimal {
    crate::models::truncate(digits, scale, places)
}

#[invariant]
pub fn bytes_parse_exactly(n: u64) -> bool {
    format!("{n} B").parse() == Ok(ByteSize(n))
}
