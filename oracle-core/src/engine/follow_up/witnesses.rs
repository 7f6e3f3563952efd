//! What the failures of a planted mutant show: which checks caught it, or how near they came.

use std::sync::Arc;

use crate::engine::conclude::mutants::{Attempt, Catch, Miss, is_caught, shows, wanted};
use crate::engine::evaluate::fault::Key;
use crate::engine::evaluate::harness::Harness;
use crate::engine::search::Searched;
use crate::engine::search::failures::Failure;
use crate::engine::search::plan::Plan;
use crate::engine::triage::{Triage, wording};
use crate::engine::watchdog::{Stopped, WorkerPool};
use crate::report::Exhibit;
use crate::sys::Death;
use crate::vecs::CollectVec;

/// `harness` ends with the mutant, and `skipped` is how many cases the main search skipped.
pub(super) fn attempt(
    pool: &mut WorkerPool,
    plan: &Plan,
    harness: &Arc<Harness>,
    seen: &[Failure],
    Searched { total: tally, stopped, explored, .. }: Searched,
    skipped: u64,
) -> Attempt {
    let mutant = &harness.sides[harness.real];
    let catch = |check: &str| seen.iter().find(|failure| failure.check(harness) == Some(check));
    let checks = harness.outline.checks().into_iter().map(|check| check.0);
    let caught_by: Vec<String> =
        checks.filter(|check| catch(check).is_some()).map(str::to_owned).collect_vec();
    let mut attempt = Attempt {
        catches: caught_by
            .iter()
            .map(|check| Catch { check: check.clone(), witness: None })
            .collect_vec(),
        nearest_miss: None,
        answered: tally.cases - tally.skipped,
        dodged: tally.skipped.saturating_sub(skipped),
        has_learned: explored.is_some(),
    };

    let mut triage = Triage::new(pool, harness);
    let mut witness = |failure: &Failure| {
        let mut found = triage.confirm(failure);
        triage.shrink(&mut found);
        wording::exhibit(harness, &found)
    };
    for check in wanted(mutant, &caught_by) {
        let Some(at) = caught_by.iter().position(|known| known == check) else { continue };
        let mut witnesses = attempt.catches.iter().filter_map(|catch| catch.witness.as_ref());
        // The witness that shows it here may give way to another shard's, which does not.
        if plan.shard.is_some() || !witnesses.any(|witness| shows(witness, check)) {
            attempt.catches[at].witness = catch(check).map(&mut witness);
        }
    }
    if is_caught(mutant, &caught_by) {
        return attempt;
    }

    let distance = |failure: &&Failure| match failure.key {
        Key::Waived { .. } => 1,
        Key::Divergence { .. } | Key::Check { .. } => 2,
        Key::Uncompared => 3,
        _ => 4,
    };
    let (distance, mut exhibit, why) = match (seen.iter().min_by_key(distance), stopped) {
        (_, Some(Stopped::Stuck(stuck))) => {
            let exhibit = Exhibit { notes: Vec::new(), ..triage.death(&stuck).0.exhibit };
            let how =
                if stuck.death == Death::Hang { "hung".into() } else { stuck.death.describe() };
            (0, exhibit, format!("it {how} first, which no check gets credit for"))
        }
        (_, Some(Stopped::Failed(why))) => (0, Exhibit::default(), why),
        (Some(failure), None) => (distance(&failure), witness(failure), explain(harness, failure)),
        (None, None) => return attempt,
    };
    exhibit.notes.insert(0, why);
    Attempt { nearest_miss: Some(Miss { distance, witness: exhibit }), ..attempt }
}

/// Why the nearest thing to a catch was not the one asked for.
fn explain(harness: &Harness, failure: &Failure) -> String {
    match (&failure.key, failure.check(harness)) {
        (Key::Waived { item }, _) => {
            let waiver = &harness.outline.items[*item].name;
            format!("the waiver `{waiver}` hides the difference shown here; narrow it")
        }
        (_, Some(check)) => format!("`{check}` caught it here; strengthen the check that did not"),
        (Key::Died { death, .. }, _) => format!(
            "it {}, which no check gets credit for; make it return a wrong answer",
            death.describe()
        ),
        (Key::Uncompared, _) => {
            "its output is wrong here and every check holds; add a check that fails on it"
                .to_owned()
        }
        _ => {
            "it only caused a panic, which no check gets credit for; make it return a wrong answer"
                .to_owned()
        }
    }
}
