//! From the artifacts that workers write to findings, by way of the suite's own isolated run.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::{Instant, SystemTime};

use oracle_core::__cli::RunSettings;

use super::{FuzzTarget, corpus};
use crate::cargo::suites::Suite;
use crate::error::Result;
use crate::report::{Report, SuiteReport};
use crate::runner::session::run_suite;
use crate::system::process::children;

/// Each path, and when it was written: a failure that recurs gets the same name again.
type Artifacts = BTreeMap<String, Option<SystemTime>>;

pub struct Findings<'a> {
    suite: &'a Suite,
    target: &'a FuzzTarget,
    /// Those of earlier campaigns, whose bugs may be mended.
    old: Artifacts,
    judged: Artifacts,
    /// Runs are spaced out, so that a stream of artifacts leaves the workers most of the time.
    rest_until: Instant,
    announced: Vec<String>,
}

fn artifacts(target: &FuzzTarget) -> Result<Artifacts> {
    let written = |path: &String| fs::metadata(path).and_then(|file| file.modified()).ok();
    let paths = corpus::inputs(&target.artifacts())?;
    Ok(paths.iter().map(|path| (path.clone(), written(path))).collect())
}

impl<'a> Findings<'a> {
    pub fn new(suite: &'a Suite, target: &'a FuzzTarget) -> Result<Self> {
        let (old, judged) = (artifacts(target)?, Artifacts::new());
        Ok(Self { suite, target, old, judged, rest_until: Instant::now(), announced: Vec::new() })
    }

    pub fn count(&self) -> usize {
        self.announced.len()
    }

    /// While workers run. They replace files of the corpus, so that is left out.
    pub fn judge_new(&mut self, report: &mut Report) -> Result<Vec<String>> {
        if Instant::now() < self.rest_until || artifacts(self.target)? == self.judged {
            return Ok(Vec::new());
        }
        self.judge(Vec::new(), report)
    }

    pub fn judge_all(&mut self, report: &mut Report) -> Result<Vec<String>> {
        self.judge(corpus::inputs(&self.target.corpus())?, report)
    }

    /// Gives a line for each new finding, which by then is saved.
    fn judge(&mut self, corpus: Vec<String>, report: &mut Report) -> Result<Vec<String>> {
        let (began, artifacts) = (Instant::now(), artifacts(self.target)?);
        let fuzzed = artifacts.keys().cloned().chain(corpus).collect();
        let suite = Suite { fuzzed, ..self.suite.clone() };
        let run =
            run_suite(&suite, &RunSettings { saves: true, ..RunSettings::default() }, &[], report)?;
        let is_whole = !children::interrupted();
        if is_whole {
            (self.judged, self.rest_until) = (artifacts, Instant::now() + began.elapsed());
        }
        let Some(run) = run else { return Ok(Vec::new()) };
        // What failed once is a finding, even if it does not fail every time.
        let needed = |earlier: &SuiteReport| earlier.findings().len() + usize::from(!is_whole);
        if report.suites.iter().any(|earlier| run.findings().len() < needed(earlier)) {
            return Ok(Vec::new());
        }
        let lines = run.findings.iter().map(|finding| {
            let saved = finding.saved.as_ref().map(|path| format!("; saved as {path}"));
            let headline = finding.message.lines().next().unwrap_or_default();
            format!("{}: {headline}{}", finding.kind(), saved.unwrap_or_default())
        });
        let earlier = std::mem::replace(&mut self.announced, lines.collect());
        report.suites = vec![run];
        Ok(self.announced.iter().filter(|line| !earlier.contains(line)).cloned().collect())
    }

    /// No artifact of this campaign goes unmentioned: it is a finding, or else it is named here.
    pub fn account_for_artifacts(&self, report: &mut Report) {
        // As text, since that is how the name of an artifact has it.
        let mut kinds = Vec::new();
        if let Some(run) = report.suites.first() {
            let failures = run.findings.iter().flat_map(|finding| &finding.exhibit.failures);
            kinds.extend(run.findings.iter().map(|finding| finding.kind().to_string()));
            kinds.extend(failures.map(|failure| failure.kind.to_string()));
            kinds.extend(run.problems.iter().map(|problem| problem.cause.to_string()));
        }
        for (path, written) in artifacts(self.target).unwrap_or_else(|_| self.judged.clone()) {
            let name = Path::new(&path).file_name().unwrap_or_default().to_string_lossy();
            let kind = match name.rsplit_once('-').unwrap_or_default().0 {
                "timeout" => "hang",
                "crash" | "oom" => "abort",
                kind => kind,
            };
            if self.old.get(&path) == Some(&written) {
                continue;
            } else if self.judged.get(&path) != Some(&written) {
                report.unknown(
                    format!("the failing input {path} was not shrunk and saved yet"),
                    "run `cargo oracle replay` on it, or fuzz again",
                );
            } else if !kinds.iter().any(|found| found == kind || found == "nondeterminism") {
                report.unknown(
                    format!(
                        "{path} failed in the fuzz target ({kind}), but not in the suite's test"
                    ),
                    "look for state that is kept between calls, code under `cfg(fuzzing)`, or a \
                     call that is only slow; `cargo fuzz run -s none TARGET FILE` runs it there",
                );
            }
        }
    }
}
