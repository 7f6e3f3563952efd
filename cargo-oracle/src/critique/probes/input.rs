//! An input for a suite. It is verified only if it is inside the domain and the assumptions, and
//! gives a finding.

use std::fs;

use oracle_core::__cli::Cause;
use oracle_core::__cli::claims::{Admission, ClaimRequest, Exclusion};
use serde_json::Value;

use super::{ProbeResult, ProbeRun, by_first_row, labelled};
use crate::project::snapshot::Snapshot;
use crate::report::Verdict;
use crate::report::critique::{CaseFile, Label, Measurement};
use crate::runner::questions::Question;

impl ProbeRun<'_> {
    /// In the files as they are laid: the input as a saved case, and as a token.
    pub(super) fn admit(&self, suite: &str, input: &Value) -> ProbeResult<(String, String)> {
        let question = Question::new(suite, ClaimRequest::Admit(input.to_string()));
        match self.copy.ask(&[question])??.remove(0) {
            Admission::Inside { case, token } => Ok((case, token)),
            Admission::Excluded(why) => {
                let is_outside = matches!(why, Exclusion::Outside(_));
                let label = if is_outside { Label::Contested } else { Label::Unmeasured };
                Err(labelled(label, why.to_string()).into())
            }
        }
    }

    pub(super) fn input(
        &mut self,
        files: &Snapshot,
        suite: Option<&str>,
        input: &Value,
    ) -> ProbeResult<Measurement> {
        let suite = self.suite(suite)?;
        self.copy.lay(files)?;
        let (case, token) = self.admit(&suite, input)?;
        let (report, saved) = self.copy.replay(&case)??;
        let run = report.suites.first();
        let finding = run.and_then(|run| run.findings.first());
        let is_skipped = run.is_some_and(|run| {
            run.inputs.skipped == 1
                && run.problems.first().is_some_and(|it| it.cause == Cause::Replay)
        });
        let measurement = match report.verdict() {
            Verdict::NoGo if finding.is_some_and(|it| it.is_of_an_assumption()) => by_first_row(
                Label::Unmeasured,
                "it is not known to meet the assumptions: ",
                &report,
            ),
            Verdict::NoGo => {
                let saved = saved.unwrap_or_default();
                let name = saved.rsplit('/').next().unwrap_or_default();
                let path = format!("{}/{name}", self.cases_of(&suite));
                let text = fs::read_to_string(self.copy.root.join(&path)).ok();
                let case = text.map(|text| CaseFile { path, text });
                self.control(&[&suite])?;
                Measurement { case, ..by_first_row(Label::Verified, "", &report) }
            }
            _ if is_skipped => {
                by_first_row(Label::Contested, "it is outside the assumptions: ", &report)
            }
            Verdict::Go if run.is_some_and(|run| run.inputs.waived == 1) => {
                labelled(Label::Contested, "a waiver covers the input, and no check fails on it")
            }
            Verdict::Go => Measurement {
                has_passed: true,
                ..labelled(Label::Contested, format!("`{suite}` passes on the input"))
            },
            _ => by_first_row(Label::Unmeasured, "", &report),
        };
        Ok(Measurement { command: Some(report.replay_command(&token)), ..measurement })
    }
}
