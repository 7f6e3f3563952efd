//! A campaign passes only if it checked something, and its corpus holds only what was checked.

use std::fs;

use test_support::{Project, Run};

/// One build serves every case: `MODE` says how it behaves in the fuzz target.
const SUITES: &str = r#"
fn mode(name: &str) -> bool {
    static MODE: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| std::env::var("MODE").unwrap_or_default());
    option_env!("CARGO_BIN_NAME").is_some() && *MODE == name
}
unsafe extern "C" { safe fn _exit(status: i32) -> !; }
#[suite(cases = 50)]
mod half {
    use super::*;
    #[differential(|n: u8| (n >> 1) + u8::from(mode("differ")))]
    fn half(n: u8) -> u8 { if mode("vanish") { _exit(0) } n / 2 }
    #[assume] fn is_small(n: u8) -> bool { n < 200 && !mode("skip") }
    #[waive("large")] fn is_large(n: u8) -> bool { n >= 100 }
}"#;

#[test]
#[ignore = "it needs cargo-fuzz"]
fn a_campaign_says_what_it_checked() {
    let project = Project::new("campaigned", "", SUITES);
    let fuzz = |mode: &str, flags: &[&str]| {
        let arguments = [&["fuzz", "-j1", "--format=json"], flags].concat();
        Run::of(project.oracle_command(&arguments).env("MODE", mode))
    };
    let briefly = ["--time=300ms"];
    fuzz("skip", &briefly).exits(3).says("inputs were skipped or waived");
    assert_eq!(project.files("fuzz/corpus/half").len(), 1, "only the label");

    // The first is what a worker leaves if it is ended while it writes an input.
    let empty = ["fuzz/corpus/half/".to_owned() + &"5e".repeat(20), "fuzz/corpus/half/mine".into()];
    empty.iter().for_each(|path| project.write_bytes(path, &[]));

    let others = "else where; $(x)";
    for n in [7, 150, 250] {
        project.write_bytes(&format!("{others}/{n}"), &[n]);
    }
    let campaign = fuzz("", &["--", "-runs=2000"]).exits(0).json()["campaign"].take();
    assert!(!project.path(&empty[0]).exists());
    fs::remove_file(project.path(&empty[1])).expect("the user's own file is kept");
    let count = |field: &str| campaign[field].as_u64().unwrap();
    assert!(0 < count("checked") && count("checked") < count("executions"), "{campaign}");
    let inputs = project.files("fuzz/corpus/half").into_iter();
    let inputs: Vec<_> = inputs.filter(|(path, _)| !path.ends_with("corpus.json")).collect();
    assert!(!inputs.is_empty() && inputs.iter().all(|(_, bytes)| bytes[0] < 100), "{inputs:?}");

    fs::remove_dir_all(project.path("fuzz/corpus")).unwrap();
    let merged = || fuzz("", &["--merge", others]).exits(0).json()["campaign"]["merged"].take();
    assert!(merged() != 0 && merged() == 0);
    project.write(&format!("{others}/.oracle/corpus.json"), r#"{"version":1,"suite":"other"}"#);
    fuzz("", &["--merge", others]).exits(2).says("is a corpus of `other`");

    fuzz("differ", &briefly).exits(3).says("but not in the suite's test");
    fuzz("", &["--", "-max_length=9"]).exits(2).says("no flag `-max_length=9`");
    let counted = ["--time=1h", "--", "-runs=500", "-verbosity=0"];
    assert_eq!(fuzz("", &counted).exits(0).json()["campaign"]["executions"], 500);
    fuzz("skip", &counted).exits(3).says("inputs were skipped or waived");
    fuzz("vanish", &counted).exits(3).says("named no input");
    project.edit("fuzz/fuzz_targets/half.rs", "suites::half", "nowhere::half");
    fuzz("", &briefly).exits(3).says("did not build").says("nowhere").never_says("RUSTFLAGS");
}
