//! Implementations in C, run as the engine's tests are. They need gcc, g++ and clang, with sanitizers.

// Suites are declared inside the tests that run them.
#![allow(unnameable_test_items)]

mod building;
mod failing;
#[path = "../fixtures/added/c.rs"]
mod frozen;
mod values;

use std::path::Path;

use oracle_core::Suite;
use test_support::{Package, Run, files_in};

const COMPILERS: [&str; 2] = ["gcc", "clang"];

/// A package that holds the files of `subjects/`.
fn with_subjects<const N: usize>(suites: [Suite; N]) -> Package {
    let package = Package::new(suites);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/c/subjects");
    for file in files_in(&folder) {
        let name = file.strip_prefix(&folder).unwrap().to_str().unwrap();
        package.write(name, std::fs::read(&file).unwrap());
    }
    package
}

fn run(package: &Package, suite: usize, compiler: &str) -> Run {
    package.suite(suite).env("CC", compiler).env("ORACLE_SAVE", "off").run()
}

fn run_each<const N: usize>(suites: [Suite; N]) -> [Run; N] {
    let package = with_subjects(suites);
    std::array::from_fn(|place| run(&package, place, "gcc"))
}

/// `file:line` of the line of a subject that ends in this comment.
fn line_of(package: &Package, file: &str, comment: &str) -> String {
    let text = std::fs::read_to_string(package.path(file)).unwrap();
    let line = text.lines().position(|line| line.ends_with(&format!("/* {comment} */")));
    format!("{file}:{}", line.unwrap() + 1)
}
