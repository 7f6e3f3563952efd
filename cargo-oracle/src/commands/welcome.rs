//! `cargo oracle` with no arguments: what to try first in this project. It builds and writes nothing.

use std::path::Path;
use std::{env, fs};

use cargo_metadata::Package;
use oracle_core::__cli::escaped;

use crate::cargo::{ENGINE, Selection, Workspace, package_root};
use crate::diff::base::Base;
use crate::project::changes::Changes;
use crate::project::git::Git;
use crate::runner::harnessless::holds_a_suite;
use crate::system::walk::walk;

const INTRODUCTION: &str =
    "oracle finds bugs with generated inputs, and holes in your tests with planted bugs.";

const DIFF: &str = "Says whether your changes altered behaviour, and gives a call that shows it. It needs no tests.";
const MUTANTS: &str = "Plants small bugs in your code, and lists those that the tests let through.";

const FIRST_SUITE: &str = "\
To test a function against a simpler model of it, add oracle-core as a dev-dependency, as oracle's
README shows, and write a test like this. The attribute names the function, and the body is the model.

  #[cfg(test)]
  #[oracle_core::differential(u32::abs_diff)]
  fn distance(a: u32, b: u32) -> u32 { a.max(b) - a.min(b) }
";

/// The arguments of a command, and what it does.
type Step = (String, &'static str);

pub fn text() -> String {
    let advice = match Workspace::load(&Selection::default()) {
        Ok(workspace) => advise(&workspace),
        Err(error) if is_in_a_project() => {
            format!("First mend this, which keeps cargo from reading the project:\n\n{error}\n")
        }
        Err(_) => section(
            "There is no Cargo.toml here. Go to a Rust project, and try",
            &[("diff".into(), DIFF), ("mutants".into(), MUTANTS)],
        ),
    };
    escaped(&format!("{INTRODUCTION}\n\n{advice}\n`cargo oracle --help` lists every command.\n"))
}

fn is_in_a_project() -> bool {
    env::current_dir().is_ok_and(|here| here.ancestors().any(|it| it.join("Cargo.toml").exists()))
}

fn advise(workspace: &Workspace) -> String {
    let members: Vec<_> =
        workspace.selected().into_iter().map(|it| Member::of(it, workspace)).collect();
    let steps = steps(workspace, &members);
    let (first, later) = steps.split_at(steps.len().min(1));
    let mut parts = vec![section("Try this first", first), section("Then", later)];
    if members.iter().all(|member| !member.has_suites) {
        parts.push(FIRST_SUITE.into());
    }
    if steps.is_empty() {
        parts.insert(0, "There are no tests here yet, and no library to call.\n".into());
        parts.push("Once there is any test, `cargo oracle mutants` shows what it misses.\n".into());
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn section(heading: &str, steps: &[Step]) -> String {
    let steps = steps.iter().map(|(words, what)| format!("  cargo oracle {words}\n      {what}\n"));
    let steps: String = steps.collect();
    if steps.is_empty() { steps } else { format!("{heading}:\n{steps}") }
}

/// The most useful comes first.
fn steps(workspace: &Workspace, members: &[Member]) -> Vec<Step> {
    let is_gated = workspace.root.join("oracle.lock").exists();
    let edits = Edits::of(&workspace.root);
    let is_edited = |member: &Member| {
        let root = package_root(member.package).canonicalize().unwrap_or_default();
        edits.iter().flat_map(|it| it.changes.files()).any(|file| file.starts_with(&root))
    };
    let has_edited_library = members.iter().any(|it| it.is_library && is_edited(it));
    let mut steps = Vec::new();
    if is_gated {
        let what = "Runs the tests, sees that they cover new code, and that none was weakened.";
        steps.push(("check".into(), what));
    }
    let diff = edits.as_ref().filter(|_| members.iter().any(|it| it.is_library));
    steps.extend(diff.filter(|_| has_edited_library).map(|it| (it.command.into(), DIFF)));
    if members.iter().any(|member| member.has_suites) {
        steps
            .push(("run".into(), "Searches for inputs that fail your suites, guided by coverage."));
    }
    // A whole workspace may take long, so one package comes first.
    let usable = members.iter().rev().filter(|it| it.has_tests || it.is_library);
    if let Some(member) = usable.max_by_key(|it| (it.has_tests, is_edited(it))) {
        let only =
            if members.len() > 1 { format!(" -p {}", member.package.name) } else { String::new() };
        steps.push(match member.has_tests {
            true => (format!("mutants{only}"), MUTANTS),
            false => (
                format!("mutants{only} --write-tests"),
                "Writes your first tests, in a new file. They record what the code does now.",
            ),
        });
    }
    let after_an_edit =
        "After your next edit, says whether it altered behaviour. It needs no tests.";
    steps.extend(diff.filter(|_| !has_edited_library).map(|it| (it.command.into(), after_an_edit)));
    if !is_gated && members.iter().any(|member| member.has_tests) {
        steps.push(match workspace.root.join("oracle.toml").exists() {
            true => {
                ("approve".into(), "Records the tests, so that `check` notices if one is weakened.")
            }
            false => {
                ("init".into(), "Sets up a gate that keeps a change from weakening the tests.")
            }
        });
    }
    steps
}

/// What `diff` would compare.
struct Edits {
    command: &'static str,
    changes: Changes,
}

impl Edits {
    /// None if there is no commit to compare with.
    fn of(root: &Path) -> Option<Self> {
        let (command, revision) = match Base::by_default(Git::new(root).ok()?) {
            Ok((base, _)) => ("diff", base.commit),
            Err(_) => ("diff HEAD", "HEAD".into()),
        };
        Some(Self { command, changes: Changes::since(&revision, root).ok()? })
    }
}

struct Member<'a> {
    package: &'a Package,
    is_library: bool,
    has_tests: bool,
    has_suites: bool,
}

impl<'a> Member<'a> {
    /// It goes by the text of the sources, since a build would keep the user waiting.
    fn of(package: &'a Package, workspace: &Workspace) -> Self {
        let root = package_root(package);
        let roots = workspace.packages.iter().map(package_root);
        let inner: Vec<_> = roots.filter(|it| *it != root && it.starts_with(&root)).collect();
        let files = walk(&root, &|file| {
            file.extension().is_some_and(|it| it == "rs")
                && !inner.iter().any(|it| file.starts_with(it))
        });
        let sources: Vec<_> = files.iter().flat_map(fs::read_to_string).collect();

        let is_library = package.targets.iter().any(|it| it.is_lib() || it.is_rlib());
        let is_a_test = |line: &str| {
            let is_a_doctest = line.starts_with("//") && line.ends_with("```");
            line.starts_with("#[") && line.contains("test]") || is_library && is_a_doctest
        };
        let has_suites = package.dependencies.iter().any(|it| it.name == ENGINE)
            && sources.iter().any(|it| it.parse().is_ok_and(|tokens| holds_a_suite(tokens, true)));
        let has_tests = has_suites
            || package.targets.iter().any(|it| it.is_test())
            || sources.iter().flat_map(|it| it.lines()).map(str::trim).any(is_a_test);
        Self { package, is_library, has_tests, has_suites }
    }
}
