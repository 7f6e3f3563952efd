//! What is done with a fuzzer's files, none of which needs cargo-fuzz.

use std::fs;

use test_support::{Project, Run, repository};

const LIBRARY: &str = "
pub fn size(key: u64, bytes: &[u8]) -> usize {
    if key == 0x1122_3344_5566_7788 { bytes.len() + 3 } else { bytes.len() }
}";

const SUITES: &str = "
#[differential(code::size, cases = 50)]
fn size(key: u64, bytes: &[u8]) -> usize { bytes.len() + 3 * usize::from(key == 0x1122_3344_5566_7788) }
#[invariant] fn other(n: u8) -> bool { n / 2 <= n }";

/// With a target as a user would write it, and an input that has the key.
fn with_input(name: &str, path: &str) -> Project {
    let project = Project::new(name, LIBRARY, SUITES);
    project.write("fuzz/Cargo.toml", "[[bin]]\nname = \"mine\"\npath = \"mine.rs\"");
    project.write("fuzz/mine.rs", "oracle_core::fuzz_target!(suites::size_suite());");
    let input = b"\x88\x77\x66\x55\x44\x33\x22\x11\xf7\x1f\xa5\x1e\xff\xff\xff\xffsome bytes";
    project.write_bytes(path, input);
    project
}

#[test]
fn one_command_shrinks_and_saves_an_artifact() {
    let artifact = "fuzz/artifacts/mine/crash-1";
    let project = with_input("artifact", artifact);
    project.oracle(&["replay", artifact]).exits(0).says("was read as an input");
    project.edit("src/lib.rs", "+ 3", "+ 2");
    project.cargo(&["test"]).exits(0);
    let report = project.oracle_json(&["replay", artifact]).exits(1).json();
    let inputs = &report["suites"][0]["findings"][0]["inputs"];
    assert_eq!(*inputs, serde_json::json!(["1234605616436508552", "[]"]));
    project.cargo(&["test"]).exits(101).says("in the saved case");

    fs::copy(project.path(artifact), project.path("crash-2")).unwrap();
    project.oracle(&["replay", "crash-2"]).exits(2).says("one suite");
    project.oracle(&["replay", "crash-2", "size"]).exits(1);
}

#[test]
fn a_payload_shrinks_together_with_its_stated_length() {
    let example =
        |file| fs::read_to_string(repository().join("examples/magic").join(file)).unwrap();
    let suites = example("tests/suites.rs").replace("//!", "//").replace("magic::", "code::");
    let project = Project::new("payloads", &example("src/lib.rs"), &suites);
    let magic = 0x9e37_79b9_7f4a_7c15_u64.to_le_bytes();
    let packet = [&magic[..], &[23, 0, 0, 0], &[1, 9].repeat(23)].concat();
    let line = format!("ORACLE1 103:{}", "xyz".repeat(33) + "abcd").into_bytes();
    let file = [&b"\x89ORC\r\n\x1a\n\x2c\x01"[..], &[7; 300]].concat();
    for (suite, bytes, minimum) in [
        ("packet", packet, "length: 4, payload: [0, 0, 0, 0] }\n"),
        ("line", line, "\"ORACLE1 4:aaaa\"\n"),
        ("file", file, "26, 10, 4, 0, 0, 0, 0, 0]\n"),
    ] {
        project.write_bytes("input", &[&[0xff; 4], &bytes[..]].concat());
        project.oracle(&["replay", "input", suite]).exits(1).says(minimum);
    }
}

#[test]
fn mutants_are_tried_on_the_corpus() {
    let project = with_input("corpus", "fuzz/corpus/mine/1");
    let run = project.oracle_json(&["mutants", "size"]);
    assert_eq!(run.mutant("bytes.len() + 4")["outcome"], "caught");
    assert_eq!(run.json()["suites"][0]["inputs"]["fuzzed"], 1);
    fs::remove_dir_all(project.path("fuzz/corpus")).unwrap();
    let run = project.oracle_json(&["mutants", "size"]);
    assert_eq!(run.mutant("bytes.len() + 4")["outcome"], "unreached");
}

#[test]
fn bytes_of_version_1_keep_their_meaning_and_any_bytes_have_one() {
    let suites = r#"
        #[derive(Arbitrary, Debug)] struct Id(u16);
        #[invariant]
        fn layout(n: i32, text: &str, items: Vec<Option<u8>>, x: f64, id: &Id) -> bool {
            format!("{n} {text} {items:?} {x} {}", id.0) != "-2 hé [Some(7), None] 1.5 4660"
        }
        #[derive(Arbitrary, Debug)] enum Tree { Node(Box<Tree>, Box<Tree>), Leaf }
        #[invariant]
        fn any(
            #[strategy(prop::collection::vec(prop_oneof![0..10u8, 20..30u8], 0..50))] items: &[u8],
            #[matching("(a+|[0-9]*)*z")] text: &str,
            _nested: &[Vec<String>],
            _tree: &Tree,
        ) -> bool { items.len() < 50 && text.ends_with('z') }"#;
    let project = Project::new("layout", "", suites);
    let frozen = repository().join("tests/fixtures/v1/corpus/input");
    project.oracle(&["replay", frozen.to_str().unwrap(), "layout"]).exits(1).says("Id(4660)");
    for part in [&[][..], &[0; 1024], &[0xff; 1024]] {
        project.write_bytes("input", &[part; 4].join(&b"\xf7\x1f\xa5\x1e"[..]));
        project.oracle(&["replay", "input", "layout"]).exits(0);
        let report = project.oracle_json(&["replay", "input", "any"]).json();
        let (suite, is_skipped) =
            (&report["suites"][0], report["suites"][0]["inputs"]["skipped"] == 1);
        assert!(suite["verdict"] == "pass" || is_skipped, "{report:#}");
    }
}

#[test]
fn without_cargo_fuzz_it_says_how_to_install_it() {
    let project = Project::new("uninstalled", LIBRARY, SUITES);
    let mut command = project.oracle_command(&["fuzz", "size"]);
    // An alias hides the real one, wherever that is installed.
    let run = Run::of(command.env("CARGO_ALIAS_FUZZ", "no-such-command"));
    run.exits(3).says("cargo install --locked cargo-fuzz");
    assert!(!project.path("fuzz").exists());
}
