//! Asking git, without changing what it holds.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::build::{Error, Result, run_tool};

#[derive(Clone, Copy)]
pub struct Git<'a> {
    folder: &'a Path,
    index: Option<&'a Path>,
}

impl<'a> Git<'a> {
    /// Fails outside a repository.
    pub fn new(folder: &'a Path) -> Result<Self> {
        let git = Self { folder, index: None };
        git.run(&["rev-parse", "--git-dir"]).map(|_| git)
    }

    /// With an index of ours in place of the user's.
    pub fn with_index(self, index: &'a Path) -> Self {
        Self { index: Some(index), ..self }
    }

    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        self.bytes(arguments).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let mut command = Command::new("git");
        leave_the_hook(&mut command);
        command.envs(self.index.map(|index| ("GIT_INDEX_FILE", index))).current_dir(self.folder);
        command
            .args(["--no-optional-locks", "--literal-pathspecs", "-c", "core.splitIndex=false"])
            .args(arguments);
        let output = run_tool(&mut command)?;
        if output.success {
            Ok(output.stdout)
        } else {
            Err(Error::Usage(format!("git says: {}", output.stderr.trim())))
        }
    }

    /// The top folder of the work tree.
    pub fn top(self) -> Result<PathBuf> {
        Ok(self.run(&["rev-parse", "--show-toplevel"])?.trim_end_matches('\n').into())
    }

    /// A file as a commit has it, by its path from this folder.
    pub fn file_at(&self, commit: &str, path: &str) -> Result<Option<Vec<u8>>> {
        if self.run(&["ls-tree", commit, "--", path])?.is_empty() {
            return Ok(None);
        }
        self.bytes(&["cat-file", "blob", &format!("{commit}:./{path}")]).map(Some)
    }

    pub fn commit(&self, revision: &str) -> Result<String> {
        let commit = self.run(&[
            "rev-parse",
            "--verify",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ]);
        commit.map(|commit| commit.trim().to_owned()).map_err(|error| match error {
            Error::Usage(_) => Error::Usage(format!(
                "git knows no revision `{revision}`; a shallow clone may need to fetch it"
            )),
            other => other,
        })
    }
}

/// A hook has these set for the commit that is being made.
pub fn leave_the_hook(command: &mut Command) -> &mut Command {
    let names = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR"];
    names.into_iter().fold(command, Command::env_remove)
}
