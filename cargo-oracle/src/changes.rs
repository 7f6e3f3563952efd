//! The lines of Rust that differ from a git revision.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use crate::build::Result;
use crate::catalog::Mutant;
use crate::git::Git;
use crate::hunk::new_lines;

/// By canonical path.
pub struct Changes(BTreeMap<PathBuf, Vec<RangeInclusive<usize>>>);

impl Changes {
    /// Of the working tree, since it parted from `revision`. A file that git does not track is all new.
    pub fn since(revision: &str, root: &Path) -> Result<Self> {
        let git = Git::new(root)?;
        let commit = git.commit(revision)?;
        let base = git.run(&["merge-base", &commit, "HEAD"]).unwrap_or(commit);
        let diff = [
            "diff",
            "--no-color",
            "--no-ext-diff",
            "--no-textconv",
            "--relative",
            "--find-renames",
            base.trim(),
        ];

        let mut changes = BTreeMap::new();
        let mut add = |file: &str, lines| {
            changes.extend(root.join(file).canonicalize().map(|path| (path, lines)))
        };
        let statuses = git.run(&[&diff[..], &["--name-status", "-z"]].concat())?;
        let mut words = statuses.split_terminator('\0');
        while let Some(status) = words.next() {
            // A renamed file is given with its old name first.
            let files: Vec<_> =
                words.by_ref().take(if status.starts_with(['R', 'C']) { 2 } else { 1 }).collect();
            if let Some(file) = files.last().filter(|file| file.ends_with(".rs")) {
                let patch = git.run(
                    &[&diff[..], &["--unified=0", "--inter-hunk-context=0", "--"], &files].concat(),
                )?;
                add(file, patch.lines().filter_map(new_lines).collect());
            }
        }
        let untracked = git.run(&["ls-files", "--others", "--exclude-standard", "-z"])?;
        for file in untracked.split_terminator('\0').filter(|file| file.ends_with(".rs")) {
            add(file, vec![1..=usize::MAX]);
        }
        Ok(Self(changes))
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }

    /// Where each changed stretch of a library's code starts that none of `mutants` is in.
    pub fn without(&self, mutants: &[Mutant], root: &Path) -> Vec<String> {
        let root = root.canonicalize().unwrap_or_default();
        let mut places = Vec::new();
        for (path, stretches) in &self.0 {
            let shown = path.strip_prefix(&root).unwrap_or(path);
            let is_here = |mutant: &&Mutant| {
                mutant.path.file_name() == path.file_name()
                    && mutant.path.canonicalize().is_ok_and(|it| it == *path)
            };
            let here: Vec<_> = mutants.iter().filter(is_here).collect();
            let text = std::fs::read_to_string(path).unwrap_or_default();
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
        let changed = path.canonicalize().ok().and_then(|path| self.0.get(&path));
        changed.is_some_and(|all| {
            all.iter().any(|lines| *lines.start() <= last && first <= *lines.end())
        })
    }
}
