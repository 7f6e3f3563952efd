//! An earlier revision's files, in a folder of ours. The work tree, the index and the stash are not
//! touched.

use std::fs;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::build::{Error, Result, read_manifest};
use crate::git::Git;

/// Cargo refuses two path packages of one name and version, but tells build metadata apart.
pub const OLD_MARK: &str = "oracle-old";

pub struct Checkout {
    pub commit: String,
    /// The top of the repository, now and then.
    top: PathBuf,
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
        let git = Git::new(&top)?;
        let (folder, stamp) = (parent.join("old"), parent.join("old-commit"));
        let files = git.run(&["ls-tree", "-r", "-z", "--name-only", &commit])?;
        let manifests =
            files.split_terminator('\0').filter(|file| Path::new(file).ends_with("Cargo.toml"));
        let manifests: Vec<_> = manifests.map(|file| folder.join(file)).collect();
        if fs::read_to_string(&stamp).ok().as_ref() != Some(&commit) {
            let _ = (fs::remove_file(&stamp), fs::remove_dir_all(&folder));
            fs::create_dir_all(&folder).map_err(Error::io("create", &folder))?;
            let index = parent.join("old-index");
            let _ = fs::remove_file(&index);
            let git = git.with_index(&index);
            git.run(&["read-tree", "--no-sparse-checkout", &commit])?;
            git.run(&["checkout-index", "--all", &format!("--prefix={}/", folder.display())])?;
            manifests.iter().try_for_each(|path| mark_as_old(path))?;
            fs::write(&stamp, &commit).map_err(Error::io("write", &stamp))?;
        }
        let package = |path: &PathBuf| {
            let name = read_manifest(path).ok()?.get("package")?.get("name")?.as_str()?.to_owned();
            Some((name, path.parent()?.to_owned()))
        };
        Ok(Self { commit, top, packages: manifests.iter().filter_map(package).collect(), folder })
    }

    /// The name and folder that a package had, by its name or else by its place.
    pub fn package(&self, name: &str, root: &Path) -> Option<&(String, PathBuf)> {
        let root = root.canonicalize().ok()?;
        let place = root.strip_prefix(&self.top).ok().map(|place| self.folder.join(place));
        let likeness = |old: &&(String, PathBuf)| (old.0 == name, Some(&old.1) == place.as_ref());
        self.packages.iter().max_by_key(likeness).filter(|old| likeness(old) != (false, false))
    }
}

fn mark_as_old(path: &Path) -> Result<()> {
    // Such as a template or a fixture. Through a link, the user's own file would be written.
    let (Ok(mut manifest), false) = (read_manifest(path), path.is_symlink()) else { return Ok(()) };
    let mark = |package: &mut Table| {
        package.remove("links");
        if let Value::String(version) = package.entry("version").or_insert("0.0.0".into()) {
            *version += &format!("{}{OLD_MARK}", if version.contains('+') { '.' } else { '+' });
        }
    };
    manifest.get_mut("package").and_then(Value::as_table_mut).into_iter().for_each(mark);
    let shared = manifest.get_mut("workspace").and_then(|workspace| workspace.get_mut("package"));
    shared.and_then(Value::as_table_mut).into_iter().for_each(mark);
    fs::write(path, manifest.to_string()).map_err(Error::io("write", path))
}
