//! The one loop: take cases from a source, judge them, count them, and note each new failure.
//!
//! Batches do not depend on the number of threads, their tallies are added up in order, and of two
//! cases that fail alike the lower index wins. So the result is the same on any number of threads.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::admission::{is_as_meant, reject};
use super::case::Case;
use super::child::Focus;
use super::crew::{Crew, Retry, Stopped, Worker};
use super::fault::Key;
use super::judge::{Answer, Judge};
use super::sighting::Sightings;
use super::source::Source;
use super::tally::Tally;
use super::trial::Trial;
use super::{Lineup, locked};
use crate::input::Recipe;
use crate::store::canonical;
use crate::suite::definition::Inputs;
use crate::text::stable_hash;

/// How many batches may wait for an earlier one. It bounds memory while a call is slow.
const LOOKAHEAD: u64 = 512;

/// What a search is for.
#[derive(Clone)]
pub(crate) enum Goal {
    /// Every distinct failure.
    Findings(Arc<Sightings>),
    /// The same, but once every check has failed there is no more to learn.
    Catches(Arc<Sightings>),
    /// An output that differs from this case's.
    Contrast(Case),
}

struct Search {
    lineup: Arc<Lineup>,
    goal: Goal,
    /// Every generated case whose number this divides is in the sample of inputs.
    stride: u64,
    state: Mutex<State>,
}

struct State {
    source: Source,
    claimed: u64,
    added: u64,
    waiting: Vec<(u64, Tally)>,
    total: Tally,
}

pub(crate) fn search(
    crew: &mut Crew,
    lineup: &Arc<Lineup>,
    source: Source,
    goal: Goal,
) -> (Tally, Option<Stopped>) {
    lineup.focus(Focus::Search);
    let (workers, stride) = (source.workers, source.stride);
    let state =
        State { source, claimed: 0, added: 0, waiting: Vec::new(), total: Tally::default() };
    let search =
        Arc::new(Search { lineup: lineup.clone(), goal, stride, state: Mutex::new(state) });
    let shared = search.clone();
    let stopped = crew.run(workers, Arc::new(move |worker| shared.work(worker)), &retry(lineup));
    let total = std::mem::take(&mut locked(&search.state).total);
    (total, stopped.err())
}

/// Judges one case and forgets the result: the watchdog only wants to see whether that ends.
pub(crate) fn retry(lineup: &Arc<Lineup>) -> Retry {
    let lineup = lineup.clone();
    Arc::new(move |worker, case| {
        let mut trial = Trial::new(&lineup, worker);
        if let Some(input) = trial.open(case) {
            trial.judge(&*input).judge(case, 0);
            if !case.is_example() {
                trial.texts(&*input, 0);
            }
        }
    })
}

impl Search {
    fn work(&self, worker: &Worker) {
        let mut trial = Trial::new(&self.lineup, worker);
        let mut inputs = self.lineup.subject.inputs();
        let (mut cases, mut seen) = (Vec::new(), Vec::new());
        let mut finished = None;
        while let Some((number, mut tally)) = self.exchange(worker, finished.take(), &mut cases) {
            if let Goal::Contrast(anchor) = &self.goal {
                cases.insert(0, anchor.clone());
            }
            worker.pulse.take_up(&cases);
            if !self.run_batch(&mut trial, &mut *inputs, &cases, &mut tally, &mut seen) {
                return;
            }
            inputs.clear();
            finished = Some((number, tally));
        }
    }

    /// False if the worker was told to stop. The loops index, since iterators are slow in debug.
    fn run_batch(
        &self,
        trial: &mut Trial,
        inputs: &mut dyn Inputs,
        cases: &[Case],
        tally: &mut Tally,
        seen: &mut Vec<Key>,
    ) -> bool {
        let worker = trial.worker;
        let (mut drawn, mut rejected) = (0, Vec::new());
        while drawn < cases.len() && worker.proceed(cases[drawn].index) {
            if !cases[drawn].is_example()
                && let Err(rejection) = trial.draw(inputs, &cases[drawn].recipe, false)
            {
                rejected.push((drawn, rejection));
            }
            drawn += 1;
        }
        let mut judge = trial.judge(inputs);
        let next_rejected =
            |rejected: &[(usize, _)]| rejected.first().map_or(usize::MAX, |first| first.0);
        let (mut at, mut input, mut gap) = (0, 0, next_rejected(&rejected));
        let mut next_sampled = if self.stride == 0 { u64::MAX } else { 0 };
        while at < drawn && worker.proceed(cases[at].index) {
            let case = &cases[at];
            at += 1;
            if at - 1 == gap {
                reject(case, rejected.remove(0).1, tally);
                gap = next_rejected(&rejected);
                continue;
            }
            let is_fit = match case.recipe {
                Recipe::Fresh(number) => {
                    if number >= next_sampled {
                        next_sampled = self.sample(trial, (inputs, input), number, tally);
                    }
                    true
                }
                Recipe::Parts(_) => is_as_meant(trial, (inputs, input), case, tally),
            };
            if is_fit {
                tally.count(judge.judge(case, input));
                if let Some(sequence) = judge.sequence() {
                    tally.calls.count(sequence);
                }
                if judge.last.is_eventful && !judge.last.faults.is_empty() {
                    self.note_failure(trial, &judge, (inputs, input), case, seen);
                }
                if tally.told_apart || !contrast(&mut judge, case, tally) {
                    judge.clear();
                }
            }
            input += 1;
        }
        at == cases.len()
    }

    /// Hands in a batch's tally, and takes the next batch.
    fn exchange(
        &self,
        worker: &Worker,
        finished: Option<(u64, Tally)>,
        cases: &mut Vec<Case>,
    ) -> Option<(u64, Tally)> {
        let mut state = locked(&self.state);
        if let Some((number, tally)) = finished {
            state.add(number, tally);
        }
        while state.claimed - state.added > LOOKAHEAD {
            let next = state.source.next_index();
            drop(state);
            if !worker.proceed(next) {
                return None;
            }
            std::thread::sleep(Duration::from_micros(200));
            state = locked(&self.state);
        }
        let is_met = match &self.goal {
            Goal::Findings(_) => false,
            Goal::Catches(sightings) => sightings.every_check_failed(),
            Goal::Contrast(_) => state.total.told_apart,
        };
        let mut tally = Tally::default();
        if is_met || !state.source.next_batch(cases, &mut tally) {
            return None;
        }
        state.claimed += 1;
        Some((state.claimed - 1, tally))
    }

    /// Adds the case to the sample if it belongs there, and gives the next number that does.
    fn sample(
        &self,
        trial: &Trial,
        (inputs, input): (&dyn Inputs, usize),
        number: u64,
        tally: &mut Tally,
    ) -> u64 {
        if number.is_multiple_of(self.stride) {
            let text = trial.texts(inputs, input).join("\n");
            tally.sample.push(stable_hash(canonical(&text).as_bytes()));
        }
        (number / self.stride + 1).saturating_mul(self.stride)
    }

    fn note_failure(
        &self,
        trial: &mut Trial,
        judge: &Judge,
        input: (&dyn Inputs, usize),
        case: &Case,
        seen: &mut Vec<Key>,
    ) {
        let (Goal::Findings(sightings) | Goal::Catches(sightings)) = &self.goal else { return };
        // A worker's cases only go up, so only its first sight of a key can be the lowest.
        let faults = judge.last.faults.iter().map(|fault| &fault.key);
        let new: Vec<Key> = faults.filter(|key| !seen.contains(key)).cloned().collect();
        if !new.is_empty() {
            sightings.note(trial, judge, input, case, &new);
            seen.extend(new);
        }
    }
}

/// Sees whether an output differs from the batch's first compared one. True if this is that one,
/// whose outputs are kept.
fn contrast(judge: &mut Judge, case: &Case, tally: &mut Tally) -> bool {
    let last = &judge.last;
    let was_compared = judge.lineup.real > 1
        && last.skipped.is_none()
        && !last.waived
        && last.answers.first().is_some_and(Answer::is_value);
    if was_compared && tally.first_compared.is_none() {
        tally.first_compared = Some(case.clone());
        judge.keep_outputs();
        return true;
    }
    tally.told_apart = was_compared && judge.agree(0, judge.bank) == Some(false);
    false
}

impl State {
    fn add(&mut self, number: u64, tally: Tally) {
        let mut next = Some(tally);
        if number != self.added {
            self.waiting.extend(next.take().map(|tally| (number, tally)));
        }
        while let Some(tally) = next {
            self.total.absorb(tally);
            self.added += 1;
            let place = self.waiting.iter().position(|waiting| waiting.0 == self.added);
            next = place.map(|place| self.waiting.swap_remove(place).1);
        }
    }
}
