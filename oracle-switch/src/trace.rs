//! The probes that were hit while tracing.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use crate::{INAPPLICABLE, VARIANT_MASK, process};

const SLOTS: usize = 1 << 14;

/// The last probe recorded in each slot, or 0. A hot loop gets no further than this.
static SEEN: [AtomicU64; SLOTS] = [const { AtomicU64::new(0) }; SLOTS];
static REACHED: Mutex<Vec<u64>> = Mutex::new(Vec::new());

#[inline]
fn slot(probe: u64) -> &'static AtomicU64 {
    // Generic code can report one site both ways, and the two should not evict each other.
    let index = (probe >> VARIANT_MASK.count_ones()) ^ u64::from(probe & INAPPLICABLE != 0);
    &SEEN[index as usize % SLOTS]
}

#[inline]
pub(crate) fn record(probe: u64) {
    if slot(probe).load(Relaxed) != probe {
        record_unseen(probe);
    }
}

/// Records it, and returns whether it may be new.
pub(crate) fn record_first(probe: u64) -> bool {
    let is_new = slot(probe).load(Relaxed) != probe;
    record(probe);
    is_new
}

#[cold]
fn record_unseen(probe: u64) {
    if let Some(orders) = process::given() {
        orders.log_probe(probe);
        return slot(probe).store(probe, Relaxed);
    }
    let mut reached = REACHED.lock().unwrap_or_else(PoisonError::into_inner);
    let slot = slot(probe);
    if slot.load(Relaxed) == 0 || !reached.contains(&probe) {
        reached.push(probe);
    }
    slot.store(probe, Relaxed);
}

/// Appends the probes hit in [`Mode::Trace`](crate::Mode::Trace) since the last call, each once.
pub fn take_reached(into: &mut Vec<u64>) {
    let mut reached = REACHED.lock().unwrap_or_else(PoisonError::into_inner);
    for &probe in reached.iter() {
        slot(probe).store(0, Relaxed);
    }
    into.append(&mut reached);
}
