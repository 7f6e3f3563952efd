//! Divergences sorted by cause, and causes that are accepted.

use std::fs;

use oracle_core::Suite;
use oracle_core::prelude::*;
use serde_json::Value;
use test_support::{Package, Run, is_set, repository, run_each};

use crate::snapshot::Snapshot;

#[derive(Debug, PartialEq)]
struct Counts {
    words: usize,
    width: usize,
}

/// It has three bugs. Variables mend them and plant others, as edits would.
fn port(text: &str) -> Counts {
    let Counts { mut words, mut width } = original(text);
    if text.contains('\t') && !is_set("TABS_MENDED") {
        width += if is_set("TABS_CHANGED") { 2 } else { 1 };
    }
    assert!(!is_set("PANICS") || text != "\t");
    width -= usize::from(text.contains('é'));
    words += usize::from(text.is_empty());
    // Only inputs with a tab have these two, though the first does not need it.
    if is_set("NEW") && text.contains("%%") {
        width += 1;
    }
    if is_set("NEW_WITH_TAB") && text.contains("\t%") {
        words += 1;
    }
    Counts { words, width }
}

fn original(text: &str) -> Counts {
    Counts { words: text.split_whitespace().count(), width: text.chars().count() }
}

#[differential(port, original, cases = 400)]
#[ignore = "it fails on purpose"]
fn count(#[matching("[a-d %\té]{0,8}")] text: &str) -> Counts;

const TAB: &str = r#"divergence differential("\t")"#;
const THREE: [&str; 3] = [TAB, r#"divergence differential("é")"#, r#"divergence differential("")"#];

/// Does what `cargo oracle accept` does, for the findings that `is_wanted`.
fn accept(package: &Package, run: &Run, is_wanted: fn(&Value) -> bool) -> String {
    let mut text = "version 1\n".to_owned();
    for finding in run.report()["findings"].as_array().unwrap().iter().filter(|it| is_wanted(it)) {
        let [id, entry] = ["id", "entry"].map(|field| finding["cause"][field].as_str().unwrap());
        text += &format!("\ncause {id}\nreason as the old one did\n{entry}");
    }
    package.write(&package.case_path("accepted.txt"), &text);
    text
}

#[test]
fn each_cause_has_a_finding_that_is_the_same_on_any_number_of_threads() {
    let package = Package::new([count_suite()]);
    let on = |threads| package.env("ORACLE_SAVE", "off").env("ORACLE_THREADS", threads).run();
    let [one, five] = ["1", "5"].map(on);
    one.finds(&THREE).snapshot("causes");
    assert_eq!(one.report()["findings"], five.report()["findings"]);
    // The empty text is simpler than any other, and nothing that is said to come from it does.
    for finding in one.report()["findings"].as_array().unwrap() {
        let (from, to) = (finding["shrunk_from"][0].as_str(), finding["inputs"][0].as_str());
        let trigger = to.unwrap().trim_matches('"');
        assert!(from.is_none_or(|from| !trigger.is_empty() && from.contains(trigger)), "{finding}");
    }
    for _ in 0..2 {
        package.run().finds(&THREE);
        assert_eq!(package.saved().len(), 3);
    }
}

#[test]
fn one_bug_is_one_finding_however_its_outputs_vary() {
    fn hash(bytes: &[u8], widen: fn(u8) -> u32) -> u32 {
        bytes.iter().fold(7, |hash, &byte| (hash ^ widen(byte)).wrapping_mul(0x9e37_79b9))
    }
    #[differential(|bytes| hash(bytes, |byte| byte as i8 as u32), cases = 300)]
    fn signed(bytes: &[u8]) -> u32 {
        hash(bytes, u32::from)
    }
    #[differential(|a, b| i16::from(a.wrapping_add(b)), cases = 300)]
    fn sum(a: i8, b: i8) -> i16 {
        i16::from(a) + i16::from(b)
    }
    #[differential(|text| text.to_ascii_uppercase(), cases = 300)]
    fn capitals(text: &str) -> String {
        text.to_uppercase()
    }
    #[differential(|word| if word.len() < 3 { Ok(word.len()) } else { Err(format!("unknown {word}")) }, cases = 300)]
    fn quoted(#[matching("[a-z]{0,5}")] word: &str) -> Result<usize, String> {
        Ok(word.len())
    }
    for run in run_each([signed_suite(), sum_suite(), capitals_suite(), quoted_suite()]) {
        run.finding("divergence");
    }
}

#[test]
fn a_needless_edit_and_a_missing_one_are_two_causes() {
    #[differential(|title| title.replace('_', ""), cases = 1000)]
    fn slug(title: &str) -> String {
        title.replace('&', "and")
    }
    let both = [r#"divergence differential("&")"#, r#"divergence differential("_")"#];
    Package::new([slug_suite()]).run().finds(&both);
}

#[test]
fn an_accepted_cause_is_counted_and_hides_no_other() {
    let package = Package::new([count_suite()]);
    let first = package.run();
    accept(&package, &first, |finding| finding["inputs"][0] != r#""\t""#);
    package.run().finds(&[TAB]);

    let text = accept(&package, &first, |_| true);
    // The saved cases of all three are still there.
    let run = package.run();
    run.passes().says("skipped: an accepted divergence").never_says("warning");
    let accepted = run.report()["accepted"].as_array().unwrap();
    assert!(accepted.len() == 3 && accepted.iter().all(|it| it["hits"].as_u64() > Some(1)));
    package.env("ORACLE_SEED", "1").run().passes();

    let edited = |variable| package.env(variable, "1").env("ORACLE_SAVE", "off");
    edited("NEW").run().finds(&[r#"divergence differential("%%")"#]);
    edited("NEW_WITH_TAB").run().finds(&[r#"divergence differential("\t%")"#]);
    edited("TABS_CHANGED").run().finds(&[TAB]).says("differs in another way now");
    let mended = edited("TABS_MENDED").captured().run();
    mended.passes().says("(as the old one did) is gone; delete it from oracle-cases/");

    // As if a field and the argument had had other names then.
    let renamed = text.replace("width", "columns").replace("text ", "line ");
    let untidy = format!("\u{feff}# Ours.\n\n{renamed}\n\n").replace('\n', " \r\n");
    package.write(&package.case_path("accepted.txt"), untidy);
    package.run().passes().never_says("warning");
}

#[test]
fn causes_that_an_earlier_release_accepted_still_hold() {
    let package = Package::new([count_suite()]);
    let frozen = fs::read(repository().join("tests/fixtures/added/accepted.txt")).unwrap();
    package.write(&package.case_path("accepted.txt"), frozen);
    package.run().passes().says("skipped: an accepted divergence").never_says("warning");
    package.env("NEW", "1").run().finds(&[r#"divergence differential("%%")"#]);
}

#[test]
fn a_new_bug_is_found_though_every_case_that_has_it_has_an_accepted_cause_too() {
    #[differential(port, original, data = "texts.jsonl", cases = 0)]
    fn listed(text: &str) -> Counts;

    let package = Package::new([listed_suite()]);
    package.write("texts.jsonl", "\"a\"\n\"b c\"\n\"\\t\"\n\"a\\tb\"\n\"\\t\\t\"\n\"c\\t%%\"\n");
    accept(
        &package,
        package.run().finds(&[TAB, THREE[2]]).says("no input that was tried had"),
        |_| true,
    );
    package.run().passes();
    package
        .env("NEW", "1")
        .env("ORACLE_SAVE", "off")
        .run()
        .finds(&[r#"divergence differential("%%")"#]);

    // The accepted example is now the only input with a tab.
    package.write("texts.jsonl", "\"a\"\n\"b c\"\n");
    let cases = package.saved().into_iter().filter(|path| !path.ends_with("accepted.txt"));
    cases.for_each(|path| fs::remove_file(path).unwrap());
    package.env("PANICS", "1").run().says("accepted.txt").finding("panic");
}

#[test]
fn a_cause_is_of_one_member_or_field_whatever_that_is_called() {
    fn sum(first: i8, second: i8) -> i16 {
        let more = if is_set("NEW") && second < -100 { 500 } else { 0 };
        i16::from(first.max(0)) + i16::from(second) + more
    }
    #[derive(Arbitrary, Clone, Debug)]
    struct Size {
        across: i8,
        down: i8,
    }
    #[differential(|pair| sum(pair.0, pair.1), cases = 2000)]
    fn tuple(pair: (i8, i8)) -> i16 {
        i16::from(pair.0) + i16::from(pair.1)
    }
    #[differential(|size| sum(size.across, size.down), cases = 300)]
    fn fields(size: &Size) -> i16 {
        i16::from(size.across) + i16::from(size.down)
    }
    let suites = [tuple_suite(), fields_suite()];
    let path = format!("oracle-cases/{}/accepted.txt", suites[1].id());
    let package = Package::new(suites);
    accept(&package, package.run().says("when pair.0 < 0"), |_| true);
    package.run().passes();
    package.env("NEW", "1").run().finds(&["divergence differential((0, -101))"]);

    let text = accept(&package, &package.suite(1).run(), |_| true);
    package.write(&path, text.replace("across", "wide"));
    package.suite(1).run().passes().never_says("warning");
}

#[test]
fn a_run_that_is_nearly_all_accepted_is_unknown() {
    let suite = Suite::builder_with_strategy("shifted", || 0..1000_u32)
        .implementation("same", |&n| n)
        .implementation("next", |&n| n + u32::from(n > 5));
    let package = Package::new([suite.build().cases(200)]);
    accept(&package, &package.run(), |_| true);
    package.run().is_unknown("mostly-skipped").says("had an accepted divergence");
}

#[test]
fn a_fault_in_the_file_is_named_and_excuses_nothing() {
    #[differential(|n| n.min(200), cases = 90)]
    fn capped(n: u8) -> u8 {
        n
    }
    let package = Package::new([capped_suite()]);
    let (text, path) =
        (accept(&package, &package.run(), |_| true), package.case_path("accepted.txt"));
    package.run().passes();
    for (old, new, complaint) in [
        ("version 1", "version 2", ":1: its format is version 2, which needs a newer oracle-core"),
        ("version 1", "", ":3: the file must start with `version 1`"),
        ("reason as the old one did\n", "", ":3: the cause `"),
        ("reason ", "=======\nreason ", ":4: it has merge conflict markers"),
        (":1.", ":1.x", ":5: the example's token is not whole"),
        ("n >= ", "n above ", ":9: `n above 201` is not a condition"),
        ("n >= ", "m >= ", ":9: `m` is not one of the example's inputs"),
        ("differs ", "differ ", ":10: a line starts with `cause`, `reason`,"),
    ] {
        let damaged = text.replace(old, new);
        package.write(&path, &damaged);
        package.run().finds(&["divergence differential(201)"]).says(&format!("{path}{complaint}"));
        assert_eq!(fs::read_to_string(package.path(&path)).unwrap(), damaged);
    }
    for (old, new) in [("n >= ", "n.x >= "), ("output: ", "outptu: "), ("is less", "is les")] {
        package.write(&path, text.replace(old, new));
        package.run().finds(&["divergence differential(201)"]).says("not true of its example 201");
    }
}

#[test]
fn the_list_of_causes_is_capped_and_says_so() {
    fn port(n: u8) -> Result<u8, String> {
        let error = String::from_iter([n / 16, n % 16].map(|it| char::from(b'a' + it)));
        if n.is_multiple_of(3) { Err(error) } else { Ok(n) }
    }
    #[differential(port, cases = 1000)]
    fn refused(n: u8) -> Result<u8, String> {
        Ok(n)
    }
    let [run] = run_each([refused_suite()]);
    run.says("40 findings").says("the list stops at 40 causes, and ");
}
