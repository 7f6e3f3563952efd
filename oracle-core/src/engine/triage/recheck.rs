//! Running a failing input again, to tell a bug in the answer from an answer that changes.

use std::time::{Duration, Instant};

use crate::call::case::Case;
use crate::call::panic::with_backtraces;
use crate::engine::evaluate::evidence::{Evidence, describe, sorted};
use crate::engine::evaluate::fault::{self, Fault, Key};
use crate::engine::evaluate::input_maker::{DECODES, InputMaker};
use crate::engine::evaluate::{Answer, Evaluator};
use crate::report::Output;
use crate::suite::definition::InputBatch;
use crate::vecs::CollectVec;

/// After this long, one repeat has to do.
const TIME_FOR_REPEATS: Duration = Duration::from_secs(2);

pub(crate) enum Recheck {
    /// It fails the same way each time.
    Recurs(Evidence),
    /// A side gave two answers. The evidence has those two, and an [`Key::Unsteady`] fault.
    Unsteady(Evidence),
    /// It did not always fail, though no side was seen to change. The evidence is of a pass.
    Vanished(Evidence),
}

impl InputMaker<'_> {
    /// Runs a case once, and then `repeats` times more on the very same input.
    pub fn recheck(&mut self, case: &Case, key: &Key, repeats: usize) -> Recheck {
        let mut attempts = 1..DECODES;
        loop {
            let Some(input) = self.open(case) else {
                return Recheck::Vanished(Evidence::default());
            };
            let mut recheck = self.repeat(case, &*input, key, repeats);
            let (Recheck::Recurs(evidence)
            | Recheck::Unsteady(evidence)
            | Recheck::Vanished(evidence)) = &mut recheck;
            let varies;
            (evidence.inputs, varies) = self.steady_texts(case, &evidence.inputs);
            // A failure may need one order of a `HashMap`, and each decode gives another.
            if !(varies && matches!(recheck, Recheck::Vanished(_))) || attempts.next().is_none() {
                return recheck;
            }
        }
    }

    fn repeat(&self, case: &Case, input: &dyn InputBatch, key: &Key, repeats: usize) -> Recheck {
        let mut evaluator = self.evaluator(input);
        let began = Instant::now();
        with_backtraces(|| evaluator.evaluate(case, 0));
        let mut first = Evidence::gather(self, &evaluator, case, (input, 0));
        let first_answers = evaluator.last.answers.clone();
        let mut passed = fault::find(&first.faults, key).is_none().then(|| first.clone());
        evaluator.keep_outputs();
        for repeat in 0..repeats {
            if repeat > 0 && began.elapsed() > TIME_FOR_REPEATS {
                break;
            }
            evaluator.evaluate(case, 0);
            let again = Evidence::gather(self, &evaluator, case, (input, 0));
            if let Some(side) = unsteady_side(&evaluator, &first_answers) {
                let answers =
                    [(0, &first_answers[side]), (evaluator.bank, &evaluator.last.answers[side])];
                let answers =
                    answers.map(|(bank, answer)| describe(self, &evaluator, side, bank, answer));
                return Recheck::Unsteady(Evidence::of_two_answers(first.inputs, side, answers));
            }
            // Equal values that print differently hold a `HashMap` or `HashSet`.
            if first
                .outputs
                .iter()
                .zip(&again.outputs)
                .any(|(first, again)| first.text != again.text)
            {
                first.outputs = first.outputs.into_iter().map(sorted).collect_vec();
            }
            if fault::find(&again.faults, key).is_none() {
                passed = Some(again);
            }
        }
        passed.map_or(Recheck::Recurs(first), Recheck::Vanished)
    }

    /// Whether `side` gives two answers to this input within `repeats` more calls.
    pub fn is_unsteady(
        &self,
        case: &Case,
        input: &dyn InputBatch,
        side: usize,
        repeats: usize,
    ) -> bool {
        let mut evaluator = self.evaluator(input);
        let first_answers = evaluator.evaluate(case, 0).answers.clone();
        evaluator.keep_outputs();
        (0..repeats).any(|_| {
            evaluator.evaluate(case, 0);
            unsteady_side(&evaluator, &first_answers) == Some(side)
        })
    }
}

/// The first side whose latest answer disagrees with the one kept in the first bank.
fn unsteady_side(evaluator: &Evaluator, first: &[Answer]) -> Option<usize> {
    let mut answers = first.iter().zip(&evaluator.last.answers).enumerate();
    answers.position(|(side, answers)| match answers {
        // A comparison by which an output disagrees with itself proves nothing about the side.
        (Answer::Value(_), Answer::Value(_)) => {
            evaluator.agree(side, evaluator.bank + side) == Some(false)
                && evaluator.agree(side, side) == Some(true)
        }
        (first, again) => first.is_value() != again.is_value(),
    })
}

impl Evidence {
    pub fn of_two_answers(inputs: Vec<String>, side: usize, answers: [Output; 2]) -> Evidence {
        let calls = answers.into_iter().zip(["one call", "another"]).enumerate();
        let outputs = calls.map(|(group, (output, call))| Output {
            implementation: format!("{} ({call})", output.implementation),
            group,
            differs_from: group.checked_sub(1),
            ..output
        });
        Evidence {
            inputs,
            outputs: outputs.collect_vec(),
            faults: vec![Fault::new(Key::Unsteady { side })],
        }
    }
}
