//! Whether a run that found nothing had any chance of finding something.

use super::{is_scarce, methods};
use crate::engine::evaluate::Skip;
use crate::engine::search::tally::Tally;
use crate::report::phrases::ACCEPTED;
use crate::report::{Cause, FindingKind, Problem, Report};
use crate::suite::Allow;
use crate::suite::outline::{DEFAULT_CASES, Outline, Role};
use crate::text::{grouped, quoted};
use crate::vecs::CollectVec;

/// What can be said before any case is run.
pub(crate) fn of_suite(outline: &Outline) -> Option<Problem> {
    let what = match outline.implementations.len() {
        0 => "the suite has no implementation",
        1 if outline.checks().is_empty() => "the suite has one implementation and no check",
        _ => return None,
    };
    let cure = "add a second implementation, an `#[invariant]`, a `#[relation]` or an `#[example]`";
    Some(Problem::new(Cause::NoCheck, what, cure))
}

/// The signs that the run checked nothing. Each hides the later ones, which would follow from it.
pub(crate) fn of_run(
    outline: &Outline,
    report: &Report,
    tally: &Tally,
    tells_apart: &mut dyn FnMut() -> bool,
) -> Vec<Problem> {
    let methods = &report.inputs.methods;
    let has = |cause| report.problems.iter().any(|problem| problem.cause == cause);
    if has(Cause::Generator) || has(Cause::Interrupted) || has(Cause::Worker) {
        return Vec::new();
    }
    if report.inputs.generated == 0 {
        if outline.options.data.is_none() {
            return vec![no_cases()];
        } else if has(Cause::Data) || has(Cause::MostlySkipped) {
            return Vec::new();
        }
    }
    let mostly = mostly_skipped(outline, tally, "inputs", MAKE_VALID_INPUTS)
        .or_else(|| mostly_err(outline, tally));
    if let Some(problem) = mostly {
        return vec![problem];
    }
    let of_calls = methods::vacuity(outline, methods);
    if !of_calls.is_empty() {
        return of_calls;
    }
    if outline.compares() && !outline.allows(Allow::ConstantOutput) && !tells_apart() {
        let of_methods = (!methods.is_empty()).then(methods::constant_output);
        return vec![of_methods.unwrap_or_else(|| constant_output(tally))];
    }
    skipped_checks(outline, tally)
}

/// Whether the learned cases show none of those signs, and are enough to stand for the run.
pub(crate) fn is_made_up_for(
    outline: &Outline,
    report: &Report,
    tally: &Tally,
    learned: &Tally,
) -> bool {
    let mut learned = learned.clone();
    let of_example = |count: &&(usize, u64)| outline.items[count.0].role == Role::Example;
    learned.unevaluated.0.extend(tally.unevaluated.0.iter().filter(of_example));
    learned.idle.0.extend(tally.idle.0.iter().filter(of_example));
    // What would do for a run of the default size does for a longer one.
    !is_scarce(learned.cases, tally.cases.min(DEFAULT_CASES))
        && of_run(outline, report, &learned, &mut || learned.told_apart).is_empty()
}

impl Report {
    /// Asks whether the specs had any chance to differ.
    pub(crate) fn judge_specs(&mut self) {
        let names = quoted(self.specs.iter().map(|spec| &spec.name));
        let have_differed =
            self.findings.iter().any(|finding| finding.kind == FindingKind::SpecDisagreement);
        match &self.specs[..] {
            [] => {}
            [_] => self.warnings.push(format!("{names} is the only spec, so it was compared with no other")),
            _ if have_differed || self.specs.iter().all(|spec| spec.rejected > 0) => {}
            _ => self.problems.push(Problem::new(
                Cause::Specs,
                format!("the specs {names} were never seen to reject the same output, so they were not shown to agree"),
                "add a `#[mutant]` whose output each of them should reject",
            )),
        }
    }
}

fn no_cases() -> Problem {
    let cure = "set `cases`, and ORACLE_CASES if it is set, to more than 0";
    Problem::new(Cause::NoCases, "no input was generated", cure)
}

pub(crate) fn reason(outline: &Outline, skip: &Skip) -> String {
    match skip {
        Skip::Assumed(item) => format!("the assumption `{}`", outline.items[*item].name),
        Skip::Reason(reason) => reason.to_string(),
    }
}

const MAKE_VALID_INPUTS: &str = "give a few valid inputs in `#[seeds]`, or make them directly, with `#[within]`, `#[matching]`, `#[with]` or `#[strategy]`";

/// Whether nearly all the cases of `tally`, which are `what`, went unchecked.
pub(crate) fn mostly_skipped(
    outline: &Outline,
    tally: &Tally,
    what: &str,
    cure_for_skips: &str,
) -> Option<Problem> {
    let run = tally.cases - tally.skipped;
    let compared = run - tally.waived;
    let has_checks = outline
        .with_role(Role::Invariant)
        .chain(outline.with_role(Role::Relation))
        .next()
        .is_some();
    // `allow` excuses nearly all. It can't make a pass of nothing.
    let nothing = run == 0 || (compared == 0 && !has_checks);
    if !is_scarce(compared, tally.cases) || (outline.allows(Allow::MostlySkipped) && !nothing) {
        return None;
    }
    let of = format!("of {} {what}", grouped(tally.cases));
    let allow = if nothing { "" } else { "; if this is meant, add `allow(mostly_skipped)`" };
    let (what, cure) = match tally.skips.0.iter().max_by_key(|skip| skip.1) {
        Some((Skip::Reason(why), count)) if why == ACCEPTED && *count >= tally.waived => (
            format!("{} {of} had an accepted divergence, so hardly any agreed", grouped(*count)),
            "keep that difference out of the inputs, or out of the comparison with `#[normalize]`",
        ),
        Some((skip, _)) if tally.skipped >= tally.waived => (
            format!(
                "{} {of} were skipped, mostly for: {}",
                grouped(tally.skipped),
                reason(outline, skip)
            ),
            cure_for_skips,
        ),
        _ => (
            format!("{} {of} were waived", grouped(tally.waived)),
            "narrow the waiver to the known difference",
        ),
    };
    Some(Problem::new(Cause::MostlySkipped, what, format!("{cure}{allow}")))
}

/// Checks that called `skip`, or derived inputs outside the assumptions, nearly every time, and
/// those that never called the implementation.
fn skipped_checks(outline: &Outline, tally: &Tally) -> Vec<Problem> {
    let sides = outline.implementations.len() as u64;
    let skipped = outline.items.iter().enumerate().filter_map(|(place, item)| {
        let (skipped, idle) = (tally.unevaluated.of(&place), tally.idle.of(&place));
        let (noun, name) = (item.role.noun(), &item.name);
        let tries = sides
            * if item.role == Role::Example {
                1
            } else {
                tally.cases - tally.skipped - tally.panicked
            };
        let run = tries.saturating_sub(skipped);
        if idle > 0 && idle >= run {
            let what = format!(
                "the {noun} `{name}` never called the implementation, so it checked nothing"
            );
            let cure = "call its first argument, `f`, and give it inputs that get that far";
            return Some(Problem::new(Cause::NoCheck, what, cure));
        }
        let excused = outline.allows(Allow::MostlySkipped) && run > 0;
        (is_scarce(run, tries) && !excused).then(|| {
            let what = format!(
                "the {noun} `{name}` was skipped {} of {} times",
                grouped(skipped),
                grouped(tries)
            );
            Problem::new(
                Cause::MostlySkipped,
                what,
                "give it inputs that are not skipped and meet the assumptions",
            )
        })
    });
    skipped.collect_vec()
}

fn mostly_err(outline: &Outline, tally: &Tally) -> Option<Problem> {
    let run = tally.cases - tally.skipped;
    let failed = tally.err + tally.panicked;
    let outcome =
        if tally.panicked > tally.err { "made every implementation panic" } else { "gave `Err`" };
    (is_scarce(run - failed, run) && !outline.allows(Allow::MostlyErr)).then(|| {
        Problem::new(
            Cause::MostlyErr,
            format!(
                "{} of {} inputs {outcome}, so success was hardly checked",
                grouped(failed),
                grouped(run)
            ),
            format!("{MAKE_VALID_INPUTS}; if this is meant, add `allow(mostly_err)`"),
        )
    })
}

fn constant_output(tally: &Tally) -> Problem {
    Problem::new(
        Cause::ConstantOutput,
        format!(
            "the comparison could not tell any two outputs of {} apart, so it was never seen to work",
            crate::text::counted(tally.cases - tally.skipped - tally.waived, "input")
        ),
        format!(
            "if every output is the same, such as `None`, {MAKE_VALID_INPUTS}; otherwise tighten \
             `#[normalize]`, `#[compare]` or `tolerance`; if this is meant, add `allow(constant_output)`"
        ),
    )
}
