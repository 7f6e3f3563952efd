//! Runs a claim's probe, and labels the claim by what was seen.

mod bug;
mod control;
mod fix;
mod input;
mod test;

use std::time::Duration;

use serde::Deserialize;

use super::answer::Probe;
use super::change::ReviewedChange;
use super::verifier;
use crate::cargo::Workspace;
use crate::error::{Error, Result};
use crate::project::patch::{self, Patched};
use crate::report::critique::{Claim, Label, Measurement};
use crate::report::{Report, Verdict};
use crate::runner::scratch_copy::{NoResult, ScratchCopy, excerpt};
use crate::system::paths::slashed;
use crate::system::process::sandbox::Sandbox;
use control::ControlRun;

/// All that a probe is tried against.
pub struct ProbeContext<'a> {
    pub workspace: &'a Workspace,
    pub change: &'a ReviewedChange,
    /// The ids.
    pub suites: Vec<String>,
    pub protected: &'a [String],
    /// The flags that run the same gate again, and what it said.
    pub gate: (Vec<String>, Verdict),
    pub confines: bool,
    pub timeout: Duration,
}

/// The copy in which probes are run.
pub struct ProbeRun<'a> {
    subject: &'a ProbeContext<'a>,
    copy: ScratchCopy,
    /// Run when a label first rests on it.
    control: Option<ControlRun>,
}

/// A probe ends at its first step that settles the label.
enum End {
    Labelled(Box<Measurement>),
    Error(Error),
}

type ProbeResult<T> = std::result::Result<T, End>;

impl From<Error> for End {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<Measurement> for End {
    fn from(measurement: Measurement) -> Self {
        Self::Labelled(measurement.into())
    }
}

impl From<NoResult> for End {
    fn from(NoResult { why, output }: NoResult) -> Self {
        Measurement { output: Some(output), ..labelled(Label::Unmeasured, why) }.into()
    }
}

pub fn labelled(label: Label, why: impl Into<String>) -> Measurement {
    Measurement { label, why: why.into(), ..Measurement::default() }
}

fn finished(step: ProbeResult<Measurement>) -> Result<Measurement> {
    match step {
        Ok(measurement) => Ok(measurement),
        Err(End::Labelled(measurement)) => Ok(*measurement),
        Err(End::Error(error)) => Err(error),
    }
}

impl ProbeContext<'_> {
    /// `opened` is empty until the first probe, since there may be none.
    pub fn measure<'a>(
        &'a self,
        opened: &mut Option<ProbeRun<'a>>,
        claim: &Claim,
    ) -> Result<Measurement> {
        let file = claim.statement.file.as_deref();
        let probe = match claim.statement.probe.as_ref().map(Probe::deserialize) {
            None => return Ok(labelled(Label::Theory, "it has no probe")),
            Some(Ok(probe)) => probe,
            Some(Err(error)) => {
                return Ok(labelled(
                    Label::Unmeasured,
                    format!("its probe is not in the form: {error}"),
                ));
            }
        };
        if let Some(why) = Sandbox::obstacle_to_building().filter(|_| self.confines) {
            let why = format!(
                "there is no sandbox, since {why}; `--no-sandbox` runs it without one, as does any run after `cargo oracle trust`"
            );
            return Ok(Measurement::untried(why));
        }
        let trial = match opened {
            Some(trial) => trial,
            None => {
                let copy =
                    ScratchCopy::open(self.workspace, "probes", self.confines, self.timeout)?;
                opened.insert(ProbeRun { subject: self, copy, control: None })
            }
        };
        let now = &self.change.new;
        let measurement = finished(match &probe {
            Probe::Input { suite, input } => trial.input(now, suite.as_deref(), input),
            Probe::Test { code, package } => {
                trial.test(code, package.as_deref(), file, claim.is_finding())
            }
            Probe::Bug { patch, suite, input } => trial.patched(patch, true, |trial, patched| {
                trial.bug(patched, input.as_ref().map(|input| (suite.as_deref(), input)))
            }),
            Probe::Fix { patch, cures } => {
                trial.patched(patch, false, |trial, patched| trial.fix(patched, cures, file))
            }
        })?;
        // A command has failed, and perhaps none can be run in a copy.
        if measurement.label == Label::Unmeasured && measurement.output.is_some() {
            return finished(trial.control(&[]).map(|()| measurement));
        }
        Ok(measurement)
    }
}

impl ProbeRun<'_> {
    /// What a planted bug and a fix have in common.
    fn patched(
        &mut self,
        patch: &str,
        is_bug: bool,
        probe: impl FnOnce(&mut Self, &Patched) -> ProbeResult<Measurement>,
    ) -> ProbeResult<Measurement> {
        let now = &self.subject.change.new;
        let patched =
            patch::apply(patch, now).map_err(|why| labelled(Label::Unmeasured, why.to_string()))?;
        if patched.changed.is_empty() {
            return Ok(labelled(Label::Contested, "the patch changes nothing"));
        }
        let measurement = match verifier::edited(now, &patched, self.subject.protected, is_bug)? {
            Some(file) => labelled(
                Label::Contested,
                format!("the patch edits the tests or settings, in {file}"),
            ),
            None => finished(probe(self, &patched))?,
        };
        Ok(Measurement { patch: Some(patched.text), ..measurement })
    }

    /// The id of the suite that a critic means.
    fn suite(&self, name: Option<&str>) -> ProbeResult<String> {
        let (ids, name) = (&self.subject.suites, name.unwrap_or_default());
        let is_named = |id: &&String| *id == name || id.rsplit(['.', '-']).next() == Some(name);
        let mut fitting: Vec<_> = ids.iter().filter(is_named).collect();
        if fitting.is_empty() {
            fitting = ids.iter().filter(|id| id.contains(name)).collect();
        }
        match fitting[..] {
            [id] => Ok(id.clone()),
            _ => {
                let why = format!("`{name:.200}` does not name one suite of {}", ids.join(", "));
                Err(labelled(Label::Unmeasured, why).into())
            }
        }
    }

    /// The way from the workspace root to a package, with a slash after it unless it is empty.
    fn folder_of(&self, package: &cargo_metadata::Package) -> String {
        let manifest = package.manifest_path.as_std_path();
        let way = crate::system::paths::relative(&self.subject.workspace.root, manifest);
        slashed(&way).trim_end_matches("Cargo.toml").to_owned()
    }

    /// Where a suite's saved cases are, from the workspace root.
    fn cases_of(&self, suite: &str) -> String {
        let mut packages = self.subject.workspace.packages.iter();
        let package = packages.find(|package| suite.split('.').next() == Some(&package.name));
        let folder = package.map(|package| self.folder_of(package)).unwrap_or_default();
        format!("{folder}{}/{suite}", crate::project::tree::CASES)
    }
}

/// The worst thing in a report, as the reason for a label. An unmet criterion only follows from
/// something else.
fn by_first_row(label: Label, lead: &str, report: &Report) -> Measurement {
    let row = report.rows().into_iter().min_by_key(|it| (it.severity, it.rule == "criterion"));
    let row = row.unwrap_or_default();
    let (first, rest) = row.scenario.split_once('\n').unwrap_or((&row.scenario, &row.detail));
    let why = format!("{lead}{}", first.trim_end_matches(':'));
    Measurement { output: Some(excerpt(rest)).filter(|it| !it.is_empty()), ..labelled(label, why) }
}
