//! Exceptions, hangs and deaths.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use oracle_core::prelude::*;
use serde::Deserialize;
use test_support::{Package, Run};

use crate::{EXIT, run_each, with_subjects};

#[test]
fn an_exception_is_a_panic_with_its_traceback() {
    #[differential(|n| n, python = "s.py:small", node = "s.mjs:small", cases = 500)]
    fn small(n: u8) -> u8;

    let [run] = run_each([small_suite()]);
    run.says("threw at s.py:").says("ValueError: too big").says("File \"s.py\", line");
    run.says("threw at s.mjs:").says("RangeError: too big").never_says("<string>");
    run.says("`s.py:small` threw an exception").never_says("  note ");
    assert_eq!(run.finding("panic")["inputs"][0], "7");
}

#[test]
fn an_exception_is_an_err_where_there_can_be_one() {
    #[derive(Debug, Deserialize, PartialEq)]
    enum Raised {
        ValueError,
    }
    fn small<E>(n: u8, error: E) -> Result<u8, E> {
        if n < 7 { Ok(n) } else { Err(error) }
    }
    #[differential(|n| small(n, ()), python = "s.py:small", node = "s.mjs:small", errors = "any", cases = 300)]
    fn any_error(#[within(0..14)] n: u8) -> Result<u8, _>;

    #[differential(|n| small(n, "too big".to_owned()), python = "s.py:small", cases = 300)]
    fn message(#[within(0..14)] n: u8) -> Result<u8, String>;

    #[differential(|n| small(n, Raised::ValueError), python = "s.py:small", node = "s.mjs:small", cases = 300)]
    fn kind(#[within(0..14)] n: u8) -> Result<u8, Raised>;

    #[differential(|n| small(n, ()).ok(), python = "s.py:small", cases = 300)]
    fn option(#[within(0..14)] n: u8) -> Option<u8>;

    let [any_error, message, kind, option] =
        run_each([any_error_suite(), message_suite(), kind_suite(), option_suite()]);
    option.finds(&["panic s.py:small(7)"]).says("if the exception stands for `None`");
    any_error.passes();
    message.passes();
    kind.finds(&["panic s.mjs:small(7)"]).says("no `Raised` stands for that");
}

#[test]
fn a_death_is_shrunk_and_reported_alike_on_any_number_of_threads() {
    #[differential(|n| n.max(1), python = "s.py:exits_from_seven", cases = 1_000)]
    fn exits(#[within(0..8)] n: u32) -> u32;

    let package = with_subjects([exits_suite()]);
    let [one, four] = ["1", "4"].map(|threads| {
        package.env("ORACLE_THREADS", threads).env("ORACLE_SAVE", "off").captured().run()
    });
    one.finds(&["divergence differential(0)", "abort s.py:exits_from_seven(7)"]);
    one.says(&format!("({EXIT}: 3)")).says("died so often");
    assert_eq!(one.printed(), four.printed());
}

#[test]
fn a_crash_is_a_finding_in_an_isolated_run_too() {
    #[differential(|n| n, node = "s.mjs:killedFromSeven", cases = 12, isolate)]
    fn killed(n: u32) -> u32;

    let [run] = run_each([killed_suite()]);
    run.finds(&["abort s.mjs:killedFromSeven(7)"]);
    run.says(if cfg!(windows) { "exit code: 1" } else { "signal 9" });
}

#[test]
fn a_death_that_does_not_recur_is_no_pass() {
    #[differential(|n| n, python = "s.py:exits_once", cases = 200)]
    fn once(n: u8) -> u8;

    let package = with_subjects([once_suite()]);
    package.run().is_unknown("worker").says("and not when its calls were made again");
    package.run().passes();
}

fn is_alive(id: &str) -> bool {
    if cfg!(target_os = "linux") {
        return fs::read(format!("/proc/{id}/cmdline")).is_ok_and(|line| !line.is_empty());
    }
    let probe = format!("try {{ process.kill({id}, 0) }} catch {{ console.log('gone') }}");
    let mut node = Command::new("node");
    Run::of(node.args(["-e", &probe]).stdin(Stdio::piped())).exits(0).stdout.is_empty()
}

/// Waits for the processes that `s.py:hangs_from_seven` has named to be gone.
#[track_caller]
fn none_is_left(package: &Package) {
    let (ids, began) = (fs::read_to_string(package.path("ids")).unwrap(), Instant::now());
    assert!(!ids.is_empty());
    while ids.split_whitespace().any(is_alive) {
        assert!(began.elapsed() < Duration::from_secs(10), "one of {ids} is still running");
        thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn a_hang_is_shrunk() {
    #[differential(|n| n, python = "s.py:hangs_from_seven", timeout = "700ms", cases = 8)]
    fn hangs(#[within(0..20)] n: u8) -> u8;

    #[differential(|n| n, node = "s.mjs:neverSettles", timeout = "700ms", cases = 1)]
    fn pending(#[within(7..=7)] n: u8) -> u8;

    let package = with_subjects([hangs_suite(), pending_suite()]);
    package.run().finds(&["hang s.py:hangs_from_seven(7)"]);
    none_is_left(&package);
    package.suite(1).run().finds(&["hang s.mjs:neverSettles(7)"]);
}

#[test]
fn no_worker_outlives_a_test_that_is_killed() {
    #[differential(|n| n, python = "s.py:hangs_from_seven", timeout = "1h", threads = 1)]
    fn hangs(n: u8) -> u8;

    let package = with_subjects([hangs_suite()]);
    let mut launch = package.suite(0);
    let mut test = launch.command.stdout(Stdio::null()).spawn().unwrap();
    while !fs::read(package.path("ids")).is_ok_and(|ids| ids.ends_with(b"\n")) {
        assert!(test.try_wait().unwrap().is_none());
        thread::sleep(Duration::from_millis(10));
    }
    assert!(fs::read_to_string(package.path("ids")).unwrap().split_whitespace().all(is_alive));
    test.kill().unwrap();
    test.wait().unwrap();
    none_is_left(&package);
}

#[test]
fn no_worker_outlives_its_run() {
    #[differential(python = "tests/foreign/subjects/s.py:process_id", cases = 1)]
    fn id(_n: u8) -> u32 {
        0
    }
    let report = id_suite().run().to_string();
    let id = report.split("process_id -> ").nth(1).and_then(|rest| rest.lines().next()).unwrap();
    let is_a_zombie = fs::exists(format!("/proc/{id}")).unwrap();
    assert!(id.parse::<u32>().is_ok() && !is_alive(id) && !is_a_zombie, "{report}");
}
