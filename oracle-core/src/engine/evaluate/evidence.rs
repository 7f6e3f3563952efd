//! What a failing case looked like, as text, so that it can leave the thread that saw it.

use super::fault::Fault;
use super::input_maker::InputMaker;
use super::{Answer, Evaluator};
use crate::call::case::Case;
use crate::report::Output;
use crate::report::phrases::NOT_CALLED;
use crate::suite::definition::InputBatch;
use crate::sys::Death;
use crate::text::{one_line, sort_unordered};

#[derive(Clone, Debug, Default)]
pub(crate) struct Evidence {
    pub inputs: Vec<String>,
    /// One for each side that answered.
    pub outputs: Vec<Output>,
    pub faults: Vec<Fault>,
}

impl Evidence {
    /// Of the case that `evaluator` has just evaluated.
    pub fn gather(
        maker: &InputMaker,
        evaluator: &Evaluator,
        case: &Case,
        (inputs, input): (&dyn InputBatch, usize),
    ) -> Evidence {
        let answers = &evaluator.last.answers;
        let mut groups: Vec<Vec<usize>> = Vec::new();
        let mut outputs = Vec::new();
        for (side, answer) in answers.iter().enumerate() {
            // Agreement within a tolerance is not transitive, so a side must agree with every member.
            let agrees = |&other: &usize| match (answer, &answers[other]) {
                (Answer::Value(_), Answer::Value(_)) => {
                    evaluator.agree(evaluator.bank + other, evaluator.bank + side) == Some(true)
                }
                (Answer::Threw(a), Answer::Threw(b)) => a.describe() == b.describe(),
                _ => false,
            };
            let group =
                groups.iter().position(|group| group.iter().all(agrees)).unwrap_or(groups.len());
            let differs = |other: &usize| answers[*other].is_value() && !agrees(other);
            let is_new_value = group == groups.len() && answer.is_value();
            let differs_from = (0..side).rev().find(|other| is_new_value && differs(other));
            groups.resize(groups.len().max(group + 1), Vec::new());
            groups[group].push(side);
            outputs.push(Output {
                group,
                differs_from,
                ..describe(maker, evaluator, side, evaluator.bank, answer)
            });
        }
        let inputs = if case.is_example() { Vec::new() } else { maker.texts(inputs, input) };
        let mut faults = evaluator.last.faults.clone();
        faults.iter_mut().for_each(|fault| fault.script = evaluator.script(fault));
        Evidence { inputs, outputs, faults }
    }
}

/// One side's answer, whose value is in the bank of slots that starts at `bank`.
pub(crate) fn describe(
    maker: &InputMaker,
    evaluator: &Evaluator,
    side: usize,
    bank: usize,
    answer: &Answer,
) -> Output {
    let implementation = maker.harness.sides[side].name.clone();
    let (text, pretty) = match answer {
        Answer::Threw(thrown) => (thrown.describe(), None),
        Answer::Withheld(death) => (death.map_or(NOT_CALLED.into(), Death::describe), None),
        Answer::Value(_) => {
            let output = evaluator.outputs.output(bank + side);
            (one_line(&maker.show(output, false)), Some(maker.show(output, true)))
        }
    };
    let output = Output { implementation, group: 0, differs_from: None, text, pretty };
    if evaluator.outputs.output_type().contains("::hash::") { sorted(output) } else { output }
}

/// With the entries of its maps and sets in order.
pub(crate) fn sorted(output: Output) -> Output {
    let Some(pretty) = &output.pretty else { return output };
    let (text, pretty) = (sort_unordered(&output.text).into(), Some(sort_unordered(pretty).into()));
    Output { text, pretty, ..output }
}
