//! Claims, rounds and lasting mutants as text, and as rows.

use std::fmt;

use oracle_core::__cli::{Page, counted, shortened};

use super::{GREEN, RED, YELLOW};
use crate::report::critique::{
    Claim, Critique, Label, LastingMutant, ProbeKind, Round, Settlement,
};
use crate::report::{Place, Row, Severity, Verdict};

/// The most of a critic's words, or of a patch, that is shown without `--verbose`.
const MAX_TEXT: usize = 1500;

impl Critique {
    pub const NOT_FALLING: &str = "severe findings are not falling; another fix may not help";

    pub fn show(&self, page: &mut Page, verbose: bool) {
        for claim in &self.claims {
            let cured = self.claims.iter().find(|other| Some(other.id) == claim.cures);
            let is_on_offer = claim.measurement.label == Label::Verified
                && cured.is_some_and(Claim::is_open_finding);
            claim.show(page, verbose || is_on_offer || claim.settled.is_none(), verbose);
        }
        page.heading(
            "rounds:",
            YELLOW,
            &format!("of at most {}, in {}", self.max_rounds, self.record),
        );
        for round in &self.rounds {
            page.row(&round.summary());
            for critic_call in round.critic_calls.iter().filter(|_| verbose) {
                page.row(&format!(
                    "{} by `{}`:\n{}",
                    critic_call.role, critic_call.critic, critic_call.answer
                ));
            }
        }
        if self.is_not_falling() {
            page.label("warning").row(Self::NOT_FALLING);
        }
    }

    /// Why the verdict is what it is, if that is down to the critics.
    pub fn summary(&self, verdict: Verdict) -> Option<String> {
        let count = |claims: usize, noun| counted(claims as u64, noun);
        let open = self.claims.iter().filter(|claim| claim.settled.is_none());
        match (verdict, self.open_findings().count()) {
            (Verdict::Go, _) => Some(format!(
                "the gate passes, and a review with no notes from earlier rounds verified nothing{}",
                match open.count() {
                    0 => String::new(),
                    open => format!("; read the {} that no run has settled", count(open, "claim")),
                }
            )),
            (_, findings) if verdict == self.verdict() => {
                Some(format!("{} to settle", count(findings, "verified claim")))
            }
            _ => None,
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = Row> {
        self.claims.iter().filter(|claim| claim.settled.is_none()).map(Claim::row)
    }
}

impl Round {
    pub fn summary(&self) -> String {
        let claims = counted(self.claims.len() as u64, "claim");
        let marks = [
            (self.blinded, ", with no notes from earlier rounds"),
            (!self.complete, ", not complete"),
        ];
        let marks: String = marks.iter().filter(|mark| mark.0).map(|mark| mark.1).collect();
        format!("{}: {claims}, {} verified or serious{marks}", self.number, self.severe)
    }
}

impl fmt::Display for Settlement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let how = if self.declared { "declared after" } else { "in" };
        write!(f, "by a {}, {how} round {}: {}", self.by, self.round, self.reason)
    }
}

impl Claim {
    /// Who makes it, and of what.
    pub fn about(&self) -> String {
        let about = [
            Some(self.role.to_string()),
            Some(self.statement.severity.to_string()),
            self.statement.class.clone(),
            self.place().map(|it| it.to_string()),
            self.cures.map(|id| format!("a fix for claim {id}")),
        ];
        shortened(&about.into_iter().flatten().collect::<Vec<_>>().join(", "), 200)
    }

    pub fn state(&self) -> String {
        self.settled.as_ref().map_or("open".into(), |it| format!("settled by a {}", it.by))
    }

    /// The probe and what came of it, each part with its label.
    pub fn evidence(&self) -> impl Iterator<Item = (&'static str, String)> {
        let (probe, measurement) = (self.statement.outline(), self.measurement.clone());
        let parts = [
            ("input", probe.input.map(|input| input.to_string())),
            ("test", probe.code.as_str().map(str::to_owned)),
            ("patch", measurement.patch),
            ("command", measurement.command),
            ("output", measurement.output),
        ];
        parts.into_iter().filter_map(|(label, text)| Some((label, text?)))
    }

    fn place(&self) -> Option<Place> {
        let line = self.statement.line.and_then(|line| line.try_into().ok()).unwrap_or(1);
        self.statement.file.clone().map(|file| Place { file, line: line.max(1) })
    }

    fn next_step(&self) -> String {
        let id = self.id;
        let keep = format!("`cargo oracle critique keep {id}`");
        let retract = format!("`cargo oracle critique settle {id} --reason WHY`");
        match (self.measurement.label, self.kind()) {
            (Label::Verified, ProbeKind::Input) => format!("mend the code; {keep} saves the input"),
            (Label::Verified, ProbeKind::Bug) => {
                format!("add a check that fails on it; {keep} keeps the bug")
            }
            (Label::Verified, ProbeKind::Fix) => {
                "read the patch, and apply it if you agree".to_owned()
            }
            (Label::Verified, _) => format!("restore the behaviour, or if it is meant, {retract}"),
            _ if self.is_untried() => format!("the next run tries it; {retract} retracts it"),
            _ => format!("no run backs it, so judge it yourself; {retract} retracts it"),
        }
    }

    fn show(&self, page: &mut Page, in_full: bool, verbose: bool) {
        let (statement, measurement) = (&self.statement, &self.measurement);
        let cut = |text: &str| shortened(text, if verbose { usize::MAX } else { MAX_TEXT });
        let code = match measurement.label {
            _ if self.is_open_finding() => RED,
            _ if self.settled.is_some() => GREEN,
            _ => YELLOW,
        };
        page.heading(
            &format!("{}:", measurement.label),
            code,
            &format!("claim {} ({})", self.id, self.about()),
        );
        page.label("claim").row(&cut(&statement.text));
        page.label("because").row(&cut(&measurement.why));
        if in_full {
            self.evidence().for_each(|(label, text)| page.label(label).row(&cut(&text)));
        }
        match &self.settled {
            Some(settled) if settled.declared || settled.reason != measurement.why => {
                page.label("settled").row(&cut(&settled.to_string()));
            }
            Some(_) if !in_full || measurement.label != Label::Verified => {}
            _ => page.label("help").row(&self.next_step()),
        }
    }

    fn row(&self) -> Row {
        let severity = match self.verdict() {
            Verdict::NoGo => Severity::Finding,
            Verdict::GoWithChanges => Severity::Hole,
            _ => Severity::Note,
        };
        let (label, text) = (self.measurement.label, shortened(&self.statement.text, 400));
        let scenario = format!("{label}: {}; the critic says: {text}", self.measurement.why);
        let rule = format!("{}-claim", label.to_string().to_lowercase());
        Row::new(severity, &rule, scenario, self.next_step())
            .about(format!("claim {}", self.id), self.place())
            .showing(|page| self.show(page, true, false))
    }
}

impl LastingMutant {
    pub fn row(&self) -> Option<Row> {
        let scenario = format!("the bug planted by {} fails no check", self.file);
        let row =
            Row::new(Severity::Hole, "missed", scenario, "add a check that fails with it applied");
        (!self.caught).then(|| row.about(&self.file, Place::new(&self.file, 1)))
    }
}
