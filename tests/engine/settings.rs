//! The `ORACLE_*` variables, and the options that they override.

use std::time::Duration;

use oracle_core::Suite;
use oracle_core::prelude::*;
use test_support::{Package, files_in, read_json, run_each};

use crate::snapshot::Snapshot;

fn traced() -> Suite {
    #[invariant(cases = 20, seed = 3, threads = 1)]
    fn prints(n: u64) -> bool {
        println!("ran {n}");
        n.count_ones() <= 64
    }
    prints_suite()
}

#[test]
fn variables_override_options() {
    let package = Package::new([traced()]);
    let plain = package.run();
    assert_eq!(plain.passes().lines_after("ran ").len(), 20);
    assert_eq!(package.env("ORACLE_CASES", "9_0").run().lines_after("ran ").len(), 90);
    assert_eq!(package.env("ORACLE_CASES", "").run().lines_after("ran ").len(), 20);
    let with_seed = |seed| package.env("ORACLE_SEED", seed).run();
    assert_eq!(with_seed("3").lines_after("ran "), plain.lines_after("ran "));
    assert_ne!(with_seed("4").lines_after("ran "), plain.lines_after("ran "));
}

#[test]
fn a_random_seed_is_reported_and_can_be_repeated() {
    let package = Package::new([traced()]);
    let [random, other] = [(); 2].map(|()| package.env("ORACLE_SEED", "random").run());
    let seed = random.report()["seed"].to_string();
    let again = package.env("ORACLE_SEED", &seed).run();
    assert_eq!(random.says(&seed).lines_after("ran "), again.lines_after("ran "));
    assert_ne!(random.report()["seed"], other.report()["seed"]);
}

#[test]
fn a_bad_variable_is_named_and_nothing_runs() {
    let package = Package::new([traced()]);
    for (name, value) in [
        ("ORACLE_CASES", "-1"),
        ("ORACLE_CASES", "99999999999999999999"),
        ("ORACLE_SEED", "lucky"),
        ("ORACLE_THREADS", "0"),
        ("ORACLE_THREADS", "100000"),
        ("ORACLE_SAVE", "no"),
        ("ORACLE_REPLAY", "abc"),
    ] {
        let run = package.env(name, value).run();
        run.is_unknown("configuration").says(&format!("{name} is {value:?}")).never_says("ran ");
    }
    package.env("ORACLE_CASES", "1e6").run().snapshot("bad_variable");
}

#[test]
fn a_bad_option_is_named() {
    const NEGATIVE: i32 = -1;
    #[differential(|x| x, |x| x + 0.0, cases = NEGATIVE)]
    fn cases(x: f64) -> f64;
    #[differential(|x| x, |x| x + 0.0, tolerance = f64::NAN)]
    fn tolerance(x: f64) -> f64;
    let runs = run_each([
        cases_suite(),
        tolerance_suite(),
        traced().threads(0),
        traced().timeout(Duration::ZERO),
    ]);
    for (run, option) in runs.iter().zip(["cases", "tolerance", "threads", "timeout"]) {
        run.is_unknown("configuration").says(&format!("the option `{option}`"));
    }
}

#[test]
fn the_largest_timeout_means_none() {
    let [run] = run_each([traced().timeout(Duration::MAX)]);
    run.passes();
}

#[test]
fn a_suites_id_is_the_same_under_any_runner_profile_or_thread() {
    let on_another_thread = std::thread::spawn(traced).join().unwrap();
    assert_eq!(on_another_thread.id(), "oracle-tests.test-engine.settings.prints");
}

#[test]
fn the_report_folder_gets_one_file_per_suite() {
    let package = Package::new([]);
    let launch = package.libtest(&["--ignored", "replay::"]).env("BROKEN", "1");
    launch.env("ORACLE_REPORT", "new/folder").run();
    let files = files_in(&package.path("new/folder"));
    for (file, verdict) in files.iter().zip(["pass", "fail"]) {
        let report = read_json(file);
        assert_eq!(report["verdict"], verdict);
        assert_eq!(report["suite"], file.file_stem().unwrap().to_str().unwrap());
    }
    assert_eq!(files.len(), 2);
}

#[test]
fn a_report_that_cannot_be_written_is_not_a_pass() {
    let package = Package::new([traced()]);
    package.write("taken", "a file where the folder should be");
    let run = package.env("ORACLE_REPORT", "taken").run();
    assert!(!run.says("UNKNOWN").says("set ORACLE_REPORT to a writable folder").succeeded());
}
