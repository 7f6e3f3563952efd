//! A scratch package root, and child processes that run suites in it.
//!
//! The child is this same test, started again with clean variables. It gets as far as
//! [`Package::new`], runs one suite there, and ends. So a test makes one package, before all else.

use std::path::PathBuf;
use std::process::{self, Command};
use std::{env, thread};

use oracle_core::Suite;
use serde_json::Value;
use tempfile::TempDir;

use crate::{Run, files, files_in, read_json};

/// Tells the child which of its test's suites to run.
const SUITE: &str = "ENGINE_TEST_SUITE";

pub fn run(suite: Suite) -> Run {
    Package::new([suite]).run()
}

/// Runs each suite once, with saved cases off, so that none sees another's.
pub fn run_each<const N: usize>(suites: [Suite; N]) -> [Run; N] {
    let package = Package::new(suites);
    std::array::from_fn(|place| package.suite(place).env("ORACLE_SAVE", "off").run())
}

/// Lets a test change what its suite does between two runs, as an edit to the code would.
pub fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some()
}

pub fn is_child() -> bool {
    is_set(SUITE)
}

pub struct Package {
    root: TempDir,
    ids: Vec<String>,
}

impl Package {
    pub fn new<const N: usize>(suites: [Suite; N]) -> Package {
        if let Ok(place) = env::var(SUITE) {
            suites[place.parse::<usize>().unwrap()].test();
            process::exit(0);
        }
        let ids = suites.iter().map(|suite| suite.id().to_owned()).collect();
        Package { root: TempDir::new().unwrap(), ids }
    }

    pub fn suite(&self, place: usize) -> Launch {
        let test = thread::current().name().unwrap().to_owned();
        self.libtest(&["--exact", &test]).env(SUITE, &place.to_string())
    }

    /// This test binary with `arguments`, as cargo would start it in this package.
    pub fn libtest(&self, arguments: &[&str]) -> Launch {
        let mut command = Command::new(env::current_exe().unwrap());
        for (name, _) in env::vars_os() {
            if ["ORACLE_", "RUST_"].iter().any(|start| name.to_string_lossy().starts_with(start)) {
                command.env_remove(name);
            }
        }
        let reports = TempDir::new().unwrap();
        command
            .args(arguments)
            .arg("--quiet")
            // `.ci/run` tunes the allocator, and the limits on memory are to hold for the usual one.
            .env_remove("GLIBC_TUNABLES")
            .current_dir(self.root.path())
            .env("CARGO_PKG_NAME", "oracle-tests")
            .env("CARGO_MANIFEST_DIR", self.root.path())
            .env("RUST_TEST_NOCAPTURE", "1")
            .env("ORACLE_REPORT", reports.path());
        Launch { command, reports }
    }

    /// The first suite, with a variable set.
    pub fn env(&self, name: &str, value: &str) -> Launch {
        self.suite(0).env(name, value)
    }

    /// Runs the first suite.
    pub fn run(&self) -> Run {
        self.suite(0).run()
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.path().join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) {
        files::write(&self.path(relative), contents);
    }

    /// Where the first suite's saved case of this name belongs.
    pub fn case_path(&self, name: &str) -> String {
        format!("oracle-cases/{}/{name}", self.ids[0])
    }

    /// Every file among the first suite's saved cases.
    pub fn saved(&self) -> Vec<PathBuf> {
        files_in(&self.path(&self.case_path("")))
    }

    #[track_caller]
    pub fn only_saved(&self) -> Value {
        let saved = self.saved();
        assert_eq!(saved.len(), 1, "{saved:?}");
        read_json(&saved[0])
    }
}

pub struct Launch {
    pub command: Command,
    reports: TempDir,
}

impl Launch {
    pub fn env(mut self, name: &str, value: &str) -> Launch {
        self.command.env(name, value);
        self
    }

    /// With libtest holding back what the test prints, as it does by default.
    pub fn captured(self) -> Launch {
        self.env("RUST_TEST_NOCAPTURE", "0")
    }

    /// Under `ulimit` with these arguments.
    pub fn limited(self, limit: &str) -> Launch {
        let (inner, mut command) = (self.command, Command::new("sh"));
        command.args(["-c", &format!("ulimit {limit} && exec \"$@\""), "sh"]);
        command.arg(inner.get_program()).args(inner.get_args());
        for (name, value) in inner.get_envs() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command.current_dir(inner.get_current_dir().unwrap());
        Launch { command, ..self }
    }

    pub fn run(mut self) -> Run {
        let run = Run::of(&mut self.command);
        let reports = files_in(self.reports.path());
        Run { reports: reports.iter().map(|path| read_json(path)).collect(), ..run }
    }
}
