//! Users' text stays text, and a huge value does not bury the report.

use std::fmt;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use oracle_core::Suite;
use oracle_core::prelude::*;
use test_support::{Package, run, run_each};

use crate::snapshot::Snapshot;

const UNRULY: &str =
    "::error::one\n::error::two\r\x1b[2J\x07\u{202e} ##[error] ##vso[task.complete]";

#[derive(Arbitrary, PartialEq)]
struct Raw(bool);

impl fmt::Debug for Raw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{UNRULY}{}", self.0)
    }
}

#[test]
fn control_characters_and_ci_commands_stay_text() {
    let named = |suffix: &str| format!("{UNRULY}{suffix}");
    let base = || {
        Suite::builder(UNRULY)
            .implementation(&named("a"), |raw: &Raw| Raw(raw.0))
            .implementation(&named("b"), |raw| Raw(raw.0))
            .waive(&named("w"), UNRULY, |_, _, _| false)
            .waive(&named("x"), UNRULY, |_, _, _| false)
    };
    let runs = run_each(
        [
            base().mutant(&named("m"), &[], |_| Raw(true)).build(),
            base().implementation(&named("c"), |_| Raw(true)).build(),
            base().implementation(&named("c"), |_| panic!("{UNRULY}")).build(),
            base().invariant(&named("i"), |_, _| Err(Raw(true))).build(),
            base().implementation("c", |_| oracle_core::skip(UNRULY)).build(),
        ]
        .map(|suite| suite.cases(50)),
    );
    for run in runs {
        run.says(r"::error::two\r\u{1b}[2J").never_says("##[").never_says("##vso[");
        assert!(!run.log.contains(|c: char| c.is_control() && c != '\n'), "{:?}", run.log);
        assert!(!run.log.contains('\u{202e}'));
        assert!(run.log.lines().all(|line| !line.trim().starts_with("::")), "{}", run.log);
    }
}

#[test]
fn a_long_output_is_cut_around_its_difference() {
    fn counts(n: u8) -> Vec<u32> {
        (0..5000).map(|at| if at == 2500 { n.into() } else { at }).collect()
    }
    #[differential(counts, |n| counts(n / 2), cases = 20)]
    fn long(n: u8) -> Vec<u32>;
    let run = run(long_suite());
    run.finds(&["divergence differential(1)"]).says("<    1,").says(">    0,");
    assert!(run.printed().len() < 8000, "{}", run.log);
}

#[test]
fn a_text_of_several_lines_is_compared_line_by_line() {
    fn exact(n: u8) -> String {
        format!("C:\\new\ncount: {n}\nend")
    }
    fn capped(n: u8) -> String {
        exact(n.min(3))
    }
    #[differential(exact, capped, cases = 500)]
    fn text(n: u8) -> String;
    run(text_suite()).snapshot("text_diff");
}

#[test]
fn a_long_input_is_cut_and_a_token_or_a_file_holds_it() {
    fn digits() -> String {
        (0..2000).map(|n| n.to_string()).collect()
    }
    #[invariant(cases = 1)]
    fn is_short(#[strategy(Just(digits()))] text: &str) -> bool {
        panic!("too long: {text:?}")
    }
    let (package, ends) = (Package::new([is_short_suite()]), "1999\" (6,890 characters)");
    let unsaved = package.env("ORACLE_SAVE", "off").run();
    unsaved.says(ends).says("ORACLE_REPLAY=").never_says("100010011002");
    package.run().says(ends).never_says("100010011002");
    assert_eq!(package.only_saved()["inputs"][0]["value"], digits());
}

#[test]
fn a_long_input_that_nothing_else_holds_is_printed_whole() {
    static DRAWS: AtomicU32 = AtomicU32::new(0);
    fn never_twice(_: &mut Unstructured) -> arbitrary::Result<Vec<u32>> {
        Ok((0..2000).chain([DRAWS.fetch_add(1, Relaxed)]).collect())
    }
    #[invariant(cases = 1)]
    fn is_short(#[with(never_twice)] items: &[u32]) -> bool {
        items.is_empty()
    }
    run(is_short_suite()).says("can't be saved or replayed").says("999, 1000, 1001");
}

#[test]
fn the_report_says_how_large_the_inputs_were_and_keeps_a_few() {
    #[invariant(cases = 3000)]
    fn fits(#[within(0..10)] digit: u8, #[matching("[a-z]{300}")] word: &str) -> bool {
        usize::from(digit) < word.len()
    }
    let run = run(fits_suite());
    let inputs = &run.report()["inputs"];
    let sizes = serde_json::json!([
        { "argument": "digit", "lengths": [{ "from": 1, "to": 1, "count": 1000 }] },
        { "argument": "word", "lengths": [{ "from": 256, "to": 383, "count": 1000 }] },
    ]);
    assert_eq!(inputs["sizes"], sizes);
    assert_eq!(inputs["samples"].as_array().unwrap().len(), 10);
    assert_eq!(inputs["samples"][9]["number"], 3 * 511);
    assert!(inputs["samples"][9]["inputs"][1].as_str().unwrap().contains("left out"));
}
