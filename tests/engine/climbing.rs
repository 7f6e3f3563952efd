//! Large inputs, where nothing declares a bound.

use std::collections::BTreeSet;
use std::hint::black_box;
use std::time::Duration;

use oracle_core::Suite;
use oracle_core::prelude::*;
use serde_json::json;
use test_support::{Run, run_each};

fn largest(run: &Run) -> &serde_json::Value {
    &run.report()["inputs"]["largest"]
}

#[test]
fn an_open_length_reaches_64_kib_and_a_declared_one_is_kept() {
    #[invariant(cases = 500)]
    fn open(bytes: &[u8]) -> bool {
        bytes.len() <= 0xffff
    }
    #[invariant(cases = 500)]
    fn bounded(#[len(..=300)] bytes: &[u8], #[matching("[a-z]{0,9}")] word: &str) -> bool {
        bytes.len() <= 300 && word.len() <= 9
    }
    #[invariant(cases = 500)]
    fn pattern(#[matching("x[0-9]+y")] text: &str) {
        assert!(text[1..text.len() - 1].bytes().all(|byte| byte.is_ascii_digit()));
    }
    #[invariant(cases = 500)]
    fn cut(
        #[with(|u| u.arbitrary().map(|text: &str| text.chars().take(999).collect::<String>()))]
        text: &str,
    ) {
        assert!(text.chars().count() < 1000);
    }
    let built = Suite::builder("built").implementation("length", |text: &String| text.len());
    let built = built.invariant("is_same", |text, length| text.len() == *length).build().cases(500);
    let [open, bounded, cut, pattern, built] =
        run_each([open_suite(), bounded_suite(), cut_suite(), pattern_suite(), built]);
    open.finding("invariant");
    assert_eq!(*largest(&open), json!({ "size": 65_537, "unit": "bytes", "limit": "failure" }));
    assert!(largest(bounded.passes()).is_null());
    assert!((100..1000).contains(&largest(cut.passes())["size"].as_u64().unwrap()), "{}", cut.log);
    for run in [pattern, built] {
        assert!(largest(run.passes())["size"].as_u64() > Some(0xffff), "{}", run.log);
    }
}

#[test]
fn a_side_that_cannot_take_the_size_ends_the_climb_and_is_no_finding() {
    fn depth(left: usize) -> usize {
        let frame = black_box([0_u8; 2000]);
        if left == 0 { 0 } else { 1 + depth(left - 1) + usize::from(black_box(&frame)[0]) }
    }
    #[differential(<[u8]>::len, cases = 500)]
    fn recursive(bytes: &[u8]) -> usize {
        depth(bytes.len())
    }
    #[differential(<[u8]>::len, cases = 500)]
    fn suddenly_recursive(bytes: &[u8]) -> usize {
        if bytes.len() > 5000 { depth(usize::MAX) } else { bytes.len() }
    }
    #[differential(<[u8]>::len, cases = 500, timeout = "300ms")]
    fn suddenly_slow(bytes: &[u8]) -> usize {
        std::thread::sleep(Duration::from_secs(if bytes.len() > 5000 { 999 } else { 0 }));
        bytes.len()
    }
    #[differential(<[u8]>::len, cases = 500)]
    fn quadratic(bytes: &[u8]) -> usize {
        std::thread::sleep(Duration::from_nanos(bytes.len().pow(2) as u64));
        bytes.len()
    }
    #[differential(<[u8]>::len, cases = 500)]
    fn aborts(bytes: &[u8]) -> usize {
        if bytes.len() > 5000 { std::process::abort() } else { bytes.len() }
    }
    let [aborts, runs @ ..] = run_each([
        aborts_suite(),
        recursive_suite(),
        suddenly_recursive_suite(),
        suddenly_recursive_suite().isolate(),
        suddenly_slow_suite(),
        quadratic_suite(),
    ]);
    aborts.finding("abort");
    for (run, limit) in runs.iter().zip(["stack", "stack", "stack", "hang", "time"]) {
        assert_eq!(largest(run.passes())["limit"], limit, "{}", run.log);
    }
}

/// It loses a key once it has been large and has shrunk again.
#[derive(Default)]
struct Shrinking {
    keys: BTreeSet<u32>,
    was_large: bool,
}

#[differential(BTreeSet::new, Shrinking::default, cases = 1000)]
#[ignore = "fails by design"]
trait Set {
    fn add(&mut self, key: u32) -> bool;
    fn remove(&mut self, key: u32) -> bool;
}

impl Set for BTreeSet<u32> {
    fn add(&mut self, key: u32) -> bool {
        self.insert(key)
    }

    fn remove(&mut self, key: u32) -> bool {
        self.remove(&key)
    }
}

impl Set for Shrinking {
    fn add(&mut self, key: u32) -> bool {
        self.was_large |= self.keys.len() == 250;
        self.keys.insert(key)
    }

    fn remove(&mut self, key: u32) -> bool {
        self.keys.remove(&key) && !(self.was_large && self.keys.len() == 230)
    }
}

#[test]
fn a_sequence_grows_and_shrinks_unless_its_steps_are_declared() {
    #[differential(BTreeSet::new, Shrinking::default, cases = 1000, steps = 200)]
    trait Short {
        fn add(&mut self, key: u32) -> bool;
        fn remove(&mut self, key: u32) -> bool;
    }
    impl<T: Set> Short for T {
        fn add(&mut self, key: u32) -> bool {
            Set::add(self, key)
        }

        fn remove(&mut self, key: u32) -> bool {
            Set::remove(self, key)
        }
    }
    let [open, short] = run_each([set_suite(), short_suite()]);
    open.finding("divergence");
    assert_eq!(
        *largest(short.passes()),
        json!({ "size": 200, "unit": "calls", "limit": "declared" })
    );
}
