//! The ports agree. A bug in any one is caught, and that port is the odd one out.

use std::fs;
use std::path::Path;
use std::process::Command;

/// Runs the suite on a copy of the ports, with one edit to `file`.
fn catches(file: &str, right: &str, wrong: &str, side: &str) {
    let root = tempfile::tempdir().unwrap();
    let ports = root.path().join("ports");
    fs::create_dir(&ports).unwrap();
    for name in ["match3.py", "match3.mjs", "Match3.java"] {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("ports").join(name);
        let source = fs::read_to_string(source).unwrap();
        let source = if name == file { source.replace(right, wrong) } else { source };
        fs::write(ports.join(name), source).unwrap();
    }
    let output = Command::new(env!("CARGO_BIN_EXE_match3-ports"))
        .envs([("CARGO_PKG_NAME", env!("CARGO_PKG_NAME")), ("ORACLE_THREADS", "1")])
        .env("CARGO_MANIFEST_DIR", root.path())
        .env("ORACLE_CASES", "300")
        .output()
        .unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    let is_alone = |line: &str| {
        line.split_once(" -> ")
            .is_some_and(|(sides, _)| sides.contains(side) && !sides.contains(','))
    };
    assert!(!output.status.success() && report.lines().any(is_alone), "{report}");
}

#[test]
fn as_they_are_the_ports_agree() {
    let output = Command::new(env!("CARGO_BIN_EXE_match3-ports")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

#[test]
fn python_wants_a_run_of_four() {
    catches("match3.py", "start >= 3", "start > 3", "match3.py");
}

#[test]
fn javascript_forgets_a_colour() {
    catches("match3.mjs", "[1-3]", "[1-2]", "match3.mjs");
}

#[test]
fn java_counts_a_run_of_five_twice() {
    catches("Match3.java", "size() == 4", "size() >= 4", "Match3.java");
}
