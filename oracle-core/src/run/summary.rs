//! The parts of the report that describe the run as a whole.

use super::crew::Stopped;
use super::source::Phase;
use super::tally::Tally;
use super::{Run, vacuity};
use crate::order::Arrange;
use crate::report::{Cause, FindingKind, Problem, Report};
use crate::suite::outline::Outline;
use crate::text::counted;

/// Notes how many cases a phase had.
pub(super) fn count_phase(
    report: &mut Report,
    outline: &Outline,
    phase: &Phase,
    start: u64,
    tally: &Tally,
    stopped: Option<&Stopped>,
) {
    let cases = match stopped {
        Some(Stopped::Stuck(stuck)) => stuck.case.index + 1 - start,
        _ => tally.cases,
    };
    match phase {
        Phase::Examples => {}
        Phase::Saved(_) => {
            report.inputs.saved = cases;
            let skipped =
                tally.skipped.saturating_sub(tally.problems.len() as u64 + tally.unlisted_problems);
            if skipped > 0 {
                let skipped = counted(skipped, "saved case");
                report.warnings.push(format!(
                    "{skipped} checked nothing, being skipped now; delete what no longer applies"
                ));
            }
        }
        Phase::Data(path) => {
            report.inputs.data = cases;
            if tally.problems.is_empty() && stopped.is_none() {
                let (what, cure) =
                    (format!("samples in {path}"), "add samples that are not skipped");
                report.problems.extend(vacuity::mostly_skipped(outline, tally, &what, cure));
            }
        }
        Phase::Fuzzed(_) => report.inputs.fuzzed = cases,
        Phase::Generated(_) => report.inputs.generated = cases,
        Phase::Replay(..) => report.inputs.replayed = cases,
    }
}

impl Run {
    pub(super) fn summarize(&mut self, tally: &Tally) {
        let (outline, report) = (&self.lineup.outline, &mut self.report);
        let inputs = &mut report.inputs;
        inputs.sampled = tally.sample.len() as u64;
        let mut sample = tally.sample.clone();
        sample.arrange();
        sample.dedup();
        inputs.distinct = sample.len() as u64;
        inputs.spread = tally.spread.clone();
        inputs.skipped = tally.skipped;
        inputs.methods = tally.calls.report(outline);
        inputs.skips = tally
            .skips
            .0
            .iter()
            .map(|(skip, count)| (vacuity::reason(outline, skip), *count))
            .collect();
        (inputs.waived, inputs.failed) = (tally.waived, tally.failed);
        (inputs.ok, inputs.err, inputs.panicked) = (tally.ok, tally.err, tally.panicked);
        let waivers = outline.items.iter().enumerate().filter(|(_, item)| item.role.is_waiver());
        for (waiver, (item, _)) in report.waivers.iter_mut().zip(waivers) {
            waiver.hits = tally.needed.of(&item);
        }
        report.warnings.extend(tally.ignored.clone());
        if inputs.distinct == 1
            && inputs.sampled >= 20
            && tally.failed == 0
            && !outline.arguments.is_empty()
        {
            report.warnings.push(
                "every generated input that was looked at prints the same; check the generator"
                    .into(),
            );
        }
        report.problems.extend(tally.problems.iter().cloned());
        if tally.unlisted_problems > 0 {
            let what =
                format!("{} could not be loaded", counted(tally.unlisted_problems, "more input"));
            let cause = tally.problems.last().map_or(Cause::Data, |problem| problem.cause);
            report.problems.push(Problem::new(
                cause,
                what,
                "mend those above, and run again to see the rest",
            ));
        }
    }

    pub(super) fn flag_idle_waivers(&mut self) {
        for waiver in self.report.waivers.iter().filter(|waiver| waiver.hits == 0) {
            let name = &waiver.name;
            self.report.warnings.push(format!(
                "no input needed the waiver `{name}`; if the difference is gone, remove it"
            ));
        }
    }

    /// Marks each check that has failed, on an implementation or on a mutant.
    pub(super) fn note_failed_checks(&mut self) {
        let report = &mut self.report;
        let findings =
            report.findings.iter().filter(|finding| finding.kind != FindingKind::MissedMutant);
        let failures: Vec<_> = findings.flat_map(|finding| &finding.exhibit.failures).collect();
        for check in &mut report.checks {
            let is_this = |kind, name| {
                use FindingKind::{Divergence, Example, Invariant, Relation};
                matches!(kind, Divergence | Invariant | Relation | Example) && name == &check.name
            };
            check.failed = failures.iter().any(|failure| is_this(failure.kind, &failure.check));
            let caught =
                report.mutants.iter().filter(|mutant| mutant.caught_by.contains(&check.name));
            check.caught = caught.map(|mutant| mutant.name.clone()).collect();
        }
    }
}
