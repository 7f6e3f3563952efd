//! The part of a report that is about the gate.

mod claims;

use std::collections::BTreeMap;

use oracle_core::__cli::Arrange;
use serde::{Deserialize, Serialize};

use super::{Place, Verdict};
use crate::project::config::Level;

pub use claims::{CheckClaim, Strength};

#[derive(Default, Serialize, Deserialize)]
pub struct Gate {
    pub level: Level,
    /// The hash of the files that were checked.
    pub tree: String,
    /// The commit that the lock and the configuration came from.
    pub base: Option<String>,
    /// The hash of the tree's own lock, which `--approved` takes.
    pub lock: Option<String>,
    pub environment: BTreeMap<String, String>,
    pub unapproved: Vec<Unapproved>,
    /// New parts of the verifier, which need no approval and have no protection without it.
    pub unlocked: Vec<String>,
    /// Changed functions that only another build has, and that no suite ran there.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unreached: Vec<Unreached>,
    pub commands: Vec<CommandRun>,
    pub controls: Vec<Control>,
    pub directive: Option<Directive>,
    pub claims: Vec<CheckClaim>,
    /// The file that holds this report.
    pub evidence: Option<String>,
    /// Nothing was run, since an earlier run had checked the same tree in the same way.
    pub reused: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Unreached {
    pub function: String,
    pub place: Place,
}

/// A change to the verifier.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Unapproved {
    pub suite: Option<String>,
    pub place: Place,
    pub what: String,
    pub edit: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Pass,
    Unknown,
    Fail,
}

/// One of the `[commands]`, or a run of the tests that are no suites.
#[derive(Serialize, Deserialize)]
pub struct CommandRun {
    pub name: String,
    pub command: String,
    pub place: Place,
    pub verdict: Status,
    /// How it ended, as in `exited with 101`.
    pub ending: String,
    pub output: String,
    pub duration_ms: u64,
    #[serde(default, rename = "ordinary_tests", skip_serializing_if = "std::ops::Not::not")]
    pub is_ordinary_tests: bool,
}

/// A locked witness on which checks were seen to fail again.
#[derive(Serialize, Deserialize)]
pub struct Control {
    pub suite: String,
    pub mutant: String,
    pub failed: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Directive {
    pub intent: String,
    /// When it was approved as it stands, if it was.
    pub frozen: Option<String>,
    /// The commit that froze it, if that has been made.
    pub commit: Option<String>,
    pub criteria: Vec<Criterion>,
}

#[derive(Serialize, Deserialize)]
pub struct Criterion {
    pub text: String,
    /// As it was written.
    pub check: String,
    pub place: Place,
    /// Each suite and check that this names. There should be one.
    pub names: Vec<(String, String)>,
    pub state: State,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Met,
    Failed,
    /// Its check passed, and was not seen to fail on a mutant.
    Unproved,
    /// Its check did not run to a verdict.
    Unchecked,
    NoSuchCheck,
    Ambiguous,
    /// It is judged when the shards are merged.
    Pending,
}

impl Gate {
    /// Adds another shard. `Report::judge_gate` is due once all are in.
    pub fn merge(&mut self, other: Self) {
        for change in other.unapproved {
            if !self.unapproved.contains(&change) {
                self.unapproved.push(change);
            }
        }
        self.unreached.extend(other.unreached);
        self.commands.extend(other.commands);
        self.commands.arrange_by_key(|run| (!run.is_ordinary_tests).then(|| run.name.clone()));
        self.controls.extend(other.controls);
        self.controls.arrange_by(|a, b| (&a.suite, &a.mutant).cmp(&(&b.suite, &b.mutant)));
        self.evidence = None;
    }

    pub fn verdict(&self) -> Verdict {
        let commands = self.commands.iter().map(|run| match run.verdict {
            Status::Pass => Verdict::Go,
            Status::Unknown => Verdict::Unknown,
            Status::Fail => Verdict::NoGo,
        });
        let criteria = self.directive.iter().flat_map(|it| &it.criteria).map(|it| match it.state {
            State::Met | State::Pending => Verdict::Go,
            State::Failed => Verdict::NoGo,
            _ => Verdict::Unknown,
        });
        let changes = if self.unapproved.is_empty() { Verdict::Go } else { Verdict::NoGo };
        let holes = (!self.unreached.is_empty()).then_some(Verdict::GoWithChanges);
        commands.chain(criteria).chain(holes).fold(changes, Verdict::max)
    }
}
