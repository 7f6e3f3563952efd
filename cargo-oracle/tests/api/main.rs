//! What is promised for good, a line for each promise. A line that goes or changes is a break.
//!
//! `UPDATE_API=1 cargo test --test api` writes the records anew.

mod cli;
mod layers;
mod library;
mod settings;
mod vocabulary;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use test_support::repository;

type Promises = BTreeSet<String>;

/// The text of each file under `path` that has one of the extensions.
fn texts(path: impl AsRef<Path>, extensions: &[&str]) -> Vec<String> {
    let path: PathBuf = repository().join(path);
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap();
        return entries.flat_map(|entry| texts(entry.unwrap().path(), extensions)).collect();
    }
    let is_wanted = extensions.iter().any(|it| path.extension() == Some(it.as_ref()));
    is_wanted.then(|| fs::read_to_string(path).unwrap()).into_iter().collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}

fn changes(record: &str, now: &Promises) -> Vec<String> {
    let recorded: Promises = record.lines().map(str::to_owned).collect();
    let broken = recorded.difference(now).map(|line| format!("broken: {line}"));
    broken.chain(now.difference(&recorded).map(|line| format!("new: {line}"))).collect()
}

fn assert_recorded(name: &str, now: &Promises) {
    let path = repository().join("cargo-oracle/tests/api").join(name);
    if env::var_os("UPDATE_API").is_some() {
        fs::write(&path, now.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
    }
    let changes = changes(&fs::read_to_string(path).unwrap(), now).join("\n");
    let cure = "if that is meant, run `UPDATE_API=1 cargo test --test api`";
    assert!(changes.is_empty(), "the API is not as in {name}:\n{changes}\n{cure}");
}

#[test]
fn the_library_is_as_recorded() {
    let parts = [library::promises(), vocabulary::promises(), settings::promises()];
    assert_recorded("library.txt", &parts.into_iter().flatten().collect());
}

#[test]
fn the_cli_is_as_recorded() {
    assert_recorded("cli.txt", &cli::promises());
}

#[test]
fn a_frozen_program_uses_every_attribute_and_option() {
    let program =
        ["v1/program", "added"].map(|it| texts(format!("tests/fixtures/{it}"), &["rs"])).concat();
    let unused = vocabulary::unused(&program);
    assert!(unused.is_empty(), "add a file to tests/fixtures/added that uses {unused:?}");
}

#[test]
fn a_changed_signature_is_a_break_and_a_changed_body_is_not() {
    let of = |method: &str| {
        let source = format!("pub struct A; impl A {{ {method} }} pub struct Unexported;");
        library::items("pub use a::A;", &[source])
    };
    let record = Vec::from_iter(of("pub fn f(self, n: u8) {}")).join("\n");
    assert_eq!(record, "A: impl: fn f(self, u8)\nA: struct\nuse A");
    assert_eq!(changes(&record, &of("pub fn f(mut self, m: u8) { g() } fn h() {}")), [""; 0]);
    assert_eq!(changes(&record, &of("fn f(self, n: u8) {}")), ["broken: A: impl: fn f(self, u8)"]);
    assert_eq!(changes(&record, &of("pub fn f(self, n: u16) {}")).len(), 2);
}
