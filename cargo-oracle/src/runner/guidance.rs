//! What a suite in an instrumented binary is told, and what is made of the edges that it reached.

use std::fs;
use std::path::PathBuf;

use oracle_core::__cli::{Coverage, Guidance, Json, RunSettings};
use tempfile::TempDir;

use super::reach::Reach;
use super::{lines, stuck};
use crate::cargo::edges::Edges;
use crate::cargo::suites::Suite;
use crate::error::{Error, Result};
use crate::report::SuiteReport;

const REACHED: &str = "reached";

/// One run of a suite.
pub(super) struct Guided<'a> {
    suite: &'a Suite,
    edges: &'a Edges,
    folder: TempDir,
    /// The value of [`Guidance::VARIABLE`].
    pub orders: String,
}

impl<'a> Guided<'a> {
    /// `None` if the suite's binary is not instrumented.
    pub fn prepare(suite: &'a Suite) -> Result<Option<Self>> {
        let Some(edges) = &suite.binary.edges else { return Ok(None) };
        let folder = suite.temporary_folder()?;
        let text = |path: &PathBuf| path.to_string_lossy().into_owned();
        let [map, reached] = ["map", REACHED].map(|name| text(&folder.path().join(name)));
        fs::write(&map, &edges.map).map_err(Error::io("write", &map))?;
        let (corpora, kept) =
            (suite.corpora.iter().map(text).collect(), suite.kept.as_ref().map(text));
        let orders =
            Guidance { map, reached, corpora, kept, time: suite.time }.to_value().to_string();
        Ok(Some(Self { suite, edges, folder, orders }))
    }

    /// Adds to `run` how far it got.
    pub fn judge(&self, settings: &RunSettings, run: &mut SuiteReport) {
        let binary = &self.suite.binary;
        for cause in run.findings.iter_mut().filter_map(|finding| finding.cause.as_mut()) {
            // In an optimised build, a block may hold the code of other lines than it says.
            let taken = cause.edges.take().filter(|_| !self.edges.is_optimised);
            cause.lines = taken.map(|it| lines::of_cause(self.edges, &it)).unwrap_or_default();
        }
        let Ok(reached) = fs::read(self.folder.path().join(REACHED)) else {
            if run.is_clean() {
                let why = "its oracle-core is too old, or its test is linked statically";
                run.warnings.push(format!("the search was not guided by coverage, since {why}"));
            }
            return;
        };
        // A finding has cut the search short, or kept it from large inputs.
        if !run.findings.is_empty() {
            return;
        }
        let reach = Reach { edges: self.edges, reached: &reached };
        let lines = reach.lines((binary.kind == "test").then_some(&binary.source));
        let checks = stuck::checks_of(self.suite, self.edges)
            .filter(|_| !settings.is_extra && !self.edges.is_optimised);
        let mut goals =
            checks.map_or_else(Vec::new, |(file, it)| stuck::goals(&reach, &lines, file, &it));
        run.inputs.coverage = Coverage::of(lines, settings.shard.is_some());
        match (settings.shard, &mut run.inputs.coverage) {
            (None, _) => run.judge_goals(&goals),
            (Some(shard), Some(coverage)) => {
                // The last shard has the seeds and the learned cases, so it has got furthest.
                goals.retain(|goal| !goal.missed || shard.index == shard.count);
                coverage.goals = Some(goals);
            }
            _ => {}
        }
    }
}

/// A suite whose checks put up with a failure is run where it can be seen whether they were reached.
pub(super) fn choose_build(suite: &mut Suite) {
    let twin = suite.binary.edges.as_ref().and_then(|edges| edges.unoptimised.clone());
    if let Some((path, edges)) = twin
        && stuck::checks_of(suite, &edges).is_some_and(|(_, checks)| checks.excuses)
    {
        (suite.binary.path, suite.binary.edges) = (path, Some(edges));
    }
}
