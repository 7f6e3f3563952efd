//! Specs: groups of invariants that are meant to accept the same outputs.
//!
//! They are compared on every output that is evaluated. Those of correct code show little, so they
//! are also shown the planted mutants' outputs, and each input is lent those of other inputs.

use std::sync::Arc;

use crate::engine::evaluate::fault::Split;
use crate::engine::evaluate::harness::Harness;
use crate::engine::search::cross_check::CrossCheck;
use crate::engine::search::failures::Failure;
use crate::engine::search::plan::Plan;
use crate::engine::search::{Goal, Searched, search};
use crate::engine::triage::findings::triage_all;
use crate::engine::triage::wording::{self, BORROWED};
use crate::engine::triage::{Counterexample, Triage, borrowed, unfinished};
use crate::engine::watchdog::WorkerPool;
use crate::report::{Cause, FindingKind, Problem, Report};
use crate::suite::outline::{Outline, Side};

/// Reports where the specs differed on the outputs of the mutant in `harness`, if not in `splits`.
pub(super) fn on_mutant(
    pool: &mut WorkerPool,
    plan: &Plan,
    harness: &Arc<Harness>,
    seen: &[Failure],
    splits: &mut Vec<Split>,
    report: &mut Report,
) {
    for failure in seen {
        if failure.key.split().is_none_or(|split| splits.contains(&split)) {
            continue;
        }
        unfinished::tell(
            plan,
            report,
            &[wording::finding(harness, &Counterexample::of(failure))],
            &[],
        );
        let mut triage = Triage::new(pool, harness);
        let mut found = triage.confirm(failure);
        triage.shrink(&mut found);
        // A mutant may answer at random. What the specs said of its first answer still stands.
        if found.key != failure.key {
            found = Counterexample::of(failure);
        }
        add_disagreement(plan, harness, &found, splits, report);
    }
}

/// The same on the outputs of other inputs.
pub(super) fn on_borrowed(
    pool: &mut WorkerPool,
    plan: &Plan,
    main: &Searched,
    splits: &mut Vec<Split>,
    report: &mut Report,
) {
    let cross_check =
        Arc::new(CrossCheck::new(plan.harness.clone(), unfinished::collector(plan, report)));
    // A lender only has to answer.
    let mut bare = (*plan.harness).clone();
    bare.checks.clear();
    let bare = Arc::new(bare);
    let searched = search(pool, plan, &bare, &Goal::Visit(cross_check.clone()), Some(main));
    report.count_rejections(&searched.total);

    let side = Side { key: 0, name: BORROWED.to_owned(), caught_by: Vec::new() };
    let (with_borrowed, mut triage) = (plan.harness.with_mutant(&side), Triage::new(pool, &bare));
    for pairing in cross_check.in_order(searched.stopped.as_ref()) {
        let split = pairing.split;
        if splits.contains(&split) {
            continue;
        }
        match borrowed::of(&mut triage, &cross_check, pairing) {
            Some(found) => add_disagreement(plan, &with_borrowed, &found, splits, report),
            None => report.problems.push(did_not_recur(&plan.harness.outline, split)),
        }
    }
    let stopped = searched.stopped.or(triage.stops.into_iter().next());
    let triaged = triage_all(pool, plan, report, cross_check.failures.in_order(), stopped);
    report.problems.extend(triaged.problems);
    for mut finding in triaged.findings {
        let is_death = matches!(finding.kind, FindingKind::Hang | FindingKind::Abort);
        let note = if is_death && finding.implementation.is_none() {
            "to compare the specs, their invariants are also given the outputs of other inputs"
        } else {
            "this input was made in order to compare the specs on its output"
        };
        finding.exhibit.notes.push(note.to_owned());
        report.findings.push(finding);
    }
}

fn did_not_recur(outline: &Outline, split: Split) -> Problem {
    let [accepts, rejects] = split.names(outline);
    Problem::new(
        Cause::Specs,
        format!(
            "`{accepts}` accepted an output that `{rejects}` rejected, but not when asked again"
        ),
        "make the invariants and the implementations give the same answer each time",
    )
}

/// It is not saved: without the output that it needs, its input would pass.
fn add_disagreement(
    plan: &Plan,
    harness: &Harness,
    found: &Counterexample,
    splits: &mut Vec<Split>,
    report: &mut Report,
) {
    splits.extend(found.covered().filter_map(|key| key.split()));
    report.findings.push(wording::replayable(harness, wording::finding(harness, found), None));
    unfinished::tell(plan, report, &[], &[]);
}
