//! The source files of a package and of its path dependencies.

use std::path::{Path, PathBuf};

use super::files::is_a_build;
use crate::package::{self, Manifest};
use crate::vecs::{CollectVec, PushAll};

/// Their literals say nothing of the code under test.
const OURS: [&str; 5] =
    ["oracle-core", "oracle-driver", "oracle-macros", "oracle-switch", "cargo-oracle"];

/// In an order that is the same on any machine.
pub(super) fn source_files(root: &Path) -> Vec<PathBuf> {
    let mut packages: Vec<PathBuf> = root.canonicalize().into_iter().collect_vec();
    let (mut files, mut next) = (Vec::new(), 0);
    while let Some(package) = packages.get(next).cloned() {
        next += 1;
        let manifest = Manifest::read(&package);
        if manifest.value("package.name").is_none_or(|name| OURS.contains(&name)) {
            continue;
        }
        files
            .push_all(package::files(&package, &is_foreign).into_iter().filter(|it| is_source(it)));
        for dependency in manifest.path_dependencies(next == 1) {
            packages.extend(dependency.canonicalize().ok().filter(|it| !packages.contains(it)));
        }
    }
    files
}

/// Another package, or a build.
fn is_foreign(folder: &Path) -> bool {
    is_a_build(folder) || folder.join("Cargo.toml").exists()
}

fn is_source(path: &Path) -> bool {
    (path.extension().is_some_and(|it| it == "rs") || path.ends_with("README.md")) && path.is_file()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn path_dependencies_are_followed_however_they_are_written() {
        let root = tempfile::tempdir().unwrap();
        let package = |name: &str, rest: &str| {
            let folder = root.path().join(name);
            fs::create_dir_all(folder.join("src")).unwrap();
            let manifest = format!("\u{feff}[package]\r\nname = \"{name}\"\r\n{rest}");
            fs::write(folder.join("Cargo.toml"), manifest).unwrap();
            fs::write(folder.join("src/lib.rs"), "").unwrap();
        };
        let workspace = "[workspace.dependencies]\nshared.path = 'shared'\nunused.path = 'unused'
            [patch.crates-io]\npatched = { path = 'patched' }";
        fs::write(root.path().join("Cargo.toml"), workspace).unwrap();
        package(
            "top",
            "[dependencies]
            inline = { features = ['a', 'b'], path = \"../inline\" } # path = '../unused'
            shared.workspace = true
            patched = '1'
            oracle-core.path = '../oracle-core'
            [target.'cfg(os = \"x\")'.dev-dependencies.table]
            path = '../table'
            [build-dependencies]
            unused.path = '../unused'",
        );
        let back = "[dependencies]\ntop = {\n path = '../top',\n}\ndeep.path = '../deep'
            [dev-dependencies]\nunused.path = '../unused'";
        package("inline", back);
        for name in ["shared", "patched", "oracle-core", "table", "deep", "unused", "top/nested"] {
            package(name, "");
        }
        let files = source_files(&root.path().join("top"));
        let names: Vec<_> = files.iter().filter_map(|file| file.iter().nth_back(2)).collect();
        assert_eq!(names, ["top", "inline", "shared", "patched", "table", "deep"]);
        assert_eq!(source_files(&root.path().join("gone")), [] as [PathBuf; 0]);
    }
}
