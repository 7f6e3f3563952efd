//! The report as JSON, and back. Nothing is lost on the way, so a stored report can be rendered in
//! any format.

use oracle_core::__cli::Json;
use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::stamp::RUN_MISSING;
use super::{Report, SuiteReport, VERSION, shard};
use crate::error::BadFile;

#[derive(Serialize)]
struct Document<'a> {
    version: u64,
    verdict: String,
    #[serde(flatten)]
    report: &'a Report,
}

/// What says how to read the rest of a stored report, a command's or a suite's.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Head {
    version: Value,
    verdict: Value,
    suite: Option<Value>,
    mutants: Option<IgnoredAny>,
    functions: Option<IgnoredAny>,
}

impl Head {
    fn of(json: &Value) -> Self {
        Self::deserialize(json).unwrap_or_default()
    }

    /// A verdict may rest on a part that this release does not know, or that was taken out.
    fn check_verdict(&self, verdict: &str) -> Result<(), BadFile> {
        if self.verdict == verdict {
            return Ok(());
        }
        let stated = &self.verdict;
        Err(BadFile::Invalid(format!(
            "its verdict is {stated}, but what it holds comes to {verdict}"
        )))
    }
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
        let head = Head::of(&json);
        match head.version.as_u64() {
            Some(VERSION) => {}
            Some(version) if version > VERSION => {
                return Err(BadFile::Invalid(format!(
                    "it is of version {version}, so update cargo-oracle"
                )));
            }
            _ => return Err(BadFile::NoVersion(VERSION)),
        }
        if head.suite.is_some() {
            return Ok(Self { suites: vec![suite(&json)?], ..Self::default() });
        }
        let mut report = Self::deserialize(&json)?;
        // Serde would take a damaged part for an absent one.
        report.mutation = head.mutants.map(|_| Deserialize::deserialize(&json)).transpose()?;
        report.revisions = head.functions.map(|_| Deserialize::deserialize(&json)).transpose()?;
        report.problems.iter_mut().for_each(|it| it.is_lack_of_shards = it.cure == RUN_MISSING);
        if report.shard.as_ref().is_some_and(|stamp| !shard::is_valid(&stamp.shard)) {
            return Err(BadFile::Invalid("its `shard` is out of range".into()));
        }
        head.check_verdict(&report.verdict().to_string())?;
        Ok(report)
    }
}

fn suite(json: &Value) -> Result<SuiteReport, BadFile> {
    let head = Head::of(json);
    let name = head.suite.as_ref().unwrap_or(&Value::Null);
    let suite = SuiteReport::from_value(json).map_err(|why| {
        BadFile::Invalid(format!("the suite {name} lacks a field, or has a bad one: {why}"))
    })?;
    head.check_verdict(&suite.verdict().to_string())?;
    Ok(suite)
}

pub fn suites<'a, D: Deserializer<'a>>(from: D) -> Result<Vec<SuiteReport>, D::Error> {
    let suites = Vec::<Value>::deserialize(from)?;
    suites.iter().map(suite).collect::<Result<_, _>>().map_err(Error::custom)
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
    fn no_finding_is_lost_to_a_missing_count() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/v1/report-fail.json");
        let mut json: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        json["inputs"].as_object_mut().unwrap().retain(|_, value| !value.is_number());
        let report = Report::from_json(&json.to_string()).unwrap();
        assert!(!report.suites[0].findings().is_empty());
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
