//! An earlier revision as the other implementation of every public function.

mod api;
mod binaries;
mod changed;
mod checkout;
mod compare;
mod functions;
mod harness;
mod library;
mod lines;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::Path;

use cargo_metadata::{DependencyKind, Package};

use crate::cargo::{self, Workspace};
use crate::error::Result;
use crate::report::{FunctionReport, Place, Report, Unrun};
use crate::rewrite::catalog::Catalog;
use crate::source::index::Piece;
use crate::system::progress;
use api::Api;
use changed::{Changed, Coverage};
use compare::Compared;
use harness::Harness;
use library::Library;

pub use checkout::Checkout;

pub struct RevisionDiff<'a> {
    pub workspace: &'a Workspace,
    pub checkout: Checkout,
    /// Part of the path of each function that is to be compared.
    pub filter: Option<&'a str>,
    pub is_sandboxed: bool,
    /// Nothing is built or called.
    pub only_lists: bool,
}

impl RevisionDiff<'_> {
    /// Each package's harness gets a folder in `folder`.
    pub fn run(&self, folder: &Path, report: &mut Report) -> Result<()> {
        let packages = self.workspace.selected();
        for package in &packages {
            self.package(package, &folder.join(package.name.as_str()), report)?;
        }
        if self.only_lists || self.workspace.selection.lib || self.filter.is_some() {
            return Ok(());
        }
        packages.iter().try_for_each(|package| self.binaries(package, report))
    }

    /// With the features that the other selected members turn on in it.
    fn selection(&self, package: &Package) -> cargo::Selection {
        let mut selection = self.workspace.selection.clone();
        selection.features.extend(cargo::features::unified(self.workspace, package));
        selection
    }

    /// The old and the new, if it has a library in both.
    fn libraries(&self, package: &Package) -> Result<Option<[Library; 2]>> {
        let root = package.manifest_path.parent().expect("a manifest is in a folder").as_std_path();
        let is_macro = package.targets.iter().any(|target| target.is_proc_macro());
        let Some((old_name, old_root)) =
            self.checkout.package(&package.name, root).filter(|_| !is_macro)
        else {
            return Ok(None);
        };
        let selection = self.selection(package);
        let read = |name: &str, root: &Path| Library::read(name, root, &selection);
        Ok(read(old_name, old_root)?.zip(read(&package.name, root)?).map(<[Library; 2]>::from))
    }

    /// The other members of the workspace that it is built from. One that is also selected answers
    /// for its own changes.
    fn unselected_dependencies(&self, package: &Package) -> Result<Vec<[Library; 2]>> {
        let mut used = vec![package];
        for place in 0.. {
            let Some(user) = used.get(place).copied() else { break };
            let needs = |member: &&Package| {
                user.dependencies.iter().any(|it| {
                    it.kind == DependencyKind::Normal
                        && it.path.is_some()
                        && it.name == *member.name
                })
            };
            let members = self.workspace.packages.iter().filter(needs);
            let new: Vec<_> = members.filter(|member| !used.contains(member)).collect();
            used.extend(new);
        }
        used.retain(|member| !self.workspace.selected().contains(member));
        used.into_iter().filter_map(|member| self.libraries(member).transpose()).collect()
    }

    /// The command that compares one function again, with the same commit.
    fn replay(&self, package: &Package, function: &str) -> Option<String> {
        let selection = self.selection(package);
        let commit = format!("{:.12}", self.checkout.commit);
        let words = ["cargo", "oracle", "diff", &commit, function, "-p", &package.name];
        let mut words = words.map(str::to_owned).to_vec();
        words.extend(selection.build_flags());
        if let Some(path) = &selection.manifest_path {
            words.extend(["--manifest-path".to_owned(), path.display().to_string()]);
        }
        words.extend((!self.is_sandboxed).then(|| "--no-sandbox".to_owned()));
        shlex::try_join(words.iter().map(String::as_str)).ok()
    }

    fn package(&self, package: &Package, folder: &Path, report: &mut Report) -> Result<()> {
        let Some(libraries) = self.libraries(package)? else {
            report.warnings.push(format!(
                "`{}` has no library in both revisions, so it was left out",
                package.name
            ));
            return Ok(());
        };
        let mut versions = vec![libraries];
        versions.extend(self.unselected_dependencies(package)?);
        let changes: Vec<_> = versions.iter().map(|[old, new]| Changed::new(old, new)).collect();
        let [old, new] = &versions[0];
        let (apis, filter) =
            (Api::of_both(&old.source, &new.source), self.filter.unwrap_or_default());
        let (api, mut harness) = (&apis[1], Harness::new(&apis, |name| name.contains(filter)));

        let (mut catalog, mut outcomes, mut result) = (Catalog::default(), BTreeMap::new(), Ok(()));
        if !self.only_lists && harness.suites.values().any(Result::is_ok) {
            progress::say(&format!("building both versions of {}", package.name));
            let suites;
            (suites, catalog) =
                functions::build(&mut harness, folder, &versions, &changes, self.workspace)?;
            let jobs = self.workspace.selection.jobs();
            result =
                functions::compare(&harness, &suites, api, jobs, self.is_sandboxed, &mut outcomes);
        }

        let revisions = report.revisions.as_mut().expect("it was set first");
        let (mut probes, mut called) = (HashSet::new(), BTreeSet::new());
        let names = apis.iter().flat_map(|api| api.functions.keys());
        for name in BTreeSet::from_iter(names.filter(|name| name.contains(filter))) {
            let compared =
                outcomes.remove(name).unwrap_or_else(|| functions::uncalled(name, &harness, api));
            let piece = api.functions.get(name).map(|function| function.piece);
            probes.extend(&compared.probes);
            called.extend(piece.filter(|_| compared.outcome.is_compared()));
            let piece = piece.and_then(|piece| new.source.pieces.get(piece));
            revisions.functions.push(self.function(package, name, piece, compared));
        }
        if self.only_lists || result.is_err() || !filter.is_empty() {
            return result;
        }
        for changed in &changes {
            // Only the first is called directly.
            let called = &std::mem::take(&mut called);
            for (piece, line) in
                changed.unrun(&Coverage { catalog: &catalog, probes: &probes, called })
            {
                self.note_unrun(piece, line, report);
            }
        }
        Ok(())
    }

    fn function(
        &self,
        package: &Package,
        name: &str,
        piece: Option<&Piece>,
        compared: Compared,
    ) -> FunctionReport {
        let Compared { outcome, reason, cases, tried, mut differences, .. } = compared;
        for difference in &mut differences {
            difference.shorten_paths(&[&self.checkout.folder, &self.workspace.root]);
        }
        FunctionReport {
            package: package.name.replace('-', "_"),
            name: name.to_owned(),
            place: piece.map(|it| Place::new(self.workspace.shown(&it.file), *it.lines.start())),
            outcome,
            reason,
            cases,
            tried: Some(tried),
            replay: self.replay(package, name).filter(|_| !differences.is_empty()),
            differences,
            accepted: false,
        }
    }

    fn binaries(&self, package: &Package, report: &mut Report) -> Result<()> {
        let root = package.manifest_path.parent().expect("a manifest is in a folder").as_std_path();
        let Some((_, old_root)) = self.checkout.package(&package.name, root) else { return Ok(()) };
        let read = |root: &Path, file: &Path| {
            Library::at(&package.name, root, file, &self.workspace.selection)
        };
        let pairs = binaries::of_both(package, old_root, read)?;
        let mut edited: Vec<_> = pairs.iter().flat_map(binaries::edited).collect();
        // Binaries may share a module.
        let mut seen = HashSet::new();
        edited.retain(|piece| seen.insert((&piece.file, &piece.lines, &piece.name)));
        if !edited.is_empty() {
            report.warnings.push(format!(
                "a binary of `{}` has changed, and `diff` runs none; for a verdict on the library alone, add `--lib`",
                package.name
            ));
        }
        edited.into_iter().for_each(|piece| self.note_unrun(piece, *piece.lines.start(), report));
        Ok(())
    }

    fn note_unrun(&self, piece: &Piece, line: usize, report: &mut Report) {
        let file = self.workspace.shown(&piece.file);
        if !report.sources.contains_key(&file) {
            let text = fs::read_to_string(&piece.file);
            report.sources.extend(text.map(|text| (file.clone(), text)));
        }
        let unrun = Unrun { name: piece.full_name(), file, line, accepted: false };
        report.revisions.as_mut().expect("it was set first").unrun.push(unrun);
    }
}
