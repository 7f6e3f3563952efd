//! Suites in child processes.
//!
//! A suite's code can't be sent anywhere, so a child is the same test, started again.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};
use std::{env, error, fmt};

use super::reply::ChildRun;
use super::request::{Request, RunSettings};
use super::{Channel, ChannelError, parent};
use crate::report::Report;
use crate::sys::{self, Death, Trail};

/// How to start this test again, for one suite.
#[derive(Clone, Debug)]
pub(crate) struct Launcher {
    suite: String,
    /// libtest names a thread after its test. Any other program is started with its own arguments.
    test: Option<String>,
}

/// A child that has said hello. Dropping it ends the process.
pub(crate) struct Link {
    child: Child,
    channel: Option<Channel>,
    relay: Option<JoinHandle<()>>,
    trail: Option<Trail>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Prints {
    /// As if this process had printed them, so that libtest captures them.
    Relayed,
    Dropped,
}

#[derive(Debug)]
pub(crate) enum ChildError {
    NoTest,
    NotStarted(io::Error),
    NoHello,
    NoReport { end: String, cause: ChannelError },
}

impl fmt::Display for ChildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoTest => f.write_str("the suite is not run from its test's own thread"),
            Self::NotStarted(why) => write!(f, "no child process could be started: {why}"),
            Self::NoHello => {
                f.write_str("started again in a child process, the test did not come to this suite")
            }
            Self::NoReport { end, .. } => {
                write!(f, "the child process ended without a report ({end})")
            }
        }
    }
}

impl error::Error for ChildError {
    fn source(&self) -> Option<&(dyn error::Error + 'static)> {
        match self {
            Self::NotStarted(why) => Some(why),
            Self::NoReport { cause, .. } => Some(cause),
            Self::NoTest | Self::NoHello => None,
        }
    }
}

impl Launcher {
    /// Must be called on the test's own thread.
    pub fn new(suite: &str) -> Launcher {
        let test = thread::current().name().filter(|name| *name != "main").map(str::to_owned);
        Launcher { suite: suite.to_owned(), test }
    }

    /// Has a child of its own answer one request.
    pub fn run(
        &self,
        settings: &RunSettings,
        prints: Prints,
        request: &Request,
        hear: &mut dyn FnMut(Report),
    ) -> Result<ChildRun, ChildError> {
        let mut link = self.launch(settings, prints)?;
        let answer = link.channel().ask(request, hear);
        let end = link.close();
        answer.map_err(|cause| ChildError::NoReport { end, cause })
    }

    pub fn launch(&self, settings: &RunSettings, prints: Prints) -> Result<Link, ChildError> {
        let mut command = Command::new(env::current_exe().map_err(ChildError::NotStarted)?);
        if self.test.is_none() {
            command.args(env::args_os().skip(1));
        }
        super::prepare(&mut command, self.test.as_deref(), &self.suite);
        command.env_remove("ORACLE_REPORT");
        match prints {
            Prints::Relayed => command.stderr(Stdio::piped()),
            Prints::Dropped => command.stderr(Trail::stream()).env("RUST_BACKTRACE", "0"),
        };
        // The first child answers for all that is started below it.
        let child =
            if parent::is_serving() { command.spawn() } else { sys::spawn_leader(&mut command) };
        let mut child = child.map_err(ChildError::NotStarted)?;
        let trail = if prints == Prints::Dropped { Trail::follow(&mut child) } else { None };
        let relay = child.stderr.take().map(|prints| {
            thread::spawn(move || {
                sys::claim_this_thread();
                let (mut prints, mut line) = (BufReader::new(prints), Vec::new());
                while prints.read_until(b'\n', &mut line).is_ok_and(|read| read > 0) {
                    eprint!("{}", String::from_utf8_lossy(&line));
                    line.clear();
                }
            })
        });
        let mut link = Link { channel: Channel::to(&mut child), child, relay, trail };
        link.channel().greet(settings).then_some(link).ok_or(ChildError::NoHello)
    }
}

impl Link {
    pub fn channel(&mut self) -> &mut Channel {
        self.channel.as_mut().expect("it has its pipes until it is closed")
    }

    /// For a child that has gone without a word: its last step and how it ended, if that is known.
    pub fn last_step(&mut self) -> Option<(u64, Death)> {
        self.trail.take()?.end(self.child.wait().ok()?)
    }

    /// Lets the child finish, which it does when its requests end, and says how it went.
    fn close(mut self) -> String {
        self.channel = None;
        let status = self.child.wait();
        sys::kill_group(self.child.id());
        // Not joined outright: a process that users' code started may keep the pipe open.
        for _ in 0..2000 {
            if self.relay.as_ref().is_none_or(JoinHandle::is_finished) {
                break;
            }
            thread::sleep(std::time::Duration::from_millis(1));
        }
        status.map_or_else(|error| error.to_string(), |status| status.to_string())
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        let _already_ended = self.child.kill();
        let _reaped = self.child.wait();
    }
}
