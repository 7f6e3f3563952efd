//! The one loop: take cases from a source, judge them, count them, and note each new failure.
//!
//! Batches do not depend on the number of threads, their tallies are added up in order, and of two
//! cases that fail alike the lower index wins. So the result is the same on any number of threads.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::case::{Case, Origin};
use super::crew::{Crew, Retry, Stopped, Worker};
use super::fault::Key;
use super::judge::{Judge, Skip};
use super::sighting::Sightings;
use super::source::Source;
use super::tally::Tally;
use super::trial::Trial;
use super::{Lineup, locked};
use crate::input::{Drawn, Recipe, Rejection};
use crate::report::{Cause, Problem};
use crate::store::{canonical, fingerprint};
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
    waiting: BTreeMap<u64, Tally>,
    total: Tally,
}

pub(crate) fn search(
    crew: &mut Crew,
    lineup: &Arc<Lineup>,
    source: Source,
    goal: Goal,
) -> (Tally, Option<Stopped>) {
    let (workers, stride) = (source.workers, source.stride);
    let state =
        State { source, claimed: 0, added: 0, waiting: BTreeMap::new(), total: Tally::default() };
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
        let (mut cases, mut drawn, mut seen) = (Vec::new(), Vec::new(), Vec::new());
        let mut finished = None;
        while let Some((number, mut tally)) = self.exchange(worker, finished.take(), &mut cases) {
            if let Goal::Contrast(anchor) = &self.goal {
                cases.insert(0, anchor.clone());
            }
            worker.pulse.take_up(&cases);
            for case in &cases {
                if !worker.proceed(case.index) {
                    break;
                }
                drawn.push(if case.is_example() {
                    Ok(0)
                } else {
                    trial.draw(&mut *inputs, &case.recipe, false)
                });
            }
            let mut judge = trial.judge(&*inputs);
            for (case, drawn) in cases.iter().zip(drawn.drain(..)) {
                if !worker.proceed(case.index) {
                    return;
                }
                if let Some(input) = self.admit(&trial, &*inputs, case, drawn, &mut tally) {
                    tally.count(judge.judge(case, input));
                    if !judge.last.faults.is_empty() {
                        self.note_failure(&mut trial, &judge, (&*inputs, input), case, &mut seen);
                    }
                    contrast(&mut judge, case, &mut tally);
                }
            }
            if tally.cases < cases.len() as u64 {
                return;
            }
            drop(judge);
            inputs.clear();
            finished = Some((number, tally));
        }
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

    /// The position of the case's input, if it has one that is fit to run.
    fn admit(
        &self,
        trial: &Trial,
        inputs: &dyn Inputs,
        case: &Case,
        drawn: Drawn<usize>,
        tally: &mut Tally,
    ) -> Option<usize> {
        let why = match (drawn, &case.origin, &case.recipe) {
            (Ok(input), _, Recipe::Fresh(number)) => {
                if self.stride > 0 && number % self.stride == 0 {
                    let text = trial.texts(inputs, input).join("\n");
                    tally.sample.push(stable_hash(canonical(&text).as_bytes()));
                }
                return Some(input);
            }
            (Ok(input), Origin::Example(_) | Origin::Sample(_) | Origin::Generated, _) => {
                return Some(input);
            }
            (Ok(input), origin, Recipe::Parts(parts)) => {
                let texts = trial.texts(inputs, input);
                let expected = match origin {
                    Origin::Saved(saved) => fingerprint(parts, &saved.kept.texts()),
                    Origin::Replay(expected) => *expected,
                    _ => return Some(input),
                };
                if fingerprint(parts, &texts) == expected {
                    return Some(input);
                }
                format!("its generator or `Debug` has changed, and now gives {}", texts.join(", "))
            }
            (Err(Rejection::Skipped(reason)), Origin::Generated, _) => {
                tally.skip(&Skip::Reason(reason.into()));
                return None;
            }
            (Err(Rejection::Skipped(why)), ..) => format!("its generator has changed: {why}"),
            (Err(Rejection::Broken(why)), ..) => why.into(),
        };
        tally.skip(&Skip::Reason("the input could not be made".into()));
        let problem = match &case.origin {
            Origin::Saved(saved) => saved.unloadable(&why),
            Origin::Sample(place) => crate::store::data::bad_sample(place, &why),
            Origin::Replay(_) => Problem::new(
                Cause::Replay,
                format!("the token in ORACLE_REPLAY no longer gives its input: {why}"),
                "replay it on the code that printed it, or write the input down as an `#[example]`",
            ),
            Origin::Generated | Origin::Example(_) => Problem::new(
                Cause::Generator,
                format!("an input could not be made: {why}"),
                "a generator must give a value or an `Err` for any bytes",
            ),
        };
        tally.problem(problem);
        None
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

/// Keeps the batch's first compared output, and sees whether a later one differs from it.
fn contrast(judge: &mut Judge, case: &Case, tally: &mut Tally) {
    let last = &judge.last;
    let was_compared = last.skipped.is_none()
        && !last.waived
        && !last.answers.is_empty()
        && last.answers[0].is_value();
    if was_compared && !tally.told_apart && judge.lineup.real > 1 {
        if tally.first_compared.is_none() {
            tally.first_compared = Some(case.clone());
            return judge.keep_outputs();
        }
        tally.told_apart = judge.agree(0, judge.bank) == Some(false);
    }
    judge.clear();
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
            next = self.waiting.remove(&self.added);
        }
    }
}
