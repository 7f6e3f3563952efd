//! A share of a run's cases. It judges nothing that takes all of them, and writes down in its
//! report's `share` what [`merge`] needs for that.

#[cfg(any(test, feature = "cli"))]
pub(crate) mod merge;
#[cfg(test)]
mod suites;

use super::conclude::mutants::Attempt;
use super::conclude::{FollowUp, vacuity};
use super::evaluate::fault::Key;
use super::search::phase::Phase;
use super::search::plan::Plan;
use super::search::tally::{Counts, Tally};
use super::search::{Explored, Searched};
use super::triage::Counterexample;
use crate::json::Json;
use crate::order::Arrange;
use crate::report::{Finding, Report};
use crate::suite::Allow;
use crate::suite::outline::Outline;
use crate::suite::settings::{Settings, Shard};

const ALLOWANCES: [(Allow, &str); 3] = [
    (Allow::ConstantOutput, "constant_output"),
    (Allow::MostlyErr, "mostly_err"),
    (Allow::MostlySkipped, "mostly_skipped"),
];

#[derive(Json)]
struct Share {
    #[json(flatten)]
    shard: Shard,
    terms: Terms,
    #[json(rename = "leads")]
    confirmed: Vec<Confirmed>,
    /// It failed, and so ran the cases of all shards: its findings are those of the whole run.
    #[json(default)]
    ran_all: bool,
    /// One for each planted mutant, unless the shard has a finding or a problem.
    attempts: Vec<Attempt>,
    /// Whether the comparison told two outputs apart, if that was asked.
    told_apart: Option<bool>,
    all: Totals,
    /// These two phases are judged on their own.
    #[json(omit_null)]
    saved: Option<Totals>,
    #[json(omit_null)]
    data: Option<Totals>,
    /// Only the last shard has these two.
    #[json(omit_null)]
    learned: Option<Totals>,
    #[json(omit_null)]
    first_learned: Option<u64>,
    /// Hashes as text, since many readers of JSON would round them.
    sample: Vec<String>,
}

/// The same in every shard of one run.
#[derive(PartialEq, Json)]
struct Terms {
    cases: u64,
    #[json(default)]
    extra: bool,
    data: Option<String>,
    allow: Vec<String>,
    /// For each planted mutant.
    caught_by: Vec<Vec<String>>,
    command: String,
}

/// A finding, with the keys of its failures.
#[derive(Json)]
struct Confirmed {
    /// The failure that led to it.
    #[json(rename = "sighted")]
    first_key: String,
    key: String,
    shows: Vec<String>,
    finding: Finding,
}

/// As much of a tally as a verdict needs, with names in place of positions.
#[derive(Json)]
struct Totals {
    cases: u64,
    skipped: u64,
    skips: Vec<(String, u64)>,
    waived: u64,
    err: u64,
    panicked: u64,
    unevaluated: Vec<(String, u64)>,
    #[json(default)]
    idle: Vec<(String, u64)>,
    unloaded: u64,
    #[json(omit_null)]
    told_apart: Option<bool>,
}

impl Terms {
    fn of(outline: &Outline, settings: &Settings) -> Terms {
        let allowed = ALLOWANCES.iter().filter(|(sign, _)| outline.allows(*sign));
        Terms {
            cases: settings.cases,
            extra: settings.is_extra,
            data: outline.options.data.clone(),
            allow: allowed.map(|(_, name)| (*name).to_owned()).collect(),
            caught_by: outline.mutants.iter().map(|mutant| mutant.caught_by.clone()).collect(),
            command: outline.command.clone(),
        }
    }
}

impl Confirmed {
    fn of(finding: &Finding, (first_key, found): &(Key, Counterexample)) -> Confirmed {
        let mut shows = Vec::new();
        for key in found.covered() {
            shows.push(key.to_string());
            if let Key::Divergence { pairs, errs, alone: true } = key.clone() {
                shows.push(Key::Divergence { pairs, errs, alone: false }.to_string());
            }
        }
        let (first_key, key) = (first_key.to_string(), found.key.to_string());
        Confirmed { first_key, key, shows, finding: finding.clone() }
    }
}

impl Totals {
    fn of(outline: &Outline, tally: &Tally) -> Totals {
        let skips =
            tally.skips.0.iter().map(|(why, count)| (vacuity::reason(outline, why), *count));
        let by_check = |counts: &Counts<usize>| {
            counts
                .0
                .iter()
                .map(|&(item, count)| (outline.items[item].name.clone(), count))
                .collect()
        };
        Totals {
            cases: tally.cases,
            skipped: tally.skipped,
            skips: skips.collect(),
            waived: tally.waived,
            err: tally.err,
            panicked: tally.panicked,
            unevaluated: by_check(&tally.unevaluated),
            idle: by_check(&tally.idle),
            unloaded: tally.unloaded(),
            told_apart: None,
        }
    }
}

/// The findings that one run of all these shares' cases would have had.
fn distinct_findings(parts: &[(&Report, &[Confirmed])]) -> Vec<Finding> {
    let (mut confirmed, mut others) = (Vec::<&Confirmed>::new(), Vec::new());
    for &(report, own) in parts {
        let is_own =
            |found: &Finding| own.iter().any(|it| it.finding.to_value() == found.to_value());
        others.extend(report.findings.iter().filter(|found| !is_own(found)));
        confirmed.extend(own);
    }
    confirmed.arrange_by_key(|it| it.finding.case());
    let (mut findings, mut first_keys, mut shown) = (Vec::new(), Vec::new(), Vec::new());
    for Confirmed { first_key, key, shows, finding } in confirmed {
        if !first_keys.contains(&first_key) && !shown.contains(&first_key) && !shown.contains(&key)
        {
            shown.extend(shows);
            findings.push(finding.clone());
        }
        first_keys.push(first_key);
    }
    // A death that ended a run was never confirmed, nor was what specs made of a wrong output.
    for found in others {
        let is_same = |known: &Finding| {
            (known.kind, &known.check, &known.exhibit.specs)
                == (found.kind, &found.check, &found.exhibit.specs)
        };
        if !findings.iter().any(is_same) {
            findings.push(found.clone());
        }
    }
    findings
}

/// The rest of a shard's run, after triage, which gave `origins` for the report's first findings.
/// With them is whether those come from the cases of all shards.
pub(crate) fn leave_to_the_merge(
    report: &mut Report,
    plan: &Plan,
    settings: &Settings,
    searched: &Searched,
    (origins, ran_all): (&[(Key, Counterexample)], bool),
    follow_up: &mut dyn FollowUp,
) {
    let (outline, tally) = (&*plan.harness.outline, &searched.total);
    let confirmed = report.findings.iter().zip(origins);
    let confirmed: Vec<_> = confirmed.map(|(found, origin)| Confirmed::of(found, origin)).collect();
    if !ran_all {
        report.findings = distinct_findings(&[(report, &confirmed)]);
    }
    let is_clean = report.is_clean();
    let is_asked = is_clean && outline.compares() && !outline.allows(Allow::ConstantOutput);
    let told_apart = (is_asked && tally.first_compared.is_some()).then(|| follow_up.tells_apart());
    let mutants = (0..outline.mutants.len()).filter(|_| is_clean);
    let attempts = mutants.map(|place| follow_up.try_mutant(place, report)).collect();
    if is_clean {
        follow_up.cross_check_specs(report);
    }
    let totals_of = |is_it: fn(&Phase) -> bool| {
        let (_, tally) = searched.phases.get(plan.phases.iter().position(is_it)?)?;
        Some(Totals::of(outline, tally))
    };
    let share = Share {
        shard: plan.shard.expect("only a shard comes here"),
        terms: Terms::of(outline, settings),
        confirmed,
        ran_all,
        attempts,
        told_apart,
        all: Totals::of(outline, tally),
        saved: totals_of(|phase| matches!(phase, Phase::Saved(_))),
        data: totals_of(|phase| matches!(phase, Phase::Data(_))),
        learned: searched.explored.as_ref().map(|Explored { tally, .. }| Totals {
            told_apart: Some(tally.told_apart),
            ..Totals::of(outline, tally)
        }),
        first_learned: searched.explored.as_ref().map(|explored| explored.start),
        sample: tally.sample.iter().map(|hash| format!("{hash:x}")).collect(),
    };
    report.share = Some(share.to_value());
}
