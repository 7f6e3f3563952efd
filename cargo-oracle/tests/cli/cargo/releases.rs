//! A CLI and a library of different releases work together, or say which to update.

use serde_json::{Value, json};
use test_support::{Project, Run, repository};

/// Another release of oracle-core, which says what the variables hold.
const STAND_IN: &str = r#"
use std::io::{Write, stdin, stdout};

pub fn serve() {
    let say = |name| writeln!(stdout(), "\u{1}oracle:{}", std::env::var(name).unwrap()).unwrap();
    say("HELLO");
    if !std::env::var("ORACLE_SERVE").unwrap().ends_with(':') {
        stdin().lines().for_each(|_| say("REPLY"));
    }
}

#[cfg(feature = "switch")]
use oracle_switch::OfAnotherRelease;
"#;

fn set_release(project: &Project, version: &str, protocol: u64) {
    let package = format!("name = \"oracle-core\"\nedition = \"2024\"\nversion = \"{version}\"");
    let manifest = format!("[package]\n{package}\nmetadata.oracle.protocol = {protocol}\n");
    project.write("core/Cargo.toml", &manifest);
    project.cargo(&["update", "--workspace"]).exits(0);
}

fn hello(release: &str, protocol: u64) -> Value {
    let declared = json!({
        "file": "tests/suites.rs", "line": 1, "source": "", "implementations": [], "foreign": [],
        "mutants": [], "items": [], "cases": 1, "seed": 0, "timeout": 1, "allow": [],
    });
    json!({
        "protocol": protocol, "release": release, "suite": "it", "test": "oracle",
        "should_panic": false, "declared": declared,
    })
}

#[test]
fn the_older_of_the_two_is_named() {
    let project = Project::of(&[]);
    let manifest = "[package]\nname = \"mixed\"\nedition = \"2024\"\n[lib]\ntest = false\n";
    project
        .write("Cargo.toml", &format!("{manifest}[dev-dependencies]\noracle-core.path = \"core\""));
    project.write("src/lib.rs", "");
    project.write("tests/suites.rs", "#[test] fn oracle() { oracle_core::serve() }");
    project.write("core/src/lib.rs", STAND_IN);
    set_release(&project, "99.0.0", 2);
    let run = |hello: &dyn ToString, reply: &str| {
        let mut command = project.oracle_command(&["run"]);
        Run::of(command.env("HELLO", hello.to_string()).env("REPLY", reply))
    };
    let pass = std::fs::read_to_string(repository().join("tests/fixtures/v1/report-pass.json"));
    let pass = format!("{{\"answer\": {}}}", pass.unwrap().replace(['\r', '\n'], ""));

    for (release, protocol, cure) in
        [("99.0.0", 99, "update cargo-oracle"), ("0.0.1", 0, "update oracle-core")]
    {
        run(&hello(release, 2), &pass).exits(0).never_says("update");
        run(&hello(release, protocol), &pass).exits(2).says(release).says(cure);

        let mut strange = hello(release, 2);
        strange["declared"]["cases"] = "many".into();
        run(&strange, &pass).exits(3).says("cannot read what a suite of `mixed`").says(cure);
        for reply in [r#"{"error": "a bad request"}"#, r#"{"answer": {"version": 1}}"#, "{"] {
            run(&hello(release, 2), reply).exits(3).says("did not finish").says(cure);
        }
    }
    let same = hello(env!("CARGO_PKG_VERSION"), 2);
    run(&same, "{").exits(3).says("a message is not JSON").never_says("update");
    run(&"{", &pass).exits(3).says("a message is not JSON");
    let mut elsewhere = same;
    elsewhere["test"] = Value::Null;
    run(&elsewhere, &pass).exits(3).says("is not on its test's own thread");

    // These are refused before a build in which the switch would not fit.
    set_release(&project, "99.0.0", 99);
    project.oracle(&["mutants"]).exits(2).says("oracle-core 99.0.0").says("update cargo-oracle");
    set_release(&project, "0.0.1", 0);
    project.oracle(&["mutants"]).exits(2).says("oracle-core 0.0.1").says("update oracle-core");
}
