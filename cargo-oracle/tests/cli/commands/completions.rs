//! Completing a command line. `.ci/completions.py` presses Tab in each real shell.

use crate::rewrite::library;

#[test]
fn commands_flags_and_values_are_completed() {
    let project = library("2021", "");
    project.write("tests/plain.rs", "");
    project.write("tests/two words.rs", "");
    for (line, expected) in [
        ("cargo oracle c", "check critique clean completions"),
        ("cargo +stable oracle critique k", "keep"),
        ("cargo-oracle critique keep --le", "--lesson"),
        ("cargo oracle run --re", "--release"),
        ("cargo oracle mutants --re", ""),
        ("cargo oracle check --level ", "quick standard thorough"),
        ("cargo oracle run --format=j", "--format=json --format=junit"),
        ("cargo oracle diff --published --al", "--allow-rounding --all --all-features"),
        ("cargo oracle hook --time 1s ", "git claude"),
        ("cargo oracle hook git ", ""),
        ("cargo oracle run -p ", "demo"),
        ("cargo oracle run --test ", "plain"),
        ("cargo oracle fuzz -- -", ""),
        ("cargo oracle accept --reason 'half a", ""),
        ("cargo build --re", ""),
    ] {
        let run = project.oracle(&["complete", "--", line]);
        let words = run.exits(expected.is_empty().into()).stdout.lines();
        let mut words: Vec<_> = words.map(|it| it.split_once('\t').unwrap().0).collect();
        let mut expected: Vec<_> = expected.split_whitespace().collect();
        words.sort();
        expected.sort();
        assert_eq!(words, expected, "{line}");
    }
}
