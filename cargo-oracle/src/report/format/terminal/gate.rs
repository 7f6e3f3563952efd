//! The gate's report as text: the evidence, a numbered table of what is wrong, and the verdict.

use std::collections::BTreeSet;

use oracle_core::__cli::{Page, counted, listed};

use super::verdict;
use crate::cargo::suites::Suite;
use crate::report::gate::{CheckClaim, Criterion, Directive, Gate, Strength};
use crate::report::text::{RED, YELLOW, warnings_of};
use crate::report::{Report, Row, Severity, Verdict};

/// The rows whose evidence is shown, unless all are asked for.
const IN_FULL: usize = 5;

impl Gate {
    pub fn render(&self, report: &Report, page: &mut Page, verbose: bool) {
        let mut seen = BTreeSet::new();
        // Under another seed a suite has nothing new to say of itself.
        let first_runs = report.suites.iter().filter(|run| seen.insert(run.suite()));
        for warning in report.warnings.iter().cloned().chain(first_runs.flat_map(warnings_of)) {
            page.line("warning:", YELLOW, &warning);
        }
        let mut rows = report.rows();
        // Claims have numbers of their own, and are shown by them.
        rows.retain(|row| !row.rule.ends_with("-claim"));
        report.critique.iter().for_each(|critique| critique.show(page, verbose));
        let mut details = rows
            .iter()
            .filter(|row| !row.detail.is_empty() && (verbose || row.rule != "unreached"));
        for row in details.by_ref().take(if verbose { usize::MAX } else { IN_FULL }) {
            page.gap();
            page.text += &row.detail;
        }
        if let more @ 1.. = details.count() {
            page.heading("note:", YELLOW, &format!("`--verbose` shows {more} more in full"));
        }
        if !rows.is_empty() {
            page.gap();
        }
        // Code that nothing runs has many mutants, and one cure.
        let is_alike = |a: &Row, b: &Row| {
            let is_same_function = a.function.is_some() && a.function == b.function;
            !verbose && a.rule == "unreached" && b.rule == a.rule && is_same_function
        };
        for (number, alike) in (1..).zip(rows.chunk_by(is_alike)) {
            numbered(page, number, &alike[0]);
            if alike.len() > 1 {
                let more = counted(alike.len() as u64 - 1, "more mutant");
                page.label("note").row(&format!("the same goes for {more} in that function"));
            }
        }
        self.directive.iter().for_each(|directive| directive.render(page));

        verdict::heading(page, report, report.verdict(), &report.summary());
        self.facts(report, page);
    }

    fn facts(&self, report: &Report, page: &mut Page) {
        let ids = report.suite_ids();
        let cases = counted(report.suites.iter().map(|suite| suite.cases()).sum(), "case");
        let suites = counted(ids.len() as u64, "suite");
        let (tests, commands): (Vec<_>, Vec<_>) =
            self.commands.iter().partition(|run| run.is_ordinary_tests);
        let has_suites = !ids.is_empty() || tests.is_empty();
        let mut parts = Vec::from_iter(has_suites.then(|| format!("{suites} on {cases}")));
        parts.extend(match tests.len() {
            0 => None,
            1 => Some("the ordinary tests".to_owned()),
            builds => Some(format!("the ordinary tests in {builds} builds")),
        });
        parts.extend((!commands.is_empty()).then(|| counted(commands.len() as u64, "command")));
        page.label("checked").row(&format!("{}, at level {}", listed(&parts), self.level));

        let known = report.mutants().filter(|it| it.is_known_hole()).count();
        let more = [
            (known, "of the missed known at approval"),
            (self.controls.len(), "caught as at approval"),
        ];
        verdict::count_mutants(page, report, &more);

        let with = |strength| self.claims.iter().filter(move |claim| claim.strength == strength);
        let name = |claim: &CheckClaim| match claim.suite.as_ref().filter(|_| ids.len() > 1) {
            Some(id) => format!("`{}::{}`", Suite::name_in(id), claim.check),
            None => format!("`{}`", claim.check),
        };
        // The ordinary tests get only some of the mutants, so that is no news of them.
        let is_news = |claim: &&CheckClaim| tests.iter().all(|run| run.name != claim.check);
        let weak: Vec<_> = with(Strength::Weak).filter(is_news).map(name).collect();
        let strong = with(Strength::Strong).count() as u64;
        if strong > 0 {
            page.label("strong")
                .row(&format!("{} passed, and failed on a mutant", counted(strong, "check")));
        }
        if !weak.is_empty() && !report.has_findings() {
            page.label("weak").row(&format!("passed, and not seen to fail: {}", listed(&weak)));
        }
        if !self.unlocked.is_empty() {
            page.label("unlocked").row("new since the last approval, and so not yet protected:");
            self.unlocked.iter().for_each(|what| page.row(what));
        }
        if !self.unapproved.is_empty() {
            page.label("help").row("if the change is intended, a person has to approve it:");
            page.row(match self.base {
                Some(_) => {
                    "`cargo oracle approve`, and the hash that it prints in CI's `--approved`"
                }
                None => "`cargo oracle approve`",
            });
        }
        // Approval does not settle a bug that a critic has planted.
        let is_the_gates = report.critique.as_ref().is_none_or(|it| it.verdict() == Verdict::Go);
        if report.verdict() == Verdict::GoWithChanges && is_the_gates {
            page.label("help")
                .row("to live with these holes, have a person run `cargo oracle approve`");
        }
        if let Some(file) = &self.evidence {
            page.label("evidence").row(&format!("{file}{}", self.reuse()));
        }
    }
}

fn numbered(page: &mut Page, number: usize, row: &Row) {
    let place = row.place.as_ref().map(|place| format!("  {place}"));
    let suite = row.suite.as_ref().map(|suite| format!("  ({suite})"));
    let rule = Some(format!("{}:", row.rule)).filter(|_| row.rule != "unknown");
    let code = if row.severity == Severity::Finding { RED } else { YELLOW };
    let lead = format!("{number}. {}", row.severity);
    let (place, suite) = (place.unwrap_or_default(), suite.unwrap_or_default());
    page.line(&lead, code, (place + &suite).trim_start());
    page.text.truncate(page.text.trim_end().len());
    page.text.push('\n');
    let scenario = rule.map_or(row.scenario.clone(), |rule| format!("{rule} {}", row.scenario));
    page.label("scenario").row(&scenario);
    page.label("edit").row(&row.edit);
}

pub fn headline(rows: &[Row]) -> String {
    let count = |is: &dyn Fn(&Row) -> bool| rows.iter().filter(|row| is(row)).count() as u64;
    let unapproved = count(&|row| row.rule == "unapproved");
    let parts = [
        (count(&|row| row.severity == Severity::Finding) - unapproved, "finding", ""),
        (unapproved, "unapproved change", " to the tests or settings"),
        (count(&|row| row.severity == Severity::Unknown), "thing", " not checked"),
        (count(&|row| row.severity == Severity::Hole), "new hole", " in the checks"),
    ];
    let parts = parts.iter().filter(|part| part.0 > 0);
    let parts: Vec<_> = parts.map(|(count, noun, rest)| counted(*count, noun) + rest).collect();
    if let (true, Some(shard)) = (parts.is_empty(), rows.iter().find(|row| row.rule == "shard")) {
        shard.scenario.clone()
    } else if parts.is_empty() {
        "nothing found, and the tests and settings are as approved".to_owned()
    } else {
        listed(&parts)
    }
}

impl Directive {
    pub fn frozenness(&self) -> String {
        match (&self.frozen, &self.commit) {
            (Some(time), Some(commit)) => format!("frozen at {time}, in commit {commit:.12}"),
            (Some(time), None) => format!("frozen at {time}, and in no commit yet"),
            (None, _) => "not frozen as it stands".to_owned(),
        }
    }

    fn render(&self, page: &mut Page) {
        page.heading("directive:", YELLOW, &self.frozenness());
        let row = |it: &Criterion| (it.state.to_string(), format!("{} (`{}`)", it.text, it.check));
        page.table(&self.criteria.iter().map(row).collect::<Vec<_>>(), "  ");
    }
}
