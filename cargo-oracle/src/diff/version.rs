//! One version of a package, as the dependency of a workspace of ours. Each version has its own, so
//! each is built with its own lock file, and nothing of the user's is written to.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use toml::{Table, toml};

use crate::cargo::features::{self, Features};
use crate::cargo::{self, Dependency, Selection, Workspace, read_manifest};
use crate::error::{Error, Result};

pub const HARNESS_FILE: &str = "harness.rs";

/// The name of the library among our dependencies.
const KEY: &str = "compared";

/// Where a version of a package is.
pub struct Origin {
    pub name: String,
    pub root: PathBuf,
    /// That of its workspace.
    pub top: PathBuf,
}

pub struct Version {
    pub workspace: Workspace,
    /// The library first.
    pub dependencies: Vec<Dependency>,
}

impl Version {
    /// `lock` is the text of the lock file to start from. Of the features in `selection`, it gets
    /// those that it has.
    pub fn resolve(
        origin: &Origin,
        folder: &Path,
        lock: &str,
        selection: &Selection,
    ) -> Result<Self> {
        let manifest = read_manifest(&origin.root.join("Cargo.toml"))?;
        let features = features::selected(selection, &origin.name, &declared_features(&manifest));
        let resolve = |with_json| {
            write_package(origin, folder, &features, with_json)?;
            seed_lock(folder, lock)?;
            let workspace = Workspace::load(&Selection {
                manifest_path: Some(folder.join("Cargo.toml")),
                target_dir: selection.target_dir.clone(),
                offline: selection.offline || selection.frozen,
                jobs: selection.jobs,
                ..Selection::default()
            })?;
            Ok(Self { dependencies: cargo::traced::dependencies(&workspace, KEY)?, workspace })
        };
        let is_serde = |name: &String| name == "serde" || name == "serde_core";
        let dependencies = manifest.get("dependencies").and_then(toml::Value::as_table);
        let uses_serde = dependencies.into_iter().flatten().any(|(name, entry)| {
            is_serde(name)
                && (entry.get("optional").is_none() || turns_on(&manifest, &features, name))
        });
        // Without serde_json, as offline, serde's traits are reported as not compared.
        uses_serde.then(|| resolve(true).ok()).flatten().map_or_else(|| resolve(false), Ok)
    }

    pub fn library(&self) -> &Dependency {
        &self.dependencies[0]
    }

    /// Whether its harness can name serde_json.
    pub fn has_json(&self) -> bool {
        self.workspace.packages[0].dependencies.len() > 1
    }

    /// Until it is resolved again.
    pub fn set_edition(&self, edition: &str) -> Result<()> {
        let path = self.workspace.root.join("Cargo.toml");
        let mut manifest = read_manifest(&path)?;
        manifest["package"]["edition"] = edition.into();
        write_if_changed(&path, &manifest.to_string())
    }

    pub fn lock(&self) -> String {
        fs::read_to_string(self.workspace.root.join("Cargo.lock")).unwrap_or_default()
    }
}

fn turns_on(manifest: &Table, features: &BTreeSet<String>, dependency: &str) -> bool {
    let declared = declared_features(manifest);
    let mut effects = features.iter().flat_map(|name| declared[name].iter().chain([name]));
    effects.any(|it| it.trim_start_matches("dep:").split('/').next() == Some(dependency))
}

fn write_package(
    origin: &Origin,
    folder: &Path,
    features: &BTreeSet<String>,
    with_json: bool,
) -> Result<()> {
    // Cargo puts all the harnesses in one folder.
    let name =
        format!("harness-{}-{}", origin.name, folder.file_name().unwrap_or_default().display());
    let (package, path) = (origin.name.clone(), origin.root.to_string_lossy().into_owned());
    let (features, program) = (Vec::from_iter(features.iter().cloned()), name.clone());
    let mut manifest = toml! {
        bin = [{ name = program, path = HARNESS_FILE }]
        [package]
        name = name
        edition = "2024"
        [lib]
        name = "oracle_empty"
        path = "empty.rs"
        [workspace]
        resolver = "3"
    };
    let library =
        toml! { package = package path = path features = features default-features = false };
    let mut dependencies = Table::from_iter([(KEY.to_owned(), library.into())]);
    dependencies.extend(
        with_json
            .then(|| ("oracle_json".into(), toml!(package = "serde_json" version = "1").into())),
    );
    manifest.insert("dependencies".into(), dependencies.into());
    let patches = cargo::patches(&origin.top, |path| path.to_string_lossy().into_owned())?;
    manifest.extend(patches.map(|patches| ("patch".to_owned(), patches)));

    fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
    write_if_changed(&folder.join("Cargo.toml"), &manifest.to_string())?;
    let mut sources = ["empty.rs", HARNESS_FILE].into_iter().map(|name| folder.join(name));
    sources.try_for_each(|path| if path.exists() { Ok(()) } else { write_if_changed(&path, "") })
}

/// Cargo keeps the versions in a lock file, and adds and drops what it must.
fn seed_lock(folder: &Path, lock: &str) -> Result<()> {
    let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
    let (path, seed) = (folder.join("seed.lock"), manifest + lock);
    if fs::read_to_string(&path).ok().as_ref() != Some(&seed) {
        write_if_changed(&folder.join("Cargo.lock"), lock)?;
        write_if_changed(&path, &seed)?;
    }
    Ok(())
}

/// So that cargo builds nothing when nothing has changed.
pub fn write_if_changed(path: &Path, text: &str) -> Result<()> {
    if fs::read_to_string(path).is_ok_and(|old| old == text) {
        return Ok(());
    }
    fs::write(path, text).map_err(Error::io("write", path))
}

/// As cargo's metadata has them, which there is none of until the features are chosen.
fn declared_features(manifest: &Table) -> Features {
    let table = manifest.get("features").and_then(|it| it.clone().try_into().ok());
    let mut declared: Features = table.unwrap_or_default();
    let targets = manifest.get("target").and_then(toml::Value::as_table).into_iter().flatten();
    let tables =
        targets.map(|(_, it)| it.get("dependencies")).chain([manifest.get("dependencies")]);
    for (name, entry) in tables.filter_map(|it| it?.as_table()).flatten() {
        let is_explicit =
            declared.values().flatten().any(|it| it.strip_prefix("dep:") == Some(name));
        if !is_explicit && entry.get("optional") == Some(&true.into()) {
            declared.entry(name.clone()).or_default();
        }
    }
    declared
}
