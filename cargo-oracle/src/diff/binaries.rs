//! The changes to a package's binaries, none of which `diff` runs.

use std::path::{Path, PathBuf};

use cargo_metadata::{Package, Target};

use super::changed::Changed;
use super::library::Library;
use crate::cargo::read_manifest;
use crate::error::Result;
use crate::source::index::Piece;

/// The old and the new version of each binary that both have, and that the features allow.
pub fn of_both(
    package: &Package,
    old_root: &Path,
    read: impl Fn(&Path, &Path) -> Result<Library>,
) -> Result<Vec<[Library; 2]>> {
    let root = package.manifest_path.parent().expect("a manifest is in a folder").as_std_path();
    let mut pairs = Vec::new();
    for target in package.targets.iter().filter(|target| target.is_bin()) {
        let Some(old_file) = old_file(target, package, root, old_root)? else { continue };
        let new = read(root, target.src_path.as_ref())?;
        let is_on = |feature: &String| feature.contains('/') || new.features.contains(feature);
        if target.required_features.iter().all(is_on) {
            pairs.push([read(old_root, &old_file)?, new]);
        }
    }
    Ok(pairs)
}

/// Where a binary of that name was, or else the file in the same place.
fn old_file(
    target: &Target,
    package: &Package,
    root: &Path,
    old_root: &Path,
) -> Result<Option<PathBuf>> {
    let (manifest, name) = (read_manifest(&old_root.join("Cargo.toml"))?, &*target.name);
    let listed = manifest.get("bin").and_then(toml::Value::as_array).into_iter().flatten();
    let listed = listed.filter(|it| it.get("name").and_then(toml::Value::as_str) == Some(name));
    let mut files: Vec<PathBuf> =
        listed.filter_map(|it| Some(it.get("path")?.as_str()?.into())).collect();
    files.extend([format!("src/bin/{name}.rs").into(), format!("src/bin/{name}/main.rs").into()]);
    files.extend((name == *package.name).then(|| "src/main.rs".into()));
    files.extend(target.src_path.as_std_path().strip_prefix(root).map(Path::to_owned));
    Ok(files.into_iter().map(|file| old_root.join(file)).find(|file| file.is_file()))
}

/// No result can show an edit to a type or a `use`, so that counts as one to `main`.
pub fn edited([old, new]: &[Library; 2]) -> Vec<&Piece> {
    let mut pieces = Changed::new(old, new).edited();
    let is_main = |piece: &Piece| piece.full_name() == "main";
    if !old.source.declarations().is_subset(&new.source.declarations())
        && !pieces.iter().any(|piece| is_main(piece))
    {
        let all = &new.source.pieces;
        pieces.extend(all.iter().find(|piece| is_main(piece)).or(all.first()));
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cargo::Selection;

    #[test]
    fn an_edit_to_a_type_or_an_import_counts_and_its_layout_does_not() {
        let folder = tempfile::tempdir().unwrap();
        let (root, file) = (folder.path(), folder.path().join("main.rs"));
        std::fs::write(root.join("Cargo.toml"), "").unwrap();
        let read = |text: &str| {
            std::fs::write(&file, text).unwrap();
            Library::at("p", root, &file, &Selection::default()).unwrap()
        };
        let old = "use a::f; struct S { #[arg(default = 1)] n: u8 } fn main() { f() }";
        let count = |from, to| edited(&[read(old), read(&old.replace(from, to))]).len();
        assert_eq!([count("= 1", "= 2"), count("a::f", "b::f"), count("f()", "")], [1; 3]);
        assert_eq!([count("u8 }", "u8, }"), count("#[", "/** Doc. */ #[")], [0; 2]);
    }
}
