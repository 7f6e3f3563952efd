//! Calls that never return.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use oracle_core::prelude::*;
use test_support::{Package, is_set, run};

use crate::snapshot::Snapshot;

pub fn hang() -> ! {
    loop {
        thread::park();
    }
}

#[test]
fn an_input_that_hangs_is_named_and_saved() {
    fn stalls(n: u8) -> u8 {
        if n == 3 && !is_set("FIXED") { hang() } else { n }
    }
    #[differential(|n| n, stalls, timeout = "300ms", cases = 500)]
    fn same(#[within(0..5)] n: u8) -> u8;

    let package = Package::new([same_suite()]);
    package.run().finds(&["hang stalls(3)"]);
    assert_eq!(package.only_saved()["inputs"][0]["value"], 3);
    let again = package.run();
    again.finds(&["hang stalls(3)"]);
    // On Windows every suite is isolated, so a hang is shrunk.
    if !cfg!(windows) {
        again.snapshot("hang");
    }
    package.env("FIXED", "1").run().passes();
}

#[test]
fn a_hang_does_not_lose_an_earlier_finding() {
    #[differential(|n| n, |n| if n == 2 { hang() } else { 0 }, timeout = "300ms", data = "n.jsonl")]
    fn same(#[within(0..9)] n: u8) -> u8;
    let package = Package::new([same_suite()]);
    package.write("n.jsonl", "0\n1\n2\n");
    package.run().says("2 findings").says("divergence:").says("hang:").says("n.jsonl:3");
    assert_eq!(package.saved().len(), 2);
}

#[test]
fn a_hang_while_shrinking_loses_neither_finding() {
    #[invariant(timeout = "300ms", data = "n.jsonl", cases = 0)]
    fn is_small(n: u32) -> bool {
        n < 500 && hang()
    }
    let package = Package::new([is_small_suite()]);
    package.write("n.jsonl", "1000\n");
    let run = package.run();
    run.says("2 findings").says("invariant:").says("hang:");
    let saved = run.lines_after("  saved    ");
    assert!(saved.len() == 2 && saved.iter().all(|it| package.path(it).is_file()), "{saved:?}");
    if cfg!(windows) {
        run.says("n = 500").never_says("look for a race");
    } else {
        run.says("shrinking was interrupted");
        assert_eq!(package.saved().len(), 2);
    }
}

#[test]
fn a_check_that_hangs_is_named() {
    #[suite(timeout = "300ms")]
    mod same {
        #[implementation]
        fn same(#[within(4..5)] n: u8) -> u8 {
            n
        }
        #[invariant]
        fn ponders(_: u8, _: &u8) -> bool {
            super::hang()
        }
    }
    run(same::suite()).finds(&["hang ponders(4)"]).says("the invariant `ponders` did not return");
}

#[test]
fn a_call_that_is_slow_only_once_is_no_hang() {
    #[invariant(timeout = "300ms", cases = 100)]
    fn warms_up(n: u8) -> bool {
        static WARM: AtomicBool = AtomicBool::new(false);
        if !WARM.swap(true, Relaxed) {
            thread::sleep(Duration::from_millis(900));
        }
        n.count_ones() <= 8
    }
    assert_eq!(run(warms_up_suite()).passes().report()["cases"], 100);
}
