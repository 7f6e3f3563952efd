//! A test. It is verified only if it passes on the base and fails now.

use cargo_metadata::Package;

use super::{ProbeResult, ProbeRun, labelled};
use crate::project::snapshot::Snapshot;
use crate::report::critique::{Label, Measurement};
use crate::runner::scratch_copy::excerpt;
use crate::system::process::limited::Finished;

const TARGET: &str = "critics_probe";
/// On each side, so that a test that fails by chance is seldom taken for a regression.
const REPEATS: usize = 8;

/// What came of every run on one side.
pub(super) struct TestRuns {
    passed: bool,
    command: String,
    output: String,
}

impl<'a> ProbeRun<'a> {
    /// One that `is_verified` has passed on its base. A later base may have the fault in it.
    pub(super) fn test(
        &mut self,
        code: &str,
        package: Option<&str>,
        file: Option<&str>,
        is_verified: bool,
    ) -> ProbeResult<Measurement> {
        let (change, package) = (self.subject.change, self.package(package, file)?);
        let now = self.run_test(&change.new, "now", code, package)?;
        if now.passed || is_verified {
            return Ok(now.measurement());
        }
        let before = self.run_test(&change.old, "on the base", code, package)?;
        Ok(match before.passed {
            true => now.measurement(),
            false => before.labelled(Label::Contested, "the test fails on the base too"),
        })
    }

    pub(super) fn run_test(
        &mut self,
        files: &Snapshot,
        when: &str,
        code: &str,
        package: &Package,
    ) -> ProbeResult<TestRuns> {
        let (folder, mut files) = (self.folder_of(package), files.clone());
        files.set(&format!("{folder}tests/{TARGET}.rs"), Some(code.into()));
        // A package may have `autotests = false`.
        let manifest = format!("{folder}Cargo.toml");
        let text =
            files.text(&manifest)?.map(|text| format!("{text}\n[[test]]\nname = \"{TARGET}\"\n"));
        files.set(&manifest, text.map(String::into_bytes));

        let mut arguments =
            ["test", "--package", &package.name, "--test", TARGET].map(String::from).to_vec();
        arguments.extend(self.subject.workspace.selection.build_flags());
        let command = format!("cargo {}", arguments.join(" "));
        arguments.push("--quiet".into());
        let unmeasured = |why: String, output: &str| Measurement {
            command: Some(command.clone()),
            output: Some(excerpt(output)),
            ..labelled(Label::Unmeasured, why)
        };
        self.copy.lay(&files)?;
        let built = self.copy.cargo(&[&arguments[..], &["--no-run".into()]].concat())?;
        if !built.succeeded() {
            let why = format!("the test does not build {when}: cargo {}", built.ending());
            return Err(unmeasured(why, &built.stderr).into());
        }
        let mut runs: Vec<Finished> = Vec::new();
        while runs.len() < REPEATS {
            let run = self.copy.cargo(&arguments)?;
            let flaw = match &run.status {
                Err(limit) => &limit.to_string(),
                _ if run.succeeded() && !has_a_pass(&run.stdout) => "runs no `#[test]`",
                _ if runs.first().is_some_and(|it| it.succeeded() != run.succeeded()) => {
                    "passes some times and fails others"
                }
                _ => {
                    runs.push(run);
                    continue;
                }
            };
            return Err(unmeasured(format!("{when}, the test {flaw}"), &run.stdout).into());
        }
        let Finished { stdout, stderr, .. } = &runs[0];
        // libtest says nothing of an abort.
        let rest = if stdout.contains("test result:") { "" } else { stderr };
        Ok(TestRuns {
            passed: runs[0].succeeded(),
            output: excerpt(&format!("{stdout}{rest}")),
            command,
        })
    }

    /// The one that is named, or else is the only one, or else holds the claim's file.
    pub(super) fn package(
        &self,
        name: Option<&str>,
        file: Option<&str>,
    ) -> ProbeResult<&'a Package> {
        let workspace = self.subject.workspace;
        let holds = |it: &&Package| file.is_some_and(|file| file.starts_with(&self.folder_of(it)));
        let mut packages = workspace.packages.iter();
        let package = match (name, &workspace.selected()[..]) {
            (Some(name), _) => packages.find(|package| *package.name == name),
            (None, [only]) => Some(*only),
            (None, _) => packages.filter(holds).max_by_key(|package| self.folder_of(package).len()),
        };
        let why = "the test's `package` must be one of the workspace's";
        package.ok_or_else(|| labelled(Label::Unmeasured, why).into())
    }
}

fn has_a_pass(stdout: &str) -> bool {
    let last = stdout.lines().rfind(|line| line.starts_with("test result: ok. "));
    last.is_some_and(|line| !line.contains(" 0 passed"))
}

impl TestRuns {
    fn labelled(self, label: Label, why: &str) -> Measurement {
        Measurement {
            command: Some(self.command),
            output: Some(self.output),
            ..labelled(label, why)
        }
    }

    /// For a test that is known to pass on the base, if it fails here.
    pub(super) fn measurement(self) -> Measurement {
        match self.passed {
            true => Measurement {
                has_passed: true,
                ..self.labelled(Label::Contested, "the test passes")
            },
            false => self.labelled(Label::Verified, "the test passes on the base, and fails now"),
        }
    }
}
