//! A run's workers, and what is done when one is lost.
//!
//! The first search sends batches from every thread. A batch that is lost does not say which input
//! was to blame, and threads would meet the losses in any order. So the first loss halts that
//! search, and it is made again on one thread, a call at a time.

use std::any::Any;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::call::{self, Prefetched};
use super::launch::Launch;
use super::reply::Reply;
use super::wire::Request;
use super::worker::{Loss, Worker};
use super::{Bridge, Foreign, Stage};
use crate::platform::Death;
use crate::report::{Cause, Problem};
use crate::run::{Remote, locked, panic};
use crate::suite::outline::Outline;
use crate::suite::settings::Settings;

/// The limit for a side that is known to hang. Its first and its minimal input get the full one.
const BRIEF_TIME: Duration = Duration::from_millis(200);

/// Each death costs a process, and a hang its time too. After this many, the search ends.
const MOST_DEATHS: usize = 20;

/// Calls beyond this much text are left out of a batch, and made singly.
const MAX_BATCH: usize = 1 << 20;

pub(super) struct Sides {
    sides: Vec<Side>,
    arguments: Vec<&'static str>,
    timeout: Duration,
    closed: Arc<AtomicBool>,
    state: Mutex<State>,
}

struct Side {
    foreign: Foreign,
    launch: Result<Launch, String>,
    idle: Mutex<Vec<Worker>>,
}

#[derive(Default)]
struct State {
    /// `None` for a search.
    inquiry: Option<Stage>,
    is_first_search: bool,
    is_serial: bool,
    is_halted: bool,
    /// What ended a worker in the first search, until single calls have shown it again.
    unexplained: Option<Problem>,
    deaths: usize,
    /// The requests that outlasted the full limit, by side. They are not made twice.
    hung: Vec<(usize, String)>,
    slowest: Duration,
    problems: Vec<Problem>,
    warnings: Vec<String>,
}

#[inline]
pub(super) fn open(outline: &Outline, settings: &Settings) -> Arc<dyn Bridge> {
    let side = |foreign: &Foreign| Side {
        foreign: foreign.clone(),
        launch: Launch::new(foreign, &outline.root, settings.memory),
        idle: Mutex::default(),
    };
    Arc::new(Sides {
        sides: outline.foreign.iter().map(side).collect(),
        arguments: outline.arguments.iter().map(|argument| argument.name).collect(),
        timeout: settings.timeout,
        closed: Arc::default(),
        state: Mutex::default(),
    })
}

impl Side {
    #[inline]
    fn problem(&self, what: &str, cure: &str) -> Problem {
        Problem::new(Cause::Worker, format!("`{}` {what}", self.foreign.text), cure)
    }
}

impl Sides {
    #[inline]
    fn worker(&self, side: &Side) -> Result<Worker, Loss> {
        let launch = side.launch.as_ref().map_err(|why| Loss::Unusable {
            what: format!("names nothing to run: {why}"),
            cure: "write \"file:function\" for `python` or `node`, and \"program args\" for `command`",
        })?;
        let idle = locked(&side.idle).pop();
        let start =
            || Worker::start(launch, side.foreign.mutable, self.timeout, self.closed.clone());
        idle.map_or_else(start, Ok)
    }

    /// A worker that does not answer is dropped, and the next request starts another.
    #[inline]
    fn ask(&self, side: &Side, requests: &[&str], limit: Duration) -> Result<Vec<Reply>, Loss> {
        let (mut worker, began) = (self.worker(side)?, Instant::now());
        let replies = worker.call(requests, limit)?;
        locked(&side.idle).push(worker);
        let mut state = locked(&self.state);
        state.slowest = state.slowest.max(began.elapsed() / requests.len() as u32);
        Ok(replies)
    }

    /// The reply, or what to unwind with.
    #[inline]
    pub fn call(&self, key: usize, request: &Request) -> Result<Reply, Box<dyn Any + Send>> {
        let side = self.sides.iter().find(|side| side.foreign.key == key).expect("a side's key");
        let state = locked(&self.state);
        if state.is_halted && state.inquiry.is_none() {
            return Err(skipped());
        }
        let mut hung = state.hung.iter().filter(|hung| hung.0 == key).peekable();
        let limit = match hung.peek() {
            Some(_) if state.inquiry != Some(Stage::Confirm) => {
                BRIEF_TIME.max(5 * state.slowest).min(self.timeout)
            }
            _ => self.timeout,
        };
        let has_hung = hung.any(|hung| hung.1 == request.text);
        drop(state);
        let loss = match &request.refusal {
            Some((position, why)) => Loss::Unusable {
                what: format!("can't be sent the argument `{}`: {why}", self.arguments[*position]),
                cure: "narrow the argument's generator, or change its type",
            },
            None if has_hung => Loss::hang(),
            None => match self.ask(side, &[&request.text], limit) {
                Ok(mut replies) => return Ok(replies.remove(0)),
                Err(loss) => loss,
            },
        };
        let mut state = locked(&self.state);
        if state.is_first_search {
            state.halt_at(side, &loss);
            return Err(skipped());
        }
        if matches!(loss, Loss::Died { death: Death::Hang, .. }) && limit == self.timeout {
            state.hung.push((key, request.text.clone()));
        }
        Err(state.count(side, loss))
    }
}

#[inline]
fn skipped() -> Box<dyn Any + Send> {
    panic::skip_payload("a worker could not be asked")
}

impl State {
    #[inline]
    fn halt_at(&mut self, side: &Side, loss: &Loss) {
        self.is_halted = true;
        let what = match loss {
            // A whole batch may outlast the time for one call, or outgrow the room for one reply.
            Loss::Died { death: Death::Hang, .. } | Loss::Unusable { .. } => return,
            Loss::Died { how, last_words, .. } => {
                format!("{how}, and not when its calls were made again\n{last_words}")
            }
        };
        let cure = "look for a race, or state that is kept between calls";
        self.unexplained.get_or_insert_with(|| side.problem(what.trim_end(), cure));
    }

    /// Gives what the call is to unwind with.
    #[inline]
    fn count(&mut self, side: &Side, loss: Loss) -> Box<dyn Any + Send> {
        self.unexplained = None;
        let (death, told, last_words) = match loss {
            Loss::Died { death, how, last_words } => (death, how, last_words),
            Loss::Unusable { what, cure } => {
                if !std::mem::replace(&mut self.is_halted, true) {
                    self.problems.push(side.problem(&what, cure));
                }
                return skipped();
            }
        };
        self.deaths += usize::from(self.inquiry.is_none());
        if self.deaths >= MOST_DEATHS && !std::mem::replace(&mut self.is_halted, true) {
            let name = &side.foreign.text;
            self.warnings.push(format!("`{name}` died so often that the run ended early"));
        }
        let traceback = Some(last_words).filter(|words| !words.is_empty());
        Box::new(Remote { told, identity: String::new(), traceback, death: Some(death) })
    }
}

impl Bridge for Sides {
    #[inline]
    fn connect(&self) {
        let mut problems = Vec::new();
        for side in &self.sides {
            match self.worker(side) {
                Ok(worker) => locked(&side.idle).push(worker),
                Err(Loss::Unusable { what, cure }) => problems.push(side.problem(&what, cure)),
                Err(Loss::Died { .. }) => unreachable!("only a call is blamed for a death"),
            }
        }
        let is_halted = !problems.is_empty();
        *locked(&self.state) =
            State { is_first_search: !is_halted, is_halted, problems, ..State::default() };
    }

    #[inline]
    fn attend(self: Arc<Self>, waiting: Arc<AtomicBool>) {
        call::attend(self, waiting);
    }

    #[inline]
    fn prefetch(&self, requests: Vec<Request>) {
        let (mut batch, mut size) = (requests, 0);
        batch.retain(|request| {
            size += request.text.len();
            request.refusal.is_none() && size <= MAX_BATCH
        });
        let (requests, mut prefetched) = (Arc::<[Request]>::from(batch), Vec::new());
        let texts: Vec<&str> = requests.iter().map(|request| &*request.text).collect();
        for side in self.sides.iter().filter(|_| !texts.is_empty() && !self.is_halted()) {
            match self.ask(side, &texts, self.timeout) {
                Ok(replies) => prefetched.push(Prefetched {
                    key: side.foreign.key,
                    requests: requests.clone(),
                    replies: replies.into_iter().map(Some).collect(),
                }),
                Err(loss) => match &mut *locked(&self.state) {
                    state if state.is_first_search => state.halt_at(side, &loss),
                    state => state.is_serial = true,
                },
            }
        }
        call::keep(prefetched);
    }

    #[inline]
    fn turn_to(&self, stage: Stage) {
        locked(&self.state).inquiry = Some(stage).filter(|stage| *stage != Stage::Search);
    }

    #[inline]
    fn is_halted(&self) -> bool {
        locked(&self.state).is_halted
    }

    #[inline]
    fn starts_over(&self) -> bool {
        let mut state = locked(&self.state);
        let was_lost = std::mem::take(&mut state.is_first_search) && state.is_halted;
        if was_lost {
            (state.is_halted, state.is_serial) = (false, true);
        }
        was_lost
    }

    #[inline]
    fn is_serial(&self) -> bool {
        locked(&self.state).is_serial
    }

    #[inline]
    fn take_troubles(&self) -> (Vec<Problem>, Vec<String>) {
        let state = &mut *locked(&self.state);
        state.problems.extend(state.unexplained.take());
        (std::mem::take(&mut state.problems), std::mem::take(&mut state.warnings))
    }

    #[inline]
    fn close(&self) {
        self.sides.iter().for_each(|side| locked(&side.idle).clear());
        self.closed.store(true, Relaxed);
    }
}
