//! With the default settings, each suite finds its bug and shrinks it.

use oracle_core::FindingKind::{self, Divergence, Invariant, Panic};
use oracle_core::Suite;
use real_bugs::{collections, numbers, ports, text};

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
    diverges_within(text::jaro_suite(), 9);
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

/// For a bug with several sequences from which no call can be removed, of which a run reaches one.
#[track_caller]
fn fails_within(suite: Suite, kind: FindingKind, calls: usize) {
    let [(found, inputs)] = &findings(suite)[..] else { panic!("expected one finding") };
    assert!(*found == kind && inputs[0].matches('(').count() <= calls, "{found} {inputs:?}");
}

#[test]
fn removing_a_key_breaks_the_heap() {
    fails_within(collections::queue_suite(), Divergence, 12);
}

#[test]
fn removing_a_whole_run_panics() {
    fails_within(collections::bitmap_suite(), Panic, 4);
}

#[test]
fn touching_ranges_have_an_empty_gap() {
    fails_within(collections::ranges_suite(), Divergence, 3);
}

#[test]
fn a_difference_ends_with_the_shorter_set() {
    finds(collections::two_sets_suite(), Divergence, &["[insert(0, 0), difference_count()]"]);
}

#[test]
fn a_tiny_number_is_not_rounded_to_zero() {
    diverges_within(ports::to_fixed_suite(), 26);
}

#[test]
fn a_blank_line_counts_towards_the_margin() {
    diverges_within(ports::dedent_suite(), 8);
}

#[test]
fn popular_letters_are_dropped_differently() {
    diverges_within(ports::matched_length_suite(), 210);
}

#[test]
fn a_dialect_is_waived() {
    let report = ports::split::suite().run();
    report.assert_pass();
    assert!(!report.to_string().contains("no input needed"), "{report}");
}
