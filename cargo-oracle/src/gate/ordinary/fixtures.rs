//! The files that tests read: snapshots, and those that a string in a test leads to.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::sources::{Sources, Unit};
use crate::cargo::Workspace;
use crate::error::{Error, Result};
use crate::gate::survey::{digest_of_file, read_source, short};
use crate::project::tree::{Tree, is_saved_case};
use crate::system::paths::{normalize, relative, slashed};
use crate::system::platform::resolve_links;

/// A string such as "docs" names a folder beside Cargo.toml only by chance, unless it has one of these.
const SIGNS: [&str; 10] = [
    "test", "data", "fixture", "golden", "snapshot", "sample", "case", "expect", "resource",
    "corpus",
];

/// The digest of each, by its path from the workspace root.
pub fn read(
    workspace: &Workspace,
    tree: &Tree,
    sources: &Sources,
    units: &[&Unit],
) -> Result<BTreeMap<String, String>> {
    let (mut named, mut packages) = (HashSet::new(), BTreeSet::new());
    for unit in units {
        let (package, file) =
            (&sources.modules[unit.module].package_root, workspace.root.join(&unit.file));
        packages.insert(package);
        let (tests, source) = (package.join("tests"), package.join("src"));
        let folders = [file.with_file_name(""), package.clone(), tests.clone()];
        for path in unit.words.iter().filter_map(|word| path_in(word)) {
            let is_chance = |it: &PathBuf| {
                let name = path.to_string_lossy();
                it.parent() == Some(package)
                    && it.is_dir()
                    && !SIGNS.iter().any(|sign| name.contains(sign))
            };
            let paths = folders
                .iter()
                .map(|folder| normalize(&folder.join(&path)))
                .filter(|it| !is_chance(it));
            // Those hold much that no test reads.
            named
                .extend(paths.filter(|it| {
                    ![&tests, &source, &file].iter().any(|wide| wide.starts_with(it))
                }));
        }
    }
    let root = resolve_links(&workspace.root).map_err(Error::io("find", &workspace.root))?;
    let mut fixtures = BTreeMap::new();
    for listed in tree.files.keys().filter(|it| !is_saved_case(it)) {
        let shown = slashed(&relative(&root, &tree.top.join(listed)));
        let path = normalize(&workspace.root.join(&shown));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        // The project's own files make handy inputs, and change all the time.
        let is_own = sources.files.contains(&path)
            || ["Cargo.", "README", "CHANGELOG", "oracle."].iter().any(|it| name.starts_with(it))
            || name.ends_with(".new");
        if name.ends_with(".snap") && packages.iter().any(|it| path.starts_with(it)) {
            // Its header says where the test is.
            let text = read_source(&path)?;
            fixtures.insert(shown, short([text.split_once("\n---\n").map_or(&*text, |it| it.1)]));
        } else if !is_own && path.is_file() && path.ancestors().any(|it| named.contains(it)) {
            fixtures.insert(shown, digest_of_file(&path)?);
        }
    }
    Ok(fixtures)
}

/// Of a pattern or a format string, the folder that it starts with.
fn path_in(word: &str) -> Option<PathBuf> {
    let text = word
        .trim_start_matches(['r', '#'])
        .trim_end_matches('#')
        .strip_prefix('"')?
        .strip_suffix('"')?;
    let text = text.trim_start_matches("{}").trim_start_matches('/');
    let fixed = match text.split_once(['{', '*']) {
        Some((start, _)) => start.rsplit_once('/')?.0,
        None => text,
    };
    (fixed.len() < 200 && fixed.contains(char::is_alphanumeric))
        .then(|| Path::new(fixed).to_owned())
}
