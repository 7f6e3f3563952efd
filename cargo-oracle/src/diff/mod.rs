//! An earlier revision as the other implementation of every public function.

mod api;
mod binaries;
mod changed;
mod checkout;
mod compare;
mod harness;
mod library;
mod lines;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::Path;

use cargo_metadata::{DependencyKind, Package};

use crate::cargo::{self, Scope, Workspace, suites};
use crate::error::{Error, Result};
use crate::report::{Comparison, FunctionReport, Place, Report, Unrun};
use crate::rewrite::catalog::Catalog;
use crate::runner::discovery;
use crate::source::index::{self, Piece};
use crate::system::process::{children, parallel};
use crate::system::progress::{self, Progress};
use api::{Api, Function};
use changed::{Changed, Coverage};
use compare::{Compared, FunctionRun};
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
            let new: Vec<_> = self
                .workspace
                .packages
                .iter()
                .filter(needs)
                .filter(|member| !used.contains(member))
                .collect();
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
        let apis = Api::of_both(&libraries[0].source, &libraries[1].source);
        let filter = self.filter.unwrap_or_default();
        let mut harness = Harness::new(&apis, |name| name.contains(filter));
        let dependencies = self.unselected_dependencies(package)?;
        let all = || [&libraries].into_iter().chain(&dependencies);
        let changes: Vec<_> = all().map(|[old, new]| Changed::new(old, new)).collect();

        let (mut catalog, mut results, mut result) = (Catalog::default(), BTreeMap::new(), Ok(()));
        if !self.only_lists && harness.suites.values().any(std::result::Result::is_ok) {
            progress::say(&format!("building both versions of {}", package.name));
            let files = changes
                .iter()
                .flat_map(Changed::files)
                .map(|file| file.to_string_lossy().into_owned());
            let scope = Scope {
                // Only a changed file needs more than its functions' entries traced. No pattern would mean all.
                files: files
                    .chain(["/nothing/else".to_owned()])
                    .collect::<BTreeSet<_>>()
                    .into_iter()
                    .collect(),
                if_linked: all().flatten().map(|library| library.package.clone()).collect(),
                traces_steps: true,
                ..Scope::default()
            };
            let selection = harness::write_manifest(folder, libraries.each_ref(), self.workspace)?;
            let binaries;
            (binaries, catalog) = harness.build(folder, &selection, &scope)?;
            let suites = discovery::find(&binaries, None, &mut Report::default())?;
            (results, result) = self.compare(&harness, &suites, &apis[1]);
        }

        let prefix = package.name.replace('-', "_");
        let revisions = report.revisions.as_mut().expect("it was set first");
        let (mut probes, mut called) = (HashSet::new(), BTreeSet::new());
        for name in apis
            .iter()
            .flat_map(|api| api.functions.keys())
            .filter(|name| name.contains(filter))
            .collect::<BTreeSet<_>>()
        {
            let unpaired = |outcome| Compared { outcome, ..Compared::default() };
            let compared = match (harness.suites.get(name), results.remove(name)) {
                (_, Some(compared)) => compared,
                (Some(Ok(_)), None) => unpaired(Comparison::Callable),
                (Some(Err(why)), None) => {
                    Compared { reason: Some(why.clone()), ..Compared::default() }
                }
                (None, None) => unpaired(if apis[1].functions.contains_key(name) {
                    Comparison::Added
                } else {
                    Comparison::Removed
                }),
            };
            probes.extend(compared.probes);
            called.extend(
                apis[1]
                    .functions
                    .get(name)
                    .filter(|_| compared.outcome.is_compared())
                    .map(|function| function.piece),
            );
            let Compared { outcome, reason, cases, tried, mut differences, .. } = compared;
            differences.iter_mut().for_each(|difference| {
                difference.shorten_paths(&[&self.checkout.folder, &self.workspace.root])
            });
            revisions.functions.push(FunctionReport {
                package: prefix.clone(),
                name: name.clone(),
                place: apis[1].functions.get(name).and_then(|function| {
                    let piece = libraries[1].source.pieces.get(function.piece)?;
                    Some(Place {
                        file: self.workspace.shown(&piece.file),
                        line: *piece.lines.start(),
                    })
                }),
                outcome,
                reason,
                cases,
                tried: Some(tried),
                replay: self.replay(package, name).filter(|_| !differences.is_empty()),
                differences,
                accepted: false,
            });
        }
        for (place, changed) in changes
            .iter()
            .enumerate()
            .filter(|_| !self.only_lists && result.is_ok() && filter.is_empty())
        {
            let called = if place == 0 { &called } else { &BTreeSet::new() };
            for (piece, line) in
                changed.unrun(&Coverage { catalog: &catalog, probes: &probes, called })
            {
                self.note_unrun(piece, line, report);
            }
        }
        result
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

    fn compare(
        &self,
        harness: &Harness,
        suites: &[suites::Suite],
        api: &Api,
    ) -> (BTreeMap<String, Compared>, Result<()>) {
        let calls: Vec<_> = harness
            .suites
            .iter()
            .filter_map(|(name, suite)| Some((name, suite.as_ref().ok()?)))
            .collect();
        let progress = Progress::new(calls.len());
        progress.begin(&format!(
            "comparing {}",
            oracle_core::__cli::counted(calls.len() as u64, "function")
        ));
        let (results, result) =
            parallel::each(calls.len(), self.workspace.selection.jobs(), |(), place| {
                let (name, module) = calls[place];
                let suite = suites.iter().find(|suite| suite.test == format!("{module}::oracle"));
                let suite = suite.ok_or_else(|| {
                    Error::Build(format!("the comparison of `{name}` was not built"))
                })?;
                let function = &api.functions[name];
                let compared = FunctionRun {
                    suite,
                    function,
                    has_f32: has_f32(function, api),
                    is_sandboxed: self.is_sandboxed,
                }
                .run();
                progress.step();
                compared
            });
        (
            calls
                .iter()
                .zip(results)
                .filter_map(|((name, _), compared)| Some(((*name).clone(), compared?)))
                .collect(),
            // A function may have its difference, and yet not have run all that it would.
            if children::interrupted() { Err(Error::Interrupted) } else { result },
        )
    }
}

/// Whether its results hold single-precision floats, whose last digits are larger.
fn has_f32(function: &Function, api: &Api) -> bool {
    let left = function
        .parameters
        .iter()
        .map(|(_, ty)| ty)
        .filter(|ty| matches!(ty, api::Ty::Reference { is_mutable: true, .. }));
    let (mut pending, mut text) =
        (left.chain([&function.output]).collect::<Vec<_>>(), String::new());
    while let Some(ty) = pending.pop() {
        match ty {
            api::Ty::Plain(name) => text += &format!("{name} "),
            api::Ty::Own(key) => text += api.types.get(key).map_or("", |own| &own.definition),
            _ => pending.extend(ty.parts()),
        }
    }
    let has = |float| index::words(&text).any(|word| word == float);
    has("f32") && !has("f64")
}
