//! The one model of a run's result. Each format is a pure function of it.

mod cause;
pub(crate) mod coverage;
mod explored;
mod finding;
mod json;
pub(crate) mod phrases;
mod spread;

use std::fmt;
use std::time::{Duration, Instant};

use crate::json::Json;
pub use cause::{AcceptedReport, CauseEdges, FindingCause};
pub use coverage::Coverage;
pub use explored::{Largest, Learned, Limit, Unit};
pub use finding::{
    Exhibit, FailedCheck, Finding, FindingKind, FoundIn, Output, SpecPair, either_way,
};
pub(crate) use spread::Spread;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Json)]
pub enum Verdict {
    /// Something was checked, and nothing was found.
    Pass,
    /// There is at least one finding.
    Fail,
    /// Nothing was found, but the run checked too little to say so, or could not run in full.
    Unknown,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The result of running a [`Suite`](crate::Suite). It displays as the text that a test prints.
#[derive(Clone, Debug, Json)]
#[must_use = "a report checks nothing until it is read; call `assert_pass`"]
#[json(computed = version, computed = verdict, computed = cases, computed = checks)]
pub struct Report {
    pub(crate) suite: String,
    pub(crate) seed: u64,
    #[doc(hidden)]
    pub implementations: Vec<String>,
    #[doc(hidden)]
    pub findings: Vec<Finding>,
    #[doc(hidden)]
    #[json(rename = "unknown")]
    pub problems: Vec<Problem>,
    #[doc(hidden)]
    pub warnings: Vec<String>,
    #[doc(hidden)]
    pub inputs: Inputs,
    #[doc(hidden)]
    pub checks: Vec<CheckReport>,
    #[doc(hidden)]
    #[json(default)]
    pub specs: Vec<SpecReport>,
    #[doc(hidden)]
    pub waivers: Vec<WaiverReport>,
    #[doc(hidden)]
    #[json(default)]
    pub accepted: Vec<AcceptedReport>,
    #[doc(hidden)]
    pub mutants: Vec<MutantReport>,
    #[doc(hidden)]
    #[json(rename = "duration_ms", with = self::json::milliseconds)]
    pub duration: Duration,
    /// When the search first saw a failure, for benchmarks.
    #[doc(hidden)]
    #[json(default, omit_null, with = self::json::unwritten)]
    pub failed_at: Option<Instant>,
    /// If only a share of the cases was run: which, and what merging the shares needs. That is
    /// read only by the merge, so damage to it loses no finding.
    #[doc(hidden)]
    #[json(omit_null)]
    pub share: Option<serde_json::Value>,
}

/// Something that could not be checked.
#[derive(Clone, Debug, PartialEq, Json)]
#[doc(hidden)]
pub struct Problem {
    pub cause: Cause,
    pub message: String,
    pub cure: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Json)]
#[doc(hidden)]
pub enum Cause {
    Configuration,
    NoCheck,
    NoCases,
    MostlySkipped,
    MostlyErr,
    ConstantOutput,
    SavedCase,
    Data,
    Replay,
    Generator,
    ChangedInput,
    Interrupted,
    Worker,
    Specs,
    HiddenField,
    ThreadPanic,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Problem {
    pub fn new(cause: Cause, message: impl Into<String>, cure: impl Into<String>) -> Problem {
        Problem { cause, message: message.into(), cure: cure.into() }
    }

    pub fn repeats(&self, other: &Problem) -> bool {
        // These come up on case after case, each time with other values in the message.
        let is_general = matches!(self.cause, Cause::Generator | Cause::ChangedInput);
        self == other || (is_general && self.cause == other.cause)
    }
}

/// What the inputs were like. A missing count reads as 0, so that no finding is lost for want of one.
#[derive(Clone, Debug, Default, Json)]
#[json(default)]
#[doc(hidden)]
pub struct Inputs {
    pub saved: u64,
    pub data: u64,
    pub fuzzed: u64,
    pub generated: u64,
    pub replayed: u64,
    /// How many generated inputs were looked at, and how many of those differ.
    pub sampled: u64,
    pub distinct: u64,
    #[json(flatten)]
    pub(crate) spread: Spread,
    pub skipped: u64,
    pub skips: Vec<SkipReason>,
    pub waived: u64,
    pub ok: u64,
    pub err: u64,
    pub panicked: u64,
    pub failed: u64,
    pub methods: Vec<MethodReport>,
    #[json(omit_null)]
    pub learned: Option<Learned>,
    #[json(omit_null)]
    pub largest: Option<Largest>,
    #[json(omit_null)]
    pub coverage: Option<Coverage>,
}

#[derive(Clone, Debug, Json)]
#[doc(hidden)]
pub struct SkipReason {
    pub reason: String,
    pub count: u64,
}

/// What became of the calls of one method of a trait.
#[derive(Clone, Debug, Default, Json)]
#[doc(hidden)]
pub struct MethodReport {
    pub name: String,
    pub succeeded: u64,
    /// Every side gave `Err`, or panicked.
    pub failed: u64,
    pub skipped: u64,
    /// One for each implementation.
    #[json(default)]
    pub skipped_by: Vec<Skips>,
}

/// The calls of one method that a side was the first to skip.
#[derive(Clone, Copy, Debug, Default, Json)]
#[doc(hidden)]
pub struct Skips {
    pub count: u64,
    /// Those that an earlier side had answered.
    pub answered: u64,
}

#[derive(Clone, Debug, Json)]
#[doc(hidden)]
pub struct CheckReport {
    pub name: String,
    pub kind: String,
    /// On an implementation.
    #[json(default)]
    pub failed: bool,
    /// The mutants that it caught.
    pub caught: Vec<String>,
}

#[derive(Clone, Debug, Json)]
#[doc(hidden)]
pub struct SpecReport {
    pub name: String,
    pub invariants: Vec<String>,
    /// How many it rejected of the outputs that every spec judged.
    pub rejected: u64,
}

#[derive(Clone, Debug, Json)]
#[doc(hidden)]
pub struct WaiverReport {
    pub name: String,
    pub reason: String,
    /// The cases on which it covered a divergence.
    pub hits: u64,
}

#[derive(Clone, Debug, Json)]
#[doc(hidden)]
pub struct MutantReport {
    pub name: String,
    pub outcome: MutantOutcome,
    pub caught_by: Vec<String>,
    pub witnesses: Vec<Exhibit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Json)]
#[doc(hidden)]
pub enum MutantOutcome {
    Caught,
    Missed,
    NotRun,
}

impl fmt::Display for MutantOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Report {
    #[doc(hidden)]
    pub fn has_passed(&self) -> bool {
        self.verdict() == Verdict::Pass
    }

    /// It has no finding, and left nothing unchecked that was asked of it. Unlike a pass, this can
    /// be said of a shard.
    #[doc(hidden)]
    pub fn is_clean(&self) -> bool {
        self.findings.is_empty() && self.problems.is_empty()
    }

    #[doc(hidden)]
    pub fn has_seen_fail(&self, check: &CheckReport) -> bool {
        check.failed || !check.caught.is_empty() || self.is_rejecting(check)
    }

    /// Whether specs differ by this check. The output may be a borrowed one, on which nothing has `failed`.
    pub(crate) fn is_rejecting(&self, check: &CheckReport) -> bool {
        let splits = self.findings.iter().filter(|it| it.kind == FindingKind::SpecDisagreement);
        splits.flat_map(|it| &it.exhibit.failures).any(|failure| failure.is_of(&check.name))
    }

    /// How the run ended. A finding outranks anything that could not be checked.
    pub fn verdict(&self) -> Verdict {
        match (self.findings.is_empty(), self.problems.is_empty() && self.share.is_none()) {
            (false, _) => Verdict::Fail,
            (true, false) => Verdict::Unknown,
            (true, true) => Verdict::Pass,
        }
    }

    /// The [id](crate::Suite::id) of the suite.
    pub fn suite(&self) -> &str {
        &self.suite
    }

    /// The seed that the inputs came from.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// How many inputs were tried: saved, from `data` and generated, skipped ones included.
    pub fn cases(&self) -> u64 {
        let Inputs { saved, data, fuzzed, generated, replayed, .. } = self.inputs;
        [saved, data, fuzzed, generated, replayed].into_iter().fold(0, u64::saturating_add)
    }

    /// The distinct findings, in the order of their first failing inputs.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The whole report in the versioned JSON format that `ORACLE_REPORT` writes.
    pub fn to_json(&self) -> String {
        format!("{:#}\n", self.to_value())
    }
}
