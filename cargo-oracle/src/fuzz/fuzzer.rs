//! A built target that has been seen to run the right suite, and how to start it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use oracle_core::__cli::campaign::{CampaignOrders, TargetHello, VARIABLE};
use oracle_core::__cli::{Json, quoted};
use tempfile::TempDir;

use super::{FuzzTarget, corpus};
use crate::cargo::TestBinary;
use crate::cargo::release::Release;
use crate::cargo::suites::Suite;
use crate::error::{Error, Result};
use crate::report::{Report, SuiteReport};
use crate::system::files::temporary_folder;
use crate::system::process::children::{self, Child};

/// Only a generator that hangs takes this long.
const SEEDING_TIME: Duration = Duration::from_secs(60);

pub struct Fuzzer<'a> {
    pub target: &'a FuzzTarget,
    /// The suite's test with the target in its place, so that it runs as that does.
    pub binary: TestBinary,
    pub orders: CampaignOrders,
    pub scratch: TempDir,
    /// For one input, which every implementation is called on.
    pub timeout: Duration,
    memory_mib: u64,
}

/// A running target.
pub struct Process {
    child: Child,
    log: PathBuf,
}

impl<'a> Fuzzer<'a> {
    /// `report` has the suite's ordinary run, which the target must be like.
    pub fn seeded(
        suite: &Suite,
        target: &'a FuzzTarget,
        path: PathBuf,
        report: &mut Report,
    ) -> Result<Self> {
        let mut binary = suite.binary.clone();
        binary.path = path;
        let orders = CampaignOrders {
            suite: suite.id.clone(),
            root: binary.package_root.to_string_lossy().into(),
            artifacts: target.artifacts().to_string_lossy().into(),
            counts: None,
            seeds: None,
        };
        let (scratch, timeout) = (temporary_folder()?, Duration::ZERO);
        let mut fuzzer = Self { target, binary, orders, scratch, timeout, memory_mib: 0 };
        let (seeds, source) = (fuzzer.seeds(), target.source.display());
        fs::create_dir(&seeds).map_err(Error::io("create", &seeds))?;
        let orders =
            CampaignOrders { seeds: Some(seeds.to_string_lossy().into()), ..fuzzer.orders.clone() };
        let mut seeding = fuzzer.start(fuzzer.binary.command().arg("-runs=0"), "seeds", &orders)?;
        let has_finished = seeding.wait(SEEDING_TIME)?.is_some_and(|status| status.success());

        let hello = fs::read(seeds.with_extension("json")).unwrap_or_default();
        let hello = serde_json::from_slice(&hello)
            .and_then(|release: Release| Ok((release, serde_json::from_slice(&hello)?)));
        let (release, hello): (_, TargetHello) = hello.map_err(|_| {
            let said = seeding.last_words();
            Error::Build(format!(
                "{source} did not start as `oracle_core::fuzz_target!` does:\n{said}"
            ))
        })?;
        release.check(&source.to_string())?;
        let (theirs, ours) = (quoted(&hello.names), names(&report.suites[0]));
        if theirs != ours {
            return Err(Error::Build(format!(
                "{source} runs a suite of {theirs}, but `{}` is one of {ours}; see that it calls \
                 that suite, with the same features",
                suite.id
            )));
        }
        if !has_finished {
            report.warnings.push("a generator hung or died, so some seeds are missing".into());
        }
        let seconds = hello.timeout.as_secs_f64().ceil().clamp(1.0, i32::MAX.into());
        fuzzer.timeout = Duration::from_secs_f64(seconds);
        fuzzer.memory_mib = hello.memory.unwrap_or(0) >> 20;
        Ok(fuzzer)
    }

    /// Refuses a flag that libFuzzer would pass over.
    pub fn check_flags(&self, flags: &[String]) -> Result<()> {
        if flags.is_empty() {
            return Ok(());
        }
        let mut command = self.binary.command();
        let mut process = self.start(command.args(flags).arg("-help=1"), "flags", &self.orders)?;
        process.wait(SEEDING_TIME)?;
        let refuse = |flag| Err(Error::Usage(format!("libFuzzer has no flag `{flag}`")));
        process.unknown_flag().map_or(Ok(()), refuse)
    }

    pub fn seeds(&self) -> PathBuf {
        self.scratch.path().join("seeds")
    }

    /// With the flags that fuzzing and merging share.
    pub fn command(&self, binary: &TestBinary, artifacts: &Path) -> Command {
        let mut command = binary.command();
        // Without the value profile, a wide constant is often never matched.
        command.args(["-use_value_profile=1", "-close_fd_mask=3"]);
        command.arg(format!("-timeout={}", self.timeout.as_secs()));
        command.arg(format!("-report_slow_units={}", i32::MAX));
        command.arg(format!("-rss_limit_mb={}", self.memory_mib));
        command.arg(format!("-artifact_prefix={}", artifacts.join("").display()));
        command
    }

    pub fn start(
        &self,
        command: &mut Command,
        name: &str,
        orders: &CampaignOrders,
    ) -> Result<Process> {
        let log = self.scratch.path().join(format!("{name}.log"));
        command.env(VARIABLE, orders.to_value().to_string()).stdin(Stdio::null());
        command
            .stdout(Stdio::null())
            .stderr(File::create(&log).map_err(Error::io("create", &log))?);
        let child = children::spawn(command).map_err(Error::io("run", &self.binary.path))?;
        Ok(Process { child, log })
    }

    /// An input that has killed a worker would kill each one that starts from it.
    pub fn withdraw(&self, artifact: &str) -> Result<()> {
        let bytes = fs::read(artifact).map_err(Error::io("read", artifact))?;
        [self.seeds(), self.target.corpus()].iter().try_for_each(|it| corpus::remove(it, &bytes))
    }
}

/// The names of a suite's implementations and checks.
fn names(run: &SuiteReport) -> String {
    quoted(run.implementations.iter().chain(run.checks.iter().map(|check| &check.name)))
}

impl Process {
    /// `None` if it is still running after `patience`.
    pub fn wait(&mut self, patience: Duration) -> Result<Option<ExitStatus>> {
        let status = children::wait_for(&mut self.child, patience);
        if children::interrupted() {
            return Err(Error::Interrupted);
        }
        status.map_err(Error::io("wait for", "the fuzz target"))
    }

    fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    /// The input that it died on, if libFuzzer wrote that down.
    pub fn artifact(&self) -> Option<String> {
        Some(self.log().rsplit_once("Test unit written to ")?.1.lines().next()?.to_owned())
    }

    /// Whether libFuzzer came to the end of its loop, as with `-runs` or `-max_total_time`. The
    /// status does not say, since the code under test may end the process with any.
    pub fn has_finished(&self) -> bool {
        self.log().lines().any(|line| line.starts_with("Done ") && line.contains(" runs in "))
    }

    /// The first of its flags that libFuzzer does not know. It would go on without that.
    fn unknown_flag(&self) -> Option<String> {
        Some(self.log().split_once("unrecognized flag '")?.1.split_once("';")?.0.to_owned())
    }

    pub fn last_words(&self) -> String {
        let log = self.log();
        let lines: Vec<_> = log.trim().lines().collect();
        lines[lines.len().saturating_sub(10)..].join("\n")
    }
}
