//! Saved cases: written before shrinking, run first, and never dropped in silence.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use oracle_core::Suite;
use oracle_core::prelude::*;
use serde_json::json;
use test_support::{Package, files_in, is_child, is_set, read_json};

use crate::hangs::hang;
use crate::snapshot::Snapshot;

fn below_1237() -> Suite {
    #[invariant(cases = 200)]
    fn is_small(#[within(0..1_000_000)] n: u32) -> bool {
        if is_set("TRACE") {
            println!("ran {n}");
        }
        if n == 1237 && is_set("STALL") {
            eprintln!("stalled");
            hang();
        }
        n < 1237 || is_set("FIXED")
    }
    is_small_suite()
}

const FOUND: [&str; 1] = ["invariant is_small(1237)"];

#[test]
fn a_saved_case_runs_first_and_is_not_shrunk_again() {
    let package = Package::new([below_1237()]);
    package.run().finds(&FOUND);
    let saved = package.only_saved();

    let again = package.env("ORACLE_SEED", "5").run();
    again.snapshot("saved_case");
    assert_eq!(again.finding("invariant")["shrink_evaluations"], 0);

    let fixed = package.env("FIXED", "1").env("TRACE", "1").run();
    let ran = fixed.passes().lines_after("ran ");
    let learned = fixed.report()["inputs"]["learned"]["cases"].as_u64().unwrap() as usize;
    assert_eq!((ran[0], ran.len() - learned), ("1237", 201));
    assert_eq!(package.only_saved(), saved);
}

#[test]
fn a_run_killed_while_shrinking_is_finished_by_the_next() {
    let package = Package::new([below_1237()]);
    package.env("FIXED", "1").env("ORACLE_REPORT", "reports").run();
    assert_eq!(files_in(&package.path("reports")).len(), 1);
    let launch = package.env("STALL", "1").env("ORACLE_THREADS", "8");
    let mut launch = launch.env("ORACLE_REPORT", "reports");
    let mut child = launch.command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    let stalled = lines.any(|line| line.unwrap() == "stalled");
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(stalled);
    assert_eq!(package.only_saved()["minimal"], false);
    assert!(files_in(&package.path("reports")).is_empty(), "the earlier pass still stands");

    package.env("ORACLE_CASES", "0").run().finds(&FOUND);
    let saved = package.only_saved();
    assert_eq!((&saved["minimal"], &saved["inputs"][0]["value"]), (&true.into(), &1237.into()));
}

#[test]
fn each_file_of_a_killed_run_is_finished() {
    let suite = Suite::builder("same")
        .implementation("plain", |&n: &u8| n)
        .implementation("capped", |&n| n.min(9))
        .invariant("is_near", |n, out| n - out < 100)
        .save_by_value();
    let package = Package::new([suite.build().cases(0)]);
    // Both diverge. The second also breaks the invariant, which makes it a finding of its own.
    for (name, n) in [("a-unshrunk.json", 20), ("b-unshrunk.json", 200)] {
        let case = json!({ "version": 1, "minimal": false, "inputs": [{ "value": n }] });
        package.write(&package.case_path(name), case.to_string());
    }
    package.run().finds(&["divergence differential(20)", "invariant is_near(200)"]);
    assert!(package.saved().iter().map(|path| read_json(path)["minimal"].take()).eq([true, true]));
}

#[test]
fn a_case_saved_by_value_outlives_its_generator() {
    let edited = {
        #[invariant]
        fn is_small(#[strategy(0..10_u32)] renamed: u32) -> bool {
            renamed < 1237
        }
        is_small_suite()
    };
    let package = Package::new([below_1237(), edited]);
    package.suite(1).run().passes();
    package.run().finds(&FOUND);
    package.suite(1).run().finds(&FOUND);
}

#[test]
fn a_case_saved_by_bytes_notices_a_changed_generator() {
    #[derive(Debug)]
    struct Id(u32);
    fn id(u: &mut Unstructured) -> arbitrary::Result<Id> {
        Ok(Id(u.int_in_range(0..=99)? + if is_set("EDITED") { 1000 } else { 0 }))
    }
    #[invariant(cases = 200)]
    fn is_outside(#[with(id)] id: &Id) -> bool {
        !(50..100).contains(&id.0)
    }
    let package = Package::new([is_outside_suite()]);
    package.run().finds(&["invariant is_outside(Id(50))"]);
    let saved = package.only_saved();
    package.env("ORACLE_CASES", "0").run().finds(&["invariant is_outside(Id(50))"]);
    package.env("EDITED", "1").run().is_unknown("saved-case").snapshot("stale_saved_case");
    assert_eq!(package.only_saved(), saved);
}

#[test]
fn values_that_json_would_lose_are_saved_exactly() {
    #[invariant(cases = 200)]
    fn is_ordinary(
        #[strategy(Just(Some(f64::NAN)))] x: Option<f64>,
        #[strategy(Just(u128::MAX))] n: u128,
        #[strategy(Just(Some(None)))] nested: Option<Option<u8>>,
    ) -> bool {
        !(x.is_some_and(f64::is_nan) && n == u128::MAX && nested == Some(None))
    }
    let package = Package::new([is_ordinary_suite()]);
    package.run().finding("invariant");
    assert!(
        package.only_saved()["inputs"].as_array().unwrap().iter().all(|a| a["bytes"].is_null())
    );
    assert_eq!(package.run().finding("invariant")["origin"], "saved");
}

#[test]
fn a_saved_case_that_does_not_load_is_kept_and_makes_the_run_unknown() {
    let package = Package::new([below_1237()]);
    let path = package.case_path("old.json");
    let with = |inputs: &str| format!(r#"{{"version": 1, "inputs": [{inputs}]}}"#);
    for (contents, why) in [
        (String::new(), "it is not JSON"),
        (r#"{"version": 1, "inp"#.to_owned(), "it is not JSON"),
        ("<<<<<<< HEAD\n{}".to_owned(), "merge conflict"),
        ("[]".to_owned(), "no `version`"),
        (r#"{"version": 1.0}"#.to_owned(), "its `version` is `1.0`; write it as `1`"),
        (r#"{"version": 2}"#.to_owned(), "newer oracle-core"),
        (with(""), "0 arguments"),
        (with(r#"{"name": "n"}"#), "neither a `value` nor `bytes`"),
        (with(r#"{"name": "n", "bytes": "!"}"#), "damaged"),
        (with(r#"{"name": "n", "value": "text"}"#), "expected u32"),
    ] {
        package.write(&path, &contents);
        package.env("FIXED", "1").run().is_unknown("saved-case").says(&path).says(why);
        assert_eq!(fs::read_to_string(package.path(&path)).unwrap(), contents);
    }
    package.run().finds(&FOUND).says(&path);
}

#[test]
fn a_finding_that_cannot_be_saved_is_printed_in_full() {
    let package = Package::new([below_1237()]);
    package.write("oracle-cases", "a file where the folder should be");
    let run = package.env("ORACLE_THREADS", "8").run();
    run.finds(&FOUND).says("n = 1237").says("it could not be saved in oracle-cases/");
    assert!(run.finding("invariant")["saved"].is_null());
    assert_eq!(run.log.matches("could not save a failing input").count(), 1, "{}", run.log);
    package.env("FIXED", "1").run().passes();
}

#[test]
fn with_saving_off_cases_are_neither_written_nor_read() {
    let package = Package::new([below_1237()]);
    package.env("ORACLE_SAVE", "off").run().finds(&FOUND);
    assert!(!package.path("oracle-cases").exists());
    package.write(&package.case_path("old.json"), "damaged");
    package.env("ORACLE_SAVE", "off").env("FIXED", "1").run().passes();
}

#[test]
fn run_neither_panics_nor_saves() {
    if is_child() {
        let report = below_1237().run();
        println!("{}: {:?}", report.verdict(), report.findings()[0].inputs());
        return;
    }
    let package = Package::new([below_1237()]);
    assert!(package.run().says(r#"fail: ["1237"]"#).succeeded());
    assert!(!package.path("oracle-cases").exists());
}

#[test]
fn a_saved_case_that_is_now_skipped_is_flagged() {
    let edited = {
        #[invariant(cases = 200)]
        fn is_small(#[within(0..9)] n: u32) -> bool {
            n < 9 || oracle_core::skip("too large")
        }
        is_small_suite()
    };
    let package = Package::new([below_1237(), edited]);
    package.run().finds(&FOUND);
    package.suite(1).captured().run().passes().says("1 saved case checked nothing");
}

#[test]
fn an_unshrunk_case_with_a_long_string_in_a_derived_type_is_finished_in_bulk() {
    #[derive(Arbitrary, Debug)]
    #[allow(dead_code, reason = "a field that does not matter must shrink too")]
    struct Message {
        id: u8,
        body: String,
    }
    #[invariant(cases = 1)]
    fn fits(message: &Message) -> bool {
        message.body.len() < 1000
    }
    let debug = format!("{:?}", Message { id: 7, body: "b".repeat(3000) });
    let input =
        serde_json::json!({ "name": "message", "debug": debug, "bytes": "uwsAAgdiAAABALcLC7g" });
    let case = json!({ "version": 1, "minimal": false, "inputs": [input] });
    let package = Package::new([fits_suite()]);
    package.write(&package.case_path("long-unshrunk.json"), case.to_string());
    let run = package.run();
    run.says(r#"Message { id: 0, body: "a".repeat(1000) }"#).says("in the saved case");
    assert!(run.finding("invariant")["shrink_evaluations"].as_u64() < Some(100));
}
