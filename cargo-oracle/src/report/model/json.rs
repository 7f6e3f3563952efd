//! The report as JSON, and back. Nothing is lost on the way, so a stored report can be rendered in
//! any format.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Report, VERSION};
use crate::error::BadFile;

#[derive(Serialize)]
struct Document<'a> {
    version: u64,
    verdict: String,
    #[serde(flatten)]
    report: &'a Report,
}

impl Report {
    pub fn to_json(&self) -> String {
        let document =
            Document { version: VERSION, verdict: self.verdict().to_string(), report: self };
        serde_json::to_string_pretty(&document).expect("every key is a string") + "\n"
    }

    /// Reads a command's report, or that of one suite.
    pub fn from_json(text: &str) -> Result<Self, BadFile> {
        let json: Value = serde_json::from_str(text)?;
        match json["version"].as_u64() {
            Some(VERSION) => {}
            Some(version) if version > VERSION => {
                return Err(BadFile::Invalid(format!(
                    "it is of version {version}, so update cargo-oracle"
                )));
            }
            _ => return Err(BadFile::NoVersion(VERSION)),
        }
        if json.get("suite").is_some() {
            return Ok(Self { suites: vec![suites::read(&json)?], ..Self::default() });
        }
        let mut report = Self::deserialize(&json)?;
        report.mutation = flattened(&json, "mutants")?;
        report.revisions = flattened(&json, "functions")?;
        if report.shard.as_ref().is_some_and(|stamp| !super::shard::is_valid(&stamp.shard)) {
            return Err(BadFile::Invalid("its `shard` is out of range".into()));
        }
        same_verdict(&json, &report.verdict().to_string())?;
        Ok(report)
    }
}

/// Serde would take a damaged part for an absent one.
fn flattened<T: DeserializeOwned>(json: &Value, field: &str) -> Result<Option<T>, BadFile> {
    Ok(json.get(field).map(|_| T::deserialize(json)).transpose()?)
}

/// A verdict may rest on a part that this release does not know, or that was taken out.
fn same_verdict(json: &Value, verdict: &str) -> Result<(), BadFile> {
    if json["verdict"] == verdict {
        return Ok(());
    }
    Err(BadFile::Invalid(format!(
        "its verdict is {}, but what it holds comes to {verdict}",
        json["verdict"]
    )))
}

pub mod suites {
    use oracle_core::__cli::{read_report, report_json};
    use oracle_core::Report;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};
    use serde_json::Value;

    use crate::error::BadFile;

    pub fn read(json: &Value) -> Result<Report, BadFile> {
        let damaged = || format!("the suite {} lacks a field, or has a bad one", json["suite"]);
        let suite = read_report(json).ok_or_else(|| BadFile::Invalid(damaged()))?;
        super::same_verdict(json, &suite.verdict().to_string())?;
        Ok(suite)
    }

    pub fn serialize<S: Serializer>(suites: &[Report], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(suites.iter().map(report_json))
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Vec<Report>, D::Error> {
        let suites = Vec::<Value>::deserialize(from)?;
        suites.iter().map(read).collect::<Result<_, _>>().map_err(Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A later release may write more.
    fn holds(whole: &Value, part: &Value) -> bool {
        match (whole, part) {
            (Value::Object(whole), Value::Object(part)) => {
                part.iter().all(|(name, part)| whole.get(name).is_some_and(|it| holds(it, part)))
            }
            (Value::Array(whole), Value::Array(part)) => {
                whole.len() == part.len() && whole.iter().zip(part).all(|(a, b)| holds(a, b))
            }
            _ => whole == part,
        }
    }

    #[test]
    fn no_field_of_version_1_is_lost() {
        let is_kept = |json: &Value| {
            let written = Report::from_json(&json.to_string()).unwrap().to_json();
            holds(&serde_json::from_str(&written).unwrap(), json)
        };
        for (name, field) in [
            ("check", "/gate/claims/0/strength"),
            ("check-shards/1", "/lasting_mutants/0/finding"),
            ("check-shards/2", "/shard/settings"),
            ("critique", "/critique/claims/0/label"),
            ("diff", "/functions/0/tried"),
            ("fuzz", "/campaign/executions"),
            ("mutants", "/matrix/0/checks"),
            ("salvaged", "/salvaged/0/detail"),
        ] {
            let path = format!("{}/../tests/fixtures/v1/{name}.json", env!("CARGO_MANIFEST_DIR"));
            let mut json: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
            assert!(json.pointer(field).is_some() && is_kept(&json), "{name}");
            json["unheard_of"] = true.into();
            assert!(!is_kept(&json), "{name}");
        }
    }
}
