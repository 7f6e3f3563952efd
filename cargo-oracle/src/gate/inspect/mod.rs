//! What `check` and `approve` both do: build, survey the verifier, run it, and hold it to the lock.

mod draft;
mod mutants;
mod ordinary;
mod settled;
mod suites;

use super::baseline::Baseline;
use super::conditional::Conditional;
use super::lock::history::History;
use super::runs::{Runs, suites_in};
use super::survey::Code;
use super::{omissions, recall};
use crate::cargo::suites::Suite;
use crate::cargo::{MutatedBuild, Scope, is_large, package_root};
use crate::error::{Error, Result};
use crate::mutation::ordinary::Inventory;
use crate::mutation::{Tracer, guided};
use crate::project::config::Level;
use crate::report::Report;
use crate::report::gate::Status;
use crate::report::shard::share_of;
use crate::rewrite::catalog::Catalog;
use crate::runner::session;
use crate::system::process::{children, parallel};
use crate::system::progress;
use ordinary::Tests;
use suites::SurveyedSuites;

pub use draft::{Draft, Purpose};

/// However it ends, `draft` has what was seen by then.
pub fn inspect(
    runs: &Runs,
    purpose: Purpose,
    draft: &mut Draft,
    report: &mut Report,
) -> Result<()> {
    let (baseline, is_check) = (runs.baseline, purpose == Purpose::Check);
    show_directive(baseline, &[], report);
    omissions::of_protected(baseline, &draft.lock, report);
    progress::say("building the tests with every mutant in them");
    // Optimising pays where suites are to try every mutant.
    let tries_all = !is_check && (draft.is_fresh || baseline.lock.is_none());
    let builds_fast = runs.level == Level::Quick
        && (!tries_all || baseline.workspace.suite_holders()?.is_empty());
    let runs_tests = !baseline.config.gate.no_ordinary_tests;
    // An earlier release mutated only what suites link, so all other code would seem to be new.
    let tries_tests = runs_tests && (!is_check || baseline.lock.iter().any(|it| it.code.is_some()));
    let scope = Scope {
        builds_fast,
        has_ordinary_tests: tries_tests,
        without_suites: tries_tests,
        ..baseline.scope()
    };
    let workspace = &baseline.workspace;
    let build = MutatedBuild::new(workspace, &scope)?;
    // To survey a large crate and build its doctests takes seconds, and only one core.
    let builds_ahead = is_check
        && runs_tests
        && baseline.filter.is_none()
        && share_of(runs.shard, [()]).next().is_some()
        && workspace.selection.jobs() > 1
        && workspace.selected().iter().any(|it| is_large(&package_root(it)));
    let build_tests = || builds_ahead.then(|| super::ordinary::build(workspace));
    parallel::join(build_tests, || inspect_built(runs, purpose, (build, scope), draft, report)).1
}

fn inspect_built(
    runs: &Runs,
    purpose: Purpose,
    (mut build, scope): (MutatedBuild, Scope),
    draft: &mut Draft,
    report: &mut Report,
) -> Result<()> {
    let (baseline, is_check) = (runs.baseline, purpose == Purpose::Check);
    let (runs_tests, tries_tests) =
        (!baseline.config.gate.no_ordinary_tests, scope.has_ordinary_tests);
    let catalog = std::mem::take(&mut build.catalog);
    if runs_tests {
        draft.has_tests = super::ordinary::hold(
            baseline,
            runs.tree,
            &catalog.compiled,
            (&mut draft.lock, &mut draft.differences),
            report,
        )?;
    }
    if is_check && draft.has_tests {
        omissions::of_unlocked_tests(baseline, report);
    }
    let code = Code::read(baseline, &catalog)?;
    draft.lock.code = Some(code.digests());
    let history = baseline
        .lock
        .as_ref()
        .map(|old| History::new(old, &catalog, code.unchanged(old, &draft.lock, &catalog)));
    let mut tests = Tests { temporary: build.temporary.clone(), scope, ..Tests::default() };
    if tries_tests && draft.has_tests && mutants::are_due(runs, purpose, &catalog, history.as_ref())
    {
        tests.inventory = Inventory::take(&baseline.workspace, &mut build, "")?;
    }
    let binaries = std::mem::take(&mut build.binaries);
    drop(build);
    omissions::of_targets(baseline, &binaries, report)?;
    let mut suites = suites_in(binaries, baseline, draft.has_tests, report)?;
    let _kept = guided::make_room(&mut suites)?;
    show_directive(baseline, &suites, report);

    let surveyed = SurveyedSuites::read(baseline, purpose, &suites, &catalog, draft, report)?;
    let is_narrowed = surveyed.is_narrowed;
    if (tests.exist() || !suites.is_empty()) && !is_narrowed {
        omissions::of_files(baseline, &catalog, report);
    }
    match purpose {
        Purpose::Approve => {
            session::run_each(&suites, true, None, report)?;
            if !baseline.config.gate.no_guidance {
                let binaries = guided::build(&baseline.workspace, &suites, &mut report.warnings)?;
                let found = suites_in(binaries, baseline, false, &mut Report::default())?;
                guided::search(&guided::like(found, &suites), true, report)?;
            }
        }
        Purpose::Check => runs.all(&suites, report)?,
    }
    let is_first_share = share_of(runs.shard, [()]).next().is_some();
    if is_check && runs_tests && is_first_share && !is_narrowed {
        let run = super::ordinary::run(&baseline.workspace, &suites)?;
        tests.have_failed = run.verdict != Status::Pass;
        report.gate.get_or_insert_default().commands.push(run);
    }
    if !(is_check && report.has_findings()) {
        let subjects = mutants::Subjects { catalog: &catalog, history, tests: &tests };
        measure(runs, &suites, surveyed, &subjects, draft, report)?;
    }
    // They may hold the lock that another build needs.
    drop(tests);

    if is_narrowed {
        draft.lock.build = baseline.lock.as_ref().and_then(|old| old.build.clone());
        draft.lock.code = baseline.lock.as_ref().and_then(|old| old.code.clone());
    } else if is_first_share {
        other_builds(&Runs { shard: None, ..*runs }, purpose, &suites, &catalog, draft, report)?;
    }
    if children::interrupted() { Err(Error::Interrupted) } else { Ok(()) }
}

fn show_directive(baseline: &Baseline, suites: &[Suite], report: &mut Report) {
    let frozen = baseline.lock.as_ref().and_then(|old| old.directive.as_ref());
    let shown = baseline.directive.as_ref().map(|directive| directive.report(frozen, suites));
    report.gate.get_or_insert_default().directive = shown;
}

/// What the suites do on their fixed inputs, and under mutants.
fn measure(
    runs: &Runs,
    suites: &[Suite],
    mut surveyed: SurveyedSuites,
    subjects: &mutants::Subjects,
    draft: &mut Draft,
    report: &mut Report,
) -> Result<()> {
    let (&Runs { baseline, shard, .. }, catalog) = (runs, subjects.catalog);
    let jobs = baseline.workspace.selection.jobs();
    let mut tracer = Tracer::new(catalog, jobs, !baseline.config.gate.no_sandbox, report)?;
    tracer.learns = mutants::needs_a_search(runs, surveyed.purpose, suites, subjects);
    let confined = |suite: &Suite| Suite { sandbox: tracer.sandbox.clone(), ..suite.clone() };
    let confined: Vec<_> = suites.iter().map(confined).collect();
    let traces = surveyed.measure(&confined, catalog, &tracer, draft, report)?;
    mutants::try_all(runs, &traces, &mut surveyed, subjects, draft, report)?;
    for suite in share_of(shard, suites).filter(|_| surveyed.purpose == Purpose::Check) {
        recall::replay_deleted(baseline, suite, shard.is_none(), report)?;
    }
    draft.lock.suites.extend(surveyed.by_id.into_iter().map(|(id, it)| (id, it.suite)));
    baseline.lock.iter().for_each(|old| baseline.elsewhere.carry_over(old, &mut draft.lock));
    Ok(())
}

fn other_builds(
    runs: &Runs,
    purpose: Purpose,
    suites: &[Suite],
    catalog: &Catalog,
    draft: &mut Draft,
    report: &mut Report,
) -> Result<()> {
    let old = runs.baseline.lock.as_ref().map(|old| old.build.as_ref());
    let conditional = Conditional::read(runs, &catalog.compiled, suites)?;
    let new = draft.lock.build.get_or_insert_default();
    conditional.record(new);
    draft.uncompiled = conditional.newly_left_out(old.flatten());
    match old {
        Some(Some(old)) => conditional.check(old, new, &mut draft.differences, report)?,
        Some(None) if purpose == Purpose::Check => {
            omissions::of_earlier_lock(runs.baseline, &draft.lock, report);
        }
        _ => {}
    }
    Ok(())
}
