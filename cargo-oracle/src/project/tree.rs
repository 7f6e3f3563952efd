//! The files of the working tree, and a hash of them that is the same on every machine.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::git::Git;
use crate::cargo::Workspace;
use crate::error::{Error, Result};
use crate::system::digest::{hash_file, seal};
use crate::system::paths::slashed;
use crate::system::platform::resolve_links;
use crate::system::walk::walk;

/// Where findings are saved, in a package's root.
pub const CASES: &str = "oracle-cases";

pub struct Tree {
    /// The top of the repository, or else the workspace root.
    pub top: PathBuf,
    /// The hash of each file that git tracks or would add, by its path from the top.
    pub files: BTreeMap<String, String>,
    tracked: HashSet<String>,
}

impl Tree {
    pub fn read(workspace: &Workspace) -> Result<Self> {
        let (top, paths) = match listed_by_git(&workspace.root)? {
            Some(listed) => listed,
            None => (workspace.root.clone(), walk(&workspace.root, &|_| true)),
        };
        let mut outputs =
            workspace.outputs().map(|it| resolve_links(it).unwrap_or(it.into())).to_vec();
        outputs.retain(|output| !top.starts_with(output));
        let mut files = BTreeMap::new();
        for path in paths.iter().filter(|path| !outputs.iter().any(|it| path.starts_with(it))) {
            let shown = slashed(path.strip_prefix(&top).unwrap_or(path));
            files.extend(hash_file(path)?.map(|hash| (shown, hash)));
        }
        let tracked =
            Git::new(&top).and_then(|git| git.list(&["ls-files", "-z"])).unwrap_or_default();
        Ok(Self { top, files, tracked: tracked.into_iter().collect() })
    }

    /// Of the files that git does not track, only sources count. Others may be the run's own output.
    pub fn counts(&self, path: &str) -> bool {
        self.files.contains_key(path) && (self.tracked.contains(path) || is_source(Path::new(path)))
    }

    /// The first of the wanted files that is no longer as it was read.
    pub fn first_change(
        &self,
        workspace: &Workspace,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Option<&String>> {
        let now = Self::read(workspace)?.files;
        let has_changed = |path: &&String| now.get(*path) != self.files.get(*path);
        Ok(self.files.keys().filter(has_changed).find(|path| self.counts(path) && is_wanted(path)))
    }

    pub fn hash(&self) -> String {
        self.hash_of(|path| self.counts(path))
    }

    /// Without the saved cases, which a run may add to.
    pub fn hash_of_sources(&self) -> String {
        self.hash_of(|path| is_source(Path::new(path)) && !is_saved_case(path))
    }

    pub fn hash_of(&self, is_wanted: impl Fn(&str) -> bool) -> String {
        seal(
            self.files
                .iter()
                .filter(|(path, _)| is_wanted(path))
                .flat_map(|(path, hash)| [path, hash]),
        )
    }
}

pub fn is_saved_case(path: &str) -> bool {
    path.split('/').any(|part| part == CASES)
}

/// Whether a build or a suite is likely to read a file, by its path in the project.
pub fn is_source(path: &Path) -> bool {
    const EXTENSIONS: [&str; 9] = ["java", "rs", "toml", "lock", "py", "js", "mjs", "cjs", "jsonl"];
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let is_beside_code = path.iter().any(|part| part == "src" || part == "tests" || part == CASES);
    !is_hidden
        && (is_beside_code || EXTENSIONS.iter().any(|it| path.extension() == Some(it.as_ref())))
}

/// `None` outside a repository, and for a workspace that its repository ignores.
fn listed_by_git(root: &Path) -> Result<Option<(PathBuf, Vec<PathBuf>)>> {
    let top = match Git::new(root).and_then(Git::top) {
        Ok(top) => top,
        Err(Error::Interrupted) => return Err(Error::Interrupted),
        Err(_) => return Ok(None),
    };
    let listing =
        Git::new(&top)?.list(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
    let paths: Vec<_> = listing.iter().flat_map(|name| files_at(&top, name)).collect();
    let manifest = resolve_links(root).unwrap_or_default().join("Cargo.toml");
    Ok(paths.contains(&manifest).then_some((top, paths)))
}

/// What a name in a listing of git's stands for. A submodule, or a repository inside this one, has
/// one name for all its files.
pub fn files_at(top: &Path, name: &str) -> Vec<PathBuf> {
    let path = top.join(name);
    // Such as those of `.claude/worktrees`, where others are at work.
    let is_another_work_tree =
        name.starts_with('.') && name.ends_with('/') && path.join(".git").is_file();
    match path.is_dir() && !path.is_symlink() {
        true if is_another_work_tree => Vec::new(),
        true => walk(&path, &|_| true),
        false => vec![path],
    }
}
