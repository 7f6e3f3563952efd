//! The files that a commit will hold, which need not be those of the working tree.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::Gatekeeper;
use crate::build::{self, Dependencies, Error, Result, Selection, Workspace};
use crate::config;
use crate::files::{self, Files};
use crate::gate::directive;
use crate::gate::lock::Lock;
use crate::git::Git;
use crate::report::Report;
use crate::toml_file::TomlFile;
use crate::tree::{self, Tree, is_saved_case};

/// Each list has paths from the top of the repository.
pub struct Staged {
    top: PathBuf,
    /// `git commit -a` and `git commit PATH` use an index of their own.
    index: Option<PathBuf>,
    changed: Vec<String>,
    /// The working tree has something else here.
    unstaged: Vec<String>,
    /// A build might use them, and the commit won't have them.
    untracked: Vec<String>,
}

impl Staged {
    pub fn read(root: &Path) -> Result<Self> {
        let top = Git::new(root)?.top()?;
        let index = env::var_os("GIT_INDEX_FILE").and_then(|path| std::path::absolute(path).ok());
        let mut staged =
            Self { top, index, changed: Vec::new(), unstaged: Vec::new(), untracked: Vec::new() };
        let git = staged.git()?;
        let list = |arguments: &[&str]| -> Result<Vec<String>> {
            Ok(git.run(arguments)?.split_terminator('\0').map(str::to_owned).collect())
        };
        let diff =
            ["diff", "--name-only", "-z", "--no-renames", "--no-relative", "--ignore-submodules"];
        let (changed, unstaged) = (list(&[&diff[..], &["--cached"]].concat())?, list(&diff)?);
        let mut untracked = list(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        untracked.retain(|path| {
            let is_output =
                path.ends_with("Cargo.lock") || path.split('/').any(|it| it == "target");
            tree::is_source(Path::new(path)) && !is_saved_case(path) && !is_output
        });
        (staged.changed, staged.unstaged, staged.untracked) = (changed, unstaged, untracked);
        Ok(staged)
    }

    fn git(&self) -> Result<Git<'_>> {
        let git = Git::new(&self.top)?;
        Ok(self.index.as_deref().map_or(git, |index| git.with_index(index)))
    }

    pub fn changes_no_code(&self) -> bool {
        let is = |path: &String, name: &str| Path::new(path).ends_with(name);
        let is_ours =
            |path| [directive::FILE, Lock::NAME, config::FILE].iter().any(|it| is(path, it));
        self.changed.iter().all(|path| is_ours(path) || !tree::is_source(Path::new(path)))
    }

    pub fn check(&self, gate: &Gatekeeper) -> Result<Report> {
        if self.unstaged.is_empty() && self.untracked.is_empty() {
            return gate.check(&gate.root, None);
        }
        crate::progress::say("the working tree is not what is staged, so this builds a copy");
        let manifest_path = Some(gate.root.join("Cargo.toml"));
        let workspace = Workspace::load(&Selection { manifest_path, ..Selection::default() })?;
        let mut files = Files::of(&workspace, &Tree::read(&workspace)?)?;
        for path in &self.untracked {
            files.set(&files.name(path), None);
        }
        for path in &self.unstaged {
            let bytes = self.git()?.bytes(&["cat-file", "--filters", &format!(":0:{path}")])?;
            files.set(&files.name(path), Some(bytes));
        }
        let folder = workspace.oracle_dir().join("staged");
        let _one_at_a_time = build::lock(&folder)?;
        let (copy, output) = (folder.join(files::COPY), folder.join("build"));
        if !output.exists() {
            let _no_build_meanwhile = build::lock(&workspace.oracle_dir())?;
            Dependencies::none(&workspace).with_mutated(&workspace).seed(&output);
        }
        let root = files.lay(&copy)?;
        let report = gate.check(&root, Some(&output))?;
        for path in tree::walk(&root, &|path| is_saved_case(&crate::paths::slashed(path))) {
            let name = path.strip_prefix(&root).expect("it is under the root");
            let home = workspace.root.join(name);
            if !files.has(&crate::paths::slashed(name)) {
                let parent = home.parent().expect("it is in a folder");
                let copied = fs::create_dir_all(parent).and_then(|()| fs::copy(&path, &home));
                copied.map_err(Error::io("save", &home))?;
            }
        }
        Ok(report)
    }
}
