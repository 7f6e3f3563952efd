//! Doctests as programs, which are built once and can be run on any number of mutants.
//!
//! Cargo starts this program in the place of rustdoc, which shows how rustdoc is to be run. Rustdoc
//! then starts it in the place of each doctest, so that none is run outside the sandbox. There it keeps
//! a copy of the program, says where, and fails, so that rustdoc prints that under the test's name.

use std::path::{Path, PathBuf};
use std::process::{self, Command, ExitCode};
use std::time::UNIX_EPOCH;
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
/// What it prints before the name of the folder with its copy.
const KEPT: &str = "kept as ";
/// The variable that chooses a doctest in a program that holds many.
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
        [role, folder, program, ..] if role == STAND_IN => {
            keep(program.as_ref(), folder.as_ref()).map(|()| ExitCode::FAILURE)
        }
        _ if arguments.iter().any(|it| it == "--test-run-directory") => {
            leave_note(arguments, env::var_os(NOTES)?.as_ref()).map(|()| ExitCode::SUCCESS)
        }
        _ => return None,
    };
    Some(done.inspect_err(|error| eprintln!("error: {error}")).unwrap_or(ExitCode::FAILURE))
}

fn leave_note(arguments: Vec<String>, notes: &Path) -> io::Result<()> {
    let package = env::var("CARGO_PKG_NAME").map_err(io::Error::other)?;
    let note = Note { package, arguments, folder: env::current_dir()? };
    fs::write(notes.join(&note.package), serde_json::to_vec(&note)?)
}

/// Copies the program with what lies beside it. The copies' names sort in the order of their ends.
fn keep(program: &Path, folder: &Path) -> io::Result<()> {
    let copy = TempDir::new_in(folder)?;
    for file in fs::read_dir(program.with_file_name(""))?.flatten().filter(|it| it.path().is_file())
    {
        fs::copy(file.path(), copy.path().join(file.file_name()))?;
    }
    let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let name = format!("{now}-{}", process::id());
    println!("{KEPT}{name}");
    fs::rename(copy.path(), folder.join(name))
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

    /// One program links far sooner than hundreds, but rustdoc merges only doctests of edition 2024. So
    /// they are first tried as such.
    pub fn compile(&self, workspace: &Workspace) -> Result<Doctests> {
        let is_near = |it: &String| ["--edition=2018", "--edition=2021"].contains(&&**it);
        if self.note.arguments.iter().any(is_near) {
            let merged = self.compile_as(workspace, Some("--edition=2024"))?;
            if merged.broken.is_empty() {
                return Ok(merged);
            }
        }
        self.compile_as(workspace, None)
    }

    fn compile_as(&self, workspace: &Workspace, edition: Option<&str>) -> Result<Doctests> {
        let parent = workspace.oracle_dir();
        let folder = TempDir::with_prefix_in("doctests-", &parent)
            .map_err(Error::io("create a folder in", parent))?;
        let output = run_tool(&mut self.command(workspace, folder.path(), edition)?)?;
        let printed = String::from_utf8_lossy(&output.stdout);
        let kept = fs::read_dir(&folder).map_err(Error::io("read", &folder))?.flatten();
        let mut kept: Vec<_> = kept.map(|it| it.path()).collect();
        kept.sort();

        // Rustdoc prints nothing of one that should panic, since it has passed.
        let results =
            printed.lines().filter_map(|it| it.strip_prefix("test ")?.rsplit_once(" ... "));
        let mut panicking = results.clone().filter(|it| it.1 == "ok" && it.0.ends_with(')'));
        let failures: Vec<_> =
            printed.split("\n---- ").filter_map(|it| it.split_once(" stdout ----")).collect();
        let (mut tests, mut is_lost) = (Vec::new(), false);
        for copy in &kept {
            let mut binary = self.binary.clone();
            binary.path = program_in(copy);
            if let Some(source) = merged_source(copy) {
                let inner = inside(&binary, &source);
                is_lost |= inner.is_none();
                tests.extend(inner.into_iter().flatten());
                continue;
            }
            let said = format!("{KEPT}{}", copy.file_name().unwrap_or_default().display());
            let failure = failures.iter().find(|it| it.1.contains(&said));
            match failure.copied().or_else(|| panicking.next()) {
                Some((name, _)) => tests.push(Doctest {
                    binary,
                    name: name.into(),
                    should_panic: failure.is_none(),
                }),
                None => is_lost = true,
            }
        }
        let uncompiled = failures.iter().filter(|it| !it.1.contains(KEPT));
        let mut broken: Vec<_> = uncompiled.map(|it| it.0.to_owned()).collect();
        if is_lost || (kept.is_empty() && results.count() == 0 && !output.success) {
            broken.push(format!("{} - every doctest", workspace.shown(&self.binary.source)));
        }
        broken.sort();
        tests.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Doctests { tests, broken, folder })
    }

    fn command(
        &self,
        workspace: &Workspace,
        folder: &Path,
        edition: Option<&str>,
    ) -> Result<Command> {
        let mut command = Command::new(&Toolchain::find()?.rustdoc);
        let mut arguments = self.note.arguments.iter();
        while let Some(argument) = arguments.next() {
            match &**argument {
                "--test-runtool" | "--test-runtool-arg" | "--error-format" => _ = arguments.next(),
                _ if argument.starts_with("--error-format=") || argument.starts_with("--json=") => {
                }
                _ if argument.starts_with("--edition=") => {
                    _ = command.arg(edition.unwrap_or(argument))
                }
                _ => _ = command.arg(argument),
            }
        }
        command.args(["-Cstrip=symbols", "--test-runtool"]).arg(this_program()?);
        command.args(["--test-runtool-arg", STAND_IN, "--test-runtool-arg"]).arg(folder);
        command.arg(format!("--test-args=--test-threads={}", workspace.selection.jobs()));
        let of_tests = self.binary.command();
        command.envs(of_tests.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.env("CARGO_CRATE_NAME", self.binary.target.replace('-', "_"));
        command.current_dir(&self.note.folder);
        Ok(command)
    }
}

/// That of the program in `folder`, if it holds many doctests.
fn merged_source(folder: &Path) -> Option<String> {
    let files = fs::read_dir(folder).ok()?.flatten().map(|file| file.path());
    let sources = files.filter(|file| file.extension().is_some_and(|it| it == "rs"));
    sources.flat_map(fs::read_to_string).find(|text| text.contains(NUMBER))
}

/// The doctests of a merged program. It heeds no argument, not even `--list`, so its source must tell.
fn inside(merged: &TestBinary, source: &str) -> Option<Vec<Doctest>> {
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
