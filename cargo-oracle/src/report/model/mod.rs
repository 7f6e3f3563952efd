//! What a report holds, and the verdict that follows from it.

mod accepting;
mod campaign;
pub mod critique;
mod doubts;
pub mod gate;
mod json;
mod mutation;
mod place;
mod revisions;
mod row;
pub mod shard;
mod stamp;
mod unmutated;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::system::process::stop::Reason;

pub use accepting::TRAILER;
pub use campaign::Campaign;
pub use doubts::no_mutant;
pub use mutation::{
    Change, DIFFERENTIAL, Disagreement, Matrix, MutantReport, Mutation, Outcome, Searched,
    SharedCode, Standing, SuiteOutcome, Witness,
};
pub use place::{Place, SuitePlace};
pub use revisions::{Comparison, Difference, FunctionReport, Revisions, Unrun};
pub use row::{Row, Severity};
pub use stamp::ShardInfo;
pub use unmutated::Unmutated;

/// What the library gives for one suite. A command's [`Report`] holds any number of them.
pub type SuiteReport = oracle_core::Report;

/// Of the JSON. Fields may be added within a version, and never changed or removed.
pub const VERSION: u64 = 1;

/// Where several apply, the last one here wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Go,
    GoWithChanges,
    Unknown,
    NoGo,
}

impl Verdict {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Go => 0,
            Self::NoGo => 1,
            Self::Unknown => 3,
            Self::GoWithChanges => 4,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Go => "GO",
            Self::GoWithChanges => "GO-WITH-CHANGES",
            Self::Unknown => "UNKNOWN",
            Self::NoGo => "NO-GO",
        })
    }
}

display_as_in_json!(Comparison, Outcome, Severity, gate::State, gate::Status, gate::Strength);
display_as_in_json!(critique::Weight, critique::Label, critique::SettledBy);

/// Its fields are those of the JSON.
#[derive(Default, Serialize, Deserialize)]
pub struct Report {
    #[serde(rename = "partial")]
    pub(super) is_partial: bool,
    /// What could not be checked, beside what the suites say for themselves.
    #[serde(rename = "unknown")]
    pub(super) problems: Vec<Obstacle>,
    pub warnings: Vec<String>,
    /// Why each suite that its test's attributes leave out was not run, by its id.
    #[serde(default)]
    pub(super) skipped: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<ShardInfo>,
    /// What belongs to no other part: an ordinary test that fails before any mutant is tried, and the
    /// findings and holes, other than a suite's, of the reports that a merge had to leave out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub salvaged: Vec<Row>,
    /// The way from the top of the repository to the workspace root.
    #[serde(default)]
    pub folder: String,
    /// By the suite's id.
    #[serde(default)]
    pub places: BTreeMap<String, SuitePlace>,
    #[serde(deserialize_with = "json::suites")]
    pub suites: Vec<SuiteReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub campaign: Option<Campaign>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate: Option<gate::Gate>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lasting_mutants: Vec<critique::LastingMutant>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub critique: Option<critique::Critique>,
    #[serde(flatten, skip_deserializing)]
    pub mutation: Option<Mutation>,
    #[serde(flatten, skip_deserializing)]
    pub revisions: Option<Revisions>,
    /// The text of each file that has a mutant, or shared or unrun code, by the name that those give it.
    #[serde(default)]
    pub sources: BTreeMap<String, String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Obstacle {
    pub(super) message: String,
    pub(super) cure: String,
    #[serde(skip)]
    pub(super) is_lack_of_shards: bool,
}

impl Report {
    pub fn unknown(&mut self, message: impl Into<String>, cure: impl Into<String>) {
        let (message, cure) = (message.into(), cure.into());
        self.problems.push(Obstacle { message, cure, is_lack_of_shards: false });
    }

    pub fn skip(&mut self, suite: &str, why: String) {
        self.warnings.push(why.clone());
        self.skipped.insert(suite.to_owned(), why);
    }

    /// Takes in how the command ended. Bad usage is given back, unless a finding would be lost with it.
    pub fn conclude(&mut self, result: Result<(), Error>) -> Result<(), Error> {
        match result {
            Err(error @ Error::Usage(_)) if self.verdict() != Verdict::NoGo => return Err(error),
            Err(Error::Interrupted) | Ok(()) => {}
            Err(error) => self.could_not_run(&error),
        }
        if let Some(reason) = crate::system::process::stop::reason().filter(|_| !self.is_partial) {
            self.cut_short(reason);
        }
        Ok(())
    }

    pub fn could_not_run(&mut self, error: &Error) {
        self.unknown(format!("the run could not go on:\n{error}"), "mend that, and run it again");
    }

    pub fn cut_short(&mut self, reason: Reason) {
        self.is_partial = true;
        match reason {
            Reason::Interrupted => self.unknown(
                "the run was interrupted, so this report is partial",
                "run it again, and let it finish",
            ),
            Reason::OutOfTime(time) => self.unknown(
                format!(
                    "the {} of `--time` ran out, so this report is partial",
                    humantime::format_duration(time)
                ),
                if self.gate.is_some() {
                    "allow more, or choose a lower `--level`"
                } else {
                    "allow more, or try fewer mutants with `--in-diff` or `--file`"
                },
            ),
        }
    }

    pub fn unmutated(&self) -> Option<&Unmutated> {
        self.mutation.as_ref()?.unmutated.as_ref()
    }

    pub fn mutants(&self) -> impl Iterator<Item = &MutantReport> + Clone {
        self.mutation.iter().flat_map(|mutation| &mutation.mutants)
    }

    /// Each once, though a suite may have run under several seeds.
    pub fn suite_ids(&self) -> BTreeSet<&str> {
        self.suites.iter().map(|suite| suite.suite()).collect()
    }

    pub fn has_findings(&self) -> bool {
        self.suites.iter().any(|suite| !suite.findings().is_empty())
    }

    /// A shard alone is never a pass.
    pub fn verdict(&self) -> Verdict {
        self.own_verdict().max(if self.shard.is_some() { Verdict::Unknown } else { Verdict::Go })
    }

    /// The verdict, or for a shard, that on its own share. It gives the exit code, since a job runner
    /// would take any other for a failure of the shard.
    pub fn own_verdict(&self) -> Verdict {
        if self.salvaged.iter().any(|row| row.severity == Severity::Finding) {
            return Verdict::NoGo;
        }
        let gate = self.gate.iter().map(gate::Gate::verdict);
        let lasting = self.lasting_mutants.iter().map(critique::LastingMutant::verdict);
        let parts =
            gate.chain(lasting).chain(self.critique.iter().map(critique::Critique::verdict));
        parts.fold(self.verdict_of_runs(), Verdict::max)
    }

    /// No test need reach the share of a shard.
    fn rests_on_ordinary_tests(&self) -> bool {
        let is_share = self.mutation.as_ref().is_some_and(|it| it.selected.is_some());
        let mut commands = self.gate.iter().flat_map(|gate| &gate.commands);
        is_share
            || commands.any(|run| run.is_ordinary_tests)
            || self.mutants().any(|it| it.tests > 0 || it.must_run)
    }

    fn verdict_of_runs(&self) -> Verdict {
        if let Some(revisions) = &self.revisions {
            return revisions.verdict().max(if self.problems.is_empty() {
                Verdict::Go
            } else {
                Verdict::Unknown
            });
        }
        let has_passed =
            |suite: &SuiteReport| suite.has_passed() || (self.shard.is_some() && suite.is_clean());
        let is_checked = self.problems.is_empty()
            && (!self.suites.is_empty() || self.rests_on_ordinary_tests())
            && self.suites.iter().all(has_passed);
        match &self.mutation {
            _ if self.has_findings() => Verdict::NoGo,
            _ if !is_checked => Verdict::Unknown,
            Some(mutation) if !mutation.untested.is_empty() => Verdict::Unknown,
            Some(mutation) if mutation.holes().next().is_some() => Verdict::GoWithChanges,
            Some(mutation) if !mutation.disagreements().is_empty() => Verdict::GoWithChanges,
            _ => Verdict::Go,
        }
    }
}
