//! `cargo oracle mutants`: build every mutant in, see that the suites pass, trace what their inputs
//! reach, and then try each mutant on the inputs that reach it.

mod list;

use std::time::Duration;

use clap::Args;
use oracle_core::__cli::{Shard, is_clean};

use crate::cargo::suites::Suite;
use crate::cargo::{self, Scope, Selection, TestBinary, Workspace};
use crate::error::Result;
use crate::fuzz;
use crate::mutation::Scores;
use crate::mutation::Workers;
use crate::mutation::{Plan, SandboxFolder, Traced, cover, try_reached};
use crate::project::changes::Changes;
use crate::project::config::Config;
use crate::project::toml_file::TomlFile;
use crate::report::{Mutation, Output, Report};
use crate::rewrite::catalog::Catalog;
use crate::runner::{discovery, session};
use crate::system::process::stop;
use crate::system::progress;

pub use list::list;

#[derive(Args)]
pub struct Mutants {
    /// Use only the suites with this in their name
    pub filter: Option<String>,
    /// List the mutants without running them
    #[arg(long, conflicts_with_all = ["time", "save"])]
    pub list: bool,
    /// Mutate only the lines that have changed since this git revision
    #[arg(long, value_name = "REV")]
    pub in_diff: Option<String>,
    /// Stop this long after the build, such as 90s or 10m, and report what is known by then
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    pub time: Option<Duration>,
    /// Save a small set of witnesses that catches every mutant that this run caught
    #[arg(long)]
    pub save: bool,
    /// Let the suites and their mutants write anywhere and use the network
    #[arg(long)]
    pub no_sandbox: bool,
    /// Try only the Kth of N shares of the mutants, for `cargo oracle report` to merge
    #[arg(long, value_name = "K/N", conflicts_with = "save", value_parser = crate::report::shard::parse)]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub scope: Scope,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub selection: Selection,
}

impl Mutants {
    /// Whether only part of the code is to be mutated.
    pub fn is_narrowed(&self) -> bool {
        self.in_diff.is_some() || !self.scope.files.is_empty()
    }
}

pub fn run(options: &Mutants, report: &mut Report) -> Result<()> {
    report.mutation = Some(Mutation::default());
    let workspace = Workspace::load(&options.selection)?;
    let config = Config::load(&workspace.root)?.unwrap_or_default();
    progress::say("building the tests with every mutant in them");
    let (binaries, catalog) =
        build_selected(options, &workspace, options.scope.clone(), &mut report.warnings)?;
    options.time.into_iter().for_each(stop::after);
    let mut suites = discovery::find(&binaries, options.filter.as_deref(), report)?;
    if suites.is_empty() {
        return Ok(());
    }
    for suite in &mut suites {
        suite.fuzzed = fuzz::corpus_of(&workspace, suite)?;
    }
    let plan = Plan {
        shard: options.shard,
        is_in_diff: options.in_diff.is_some(),
        is_narrowed: options.is_narrowed(),
        is_all_packages: options.selection.package.is_empty(),
        wants_every_witness: false,
    };
    let mut scores = Scores::new(&catalog, plan);
    let scratch = SandboxFolder::new(!options.no_sandbox, report)?;
    suites.iter_mut().for_each(|suite| suite.sandbox.clone_from(&scratch.sandbox));
    let result = try_all(options, &suites, &scratch, &mut scores, report);
    if scratch.sandbox.is_some()
        && report.suites.iter().any(|suite| suite.verdict() != oracle_core::Verdict::Pass)
    {
        report.warnings.push("the suites ran in a sandbox; if one needs the network, or to write outside TMPDIR, add `--no-sandbox`".into());
    }
    scores.fill_in(&workspace.root, &config, report);
    result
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
    let (binaries, mut catalog) = cargo::mutated(workspace, &scope)?;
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
    scratch: &SandboxFolder,
    scores: &mut Scores,
    report: &mut Report,
) -> Result<()> {
    // The user's files are left alone, so a finding here is printed and not saved. A shard runs
    // every case too, since any of them may be the one to reach its mutants.
    session::run_each(suites, false, None, report)?;
    if report.has_findings() || scores.mutants.is_empty() {
        return Ok(());
    }
    let mut traces = Vec::new();
    for (place, suite) in suites.iter().enumerate() {
        let passed = report.suites.iter().find(|run| run.suite() == suite.id && is_clean(run));
        let Some(run) = passed.cloned() else { continue };
        traces.extend(Traced::new(
            suite,
            &run,
            scratch.trace_file(place),
            scores.catalog.keeps_state,
            report,
        )?);
    }
    scores.begin(&traces, traces.len() == suites.len());

    let jobs = options.selection.jobs();
    try_reached(&traces, jobs, scores, report)?;
    if options.save {
        for traced in &traces {
            let saved = cover::save(Workers { traced, jobs }, scores)?;
            report.mutation.get_or_insert_default().saved.extend(saved);
        }
    }
    Ok(())
}
