//! The cargo-fuzz target that runs a suite.

use std::fs;
use std::path::{Path, PathBuf};

use crate::cargo::suites::Suite;
use crate::cargo::{Workspace, read_manifest};
use crate::error::Result;

pub(super) const FOLDER: &str = "fuzz";

/// Starts the line by which a target says which suite it is for.
pub(super) const CLAIM: &str = "// oracle suite: ";

pub struct FuzzTarget {
    /// The fuzz crate's.
    pub folder: PathBuf,
    pub name: String,
    pub source: PathBuf,
}

impl FuzzTarget {
    /// Looks in the suite's package, and then in the workspace's root.
    pub fn find(workspace: &Workspace, suite: &Suite) -> Result<Option<Self>> {
        for root in [&suite.binary.package_root, &workspace.root] {
            let mut targets = Self::all(&root.join(FOLDER))?.into_iter();
            let runs_suite = |target: &Self| {
                let source = fs::read_to_string(&target.source).unwrap_or_default();
                runs(&source, &suite.id, &call(&suite.test))
            };
            if let Some(target) = targets.find(runs_suite) {
                return Ok(Some(target));
            }
        }
        Ok(None)
    }

    pub(super) fn all(folder: &Path) -> Result<Vec<Self>> {
        let path = folder.join("Cargo.toml");
        let manifest = if path.exists() { read_manifest(&path)? } else { toml::Table::new() };
        let binaries = manifest.get("bin").and_then(toml::Value::as_array).into_iter().flatten();
        let target = |binary: &toml::Value| {
            let (name, path) = (binary.get("name")?.as_str()?, binary.get("path")?.as_str()?);
            Some(Self { folder: folder.to_owned(), name: name.into(), source: folder.join(path) })
        };
        Ok(binaries.filter_map(target).collect())
    }

    /// Where `cargo fuzz run` keeps it too.
    pub fn corpus(&self) -> PathBuf {
        self.folder.join("corpus").join(&self.name)
    }

    pub fn artifacts(&self) -> PathBuf {
        self.folder.join("artifacts").join(&self.name)
    }
}

/// The call that gives the suite of a test, from the root of its crate.
pub(super) fn call(test: &str) -> String {
    format!("{}suite()", test.strip_suffix("oracle").unwrap_or(test))
}

/// A target that claims no suite is known by the end of its call, since it may use a re-export.
fn runs(source: &str, id: &str, call: &str) -> bool {
    if let Some(claimed) = source.lines().find_map(|line| line.strip_prefix(CLAIM)) {
        return claimed.trim() == id;
    }
    let segments: Vec<_> = call.split("::").collect();
    let own = if segments.last() == Some(&"suite()") { 2 } else { 1 };
    let end = segments[segments.len().saturating_sub(own)..].join("::");
    let is_whole = |before: &str| !before.ends_with(|c: char| c.is_alphanumeric() || c == '_');
    source
        .split_once("fuzz_target!")
        .is_some_and(|(_, rest)| rest.match_indices(&end).any(|(at, _)| is_whole(&rest[..at])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_is_known_by_its_claim_or_else_by_its_call() {
        let source = "oracle_core::fuzz_target!(code::my_gcd_suite());";
        assert!(runs(source, "a", &call("private::my_gcd_oracle")));
        assert!(!runs(source, "a", &call("gcd_oracle")));
        assert!(runs("fuzz_target!(code::gcd::suite());", "a", &call("private::gcd::oracle")));
        assert!(!runs("fuzz_target!(code::lcm::suite());", "a", &call("gcd::oracle")));
        let claimed = format!("{CLAIM}b\r\n{source}");
        assert!(runs(&claimed, "b", "") && !runs(&claimed, "a", &call("my_gcd_oracle")));
    }
}
