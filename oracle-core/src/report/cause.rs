//! What a divergence has in common with the other cases of its cause, and the causes that are accepted.

use crate::json::Json;

#[derive(Clone, Debug, Default, Json)]
#[json(default)]
#[doc(hidden)]
pub struct FindingCause {
    /// A hash of the minimal input, by which `cargo oracle accept` knows it.
    pub id: String,
    /// Those of its other minimal inputs, which another run may take for its own.
    pub aliases: Vec<String>,
    /// How many had it, of those that were `sorted`, of all the cases that `diverged`.
    pub cases: u64,
    pub sorted: u64,
    pub diverged: u64,
    /// What sets it off, where that is clear.
    pub when: Vec<String>,
    /// The minimal inputs of the symptoms after the first.
    pub also: Vec<String>,
    /// Each `file:line` that only its cases run.
    pub lines: Vec<String>,
    /// What accepting it would write down.
    pub entry: String,
    /// The command that does so.
    pub accept: String,
    /// For the CLI to work out the lines from.
    #[json(omit_null)]
    pub edges: Option<CauseEdges>,
}

#[derive(Clone, Debug, Default, Json)]
#[doc(hidden)]
pub struct CauseEdges {
    /// Those that all of its cases take.
    pub own: Vec<u64>,
    /// Those that any other case takes.
    pub others: Vec<u64>,
}

#[derive(Clone, Debug, Json)]
#[doc(hidden)]
pub struct AcceptedReport {
    pub id: String,
    pub reason: String,
    /// The cases that had it.
    pub hits: u64,
}
