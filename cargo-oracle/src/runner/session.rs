//! A test binary that is serving one suite.

use std::process::Stdio;

use oracle_core::__cli::{
    Channel, ChannelError, Guidance, Json, NOCAPTURE, Request, RunSettings, Shard, UNDER_CLI,
    prepare,
};
use oracle_core::Finding;

use super::guidance::Guided;
use crate::cargo::release::Release;
use crate::cargo::suites::Suite;
use crate::error::{Error, Result};
use crate::report::{Report, SuiteReport};
use crate::system::log;
use crate::system::process::children::{self, Child};
use crate::system::progress::Progress;

pub struct Session {
    channel: Channel,
    child: Child,
    release: Release,
    /// The last report of a run that was still going.
    so_far: Option<SuiteReport>,
}

/// The exit status of a process that ended before it replied.
#[derive(Debug)]
pub struct Ended(pub String);

/// Why a request got no answer. Unlike an `Error`, it need not end the command.
#[derive(Debug, thiserror::Error)]
pub enum Unanswered {
    #[error("its process ended ({})", .0.0)]
    Ended(Ended),
    /// The suite's own words, or why ours failed to read them.
    #[error("{0}")]
    Refused(String),
}

pub type Answer<T> = std::result::Result<T, Unanswered>;

impl Session {
    /// Unless it is asked for, what the suite's code prints is dropped: it would be that of thousands
    /// of cases.
    pub fn start(
        suite: &Suite,
        settings: &RunSettings,
        variables: &[(&str, &str)],
    ) -> Result<Self> {
        let mut command = suite.binary.command();
        prepare(&mut command, Some(&suite.test), &suite.id);
        command.envs(variables.iter().copied()).env(UNDER_CLI, "1");
        let echoes = log::shown().prints;
        match echoes {
            true => command.env(NOCAPTURE, "1"),
            false => command.stderr(Stdio::null()),
        };
        let child = match &suite.sandbox {
            Some(sandbox) => sandbox.spawn(command.env_remove("ORACLE_REPORT")),
            None => children::spawn(&mut command),
        };
        let mut child = child.map_err(Error::io("run", &suite.binary.path))?;
        let mut channel = Channel::to(&mut child).expect("the command was prepared");
        channel.echoes = echoes;
        let fuzzed = (!suite.fuzzed.is_empty()).then(|| suite.fuzzed.clone());
        match channel.greet(&RunSettings { fuzzed, ..settings.clone() }) {
            true => Ok(Self { channel, child, release: suite.release.clone(), so_far: None }),
            false if children::interrupted() => Err(Error::Interrupted),
            false => Err(Error::Build(format!(
                "the test `{}` did not come to the suite `{}` this time",
                suite.test, suite.id
            ))),
        }
    }

    pub fn ask<T: Json>(&mut self, request: &Request) -> Result<Answer<T>> {
        match self.channel.ask(request, &mut |report| self.so_far = Some(report)) {
            Err(ChannelError::Closed) if children::interrupted() => Err(Error::Interrupted),
            Err(ChannelError::Closed) => {
                let status = self.child.wait();
                let status = status.map_or_else(|error| error.to_string(), |it| it.to_string());
                Ok(Err(Unanswered::Ended(Ended(status))))
            }
            answer => Ok(answer.map_err(|why| Unanswered::Refused(self.release.explain(why)))),
        }
    }

    /// The process is not fit for another request.
    pub fn is_spent(&self) -> bool {
        self.channel.is_spent
    }

    /// Runs the suite, and gives its report. A run that is stopped or dies after a finding has one too.
    /// After a stop no process can start, so the command ends all the same.
    pub fn run(mut self) -> Result<Answer<SuiteReport>> {
        match (self.ask(&Request::Run), self.so_far) {
            (Err(_) | Ok(Err(_)), Some(so_far)) => Ok(Ok(so_far)),
            (answer, _) => answer,
        }
    }
}

/// Makes an isolated run. If that gives no report of the suite's, it says why in `report`.
pub fn run_suite(
    suite: &Suite,
    settings: &RunSettings,
    variables: &[(&str, &str)],
    report: &mut Report,
) -> Result<Option<SuiteReport>> {
    report.note_place(suite);
    let guided = Guided::prepare(suite)?;
    let orders = guided.iter().map(|guided| (Guidance::VARIABLE, guided.orders.as_str()));
    let variables: Vec<_> = variables.iter().copied().chain(orders).collect();
    let settings = &RunSettings { counts_work: true, ..settings.clone() };
    match Session::start(suite, settings, &variables)?.run()? {
        Ok(mut run) => {
            run.findings.iter_mut().for_each(|finding| complete_replay(suite, finding));
            guided.inspect(|guided| guided.judge(settings, &mut run));
            Ok(Some(run))
        }
        Err(why) => {
            report.unknown(
                format!("the suite `{}` did not finish: {why}", suite.id),
                "run it with `cargo test`",
            );
            Ok(None)
        }
    }
}

/// A test knows its own package's features, but not the profile or the features of its dependencies.
fn complete_replay(suite: &Suite, finding: &mut Finding) {
    let target = match suite.binary.kind {
        "lib" => "--lib".to_owned(),
        kind => format!("--{kind} {}", suite.binary.target),
    };
    let ignored =
        if finding.command.ends_with("--include-ignored") { " --include-ignored" } else { "" };
    let command = format!("cargo test{} {target}", suite.binary.flags);
    finding.command = format!("{command} -- --exact {}{ignored}", suite.test);
}

/// One after another, since each uses every core.
pub fn run_each(
    suites: &[Suite],
    saves: bool,
    shard: Option<Shard>,
    report: &mut Report,
) -> Result<()> {
    let progress = Progress::new(suites.len());
    for suite in suites {
        progress.begin(&format!("running {}", suite.id));
        let result =
            run_suite(suite, &RunSettings { saves, shard, ..RunSettings::default() }, &[], report)?;
        report.suites.extend(result);
        progress.step();
    }
    Ok(())
}
