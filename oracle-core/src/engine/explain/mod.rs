//! Whether a divergence is wholly one of causes that are known.
//!
//! To look like one is not enough, since an input may have a new bug as well. So what sets off the known
//! cause is taken out, and what is left must pass, or be explained in its turn.

pub(crate) mod accepted;
mod removal;
mod variants;

use super::evaluate::Evaluator;
use super::evaluate::fault::{Fault, Key};
use super::evaluate::input_maker::InputMaker;
use crate::call::case::Case;
use crate::cause::difference::Difference;
use crate::cause::facts::Facts;
use crate::cause::{Symptom, unexplained};
use crate::suite::definition::InputBatch;
use crate::sys::coverage::Recorder;
use crate::vecs::CollectVec;

/// The most causes that are taken out of one input.
const MOST_REMOVALS: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Outcome {
    Agrees,
    /// It was skipped or waived, or no side gave a value.
    Uncompared,
    /// And nothing else failed.
    Diverges(Key),
    Fails,
    /// A call hung or ended its process.
    Dies,
}

/// A case that has been run, as text.
#[derive(Clone)]
pub(crate) struct Seen {
    pub case: Case,
    pub outcome: Outcome,
    pub inputs: Vec<String>,
    pub facts: Facts,
    /// One for each side, if they were compared.
    pub outputs: Vec<String>,
    pub differences: Vec<Difference>,
    /// Those that the sides take, in order, if there is coverage.
    pub edges: Vec<u32>,
}

/// A symptom of the cause with this number, which is only in cases that take these edges.
#[derive(Clone)]
pub(crate) struct Known {
    pub cause: usize,
    pub symptom: Symptom,
    pub edges: Vec<u32>,
}

impl Seen {
    pub fn takes(&self, edges: &[u32]) -> bool {
        edges.iter().all(|edge| self.edges.binary_search(edge).is_ok())
    }

    pub fn matching<'a>(&self, known: &'a [Known]) -> Vec<&'a Known> {
        let matches = |it: &&Known| {
            self.takes(&it.edges) && it.symptom.matches(&self.facts, &self.differences)
        };
        known.iter().filter(matches).collect_vec()
    }

    pub fn unexplained(&self, matching: &[&Known], may_blend: bool) -> Option<&Difference> {
        let symptoms = matching.iter().map(|it| &it.symptom).collect_vec();
        unexplained(&symptoms, &self.differences, may_blend)
    }
}

impl Outcome {
    pub fn of(evaluator: &Evaluator) -> Outcome {
        let last = &evaluator.last;
        match &last.faults[..] {
            [] if last.skipped.is_some() || last.waived => Outcome::Uncompared,
            [] if last.answers.iter().all(|answer| answer.is_value()) => Outcome::Agrees,
            [] => Outcome::Uncompared,
            [Fault { key: key @ Key::Divergence { alone: true, .. }, .. }] => {
                Outcome::Diverges(key.clone())
            }
            all if all.iter().any(|fault| fault.key.death().is_some()) => Outcome::Dies,
            _ => Outcome::Fails,
        }
    }
}

impl InputMaker<'_> {
    pub fn facts(&self, texts: &[String]) -> Facts {
        let names = self.harness.outline.arguments.iter().map(|argument| argument.name);
        Facts::of(&mut names.zip(texts.iter().map(String::as_str)))
    }

    /// Of the case that `evaluator` has just evaluated.
    pub fn seen(
        &self,
        evaluator: &Evaluator,
        case: &Case,
        input: (&dyn InputBatch, usize),
    ) -> Seen {
        let (outcome, inputs) = (Outcome::of(evaluator), self.texts(input.0, input.1));
        let output = |side: usize| match evaluator.last.answers[side].is_value() {
            true => self.show(evaluator.outputs.output(evaluator.bank + side), false),
            false => String::new(),
        };
        let is_compared = matches!(outcome, Outcome::Agrees | Outcome::Diverges(_));
        let outputs = (0..self.harness.real).filter(|_| is_compared).map(output).collect_vec();
        let differences = match &outcome {
            Outcome::Diverges(Key::Divergence { pairs, .. }) => Difference::all(&outputs, pairs),
            _ => Vec::new(),
        };
        let (case, facts) = (case.clone(), self.facts(&inputs));
        Seen { case, outcome, inputs, facts, outputs, differences, edges: Vec::new() }
    }

    /// The same, for an input at position 0.
    pub fn seen_with_edges(
        &self,
        mut evaluator: Evaluator,
        case: &Case,
        input: &dyn InputBatch,
        recorder: Option<&Recorder>,
    ) -> Seen {
        let mut seen = self.seen(&evaluator, case, (input, 0));
        // In a second run, so that filling a cache does not count, and with no comparison: its edges
        // for "not equal" would seem to be every cause's own.
        if let Some(recorder) = recorder.filter(|_| !seen.outputs.is_empty()) {
            evaluator.clear();
            seen.edges = recorder.edges(&mut || evaluator.call_sides());
        }
        seen
    }

    pub fn run(&mut self, case: &Case, recorder: Option<&Recorder>) -> Option<Seen> {
        let input = self.open(case)?;
        let mut evaluator = self.evaluator(&*input);
        evaluator.evaluate(case, 0);
        Some(self.seen_with_edges(evaluator, case, &*input, recorder))
    }

    /// The causes that a divergence has, or else a failure that none explains: this one, or one that
    /// it was hiding.
    pub fn causes_of(
        &mut self,
        mut seen: Seen,
        known: &[Known],
        recorder: Option<&Recorder>,
    ) -> Result<Vec<usize>, Box<Seen>> {
        let mut causes = Vec::new();
        for removals in 0.. {
            match seen.outcome {
                Outcome::Agrees | Outcome::Uncompared => break,
                Outcome::Diverges(_) => {}
                Outcome::Fails | Outcome::Dies => return Err(seen.into()),
            }
            let matching = seen.matching(known);
            if seen.unexplained(&matching, true).is_some() {
                return Err(seen.into());
            }
            causes.extend(seen.causes(&matching));
            let mut symptoms = matching.iter().filter(|_| removals < MOST_REMOVALS);
            let rest = symptoms.find_map(|it| self.without(&seen.case, &it.symptom));
            match rest.and_then(|rest| self.run(&rest, recorder)) {
                Some(rest) if seen.was_no_blend(&matching, &rest) => return Err(seen.into()),
                Some(rest) => seen = rest,
                None if seen.unexplained(&matching, false).is_some() => return Err(seen.into()),
                None => break,
            }
        }
        Ok(distinct(causes))
    }
}

impl Seen {
    /// Whether a difference that was let through as two causes' went away with just one, in `rest`.
    fn was_no_blend(&self, matching: &[&Known], rest: &Seen) -> bool {
        let is_err = |seen: &Seen| Some(seen.outputs.first()?.split('(').next()? == "Err");
        let is_left = |odd: &Difference| {
            rest.differences.iter().any(|it| it.place == odd.place || it.is_of_variants())
        };
        is_err(self) == is_err(rest)
            && self.unexplained(matching, false).is_some_and(|odd| !is_left(odd))
    }

    /// Those of the `matching` that fit, or all of them if they blend.
    pub fn causes(&self, matching: &[&Known]) -> Vec<usize> {
        let fits = |it: &Known| self.differences.iter().any(|seen| it.symptom.fits(seen));
        let is_blend = !matching.iter().any(|it| fits(it));
        distinct(matching.iter().filter(|it| is_blend || fits(it)).map(|it| it.cause).collect_vec())
    }
}

fn distinct(mut causes: Vec<usize>) -> Vec<usize> {
    crate::order::Arrange::arrange(&mut causes[..]);
    causes.dedup();
    causes
}
