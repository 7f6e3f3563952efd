//! The mutants against the lock: its witnesses are run again, and what it can't answer for is tried.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::draft::{Draft, Purpose};
use super::ordinary::Tests;
use super::settled::Settled;
use super::suites::SurveyedSuites;
use crate::cargo::suites::Suite;
use crate::error::Result;
use crate::gate::baseline::Baseline;
use crate::gate::lock::Lock;
use crate::gate::lock::history::{self, History};
use crate::gate::runs::Runs;
use crate::gate::witnesses::{self, Judged};
use crate::mutation::{Plan, Traced, Trials};
use crate::project::config::Level;
use crate::report::shard::share_of;
use crate::report::{Mutation, Outcome, Report, Standing};
use crate::rewrite::catalog::{Catalog, Mutant};

/// An approval only shows how many mutants the ordinary tests let through. The lock holds none of that.
const TO_COUNT_SURVIVORS: Duration = Duration::from_secs(20);

/// The mutants, what the lock knows of them, and what tries them besides the suites.
pub struct Subjects<'a> {
    pub catalog: &'a Catalog,
    pub history: Option<History<'a>>,
    pub tests: &'a Tests,
}

/// `traces` are those of the suites that passed.
pub fn try_all(
    runs: &Runs,
    traces: &[Traced],
    surveyed: &mut SurveyedSuites,
    subjects: &Subjects,
    draft: &mut Draft,
    report: &mut Report,
) -> Result<()> {
    let Runs { baseline, level, shard, .. } = *runs;
    let &Subjects { catalog, ref history, tests } = subjects;
    let approves = surveyed.purpose == Purpose::Approve;
    let own = share_of(shard, &catalog.mutants).filter(|mutant| mutant.rejected.is_none());
    let own: HashMap<_, _> = own.map(|mutant| (&*mutant.id, mutant)).collect();
    let (mut lapsed, mut known, mut settled) = (HashSet::new(), Vec::new(), Settled::default());
    for traced in traces {
        if let Some(old) = baseline.locked(&traced.suite.id) {
            let replays = witnesses::replay(traced, old, &own)?;
            let controls = replays.iter().filter_map(|replay| replay.control(traced));
            report.gate.get_or_insert_default().controls.extend(controls);
            let new = &surveyed.by_id[&traced.suite.id].suite;
            Judged { traced, old, new }.object(&replays, &mut draft.differences);
            let tokens = replays.iter().filter_map(|it| Some((&*it.mutant.id, it.token(traced)?)));
            known.push((&traced.suite.id, tokens.collect()));
            let stale = replays.iter().filter(|replay| replay.lapsed().next().is_some());
            lapsed.extend(stale.map(|replay| &*replay.mutant.id));
            if approves && !draft.is_fresh {
                settled.add(traced, [old, new], replays);
            }
        }
    }
    let controls = &mut report.gate.get_or_insert_default().controls;
    controls.sort_by(|a, b| (&a.suite, &a.mutant).cmp(&(&b.suite, &b.mutant)));

    let is_all_packages = !surveyed.is_narrowed && baseline.config.gate.files.is_empty();
    let is_all_traced = traces.len() == surveyed.by_id.len() && !surveyed.is_narrowed;
    let plan = Plan {
        shard,
        is_all_packages,
        is_all_traced,
        has_tests: tests.exist(),
        wants_every_witness: approves,
        time_for_tests: approves.then_some(TO_COUNT_SURVIVORS),
        ..Plan::default()
    };
    let mut trials = Trials::new(catalog, traces, plan);
    known.into_iter().for_each(|(suite, tokens)| trials.remember(suite, tokens));
    let is_weakened = !draft.differences.unapproved.is_empty();
    history.iter().for_each(|history| settled.tell(&mut trials, catalog, history, is_weakened));
    let is_quick = level == Level::Quick && !approves;
    if is_quick {
        trials.choose(is_unanswered(baseline, traces, history.as_ref(), report), &lapsed);
    }
    let is_new = |it: &Mutant| !approves && history.as_ref().is_some_and(|old| old.is_new(&it.id));
    let result = trials
        .run(report)
        .and_then(|()| tests.try_all((baseline, is_quick), catalog, &mut trials, is_new, report));
    if approves && result.is_ok() {
        for traced in traces {
            let suite = &mut surveyed.by_id.get_mut(&traced.suite.id).expect("each was read").suite;
            let kept = Vec::from_iter(settled.witnesses(&traced.suite.id));
            suite.witnesses = witnesses::record(traced, &trials, &kept)?;
        }
    }
    let learned_gaps = trials.with_learned_gaps();
    trials.score(&baseline.workspace.root, &baseline.config, report);
    let mutation = report.mutation.get_or_insert_default();
    take_stock(baseline, surveyed, catalog, history.as_ref(), mutation, &mut draft.lock);
    // An edit to other code may bring the input that shows an old hole, and must need no approval.
    for mutant in mutation.mutants.iter_mut().filter(|it| learned_gaps.contains(&it.change.id)) {
        if mutant.standing == Some(Standing::Known) {
            mutant.standing = Some(Standing::KnownHole);
        }
    }
    result
}

/// Whether there is a mutant that the lock is not to answer for.
pub fn are_due(
    runs: &Runs,
    purpose: Purpose,
    catalog: &Catalog,
    history: Option<&History>,
) -> bool {
    let is_due = |mutant: &Mutant| {
        purpose == Purpose::Approve
            || runs.level > Level::Quick
            || history.is_none_or(|it| !it.has(&mutant.id))
    };
    catalog.mutants.iter().any(is_due)
}

/// Whether mutants are to be tried in full, and not only on their witnesses.
pub fn needs_a_search(
    runs: &Runs,
    purpose: Purpose,
    suites: &[Suite],
    subjects: &Subjects,
) -> bool {
    let is_unproved =
        |it: &Suite| runs.baseline.locked(&it.id).is_none_or(|it| it.witnesses.is_empty());
    purpose == Purpose::Approve
        || runs.level > Level::Quick
        || are_due(runs, purpose, subjects.catalog, subjects.history.as_ref())
        || suites.iter().any(is_unproved)
}

/// The mutants that the lock can't answer for: new ones, and
/// those of a suite or a criterion that no witness has been seen to fail.
fn is_unanswered<'r>(
    baseline: &Baseline,
    traces: &'r [Traced],
    history: Option<&'r History>,
    report: &Report,
) -> impl Fn(&Mutant) -> bool + use<'r> {
    let directive = report.gate.iter().flat_map(|gate| &gate.directive);
    let due: Vec<_> = directive.flat_map(|it| &it.criteria).flat_map(|it| &it.names).collect();
    let is_unproved = |traced: &&Traced| {
        let witnesses =
            baseline.locked(&traced.suite.id).into_iter().flat_map(|old| old.witnesses.values());
        let proved: HashSet<_> =
            witnesses.flat_map(|it| it.values()).flat_map(|it| &it.0).collect();
        let mut due = due.iter().filter(|(suite, _)| *suite == traced.suite.id);
        proved.is_empty() || due.any(|(_, check)| !proved.contains(check))
    };
    let unproved: Vec<_> = traces.iter().filter(is_unproved).collect();
    move |mutant| {
        history.is_none_or(|history| !history.has(&mutant.id))
            || unproved.iter().any(|traced| traced.row(mutant.probe).is_some())
    }
}

/// Tells each mutant what the old lock knows of it, and the new lock of them.
fn take_stock(
    baseline: &Baseline,
    surveyed: &SurveyedSuites,
    catalog: &Catalog,
    history: Option<&History>,
    mutation: &mut Mutation,
    lock: &mut Lock,
) {
    let old = baseline.lock.as_ref();
    for mutant in &mut mutation.mutants {
        let change = &mutant.change;
        let is_helper = || surveyed.by_id.values().any(|it| it.checks_with(&change.function));
        mutant.standing = history.map(|history| match history.standing(change) {
            // No mutant is active while a check runs, so there it can't be reached.
            Standing::New if is_helper() => Standing::Known,
            Standing::Known if baseline.elsewhere.catches.contains(&change.id) => {
                Standing::KnownHole
            }
            standing => standing,
        });
        // Whether or not a test catches it too, since the quick level may not ask them.
        let is_missed = mutant.suites.iter().map(|it| it.outcome).min() == Some(Outcome::Missed)
            && mutant.accepted.is_none()
            && !baseline.elsewhere.catches.contains(&change.id);
        if is_missed || !mutant.disagreements.is_empty() {
            lock.holes.insert(change.id.clone(), history::describe(change));
        }
    }
    // What could not be tried stays as it was known.
    let untested: HashSet<_> = mutation.untested.iter().collect();
    let holes = old.into_iter().flat_map(|old| &old.holes).filter(|it| untested.contains(it.0));
    lock.holes.extend(holes.map(|(id, what)| (id.clone(), what.clone())));
    if let Some(old) = old.filter(|_| surveyed.is_narrowed) {
        (lock.holes, lock.mutants) = (old.holes.clone(), old.mutants.clone());
        return;
    }
    let functions = history::ids_by_function(catalog).into_iter();
    lock.mutants = functions.map(|(function, ids)| (function, ids.join(" "))).collect();
}
