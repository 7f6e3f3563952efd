//! One mutant: the cases that reach it, then variations of those, then the shrinking of a witness.

mod witness;

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::Cases;
use super::exam::{Effect, Examiner};
use crate::call::activity::Activity;
use crate::call::case::Case;
use crate::engine::evaluate::fault::Split;
use crate::engine::evaluate::harness::Harness;
use crate::engine::evaluate::runner::Runner;
use crate::engine::evaluate::screen::Hazard;
use crate::generate::{Recipe, Variations};
use crate::protocol::reply::Reply;
use crate::suite::outline::{DIFFERENTIAL, Role};
use crate::sync::locked;
use witness::token;

/// A crash costs many times what a case does, so a mutant is given up on after this many.
const MAX_CRASHES: u64 = 200;

/// A survivor gets as many variations as the suite has cases, within these bounds, since a suite of few
/// cases is likely a slow one. They are of up to this many of the cases that reach it.
const VARIATIONS: (usize, usize) = (200, 2_000);
const VARIED_CASES: usize = 200;

/// What is known so far. It is kept where it can be read even if the mutant kills its thread.
#[derive(Default)]
pub(super) struct Observed {
    /// Each check that has failed, with the first case that it failed on.
    catches: Vec<(String, Case)>,
    /// How many of the run's own cases it took to catch it, if they did.
    caught_after: Option<u64>,
    changed: Option<Case>,
    crash: Option<String>,
    crashes: u64,
    is_unsteady: bool,
    cases: u64,
    witness: Option<Value>,
    /// Each difference between the specs, with the first case that showed it, and then its witness.
    splits: Vec<(Split, Case, Option<Value>)>,
    /// The token of an input on which the unmutated code fails.
    failure: Option<String>,
}

pub(super) struct MutantSearch {
    pub examiner: Examiner,
    pub cases: Arc<Cases>,
    pub reaching: Vec<usize>,
    pub wants_witness: bool,
    pub observed: Arc<Mutex<Observed>>,
}

impl Observed {
    fn is_caught_by(&self, check: &str) -> bool {
        self.catches.iter().any(|catch| catch.0 == check)
    }

    fn is_caught_by_a_rule(&self) -> bool {
        self.catches.iter().any(|catch| catch.0 != DIFFERENTIAL)
    }

    /// `stop` says how the job was cut short, if it was.
    pub fn into_reply(self, stop: Option<String>) -> Reply {
        let outcome = match () {
            () if !self.catches.is_empty() => "caught",
            () if self.changed.is_some() => "missed",
            () if self.crash.is_some() || stop.is_some() => "crashed",
            () => "same-output",
        };
        let is_last = stop.is_some() || self.failure.is_some();
        let answer = json!({
            "outcome": outcome,
            "caught_by": self.catches.iter().map(|catch| &catch.0).collect::<Vec<_>>(),
            "caught_after": self.caught_after,
            "witness": self.witness,
            "disagreements": self.splits.iter().flat_map(|split| &split.2).collect::<Vec<_>>(),
            "cases": self.cases,
            "unsteady": self.is_unsteady,
            "crash": stop.or(self.crash),
            "failure": self.failure,
        });
        Reply::new(&answer, is_last)
    }
}

impl MutantSearch {
    pub fn run(&self, runner: &mut Runner) {
        let mut harness = runner.harness.clone();
        let (mut narrow, mut was_same) = (self.narrowed(&harness), true);
        for &position in &self.reaching {
            let case = self.cases.get(position);
            let Some(input) = runner.open(&case) else { continue };
            let glance = |harness| self.examiner.glance(runner, harness, &case, &*input, position);
            // Where most outputs change, the narrow look would only be done twice.
            let first = narrow.as_ref().filter(|_| was_same).map(glance);
            // Where it crashes one call, another may still give a wrong answer.
            let is_one_call = self.examiner.sides.len() == 1
                && narrow.as_ref().is_some_and(|narrow| narrow.checks.is_empty());
            let is_settled = |effect: &Effect| {
                *effect == Effect::Same || (is_one_call && matches!(effect, Effect::Crashed(_)))
            };
            let mut effect = first.filter(is_settled).unwrap_or_else(|| glance(&harness));
            was_same = is_settled(&effect);
            if effect == Effect::Changed && self.lacks_a_change() {
                effect = self.examiner.examine(runner, &harness, &case, &*input).effect;
            }
            if matches!(effect, Effect::Caught(..)) {
                let cases = if case.is_example() { 0 } else { case.index + 1 };
                locked(&self.observed).caught_after.get_or_insert(cases);
            }
            if !self.note(runner, &mut harness, &case, effect) {
                break;
            }
            narrow
                .iter_mut()
                .for_each(|narrow| narrow.checks.retain(|item| harness.checks.contains(item)));
        }
        if self.survives(&harness) {
            self.vary(runner, &mut harness);
        }
        self.show_splits(runner, false);
        if self.wants_witness {
            self.find_witness(runner);
        }
        self.show_splits(runner, true);
    }

    /// Only what the mutant could change: the sides that run it, and their relations. An output that
    /// is the same needs no invariant, and no other side to be compared with. In a sequence of calls
    /// the sides follow one another, so none can be left out.
    fn narrowed(&self, harness: &Harness) -> Option<Harness> {
        let mut narrow = harness.outline.interface.is_none().then(|| harness.clone())?;
        narrow.checks.retain(|&item| harness.outline.items[item].role == Role::Relation);
        narrow.pairs.clear();
        let others = (0..harness.real).filter(|side| !self.examiner.sides.contains(side));
        let others: Vec<Hazard> = others.map(|side| (Activity::Call(side), None)).collect();
        narrow.screen = Some(Arc::new(others));
        Some(narrow)
    }

    fn lacks_a_change(&self) -> bool {
        let observed = locked(&self.observed);
        observed.changed.is_none() && observed.catches.is_empty()
    }

    /// Whether more cases could change its outcome, or catch it without the comparison.
    fn survives(&self, harness: &Harness) -> bool {
        let observed = locked(&self.observed);
        let is_open = observed.catches.is_empty()
            || (!observed.is_caught_by_a_rule() && !harness.checks.is_empty());
        is_open && observed.crashes < MAX_CRASHES
    }

    /// False when there is no more to learn. A check that has failed is dropped from `harness`,
    /// unless it is needed to compare specs.
    fn note(
        &self,
        runner: &mut Runner,
        harness: &mut Harness,
        case: &Case,
        effect: Effect,
    ) -> bool {
        if effect == Effect::OriginalFails {
            self.note_failure(runner, case);
        }
        let mut observed = locked(&self.observed);
        observed.cases += 1;
        match effect {
            Effect::Same | Effect::OriginalFails => {}
            Effect::Changed => _ = observed.changed.get_or_insert_with(|| case.clone()),
            Effect::Unsteady => observed.is_unsteady = true,
            Effect::Crashed(how) => {
                observed.crash.get_or_insert(how);
                observed.crashes += 1;
            }
            Effect::Caught(checks, splits) => {
                for split in splits {
                    if observed.splits.iter().all(|known| known.0 != split) {
                        observed.splits.push((split, case.clone(), None));
                    }
                }
                for check in checks {
                    if !observed.is_caught_by(&check) {
                        observed.catches.push((check, case.clone()));
                    }
                }
                let outline = &harness.outline;
                harness.checks.retain(|&item| {
                    (outline.compares_specs() && outline.spec_of(item).is_some())
                        || !observed.is_caught_by(&outline.items[item].name)
                });
                let is_compared = outline.compares() && !observed.is_caught_by(DIFFERENTIAL);
                return case.is_example() || is_compared || !harness.checks.is_empty();
            }
        }
        observed.crashes < MAX_CRASHES
    }

    fn note_failure(&self, runner: &mut Runner, case: &Case) {
        if locked(&self.observed).failure.is_none() {
            let token = token(runner, case);
            locked(&self.observed).failure = token;
        }
    }

    fn vary(&self, runner: &mut Runner, harness: &mut Harness) {
        let spread =
            self.reaching.iter().step_by(self.reaching.len().div_ceil(VARIED_CASES).max(1));
        let cases =
            spread.map(|&position| self.cases.get(position)).filter(|case| !case.is_example());
        let traced = |case: Case| runner.trace(&case).map(|(_, parts, trace)| (case, parts, trace));
        let seeds: Vec<_> = cases.filter_map(traced).collect();
        let mut variations = Variations::new(harness.seed);
        let count = self.cases.count.clamp(VARIATIONS.0, VARIATIONS.1);
        for (seed, parts, trace) in seeds.iter().cycle().take(count) {
            let Some(parts) = variations.of(parts, trace) else { continue };
            let case = seed.with_recipe(Recipe::Parts(parts.into()));
            let Some(input) = runner.open(&case) else { continue };
            let effect = self.examiner.examine(runner, harness, &case, &*input).effect;
            if !self.note(runner, harness, &case, effect) || !self.survives(harness) {
                break;
            }
        }
    }
}
