//! A run that checked nothing is not a pass, and `allow` excuses only what it names.

use oracle_core::prelude::*;
use oracle_core::{Allow, Builder, Suite};
use test_support::{Package, run_each};

use crate::snapshot::Snapshot;

/// Two implementations that agree, on numbers that are spread evenly below 1,000.
fn twice<O: std::fmt::Debug + PartialEq + 'static>(f: fn(&u32) -> O) -> Builder<u32, O> {
    Suite::builder_with_strategy("twice", || 0..1000_u32)
        .implementation("a", f)
        .implementation("b", f)
}

#[test]
fn zero_cases_is_unknown() {
    let package = Package::new([twice(|&n| n).build(), twice(|&n| n).build().cases(0)]);
    package.run().passes();
    package.env("ORACLE_CASES", "0").run().is_unknown("no-cases");
    package.suite(1).run().is_unknown("no-cases").snapshot("unknown_no_cases");
}

#[test]
fn one_implementation_and_no_check_is_unknown() {
    let alone = || Suite::builder("alone").implementation("a", |&n: &u8| n);
    let [none, unchecked, checked] = run_each([
        Suite::builder::<u8, u8>("none").build(),
        alone().build(),
        alone().invariant("same", |n, out| n == out).build(),
    ]);
    none.is_unknown("no-check").says("no implementation");
    unchecked.is_unknown("no-check").says("one implementation and no check");
    checked.passes();
}

#[test]
fn nearly_all_inputs_skipped_is_unknown() {
    let below = |limit| twice(|&n| n).assume("is_tiny", move |&n| n < limit);
    let [enough, few, allowed, none] = run_each([
        below(100).build(),
        below(20).build(),
        below(20).allow(Allow::MostlySkipped).build(),
        below(0).allow(Allow::MostlySkipped).build(),
    ]);
    enough.passes();
    few.is_unknown("mostly-skipped").says("`is_tiny`").says("allow(mostly_skipped)");
    allowed.passes();
    none.is_unknown("mostly-skipped").snapshot("unknown_all_skipped");
}

#[test]
fn skips_by_an_implementation_or_an_empty_range_count_too() {
    #[differential(|n| n, |_| oracle_core::skip("no GPU"), cases = 200)]
    fn by_skip(n: u8) -> u8;
    #[invariant(cases = 200)]
    fn by_range(#[len(0)] items: &[u8], #[within(0..items.len())] at: usize) -> bool {
        at < items.len()
    }
    let [by_skip, by_range] = run_each([by_skip_suite(), by_range_suite()]);
    by_skip.is_unknown("mostly-skipped").says("no GPU");
    by_range.is_unknown("mostly-skipped");
}

#[test]
fn nearly_all_inputs_waived_is_unknown() {
    let waived = |from| {
        twice(|&n| n).implementation("c", move |&n| n.min(from)).waive(
            "capped",
            "c has a cap",
            move |&n, _, _| n > from,
        )
    };
    let [enough, few, allowed] = run_each([
        waived(100).build(),
        waived(20).build(),
        waived(20).allow(Allow::MostlySkipped).build(),
    ]);
    enough.passes();
    few.is_unknown("mostly-skipped").says("were waived").says("narrow the waiver");
    allowed.passes();
}

#[test]
fn a_check_that_is_always_skipped_is_unknown() {
    let related = |step| {
        twice(|&n| n)
            .assume("is_even", |n| n % 2 == 0)
            .relation("grows", move |f, &n| f(&(n + step)) > f(&n))
            .build()
            .cases(500)
    };
    let example = twice(|&n| n).example("later", |_| -> bool { oracle_core::skip("not yet") });
    let [inside, outside, example] = run_each([related(2), related(1), example.build()]);
    inside.passes();
    outside.is_unknown("mostly-skipped").says("the relation `grows` was skipped");
    example.is_unknown("mostly-skipped").says("the example `later` was skipped");
}

#[test]
fn nearly_all_outputs_err_is_unknown() {
    #[differential(str::parse, |text| text.parse(), cases = 500)]
    fn noise(#[matching("[a-z]{0,5}")] text: &str) -> Result<u8, std::num::ParseIntError>;
    #[differential(str::parse, |text| text.parse(), allow(mostly_err))]
    fn meant(#[matching("[a-z]{0,5}")] text: &str) -> Result<u8, std::num::ParseIntError>;
    let [noise, meant, few, enough, other_allow] = run_each([
        noise_suite(),
        meant_suite(),
        twice(|&n| if n < 20 { Ok(n) } else { Err(n) }).build(),
        twice(|&n| if n < 100 { Ok(n) } else { Err(n) }).build(),
        twice(|&n| Err::<(), _>(n)).allow(Allow::MostlySkipped).build(),
    ]);
    noise.is_unknown("mostly-err").snapshot("unknown_mostly_err");
    meant.passes();
    few.is_unknown("mostly-err");
    enough.passes();
    other_allow.is_unknown("mostly-err");
}

#[test]
fn agreeing_by_panicking_on_nearly_every_input_is_unknown() {
    fn unwritten(_: u8) -> u8 {
        unimplemented!()
    }
    #[differential(unwritten, |n| unwritten(n), panics = "agree", cases = 200)]
    fn nothing(n: u8) -> u8;
    let [run] = run_each([nothing_suite()]);
    run.is_unknown("mostly-err").says("made every implementation panic");
}

#[test]
fn a_comparison_that_cannot_fail_is_unknown() {
    #[suite(cases = 500)]
    mod flattened {
        #[differential(|n| n, |n| !n)]
        fn same(n: u8) -> u8;
        #[normalize]
        fn flatten(_: &u8) -> u8 {
            0
        }
    }
    #[differential(|_| 0, |n| n & 0, allow(constant_output))]
    #[allow(clippy::erasing_op)]
    fn meant(n: u8) -> u8;
    let [normalized, compared, tolerated, constant, meant, rare] = run_each([
        flattened::suite(),
        twice(|&n| n).compare(|_, _| true).build(),
        twice(|&n| f64::from(n)).tolerance(5.0).build(),
        twice(|_| 0).build(),
        meant_suite(),
        twice(|&n| n == 500).build(),
    ]);
    normalized.is_unknown("constant-output").snapshot("unknown_constant_output");
    compared.is_unknown("constant-output");
    tolerated.is_unknown("constant-output");
    constant.is_unknown("constant-output");
    meant.passes();
    rare.passes();
}

#[test]
fn outputs_are_told_apart_across_batches() {
    // So few cases that each is a batch of its own.
    let [varied, constant] =
        run_each([twice(|&n| n).build().cases(8), twice(|_| 0).build().cases(8)]);
    varied.passes();
    constant.is_unknown("constant-output");
}

#[test]
fn a_finding_outranks_an_unknown() {
    let suite = twice(|&n| n).assume("is_tiny", |&n| n < 20).invariant("no", |_, _| false);
    let [run] = run_each([suite.build()]);
    run.finding("invariant");
}

#[test]
fn an_input_changed_through_a_shared_reference_is_unknown() {
    use std::cell::Cell;
    #[differential(|n| n.take().min(n.get()), |n| n.get(), cases = 100, allow(constant_output))]
    fn shared(n: &Cell<u8>) -> u8;
    #[differential(|n| n.take(), |n| n.get(), cases = 100)]
    fn copied(n: Cell<u8>) -> u8;
    let [shared, copied] = run_each([shared_suite(), copied_suite()]);
    shared.is_unknown("changed-input").says("became Cell { value: 0 }");
    copied.passes();
}

#[test]
fn a_generator_of_one_value_is_flagged() {
    #[invariant(cases = 100)]
    fn constant(#[strategy(Just(7))] n: u8) -> bool {
        n > 0
    }
    #[invariant(cases = 100)]
    fn varied(#[within(1..9)] n: u8) -> bool {
        n > 0
    }
    let [constant, varied] = run_each([constant_suite(), varied_suite()]);
    constant.passes().says("check the generator");
    varied.passes().never_says("warning");
}

#[test]
fn a_relation_or_an_example_that_never_calls_the_code_is_unknown() {
    let suite = || twice(|n| n / 2).allow(Allow::MostlySkipped);
    let [never, example, skips_the_rest, seldom] = run_each([
        suite().relation("halves", |f, n| *n < 1000 || f(n) <= *n).build(),
        suite().example("known", |_| assert_eq!(4 / 2, 2)).build(),
        suite().relation("halves", |_, n| *n < 500 || oracle_core::skip("large")).build(),
        suite().relation("halves", |f, n| *n < 990 || f(n) <= *n).build(),
    ]);
    never.is_unknown("no-check").says("the relation `halves` never called the implementation");
    example.is_unknown("no-check").says("the example `known` never called");
    skips_the_rest.is_unknown("no-check");
    seldom.passes();
}
