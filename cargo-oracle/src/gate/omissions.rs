//! What the configuration leaves out of a run, which a pass would otherwise seem to cover.

use oracle_core::__cli::{listed, quoted};

use super::baseline::Baseline;
use super::lock::{Lock, LockedSuite};
use crate::cargo::{self, TestBinary};
use crate::error::Result;
use crate::project::config::Level;
use crate::project::toml_file::TomlFile;
use crate::report::Report;
use crate::rewrite::catalog::Catalog;
use crate::system::file_filter::FileFilter;

pub fn of_commands(baseline: &Baseline, level: Level, report: &mut Report) {
    let later = baseline.config.commands.iter().filter(|(_, command)| command.level > level);
    let names: Vec<_> = later.map(|(name, _)| name).collect();
    if !names.is_empty() {
        report.warnings.push(format!("level {level} leaves out {} of `[commands]`", quoted(names)));
    }
}

/// `lock` is that of this tree.
pub fn of_protected(baseline: &Baseline, lock: &Lock, report: &mut Report) {
    let names: Vec<_> = lock.files.keys().map(String::as_str).chain([Lock::NAME]).collect();
    for pattern in FileFilter::idle(&baseline.own_config.gate.protected, &names) {
        report.warnings.push(format!(
            "`{pattern}` in `gate.protected` matches no file that git tracks or would add; \
             paths start at the workspace root"
        ));
    }
}

pub fn of_targets(baseline: &Baseline, binaries: &[TestBinary], report: &mut Report) -> Result<()> {
    for (package, target) in cargo::featureless(&baseline.workspace, binaries)? {
        report.warnings.push(format!(
            "the tests in `{}` of `{}` are left out by their `required-features`; \
             to run them, have {} in `gate.features`",
            target.name,
            package.name,
            quoted(&target.required_features)
        ));
    }
    Ok(())
}

pub fn of_files(baseline: &Baseline, catalog: &Catalog, report: &mut Report) {
    let patterns = &baseline.config.gate.files;
    if !catalog.has_mutants() && !patterns.is_empty() {
        return report.unknown(
            format!("no file with a mutant in it matches {} in `gate.files`", quoted(patterns)),
            "correct `gate.files` in oracle.toml; its paths start at the workspace root",
        );
    }
    for pattern in patterns {
        let filter = FileFilter::new(&FileFilter::rooted(pattern, &baseline.workspace.root))
            .expect("the configuration has been checked");
        if !catalog.all_mutants().any(|mutant| filter.admits(&mutant.file, &mutant.path)) {
            let warning =
                format!("`{pattern}` in `gate.files` matches no file with a mutant in it");
            report.warnings.push(warning);
        }
    }
}

pub fn of_unlocked_tests(baseline: &Baseline, report: &mut Report) {
    if baseline.lock.as_ref().is_some_and(|old| old.code.is_none()) {
        report.unknown(
            "oracle.lock is from a release that did not record the ordinary tests, so a change to one can't be seen",
            "have a person run `cargo oracle approve`",
        );
    }
}

/// What a lock of the first release can't answer for. `lock` is that of this tree.
pub fn of_earlier_lock(baseline: &Baseline, lock: &Lock, report: &mut Report) {
    let mut parts = Vec::new();
    if let Some(build) = &lock.build {
        parts.extend(
            (!build.settings.is_empty()).then(|| "`[patch]` and cargo's settings".to_owned()),
        );
        parts.extend(
            (!build.uncompiled.is_empty())
                .then(|| "the code that the gate does not compile".to_owned()),
        );
    }
    for (id, old) in baseline.lock.iter().flat_map(|old| &old.suites) {
        let answers_differently = |new: &&LockedSuite| {
            let (before, after) = (&old.profiles.generated, &new.profiles.generated);
            before.inputs == after.inputs
                && before.outputs.is_some()
                && before.outputs != after.outputs
        };
        let changed =
            lock.suites.get(id).filter(answers_differently).filter(|new| new.sides.len() > 1);
        parts.extend(changed.map(|_| format!("the code of each implementation of `{id}`")));
    }
    if !parts.is_empty() {
        report.unknown(
            format!("oracle.lock is from a release that did not record {}, so a change there can't be seen", listed(&parts)),
            "have a person run `cargo oracle approve`",
        );
    }
}
