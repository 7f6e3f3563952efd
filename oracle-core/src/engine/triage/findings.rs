//! From the failures of a search to distinct findings, each with its saved file.

use std::mem::take;

use super::causes::cases::Cases;
use super::causes::findings::Sorted;
use super::{Counterexample, Triage, unfinished, wording};
use crate::call::activity::Activity;
use crate::call::case::Origin;
use crate::engine::evaluate::fault::Key;
use crate::engine::search::failures::Failure;
use crate::engine::search::plan::Plan;
use crate::engine::watchdog::{Stopped, WorkerPool};
use crate::order::Arrange;
use crate::report::{Cause, Finding, FoundIn, Problem, Report};
use crate::store::Kept;
use crate::vecs::{CollectVec, PushAll};

#[derive(Default)]
pub(crate) struct Triaged {
    pub findings: Vec<Finding>,
    pub problems: Vec<Problem>,
    pub warnings: Vec<String>,
    /// For each finding that was confirmed, in order: the failure that led to it, and what that
    /// turned out to be.
    pub origins: Vec<(Key, Counterexample)>,
}

/// `stopped` is what ended the search, if anything did. A parent is told `so_far` with each finding.
pub(crate) fn triage_all(
    pool: &mut WorkerPool,
    plan: &Plan,
    so_far: &Report,
    mut failures: Vec<Failure>,
    divergences: Option<&Cases>,
    stopped: Option<Stopped>,
) -> Triaged {
    // The run ends at a death. What other threads saw beyond it stays saved for the next run.
    if let Some(Stopped::Stuck(stuck)) = &stopped {
        let is_beyond = |failure: &mut Failure| {
            pool.will_be_repeated
                || (!failure.case.is_example() && failure.case.index > stuck.case.index)
        };
        failures.extract_if(.., is_beyond).for_each(|failure| leave_draft(plan, &failure));
    }
    let was_stopped = stopped.is_some();
    // A death is saved before anything else can go wrong, and listed last.
    let (mut triaged, mut stops, mut shown) = (Triaged::default(), Stops::default(), Vec::new());
    stops.report(pool, plan, stopped.into_iter().collect_vec());
    let tell = |triaged: &Triaged, stops: &Stops, seen: &[Failure]| {
        let so_far =
            Report { problems: [&so_far.problems[..], &stops.problems].concat(), ..so_far.clone() };
        unfinished::tell(plan, &so_far, &[&triaged.findings[..], &stops.deaths].concat(), seen);
    };
    for (place, failure) in failures.iter().enumerate() {
        // Whether another finding shows this failure depends on the other shards.
        if plan.shard.is_some() {
            shown.clear();
        }
        if is_shown(&shown, &failure.key) {
            supersede(plan, failure);
            continue;
        }
        tell(&triaged, &stops, &failures[place..]);
        let mut triage = Triage::new(pool, &plan.harness);
        let mut found = triage.confirm(failure);
        if !is_shown(&shown, &found.key) {
            triage.shrink(&mut found);
        }
        if is_shown(&shown, &found.key) {
            supersede(plan, failure);
        } else {
            triage.keep(&mut found);
            shown.push_all(found.covered().cloned());
            let finding = wording::finding(&plan.harness, &found);
            triaged.findings.push(save(plan, finding, found.kept.as_ref()));
            if found.kept.is_none() {
                leave_draft(plan, failure);
            }
            triaged.origins.push((failure.key.clone(), found));
        }
        let stopped = triage.stops;
        stops.report(pool, plan, stopped);
    }
    tell(&triaged, &stops, &[]);
    if let Some(divergences) = divergences.filter(|_| !was_stopped && stops.deaths.is_empty()) {
        let mut triage = Triage::new(pool, &plan.harness);
        triaged.sort_by_cause(&mut triage, plan, divergences);
        let stopped = triage.stops;
        stops.report(pool, plan, stopped);
        tell(&triaged, &stops, &[]);
    }
    if let Some(store) = &plan.store {
        store.sweep();
    }
    triaged.findings.extend(stops.deaths);
    Triaged { problems: stops.problems, ..triaged }
}

impl Triaged {
    /// Gives each cause of divergence one finding.
    fn sort_by_cause(&mut self, triage: &mut Triage, plan: &Plan, divergences: &Cases) {
        let is_divergence = |at: &usize| {
            let found = &self.origins[*at].1;
            matches!(found.key, Key::Divergence { alone: true, .. }) && !found.is_flaky
        };
        let places = (0..self.origins.len()).filter(is_divergence).collect_vec();
        // One input says nothing of what its cause's others have.
        if places.is_empty() || plan.is_replay {
            return;
        }
        let found = places.iter().map(|&at| &self.origins[at].1).collect_vec();
        let (causes, cut) = triage.sort(&found, divergences);
        self.warnings.extend(cut);
        let mut repeats = Vec::new();
        for Sorted { cause, findings, new, first, has_slid } in causes {
            repeats.push_all(findings.iter().skip(1).map(|&at| places[at]));
            let place = findings.first().map_or(self.findings.len(), |&at| places[at]);
            if let Some(found) = new {
                let finding = wording::finding(&plan.harness, &found);
                self.findings.push(save(plan, finding, found.kept.as_ref()));
                self.origins.push((found.key.clone(), found));
            }
            let Finding { exhibit, cause: own, .. } = &mut self.findings[place];
            *own = Some(cause);
            if has_slid {
                exhibit.shrunk_from.clear();
                exhibit.case =
                    first.filter(|_| exhibit.origin == FoundIn::Generated).or(exhibit.case);
                let note = "no input that was tried had this cause; it came up while another finding was being shrunk";
                exhibit.notes.extend(first.is_none().then(|| note.to_owned()));
            }
        }
        let all = take(&mut self.findings).into_iter().zip(take(&mut self.origins)).enumerate();
        let mut kept = all.filter(|(at, _)| !repeats.contains(at)).map(|it| it.1).collect_vec();
        kept.arrange_by_key(|(finding, _)| finding.case());
        (self.findings, self.origins) = kept.into_iter().unzip();
    }
}

fn is_shown(shown: &[Key], key: &Key) -> bool {
    shown.iter().any(|known| {
        known == key
            || is_same_but_alone(key, known)
            || (key.split().is_some() && key.split() == known.split())
    })
}

/// A divergence beside a failed check is already shown by the same divergence on its own.
fn is_same_but_alone(key: &Key, known: &Key) -> bool {
    matches!((key, known), (Key::Divergence { pairs, .. }, Key::Divergence { pairs: known_pairs, .. }) if pairs == known_pairs)
        && key.admits(known)
}

/// What stopped jobs. Each piece of code that hung is reported once only.
#[derive(Default)]
struct Stops {
    deaths: Vec<Finding>,
    problems: Vec<Problem>,
    hung: Vec<Activity>,
}

impl Stops {
    fn report(&mut self, pool: &mut WorkerPool, plan: &Plan, stops: Vec<Stopped>) {
        for stop in stops {
            match stop {
                Stopped::Stuck(stuck) if self.hung.contains(&stuck.activity) => {}
                Stopped::Stuck(stuck) => {
                    self.hung.push(stuck.activity);
                    let (finding, kept) = Triage::new(pool, &plan.harness).death(&stuck);
                    self.deaths.push(save_unshrunk(plan, finding, kept.as_ref()));
                }
                Stopped::Failed(what) => {
                    let cure =
                        "if that is not in your own code, it is a bug in oracle: please report it";
                    self.problems.push(Problem::new(Cause::Interrupted, what, cure));
                }
            }
        }
    }
}

/// Keeps the unshrunk file of a failure that gets no finished one.
fn leave_draft(plan: &Plan, failure: &Failure) {
    plan.store.iter().zip(&failure.draft).for_each(|(store, draft)| store.leave(draft));
}

/// A killed run's unshrunk file goes if another finding shows the same failure.
fn supersede(plan: &Plan, failure: &Failure) {
    if let (Some(store), Origin::Saved(saved)) = (&plan.store, &failure.case.origin) {
        store.supersede(saved);
    }
}

/// Saves a death as it is, for an isolated run to shrink.
fn save_unshrunk(plan: &Plan, finding: Finding, kept: Option<&Kept>) -> Finding {
    let mut finding = wording::replayable(&plan.harness, finding, kept);
    match (&finding.exhibit.origin, plan.store.as_ref().zip(kept)) {
        (FoundIn::Saved(path), _) => finding.saved = Some(path.clone()),
        (_, Some((store, kept))) => {
            finding.saved = store.save_unshrunk(kept, finding.kind.name(), &finding.check);
            store.leave(kept);
        }
        _ => {}
    }
    finding
}

/// Saves a finding if this run saves, and says how to replay it.
fn save(plan: &Plan, finding: Finding, kept: Option<&Kept>) -> Finding {
    let mut finding = wording::replayable(&plan.harness, finding, kept);
    let earlier = match &finding.exhibit.origin {
        FoundIn::Saved(path) => plan.saved_case(path),
        _ => None,
    };
    match (&plan.store, kept) {
        (_, Some(kept)) if earlier.as_ref().is_some_and(|earlier| earlier.holds(kept)) => {
            finding.saved = earlier.map(|earlier| earlier.shown_path.clone());
        }
        (Some(store), Some(kept)) => {
            match store.save(kept, finding.kind.name(), &finding.check, earlier.as_deref()) {
                Ok(path) => finding.saved = Some(path),
                Err(why) => finding.exhibit.notes.push(why.to_string()),
            }
        }
        (_, None) if !finding.exhibit.inputs.is_empty() => {
            let why = "it can't be saved or replayed: made again, the input prints differently";
            finding.exhibit.notes.push(why.to_owned());
        }
        _ => {}
    }
    finding
}
