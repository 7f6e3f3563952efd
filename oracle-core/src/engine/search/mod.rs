//! The one loop: take cases from a source, evaluate them, count them, and note each new failure.
//!
//! Batches do not depend on the number of threads, their tallies are added up in order, and of two
//! cases that fail alike the lower index wins. So the result is the same on any number of threads.

pub(crate) mod admission;
mod batch;
mod calls;
pub(crate) mod cross_check;
pub(crate) mod failures;
pub(crate) mod feedback;
pub(crate) mod phase;
pub(crate) mod plan;
pub(crate) mod source;
pub(crate) mod tally;
pub(crate) mod visit;

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::evaluate::harness::Harness;
use super::evaluate::input_maker::{InputMaker, retry};
use super::explain::accepted::Review;
use super::watchdog::{Stopped, Worker, WorkerPool};
use crate::call::Focus;
use crate::call::case::Case;
use crate::call::panic::strays::finish_tasks;
use crate::report::{Largest, Learned};
use crate::suite::Allow;
use crate::sync::locked;
use failures::Failures;
use feedback::Watch;
use phase::Phase;
use plan::Plan;
use source::Source;
use tally::Tally;
use visit::Visitor;

/// How many batches may wait for an earlier one. It bounds memory while a call is slow.
const LOOKAHEAD: u64 = 512;

/// What a search is for.
#[derive(Clone)]
pub(crate) enum Goal {
    /// Every distinct failure.
    Findings(Arc<Failures>),
    /// The same, but once every check has failed there is no more to learn, except of specs.
    Catches(Arc<Failures>),
    /// An output that differs from this case's.
    Contrast(Case),
    /// Whatever the visitor looks for. It evaluates each case itself.
    Visit(Arc<dyn Visitor>),
}

struct Search {
    harness: Arc<Harness>,
    goal: Goal,
    /// Every generated case whose number this divides is in the sample of inputs.
    stride: u64,
    watch: Option<Watch>,
    queue: Mutex<Queue>,
}

struct Queue {
    source: Box<dyn Source>,
    claimed: u64,
    added: u64,
    waiting: Vec<(u64, Tally)>,
    total: Tally,
}

/// What a search gives, beside what its goal has collected.
#[derive(Default)]
pub(crate) struct Searched {
    /// For each phase that was begun, the index of its first case, and its counts.
    pub phases: Vec<(u64, Tally)>,
    pub total: Tally,
    pub explored: Option<Explored>,
    /// What stopped the last of those.
    pub stopped: Option<Stopped>,
    pub review: Review,
    pub failed_at: Option<Instant>,
}

/// What came after the phases.
#[derive(Default)]
pub(crate) struct Explored {
    /// The index of its first case.
    pub start: u64,
    /// Of the seeds and the learned cases.
    pub tally: Tally,
    /// The cases that were the first to take some edge and pass, and the indices of the first to fail.
    pub new_paths: (Vec<Case>, Vec<u64>),
    pub learned: Option<Learned>,
    pub largest: Option<Largest>,
}

/// Searches each phase of the plan in turn, until one is stopped.
///
/// A search that follows the `main` one gives each case the same index, and takes no sample.
pub(crate) fn search(
    pool: &mut WorkerPool,
    plan: &Plan,
    harness: &Arc<Harness>,
    goal: &Goal,
    main: Option<&Searched>,
) -> Searched {
    let (mut searched, is_contrast) = (Searched::default(), matches!(goal, Goal::Contrast(_)));
    // A contrast may lie in any share, and the first case or two nearly always show it.
    let shard = plan.shard.filter(|_| !is_contrast);
    for (place, phase) in plan.phases.iter().enumerate() {
        let is_examples = matches!(phase, Phase::Examples);
        if is_examples && is_contrast {
            continue;
        }
        let start = match main.and_then(|main| main.phases.get(place)) {
            Some((start, _)) => *start,
            None => searched.total.cases + searched.total.passed_over,
        };
        let source = phase.open(&harness.outline, start, shard);
        let stride = if main.is_none() { source.stride() } else { 0 };
        let (mut tally, stopped) = search_source(pool, harness, source, stride, goal.clone());
        if is_examples {
            tally = Tally { unevaluated: tally.unevaluated, idle: tally.idle, ..Tally::default() };
        }
        searched.phases.push((start, tally.clone()));
        searched.total.absorb(tally);
        searched.stopped = stopped;
        if searched.stopped.is_some() || (is_contrast && searched.total.told_apart) {
            break;
        }
    }
    searched
}

pub(crate) fn search_source(
    pool: &mut WorkerPool,
    harness: &Arc<Harness>,
    source: Box<dyn Source>,
    stride: u64,
    goal: Goal,
) -> (Tally, Option<Stopped>) {
    harness.focus(Focus::Search);
    let is_serial = harness.bridge.as_ref().is_some_and(|bridge| bridge.incidents().is_serial);
    let workers = if is_serial { 1 } else { source.workers() };
    let watch = source.watch();
    let queue =
        Queue { source, claimed: 0, added: 0, waiting: Vec::new(), total: Tally::default() };
    let retry = if let Goal::Visit(it) = &goal { it.retry(harness) } else { retry(harness) };
    let search = Arc::new(Search {
        harness: harness.clone(),
        goal,
        stride,
        watch,
        queue: Mutex::new(queue),
    });
    let shared = search.clone();
    let stopped = pool.run(workers, Arc::new(move |worker| shared.work(worker)), &retry);
    let total = std::mem::take(&mut locked(&search.queue).total);
    (total, stopped.err())
}

impl Search {
    fn work(&self, worker: &Worker) {
        let mut maker = InputMaker::new(&self.harness, worker);
        let mut inputs = self.harness.subject.inputs();
        let (mut cases, mut seen) = (Vec::new(), Vec::new());
        let mut finished = None;
        while let Some((number, mut tally)) = self.exchange(worker, finished.take(), &mut cases) {
            if let Goal::Contrast(anchor) = &self.goal {
                cases.insert(0, anchor.clone());
            }
            worker.heartbeat.take_up(&cases);
            let has_finished = match &self.goal {
                Goal::Visit(visitor) => cases.iter().all(|case| {
                    worker.proceed(case.index) && visitor.visit(&mut maker, case, &mut tally)
                }),
                _ => self.run_batch(&mut maker, &mut *inputs, &cases, &mut tally, &mut seen),
            };
            if !has_finished {
                return;
            }
            inputs.clear();
            finished = Some((number, tally));
        }
        if matches!(self.goal, Goal::Findings(_))
            && !self.harness.outline.allows(Allow::ThreadPanics)
        {
            finish_tasks(&worker.heartbeat);
        }
    }

    /// Hands in a batch's tally, and takes the next batch.
    fn exchange(
        &self,
        worker: &Worker,
        finished: Option<(u64, Tally)>,
        cases: &mut Vec<Case>,
    ) -> Option<(u64, Tally)> {
        let mut queue = locked(&self.queue);
        if let Some((number, tally)) = finished {
            queue.add(number, tally);
        }
        while queue.claimed - queue.added > LOOKAHEAD {
            let next = queue.source.next_index();
            drop(queue);
            if !worker.proceed(next) {
                return None;
            }
            std::thread::sleep(Duration::from_micros(200));
            queue = locked(&self.queue);
        }
        let is_met = match &self.goal {
            Goal::Findings(_) | Goal::Visit(_) => false,
            Goal::Catches(_) if self.harness.outline.compares_specs() => false,
            Goal::Catches(failures) => failures.every_check_failed(),
            Goal::Contrast(_) => queue.total.told_apart,
        };
        let mut tally = Tally::default();
        let is_halted =
            self.harness.bridge.as_ref().is_some_and(|bridge| bridge.incidents().is_halted);
        if is_met || is_halted || !queue.source.next_batch(cases, &mut tally) {
            return None;
        }
        queue.claimed += 1;
        Some((queue.claimed - 1, tally))
    }
}

impl Queue {
    fn add(&mut self, number: u64, tally: Tally) {
        let mut next = Some(tally);
        if number != self.added {
            self.waiting.extend(next.take().map(|tally| (number, tally)));
        }
        while let Some(tally) = next {
            self.source.hear(&tally);
            self.total.absorb(tally);
            self.added += 1;
            let place = self.waiting.iter().position(|waiting| waiting.0 == self.added);
            next = place.map(|place| self.waiting.swap_remove(place).1);
        }
    }
}
