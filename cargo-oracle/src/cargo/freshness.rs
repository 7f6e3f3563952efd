//! Cargo goes by a file's time, so it misses a change that comes with an old one: a backup that is
//! moved into place, or another checkout with the same target folder. It would test the wrong code.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use cargo_metadata::Package;

use super::manifest::package_root;
use super::wrapper::DepInfo;
use super::{Built, Workspace, invoke};
use crate::error::{Error, Result};
use crate::system::digest::{digest, hash_file};
use crate::system::paths::{normalize, relative};
use crate::system::{platform, progress};

/// Runs a build, in which each local file that has changed since the last one counts as changed.
pub(super) fn build(workspace: &Workspace, command: &mut Command) -> Result<Built> {
    let local = workspace.path_packages()?.into_iter();
    // We write those ourselves, each change with a new time.
    let local = local.filter(|package| !package.manifest_path.starts_with(workspace.oracle_dir()));
    let mut records: Vec<_> = local.map(|package| SourceHashes::read(workspace, package)).collect();
    records.iter_mut().try_for_each(|record| record.bring_up_to_date(workspace))?;
    let built = invoke::build(command)?;
    records.iter_mut().try_for_each(|record| record.add_sources(workspace, &built))?;
    Ok(built)
}

/// What a package was last built from. The time of its file is that of the build.
struct SourceHashes<'a> {
    package: &'a Package,
    path: PathBuf,
    /// By the way from the package's root.
    hashes: BTreeMap<PathBuf, String>,
}

impl<'a> SourceHashes<'a> {
    fn read(workspace: &Workspace, package: &'a Package) -> Self {
        let name = digest([package.name.as_str(), &package.version.to_string()]);
        let path = workspace.oracle_dir().join(format!("sources/{name:016x}.json"));
        let hashes = serde_json::from_slice(&fs::read(&path).unwrap_or_default());
        Self { package, path, hashes: hashes.unwrap_or_default() }
    }

    /// Written before the build too, since one that fails has still compiled some of the files.
    fn bring_up_to_date(&mut self, workspace: &Workspace) -> Result<()> {
        let (root, built) = (package_root(self.package), modified(&self.path));
        for (name, known) in &mut self.hashes {
            let file = normalize(&root.join(name));
            let Some(hash) = hash_file(&file)?.filter(|hash| hash != known) else { continue };
            if file.is_file() && modified(&file) <= built {
                let shown = workspace.shown(&file);
                progress::say(&format!(
                    "touching {shown}, whose old time hides a change from cargo"
                ));
                platform::set_modified(&file, SystemTime::now()).map_err(|error| {
                    Error::Build(format!("cannot touch {shown}: {error}; run `cargo clean`"))
                })?;
            }
            *known = hash;
        }
        self.write()
    }

    fn add_sources(&mut self, workspace: &Workspace, built: &Built) -> Result<()> {
        let root = package_root(self.package);
        let is_made = |file: &Path| {
            workspace.outputs().iter().any(|it| file.starts_with(it) && !root.starts_with(it))
        };
        for artifact in built.artifacts.iter().filter(|it| it.package_id == self.package.id) {
            let mut sources = vec![artifact.target.src_path.clone().into()];
            if let Some(path) = DepInfo::find(artifact) {
                sources.extend(DepInfo::read(&path)?.sources());
            }
            for file in sources.iter().map(|source| normalize(&workspace.root.join(source))) {
                let name = relative(&root, &file);
                if !self.hashes.contains_key(&name) && !is_made(&file) {
                    self.hashes.extend(hash_file(&file)?.map(|hash| (name, hash)));
                }
            }
        }
        self.write()
    }

    fn write(&self) -> Result<()> {
        if self.hashes.is_empty() {
            return Ok(());
        }
        let text = serde_json::to_vec(&self.hashes).expect("cargo's paths are UTF-8");
        let written = fs::create_dir_all(self.path.with_file_name(""))
            .and_then(|()| fs::write(&self.path, text));
        written.map_err(Error::io("write", &self.path))
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|file| file.modified()).ok()
}
