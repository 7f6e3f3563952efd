//! The changes to a package's binaries and procedural macros, none of which `diff` runs.

use std::path::{Path, PathBuf};

use cargo_metadata::{Package, Target};

use super::change::edited;
use super::change::source::{Definition, Kind, Source};
use crate::cargo::{package_root, read_manifest};
use crate::error::Result;

/// The definitions that differ, in each such target that both versions have.
pub fn changed(
    package: &Package,
    old_root: &Path,
    is_wanted: impl Fn(&Target) -> bool,
) -> Result<Vec<Definition>> {
    let mut changed = Vec::<Definition>::new();
    for target in package.targets.iter().filter(|target| is_wanted(target)) {
        let Some(old_file) = old_file(target, package, old_root)? else { continue };
        let [old, new] = [
            Source::read(&package.name, &old_file)?,
            Source::read(&package.name, target.src_path.as_ref())?,
        ];
        for pair in edited([&old.definitions, &new.definitions]) {
            // What only one version has does nothing until other code uses it, unless it is in a trait.
            let counts = |it: &&Definition| {
                !pair.iter().any(Option::is_none)
                    || !it.of_trait.is_empty()
                    || it.kind == Kind::Expansion
            };
            let definition =
                pair[1].or(new.definitions.first()).filter(|_| pair.iter().flatten().all(counts));
            // Binaries may share a module.
            let is_new = |it: &&Definition| {
                changed.iter().all(|known| (&known.file, &known.lines) != (&it.file, &it.lines))
            };
            changed.extend(definition.filter(is_new).cloned());
        }
    }
    Ok(changed)
}

/// Where a binary of that name was, or else the file in the same place.
fn old_file(target: &Target, package: &Package, old_root: &Path) -> Result<Option<PathBuf>> {
    let (manifest, name) = (read_manifest(&old_root.join("Cargo.toml"))?, &*target.name);
    let mut files = Vec::<PathBuf>::new();
    if target.is_bin() {
        let listed = manifest.get("bin").and_then(toml::Value::as_array).into_iter().flatten();
        let listed = listed.filter(|it| it.get("name").and_then(toml::Value::as_str) == Some(name));
        files.extend(listed.filter_map(|it| Some(it.get("path")?.as_str()?.into())));
        files.extend([
            format!("src/bin/{name}.rs").into(),
            format!("src/bin/{name}/main.rs").into(),
        ]);
        files.extend((name == *package.name).then(|| "src/main.rs".into()));
    }
    files.extend(
        target.src_path.as_std_path().strip_prefix(package_root(package)).map(Path::to_owned),
    );
    Ok(files.into_iter().map(|file| old_root.join(file)).find(|file| file.is_file()))
}

/// Whether the package at `root` has a library.
pub fn has_library(root: &Path) -> Result<bool> {
    let manifest = read_manifest(&root.join("Cargo.toml"))?;
    Ok(root
        .join(manifest.get("lib").and_then(|lib| lib.get("path")?.as_str()).unwrap_or("src/lib.rs"))
        .exists())
}
