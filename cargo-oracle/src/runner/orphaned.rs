//! Saved cases that no suite reads, as after a rename.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::{Package, Target};
use oracle_core::__cli::Arrange;

use crate::cargo::suites::{id_of_target, in_id};
use crate::cargo::{TestBinary, Workspace};
use crate::project::tree::CASES;
use crate::report::Report;
use crate::system::walk::walk;

/// The suites in the binaries of a run, whether it runs them or not.
#[derive(Default)]
pub struct Known {
    pub ids: BTreeSet<String>,
    /// Worked out from the names of tests that were not started, which have lost their case.
    pub presumed: BTreeSet<String>,
}

impl Known {
    fn has(&self, id: &str) -> bool {
        self.ids.contains(id)
            || self.presumed.iter().any(|it| it.to_lowercase() == id.to_lowercase())
    }
}

enum Fate {
    /// Why no build can have the suite.
    Gone(String),
    /// Its target was built without it.
    Absent,
    /// This run can't tell.
    Unseen,
}

struct Search<'a> {
    workspace: &'a Workspace,
    binaries: &'a [TestBinary],
    known: &'a Known,
}

pub fn notice(workspace: &Workspace, binaries: &[TestBinary], known: &Known, report: &mut Report) {
    let search = Search { workspace, binaries, known };
    for package in workspace.selected() {
        for (id, folder) in folders_with_cases(&cases_of(package)) {
            search.judge(package, &id, &folder, report);
        }
    }
}

impl Search<'_> {
    fn judge(&self, package: &Package, id: &str, folder: &Path, report: &mut Report) {
        let shown = self.workspace.shown(folder);
        if self.known.has(id) && parts(id).is_some_and(|[name, ..]| name == *package.name) {
            // `mv` puts the old folder inside the new one, if that is there already.
            for (_, inner) in folders_with_cases(folder).iter().filter(|it| parts(&it.0).is_some())
            {
                let inner = self.workspace.shown(inner);
                report.unknown(
                    format!(
                        "the saved cases in {inner} are never run, since they lie a folder too deep"
                    ),
                    format!("move its files to {shown}, or delete it"),
                );
            }
            return;
        }
        let cure = match self.successor(id) {
            Some(new) => format!(
                "if the suite was renamed, move the folder's files, probably to {new}; if it is gone, delete the folder"
            ),
            None => "if the suite was renamed, give the folder its new id; if it is gone, delete the folder".to_owned(),
        };
        match self.fate(package, id) {
            Fate::Gone(why) => {
                report.unknown(format!("the saved cases in {shown} are never run, since {why}"), cure)
            }
            Fate::Absent => report.warnings.push(format!(
                "the saved cases in {shown} were not run, since no suite with that id was found in this build; {cure}"
            )),
            Fate::Unseen => {}
        }
    }

    fn fate(&self, package: &Package, id: &str) -> Fate {
        let Some([name, place, _]) = parts(id) else {
            return Fate::Gone("the folder's name is not a suite's id".to_owned());
        };
        if name != *package.name {
            return Fate::Gone(format!("the package is `{}`, not `{name}`", package.name));
        }
        let targets: Vec<_> = package.targets.iter().filter(|it| may_be(it, place)).collect();
        let is_built = |target: &&Target| {
            self.binaries.iter().any(|it| it.package == name && it.source == target.src_path)
        };
        let is_absent = if !targets.is_empty() {
            targets.iter().all(is_built)
        } else if self.may_be_a_file(place) {
            // Any target may call the builder in that file.
            package.targets.iter().filter(|it| it.test).all(|it| is_built(&it))
        } else {
            return Fate::Gone(format!("`{name}` has no target or file that `{place}` stands for"));
        };
        if is_absent { Fate::Absent } else { Fate::Unseen }
    }

    /// A suite from the builder has its file, as `file!()` gives it, in place of a target.
    fn may_be_a_file(&self, place: &str) -> bool {
        let is_it = |file: &Path| {
            let shown = self.workspace.shown(file);
            shown.strip_suffix(".rs").is_some_and(|it| in_id(&it.replace('.', "-")) == place)
        };
        // An absolute path, or one through `..`, may lead anywhere.
        place.starts_with('-')
            || place.contains("---")
            || !walk(&self.workspace.root, &is_it).is_empty()
    }

    /// The folder of the one suite that is most like the lost one.
    fn successor(&self, id: &str) -> Option<String> {
        let folder = |new: &str| {
            let package = self
                .workspace
                .packages
                .iter()
                .find(|it| parts(new).is_some_and(|[name, ..]| name == *it.name));
            package.map(|package| cases_of(package).join(new))
        };
        let new = likeliest(id, &self.known.ids, |new| folder(new).is_some_and(|it| it.exists()))?;
        Some(self.workspace.shown(&folder(new)?))
    }
}

fn cases_of(package: &Package) -> PathBuf {
    package.manifest_path.with_file_name(CASES).into()
}

/// The package, the target, and the rest.
fn parts(id: &str) -> Option<[&str; 3]> {
    id.splitn(3, '.').collect::<Vec<_>>().try_into().ok()
}

/// A suite tells an example from a binary, and a benchmark from a test, only by its file's folder.
fn may_be(target: &Target, place: &str) -> bool {
    let is_program = target.crate_types.contains(&cargo_metadata::CrateType::Bin);
    let kinds: &[&str] = match target {
        _ if target.is_custom_build() => &[],
        _ if target.is_test() || target.is_bench() => &["test", "bench"],
        _ if is_program => &["bin", "example"],
        _ => &["lib"],
    };
    kinds.iter().any(|kind| id_of_target(kind, &target.name) == place)
}

/// With their names, in order.
fn folders_with_cases(parent: &Path) -> Vec<(String, PathBuf)> {
    let is_case = |file: &Path| {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        !name.starts_with('.') && name.ends_with(".json")
    };
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    let mut folders: Vec<_> = entries
        .map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
        .filter(|(name, path)| !name.starts_with('.') && !walk(path, &is_case).is_empty())
        .collect();
    folders.arrange();
    folders
}

/// The id with the longest ending in common, or else the only neighbour with no cases of its own.
fn likeliest<'a>(
    old: &str,
    ids: &'a BTreeSet<String>,
    has_cases: impl Fn(&str) -> bool,
) -> Option<&'a str> {
    let parent = |id: &str| id.rsplit_once('.').map(|(parent, _)| parent.to_owned());
    let likeness = |new: &str| {
        let pairs = old.rsplit('.').zip(new.rsplit('.'));
        let ending = pairs.take_while(|(a, b)| a.replace("mod-", "") == b.replace("mod-", ""));
        (ending.count(), parent(old) == parent(new) && !has_cases(new))
    };
    let best = ids.iter().map(|id| likeness(id)).max().filter(|&best| best != (0, false))?;
    let mut likeliest = ids.iter().filter(|id| likeness(id) == best);
    likeliest.next().filter(|_| likeliest.next().is_none()).map(String::as_str)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_id_is_offered_only_if_it_stands_out() {
        let ids = ["p.test-a.sum", "p.test-b.sum", "p.test-b.m.mod-gcd"].map(str::to_owned).into();
        let of = |old| likeliest(old, &ids, |_| false);
        assert_eq!(of("old.test-a.sum"), Some("p.test-a.sum"));
        assert_eq!(of("p.lib.gcd"), Some("p.test-b.m.mod-gcd"));
        assert_eq!(of("p.test-a.total"), Some("p.test-a.sum"));
        assert_eq!([of("p.test-c.sum"), of("p.lib.other")], [None; 2]);
        assert_eq!(likeliest("p.test-a.total", &ids, |_| true), None);
    }
}
