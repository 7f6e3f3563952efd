//! From a sighting to a finding: run it again, shrink it, run that again, and save it.

use std::sync::{Arc, Mutex};

use super::child::Focus;
use super::crew::{Crew, Stopped, Stuck};
use super::evidence::Evidence;
use super::fault::{self, Fault, Key};
use super::minimize::{Fails, Progress};
use super::recheck::Recheck;
use super::search::watched;
use super::sighting::Sighting;
use super::trial::Trial;
use super::{Lineup, wording};
use crate::call::case::{Case, Origin};
use crate::call::pulse::Activity;
use crate::input::Recipe;
use crate::platform::Death;
use crate::report::{Finding, FindingKind};
use crate::store::Kept;
use crate::sync::locked;
use crate::text::canonical;

/// Repeats of the first failing input, and of the minimal one. A side that orders two items at
/// random gets through each with even odds.
const FIRST_REPEATS: usize = 3;
const LAST_REPEATS: usize = 9;
/// Repeats of an input that is already known to give two answers.
const SHOWING_REPEATS: usize = 64;

/// A failure as far as it has been worked out. Each stage leaves it fit to report.
#[derive(Clone)]
pub(crate) struct Lead {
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

pub(crate) struct Inquiry<'a> {
    pub crew: &'a mut Crew,
    pub lineup: Arc<Lineup>,
    /// What stopped a stage. It is reported beside the lead, which keeps its earlier state.
    pub stops: Vec<Stopped>,
}

impl Inquiry<'_> {
    /// `None` if the job was stopped.
    pub fn watched<T: Send + 'static>(
        &mut self,
        job: impl Fn(&mut Trial) -> T + Send + Sync + 'static,
    ) -> Option<T> {
        watched(self.crew, &self.lineup, job).map_err(|stop| self.stops.push(stop)).ok()
    }

    fn recheck(&mut self, case: &Case, key: &Key, repeats: usize) -> Option<Recheck> {
        let (case, key) = (case.clone(), key.clone());
        self.lineup.focus(Focus::Confirm);
        // A replay starts on a new thread too, with nothing left over from other inputs.
        self.crew.renew();
        self.watched(move |trial| trial.recheck(&case, &key, repeats))
    }

    /// Runs a sighting again, to learn what kind of failure it really is.
    pub fn confirm(&mut self, sighting: &Sighting) -> Lead {
        let mut lead = Lead::of(sighting);
        let mut repeats = FIRST_REPEATS;
        match &lead.case.origin {
            Origin::Example(_) | Origin::Replay(_) => lead.is_minimal = true,
            Origin::Saved(saved) => {
                lead.is_minimal = saved.is_minimal;
                if saved.kind == FindingKind::Nondeterminism.name() {
                    repeats = SHOWING_REPEATS;
                }
            }
            Origin::Sample(_) | Origin::Fuzzed(_) | Origin::Generated => {}
        }
        match self.recheck(&lead.case, &lead.key, repeats) {
            Some(Recheck::Recurs(evidence)) => lead.evidence = evidence,
            Some(Recheck::Unsteady(evidence)) => {
                (lead.key, lead.evidence) = (evidence.faults[0].key.clone(), evidence)
            }
            Some(Recheck::Vanished(passed)) => lead.blame(passed),
            None => {}
        }
        lead
    }

    /// Shrinks a confirmed lead.
    pub fn shrink(&mut self, lead: &mut Lead) {
        let is_exhausted = matches!(lead.key.death(), Some(Death::Hang | Death::OutOfMemory));
        if lead.is_minimal || (is_exhausted && self.lineup.expects_exhaustion) {
            return;
        }
        let progress = Arc::new(Mutex::new(Progress::default()));
        let (case, key, shared) = (lead.case.clone(), lead.key.clone(), progress.clone());
        let texts = lead.evidence.inputs.clone();
        lead.first_inputs.clone_from(&texts);
        self.lineup.focus(Focus::Shrink(key.death()));
        let finished = self.watched(move |trial| {
            let fails: Fails = &|trial, case, input| trial.fails_with(&key, case, input);
            trial.minimize(&trial.by_generator(&case, &texts), fails, &shared)
        });
        let Progress { best, evaluations, cut_short } = locked(&progress).clone();
        (lead.evaluations, lead.is_minimal) = (evaluations, true);
        if finished.is_none() {
            lead.notes.push("shrinking was interrupted, so a smaller input may exist".into());
        } else if cut_short {
            lead.notes.push("shrinking used up its budget, so a smaller input may exist".into());
        }
        if matches!(lead.case.origin, Origin::Sample(_))
            && evaluations == 0
            && self
                .lineup
                .outline
                .arguments
                .iter()
                .any(|argument| !argument.unconstrained && !argument.editable)
        {
            lead.notes.push("a sample is not shrunk where that could leave the domain; if any value of an argument's type is legal, add `#[editable]`".into());
        }
        let case = best
            .map_or_else(|| lead.case.clone(), |best| lead.case.with_recipe(Recipe::Parts(best)));
        let repeats =
            if matches!(lead.key, Key::Unsteady { .. }) { SHOWING_REPEATS } else { LAST_REPEATS };
        match self.recheck(&case, &lead.key, repeats) {
            Some(Recheck::Recurs(evidence) | Recheck::Unsteady(evidence)) => {
                let fault = fault::find(&evidence.faults, &lead.key).unwrap_or(&evidence.faults[0]);
                (lead.key, lead.case, lead.evidence) = (fault.key.clone(), case, evidence);
            }
            _ => lead.notes.push(
                "a smaller input failed once but not again, so the first one is shown".into(),
            ),
        }
    }

    /// Works out how to store the lead's input.
    pub fn keep(&mut self, lead: &mut Lead) {
        if lead.case.is_example() {
            return;
        }
        let (case, key, texts) =
            (lead.case.clone(), lead.key.clone(), lead.evidence.inputs.clone());
        let is_repeatable =
            !lead.is_flaky && !matches!(key, Key::Unsteady { .. } | Key::Died { .. });
        let kept = self.watched(move |trial| {
            let mut kept = trial.keep(&case, &texts)?;
            // serde and `Debug` may both leave out the very field that matters.
            let stored = case.with_recipe(kept.by_value());
            if is_repeatable
                && kept.has_both_forms()
                && !trial.fails(&stored, &key)
                && trial.fails(&case, &key)
            {
                kept.prefer_bytes();
            }
            Some(kept)
        });
        if let Some(kept) = kept {
            lead.kept = kept;
        }
    }

    /// The finding for a call that hung or is ending the process, and how to store its input.
    pub fn death(&mut self, stuck: &Stuck) -> (Finding, Option<Kept>) {
        let case = stuck.case.clone();
        let has_input =
            !case.is_example() && !matches!(stuck.activity, Activity::Generate | Activity::Handle);
        let described = has_input.then(|| {
            self.watched(move |trial| {
                let input = trial.open(&case)?;
                let (texts, _) = trial.steady_texts(&case, &trial.texts(&*input, 0));
                Some((trial.keep(&case, &texts), texts))
            })
        });
        let (kept, inputs) = described.flatten().flatten().unwrap_or_default();
        (wording::death(&self.lineup, stuck, inputs), kept)
    }
}

impl Lead {
    pub fn new(key: Key, case: Case, evidence: Evidence) -> Lead {
        let (is_minimal, is_flaky) = (false, false);
        Lead {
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

    pub fn of(sighting: &Sighting) -> Lead {
        let (key, case) = (sighting.key.clone(), sighting.case.clone());
        let kept = sighting.kept.as_deref().cloned();
        Lead { kept, ..Lead::new(key, case, (*sighting.evidence).clone()) }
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
            |texts: &[String]| -> Vec<_> { texts.iter().map(|text| canonical(text)).collect() };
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

impl Trial<'_> {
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
        let mut trial = Trial::new(self.lineup, self.worker);
        if trial.keep(&by_bytes, texts).is_some() { by_bytes } else { case.clone() }
    }
}
