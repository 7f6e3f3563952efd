//! The files that a commit will hold, which need not be those of the working tree.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::HookCheck;
use crate::cargo::{self, Dependencies, Rustflags, Selection, Workspace};
use crate::error::{Error, Result};
use crate::gate::directive::DirectiveFile;
use crate::gate::lock::Lock;
use crate::project::changes::differences;
use crate::project::config;
use crate::project::git::Git;
use crate::project::snapshot::{self, Snapshot};
use crate::project::toml_file::TomlFile;
use crate::project::tree::{self, Tree, is_saved_case};
use crate::report::Report;
use crate::system::files::temporary_folder;
use crate::system::paths::slashed;
use crate::system::walk::walk;

/// Each path is from the top of the repository.
pub struct Staged {
    top: PathBuf,
    changed: Vec<String>,
    /// What the commit has, if anything, where a build of the working tree would use something else.
    unlike: BTreeMap<String, Option<Vec<u8>>>,
}

impl Staged {
    pub fn read(root: &Path) -> Result<Self> {
        let top = Git::new(root)?.top()?;
        // `git commit -a` and `git commit PATH` use an index of their own.
        let index = env::var_os("GIT_INDEX_FILE").and_then(|path| std::path::absolute(path).ok());
        let git = Git::new(&top)?;
        let git = index.as_deref().map_or(git, |index| git.with_index(index));
        let diff = ["diff", "--cached", "--name-only", "-z", "--no-renames"];
        let changed = git.list(&[&diff[..], &["--ignore-submodules=none"]].concat())?;
        let deleted = git.list(&[&diff[..], &["--diff-filter=D"]].concat())?;

        let mut unlike = BTreeMap::new();
        for (path, staged) in differences(git, None)? {
            let name = slashed(path.strip_prefix(&top).unwrap_or(&path));
            match staged.map(|blob| blob.read()).transpose()? {
                Some(bytes) if snapshot::bytes_of(&path).is_ok_and(|now| now == bytes) => {}
                None if !is_used(&name) => {}
                staged => drop(unlike.insert(name, staged)),
            }
        }
        // As after `git rm --cached`, and whatever kind of file it is.
        let is_left = |name: &String| top.join(name).is_file() && !name.ends_with("Cargo.lock");
        unlike.extend(deleted.into_iter().filter(is_left).map(|name| (name, None)));
        Ok(Self { top, changed, unlike })
    }

    pub fn changes_no_code(&self) -> bool {
        let is = |path: &String, name: &str| Path::new(path).ends_with(name);
        let is_ours =
            |path| [DirectiveFile::NAME, Lock::NAME, config::FILE].iter().any(|it| is(path, it));
        let is_code = |path| tree::is_source(Path::new(path)) || self.top.join(path).is_dir();
        self.changed.iter().all(|path| is_ours(path) || !is_code(path))
    }

    pub fn check(&self, gate: &HookCheck) -> Result<Report> {
        if self.unlike.is_empty() {
            return gate.check(&gate.root, None);
        }
        crate::system::progress::say(
            "the working tree is not what is staged, so this builds a copy",
        );
        let manifest_path = Some(gate.root.join("Cargo.toml"));
        let workspace = Workspace::open(&Selection { manifest_path, ..Selection::default() })?;
        let mut files = Snapshot::of(&workspace, &Tree::read(&workspace)?)?;
        for (path, staged) in &self.unlike {
            files.set(&files.name(path), staged.clone());
        }
        let folder = workspace.oracle_dir().join("staged");
        let _one_at_a_time = cargo::lock(&folder)?;
        let output = folder.join("build");
        if !output.exists() {
            let _no_build_meanwhile = cargo::lock(&workspace.oracle_dir())?;
            Dependencies::none(&workspace).with_mutated(&workspace).seed(&output);
        }
        // Under `target/`, cargo would also read the working tree's settings.
        let has_own_settings = self.unlike.keys().any(|it| it.split('/').any(|it| it == ".cargo"));
        let apart = has_own_settings.then(temporary_folder).transpose()?;
        let (parent, rustflags) = match &apart {
            Some(apart) => (apart.path(), Rustflags::default()),
            None => (&*folder, Rustflags::of(&workspace)?),
        };
        let root = files.lay(&parent.join(snapshot::COPY))?;
        let report = gate.check(&root, Some((&output, &rustflags)))?;
        for path in walk(&root, &|path| is_saved_case(&slashed(path))) {
            let name = path.strip_prefix(&root).expect("it is under the root");
            let home = workspace.root.join(name);
            if !files.has(&slashed(name)) {
                let parent = home.parent().expect("it is in a folder");
                let copied = fs::create_dir_all(parent).and_then(|()| fs::copy(&path, &home));
                copied.map_err(Error::io("save", &home))?;
            }
        }
        Ok(report)
    }
}

/// Whether a build might use a file that git does not track.
fn is_used(path: &str) -> bool {
    let is_output = path.ends_with("Cargo.lock") || path.split('/').any(|it| it == "target");
    tree::is_source(Path::new(path)) && !is_saved_case(path) && !is_output
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::git::script;

    #[test]
    fn each_file_that_the_commit_has_otherwise_is_noticed() {
        let folder = tempfile::tempdir().unwrap();
        let (top, sub) = (folder.path(), folder.path().join("sub"));
        fs::create_dir(&sub).unwrap();
        let write = |names: &[&str], text| {
            names.iter().for_each(|name| fs::write(top.join(name), text).unwrap())
        };
        write(&["assumed.rs", "data.txt", "same.rs", "sub/a.rs"], "old");
        script(&sub, &["init", "add .", "commit -m a"]);
        script(top, &["init", "add .", "commit -m a"]);
        script(top, &["update-index --assume-unchanged assumed.rs same.rs"]);
        assert!(Staged::read(top).unwrap().unlike.is_empty());

        write(&["assumed.rs", "intended.rs", "notes.txt", "sub/a.rs"], "new");
        script(top, &["add -N intended.rs", "rm --cached data.txt"]);
        let old = Some(b"old".to_vec());
        let expected =
            [("assumed.rs", &old), ("data.txt", &None), ("intended.rs", &None), ("sub/a.rs", &old)];
        let expected = expected.map(|(name, bytes)| (name.to_owned(), bytes.clone()));
        assert_eq!(Staged::read(top).unwrap().unlike, expected.into());
    }
}
