//! What `check` and `approve` both do: build, survey the verifier, run it, and hold it to the lock.

mod draft;
mod mutants;
mod suites;

use super::baseline::Baseline;
use super::conditional::Conditional;
use super::runs::{Runs, suites_in};
use super::{omissions, ordinary, recall};
use crate::cargo;
use crate::cargo::suites::Suite;
use crate::error::{Error, Result};
use crate::mutation::{Tracer, guided};
use crate::project::config::Level;
use crate::report::Report;
use crate::report::shard::share_of;
use crate::rewrite::catalog::Catalog;
use crate::runner::session;
use crate::system::process::children;
use crate::system::progress;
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
    let builds_fast = is_check && runs.level == Level::Quick;
    let scope = cargo::Scope { builds_fast, ..baseline.scope() };
    let (binaries, catalog) = cargo::mutated(&baseline.workspace, &scope)?;
    omissions::of_targets(baseline, &binaries, report)?;
    let mut suites = suites_in(binaries, baseline, report)?;
    let _kept = guided::make_room(&mut suites)?;
    show_directive(baseline, &suites, report);

    let surveyed = SurveyedSuites::read(baseline, purpose, &suites, &catalog, draft, report)?;
    let is_narrowed = surveyed.is_narrowed;
    if !suites.is_empty() && !is_narrowed {
        omissions::of_files(baseline, &catalog, report);
    }
    match purpose {
        Purpose::Approve => {
            session::run_each(&suites, true, None, report)?;
            if !baseline.config.gate.no_guidance {
                let binaries = guided::build(&baseline.workspace, &suites, &mut report.warnings)?;
                let found = suites_in(binaries, baseline, &mut Report::default())?;
                guided::search(&guided::like(found, &suites), true, report)?;
            }
        }
        Purpose::Check => runs.all(&suites, report)?,
    }
    if !(is_check && report.has_findings()) {
        measure(runs, &suites, surveyed, &catalog, draft, report)?;
    }

    if is_narrowed {
        draft.lock.build = baseline.lock.as_ref().and_then(|old| old.build.clone());
    } else if share_of(runs.shard, [()]).next().is_some() {
        if is_check && !baseline.config.gate.no_ordinary_tests {
            let run = ordinary::run(&baseline.workspace, &suites)?;
            report.gate.get_or_insert_default().commands.push(run);
        }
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
    catalog: &Catalog,
    draft: &mut Draft,
    report: &mut Report,
) -> Result<()> {
    let Runs { baseline, shard, .. } = *runs;
    let jobs = baseline.workspace.selection.jobs();
    let mut tracer = Tracer::new(catalog, jobs, !baseline.config.gate.no_sandbox, report)?;
    tracer.learns = mutants::needs_a_search(runs, surveyed.purpose, suites, catalog);
    let confined = |suite: &Suite| Suite { sandbox: tracer.sandbox.clone(), ..suite.clone() };
    let confined: Vec<_> = suites.iter().map(confined).collect();
    let traces = surveyed.measure(&confined, catalog, &tracer, draft, report)?;
    mutants::try_all(runs, &traces, &mut surveyed, catalog, draft, report)?;
    for suite in share_of(shard, suites).filter(|_| surveyed.purpose == Purpose::Check) {
        recall::replay_deleted(baseline, suite, shard.is_none(), report)?;
    }
    draft.lock.suites.extend(surveyed.by_id.into_iter().map(|(id, it)| (id, it.suite)));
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
