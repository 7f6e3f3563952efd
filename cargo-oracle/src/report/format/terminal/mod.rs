//! The report as text. The verdict comes last, where a terminal and a log both end.

mod gate;
mod verdict;

use std::collections::{BTreeMap, BTreeSet};

use oracle_core::__cli::{Page, counted, escaped, grouped, render_report, show_coverage};

use crate::report::text::mutants::MutantPages;
use crate::report::text::{GREEN, YELLOW, specs, warnings_of};
use crate::report::{
    Campaign, Mutation, Outcome, Report, Severity, ShardInfo, SuiteReport, Verdict,
};

pub fn render(report: &Report, verbose: bool, colour: bool) -> String {
    let mut page = Page::new(colour);
    if let Some(gate) = &report.gate {
        gate.render(report, &mut page, verbose);
        return page.text;
    }
    let is_brief = |suite: &&SuiteReport| !verbose && report.without_echo(suite).is_clean();
    let (brief, full): (Vec<_>, Vec<_>) = report.suites.iter().partition(is_brief);
    let mut warnings = report.warnings.clone();
    for suite in brief {
        page.line(
            if suite.has_passed() { "PASS" } else { "SHARD" },
            GREEN,
            &format!("{}: nothing found in {}", suite.suite(), counted(suite.cases(), "case")),
        );
        if let Some(coverage) = &suite.inputs.coverage
            && suite.has_passed()
            && coverage.reached < coverage.lines
        {
            show_coverage(&mut page, coverage);
        }
        warnings.extend(warnings_of(suite));
    }
    for suite in full {
        page.gap();
        let trimmed = report.without_echo(suite);
        page.text += &render_report(if verbose { suite } else { &trimmed }, colour);
    }
    if let Some(mutation) = &report.mutation {
        MutantPages { page: &mut page, mutation, verbose }.all();
        specs::show(&mut page, mutation);
    }
    if let Some(revisions) = &report.revisions {
        revisions.render(&mut page, verbose);
    }
    for row in &report.salvaged {
        page.gap();
        page.text += &format!("{}: {}\n", escaped(&row.rule), escaped(&row.text()));
    }
    if !warnings.is_empty() {
        page.gap();
        warnings.iter().for_each(|warning| page.line("warning:", YELLOW, warning));
    }
    for problem in &report.problems {
        page.heading("unknown:", YELLOW, &problem.message);
        page.label("help").row(&problem.cure);
    }
    ending(&mut page, report);
    page.text
}

impl Report {
    /// Why the verdict is what it is, in a line.
    pub fn summary(&self) -> String {
        let verdict = self.own_verdict();
        if let (Some(stamp), Verdict::Go) = (&self.shard, verdict) {
            return format!("nothing found in shard {}, which alone is not a pass", stamp.shard);
        }
        if self.gate.is_some() {
            let critique = self.critique.as_ref().and_then(|it| it.summary(self.verdict()));
            return critique.unwrap_or_else(|| gate::headline(&self.rows()));
        }
        let suites = counted(self.suites.len() as u64, "suite");
        let salvaged = self.salvaged.iter().filter(|row| row.severity == Severity::Finding).count();
        let findings = self.suites.iter().map(|suite| suite.findings().len()).sum::<usize>();
        let findings = (findings + salvaged) as u64;
        let why = match (verdict, &self.mutation) {
            (Verdict::NoGo, None) => format!("{} in {suites}", counted(findings, "finding")),
            (Verdict::NoGo, Some(_)) => format!(
                "{} with no mutant active, so no mutant counts as caught",
                counted(findings, "finding")
            ),
            (Verdict::Unknown, _) => "not checked in full, so not a pass".to_owned(),
            (Verdict::GoWithChanges, mutation) => {
                let holes = mutation.iter().flat_map(Mutation::holes).count() as u64;
                let holes = (holes > 0)
                    .then(|| format!("{} got past the checks", counted(holes, "mutant")));
                let why: Vec<_> =
                    holes.into_iter().chain(mutation.as_ref().and_then(specs::summary)).collect();
                format!("the code passes, but {}", why.join(", and "))
            }
            (Verdict::Go, None) => format!("nothing found in {suites}"),
            (Verdict::Go, Some(_)) => {
                "the code passes, and no mutant shows a hole in the checks".to_owned()
            }
        };
        self.revisions.as_ref().map_or(why, |revisions| revisions.summary(verdict))
    }
}

fn ending(page: &mut Page, report: &Report) {
    verdict::heading(page, report, report.own_verdict(), &report.summary());
    if report.shard.is_some() {
        page.label("help").row(ShardInfo::NEXT_STEP);
    }
    report.campaign.iter().for_each(|campaign| campaign.show(page));
    let Some(mutation) = &report.mutation else { return };
    verdict::count_mutants(page, report, &[(mutation.untested.len(), "not tried")]);
    mutation.unmutated.iter().for_each(|it| page.label("scope").row(&it.summary()));
    let written: Vec<_> =
        mutation.mutants.iter().filter_map(|it| it.written_test.as_ref()).collect();
    let mut files = BTreeMap::<_, BTreeSet<_>>::new();
    for (file, test) in written.iter().filter_map(|it| it.rsplit_once(" - ")) {
        files.entry(file).or_default().insert(test);
    }
    page.label("written");
    for (file, tests) in &files {
        page.row(&format!("{} in {file}", counted(tests.len() as u64, "test")));
    }
    if !written.is_empty() {
        page.row(&format!(
            "they catch {}; confirm that each expects the right result",
            counted(written.len() as u64, "mutant")
        ));
        let left = mutation.holes().filter(|it| it.written_test.is_none()).count() as u64;
        if left > 0 {
            let left = counted(left, "mutant");
            page.row(&format!("no test was written for {left}; run this again to see which"));
        } else if mutation.mutants.iter().any(|it| it.outcome == Outcome::SameOutput) {
            page.row("run this again, since the search gets further from their inputs");
        }
    } else if let Some(hole) = mutation.holes_by_weight().next() {
        let cure = match hole.outcome {
            _ if hole.call.is_some() => "a test that makes the call shown, as `--write-tests` does",
            Outcome::Missed => "a check that fails on the input shown",
            Outcome::Survived => "a test that fails on the change shown",
            _ => "a test or an input that runs this code",
        };
        page.label("help").row(&format!("add {cure}; or, to accept one, add to oracle.toml:"));
        page.row("[mutants.accepted]");
        page.row(&format!("\"{}\" = \"why it may survive\"", hole.change.id));
    }
    if !mutation.saved.is_empty() {
        page.label("saved")
            .row(&format!("{} in oracle-cases/", counted(mutation.saved.len() as u64, "case")));
    }
}

impl Campaign {
    fn show(&self, page: &mut Page) {
        if self.jobs > 0 {
            let (seconds, jobs) = (self.duration_ms as f64 / 1000.0, counted(self.jobs, "job"));
            page.label("fuzzed").row(&format!("{} in {seconds:.1} s, by {jobs}", self.pace()));
        }
        if self.checked < self.executions {
            page.row(&format!("{} skipped or waived", grouped(self.executions - self.checked)));
        }
        let inputs = counted(self.corpus_inputs, "input");
        page.label("corpus").row(&format!("{inputs} in {}", self.corpus));
        if let Some(merged) = self.merged {
            page.row(&format!("{} added by the merge", grouped(merged)));
        }
    }
}
