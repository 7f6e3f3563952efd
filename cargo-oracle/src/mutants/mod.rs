//! `cargo oracle mutants`: build every mutant in, see that the suites pass, trace what their inputs
//! reach, and then try each mutant on the inputs that reach it.

mod cover;
mod list;
mod scoring;
mod source_line;
mod traced;
mod workers;

use std::fs;
use std::path::Path;

pub use list::list;
use oracle_core::__cli::counted;
use serde_json::json;

use crate::build::{self, Error, Result, Scope, TestBinary, Workspace};
use crate::catalog::Catalog;
use crate::changes::Changes;
use crate::cli::Mutants;
use crate::config::Config;
use crate::progress::{self, Progress};
use crate::report::{Mutation, Report};
use crate::sandbox::Sandbox;
use crate::session::run_suite;
use crate::suites::{self, Suite};
use crate::toml_file::TomlFile;
use crate::{fuzz, run, stop};
use scoring::{Board, Trial};
use traced::Traced;
use workers::Workers;

pub fn run(options: &Mutants, report: &mut Report) -> Result<()> {
    report.mutation = Some(Mutation::default());
    let workspace = Workspace::load(&options.selection)?;
    let config = Config::load(&workspace.root)?.unwrap_or_default();
    progress::say("building the tests with every mutant in them");
    let (binaries, catalog) =
        build_selected(options, &workspace, options.scope.clone(), &mut report.warnings)?;
    options.time.into_iter().for_each(stop::after);
    let mut suites = suites::find(&binaries, options.filter.as_deref(), report)?;
    if suites.is_empty() {
        return Ok(());
    }
    for suite in &mut suites {
        suite.fuzzed = fuzz::corpus_of(&workspace, suite)?;
    }
    let mut board = Board::new(&catalog, options);
    let scratch =
        tempfile::tempdir().map_err(Error::io("create a folder in", std::env::temp_dir()))?;
    let sandbox = sandbox(options, scratch.path(), report)?;
    suites.iter_mut().for_each(|suite| suite.sandbox.clone_from(&sandbox));
    let result = try_all(options, &suites, scratch.path(), &mut board, report);
    if sandbox.is_some()
        && report.suites.iter().any(|suite| suite.verdict() != oracle_core::Verdict::Pass)
    {
        report.warnings.push("the suites ran in a sandbox; if one needs the network, or to write outside TMPDIR, add `--no-sandbox`".into());
    }
    board.fill_in(&config, report);
    result
}

/// A planted bug may delete the wrong file.
fn sandbox(options: &Mutants, scratch: &Path, report: &mut Report) -> Result<Option<Sandbox>> {
    if options.no_sandbox {
        return Ok(None);
    }
    if let Some(why) = Sandbox::obstacle() {
        report.warnings.push(format!("the mutants ran with no sandbox, since {why}"));
        return Ok(None);
    }
    let temporary = scratch.join("tmp");
    fs::create_dir(&temporary).map_err(Error::io("create", &temporary))?;
    Ok(Some(Sandbox::new(vec![temporary, scratch.to_owned()])))
}

/// The catalog has only the mutants that were asked for.
fn build_selected(
    options: &Mutants,
    workspace: &Workspace,
    mut scope: Scope,
    warnings: &mut Vec<String>,
) -> Result<(Vec<TestBinary>, Catalog)> {
    let changes = options
        .in_diff
        .as_ref()
        .map(|revision| Changes::since(revision, &workspace.root))
        .transpose()?;
    if let (Some(changes), true) = (&changes, scope.files.is_empty()) {
        scope.files = changes.files().map(|path| path.to_string_lossy().into_owned()).collect();
    }
    let (binaries, mut catalog) = build::mutated(workspace, &scope)?;
    for pattern in &options.scope.files {
        let filter = Scope { files: vec![pattern.clone()], ..Scope::default() }.filter()?;
        if !catalog.mutants.iter().any(|mutant| filter.admits(&mutant.file, &mutant.path)) {
            warnings.push(format!("`--file {pattern}` matches no file with a mutant in it"));
        }
    }
    if let Some(changes) = changes {
        let bare = changes.without(&catalog.mutants, &workspace.root);
        if !bare.is_empty() {
            let places = oracle_core::__cli::shortened(&bare.join(", "), 600);
            warnings.push(format!(
                "these changed lines have no mutant, so nothing is known of them: {places}"
            ));
        }
        catalog.mutants.retain(|mutant| changes.touch(&mutant.path, mutant.line, mutant.end_line));
    }
    Ok((binaries, catalog))
}

fn try_all(
    options: &Mutants,
    suites: &[Suite],
    scratch: &Path,
    board: &mut Board,
    report: &mut Report,
) -> Result<()> {
    // The user's files are left alone, so a finding here is printed and not saved. A shard runs
    // every case too, since any of them may be the one to reach its mutants.
    run::run_each(suites, false, None, report)?;
    if report.has_findings() || board.mutants.is_empty() {
        return Ok(());
    }
    let mut traces = Vec::new();
    for (place, suite) in suites.iter().enumerate() {
        traces.extend(Traced::new(
            suite,
            scratch.join(place.to_string()),
            board.catalog.keeps_state,
            report,
        )?);
    }
    board.begin(&traces, traces.len() == suites.len());

    let jobs = options.selection.jobs();
    let progress = Progress::new(traces.iter().map(|traced| board.reached_by(traced).len()).sum());
    for traced in &traces {
        let reached = board.reached_by(traced);
        progress.begin(&format!(
            "trying {} on {}",
            counted(reached.len() as u64, "mutant"),
            traced.suite.id
        ));
        let request = |place: usize| {
            let (mutant, wants_witness) =
                (&board.mutants[reached[place]], board.wants_witness(reached[place]));
            json!({ "job": "mutant", "switch": mutant.switch, "row": traced.row(mutant.probe), "sides": traced.sides(mutant.probe), "witness": wants_witness })
        };
        let (replies, result) =
            Workers { traced, jobs }.ask_all(reached.len(), &request, &|| progress.step());
        let mut failure = None;
        for (&mutant, reply) in reached.iter().zip(replies) {
            let Some(trial) = reply.map(|reply| Trial::of(&traced.suite.id, reply)).transpose()?
            else {
                continue;
            };
            failure = failure.or(trial.failure.clone());
            board.add(mutant, trial);
        }
        if let Some(token) = failure {
            add_real_failure(traced, &token, report);
        }
        result?;
    }
    drop(progress);
    if options.save {
        for traced in &traces {
            let saved = cover::save(Workers { traced, jobs }, board)?;
            report.mutation.get_or_insert_default().saved.extend(saved);
        }
    }
    Ok(())
}

/// The search for a witness goes beyond the suite's own inputs, and may come on a real bug. In a
/// fresh process that is told from what a mutant left behind.
fn add_real_failure(traced: &Traced, token: &str, report: &mut Report) {
    match run_suite(traced.suite, json!({ "saves": false }), &[("ORACLE_REPLAY", token)], report) {
        Ok(replay) => report.suites.extend(replay.filter(|replay| !replay.findings().is_empty())),
        Err(_) => report.unknown(
            "the unmutated code failed on an input, which could not be run again",
            format!("cargo oracle replay {token}"),
        ),
    }
}
