//! Trying each mutant on the suites that reach it.

use std::fs;
use std::path::PathBuf;

use oracle_core::__cli::mutants::{MutantRequest, Trial};
use oracle_core::__cli::{RunSettings, counted};
use tempfile::TempDir;

use super::scoring::Scores;
use super::traced::Traced;
use super::workers::Workers;
use crate::error::{Error, Result};
use crate::report::Report;
use crate::runner::session::{Ended, run_suite};
use crate::system::process::sandbox::Sandbox;
use crate::system::progress::Progress;

/// The one folder that mutants may write in, since a planted bug may delete the wrong file.
pub struct SandboxFolder {
    folder: TempDir,
    pub sandbox: Option<Sandbox>,
}

impl SandboxFolder {
    pub fn new(wants_sandbox: bool, report: &mut Report) -> Result<Self> {
        let folder =
            tempfile::tempdir().map_err(Error::io("create a folder in", std::env::temp_dir()))?;
        let temporary = folder.path().join("tmp");
        fs::create_dir(&temporary).map_err(Error::io("create", &temporary))?;
        let obstacle = wants_sandbox.then(Sandbox::obstacle).flatten();
        let sandbox = (wants_sandbox && obstacle.is_none())
            .then(|| Sandbox::new(vec![temporary, folder.path().to_owned()]));
        report
            .warnings
            .extend(obstacle.map(|why| format!("the mutants ran with no sandbox, since {why}")));
        Ok(Self { folder, sandbox })
    }

    pub fn trace_file(&self, suite: usize) -> PathBuf {
        self.folder.path().join(suite.to_string())
    }
}

pub fn try_reached(
    traces: &[Traced],
    jobs: usize,
    scores: &mut Scores,
    report: &mut Report,
) -> Result<()> {
    let progress = Progress::new(traces.iter().map(|traced| scores.reached_by(traced).len()).sum());
    for traced in traces {
        let reached = scores.reached_by(traced);
        if reached.is_empty() {
            continue;
        }
        progress.begin(&format!(
            "trying {} on {}",
            counted(reached.len() as u64, "mutant"),
            traced.suite.id
        ));
        let request = |place: usize| {
            let (mutant, wants_witness) =
                (&scores.mutants[reached[place]], scores.wants_witness(reached[place]));
            let row = traced.row(mutant.probe).expect("it is reached");
            MutantRequest::Try { mutant: traced.activate(mutant), row, wants_witness }
        };
        let (replies, result) =
            Workers { traced, jobs }.ask_all(reached.len(), &request, &|| progress.step());
        let mut failure = None;
        for (&mutant, reply) in reached.iter().zip(replies) {
            let Some(reply) = reply else { continue };
            let trial = reply.unwrap_or_else(|Ended(status)| Trial {
                crash: Some(format!("ended the process ({status})")),
                ..Trial::default()
            });
            failure = failure.or(trial.failure.clone());
            scores.add(mutant, &traced.suite.id, trial);
        }
        if let Some(token) = failure {
            add_real_failure(traced, &token, report);
        }
        result?;
    }
    Ok(())
}

/// The search for a witness goes beyond the suite's own inputs, and may come on a real bug. In a
/// fresh process that is told from what a mutant left behind.
fn add_real_failure(traced: &Traced, token: &str, report: &mut Report) {
    match run_suite(traced.suite, &RunSettings::default(), &[("ORACLE_REPLAY", token)], report) {
        Ok(replay) => report.suites.extend(replay.filter(|replay| !replay.findings().is_empty())),
        Err(_) => report.unknown(
            "the unmutated code failed on an input, which could not be run again",
            report.replay_command(token),
        ),
    }
}
