//! A run's workers: for each side, as many as there are threads that call it at once.

pub(crate) mod call;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::incidents::{Incidents, Loss, Payload};
use super::launch::Launch;
use super::reply::CallReply;
use super::wire::CallRequest;
use super::worker::WorkerProcess;
use super::{Batch, Bridge, Foreign, Setup};
use crate::sync::locked;
use call::Prefetched;

/// Calls beyond this much text are left out of a batch, and made singly.
const MAX_BATCH: usize = 1 << 20;

pub(crate) struct Sides {
    sides: Vec<ForeignSide>,
    arguments: Vec<&'static str>,
    timeout: Duration,
    closed: Arc<AtomicBool>,
    incidents: Mutex<Incidents>,
}

struct ForeignSide {
    foreign: Foreign,
    launch: Result<Launch, Loss>,
    idle: Mutex<Vec<WorkerProcess>>,
}

#[inline]
pub(crate) fn open(setup: &Setup) -> Arc<dyn Bridge> {
    let side = |foreign: &Foreign| ForeignSide {
        foreign: foreign.clone(),
        launch: Launch::new(foreign, setup.root, setup.memory),
        idle: Mutex::default(),
    };
    Arc::new(Sides {
        sides: setup.sides.iter().map(side).collect(),
        arguments: setup.arguments.iter().map(|argument| argument.name).collect(),
        timeout: setup.timeout,
        closed: Arc::default(),
        incidents: Mutex::default(),
    })
}

impl Sides {
    #[inline]
    fn worker(&self, side: &ForeignSide) -> Result<WorkerProcess, Loss> {
        let launch = side.launch.as_ref().map_err(Loss::clone)?;
        let idle = locked(&side.idle).pop();
        let start = || {
            WorkerProcess::start(launch, side.foreign.mutable, self.timeout, self.closed.clone())
        };
        idle.map_or_else(start, Ok)
    }

    /// A worker that does not answer is dropped, and the next request starts another.
    #[inline]
    fn ask(
        &self,
        side: &ForeignSide,
        requests: &[&str],
        limit: Duration,
    ) -> Result<Vec<CallReply>, Loss> {
        let (mut worker, began) = (self.worker(side)?, Instant::now());
        let replies = worker.call(requests, limit)?;
        locked(&side.idle).push(worker);
        let mut incidents = self.incidents();
        incidents.slowest = incidents.slowest.max(began.elapsed() / requests.len() as u32);
        Ok(replies)
    }

    /// The reply, or what to unwind with.
    #[inline]
    pub fn call(&self, key: usize, request: &CallRequest) -> Result<CallReply, Payload> {
        let side = self.sides.iter().find(|side| side.foreign.key == key).expect("a side's key");
        let (name, text) = (&side.foreign.text, &request.text);
        let limit = self.incidents().limit(key, text, self.timeout)?;
        let loss = match (&request.refusal, limit) {
            (Some((position, why)), _) => Loss::Unusable {
                what: format!("can't be sent the argument `{}`: {why}", self.arguments[*position]),
                cure: "narrow the argument's generator, or change its type",
            },
            (None, None) => Loss::hang(),
            (None, Some(limit)) => match self.ask(side, &[text], limit) {
                Ok(mut replies) => return Ok(replies.remove(0)),
                Err(loss) => loss,
            },
        };
        let in_full_time = (limit == Some(self.timeout)).then(|| (key, text.clone()));
        Err(self.incidents().lose_call(name, loss, in_full_time))
    }
}

impl Bridge for Sides {
    #[inline]
    fn connect(&self) {
        let mut problems = Vec::new();
        for side in &self.sides {
            match self.worker(side) {
                Ok(worker) => locked(&side.idle).push(worker),
                Err(loss) => problems.push(loss.problem(&side.foreign.text)),
            }
        }
        *self.incidents() = Incidents::opening(problems);
    }

    #[inline]
    fn attend(self: Arc<Self>, waiting: Arc<AtomicBool>) {
        call::attend(self, waiting);
    }

    #[inline]
    fn prefetch(&self, batch: Batch) {
        let (mut batch, mut size) = (batch.as_text, 0);
        batch.retain(|request| {
            size += request.text.len();
            request.refusal.is_none() && size <= MAX_BATCH
        });
        let (requests, mut prefetched) = (Arc::<[CallRequest]>::from(batch), Vec::new());
        let texts: Vec<&str> = requests.iter().map(|request| &*request.text).collect();
        for side in self.sides.iter().filter(|_| !texts.is_empty() && !self.incidents().is_halted) {
            match self.ask(side, &texts, self.timeout) {
                Ok(replies) => prefetched.push(Prefetched {
                    key: side.foreign.key,
                    requests: requests.clone(),
                    replies: replies.into_iter().map(Some).collect(),
                }),
                Err(loss) => self.incidents().lose_batch(&side.foreign.text, &loss),
            }
        }
        call::keep(prefetched);
    }

    #[inline]
    fn incidents(&self) -> MutexGuard<'_, Incidents> {
        locked(&self.incidents)
    }

    #[inline]
    fn close(&self) {
        self.sides.iter().for_each(|side| locked(&side.idle).clear());
        self.closed.store(true, Relaxed);
    }
}
