//! The CLI's end of a worker. One that dies costs one run, and is started again.

use std::env;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Command, Stdio};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use super::protocol::{Containment, Ending, Program, Reply, Request, Setup, WORKER};
use crate::cargo::Workspace;
use crate::error::{Error, Result};
use crate::system::files::temporary_folder;
use crate::system::platform::resolve_links;
use crate::system::process::children::{self, Child};

/// How to start workers.
pub struct Workers {
    pub containment: Containment,
    covered: Vec<PathBuf>,
    pub jobs: usize,
}

pub struct Worker {
    child: Child,
    replies: BufReader<ChildStdout>,
    /// That of its last request.
    program: Option<usize>,
    _scratch: TempDir,
}

impl Workers {
    /// With as much containment as this machine gives. `of_build` is cargo's folder for tests' files.
    pub fn new(workspace: &Workspace, of_build: &Path, confines: bool) -> Result<Self> {
        let shared = Path::new("/tmp");
        let needed = [&workspace.root, &workspace.target_dir].map(resolve_links);
        let needed = needed.into_iter().flatten().chain(env::var_os("CARGO_HOME").map(Into::into));
        let is_needed = needed.into_iter().any(|folder| folder.starts_with(shared));
        let covered = [of_build].into_iter().chain((!is_needed).then_some(shared));
        let covered = covered.filter(|folder| folder.is_dir()).map(Into::into).collect();
        let containment = if confines { Containment::Namespaces } else { Containment::None };
        let mut workers = Self { containment, covered, jobs: workspace.selection.jobs() };
        match confines.then(|| workers.start()) {
            Some(Err(Error::Interrupted)) => return Err(Error::Interrupted),
            Some(Err(_)) => workers.containment = Containment::Sandbox,
            _ => {}
        }
        Ok(workers)
    }

    fn start(&self) -> Result<Worker> {
        let scratch = temporary_folder()?;
        let (containment, covered) = (self.containment, self.covered.clone());
        let folder = resolve_links(scratch.path()).map_err(Error::io("find", &scratch))?;
        let setup = Setup { containment, covered, scratch: folder };
        let start = || {
            let mut command = Command::new(env::current_exe()?);
            // A backtrace for each of thousands of failures would take most of the time.
            command.arg(WORKER).env("RUST_BACKTRACE", "0").env("ORACLE_REPORT", "");
            // A suite that fails on a mutant must not save that as a case.
            command.envs((containment == Containment::None).then_some(("ORACLE_SAVE", "off")));
            command.stdin(Stdio::piped()).stdout(Stdio::piped());
            let mut child = children::spawn(&mut command)?;
            let replies = BufReader::new(child.stdout.take().expect("it is piped"));
            let mut worker = Worker { child, replies, program: None, _scratch: scratch };
            worker
                .ask::<Option<String>>(&setup)?
                .map_or(Ok(worker), |why| Err(io::Error::other(why)))
        };
        unless_interrupted(start())?.map_err(Error::io("start", "a worker for the tests"))
    }

    /// Starts a worker if `slot` has none, and leaves it there if it is fit for more.
    pub fn run(
        &self,
        slot: &mut Option<Worker>,
        program: &Program,
        request: Request,
    ) -> Result<Reply> {
        let mut worker = slot.take().map_or_else(|| self.start(), Ok)?;
        let is_new = worker.program.replace(program.id) != Some(program.id);
        let request = Request { program: is_new.then(|| program.clone()), ..request };
        let Ok(reply) = unless_interrupted(worker.ask::<Result<Reply, String>>(&request))? else {
            return Ok(Reply {
                ending: Ending::Killed("with its worker".into()),
                ..Reply::default()
            });
        };
        let reply = reply.map_err(|why| Error::io("run", &program.path)(io::Error::other(why)))?;
        // Ending the worker also ends what has left the test's group.
        *slot = Some(worker).filter(|_| reply.ending != Ending::OutOfTime);
        Ok(reply)
    }
}

/// A test that is killed on the way out must not seem to have noticed its mutant.
fn unless_interrupted<T>(result: T) -> Result<T> {
    if children::interrupted() { Err(Error::Interrupted) } else { Ok(result) }
}

impl Worker {
    fn ask<T: DeserializeOwned>(&mut self, message: &impl Serialize) -> io::Result<T> {
        let (requests, mut line) = (self.child.stdin.as_mut().expect("it is piped"), String::new());
        requests.write_all((serde_json::to_string(message)? + "\n").as_bytes())?;
        self.replies.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }
}
