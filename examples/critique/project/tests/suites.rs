use std::time::Duration;

use oracle_core::prelude::*;

#[differential(rental::days, cases = 1_000)]
fn days(#[within(0..=3_000_000_000)] milliseconds: u32) -> u32 {
    (Duration::from_millis(milliseconds.into()).as_secs() / 60 / 60 / 24) as u32
}

#[suite(cases = 1_000)]
mod price {
    #[differential(rental::price)]
    fn price(#[within(0..=34)] days: u32) -> u32;

    #[invariant]
    fn costs_six_to_seven_days_a_week(days: u32, cents: &u32) -> bool {
        (days * 900 * 6 / 7..=days * 900).contains(cents)
    }
}
