//! From a run that found nothing to its verdict: whether it could have found something, and
//! whether its checks catch the mutants.

#[cfg(feature = "cli")]
mod goals;
mod methods;
pub(crate) mod mutants;
pub(crate) mod summary;
pub(crate) mod vacuity;

use super::search::tally::Tally;
use crate::report::{Cause, Problem, Report};
use crate::suite::outline::Outline;
use mutants::Attempt;

/// What the verdict needs beyond the main search. A run searches for the answers, and a merge adds
/// up those that its shards wrote down.
pub(crate) trait FollowUp {
    /// Whether the comparison was seen to tell two outputs apart.
    fn tells_apart(&mut self) -> bool;

    /// Of the planted mutant at `place`. Differences between specs on its outputs go in `report`.
    fn try_mutant(&mut self, place: usize, report: &mut Report) -> Attempt;

    /// Adds to `report` what the specs make of the outputs of other inputs.
    fn cross_check_specs(&mut self, report: &mut Report);
}

/// `tally` is of all the cases but the `learned` ones. On an extra seed, the specs need not have rejected anything.
pub(crate) fn conclude(
    report: &mut Report,
    outline: &Outline,
    tally: &Tally,
    learned: Option<&Tally>,
    is_extra: bool,
    follow_up: &mut dyn FollowUp,
) {
    let vacuous = vacuity::of_run(outline, report, tally, &mut || follow_up.tells_apart());
    if !learned.is_some_and(|learned| vacuity::is_made_up_for(outline, report, tally, learned)) {
        report.problems.extend(vacuous);
    }
    // What was left unchecked may be just what needs a waiver, or what catches a mutant.
    if !report.problems.is_empty() {
        return;
    }
    report.flag_idle_waivers();
    report.flag_one_sided_skips();
    for place in 0..outline.mutants.len() {
        follow_up.try_mutant(place, report).conclude(outline, place, report);
    }
    follow_up.cross_check_specs(report);
    if !is_extra {
        report.judge_specs();
    }
    report.note_failed_checks();
}

/// A replay has one case, so all that is asked is whether it ran.
pub(crate) fn conclude_replay(report: &mut Report, outline: &Outline, tally: &Tally) {
    if !report.problems.is_empty() {
        return;
    }
    if tally.refused() > 0 {
        let why = vacuity::reason(outline, &tally.skips.0[0].0);
        let what = format!("the replayed input was skipped, for: {why}");
        let cure = "it is outside what the suite checks; run the suite without it";
        report.problems.push(Problem::new(Cause::Replay, what, cure));
    } else if std::env::var_os("ORACLE_REPLAY").is_some_and(|token| !token.is_empty()) {
        let warning = "only the input in ORACLE_REPLAY was run; unset it to run the rest";
        report.warnings.push(warning.to_owned());
    }
}

/// "Nearly all" means that fewer than one in this many is left.
const LEAST_SHARE: u64 = 20;

fn is_scarce(part: u64, whole: u64) -> bool {
    part.saturating_mul(LEAST_SHARE) < whole
}
