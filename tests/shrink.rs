//! What the reducer promises, whatever the failure. `examples/shrinking` has the exact minima.

use std::collections::BTreeSet;
use std::sync::Mutex;

use oracle_core::prelude::prop::collection::vec;
use oracle_core::prelude::*;
use oracle_core::{FindingKind, Report, Suite};

fn inputs(report: &Report) -> Vec<String> {
    report.findings().iter().map(|finding| finding.inputs().join(", ")).collect()
}

#[track_caller]
fn always_ends_at(suite: Suite, minima: &[&str]) {
    for seed in 0..10 {
        let mut reached = inputs(&suite.clone().seed(seed).cases(500).run());
        reached.sort();
        assert_eq!(reached, minima, "seed {seed}");
    }
}

fn odd(u: &mut Unstructured) -> arbitrary::Result<u32> {
    Ok(u.int_in_range(5..=500)? * 2 + 1)
}

static STRAYS: Mutex<Vec<String>> = Mutex::new(Vec::new());

#[invariant]
#[ignore = "fails by design"]
fn bounded(
    #[len(3..=10)]
    #[within(10..=1000)]
    items: &[u32],
    #[within(1..items.len())] index: usize,
    #[matching("[x-z]{2,5}-[0-9]+")] code: &str,
    #[within(-8.0..-0.5)] real: f64,
    #[with(odd)] n: u32,
    #[strategy(vec(7..70_u8, 2..6))] bytes: &[u8],
) -> bool {
    let (letters, digits) = code.split_once('-').unwrap_or_default();
    let is_inside = (3..=10).contains(&items.len())
        && items.iter().all(|item| (10..=1000).contains(item))
        && (1..items.len()).contains(&index)
        && (2..=5).contains(&letters.len())
        && letters.chars().all(|c| ('x'..='z').contains(&c))
        && !digits.is_empty()
        && digits.chars().all(|c| c.is_ascii_digit())
        && (-8.0..-0.5).contains(&real)
        && (11..=1001).contains(&n)
        && n % 2 == 1
        && (2..6).contains(&bytes.len())
        && bytes.iter().all(|byte| (7..70).contains(byte));
    if !is_inside {
        STRAYS.lock().unwrap().push(format!("{:?}", (items, index, code, real, n, bytes)));
    }
    items.iter().all(|&item| item < 900)
}

#[test]
fn no_input_leaves_its_domain() {
    always_ends_at(bounded_suite(), &[r#"[10, 10, 900], 1, "xx-0", -1.0, 11, [7, 7]"#]);
    assert_eq!(*STRAYS.lock().unwrap(), [""; 0]);
}

#[invariant]
#[ignore = "fails by design"]
fn kept_inside(#[strategy(vec(10..=1000_u32, 3..=3))] items: &[u32]) -> bool {
    items[2] < 900
}

#[invariant]
#[ignore = "fails by design"]
fn let_out(
    #[strategy(vec(10..=1000_u32, 3..=3))]
    #[editable]
    items: &[u32],
) -> bool {
    items.iter().all(|&item| item < 900)
}

#[test]
fn a_strategys_value_is_edited_only_if_the_user_allows_it() {
    always_ends_at(kept_inside_suite(), &["[10, 10, 900]"]);
    always_ends_at(let_out_suite(), &["[900]"]);
}

#[invariant]
#[ignore = "fails by design"]
fn two_bugs(items: &[u8]) -> bool {
    assert!(items.len() < 3, "too long");
    !items.is_empty()
}

#[test]
fn one_bug_does_not_turn_into_a_simpler_one() {
    always_ends_at(two_bugs_suite(), &["[0, 0, 0]", "[]"]);
}

#[derive(Arbitrary, Debug)]
struct Entry {
    key: String,
    values: Vec<i32>,
}

static CALLS: Mutex<Vec<String>> = Mutex::new(Vec::new());

#[invariant]
#[ignore = "fails by design"]
fn logged(entry: &Entry, items: &[i16], #[strategy(0..1000_u32)] n: u32) -> bool {
    CALLS.lock().unwrap().push(format!("{entry:?}, {items:?}, {n}"));
    entry.key.is_empty() || entry.values.len() < 2 || items.iter().all(|&item| item < 100) || n < 10
}

#[test]
fn no_input_is_evaluated_twice() {
    for seed in 0..10 {
        let report = logged_suite().seed(seed).cases(300).run();
        let finding = &report.findings()[0];
        let calls = std::mem::take(&mut *CALLS.lock().unwrap());
        // The first input and the last are run again, to see that they always fail.
        let last = &calls[calls.len() - 1];
        let is_first = |four: &[String]| four.iter().all(|call| *call == four[0] && call != last);
        let start = calls.windows(4).rposition(is_first).unwrap();
        let first = &calls[start];
        let between: Vec<_> =
            calls[start..].iter().filter(|call| *call != first && *call != last).collect();
        assert_eq!(between.len() as u64 + 1, finding.shrink_evaluations());
        assert_eq!(BTreeSet::from_iter(&between).len(), between.len());
        assert_eq!(*last, r#"Entry { key: "a", values: [0, 0] }, [100], 10"#);
    }
}

#[test]
fn a_failure_that_resists_shrinking_ends_at_the_budget() {
    // Nearly any edit changes the checksum, and there are always more edits to try.
    let suite = Suite::builder_with_strategy("checksum", || vec(any::<u64>(), 200))
        .implementation("sum", |items| items.iter().fold(0_u64, |sum, n| sum.rotate_left(7) ^ n))
        .invariant("no_multiple_of_61", |_, sum| sum % 61 != 1);
    let report = suite.build().cases(500).run();
    let finding = &report.findings()[0];
    assert_eq!(finding.kind(), FindingKind::Invariant);
    assert!(finding.shrink_evaluations() <= 10_000);
    assert!(report.to_string().contains("shrinking used up its budget"), "{report}");
}

#[test]
fn the_match3_mutant_shrinks_to_three_cells() {
    for seed in 0..20 {
        let report = match3::resolution::suite().seed(seed).cases(200).run();
        let json: serde_json::Value = serde_json::from_str(&report.to_json()).unwrap();
        let board = &json["mutants"][0]["witnesses"][0]["inputs"][0];
        assert!(board == "[[1], [1], [1]]" || board == "[[1, 1, 1]]", "seed {seed}: {board}");
    }
}

#[derive(Arbitrary, Debug)]
#[allow(dead_code, reason = "only their number matters")]
enum Command {
    Flush,
    Put(u32, String),
}

#[invariant]
#[ignore = "fails by design"]
fn few_commands(commands: &[Command]) -> bool {
    commands.len() <= 128
}

#[test]
fn a_token_holds_no_unread_bytes() {
    let json: serde_json::Value =
        serde_json::from_str(&few_commands_suite().run().to_json()).unwrap();
    let token = json["findings"][0]["token"].as_str().unwrap();
    assert!(token.len() < 129 * 10, "{token}");
}

#[derive(Arbitrary, Debug)]
enum Tree {
    Leaf,
    Node(Box<Tree>, i32, Box<Tree>),
}

impl Tree {
    fn depth_and_sum(&self) -> (usize, i64) {
        let Tree::Node(left, value, right) = self else { return (0, 0) };
        let (left, right) = (left.depth_and_sum(), right.depth_and_sum());
        (1 + left.0.max(right.0), left.1 + i64::from(*value).abs() + right.1)
    }
}

#[invariant]
#[ignore = "fails by design"]
fn shallow(tree: &Tree) -> Result<(), i64> {
    let (depth, sum) = tree.depth_and_sum();
    if depth < 6 { Ok(()) } else { Err(sum) }
}

#[test]
fn a_generator_that_ran_out_of_bytes_does_not_use_up_the_budget() {
    for seed in 0..10 {
        let report = shallow_suite().seed(seed).cases(500).run();
        assert_eq!(inputs(&report)[0].matches(", 0, ").count(), 6, "{report}");
        assert!(!report.to_string().contains("used up its budget"), "{report}");
    }
}

#[invariant]
#[ignore = "fails by design"]
fn associates(a: f64, b: f64, c: f64) -> bool {
    !(a + b + c).is_finite() || (a + b) + c == a + (b + c)
}

#[test]
fn floats_of_a_size_shrink_together() {
    for seed in 0..10 {
        let reached = inputs(&associates_suite().seed(seed).cases(500).run()).concat();
        let is_modest = |text: &str| text.parse::<f64>().unwrap().abs() < 1e20;
        assert!(reached.split(", ").all(is_modest), "seed {seed}: {reached}");
    }
}

/// The only finding of a suite whose bounds let a generated input be long.
#[track_caller]
fn long_finding(suite: Suite, most_runs: u64) -> (String, String) {
    let report = suite.run();
    let ([finding], text) = (report.findings(), report.to_string()) else { panic!("{report}") };
    assert!(finding.shrink_evaluations() <= most_runs && !text.contains("budget"), "{report}");
    (finding.inputs().join(", "), text)
}

#[invariant(cases = 8)]
#[ignore = "fails by design"]
fn fits_a_block(#[len(..=70_000)] bytes: &[u8]) -> bool {
    bytes.len() <= 65_536
}

#[test]
fn a_length_that_matters_is_found_in_a_few_runs_and_printed_in_a_few_words() {
    let (_, text) = long_finding(fits_a_block_suite(), 70);
    assert!(text.contains("bytes = [0; 65537]\n") && text.len() < 1000, "{text}");
}

#[invariant(cases = 100)]
#[ignore = "fails by design"]
fn fits_a_table(#[len(..=3000)] bytes: &[u8], level: u8) -> bool {
    level < 3 || BTreeSet::from_iter(bytes.windows(2)).len() < 1000
}

#[test]
fn bytes_that_must_all_differ_are_not_tried_one_by_one() {
    let (input, _) = long_finding(fits_a_table_suite(), 500);
    assert!(input.ends_with("], 3") && input.matches(',').count() < 1020, "{input}");
}

#[invariant(cases = 100)]
#[ignore = "fails by design"]
fn has_room(#[len(..=900)] text: &str, #[len(text.chars().count())] marks: &[u16]) -> bool {
    text.chars().count() < 400 || marks.iter().all(|&mark| mark < 1000)
}

#[test]
fn long_lists_of_one_length_shrink_together_around_the_item_that_matters() {
    let (input, _) = long_finding(has_room_suite(), 500);
    let marks = input.strip_prefix(&format!("{:?}, ", "a".repeat(400))).expect(&input);
    let marks: Vec<u16> = serde_json::from_str(marks).unwrap();
    assert_eq!(Vec::from_iter(marks.into_iter().filter(|&mark| mark > 0)), [1000]);
}

#[invariant(cases = 20)]
#[ignore = "fails by design"]
fn is_counted(#[len(..=4000)] items: &[u16], #[within(0..=4000)] count: usize) -> bool {
    count != items.len() || items.len() < 500
}

#[test]
fn a_long_list_shrinks_together_with_its_count() {
    let (_, text) = long_finding(is_counted_suite(), 500);
    assert!(text.contains("items = [0; 500]\n") && text.contains("count = 500\n"), "{text}");
}
