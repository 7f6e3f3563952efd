//! The old version's files, in a folder of ours. The work tree, the index and the stash are not
//! touched.

use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::Package;

use super::lfs::{self, Pointer};
use super::version::Origin;
use crate::cargo::{package_root, read_manifest};
use crate::error::{Error, Result};
use crate::project::git::{Git, SUBMODULE, is_checked_out};
use crate::system::paths::slashed;
use crate::system::platform::resolve_links;

const UPDATE_SUBMODULES: &str = "run `git submodule update --init --recursive`";

pub struct Checkout {
    /// The word of the command line that chooses it again.
    pub argument: String,
    /// Where its files are now, and where they are as they were.
    pub top: PathBuf,
    pub folder: PathBuf,
    /// Each package's name and folder.
    packages: Vec<(String, PathBuf)>,
    /// The version, if it is a release.
    release: Option<String>,
    gaps: Vec<Gap>,
}

/// A file or folder that a checkout lacks.
struct Gap {
    /// From the top.
    path: PathBuf,
    /// The cause and the cure.
    why: String,
}

impl Checkout {
    /// Files that are there from an earlier run are kept, so that cargo need not build them again.
    pub fn of(commit: &str, workspace_root: &Path, parent: &Path) -> Result<Self> {
        let top = Git::new(workspace_root)?.top()?;
        let (folder, stamp) = (parent.join("old"), parent.join("old.json"));
        let (mut parts, mut gaps) = (vec![(PathBuf::new(), commit.to_owned())], Vec::new());
        let manifests = explore(&top, &mut parts, &mut gaps)?;
        let manifests: Vec<_> = manifests.iter().map(|file| folder.join(file)).collect();
        let commits: String = parts.iter().map(|part| &*part.1).collect();
        let known = serde_json::from_slice(&fs::read(&stamp).unwrap_or_default());
        let pointers = match known.ok().filter(|it: &(String, Vec<Pointer>)| it.0 == commits) {
            Some((_, pointers)) => pointers,
            None => {
                let _ = (fs::remove_file(&stamp), fs::remove_dir_all(&folder));
                write_files(&top, &parts, &folder, &parent.join("old-index"))?;
                let pointers = lfs::pointers(&folder);
                let text = serde_json::to_vec(&(&commits, &pointers)).unwrap_or_default();
                fs::write(&stamp, text).map_err(Error::io("write", &stamp))?;
                pointers
            }
        };
        let part_of = |it: &Pointer| parts.iter().rposition(|part| it.path.starts_with(&part.0));
        for (number, (place, commit)) in parts.iter().enumerate().filter(|_| !pointers.is_empty()) {
            let store = lfs::store(Git::new(&top.join(place))?)?;
            let there = if number > 0 { format!(" in {}", slashed(place)) } else { String::new() };
            for pointer in pointers.iter().filter(|it| part_of(it) == Some(number)) {
                if !pointer.fill(&store, &top, &folder)? {
                    let why = format!(
                        "{} is in Git LFS, and this clone lacks its old data; run `git lfs fetch origin {commit}`{there}",
                        slashed(&pointer.path)
                    );
                    gaps.push(Gap { path: pointer.path.clone(), why });
                }
            }
        }
        let package = |path: &PathBuf| {
            let name = read_manifest(path).ok()?.get("package")?.get("name")?.as_str()?.to_owned();
            Some((name, path.parent()?.to_owned()))
        };
        let packages = manifests.iter().filter_map(package).collect();
        Ok(Self { argument: format!("{commit:.12}"), top, folder, packages, release: None, gaps })
    }

    /// Of a package's release, whose files are in `folder`.
    pub fn of_release(package: &Package, version: &str, folder: PathBuf) -> Self {
        Self {
            argument: format!("--published={version}"),
            top: package_root(package),
            packages: vec![(package.name.to_string(), folder.clone())],
            folder,
            release: Some(version.to_owned()),
            gaps: Vec::new(),
        }
    }

    /// Why it does not build and what to do, given what the build `said`.
    pub fn failure(&self, said: &str) -> String {
        if let Some(version) = &self.release {
            return format!(
                "the library does not build as it was released in {version}; choose a release that does, \
                 with `--published=VERSION`\n{said}"
            );
        }
        let text = said.replace(&*self.folder.to_string_lossy(), "");
        let ignored = self.ignored();
        let named = self.gaps.iter().chain(&ignored).filter(|it| names(&text, &it.path));
        let mut causes: Vec<_> = named.map(|it| it.why.clone()).collect();
        if causes.is_empty() {
            // A build script need not name what it misses.
            causes.push("compare with a revision that does".into());
            causes.extend(self.gaps.first().map(|it| format!("it may be because {}", it.why)));
        }
        let causes = causes.join("\n");
        format!("the library does not build as it was at {}; {causes}\n{said}", self.argument)
    }

    /// What git ignores in the work tree. To borrow such a file would be to hide any change to it.
    fn ignored(&self) -> Vec<Gap> {
        let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        let names = Git::new(&self.top).and_then(|git| git.list(&list)).unwrap_or_default();
        let gap = |name: String| {
            let (path, old) = (PathBuf::from(&name), self.folder.join(&name));
            let is_output =
                path.ends_with("target") || self.folder.starts_with(self.top.join(&name));
            let why = format!(
                "git ignores {name}, so no revision has it; commit it with `git add --force` and compare \
                 with that commit, or put it as it was at {}",
                old.display()
            );
            (!is_output && !old.exists()).then_some(Gap { path, why })
        };
        names.into_iter().filter_map(gap).collect()
    }

    /// Where a package was, by its name or else by its place.
    pub fn package(&self, name: &str, root: &Path) -> Option<Origin> {
        let root = resolve_links(root).ok()?;
        let place = root.strip_prefix(&self.top).ok().map(|place| self.folder.join(place));
        let likeness = |old: &&(String, PathBuf)| (old.0 == name, Some(&old.1) == place.as_ref());
        let found =
            self.packages.iter().max_by_key(likeness).filter(|old| likeness(old) != (false, false));
        let (name, root) = found?.clone();
        let is_top = |it: &&Path| {
            read_manifest(&it.join("Cargo.toml")).is_ok_and(|it| it.contains_key("workspace"))
        };
        let top = root.ancestors().take_while(|it| it.starts_with(&self.folder)).find(is_top);
        Some(Origin { name, top: top.unwrap_or(&root).to_owned(), root })
    }
}

/// Adds the cure to a failure that comes of a submodule which is not checked out.
pub fn blame_submodules(error: Error, folder: &Path) -> Error {
    let explained = |said: String| {
        let top = Git::new(folder).and_then(Git::top).unwrap_or_default();
        let entries = Git::new(&top).and_then(|git| git.list(&["ls-files", "--stage", "-z"]));
        let entries = entries.unwrap_or_default();
        let submodules = entries.iter().filter(|it| it.starts_with(SUBMODULE));
        let is_missed = |it: &&str| !is_checked_out(&top.join(it)) && names(&said, Path::new(it));
        match submodules.filter_map(|it| Some(it.split_once('\t')?.1)).find(is_missed) {
            Some(path) if !said.contains(UPDATE_SUBMODULES) => {
                format!("the submodule {path} is not checked out; {UPDATE_SUBMODULES}\n{said}")
            }
            _ => said,
        }
    };
    match error {
        Error::Build(said) => Error::Build(explained(said)),
        Error::Usage(said) => Error::Usage(explained(said)),
        other => other,
    }
}

/// Whether a message has the last part of this path in it.
fn names(message: &str, path: &Path) -> bool {
    let mut words = message.split(['/', '\\', '`', '"', '\'', ':', '\n']);
    words.any(|it| path.file_name().is_some_and(|name| name == it))
}

fn write_files(top: &Path, parts: &[(PathBuf, String)], folder: &Path, index: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
    for (place, commit) in parts {
        let _ = fs::remove_file(index);
        let (repository, prefix) = (top.join(place), folder.join(place).join(""));
        let git = Git::new(&repository)?.with_index(index);
        git.run(&["read-tree", "--no-sparse-checkout", commit])?;
        let prefix = format!("--prefix={}", slashed(&prefix));
        let settings = lfs::NO_FILTER.into_iter().flat_map(|it| ["-c", it]);
        git.run(&Vec::from_iter(settings.chain(["checkout-index", "--all", &prefix])))?;
    }
    Ok(())
}

/// Adds the place and commit of each submodule to `parts`, and gives the manifests in all of them.
fn explore(
    top: &Path,
    parts: &mut Vec<(PathBuf, String)>,
    gaps: &mut Vec<Gap>,
) -> Result<Vec<PathBuf>> {
    let mut manifests = Vec::new();
    for number in 0.. {
        let Some((place, commit)) = parts.get(number).cloned() else { break };
        for entry in Git::new(&top.join(&place))?.list(&["ls-tree", "-r", "-z", &commit])? {
            let (fields, name) = entry.split_once('\t').unwrap_or_default();
            let (path, now) = (place.join(name), top.join(&place).join(name));
            if path.ends_with("Cargo.toml") {
                manifests.push(path);
            } else if fields.starts_with(SUBMODULE) {
                let (shown, then) = (slashed(&path), fields.rsplit(' ').next().unwrap_or_default());
                let why = if !is_checked_out(&now) {
                    format!(
                        "the submodule {shown} is not checked out; {UPDATE_SUBMODULES}, or if it has \
                         been removed, compare with a later revision"
                    )
                } else if Git::new(&now)?.commit(then).is_err() {
                    format!(
                        "the submodule {shown} lacks its old commit; run `git fetch origin {then}` in it"
                    )
                } else {
                    parts.push((path, then.to_owned()));
                    continue;
                };
                // Its packages would pass for new. If other files are needed, the build says so.
                if has_a_package(&now) {
                    return Err(Error::Usage(why));
                }
                gaps.push(Gap { path, why });
            }
        }
    }
    Ok(manifests)
}

fn has_a_package(folder: &Path) -> bool {
    !crate::system::walk::walk(folder, &|path| path.ends_with("Cargo.toml")).is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::git::script;

    #[test]
    fn a_submodule_is_checked_out_as_it_was() {
        let [top, parent] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let (top, sub) = (top.path(), top.path().join("sub"));
        fs::create_dir(&sub).unwrap();
        fs::write(sub.join("Cargo.toml"), "package.name = 'then'").unwrap();
        script(&sub, &["init", "add .", "commit -m a"]);
        script(top, &["init", "add .", "commit -m a"]);
        fs::write(sub.join("Cargo.toml"), "package.name = 'now'").unwrap();
        script(&sub, &["commit -a -m b"]);
        let checkout = Checkout::of("HEAD", top, parent.path()).unwrap();
        assert_eq!(checkout.package("now", &sub).unwrap().name, "then");

        fs::remove_dir_all(sub.join(".git")).unwrap();
        script(&sub, &["init"]);
        let error = Checkout::of("HEAD", top, parent.path()).err().unwrap();
        assert!(error.to_string().starts_with("the submodule sub lacks its old commit"), "{error}");
    }
}
