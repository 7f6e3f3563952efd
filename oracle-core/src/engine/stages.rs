//! A run in this process: search, triage and conclude, in that order.

use std::mem::take;
use std::sync::Arc;
use std::time::Instant;

use super::conclude::{conclude, conclude_replay, summary};
use super::evaluate::input_maker::watched;
use super::explain::accepted::Review;
use super::explore::explore;
use super::explore::guide::Guide;
use super::follow_up::Searches;
use super::search::failures::Failure;
use super::search::plan::Plan;
use super::search::source::Listed;
use super::search::{Goal, Searched, search, search_source};
use super::shard;
use super::thread_panics::{EarlyBlame, doubt};
use super::triage::causes::cases::Cases;
use super::triage::findings::triage_all;
use super::triage::unfinished;
use super::watchdog::WorkerPool;
use crate::call::panic::strays::{Lookout, Stray};
use crate::json::Json;
use crate::protocol::parent::{Duty, duty};
use crate::report::{AcceptedReport, Report};
use crate::store::accepted::AcceptedCause;
use crate::suite::Allow;
use crate::suite::settings::Settings;
use crate::vecs::{CollectVec, PushAll};

/// Beside the report, it gives the panics of threads and tasks during the main search, which may
/// be another test's. It leaves out those that `early` has dealt with.
pub(super) fn run(
    pool: &mut WorkerPool,
    plan: &Plan,
    settings: &Settings,
    early: Option<&Arc<EarlyBlame>>,
) -> (Report, Vec<Stray>) {
    let outline = &*plan.harness.outline;
    // The rest of a share is known only at the end.
    let share = plan.shard.as_ref().map(Json::to_value);
    let mut report = Report { share, ..Report::new(outline, settings.seed, plan.problems.clone()) };

    let accepted = |it: &AcceptedCause| AcceptedReport {
        id: it.id.clone(),
        reason: it.reason.clone(),
        hits: 0,
    };
    report.accepted = plan.harness.accepted.iter().map(accepted).collect_vec();

    let (mut searched, mut failures, mut strays) = main_search(pool, plan, &report, early);
    count(&mut report, plan, &searched);
    let mut divergences = Cases::of(plan, &searched);

    // What causes there are depends on all the cases, so a shard that has come on one runs them all.
    let mut whole = None;
    if plan.shard.is_some()
        && searched.stopped.is_none()
        && outline.compares()
        && !failures.is_empty()
        && failures.iter().all(|it| it.key.death().is_none())
    {
        let all = Plan { shard: None, ..plan.clone() };
        let (again, found, _) = main_search(pool, &all, &report, None);
        if !found.is_empty() {
            let explored = again.explored.as_ref();
            report.inputs.learned = explored.and_then(|it| it.learned.clone());
            report.inputs.largest = explored.and_then(|it| it.largest.clone());
            (divergences, failures, whole) = (Cases::of(&all, &again), found, Some(all));
            searched.stopped = again.stopped;
        }
    }

    let mut so_far = report.clone();
    so_far.findings.push_all(early.iter().flat_map(|early| early.findings()));
    let triaged = triage_all(
        pool,
        whole.as_ref().unwrap_or(plan),
        &so_far,
        failures,
        Some(&divergences).filter(|_| plan.shard.is_none() || whole.is_some()),
        searched.stopped.take(),
    );
    report.warnings.extend(triaged.warnings);
    report.findings = triaged.findings;
    report.problems.extend(triaged.problems);
    if let Some(early) = early {
        early.finish(&mut report, &mut strays, &pool.name);
    }
    report.problems.extend(doubt(&pool.name).filter(|_| report.findings.is_empty()));
    report.note_failed_checks();
    report.drop_partial_counts();

    let (tally, mut follow_up) = (&searched.total, Searches::new(pool, plan, &searched));
    if plan.shard.is_some() {
        let origins = (&triaged.origins[..], whole.is_some());
        shard::leave_to_the_merge(&mut report, plan, settings, &searched, origins, &mut follow_up);
    } else if report.findings.is_empty() && plan.is_replay {
        conclude_replay(&mut report, outline, tally);
    } else if report.findings.is_empty() {
        let learned = searched.explored.as_ref().map(|explored| &explored.tally);
        conclude(&mut report, outline, tally, learned, plan.is_extra, &mut follow_up);
    }
    plan.harness.bridge.iter().for_each(|bridge| bridge.close());
    note_troubles(&mut report, plan);
    (report, strays)
}

/// If it loses a worker in another language, it is made again and only that counts.
pub(super) fn main_search(
    pool: &mut WorkerPool,
    plan: &Plan,
    so_far: &Report,
    early: Option<&Arc<EarlyBlame>>,
) -> (Searched, Vec<Failure>, Vec<Stray>) {
    let (harness, bridge) = (&plan.harness, plan.harness.bridge.as_ref());
    let is_alone = plan.is_replay || duty(&harness.outline.id) != Duty::None;
    let mut lookout = Lookout::new(&pool.name, is_alone);
    let is_allowed = harness.outline.allows(Allow::ThreadPanics);
    let mut once = || {
        let failures = Arc::new(unfinished::collector(plan, so_far));
        if let Some(early) = early.filter(|_| !is_allowed) {
            pool.on_tick = Some(early.hook(&pool.name, harness, &failures));
        }
        let (goal, began) = (Goal::Findings(failures.clone()), Instant::now());
        let guide = Guide::get();
        let review =
            (!harness.accepted.is_empty()).then(|| watched(pool, harness, |maker| maker.review()));
        let review = review.unwrap_or(Ok(Review::default())).and_then(|mut review| {
            if !review.failing.is_empty() && !plan.is_replay {
                let examples = Listed::one_by_one(take(&mut review.failing), 0, None);
                search_source(pool, harness, Box::new(examples), 0, goal.clone())
                    .1
                    .map_or(Ok(()), Err)?;
            }
            Ok(review)
        });
        let mut searched = match review {
            Ok(review) => Searched { review, ..search(pool, plan, harness, &goal, None) },
            Err(stopped) => Searched { stopped: Some(stopped), ..Searched::default() },
        };
        if failures.let_the_search_go_on(harness) {
            explore(pool, plan, harness, &goal, &mut searched, Some(began.elapsed()));
        }
        guide.inspect(|guide| guide.tell_reached());
        searched.failed_at = failures.first_seen.get().copied();
        (searched, failures)
    };
    bridge.inspect(|bridge| bridge.connect());
    let (mut searched, mut failures) = once();
    if bridge.is_some_and(|bridge| bridge.incidents().starts_over()) && searched.stopped.is_none() {
        (searched, failures) = once();
    }
    pool.on_tick = None;
    let waits = searched.stopped.is_none() && !is_allowed;
    let strays = if waits { lookout.wait() } else { Vec::new() };
    (searched, failures.in_order(), strays)
}

fn count(report: &mut Report, plan: &Plan, searched: &Searched) {
    let outline = &plan.harness.outline;
    for (place, (phase, (start, tally))) in plan.phases.iter().zip(&searched.phases).enumerate() {
        let stopped = searched
            .stopped
            .as_ref()
            .filter(|_| place + 1 == searched.phases.len() && searched.explored.is_none());
        summary::count_phase(report, outline, phase, *start, tally, stopped);
    }
    report.failed_at = searched.failed_at;
    note_troubles(report, plan);
    report.warnings.extend_from_slice(&searched.review.warnings);
    report.problems.extend_from_slice(&searched.review.problems);
    summary::summarize(report, outline, &searched.total);
    searched.explored.iter().for_each(|explored| summary::add_explored(report, explored));
}

/// Those of the workers in other languages.
fn note_troubles(report: &mut Report, plan: &Plan) {
    if let Some(bridge) = &plan.harness.bridge {
        let (problems, warnings) = bridge.incidents().take_troubles();
        report.problems.extend(problems);
        report.warnings.extend(warnings);
    }
}
