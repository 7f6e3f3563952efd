//! The suites in an unchanged copy. What fails there, as for want of an ignored file, shows nothing
//! about a claim.

use super::{ProbeResult, ProbeRun, by_first_row};
use crate::report::Report;
use crate::report::critique::{Label, Measurement};
use crate::runner::scratch_copy::NoResult;

pub type ControlRun = Result<Report, NoResult>;

impl ProbeRun<'_> {
    /// Ends the probe unless the copy can be run, and each of these suites passes in it.
    pub(super) fn control(&mut self, suites: &[&str]) -> ProbeResult<()> {
        let control = match &self.control {
            Some(control) => control,
            None => {
                self.copy.lay(&self.subject.change.new)?;
                let run = self.copy.report(&["run"], &self.copy.selection)?;
                &*self.control.insert(run)
            }
        };
        let (why, output) = match control {
            Err(NoResult { why, output }) => (why.clone(), Some(output.clone())),
            Ok(report) if report.suites.is_empty() => {
                let Measurement { why, output, .. } = by_first_row(Label::Unmeasured, "", report);
                (why, output)
            }
            Ok(report) => {
                let Some(suite) = failing(report).into_iter().find(|it| suites.contains(it)) else {
                    return Ok(());
                };
                let row = report.rows().into_iter().find(|row| row.suite.as_deref() == Some(suite));
                (format!("`{suite}` fails"), row.map(|row| row.scenario))
            }
        };
        Err(Measurement { output, ..Measurement::untried(format!("in an unchanged copy, {why}")) }
            .into())
    }
}

/// The ids of the suites that have a finding.
pub(super) fn failing(report: &Report) -> Vec<&str> {
    report.suites.iter().filter(|it| !it.findings().is_empty()).map(|it| it.suite()).collect()
}
