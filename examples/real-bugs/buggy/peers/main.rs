//! Prints how long each tool takes to come on each bug, from its start to the first case that fails.

mod checks;
mod inputs;

use std::fmt::Debug;
use std::panic::{self, RefUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use oracle_core::Suite;
use proptest::test_runner::{Config, TestCaseError, TestRunner};

const RUNS: u64 = 11;

/// A peer that has found nothing by then is counted as finding the bug then.
const LIMIT: Duration = Duration::from_millis(500);

static ENDED: Mutex<Option<Instant>> = Mutex::new(None);

trait Input:
    proptest::arbitrary::Arbitrary
    + quickcheck::Arbitrary
    + bolero::TypeGenerator
    + Debug
    + RefUnwindSafe
{
}

impl<T> Input for T where
    T: proptest::arbitrary::Arbitrary
        + quickcheck::Arbitrary
        + bolero::TypeGenerator
        + Debug
        + RefUnwindSafe
{
}

/// A check that fails for good at the first failure or at the limit, and notes when.
struct Timed<T>(fn(&T) -> bool, Instant);

impl<T: Input> Timed<T> {
    fn holds(&self, input: &T) -> bool {
        let mut ended = ENDED.lock().unwrap();
        if ended.is_none()
            && (!catch_unwind(|| self.0(input)).unwrap_or(false) || self.1.elapsed() > LIMIT)
        {
            *ended = Some(Instant::now());
        }
        ended.is_none()
    }
}

impl<T: Input> quickcheck::Testable for Timed<T> {
    fn result(&self, g: &mut quickcheck::Gen) -> quickcheck::TestResult {
        quickcheck::TestResult::from_bool(self.holds(&quickcheck::Arbitrary::arbitrary(g)))
    }
}

fn proptest<T: Input>(check: Timed<T>) {
    let config =
        Config { failure_persistence: None, max_shrink_iters: 0, ..Config::with_cases(u32::MAX) };
    let test = |input| check.holds(&input).then_some(()).ok_or_else(|| TestCaseError::fail(""));
    let _it_fails = TestRunner::new(config).run(&proptest::prelude::any::<T>(), test);
}

fn quickcheck<T: Input>(check: Timed<T>) {
    let _it_fails =
        quickcheck::QuickCheck::new().tests(u64::MAX).max_tests(u64::MAX).quicktest(check);
}

fn bolero<T: Input>(check: Timed<T>) {
    let target = bolero::check!().with_type::<T>().with_test_time(2 * LIMIT);
    target.with_shrink_time(Duration::ZERO).for_each(|input| check.holds(input));
}

/// The median, in microseconds.
fn median(time: impl Fn(u64) -> Duration) -> f64 {
    let mut times: Vec<_> = (0..RUNS).map(time).collect();
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e6
}

/// Gives oracle's time over that of the best peer, and over each peer's.
fn row<T: Input>((name, suite): (&str, Suite), holds: fn(&T) -> bool) -> [f64; 4] {
    let ours = median(|seed| {
        let (suite, began) = (suite.clone().seed(seed), Instant::now());
        suite.run().failed_at.expect("every seed fails") - began
    });
    let [a, b, c] = [proptest::<T>, quickcheck, bolero].map(|peer| {
        median(|_| {
            let began = Instant::now();
            let _it_may_panic = catch_unwind(|| peer(Timed(holds, began)));
            ENDED.lock().unwrap().take().expect("it runs to the limit") - began
        })
    });
    let best = a.min(b).min(c);
    println!("| {name} | {ours:.0} | {a:.0} | {b:.0} | {c:.0} | {:.3} |", ours / best);
    [best, a, b, c].map(|peer| ours / peer)
}

fn main() {
    panic::set_hook(Box::new(|_| {}));
    println!("| Median µs | oracle | proptest | quickcheck | bolero | oracle / the best |");
    println!("|---|---|---|---|---|---|");
    let mut suites = real_bugs::suites().into_iter().chain(real_bugs::suites_with_state());
    let mut next = || suites.next().expect("a suite for each check");
    let rows = [
        row(next(), checks::jaro),
        row(next(), checks::jaro_of_equals),
        row(next(), checks::glob),
        row(next(), checks::lcm),
        row(next(), checks::signed_bytes),
        row(next(), checks::truncate),
        row(next(), checks::bytes_parse),
        row(next(), checks::diff),
        row(next(), checks::damerau),
        row(next(), |calls: &Vec<_>| checks::queue(calls)),
        row(next(), |calls: &Vec<_>| checks::bitmap(calls)),
        row(next(), |calls: &Vec<_>| checks::ranges(calls)),
        row(next(), |calls: &Vec<_>| checks::two_sets(calls)),
    ];
    for (at, peer) in
        ["the best for each bug", "proptest", "quickcheck", "bolero"].iter().enumerate()
    {
        let mean = (rows.iter().map(|row| row[at].ln()).sum::<f64>() / rows.len() as f64).exp();
        println!("Geometric mean of oracle / {peer}: {mean:.3}");
    }
}
