//! The process-wide state: which mutant is active, and how much more the call may run.

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::{panic, ptr, thread};

use crate::process::{self, Orders, TRACE};
use crate::{CONSTANT, INAPPLICABLE, VARIANT_MASK, trace};

/// How far the stack may grow inside a bracket. The thread that calls [`arm`] needs more than this.
pub const STACK_LIMIT: usize = 4 << 20;

/// What rewritten code does inside a bracket. Fuel burns in every mode.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Mode {
    Original,
    /// As the original, and records the probes for [`take_reached`](crate::take_reached).
    Trace,
    Mutant(u64),
}

/// What a bracket used.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Spent {
    /// Function entries and loop iterations.
    pub fuel: u64,
    /// The call was unwound, for lack of fuel or of stack.
    pub ran_dry: bool,
}

/// One bit for each 64th of all sites, so that most need a single test to learn they are idle.
static WATCHED: AtomicU64 = AtomicU64::new(0);
const EVERY_SITE: u64 = u64::MAX;

static SWITCH: AtomicU64 = AtomicU64::new(0);
static ARMED: AtomicBool = AtomicBool::new(false);
static GRANTED: AtomicU64 = AtomicU64::new(0);
static FUEL: AtomicU64 = AtomicU64::new(0);
static RAN_DRY: AtomicBool = AtomicBool::new(false);

/// The probes of the functions that use a static which can change, and a bit for each as in `WATCHED`.
static STATEFUL: OnceLock<Vec<u64>> = OnceLock::new();
static STATEFUL_BITS: AtomicU64 = AtomicU64::new(0);
static IS_MARKED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The lowest address that this thread's stack may reach.
    static STACK_FLOOR: Cell<usize> = const { Cell::new(0) };
}

/// Starts the bracket round one implementation call, for every thread of the process.
#[inline]
pub fn arm(mode: Mode, fuel: u64) {
    let (watched, switch) = match mode {
        Mode::Original => (0, 0),
        Mode::Trace => (EVERY_SITE, 0),
        Mode::Mutant(switch) => (watch_bit(switch), switch),
    };
    STACK_FLOOR.set(stack_address().saturating_sub(STACK_LIMIT));
    GRANTED.store(fuel, Relaxed);
    FUEL.store(fuel, Relaxed);
    RAN_DRY.store(false, Relaxed);
    SWITCH.store(switch, Relaxed);
    WATCHED.store(watched, Relaxed);
    ARMED.store(true, Relaxed);
}

/// Takes the probes, in order, of the functions in which a mutant could leave its mark for the next.
pub fn watch_state(probes: Vec<u64>) {
    STATEFUL_BITS.store(probes.iter().fold(0, |bits, &probe| bits | watch_bit(probe)), Relaxed);
    STATEFUL.get_or_init(|| probes);
}

/// Whether one of those has run under a mutant, which may get further than the original does.
pub fn is_state_marked() -> bool {
    IS_MARKED.load(Relaxed)
}

#[cold]
fn note_state(probe: u64) {
    let is_mutated = ARMED.load(Relaxed) && SWITCH.load(Relaxed) != 0;
    if is_mutated && STATEFUL.get().is_some_and(|probes| probes.binary_search(&probe).is_ok()) {
        IS_MARKED.store(true, Relaxed);
    }
}

fn obey(orders: &Orders) {
    let mode = match orders.switch {
        0 => Mode::Original,
        TRACE => Mode::Trace,
        switch => Mode::Mutant(switch),
    };
    arm(mode, orders.fuel);
    // Running out of stack ends the process, as it should.
    STACK_FLOOR.set(0);
}

/// Ends the bracket. Outside one no mutant is active, nothing is traced and no fuel burns.
#[inline]
pub fn disarm() -> Spent {
    ARMED.store(false, Relaxed);
    WATCHED.store(0, Relaxed);
    STACK_FLOOR.set(0);
    let fuel = GRANTED.load(Relaxed).saturating_sub(FUEL.load(Relaxed));
    Spent { fuel, ran_dry: RAN_DRY.load(Relaxed) }
}

#[inline(always)]
const fn watch_bit(key: u64) -> u64 {
    1 << ((key >> VARIANT_MASK.count_ones()) & 63)
}

/// False for nearly every site that holds no active mutant, unless tracing.
#[inline(always)]
pub(crate) fn is_watched(probe: u64) -> bool {
    WATCHED.load(Relaxed) & watch_bit(probe) != 0
}

/// The active variant of a watched site, or 0.
#[inline]
pub(crate) fn consult(probe: u64, applies: impl FnOnce() -> bool) -> u8 {
    if WATCHED.load(Relaxed) == EVERY_SITE {
        trace::record(if applies() { probe } else { probe | INAPPLICABLE });
        return 0;
    }
    let variant = SWITCH.load(Relaxed) ^ probe;
    if variant <= VARIANT_MASK && applies() { variant as u8 } else { 0 }
}

#[inline(always)]
pub(crate) fn is_idle() -> bool {
    WATCHED.load(Relaxed) == 0
}

pub(crate) enum Interest {
    Trace,
    Mutant(u64),
}

/// Why the twins of constants are to be run, if they are.
#[inline]
pub(crate) fn interest_in_constants() -> Option<Interest> {
    match (WATCHED.load(Relaxed), SWITCH.load(Relaxed)) {
        (EVERY_SITE, _) => Some(Interest::Trace),
        (_, switch) => (switch & CONSTANT != 0).then_some(Interest::Mutant(switch)),
    }
}

#[inline]
pub(crate) fn start() {
    process::start(obey);
}

#[inline]
pub(crate) fn enter(probe: u64) {
    start();
    if WATCHED.load(Relaxed) == EVERY_SITE {
        trace::record(probe);
    }
    if STATEFUL_BITS.load(Relaxed) & watch_bit(probe) != 0 {
        note_state(probe);
    }
    if stack_address() < STACK_FLOOR.get() {
        run_dry();
    }
    burn();
}

/// Threads that race here lose a few counts, which is far cheaper than a locked instruction.
#[inline]
pub(crate) fn burn() {
    if ARMED.load(Relaxed) {
        match FUEL.load(Relaxed).checked_sub(1) {
            Some(left) => FUEL.store(left, Relaxed),
            None => run_dry(),
        }
    }
}

#[cold]
#[inline(never)]
fn run_dry() {
    if let Some(orders) = process::given() {
        let granted = GRANTED.load(Relaxed);
        orders.run_dry(granted.saturating_mul(2));
        GRANTED.store(granted.saturating_mul(2), Relaxed);
        return FUEL.store(granted, Relaxed);
    }
    // A second panic, from a destructor, would abort the process.
    if !thread::panicking() {
        RAN_DRY.store(true, Relaxed);
        panic::resume_unwind(Box::new("out of fuel"));
    }
}

#[inline(always)]
fn stack_address() -> usize {
    let marker = 0u8;
    ptr::from_ref(&marker).addr()
}

/// The active variant of a site whose mutants apply to any type.
#[inline(always)]
pub fn on(probe: u64) -> u8 {
    if is_watched(probe) { look_up(probe, true) } else { 0 }
}

#[cold]
#[inline(never)]
pub(crate) fn look_up(probe: u64, applies: bool) -> u8 {
    consult(probe, || applies)
}
