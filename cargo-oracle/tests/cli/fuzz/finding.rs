//! What a campaign finds, and that it keeps it.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use serde_json::json;
use test_support::Project;

const FOUR_BUGS: &str = r#"
fn deep(n: u64) -> u64 { if n == 0 { 0 } else { std::hint::black_box(deep(n - 1)) ^ n } }
pub fn low(key: u64) -> u64 {
    use std::hint::black_box;
    if black_box(key) == 0x1111_2222_3333_4444 { return 0 }
    if black_box(key) == 0x5555_6666_7777_8888 { panic!("no") }
    if black_box(key) == 0x1234_5678_9abc_def0 { return deep(key) }
    while black_box(key) == 0x0fed_cba9_8765_4321 { std::thread::park() }
    key & 0xffff
}"#;

/// Whether any process has `text` in its command line.
fn is_running(text: &str) -> bool {
    let mut processes = fs::read_dir("/proc").unwrap().flatten();
    processes
        .any(|it| fs::read_to_string(it.path().join("cmdline")).is_ok_and(|it| it.contains(text)))
}

#[test]
#[ignore = "it needs cargo-fuzz"]
fn it_goes_on_after_each_finding_and_a_kill_loses_none() {
    let suite = r#"#[suite(cases = 50, timeout = "300ms")]
        mod low { #[differential(code::low)] fn low(key: u64) -> u64 { key % 0x10000 } }"#;
    let project = Project::new("killed", FOUR_BUGS, suite);
    project.oracle(&["run"]).exits(0);
    let scratch = tempfile::tempdir().unwrap();
    let mut command = project.oracle_command(&["fuzz", "--time=5m", "-j2"]);
    let mut child = command.env("TMPDIR", scratch.path()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let saved = |line: String| Some(line.split_once("; saved as ")?.1.to_owned());
    let printed: Vec<_> =
        lines.by_ref().inspect(|it| eprintln!("{it}")).filter_map(saved).take(4).collect();
    child.kill().unwrap();
    child.wait().unwrap();
    let workers = project.path("fuzz/corpus").display().to_string();
    assert!(
        (0..600)
            .any(|_| !is_running(&workers) || (thread::sleep(Duration::from_millis(100)), false).1)
    );

    assert!(printed.iter().all(|path| project.path(path).exists()), "{printed:?}");
    let run = project.oracle_json(&["run"]).exits(1).json()["suites"][0].take();
    let findings = run["findings"].as_array().unwrap();
    let mut kinds: Vec<_> = findings.iter().map(|it| it["kind"].as_str().unwrap()).collect();
    kinds.sort_unstable();
    assert_eq!(kinds, ["abort", "divergence", "hang", "panic"]);
    assert_eq!(run["unknown"], json!([]));
}

#[test]
#[ignore = "it needs cargo-fuzz"]
fn saved_values_are_seeds_and_a_library_with_state_is_fuzzed() {
    let library = r#"use oracle_core::prelude::*;
        // Coverage can't see into the hash, so only the saved case leads to the bug.
        fn hash(text: String) -> u64 { text.bytes().fold(0, |sum, byte| sum.wrapping_mul(31) ^ u64::from(byte)) }
        #[invariant(cases = 50)]
        pub fn near(text: &str, pairs: Vec<(i32, Option<f32>)>, last: u8) -> bool {
            let known = format!("{:?}", ("sésame", [(-77_001, Some(0.25)), (5, None)]));
            hash(format!("{:?}", (text, pairs))) != hash(known) || std::hint::black_box(last) == 1
        }

        #[differential(Register::<0>::default, Register::<1>::default, cases = 50)]
        pub trait Store { fn put(&mut self, x: u64); fn get(&self) -> u64; }
        #[derive(Default)] pub struct Register<const SLIP: u64>(u64);
        impl<const SLIP: u64> Store for Register<SLIP> {
            fn put(&mut self, x: u64) { self.0 = if x == 0x1111_2222_3333_4444 { x + SLIP } else { x } }
            fn get(&self) -> u64 { self.0 }
        }"#;
    let project = Project::new("library", library, "");
    project.edit(
        "Cargo.toml",
        "test = false\ndoctest = false\n[dev-dependencies]",
        "[dependencies]",
    );
    let inputs = json!([
        { "name": "text", "value": "sésame" },
        { "name": "pairs", "value": [[-77_001, 0.25], [5, null]] },
        { "name": "last", "value": 1 },
    ]);
    let case = json!({ "version": 1, "inputs": inputs });
    project.write("oracle-cases/library.lib.near/mine.json", &case.to_string());
    project.oracle(&["run"]).exits(0);

    // The wide constant takes 130,000 executions on average, and a busy machine can be unlucky.
    let fuzz = |suite| ["fuzz", suite, "--fail-fast", "--time=5m", "-j1"];
    project.oracle(&fuzz("near")).exits(1).says("\"sésame\"");
    let report = project.oracle_json(&fuzz("store")).exits(1).json();
    let calls = &report["suites"][0]["findings"][0]["inputs"][0];
    assert_eq!(calls.as_str().unwrap().matches('(').count(), 2, "{calls}");
    assert!(report["campaign"]["executions"].as_u64().unwrap() > 0);
}
