//! A `Cargo.toml`. It is read line by line, since a parser of TOML would be in every user's build.

use std::fs;
use std::path::{Path, PathBuf};

use crate::vecs::CollectVec;

pub(crate) struct Manifest {
    folder: PathBuf,
    /// Each value by its whole dotted key, without quotes.
    values: Vec<(String, String)>,
}

impl Manifest {
    pub fn read(folder: &Path) -> Manifest {
        let bytes = fs::read(folder.join("Cargo.toml")).unwrap_or_default();
        let text = crate::text::decode::decode_text(&bytes).unwrap_or_default();
        Manifest { folder: folder.to_owned(), values: flatten(&text) }
    }

    pub fn value(&self, key: &str) -> Option<&str> {
        self.values.iter().find(|entry| entry.0 == key).map(|entry| &*entry.1)
    }

    /// The package that a dependency of this name stands for, if it is renamed.
    pub fn real_name(&self, alias: &str) -> Option<String> {
        let wanted = format!("dependencies.{alias}.package");
        let entry = self.values.iter().find(|it| it.0.replace('-', "_").ends_with(&wanted));
        entry.map(|entry| entry.1.replace('-', "_"))
    }

    pub fn path_dependencies(&self, with_dev: bool) -> Vec<PathBuf> {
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
        self.values.iter().filter_map(folder).collect_vec()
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

#[test]
fn a_renamed_dependency_is_found() {
    let text = "[dependencies]\nold-one = { package = \"a-b\" }\n[dependencies.new]\npackage = 'c'";
    let manifest = Manifest { folder: PathBuf::new(), values: flatten(text) };
    let real = ["old_one", "new", "c"].map(|alias| manifest.real_name(alias).unwrap_or_default());
    assert_eq!(real, ["a_b", "c", ""]);
}
