//! How a child process ended and what it printed, and assertions about that.

use std::process::{Command, Output};

use serde_json::Value;

pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    /// Standard output, and then standard error.
    pub log: String,
    /// One for each suite that ran in a [`Package`](crate::Package).
    pub reports: Vec<Value>,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let stdout = String::from_utf8(output.stdout).unwrap();
        let log = stdout.clone() + str::from_utf8(&output.stderr).unwrap();
        // A replay line is spelled as on Unix, so that one test holds for both.
        let log = match cfg!(windows) {
            true => log
                .replace("cargo --config \"env.ORACLE_REPLAY='", "ORACLE_REPLAY=")
                .replace("'\" test", " cargo test"),
            false => log,
        };
        Self { code: output.status.code(), stdout, log, reports: Vec::new() }
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    pub fn succeeded(&self) -> bool {
        self.code == Some(0)
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "{}", self.log);
        self
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.log.contains(text), "no {text:?} in:\n{}", self.log);
        self
    }

    #[track_caller]
    pub fn never_says(&self, text: &str) -> &Self {
        assert!(!self.log.contains(text), "{text:?} in:\n{}", self.log);
        self
    }

    /// The rest of each line that starts with `prefix`.
    pub fn lines_after(&self, prefix: &str) -> Vec<&str> {
        self.log.lines().filter_map(|line| line.strip_prefix(prefix)).collect()
    }

    /// A suite's report, without libtest's lines around it.
    pub fn printed(&self) -> &str {
        let (start, end) = if self.succeeded() {
            ("running 1 test\n", "\0")
        } else {
            (":\n\n", "\nnote: run with")
        };
        let from = if self.succeeded() { 0 } else { self.log.find("\nthread '").unwrap() };
        let text = self.log[from..].split_once(start).unwrap().1;
        text.split(end).next().unwrap().trim()
    }
}
