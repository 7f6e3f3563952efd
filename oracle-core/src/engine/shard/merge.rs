//! From the shares of a run to the report that the whole of it would have given.

use super::{ALLOWANCES, Share, Terms, Totals, distinct_findings};
use crate::engine::conclude::mutants::Attempt;
use crate::engine::conclude::{FollowUp, conclude, summary};
use crate::engine::evaluate::Skip;
use crate::engine::search::tally::{Counts, Tally};
use crate::json::Json;
use crate::report::phrases::RUN_OTHER_SHARDS;
use crate::report::{Cause, Coverage, Finding, FindingKind, Problem, Report};
use crate::suite::outline::{Outline, Role};
use crate::suite::site::Site;

/// Far more cases than can be run, and few enough that no sum or product of counts overflows.
const MAX_COUNT: u64 = 1 << 44;

/// Takes distinct shares of one suite and seed, in order. `None` if they are not that, or are
/// damaged. If some are missing, nothing is judged that takes them all, and the report says so.
pub fn merge(parts: &[Report]) -> Option<Report> {
    let read = |part: &Report| Share::from_value(part.share.as_ref()?).ok();
    let shares: Vec<Share> = parts.iter().map(read).collect::<Option<_>>()?;
    let (terms, count) = (&shares.first()?.terms, shares[0].shard.count);
    let fits = |it: &Share| {
        it.terms == *terms && it.shard.count == count && (1..=count).contains(&it.shard.index)
    };
    if !shares.iter().all(fits) || !shares.is_sorted_by(|a, b| a.shard.index < b.shard.index) {
        return None;
    }
    let found: Vec<_> = parts.iter().zip(shares.iter().map(|it| &it.confirmed[..])).collect();
    let mut whole = Report { share: None, findings: distinct_findings(&found), ..parts[0].clone() };
    parts[1..].iter().for_each(|part| add(&mut whole, part));
    if let Some((all, _)) = parts.iter().zip(&shares).find(|(_, share)| share.ran_all) {
        // What does not fail every time may have been seen by another shard alone.
        let is_shown = |it: &Finding| {
            all.findings.iter().any(|own| (own.kind, &own.check) == (it.kind, &it.check))
        };
        let mut others = std::mem::replace(&mut whole.findings, all.findings.clone());
        others.retain(|it| {
            !is_shown(it) && whole.is_of_real_code(it) && it.kind != FindingKind::MissedMutant
        });
        whole.findings.extend(others);
        (whole.inputs.learned, whole.inputs.largest) =
            (all.inputs.learned.clone(), all.inputs.largest.clone());
    // Otherwise a whole run learns and climbs only if it has found nothing until then.
    } else if let Some(first) = shares[shares.len() - 1].first_learned {
        let is_earlier = |found: &Finding| found.case().is_none_or(|case| case < first);
        if whole.findings.iter().any(|found| is_earlier(found) && whole.is_of_real_code(found)) {
            whole.findings.retain(is_earlier);
            (whole.inputs.learned, whole.inputs.largest) = (None, None);
        }
    }
    let lines = parts.iter().filter_map(|part| part.inputs.coverage.as_ref()?.share.clone());
    whole.inputs.coverage = Coverage::of(lines.flatten().collect(), false);
    let sample = shares.iter().flat_map(|share| &share.sample);
    let sample = sample.map(|hash| u64::from_str_radix(hash, 16).ok()).collect::<Option<_>>()?;
    summary::judge_sample(&mut whole, sample);
    if parts.len() as u64 == count {
        judge_whole(&mut whole, &shares)?;
    } else {
        let what = format!("{} of the suite's {count} shares of cases were run", parts.len());
        whole.problems.push(Problem::new(Cause::Interrupted, what, RUN_OTHER_SHARDS));
    }
    whole.inputs.coverage.take_if(|_| !whole.findings.is_empty());
    whole.note_failed_checks();
    whole.drop_partial_counts();
    Some(whole)
}

/// As a whole run does, once its search is over.
fn judge_whole(whole: &mut Report, shares: &[Share]) -> Option<()> {
    let outline = outline(whole, &shares[0].terms)?;
    let total = |phase: fn(&Share) -> Option<&Totals>| {
        let mut total = Tally::default();
        for share in shares {
            total.absorb(tally(&outline, phase(share)?)?);
        }
        Some(total)
    };
    total(|it| it.saved.as_ref()).inspect(|saved| summary::judge_saved(whole, saved));
    if let (Some(path), Some(data)) = (&outline.options.data, total(|it| it.data.as_ref())) {
        summary::judge_data(whole, &outline, path, &data);
    }
    if whole.findings.iter().any(|finding| whole.is_of_real_code(finding)) {
        return Some(());
    }
    let all = total(|it| Some(&it.all))?;
    let answers: Vec<_> = shares.iter().filter_map(|share| share.told_apart).collect();
    // A shard that has a problem of its own did not look.
    let is_settled = answers.contains(&true) || !whole.problems.is_empty();
    let tells_apart =
        is_settled || if answers.is_empty() { all.waived > 0 } else { all.panicked > 0 };
    let mut recorded = Recorded { shares, tells_apart, is_damaged: false };
    let learned = match &shares[shares.len() - 1].learned {
        Some(totals) => Some(tally(&outline, totals)?),
        None => None,
    };
    conclude(whole, &outline, &all, learned.as_ref(), shares[0].terms.extra, &mut recorded);
    (!recorded.is_damaged).then_some(())
}

/// What the shards' own searches showed.
struct Recorded<'a> {
    shares: &'a [Share],
    tells_apart: bool,
    is_damaged: bool,
}

impl FollowUp for Recorded<'_> {
    fn tells_apart(&mut self) -> bool {
        self.tells_apart
    }

    fn try_mutant(&mut self, place: usize, _: &mut Report) -> Attempt {
        let mut sum = Attempt::default();
        for share in self.shares {
            match share.attempts.get(place).filter(|it| it.answered.max(it.dodged) < MAX_COUNT) {
                // A whole run learns for a mutant only if nothing else has caught it.
                Some(attempt) if attempt.has_learned && !sum.catches.is_empty() => {}
                Some(attempt) => add_attempt(&mut sum, attempt),
                None => self.is_damaged = true,
            }
        }
        sum
    }

    /// What that found is among the shards' findings.
    fn cross_check_specs(&mut self, _: &mut Report) {}
}

/// As much of the suite's outline as judging it takes.
fn outline(report: &Report, terms: &Terms) -> Option<Outline> {
    let mut outline = Outline::new(&Site::default());
    outline.command = terms.command.clone();
    outline.options.data = terms.data.clone();
    let allowed = ALLOWANCES.iter().filter(|(_, name)| terms.allow.iter().any(|it| it == name));
    outline.options.allow = allowed.map(|(sign, _)| *sign).collect();
    report.implementations.iter().for_each(|name| outline.implementation(0, name));
    for check in &report.checks {
        let mut roles = [Role::Invariant, Role::Relation, Role::Example].into_iter();
        if let Some(role) = roles.find(|role| role.noun() == check.kind) {
            outline.item(0, role, &check.name, "");
        }
    }
    for (place, mutant) in report.mutants.iter().enumerate() {
        outline.mutant(0, &mutant.name, &[]);
        outline.mutants[place].caught_by = terms.caught_by.get(place)?.clone();
    }
    Some(outline)
}

fn tally(outline: &Outline, totals: &Totals) -> Option<Tally> {
    let &Totals { cases, skipped, waived, err, panicked, unloaded, .. } = totals;
    let named = totals.skips.iter().chain(&totals.unevaluated).chain(&totals.idle);
    let mut counts = named.map(|it| it.1).chain([cases, skipped, waived, err, panicked, unloaded]);
    if counts.any(|count| count >= MAX_COUNT) || skipped + waived.max(err + panicked) > cases {
        return None;
    }
    let by_check = |counts: &[(String, u64)]| {
        let place = |name: &str| outline.items.iter().position(|item| item.name == name);
        let counts = counts.iter().map(|(name, count)| Some((place(name)?, *count)));
        counts.collect::<Option<_>>().map(Counts)
    };
    let skips = totals.skips.iter().map(|(why, count)| (Skip::Reason(why.clone().into()), *count));
    Some(Tally {
        cases,
        skipped,
        waived,
        err,
        panicked,
        unlisted_problems: unloaded,
        told_apart: totals.told_apart == Some(true),
        skips: Counts(skips.collect()),
        unevaluated: by_check(&totals.unevaluated)?,
        idle: by_check(&totals.idle)?,
        ..Tally::default()
    })
}

/// Of two witnesses of one thing, that of the lower case wins.
fn add_attempt(sum: &mut Attempt, attempt: &Attempt) {
    sum.answered += attempt.answered;
    sum.dodged += attempt.dodged;
    for catch in attempt.catches.iter().cloned() {
        match sum.catches.iter_mut().find(|known| known.check == catch.check) {
            Some(known) => {
                let both = known.witness.take().into_iter().chain(catch.witness);
                known.witness = both.min_by_key(|it| it.case);
            }
            None => sum.catches.push(catch),
        }
    }
    let misses = sum.nearest_miss.take().into_iter().chain(attempt.nearest_miss.clone());
    sum.nearest_miss = misses.min_by_key(|miss| (miss.distance, miss.witness.case));
}

fn add(whole: &mut Report, part: &Report) {
    let add = |sum: &mut u64, more: u64| *sum = sum.saturating_add(more);
    let (sum, more) = (&mut whole.inputs, &part.inputs);
    add(&mut sum.saved, more.saved);
    add(&mut sum.data, more.data);
    add(&mut sum.fuzzed, more.fuzzed);
    add(&mut sum.generated, more.generated);
    add(&mut sum.skipped, more.skipped);
    add(&mut sum.waived, more.waived);
    add(&mut sum.ok, more.ok);
    add(&mut sum.err, more.err);
    add(&mut sum.panicked, more.panicked);
    add(&mut sum.failed, more.failed);
    sum.learned = sum.learned.take().or(more.learned.clone());
    sum.largest = sum.largest.take().or(more.largest.clone());
    sum.spread.absorb(more.spread.clone());
    for skip in &more.skips {
        match sum.skips.iter_mut().find(|known| known.reason == skip.reason) {
            Some(known) => add(&mut known.count, skip.count),
            None => sum.skips.push(skip.clone()),
        }
    }
    for (sum, more) in sum.methods.iter_mut().zip(&more.methods) {
        add(&mut sum.succeeded, more.succeeded);
        add(&mut sum.failed, more.failed);
        add(&mut sum.skipped, more.skipped);
        for (sum, more) in sum.skipped_by.iter_mut().zip(&more.skipped_by) {
            add(&mut sum.count, more.count);
            add(&mut sum.answered, more.answered);
        }
    }
    whole
        .waivers
        .iter_mut()
        .zip(&part.waivers)
        .for_each(|(sum, more)| add(&mut sum.hits, more.hits));
    for (sum, more) in whole.accepted.iter_mut().zip(&part.accepted) {
        add(&mut sum.hits, more.hits);
    }
    for (sum, more) in whole.specs.iter_mut().zip(&part.specs) {
        add(&mut sum.rejected, more.rejected);
    }
    whole.duration = whole.duration.saturating_add(part.duration);
    for problem in &part.problems {
        if !whole.problems.iter().any(|known| known.repeats(problem)) {
            whole.problems.push(problem.clone());
        }
    }
    for warning in &part.warnings {
        if !whole.warnings.contains(warning) {
            whole.warnings.push(warning.clone());
        }
    }
}
