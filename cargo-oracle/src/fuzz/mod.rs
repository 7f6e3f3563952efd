//! `cargo oracle fuzz`: libFuzzer looks for failing inputs, and the suite's own test shrinks and
//! saves them. So a finding is always one that plain `cargo test` replays.

mod corpus;
mod findings;
mod flags;
mod fuzzer;
mod manifest;
mod merge;
mod setup;
mod target;
mod workers;

use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use oracle_core::__cli::{counted, grouped};

use crate::cargo::suites::Suite;
use crate::cargo::{self, Workspace};
use crate::error::{Error, Result};
use crate::report::{Campaign, Report};
use crate::system::progress::{self, Progress};
use findings::Findings;
use fuzzer::Fuzzer;
use workers::FuzzWorkers;

pub use flags::for_workers;
pub use target::FuzzTarget;

/// How often the workers and the artifacts are looked at.
const TICK: Duration = Duration::from_millis(100);

/// Each leaves an artifact, and until that bug is mended little else gets tried.
const MAX_DEATHS: usize = 100;

pub struct FuzzSettings<'a> {
    /// With none, there is only the merge.
    pub time: Option<Duration>,
    pub fail_fast: bool,
    /// Other corpora, whose inputs are added first.
    pub merge: &'a [PathBuf],
    /// From [`for_workers`].
    pub flags: Vec<String>,
    pub jobs: usize,
}

pub fn run(
    workspace: &Workspace,
    suite: &Suite,
    options: &FuzzSettings,
    report: &mut Report,
) -> Result<()> {
    options.merge.iter().try_for_each(|folder| corpus::check_offer(folder, suite))?;
    let target = match FuzzTarget::find(workspace, suite)? {
        Some(target) => target,
        None => setup::add_target(workspace, suite)?,
    };
    corpus::prepare(&target, suite)?;

    let mut findings = Findings::new(suite, &target)?;
    let result = campaign(options, (workspace, suite, &target), &mut findings, report);
    findings.account_for_artifacts(report);
    corpus::remove_unfinished(&target.corpus())?;
    if let Some(campaign) = &mut report.campaign {
        campaign.corpus_inputs = corpus::inputs(&target.corpus())?.len() as u64;
    }
    result
}

fn campaign(
    options: &FuzzSettings,
    (workspace, suite, target): (&Workspace, &Suite, &FuzzTarget),
    findings: &mut Findings,
    report: &mut Report,
) -> Result<()> {
    findings.judge_all(report)?.iter().for_each(|line| progress::say(line));
    if report.suites.is_empty() || (options.fail_fast && report.has_findings()) {
        return Ok(());
    }
    progress::say(&format!("building the fuzz target `{}`", target.name));
    let package = workspace.member(&suite.binary.package);
    let binary = match cargo::fuzz_target(workspace, package, &target.folder, &target.name) {
        Err(Error::Build(said)) => {
            let cure = format!(
                "mend {}; it can call only a suite with a public path, outside `#[cfg(test)]`",
                workspace.shown(&target.source)
            );
            report.unknown(format!("the fuzz target did not build:\n{said}"), cure);
            return Ok(());
        }
        built => built?,
    };
    let fuzzer = Fuzzer::seeded(suite, target, binary, report)?;
    for kept in corpus::inputs(&workspace.corpus_dir(&suite.id))? {
        let name = std::path::Path::new(&kept).file_name().unwrap_or_default();
        let _another_run_removed_it = std::fs::copy(&kept, fuzzer.seeds().join(name));
    }
    let mut campaign = Campaign {
        suite: suite.id.clone(),
        target: target.name.clone(),
        corpus: workspace.shown(&target.corpus()),
        seeds: corpus::inputs(&fuzzer.seeds())?.len() as u64,
        ..Campaign::default()
    };
    if !options.merge.is_empty() {
        campaign.merged = Some(merge::merge(&fuzzer, options.merge)?);
    }
    let result =
        options.time.map(|time| fuzz(options, time, &fuzzer, &mut campaign, findings, report));
    report.campaign = Some(campaign);
    // What the workers found is worked out even if one of them could not go on.
    findings.judge_all(report)?.iter().for_each(|line| progress::say(line));
    result.unwrap_or(Ok(()))
}

fn fuzz(
    options: &FuzzSettings,
    time: Duration,
    fuzzer: &Fuzzer,
    campaign: &mut Campaign,
    findings: &mut Findings,
    report: &mut Report,
) -> Result<()> {
    let (jobs, flags) = (options.jobs, &options.flags);
    fuzzer.check_flags(flags)?;
    campaign.jobs = jobs as u64;
    let progress = Progress::new(time.as_secs() as usize);
    let (length, seeds) = (humantime::format_duration(time), counted(campaign.seeds, "seed"));
    progress.begin(&format!("fuzzing {} for {length}, from {seeds}", campaign.suite));
    let (began, mut workers) = (Instant::now(), FuzzWorkers::new(fuzzer, jobs, flags));
    let note_counts = |workers: &FuzzWorkers, campaign: &mut Campaign| {
        [campaign.checked, campaign.executions] = workers.counts();
        campaign.duration_ms = began.elapsed().as_millis() as u64;
    };
    while began.elapsed() < time && !(options.fail_fast && report.has_findings()) {
        workers.keep_running()?;
        if workers.have_finished() {
            break;
        }
        thread::sleep(TICK);
        note_counts(&workers, campaign);
        findings.judge_new(report)?.iter().for_each(|line| progress::say(line));
        let found = counted(findings.count() as u64, "finding");
        progress.update(began.elapsed().as_secs(), &format!("{}, {found}", campaign.pace()));
        if workers.deaths >= MAX_DEATHS {
            let why =
                format!("the campaign ended early, as {MAX_DEATHS} inputs had killed a worker");
            report.warnings.push(why);
            break;
        }
    }
    let result = workers.finish();
    note_counts(&workers, campaign);
    if campaign.checked == 0 && !report.has_findings() {
        match campaign.executions {
            0 => report.unknown("the fuzzer ran no input", "allow it more `--time`"),
            all => report.unknown(
                format!("all {} of the fuzzer's inputs were skipped or waived", grouped(all)),
                "make valid inputs directly, with `#[within]`, `#[matching]` or `#[with]`",
            ),
        }
    }
    result
}

/// The inputs that campaigns have kept for a suite.
pub fn corpus_of(workspace: &Workspace, suite: &Suite) -> Result<Vec<String>> {
    let Some(target) = FuzzTarget::find(workspace, suite)? else { return Ok(Vec::new()) };
    corpus::suite_of(&target.corpus())?;
    corpus::inputs(&target.corpus())
}
