//! The files that a build is known to read.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::manifest::package_root;
use super::wrapper::DepInfo;
use super::{Workspace, plain};
use crate::error::Result;
use crate::system::paths::normalize;

/// Those of the selected packages' tests, which are built if they are not fresh.
pub fn inputs(workspace: &Workspace) -> Result<HashSet<PathBuf>> {
    let built = plain::build(workspace)?;
    let at_root = ["Cargo.toml", "Cargo.lock", "rust-toolchain", "rust-toolchain.toml"];
    let mut files = at_root.map(PathBuf::from).to_vec();
    for package in workspace.path_packages()?.into_iter().chain(&workspace.packages) {
        files.push(package.manifest_path.clone().into());
        files.extend(package.targets.iter().map(|target| target.src_path.clone().into()));
        for artifact in built.artifacts.iter().filter(|it| it.package_id == package.id) {
            let lists = match artifact.target.is_custom_build() {
                true => {
                    artifact.filenames.iter().flat_map(|it| lists_beside(it.as_ref())).collect()
                }
                false => Vec::from_iter(DepInfo::find(artifact)),
            };
            for list in lists {
                files.extend(DepInfo::read(&list)?.sources());
            }
        }
        for script in built.scripts.iter().filter(|it| it.package_id == package.id) {
            let named = watched(script.out_dir.as_ref());
            files.extend(named.iter().map(|file| package_root(package).join(file)));
        }
    }
    Ok(files.iter().map(|file| normalize(&workspace.root.join(file))).collect())
}

/// A build script has a folder to itself, in which rustc's list goes by another name.
fn lists_beside(script: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(script.with_file_name("")).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|it| it == "d"))
}

/// What a build script has named with `rerun-if-changed`. Cargo keeps what it printed.
fn watched(out_dir: &Path) -> Vec<String> {
    let places = ["output", "run/stdout"].map(|name| out_dir.with_file_name(name));
    let printed: String = places.iter().flat_map(fs::read_to_string).collect();
    let named = printed.lines().filter_map(|line| {
        line.strip_prefix("cargo:")?.trim_start_matches(':').strip_prefix("rerun-if-changed=")
    });
    named.map(str::to_owned).collect()
}
