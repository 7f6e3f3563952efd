//! From a failure to a finding: run it again, shrink it, run that again, and save it.

pub(crate) mod borrowed;
pub(crate) mod causes;
pub(crate) mod findings;
mod minimize;
mod recheck;
pub(crate) mod unfinished;
pub(crate) mod wording;

use std::sync::{Arc, Mutex};

use super::evaluate::evidence::Evidence;
use super::evaluate::fault::{self, Fault, Key};
use super::evaluate::harness::Harness;
use super::evaluate::input_maker::{InputMaker, watched};
use super::search::failures::Failure;
use super::watchdog::{Stopped, Stuck, WorkerPool};
use crate::call::Focus;
use crate::call::activity::Activity;
use crate::call::case::{Case, Origin};
use crate::generate::Recipe;
use crate::report::{Finding, FindingKind};
use crate::store::Kept;
use crate::sync::locked;
use crate::text::canonical;
use crate::vecs::CollectVec;
use minimize::{Fails, Progress};
use recheck::Recheck;

/// Repeats of the first failing input, and of the minimal one. A side that orders two items at
/// random gets through each with even odds.
const FIRST_REPEATS: usize = 3;
const LAST_REPEATS: usize = 9;
/// Repeats of an input that is already known to give two answers.
const SHOWING_REPEATS: usize = 64;

/// A failure as far as it has been worked out. Each stage leaves it fit to report.
#[derive(Clone)]
pub(crate) struct Counterexample {
    pub key: Key,
    pub case: Case,
    pub evidence: Evidence,
    pub kept: Option<Kept>,
    pub evaluations: u64,
    /// As they were before shrinking, if it has been shrunk.
    pub first_inputs: Vec<String>,
    /// Nothing more is to be gained by shrinking it.
    pub is_minimal: bool,
    /// The check failed once and not again, and no side was seen to change.
    pub is_flaky: bool,
    pub notes: Vec<String>,
}

pub(crate) struct Triage<'a> {
    pub pool: &'a mut WorkerPool,
    pub harness: Arc<Harness>,
    /// What stopped a stage. It is reported beside the counterexample, which keeps its earlier state.
    pub stops: Vec<Stopped>,
}

impl<'a> Triage<'a> {
    pub fn new(pool: &'a mut WorkerPool, harness: &Arc<Harness>) -> Triage<'a> {
        Triage { pool, harness: harness.clone(), stops: Vec::new() }
    }

    /// `None` if the job was stopped.
    pub fn watched<T: Send + 'static>(
        &mut self,
        job: impl Fn(&mut InputMaker) -> T + Send + Sync + 'static,
    ) -> Option<T> {
        watched(self.pool, &self.harness, job).map_err(|stop| self.stops.push(stop)).ok()
    }

    fn recheck(&mut self, case: &Case, key: &Key, repeats: usize) -> Option<Recheck> {
        let (case, key) = (case.clone(), key.clone());
        self.harness.focus(Focus::Confirm);
        // A replay starts on a new thread too, with nothing left over from other inputs.
        self.pool.renew();
        self.watched(move |maker| maker.recheck(&case, &key, repeats))
    }

    /// Runs a failure again, to learn what kind of failure it really is.
    pub fn confirm(&mut self, failure: &Failure) -> Counterexample {
        let mut found = Counterexample::of(failure);
        let mut repeats = FIRST_REPEATS;
        match &found.case.origin {
            Origin::Example(_) | Origin::Replay(_) => found.is_minimal = true,
            Origin::Saved(saved) => {
                found.is_minimal = saved.is_minimal;
                if saved.kind == FindingKind::Nondeterminism.name() {
                    repeats = SHOWING_REPEATS;
                }
            }
            Origin::Sample(_) | Origin::Fuzzed(_) | Origin::Generated => {}
        }
        match self.recheck(&found.case, &found.key, repeats) {
            Some(Recheck::Recurs(evidence)) => found.evidence = evidence,
            Some(Recheck::Unsteady(evidence)) => {
                (found.key, found.evidence) = (evidence.faults[0].key.clone(), evidence)
            }
            Some(Recheck::Vanished(passed)) => found.blame(passed),
            None => {}
        }
        found
    }

    /// Shrinks a confirmed counterexample.
    pub fn shrink(&mut self, found: &mut Counterexample) {
        if found.is_minimal {
            return;
        }
        let progress = Arc::new(Mutex::new(Progress::default()));
        let (case, key, shared) = (found.case.clone(), found.key.clone(), progress.clone());
        let texts = found.evidence.inputs.clone();
        found.first_inputs.clone_from(&texts);
        self.harness.focus(Focus::Shrink(key.death()));
        let finished = self.watched(move |maker| {
            let fails: Fails = &|maker, case, input| maker.fails_with(&key, case, input);
            maker.minimize(&maker.by_generator(&case, &texts), fails, &shared)
        });
        let Progress { best, evaluations, cut_short } = locked(&progress).clone();
        (found.evaluations, found.is_minimal) = (evaluations, true);
        if finished.is_none() {
            found.notes.push("shrinking was interrupted, so a smaller input may exist".into());
        } else if cut_short {
            found.notes.push("shrinking used up its budget, so a smaller input may exist".into());
        }
        if matches!(found.case.origin, Origin::Sample(_))
            && evaluations == 0
            && self
                .harness
                .outline
                .arguments
                .iter()
                .any(|argument| !argument.unconstrained && !argument.editable)
        {
            found.notes.push("a sample is not shrunk where that could leave the domain; if any value of an argument's type is legal, add `#[editable]`".into());
        }
        let case = best
            .map_or_else(|| found.case.clone(), |best| found.case.with_recipe(Recipe::Parts(best)));
        let repeats =
            if matches!(found.key, Key::Unsteady { .. }) { SHOWING_REPEATS } else { LAST_REPEATS };
        match self.recheck(&case, &found.key, repeats) {
            Some(Recheck::Recurs(evidence) | Recheck::Unsteady(evidence)) => {
                let fault =
                    fault::find(&evidence.faults, &found.key).unwrap_or(&evidence.faults[0]);
                (found.key, found.case, found.evidence) = (fault.key.clone(), case, evidence);
            }
            _ => found.notes.push(
                "a smaller input failed once but not again, so the first one is shown".into(),
            ),
        }
    }

    /// Works out how to store the counterexample's input.
    pub fn keep(&mut self, found: &mut Counterexample) {
        if found.case.is_example() {
            return;
        }
        let (case, key, texts) =
            (found.case.clone(), found.key.clone(), found.evidence.inputs.clone());
        let is_repeatable =
            !found.is_flaky && !matches!(key, Key::Unsteady { .. } | Key::Died { .. });
        let kept = self.watched(move |maker| {
            let mut kept = maker.keep(&case, &texts)?;
            // serde and `Debug` may both leave out the very field that matters.
            let stored = case.with_recipe(kept.by_value());
            if is_repeatable
                && kept.has_both_forms()
                && !maker.fails(&stored, &key)
                && maker.fails(&case, &key)
            {
                kept.prefer_bytes();
            }
            Some(kept)
        });
        if let Some(kept) = kept {
            found.kept = kept;
        }
    }

    /// The finding for a call that hung or is ending the process, and how to store its input.
    pub fn death(&mut self, stuck: &Stuck) -> (Finding, Option<Kept>) {
        let case = stuck.case.clone();
        let has_input =
            !case.is_example() && !matches!(stuck.activity, Activity::Generate | Activity::Handle);
        let described = has_input.then(|| {
            self.watched(move |maker| {
                let input = maker.open(&case)?;
                let (texts, _) = maker.steady_texts(&case, &maker.texts(&*input, 0));
                Some((maker.keep(&case, &texts), texts))
            })
        });
        let (kept, inputs) = described.flatten().flatten().unwrap_or_default();
        (wording::death(&self.harness, stuck, inputs), kept)
    }
}

impl Counterexample {
    pub fn new(key: Key, case: Case, evidence: Evidence) -> Counterexample {
        let (is_minimal, is_flaky) = (false, false);
        Counterexample {
            key,
            case,
            evidence,
            kept: None,
            evaluations: 0,
            first_inputs: Vec::new(),
            is_minimal,
            is_flaky,
            notes: Vec::new(),
        }
    }

    pub fn of(failure: &Failure) -> Counterexample {
        let (key, case) = (failure.key.clone(), failure.case.clone());
        let kept = failure.kept.as_deref().cloned();
        Counterexample { kept, ..Counterexample::new(key, case, (*failure.evidence).clone()) }
    }

    /// The failures that need no finding of their own once this one is shown. A difference between
    /// specs stands only for others in the same direction, and nothing else stands for one.
    pub fn covered(&self) -> impl Iterator<Item = &Key> {
        let accepting = |key: &Key| key.split().map(|split| split.accepted_by);
        let keys = self.evidence.faults.iter().map(|fault| &fault.key);
        keys.filter(move |key| accepting(key) == accepting(&self.key))
    }

    /// The failure did not come back. Finds who changed between then and `passed`.
    fn blame(&mut self, passed: Evidence) {
        self.is_minimal = true;
        let canonical_all =
            |texts: &[String]| -> Vec<_> { texts.iter().map(|text| canonical(text)).collect_vec() };
        let same_input = canonical_all(&self.evidence.inputs) == canonical_all(&passed.inputs);
        let mut outputs = self.evidence.outputs.iter().zip(&passed.outputs);
        match outputs.position(|(then, now)| canonical(&then.text) != canonical(&now.text)) {
            Some(side) if same_input => {
                let answers = [self.evidence.outputs[side].clone(), passed.outputs[side].clone()];
                self.key = Key::Unsteady { side };
                self.evidence = Evidence::of_two_answers(passed.inputs, side, answers);
            }
            _ if same_input => self.is_flaky = true,
            _ => self.notes.push(
                "its generator gave another input when run again, so it was not shrunk".into(),
            ),
        }
    }

    pub fn fault(&self) -> &Fault {
        fault::find(&self.evidence.faults, &self.key).unwrap_or(&self.evidence.faults[0])
    }
}

impl InputMaker<'_> {
    fn fails(&mut self, case: &Case, key: &Key) -> bool {
        self.open(case).is_some_and(|input| self.fails_with(key, case, &*input))
    }

    /// The form of a case that shrinks best.
    pub fn shrinkable(&mut self, case: &Case) -> Case {
        let texts = self.open(case).map(|input| self.texts(&*input, 0)).unwrap_or_default();
        self.by_generator(case, &texts)
    }

    /// A saved case as its generator made it, if it still does: that form can be shrunk.
    fn by_generator(&self, case: &Case, texts: &[String]) -> Case {
        let Origin::Saved(saved) = &case.origin else { return case.clone() };
        let by_bytes = case.with_recipe(saved.kept.by_bytes());
        let mut maker = InputMaker::new(self.harness, self.worker);
        if maker.keep(&by_bytes, texts).is_some() { by_bytes } else { case.clone() }
    }
}
