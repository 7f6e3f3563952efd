//! The workers that a run has lost, and what follows from that.
//!
//! The first search sends batches from every thread. A batch that is lost does not say which input
//! was to blame, and threads would meet the losses in any order. So the first loss halts that
//! search, and it is made again on one thread, a call at a time.

use std::any::Any;
use std::mem::{replace, take};
use std::time::Duration;

use super::process::MAX_REPLY;
use crate::call::{Focus, Remote, panic};
use crate::report::{Cause, Problem};
use crate::sys::Death;

/// The limit for a side that is known to hang. Its first and its minimal input get the full one.
const BRIEF_TIME: Duration = Duration::from_millis(200);

/// Each death costs a process, and a hang its time too. After this many, the search ends.
const MOST_DEATHS: usize = 20;
/// The same for C, whose hangs cost less, and whose other deaths next to nothing.
const MOST_HANGS: usize = 300;

/// What a call unwinds with.
pub(super) type Payload = Box<dyn Any + Send>;

/// What a request got in place of its answer.
#[derive(Clone)]
pub(super) enum Loss {
    /// The function's fault.
    Died {
        death: Death,
        how: String,
        last_words: String,
    },
    /// Nothing can be said about the function. `what` goes on from its name.
    Unusable {
        what: String,
        cure: &'static str,
    },
    Oversized,
}

impl Loss {
    /// Why the side named `name` was not checked, if this is all that is known.
    #[inline]
    pub fn problem(&self, name: &str) -> Problem {
        let (what, cure) = match self {
            Loss::Unusable { what, cure } => (what.clone(), *cure),
            Loss::Oversized => (
                format!("sent a reply of more than {} MiB", MAX_REPLY >> 20),
                "bound the inputs, or return a digest of the output",
            ),
            Loss::Died { how, last_words, .. } => (
                format!("{how}, and not when its calls were made again\n{last_words}"),
                "look for a race, or state that is kept between calls",
            ),
        };
        Problem::new(Cause::Worker, format!("`{name}` {}", what.trim_end()), cure)
    }

    #[inline]
    pub fn hang() -> Loss {
        Loss::Died { death: Death::Hang, how: String::new(), last_words: String::new() }
    }
}

#[derive(Default)]
pub(crate) struct Incidents {
    pub focus: Focus,
    /// Cases must come one at a time, in order.
    pub is_serial: bool,
    /// The search is to end.
    pub is_halted: bool,
    /// Of the calls that were answered.
    pub slowest: Duration,
    is_first_search: bool,
    /// What to say of the first search's loss, unless a single call shows it again.
    unexplained: Option<Problem>,
    unexplained_delay: Option<String>,
    deaths: usize,
    hangs: usize,
    /// The requests that outlasted the full limit, by side. They are not made twice.
    hung: Vec<(usize, String)>,
    problems: Vec<Problem>,
    pub(super) warnings: Vec<String>,
}

#[inline]
fn skipped() -> Payload {
    panic::skip_payload("a worker could not be asked")
}

impl Incidents {
    /// Given the sides that could not be started.
    #[inline]
    pub fn opening(problems: Vec<Problem>) -> Incidents {
        let is_halted = !problems.is_empty();
        Incidents { is_first_search: !is_halted, is_halted, problems, ..Incidents::default() }
    }

    /// One more such side.
    #[inline]
    pub(super) fn refuse(&mut self, problem: Problem) {
        (self.is_first_search, self.is_halted) = (false, true);
        self.problems.push(problem);
    }

    /// How long a call may take, or `None` if it is known to hang.
    #[inline]
    pub fn limit(
        &self,
        key: usize,
        request: &str,
        full: Duration,
    ) -> Result<Option<Duration>, Payload> {
        if self.is_halted && self.focus == Focus::Search {
            return Err(skipped());
        }
        let mut hung = self.hung.iter().filter(|hung| hung.0 == key).peekable();
        let is_brief = hung.peek().is_some() && self.focus != Focus::Confirm;
        let limit = if is_brief { BRIEF_TIME.max(5 * self.slowest).min(full) } else { full };
        Ok(hung.all(|hung| hung.1 != request).then_some(limit))
    }

    #[inline]
    pub(super) fn lose_batch(&mut self, name: &str, loss: &Loss) {
        if !self.is_first_search {
            self.is_serial = true;
            return;
        }
        self.is_halted = true;
        // A whole batch may outgrow the room for one reply, or outlast the time for one call.
        match loss {
            Loss::Oversized => {}
            Loss::Died { death: Death::Hang, .. } => {
                self.unexplained_delay = Some(format!(
                    "`{name}` outlasted `timeout`, but not in single calls on one thread; if it is only slow, raise that"
                ));
            }
            _ => _ = self.unexplained.get_or_insert_with(|| loss.problem(name)),
        }
    }

    /// `in_full_time` is the side and the request, if that was given the full limit.
    #[inline]
    pub(super) fn lose_call(
        &mut self,
        name: &str,
        loss: Loss,
        in_full_time: Option<(usize, String)>,
    ) -> Payload {
        if self.is_first_search {
            self.lose_batch(name, &loss);
            return skipped();
        }
        (self.unexplained, self.unexplained_delay) = (None, None);
        let Loss::Died { death, how, last_words } = loss else {
            if !replace(&mut self.is_halted, true) {
                self.problems.push(loss.problem(name));
            }
            return skipped();
        };
        self.hung.extend(in_full_time.filter(|_| death == Death::Hang));
        self.deaths += usize::from(self.focus == Focus::Search);
        if self.deaths >= MOST_DEATHS && !replace(&mut self.is_halted, true) {
            self.warnings.push(format!("`{name}` died so often that the run ended early"));
        }
        let traceback = Some(last_words).filter(|words| !words.is_empty());
        Box::new(Remote { told: how, traceback, death: Some(death), ..Remote::default() })
    }

    /// Of C, whose worker says which call it was. It is an error if this search is to be made again.
    #[inline]
    pub(super) fn note_hang(
        &mut self,
        name: &str,
        in_full_time: Option<(usize, String)>,
    ) -> Result<(), Payload> {
        self.hung.extend(in_full_time);
        if self.is_first_search {
            self.is_halted = true;
            return Err(skipped());
        }
        self.is_serial = true;
        self.hangs += usize::from(self.focus == Focus::Search);
        if self.hangs >= MOST_HANGS && !replace(&mut self.is_halted, true) {
            self.warnings.push(format!("`{name}` hung so often that the run ended early"));
        }
        Ok(())
    }

    /// Ends the first search. True if it lost a worker, and is to be made again in single calls.
    #[inline]
    pub fn starts_over(&mut self) -> bool {
        let was_lost = take(&mut self.is_first_search) && self.is_halted;
        if was_lost {
            (self.is_halted, self.is_serial) = (false, true);
        }
        was_lost
    }

    /// What has gone wrong since this was last called, and the warnings.
    #[inline]
    pub fn take_troubles(&mut self) -> (Vec<Problem>, Vec<String>) {
        self.problems.extend(self.unexplained.take());
        self.warnings.extend(self.unexplained_delay.take());
        (take(&mut self.problems), take(&mut self.warnings))
    }
}
