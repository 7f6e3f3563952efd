//! `--published`, with a folder in place of the registry.

use test_support::Project;

use super::{briefly, function, named};

const SOURCES: &str = "source.crates-io.replace-with = 'ours'\nsource.ours.directory = 'registry'";
const LIBRARY: &str = "pub fn half(n: u8) -> u8 { n / 2 }\npub fn third(n: u8) -> u8 { n / 3 }";

fn manifest(name: &str, version: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '{version}'\nedition = '2021'\n")
}

fn publish(project: &Project, name: &str, version: &str, library: &str) {
    for (file, text) in [
        ("Cargo.toml", &*manifest(name, version)),
        ("src/lib.rs", library),
        (".cargo-checksum.json", r#"{"files": {}}"#),
    ] {
        project.write(&format!("registry/{name}-{version}/{file}"), text);
    }
}

/// It is in no git repository.
fn project(name: &str) -> Project {
    Project::of(&[
        ("Cargo.toml", &manifest(name, "1.1.0")),
        ("src/lib.rs", LIBRARY),
        (".cargo/config.toml", SOURCES),
    ])
}

#[test]
fn the_latest_release_or_a_named_one_is_the_old_version() {
    let project = project("shipped");
    publish(&project, "shipped", "1.0.0", LIBRARY);
    publish(&project, "shipped", "1.1.0", &LIBRARY.replace("n /", "n %"));
    let before = project.files("");
    project.oracle(&["diff", "--published=1.0.0"]).exits(0).says("public at shipped 1.0.0");

    let run = briefly(&project, 100, &["--published", "half", "--format=json"]);
    assert_eq!(named(run.exits(1), "diverged"), ["half"]);
    assert_eq!(run.json()["revision"], "shipped 1.1.0");
    assert_eq!(run.json()["releases"]["shipped"], "1.1.0");
    let replay = function(&run, "half")["replay"].as_str().unwrap().replace('\'', "");
    assert_eq!(replay, "cargo oracle diff --published=1.1.0 half -p shipped");
    assert_eq!(project.files(""), before);
}

#[test]
fn a_missing_release_is_never_a_pass() {
    let project = project("unshipped");
    publish(&project, "sibling", "0.1.0", "");
    let diff = |arguments: &[&str]| project.oracle(&[&["diff"], arguments].concat());
    diff(&[]).exits(2).says("`--published` compares with a release");
    diff(&["--published", "1.0.0"]).exits(2).says("write `--published=1.0.0`");
    diff(&["--published=newest"]).exits(2).says("such as 1.2.0");

    project.append("Cargo.toml", "[workspace]\nmembers = ['sibling']\n");
    project.write("sibling/Cargo.toml", &manifest("sibling", "0.2.0"));
    project.write("sibling/src/lib.rs", "");
    diff(&["--published", "--workspace"]).exits(3).says("no release of `unshipped`");
    diff(&["--published=0.3.0", "-p", "sibling"]).exits(3).says("no release 0.3.0 of `sibling`");

    project.edit("Cargo.toml", "[workspace]", "publish = false\n[workspace]");
    diff(&["--published", "--workspace"]).exits(0).says("`unshipped` has `publish = false`");
    diff(&["--published"]).exits(3).says("no selected package has a release");

    project.append(".cargo/config.toml", "\npatch.crates-io.sibling.path = 'sibling'");
    diff(&["--published", "-p", "sibling"]).exits(3).says("hides the release of `sibling`");
}
