//! The verdict on a search that never got past a parser. Only the CLI can see that.

use crate::report::coverage::Line;
use crate::report::{Cause, Problem, Report};
use crate::vecs::CollectVec;

impl Report {
    /// A line may be there several times, and was reached if any of them was.
    #[doc(hidden)]
    pub fn judge_goals(&mut self, goals: &[Line]) {
        let is_met = |goal: &Line| goals.contains(&Line { missed: false, ..goal.clone() });
        if let Some(Line { file, line, .. }) = goals.iter().find(|goal| !is_met(goal))
            && self.is_clean()
        {
            self.problems.push(Problem::new(
                Cause::MostlySkipped,
                format!("no input got as far as {file}:{line}, so success was hardly checked"),
                "give a few valid inputs in `#[seeds]`; if this is meant, add `allow(mostly_err)`",
            ));
        }
    }

    /// The same for shares that have been merged into this.
    #[doc(hidden)]
    pub fn judge_goals_of(&mut self, shares: &[Report]) {
        let goals = shares.iter().filter_map(|it| it.inputs.coverage.as_ref()?.goals.clone());
        self.judge_goals(&goals.flatten().collect_vec());
    }
}
