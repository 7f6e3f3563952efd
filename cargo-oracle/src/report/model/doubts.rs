//! What the outcomes of all the mutants together leave unknown.

use super::{Outcome, Report};

const ELSEWHERE: &str =
    "code in a suite or a test is not mutated; to mutate a dependency, add `--mutate CRATE`";

/// What is wrong if there is no mutant, and its cure.
pub fn no_mutant(is_narrowed: bool) -> (&'static str, &'static str) {
    let narrowed = "`--file` or `--in-diff` leaves none, so see `--list` without them; \
        a dependency has none until you add `--mutate CRATE`";
    ("there is no mutant in the selected code", if is_narrowed { narrowed } else { ELSEWHERE })
}

impl Report {
    /// It takes every outcome, so a shard leaves this to the merge.
    pub fn judge_mutants(&mut self) {
        // The gate counts other controls too, and judges for itself.
        let mutation = self.mutation.as_ref().filter(|_| self.gate.is_none());
        let Some(mutation) = mutation.filter(|it| it.untested.is_empty() && it.selected.is_none())
        else {
            return;
        };
        let mut problems = Vec::new();
        if mutation.mutants.is_empty() {
            let (message, cure) = no_mutant(mutation.is_narrowed);
            problems.push((message.to_owned(), cure));
        } else if mutation.is_narrowed || mutation.matrix.is_empty() {
            // A suite need not be about the part that was chosen.
            if mutation.count(Outcome::Caught) == 0 && mutation.holes().next().is_none() {
                problems.push((
                    "no check caught any of the selected mutants".to_owned(),
                    "add a test or a suite for this code, or inputs that reach it",
                ));
            }
        } else {
            for matrix in mutation.matrix.iter().filter(|matrix| matrix.caught == 0) {
                problems.push(match matrix.reached {
                    0 => (format!("the suite `{}` reaches no mutant", matrix.suite), ELSEWHERE),
                    _ => (
                        format!(
                            "the suite `{}` caught no mutant, so it was never seen to work",
                            matrix.suite
                        ),
                        "add a check that fails on one of the missed ones",
                    ),
                });
            }
        }
        // One that the compiler rejected has checked nothing.
        let viable = mutation.mutants.iter().filter(|it| it.outcome != Outcome::Unviable).count();
        if mutation.holes().next().is_none()
            && mutation.unmutated.as_ref().is_some_and(|it| it.unbuilt.len() > viable)
        {
            problems.push((
                "most mutants need a build of their own, and did not get it, so little was checked"
                    .to_owned(),
                "name no test, and allow more with `--time`; or choose less code with `--file`",
            ));
        }
        problems.into_iter().for_each(|(message, cure)| self.unknown(message, cure));
    }
}
