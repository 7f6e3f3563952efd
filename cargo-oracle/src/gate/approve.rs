//! What has changed in the verifier, as a person is shown it before it is locked.

use cargo_metadata::Package;
use indexmap::IndexMap;
use oracle_core::__cli::{Page, counted, grouped, write_atomically};

use super::baseline::Baseline;
use super::inspect::{Draft, Purpose, inspect};
use super::lock::{Differences, Lock};
use super::runs::Runs;
use super::variables::Extra;
use crate::cargo::package_root;
use crate::error::{Error, Result};
use crate::mutation::ordinary::NOT_TRIED;
use crate::project::config::Level;
use crate::project::toml_file::TomlFile;
use crate::project::tree::Tree;
use crate::report::{Change, Outcome, Report, Severity};

const MAX_UNREACHED: usize = 30;

/// What a person is asked to approve.
pub struct Proposal {
    pub lock: Lock,
    pub differences: Differences,
    pub unreached: Vec<String>,
    /// The lock holds this verifier already.
    pub is_same: bool,
    /// All of that, to be read.
    pub text: String,
}

impl Proposal {
    pub fn of(baseline: &Baseline, is_fresh: bool) -> Result<Self> {
        let tree = &Tree::read(&baseline.workspace)?;
        let runs =
            Runs { baseline, tree, level: Level::Quick, shard: None, extra: Extra::default() };
        let (mut draft, mut report) =
            (Draft { is_fresh, ..Draft::new(baseline, tree)? }, Report::default());
        let result = inspect(&runs, Purpose::Approve, &mut draft, &mut report);
        report
            .warnings
            .extend(super::selection::unkept(&baseline.workspace, &baseline.config.gate));
        let mut page = Page::new(false);
        let troubles = report.rows().into_iter().filter(|row| row.severity <= Severity::Unknown);
        for row in troubles
            .filter(|row| row.subject != "untested" && (result.is_ok() || row.suite.is_some()))
        {
            page.line(
                "warning:",
                0,
                &row.suite.map_or(row.scenario.clone(), |id| format!("{id}: {}", row.scenario)),
            );
            if row.severity == Severity::Unknown {
                page.label("help").row(&row.edit);
            }
        }
        report.warnings.iter().for_each(|warning| page.line("warning:", 0, warning));
        if result.is_err() || !draft.is_whole {
            eprint!("{}", page.text);
            result?;
            return Err(Error::Build(
                "a suite could not be surveyed, so nothing was approved".into(),
            ));
        }
        let is_same = baseline.lock.as_ref() == Some(&draft.lock);
        if !is_same {
            show(&mut page, &draft, baseline);
        }
        let survivors = report.mutants().filter(|it| it.outcome == Outcome::Survived);
        let (untried, survivors): (Vec<_>, Vec<_>) =
            survivors.partition(|it| it.detail.as_deref() == Some(NOT_TRIED));
        if !(survivors.is_empty() && untried.is_empty()) {
            let count = counted(survivors.len() as u64, "mutant");
            let mut what = format!("the tests pass with {count}, which the gate will let be");
            if !untried.is_empty() {
                what += &format!(", and {} more were not tried", grouped(untried.len() as u64));
            }
            page.heading("survived:", 0, &what);
            page.label("help")
                .row("`cargo oracle mutants` shows them, and `--write-tests` adds tests for them");
        }
        let unreached = unreached(baseline, &report)?;
        if !unreached.is_empty() {
            let heading = match draft.has_tests {
                true => "no suite or test runs this code",
                false => "no suite runs this code",
            };
            page.heading("unreached:", 0, heading);
            unreached.iter().take(MAX_UNREACHED).for_each(|row| page.row(row));
            if unreached.len() > MAX_UNREACHED {
                page.row(&format!(
                    "and {} more, which `--format json` lists",
                    unreached.len() - MAX_UNREACHED
                ));
            }
        }
        if !page.text.is_empty() {
            page.gap();
        }
        let Draft { lock, differences, .. } = draft;
        Ok(Self { lock, differences, unreached, is_same, text: page.text })
    }

    pub fn approve(&self, baseline: &Baseline) -> Result<()> {
        if !self.is_same {
            let path = baseline.workspace.root.join(Lock::NAME);
            write_atomically(&path, &self.lock.text()).map_err(Error::io("write", &path))?;
        }
        super::recall::forget(baseline, &self.lock);
        Ok(())
    }
}

/// The packages that no suite links and that have no mutant, and then each function with code that no input reaches.
fn unreached(baseline: &Baseline, report: &Report) -> Result<Vec<String>> {
    let (workspace, linked) = (&baseline.workspace, baseline.workspace.linked_to_suites()?);
    let is_mutated = |package: &Package| {
        report
            .mutants()
            .any(|it| workspace.root.join(&it.change.file).starts_with(package_root(package)))
    };
    let packages =
        workspace.selected().into_iter().filter(|it| !linked.contains(it) && !is_mutated(it));
    let mut rows: Vec<_> = packages.map(|it| format!("the package `{}`", it.name)).collect();
    let mut functions = IndexMap::<_, Vec<_>>::new();
    for mutant in report.mutants() {
        let Change { file, function, line, .. } = &mutant.change;
        if mutant.outcome != Outcome::Unviable {
            functions
                .entry((file, function))
                .or_default()
                .push((mutant.outcome == Outcome::Unreached).then_some(line));
        }
    }
    for ((file, function), lines) in functions {
        let part = if lines.contains(&None) { "part of " } else { "" };
        rows.extend(
            lines.iter().flatten().min().map(|line| format!("{file}:{line} {part}`{function}`")),
        );
    }
    let others = report.gate.iter().flat_map(|gate| &gate.unreached);
    rows.extend(others.map(|it| format!("{} `{}`", it.place, it.function)));
    Ok(rows)
}

fn show(page: &mut Page, draft: &Draft, baseline: &Baseline) {
    let (old, new, differences) = (baseline.lock.as_ref(), &draft.lock, &draft.differences);
    for change in &differences.unapproved {
        page.heading("changed:", 0, &change.what);
        let suite = change.suite.as_ref().map(|id| format!("  ({id})")).unwrap_or_default();
        page.label("at").row(&format!("{}{suite}", change.place));
    }
    if new.directive != old.and_then(|old| old.directive.clone()) {
        for criterion in baseline.directive.iter().flat_map(|it| it.report(None, &[]).criteria) {
            page.heading("to freeze:", 0, &criterion.text);
            page.label("check").row(&criterion.check);
        }
    }
    let mut list = |lead: &str, heading: String, rows: Vec<String>| {
        if !rows.is_empty() {
            page.heading(lead, 0, &heading);
            rows.iter().for_each(|row| page.row(row));
        }
    };
    let added = &differences.additions;
    list(
        "added:",
        format!("{} that the gate will protect", counted(added.len() as u64, "thing")),
        added.clone(),
    );
    let holes =
        new.holes.iter().filter(|(id, _)| old.is_none_or(|old| !old.holes.contains_key(*id)));
    let holes: Vec<_> = holes.map(|(id, what)| format!("{id} {what}")).collect();
    let heading = format!(
        "{} that no check catches or that specs differ on, which the gate will let be",
        counted(holes.len() as u64, "mutant")
    );
    list("holes:", heading, holes);
    let heading = "these have code for other targets, features or profiles, which the gate looks at when it changes";
    list("uncompiled:", heading.into(), draft.uncompiled.iter().cloned().collect());
    if differences.unapproved.is_empty() && old.is_some() {
        page.heading("note:", 0, "nothing that was approved before is weakened or gone");
    }
}
