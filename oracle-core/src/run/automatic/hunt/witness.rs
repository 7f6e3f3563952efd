//! Shrinking the cases that show what a mutant does, and writing them down.

use std::sync::Mutex;

use serde_json::{Value, json};

use super::Hunt;
use crate::call::case::Case;
use crate::report::json;
use crate::run::automatic::exam::Effect;
use crate::run::evidence::Evidence;
use crate::run::fault::{Key, Split};
use crate::run::inquiry::Lead;
use crate::run::trial::Trial;
use crate::run::wording;
use crate::store::token::Token;
use crate::suite::definition::Inputs;
use crate::suite::outline::DIFFERENTIAL;
use crate::sync::locked;
use crate::text::one_line;

impl Hunt {
    pub(super) fn find_witness(&self, trial: &mut Trial) {
        let quarry = locked(&self.quarry);
        // An input says more than an example, and a rule more than the differential net.
        let best = quarry
            .catches
            .iter()
            .min_by_key(|(check, case)| (case.is_example(), check == DIFFERENTIAL));
        let (check, case) = match (best, &quarry.changed) {
            (Some((check, case)), _) => (Some(check.clone()), case.clone()),
            (None, Some(case)) => (None, case.clone()),
            (None, None) => return,
        };
        drop(quarry);
        let keep = |witness: Option<Value>| {
            witness.map(|witness| locked(&self.quarry).witness = Some(witness))
        };
        keep(self.show(trial, &case, None, None));
        if case.is_example() {
            return;
        }
        let (case, evaluations) = self.shrink(trial, &case, &|effect| match (effect, &check) {
            (Effect::Caught(checks, _), Some(check)) => checks.contains(check),
            (effect, check) => *effect == Effect::Changed && check.is_none(),
        });
        keep(self.show(trial, &case, Some(evaluations), None));
    }

    /// They are written down once before anything is shrunk, which the process may not survive.
    pub(super) fn show_splits(&self, trial: &mut Trial, shrinks: bool) {
        let splits = locked(&self.quarry).splits.clone();
        for (place, (split, case, _)) in splits.into_iter().enumerate() {
            let shows =
                |effect: &Effect| matches!(effect, Effect::Caught(_, all) if all.contains(&split));
            let (shrunk, evaluations) = shrinks.then(|| self.shrink(trial, &case, &shows)).unzip();
            if let Some(witness) =
                self.show(trial, &shrunk.unwrap_or(case), evaluations, Some(split))
            {
                let outline = &trial.lineup.outline;
                let ([accepts, rejects], check) =
                    (split.names(outline), &outline.items[split.item].name);
                let shown = json!({ "accepts": accepts, "rejects": rejects, "check": check, "witness": witness });
                locked(&self.quarry).splits[place].2 = Some(shown);
            }
        }
    }

    /// The smallest case found whose effect still `shows` it, and how many were run.
    fn shrink(
        &self,
        trial: &mut Trial,
        case: &Case,
        shows: &dyn Fn(&Effect) -> bool,
    ) -> (Case, u64) {
        let failure = Mutex::new(None);
        let fails = |trial: &Trial, case: &Case, input: &dyn Inputs| {
            let effect = self.examiner.examine(trial, trial.lineup, case, input).effect;
            if effect == Effect::OriginalFails {
                *locked(&failure) = Some(case.clone());
            }
            shows(&effect)
        };
        let start = trial.shrinkable(case);
        let (best, evaluations) = trial.smaller(&start, &fails);
        if let Some(case) = locked(&failure).take() {
            self.note_failure(trial, &case);
        }
        (best.unwrap_or_else(|| case.clone()), evaluations)
    }

    /// A case as a witness, of `split` if one is given. `evaluations` is `None` until it is shrunk.
    fn show(
        &self,
        trial: &mut Trial,
        case: &Case,
        evaluations: Option<u64>,
        split: Option<Split>,
    ) -> Option<Value> {
        let input = trial.open(case)?;
        let exam = self.examiner.examine(trial, trial.lineup, case, &*input);
        let evidence = Evidence::gather(trial, &exam.judge, case, (&*input, 0));
        let mut keys = evidence.faults.iter().map(|fault| fault.key.clone());
        let key = match split {
            Some(_) => keys.find(|key| key.split() == split)?,
            None => keys.next().unwrap_or(Key::Uncompared),
        };
        let mut lead = Lead::new(key, case.clone(), evidence);
        lead.evaluations = evaluations.unwrap_or(0);
        if evaluations.is_none() && !case.is_example() {
            lead.notes.push("shrinking was interrupted, so a smaller input may exist".into());
        }
        let mut witness = json::exhibit(&wording::exhibit(trial.lineup, &lead));
        witness["original"] = exam.original.iter().map(|text| one_line(text)).collect();
        if exam.effect == Effect::Changed {
            let waivers = exam.judge.last.needed.iter();
            witness["waived_by"] =
                waivers.map(|&item| &*trial.lineup.outline.items[item].name).collect();
        }
        drop(exam);
        witness["token"] = json!((!case.is_example()).then(|| token(trial, case)));
        Some(witness)
    }
}

pub(super) fn token(trial: &mut Trial, case: &Case) -> Option<String> {
    let input = trial.open(case)?;
    let kept = trial.keep(case, &trial.texts(&*input, 0))?;
    Some(Token::of(&trial.lineup.outline.id, &kept).to_string())
}
