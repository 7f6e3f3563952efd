//! Planted mutants: the proof that the checks can fail.

use std::time::Duration;

use oracle_core::prelude::*;
use oracle_core::{Builder, Suite};
use test_support::{run, run_each};

use crate::hangs::hang;
use crate::snapshot::Snapshot;

fn alone() -> Builder<u8, u16> {
    Suite::builder("double")
        .implementation("adds", |&n: &u8| u16::from(n) + u16::from(n))
        .invariant("is_even", |_, out| out % 2 == 0)
}

fn doubling() -> Builder<u8, u16> {
    alone().implementation("shifts", |&n| u16::from(n) << 1)
}

fn wraps(n: &u8) -> u16 {
    n.wrapping_mul(2).into()
}

#[test]
fn a_caught_mutant_has_a_shrunk_witness_and_credits_its_checks() {
    #[suite(cases = 1000)]
    mod double {
        #[implementation]
        fn shifts(n: u8) -> u16 {
            u16::from(n) << 1
        }
        #[implementation]
        fn multiplies(n: u8) -> u16 {
            u16::from(n) * 2
        }
        #[invariant]
        fn is_even(_: u8, out: &u16) -> bool {
            out.is_multiple_of(2)
        }
        #[invariant]
        fn is_bounded(_: u8, out: &u16) -> bool {
            *out < 512
        }
        #[mutant(caught_by(differential, is_even))]
        fn saturates(n: u8) -> u16 {
            n.saturating_mul(2).into()
        }
    }
    let run = run(double::suite());
    run.passes().snapshot("mutant_caught");
    assert_eq!(run.report()["mutants"][0]["witnesses"][0]["inputs"][0], "128");
    let checks = run.report()["checks"].as_array().unwrap();
    assert!(checks.iter().map(|check| &check["seen_to_fail"]).eq(&[true, true, false]));
}

#[test]
fn the_match_three_mutant_is_caught_by_both_nets() {
    let run = run(match3::resolution::suite());
    let caught_by = run.passes().report()["mutants"][0]["caught_by"].as_array().unwrap();
    assert!(caught_by.len() >= 2 && caught_by[0] == "differential", "{}", run.log);
}

#[test]
fn a_mutant_that_no_check_catches_fails_the_test() {
    let [compared, unchecked, equivalent] = run_each([
        doubling().mutant("wraps", &[], wraps).build(),
        alone().mutant("wraps", &[], wraps).build(),
        doubling().mutant("multiplies", &[], |&n| u16::from(n) * 2).build(),
    ]);
    compared.passes();
    unchecked.finds(&["missed-mutant wraps(128)"]).snapshot("mutant_missed");
    equivalent.finds(&["missed-mutant multiplies()"]).snapshot("mutant_equivalent");
}

#[test]
fn each_check_that_a_mutant_names_must_catch_it() {
    let [named, other, unknown] = run_each([
        doubling().mutant("wraps", &["differential"], wraps).build(),
        doubling().mutant("wraps", &["differential", "is_even"], wraps).build(),
        doubling().mutant("wraps", &["is_odd"], wraps).build(),
    ]);
    named.passes();
    other.finds(&["missed-mutant is_even(128)"]).says("`wraps` was not caught by `is_even`");
    unknown.is_unknown("configuration").says("`is_odd`");
}

#[test]
fn merely_panicking_skipping_or_hanging_is_not_being_caught() {
    let panics = |&n: &u8| u16::from(n.checked_mul(2).unwrap());
    let hangs = |&n: &u8| if n > 127 { hang() } else { u16::from(n) * 2 };
    let skips = |&n: &u8| if n > 127 { oracle_core::skip("large") } else { u16::from(n) * 2 };
    let [skips, panics, in_an_example, hangs] = run_each([
        doubling().mutant("skips", &[], skips).build().cases(500),
        doubling().mutant("panics", &[], panics).build().cases(500),
        doubling().example("top", |f| f(&255) == 510).mutant("panics", &[], panics).build(),
        doubling()
            .mutant("hangs", &[], hangs)
            .build()
            .cases(500)
            .timeout(Duration::from_millis(300)),
    ]);
    skips.finds(&["missed-mutant skips()"]).says("it skipped");
    panics.finds(&["missed-mutant panics(128)"]).says("it only caused a panic");
    in_an_example.finding("missed-mutant");
    hangs.finding("missed-mutant");
    hangs.says(if cfg!(windows) { "it did not return" } else { "it hung" });
}

#[test]
fn a_waiver_that_hides_a_mutant_is_named() {
    let waived = |from| {
        doubling()
            .waive("large", "not settled yet", move |&n, _, _| n >= from)
            .mutant("wraps", &[], wraps)
            .build()
    };
    let [narrow, wide] = run_each([waived(250), waived(100)]);
    narrow.passes();
    wide.finds(&["missed-mutant wraps(128)"]).snapshot("mutant_waived");
}

#[test]
fn no_mutant_counts_unless_the_implementations_pass() {
    let with_mutant = || doubling().mutant("wraps", &[], wraps);
    let broken =
        Suite::builder_with_strategy("broken", || (0..9_u8).prop_map(|_| -> u8 { panic!("oops") }))
            .implementation("same", |&n| n)
            .invariant("is_small", |_, out| *out < 9)
            .mutant("large", &[], |_| 9);
    let [failing, vacuous, no_inputs] = run_each([
        with_mutant().implementation("wrong", |_| 0).build(),
        with_mutant().assume("never", |_| false).build(),
        broken.build().cases(100),
    ]);
    failing.finding("divergence");
    vacuous.is_unknown("mostly-skipped");
    no_inputs.is_unknown("generator");
    for run in [failing, vacuous, no_inputs] {
        assert_eq!(run.says("1 not run").report()["mutants"][0]["outcome"], "not-run");
    }
}
