//! The guided search for a command that runs its suites in the build with the mutants.
//!
//! Instrumenting that build would slow every trial. So the search is made in the guided build, from no
//! corpus, and the inputs that it keeps are handed over in a folder.

use oracle_core::__cli::{Cause, RunSettings, Shard};
use oracle_core::FindingKind;
use tempfile::TempDir;

use crate::cargo::suites::Suite;
use crate::cargo::{self, TestBinary, Workspace};
use crate::error::Result;
use crate::report::{Report, SuiteReport};
use crate::runner::session::run_suite;
use crate::system::progress;

/// A suite of fewer cases learns nothing.
const LEAST_CASES: u64 = 100;

/// It has all of the learned search, and next to none of the generated cases.
const LAST_SHARD: Shard = Shard { index: 1 << 32, count: 1 << 32 };

/// Gives each suite a folder for the inputs, which lasts as long as the result.
pub fn make_room(suites: &mut [Suite]) -> Result<Vec<TempDir>> {
    let make = |suite: &mut Suite| {
        suite.temporary_folder().inspect(|folder| suite.kept = Some(folder.path().into()))
    };
    suites.iter_mut().map(make).collect()
}

/// The instrumented binaries, if any of `suites` can gain from them.
pub fn build(
    workspace: &Workspace,
    suites: &[Suite],
    warnings: &mut Vec<String>,
) -> Result<Vec<TestBinary>> {
    if suites.iter().all(|suite| suite.declared.cases < LEAST_CASES) {
        return Ok(Vec::new());
    }
    progress::say("building the tests for the guided search");
    Ok(cargo::instrumented(workspace, warnings)?.unwrap_or_default())
}

/// Gives each of `twins` the folder and the sandbox of the same suite among `rewritten`.
pub fn like(mut twins: Vec<Suite>, rewritten: &[Suite]) -> Vec<Suite> {
    for twin in &mut twins {
        if let Some(suite) = rewritten.iter().find(|suite| suite.id == twin.id) {
            (twin.kept, twin.sandbox) = (suite.kept.clone(), suite.sandbox.clone());
        }
    }
    twins
}

/// Fills the suite's folder. False if the search came on a reason for the suite not to pass.
pub fn learn(twin: &Suite) -> Result<bool> {
    if twin.binary.edges.is_none() {
        return Ok(true);
    }
    let settings = RunSettings { shard: Some(LAST_SHARD), ..RunSettings::default() };
    let run = run_suite(twin, &settings, &[("ORACLE_REPORT", "")], &mut Report::default())?;
    let Some(share) = run else { return Ok(false) };
    let mut run = share.clone();
    run.judge_goals_of(&[share]);
    Ok(run.is_clean())
}

/// Whether all that keeps it from passing is that its inputs got too short a way.
pub fn is_starved(run: &SuiteReport) -> bool {
    use Cause::{ConstantOutput, MostlyErr, MostlySkipped, NoCases, NoCheck, Specs};
    let causes = [ConstantOutput, MostlyErr, MostlySkipped, NoCases, NoCheck, Specs];
    !run.is_clean()
        && run.problems.iter().all(|problem| causes.contains(&problem.cause))
        && run.findings.iter().all(|finding| finding.kind() == FindingKind::MissedMutant)
}

/// Whether the suite has such a run in `report`, and guidance may mend that.
pub fn is_wanted(suite: &Suite, report: &Report) -> bool {
    suite.declared.cases >= LEAST_CASES
        && report.suites.iter().any(|run| run.suite() == suite.id && is_starved(run))
}

/// For the suites that have passed in `report`, or are starved. Where guidance may change the verdict,
/// the suite is run in full, and that run takes the place of the other.
pub fn search(twins: &[Suite], saves: bool, report: &mut Report) -> Result<()> {
    for twin in twins {
        let Some(place) = report.suites.iter().position(|run| run.suite() == twin.id) else {
            continue;
        };
        let is_wanted = twin.binary.edges.is_some() && is_wanted(twin, report);
        if is_wanted || (report.suites[place].is_clean() && !learn(twin)?) {
            let settings = RunSettings { saves, ..RunSettings::default() };
            if let Some(run) = run_suite(twin, &settings, &[], report)? {
                report.suites[place] = run;
            }
        }
    }
    Ok(())
}
