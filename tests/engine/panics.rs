//! Panics in implementations, and in the rest of a suite's code.

use oracle_core::prelude::*;
use test_support::{Package, run, run_each};

use crate::snapshot::Snapshot;

#[inline(never)]
fn digit_name(n: usize) -> &'static str {
    assert!(n < 3, "no name for {n}");
    ["zero", "one", "two"][n]
}

#[test]
fn thousands_of_panics_give_one_message_for_the_minimal_input() {
    #[differential(digit_name)]
    fn name(n: usize) -> &'static str {
        ["zero", "one", "two"].get(n).unwrap_or(&"many")
    }
    let run = run(name_suite());
    run.finds(&["panic digit_name(3)"]).snapshot("panic");
    assert_eq!(run.log.matches("no name for").count(), 1, "{}", run.log);
}

#[test]
#[cfg_attr(target_env = "msvc", ignore = "there, frames have no names without debug info")]
fn the_backtrace_is_that_of_the_minimal_input() {
    #[inline(never)]
    fn by_the_low_road(n: usize) -> usize {
        digit_name(n).len() + 1
    }
    #[inline(never)]
    fn by_the_high_road(n: usize) -> usize {
        digit_name(n).len() + 2
    }
    #[invariant]
    fn has_a_name(#[within(3..1_000_000)] n: usize) -> bool {
        (if n == 3 { by_the_low_road(n) } else { by_the_high_road(n) }) > 0
    }
    let package = Package::new([has_a_name_suite().cases(50)]);
    let run = package.env("RUST_BACKTRACE", "1").run();
    run.finds(&["panic has_a_name(3)"]).says("by_the_low_road").never_says("by_the_high_road");
    package.run().never_says("by_the_low_road");
}

#[test]
fn a_panic_on_every_side_is_a_finding_unless_panics_agree() {
    fn by_index(n: usize) -> &'static str {
        ["zero", "one", "two"][n]
    }
    #[differential(digit_name, by_index)]
    fn strict(#[within(0..6)] n: usize) -> &'static str;
    #[differential(digit_name, by_index, panics = "agree")]
    fn lenient(#[within(0..6)] n: usize) -> &'static str;
    #[differential(digit_name, |n| by_index(n.min(2)), panics = "agree")]
    fn one_sided(#[within(0..6)] n: usize) -> &'static str;

    let suites = [strict_suite(), lenient_suite(), one_sided_suite()];
    let [strict, lenient, one_sided] = run_each(suites.map(|suite| suite.cases(300)));
    strict.finds(&["panic digit_name(3)"]).snapshot("panic_on_every_side");
    lenient.passes().says("panicked in every implementation");
    one_sided.finds(&["panic digit_name(3)"]);
}

#[test]
fn a_panic_in_a_relations_call_is_blamed_on_the_implementation() {
    #[suite(cases = 300)]
    mod names {
        #[differential(super::digit_name)]
        fn name(#[within(0..3)] n: usize) -> &'static str;
        #[relation]
        fn differs_from_the_next(f: impl Fn(usize) -> &'static str, n: usize) -> bool {
            f(n) != f(n + 1)
        }
    }
    let run = run(names::suite());
    run.finding("panic");
    run.says("panicked when called by the relation `differs_from_the_next`").says("no name for 3");
}

#[test]
fn a_panic_in_an_assumption_a_waiver_or_the_comparison_is_named() {
    fn suite(name: &str) -> oracle_core::Builder<u8, u8> {
        oracle_core::Suite::builder(name).implementation("a", |&n| n).implementation("b", |&n| n)
    }
    let is_small = |n: u8| n < 5 || panic!("too large");
    let [assumption, waiver, comparison] = run_each([
        suite("assumption").assume("small", move |&n| is_small(n)).build(),
        suite("waiver")
            .implementation("c", |&n| n.wrapping_add(1))
            .waive("known", "a reason", move |&n, _, _| is_small(n))
            .build(),
        suite("comparison").compare(move |&a, &b| is_small(a) && a == b).build(),
    ]);
    assumption.finds(&["panic small(5)"]).says("the assumption `small` panicked");
    waiver.says("the waiver `known` panicked").says("input = 5");
    comparison.finds(&["panic differential(5)"]).says("the comparison panicked");
}

#[test]
fn a_debug_that_panics_does_not_lose_the_finding() {
    #[derive(PartialEq)]
    struct Shy(u8);
    impl std::fmt::Debug for Shy {
        fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            panic!("not printable")
        }
    }
    #[differential(Shy, |n| Shy(n.min(4)))]
    fn shy(n: u8) -> Shy;
    run(shy_suite()).finds(&["divergence differential(5)"]).says("its `Debug` panicked");
}

#[test]
fn a_drop_that_panics_is_not_a_pass() {
    #[derive(Debug, PartialEq)]
    struct Brittle(u8);
    impl Drop for Brittle {
        fn drop(&mut self) {
            assert!(self.0 < 200, "dropped too hard");
        }
    }
    #[differential(Brittle, |n| Brittle(n))]
    fn brittle(n: u8) -> Brittle;
    run(brittle_suite()).is_unknown("interrupted").says("dropped too hard");
}

#[test]
fn a_panic_that_aborts_the_process_is_not_swallowed() {
    struct Guard;
    impl Drop for Guard {
        fn drop(&mut self) {
            panic!("while cleaning up");
        }
    }
    #[invariant(threads = 1)]
    fn aborts(n: u8) {
        let _guard = Guard;
        panic!("the cause, at {n}");
    }
    let run = Package::new([aborts_suite()]).suite(0).captured().run();
    assert!(!run.says("the cause").says("while cleaning up").succeeded());
}

#[test]
fn a_generator_that_panics_is_unknown() {
    fn broken(u: &mut Unstructured) -> arbitrary::Result<u8> {
        Ok([1, 2][usize::from(u.arbitrary::<u8>()?)])
    }
    #[invariant(cases = 500)]
    fn is_positive(#[with(broken)] n: u8) -> bool {
        n > 0
    }
    let run = run(is_positive_suite());
    run.is_unknown("generator").says("`n`: its generator panicked");
    assert_eq!(run.log.matches("index out of bounds").count(), 1, "{}", run.log);
}
