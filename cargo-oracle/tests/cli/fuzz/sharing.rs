//! The corpus that `run` and `fuzz` share.

use test_support::{Project, Run, files_in, shared_target};

/// No literal gives the key away. With `BUG` set, the code compares nothing that would.
const LIBRARY: &str = r#"
pub fn opens(key: u64, text: &str) -> bool {
    use std::hint::black_box;
    let secret = black_box(0x1234_5678_u64).pow(2);
    if std::env::var_os("BUG").is_some() {
        return !text.is_empty() && (black_box(key ^ secret) as f64) < 0.5;
    }
    if !text.is_empty() && black_box(key) == secret {
        black_box(text.to_uppercase());
    }
    false
}"#;

#[test]
#[ignore = "it needs cargo-fuzz"]
fn each_starts_from_what_the_other_has_kept() {
    let suite = "#[invariant(cases = 2000)] fn shut(key: u64, text: &str) -> bool { !code::opens(key, text) }";
    let project = Project::new("sharing", LIBRARY, suite);
    let with_bug = |arguments: &[&str]| Run::of(project.oracle_command(arguments).env("BUG", "1"));
    let key = 0x1234_5678_u64.pow(2).to_string();

    project.oracle(&["fuzz", "-j1", "--", "-runs=100000", "-seed=1"]).exits(0);
    with_bug(&["run"]).exits(1).says(&key);

    let mut kept = files_in(&shared_target().join("oracle/corpus"));
    kept.retain(|folder| folder.to_string_lossy().contains("sharing.test-suites"));
    kept.extend(["fuzz/corpus", "oracle-cases"].map(|folder| project.path(folder)));
    kept.iter().for_each(|folder| std::fs::remove_dir_all(folder).unwrap());
    with_bug(&["run"]).exits(0);

    project.oracle(&["run"]).exits(0);
    with_bug(&["fuzz", "-j1", "--", "-runs=0"]).exits(1).says(&key);
}
