//! The tests that are no suites, as `cargo test` runs them.

use std::io::Write;
use std::process::Command;
use std::time::Duration;

use oracle_core::__cli::skip_suites;

use crate::cargo::Workspace;
use crate::cargo::suites::Suite;
use crate::error::{Error, Result};
use crate::gate::commands;
use crate::report::Place;
use crate::report::gate::{CommandRun, Status};
use crate::system::process::tool::run_tool;

const TIMEOUT: Duration = Duration::from_secs(30 * 60);

/// The command line for a person, who would run it in the workspace root.
pub fn command_line(workspace: &Workspace) -> String {
    let mut flags = workspace.selection.flags();
    flags.retain(|flag| flag != "--workspace" || workspace.packages.len() > 1);
    ["cargo test".to_owned()].into_iter().chain(flags).collect::<Vec<_>>().join(" ")
}

/// `suites` are those that the gate has run itself.
pub fn run(workspace: &Workspace, suites: &[Suite]) -> Result<CommandRun> {
    run_with(workspace, suites, &[])
}

/// Without what was written for the usual build alone: doctests that may use a default feature, and
/// tests that expect an overflow or a debug assertion to panic.
pub fn run_in_other_build(workspace: &Workspace, suites: &[Suite]) -> Result<CommandRun> {
    let selection = &workspace.selection;
    let lacks_defaults = selection.release || selection.no_default_features;
    let no_doctests = (lacks_defaults && selection.named_targets().is_empty()).then_some("--tests");
    let flags: Vec<_> =
        no_doctests.into_iter().chain(selection.release.then_some("--no-fail-fast")).collect();
    let mut run = run_with(workspace, suites, &flags)?;
    if selection.release && run.verdict == Status::Fail && only_lacks_panics(&run.output) {
        (run.verdict, run.ending) =
            (Status::Pass, "passed, but for tests that expect a panic".into());
    }
    Ok(run)
}

fn only_lacks_panics(output: &str) -> bool {
    let lines =
        |start: &'static str| output.lines().filter_map(move |line| line.strip_prefix(start));
    let failed =
        |summary: &str| summary.split("; ").nth(1)?.strip_suffix(" failed")?.parse::<usize>().ok();
    let counts: Option<Vec<_>> = lines("test result: FAILED.").map(failed).collect();
    // A binary that died has no summary.
    counts.is_some_and(|counts| {
        !counts.is_empty()
            && counts.len() == lines("error: test failed").count()
            && counts.iter().sum::<usize>() == lines("note: test did not panic as expected").count()
    })
}

/// Builds what [`run`] is to run. It is for that to report a failure.
pub fn build(workspace: &Workspace) {
    let _ = run_tool(commands::set_variables(cargo_test(workspace).arg("--no-run")));
}

fn cargo_test(workspace: &Workspace) -> Command {
    let (selection, mut cargo) = (&workspace.selection, workspace.cargo_test());
    cargo.arg("--quiet").arg("--target-dir").arg(&workspace.target_dir);
    cargo.args(selection.named_targets()).args(selection.profile_flags()).env("ORACLE_REPORT", "");
    cargo
}

fn run_with(workspace: &Workspace, suites: &[Suite], flags: &[&str]) -> Result<CommandRun> {
    let unwritten = || Error::io("write a file in", std::env::temp_dir());
    let mut ids = tempfile::NamedTempFile::new().map_err(unwritten())?;
    suites.iter().try_for_each(|it| writeln!(ids, "{} {}", it.id, it.test)).map_err(unwritten())?;

    let mut cargo = cargo_test(workspace);
    skip_suites(cargo.args(flags), ids.path());
    let line = command_line(workspace);
    let place = Place::new("Cargo.toml", 1);
    let mut run = commands::run(&line, &line, place, cargo, TIMEOUT);
    run.is_ordinary_tests = true;
    if let Some(place) = failure(&run.output).filter(|it| workspace.root.join(&it.file).is_file()) {
        run.place = place;
    }
    Ok(run)
}

/// Where the first test that failed did so.
fn failure(output: &str) -> Option<Place> {
    let place = output.split_once("\nfailures:\n")?.1.split_once(" panicked at ")?.1;
    let (file, rest) = place.split_once(".rs:")?;
    let is_inside = !std::path::Path::new(file).has_root();
    Some(Place { file: format!("{file}.rs"), line: rest.split(':').next()?.parse().ok()? })
        .filter(|_| is_inside)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_panic_is_told_from_any_other_failure() {
        let output = "note: test did not panic as expected at a.rs:1:1\n\
            test result: FAILED. 3 passed; 1 failed; 0 ignored\nerror: test failed, to rerun\n";
        assert!(only_lacks_panics(output));
        assert!(!only_lacks_panics(&output.replace("1 failed", "2 failed")));
        assert!(!only_lacks_panics(&format!("{output}error: test failed, to rerun\n")));
        assert!(!only_lacks_panics("error: could not compile"));
    }
}
