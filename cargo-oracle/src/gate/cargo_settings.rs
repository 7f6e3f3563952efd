//! The `[patch]` tables, and the project's settings for cargo. Either can swap the code that is
//! tested for other code.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use toml::{Table, Value};

use super::baseline::Baseline;
use super::lock::Differences;
use super::survey::{read_source, short};
use crate::cargo::{includes, read_manifest};
use crate::error::{Error, Result};
use crate::project::config::line_of;
use crate::project::tree::Tree;
use crate::report::Place;
use crate::system::paths::{normalize, relative, slashed};
use crate::system::platform::resolve_links;

const MANIFEST: &str = "Cargo.toml";

/// They change nothing that is built or run. A key that cargo adds later is taken to.
const HARMLESS: [&str; 18] = [
    "alias",
    "build.build-dir",
    "build.dep-info-basedir",
    "build.incremental",
    "build.jobs",
    "build.target-dir",
    "cache",
    "cargo-new",
    "credential-alias",
    "doc",
    "future-incompat-report",
    "http",
    "include",
    "install",
    "net",
    "registry",
    "resolver",
    "term",
];

/// Only files that git tracks or would add count, so that the lock holds on every machine.
pub fn read(baseline: &Baseline, tree: &Tree) -> Result<BTreeMap<String, String>> {
    let root = &baseline.workspace.root;
    let root = resolve_links(root).map_err(Error::io("find", root))?;
    let mut settings = BTreeMap::new();
    let mut manifest = read_manifest(&root.join(MANIFEST))?;
    manifest.retain(|key, _| ["patch", "profile", "replace"].contains(&key));
    flatten(&format!("{MANIFEST} "), manifest, &mut settings);
    settings.retain(|key, digest| {
        key.split_once(" profile.").is_none_or(|it| drops_a_check(it.1, digest))
    });

    // Cargo reads those above the folder that it is started in, which may be any member's.
    let members =
        baseline.workspace.packages.iter().flat_map(|it| resolve_links(&it.manifest_path));
    let members: Vec<_> = members.chain([root.join(MANIFEST)]).collect();
    let folders: BTreeSet<_> = members.iter().flat_map(|it| it.ancestors().skip(1)).collect();
    let files = folders
        .iter()
        .flat_map(|it| ["config.toml", "config"].map(|name| it.join(".cargo").join(name)));
    let (mut unread, mut seen): (Vec<_>, _) = (files.collect(), BTreeSet::new());
    let top = resolve_links(&tree.top).map_err(Error::io("find", &tree.top))?;
    while let Some(path) = unread.pop() {
        if !tree.files.contains_key(&slashed(&relative(&top, &path))) || !seen.insert(path.clone())
        {
            continue;
        }
        let table = read_manifest(&path)?;
        unread.extend(includes(&table).map(|it| normalize(&path.with_file_name(it))));
        let (file, mut own) = (slashed(&relative(&root, &path)), BTreeMap::new());
        flatten("", table, &mut own);
        own.retain(|key, _| !is_harmless(key, baseline));
        settings.extend(own.into_iter().map(|(key, digest)| (format!("{file} {key}"), digest)));
    }
    Ok(settings)
}

/// Whether a key of `[profile]` keeps the ordinary tests from a panic that they would have had.
fn drops_a_check(key: &str, digest: &str) -> bool {
    let is_check = key.ends_with(".overflow-checks") || key.ends_with(".debug-assertions");
    is_check
        && !key.starts_with("release.")
        && !key.starts_with("bench.")
        && digest == short(["false"])
}

fn is_harmless(key: &str, baseline: &Baseline) -> bool {
    // An alias can stand in for a command that the gate relies on.
    let commands = baseline.own_config.commands.values().flat_map(|it| it.run.split_whitespace());
    let is_relied_on =
        commands.chain(["oracle"]).any(|word| key.strip_prefix("alias.") == Some(word));
    !is_relied_on && HARMLESS.iter().any(|it| format!("{key}.").starts_with(&format!("{it}.")))
}

/// A value may be a secret, so the lock gets its digest.
fn flatten(prefix: &str, table: Table, settings: &mut BTreeMap<String, String>) {
    for (key, value) in table {
        match value {
            Value::Table(inner) if !is_dependency(prefix) => {
                flatten(&format!("{prefix}{key}."), inner, settings)
            }
            value => _ = settings.insert(format!("{prefix}{key}"), short([value.to_string()])),
        }
    }
}

/// Whether the keys after `prefix` name crates.
fn is_dependency(prefix: &str) -> bool {
    let prefix = prefix.strip_prefix(MANIFEST).unwrap_or(prefix).trim_start();
    prefix == "replace." || prefix.strip_prefix("patch.").is_some_and(|source| !source.is_empty())
}

pub fn compare(
    old: &BTreeMap<String, String>,
    new: &BTreeMap<String, String>,
    root: &Path,
    differences: &mut Differences,
) {
    for name in old.keys().chain(new.keys()) {
        let (file, key) = name.rsplit_once(' ').unwrap_or_default();
        let how = match (old.get(name), new.get(name)) {
            (None, _) => "is new",
            (Some(_), None) if file != MANIFEST => "is gone",
            (Some(old), Some(new)) if old != new => "has changed",
            _ => continue,
        };
        let line = line_of(key, &read_source(&root.join(file)).unwrap_or_default());
        let what = format!("`{key}` in {file} {how}, which alters what is built or run");
        let edit = "if the project needs that, have a person approve it";
        differences.object(None, Place::new(file, line), what, edit);
    }
}
