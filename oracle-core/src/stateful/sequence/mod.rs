//! A sequence of calls, and playing it on one side after another.
//!
//! Sides do not run in step, so what one learns is noted here: that a call is to be skipped, or that
//! the sequence ends in a panic. All are then played again, until they have made the same calls.

pub(crate) mod stored;
pub(crate) mod transcript;

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::fmt::{self, Debug};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use super::State;
use super::interface::{Interface, Method};
use crate::call::Judged;
use crate::call::panic::{Caller, is_skip};
use crate::generate::Drawn;
use crate::generate::tape::Tape;
use crate::vecs::CollectVec;
use transcript::Transcript;

pub struct Sequence {
    pub(crate) interface: Arc<Interface>,
    pub(crate) calls: Vec<Call>,
    /// How many of the calls are in play.
    pub(crate) end: Cell<usize>,
    /// A side has skipped a call since the last round began.
    has_new_skip: Cell<bool>,
    /// How many calls it took to reach the round's earliest panic.
    panics_after: Cell<usize>,
    /// The first call whose results were seen to differ.
    pub(crate) differs_at: Cell<usize>,
    /// For each invariant that failed: its key, the side's key, and after how many calls.
    pub(crate) broken: RefCell<Vec<(usize, usize, usize)>>,
}

pub(crate) struct Call {
    /// Its place in the interface.
    pub method: usize,
    pub fate: Cell<Fate>,
    pub(crate) arguments: Box<dyn Any>,
    /// What the arguments were made from, if that was traced or stored.
    pub(crate) bytes: Option<Vec<u8>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Fate {
    Unreached,
    /// By the side with this key, perhaps after an earlier one had answered.
    Skipped {
        by: usize,
        was_answered: bool,
    },
    /// Every side gave `Err`, or panicked.
    Failed,
    Succeeded,
}

impl Call {
    pub(crate) fn new(method: usize, arguments: Box<dyn Any>, bytes: Option<Vec<u8>>) -> Call {
        Call { method, fate: Cell::new(Fate::Unreached), arguments, bytes }
    }

    #[inline(always)]
    pub(crate) fn is_skipped(&self) -> bool {
        matches!(self.fate.get(), Fate::Skipped { .. })
    }

    /// The `Debug` text of each argument.
    pub(crate) fn texts(&self, method: &Method) -> Vec<String> {
        let text = |position| format!("{:?}", (method.argument)(&*self.arguments, position, None));
        (0..method.parameters.len()).map(text).collect_vec()
    }

    pub(crate) fn text(&self, method: &Method) -> String {
        format!("{}({})", method.name, self.texts(method).join(", "))
    }
}

impl Sequence {
    pub(crate) fn draw(interface: &Arc<Interface>, tape: &mut Tape) -> Drawn<Sequence> {
        let mut calls = Vec::new();
        if let Some(part) = tape.begin_sequence() {
            calls = stored::load(interface, &part, tape)?;
        } else {
            let most = interface.steps.map(|steps| steps.try_into().unwrap_or(usize::MAX));
            tape.calls(&interface.shapes, most, &mut |tape, method| {
                let start = tape.traced_length();
                let arguments = (interface.methods[method].draw)(tape)?;
                let bytes = start.map(|start| tape.taken_since(start).to_vec());
                calls.push(Call::new(method, arguments, bytes));
                Ok(())
            })?;
        }
        Ok(Sequence {
            interface: interface.clone(),
            end: Cell::new(calls.len()),
            calls,
            has_new_skip: Cell::new(false),
            panics_after: Cell::new(usize::MAX),
            differs_at: Cell::new(usize::MAX),
            broken: RefCell::default(),
        })
    }

    /// Forgets what was learned when it was last judged.
    pub(crate) fn rewind(&self) {
        self.calls.iter().for_each(|call| call.fate.set(Fate::Unreached));
        self.end.set(self.calls.len());
        self.has_new_skip.set(false);
        self.panics_after.set(usize::MAX);
        self.forget_difference();
        self.broken.borrow_mut().clear();
    }

    pub(crate) fn forget_difference(&self) {
        self.differs_at.set(usize::MAX);
    }

    /// Ends a round, and says whether every side has now made the same calls.
    pub(crate) fn settle(&self, all_panicked_as_allowed: bool) -> bool {
        let (end, panics_after) = (self.end.get(), self.panics_after.replace(usize::MAX));
        if self.has_new_skip.take() {
            // A panic may have come of a call that is now left out.
        } else if panics_after < end {
            self.end.set(panics_after);
        } else if all_panicked_as_allowed && panics_after == end && end > 0 {
            // What they returned until then is still to be compared.
            self.end.set(end - 1);
        } else {
            return true;
        }
        for call in self.calls.iter().filter(|call| !call.is_skipped()) {
            call.fate.set(Fate::Unreached);
        }
        if self.end.get() + 1 == panics_after {
            self.calls[self.end.get()].fate.set(Fate::Failed);
        }
        false
    }

    /// Makes the calls on a new value of the side `key`.
    pub(crate) fn play(&self, key: usize) -> Transcript<'_> {
        let (methods, calls) = (&self.interface.methods[..], &self.calls[..self.end.get()]);
        let mut state = match catch_unwind(AssertUnwindSafe(|| (self.interface.start)(key))) {
            Ok(state) => state,
            Err(payload) => self.give_up(0, payload),
        };
        let mut results = Vec::with_capacity(calls.len());
        for call in calls {
            if call.is_skipped() {
                results.push(None);
                continue;
            }
            let make = || state.call(methods[call.method].key, &*call.arguments);
            match catch_unwind(AssertUnwindSafe(make)) {
                Ok(returned) => {
                    if !returned.is_err {
                        call.fate.set(Fate::Succeeded);
                    } else if let Fate::Unreached = call.fate.get() {
                        call.fate.set(Fate::Failed);
                    }
                    results.push(Some(returned.value));
                }
                Err(payload) if is_skip(&*payload) => {
                    let was_answered = !matches!(call.fate.get(), Fate::Unreached);
                    call.fate.set(Fate::Skipped { by: key, was_answered });
                    self.has_new_skip.set(true);
                    results.push(None);
                }
                Err(payload) => {
                    // A value left half changed may panic again, which would abort while unwinding.
                    let _first_is_enough = catch_unwind(AssertUnwindSafe(|| drop(state)));
                    self.give_up(results.len() + 1, payload);
                }
            }
        }
        Transcript { sequence: self, results }
    }

    fn give_up(&self, calls_made: usize, payload: Box<dyn Any + Send>) -> ! {
        self.panics_after.set(self.panics_after.get().min(calls_made));
        resume_unwind(payload)
    }

    /// Makes the calls again, with the invariant `key` before the first and after each.
    pub(crate) fn check(&self, state: &mut dyn State, key: usize, caller: &Caller) -> Judged {
        let (mut has_run, mut skip) = (false, None);
        for made in 0..=self.end.get() {
            if let Some(call) = self.calls[..made].last() {
                if call.is_skipped() {
                    continue;
                }
                let _bracket = caller.enter();
                state.call(self.interface.methods[call.method].key, &*call.arguments);
            }
            match catch_unwind(AssertUnwindSafe(|| state.check(key))) {
                Ok(Ok(())) => has_run = true,
                Err(payload) if is_skip(&*payload) => skip = Some(payload),
                failed => {
                    self.broken.borrow_mut().push((key, caller.key(), made));
                    return failed.unwrap_or_else(|payload| resume_unwind(payload));
                }
            }
        }
        skip.filter(|_| !has_run).map_or(Ok(()), |payload| resume_unwind(payload))
    }
}

impl Debug for Sequence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = |call: &Call| call.text(&self.interface.methods[call.method]);
        write!(f, "[{}]", self.calls.iter().map(text).collect_vec().join(", "))
    }
}
