//! A built test binary, and how cargo would start it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{env, fs};

use cargo_metadata::{Package, Target};
use oracle_core::__cli::Arrange;
use tempfile::TempPath;

use super::edges::Edges;
use super::invoke::{self, Built};
use super::manifest::{kind, package_root, targets_without_harness};
use super::wrapper::DepInfo;
use super::{Toolchain, Workspace};
use crate::error::{Error, Result};
use crate::system::platform::{self, LIBRARY_PATH};

#[derive(Clone, Debug)]
pub struct TestBinary {
    pub package: String,
    pub package_root: PathBuf,
    pub target: String,
    /// The target's root file.
    pub source: PathBuf,
    /// `lib`, `bin`, `test`, `bench`, `example` or `doc`.
    pub kind: &'static str,
    pub path: PathBuf,
    /// With these, cargo builds it again. Each follows a space, and is quoted for a shell.
    pub flags: String,
    /// If it is instrumented.
    pub edges: Option<Arc<Edges>>,
    dep_info: PathBuf,
    env: Vec<(String, OsString)>,
    /// Removes the file at `path`, if that is a copy, once nothing can start it.
    copy: Option<Arc<TempPath>>,
}

impl TestBinary {
    /// A command with the working directory and the variables that cargo gives a test.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.current_dir(&self.package_root).envs(self.env.iter().cloned());
        command
    }

    /// From now on it is a copy, which no other build will replace. It lies beside the original,
    /// where a test may look for its neighbours.
    pub(super) fn detach(&mut self) -> Result<()> {
        let (folder, name) = self.path.parent().zip(self.path.file_name()).expect("it is a file");
        let copy = tempfile::Builder::new().prefix("copy-").suffix(name).tempfile_in(folder);
        let copy = copy.map_err(Error::io("create a file in", folder))?.into_temp_path();
        fs::copy(&self.path, &copy).map_err(Error::io("copy", &self.path))?;
        (self.path, self.copy) = (copy.to_path_buf(), Some(Arc::new(copy)));
        Ok(())
    }

    pub(super) fn with(mut self, variable: &str, value: String) -> Self {
        self.env.push((variable.to_owned(), value.into()));
        self
    }

    /// Sets these to nothing, whatever the environment or cargo's `[env]` has.
    pub fn withhold(&mut self, variables: &[&str]) {
        self.env.extend(variables.iter().map(|&name| (name.to_owned(), OsString::new())));
    }

    /// The files of its own crate, from the workspace root.
    pub fn sources(&self) -> Result<Vec<PathBuf>> {
        Ok(DepInfo::read(&self.dep_info)?.sources().collect())
    }

    /// The binaries of `packages` that use the standard test harness, in a fixed order.
    pub(super) fn collect(
        workspace: &Workspace,
        built: &Built,
        packages: &[&Package],
    ) -> Result<Vec<Self>> {
        Self::collect_by_harness(workspace, built, packages, true)
    }

    pub(super) fn collect_by_harness(
        workspace: &Workspace,
        built: &Built,
        packages: &[&Package],
        has_harness: bool,
    ) -> Result<Vec<Self>> {
        let mut binaries = Vec::new();
        for package in packages {
            let without_harness = targets_without_harness(package)?;
            let tests = built.artifacts.iter().filter(|artifact| artifact.profile.test);
            for artifact in tests.filter(|artifact| artifact.package_id == package.id) {
                let target = &artifact.target;
                let (Some(path), Some(kind)) = (&artifact.executable, kind(target)) else {
                    continue;
                };
                let is_same = |it: &&Target| it.name == target.name && it.kind == target.kind;
                if without_harness.iter().any(is_same) != has_harness {
                    binaries.push(Self::new(
                        workspace,
                        built,
                        package,
                        target,
                        kind,
                        path.as_ref(),
                    )?);
                }
            }
        }
        binaries
            .arrange_by_key(|binary| (binary.package.clone(), binary.kind, binary.target.clone()));
        Ok(binaries)
    }

    pub(super) fn new(
        workspace: &Workspace,
        built: &Built,
        package: &Package,
        target: &Target,
        kind: &'static str,
        path: &Path,
    ) -> Result<Self> {
        let (toolchain, mut libraries) = (Toolchain::find()?, library_folders(workspace, built));
        libraries.push(toolchain.library_dir()?.into());
        let mut env = toolchain.env.clone();
        env.extend(package_variables(package, built));
        env.push((LIBRARY_PATH.into(), library_path(path, &libraries)));
        Ok(Self {
            package: package.name.to_string(),
            package_root: package_root(package),
            target: target.name.clone(),
            source: target.src_path.clone().into(),
            kind,
            path: path.into(),
            flags: workspace.selection.to_rebuild(&package.name, workspace.selected().len() == 1),
            edges: None,
            dep_info: path.with_extension("d"),
            env,
            copy: None,
        })
    }
}

/// The test targets that cargo leaves out, without a word, for want of their `required-features`.
/// `binaries` are all that the build gave.
pub fn featureless<'a>(
    workspace: &'a Workspace,
    binaries: &[TestBinary],
) -> Result<Vec<(&'a Package, &'a Target)>> {
    let selection = &workspace.selection;
    let wants_tests = selection.target_flags().iter().any(|flag| flag == "--tests");
    let mut found = Vec::new();
    for package in workspace.suite_holders()? {
        let without_harness = targets_without_harness(package)?;
        for target in package.targets.iter().filter(|it| !it.required_features.is_empty()) {
            let is_wanted = (wants_tests && target.test) || (selection.bins && target.is_bin());
            let is_built = binaries.iter().any(|it| {
                *package.name == it.package
                    && Some(it.kind) == kind(target)
                    && it.target == target.name
            });
            if is_wanted && !is_built && !without_harness.contains(&target) {
                found.push((package, target));
            }
        }
    }
    Ok(found)
}

fn package_variables(package: &Package, built: &Built) -> Vec<(String, OsString)> {
    fn or_empty(value: &Option<impl ToString>) -> String {
        value.as_ref().map(ToString::to_string).unwrap_or_default()
    }
    let version = &package.version;
    let described = [
        ("NAME", package.name.to_string()),
        ("VERSION", version.to_string()),
        ("VERSION_MAJOR", version.major.to_string()),
        ("VERSION_MINOR", version.minor.to_string()),
        ("VERSION_PATCH", version.patch.to_string()),
        ("VERSION_PRE", version.pre.to_string()),
        ("AUTHORS", package.authors.join(":")),
        ("DESCRIPTION", or_empty(&package.description)),
        ("HOMEPAGE", or_empty(&package.homepage)),
        ("REPOSITORY", or_empty(&package.repository)),
        ("LICENSE", or_empty(&package.license)),
        ("LICENSE_FILE", or_empty(&package.license_file)),
        ("README", or_empty(&package.readme)),
        ("RUST_VERSION", or_empty(&package.rust_version)),
    ];
    let mut env: Vec<(String, OsString)> =
        described.map(|(name, value)| (format!("CARGO_PKG_{name}"), value.into())).into();
    env.push(("CARGO".into(), invoke::program()));
    env.push(("CARGO_MANIFEST_DIR".into(), package_root(package).into()));
    env.push(("CARGO_MANIFEST_PATH".into(), package.manifest_path.as_str().into()));
    for script in built.scripts.iter().filter(|script| script.package_id == package.id) {
        env.push(("OUT_DIR".into(), script.out_dir.as_str().into()));
        env.extend(script.env.iter().map(|(name, value)| (name.clone(), value.into())));
    }
    for artifact in built.artifacts.iter().filter(|artifact| artifact.package_id == package.id) {
        if let (Some(path), false) = (&artifact.executable, artifact.profile.test) {
            env.push((format!("CARGO_BIN_EXE_{}", artifact.target.name), path.as_str().into()));
        }
    }
    env
}

/// Where the build has put dynamic libraries.
fn library_folders(workspace: &Workspace, built: &Built) -> Vec<PathBuf> {
    let linked = built.scripts.iter().flat_map(|script| &script.linked_paths);
    let linked = linked.map(|path| path.as_str().split_once('=').map_or(path.as_str(), |it| it.1));
    // As in cargo, a build script's folder counts only if the build made it.
    let made_here = |path: &&Path| workspace.outputs().iter().any(|it| path.starts_with(it));
    let dynamic = built.artifacts.iter().filter(|it| it.target.is_dylib() || it.target.is_cdylib());
    let dynamic = dynamic.flat_map(|it| &it.filenames).filter_map(|it| it.as_std_path().parent());
    linked.map(Path::new).filter(made_here).chain(dynamic).map(Path::to_owned).collect()
}

fn library_path(binary: &Path, folders: &[PathBuf]) -> OsString {
    let near = binary.ancestors().skip(1).take(2).map(Path::to_owned);
    let inherited = platform::inherited_library_path();
    let theirs = env::split_paths(&inherited).filter(|path| !path.as_os_str().is_empty());
    env::join_paths(near.chain(folders.iter().cloned()).chain(theirs)).unwrap_or(inherited)
}
