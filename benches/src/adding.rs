//! Next to no work, so that what is measured is the tool.

use std::hint::black_box;

use oracle_core::prelude::*;

use crate::{Runner, XorShift, proptest_runner, quickcheck_runner};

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

fn oracle(cases: u64) {
    add_suite().cases(cases).threads(1).run().assert_pass();
}

fn hand_loop(cases: u64) {
    let mut rng = XorShift::new();
    for _ in 0..cases {
        let bits = rng.next();
        assert!(holds(bits as u32, (bits >> 32) as u32));
    }
}

fn quickcheck(cases: u64) {
    quickcheck_runner(cases).quickcheck(holds as fn(u32, u32) -> bool);
}

fn bolero(cases: u64) {
    let target = bolero::check!().with_type::<(u32, u32)>().with_iterations(cases as usize);
    target.for_each(|&(a, b)| assert!(holds(a, b)));
}

fn proptest(cases: u64) {
    let check = |(a, b)| {
        proptest::prop_assert!(holds(a, b));
        Ok(())
    };
    proptest_runner(cases).run(&any::<(u32, u32)>(), check).unwrap();
}
