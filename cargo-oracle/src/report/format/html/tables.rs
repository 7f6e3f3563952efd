//! The parts of a report that are lists of things with an outcome each.

use oracle_core::__cli::{Arrange, shortened};
use serde::Serialize;

use super::evidence::{MAX_TEXT, ShownCase};
use crate::report::{Comparison, FunctionReport, Revisions};

#[derive(Serialize)]
pub struct Table {
    pub title: &'static str,
    pub about: String,
    /// Each with its label.
    pub facts: Vec<(&'static str, String)>,
    pub entries: Vec<TableEntry>,
}

#[derive(Default, Serialize)]
pub struct TableEntry {
    pub outcome: String,
    pub tone: Tone,
    pub title: String,
    pub remark: String,
    pub suite: Option<String>,
    /// These and the evidence show once the entry is opened.
    pub facts: Vec<(&'static str, String)>,
    pub evidence: Vec<ShownCase>,
}

/// A colour and a sign. The most pressing comes first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Bad,
    Unsure,
    Warn,
    Good,
    #[default]
    Plain,
}

pub fn differences(revisions: &Revisions, function: &FunctionReport) -> Vec<ShownCase> {
    let replay = function.replay.as_deref().unwrap_or_default();
    let shown = |difference| ShownCase::of_difference(difference, &revisions.revision, replay);
    function.differences.iter().map(shown).collect()
}

pub fn functions(revisions: &Revisions) -> Table {
    let entry = |function: &FunctionReport| TableEntry {
        outcome: function.outcome.to_string(),
        tone: match function.outcome {
            Comparison::Diverged if !function.accepted => Tone::Bad,
            Comparison::Removed if !function.accepted && revisions.left_out.is_some() => Tone::Bad,
            Comparison::Diverged | Comparison::Rounding | Comparison::Removed => Tone::Warn,
            Comparison::NotCompared | Comparison::Callable => Tone::Unsure,
            Comparison::Same => Tone::Good,
            Comparison::Added => Tone::Plain,
        },
        title: format!("`{}`", function.path()),
        remark: match (&function.reason, function.cases) {
            _ if function.accepted => "accepted".to_owned(),
            (Some(reason), _) => shortened(reason, MAX_TEXT),
            (None, 0) => String::new(),
            (None, _) => format!("agreed on {}", function.counts()),
        },
        evidence: differences(revisions, function),
        ..TableEntry::default()
    };
    let mut entries: Vec<_> = revisions.functions.iter().map(entry).collect();
    entries.arrange_by_key(|entry| entry.tone);
    let about = format!(
        "Each public function, called as it was at `{}` and as it is now.",
        revisions.revision
    );
    Table { title: "Functions", about, facts: Vec::new(), entries }
}
