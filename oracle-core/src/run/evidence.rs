//! What a failing case looked like, as text, so that it can leave the thread that saw it.

use super::fault::Fault;
use super::judge::{Answer, Judge};
use super::trial::Trial;
use crate::call::case::Case;
use crate::platform::Death;
use crate::report::Output;
use crate::suite::definition::Inputs;
use crate::text::{one_line, sort_unordered};

#[derive(Clone, Debug, Default)]
pub(crate) struct Evidence {
    pub inputs: Vec<String>,
    /// One for each side that answered.
    pub outputs: Vec<Output>,
    pub faults: Vec<Fault>,
}

impl Evidence {
    /// Of the case that `judge` has just judged.
    pub fn gather(
        trial: &Trial,
        judge: &Judge,
        case: &Case,
        (inputs, input): (&dyn Inputs, usize),
    ) -> Evidence {
        let answers = &judge.last.answers;
        let mut groups: Vec<Vec<usize>> = Vec::new();
        let mut outputs = Vec::new();
        for (side, answer) in answers.iter().enumerate() {
            // Agreement within a tolerance is not transitive, so a side must agree with every member.
            let agrees = |&other: &usize| match (answer, &answers[other]) {
                (Answer::Value(_), Answer::Value(_)) => {
                    judge.agree(judge.bank + other, judge.bank + side) == Some(true)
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
                ..describe(trial, judge, side, judge.bank, answer)
            });
        }
        let inputs = if case.is_example() { Vec::new() } else { trial.texts(inputs, input) };
        let mut faults = judge.last.faults.clone();
        faults.iter_mut().for_each(|fault| fault.script = judge.script(fault));
        Evidence { inputs, outputs, faults }
    }
}

/// One side's answer, whose value is in the bank of slots that starts at `bank`.
pub(crate) fn describe(
    trial: &Trial,
    judge: &Judge,
    side: usize,
    bank: usize,
    answer: &Answer,
) -> Output {
    let implementation = trial.lineup.sides[side].name.clone();
    let (text, pretty) = match answer {
        Answer::Threw(thrown) => (thrown.describe(), None),
        Answer::Withheld(death) => (death.map_or("was not called".into(), Death::describe), None),
        Answer::Value(_) => {
            let output = judge.outputs.output(bank + side);
            (one_line(&trial.show(output, false)), Some(trial.show(output, true)))
        }
    };
    let output = Output { implementation, group: 0, differs_from: None, text, pretty };
    if judge.outputs.output_type().contains("::hash::") { sorted(output) } else { output }
}

/// With the entries of its maps and sets in order.
pub(crate) fn sorted(output: Output) -> Output {
    let Some(pretty) = &output.pretty else { return output };
    let (text, pretty) = (sort_unordered(&output.text).into(), Some(sort_unordered(pretty).into()));
    Output { text, pretty, ..output }
}
