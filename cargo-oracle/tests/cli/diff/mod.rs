//! `diff`, in real git repositories.

mod calls;
mod edits;
mod exercised;
mod history;
mod inputs;
mod large;
mod published;

use serde_json::Value;
use test_support::{Project, Run};

/// A package with no dependency on oracle, as it was at the one commit. `manifest` goes on from `[package]`.
pub fn committed(name: &str, manifest: &str, files: &[(&str, &str)]) -> Project {
    let manifest = format!("[package]\nname = \"{name}\"\nedition = \"2021\"\n{manifest}");
    let project = Project::of(&[&[("Cargo.toml", &*manifest)], files].concat());
    if manifest.contains("dependencies") {
        project.lock_dependencies();
    }
    project.commit();
    project
}

/// Compares on fewer cases than by default.
pub fn briefly(project: &Project, cases: u64, arguments: &[&str]) -> Run {
    let mut command = project.oracle_command(&[&["diff"], arguments].concat());
    Run::of(command.env("ORACLE_CASES", cases.to_string()))
}

fn rows(run: &Run, key: &str) -> Vec<Value> {
    run.json()[key].as_array().unwrap().clone()
}

#[track_caller]
pub fn function(run: &Run, name: &str) -> Value {
    let found = rows(run, "functions").into_iter().find(|it| it["name"] == name);
    found.unwrap_or_else(|| panic!("no {name}: {}", run.stdout))
}

/// The code of a function's difference, and what it gave in each version.
#[track_caller]
fn difference(run: &Run, name: &str) -> [String; 3] {
    let function = function(run, name);
    assert_eq!(function["outcome"], "diverged", "{function:#}");
    ["code", "old", "new"].map(|key| function["differences"][0][key].as_str().unwrap().to_owned())
}

fn named(run: &Run, outcome: &str) -> Vec<String> {
    let with_outcome = rows(run, "functions").into_iter().filter(|it| it["outcome"] == outcome);
    with_outcome.map(|it| it["name"].as_str().unwrap().to_owned()).collect()
}

fn unrun(run: &Run) -> Vec<String> {
    rows(run, "unrun").iter().map(|it| it["name"].as_str().unwrap().to_owned()).collect()
}
