//! A share of a run's cases. It judges nothing that takes all of them, and writes down in its
//! report's `share` what [`merge`] needs for that.

#[cfg(any(test, feature = "cli"))]
pub(crate) mod merge;
#[cfg(test)]
mod suites;

use serde_json::{Value, json};

use super::conclude::mutants::Attempt;
use super::conclude::{FollowUp, vacuity};
use super::evaluate::fault::Key;
use super::search::phase::Phase;
use super::search::tally::{Counts, Tally};
use super::triage::Counterexample;
use crate::json::Json;
use crate::order::Arrange;
use crate::report::{Finding, Report, json, read};
use crate::suite::Allow;
use crate::suite::outline::Outline;
use crate::suite::settings::{Settings, Shard};

const ALLOWANCES: [(Allow, &str); 3] = [
    (Allow::ConstantOutput, "constant_output"),
    (Allow::MostlyErr, "mostly_err"),
    (Allow::MostlySkipped, "mostly_skipped"),
];

/// A `share` before any case is run. Its `terms` are the same in every shard of one run.
pub(crate) fn opening(shard: Shard, outline: &Outline, settings: &Settings) -> Value {
    let allowed = ALLOWANCES.iter().filter(|(sign, _)| outline.allows(*sign));
    let mut share = shard.to_value();
    share["terms"] = json!({
        "cases": settings.cases,
        "extra": settings.is_extra,
        "data": outline.options.data,
        "allow": allowed.map(|(_, name)| *name).collect::<Value>(),
        "caught_by": outline.mutants.iter().map(|mutant| json!(mutant.caught_by)).collect::<Value>(),
        "command": outline.command,
    });
    (share["leads"], share["attempts"]) = (json!([]), json!([]));
    share
}

fn counts(outline: &Outline, tally: &Tally) -> Value {
    let skips =
        tally.skips.0.iter().map(|(why, count)| json!([vacuity::reason(outline, why), count]));
    let by_check = |counts: &Counts<usize>| -> Value {
        counts.0.iter().map(|(item, count)| json!([outline.items[*item].name, count])).collect()
    };
    json!({
        "cases": tally.cases,
        "skipped": tally.skipped,
        "skips": skips.collect::<Value>(),
        "waived": tally.waived,
        "err": tally.err,
        "panicked": tally.panicked,
        "unevaluated": by_check(&tally.unevaluated),
        "idle": by_check(&tally.idle),
        "unloaded": tally.unloaded(),
    })
}

/// Writes down the counts of a phase that is judged on its own.
pub(crate) fn note_phase(share: &mut Value, outline: &Outline, phase: &Phase, tally: &Tally) {
    match phase {
        Phase::Saved(_) => share["saved"] = counts(outline, tally),
        Phase::Data(_) => share["data"] = counts(outline, tally),
        _ => {}
    }
}

/// Notes, of a finding, the failure that led to it and those that it shows.
pub(crate) fn note_origin(
    share: &mut Value,
    finding: &Finding,
    first_key: &Key,
    found: &Counterexample,
) {
    let name = Key::to_string;
    let mut shows = Vec::new();
    for key in found.covered() {
        shows.push(name(key));
        if let Key::Divergence { pairs, errs, alone: true } = key.clone() {
            shows.push(name(&Key::Divergence { pairs, errs, alone: false }));
        }
    }
    let (first_key, key, finding) = (name(first_key), name(&found.key), json::finding(finding));
    let origin = json!({ "sighted": first_key, "key": key, "shows": shows, "finding": finding });
    share["leads"].as_array_mut().expect("the share was opened").push(origin);
}

/// The findings that one run of all these shares' cases would have had.
fn distinct_findings(parts: &[Report]) -> Option<Vec<Finding>> {
    let (mut origins, mut others) = (Vec::new(), Vec::new());
    for part in parts {
        let own = part.share.as_ref()?["leads"].as_array()?;
        let has_origin = |found: &&Finding| {
            let found = json::finding(found);
            own.iter().any(|origin| origin["finding"] == found)
        };
        others.extend(part.findings.iter().filter(|found| !has_origin(found)));
        origins.extend(own);
    }
    origins.arrange_by_key(|origin| origin["finding"]["case"].as_u64());
    let (mut findings, mut first_key, mut shown) = (Vec::new(), Vec::new(), Vec::new());
    for origin in origins {
        let (first, last) = (&origin["sighted"], &origin["key"]);
        if !first_key.contains(&first) && !shown.contains(&first) && !shown.contains(&last) {
            shown.extend(origin["shows"].as_array()?);
            findings.push(read::finding(&origin["finding"])?);
        }
        first_key.push(first);
    }
    // A death that ended a run has no origin, nor has what specs made of a wrong output.
    for found in others {
        let is_same = |known: &Finding| {
            (known.kind, &known.check, &known.exhibit.specs)
                == (found.kind, &found.check, &found.exhibit.specs)
        };
        if !findings.iter().any(is_same) {
            findings.push(found.clone());
        }
    }
    Some(findings)
}

fn attempt(attempt: &Attempt) -> Value {
    let catches = attempt.catches.iter();
    let catch = |(check, witness): &(_, Option<_>)| json!({ "check": check, "witness": witness.as_ref().map(json::exhibit) });
    let miss = |(distance, witness): &(_, _)| json!({ "distance": distance, "witness": json::exhibit(witness) });
    json!({
        "catches": catches.map(catch).collect::<Value>(),
        "nearest_miss": attempt.nearest_miss.as_ref().map(miss),
        "answered": attempt.answered,
        "dodged": attempt.dodged,
    })
}

/// The rest of a shard's run, after its search for findings.
pub(crate) fn leave_to_the_merge(
    report: &mut Report,
    outline: &Outline,
    tally: &Tally,
    follow_up: &mut dyn FollowUp,
) {
    report.findings = distinct_findings(std::slice::from_ref(report)).expect("they read back");
    let is_clean = report.findings.is_empty() && report.problems.is_empty();
    let is_asked = is_clean && outline.compares() && !outline.allows(Allow::ConstantOutput);
    let told_apart = (is_asked && tally.first_compared.is_some()).then(|| follow_up.tells_apart());
    let mutants = (0..outline.mutants.len()).filter(|_| is_clean);
    let attempts = mutants.map(|place| attempt(&follow_up.try_mutant(place, report))).collect();
    if is_clean {
        follow_up.cross_check_specs(report);
    }
    let share = report.share.as_mut().expect("a shard has one");
    (share["attempts"], share["told_apart"]) = (attempts, json!(told_apart));
    share["all"] = counts(outline, tally);
    // As text, since many readers of JSON would round them.
    share["sample"] = tally.sample.iter().map(|hash| format!("{hash:x}")).collect();
}
