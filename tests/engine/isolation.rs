//! Suites with `isolate`: a death is a shrunk finding, and the run goes on.

use std::hint::black_box;
use std::{fs, process};

use oracle_core::prelude::*;
use oracle_core::{Builder, Suite};
use serde_json::Value;
use test_support::{Package, is_set, run};

use crate::aborts::overflow;
use crate::hangs::hang;
use crate::snapshot::Snapshot;

fn runaway() -> u32 {
    let mut blocks = Vec::new();
    loop {
        blocks.push(black_box(Vec::<u8>::with_capacity(8 << 20)));
    }
}

fn beside(other: impl Fn(&u32) -> u32 + Send + Sync + 'static) -> Builder<u32, u32> {
    Suite::builder("same").implementation("same", |n| *n).implementation("other", other)
}

#[test]
fn each_kind_of_death_is_shrunk_and_the_run_goes_on() {
    // The divergence is rarer than the death, and comes later.
    let dying = |die: fn() -> u32| {
        let suite = beside(move |&n| match n {
            _ if n >= 1000 && n % 64 > 60 => die(),
            2..10 => 0,
            _ => n,
        });
        suite.build().isolate().cases(500)
    };
    let package = Package::new([
        dying(|| process::abort()),
        dying(|| process::exit(0)),
        dying(|| overflow(0).into()),
        dying(runaway),
    ]);
    for (place, how) in
        ["aborted", "called `exit`", "overflowed its stack", "ran out of memory"].iter().enumerate()
    {
        let launch = package.suite(place).env("ORACLE_THREADS", "2");
        let run = launch.env("ORACLE_SAVE", "off").run();
        run.says(&format!("`other` {how}")).says("2 findings in 500 cases").says("input = 2\n");
        let smallest: u32 =
            run.report()["findings"][0]["inputs"][0].as_str().unwrap().parse().unwrap();
        assert!(smallest < 5_000, "{}", run.log);
    }
}

#[test]
fn a_hang_is_shrunk_saved_and_fixed() {
    fn stalls(items: &[u8]) -> usize {
        if items.len() > 2 && !is_set("FIXED") { hang() } else { items.len() }
    }
    #[differential(<[u8]>::len, stalls, timeout = "300ms", cases = 300, isolate)]
    fn length(items: &[u8]) -> usize;

    let package = Package::new([length_suite()]);
    package.run().finds(&["hang stalls([0, 0, 0])"]).snapshot("isolated_hang");
    assert_eq!(package.only_saved()["minimal"], true);
    package.env("FIXED", "1").run().passes();
}

#[test]
fn two_sides_that_die_on_one_input_are_both_named() {
    #[differential(isolate, |n| if n > 9 { process::abort() } else { n }, cases = 40)]
    fn same(n: u8) -> u8 {
        if n > 9 { process::exit(3) } else { n }
    }
    run(same_suite()).says("aborted").says("called `exit`").says("n = 10").finding("abort");
}

#[test]
fn the_deepest_sample_that_loads_is_screened() {
    fn depth(value: &Value) -> usize {
        value.get(0).map_or(0, |inner| 1 + depth(inner))
    }
    fn dies(value: &Value) -> usize {
        if depth(value) > 100 { process::abort() } else { depth(value) }
    }
    fn flat(_: &mut Unstructured) -> arbitrary::Result<Value> {
        Ok(1.into())
    }
    #[differential(depth, dies, cases = 20, data = "deep", isolate)]
    fn nesting(#[with(flat)] value: &Value) -> usize;

    let package = Package::new([nesting_suite()]);
    package.write("deep/a.json", format!("{}1{}", "[".repeat(127), "]".repeat(127)));
    package.run().says("1 finding in 21 cases").never_says("add `isolate`").finding("abort");
}

#[test]
fn an_isolated_report_is_the_ordinary_one() {
    let suite = |wrong: u32| {
        beside(move |&n| if n > wrong { n - 1 } else { n })
            .invariant("is_no_less", |n, out| out >= n)
            .mutant("zero", &[], |_| 0)
            .waive("zero", "for the report", |n, _, _| *n == 0)
            .build()
    };
    let package =
        Package::new([suite(99), suite(99).isolate(), suite(u32::MAX), suite(u32::MAX).isolate()]);
    let reports = [0, 1, 2, 3].map(|place| {
        let mut report = package.suite(place).env("ORACLE_SAVE", "off").run().report().clone();
        report["duration_ms"].take();
        report
    });
    assert_eq!((&reports[0]["verdict"], &reports[2]["verdict"]), (&"fail".into(), &"pass".into()));
    assert_eq!((&reports[0], &reports[2]), (&reports[1], &reports[3]));
}

#[test]
fn a_death_that_does_not_come_back_is_still_a_finding() {
    let once = |n: &u32| if fs::File::create_new("died").is_ok() { process::abort() } else { *n };
    let package = Package::new([beside(once).build().isolate().threads(1).cases(50)]);
    // No handler sees an abort on Windows, so only a second one could name the input.
    match cfg!(windows) {
        true => _ = package.run().is_unknown("interrupted"),
        false => _ = package.run().says("it did not happen again").finding("abort"),
    }
}

#[test]
#[cfg_attr(windows, ignore = "every suite is isolated there")]
fn a_death_saved_without_isolation_is_shrunk_with_it() {
    let suite =
        beside(|&n| if n > 500 { process::abort() } else { n }).save_by_value().build().cases(30);
    let package = Package::new([suite.clone().threads(1), suite.isolate()]);
    package.run().finding("abort");
    assert_eq!(package.only_saved()["minimal"], false);
    package.suite(1).run().finds(&["abort other(501)"]);
    assert_eq!(package.only_saved()["inputs"][0]["value"], 501);
}

#[test]
fn what_an_isolated_implementation_prints_is_passed_on() {
    let talks = |n: &u32| {
        println!("\u{1}oracle:{{}} and {n}");
        *n
    };
    run(beside(talks).build().isolate().cases(3)).passes().says("and 4294967295");
}

#[test]
fn a_suite_that_cannot_be_isolated_is_unknown() {
    let elsewhere = std::thread::Builder::new().name("no such test".into());
    let report =
        elsewhere.spawn(|| beside(|n| *n).build().isolate().run()).unwrap().join().unwrap();
    assert_eq!(report.verdict(), oracle_core::Verdict::Unknown);
    assert!(report.to_string().contains("did not come to this suite"), "{report}");
}

#[cfg(target_os = "linux")]
#[test]
fn what_an_isolated_implementation_starts_ends_with_the_run() {
    #[allow(clippy::zombie_processes)]
    let starts = |n: &u32| {
        let mut sleep = process::Command::new("sleep");
        let child = sleep
            .arg("600")
            .stdout(process::Stdio::null())
            .stderr(process::Stdio::null())
            .spawn()
            .unwrap();
        fs::write("started", child.id().to_string()).unwrap();
        *n
    };
    let package = Package::new([beside(starts).build().isolate().cases(2)]);
    package.run().passes();
    let stat = format!("/proc/{}/stat", fs::read_to_string(package.path("started")).unwrap());
    let has_ended = |_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z "))
    };
    assert!((0..3_000).any(has_ended));
}
