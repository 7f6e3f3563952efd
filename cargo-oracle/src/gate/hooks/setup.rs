//! The files that `init` writes. It adds to what is there, and replaces nothing.

use std::fs;
use std::path::{Path, PathBuf};

use oracle_core::__cli::{decode_text, write_atomically};

use super::{claude, pre_commit, shell_word, workflow};
use crate::cargo::{self, Selection};
use crate::error::{BadFile, Error, Result};
use crate::project::config::{self, Config};
use crate::project::git::Git;
use crate::project::toml_file::{MAX_MEBIBYTES, TomlFile};
use crate::system::files::read_if_there;
use crate::system::paths::slashed;
use crate::system::platform::{has_bash, resolve_links};

const TEMPLATE: &str = include_str!("templates/oracle.toml");

pub struct Installer {
    root: PathBuf,
    /// Of the repository, or else the root.
    top: PathBuf,
    /// The way from the top to the root.
    inner: String,
    /// Each file, and whether it was written.
    pub done: Vec<(String, bool)>,
}

impl Installer {
    pub fn new(root: &Path, needs_git: bool) -> Result<Self> {
        let root = resolve_links(root).map_err(Error::io("find", root))?;
        let top = match Git::new(&root).and_then(Git::top) {
            Err(_) if !needs_git => root.clone(),
            top => top?,
        };
        let inner = root.strip_prefix(&top).map(slashed).unwrap_or_default();
        Ok(Self { root, top, inner, done: Vec::new() })
    }

    pub fn configuration(&mut self, selection: &Selection) -> Result<()> {
        let workflow = fs::read_to_string(self.top.join(workflow::PATH));
        if workflow.is_ok_and(|it| it.contains(workflow::FROM_THE_REGISTRY)) {
            eprintln!(
                "warning: {} installs cargo-oracle from the registry, where anyone could take that name; \
                 delete the file, and run `cargo oracle init --github`",
                workflow::PATH
            );
        }
        let is_new = Config::load(&self.root)?.is_none();
        let chosen = configuration(selection);
        if !is_new && (chosen != TEMPLATE || selection.workspace || selection.tests) {
            eprintln!(
                "warning: oracle.toml is kept as it is, so choose packages, targets and features under its `[gate]`"
            );
        }
        self.put(&self.root.join(config::FILE), is_new.then_some(chosen))
    }

    pub fn claude_hook(&mut self) -> Result<()> {
        let has_bash = has_bash();
        let path = self.top.join(claude::settings(has_bash));
        let new = read_if_there(&path, MAX_MEBIBYTES).and_then(|old| {
            claude::installed(
                &decode_text(&old.unwrap_or_default())?,
                &self.call("claude"),
                has_bash,
            )
        });
        let new = new.map_err(|why| match why {
            BadFile::Io(error) => Error::io("read", &path)(error),
            why => Error::Usage(format!("{}; it is left as it was", why.at(&path))),
        });
        self.put(&path, new?)
    }

    /// The text of the workflow, unless there is one already. `diff` is what that job compares.
    pub fn draft_workflow(
        &self,
        source: Option<&str>,
        shards: u64,
        diff: Option<&Selection>,
    ) -> Result<Option<String>> {
        let path = self.top.join(workflow::PATH);
        if path.exists() {
            if diff.is_some()
                && !fs::read_to_string(path).is_ok_and(|it| it.contains("oracle diff"))
            {
                eprintln!(
                    "warning: {} is kept as it is, with no job for `diff`; delete it, and run this again",
                    workflow::PATH
                );
            }
            return Ok(None);
        }
        let installer = workflow::installer(source, &cargo::this_program()?.0)?;
        let folder = if self.inner.is_empty() { "." } else { &self.inner };
        let has_submodules = self.top.join(".gitmodules").exists();
        Ok(Some(workflow::text(&installer, folder, shards, has_submodules, diff)))
    }

    pub fn workflow(&mut self, draft: Option<String>) -> Result<()> {
        self.put(&self.top.join(workflow::PATH), draft)
    }

    pub fn git_hook(&mut self) -> Result<()> {
        let (path, is_written) = pre_commit::install(&self.top, &self.call("git"))?;
        self.note(&path, is_written);
        Ok(())
    }

    /// Not `cargo oracle`, which an alias in the tree's own cargo settings could stand in for.
    fn call(&self, hook: &str) -> String {
        let manifest = shell_word(&format!("{}/Cargo.toml", self.inner));
        match &*self.inner {
            "" => format!("cargo-oracle hook {hook}"),
            _ => format!("cargo-oracle hook {hook} --manifest-path {manifest}"),
        }
    }

    fn put(&mut self, path: &Path, text: Option<String>) -> Result<()> {
        if let Some(text) = &text {
            let real = resolve_links(path).unwrap_or(path.to_owned());
            write_atomically(&real, text).map_err(Error::io("write", path))?;
        }
        self.note(path, text.is_some());
        Ok(())
    }

    fn note(&mut self, path: &Path, is_written: bool) {
        self.done.push((slashed(path.strip_prefix(&self.top).unwrap_or(path)), is_written));
    }
}

/// The template, with the packages, targets and features that the command line chose.
fn configuration(selection: &Selection) -> String {
    let mut chosen = String::new();
    // As in cargo, `--workspace` and `--tests` take in what the narrower flags name.
    let packages = if selection.workspace { &Vec::new() } else { &selection.package };
    for (key, names) in [("packages", packages), ("features", &selection.features)] {
        if !names.is_empty() {
            chosen += &format!("{key} = {}\n", toml::Value::from(names.clone()));
        }
    }
    for (key, is_set) in [
        ("lib", selection.lib && !selection.tests),
        ("bins", selection.bins && !selection.tests),
        ("all-features", selection.all_features),
        ("no-default-features", selection.no_default_features),
    ] {
        chosen.extend(is_set.then(|| format!("{key} = true\n")));
    }
    TEMPLATE.replacen("# packages = ", &format!("{chosen}# packages = "), 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_template_loads_with_its_examples_switched_on() {
        let is_example = |line: &str| line.starts_with("# [") || line.contains(" = ");
        let lines = TEMPLATE
            .lines()
            .map(|line| if is_example(line) { line.trim_start_matches("# ") } else { line });
        let config = Config::from_bytes(lines.collect::<Vec<_>>().join("\n").into()).unwrap();
        assert_eq!((config.commands.len(), config.mutants.accepted.len()), (1, 1));
        assert!(Config::from_bytes(TEMPLATE.into()).unwrap().commands.is_empty());
    }
}
