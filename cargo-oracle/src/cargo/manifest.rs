//! What a package's manifest says of its targets.

use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::{Package, Target, TargetKind};
use toml::Value;

use crate::error::{Error, Result};
use crate::system::paths::normalize;

pub fn package_root(package: &Package) -> PathBuf {
    package.manifest_path.parent().expect("a manifest is in a folder").into()
}

/// The name of the manifest's table for a target that can hold tests.
pub(super) fn kind(target: &Target) -> Option<&'static str> {
    match target.kind.first()? {
        TargetKind::CustomBuild => None,
        TargetKind::Bench => Some("bench"),
        TargetKind::Bin => Some("bin"),
        TargetKind::Test => Some("test"),
        TargetKind::Example => Some("example"),
        _ => Some("lib"),
    }
}

pub fn read_manifest(path: &Path) -> Result<toml::Table> {
    let text = fs::read_to_string(path).map_err(Error::io("read", path))?;
    text.parse().map_err(|error| Error::Usage(format!("cannot read {}: {error}", path.display())))
}

/// Cargo's metadata does not say, so the manifest has to.
pub fn targets_without_harness(package: &Package) -> Result<Vec<&Target>> {
    let manifest = read_manifest(package.manifest_path.as_ref())?;
    let lacks_it = |target: &&Target| {
        let is_named = |it: &&Value| it.get("name").and_then(Value::as_str) == Some(&target.name);
        let entry = match kind(target).and_then(|kind| manifest.get(kind)) {
            Some(Value::Array(entries)) => entries.iter().find(is_named),
            library => library,
        };
        entry.and_then(|entry| entry.get("harness")?.as_bool()) == Some(false)
    };
    Ok(package.targets.iter().filter(lacks_it).collect())
}

/// The `[patch]` table of the workspace at `root`, for another. `spell` gets each path made absolute.
pub fn patches(root: &Path, spell: impl Fn(&Path) -> String) -> Result<Option<Value>> {
    let mut patches = read_manifest(&root.join("Cargo.toml"))?.remove("patch");
    let registries = patches.iter_mut().filter_map(Value::as_table_mut).flatten();
    for (_, entry) in registries.filter_map(|(_, it)| it.as_table_mut()).flatten() {
        if let Some(Value::String(path)) = entry.get_mut("path") {
            *path = spell(&normalize(&root.join(&path)));
        }
    }
    Ok(patches)
}
