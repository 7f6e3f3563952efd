//! An earlier revision as the other implementation of every public function.
//!
//! `change` finds what differs in the source. `api` reads what both versions export, and `calls`
//! writes a harness for the part that can reach a change. `search` runs programs on both harnesses,
//! and `outcome` says whether that exercised all of the change.

mod api;
pub mod base;
mod binaries;
mod calls;
mod change;
mod checkout;
mod compare;
mod lfs;
pub mod mutants;
mod outcome;
pub mod release;
mod search;
mod suite_inputs;
mod version;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::Mutex;

use cargo_metadata::{Package, Target};
use oracle_core::__cli::locked;

use crate::cargo::{self, Selection, Workspace, package_root};
use crate::error::{Error, Result, headline};
use crate::report::{Comparison, Report, Revisions, Unrun};
use crate::source::cfg::DEBUG;
use crate::system::process::parallel;
use crate::system::trust;
use change::NEW;
use change::conditional::{Conditional, conditional, features_for};
use change::fingerprint::fingerprint;
use change::inputs::{Libraries, is_library};
use change::source::Definition;
use compare::{Compared, Comparing};
use version::{Origin, Version};

pub use base::Base;
pub use checkout::{Checkout, blame_submodules};
pub use search::Budget;

/// How many other choices of features are built, to reach changes that the usual ones leave out.
const MOST_CHOICES: usize = 4;

/// How many libraries are compared at once. More would only wait for their turns to build.
const MOST_AT_ONCE: usize = 4;

pub struct RevisionDiff<'a> {
    pub workspace: &'a Workspace,
    pub checkout: &'a Checkout,
    /// Part of the path of each function that is to be compared.
    pub filter: Option<&'a str>,
    /// Every function is compared, whether or not it can reach a change.
    pub takes_all: bool,
    pub is_sandboxed: bool,
    /// Nothing is called.
    pub only_lists: bool,
    pub budget: Budget,
}

/// What is known of a library, however its comparison has ended.
#[derive(Default)]
struct Rounds {
    /// One for each build of both versions.
    all: Vec<(Selection, Compared)>,
    /// The changes that none of those has.
    unbuilt: Vec<Unrun>,
}

fn revisions(report: &mut Report) -> &mut Revisions {
    report.revisions.as_mut().expect("it was set first")
}

/// With the features that the other selected members turn on in it.
fn selection(workspace: &Workspace, package: &Package) -> Selection {
    let mut selection = workspace.selection.clone();
    selection.features.extend(cargo::features::unified(workspace, package));
    Selection { target_dir: Some(workspace.target_dir.clone()), ..selection }
}

impl RevisionDiff<'_> {
    /// Each package's harnesses get a folder in `folder`.
    pub fn run(&self, packages: &[&Package], folder: &Path, report: &mut Report) -> Result<()> {
        let (mut known, mut libraries) = (Vec::new(), Vec::new());
        for &package in packages {
            let Some(old) = self.checkout.package(&package.name, &package_root(package)) else {
                report.warnings.push(format!("`{}` is new, so it was left out", package.name));
                continue;
            };
            known.push((package, old.root.clone()));
            let has_library =
                package.targets.iter().any(|it| is_library(it) && !it.is_proc_macro());
            match (binaries::has_library(&old.root)?, has_library) {
                (true, true) => libraries.push((package, old, Mutex::default())),
                (true, false) if !package.targets.iter().any(Target::is_proc_macro) => {
                    report.unknown(
                        format!("`{}` no longer has a library", package.name),
                        "leave it out with `--exclude`",
                    );
                }
                _ => {}
            }
        }
        let jobs = self.workspace.selection.jobs().min(MOST_AT_ONCE);
        // One that fails keeps no other from being compared.
        let (ends, stop) = parallel::each(libraries.len(), jobs, |(), at| {
            let (package, old, rounds) = &libraries[at];
            let folder = folder.join(package.name.as_str());
            match parallel::on_large_stack(|| {
                self.package(package, old, &folder, &mut locked(rounds))
            }) {
                Err(Error::Interrupted) => Err(Error::Interrupted),
                end => Ok(end),
            }
        });
        let mut result = stop;
        for ((package, _, rounds), end) in libraries.into_iter().zip(ends) {
            self.merge(package, std::mem::take(&mut locked(&rounds)), report);
            match end {
                Some(Err(error)) if result.is_ok() => result = Err(error),
                Some(Err(error)) => {
                    let (name, why) = (&package.name, error.to_string());
                    report
                        .warnings
                        .push(format!("`{name}` was not compared in full: {}", headline(&why)));
                }
                _ => {}
            }
        }
        known.retain(|_| !self.only_lists && self.filter.is_none());
        result.and(
            known.iter().try_for_each(|(package, old)| self.note_programs(package, old, report)),
        )
    }

    /// Names what has changed in a package's binaries and procedural macros.
    fn note_programs(&self, package: &Package, old: &Path, report: &mut Report) -> Result<()> {
        let features = cargo::features::selected(
            &selection(self.workspace, package),
            &package.name,
            &package.features,
        );
        let is_built = |it: &Target| {
            it.required_features.iter().all(|it| it.contains('/') || features.contains(it))
        };
        let is_unrun = |it: &Target| {
            it.is_proc_macro() || (it.is_bin() && !self.workspace.selection.lib && is_built(it))
        };
        let reason = "`diff` runs no binary and no procedural macro; for a verdict on the libraries alone, add `--lib`";
        for definition in binaries::changed(package, old, is_unrun)? {
            self.note_unrun(self.unrun(&definition, reason), report);
        }
        Ok(())
    }

    /// Each with its own lock file, or both with today's if the old version has none.
    fn versions(
        &self,
        package: &Package,
        old: &Origin,
        folder: &Path,
        selection: &Selection,
    ) -> Result<[Version; 2]> {
        let lock = |top: &Path| fs::read_to_string(top.join("Cargo.lock"));
        let origin = Origin {
            name: package.name.to_string(),
            root: package_root(package),
            top: self.workspace.root.clone(),
        };
        let new = Version::resolve(
            &origin,
            &folder.join("new"),
            &lock(&origin.top).unwrap_or_default(),
            selection,
        )?;
        let old = Version::resolve(
            old,
            &folder.join("old"),
            &lock(&old.top).unwrap_or_else(|_| new.lock()),
            selection,
        );
        Ok([old.map_err(|error| self.of_the_old_version(error))?, new])
    }

    fn of_the_old_version(&self, error: Error) -> Error {
        match error {
            Error::Build(why) | Error::Usage(why) => Error::Build(self.checkout.failure(&why)),
            other => other,
        }
    }

    fn package(
        &self,
        package: &Package,
        old: &Origin,
        folder: &Path,
        Rounds { all, unbuilt }: &mut Rounds,
    ) -> Result<()> {
        let selection = self::selection(self.workspace, package);
        let versions = self.versions(package, old, folder, &selection)?;
        let libraries = Libraries::read(versions.each_ref().map(|it| &it.dependencies[..]))?;
        let [old_features, usual] = versions.each_ref().map(|it| &it.library().features);
        let may_differ = old_features != usual
            || !libraries.inputs.is_empty()
            || libraries.traced.iter().any(|it| it.may_differ());
        if !(may_differ || self.takes_all || self.only_lists || self.filter.is_some()) {
            return Ok(());
        }
        all.push((selection.clone(), Compared::default()));
        let takes_all = self.takes_all || !may_differ;
        let comparing = Comparing {
            diff: self,
            versions: &versions,
            libraries: &libraries,
            takes_all,
            is_release: false,
        };
        let mut result = comparing.run(&mut all[0].1);

        let local = || libraries.traced.iter().filter(|it| it.is_local());
        let edited: Vec<_> = local().flat_map(|it| it.edited()).collect();
        let definitions: Vec<_> = local().flat_map(|it| &it.sources[NEW].definitions).collect();
        let conditional = conditional(&edited, &definitions);
        let needs_release = all[0].1.needs_release
            || conditional.iter().any(|it| it.condition.options().contains(DEBUG));
        if needs_release && result.is_ok() && !self.only_lists {
            all.push((selection.clone(), Compared::default()));
            result = Comparing { is_release: true, ..comparing }.run(&mut all[1].1);
        }
        for Conditional { condition, definition, is_edited } in conditional {
            let mut options =
                all.iter().flat_map(|it| &it.1.options).filter(|it| it.0 == definition.package);
            if result.is_err()
                || self.filter.is_some()
                || options.any(|it| condition.holds(&|option| it.1.contains(option)))
            {
                continue;
            }
            let options = all[0].1.options.get(NEW).map(|it| it.1.clone()).unwrap_or_default();
            let features = features_for(&condition, usual, &package.features, &options)
                .filter(|_| definition.package == *package.name);
            let features = features.map(Vec::from_iter).filter(|it| {
                all.len() <= MOST_CHOICES && all.iter().all(|known| known.0.features != *it)
            });
            let mut why = format!("it is compiled only if `{condition}`");
            if let Some(features) = features {
                let selection = Selection {
                    features,
                    no_default_features: true,
                    all_features: false,
                    ..selection.clone()
                };
                let (folder, mut compared) =
                    (folder.join(all.len().to_string()), Compared::default());
                let ran = self.versions(package, old, &folder, &selection).and_then(|versions| {
                    let libraries =
                        Libraries::read(versions.each_ref().map(|it| &it.dependencies[..]))?;
                    Comparing {
                        diff: self,
                        versions: &versions,
                        libraries: &libraries,
                        takes_all: false,
                        is_release: false,
                    }
                    .run(&mut compared)
                });
                if let Err(Error::Build(message)) = &ran {
                    why += &format!(", and that does not build: {}", headline(message));
                    all.push((selection, Compared::default()));
                } else {
                    // What is the same under the condition is only searched for a difference.
                    compared.changes.retain(|it| is_edited || it.is_met);
                    all.push((selection, compared));
                    result = ran;
                    continue;
                }
            }
            unbuilt.extend((is_edited && !self.only_lists).then(|| self.unrun(definition, &why)));
        }
        result
    }

    /// A function has the gravest of its outcomes. A change is exercised if it is under any features.
    fn merge(&self, package: &Package, Rounds { all, unbuilt }: Rounds, report: &mut Report) {
        use Comparison::{Added, Callable, Diverged, NotCompared, Removed, Rounding, Same};
        if all.is_empty() {
            return;
        }
        let gravity = |outcome| {
            [Added, NotCompared, Callable, Same, Rounding, Removed, Diverged]
                .iter()
                .position(|it| *it == outcome)
        };
        let (mut functions, mut left_out, mut unrun, mut exercised) =
            (BTreeMap::new(), BTreeSet::new(), Vec::new(), BTreeSet::new());
        let mut far = BTreeSet::new();
        for (selection, compared) in all {
            for mut function in compared.functions {
                function.replay = self
                    .replay(package, &function.name, &selection)
                    .filter(|_| !function.differences.is_empty());
                if functions.get(&function.name).is_none_or(
                    |known: &crate::report::FunctionReport| {
                        gravity(known.outcome) < gravity(function.outcome)
                    },
                ) {
                    functions.insert(function.name.clone(), function);
                }
            }
            left_out.extend(compared.left_out);
            far.extend(compared.far);
            report.warnings.extend(
                compared
                    .warnings
                    .into_iter()
                    .filter(|it| !report.warnings.contains(it))
                    .collect::<Vec<_>>(),
            );
            let keys = |is_seen: bool| {
                let all = compared.changes.iter().filter(|it| it.is_seen == is_seen);
                BTreeSet::from_iter(all.map(|it| it.key.clone()))
            };
            exercised.extend(&keys(true) - &keys(false));
            unrun.extend(compared.changes.into_iter().filter(|it| !it.is_met));
        }
        left_out.retain(|name| !functions.contains_key(name) && !far.contains(name));
        far.retain(|name| !functions.contains_key(name));
        revisions(report).far += far.len() as u64;
        *revisions(report).left_out.get_or_insert(0) += left_out.len() as u64;
        revisions(report).functions.extend(functions.into_values());
        let unrun = unrun.into_iter().filter(|it| !exercised.contains(&it.key)).map(|it| it.unrun);
        unrun.chain(unbuilt).for_each(|it| self.note_unrun(it, report));
    }

    /// The command that compares one function again, with the same commit or release.
    fn replay(&self, package: &Package, function: &str, selection: &Selection) -> Option<String> {
        let words =
            ["cargo", "oracle", "diff", &self.checkout.argument, function, "-p", &package.name];
        let mut words = words.map(str::to_owned).to_vec();
        words.extend(selection.build_flags());
        if let Some(path) = &selection.manifest_path {
            words.extend(["--manifest-path".to_owned(), path.display().to_string()]);
        }
        // Whoever reads the report has not said what this user has.
        let is_needed = !self.is_sandboxed && !trust::covers(&self.workspace.root);
        words.extend(is_needed.then(|| "--no-sandbox".to_owned()));
        shlex::try_join(words.iter().map(String::as_str)).ok()
    }

    /// A file of the old version is named as it would be now.
    fn shown(&self, file: &Path) -> String {
        let now = file.strip_prefix(&self.checkout.folder).map(|it| self.checkout.top.join(it));
        self.workspace.shown(now.as_deref().unwrap_or(file))
    }

    fn unrun(&self, definition: &Definition, reason: &str) -> Unrun {
        let (name, file, line) =
            (definition.full_name(), self.shown(&definition.file), *definition.lines.start());
        let fingerprint = Some(fingerprint(definition.texts()));
        Unrun { name, file, line, reason: Some(reason.to_owned()), fingerprint, accepted: false }
    }

    /// Each definition is named once.
    fn note_unrun(&self, unrun: Unrun, report: &mut Report) {
        if !report.sources.contains_key(&unrun.file) && unrun.file.ends_with(".rs") {
            let text = fs::read_to_string(self.workspace.root.join(&unrun.file));
            report.sources.extend(text.map(|text| (unrun.file.clone(), text)));
        }
        let known = &mut revisions(report).unrun;
        match known.iter_mut().find(|it| (&it.name, &it.file) == (&unrun.name, &unrun.file)) {
            Some(it) if it.fingerprint == unrun.fingerprint => {}
            // To accept it is to accept both.
            Some(it) => {
                it.fingerprint = Some(fingerprint(it.fingerprint.iter().chain(&unrun.fingerprint)))
            }
            None => known.push(unrun),
        }
        known.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    }
}
