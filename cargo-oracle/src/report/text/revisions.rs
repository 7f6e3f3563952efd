//! The comparison of two revisions as text.

use oracle_core::__cli::{Page, abridged, counted, grouped, shortened};

use super::{GREEN, RED, YELLOW, show_inputs};
use crate::report::{Comparison, Difference, FunctionReport, Revisions, TRAILER, Verdict};

/// What to do about a change that was not exercised. The flag that accepts it follows.
pub const WAYS_OUT: &str =
    "put an input that gets there in a test, allow more `--time`, or check it another way and add";

const MAX_TEXT: usize = 1000;
/// More functions than this that gave the same results are only counted, and no more are listed
/// that could not be compared.
const MAX_ROWS: usize = 30;

impl Difference {
    pub fn show(&self, page: &mut Page, [old, new]: [&'static str; 2]) {
        match &self.code {
            Some(code) => {
                page.label("code");
                code.lines().for_each(|line| page.row(&shortened(line, MAX_TEXT)));
            }
            None => show_inputs(page, &self.arguments, &self.inputs, MAX_TEXT),
        }
        page.label(old).row(&abridged(&self.old, MAX_TEXT));
        page.label(new).row(&abridged(&self.new, MAX_TEXT));
    }
}

impl FunctionReport {
    pub fn show_differences(&self, page: &mut Page) {
        self.differences.iter().for_each(|it| it.show(page, ["old", "new"]));
    }

    /// What its inputs did.
    pub fn counts(&self) -> String {
        let counts = [
            (self.ok, "`Ok`"),
            (self.some, "`Some`"),
            (Some(self.panicked).filter(|&it| it > 0), "panicked in both"),
        ];
        let counts = counts
            .into_iter()
            .filter_map(|(count, what)| Some(format!(", {} {what}", grouped(count?))));
        counted(self.cases, "case") + &counts.collect::<String>()
    }
}

impl Revisions {
    /// The flag that accepts a change, and the trailer if one can.
    pub fn how_to_accept(&self, acceptance: &str) -> String {
        let is_plain = |it: char| it.is_alphanumeric() || "_:@./-".contains(it);
        let word = match acceptance.chars().all(is_plain) {
            true => acceptance.into(),
            false => shlex::try_quote(acceptance).unwrap_or_default(),
        };
        match !self.commit.is_empty() && acceptance.contains('@') {
            true => {
                format!("`--accept {word}`, or `{TRAILER}: {acceptance}` in a commit's message")
            }
            false => format!("`--accept {word}`"),
        }
    }

    pub fn summary(&self, verdict: Verdict) -> String {
        let (revision, compared) = (&self.revision, counted(self.compared(), "function"));
        let is_accepted = self.functions.iter().any(|it| it.accepted || !it.differences.is_empty());
        let removed = self.objections().filter(|it| it.outcome == Comparison::Removed).count();
        let gone = format!("{} removed", counted(removed as u64, "public item"));
        match (verdict, self.objections().count() - removed) {
            (Verdict::NoGo, 0) => {
                format!("{gone} since {revision}; accept one with `--accept NAME`")
            }
            (Verdict::NoGo, count) => format!(
                "{count} of {compared} compared with {revision} changed behaviour{}; accept one with `--accept NAME`",
                if removed > 0 { format!(", and {gone}") } else { String::new() }
            ),
            (Verdict::Go, _) if is_accepted => {
                format!("{compared} compared with {revision}, and every difference is accepted")
            }
            (Verdict::Go, _) if self.compared() > 0 => {
                let which = if self.far > 0 { " nearest to the change" } else { "" };
                format!("{compared}{which} compared with {revision}, and no difference found")
            }
            (Verdict::Go, _) if !self.unrun.is_empty() => {
                format!("every change since {revision} is accepted")
            }
            (Verdict::Go, _) => format!("nothing that was public at {revision} can reach a change"),
            _ if self.has_compared_nothing() => format!("no function was compared with {revision}"),
            _ => "not checked in full, so not a pass".to_owned(),
        }
    }

    pub fn render(&self, page: &mut Page, verbose: bool) {
        let row = |it: &FunctionReport| match (&it.reason, it.cases) {
            (Some(reason), _) => (it.path(), shortened(reason, MAX_TEXT)),
            (None, 0) if it.accepted => (it.path(), "accepted".into()),
            (None, 0) if it.fingerprint.is_some() => {
                (it.path(), format!("accept {}", it.acceptance()))
            }
            (None, 0) => (it.path(), String::new()),
            (None, _) => (it.path(), it.counts()),
        };
        if self.releases.len() > 1 {
            page.heading("old:", GREEN, &self.revision);
            page.table(&Vec::from_iter(self.releases.clone()), "  ");
        }
        for (outcome, code, what) in [
            (Comparison::Same, GREEN, "gave the same results"),
            (Comparison::Added, GREEN, "with nothing to be compared with"),
            (Comparison::Removed, YELLOW, "that only the old version has"),
            (Comparison::NotCompared, YELLOW, "could not be compared"),
            (Comparison::Callable, YELLOW, "would be called with made-up arguments"),
        ] {
            let rows: Vec<_> = self.with(outcome).map(row).collect();
            if !rows.is_empty() {
                let is_item = matches!(outcome, Comparison::Added | Comparison::Removed);
                let count =
                    counted(rows.len() as u64, if is_item { "public item" } else { "function" });
                page.heading(&format!("{outcome}:"), code, &format!("{count} {what}"));
            }
            match outcome {
                _ if verbose || rows.len() <= MAX_ROWS => page.table(&rows, "  "),
                Comparison::Same => {}
                Comparison::NotCompared if self.with(Comparison::Callable).next().is_none() => {
                    let rest = (
                        format!("and {} more", rows.len() - MAX_ROWS),
                        "`--verbose` lists them".into(),
                    );
                    page.table(&[&rows[..MAX_ROWS], &[rest]].concat(), "  ");
                }
                _ => page.table(&rows, "  "),
            }
        }
        if let Some(count @ 1..) = self.left_out {
            page.heading(
                "left out:",
                GREEN,
                &format!("{} that can reach no change", counted(count, "function")),
            );
        }
        if self.far > 0 {
            let count = counted(self.far, "function");
            let why = "further from the change than those that were called; `--all` adds them";
            page.heading("left out:", YELLOW, &format!("{count} {why}"));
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
            if let Some(place) = &function.change {
                page.label("change").row(&place.to_string());
            }
            if !is_accepted && function.fingerprint.is_some() {
                page.label("accept").row(&function.acceptance());
            }
        }
        let unrun: Vec<_> = self.unrun.iter().filter(|unrun| !unrun.accepted).collect();
        if !unrun.is_empty() {
            let count = counted(unrun.len() as u64, "change");
            page.heading("unknown:", YELLOW, &format!("{count} could not be exercised"));
            for it in &unrun {
                let reason = it.reason.as_deref().unwrap_or("it never ran");
                page.row(&format!(
                    "{}:{} in `{}`: {}",
                    it.file,
                    it.line,
                    it.name,
                    shortened(reason, MAX_TEXT)
                ));
            }
            page.label("help").row(&format!("{WAYS_OUT} `--accept NAME`"));
            if self.far > 0 {
                page.row("a function that was left out may get there: name it after the revision, or add `--all`");
            }
            page.label("accept");
            unrun.iter().for_each(|it| page.row(&it.acceptance()));
        }
    }
}
