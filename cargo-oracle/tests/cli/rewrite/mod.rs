//! `check-rewrite`, on crates that need no oracle-core and so share no build.

mod awkward;
mod honesty;

use std::ops::{Deref, Range};

use serde::Deserialize;
use test_support::{Project, Run};

#[derive(Debug, Deserialize)]
pub struct Mutant {
    pub switch: u64,
    pub operator: String,
    pub file: String,
    pub function: String,
    pub span: Range<usize>,
    pub original: String,
    pub replacement: String,
    pub rejected: Option<String>,
}

pub fn manifest(name: &str, edition: &str, rest: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '{edition}'\n{rest}\n")
}

/// Each function of it takes `(i8, i8, &mut Vec<i8>)`, and needs no other but `noted`, the first.
pub const OPERATORS: &str = include_str!("sources/operators.rs");

/// [`OPERATORS`] with an edit made, and without the functions that it has no bearing on.
pub fn edited(span: Range<usize>, replacement: &str) -> String {
    let starts = || OPERATORS.match_indices("pub fn ").map(|it| it.0);
    let first = starts().next().unwrap();
    let (start, end) = match starts().take_while(|&it| it < span.start).last() {
        Some(start) => (start, starts().find(|&it| it > start).unwrap_or(OPERATORS.len())),
        None => (0, OPERATORS.len()),
    };
    [
        &OPERATORS[..first.min(start)],
        &OPERATORS[start..span.start],
        replacement,
        &OPERATORS[span.end..end],
    ]
    .concat()
}

pub fn library(edition: &str, source: &str) -> Project {
    Project::unshared(&[("Cargo.toml", &manifest("demo", edition, "")), ("src/lib.rs", source)])
}

/// Builds the tests mutated, and runs them with no mutant active.
pub fn check(project: &Project, arguments: &[&str]) -> Checked {
    let catalog = tempfile::NamedTempFile::new().unwrap();
    let mut command =
        project.oracle_command(&["oracle", "check-rewrite", "--offline", "--catalog"]);
    // Rewritten code must behave as before when it is optimised, as it is for a user.
    command.env_remove("CARGO_PROFILE_ORACLE_OPT_LEVEL");
    let run = Run::of(command.arg(catalog.path()).args(arguments));
    let catalog: serde_json::Value = serde_json::from_reader(catalog).unwrap_or_default();
    Checked { run, mutants: Vec::deserialize(&catalog["mutants"]).unwrap_or_default() }
}

pub struct Checked {
    run: Run,
    pub mutants: Vec<Mutant>,
}

impl Deref for Checked {
    type Target = Run;

    fn deref(&self) -> &Run {
        &self.run
    }
}

impl Checked {
    #[track_caller]
    pub fn passed(self) -> Self {
        self.exits(0);
        self
    }

    /// The distinct values of one field of the mutants, sorted.
    pub fn distinct(&self, field: impl Fn(&Mutant) -> Option<&String>) -> Vec<&str> {
        let mut values: Vec<_> =
            self.mutants.iter().filter_map(field).map(String::as_str).collect();
        values.sort_unstable();
        values.dedup();
        values
    }

    pub fn files(&self) -> Vec<&str> {
        self.distinct(|mutant| Some(&mutant.file))
    }
}
