//! The part of a report that is about two revisions.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Place, Verdict};

#[derive(Serialize, Deserialize)]
pub struct Revisions {
    pub revision: String,
    /// It is empty if releases were compared.
    pub commit: String,
    /// The version of each, by its package.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub releases: BTreeMap<String, String>,
    #[serde(default)]
    pub allows_rounding: bool,
    pub functions: Vec<FunctionReport>,
    /// How many functions can reach no change. Only a report from before a removed item was an
    /// objection has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_out: Option<u64>,
    /// How many functions of a large library may reach a change, but were not among the nearest.
    #[serde(default)]
    pub far: u64,
    pub unrun: Vec<Unrun>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Comparison {
    Diverged,
    /// Only in the last digits of floats.
    Rounding,
    Same,
    #[default]
    NotCompared,
    /// It would have been called, had the run got so far.
    Callable,
    Added,
    Removed,
}

#[derive(Default, Serialize, Deserialize)]
pub struct FunctionReport {
    pub package: String,
    pub name: String,
    /// In the new version.
    pub place: Option<Place>,
    /// If it differs or is gone, a changed line that may be why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Place>,
    pub outcome: Comparison,
    /// Why it was not compared.
    pub reason: Option<String>,
    /// The inputs on which the versions agreed.
    pub cases: u64,
    /// All the inputs that it was run on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tried: Option<u64>,
    /// Of `cases`, those that gave an `Ok` or a `Some` if it can, and those on which both panicked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ok: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub some: Option<u64>,
    #[serde(default)]
    pub panicked: u64,
    /// If it differs or is gone, a digest of the changes that it can reach.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    /// If it differs, the command that compares it again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<String>,
    pub differences: Vec<Difference>,
    pub accepted: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Difference {
    /// Those of the last call.
    pub arguments: Vec<String>,
    pub inputs: Vec<String>,
    /// Statements of Rust that show it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    pub old: String,
    pub new: String,
}

/// A change that no comparison exercised.
#[derive(Default, Serialize, Deserialize)]
pub struct Unrun {
    pub name: String,
    pub file: String,
    pub line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    pub accepted: bool,
}

impl Comparison {
    pub fn is_compared(self) -> bool {
        matches!(self, Self::Diverged | Self::Rounding | Self::Same)
    }
}

impl FunctionReport {
    pub fn path(&self) -> String {
        format!("{}::{}", self.package, self.name)
    }
}

impl Revisions {
    pub fn new(revision: &str, commit: &str) -> Self {
        Self {
            revision: revision.to_owned(),
            commit: commit.to_owned(),
            releases: BTreeMap::new(),
            allows_rounding: false,
            functions: Vec::new(),
            left_out: Some(0),
            far: 0,
            unrun: Vec::new(),
        }
    }

    pub fn of_releases(releases: BTreeMap<String, String>) -> Self {
        let name = match releases.first_key_value().filter(|_| releases.len() == 1) {
            Some((package, version)) => format!("{package} {version}"),
            None => "the published releases".to_owned(),
        };
        Self { releases, ..Self::new(&name, "") }
    }

    pub fn with(&self, outcome: Comparison) -> impl Iterator<Item = &FunctionReport> {
        self.functions.iter().filter(move |function| function.outcome == outcome)
    }

    pub fn objections(&self) -> impl Iterator<Item = &FunctionReport> {
        let rounded = self.with(Comparison::Rounding).filter(|_| !self.allows_rounding);
        let removed = self.with(Comparison::Removed).filter(|_| self.left_out.is_some());
        self.with(Comparison::Diverged)
            .chain(rounded)
            .chain(removed)
            .filter(|function| !function.accepted)
    }

    pub fn compared(&self) -> u64 {
        self.functions.iter().filter(|function| function.outcome.is_compared()).count() as u64
    }

    /// Although there was something to compare.
    pub fn has_compared_nothing(&self) -> bool {
        let mut uncalled =
            self.with(Comparison::NotCompared).chain(self.with(Comparison::Callable));
        let is_excused = !self.unrun.is_empty() && self.unrun.iter().all(|it| it.accepted);
        self.compared() == 0
            && (self.left_out.is_none() || (uncalled.next().is_some() && !is_excused))
    }

    pub fn verdict(&self) -> Verdict {
        match self.objections().next() {
            Some(_) => Verdict::NoGo,
            None if self.has_compared_nothing()
                || self.unrun.iter().any(|unrun| !unrun.accepted) =>
            {
                Verdict::Unknown
            }
            None => Verdict::Go,
        }
    }
}
