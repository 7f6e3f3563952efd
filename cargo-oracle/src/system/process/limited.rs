//! Runs a command that may never end, or never stop printing.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use super::children;
use super::deadline::poll;
use super::sandbox::Sandbox;
use crate::error::{Error, Result};
use crate::system::platform;

/// For a command to end what it started, once it is told to stop.
const GRACE: Duration = Duration::from_secs(2);

pub struct Limits<'a> {
    pub time: Duration,
    /// In MiB, for each of its two outputs.
    pub output: u64,
    pub sandbox: Option<&'a Sandbox>,
}

/// Why a command was not left to end, as the rest of a sentence.
#[derive(Debug, thiserror::Error)]
pub enum Stopped {
    #[error("printed over {0} MiB")]
    Output(u64),
    #[error("was interrupted")]
    Interrupted,
    #[error("did not end in {}", humantime::format_duration(*.0))]
    Time(Duration),
}

pub struct Finished {
    pub status: Result<ExitStatus, Stopped>,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command, limits: &Limits) -> Result<Finished> {
    let finished = watch(command, limits);
    if children::interrupted() {
        return Err(Error::Interrupted);
    }
    finished.map_err(Error::io("run", command.get_program()))
}

/// After Ctrl-C, it still gives what was printed.
pub fn watch(command: &mut Command, limits: &Limits) -> io::Result<Finished> {
    // Unlike a pipe, a file can't be held open against us by a process that is left behind.
    let [stdout, stderr] = [tempfile::tempfile()?, tempfile::tempfile()?];
    command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let mut child = match limits.sandbox {
        Some(sandbox) => sandbox.spawn(command)?,
        None => children::spawn(command)?,
    };
    let most = limits.output.saturating_mul(1 << 20);
    let ended = poll(limits.time, || {
        let status = child.try_wait()?;
        io::Result::Ok(if stdout.metadata()?.len().max(stderr.metadata()?.len()) > most {
            Some(Err(Stopped::Output(limits.output)))
        } else if children::interrupted() {
            Some(Err(Stopped::Interrupted))
        } else {
            status.map(Ok)
        })
    });
    let status = ended?.unwrap_or(Err(Stopped::Time(limits.time)));
    if status.is_err() {
        platform::ask_to_stop(child.id());
        children::wait_for(&mut child, GRACE)?;
    }
    drop(child);
    let read = |mut file: File| -> io::Result<String> {
        let mut bytes = Vec::new();
        file.rewind()?;
        file.take(most).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    Ok(Finished { status, stdout: read(stdout)?, stderr: read(stderr)? })
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.status.as_ref().is_ok_and(ExitStatus::success)
    }

    /// How it ended, as the rest of a sentence.
    pub fn ending(&self) -> String {
        self.status
            .as_ref()
            .map_or_else(Stopped::to_string, |status| format!("ended with {status}"))
    }
}
