//! The part of a report that is about critics: the rounds, and each claim with the label that a run
//! gave it. It is also what is recorded between rounds.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::Verdict;

pub use crate::project::config::Role;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Critique {
    /// The commit that the change is from.
    pub base: String,
    /// The file in which this is recorded.
    pub record: String,
    pub max_rounds: u64,
    pub rounds: Vec<Round>,
    pub claims: Vec<Claim>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Round {
    pub number: u64,
    /// The critics had no notes from earlier rounds.
    pub blinded: bool,
    /// Every critic gave an answer, and every claim was tried.
    pub complete: bool,
    /// A digest of each changed file.
    pub files: BTreeMap<String, String>,
    #[serde(rename = "hearings")]
    pub critic_calls: Vec<CriticCall>,
    /// The claims that were made, or made again.
    pub claims: Vec<u64>,
    /// How many of them were verified findings, or were called high and not contested.
    pub severe: u64,
}

/// One critic in one role.
#[derive(Clone, Serialize, Deserialize)]
pub struct CriticCall {
    pub role: Role,
    pub critic: String,
    pub answer: String,
    pub failure: Option<String>,
    /// What did not fit in its packet.
    pub left_out: Vec<String>,
    /// The claims whose probes it was asked to mend. A review has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mending: Vec<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Claim {
    pub id: u64,
    /// 0 if it is from before the rounds were counted anew.
    pub round: u64,
    pub role: Role,
    #[serde(flatten)]
    pub statement: Statement,
    #[serde(flatten, deserialize_with = "Measurement::read")]
    pub measurement: Measurement,
    /// For a fix, the claim that it is to cure.
    pub cures: Option<u64>,
    pub settled: Option<Settlement>,
}

/// The critic's own words.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Statement {
    pub text: String,
    pub class: Option<String>,
    pub severity: Weight,
    pub file: Option<String>,
    pub line: Option<u64>,
    pub lesson: Option<String>,
    /// An earlier claim, for which this one brings a probe.
    pub revisits: Option<u64>,
    /// As it was written, which need not be in the proper form.
    pub probe: Option<Value>,
}

/// What can be told of a probe, even of one that can't be run.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ProbeOutline {
    pub kind: ProbeKind,
    #[serde(deserialize_with = "even_if_null")]
    pub input: Option<Value>,
    pub code: Value,
    #[serde(deserialize_with = "even_if_null")]
    pub cures: Option<Value>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ProbeKind {
    Input,
    Bug,
    Fix,
    #[default]
    #[serde(other)]
    Other,
}

fn even_if_null<'de, D: serde::Deserializer<'de>>(field: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(field).map(Some)
}

impl Statement {
    pub fn outline(&self) -> ProbeOutline {
        let probe = self.probe.as_ref().filter(|probe| probe.is_object());
        probe.and_then(|probe| ProbeOutline::deserialize(probe).ok()).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Weight {
    High,
    Medium,
    Low,
}

/// What came of a probe.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Measurement {
    pub label: Label,
    pub why: String,
    pub command: Option<String>,
    pub output: Option<String>,
    /// The probe's patch, in a form that `git apply` takes.
    pub patch: Option<String>,
    /// The input, as the file of a saved case.
    pub case: Option<CaseFile>,
    /// It was contested because the code, or for a planted bug the checks, did what they should.
    #[serde(skip)]
    pub has_passed: bool,
    /// The probe was not run, through no fault of its own.
    #[serde(skip)]
    pub is_untried: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CaseFile {
    /// From the workspace root.
    pub path: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Label {
    Verified,
    Contested,
    Theory,
    #[default]
    Unmeasured,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Settlement {
    pub by: SettledBy,
    /// How many rounds had been held or begun.
    pub round: u64,
    pub reason: String,
    /// It is somebody's word, given with `critique settle`.
    pub declared: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum SettledBy {
    Fix,
    Measurement,
    Retraction,
}

/// A critic's planted bug that the project has kept, and what the suites made of it this time.
#[derive(Serialize, Deserialize)]
pub struct LastingMutant {
    pub file: String,
    pub caught: bool,
    /// The finding that it gave, if it was caught.
    pub finding: Option<String>,
}

impl LastingMutant {
    pub fn verdict(&self) -> Verdict {
        if self.caught { Verdict::Go } else { Verdict::GoWithChanges }
    }
}

impl Measurement {
    /// A record has only this start of `why` to say so.
    const UNTRIED: &str = "it was not tried: ";

    pub fn untried(why: impl fmt::Display) -> Self {
        Self { why: format!("{}{why}", Self::UNTRIED), is_untried: true, ..Self::default() }
    }

    fn read<'a, D: Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
        let read = Self::deserialize(from)?;
        let is_untried = read.label == Label::Unmeasured && read.why.starts_with(Self::UNTRIED);
        Ok(Self { is_untried, ..read })
    }
}

impl Claim {
    /// It may be a finding, and a later run is to see.
    pub fn is_untried(&self) -> bool {
        self.measurement.is_untried && self.settled.is_none()
    }

    /// Its probe could not be run as it is written. A fix is left out, since the finding that it is
    /// for is a claim of its own.
    pub fn has_broken_probe(&self) -> bool {
        self.measurement.label == Label::Unmeasured
            && !self.is_untried()
            && self.cures.is_none()
            && self.settled.is_none()
    }

    /// It is severe, and no run can say whether it is true.
    pub fn is_in_doubt(&self) -> bool {
        self.has_broken_probe() && self.is_severe()
    }

    /// It keeps the loop from ending.
    pub fn is_pending(&self) -> bool {
        self.is_open_finding() || self.is_untried() || self.is_in_doubt()
    }

    pub fn kind(&self) -> ProbeKind {
        self.statement.outline().kind
    }

    /// A run has shown something to be wrong.
    pub fn is_finding(&self) -> bool {
        self.measurement.label == Label::Verified && self.kind() != ProbeKind::Fix
    }

    pub fn is_open_finding(&self) -> bool {
        self.is_finding() && self.settled.is_none()
    }

    pub fn verdict(&self) -> Verdict {
        match self.kind() {
            _ if !self.is_open_finding() => Verdict::Go,
            ProbeKind::Bug => Verdict::GoWithChanges,
            _ => Verdict::NoGo,
        }
    }

    pub fn is_severe(&self) -> bool {
        let is_word = matches!(self.measurement.label, Label::Theory | Label::Unmeasured);
        self.is_open_finding() || (is_word && self.statement.severity == Weight::High)
    }
}

impl Critique {
    pub fn open_findings(&self) -> impl Iterator<Item = &Claim> {
        self.claims.iter().filter(|claim| claim.is_open_finding())
    }

    pub fn is_pending(&self) -> bool {
        self.claims.iter().any(Claim::is_pending)
    }

    /// A blinded pass has left nothing pending, and no fix has come since.
    pub fn has_ended(&self) -> bool {
        let mut settled = self.claims.iter().filter_map(|claim| claim.settled.as_ref());
        self.rounds.last().is_some_and(|last| {
            last.blinded
                && last.complete
                && settled.all(|it| it.declared || it.round <= last.number)
        }) && !self.is_pending()
    }

    /// A round in which no critic said anything is no review.
    fn held(&self) -> impl DoubleEndedIterator<Item = &Round> {
        self.rounds.iter().filter(|round| round.complete || !round.claims.is_empty())
    }

    pub fn is_at_ceiling(&self) -> bool {
        self.held().count() as u64 >= self.max_rounds && !self.has_ended()
    }

    pub fn is_not_falling(&self) -> bool {
        let mut severe = self.held().rev().map(|round| round.severe);
        severe.next().zip(severe.next()).is_some_and(|(last, before)| last >= before.max(1))
    }

    pub fn verdict(&self) -> Verdict {
        self.claims.iter().map(Claim::verdict).max().unwrap_or(Verdict::Go)
    }
}
