//! Implementations in Python, in JavaScript and behind `command`, run as the engine's tests are.

// Suites are declared inside the tests that run them.
#![allow(unnameable_test_items)]

mod calling;
mod failing;
mod unusable;
mod values;

use std::path::Path;

use oracle_core::Suite;
use test_support::{Package, Run, files_in};

/// How the standard library words the status of a process that has exited.
const EXIT: &str = if cfg!(windows) { "exit code" } else { "exit status" };

/// A package that holds the files of `subjects/`.
fn with_subjects<const N: usize>(suites: [Suite; N]) -> Package {
    let package = Package::new(suites);
    for file in files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/foreign/subjects")) {
        package.write(file.file_name().unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
    }
    package
}

fn run_each<const N: usize>(suites: [Suite; N]) -> [Run; N] {
    let package = with_subjects(suites);
    std::array::from_fn(|place| package.suite(place).env("ORACLE_SAVE", "off").run())
}
