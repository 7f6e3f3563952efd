//! Asking git, without changing what it holds.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::error::{Error, Result};
use crate::system::platform::resolve_links;
use crate::system::process::tool::{ToolOutput, run_tool};

/// The mode that git gives one.
pub const SUBMODULE: &str = "160000";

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

    /// The items of an answer that was asked for with `-z`.
    pub fn list(&self, arguments: &[&str]) -> Result<Vec<String>> {
        Ok(self.run(arguments)?.split_terminator('\0').map(str::to_owned).collect())
    }

    pub fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        self.output(arguments).map(|output| output.stdout)
    }

    fn output(&self, arguments: &[&str]) -> Result<ToolOutput> {
        let mut command = Command::new("git");
        leave_the_hook(&mut command).current_dir(self.folder).env("LC_ALL", "C");
        command.envs(self.index.map(|index| ("GIT_INDEX_FILE", index)));
        // Git refuses these beside literal paths.
        command.envs(["GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"].map(|name| (name, "0")));
        command.args(["--no-optional-locks", "--literal-pathspecs"]);
        command.args(["-c", "core.splitIndex=false", "-c", "core.warnAmbiguousRefs=true"]);
        command.args(["-c", "core.longpaths=true"]);
        let output = run_tool(command.args(arguments))?;
        if output.success {
            Ok(output)
        } else {
            Err(Error::Usage(format!("git says: {}", output.stderr.trim())))
        }
    }

    pub fn folder(self) -> &'a Path {
        self.folder
    }

    /// The path that `rev-parse` gives for these flags.
    pub fn path(self, flags: &[&str]) -> Result<PathBuf> {
        let path = self.run(&[&["rev-parse"], flags].concat())?;
        Ok(self.folder.join(path.trim_end_matches('\n')))
    }

    /// The top folder of the work tree.
    pub fn top(self) -> Result<PathBuf> {
        self.path(&["--show-toplevel"]).map(|top| resolve_links(&top).unwrap_or(top))
    }

    /// The way from the top to this folder.
    pub fn prefix(self) -> Result<String> {
        Ok(self.run(&["rev-parse", "--show-prefix"])?.trim_end_matches('\n').to_owned())
    }

    /// Where `HEAD` parted from a commit, or else that commit.
    pub fn fork_point(self, commit: &str) -> String {
        self.run(&["merge-base", commit, "HEAD"]).as_deref().map_or(commit, str::trim).to_owned()
    }

    /// A file as a commit has it, by its path from this folder.
    pub fn file_at(&self, commit: &str, path: &str) -> Result<Option<Vec<u8>>> {
        if self.run(&["ls-tree", commit, "--", path])?.is_empty() {
            return Ok(None);
        }
        self.bytes(&["cat-file", "blob", &format!("{commit}:./{path}")]).map(Some)
    }

    pub fn commit(&self, revision: &str) -> Result<String> {
        let commit = format!("{revision}^{{commit}}");
        match self.output(&["rev-parse", "--verify", "--end-of-options", &commit]) {
            // Git takes the tag, so whoever can push one could choose the base.
            Ok(output) if output.stderr.contains("is ambiguous") => Err(Error::Usage(format!(
                "`{revision}` names two things in git; write it in full, from `refs/`"
            ))),
            Ok(output) => Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned()),
            Err(Error::Usage(_)) => Err(Error::Usage(format!(
                "git knows no revision `{revision}`; a shallow clone may need to fetch it"
            ))),
            Err(other) => Err(other),
        }
    }
}

/// In the folder of a submodule that is not, git would answer for the repository around it.
pub fn is_checked_out(submodule: &Path) -> bool {
    submodule.join(".git").exists()
}

/// A hook has these set for the commit that is being made.
pub fn leave_the_hook(command: &mut Command) -> &mut Command {
    let names = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR"];
    names.into_iter().fold(command, Command::env_remove)
}

/// Runs git in a folder, with none of the user's settings.
#[cfg(test)]
pub fn script(folder: &Path, lines: &[&str]) {
    for line in lines {
        let mut command = Command::new("git");
        leave_the_hook(&mut command).current_dir(folder);
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        command.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]);
        let output = command.args(line.split(' ')).output().unwrap();
        assert!(output.status.success(), "{line}: {output:?}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_is_a_branch_and_a_tag_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        script(folder.path(), &["init", "commit --allow-empty -m a", "branch base"]);
        let git = Git::new(folder.path()).unwrap();
        assert!(git.commit("base").is_ok());
        script(folder.path(), &["tag base", "config core.warnAmbiguousRefs false"]);
        assert!(git.commit("base").unwrap_err().to_string().contains("two things"));
        assert!(git.commit("refs/heads/base").is_ok());
    }
}
