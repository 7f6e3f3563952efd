//! The user's workspace, and the packages of it that the command line selects.

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use cargo_metadata::{Package, PackageId};
use globset::Glob;

use super::{ENGINE, Graph, Selection, Toolchain, invoke, once};
use crate::error::{Error, Result};
use crate::system::digest::digest;
use crate::system::paths::slashed;

#[derive(Clone, Debug)]
pub struct Workspace {
    pub root: PathBuf,
    pub target_dir: PathBuf,
    /// Where cargo keeps all but final outputs. It is the target folder unless it is configured.
    build_dir: PathBuf,
    /// Every member, selected or not.
    pub packages: Vec<Package>,
    pub selection: Selection,
    selected: Vec<PackageId>,
    graph: OnceLock<Graph>,
}

impl Workspace {
    /// For a command that builds.
    pub fn open(selection: &Selection) -> Result<Self> {
        Self::load(selection).inspect(|it| super::storage::enter(&it.oracle_dir()))
    }

    /// Reads the manifests. It resolves no dependencies and writes nothing.
    pub fn load(selection: &Selection) -> Result<Self> {
        let mut command = invoke::command("metadata", selection);
        // That cache is a file in the user's target folder.
        command.arg("--no-deps").env("CARGO_CACHE_RUSTC_INFO", "0");
        let metadata = invoke::metadata(&mut command).map_err(|error| match error {
            Error::Build(message) => Error::Usage(message),
            other => other,
        })?;
        let build_dir = metadata.build_directory.filter(|it| *it != metadata.target_directory);
        let target_dir = match &selection.target_dir {
            Some(folder) => path::absolute(folder).map_err(Error::io("find", folder))?,
            None => metadata.target_directory.into(),
        };
        let by_default = Self {
            root: metadata.workspace_root.into(),
            build_dir: build_dir.map_or_else(|| target_dir.clone(), Into::into),
            target_dir,
            packages: metadata.packages,
            selection: Selection::default(),
            selected: metadata.workspace_default_members.to_vec(),
            graph: OnceLock::new(),
        };
        by_default.select(selection.clone())
    }

    /// The same workspace under other flags. If they name no package, those selected now stay.
    pub fn select(&self, selection: Selection) -> Result<Self> {
        let mut selected = if selection.workspace {
            self.packages.iter().map(|package| package.id.clone()).collect()
        } else if selection.package.is_empty() {
            self.selected.clone()
        } else {
            Vec::new()
        };
        for spec in &selection.package {
            selected.extend(members_named(&self.packages, spec)?);
        }
        for spec in &selection.exclude {
            let excluded = members_named(&self.packages, spec)?;
            selected.retain(|id| !excluded.contains(id));
        }
        Ok(Self { selection, selected, graph: OnceLock::new(), ..self.clone() })
    }

    /// Its dependencies, which are resolved once. Unless it is to `keep_lock`, that brings
    /// Cargo.lock up to date.
    pub(super) fn graph(&self, keep_lock: bool) -> Result<&Graph> {
        once(&self.graph, || {
            let selection = &self.selection;
            let mut command = invoke::command("metadata", selection);
            command.args(["--filter-platform", &Toolchain::find()?.target]);
            command.args(selection.feature_flags());
            command.args(self.keep_lock_flag().filter(|_| keep_lock));
            // Cargo reads the feature flags as those of the package whose manifest it is given.
            if let ([only], None) = (self.selected().as_slice(), &selection.manifest_path) {
                command.arg("--manifest-path").arg(&only.manifest_path);
            }
            // Cargo keeps what it has learnt of rustc there, and so need not start it again.
            command.envs(invoke::OUTPUTS.map(|name| (name, self.oracle_dir())));
            invoke::metadata(&mut command).map(Graph::of)
        })
    }

    /// The members whose tests are wanted.
    pub fn selected(&self) -> Vec<&Package> {
        self.packages.iter().filter(|package| self.selected.contains(&package.id)).collect()
    }

    /// Those of them whose tests link the engine, and so can hold a suite.
    pub fn suite_holders(&self) -> Result<Vec<&Package>> {
        let (graph, mut members) = (self.graph(false)?, self.selected());
        members.retain(|member| graph.linked_by(&[member]).any(|linked| *linked.name == ENGINE));
        Ok(members)
    }

    /// The members that the tests of those link, themselves included.
    pub fn linked_to_suites(&self) -> Result<Vec<&Package>> {
        let linked = self.graph(false)?.linked_by(&self.suite_holders()?);
        Ok(linked.filter(|package| self.is_member(&package.id)).collect())
    }

    /// The packages that come from a path. Like a build, it brings Cargo.lock up to date.
    pub fn path_packages(&self) -> Result<Vec<&Package>> {
        Ok(self.graph(false)?.packages.iter().filter(|it| it.source.is_none()).collect())
    }

    pub fn is_member(&self, package: &PackageId) -> bool {
        self.packages.iter().any(|member| member.id == *package)
    }

    pub fn member(&self, name: &str) -> &Package {
        let mut members = self.packages.iter();
        members.find(|package| *package.name == name).expect("only members are tested")
    }

    /// How a report names a file.
    pub fn shown(&self, path: &Path) -> String {
        slashed(path.strip_prefix(&self.root).unwrap_or(path))
    }

    /// The folders that cargo writes to.
    pub fn outputs(&self) -> [&Path; 2] {
        [&self.target_dir, &self.build_dir]
    }

    /// Where everything that `cargo oracle` builds or keeps goes.
    pub fn oracle_dir(&self) -> PathBuf {
        self.target_dir.join("oracle")
    }

    /// Where `run` keeps the inputs of a suite that reached new code. Projects may share a
    /// target folder.
    pub fn corpus_dir(&self, suite: &str) -> PathBuf {
        let project = digest([self.root.as_os_str().as_encoded_bytes()]) as u32;
        self.oracle_dir().join(format!("corpus/{suite}-{project:08x}"))
    }

    /// The flag that keeps cargo from changing an existing lock file, unless it is given already.
    pub(super) fn keep_lock_flag(&self) -> Option<&'static str> {
        (!self.selection.is_locked() && self.root.join("Cargo.lock").exists()).then_some("--locked")
    }

    /// `cargo test` for all the selected packages. One with no suite may turn on another's feature.
    pub fn cargo_test(&self) -> Command {
        let selection = &self.selection;
        let mut command = invoke::command("test", selection);
        for package in self.selected() {
            command.arg("--package").arg(&package.id.repr);
        }
        command.args(selection.feature_flags());
        command.args(selection.jobs.map(|jobs| format!("--jobs={jobs}")));
        command
    }

    /// The command that builds the selected tests, and runs none.
    pub(super) fn cargo_build_tests(&self) -> Command {
        let mut command = self.cargo_test();
        command.args(["--no-run", "--message-format=json"]).args(self.selection.target_flags());
        command
    }
}

/// Whether `spec`, a name or glob with an optional `@version` or prefix of one, means `package`.
pub fn spec_matches(spec: &str, package: &Package) -> bool {
    let (name, version) = spec.split_once('@').unwrap_or((spec, ""));
    let rest = package.version.to_string().strip_prefix(version).map(str::to_owned);
    rest.is_some_and(|rest| version.is_empty() || rest.is_empty() || rest.starts_with(['.', '+']))
        && Glob::new(name).is_ok_and(|glob| glob.compile_matcher().is_match(package.name.as_str()))
}

fn members_named(members: &[Package], spec: &str) -> Result<Vec<PackageId>> {
    let named = members.iter().filter(|package| spec_matches(spec, package));
    let ids: Vec<_> = named.map(|package| package.id.clone()).collect();
    if ids.is_empty() {
        let names: Vec<_> = members.iter().map(|package| package.name.as_str()).collect();
        let names = names.join(", ");
        return Err(Error::Usage(format!("the workspace has no package `{spec}`; it has {names}")));
    }
    Ok(ids)
}
