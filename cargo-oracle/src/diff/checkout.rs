//! An earlier revision's files, in a folder of ours. The work tree, the index and the stash are not
//! touched.

use std::fs;
use std::path::{Path, PathBuf};

use super::version::Origin;
use crate::cargo::read_manifest;
use crate::error::{Error, Result};
use crate::project::git::{Git, SUBMODULE, is_checked_out};
use crate::system::paths::slashed;

pub struct Checkout {
    pub commit: String,
    /// The top of the repository, now and then.
    pub top: PathBuf,
    pub folder: PathBuf,
    /// Each package's name and folder.
    packages: Vec<(String, PathBuf)>,
}

impl Checkout {
    /// Files that are there from an earlier run are kept, so that cargo need not build them again.
    pub fn of(revision: &str, workspace_root: &Path, parent: &Path) -> Result<Self> {
        let git = Git::new(workspace_root)?;
        let commit = git.commit(revision)?;
        let top = git.top()?;
        let (folder, stamp) = (parent.join("old"), parent.join("old-commits"));
        let mut parts = vec![(PathBuf::new(), commit.clone())];
        let manifests = explore(&top, &mut parts)?;
        let manifests: Vec<_> = manifests.iter().map(|file| folder.join(file)).collect();
        let commits: String = parts.iter().map(|part| &*part.1).collect();
        if fs::read_to_string(&stamp).ok().as_ref() != Some(&commits) {
            let _ = (fs::remove_file(&stamp), fs::remove_dir_all(&folder));
            fs::create_dir_all(&folder).map_err(Error::io("create", &folder))?;
            let index = parent.join("old-index");
            for (place, commit) in &parts {
                let _ = fs::remove_file(&index);
                let (repository, prefix) = (top.join(place), folder.join(place).join(""));
                let git = Git::new(&repository)?.with_index(&index);
                git.run(&["read-tree", "--no-sparse-checkout", commit])?;
                git.run(&["checkout-index", "--all", &format!("--prefix={}", slashed(&prefix))])?;
            }
            fs::write(&stamp, &commits).map_err(Error::io("write", &stamp))?;
        }
        let package = |path: &PathBuf| {
            let name = read_manifest(path).ok()?.get("package")?.get("name")?.as_str()?.to_owned();
            Some((name, path.parent()?.to_owned()))
        };
        Ok(Self { commit, top, packages: manifests.iter().filter_map(package).collect(), folder })
    }

    /// Where a package was, by its name or else by its place.
    pub fn package(&self, name: &str, root: &Path) -> Option<Origin> {
        let root = root.canonicalize().ok()?;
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

/// Adds the place and commit of each submodule to `parts`, and gives the manifests in all of them.
fn explore(top: &Path, parts: &mut Vec<(PathBuf, String)>) -> Result<Vec<PathBuf>> {
    let mut manifests = Vec::new();
    for number in 0.. {
        let Some((place, commit)) = parts.get(number).cloned() else { break };
        for entry in Git::new(&top.join(&place))?.list(&["ls-tree", "-r", "-z", &commit])? {
            let (fields, name) = entry.split_once('\t').unwrap_or_default();
            let (path, now) = (place.join(name), top.join(&place).join(name));
            if path.ends_with("Cargo.toml") {
                manifests.push(path);
            } else if fields.starts_with(SUBMODULE) && is_checked_out(&now) {
                match Git::new(&now)?.commit(fields.rsplit(' ').next().unwrap_or_default()) {
                    Ok(commit) => parts.push((path, commit)),
                    // Its packages would pass for new. If other files are needed, the build says so.
                    Err(Error::Usage(why)) if has_a_package(&now) => {
                        return Err(Error::Usage(format!("in {}, {why}", path.display())));
                    }
                    Err(Error::Usage(_)) => {}
                    Err(error) => return Err(error),
                }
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
        assert!(error.to_string().starts_with("in sub, git knows no revision"), "{error}");
    }
}
