//! Panics that unwind to no call: those of other threads, and of tasks.
//!
//! The hook can't tell who started a thread. So in a process that runs other tests they are only
//! a suspicion, and a call is blamed only where nothing else runs.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::{Panic, private_tasks, trail_afresh};
use crate::call::activity::Activity;
use crate::call::heartbeat::Heartbeat;
use crate::runtime;
use crate::sync::locked;
use crate::sys::{OtherThread, THREADS_ARE_OPAQUE, inherited_name, mark_this_thread, threads};
use crate::vecs::{CollectVec, PushAll};

/// How the threads of a run are named, before the number of their pool.
pub(crate) const POOL_NAME: &str = "oracle-";

/// How tokio's names for its threads begin.
const TOKIO_NAME: &str = "tokio-r";

/// How long the threads and tasks that were left running get to finish.
const LINGER: Duration = Duration::from_millis(500);

/// The most that a process waits in all after single calls, each of which may leave a sleeper.
const MOST_WAITING: Duration = Duration::from_secs(60);

const MAX_KEPT: usize = 256;

#[derive(Clone)]
pub(crate) struct Stray {
    number: u64,
    pub thread: Option<String>,
    /// The name of a run's threads, if it is one of them or is known to come from one.
    pub pool: Option<String>,
    pub panic: Arc<Panic>,
}

static COUNT: AtomicU64 = AtomicU64::new(0);

/// The latest for each name of a thread and each location.
static LATEST: Mutex<Vec<Stray>> = Mutex::new(Vec::new());

/// How many there have been in this process.
#[inline]
pub(crate) fn count() -> u64 {
    COUNT.load(SeqCst)
}

pub(crate) fn note(mut panic: Panic) {
    panic.is_stray = true;
    let thread = thread::current().name().map(str::to_owned);
    let pool = thread.clone().or_else(inherited_name).filter(|name| name.starts_with(POOL_NAME));
    let mut latest = locked(&LATEST);
    latest.retain(|it| {
        (&it.thread, &it.pool, &it.panic.location) != (&thread, &pool, &panic.location)
    });
    if latest.len() == MAX_KEPT {
        latest.remove(0);
    }
    latest.push(Stray { number: COUNT.fetch_add(1, SeqCst), thread, pool, panic: Arc::new(panic) });
}

/// Runs the tasks that this thread's calls have left, which might otherwise never be polled.
pub(crate) fn finish_tasks(heartbeat: &Heartbeat) {
    finish_tasks_within(heartbeat, LINGER);
}

fn finish_tasks_within(heartbeat: &Heartbeat, patience: Duration) {
    let _the_hook_saw_it = heartbeat.guard(Activity::Handle, || runtime::finish_tasks(patience));
    private_tasks::take().into_iter().for_each(note);
}

/// The mark of a run's threads, which those that they start keep whatever they are named.
fn mark_of(pool: &str) -> Option<u8> {
    let number: u64 = pool.strip_prefix(POOL_NAME)?.parse().ok()?;
    Some((number % 254 + 1) as u8)
}

/// For each thread of a run, as it starts.
pub(crate) fn mark_as_of_a_run() {
    thread::current().name().and_then(mark_of).into_iter().for_each(mark_this_thread);
}

/// Those from the one that made the count pass `first`.
pub(crate) fn since(first: u64) -> Vec<Stray> {
    locked(&LATEST).iter().filter(|stray| stray.number >= first).cloned().collect_vec()
}

/// Sees the strays from one moment on.
pub(crate) struct Lookout {
    first: u64,
    /// The name of the run's own threads, and then those of the threads that they have started.
    names: Vec<String>,
    /// No other test is running, or its threads can't be told from ours. So any is worth waiting for.
    is_alone: bool,
    /// Threads of another's making that this run may hand work to, as to a runtime in a `static`.
    shared: Vec<u32>,
    /// Those like them that were working for another test from the start.
    taken: Vec<u32>,
    /// Each thread when it was last looked at, and whether it was busy.
    threads: Option<Vec<(u32, bool)>>,
}

impl Lookout {
    pub fn new(pool: &str, is_alone: bool) -> Lookout {
        let is_alone = is_alone || THREADS_ARE_OPAQUE;
        let (first, names, shared, taken) = (count(), vec![pool.into()], Vec::new(), Vec::new());
        let mut lookout = Lookout { first, names, is_alone, shared, taken, threads: None };
        if is_alone {
            lookout.threads = lookout.look();
            return lookout;
        }
        for thread in threads().into_iter().flatten() {
            let is_a_helper = thread.mark > Some(0) || thread.name.starts_with(TOKIO_NAME);
            if is_a_helper && !thread.name.starts_with(POOL_NAME) {
                let is_busy = thread.goes_on_within(LINGER);
                let list = if is_busy { &mut lookout.taken } else { &mut lookout.shared };
                list.push(thread.id);
            }
        }
        lookout
    }

    /// For the calls that this thread makes, in a process that does nothing else.
    pub fn for_calls() -> Lookout {
        Lookout::new(thread::current().name().unwrap_or_default(), true)
    }

    fn look(&mut self) -> Option<Vec<(u32, bool)>> {
        let mut threads = threads()?;
        if self.threads.is_none() && !self.is_alone {
            self.share_new_runtimes(&threads);
        }
        threads.retain(|it| self.is_worth_waiting_for(it));
        Some(threads.iter().map(|it| (it.id, it.goes_on_within(LINGER))).collect_vec())
    }

    /// Of the runs that use one runtime, only the first to need it starts its threads.
    fn share_new_runtimes(&mut self, threads: &[OtherThread]) {
        let new = threads.iter().filter(|it| {
            it.mark > Some(0) && it.name.starts_with(TOKIO_NAME) && !self.taken.contains(&it.id)
        });
        for timed in new.clone().filter(|it| it.has_a_timer_within(LINGER)) {
            self.shared.push_all(new.clone().filter(|it| it.mark == timed.mark).map(|it| it.id));
        }
    }

    fn is_worth_waiting_for(&mut self, thread: &OtherThread) -> bool {
        if thread.name.starts_with(POOL_NAME) {
            return thread.name == self.names[0];
        }
        let is_known = self.names.contains(&thread.name);
        let is_own = thread.mark.map_or(is_known, |mark| Some(mark) == mark_of(&self.names[0]));
        if is_own && !is_known {
            self.names.push(thread.name.clone());
        }
        is_own || self.is_alone || self.shared.contains(&thread.id)
    }

    pub fn before_call(&mut self) {
        self.first = count();
        trail_afresh();
    }

    /// Of several, the same one is given whichever thread was the fastest.
    pub fn after_call(&mut self, heartbeat: &Heartbeat) -> Option<Arc<Panic>> {
        static WAITED: Mutex<Duration> = Mutex::new(Duration::ZERO);
        let (began, patience) = (Instant::now(), MOST_WAITING.saturating_sub(*locked(&WAITED)));
        finish_tasks_within(heartbeat, LINGER.min(patience));
        let strays = self.wait_within(LINGER.min(patience));
        *locked(&WAITED) += began.elapsed().saturating_sub(Duration::from_millis(5));
        strays.into_iter().map(|stray| stray.panic).min_by_key(|panic| panic.location.clone())
    }

    /// Whether a thread that has been started since is still there, and may be at work unseen.
    pub fn has_lost_track(&mut self) -> bool {
        let before = self.threads.clone().unwrap_or_default();
        THREADS_ARE_OPAQUE
            && self.look().is_none_or(|now| now.iter().any(|it| !before.contains(it)))
    }

    /// Waits for the threads that have become busy, and gives the strays so far.
    pub fn wait(&mut self) -> Vec<Stray> {
        self.wait_within(LINGER)
    }

    fn wait_within(&mut self, patience: Duration) -> Vec<Stray> {
        let (began, before) = (Instant::now(), self.threads.clone().unwrap_or_default());
        loop {
            let last = self.threads.clone();
            self.threads = self.look();
            let Some(now) = &self.threads else {
                thread::sleep(Duration::from_millis(2));
                break;
            };
            let is_quiet = now.iter().all(|thread| !thread.1 || before.contains(thread));
            // One look can miss a thread that another has just woken or started.
            if (is_quiet && last == self.threads) || began.elapsed() >= patience {
                break;
            } else if !is_quiet {
                thread::sleep(Duration::from_micros(200).max(began.elapsed() / 16));
            }
        }
        since(self.first)
    }
}
