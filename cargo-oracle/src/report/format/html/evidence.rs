//! One input and what came of it, in the one shape that the page shows.

use oracle_core::__cli::{
    Exhibit, FoundIn, Output, abridged, abridged_script, cause_rows, counted, grouped, shortened,
};
use oracle_core::Finding;
use oracle_core::FindingKind::{Abort, Hang, Nondeterminism, Panic};
use serde::Serialize;

use super::marks::{Pieces, marked, unmarked};
use crate::report::text::alike;
use crate::report::{Difference, Report, Witness};

pub const MAX_TEXT: usize = 2000;

/// A shell takes only so much.
const MAX_COMMAND: usize = 4000;

#[derive(Default, Serialize)]
pub struct ShownCase {
    /// Each argument's name and text.
    inputs: Vec<(String, String)>,
    /// Rows of named texts that stand side by side.
    outputs: Vec<Vec<(String, Pieces)>>,
    /// Each with its label.
    facts: Vec<(&'static str, String)>,
    replay: Option<String>,
}

impl ShownCase {
    pub fn of_finding(finding: &Finding) -> Self {
        let mut evidence = Self::of_case(&finding.exhibit);
        if let Some(cause) = &finding.cause {
            evidence.add("cause", &cause_rows(cause).join("; "));
            evidence.add("accept", &cause.accept);
        }
        if let Some(path) = &finding.saved {
            evidence.add(
                "saved",
                &format!("the input, in `{path}`; `--format json` has the outputs too"),
            );
        }
        match finding.replay() {
            // A saved case runs first, so the command needs no token.
            replay if replay.len() > MAX_COMMAND && finding.saved.is_some() => {
                evidence.replay_by(&finding.command)
            }
            replay => evidence.replay_by(&replay),
        }
        evidence
    }

    /// That of a finding, or the witness of a `#[mutant]`.
    pub fn of_case(case: &Exhibit) -> Self {
        let mut evidence = match &case.script {
            Some(script) => Self::on([""], [abridged_script(script, true)]),
            None => {
                Self::on(case.inputs.iter().map(|it| &it.0), case.inputs.iter().map(|it| &it.1))
            }
        };
        evidence.outputs.push(answers(&case.outputs));

        // The output of a side that did not return says so already.
        let is_check = |kind| ![Panic, Hang, Abort, Nondeterminism].contains(&kind);
        for failure in case.failures.iter().filter(|it| is_check(it.kind) || !it.message.is_empty())
        {
            let (check, message) = (&failure.check, &failure.message);
            let side = failure.implementation.as_ref().filter(|side| check != *side);
            let side = side.map(|side| format!(", for `{side}`")).unwrap_or_default();
            let colon = if message.is_empty() { "" } else { ": " };
            evidence.add("failed", &format!("`{check}`{side}{colon}{message}"));
        }
        evidence.add("stack", case.backtrace.as_deref().unwrap_or_default());
        let place = match (&case.origin, case.case) {
            (FoundIn::Saved(source) | FoundIn::Data(source), _) => Some(format!("in `{source}`")),
            (FoundIn::Generated, Some(index)) => Some(format!("at case {}", grouped(index))),
            _ => None,
        };
        let runs = Some(case.shrink_evaluations).filter(|&runs| runs > 0);
        let shrunk = runs.map(|runs| format!(", and shrunk in {}", counted(runs, "run")));
        evidence
            .add("found", &place.map(|it| it + &shrunk.unwrap_or_default()).unwrap_or_default());
        case.notes.iter().for_each(|note| evidence.add("note", note));
        evidence
    }

    pub fn of_witness(witness: &Witness, report: &Report) -> Self {
        let mut evidence = Self::on(&witness.arguments, &witness.inputs);
        for (names, (was, now)) in witness.changes() {
            evidence.compare([format!("original: {names}"), "with the mutant".into()], was, now);
        }
        witness.notes.iter().for_each(|note| evidence.add("note", note));
        witness.token.iter().for_each(|it| evidence.replay_by(&report.replay_command(it)));
        evidence
    }

    pub fn of_call(call: &Difference) -> Self {
        Self::of_versions(call, ["original".into(), "with the mutant".into()])
    }

    pub fn of_difference(difference: &Difference, revision: &str, replay: &str) -> Self {
        let mut evidence = Self::of_versions(difference, [format!("at {revision}"), "now".into()]);
        evidence.replay_by(replay);
        evidence
    }

    fn of_versions(difference: &Difference, names: [String; 2]) -> Self {
        let mut evidence = match &difference.code {
            Some(code) => Self::on(["code"], [code]),
            None => Self::on(&difference.arguments, &difference.inputs),
        };
        evidence.compare(names, &difference.old, &difference.new);
        evidence
    }

    fn on(
        names: impl IntoIterator<Item = impl AsRef<str>>,
        texts: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        let inputs = names.into_iter().zip(texts);
        let inputs =
            inputs.map(|(name, text)| (name.as_ref().into(), abridged(text.as_ref(), MAX_TEXT)));
        Self { inputs: inputs.collect(), ..Self::default() }
    }

    fn compare(&mut self, names: [String; 2], left: &str, right: &str) {
        self.outputs.push(names.into_iter().zip(marked(left, right)).collect());
    }

    fn add(&mut self, label: &'static str, fact: &str) {
        if !fact.is_empty() {
            self.facts.push((label, shortened(fact, MAX_TEXT)));
        }
    }

    fn replay_by(&mut self, command: &str) {
        if command.len() > MAX_COMMAND {
            self.add(
                "replay",
                "the input is too long for a command; `--format json` has its token",
            );
        } else {
            self.replay = Some(command.to_owned()).filter(|command| !command.is_empty());
        }
    }
}

/// None is the right one, so each is marked against the first that it disagrees with.
fn answers(outputs: &[Output]) -> Vec<(String, Pieces)> {
    let answers = alike(outputs.iter().map(|output| {
        (&*output.implementation, (output.group, &*output.text, output.pretty.is_some()))
    }));
    let side = |(names, (group, own, is_value)): &(String, (usize, &str, bool))| {
        let other = answers.iter().map(|it| it.1).find(|it| it.0 != *group && it.2 && *is_value);
        let [pieces, _] = other.map_or_else(|| [unmarked(own), Vec::new()], |it| marked(own, it.1));
        (names.clone(), pieces)
    };
    answers.iter().map(side).collect()
}
