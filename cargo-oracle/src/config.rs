//! `oracle.toml`, in the workspace root.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use serde::Deserialize;

use crate::build::{Error, Result};

pub const FILE: &str = "oracle.toml";

const VERSION: u64 = 1;
const MAX_SIZE: u64 = 16 << 20;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// A file with none is of version 1.
    version: Option<u64>,
    pub mutants: Mutants,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mutants {
    /// Each id, with the reason why it may survive.
    pub accepted: BTreeMap<String, String>,
}

impl Config {
    pub fn load(root: &Path) -> Result<Self> {
        let path = root.join(FILE);
        let bad = |why: String| Error::Usage(format!("{}: {}", path.display(), why.trim_end()));
        if fs::metadata(&path).is_ok_and(|file| file.len() > MAX_SIZE) {
            return Err(bad("it is over 16 MiB".into()));
        }
        match fs::read(&path) {
            Ok(bytes) => oracle_core::__cli::decode_text(bytes)
                .and_then(|text| Self::parse(&text))
                .map_err(bad),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => Err(bad(error.to_string())),
        }
    }

    fn parse(text: &str) -> std::result::Result<Self, String> {
        if let Some(line) = text.lines().position(|line| line.starts_with("<<<<<<<")) {
            return Err(format!("line {} has a merge conflict marker; finish the merge", line + 1));
        }
        // Read apart, since a later version's keys would be unknown here.
        let table: toml::Table =
            text.parse().map_err(|error: toml::de::Error| error.to_string())?;
        if let Some(version) =
            table.get("version").and_then(toml::Value::as_integer).filter(|&it| it > VERSION as i64)
        {
            return Err(format!(
                "its format is version {version}, which needs a newer cargo-oracle"
            ));
        }
        let config: Self = toml::from_str(text).map_err(|error| error.to_string())?;
        if config.version == Some(0) {
            return Err(format!("`version` is 0; set it to {VERSION}"));
        }
        match config.mutants.accepted.iter().find(|(_, reason)| reason.trim().is_empty()) {
            Some((id, _)) => {
                Err(format!("the accepted mutant `{id}` has no reason; say why it may survive"))
            }
            None => Ok(config),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_of_version_1_loads() {
        let config = Config::parse(include_str!("../../tests/fixtures/v1/oracle.toml")).unwrap();
        assert_eq!(config.mutants.accepted["0123456789ab"], "the capacity is only a hint");
    }

    #[test]
    fn each_mistake_is_named() {
        for (text, expected) in [
            ("[mutants]\naccept = {}", "line 2"),
            ("[mutants.accepted]\nabc = \" \"", "`abc` has no reason"),
            ("[mutants.accepted]\nabc = true", "expected a string"),
            ("version = 2\n[later]", "needs a newer"),
            ("\n<<<<<<< HEAD", "line 2 has a merge conflict"),
        ] {
            let error = Config::parse(text).unwrap_err();
            assert!(error.contains(expected), "{error}");
        }
    }
}
