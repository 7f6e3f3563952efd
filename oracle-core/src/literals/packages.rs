//! The source files of a package and of its path dependencies.
//!
//! Manifests are read line by line, since a parser of TOML would be in every user's build.

use std::fs;
use std::path::{Path, PathBuf};

/// Their literals say nothing of the code under test.
const OURS: [&str; 4] = ["oracle-core", "oracle-macros", "oracle-switch", "cargo-oracle"];

/// In an order that is the same on any machine.
pub(super) fn source_files(root: &Path) -> Vec<PathBuf> {
    let mut packages: Vec<PathBuf> = root.canonicalize().into_iter().collect();
    let (mut files, mut next) = (Vec::new(), 0);
    while let Some(package) = packages.get(next).cloned() {
        next += 1;
        let manifest = Manifest::read(&package);
        if manifest.value("package.name").is_none_or(|name| OURS.contains(&name)) {
            continue;
        }
        walk(&package, &mut files);
        for dependency in manifest.path_dependencies(next == 1) {
            packages.extend(dependency.canonicalize().ok().filter(|it| !packages.contains(it)));
        }
    }
    files
}

fn walk(folder: &Path, files: &mut Vec<PathBuf>) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut entries: Vec<_> = entries.map(|entry| (entry.path(), entry.file_type())).collect();
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    for (path, kind) in entries {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if kind.is_ok_and(|kind| kind.is_dir()) {
            let is_foreign = name.starts_with('.')
                || matches!(&*name, "target" | "node_modules")
                || ["Cargo.toml", "CACHEDIR.TAG"].iter().any(|mark| path.join(mark).exists());
            if !is_foreign {
                walk(&path, files);
            }
        } else if (name.ends_with(".rs") || name == "README.md") && path.is_file() {
            files.push(path);
        }
    }
}

struct Manifest {
    folder: PathBuf,
    /// Each value by its whole dotted key, without quotes.
    values: Vec<(String, String)>,
}

impl Manifest {
    fn read(folder: &Path) -> Manifest {
        let bytes = fs::read(folder.join("Cargo.toml")).unwrap_or_default();
        let text = crate::text::decode::decode_text(&bytes).unwrap_or_default();
        Manifest { folder: folder.to_owned(), values: flatten(&text) }
    }

    fn value(&self, key: &str) -> Option<&str> {
        self.values.iter().find(|entry| entry.0 == key).map(|entry| &*entry.1)
    }

    fn path_dependencies(&self, with_dev: bool) -> Vec<PathBuf> {
        let is_root =
            |it: &Manifest| it.values.iter().any(|(key, _)| key.starts_with("workspace."));
        let workspace = self.folder.ancestors().map(Manifest::read).find(is_root);
        let workspace = workspace.as_ref().unwrap_or(self);
        let shared = |key: String| Some(workspace.folder.join(workspace.value(&key)?));
        let folder = |(key, value): &(String, String)| {
            let (table, entry) = key.split_once("dependencies.")?;
            let is_linked = !table.starts_with("workspace.")
                && !table.ends_with("build-")
                && (with_dev || !table.ends_with("dev-"));
            let (name, field) = entry.split_once('.').unwrap_or((entry, "version"));
            let patched = || shared(format!("patch.crates-io.{name}.path"));
            match field {
                _ if !is_linked => None,
                "path" => Some(self.folder.join(value)),
                "workspace" => {
                    shared(format!("workspace.dependencies.{name}.path")).or_else(patched)
                }
                _ => patched(),
            }
        };
        self.values.iter().filter_map(folder).collect()
    }
}

fn flatten(manifest: &str) -> Vec<(String, String)> {
    // The header, and the key of each inline table that is open.
    let (mut values, mut tables) = (Vec::new(), vec![String::new()]);
    for line in manifest.lines() {
        let (mut key, mut word, mut quote) = (String::new(), String::new(), None);
        let is_header = tables.len() == 1 && line.trim_start().starts_with('[');
        for c in line.chars().chain(['#']) {
            match c {
                _ if quote == Some(c) => quote = None,
                _ if quote.is_some() => word.push(c),
                '"' | '\'' => quote = Some(c),
                '=' => key = std::mem::take(&mut word),
                '{' => tables.push(std::mem::take(&mut key) + "."),
                ']' if is_header && !word.is_empty() => tables[0] = std::mem::take(&mut word) + ".",
                ',' | '}' | '#' => {
                    let (key, value) = (std::mem::take(&mut key), std::mem::take(&mut word));
                    values.extend((!key.is_empty()).then(|| (tables.concat() + &key, value)));
                    match c {
                        '}' if tables.len() > 1 => _ = tables.pop(),
                        '#' => break,
                        _ => {}
                    }
                }
                ' ' | '\t' | '[' | ']' => {}
                _ => word.push(c),
            }
        }
    }
    values
}

#[cfg(test)]
mod tests {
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
