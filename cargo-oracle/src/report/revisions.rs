//! The part of a report that is about two revisions, and its text.

use std::fmt;
use std::path::Path;

use oracle_core::__cli::{Page, counted, grouped, shortened};
use serde::{Deserialize, Serialize};

use super::terminal::{GREEN, RED, YELLOW};
use super::{Place, Report, Verdict};

const MAX_TEXT: usize = 1000;

#[derive(Serialize, Deserialize)]
pub struct Revisions {
    pub revision: String,
    pub commit: String,
    #[serde(default)]
    allows_rounding: bool,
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

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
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

    pub fn show_differences(&self, page: &mut Page) {
        for difference in &self.differences {
            let inputs = difference.inputs.iter().map(|text| shortened(text, MAX_TEXT));
            let inputs = difference.arguments.iter().cloned().zip(inputs);
            page.label("input").table(&inputs.collect::<Vec<_>>(), " = ");
            page.label("old").row(&shortened(&difference.old, MAX_TEXT));
            page.label("new").row(&shortened(&difference.new, MAX_TEXT));
        }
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

    fn with(&self, outcome: Comparison) -> impl Iterator<Item = &FunctionReport> {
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

    pub fn summary(&self, verdict: Verdict) -> String {
        let (revision, compared) = (&self.revision, counted(self.compared(), "function"));
        let differing = self.functions.iter().any(|function| !function.differences.is_empty());
        let removed = match self.with(Comparison::Removed).count() as u64 {
            0 => String::new(),
            1 => ", but 1 function was removed".to_owned(),
            count => format!(", but {} were removed", counted(count, "function")),
        };
        match verdict {
            Verdict::NoGo => format!(
                "{} of {compared} compared with {revision} changed behaviour; accept one with `--accept NAME`",
                self.objections().count()
            ),
            Verdict::Go if differing => {
                format!(
                    "{compared} compared with {revision}, and every difference is accepted{removed}"
                )
            }
            Verdict::Go => {
                format!("{compared} compared with {revision}, and no difference found{removed}")
            }
            _ if self.compared() == 0 => format!("no function was compared with {revision}"),
            _ => "not checked in full, so not a pass".to_owned(),
        }
    }

    pub fn render(&self, page: &mut Page, verbose: bool) {
        let mut list = |outcome, lead: &str, code, what: &str, is_shown: bool| {
            let row = |it: &FunctionReport| match (&it.reason, it.cases) {
                (Some(reason), _) => (it.path(), shortened(reason, MAX_TEXT)),
                (None, 0) => (it.path(), String::new()),
                (None, cases) => (it.path(), counted(cases, "case")),
            };
            let rows: Vec<_> = self.with(outcome).map(row).collect();
            if !rows.is_empty() {
                page.heading(
                    lead,
                    code,
                    &format!("{} {what}", counted(rows.len() as u64, "function")),
                );
                page.table(if is_shown { &rows } else { &[] }, "  ");
            }
        };
        list(
            Comparison::Same,
            "same:",
            GREEN,
            "gave the same results",
            verbose || self.with(Comparison::Same).count() <= 30,
        );
        list(Comparison::Added, "added:", GREEN, "with nothing to be compared with", true);
        list(Comparison::Removed, "removed:", YELLOW, "that only the old version has", true);
        list(Comparison::NotCompared, "not-compared:", YELLOW, "could not be called", true);
        list(
            Comparison::Callable,
            "callable:",
            YELLOW,
            "would be called with made-up arguments",
            true,
        );
        for function in self.with(Comparison::Rounding).chain(self.with(Comparison::Diverged)) {
            let is_rounding = function.outcome == Comparison::Rounding;
            let (lead, how) = if is_rounding {
                ("rounding:", "differs only in the last digits of a float")
            } else {
                ("divergence:", "behaves differently")
            };
            let is_accepted = function.accepted || (is_rounding && self.allows_rounding);
            let (code, accepted) =
                if is_accepted { (GREEN, ", which is accepted") } else { (RED, "") };
            page.heading(lead, code, &format!("`{}` {how}{accepted}", function.path()));
            function.show_differences(page);
        }
        let unrun: Vec<_> = self.unrun.iter().filter(|unrun| !unrun.accepted).collect();
        if !unrun.is_empty() {
            page.heading(
                "unknown:",
                YELLOW,
                &format!(
                    "changed code was never run, in {} of the places that differ",
                    grouped(unrun.len() as u64)
                ),
            );
            unrun
                .iter()
                .for_each(|it| page.row(&format!("{}:{} in `{}`", it.file, it.line, it.name)));
            page.label("help")
                .row("check it with a suite or by reading, and then add `--accept NAME`");
        }
    }
}
