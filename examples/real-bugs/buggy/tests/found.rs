//! With the default settings, each suite finds its bug and shrinks it.

use oracle_core::FindingKind::{self, Divergence, Invariant, Panic};
use oracle_core::Suite;
use real_bugs::{collections, numbers, text};

fn findings(suite: Suite) -> Vec<(FindingKind, Vec<String>)> {
    let report = suite.run();
    println!("{report}");
    let texts = |inputs: Vec<&str>| inputs.iter().map(|text| text.replace('"', "")).collect();
    report.findings().iter().map(|found| (found.kind(), texts(found.inputs()))).collect()
}

#[track_caller]
fn finds(suite: Suite, kind: FindingKind, inputs: &[&str]) {
    let findings = findings(suite);
    assert!(findings.iter().any(|found| found.0 == kind && found.1 == inputs), "{findings:?}");
}

/// For a bug with many inputs that no one edit makes smaller, of which a run reaches one.
#[track_caller]
fn diverges_within(suite: Suite, characters: usize) {
    let [(Divergence, inputs)] = &findings(suite)[..] else { panic!("expected one divergence") };
    assert!(inputs.concat().len() <= characters, "{inputs:?}");
}

#[test]
fn jaro_miscounts_transpositions() {
    diverges_within(text::jaro_suite(), 12);
}

#[test]
fn jaro_of_one_equal_letter_is_zero() {
    finds(text::jaro_is_one_for_equal_strings_suite(), Invariant, &["a", "a"]);
}

#[test]
fn a_star_does_not_backtrack() {
    diverges_within(text::glob_suite(), 7);
}

#[test]
fn lcm_of_zeros_panics() {
    finds(numbers::lcm_times_gcd_suite(), Panic, &["0", "0"]);
}

#[test]
fn signed_bytes_lose_the_sign() {
    finds(numbers::signed_bytes_round_trip_suite(), Invariant, &["128"]);
}

#[test]
fn truncating_loses_a_digit() {
    finds(numbers::truncate_suite(), Divergence, &["10", "10", "9"]);
}

#[test]
fn a_size_is_parsed_through_a_float() {
    finds(numbers::bytes_parse_exactly_suite(), Invariant, &["9007199254740993"]);
}

#[test]
fn the_lcs_diff_has_two_bugs() {
    finds(text::a_diff_applies_suite(), Invariant, &["", "a"]);
    finds(text::a_diff_applies_suite(), Panic, &["a", "aa"]);
}

/// The bug is in the SIMD code, so other processors must pass.
#[test]
fn restricted_damerau_is_too_high() {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if is_x86_feature_detected!("sse4.1") {
        return diverges_within(text::restricted_damerau_suite(), 5);
    }
    text::restricted_damerau_suite().run().assert_pass();
}

#[test]
fn removing_from_a_heap_does_not_sift_up() {
    let [(Divergence, inputs)] = &findings(collections::queue_suite())[..] else {
        panic!("expected one divergence")
    };
    assert!(inputs[0].contains("remove(") && inputs[0].matches('(').count() <= 12, "{inputs:?}");
}

#[test]
fn removing_a_whole_run_panics() {
    finds(
        collections::bitmap_suite(),
        Panic,
        &["[insert_range(0, 3), remove(1), remove_smallest(1), items()]"],
    );
}

#[test]
fn touching_ranges_have_an_empty_gap() {
    finds(
        collections::ranges_suite(),
        Divergence,
        &["[insert(0, 1, 0), insert(1, 2, 1), gaps(0, 2)]"],
    );
}

#[test]
fn a_difference_ends_with_the_shorter_set() {
    finds(collections::two_sets_suite(), Divergence, &["[insert(0, 0), difference_count()]"]);
}
