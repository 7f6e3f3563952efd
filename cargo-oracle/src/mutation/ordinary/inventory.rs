//! Every test that `cargo test` would run, but for the suites, and how to start each.

use std::fs::File;
use std::sync::Mutex;
use std::time::Duration;

use tempfile::TempDir;

use oracle_core::__cli::locked;

use super::protocol::{Program, Reply, Request};
use super::worker::{Worker, Workers};
use crate::cargo::{MutatedBuild, TestBinary, Workspace};
use crate::error::Result;
use crate::runner::discovery::{all_tests, is_named_as_a_suite};
use crate::system::progress;

pub struct Test {
    /// Its file and its name, in the way that rustdoc names a doctest.
    pub title: String,
    /// Under the standard harness. Without one, the program is the test.
    pub(super) name: Option<String>,
    pub(super) target: usize,
}

/// A program with tests in it.
pub(super) struct Target {
    pub binary: TestBinary,
    /// The tests in it that belong to the engine.
    pub suites: Vec<String>,
    /// `None` for a doctest that did not compile.
    program: Option<Program>,
}

#[derive(Default)]
pub struct Inventory {
    pub tests: Vec<Test>,
    pub(super) targets: Vec<Target>,
    _doctests: Vec<TempDir>,
    /// Keeps another build from replacing the programs that tests start.
    lock: Mutex<Option<File>>,
    /// The titles of those that have been found not to be believable.
    pub(super) left_out: Mutex<Vec<String>>,
}

impl Inventory {
    /// Of the tests with `filter` in their title. It takes the build's lock.
    pub fn take(workspace: &Workspace, build: &mut MutatedBuild, filter: &str) -> Result<Self> {
        let (mut all, holders) = (Self::default(), workspace.suite_holders()?);
        for binary in &build.binaries {
            let may_have_suites =
                !build.is_apart && holders.iter().any(|it| *it.name == binary.package);
            let names = not_ignored(binary)?.into_iter();
            let (suites, names) = names.partition(|it| may_have_suites && is_named_as_a_suite(it));
            let (file, names): (_, Vec<_>) = (workspace.shown(&binary.source), names);
            let tests = names.into_iter().map(|name| (format!("{file} - {name}"), Some(name)));
            all.add(binary, tests).suites = suites;
        }
        for binary in &build.without_harness {
            all.add(binary, [(workspace.shown(&binary.source), None)]);
        }
        for rustdoc in &build.doctests {
            if !build.is_apart {
                progress::say(&format!("building the doctests of {}", rustdoc.binary.package));
            }
            let doctests = rustdoc.compile(workspace)?;
            for doctest in doctests.tests {
                let program = &mut all.add(&doctest.binary, [(doctest.name, None)]).program;
                program.iter_mut().for_each(|it| it.should_fail = doctest.should_panic);
            }
            all.add(&rustdoc.binary, doctests.broken.into_iter().map(|it| (it, None))).program =
                None;
            all._doctests.push(doctests.folder);
        }
        all.tests.retain(|test| test.title.contains(filter));
        all.lock = build.lock.take().filter(|_| build.has_programs).into();
        Ok(all)
    }

    /// For another build to be made. None of these tests may be run after that.
    pub fn unlock(&self) {
        locked(&self.lock).take();
    }

    fn add(
        &mut self,
        binary: &TestBinary,
        tests: impl IntoIterator<Item = (String, Option<String>)>,
    ) -> &mut Target {
        let (target, command) = (self.targets.len(), binary.command());
        self.tests.extend(tests.into_iter().map(|(title, name)| Test { title, name, target }));
        let env = command.get_envs().map(|(name, value)| {
            (name.to_string_lossy().into(), value.unwrap_or_default().to_string_lossy().into())
        });
        let (path, folder) = (binary.path.clone(), binary.package_root.clone());
        let program =
            Some(Program { id: target, path, folder, env: env.collect(), should_fail: false });
        self.targets.push(Target { binary: binary.clone(), suites: Vec::new(), program });
        &mut self.targets[target]
    }

    /// Runs tests of one target in one process. They are given by their places.
    pub(super) fn run(
        &self,
        (workers, slot): (&Workers, &mut Option<Worker>),
        tests: &[usize],
        switch: u64,
        (fuel, time): (u64, Duration),
    ) -> Result<Reply> {
        let Some(program) = &self.targets[self.tests[tests[0]].target].program else {
            return Ok(Reply::default());
        };
        let tests = tests.iter().filter_map(|&test| self.tests[test].name.clone()).collect();
        workers.run(slot, program, Request { program: None, tests, switch, fuel, time })
    }
}

fn not_ignored(binary: &TestBinary) -> Result<Vec<String>> {
    let ignored: std::collections::HashSet<_> =
        all_tests(binary, &["--ignored"])?.into_iter().collect();
    Ok(all_tests(binary, &[])?.into_iter().filter(|test| !ignored.contains(test)).collect())
}
