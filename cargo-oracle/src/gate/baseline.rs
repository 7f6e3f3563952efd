//! What the tree is held to: a configuration and a lock, its own or those of a base revision.

use std::path::PathBuf;

use super::directive::DirectiveFile;
use super::lock::{Lock, LockedSuite};
use super::selection::{laid_over, names_targets};
use super::systems::Elsewhere;
use crate::cargo::{self, Scope, Selection, Workspace};
use crate::error::{Error, Result};
use crate::project::config::Config;
use crate::project::git::Git;
use crate::project::toml_file::TomlFile;
use crate::report::Report;
use crate::system::file_filter::FileFilter;

pub struct Baseline {
    pub workspace: Workspace,
    pub config: Config,
    pub lock: Option<Lock>,
    pub(super) elsewhere: Elsewhere,
    pub directive: Option<DirectiveFile>,
    /// The commit that was given as the base.
    pub base: Option<String>,
    /// The tree's own lock is new since the base, and a person has approved it.
    pub is_approved: bool,
    /// The tree's own, whichever governs.
    pub own_config: Config,
    /// The hash of the tree's own lock.
    pub own_lock: Option<String>,
    pub filter: Option<String>,
    /// The folders of the packages that come from a path.
    pub local_packages: Vec<PathBuf>,
    /// The flags alone, without the configuration.
    asked: Selection,
}

impl Baseline {
    pub fn read(selection: &Selection, filter: Option<String>) -> Result<Self> {
        let workspace = Workspace::open(selection)?;
        let root = &workspace.root;
        let (config, lock) = (Config::load(root)?.unwrap_or_default(), Lock::load(root)?);
        Ok(Self {
            own_config: config.clone(),
            own_lock: lock.as_ref().map(Lock::hash),
            directive: DirectiveFile::load(root)?,
            elsewhere: Elsewhere::default(),
            base: None,
            is_approved: false,
            local_packages: Vec::new(),
            asked: selection.clone(),
            workspace,
            config,
            lock,
            filter,
        })
    }

    /// The tree's own still govern if its lock is new, and among the `approved`.
    pub fn take_from(
        &mut self,
        revision: &str,
        approved: &[String],
        report: &mut Report,
    ) -> Result<()> {
        let root = self.workspace.root.clone();
        let (git, commit) = match Git::new(&root).and_then(|git| Ok((git, git.commit(revision)?))) {
            Ok(found) => found,
            Err(Error::Usage(why)) => {
                report
                    .unknown(format!("there is no base to take the lock from: {why}"), "fetch it");
                self.lock = None;
                return Ok(());
            }
            Err(error) => return Err(error),
        };
        let (config, lock) = (at::<Config>(git, &commit), at::<Lock>(git, &commit));
        self.base = Some(commit);
        let is_new = !matches!(&lock, Ok(Some(lock)) if Some(lock.hash()) == self.own_lock);
        let mut hashes = approved.iter().flat_map(|list| list.split([',', ' ', '\n', '\r']));
        self.is_approved = is_new && hashes.any(|hash| Some(hash) == self.own_lock.as_deref());
        if self.is_approved {
            return Ok(());
        }
        (self.config, self.lock) = (config?.unwrap_or_default(), lock?);
        if self.lock.is_none() {
            report.unknown(
                format!("`{revision}` has no oracle.lock, so it has no approved tests to compare with"),
                match &self.own_lock {
                    Some(hash) => format!("to adopt this tree's lock, have a person pass `--approved {hash}`"),
                    None => "run `cargo oracle approve`, and pass the hash that it prints as `--approved`".into(),
                },
            );
        }
        Ok(())
    }

    /// Lays the command line's choice of packages, targets and features over the configuration's.
    pub fn select(&mut self) -> Result<()> {
        let mut selection = laid_over(&self.asked, &self.config.gate);
        // So that the verdict does not depend on the folder that it is asked for in.
        selection.manifest_path = Some(self.workspace.root.join("Cargo.toml"));
        self.workspace = self.workspace.select(selection)?;
        self.local_packages =
            self.workspace.path_packages()?.into_iter().map(cargo::package_root).collect();
        let elsewhere = self.lock.as_ref().map(|lock| Elsewhere::of(lock, &self.workspace.root));
        self.elsewhere = elsewhere.transpose()?.unwrap_or_default();
        Ok(())
    }

    /// Without the items that only other systems have.
    pub fn locked(&self, id: &str) -> Option<&LockedSuite> {
        self.elsewhere.trimmed.get(id).or(self.lock.as_ref()?.suites.get(id))
    }

    pub fn scope(&self) -> Scope {
        let (gate, root) = (&self.config.gate, &self.workspace.root);
        let rooted_files = gate.files.iter().flat_map(|it| FileFilter::rooted(it, root)).collect();
        Scope { mutate: gate.mutate.clone(), rooted_files, ..Scope::default() }
    }

    /// Whether the command line may be why the suite with this id was not found.
    pub fn leaves_out(&self, id: &str) -> bool {
        self.filter.as_ref().is_some_and(|filter| !id.contains(filter))
            || self.leaves_out_tests_of(id.split('.').next().unwrap_or_default())
    }

    pub fn leaves_out_tests_of(&self, package: &str) -> bool {
        let asked = &self.asked;
        let is_member = self.workspace.packages.iter().any(|it| *it.name == package);
        let is_selected = self.workspace.selected().iter().any(|it| *it.name == package);
        let names_packages = !asked.package.is_empty() || !asked.exclude.is_empty();
        (names_packages && is_member && !is_selected) || names_targets(asked)
    }
}

fn at<T: TomlFile>(git: Git, commit: &str) -> Result<Option<T>> {
    let read = |bytes| {
        T::from_bytes(bytes)
            .map_err(|why| Error::Usage(format!("{} at {commit:.12}: {why}", T::NAME)))
    };
    git.file_at(commit, T::NAME)?.map(read).transpose()
}
