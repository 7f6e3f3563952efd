//! What each net catches, and how findings are told apart and shrunk.

use std::collections::BTreeSet;

use oracle_core::prelude::*;
use test_support::{Package, is_set, run, run_each};

use crate::snapshot::Snapshot;

#[test]
fn a_divergence_shows_the_minimal_input_and_a_diff() {
    fn split(text: &str) -> Vec<&str> {
        if is_set("FIXED") {
            text.split(',').collect()
        } else {
            text.split_terminator(',').collect()
        }
    }
    #[differential(split, cases = 500)]
    fn fields(#[matching("a[a,]{0,8}")] text: &str) -> Vec<&str> {
        text.split(',').collect()
    }
    let package = Package::new([fields_suite()]);
    package.run().finds(&[r#"divergence differential("a,")"#]).snapshot("divergence");
    package.env("FIXED", "1").run().passes().snapshot("pass");
}

#[test]
fn three_implementations_are_grouped_by_answer() {
    #[suite(cases = 500)]
    mod half {
        #[implementation]
        fn divides(#[within(-9..=9)] n: i32) -> i32 {
            n / 2
        }
        #[implementation]
        fn shifts(n: i32) -> i32 {
            n >> 1
        }
        #[implementation]
        fn truncates(n: i32) -> i32 {
            (f64::from(n) / 2.0) as i32
        }
    }
    run(half::suite()).finds(&["divergence differential(-1)"]).snapshot("three_implementations");
}

#[test]
fn an_invariant_catches_what_all_implementations_get_wrong() {
    #[suite(cases = 500)]
    mod magnitude {
        #[differential(i8::wrapping_abs)]
        fn magnitude(#[within(-128..=0)] n: i8) -> i8 {
            n.unsigned_abs() as i8
        }
        #[invariant]
        fn is_not_negative(_: i8, out: &i8) -> Result<(), String> {
            if *out >= 0 { Ok(()) } else { Err(format!("{out} is below zero")) }
        }
    }
    let run = run(magnitude::suite().cases(5000));
    run.finds(&["invariant is_not_negative(-128)"]).snapshot("invariant");
}

#[test]
fn a_relation_compares_calls_of_one_implementation() {
    #[suite(cases = 500)]
    mod gap {
        #[implementation]
        fn gap(a: u8, #[within(0..1)] b: u8) -> u8 {
            if test_support::is_set("FIXED") { a.abs_diff(b) } else { a.saturating_sub(b) }
        }
        #[relation]
        fn is_symmetric(f: impl Fn(u8, u8) -> u8, a: u8, b: u8) {
            assert_eq!(f(a, b), f(b, a));
        }
    }
    let package = Package::new([gap::suite()]);
    package.run().finds(&["relation is_symmetric(1, 0)"]).snapshot("relation");
    package.env("FIXED", "1").run().passes();
}

#[test]
fn an_example_catches_a_shared_mistake() {
    #[suite(cases = 500)]
    mod leap {
        #[implementation]
        fn by_mask(year: u16) -> bool {
            year & 3 == 0
        }
        #[implementation]
        fn by_division(year: u16) -> bool {
            year.is_multiple_of(4)
        }
        #[example]
        fn recent_years(f: impl Fn(u16) -> bool) {
            assert!(f(2024) && !f(2025));
        }
        #[example]
        fn centuries(f: impl Fn(u16) -> bool) {
            assert!(!f(1900), "1900 was no leap year");
        }
    }
    run(leap::suite()).finds(&["example centuries()"]).snapshot("example");
}

#[test]
fn a_property_fails_by_false_by_err_or_by_assertion() {
    #[invariant]
    fn by_false(n: u32) -> bool {
        n < 100
    }
    #[invariant]
    fn by_err(n: u32) -> Result<(), std::num::TryFromIntError> {
        u8::try_from(n).map(drop)
    }
    #[invariant]
    fn by_assertion(n: u32) {
        assert!(n < 7, "{n} is too large");
    }
    let [by_false, by_err, by_assertion] =
        run_each([by_false_suite(), by_err_suite(), by_assertion_suite()]);
    by_false.finds(&["invariant by_false(100)"]).snapshot("property");
    by_err.finds(&["invariant by_err(256)"]).says("TryFromIntError");
    by_assertion.finds(&["invariant by_assertion(7)"]).says("7 is too large");
}

#[test]
fn a_shallow_bug_does_not_hide_the_others() {
    #[suite(cases = 2000)]
    mod identity {
        #[implementation]
        fn plain(#[within(0..400)] n: u32) -> u32 {
            n
        }
        #[implementation]
        fn riddled(n: u32) -> u32 {
            match n {
                0..100 => panic!("small"),
                100..200 => n + 1,
                200..300 => n + 1000,
                _ => unreachable!("large"),
            }
        }
        #[invariant]
        fn is_small(_: u32, out: &u32) -> bool {
            *out < 1000
        }
    }
    let package = Package::new([identity::suite()]);
    let expected = [
        "panic riddled(0)",
        "divergence differential(100)",
        "invariant is_small(200)",
        "panic riddled(300)",
    ];
    for _ in 0..2 {
        package.run().finds(&expected).says("4 findings");
        assert_eq!(package.saved().len(), 4);
    }
}

#[test]
fn bugs_in_different_implementations_are_different_findings() {
    #[differential(|n| n.max(10), |n| n.min(20))]
    fn identity(#[within(0..30)] n: u8) -> u8 {
        n
    }
    run(identity_suite()).finds(&["divergence differential(0)", "divergence differential(21)"]);
}

#[test]
fn one_bug_that_fails_several_checks_is_one_finding() {
    #[suite]
    mod double {
        #[implementation]
        fn exact(n: u8) -> u16 {
            u16::from(n) * 2
        }
        #[implementation]
        fn drifts(n: u8) -> u16 {
            u16::from(n) * 2 + u16::from(n >= 9)
        }
        #[invariant]
        fn is_even(_: u8, out: &u16) -> bool {
            out.is_multiple_of(2)
        }
    }
    let run = run(double::suite());
    run.finds(&["divergence differential(9)"]).snapshot("several_checks");
}

#[test]
fn shrinking_never_runs_an_input_twice() {
    #[invariant(cases = 200, threads = 1)]
    fn sums_are_small(items: &[u8]) -> bool {
        println!("ran {items:?}");
        items.iter().map(|&item| u32::from(item)).sum::<u32>() < 300
    }
    let run = run(sums_are_small_suite());
    let finding = run.finding("invariant");
    let ran = run.lines_after("ran ");
    // Around the shrinking, the first failure and the minimal one are confirmed by repeats.
    let minimal = finding["inputs"][0].as_str().unwrap();
    let first = finding["shrunk_from"][0].as_str().unwrap();
    let start = ran.windows(4).rposition(|four| four == [first; 4]).unwrap();
    let tried: Vec<_> =
        ran[start..].iter().filter(|&&ran| ran != first && ran != minimal).collect();
    assert!(!tried.is_empty());
    assert_eq!(BTreeSet::from_iter(&tried).len(), tried.len());
}

#[test]
fn shrinking_has_a_budget_and_reports_the_best_so_far() {
    // Each item takes a search of its own to lower, and there are too many for any budget.
    #[invariant(data = "items.jsonl", cases = 0)]
    fn is_low(items: &[u64]) -> bool {
        let bar = |place: u64| place.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 1;
        items.len() < 280 || items.iter().zip(1..).any(|(&item, place)| item < bar(place))
    }
    let package = Package::new([is_low_suite()]);
    let first = format!("{:?}", [u64::MAX; 290]);
    package.write("items.jsonl", &first);
    let run = package.run();
    let best = run.says("shrinking used up its budget").finding("invariant")["inputs"][0].as_str();
    assert_ne!(best.unwrap(), first);
}

#[test]
fn a_strategy_shrinks_inside_its_domain() {
    #[invariant]
    fn is_small(#[strategy((10..1000_u32).prop_map(|n| n * 3))] n: u32) -> bool {
        n < 100
    }
    run(is_small_suite()).finds(&["invariant is_small(102)"]);
}

#[test]
fn a_recursive_type_is_generated_and_shrunk() {
    #[derive(Arbitrary, Debug)]
    enum Tree {
        Node(Box<Tree>, Box<Tree>),
        Leaf,
    }
    fn leaves(tree: &Tree) -> usize {
        match tree {
            Tree::Node(left, right) => leaves(left) + leaves(right),
            Tree::Leaf => 1,
        }
    }
    #[invariant(cases = 1000)]
    fn has_a_leaf(tree: &Tree) -> bool {
        leaves(tree) > 0
    }
    #[invariant(cases = 1000)]
    fn is_a_leaf(tree: &Tree) -> bool {
        leaves(tree) == 1
    }
    let [holds, fails] = run_each([has_a_leaf_suite(), is_a_leaf_suite()]);
    holds.passes();
    fails.finds(&["invariant is_a_leaf(Node(Leaf, Leaf))"]);
}
