//! What the configuration leaves out of a run, which a pass would otherwise seem to cover.

use oracle_core::__cli::quoted;

use super::lock::Lock;
use super::terms::Terms;
use crate::build::{self, TestBinary};
use crate::catalog::Catalog;
use crate::config::Level;
use crate::error::Result;
use crate::file_filter::FileFilter;
use crate::report::Report;
use crate::toml_file::TomlFile;

pub fn of_commands(terms: &Terms, level: Level, report: &mut Report) {
    let later = terms.config.commands.iter().filter(|(_, command)| command.level > level);
    let names: Vec<_> = later.map(|(name, _)| name).collect();
    if !names.is_empty() {
        report.warnings.push(format!("level {level} leaves out {} of `[commands]`", quoted(names)));
    }
}

/// `lock` is that of this tree.
pub fn of_protected(terms: &Terms, lock: &Lock, report: &mut Report) {
    let names: Vec<_> = lock.files.keys().map(String::as_str).chain([Lock::NAME]).collect();
    for pattern in FileFilter::idle(&terms.own_config.gate.protected, &names) {
        report.warnings.push(format!(
            "`{pattern}` in `gate.protected` matches no file that git tracks or would add; \
             paths start at the workspace root"
        ));
    }
}

pub fn of_targets(terms: &Terms, binaries: &[TestBinary], report: &mut Report) -> Result<()> {
    for (package, target) in build::featureless(&terms.workspace, binaries)? {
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

pub fn of_files(terms: &Terms, catalog: &Catalog, report: &mut Report) {
    let patterns = &terms.config.gate.files;
    if catalog.mutants.is_empty() && !patterns.is_empty() {
        return report.unknown(
            format!("no file with a mutant in it matches {} in `gate.files`", quoted(patterns)),
            "correct `gate.files` in oracle.toml; its paths start at the workspace root",
        );
    }
    for pattern in patterns {
        let filter = FileFilter::new(&FileFilter::rooted(pattern, &terms.workspace.root))
            .expect("the configuration has been checked");
        if !catalog.mutants.iter().any(|mutant| filter.admits(&mutant.file, &mutant.path)) {
            let warning =
                format!("`{pattern}` in `gate.files` matches no file with a mutant in it");
            report.warnings.push(warning);
        }
    }
}
