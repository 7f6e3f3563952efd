//! The wrapper's job in a guided build: instrumenting the marked crates, and linking what they call.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde::{Deserialize, Serialize};

use super::dep_info::DepInfo;
use super::invocation::RustcCommand;
use super::orders;
use crate::error::{Error, Result};

/// It holds the [`Setup`], and is set only for the wrapper.
pub(super) const SETUP: &str = "ORACLE_COVERAGE_WRAPPER";

/// A setting that changes little, with a value that nobody has. Cargo passes it on to rustc.
pub const MARK: &str = "codegen-units=17";

/// The same for a crate that is not to be optimised, whatever its profile and the flags say.
pub const UNOPTIMISED_MARK: &str = "codegen-units=19";

pub const INSTRUMENTING: [&str; 7] = [
    "passes=sancov-module",
    "llvm-args=-sanitizer-coverage-level=3",
    "llvm-args=-sanitizer-coverage-trace-pc-guard",
    "llvm-args=-sanitizer-coverage-pc-table",
    "llvm-args=-sanitizer-coverage-prune-blocks=0",
    "llvm-args=-sanitizer-coverage-trace-compares",
    // Otherwise a short `memcmp` is expanded, and so not seen.
    "llvm-args=-max-loads-per-memcmp=0",
];

pub const FOR_A_TEST: [&str; 2] = [
    "link-arg=-Wl,--wrap=memcmp,--wrap=bcmp,--export-dynamic-symbol=oracle_coverage_1",
    "strip=none",
];

#[derive(Serialize, Deserialize)]
pub struct Setup {
    /// The object with what instrumented code calls.
    pub callbacks: PathBuf,
    /// The tests are not for the machine that runs build scripts and macros.
    pub is_cross: bool,
    /// The user's own wrapper.
    pub wrapper: Option<PathBuf>,
}

pub fn order(cargo: &mut Command, setup: &Setup) {
    orders::pass(cargo, SETUP, setup);
}

/// The instrumented crates in cargo's folders. `ours` is the folder of the callbacks.
pub fn outputs(ours: &Path) -> Vec<PathBuf> {
    let files = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let notes = files(ours).map(|it| it.path()).filter(|it| it.extension() == Some("d".as_ref()));
    let mut outputs = Vec::new();
    for dep_info in notes.flat_map(fs::read_to_string).map(PathBuf::from) {
        // Without cargo's hash in it, the name is that of the plain build too.
        let stem = dep_info.file_stem().and_then(OsStr::to_str).filter(|it| it.contains('-'));
        let is_its = |name: &str| stem.is_some_and(|stem| name.contains(stem));
        let beside = files(&dep_info.with_file_name(""));
        outputs.extend(
            beside.filter(|it| is_its(&it.file_name().to_string_lossy())).map(|it| it.path()),
        );
    }
    outputs.sort();
    outputs.dedup();
    outputs
}

/// Returns whether rustc succeeded.
pub(super) fn compile(mut rustc: RustcCommand, setup: &Setup) -> Result<bool> {
    let is_for_target = !setup.is_cross || rustc.value("--target").is_some();
    let is_cargos = rustc.values("--emit").any(|kinds| kinds.contains("dep-info"));
    let dep_info = rustc.dep_info().filter(|_| is_for_target && is_cargos);
    let is_unoptimised = rustc.values("-C").any(|option| option == UNOPTIMISED_MARK);
    let is_marked = is_unoptimised || rustc.values("-C").any(|option| option == MARK);
    // Any program may link an instrumented crate. The linker drops the object from those that don't.
    if dep_info.is_some() && rustc.values("--crate-type").ne(["lib"]) {
        rustc.push(
            "-C",
            [OsStr::new("link-arg="), setup.callbacks.as_os_str()].join(OsStr::new("")),
        );
    }
    let is_script = env::var("CARGO_CRATE_NAME").is_ok_and(|it| it.starts_with("build_script_"));
    let Some(dep_info) = dep_info.filter(|_| is_marked && !is_script) else {
        return super::run(&rustc);
    };
    let for_a_test = FOR_A_TEST.iter().filter(|_| rustc.has("--test"));
    let has_lines =
        rustc.values("-C").any(|it| it.starts_with("debuginfo=") && it != "debuginfo=0");
    let lines = (!has_lines).then_some(&"debuginfo=line-tables-only");
    let level = is_unoptimised.then_some(&"opt-level=0");
    let options = INSTRUMENTING.iter().chain(for_a_test).chain(lines).chain(level);
    for option in options.collect::<Vec<_>>() {
        rustc.push("-C", option);
    }
    // So that `clean` finds all that was built for us among cargo's own files.
    let ours = setup.callbacks.with_file_name("");
    if rustc.values("-C").any(|it| it.starts_with("incremental=")) {
        rustc.push_path("-C", "incremental", &ours.join("incremental"));
    }
    let note = ours.join(dep_info.file_name().unwrap_or_default());
    fs::write(&note, dep_info.to_string_lossy().as_bytes()).map_err(Error::io("write", &note))?;
    if !super::run(&rustc)? {
        return Ok(false);
    }
    let mut dep_info = DepInfo::read(&dep_info)?;
    dep_info.add_variable(SETUP);
    dep_info.write().map(|()| true)
}
