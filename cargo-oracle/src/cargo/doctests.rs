//! Doctests as programs, which are built once and can be run on any number of mutants.
//!
//! Cargo starts this program in the place of rustdoc, which shows how rustdoc is to be run. Rustdoc
//! then starts it in the place of each doctest, so that none is run outside the sandbox.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{self, Command, ExitCode};
use std::{env, fs, io};

use serde::{Deserialize, Serialize};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Lit, Token};
use tempfile::TempDir;

use super::invoke::Built;
use super::manifest::kind;
use super::{TestBinary, Toolchain, Workspace, freshness};
use crate::error::{Error, Result};
use crate::system::files::temporary_folder;
use crate::system::process::tool::run_tool;

/// It names the folder in which this program, as rustdoc, leaves a note.
const NOTES: &str = "ORACLE_RUSTDOC_NOTES";
/// The argument with which this program stands in for a doctest.
const STAND_IN: &str = "__doctest";
/// How the name of a folder starts if its program holds many doctests, and the variable that chooses one.
const MERGED: &str = "merged_doctest_";
const NUMBER: &str = "RUSTDOC_DOCTEST_RUN_NB_TEST";

#[derive(Serialize, Deserialize)]
struct Note {
    package: String,
    arguments: Vec<String>,
    folder: PathBuf,
}

/// The way to compile one library's doctests.
pub struct Rustdoc {
    /// It stands for them all.
    pub binary: TestBinary,
    note: Note,
}

pub struct Doctests {
    pub tests: Vec<Doctest>,
    /// The names of those that did not compile.
    pub broken: Vec<String>,
    pub folder: TempDir,
}

pub struct Doctest {
    pub binary: TestBinary,
    pub name: String,
    pub should_panic: bool,
}

/// Stands in for rustdoc or for a doctest, if that is what this process was started for.
pub fn intercept() -> Option<ExitCode> {
    let arguments: Vec<_> = env::args_os().skip(1).flat_map(|it| it.into_string()).collect();
    let done = match &arguments[..] {
        [role, folder, program, ..] if role == STAND_IN => keep(program.as_ref(), folder.as_ref()),
        _ if arguments.iter().any(|it| it == "--test-run-directory") => {
            leave_note(arguments, env::var_os(NOTES)?.as_ref())
        }
        _ => return None,
    };
    Some(
        done.inspect_err(|error| eprintln!("error: {error}"))
            .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS),
    )
}

fn leave_note(arguments: Vec<String>, notes: &Path) -> io::Result<()> {
    let package = env::var("CARGO_PKG_NAME").map_err(io::Error::other)?;
    let note = Note { package, arguments, folder: env::current_dir()? };
    fs::write(notes.join(&note.package), serde_json::to_vec(&note)?)
}

/// An older rustdoc keeps only the doctests that it has not merged.
fn keep(program: &Path, folder: &Path) -> io::Result<()> {
    if !program.starts_with(folder) {
        let folder = folder.join(format!("{MERGED}{}", process::id()));
        fs::create_dir(&folder)?;
        for file in fs::read_dir(program.with_file_name(""))?.flatten() {
            if file.path().is_file() {
                fs::copy(file.path(), folder.join(file.file_name()))?;
            }
        }
    }
    Ok(())
}

fn program_in(folder: &Path) -> PathBuf {
    folder.join(format!("rust_out{}", env::consts::EXE_SUFFIX))
}

impl Rustdoc {
    /// `cargo` is a `cargo test` that names no target. What it builds is added to `built`.
    pub(super) fn ask_cargo(
        workspace: &Workspace,
        mut cargo: Command,
        switch: &Path,
        built: &mut Built,
    ) -> Result<Vec<Self>> {
        let libraries = workspace.selected().into_iter().filter_map(|package| {
            let mut targets = package.targets.iter();
            Some((package, targets.find(|it| it.doctest && kind(it) == Some("lib"))?))
        });
        let libraries: Vec<_> = libraries.collect();
        if libraries.is_empty() || !workspace.selection.named_targets().is_empty() {
            return Ok(Vec::new());
        }
        let (notes, mut found) = (temporary_folder()?, Vec::new());
        cargo.args(["--doc", "--message-format=json"]);
        cargo.env("RUSTDOC", this_program()?).env(NOTES, notes.path());
        built.artifacts.extend(freshness::build(workspace, &mut cargo)?.artifacts);
        for (package, library) in libraries {
            // Cargo passes over a library that no doctest could link.
            let Ok(json) = fs::read(notes.path().join(&*package.name)) else { continue };
            let mut note: Note = serde_json::from_slice(&json)
                .map_err(|error| Error::io("read", notes.path())(error.into()))?;
            note.arguments.push(format!("-Ldependency={}", switch.with_file_name("").display()));
            let binary = TestBinary::new(workspace, built, package, library, "doc", switch)?;
            found.push(Self { binary, note });
        }
        Ok(found)
    }

    pub fn compile(&self, workspace: &Workspace) -> Result<Doctests> {
        let parent = workspace.oracle_dir();
        let folder = TempDir::with_prefix_in("doctests-", &parent)
            .map_err(Error::io("create a folder in", parent))?;
        let output = run_tool(&mut self.command(workspace, folder.path())?)?;
        let at = |folder: &Path| {
            let mut binary = self.binary.clone();
            binary.path = program_in(folder);
            Some(binary).filter(|it| it.path.exists())
        };
        let kept = fs::read_dir(&folder).map_err(Error::io("read", &folder))?.flatten();
        let merged = kept.filter(|it| it.file_name().to_string_lossy().starts_with(MERGED));
        let (mut tests, mut is_lost) = (Vec::new(), false);
        for binary in merged.filter_map(|it| at(&it.path())) {
            match inside(&binary) {
                Some(more) => tests.extend(more),
                None => is_lost = true,
            }
        }

        let printed = String::from_utf8_lossy(&output.stdout);
        let results =
            printed.lines().filter_map(|it| it.strip_prefix("test ")?.rsplit_once(" ... "));
        let mut results: Vec<_> = results.filter(|it| ["ok", "FAILED"].contains(&it.1)).collect();
        results.sort_unstable();
        let (mut broken, mut seen) = (Vec::new(), HashMap::new());
        if is_lost || (results.is_empty() && !output.success) {
            broken.push(format!("{} - every doctest", workspace.shown(&self.binary.source)));
        }
        for (name, result) in results {
            let binary = folder_of(name).and_then(|start| {
                let ordinal = seen.entry(start.clone()).and_modify(|it| *it += 1).or_insert(0);
                at(&folder.path().join(format!("{start}_{ordinal}")))
            });
            // The stand-in never fails, which only one that should panic holds against it.
            let (name, has_failed) = (name.to_owned(), result == "FAILED");
            match binary {
                Some(binary) => tests.push(Doctest { binary, name, should_panic: has_failed }),
                None => broken.extend(has_failed.then_some(name)),
            }
        }
        tests.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Doctests { tests, broken, folder })
    }

    fn command(&self, workspace: &Workspace, folder: &Path) -> Result<Command> {
        let rustdoc = &Toolchain::find()?.rustdoc;
        let mut command = Command::new(rustdoc);
        let mut arguments = self.note.arguments.iter();
        while let Some(argument) = arguments.next() {
            match &**argument {
                "--test-runtool" | "--test-runtool-arg" | "--error-format" => _ = arguments.next(),
                _ if argument.starts_with("--error-format=") || argument.starts_with("--json=") => {
                }
                _ => _ = command.arg(argument),
            }
        }
        command.args(["-Zunstable-options", "-Cstrip=symbols", "--persist-doctests"]).arg(folder);
        command.arg("--test-runtool").arg(this_program()?);
        command.args(["--test-runtool-arg", STAND_IN, "--test-runtool-arg"]).arg(folder);
        command.arg(format!("--test-args=--test-threads={}", workspace.selection.jobs()));
        // One program links far sooner than hundreds. By itself rustdoc tries that only from 2024 on.
        let help = run_tool(Command::new(rustdoc).args(["--help", "--verbose"]))?.stdout;
        let can_merge = String::from_utf8_lossy(&help).contains("--merge-doctests");
        command.args(can_merge.then_some("--merge-doctests=auto"));
        let of_tests = self.binary.command();
        command.envs(of_tests.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.env("CARGO_CRATE_NAME", self.binary.target.replace('-', "_"));
        command.env("RUSTC_BOOTSTRAP", "1").current_dir(&self.note.folder);
        Ok(command)
    }
}

/// The doctests of a merged program. It heeds no argument, not even `--list`, so its source must tell.
fn inside(merged: &TestBinary) -> Option<Vec<Doctest>> {
    let files = fs::read_dir(merged.path.parent()?).ok()?.flatten().map(|file| file.path());
    let sources = files.filter(|file| file.extension().is_some_and(|it| it == "rs"));
    let source = sources.flat_map(fs::read_to_string).find(|text| text.contains(NUMBER))?;
    let mut tests = Vec::new();
    for (number, call) in source.split("::new_doctest(").skip(1).enumerate() {
        let arguments = call.split_once("test::StaticTestFn")?.0;
        let arguments = Punctuated::<Lit, Token![,]>::parse_terminated.parse_str(arguments).ok()?;
        let [Lit::Str(name), Lit::Bool(ignore), _, _, Lit::Bool(no_run), Lit::Bool(should_panic)] =
            &Vec::from_iter(arguments)[..]
        else {
            return None;
        };
        if !ignore.value && !no_run.value {
            let binary = merged.clone().with(NUMBER, number.to_string());
            tests.push(Doctest { binary, name: name.value(), should_panic: should_panic.value });
        }
    }
    source.contains("::new_doctest(").then_some(tests)
}

fn this_program() -> Result<PathBuf> {
    env::current_exe().map_err(Error::io("find", "cargo-oracle"))
}

/// Where rustdoc keeps `src/lib.rs - f (line 3)`, less a number. `None` if it is only compiled.
fn folder_of(name: &str) -> Option<String> {
    let (file, line) =
        (name.split_once(" - ")?.0, name.strip_suffix(')')?.rsplit_once("(line ")?.1);
    Some(format!("{}_{line}", file.replace(|c: char| !c.is_ascii_alphanumeric(), "_")))
}
