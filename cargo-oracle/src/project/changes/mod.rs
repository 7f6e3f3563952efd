//! The lines of Rust that differ from a git revision.

mod differences;

use std::collections::BTreeMap;
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::git::Git;
use crate::error::{Error, Result};
use crate::rewrite::catalog::Mutant;
use crate::system::platform::resolve_links;

pub use differences::differences;

/// By canonical path.
pub struct Changes(BTreeMap<PathBuf, Vec<RangeInclusive<usize>>>);

impl Changes {
    /// Of the working tree, since it parted from `revision`. A file that git does not track is all new.
    pub fn since(revision: &str, root: &Path) -> Result<Self> {
        // From the top, since a member or a module may lie outside the workspace's root.
        let top = Git::new(root)?.top()?;
        let git = Git::new(&top)?;
        let base = git.fork_point(&git.commit(revision)?);
        let mut changes = BTreeMap::new();
        for (path, earlier) in differences(git, Some(&base))? {
            if path.extension().is_some_and(|it| it == "rs") && path.is_file() {
                let old = earlier.map(|blob| blob.read()).transpose()?.unwrap_or_default();
                let new = fs::read(&path).map_err(Error::io("read", &path))?;
                if old != new {
                    changes.extend(resolve_links(&path).map(|path| (path, new_lines(&old, &new))));
                }
            }
        }
        Ok(Self(changes))
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }

    /// Where each changed stretch of a library's code starts that none of `mutants` is in.
    pub fn without(&self, mutants: &[&Mutant], root: &Path) -> Vec<String> {
        let root = resolve_links(root).unwrap_or_default();
        let mut places = Vec::new();
        for (path, stretches) in &self.0 {
            let shown = path.strip_prefix(&root).unwrap_or(path);
            let is_here = |mutant: &&Mutant| {
                mutant.path.file_name() == path.file_name()
                    && resolve_links(&mutant.path).is_ok_and(|it| it == *path)
            };
            let here: Vec<_> = mutants.iter().copied().filter(is_here).collect();
            // The rest of the repository may be no part of this workspace.
            if here.is_empty() && !path.starts_with(&root) {
                continue;
            }
            let text = fs::read_to_string(path).unwrap_or_default();
            let lines: Vec<_> = text.lines().map(str::trim).collect();
            let is_code = |line: &usize| {
                lines[line - 1].contains(char::is_alphanumeric)
                    && !lines[line - 1].starts_with("//")
            };
            for stretch in stretches.iter().filter(|_| shown.iter().any(|part| part == "src")) {
                let is_mutated = here.iter().any(|mutant| {
                    *stretch.start() <= mutant.end_line && mutant.line <= *stretch.end()
                });
                let first = (*stretch.start()..=lines.len().min(*stretch.end()))
                    .find(is_code)
                    .filter(|_| !is_mutated);
                places.extend(first.map(|line| format!("{}:{line}", shown.display())));
            }
        }
        places
    }

    pub fn touch(&self, path: &Path, first: usize, last: usize) -> bool {
        let changed = resolve_links(path).ok().and_then(|path| self.0.get(&path));
        changed.is_some_and(|all| {
            all.iter().any(|lines| *lines.start() <= last && first <= *lines.end())
        })
    }
}

fn new_lines(old: &[u8], new: &[u8]) -> Vec<RangeInclusive<usize>> {
    let texts = [old, new].map(String::from_utf8_lossy);
    let [old, new] = texts.each_ref().map(|text| text.lines().collect::<Vec<_>>());
    let edits = capture_diff_slices(Algorithm::Myers, &old, &new);
    let added = edits.iter().filter(|it| matches!(it.tag(), DiffTag::Insert | DiffTag::Replace));
    added.map(|edit| edit.new_range().start + 1..=edit.new_range().end).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::git::script;

    #[test]
    fn no_setting_of_gits_hides_a_changed_line() {
        let folder = tempfile::tempdir().unwrap();
        let top = resolve_links(folder.path()).unwrap();
        let write = |name: &str, second: &str| {
            fs::create_dir_all(top.join(name).parent().unwrap()).unwrap();
            fs::write(top.join(name), format!("// {name}\n{second}\n3\n4\n")).unwrap();
        };
        let edited =
            ["outside.rs", "root/assumed.rs", "root/binary.rs", "root/skipped.rs", "root/sub/é.rs"];
        edited.iter().chain(&["root/same.rs", "root/old.rs"]).for_each(|name| write(name, "2"));
        fs::write(top.join(".gitattributes"), "binary.rs -diff").unwrap();
        script(&top.join("root/sub"), &["init", "add .", "commit -m a"]);
        script(&top, &["init", "add .", "commit -m a", "mv root/old.rs root/moved.rs"]);
        script(
            &top,
            &[
                "update-index --assume-unchanged root/assumed.rs root/same.rs",
                "update-index --skip-worktree root/skipped.rs",
                "config diff.ignoreSubmodules all",
                "worktree add .agents/other",
            ],
        );
        edited.iter().for_each(|name| write(name, "two"));
        write("root/untracked.rs", "2");

        let index = fs::read(top.join(".git/index")).unwrap();
        let changes = Changes::since("HEAD", &top.join("root")).unwrap().0;
        let mut expected = BTreeMap::from(edited.map(|name| (top.join(name), vec![2..=2])));
        expected.insert(top.join("root/untracked.rs"), vec![1..=4]);
        assert_eq!(changes, expected);
        assert!(index == fs::read(top.join(".git/index")).unwrap());
    }
}
