//! The command that a finding prints is all that it takes to see the finding again.

use oracle_core::prelude::*;
use test_support::{Package, Run, is_set};

// These two are real tests, so that the printed command has something to name.
#[invariant(cases = 300)]
#[ignore = "run by the tests of this module"]
fn is_short(#[matching("[a-z' $]{0,9}")] text: &str, limit: u8) -> bool {
    !is_set("BROKEN") || text.len() < 3 || limit < 7
}

#[differential(u8::count_ones, |n| 8 - n.count_zeros(), cases = 300)]
#[ignore = "run by the tests of this module"]
fn bystander(n: u8) -> u32;

const BOTH: [&str; 2] = ["--ignored", "replay::"];

/// The token and libtest's arguments, from the text of the log.
fn command(run: &Run) -> (&str, Vec<&str>) {
    let line = run.log.lines().find_map(|line| line.split_once("ORACLE_REPLAY=")).unwrap().1;
    let (token, command) = line.split_once(' ').unwrap();
    let (cargo, libtest) = command.split_once(" -- ").unwrap();
    assert_eq!(cargo.replace(" --release", ""), "cargo test -p oracle-tests --test engine");
    (token, libtest.split(' ').collect())
}

#[test]
fn the_log_alone_replays_a_finding() {
    let runner = Package::new([]);
    let ci = runner.libtest(&BOTH).captured().env("BROKEN", "1").env("ORACLE_SEED", "random").run();
    let (token, arguments) = command(&ci);

    let laptop = Package::new([]);
    let replay = || laptop.libtest(&arguments).env("ORACLE_REPLAY", token);
    let run = replay().env("BROKEN", "1").run();
    let finding = run.finding("invariant");
    ci.says(&format!("text  = {}", finding["inputs"][0].as_str().unwrap()));
    assert_eq!((&finding["origin"], &run.report()["cases"]), (&"replay".into(), &1.into()));
    replay().captured().run().passes().says("only the input in ORACLE_REPLAY was run");
}

#[test]
fn a_token_leaves_other_suites_alone() {
    let package = Package::new([]);
    let failed = package.libtest(&BOTH).env("BROKEN", "1").run();
    let run = package.libtest(&BOTH).env("ORACLE_REPLAY", command(&failed).0).run();
    assert!(run.succeeded());
    assert!(run.reports.iter().map(|report| &report["cases"]).eq(&[300, 1]));
}

#[test]
fn a_replay_is_exempt_from_checking_enough() {
    #[differential(|n| n, |n| if is_set("BROKEN") { 0 } else { n })]
    fn same(n: u8) -> u8;
    let package = Package::new([same_suite()]);
    let failed = package.env("BROKEN", "1").run();
    package.env("ORACLE_REPLAY", command(&failed).0).env("ORACLE_CASES", "0").run().passes();
}

#[test]
fn a_token_that_checks_nothing_is_unknown() {
    #[derive(Debug)]
    struct Id(u32);
    fn id(u: &mut Unstructured) -> arbitrary::Result<Id> {
        Ok(Id(u.int_in_range(0..=99)? + if is_set("EDITED") { 1000 } else { 0 }))
    }
    #[invariant]
    fn is_small(#[with(id)] id: &Id) -> bool {
        if is_set("SKIP") { oracle_core::skip("not today") } else { id.0 < 50 }
    }
    let other_arguments = {
        #[invariant]
        fn is_small(a: u8, b: u8) -> bool {
            a & b <= a
        }
        is_small_suite()
    };
    let package = Package::new([is_small_suite(), other_arguments]);
    let failed = package.run();
    let token = command(&failed).0;
    let replay = |place| package.suite(place).env("ORACLE_REPLAY", token);
    replay(0).run().finds(&["invariant is_small(Id(50))"]);
    replay(0).env("EDITED", "1").run().is_unknown("replay").says("Id(1050)");
    replay(0).env("SKIP", "1").run().is_unknown("replay").says("not today");
    replay(1).run().is_unknown("replay").says("other arguments");
    package.env("ORACLE_REPLAY", &token[..token.len() - 1]).run().is_unknown("configuration");
}

#[test]
fn a_token_too_long_for_a_command_is_replayed_from_a_file() {
    #[invariant(cases = 50)]
    fn is_tiny(#[len(1_200)] items: &[u32]) -> bool {
        std::collections::BTreeSet::from_iter(items).len() < 1_000
    }
    let package = Package::new([is_tiny_suite()]);
    let run = package.env("ORACLE_SAVE", "off").run();
    package.write("token", run.says("ORACLE_REPLAY=@token cargo test").lines_after("  token ")[0]);
    package.env("ORACLE_REPLAY", "@token").run().says("1 replayed").finding("invariant");
    package.env("ORACLE_REPLAY", "@none").run().is_unknown("configuration");
    // Where a saved case replays it, such a token is only in the JSON.
    let saved = package.run();
    saved.says("replay   cargo test").never_says("  token ");
    assert_eq!(saved.finding("invariant")["token"], run.finding("invariant")["token"]);
}

#[test]
fn a_failure_that_needs_one_order_of_a_map_replays_every_time() {
    #[invariant(cases = 100)]
    fn is_in_order(set: &std::collections::HashSet<u8>) -> bool {
        set.iter().is_sorted()
    }
    let package = Package::new([is_in_order_suite()]);
    let token = package.run().report()["findings"][0]["token"].clone();
    for _ in 0..12 {
        assert!(!package.env("ORACLE_REPLAY", token.as_str().unwrap()).run().succeeded());
    }
}
