//! Next to no work, so that what is measured is the tool.

use std::hint::black_box;

use oracle_core::prelude::*;

use crate::{Runner, XorShift, run_bolero, run_proptest, run_quickcheck, run_suite};

pub const RUNNERS: [Runner; 5] = [oracle, hand_loop, quickcheck, bolero, proptest];

fn wrapping(a: u32, b: u32) -> u32 {
    black_box(a).wrapping_add(b)
}

fn widening(a: u32, b: u32) -> u32 {
    (u64::from(black_box(a)) + u64::from(b)) as u32
}

fn holds(a: u32, b: u32) -> bool {
    wrapping(a, b) == widening(a, b)
}

#[differential(wrapping, widening)]
fn add(a: u32, b: u32) -> u32;

fn oracle(cases: u64) -> u64 {
    run_suite(add_suite(), cases)
}

fn hand_loop(cases: u64) -> u64 {
    let mut rng = XorShift::new();
    for _ in 0..cases {
        let bits = rng.next();
        assert!(holds(bits as u32, (bits >> 32) as u32));
    }
    cases
}

fn quickcheck(cases: u64) -> u64 {
    run_quickcheck(holds as fn(u32, u32) -> bool, cases)
}

fn bolero(cases: u64) -> u64 {
    run_bolero(|&(a, b)| holds(a, b), cases)
}

fn proptest(cases: u64) -> u64 {
    run_proptest(any::<(u32, u32)>(), |&(a, b)| holds(a, b), cases)
}
