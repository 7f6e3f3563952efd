//! A finding, and the case that shows it.

use std::fmt;

use serde_json::Value;

use super::cause::FindingCause;
use crate::json::{Json, JsonError};
use crate::vecs::CollectVec;

/// What went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Json)]
#[non_exhaustive]
pub enum FindingKind {
    /// Implementations disagree.
    Divergence,
    /// An output breaks an `#[invariant]`.
    Invariant,
    /// An implementation breaks a `#[relation]`.
    Relation,
    /// An implementation gets an `#[example]` wrong.
    Example,
    /// An implementation panicked, or an assumption, a waiver or the comparison did.
    Panic,
    /// The same input gave different results.
    Nondeterminism,
    /// A call did not return in time.
    Hang,
    /// A call would have ended the process: by a stack overflow, an abort, `exit`, a fault or a lack
    /// of memory.
    Abort,
    /// A `#[mutant]` was not caught.
    MissedMutant,
    /// One spec accepts an output that another rejects.
    SpecDisagreement,
}

impl fmt::Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// One distinct failure, with the smallest input found to show it.
#[derive(Clone, Debug, Json)]
#[json(computed = replay, then = without_token_in_command)]
pub struct Finding {
    pub(crate) kind: FindingKind,
    pub(crate) check: String,
    #[doc(hidden)]
    pub implementation: Option<String>,
    #[doc(hidden)]
    pub message: String,
    #[doc(hidden)]
    #[json(flatten)]
    pub exhibit: Exhibit,
    /// For a divergence, what it stands for.
    #[doc(hidden)]
    #[json(omit_null)]
    pub cause: Option<FindingCause>,
    /// The file, relative to the package root.
    #[doc(hidden)]
    pub saved: Option<String>,
    #[doc(hidden)]
    pub token: Option<String>,
    /// The command that runs the suite.
    #[doc(hidden)]
    #[json(rename = "replay")]
    pub command: String,
}

/// One case, as shown for a finding or as the witness of a caught mutant.
#[derive(Clone, Debug, Default, Json)]
#[doc(hidden)]
pub struct Exhibit {
    /// Each argument's name and one-line text.
    #[json(flatten, with = super::json::arguments)]
    pub inputs: Vec<(String, String)>,
    /// For a sequence of calls, the body of a test that shows the failure.
    pub script: Option<String>,
    pub outputs: Vec<Output>,
    #[json(rename = "failed")]
    pub failures: Vec<FailedCheck>,
    pub specs: Option<SpecPair>,
    pub backtrace: Option<String>,
    /// The index of the case that it was shrunk from.
    pub case: Option<u64>,
    #[json(flatten)]
    pub origin: FoundIn,
    pub shrink_evaluations: u64,
    /// The text of each argument of that case, if it differs. It may show another bug as well.
    #[json(default)]
    pub shrunk_from: Vec<String>,
    pub notes: Vec<String>,
}

/// Two specs that differ on an output.
#[derive(Clone, Debug, Default, PartialEq, Json)]
#[doc(hidden)]
pub struct SpecPair {
    pub accepts: String,
    pub rejects: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[doc(hidden)]
pub enum FoundIn {
    #[default]
    Generated,
    Example,
    Saved(String),
    /// `file` or `file:line`.
    Data(String),
    Replay,
}

#[derive(Json)]
struct Whence {
    origin: String,
    source: Option<String>,
}

impl Json for FoundIn {
    fn to_value(&self) -> Value {
        let (origin, source) = match self {
            FoundIn::Generated => ("generated", None),
            FoundIn::Example => ("example", None),
            FoundIn::Saved(path) => ("saved", Some(path)),
            FoundIn::Data(place) => ("data", Some(place)),
            FoundIn::Replay => ("replay", None),
        };
        Whence { origin: origin.to_owned(), source: source.cloned() }.to_value()
    }

    fn from_value(json: &Value) -> Result<FoundIn, JsonError> {
        let Whence { origin, source } = Whence::from_value(json)?;
        let source = source.ok_or(JsonError::expected("a `source`"));
        Ok(match &*origin {
            "example" => FoundIn::Example,
            "saved" => FoundIn::Saved(source?),
            "data" => FoundIn::Data(source?),
            "replay" => FoundIn::Replay,
            _ => FoundIn::Generated,
        })
    }
}

#[derive(Clone, Debug, Json)]
#[doc(hidden)]
pub struct Output {
    pub implementation: String,
    /// Outputs in one group agree with each other.
    pub group: usize,
    /// For the first value of a group, an earlier output that it disagrees with.
    pub differs_from: Option<usize>,
    /// The value on one line, or how the call ended instead.
    pub text: String,
    /// The value as `{:#?}` prints it, if there is one.
    pub pretty: Option<String>,
}

/// One of the things that fail on a case.
#[derive(Clone, Debug, Json)]
#[doc(hidden)]
pub struct FailedCheck {
    pub kind: FindingKind,
    pub check: String,
    pub implementation: Option<String>,
    pub message: String,
}

impl FailedCheck {
    /// Whether this check failed, and not just an implementation of the same name.
    pub fn is_of(&self, check: &str) -> bool {
        use FindingKind::{Divergence, Example, Invariant, Relation};
        matches!(self.kind, Divergence | Invariant | Relation | Example) && self.check == check
    }
}

/// What follows from a difference between two specs, of which neither is the gold one.
pub fn either_way(accepts: &str, rejects: &str) -> String {
    format!(
        "decide whether that result is right: if so, `{rejects}` is too strict; if not, `{accepts}` is too loose"
    )
}

impl Finding {
    /// The command is stored only as part of [`Finding::replay`].
    fn without_token_in_command(mut self) -> Finding {
        if let (Some(_), Some((_, command))) = (&self.token, self.command.split_once(' ')) {
            self.command = command.to_owned();
        }
        self
    }

    pub(crate) fn is_death(&self) -> bool {
        matches!(self.kind, FindingKind::Hang | FindingKind::Abort)
    }

    pub(crate) fn new(
        kind: FindingKind,
        check: String,
        implementation: Option<String>,
        message: String,
        exhibit: Exhibit,
    ) -> Finding {
        Finding {
            kind,
            check,
            implementation,
            message,
            exhibit,
            cause: None,
            saved: None,
            token: None,
            command: String::new(),
        }
    }

    /// What went wrong.
    pub fn kind(&self) -> FindingKind {
        self.kind
    }

    /// The name of what failed: a check, `"differential"`, or the implementation that panicked,
    /// hung, aborted or disagreed with itself. Where specs differ, it is the invariant that rejects.
    pub fn check(&self) -> &str {
        &self.check
    }

    /// The one-line `Debug` text of each argument of the minimal input. An example has none.
    pub fn inputs(&self) -> Vec<&str> {
        self.exhibit.inputs.iter().map(|(_, text)| text.as_str()).collect_vec()
    }

    /// The index of the first input that failed this way, if an input did.
    pub fn case(&self) -> Option<u64> {
        self.exhibit.case
    }

    /// How many inputs were run in order to shrink it.
    pub fn shrink_evaluations(&self) -> u64 {
        self.exhibit.shrink_evaluations
    }

    /// The command that runs this input again, as it is stored on every system: for a POSIX shell.
    #[doc(hidden)]
    pub fn replay(&self) -> String {
        match &self.token {
            Some(token) => format!("ORACLE_REPLAY={token} {}", self.command),
            None => self.command.clone(),
        }
    }
}
