//! Which code gets mutants.

use std::fs;
use std::path::{self, Path};
use std::time::Duration;

use cargo_metadata::Package;

use super::Workspace;
use super::graph::ENGINE;
use super::manifest::{kind, package_root};
use super::workspace::spec_matches;
use crate::error::{Error, Result};
use crate::rewrite::catalog::Mutant;
use crate::rewrite::{ConstantNames, Rewrite, SourceEdit, Subject};
use crate::system::file_filter::FileFilter;
use crate::system::paths::{normalize, slashed};
use crate::system::walk::walk;

/// Some 12,000 lines.
const LARGE_CRATE_BYTES: u64 = 500_000;

/// They run the mutants, so they hold none, unless [`ENGINE`] is named in its own workspace.
const OWN_PACKAGES: [&str; 3] = ["oracle-core", "oracle-macros", "oracle-switch"];

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Scope {
    /// Mutate this dependency as well as the workspace: NAME or NAME@VERSION
    #[arg(long, value_name = "CRATE")]
    pub mutate: Vec<String>,
    /// Mutate only this file, folder or glob
    #[arg(long = "file", value_name = "PATH")]
    pub files: Vec<String>,
    /// More of those, which mean the same whatever the current folder is.
    #[arg(skip)]
    pub rooted_files: Vec<String>,
    /// Also builds the selected packages that can hold no suite.
    #[arg(skip)]
    pub without_suites: bool,
    /// Ordinary tests are to try the mutants, also in the programs that they start.
    #[arg(skip)]
    pub has_ordinary_tests: bool,
    /// The workspace's own code is built fast, to run few mutants.
    #[arg(skip)]
    pub builds_fast: bool,
    /// The code is built as it is, and not with every mutant.
    #[arg(skip)]
    pub apart: Option<Apart>,
}

#[derive(Clone, Debug)]
pub struct Apart {
    /// The one that is written into the source.
    pub mutant: Option<Mutant>,
    /// How long the build may take, since the mutant may have made a constant that takes for ever.
    pub limit: Option<Duration>,
}

impl Scope {
    /// The packages to rewrite, out of those that the tests link.
    pub(super) fn subjects(
        &self,
        workspace: &Workspace,
        linked: &[&Package],
    ) -> Result<Vec<Subject>> {
        let is_named = |package: &Package| self.mutate.iter().any(|it| spec_matches(it, package));
        let why_immutable = |package: &Package| {
            let is_self_check =
                *package.name == ENGINE && workspace.is_member(&package.id) && is_named(package);
            why_immutable(package).filter(|_| !is_self_check)
        };
        for spec in &self.mutate {
            check_mutable(spec, linked, why_immutable)?;
        }
        let files = self.patterns()?;
        let rewritten = workspace.packages.iter().filter(|_| self.apart.is_none());
        let names = ConstantNames::read(rewritten.map(package_root));
        let mutant = self.apart.as_ref().and_then(|it| it.mutant.as_ref());
        let mut subjects = Vec::new();
        for package in linked.iter().filter(|package| why_immutable(package).is_none()) {
            let is_member = workspace.is_member(&package.id);
            if !is_member && !is_named(package) {
                continue;
            }
            let root = package_root(package);
            let shown_root = match root.strip_prefix(&workspace.root) {
                Ok(relative) if is_member => relative.to_owned(),
                _ => format!("{}-{}", package.name, package.version).into(),
            };
            let targets = package.targets.iter();
            let targets = targets.filter(|target| matches!(kind(target), Some("lib" | "bin")));
            // A switch that is not inlined costs more than level 1 takes to build, unless the
            // crate is large. The engine is worth it at any size, since it makes every case.
            let opt_level = match self.builds_fast && is_member {
                _ if self.apart.is_some() => 0,
                true if is_large(&root) && *package.name != ENGINE => 0,
                true => 1,
                false => 2,
            };
            let edit = mutant.filter(|it| it.package == *package.name).map(SourceEdit::of);
            subjects.push(Subject {
                package: package.name.to_string(),
                fixed: names.fixed(&root),
                root,
                shown_root,
                crate_roots: targets.map(|target| target.src_path.clone().into()).collect(),
                files: files.clone(),
                rewrite: if self.apart.is_some() { Rewrite::Nothing } else { Rewrite::Mutants },
                edit,
                // Every call passes through it, so it would seem to be code that all sides share.
                traces_other_files: *package.name != ENGINE,
                has_programs: self.has_ordinary_tests
                    && package.targets.iter().any(|it| it.is_bin()),
                opt_level,
            });
        }
        Ok(subjects)
    }

    pub fn filter(&self) -> Result<FileFilter> {
        Ok(FileFilter::new(&self.patterns()?).expect("the patterns have been checked"))
    }

    /// The filter as globs, with what exists under the current folder made absolute.
    fn patterns(&self) -> Result<Vec<String>> {
        let anchor = |file: &String| match path::absolute(file) {
            Ok(path) if path.exists() => globset::escape(&slashed(&normalize(&path))),
            _ => file.clone(),
        };
        let patterns: Vec<_> =
            self.files.iter().map(anchor).chain(self.rooted_files.clone()).collect();
        FileFilter::new(&patterns).map_err(|error| Error::Usage(format!("--file: {error}")))?;
        Ok(patterns)
    }
}

pub fn is_large(package_root: &Path) -> bool {
    bytes_of_rust(&package_root.join("src")) > LARGE_CRATE_BYTES
}

/// What can't be read counts for nothing, since only speed depends on it.
fn bytes_of_rust(folder: &Path) -> u64 {
    let files = walk(folder, &|path| path.extension().is_some_and(|it| it == "rs"));
    files.iter().flat_map(fs::metadata).map(|file| file.len()).sum()
}

pub fn is_part_of_oracle(package: &str) -> bool {
    OWN_PACKAGES.contains(&package)
}

fn why_immutable(package: &Package) -> Option<&'static str> {
    if is_part_of_oracle(&package.name) {
        Some("it is part of oracle")
    } else if package.targets.iter().any(|target| target.is_proc_macro()) {
        Some("it is a procedural macro, which runs in the compiler")
    } else {
        None
    }
}

fn check_mutable(
    spec: &str,
    linked: &[&Package],
    why_immutable: impl Fn(&Package) -> Option<&'static str>,
) -> Result<()> {
    let named: Vec<_> = linked.iter().filter(|package| spec_matches(spec, package)).collect();
    let reason = match named.as_slice() {
        [] => Some("the selected tests do not depend on it; `cargo tree` lists what they do"),
        [only] => why_immutable(only),
        _ => None,
    };
    reason.map_or(Ok(()), |reason| Err(Error::Usage(format!("cannot mutate `{spec}`: {reason}"))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_size_of_a_crate_is_that_of_its_rust_at_any_depth() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join("inner")).unwrap();
        for (name, text) in [("lib.rs", "a"), ("inner/mod.rs", "bc"), ("data.json", "defg")] {
            fs::write(root.path().join(name), text).unwrap();
        }
        assert_eq!(bytes_of_rust(root.path()), 3);
        assert_eq!(bytes_of_rust(&root.path().join("absent")), 0);
    }
}
