//! What `mutants` makes of each kind of mutant.

use serde_json::{Value, json};
use test_support::Project;

#[track_caller]
fn assert_is(mutant: &Value, outcome: &str, inputs: &[&str]) {
    assert_eq!(mutant["outcome"], outcome, "{mutant:#}");
    let expected = if inputs.is_empty() { Value::Null } else { json!(inputs) };
    assert_eq!(mutant["witness"]["inputs"], expected, "{mutant:#}");
}

#[test]
fn each_outcome_comes_with_its_evidence_and_no_file_changes() {
    let library = "
pub fn capped(n: u32) -> u32 {
    if n > 100 { 100 } else { n }
}
pub fn label(n: u8) -> usize {
    let text = n.to_string() + \"!\";
    if text.is_empty() { return 77; }
    text.len() - 1
}
pub fn unused(n: u32) -> u32 {
    n + 7
}
";
    let suites = "
        #[suite(cases = 500)]
        mod capping {
            #[implementation] fn capped(n: u32) -> u32 { code::capped(n) }
            #[invariant] fn is_at_most_100(_: u32, out: &u32) -> bool { *out <= 100 }
            #[invariant] fn is_idle(_: u32, _: &u32) -> bool { true }
        }
        #[differential(code::label, cases = 500)]
        fn digits(n: u8) -> usize { n.max(1).ilog10() as usize + 1 }";
    let project = Project::new("outcomes", library, suites);
    let before = project.files("");
    let run = project.oracle_json(&["mutants"]);
    run.exits(4);
    assert_is(&run.mutant("{ 101 }"), "caught", &["101"]);
    assert_eq!(run.mutant("{ 101 }")["caught_by"], json!(["is_at_most_100"]));
    assert_is(&run.mutant("{ 99 }"), "missed", &["101"]);
    assert_is(&run.mutant("n >= 100"), "same-output", &[]);
    assert_is(&run.mutant("n + 8"), "unreached", &[]);
    assert_is(&run.mutant("to_string() - "), "unviable", &[]);
    assert_is(&run.mutant("text.len() + 1"), "caught", &["0"]);
    let caught_after = |line| run.mutant(line)["suites"][0]["caught_after"].as_u64();
    assert_eq!((caught_after("text.len() + 1"), caught_after("{ 99 }")), (Some(1), None));
    assert!(caught_after("{ 101 }") > Some(1));
    assert_eq!(run.json()["sources"], json!({ "src/lib.rs": library }));

    let text = project.oracle(&["mutants"]);
    text.exits(4).says("missed: src/lib.rs:3:18 in `capped`").says("was      capped -> 100");
    text.says("now      capped -> 99").says("is_idle         caught nothing");
    text.says("in part of `label`").says("in `unused`").says("widen the inputs");
    assert_eq!(project.oracle_json(&["mutants", "-j1"]).mutants(), run.mutants());
    assert_eq!(project.files(""), before);
}

#[test]
fn a_mutant_that_runs_away_costs_only_itself() {
    let library = "
pub fn total(n: u8) -> usize {
    if n as u32 == 256 { std::process::exit(0) }
    let (mut count, mut step) = (0, 0);
    while step < n {
        step += 1;
        count = usize::from(step);
    }
    let spare = if n as u32 == 300 { usize::MAX / 1024 } else { 0 };
    let copies: Vec<_> = std::iter::repeat_n(vec![0_u64; 1 << 17], spare).collect();
    std::hint::black_box(copies);
    count + depth(n % 8)
}
fn depth(n: u8) -> usize {
    if n == 0 { 0 } else { depth(n - 1) }
}
";
    let project = Project::new(
        "runaways",
        library,
        "#[differential(code::total, usize::from, cases = 50)] fn total(n: u8) -> usize;",
    );
    let run = project.oracle_json(&["mutants"]);
    for (line, how) in [
        ("step += 0;", "looped or recursed far more than the original"),
        ("depth(n - 0)", "looped or recursed far more than the original"),
        ("if true { std::process", "called `exit`"),
        ("spare = if true", "ran out of memory"),
        ("step -= 1;", "attempt to subtract with overflow"),
    ] {
        let mutant = run.exits(4).mutant(line);
        assert_is(&mutant, "crashed", &[]);
        assert!(mutant["detail"].as_str().unwrap().contains(how), "{mutant:#}");
    }
    assert_is(&run.mutant("if n == 0 { 1 }"), "caught", &["0"]);
}

#[test]
fn a_lazy_initialiser_is_mutated_afresh() {
    let library = "
use std::sync::OnceLock;
static TABLE: OnceLock<Vec<u32>> = OnceLock::new();
pub fn double(n: u8) -> u32 {
    TABLE.get_or_init(|| (0..256).map(|n| n * 2).collect())[usize::from(n)]
}
";
    let suites = "#[suite(cases = 100)] mod doubling {
        #[implementation] fn double(n: u8) -> u32 { code::double(n) }
        #[invariant] fn is_even(_: u8, out: &u32) -> bool { out % 2 == 0 }
    }";
    let run = Project::new("lazy", library, suites).oracle_json(&["mutants"]);
    assert_is(&run.exits(4).mutant("n * 3"), "caught", &["1"]);
    assert_is(&run.mutant("(1..256)"), "missed", &["0"]);
    assert_eq!(run.mutant("(1..256)")["witness"]["original"], json!(["0"]));
}

#[test]
fn a_change_that_the_comparison_or_a_waiver_hides_is_missed() {
    let library = "
pub fn price(n: u16) -> f64 {
    let fee = if n < 50 { 3.0 } else { 0.0 };
    f64::from(n) * 2.0 + fee
}
";
    let suites = "#[suite(cases = 300, tolerance = 1e-9)] mod pricing {
        #[differential(code::price)] fn price(n: u16) -> f64 { f64::from(n) * 2.0 }
        #[waive(\"the model has no fee\")] fn small(n: u16) -> bool { n < 50 }
    }";
    let project = Project::new("waived", library, suites);
    let run = project.oracle_json(&["mutants"]);
    let waived = run.exits(4).mutant("{ 4.0 }");
    assert_is(&waived, "missed", &["0"]);
    assert_eq!(waived["witness"]["waived_by"][0], "small");
    assert!(run.mutant("{ 1.0 }")["witness"]["waived_by"].is_null());
    project.write("report.json", &run.stdout);
    project.oracle(&["report", "report.json"]).says("this is waived by `small`");
    project
        .oracle(&["report", "report.json", "--format=github"])
        .says("since it is waived by `small`");
}

#[test]
fn a_survivor_gets_inputs_near_those_that_reach_it() {
    let library = "
pub fn score(a: u32, b: u32, c: u32, d: u32) -> u32 {
    if [a, b, c] != [u32::MAX; 3] {
        return 0;
    }
    if d == 2 { 7 } else { 1 }
}
";
    let suites = "#[differential(code::score, cases = 6)]
        fn score(a: u32, b: u32, c: u32, #[within(0..4)] d: u32) -> u32 { u32::from(a & b & c == u32::MAX) * if d == 2 { 7 } else { 1 } }";
    let run = Project::new("varied", library, suites).oracle_json(&["mutants"]);
    // No generated input has that `d` beside the others, so the site itself is never reached.
    assert_is(&run.exits(4).mutant("{ 8 }"), "unreached", &[]);
    assert_is(
        &run.mutant("if false { 7 }"),
        "caught",
        &["4294967295", "4294967295", "4294967295", "2"],
    );
}

#[test]
fn a_real_bug_that_the_search_comes_on_is_a_finding() {
    let library = "
pub fn score(a: u32, b: u32, c: u32, d: u32) -> u32 {
    if [a, b, c] == [u32::MAX; 3] { u32::from(d == 2).min(5) } else { a % 2 }
}
";
    let suites = "#[differential(code::score, cases = 6)]
        fn score(a: u32, b: u32, c: u32, #[within(0..4)] _d: u32) -> u32 { if a & b & c == u32::MAX { 0 } else { a % 2 } }";
    let project = Project::new("lurking", library, suites);
    project.oracle(&["run"]).exits(0);
    project.oracle(&["mutants"]).exits(1).says("divergence:").says("_d = 2");
}

#[test]
fn no_mutant_counts_while_the_code_fails_or_no_check_bites() {
    let suites =
        "#[differential(code::next, cases = 100)] fn next(n: u8) -> u32 { u32::from(n) + 1 }";
    let project = Project::new("failing", "pub fn next(n: u8) -> u32 { u32::from(n) + 2 }", suites);
    let run = project.oracle_json(&["mutants"]);
    assert!(run.exits(1).mutants().is_empty() && project.files("oracle-cases").is_empty());

    project.edit("src/lib.rs", "+ 2", "+ 1");
    project.oracle(&["mutants"]).exits(0);
    project.edit("tests/suites.rs", "{ u32::from(n) + 1 }", "{ code::next(n) }");
    project.oracle(&["mutants"]).exits(3).says("caught no mutant").says("share this code");
    project.write("src/lib.rs", "pub const fn next(n: u8) -> u32 { n as u32 }");
    for command in [&["mutants"][..], &["mutants", "--list"]] {
        project.oracle(command).exits(3).says("there is no mutant").says("add `--mutate CRATE`");
    }
}

#[test]
fn a_suite_with_state_is_mutated_like_any_other() {
    let library = "
#[derive(Default)]
pub struct Tally { total: u32 }
impl Tally {
    pub fn add(&mut self, n: u8) { self.total += u32::from(n); }
    pub fn total(&self) -> u32 { self.total }
}
";
    let suites = "
        #[differential(code::Tally::default, Vec::<u8>::new, cases = 100)]
        trait Tally { fn add(&mut self, n: u8); fn total(&self) -> u32; }
        impl Tally for code::Tally {
            fn add(&mut self, n: u8) { self.add(n) }
            fn total(&self) -> u32 { self.total() }
        }
        impl Tally for Vec<u8> {
            fn add(&mut self, n: u8) { self.push(n) }
            fn total(&self) -> u32 { self.iter().map(|&n| u32::from(n)).sum() }
        }";
    let project = Project::new("stateful", library, suites);
    let run = project.oracle_json(&["mutants"]);
    assert_is(&run.exits(0).mutant("self.total *= "), "caught", &["[add(1), total()]"]);

    project.edit(
        "src/lib.rs",
        "{ self.total += ",
        "{ if self.total > 0 { std::process::abort() } self.total += ",
    );
    project.oracle(&["run"]).exits(1).says("aborted").says("[add(1), add(0)]");
}

#[test]
fn one_mutant_leaves_nothing_behind_for_the_next() {
    let library = "
use std::{collections::BTreeMap, sync::Mutex};
static CACHE: Mutex<BTreeMap<u8, u8>> = Mutex::new(BTreeMap::new());
pub fn fee(n: u8) -> u8 {
    let mut cache = CACHE.lock().unwrap();
    let rest = n - n / 2;
    *cache.entry(n).or_insert(rest.min(100))
}
";
    let suites = "#[suite(cases = 100)] mod fees {
        #[implementation] fn fee(n: u8) -> u8 { code::fee(n) }
        #[invariant] fn is_half(n: u8, out: &u8) -> bool { n > 190 || *out == n.div_ceil(2) }
    }";
    let run = Project::new("cached", library, suites).oracle_json(&["mutants", "-j1"]);
    assert_eq!(run.exits(4).mutant("min(101)")["outcome"], "missed");
    assert_is(&run.mutant("n / 3"), "caught", &["2"]);
}

#[test]
fn an_output_in_hash_order_proves_no_hole_and_clears_no_mutant() {
    let library = "
pub fn unique(items: &[u8]) -> Vec<u8> {
    let mut set = std::collections::HashSet::with_capacity(4);
    set.extend(items.iter().copied());
    set.into_iter().collect()
}
";
    let suites = "#[suite(cases = 200)] mod sets {
        #[implementation] fn unique(#[len(0..5)] items: &[u8]) -> Vec<u8> { code::unique(items) }
        #[invariant] fn has_all(items: &[u8], out: &[u8]) -> bool { items.iter().all(|item| out.contains(item)) }
    }";
    let run = Project::new("unsteady", library, suites).oracle_json(&["mutants"]);
    assert_is(
        &run.exits(3).says("differs from call to call").mutant("with_capacity(5)"),
        "same-output",
        &[],
    );
}

#[test]
fn a_slower_way_to_the_same_result_is_no_crash() {
    let library = "
pub fn triangle(n: u64) -> u64 {
    if n > 10 { return n * (n + 1) / 2; }
    let mut sum = 0;
    for step in 1..=n { sum += step; }
    sum
}
";
    let suites = "#[differential(code::triangle, cases = 50)] fn triangle(#[within(0..5_000)] n: u64) -> u64 { (0..=n).sum() }";
    assert_is(
        &Project::new("slower", library, suites).oracle_json(&["mutants"]).mutant("if false"),
        "same-output",
        &[],
    );
}
