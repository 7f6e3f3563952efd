//! The threads that run users' code, and the watchdog over them.
//!
//! The calling thread runs none of that code. It watches, so it can still report when a call never
//! returns. A thread can't be killed, so one that hangs is left behind with its pool. So is one that
//! is about to end the process, which is held up until its input has been reported.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::call::activity::Activity;
use crate::call::case::Case;
use crate::call::heartbeat::Heartbeat;
use crate::call::panic::strays::{POOL_NAME, mark_as_of_a_run};
use crate::call::panic::{Thrown, quieten_this_thread};
use crate::hidden_fields;
use crate::sync::locked;
use crate::sys::{self, Death, DeathHandlers, ThreadStatus};
use crate::vecs::CollectVec;

/// An implementation that uses rayon runs it in our pool, where every worker is busy. These idle
/// threads take that work, which would otherwise run serially, or never.
const SPARE_THREADS: usize = 2;

/// Only what is used takes memory. Generated values can be thousands of levels deep.
pub(crate) const STACK_SIZE: usize = 32 << 20;

/// The least time given to what `timeout` is not about: generators, and a call that is just slow.
const PATIENCE: Duration = Duration::from_secs(10);

/// When a thread that is no worker dies, the worker that stays in one step for this long is taken
/// to be waiting for it.
const SUSPICION: Duration = Duration::from_millis(200);

/// What the threads of a process reserve, which counts towards a limit on memory.
pub(crate) fn stack_memory(workers: usize) -> u64 {
    // With those of a pool that confirms a hang.
    ((workers + 2 * SPARE_THREADS + 1) * STACK_SIZE) as u64
}

/// How long an activity may take before it is a hang.
pub(crate) fn time_limit(activity: Activity, timeout: Duration) -> Duration {
    match activity {
        Activity::Generate | Activity::Handle => timeout.max(PATIENCE),
        _ => timeout,
    }
}

pub(crate) type Job = Arc<dyn Fn(&Worker) + Send + Sync>;
/// Runs one case again.
pub(crate) type Retry = Arc<dyn Fn(&Worker, &Case) + Send + Sync>;
/// What the watchdog does between its rounds. It is given a way to pause the workers until it
/// returns, and says whether the job is to end.
pub(crate) type TickHook = Box<dyn FnMut(&mut dyn FnMut()) -> bool + Send>;

/// Why a job did not finish.
#[derive(Debug)]
pub(crate) enum Stopped {
    Stuck(Stuck),
    /// A panic that no guard was around, or no thread to be had.
    Failed(String),
}

#[derive(Debug)]
pub(crate) struct Stuck {
    pub case: Case,
    pub activity: Activity,
    pub death: Death,
    /// It also hung when run alone, or it was the worker's own thread that died.
    pub confirmed: bool,
}

struct Controls {
    paused: AtomicBool,
    /// No case from this index on is to be started.
    limit: AtomicU64,
}

pub(crate) struct Worker {
    pub heartbeat: Heartbeat,
    /// For another language, which is timed apart.
    pub is_waiting: Arc<AtomicBool>,
    controls: Arc<Controls>,
    parked: AtomicBool,
    status: ThreadStatus,
}

impl Worker {
    /// For a thread that libFuzzer watches.
    #[cfg(feature = "fuzz")]
    pub fn unwatched() -> Worker {
        let controls = Arc::new(Controls { paused: false.into(), limit: u64::MAX.into() });
        Worker::new(controls)
    }

    fn new(controls: Arc<Controls>) -> Worker {
        Worker {
            heartbeat: Heartbeat::default(),
            is_waiting: Arc::default(),
            controls,
            parked: false.into(),
            status: ThreadStatus::new(),
        }
    }

    /// Whether to start on a case. It waits while another is being run alone.
    #[inline(always)]
    pub fn proceed(&self, index: u64) -> bool {
        self.heartbeat.turn_to(index);
        if self.controls.paused.load(Relaxed) {
            self.park();
        }
        index < self.controls.limit.load(Relaxed)
    }

    /// Has every worker stop before the case after the one in hand.
    pub fn end_the_job(&self) {
        self.controls.limit.store(self.heartbeat.index(), Relaxed);
    }

    #[cold]
    fn park(&self) {
        self.parked.store(true, Relaxed);
        while self.controls.paused.load(Relaxed) {
            thread::sleep(Duration::from_millis(1));
        }
        self.parked.store(false, Relaxed);
    }
}

pub(crate) struct WorkerPool {
    /// Of each of its threads.
    pub name: String,
    threads: usize,
    pub timeout: Duration,
    rayon: Option<ThreadPool>,
    /// Nothing else runs in the process, so a hang needs no second try, nor a death a suspect.
    is_alone: bool,
    /// If a job is stopped, another run will do it again and work out its failures.
    pub will_be_repeated: bool,
    /// The worst that has stopped a job: any death outranks a hang.
    pub death: Option<Death>,
    pub on_tick: Option<TickHook>,
}

impl WorkerPool {
    pub fn new(threads: usize, timeout: Duration) -> WorkerPool {
        static POOLS: AtomicU64 = AtomicU64::new(0);
        let name = format!("{POOL_NAME}{}", POOLS.fetch_add(1, Relaxed));
        WorkerPool {
            name,
            threads,
            timeout,
            rayon: None,
            is_alone: false,
            will_be_repeated: false,
            death: None,
            on_tick: None,
        }
    }

    pub fn alone(timeout: Duration) -> WorkerPool {
        WorkerPool { is_alone: true, ..WorkerPool::new(1, timeout) }
    }

    /// The next job gets new threads.
    pub fn renew(&mut self) {
        self.rayon = None;
    }

    /// Runs `job` on up to `workers` threads at once, until all have finished or one is stuck.
    ///
    /// If a case hangs, every case with a lower index is still finished, and the lowest hang wins.
    pub fn run(&mut self, workers: usize, job: Job, retry: &Retry) -> Result<(), Stopped> {
        let _handlers = DeathHandlers::begin();
        let mut running = self.start(workers.min(self.threads), job)?;
        let stopped = self.supervise(&mut running, retry);
        if running.watches.iter().any(|watch| !watch.done) {
            running.controls.limit.store(0, Relaxed);
            self.rayon = None;
            // There may be no room for many more stacks, and one thread can describe the input.
            if self.death > Some(Death::Hang) {
                self.threads = 1;
            }
        }
        stopped
    }

    fn start(&mut self, workers: usize, job: Job) -> Result<Running, Stopped> {
        // A pool of our own: the global one's threads keep another test's output capture.
        let (unclaimed, name) = (Arc::default(), self.name.clone());
        let rayon = match self.rayon.take() {
            Some(rayon) => rayon,
            None => ThreadPoolBuilder::new()
                .num_threads(self.threads + SPARE_THREADS)
                .stack_size(STACK_SIZE)
                .thread_name(move |_| name.clone())
                .start_handler(move |_| {
                    mark_as_of_a_run();
                    quieten_this_thread(&unclaimed);
                })
                .exit_handler(|_| crate::runtime::shut_down())
                .build()
                .map_err(|error| Stopped::Failed(format!("no thread could be started: {error}")))?,
        };
        let controls = Arc::new(Controls { paused: false.into(), limit: u64::MAX.into() });
        let workers = (0..workers).map(|_| Arc::new(Worker::new(controls.clone()))).collect_vec();
        let watches = workers.iter().cloned().map(WatchedWorker::new).collect_vec();
        let finished = Arc::new(Mutex::new(Vec::new()));
        let (finish, watchdog) = (finished.clone(), thread::current());
        rayon.spawn_broadcast(move |thread| {
            if let Some(worker) = workers.get(thread.index()) {
                let result = sys::on_this_thread(&worker.status, STACK_SIZE, || {
                    catch_unwind(AssertUnwindSafe(|| job(worker)))
                });
                let thrown = result.err().map(Thrown::from_payload);
                locked(&finish).push((thread.index(), thrown));
                watchdog.unpark();
            }
        });
        self.rayon = Some(rayon);
        Ok(Running { controls, watches, finished, timeout: self.timeout, failure: None })
    }

    fn supervise(&mut self, running: &mut Running, retry: &Retry) -> Result<(), Stopped> {
        let mut stuck: Option<Stuck> = None;
        loop {
            let limit = stuck.as_ref().map_or(u64::MAX, |stuck| stuck.case.index);
            let is_dying = stuck.as_ref().is_some_and(|stuck| stuck.death != Death::Hang);
            let matters = |watch: &WatchedWorker| {
                !watch.done && !watch.is_given_up && watch.worker.heartbeat.index() < limit
            };
            if let Some(failure) = running.failure.take() {
                return Err(Stopped::Failed(failure));
            }
            if !running.watches.iter().any(matters) || (is_dying && self.will_be_repeated) {
                return stuck.map_or(Ok(()), |stuck| Err(Stopped::Stuck(stuck)));
            }
            if let Some(on_tick) = self.on_tick.as_mut().filter(|_| stuck.is_none()) {
                if on_tick(&mut || running.pause()) {
                    running.controls.limit.store(0, Relaxed);
                }
                running.controls.paused.store(false, Relaxed);
            }
            running.wait();
            let watches = running.watches.iter().enumerate().filter(|(_, watch)| matters(watch));
            let late = watches.filter_map(|(place, watch)| Some((place, watch, self.fate(watch)?)));
            let Some((late, watch, death)) =
                late.min_by_key(|late| late.1.worker.heartbeat.index())
            else {
                continue;
            };
            // A dying thread never lets go of what it holds, so to wait for that is no hang.
            if is_dying && death == Death::Hang && watch.worker.status.may_wait_for_a_lock() {
                running.watches[late].is_given_up = true;
                continue;
            }
            let Some(case) = watch.worker.heartbeat.case() else { continue };
            let activity = Activity::of_beat(watch.worker.heartbeat.beat());
            let fate = match death {
                Death::Hang if watch.excused.is_some() => Some((activity, death, false)),
                // The machine may only be busy, so the input is tried again with the others stopped.
                Death::Hang if !self.is_alone => self
                    .try_alone(running, &case, retry)?
                    .map(|(activity, death)| (activity, death, true)),
                _ => Some((
                    activity,
                    death,
                    death == Death::Hang || watch.worker.status.death().is_some(),
                )),
            };
            if let Some((activity, death, confirmed)) = fate {
                running.controls.limit.store(case.index, Relaxed);
                self.death = self.death.max(Some(death));
                stuck = Some(Stuck { case, activity, death, confirmed });
            } else {
                running.watches[late].excuse(activity);
            }
            running.controls.paused.store(false, Relaxed);
        }
    }

    fn fate(&self, watch: &WatchedWorker) -> Option<Death> {
        let is_suspect = self.is_alone
            || (watch.since.elapsed() > SUSPICION
                && Activity::of_beat(watch.beat) != Activity::Engine);
        let death = watch.worker.status.death().or(sys::stray_death().filter(|_| is_suspect));
        death.inspect(|_| sys::claim_death()).or(watch.is_late(self.timeout).then_some(Death::Hang))
    }

    /// What did not return this time, if anything.
    fn try_alone(
        &self,
        running: &mut Running,
        case: &Case,
        retry: &Retry,
    ) -> Result<Option<(Activity, Death)>, Stopped> {
        running.pause();
        let (case, retry) = (case.clone(), retry.clone());
        let mut alone = WorkerPool::new(1, self.timeout)
            .start(1, Arc::new(move |worker| retry(worker, &case)))?;
        while !alone.watches[0].done {
            alone.wait();
            if let Some(death) = self.fate(&alone.watches[0]) {
                return Ok(Some((
                    Activity::of_beat(alone.watches[0].worker.heartbeat.beat()),
                    death,
                )));
            }
        }
        Ok(None)
    }
}

type Finish = (usize, Option<Thrown>);

/// The workers on one job.
struct Running {
    controls: Arc<Controls>,
    watches: Vec<WatchedWorker>,
    finished: Arc<Mutex<Vec<Finish>>>,
    timeout: Duration,
    failure: Option<String>,
}

impl Running {
    fn pause(&mut self) {
        self.controls.paused.store(true, Relaxed);
        let timeout = self.timeout;
        let is_busy = |watch: &WatchedWorker| {
            !watch.done && !watch.worker.parked.load(Relaxed) && watch.since.elapsed() < timeout
        };
        // Bounded, since a job that shrinks may go a long way between two pauses.
        let began = Instant::now();
        while self.watches.iter().any(is_busy) && began.elapsed() < timeout {
            self.wait();
        }
    }

    /// Waits a little, or until a worker finishes, and takes everyone's heartbeat.
    fn wait(&mut self) {
        let interval =
            (self.timeout / 8).clamp(Duration::from_millis(1), Duration::from_millis(250));
        if locked(&self.finished).is_empty() {
            thread::park_timeout(interval);
        }
        for (worker, thrown) in std::mem::take(&mut *locked(&self.finished)) {
            self.watches[worker].done = true;
            self.failure = self.failure.take().or(thrown
                .map(|thrown| format!("the run was cut short: a thread {}", thrown.describe())));
        }
        for watch in &mut self.watches {
            let beat = watch.worker.heartbeat.beat();
            if beat != watch.beat
                || watch.worker.is_waiting.load(Relaxed)
                || hidden_fields::is_reading()
            {
                (watch.beat, watch.since, watch.excused) = (beat, Instant::now(), None);
            }
        }
    }
}

struct WatchedWorker {
    worker: Arc<Worker>,
    beat: u64,
    /// When `beat` was first seen.
    since: Instant,
    /// When this step's input was seen to finish alone.
    excused: Option<Instant>,
    is_given_up: bool,
    done: bool,
}

impl WatchedWorker {
    fn new(worker: Arc<Worker>) -> WatchedWorker {
        WatchedWorker {
            worker,
            beat: 0,
            since: Instant::now(),
            excused: None,
            is_given_up: false,
            done: false,
        }
    }

    fn excuse(&mut self, activity: Activity) {
        // The worker may have moved on while its input ran alone.
        if Activity::of_beat(self.beat) == activity {
            self.excused = Some(Instant::now());
        }
    }

    fn is_late(&self, timeout: Duration) -> bool {
        !self.done
            && match (Activity::of_beat(self.beat), self.excused) {
                (Activity::Engine, _) => false,
                (_, Some(excused)) => excused.elapsed() > timeout.max(PATIENCE),
                (activity, None) => self.since.elapsed() > time_limit(activity, timeout),
            }
    }
}
