//! The searches that follow one that found nothing: for two outputs that differ, with each planted
//! mutant, and for an output on which the specs differ.

mod specs;
mod witnesses;

use std::sync::Arc;

use super::conclude::FollowUp;
use super::conclude::mutants::Attempt;
use super::evaluate::fault::Split;
use super::evaluate::harness::Harness;
use super::explore::explore;
use super::search::failures::Failures;
use super::search::plan::Plan;
use super::search::{Goal, Searched, search};
use super::triage::unfinished;
use super::watchdog::{Stopped, WorkerPool};
use crate::report::Report;

pub(crate) struct Searches<'a> {
    pool: &'a mut WorkerPool,
    plan: &'a Plan,
    main: &'a Searched,
    /// The differences between specs that have been reported.
    splits: Vec<Split>,
}

impl<'a> Searches<'a> {
    pub fn new(pool: &'a mut WorkerPool, plan: &'a Plan, main: &'a Searched) -> Searches<'a> {
        Searches { pool, plan, main, splits: Vec::new() }
    }

    fn search(&mut self, harness: &Arc<Harness>, goal: Goal) -> Searched {
        search(self.pool, self.plan, harness, &goal, Some(self.main))
    }
}

impl FollowUp for Searches<'_> {
    /// Each batch compared its own outputs. If that showed nothing, they are compared across batches.
    fn tells_apart(&mut self) -> bool {
        let (plan, tally) = (self.plan, &self.main.total);
        let Some(anchor) = tally.first_compared.clone() else { return tally.waived > 0 };
        tally.told_apart
            || tally.panicked > 0
            || self.search(&plan.harness, Goal::Contrast(anchor)).total.told_apart
    }

    fn try_mutant(&mut self, place: usize, report: &mut Report) -> Attempt {
        let plan = self.plan;
        unfinished::tell(plan, report, &[], &[]);
        let harness = Arc::new(plan.harness.with_mutant(&plan.harness.outline.mutants[place]));
        let failures = Arc::new(Failures::default());
        let goal = Goal::Catches(failures.clone());
        let mut searched = self.search(&harness, goal.clone());
        if failures.in_order().iter().all(|failure| failure.check(&harness).is_none()) {
            explore(self.pool, plan, &harness, &goal, &mut searched, None);
        }
        let mut seen = failures.in_order();
        if let Some(Stopped::Stuck(stuck)) = &searched.stopped {
            seen.retain(|it| it.case.is_example() || it.case.index < stuck.case.index);
        }
        report.count_rejections(&searched.total);
        self.on_mutant(&harness, &seen, report);
        witnesses::attempt(self.pool, plan, &harness, &seen, searched, self.main.total.skipped)
    }

    fn cross_check_specs(&mut self, report: &mut Report) {
        let (plan, outline) = (self.plan, &self.plan.harness.outline);
        unfinished::tell(plan, report, &[], &[]);
        // An invariant of a state is not about the calls that led there, so it has nothing to borrow.
        if outline.compares_specs() && outline.interface.is_none() {
            self.on_borrowed(report);
        }
    }
}
