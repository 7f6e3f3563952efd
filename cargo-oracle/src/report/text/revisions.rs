//! The comparison of two revisions as text.

use oracle_core::__cli::{Page, abridged, counted, grouped, shortened};

use super::{GREEN, RED, YELLOW, show_inputs};
use crate::report::{Comparison, FunctionReport, Revisions, Verdict};

const MAX_TEXT: usize = 1000;
/// More functions than this that gave the same results are only counted.
const MAX_SAME: usize = 30;

impl FunctionReport {
    pub fn show_differences(&self, page: &mut Page) {
        for difference in &self.differences {
            show_inputs(page, &difference.arguments, &difference.inputs, MAX_TEXT);
            page.label("old").row(&abridged(&difference.old, MAX_TEXT));
            page.label("new").row(&abridged(&difference.new, MAX_TEXT));
        }
    }
}

impl Revisions {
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
        let row = |it: &FunctionReport| match (&it.reason, it.cases) {
            (Some(reason), _) => (it.path(), shortened(reason, MAX_TEXT)),
            (None, 0) => (it.path(), String::new()),
            (None, cases) => (it.path(), counted(cases, "case")),
        };
        for (outcome, code, what) in [
            (Comparison::Same, GREEN, "gave the same results"),
            (Comparison::Added, GREEN, "with nothing to be compared with"),
            (Comparison::Removed, YELLOW, "that only the old version has"),
            (Comparison::NotCompared, YELLOW, "could not be called"),
            (Comparison::Callable, YELLOW, "would be called with made-up arguments"),
        ] {
            let rows: Vec<_> = self.with(outcome).map(row).collect();
            if !rows.is_empty() {
                let count = counted(rows.len() as u64, "function");
                page.heading(&format!("{outcome}:"), code, &format!("{count} {what}"));
            }
            if verbose || outcome != Comparison::Same || rows.len() <= MAX_SAME {
                page.table(&rows, "  ");
            }
        }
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
