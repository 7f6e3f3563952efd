//! The files of the working tree, and a hash of them that is the same on every machine.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::build::{Error, Result, Workspace};
use crate::digest::seal;
use crate::git::Git;
use crate::paths::slashed;

/// Where findings are saved, in a package's root.
pub const CASES: &str = "oracle-cases";

pub struct Tree {
    /// The top of the repository, or else the workspace root.
    pub top: PathBuf,
    /// The hash of each file that git tracks or would add, by its path from the top.
    pub files: BTreeMap<String, String>,
}

impl Tree {
    pub fn read(workspace: &Workspace) -> Result<Self> {
        let (top, paths) = match listed_by_git(&workspace.root)? {
            Some(listed) => listed,
            None => (workspace.root.clone(), walk(&workspace.root, &|_| true)),
        };
        let output = workspace.target_dir.canonicalize().unwrap_or(workspace.target_dir.clone());
        let mut files = BTreeMap::new();
        for path in
            paths.iter().filter(|path| top.starts_with(&output) || !path.starts_with(&output))
        {
            let shown = slashed(path.strip_prefix(&top).unwrap_or(path));
            files.extend(hash_file(path)?.map(|hash| (shown, hash)));
        }
        Ok(Self { top, files })
    }

    pub fn hash(&self) -> String {
        seal(self.files.iter().flat_map(|(path, hash)| [path, hash]))
    }

    /// Without the saved cases, which a run, or another shard of it, may add to as it goes.
    pub fn hash_of_sources(&self) -> String {
        let sources = self.files.iter().filter(|(path, _)| !is_saved_case(path));
        seal(sources.flat_map(|(path, hash)| [path, hash]))
    }
}

pub fn is_saved_case(path: &str) -> bool {
    path.split('/').any(|part| part == CASES)
}

/// `None` outside a repository, and for a workspace that its repository ignores.
fn listed_by_git(root: &Path) -> Result<Option<(PathBuf, Vec<PathBuf>)>> {
    let top = match Git::new(root).and_then(Git::top) {
        Ok(top) => top,
        Err(Error::Interrupted) => return Err(Error::Interrupted),
        Err(_) => return Ok(None),
    };
    let listing =
        Git::new(&top)?.run(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
    let mut paths = Vec::new();
    for path in listing.split_terminator('\0').map(|file| top.join(file)) {
        // A submodule, or a repository inside this one.
        if path.is_dir() && !path.is_symlink() {
            paths.extend(walk(&path, &|_| true));
        } else {
            paths.push(path);
        }
    }
    let manifest = root.canonicalize().unwrap_or_default().join("Cargo.toml");
    Ok(paths.contains(&manifest).then_some((top, paths)))
}

/// The files under a folder, but for those of git, npm and build tools.
pub fn walk(folder: &Path, is_wanted: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
    let (mut files, mut unread) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = unread.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let (path, name) = (entry.path(), entry.file_name());
            if name == ".git" || name == "node_modules" || name == "__pycache__" {
                continue;
            } else if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                files.extend(Some(path).filter(|path| is_wanted(path)));
            } else if !is_made_by_a_tool(&path) {
                unread.push(path);
            }
        }
    }
    files.sort();
    files
}

fn is_made_by_a_tool(folder: &Path) -> bool {
    let is_cargos = folder.ends_with("target") && folder.with_file_name("Cargo.toml").exists();
    is_cargos || ["CACHEDIR.TAG", "pyvenv.cfg"].iter().any(|mark| folder.join(mark).exists())
}

/// `None` if it is gone. A link counts as the file that it leads to, or else as its own text.
pub fn hash_file(path: &Path) -> Result<Option<String>> {
    if !path.is_file() {
        return Ok(fs::read_link(path).ok().map(|link| seal([slashed(&link)])));
    }
    let mut hasher = blake3::Hasher::new();
    let read = File::open(path).and_then(|file| hasher.update_reader(file).map(drop));
    read.map_err(Error::io("read", path))?;
    Ok(Some(hasher.finalize().to_hex()[..32].to_owned()))
}
