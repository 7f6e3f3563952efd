//! How a test binary serves another process: `cargo oracle`, or a copy of itself.
//!
//! The parent starts one test, with [`VARIABLE`] set to its own process id and a suite's id. When the
//! test comes to that suite, it says hello, takes its settings, and then answers each request. With no
//! suite's id, every suite says hello and does nothing. A message is one line of JSON, after [`MARK`].

#![allow(missing_docs, reason = "public only for the CLI")]

#[cfg(any(feature = "cli", feature = "fuzz"))]
pub mod campaign;
pub(crate) mod case;
pub(crate) mod child;
pub mod claims;
#[cfg(any(feature = "cli", feature = "switch"))]
pub mod mutants;
pub(crate) mod parent;
pub(crate) mod reply;
pub(crate) mod request;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::{error, fmt};

use serde_json::Value;

use crate::json::{Json, JsonError};
use crate::report::Report;
use reply::Reply;
use request::{Request, RunSettings};

/// Changes whenever a message does, or the switch. Cargo.toml repeats it.
pub const VERSION: u64 = 2;

pub(crate) const VARIABLE: &str = "ORACLE_SERVE";

/// Stands where the parent's id would, before the path of a list of suites.
pub(crate) const DONE: &str = "done";

/// Makes the tests that `command` starts pass over some suites. Each line of the file has an id and a test.
#[cfg(any(feature = "cli", feature = "switch"))]
pub fn skip_suites(command: &mut Command, ids: &std::path::Path) {
    command.env(VARIABLE, format!("{DONE}:{}", ids.display()));
}

/// Set by `cargo oracle --nocapture`, for a test binary and all that it starts.
pub const NOCAPTURE: &str = "ORACLE_NOCAPTURE";

/// Sets messages apart from what libtest prints.
const MARK: &str = "\u{1}oracle:";

/// Makes a libtest binary run one test, in which `suite` is to serve this process.
pub fn prepare(command: &mut Command, test: Option<&str>, suite: &str) {
    if let Some(test) = test {
        command.args(["--exact", "--include-ignored", "--nocapture", "--quiet", test]);
    }
    command.env(VARIABLE, format!("{}:{suite}", std::process::id()));
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
}

/// Why a message did not come.
#[derive(Debug)]
pub enum ChannelError {
    /// The other end has gone.
    Closed,
    NotJson(serde_json::Error),
    Unreadable(JsonError),
    /// The child's own words.
    Refused(String),
}

impl fmt::Display for ChannelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ChannelError::Closed => f.write_str("the other process has ended"),
            ChannelError::NotJson(why) => write!(f, "a message is not JSON: {why}"),
            ChannelError::Unreadable(why) => write!(f, "a message could not be read: {why}"),
            ChannelError::Refused(why) => f.write_str(why),
        }
    }
}

impl error::Error for ChannelError {
    fn source(&self) -> Option<&(dyn error::Error + 'static)> {
        match self {
            ChannelError::NotJson(why) => Some(why),
            ChannelError::Unreadable(why) => Some(why),
            ChannelError::Closed | ChannelError::Refused(_) => None,
        }
    }
}

impl From<JsonError> for ChannelError {
    fn from(why: JsonError) -> ChannelError {
        ChannelError::Unreadable(why)
    }
}

/// One end of the two pipes.
pub struct Channel {
    reader: BufReader<Box<dyn Read + Send>>,
    writer: Box<dyn Write + Send>,
    /// What the other end prints between its messages goes to standard error.
    pub echoes: bool,
    /// All that comes before the first message is libtest's.
    has_heard: bool,
    /// The child has given its last answer.
    pub is_spent: bool,
}

impl Channel {
    /// An end that reads from `reader`.
    fn new(reader: Box<dyn Read + Send>, writer: Box<dyn Write + Send>) -> Channel {
        let echoes = std::env::var_os(NOCAPTURE).is_some();
        Channel {
            reader: BufReader::new(reader),
            writer,
            echoes,
            has_heard: false,
            is_spent: false,
        }
    }

    /// The parent's end, for a child whose command went through [`prepare`].
    pub fn to(child: &mut std::process::Child) -> Option<Channel> {
        Some(Channel::new(Box::new(child.stdout.take()?), Box::new(child.stdin.take()?)))
    }

    /// If the other end has gone, the next `receive` says so.
    pub(crate) fn send(&mut self, message: &Value) {
        let line = format!("{MARK}{message}\n");
        let _gone = self.writer.write_all(line.as_bytes()).and_then(|()| self.writer.flush());
    }

    pub fn receive(&mut self) -> Result<Value, ChannelError> {
        let mut line = Vec::new();
        while self.reader.read_until(b'\n', &mut line).is_ok_and(|read| read > 0) {
            let text = String::from_utf8_lossy(&line);
            let parts = text.split_once(MARK);
            if self.echoes && self.has_heard {
                let printed = parts.map_or(&*text, |(printed, _)| printed);
                let _nowhere_else = io::stderr().write_all(printed.as_bytes());
            }
            // A line without its end was cut short by the other's death.
            if let Some((_, message)) = parts.filter(|_| text.ends_with('\n')) {
                self.has_heard = true;
                return serde_json::from_str(message).map_err(ChannelError::NotJson);
            }
            line.clear();
        }
        Err(ChannelError::Closed)
    }

    /// Waits for the child's hello, and answers it. False if the child ended first.
    pub fn greet(&mut self, settings: &RunSettings) -> bool {
        let is_there = !matches!(self.receive(), Err(ChannelError::Closed));
        self.send(&settings.to_value());
        is_there
    }

    /// Sends a request, and waits for its answer. `hear` gets each report that comes before that.
    pub fn ask<T: Json>(
        &mut self,
        request: &Request,
        hear: &mut dyn FnMut(Report),
    ) -> Result<T, ChannelError> {
        self.send(&request.to_value());
        Ok(T::from_value(&self.answer(hear)?)?)
    }

    fn answer(&mut self, hear: &mut dyn FnMut(Report)) -> Result<Value, ChannelError> {
        loop {
            let reply = Reply::from_value(&self.receive()?)?;
            self.is_spent = matches!(reply, Reply::LastAnswer(_) | Reply::Error(_));
            match reply {
                Reply::SoFar(report) => hear(Report::from_value(&report)?),
                Reply::Answer(answer) | Reply::LastAnswer(answer) => return Ok(answer),
                Reply::Error(why) => return Err(ChannelError::Refused(why)),
            }
        }
    }
}
