//! Specs: groups of invariants that are meant to accept the same outputs.
//!
//! They are compared on every output that is evaluated. Those of correct code show little, so they
//! are also shown the planted mutants' outputs, and each input is lent those of other inputs.

use std::sync::Arc;

use super::Searches;
use crate::engine::evaluate::fault::Split;
use crate::engine::evaluate::harness::Harness;
use crate::engine::search::Goal;
use crate::engine::search::cross_check::CrossCheck;
use crate::engine::search::failures::Failure;
use crate::engine::triage::findings::triage_all;
use crate::engine::triage::wording::{self, BORROWED};
use crate::engine::triage::{Counterexample, Triage, borrowed, unfinished};
use crate::report::{Cause, FindingKind, Problem, Report};
use crate::suite::outline::{Outline, Side};
use crate::vecs::PushAll;

impl Searches<'_> {
    /// Reports where the specs differed on the outputs of the mutant in `harness`.
    pub(super) fn on_mutant(
        &mut self,
        harness: &Arc<Harness>,
        seen: &[Failure],
        report: &mut Report,
    ) {
        for failure in seen {
            if failure.key.split().is_none_or(|split| self.splits.contains(&split)) {
                continue;
            }
            unfinished::tell(
                self.plan,
                report,
                &[wording::finding(harness, &Counterexample::of(failure))],
                &[],
            );
            let mut triage = Triage::new(self.pool, harness);
            let mut found = triage.confirm(failure);
            triage.shrink(&mut found);
            // A mutant may answer at random. What the specs said of its first answer still stands.
            if found.key != failure.key {
                found = Counterexample::of(failure);
            }
            self.add_disagreement(harness, &found, report);
        }
    }

    /// The same on the outputs of other inputs.
    pub(super) fn on_borrowed(&mut self, report: &mut Report) {
        let plan = self.plan;
        let cross_check =
            Arc::new(CrossCheck::new(plan.harness.clone(), unfinished::collector(plan, report)));
        // A lender only has to answer.
        let mut bare = (*plan.harness).clone();
        bare.checks.clear();
        let bare = Arc::new(bare);
        let searched = self.search(&bare, Goal::Visit(cross_check.clone()));
        report.count_rejections(&searched.total);

        let side = Side { key: 0, name: BORROWED.to_owned(), caught_by: Vec::new() };
        let (with_borrowed, mut stopped) = (plan.harness.with_mutant(&side), searched.stopped);
        for pairing in cross_check.in_order(stopped.as_ref()) {
            let split = pairing.split;
            if self.splits.contains(&split) {
                continue;
            }
            let mut triage = Triage::new(self.pool, &bare);
            let found = borrowed::of(&mut triage, &cross_check, pairing);
            stopped = stopped.or(triage.stops.into_iter().next());
            match found {
                Some(found) => self.add_disagreement(&with_borrowed, &found, report),
                None => report.problems.push(did_not_recur(&plan.harness.outline, split)),
            }
        }
        let triaged =
            triage_all(self.pool, plan, report, cross_check.failures.in_order(), None, stopped);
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

    /// It is not saved: without the output that it needs, its input would pass.
    fn add_disagreement(&mut self, harness: &Harness, found: &Counterexample, report: &mut Report) {
        self.splits.push_all(found.covered().filter_map(|key| key.split()));
        report.findings.push(wording::replayable(harness, wording::finding(harness, found), None));
        unfinished::tell(self.plan, report, &[], &[]);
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
