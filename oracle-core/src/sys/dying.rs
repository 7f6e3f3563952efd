//! Holding up a thread that is about to end the process, until its input has been reported.
//!
//! A handler only stores a number, wakes the watchdog and sleeps. The report is made by threads that
//! are in good health.

#![allow(unsafe_code, reason = "a handler reaches its worker's status through a pointer")]

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;
use std::{ptr, thread};

use super::{Death, KernelTask, ThreadStatus};

/// How long a dying thread waits for a run to take an interest, and then for its report.
const TENTHS_TO_CLAIM: u32 = 20;
const TENTHS_TO_REPORT: u32 = 1800;

/// The status of a failed test.
pub(super) const FAILED: i32 = 101;

pub(super) const TOLD_TO_EXIT: &str =
    "oracle: the process was told to exit while a suite was running\n";

static WATCHERS: AtomicUsize = AtomicUsize::new(0);
static DYING: AtomicBool = AtomicBool::new(false);
static CLAIMED: AtomicBool = AtomicBool::new(false);
static ABANDONED: AtomicUsize = AtomicUsize::new(0);
pub(super) static STRAY: AtomicI32 = AtomicI32::new(0);

thread_local! {
    // Without destructors, so that a handler may read them.
    static STATUS: Cell<*const ThreadStatus> = const { Cell::new(ptr::null()) };
    static STACK_END: Cell<usize> = const { Cell::new(0) };
    static IS_REPORTER: Cell<bool> = const { Cell::new(false) };
}

/// While there is one, a death of the process is held up. At other times it takes its usual course.
pub(crate) struct DeathHandlers(());

impl DeathHandlers {
    pub(super) fn new() -> DeathHandlers {
        WATCHERS.fetch_add(1, SeqCst);
        DeathHandlers(())
    }
}

impl Drop for DeathHandlers {
    fn drop(&mut self) {
        WATCHERS.fetch_sub(1, SeqCst);
    }
}

pub(super) fn is_watched() -> bool {
    WATCHERS.load(SeqCst) > 0 || DYING.load(SeqCst)
}

/// Runs a job near the top of a stack of `stack_size`. If the thread dies, it tells `status`.
pub(crate) fn on_this_thread<T>(
    status: &ThreadStatus,
    stack_size: usize,
    run: impl FnOnce() -> T,
) -> T {
    struct Forget;
    impl Drop for Forget {
        fn drop(&mut self) {
            STATUS.set(ptr::null());
        }
    }
    let forget = Forget;
    STACK_END.set(ptr::from_ref(&status).addr().saturating_sub(stack_size));
    STATUS.set(status);
    status.task.get_or_init(KernelTask::current);
    let result = run();
    drop(forget);
    result
}

/// If this thread is a worker.
#[cfg(unix)]
pub(super) fn stack_end() -> Option<usize> {
    (!STATUS.get().is_null()).then(|| STACK_END.get())
}

/// The death of a thread that is no worker, if no run has claimed it.
pub(crate) fn stray_death() -> Option<Death> {
    Death::from_code(STRAY.load(SeqCst))
}

/// Says that a death will be reported, after which the caller ends the process.
pub(crate) fn claim_death() {
    STRAY.store(0, SeqCst);
    CLAIMED.store(true, SeqCst);
    IS_REPORTER.set(true);
}

/// Takes back a claim: the worker that is dying sleeps for ever, and the process goes on.
pub(crate) fn abandon_dying_thread() {
    DYING.store(false, SeqCst);
    CLAIMED.store(false, SeqCst);
    IS_REPORTER.set(false);
    ABANDONED.fetch_add(1, SeqCst);
}

pub(super) fn await_report(death: Death) {
    // With no memory left it may die too, and then there is no report to wait for.
    if IS_REPORTER.get() {
        return;
    }
    let abandoned = ABANDONED.load(SeqCst);
    DYING.store(true, SeqCst);
    // SAFETY: `on_this_thread` borrows the status for as long as the pointer is set.
    match unsafe { STATUS.get().as_ref() } {
        Some(status) => status.report(death),
        None => STRAY.store(death.code(), SeqCst),
    }
    let mut tenths = 0;
    while tenths < if CLAIMED.load(SeqCst) { TENTHS_TO_REPORT } else { TENTHS_TO_CLAIM } {
        thread::sleep(Duration::from_millis(100));
        tenths = if ABANDONED.load(SeqCst) == abandoned { tenths + 1 } else { 0 };
    }
}
