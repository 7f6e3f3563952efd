//! A planted bug. It is verified only by a witness on which an output changes and no check fails.

use oracle_core::__cli::claims::{CaseDigest, ClaimRequest, ShownCase};
use oracle_core::__cli::counted;
use serde_json::Value;

use super::control::failing;
use super::{ProbeResult, ProbeRun, by_first_row, labelled};
use crate::project::patch::Patched;
use crate::report::Verdict;
use crate::report::critique::{CaseFile, Label, Measurement};
use crate::runner::questions::Question;
use crate::runner::scratch_copy::excerpt;

/// How many of a suite's changed cases are looked at, since some may only be unsteady.
const CANDIDATES: usize = 8;

impl ProbeRun<'_> {
    pub(super) fn bug(
        &mut self,
        patched: &Patched,
        given: Option<(Option<&str>, &Value)>,
    ) -> ProbeResult<Measurement> {
        let (now, suites) = (&self.subject.change.new, &self.subject.suites);
        let all: Vec<_> =
            suites.iter().map(|it| Question::new(it, ClaimRequest::Digests)).collect();
        let mut candidates = Vec::new();
        self.copy.lay(now)?;
        if let Some((suite, input)) = given {
            let suite = self.suite(suite)?;
            let (_, token) = self.admit(&suite, input)?;
            candidates.push(Question { suite, request: ClaimRequest::Show(0), token: Some(token) });
        }
        let before: Vec<Vec<Option<CaseDigest>>> = self.copy.ask(&all)??;
        let cases = before.iter().flatten().flatten().count() + candidates.len();

        self.copy.lay(&patched.files)?;
        let run = self.copy.report(&["run"], &self.copy.selection)??;
        let command = Some("cargo oracle run".to_owned());
        let caught =
            |measurement| Measurement { has_passed: true, command: command.clone(), ..measurement };
        match run.verdict() {
            Verdict::Go => {}
            Verdict::NoGo => {
                self.control(&failing(&run))?;
                return Ok(caught(by_first_row(Label::Contested, "it is caught: ", &run)));
            }
            _ => return Ok(by_first_row(Label::Unmeasured, "with the patch, ", &run)),
        }
        let after: Vec<Vec<Option<CaseDigest>>> = self.copy.ask(&all)??;
        for (suite, (before, after)) in suites.iter().zip(before.iter().zip(&after)) {
            let positions = changed(before, after).into_iter().take(CANDIDATES);
            candidates.extend(positions.map(|at| Question::new(suite, ClaimRequest::Show(at))));
        }
        let no_witness = format!(
            "the patch is not seen to change an output, on {}",
            counted(cases as u64, "input")
        );
        if candidates.is_empty() {
            return Ok(labelled(Label::Contested, no_witness));
        }

        let mutated: Vec<Option<ShownCase>> = self.copy.ask(&candidates)??;
        self.copy.lay(now)?;
        let original: Vec<Option<ShownCase>> = self.copy.ask(&candidates)??;
        let pairs = candidates.iter().zip(original.iter().zip(&mutated));
        let mut pairs =
            pairs.filter_map(|(it, (old, new))| Some((it, old.as_ref()?, new.as_ref()?)));
        let Some((question, old, new)) = pairs.find(|(_, old, new)| is_witness(old, new)) else {
            return Ok(match mutated.iter().flatten().any(|shown| shown.fails) {
                true => {
                    caught(labelled(Label::Contested, "a check fails on the critic's own input"))
                }
                false => labelled(Label::Contested, no_witness),
            });
        };
        // A later check can catch the bug only if the run holds an input that shows it.
        let case = old.saved.clone().filter(|_| question.token.is_some()).map(|text| {
            let path =
                format!("{}/{:012x}.json", self.cases_of(&question.suite), old.digest.input >> 16);
            CaseFile { path, text }
        });
        let why = format!("an output of `{}` changes, and no check fails", question.suite);
        Ok(Measurement {
            command,
            output: Some(witness(old, new)),
            case,
            ..labelled(Label::Verified, why)
        })
    }
}

/// The cases that have the same input and other outputs, the smallest first.
fn changed(before: &[Option<CaseDigest>], after: &[Option<CaseDigest>]) -> Vec<usize> {
    let mut changed = Vec::new();
    for (position, pair) in before.iter().zip(after).enumerate() {
        if let (Some(old), Some(new)) = pair
            && old.input == new.input
            && old.outputs != new.outputs
        {
            changed.push((old.size, position));
        }
    }
    changed.sort_unstable();
    changed.into_iter().map(|(_, position)| position).collect()
}

fn is_witness(old: &ShownCase, new: &ShownCase) -> bool {
    [old, new].iter().all(|shown| shown.is_steady && !shown.fails)
        && !changed(&[Some(old.digest)], &[Some(new.digest)]).is_empty()
}

fn witness(old: &ShownCase, new: &ShownCase) -> String {
    let mut lines: Vec<_> =
        old.inputs.iter().map(|(name, text)| format!("{name} = {text}")).collect();
    let outputs = old.outputs.iter().zip(&new.outputs);
    for ((side, old), (_, new)) in outputs.filter(|(old, new)| old != new) {
        lines.push(format!("{side} -> {new}, and without the patch {old}"));
    }
    excerpt(&lines.join("\n"))
}
