//! The lines that end a report, with or without the gate.

use oracle_core::__cli::{Page, grouped};

use crate::report::text::{GREEN, RED, YELLOW};
use crate::report::{Outcome, Report, Verdict};

/// `verdict` gives the colour.
pub fn heading(page: &mut Page, report: &Report, verdict: Verdict, summary: &str) {
    let code = match verdict {
        Verdict::Go => GREEN,
        Verdict::NoGo => RED,
        Verdict::Unknown | Verdict::GoWithChanges => YELLOW,
    };
    let is_shard = report.verdict() != report.own_verdict();
    page.heading(&if is_shard { "SHARD:".into() } else { format!("{verdict}:") }, code, summary);
}

/// How many mutants had each outcome, and then the `others` counts.
pub fn count_mutants(page: &mut Page, report: &Report, others: &[(usize, &str)]) {
    let count = |outcome| report.mutants().filter(|it| it.outcome == outcome).count();
    let counts = Outcome::ALL.map(|outcome| (count(outcome), outcome.to_string()));
    let counts = counts.iter().map(|(count, what)| (*count, &**what)).chain(others.iter().copied());
    let shown = |(count, what)| format!("{} {what}", grouped(count as u64));
    let counts: Vec<_> = counts.filter(|it| it.0 > 0).map(shown).collect();
    if !counts.is_empty() {
        page.label("mutants").row(&counts.join(", "));
    }
}
