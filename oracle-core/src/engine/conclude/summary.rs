//! The parts of the report that describe the run as a whole.

use super::vacuity;
use crate::engine::search::Explored;
use crate::engine::search::phase::Phase;
use crate::engine::search::tally::Tally;
use crate::engine::watchdog::Stopped;
use crate::order::Arrange;
use crate::report::{Cause, Finding, Problem, Report, SkipReason};
use crate::suite::outline::Outline;
use crate::text::counted;
use crate::vecs::{CollectVec, PushAll};

/// Notes how many cases a phase had.
pub(crate) fn count_phase(
    report: &mut Report,
    outline: &Outline,
    phase: &Phase,
    start: u64,
    tally: &Tally,
    stopped: Option<&Stopped>,
) {
    let cases = match stopped {
        Some(Stopped::Stuck(_)) if report.share.is_some() => tally.cases + 1,
        Some(Stopped::Stuck(stuck)) => stuck.case.index + 1 - start,
        _ => tally.cases,
    };
    match phase {
        Phase::Examples => {}
        Phase::Saved(_) => report.inputs.saved = cases,
        Phase::Data(_) => report.inputs.data = cases,
        Phase::Fuzzed(_) => report.inputs.fuzzed = cases,
        Phase::Generated(_) => report.inputs.generated = cases,
        Phase::Replay(..) => report.inputs.replayed = cases,
    }
    match (&report.share, phase) {
        (None, Phase::Saved(_)) => judge_saved(report, tally),
        (None, Phase::Data(path)) if stopped.is_none() => judge_data(report, outline, path, tally),
        _ => {}
    }
}

pub(crate) fn judge_saved(report: &mut Report, tally: &Tally) {
    let skipped = tally.refused().saturating_sub(tally.unloaded());
    if skipped > 0 {
        let skipped = counted(skipped, "saved case");
        report.warnings.push(format!(
            "{skipped} checked nothing, being skipped now; delete what no longer applies"
        ));
    }
}

pub(crate) fn judge_data(report: &mut Report, outline: &Outline, path: &str, tally: &Tally) {
    if tally.unloaded() == 0 {
        let (what, cure) = (format!("samples in {path}"), "add samples that are not skipped");
        report.problems.extend(vacuity::mostly_skipped(outline, tally, &what, cure));
    }
}

/// Counts the distinct ones among the hashes of the sampled inputs.
pub(crate) fn judge_sample(report: &mut Report, mut sample: Vec<u64>) {
    let inputs = &mut report.inputs;
    inputs.sampled = sample.len() as u64;
    sample.arrange();
    sample.dedup();
    inputs.distinct = sample.len() as u64;
    let is_monotonous =
        inputs.distinct == 1 && inputs.sampled >= 20 && inputs.spread.has_arguments();
    if is_monotonous && inputs.failed == 0 && report.share.is_none() {
        let warning =
            "every generated input that was looked at prints the same; check the generator";
        report.warnings.push(warning.into());
    }
}

/// Enters the counts of the main search.
pub(crate) fn summarize(report: &mut Report, outline: &Outline, tally: &Tally) {
    report.count_rejections(tally);
    let inputs = &mut report.inputs;
    inputs.spread = tally.spread.clone();
    inputs.skipped = tally.skipped;
    inputs.methods = tally.calls.report(outline);
    inputs.skips = tally
        .skips
        .0
        .iter()
        .map(|(skip, count)| SkipReason { reason: vacuity::reason(outline, skip), count: *count })
        .collect_vec();
    (inputs.waived, inputs.failed) = (tally.waived, tally.failed);
    (inputs.ok, inputs.err, inputs.panicked) = (tally.ok, tally.err, tally.panicked);
    let waivers = outline.items.iter().enumerate().filter(|(_, item)| item.role.is_waiver());
    for (waiver, (item, _)) in report.waivers.iter_mut().zip(waivers) {
        waiver.hits = tally.needed.of(&item);
    }
    report.count_accepted(tally);
    report.warnings.extend(tally.ignored.clone());
    judge_sample(report, tally.sample.clone());
    report.problems.push_all(tally.problems.iter().cloned());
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

/// Enters what came after the generated cases.
pub(crate) fn add_explored(report: &mut Report, explored: &Explored) {
    report.inputs.learned.clone_from(&explored.learned);
    report.inputs.largest.clone_from(&explored.largest);
    report.count_accepted(&explored.tally);
    for problem in &explored.tally.problems {
        if !report.problems.iter().any(|known| known.repeats(problem)) {
            report.problems.push(problem.clone());
        }
    }
}

impl Report {
    pub(crate) fn count_rejections(&mut self, tally: &Tally) {
        for (place, spec) in self.specs.iter_mut().enumerate() {
            spec.rejected += tally.rejections.of(&place);
        }
    }

    fn count_accepted(&mut self, tally: &Tally) {
        for (place, cause) in self.accepted.iter_mut().enumerate() {
            cause.hits += tally.accepted.of(&place);
        }
    }

    pub(crate) fn flag_idle_waivers(&mut self) {
        let needed = self.inputs.learned.as_ref().map_or(&[][..], |learned| &learned.needed);
        for waiver in self.waivers.iter().filter(|it| it.hits == 0 && !needed.contains(&it.name)) {
            let name = &waiver.name;
            self.warnings.push(format!(
                "no input needed the waiver `{name}`; if the difference is gone, remove it"
            ));
        }
    }

    /// The calls of a sequence that died were never counted, so a method would seem not to have run.
    pub(crate) fn drop_partial_counts(&mut self) {
        if self.findings.iter().any(Finding::is_death) {
            self.inputs.methods.clear();
        }
    }

    /// Not of a mutant, nor of a borrowed output.
    pub(crate) fn is_of_real_code(&self, finding: &Finding) -> bool {
        finding.implementation.as_ref().is_none_or(|side| self.implementations.contains(side))
    }

    /// Marks each check that has failed, on an implementation or on a mutant.
    pub(crate) fn note_failed_checks(&mut self) {
        let findings = self.findings.iter().filter(|finding| self.is_of_real_code(finding));
        let failures = findings.flat_map(|finding| &finding.exhibit.failures).collect_vec();
        for check in &mut self.checks {
            check.failed = failures.iter().any(|failure| failure.is_of(&check.name));
            let caught =
                self.mutants.iter().filter(|mutant| mutant.caught_by.contains(&check.name));
            check.caught = caught.map(|mutant| mutant.name.clone()).collect_vec();
        }
    }
}
