//! A throwaway cargo project.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use tempfile::TempDir;

pub struct Project(TempDir);

pub struct Run {
    pub code: Option<i32>,
    /// Standard output, then standard error.
    pub text: String,
    pub mutants: Vec<Mutant>,
}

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

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(TempDir::with_prefix("with space ").unwrap());
        for (name, text) in files {
            project.write(name, text);
        }
        project
    }

    pub fn library(edition: &str, source: &str) -> Self {
        Self::new(&[("Cargo.toml", &manifest("demo", edition, "")), ("src/lib.rs", source)])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("CARGO_TARGET_DIR", self.path("target"));
        command
    }

    #[track_caller]
    pub fn cargo(&self, arguments: &[&str]) {
        let output = self.command(env!("CARGO")).args(arguments).output().unwrap();
        let text = [output.stdout, output.stderr].concat();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&text));
    }

    /// Builds the tests mutated, and runs them with no mutant active.
    pub fn check(&self, arguments: &[&str]) -> Run {
        let catalog = tempfile::NamedTempFile::new().unwrap();
        let mut command = self.command(env!("CARGO_BIN_EXE_cargo-oracle"));
        command.args(["oracle", "check-rewrite", "--offline", "--catalog"]).arg(catalog.path());
        let output = command.args(arguments).output().unwrap();
        let catalog: serde_json::Value = serde_json::from_reader(catalog).unwrap_or_default();
        Run {
            code: output.status.code(),
            text: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
            mutants: Vec::deserialize(&catalog["mutants"]).unwrap_or_default(),
        }
    }

    /// Every file outside `target/oracle`.
    pub fn snapshot(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        fn files_in(folder: &Path) -> Vec<PathBuf> {
            let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
            let entries = entries.filter(|path| !path.ends_with("target/oracle"));
            entries
                .flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] })
                .collect()
        }
        files_in(self.0.path())
            .into_iter()
            .map(|path| (path.clone(), fs::read(path).unwrap()))
            .collect()
    }
}

impl Run {
    #[track_caller]
    pub fn passed(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.text);
        self
    }

    #[track_caller]
    pub fn assert_ends(&self, code: i32, saying: &str) {
        assert!(
            self.code == Some(code) && self.text.contains(saying),
            "{:?}: {}",
            self.code,
            self.text
        );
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
