//! The searches that follow the generated cases: one learns from the source and from what the code
//! accepts, and one climbs in size if nothing has failed.
//!
//! Their inputs change whenever the code does, so they are counted apart, and no lock digests them.

mod climb;
mod corpus;
pub(crate) mod guide;
mod hints;
mod ladders;
pub(crate) mod log;
mod models;
mod pace;
mod seeds;
mod tried;

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::evaluate::harness::Harness;
use super::evaluate::input_maker::watched;
use super::search::feedback::Feedback;
use super::search::phase::Phase;
use super::search::plan::Plan;
use super::search::source::{Listed, Source};
use super::search::tally::Tally;
use super::search::{Explored, Goal, Searched, search_source};
use super::watchdog::{Stopped, WorkerPool};
use crate::literals::Literals;
use crate::report::{Cause, Learned};
use crate::suite::outline::DEFAULT_CASES;
use crate::sync::locked;
use crate::vecs::CollectVec;
use climb::Climb;
use corpus::Corpus;
use guide::Guide;
use ladders::Ladders;
use log::{Log, Logged};
use models::Models;
pub(crate) use models::seeded_cases;

/// With fewer cases than this, each is taken to be dear, and only the seeds are added.
const LEAST_CASES: u64 = 100;

/// Where large inputs reach code that small ones did not, a guided climb goes on for this long for
/// each such edge, but no longer than the second.
const FOR_AN_EDGE: Duration = Duration::from_millis(100);
const MOST_FOR_EDGES: Duration = Duration::from_secs(20);

/// Goes on from `searched`, which took the time `spent`. It does not climb if that is `None`.
///
/// Each round depends on the last, so the work can't be shared out, and falls to the last shard.
pub(crate) fn explore(
    pool: &mut WorkerPool,
    plan: &Plan,
    harness: &Arc<Harness>,
    goal: &Goal,
    searched: &mut Searched,
    spent: Option<Duration>,
) {
    let is_ours = plan.shard.is_none_or(|shard| shard.index == shard.count);
    if let (Some(&Phase::Generated(cases)), Some((start, _)), None, true) =
        (plan.phases.last(), searched.phases.last(), &searched.stopped, is_ours)
        && is_worthwhile(harness, cases)
    {
        let mut explorer = Explorer { pool, harness, goal, next: start + cases, log: None };
        let explored =
            searched.explored.insert(Explored { start: start + cases, ..Explored::default() });
        searched.stopped = explorer.run(plan, cases, spent, explored).err();
        // A generator need not expect every edit of its bytes.
        explored.tally.problems.retain(|problem| problem.cause != Cause::Generator);
    }
}

/// The first round starts with generated inputs. Later ones may be far heavier.
fn usual_steps(first_round: &[Feedback]) -> u64 {
    let first = &first_round[..first_round.len().min(32)];
    first.iter().map(|it| it.recording.steps).sum::<u64>() / first.len().max(1) as u64
}

fn is_worthwhile(harness: &Harness, cases: u64) -> bool {
    let of_methods = harness.outline.interface.iter().flat_map(|it| it.arguments());
    cases >= LEAST_CASES
        || of_methods.chain(&harness.outline.arguments).any(|it| !it.seeds.is_empty())
}

/// The inputs that follow so many generated `cases`, as far as a call that does not return.
#[cfg(feature = "switch")]
pub(crate) fn inputs(pool: &mut WorkerPool, plan: &Plan, cases: u64) -> Log {
    let (harness, goal, log) = (&plan.harness, &Goal::Findings(Arc::default()), Arc::default());
    if is_worthwhile(harness, cases) {
        let mut explorer = Explorer { pool, harness, goal, next: 0, log: Some(Arc::clone(&log)) };
        let _a_run_reports_it =
            explorer.run(plan, cases, Some(Duration::ZERO), &mut Explored::default());
    }
    std::mem::take(&mut *locked(&log))
}

struct Explorer<'a> {
    pool: &'a mut WorkerPool,
    harness: &'a Arc<Harness>,
    goal: &'a Goal,
    /// The index of the next case.
    next: u64,
    log: Option<Arc<Mutex<Log>>>,
}

impl Explorer<'_> {
    fn run(
        &mut self,
        plan: &Plan,
        cases: u64,
        spent: Option<Duration>,
        explored: &mut Explored,
    ) -> Result<(), Stopped> {
        let phases = plan.phases.clone();
        // A search for what catches a mutant has no corpus, and takes no longer than it must.
        let guide = Guide::get().filter(|_| spent.is_some() && !plan.is_extra);
        let (time, began) =
            (guide.and_then(|it| it.orders.time).unwrap_or_default(), Instant::now());
        let mut models = watched(self.pool, self.harness, move |maker| {
            let mut models = Models::of(maker, &phases);
            guide.iter().flat_map(|it| it.stored()).for_each(|it| models.add_kept(maker, &it));
            models
        })?;
        let kept = models.kept.len() as u64;
        // Each shard has reached other edges.
        guide.inspect(|guide| guide.count_anew());
        let seeds = std::mem::take(&mut models.seeds);
        let in_c = self.harness.bridge.as_ref().map(|it| it.sources()).unwrap_or_default();
        let literals = Literals::of(&self.harness.outline.root, &in_c);
        let seed_count = seeds.len() as u64;
        let Explored { tally, learned, new_paths, .. } = explored;
        let mut result = match seed_count {
            0 => Ok(()),
            _ => self.search(Box::new(Listed::one_by_one(seeds, self.next, None)), tally),
        };

        let corpus = Arc::new(Mutex::new(Corpus::new(self.harness, cases, models, &literals)));
        let (harness, mut ladders, mut steps) = (self.harness, None, None);
        let new_ladders = || Ladders::new(harness, locked(&corpus).models(), &literals);
        while result.is_ok() && self.goes_on(cases) {
            // The last third of the time is for the climb, if there is one.
            let has_time = !self.has_failed()
                && (began.elapsed() < time / 3 * 2
                    || (began.elapsed() < time
                        && ladders.get_or_insert_with(new_ladders).is_none()));
            if !locked(&corpus).begin_round(self.next, has_time) {
                break;
            }
            result = self.search(Box::new(corpus.clone()), tally);
            steps.get_or_insert_with(|| usual_steps(&tally.watched.feedback));
            locked(&corpus).learn(std::mem::take(&mut tally.watched.feedback), new_paths);
        }
        let items = &self.harness.outline.items;
        *learned = (tally.cases > 0).then(|| Learned {
            cases: tally.cases,
            seeds: seed_count,
            literals: literals.count() as u64,
            kept,
            ok: tally.ok,
            err: tally.err,
            skipped: tally.skipped,
            failed: tally.failed,
            needed: tally.needed.0.iter().map(|(item, _)| items[*item].name.clone()).collect_vec(),
        });
        result?;
        let _only_time_is_lost = guide.map(|guide| guide.store(&mut locked(&corpus).kept()));

        let Some(spent) = spent.filter(|_| self.goes_on(cases) && !self.has_failed()) else {
            return Ok(());
        };
        let Some(ladders) = ladders.unwrap_or_else(new_ladders) else { return Ok(()) };
        let (indices, counts) = (self.next..self.next + cases / 8, plan.counts_work);
        let spent = if counts { pace::of_cases(cases, steps.unwrap_or(0)) } else { spent };
        let climb = Arc::new(Mutex::new(Climb::new(ladders, indices, spent, counts)));
        let before = guide.map_or(0, Guide::reached);
        self.climb(&climb, explored)?;
        let (mut granted, mut left) = (Duration::ZERO, time.saturating_sub(began.elapsed()));
        loop {
            let edges = guide.map_or(0, Guide::reached) - before;
            let earned = MOST_FOR_EDGES.min(FOR_AN_EDGE * edges);
            let earned = earned.mul_f64(cases.min(DEFAULT_CASES) as f64 / DEFAULT_CASES as f64);
            let more = earned - granted;
            if !locked(&climb).go_further(more.max(left), counts && more >= left) {
                return Ok(());
            }
            (granted, left) = (earned, Duration::ZERO);
            self.climb(&climb, explored)?;
        }
    }

    fn goes_on(&self, cases: u64) -> bool {
        let is_halted = self.harness.bridge.as_ref().is_some_and(|it| it.incidents().is_halted);
        let is_over =
            matches!(self.goal, Goal::Findings(it) if !it.let_the_search_go_on(self.harness));
        cases >= LEAST_CASES && !is_halted && !is_over
    }

    /// Then most large inputs would only show it again.
    fn has_failed(&self) -> bool {
        matches!(self.goal, Goal::Findings(failures) if !failures.is_empty())
    }

    fn search(&mut self, source: Box<dyn Source>, total: &mut Tally) -> Result<(), Stopped> {
        let source = match &self.log {
            Some(log) => Box::new(Logged::new(source, log.clone())),
            None => source,
        };
        let (tally, stopped) = search_source(self.pool, self.harness, source, 0, self.goal.clone());
        self.next += tally.cases;
        total.absorb(tally);
        stopped.map_or(Ok(()), Err)
    }

    fn climb(&mut self, climb: &Arc<Mutex<Climb>>, explored: &mut Explored) -> Result<(), Stopped> {
        let (timeout, death) = (self.pool.timeout, self.pool.death);
        self.pool.timeout = timeout.min(locked(climb).patience());
        let mut result = self.search(Box::new(climb.clone()), &mut Tally::default());
        self.pool.timeout = timeout;
        let mut climb = locked(climb);
        if let Err(Stopped::Stuck(stuck)) = &result
            && stuck.death.is_exhaustion()
            && stuck.confirmed
        {
            climb.give_up(stuck.death);
            self.pool.death = death;
            if stuck.death != crate::sys::Death::Hang {
                crate::sys::abandon_dying_thread();
            }
            result = Ok(());
        }
        explored.largest = climb.largest();
        result
    }
}
