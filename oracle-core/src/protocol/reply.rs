//! What a child sends: its hello, and then replies.

use serde_json::Value;

use crate::json::{Json, Object};
use crate::report::Report;

/// What every hello has, in every version, so that any two releases can tell which is the older.
#[derive(Json)]
pub struct Versions {
    pub protocol: Option<u64>,
    pub release: Option<String>,
}

/// Adds our [`Versions`].
pub(crate) fn hello(fields: Value) -> Value {
    let release = Some(env!("CARGO_PKG_VERSION").into());
    let ours = Versions { protocol: Some(super::VERSION), release };
    Object::default().flatten(fields).flatten(ours.to_value()).end()
}

#[derive(Json)]
pub struct Hello {
    pub suite: String,
    pub should_panic: bool,
    /// The name of the thread, which libtest makes that of its test.
    pub test: Option<String>,
    pub declared: Declared,
}

/// What a suite consists of in one build, with every constant and `#[cfg]` resolved.
#[derive(Clone, Debug, Default, Json)]
pub struct Declared {
    /// As `file!()` gives it, which is from the workspace root.
    pub file: String,
    pub line: usize,
    /// The tokens of the attribute and its item. A suite from the builder has none.
    pub source: String,
    pub implementations: Vec<String>,
    /// Those of the implementations that are in other languages.
    pub foreign: Vec<String>,
    /// For each of those that is in C, the files, flags and libraries that it is built from.
    #[json(default)]
    pub c_builds: Vec<(String, Vec<String>)>,
    pub mutants: Vec<String>,
    /// The kind and name of each check, assumption and waiver.
    pub items: Vec<(String, String)>,
    pub cases: u64,
    pub seed: u64,
    /// In seconds.
    pub timeout: f64,
    pub tolerance: Option<f64>,
    pub allow: Vec<String>,
}

#[derive(Json)]
pub(crate) enum Reply {
    /// The report that stands if the child is killed. Another reply follows.
    SoFar(Value),
    Answer(Value),
    /// The child then ends, since a thread that hangs or is dying leaves it unfit for more.
    LastAnswer(Value),
    /// It ends after this too.
    Error(String),
}

impl Reply {
    pub fn new(answer: &impl Json, is_last: bool) -> Reply {
        if is_last {
            Reply::LastAnswer(answer.to_value())
        } else {
            Reply::Answer(answer.to_value())
        }
    }
}

/// The answer to `Attempt` and to `Threads`.
#[derive(Json)]
pub(crate) struct ChildRun {
    pub report: Report,
    /// A call hung, or was about to end the process.
    pub was_stopped: bool,
    /// What a thread that panicked did, as the rest of a sentence.
    pub stray: Option<String>,
}
