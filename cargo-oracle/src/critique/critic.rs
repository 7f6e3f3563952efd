//! Calls a critic: a fresh process, in a fresh copy that has only what it may see.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, iter};

use oracle_core::__cli::shortened;

use super::answer::CriticAnswer;
use super::change::Blinded;
use super::packet::Packet;
use super::untracked::is_named;
use crate::cargo::Dependencies;
use crate::error::{Error, Result};
use crate::project::snapshot::Snapshot;
use crate::report::critique::CriticCall;
use crate::system::files::temporary_folder;
use crate::system::platform;
use crate::system::process::children;
use crate::system::process::limited::{self, Limits};
use crate::system::process::tool::run_tool;

/// In MiB.
const MAX_ANSWER: u64 = 8;

/// The starts of the names of variables that lead to the repository or its target folder, or in
/// which CI services pass on what the author wrote.
const REVEALING: [&str; 12] = [
    "GIT_",
    "ORACLE_",
    "OLDPWD",
    "CARGO_BUILD_TARGET_DIR",
    "CARGO_BUILD_BUILD_DIR",
    "GITHUB_EVENT_PATH",
    "CI_COMMIT_",
    "CI_MERGE_REQUEST_",
    "BUILDKITE_MESSAGE",
    "BUILD_SOURCEVERSIONMESSAGE",
    "DRONE_COMMIT_MESSAGE",
    "TRAVIS_COMMIT_MESSAGE",
];

pub struct CriticRunner<'a> {
    pub blinded: &'a Blinded,
    /// The files before any was taken out.
    pub whole: &'a Snapshot,
    pub dependencies: Dependencies,
    /// The original's folders. No variable that names one is passed on.
    pub originals: [&'a Path; 2],
    pub timeout: Duration,
}

impl CriticRunner<'_> {
    pub fn call(&self, critic: &str, packet: &Packet) -> Result<(CriticCall, CriticAnswer)> {
        let scratch = temporary_folder()?;
        let scratch = scratch.path();
        let top = scratch.join("project");
        let mut files = self.blinded.change.new.clone();
        for name in self.blinded.untracked.iter().filter(|name| is_named(name, critic)) {
            files.take_from(self.whole, name);
        }
        let root = files.lay(&top)?;
        // `codex exec` refuses a folder that is in no repository.
        let mut git = Command::new("git");
        self.blind(&mut git);
        run_tool(git.args(["init", "--quiet", "--template="]).current_dir(&top))?;
        let (target, prompt) = (scratch.join("target"), scratch.join("packet.md"));
        self.dependencies.seed(&target);
        fs::write(&prompt, &packet.text).map_err(Error::io("write", &prompt))?;

        let mut command = platform::shell(critic);
        self.blind(&mut command);
        // With this set, as it is in Claude Code's hooks and shell, `claude -p` may refuse to start.
        command.env_remove("CLAUDECODE");
        command.current_dir(&root).env("PWD", &root).env("GIT_CEILING_DIRECTORIES", scratch);
        command.env("CARGO_TARGET_DIR", &target).env("PATH", path_with_oracle(scratch)?);
        command.env("ORACLE_PACKET", &prompt).env("ORACLE_ROLE", packet.role.to_string());
        command.stdin(File::open(&prompt).map_err(Error::io("read", &prompt))?);
        let limits = Limits { time: self.timeout, output: MAX_ANSWER, sandbox: None };
        let finished = match limited::watch(&mut command, &limits) {
            Err(_) if children::interrupted() => return Err(Error::Interrupted),
            finished => finished.map_err(Error::io("run", critic))?,
        };

        let answer = CriticAnswer::read(&finished.stdout);
        let failure = match finished.succeeded() {
            true => answer.flaw.as_ref().map(ToString::to_string),
            false => Some(format!("it {}", finished.ending())),
        };
        let failure = failure.map(|why| quoting(why, [&finished.stderr, &finished.stdout]));
        let critic_call = CriticCall {
            role: packet.role,
            critic: critic.to_owned(),
            answer: finished.stdout,
            failure,
            left_out: packet.left_out.clone(),
            mending: Vec::new(),
        };
        Ok((critic_call, answer))
    }

    fn blind(&self, command: &mut Command) {
        for (name, value) in env::vars_os() {
            let shown = name.to_string_lossy();
            let is_original =
                |path: std::path::PathBuf| self.originals.iter().any(|it| path.starts_with(it));
            let is_needed = ["HOME", "USERPROFILE", "CARGO_HOME", "RUSTUP_HOME"].contains(&&*shown);
            if REVEALING.iter().any(|start| shown.starts_with(start))
                || (!is_needed && env::split_paths(&value).any(is_original))
            {
                command.env_remove(name);
            }
        }
    }
}

/// A tool may give its reason on either of its outputs.
fn quoting(why: String, outputs: [&str; 2]) -> String {
    match outputs.map(|printed| shortened(printed.trim(), 1200)).join("\n").trim() {
        "" => why,
        printed => format!("{why}; it printed:\n{printed}"),
    }
}

/// So that `cargo oracle` is this very program.
fn path_with_oracle(scratch: &Path) -> Result<OsString> {
    let (folder, path) = (scratch.join("bin"), env::var_os("PATH").unwrap_or_default());
    let program = env::current_exe().map_err(Error::io("find", "cargo-oracle"))?;
    fs::create_dir(&folder).map_err(Error::io("create", &folder))?;
    let link = folder.join(format!("cargo-oracle{}", env::consts::EXE_SUFFIX));
    let _may_be_installed = platform::symlink(&program, &link);
    Ok(env::join_paths(iter::once(folder).chain(env::split_paths(&path))).unwrap_or(path))
}
