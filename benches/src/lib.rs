//! Each workload as a user of each tool would write it, with that tool's default settings.

pub mod adding;
pub mod boards;
pub mod full_boards;

use std::fmt::Debug;
use std::panic::RefUnwindSafe;

use oracle_core::Suite;

/// Asks for this many passing cases on one thread, and says how many were run.
pub type Runner = fn(u64) -> u64;

pub const TOOLS: [&str; 5] = ["oracle", "hand loop", "quickcheck", "bolero", "proptest"];

/// A name, and a runner for each of [`TOOLS`].
pub const WORKLOADS: [(&str, [Runner; 5]); 3] = [
    ("match-3", boards::RUNNERS),
    ("adding two u32", adding::RUNNERS),
    ("match-3 on 6 by 6", full_boards::RUNNERS),
];

/// The generator of the hand-written loops.
struct XorShift(u64);

impl XorShift {
    fn new() -> XorShift {
        XorShift(0x9e37_79b9_7f4a_7c15)
    }

    fn next(&mut self) -> u64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        self.0
    }
}

/// The learned cases are run like any other, so they count.
fn run_suite(suite: Suite, cases: u64) -> u64 {
    let report = suite.cases(cases).threads(1).run();
    report.assert_pass();
    cases + report.inputs.learned.map_or(0, |learned| learned.cases)
}

fn run_proptest<S: proptest::strategy::Strategy>(
    inputs: S,
    holds: fn(&S::Value) -> bool,
    cases: u64,
) -> u64 {
    let config = proptest::test_runner::Config::with_cases(cases.try_into().expect("a u32"));
    let check = |input| {
        proptest::prop_assert!(holds(&input));
        Ok(())
    };
    proptest::test_runner::TestRunner::new(config).run(&inputs, check).unwrap();
    cases
}

fn run_quickcheck(property: impl quickcheck::Testable, cases: u64) -> u64 {
    quickcheck::QuickCheck::new().tests(cases).max_tests(cases).quickcheck(property);
    cases
}

fn run_bolero<T: bolero::TypeGenerator + Debug + RefUnwindSafe>(
    holds: impl Fn(&T) -> bool + RefUnwindSafe,
    cases: u64,
) -> u64 {
    // The macro may return.
    let run = || {
        let target = bolero::check!().with_type::<T>().with_iterations(cases as usize);
        target.for_each(|input| assert!(holds(input)));
    };
    run();
    cases
}
