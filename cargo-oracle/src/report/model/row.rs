//! One thing in a report that calls for action.

use oracle_core::__cli::{Page, shortened};
use serde::{Deserialize, Serialize};

use super::Place;

const MAX_HEADLINE: usize = 600;
const MAX_LINE: usize = 4_500;
const MAX_TEXT: usize = 16_000;

/// The worst comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// It makes the verdict NO-GO.
    Finding,
    #[default]
    Unknown,
    /// It makes the verdict GO-WITH-CHANGES.
    Hole,
    /// It leaves the verdict as it is.
    Note,
}

/// Users' text in it is not yet escaped.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Row {
    pub severity: Severity,
    /// What kind of thing it is, such as `divergence` or `missed`.
    pub rule: String,
    /// With the rule and the suite, it names the row from run to run: a check, a mutant's id.
    pub subject: String,
    pub place: Option<Place>,
    /// Other places that bear on it, each with a few words.
    pub related: Vec<(String, Place)>,
    pub suite: Option<String>,
    /// What happened, and on which input.
    pub scenario: String,
    /// What must be done about it.
    pub edit: String,
    /// The evidence, as the terminal lays it out. It may be empty.
    pub detail: String,
    /// The function that its mutant is in, if it is about one.
    #[serde(skip)]
    pub function: Option<String>,
    /// The same as data, if it is the finding of a suite.
    #[serde(skip)]
    pub finding: Option<oracle_core::Finding>,
}

impl Row {
    pub fn new(
        severity: Severity,
        rule: &str,
        scenario: impl Into<String>,
        edit: impl Into<String>,
    ) -> Self {
        let (scenario, edit) = (scenario.into(), edit.into());
        Self { severity, rule: rule.to_owned(), scenario, edit, ..Self::default() }
    }

    pub fn unknown(what: impl Into<String>, cure: impl Into<String>) -> Self {
        Self::new(Severity::Unknown, "unknown", what, cure)
    }

    pub fn about(self, subject: impl Into<String>, place: impl Into<Option<Place>>) -> Self {
        Self { subject: subject.into(), place: place.into(), ..self }
    }

    /// With the evidence that `show` lays out.
    pub fn showing(self, show: impl FnOnce(&mut Page)) -> Self {
        let mut page = Page::new(false);
        show(&mut page);
        Self { detail: page.text, ..self }
    }

    /// The scenario on one line.
    pub fn headline(&self) -> String {
        shortened(&self.scenario.lines().collect::<Vec<_>>().join(" "), MAX_HEADLINE)
    }

    /// What happened, the evidence and the next step, in a size that any reader of reports takes.
    pub fn text(&self) -> String {
        // The evidence has a heading of its own, which says no more than the scenario.
        let evidence = self.detail.lines().skip_while(|line| !line.starts_with(' '));
        let mut page = Page::new(false);
        page.line("", 0, &self.scenario);
        evidence.for_each(|line| page.text += &format!("{line}\n"));
        page.label("help").row(&self.edit);
        let lines: Vec<_> =
            page.text.trim().lines().map(|line| shortened(line, MAX_LINE)).collect();
        let text = shortened(&lines.join("\n"), MAX_TEXT);
        let is_whole = text == page.text.trim();
        if is_whole { text } else { text + "\n  note     `--format json` has this in full" }
    }
}
