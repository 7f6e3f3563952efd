//! What the CLI and a worker say to each other, as a line of JSON each time.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The argument with which this program is a worker.
pub const WORKER: &str = "__tests";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Containment {
    None,
    Sandbox,
    /// The sandbox, with a network and temporary folders of the worker's own.
    Namespaces,
}

/// The first message. The answer is why it can't be done, if it can't.
#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub containment: Containment,
    pub scratch: PathBuf,
    /// Temporary folders that tests know by name, for the worker to have its own of.
    pub covered: Vec<PathBuf>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Program {
    pub id: usize,
    pub path: PathBuf,
    pub folder: PathBuf,
    pub env: Vec<(String, String)>,
    pub should_fail: bool,
}

/// One process.
#[derive(Serialize, Deserialize)]
pub struct Request {
    /// `None` for that of the request before.
    pub program: Option<Program>,
    /// Their names under the standard harness. With none, the program is the test.
    pub tests: Vec<String>,
    pub switch: u64,
    pub fuel: u64,
    pub time: Duration,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Passed,
    #[default]
    Failed,
    OutOfFuel,
    OutOfTime,
    /// With the signal, in words.
    Killed(String),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Reply {
    pub ending: Ending,
    /// Of several tests, the places of those that were seen to start, in that order.
    pub started: Vec<usize>,
    /// What a trace reached, and the fuel that it was granted.
    pub probes: Vec<u64>,
    pub fuel: u64,
    pub time: Duration,
}
