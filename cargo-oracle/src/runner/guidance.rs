//! What a suite in an instrumented binary is told, and what is made of the edges that it reached.

use std::fs;
use std::path::PathBuf;

use oracle_core::__cli::{Cause, Coverage, Guidance, Json, Problem, RunSettings};
use tempfile::TempDir;

use super::reach::Reach;
use crate::cargo::edges::Edges;
use crate::cargo::suites::Suite;
use crate::error::{Error, Result};
use crate::report::SuiteReport;
use crate::source::conditional_check::ConditionalCheck;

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
        let Suite { binary, declared, .. } = self.suite;
        let Ok(reached) = fs::read(self.folder.path().join(REACHED)) else {
            if run.is_clean() {
                let why = "its oracle-core is too old, or its test is linked statically";
                run.warnings.push(format!("the search was not guided by coverage, since {why}"));
            }
            return;
        };
        // A finding has cut the search short.
        if !run.findings.is_empty() {
            return;
        }
        let reach = Reach { edges: self.edges, reached: &reached };
        let lines = reach.lines((binary.kind == "test").then_some(&binary.source));
        run.inputs.coverage = Coverage::of(lines, settings.shard.is_some());
        // The last shard has the seeds and the learned cases.
        let is_last = settings.shard.is_none_or(|shard| shard.index == shard.count);
        let file = self.edges.files.iter().position(|file| file.shown == declared.file);
        if is_last
            && !settings.is_extra
            && run.is_clean()
            && declared.implementations.len() == 1
            && declared.items.iter().all(|(role, _)| role != "relation" && role != "example")
            && declared.allow.iter().all(|sign| sign != "MostlyErr")
            && let Some(file) = file
            && let Ok(text) = fs::read_to_string(&self.edges.files[file].path)
            && let checks @ [check, ..] = &ConditionalCheck::of_suite(&text, declared.line)[..]
            && reach.never_ran(file, checks)
        {
            let (file, line) = (&declared.file, check.line);
            run.problems.push(Problem::new(
                Cause::MostlySkipped,
                format!(
                    "no input got as far as the check at {file}:{line}, so nothing was checked"
                ),
                "give a few valid inputs in `#[seeds]`",
            ));
        }
    }
}
