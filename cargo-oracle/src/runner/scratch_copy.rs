//! The scratch copy in which a model's code is built and run.
//!
//! It has a target folder of its own, which lasts from run to run. Code that ran here may have
//! written to that, so nothing from it is ever run outside the same confinement.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use oracle_core::__cli::{FoundIn, shortened};
use oracle_core::Finding;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::questions::Question;
use crate::cargo::{self, Dependencies, Rustflags, Workspace};
use crate::error::{Error, Result};
use crate::project::snapshot::{COPY, Snapshot};
use crate::report::Report;
use crate::system::process::limited::{self, Finished, Limits};
use crate::system::process::sandbox::Sandbox;

/// In MiB. A report holds the sources, and `ask` a digest of every case.
const MAX_OUTPUT: u64 = 256;
/// The most of a command's output that is attached to a claim.
const MAX_QUOTE: usize = 4000;
/// A variable with one of these in its name is kept from a model's code, which could print it.
const SECRETS: [&str; 6] = ["KEY", "TOKEN", "SECRET", "PASSWORD", "CREDENTIAL", "AUTH"];

pub struct ScratchCopy {
    folder: PathBuf,
    /// The workspace root in the copy.
    pub root: PathBuf,
    /// Cargo's flags that choose the same packages, targets and features as the user's.
    pub selection: Vec<String>,
    rustflags: Rustflags,
    sandbox: Option<Sandbox>,
    timeout: Duration,
    _lock: File,
}

/// A command gave no result.
pub struct NoResult {
    pub why: String,
    pub output: String,
}

pub type CopyResult<T> = Result<std::result::Result<T, NoResult>>;

impl ScratchCopy {
    /// `name` keeps apart the copies that are trusted differently.
    pub fn open(
        workspace: &Workspace,
        name: &str,
        confines: bool,
        timeout: Duration,
    ) -> Result<Self> {
        let name = format!("{name}{}", if confines { "" } else { "-unconfined" });
        let folder = workspace.oracle_dir().join("critique").join(name);
        let lock = cargo::lock(&folder)?;
        let _ = fs::remove_dir_all(folder.join("tmp"));
        // What an earlier command's searches kept could make an unchanged copy fail.
        let _ = fs::remove_dir_all(folder.join("target/oracle/corpus"));
        if !folder.join("target").exists() {
            // Files that are older than what is seeded would pass for built.
            let _ = fs::remove_dir_all(folder.join(COPY));
            let dependencies = Dependencies::of(workspace)?;
            let _no_build_meanwhile = cargo::lock(&workspace.oracle_dir())?;
            dependencies.with_mutated(workspace).seed(&folder.join("target"));
        }
        let writable = ["tmp", COPY, "target"].map(|part| folder.join(part));
        for part in &writable {
            fs::create_dir_all(part).map_err(Error::io("create", part))?;
        }
        Ok(Self {
            root: folder.join(COPY),
            selection: workspace.selection.flags(),
            rustflags: Rustflags::of(workspace)?,
            sandbox: confines.then(|| Sandbox::for_building(writable.into())),
            folder,
            timeout,
            _lock: lock,
        })
    }

    pub fn lay(&mut self, files: &Snapshot) -> Result<()> {
        self.root = files.lay(&self.folder.join(COPY))?;
        Ok(())
    }

    /// So that a gate's verdict does not depend on what earlier ones found here.
    pub fn forget_gates(&self) {
        let ours = self.folder.join("target/oracle");
        for memory in ["evidence", "found"].iter().filter(|_| !ours.is_symlink()) {
            let _ = fs::remove_dir_all(ours.join(memory));
        }
    }

    /// A file for a command to read. It lies where no command can write.
    fn note(&self, name: &str, text: &str) -> Result<String> {
        let path = self.folder.join(name);
        fs::write(&path, text).map_err(Error::io("write", &path))?;
        Ok(path.to_string_lossy().into_owned())
    }

    pub fn cargo(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Finished> {
        self.run(Command::new(cargo::program()).args(arguments))
    }

    fn oracle(&self, arguments: &[&str], flags: &[String]) -> Result<Finished> {
        let program = env::current_exe().map_err(Error::io("find", "cargo-oracle"))?;
        self.run(Command::new(program).args(arguments).args(flags))
    }

    /// The report of a command of ours. It names no saved case, since the copy is not where a user
    /// would look.
    pub fn report(&self, arguments: &[&str], flags: &[String]) -> CopyResult<Report> {
        Ok(self.read_report(arguments, flags)?.map(|mut report| {
            findings(&mut report).for_each(|finding| finding.saved = None);
            report
        }))
    }

    /// The same for the text of a case, and where in the copy its first finding was saved.
    pub fn replay(&self, case: &str) -> CopyResult<(Report, Option<String>)> {
        let file = self.note("case.json", case)?;
        Ok(self.read_report(&["replay", &file], &self.selection)?.map(|mut report| {
            let saved = findings(&mut report).next().and_then(|first| first.saved.clone());
            findings(&mut report)
                .for_each(|it| (it.saved, it.exhibit.origin) = (None, FoundIn::Replay));
            (report, saved)
        }))
    }

    fn read_report(&self, arguments: &[&str], flags: &[String]) -> CopyResult<Report> {
        let finished = self.oracle(&[arguments, &["--format=json"]].concat(), flags)?;
        Ok(parsed(arguments[0], &finished).and_then(|_: IgnoredAny| {
            Report::from_json(&finished.stdout).map_err(|why| NoResult {
                why: "its report could not be read".into(),
                output: why.to_string(),
            })
        }))
    }

    pub fn ask<Reply: DeserializeOwned>(&self, questions: &[Question]) -> CopyResult<Vec<Reply>> {
        let file = self.note("questions.json", &serde_json::json!(questions).to_string())?;
        let replies: std::result::Result<Vec<_>, _> =
            parsed("ask", &self.oracle(&["ask", &file], &self.selection)?);
        let is_short = || NoResult { why: "a suite gave no answer".into(), output: String::new() };
        Ok(replies
            .and_then(|it| Some(it).filter(|it| it.len() == questions.len()).ok_or_else(is_short)))
    }

    fn run(&self, command: &mut Command) -> Result<Finished> {
        for (name, _) in env::vars_os() {
            let shown = name.to_string_lossy().to_uppercase();
            let is_secret = SECRETS
                .iter()
                .any(|word| shown.split('_').any(|it| it.trim_end_matches('S') == *word));
            if is_secret || shown.starts_with("ORACLE_") || shown.starts_with("GIT_") {
                command.env_remove(name);
            }
        }
        let target = self.folder.join("target");
        command.current_dir(&self.root).stdin(Stdio::null());
        command.env("CARGO_TARGET_DIR", &target).env("CARGO_BUILD_BUILD_DIR", &target);
        // The copy may lie inside the user's repository.
        command.env("GIT_CEILING_DIRECTORIES", &self.folder);
        self.rustflags.pass(command);
        // A caching wrapper needs a socket. An empty variable also overrides cargo's settings.
        command.envs(["RUSTC_WRAPPER", "RUSTC_WORKSPACE_WRAPPER"].map(|name| (name, "")));
        command.env("CARGO_NET_OFFLINE", "true").env("CARGO_TERM_COLOR", "never");
        command.env("RUST_BACKTRACE", "0");
        let sandbox = self.sandbox.as_ref();
        limited::run(command, &Limits { time: self.timeout, output: MAX_OUTPUT, sandbox })
    }
}

fn findings(report: &mut Report) -> impl Iterator<Item = &mut Finding> {
    report.suites.iter_mut().flat_map(|suite| &mut suite.findings)
}

pub fn excerpt(output: &str) -> String {
    shortened(output.trim_matches('\n'), MAX_QUOTE)
}

fn parsed<T: DeserializeOwned>(
    command: &str,
    finished: &Finished,
) -> std::result::Result<T, NoResult> {
    let reply = serde_json::from_str(&finished.stdout).ok().filter(|_| finished.status.is_ok());
    reply.ok_or_else(|| NoResult {
        why: format!("`cargo oracle {command}` {}", finished.ending()),
        output: excerpt(&finished.stderr),
    })
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use oracle_core::__cli::write_atomically;

    use super::*;
    use crate::cargo::Selection;
    use crate::project::tree::Tree;

    #[test]
    fn a_copy_builds_with_the_flags_of_the_original_and_with_no_wrapper() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        let write = |name, text: &str| write_atomically(&path(name), text).unwrap();
        write("Cargo.toml", "[package]\nname = 'copied'\nedition = '2024'\n[workspace]");
        write("src/lib.rs", "#[cfg(not(words = \"a b\"))] compile_error!(\"no flag\");");
        // Like a cache, it reaches outside the sandbox.
        write("cache", &format!("#!/bin/sh\ntouch {:?} && exec \"$@\"", path("cached")));
        crate::system::platform::make_executable(&path("cache")).unwrap();
        let wrappers = "build.rustc-wrapper = './cache'\nbuild.rustc-workspace-wrapper = './cache'";
        // rustc refuses the first if it is given twice.
        let flags = "build.rustflags = ['--diagnostic-width=80', '--cfg', 'words=\"a b\"']";
        write(".cargo/flags.toml", flags);
        let workspace = Workspace::load(&Selection {
            manifest_path: Some(path("Cargo.toml")),
            target_dir: Some(path("target")),
            ..Selection::default()
        })
        .unwrap();
        let mut cargo = Command::new(cargo::program());
        let version = String::from_utf8(cargo.arg("-V").output().unwrap().stdout).unwrap();
        let can_include = version.split('.').nth(1).unwrap().parse::<u32>().unwrap() >= 94;
        for flags in [flags].into_iter().chain(can_include.then_some("include = ['flags.toml']")) {
            write(".cargo/config.toml", &format!("{flags}\n{wrappers}"));
            let mut copy = ScratchCopy::open(&workspace, "probes", true, Duration::MAX).unwrap();
            copy.lay(&Snapshot::of(&workspace, &Tree::read(&workspace).unwrap()).unwrap()).unwrap();
            let built = copy.cargo(&["check"]).unwrap();
            assert!(built.succeeded(), "{}", built.stderr);
        }
    }
}
