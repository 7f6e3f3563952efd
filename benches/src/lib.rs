//! Each workload as a user of each tool would write it, with that tool's default settings.

pub mod adding;
pub mod boards;

/// Runs this many passing cases on one thread.
pub type Runner = fn(u64);

pub const TOOLS: [&str; 5] = ["oracle", "hand loop", "quickcheck", "bolero", "proptest"];

/// A name, and a runner for each of [`TOOLS`].
pub const WORKLOADS: [(&str, [Runner; 5]); 2] =
    [("match-3", boards::RUNNERS), ("adding two u32", adding::RUNNERS)];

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

fn proptest_runner(cases: u64) -> proptest::test_runner::TestRunner {
    let cases = u32::try_from(cases).expect("proptest counts cases in a u32");
    proptest::test_runner::TestRunner::new(proptest::test_runner::Config::with_cases(cases))
}

fn quickcheck_runner(cases: u64) -> quickcheck::QuickCheck {
    quickcheck::QuickCheck::new().tests(cases).max_tests(cases)
}
