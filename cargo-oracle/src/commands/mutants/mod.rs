//! `cargo oracle mutants`: build every mutant in, see that the suites and the tests pass, trace what
//! they reach, and then try each mutant on the inputs and the tests that reach it.

mod list;

use std::cell::LazyCell;
use std::time::{Duration, Instant};

use clap::Args;
use oracle_core::__cli::Shard;

use crate::cargo::suites::Suite;
use crate::cargo::{MutatedBuild, Scope, Selection, Workspace};
use crate::error::Result;
use crate::fuzz;
use crate::mutation::ordinary::Inventory;
use crate::mutation::{Plan, Traced, Tracer, Trials, guided, save};
use crate::project::changes::Changes;
use crate::project::config::Config;
use crate::project::toml_file::TomlFile;
use crate::report::{Mutation, OutputFlags, Report};
use crate::rewrite::catalog::Catalog;
use crate::runner::{discovery, session};
use crate::survivors::Stages;
use crate::system::process::stop;
use crate::system::progress;

pub use list::list;

/// Builds apart and the search may always take this long between them.
const EXTRA: Duration = Duration::from_secs(60);

const HELP: &str = "\
A mutant is your code with one small bug planted in it, such as `<` changed to `<=`. If the tests
still pass, they have a hole. Unit tests, integration tests, doctests and suites all count. Your
source files are not edited.

Examples:
  cargo oracle mutants                  Find the holes in the tests
  cargo oracle mutants --in-diff main   The same, for the lines that you have changed
  cargo oracle mutants --write-tests    Also write tests that close the holes";

#[derive(Args)]
#[command(after_help = HELP)]
pub struct Mutants {
    /// Use only the suites and tests with this in their name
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
    /// Save the suites' inputs that caught mutants, so that `cargo test` runs them first
    #[arg(long)]
    pub save: bool,
    /// Let the suites, the tests and their mutants write anywhere and use the network
    #[arg(long)]
    pub no_sandbox: bool,
    /// Skip the extra build that uses coverage to find more inputs for the suites
    #[arg(long)]
    pub no_guidance: bool,
    /// Use only the suites, and leave out #[test] functions and doctests
    #[arg(long)]
    pub no_ordinary_tests: bool,
    /// Do not look for a call that exposes each mutant that the tests let through
    #[arg(long)]
    pub no_search: bool,
    /// Write tests for the mutants that got through, in a new file under tests/
    #[arg(long, conflicts_with_all = ["list", "no_search", "shard"])]
    pub write_tests: bool,
    /// Run only part K of N, on one of N machines; `cargo oracle report` merges the parts
    #[arg(long, value_name = "K/N", conflicts_with = "save", value_parser = crate::report::shard::parse)]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub scope: Scope,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub selection: Selection,
}

impl Mutants {
    /// Whether only part of the code is to be mutated.
    pub fn is_narrowed(&self) -> bool {
        self.in_diff.is_some() || !self.scope.files.is_empty()
    }

    fn scope(&self) -> Scope {
        let has_ordinary_tests = !self.no_ordinary_tests;
        // A change has few mutants, so the build is most of the wait.
        let builds_fast = self.in_diff.is_some();
        Scope {
            has_ordinary_tests,
            without_suites: has_ordinary_tests,
            builds_fast,
            ..self.scope.clone()
        }
    }
}

pub fn run(options: &Mutants, report: &mut Report) -> Result<()> {
    report.mutation = Some(Mutation::default());
    let began = Instant::now();
    let workspace = Workspace::open(&options.selection)?;
    let config = Config::load(&workspace.root)?.unwrap_or_default();
    progress::say("building the tests with every mutant in them");
    let mut build = build_selected(options, &workspace, options.scope(), &mut report.warnings)?;
    let filter = options.filter.as_deref();
    let inventory = match options.no_ordinary_tests {
        true => Inventory::default(),
        false => Inventory::take(&workspace, &mut build, filter.unwrap_or_default())?,
    };
    let MutatedBuild { mut binaries, catalog, temporary, lock, .. } = build;
    drop(lock);
    let holders = workspace.suite_holders()?;
    binaries.retain(|binary| holders.iter().any(|it| *it.name == binary.package));
    let (mut suites, others) = discovery::find_any(&binaries, filter, report)?;
    let writes_the_first = options.write_tests && suites.is_empty() && filter.is_none();
    let has_tests = !inventory.tests.is_empty() || (writes_the_first && !options.no_ordinary_tests);
    if suites.is_empty() && !has_tests {
        if options.no_ordinary_tests || !others.is_empty() {
            discovery::note_if_none(&suites, &others, filter, report);
        } else if let Some(filter) = filter {
            report.unknown(
                format!("no suite or test has `{filter}` in its name"),
                "see `cargo test -- --list`",
            );
        } else {
            report.unknown(
                "no suite was found, and no test",
                "add a `#[test]`, have `--write-tests` write some, or select another package",
            );
        }
        return Ok(());
    }
    let instrumented = match options.no_guidance || catalog.mutants.is_empty() {
        true => Vec::new(),
        false => guided::build(&workspace, &suites, &mut report.warnings)?,
    };
    options.time.into_iter().for_each(stop::after);
    let built = Instant::now();
    let tracer = Tracer::new(&catalog, options.selection.jobs(), !options.no_sandbox, report)?;
    for suite in &mut suites {
        suite.fuzzed = fuzz::corpus_of(&workspace, suite)?;
        suite.sandbox.clone_from(&tracer.sandbox);
    }
    let _kept = guided::make_room(&mut suites)?;
    let twins =
        guided::like(discovery::find(&instrumented, filter, &mut Report::default())?, &suites);
    let mut traces = Vec::new();
    let result = trace_all(&suites, &twins, &catalog, &tracer, report).map(|all| traces = all);
    let plan = Plan {
        shard: options.shard,
        is_in_diff: options.in_diff.is_some(),
        is_narrowed: options.is_narrowed(),
        is_all_packages: options.selection.package.is_empty(),
        is_all_traced: traces.len() == suites.len(),
        has_tests,
        // What a filter leaves out may well run it.
        must_run: filter.is_none(),
        ..Plan::default()
    };
    let mut trials = Trials::new(&catalog, &traces, plan);
    let result = result.and_then(|()| {
        trials.run(report)?;
        // Unless more is asked for, the last two stages take as long as all that went before them.
        let extra = LazyCell::new(|| {
            let left = options.time.map(|time| time.saturating_sub(built.elapsed()));
            (Instant::now(), left.unwrap_or(began.elapsed().max(EXTRA)))
        });
        let is_limited = options.time.is_none() && !options.write_tests;
        let stages = Stages {
            workspace: &workspace,
            catalog: &catalog,
            scope: &options.scope(),
            inventory: &inventory,
            temporary: &temporary,
            confines: tracer.sandbox.is_some(),
            has_tests,
            writes_tests: options.write_tests,
            // Nothing would tell whether the tests of a filter have anything to do with such a mutant.
            builds_apart: &|_| filter.is_none(),
            searches_for: &|_| !options.no_search,
            deadline_to_build: &|| extra.0 + extra.1 / 2,
            deadline_to_search: &|| is_limited.then(|| extra.0 + extra.1),
        };
        stages.run(&mut trials, report)?;
        let saves = options.save && !report.has_findings();
        for traced in traces.iter().filter(|_| saves) {
            report.mutation.get_or_insert_default().saved.extend(save::witnesses(traced, &trials)?);
        }
        Ok(())
    });
    if tracer.sandbox.is_some() && report.suites.iter().any(|suite| !suite.has_passed()) {
        report.warnings.push("the suites ran in a sandbox; if one needs the network, or to write outside TMPDIR, add `--no-sandbox`".into());
    }
    report.mutation.get_or_insert_default().unmutated = trials.unmutated();
    trials.score(&workspace.root, &config, report);
    result
}

/// The catalog has only the mutants that were asked for.
fn build_selected(
    options: &Mutants,
    workspace: &Workspace,
    mut scope: Scope,
    warnings: &mut Vec<String>,
) -> Result<MutatedBuild> {
    let changes = options
        .in_diff
        .as_ref()
        .map(|revision| Changes::since(revision, &workspace.root))
        .transpose()?;
    if let (Some(changes), true) = (&changes, scope.files.is_empty()) {
        scope.files = changes.files().map(|path| path.to_string_lossy().into_owned()).collect();
    }
    let mut build = MutatedBuild::new(workspace, &scope)?;
    let catalog = &mut build.catalog;
    for pattern in &options.scope.files {
        let filter = Scope { files: vec![pattern.clone()], ..Scope::default() }.filter()?;
        if !catalog.all_mutants().any(|mutant| filter.admits(&mutant.file, &mutant.path)) {
            warnings.push(format!("`--file {pattern}` matches no file with a mutant in it"));
        }
    }
    if let Some(changes) = changes {
        let bare = changes.without(&Vec::from_iter(catalog.all_mutants()), &workspace.root);
        if !bare.is_empty() {
            let places = oracle_core::__cli::shortened(&bare.join(", "), 600);
            warnings.push(format!(
                "these changed lines have no mutant, so nothing is known of them: {places}"
            ));
        }
        for mutants in [&mut catalog.mutants, &mut catalog.apart] {
            mutants.retain(|mutant| changes.touch(&mutant.path, mutant.line, mutant.end_line));
        }
        catalog.items.retain(|item| changes.touch(&item.path, item.line, item.end_line));
    }
    Ok(build)
}

/// Those of the suites that pass, or none if any has a finding. `twins` are those of the guided build.
fn trace_all<'a>(
    suites: &'a [Suite],
    twins: &[Suite],
    catalog: &Catalog,
    tracer: &Tracer,
    report: &mut Report,
) -> Result<Vec<Traced<'a>>> {
    // The user's files are left alone, so a finding here is printed and not saved. A shard runs
    // every case too, since any of them may be the one to reach its mutants.
    session::run_each(suites, false, None, report)?;
    guided::search(twins, false, report)?;
    let mut traces = Vec::new();
    if report.has_findings() || catalog.mutants.is_empty() {
        return Ok(traces);
    }
    for suite in suites {
        let passed = report.suites.iter().find(|run| run.suite() == suite.id && run.is_clean());
        let Some(run) = passed.cloned() else { continue };
        traces.extend(tracer.trace(suite, &run, report)?);
    }
    Ok(traces)
}
