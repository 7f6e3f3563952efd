use oracle_core::prelude::*;

#[differential(shared_helper::by_sum, shared_helper::by_formula)]
fn ordinal(
    #[within(1600..=2400)] year: u32,
    #[within(1..=12)] month: usize,
    #[within(1..=28)] day: u32,
) -> u32;
