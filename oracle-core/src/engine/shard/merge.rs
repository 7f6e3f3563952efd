//! From the shares of a run to the report that the whole of it would have given.

use serde_json::Value;

use super::{ALLOWANCES, distinct_findings};
use crate::engine::conclude::mutants::Attempt;
use crate::engine::conclude::{FollowUp, conclude, summary};
use crate::engine::evaluate::Skip;
use crate::engine::search::tally::Tally;
use crate::json::Json;
use crate::report::{Cause, Problem, Report, read};
use crate::suite::outline::{Outline, Role};
use crate::suite::settings::Shard;
use crate::suite::site::Site;
use crate::value::fields::{items, text};

/// Far more cases than can be run, and few enough that no sum or product of counts overflows.
const MAX_COUNT: u64 = 1 << 44;

/// The cure for a suite that lacks shares, by which the CLI knows that problem.
pub const RUN_OTHER_SHARDS: &str = "run the other shards, and merge them all";

/// Takes distinct shares of one suite and seed, in order. `None` if they are not that, or are
/// damaged. If some are missing, nothing is judged that takes them all, and the report says so.
pub fn merge(parts: &[Report]) -> Option<Report> {
    let shares: Vec<&Value> =
        parts.iter().map(|part| part.share.as_ref()).collect::<Option<_>>()?;
    let shards: Vec<Shard> =
        shares.iter().map(|share| Shard::from_value(share).ok()).collect::<Option<_>>()?;
    let (terms, count) = (&shares.first()?["terms"], shards[0].count);
    let fits =
        shards.windows(2).all(|pair| pair[0].index < pair[1].index && pair[1].count == count);
    if !fits
        || shards.iter().any(|it| !(1..=count).contains(&it.index))
        || shares.iter().any(|share| share["terms"] != *terms)
    {
        return None;
    }
    let mut whole = Report { share: None, findings: distinct_findings(parts)?, ..parts[0].clone() };
    parts[1..].iter().for_each(|part| add(&mut whole, part));
    let hash = |hash: &Value| u64::from_str_radix(hash.as_str()?, 16).ok();
    let samples: Option<Vec<_>> =
        shares.iter().map(|share| items(&share["sample"], hash)).collect();
    summary::judge_sample(&mut whole, samples?.concat());
    if parts.len() as u64 == count {
        judge_whole(&mut whole, &shares)?;
    } else {
        let what = format!("{} of the suite's {count} shares of cases were run", parts.len());
        whole.problems.push(Problem::new(Cause::Interrupted, what, RUN_OTHER_SHARDS));
    }
    whole.note_failed_checks();
    whole.drop_partial_counts();
    Some(whole)
}

/// As a whole run does, once its search is over.
fn judge_whole(whole: &mut Report, shares: &[&Value]) -> Option<()> {
    let outline = outline(whole, &shares[0]["terms"])?;
    let total = |phase: &str| {
        let mut total = Tally::default();
        for share in shares {
            total.absorb(tally(&outline, &share[phase])?);
        }
        Some(total)
    };
    total("saved").inspect(|saved| summary::judge_saved(whole, saved));
    if let (Some(path), Some(data)) = (&outline.options.data, total("data")) {
        summary::judge_data(whole, &outline, path, &data);
    }
    if whole.findings.iter().any(|finding| whole.is_of_real_code(finding)) {
        return Some(());
    }
    let all = total("all")?;
    let answers: Vec<_> = shares.iter().filter_map(|share| share["told_apart"].as_bool()).collect();
    // A shard that has a problem of its own did not look.
    let is_settled = answers.contains(&true) || !whole.problems.is_empty();
    let tells_apart =
        is_settled || if answers.is_empty() { all.waived > 0 } else { all.panicked > 0 };
    let mut recorded = Recorded { shares, tells_apart, is_damaged: false };
    conclude(whole, &outline, &all, None, shares[0]["terms"]["extra"] == true, &mut recorded);
    (!recorded.is_damaged).then_some(())
}

/// What the shards' own searches showed.
struct Recorded<'a> {
    shares: &'a [&'a Value],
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
            self.is_damaged |= add_attempt(&mut sum, &share["attempts"][place]).is_none();
        }
        sum
    }

    /// What that found is among the shards' findings.
    fn cross_check_specs(&mut self, _: &mut Report) {}
}

/// As much of the suite's outline as judging it takes.
fn outline(report: &Report, terms: &Value) -> Option<Outline> {
    let mut outline = Outline::new(&Site::default());
    outline.command = text(&terms["command"])?;
    outline.options.data = text(&terms["data"]);
    let allowed = terms["allow"].as_array()?;
    let allowed = ALLOWANCES.iter().filter(|(_, name)| allowed.iter().any(|it| it == name));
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
        outline.mutants[place].caught_by = items(&terms["caught_by"][place], text)?;
    }
    Some(outline)
}

fn count(value: &Value) -> Option<u64> {
    value.as_u64().filter(|count| *count < MAX_COUNT)
}

fn tally(outline: &Outline, counts: &Value) -> Option<Tally> {
    let mut tally = Tally {
        cases: count(&counts["cases"])?,
        skipped: count(&counts["skipped"])?,
        waived: count(&counts["waived"])?,
        err: count(&counts["err"])?,
        panicked: count(&counts["panicked"])?,
        unlisted_problems: count(&counts["unloaded"])?,
        ..Tally::default()
    };
    tally.skips.0 = items(&counts["skips"], |skip| {
        Some((Skip::Reason(text(&skip[0])?.into()), count(&skip[1])?))
    })?;
    let of_check = |check: &Value| {
        outline.items.iter().position(|item| check[0] == item.name).zip(count(&check[1]))
    };
    tally.unevaluated.0 = items(&counts["unevaluated"], of_check)?;
    tally.idle.0 = counts.get("idle").map_or(Some(Vec::new()), |idle| items(idle, of_check))?;
    (tally.skipped + tally.waived.max(tally.err + tally.panicked) <= tally.cases).then_some(tally)
}

/// Of two witnesses of one thing, that of the lower case wins.
fn add_attempt(sum: &mut Attempt, attempt: &Value) -> Option<()> {
    sum.answered += count(&attempt["answered"])?;
    sum.dodged += count(&attempt["dodged"])?;
    for catch in attempt["catches"].as_array()? {
        let (check, witness) = (text(&catch["check"])?, read::exhibit(&catch["witness"]));
        match sum.catches.iter_mut().find(|known| known.0 == check) {
            Some((_, known)) => {
                *known = known.take().into_iter().chain(witness).min_by_key(|it| it.case);
            }
            None => sum.catches.push((check, witness)),
        }
    }
    let miss = &attempt["nearest_miss"];
    let miss = miss["distance"].as_u64().zip(read::exhibit(&miss["witness"]));
    let misses = sum.nearest_miss.take().into_iter().chain(miss);
    sum.nearest_miss = misses.min_by_key(|(distance, witness)| (*distance, witness.case));
    Some(())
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
    sum.spread.absorb(more.spread.clone());
    for (reason, count) in &more.skips {
        match sum.skips.iter_mut().find(|known| known.0 == *reason) {
            Some(known) => add(&mut known.1, *count),
            None => sum.skips.push((reason.clone(), *count)),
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
