//! A run's C functions, and the calls that each thread makes of them.
//!
//! A thread keeps a worker to itself, whose global variables are put back before each batch and each
//! job. So what a call sees of earlier ones does not depend on the number of threads.

use std::cell::RefCell;
use std::collections::HashMap;
use std::panic::resume_unwind;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::side::Side;
use super::values::{CReply, Packed};
use super::worker::{Limits, Outcome, ROOM, Record, Worker};
use crate::call::panic::skip_payload;
use crate::foreign::incidents::{Incidents, Loss, Payload};
use crate::foreign::{Batch, Bridge, Setup};
use crate::sync::locked;
use crate::sys::{Death, coverage};
use crate::text::stable_hash;

/// The processor time that a call gets once the function is known to hang.
const BRIEF_WORK: Duration = Duration::from_millis(10);

struct Sides {
    sides: Vec<Side>,
    /// The sides in other languages, which then keep the incidents.
    others: Option<Arc<dyn Bridge>>,
    incidents: Mutex<Incidents>,
    /// How each call that outlasted the full limit was found, by side and call.
    hung: Mutex<HashMap<(usize, String), String>>,
    timeout: Duration,
    closed: Arc<AtomicBool>,
}

/// What a thread holds.
struct Attached {
    sides: Arc<Sides>,
    waiting: Arc<AtomicBool>,
    /// The calls of the last batch, and the call in hand.
    batch: Vec<u8>,
    call: Packed,
    /// One for each side.
    held: Vec<Held>,
}

#[derive(Default)]
struct Held {
    worker: Option<Worker>,
    /// Those of the batch. Each is used once, so a call that is repeated is made again.
    records: Rc<Vec<u8>>,
    /// Where the first that is not used starts, and where its call does.
    next: (usize, usize),
}

thread_local! {
    static ATTACHED: RefCell<Option<Attached>> = const { RefCell::new(None) };
}

#[inline]
pub(crate) fn open(setup: &Setup) -> Arc<dyn Bridge> {
    let (root, closed) =
        (setup.root.canonicalize().unwrap_or(setup.root.into()), Arc::<AtomicBool>::default());
    let side =
        |(key, function)| Side::new(key, function, root.clone(), setup.memory, closed.clone());
    let sides = setup.sides.iter().filter_map(|it| Some((it.key, it.c.clone()?.function())));
    let others: Vec<_> = setup.sides.iter().filter(|it| it.c.is_none()).cloned().collect();
    Arc::new(Sides {
        sides: sides.map(side).collect(),
        others: Setup { sides: &others, ..*setup }.open(),
        incidents: Mutex::default(),
        hung: Mutex::default(),
        timeout: setup.timeout,
        closed,
    })
}

/// Calls the side `key` with the arguments that `pack` writes.
#[inline(always)]
pub fn call(key: usize, pack: &dyn Fn(&mut Packed)) -> CReply {
    crate::call::leave_mutated_code();
    let reply = ATTACHED.with(|attached| match &mut *attached.borrow_mut() {
        Some(attached) => attached.call(key, pack),
        None => panic!("C is called on the suite's own threads"),
    });
    match reply {
        Ok(reply) => reply,
        Err(thrown) => resume_unwind(thrown),
    }
}

#[inline(always)]
fn size_of_call(calls: &[u8], at: usize) -> usize {
    4 + u32::from_ne_bytes([calls[at], calls[at + 1], calls[at + 2], calls[at + 3]]) as usize
}

/// What a call is known by among those that hang.
#[inline]
fn name_of(call: &[u8]) -> String {
    format!("{} {}", call.len(), stable_hash(call))
}

impl Attached {
    #[inline]
    fn call(&mut self, key: usize, pack: &dyn Fn(&mut Packed)) -> Result<CReply, Payload> {
        self.call.bytes.clear();
        self.call.call(pack);
        if self.call.has_nul {
            return Err(skip_payload("a C string can't hold a NUL"));
        }
        let (mut place, sides) = (0, &*self.sides.sides);
        while sides[place].key != key {
            place += 1;
        }
        let record = match self.prefetched(place) {
            Some(record) if record.outcome == Outcome::Value => record,
            prefetched => {
                self.waiting.store(true, Relaxed);
                let record = self.settle(place, prefetched);
                self.waiting.store(false, Relaxed);
                record?
            }
        };
        if record.has_coverage() {
            coverage::with_c(&mut |recording, _| record.add_coverage(recording));
        }
        Ok(record.reply)
    }

    /// Passes over the calls of the cases that were skipped.
    #[inline(always)]
    fn prefetched(&mut self, place: usize) -> Option<Record> {
        let (held, call, batch) = (&mut self.held[place], &*self.call.bytes, &*self.batch);
        let (mut start, mut at) = held.next;
        while start < held.records.len() {
            let (record, end) = (Record::at(&held.records, start), at + size_of_call(batch, at));
            if batch[at..end] == *call {
                held.next = (record.end, end);
                return Some(record);
            }
            (start, at) = (record.end, end);
        }
        None
    }

    /// Makes the call in hand if it was not `prefetched`, and deals with all but a value.
    #[inline]
    fn settle(&mut self, place: usize, prefetched: Option<Record>) -> Result<Record, Payload> {
        let (sides, call) = (&*self.sides, &*self.call.bytes);
        let (side, mut is_in_full_time) = (&sides.sides[place], true);
        let name = (side.key, name_of(call));
        let mut record = prefetched;
        if call.len() > ROOM {
            return Err(skip_payload("C can't be given more than 64 MiB"));
        } else if record.is_none() {
            let limit = sides.incidents().limit(side.key, &name.1, sides.timeout)?;
            if let Some(wall) = limit {
                is_in_full_time = wall == sides.timeout;
                let cpu = BRIEF_WORK.max(5 * sides.incidents().slowest);
                let mut limits = Limits {
                    wall,
                    cpu: Some(cpu).filter(|_| !is_in_full_time),
                    wants_operands: false,
                };
                coverage::with_c(&mut |_, wants_operands| limits.wants_operands = wants_operands);
                let (began, records) = (Instant::now(), self.held[place].ask(side, call, limits));
                let mut incidents = sides.incidents();
                let records =
                    records.map_err(|loss| incidents.lose_call(&side.function.text, loss, None))?;
                if record.insert(Record::at(&records, 0)).outcome == Outcome::Value {
                    incidents.slowest =
                        incidents.slowest.max(began.elapsed().min(sides.timeout) / 2);
                }
            }
        }
        let text = match record {
            Some(record) if record.outcome == Outcome::Value => return Ok(record),
            Some(record) if record.outcome == Outcome::TooLong => {
                return Err(skip_payload("a length does not fit C's parameter"));
            }
            Some(record) if record.outcome == Outcome::Spared => {
                return Err(skip_payload("C had just died on many other inputs"));
            }
            Some(record) => record.text(),
            None => locked(&sides.hung).get(&name).cloned().unwrap_or_default(),
        };
        let (crash, side_name) = (side.crash(&text), &side.function.text);
        match crash.death {
            Some(Death::Hang) => {
                if is_in_full_time {
                    locked(&sides.hung).insert(name.clone(), text);
                }
                sides.incidents().note_hang(side_name, is_in_full_time.then_some(name))?;
            }
            // It takes seconds, and so is as dear as the death of any other worker.
            Some(death @ Death::OutOfMemory) => {
                let loss = Loss::Died { death, how: crash.told, last_words: String::new() };
                return Err(sides.incidents().lose_call(side_name, loss, None));
            }
            _ => {}
        }
        Err(Box::new(crash))
    }
}

impl Held {
    #[inline]
    fn ask(&mut self, side: &Side, calls: &[u8], limits: Limits) -> Result<Rc<Vec<u8>>, Loss> {
        let mut worker = self.worker.take().map_or_else(|| side.worker(), Ok)?;
        let records = worker.call(calls, limits)?;
        self.worker = Some(worker);
        Ok(records)
    }
}

impl Drop for Attached {
    #[inline]
    fn drop(&mut self) {
        for (side, held) in self.sides.sides.iter().zip(&mut self.held) {
            locked(&side.idle)
                .extend(held.worker.take().filter(|_| !self.sides.closed.load(Relaxed)));
        }
    }
}

impl Bridge for Sides {
    #[inline]
    fn connect(&self) {
        match &self.others {
            Some(others) => others.connect(),
            None => *self.incidents() = Incidents::opening(Vec::new()),
        }
        for side in &self.sides {
            match side.program() {
                Ok(_) => self.incidents().warnings.append(&mut locked(&side.gaps)),
                Err(loss) => self.incidents().refuse(loss.problem(&side.function.text)),
            }
        }
    }

    #[inline]
    fn attend(self: Arc<Self>, waiting: Arc<AtomicBool>) {
        self.others.iter().for_each(|others| others.clone().attend(waiting.clone()));
        let held = self.sides.iter().map(|_| Held::default()).collect();
        let (batch, call) = Default::default();
        // The last one is dropped only once the cell is free again.
        drop(ATTACHED.replace(Some(Attached { sides: self, waiting, batch, call, held })));
    }

    #[inline]
    fn prefetch(&self, mut batch: Batch) {
        let calls = std::mem::take(&mut batch.for_c.bytes);
        self.others.iter().for_each(|others| others.prefetch(std::mem::take(&mut batch)));
        let limits = Limits { wall: self.timeout, cpu: None, wants_operands: false };
        ATTACHED.with_borrow_mut(|attached| {
            let Some(attached) = attached else { return };
            for (side, held) in self.sides.iter().zip(&mut attached.held) {
                held.worker.iter_mut().for_each(|worker| worker.starts_afresh = true);
                (held.records, held.next) = Default::default();
                if calls.is_empty() || calls.len() > ROOM || self.incidents().is_halted {
                    continue;
                }
                match held.ask(side, &calls, limits) {
                    Ok(records) => held.records = records,
                    Err(loss) => self.incidents().lose_batch(&side.function.text, &loss),
                }
            }
            attached.batch = calls;
        });
    }

    #[inline]
    fn incidents(&self) -> MutexGuard<'_, Incidents> {
        match &self.others {
            Some(others) => others.incidents(),
            None => locked(&self.incidents),
        }
    }

    #[inline]
    fn has_c(&self) -> bool {
        true
    }

    #[inline]
    fn sources(&self) -> Vec<PathBuf> {
        self.sides
            .iter()
            .flat_map(|side| side.program().map(|it| it.sources.clone()).unwrap_or_default())
            .collect()
    }

    #[inline]
    fn close(&self) {
        self.others.iter().for_each(|others| others.close());
        self.sides.iter().for_each(|side| locked(&side.idle).clear());
        self.closed.store(true, Relaxed);
    }
}
