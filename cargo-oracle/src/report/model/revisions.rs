//! The part of a report that is about two revisions.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Place, Report, Verdict};

#[derive(Serialize, Deserialize)]
pub struct Revisions {
    pub revision: String,
    pub commit: String,
    #[serde(default)]
    pub allows_rounding: bool,
    pub functions: Vec<FunctionReport>,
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

#[derive(Serialize, Deserialize)]
pub struct FunctionReport {
    pub package: String,
    pub name: String,
    /// In the new version.
    pub place: Option<Place>,
    pub outcome: Comparison,
    /// Why it was not compared.
    pub reason: Option<String>,
    /// The inputs on which the versions agreed.
    pub cases: u64,
    /// All the inputs that it was run on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tried: Option<u64>,
    /// If it differs, the command that compares it again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<String>,
    pub differences: Vec<Difference>,
    pub accepted: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Difference {
    pub arguments: Vec<String>,
    pub inputs: Vec<String>,
    pub old: String,
    pub new: String,
}

/// Changed code that no comparison ran.
#[derive(Serialize, Deserialize)]
pub struct Unrun {
    pub name: String,
    pub file: String,
    pub line: usize,
    pub accepted: bool,
}

impl Comparison {
    pub fn is_compared(self) -> bool {
        matches!(self, Self::Diverged | Self::Rounding | Self::Same)
    }
}

impl Difference {
    /// A panic names its file in full, and a column of the rewritten line.
    pub fn shorten_paths(&mut self, roots: &[&Path]) {
        for (text, root) in [&mut self.old, &mut self.new].into_iter().zip(roots) {
            *text = text.replace(&format!("panicked at {}/", root.display()), "panicked at ");
            let place = text.strip_prefix("panicked at ").and_then(|rest| rest.split_once(": "));
            if let Some(((line, _), message)) =
                place.and_then(|(place, message)| Some((place.rsplit_once(':')?, message)))
            {
                *text = format!("panicked at {line}: {message}");
            }
        }
    }
}

impl Report {
    /// Marks what each name stands for: a whole path, or its end.
    pub fn accept(&mut self, names: &[String]) {
        let Some(revisions) = &mut self.revisions else { return };
        let ends_in = |path: &str, end: &str| path == end || path.ends_with(&format!("::{end}"));
        for name in names {
            let differing = revisions
                .functions
                .iter_mut()
                .filter(|it| !it.differences.is_empty() && ends_in(&it.path(), name));
            let unrun = revisions
                .unrun
                .iter_mut()
                .filter(|it| ends_in(&it.name, name) || ends_in(name, &it.name));
            let marks =
                differing.map(|it| &mut it.accepted).chain(unrun.map(|it| &mut it.accepted));
            if marks.map(|accepted| *accepted = true).count() == 0 {
                self.warnings
                    .push(format!("`--accept {name}` matches nothing that differs or was not run"));
            }
        }
    }
}

impl FunctionReport {
    pub fn path(&self) -> String {
        format!("{}::{}", self.package, self.name)
    }
}

impl Revisions {
    pub fn new(revision: &str, commit: &str, allows_rounding: bool) -> Self {
        Self {
            revision: revision.to_owned(),
            commit: commit.to_owned(),
            allows_rounding,
            functions: Vec::new(),
            unrun: Vec::new(),
        }
    }

    pub fn with(&self, outcome: Comparison) -> impl Iterator<Item = &FunctionReport> {
        self.functions.iter().filter(move |function| function.outcome == outcome)
    }

    pub fn objections(&self) -> impl Iterator<Item = &FunctionReport> {
        let rounded = self.with(Comparison::Rounding).filter(|_| !self.allows_rounding);
        self.with(Comparison::Diverged).chain(rounded).filter(|function| !function.accepted)
    }

    pub fn compared(&self) -> u64 {
        self.functions.iter().filter(|function| function.outcome.is_compared()).count() as u64
    }

    pub fn verdict(&self) -> Verdict {
        match self.objections().next() {
            Some(_) => Verdict::NoGo,
            None if self.compared() == 0 || self.unrun.iter().any(|unrun| !unrun.accepted) => {
                Verdict::Unknown
            }
            None => Verdict::Go,
        }
    }
}
