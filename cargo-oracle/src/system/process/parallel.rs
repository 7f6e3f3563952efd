//! Work that is shared out among threads, each of which mostly waits for a child process.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::{panic, thread};

use oracle_core::__cli::locked;

use crate::error::Result;

/// Parsing recurses, and generated code nests thousands of levels deep.
const STACK: usize = 512 << 20;

/// Does `task` on a thread with room to parse, and `beside` on this one meanwhile.
pub fn join<A: Send, B>(task: impl Fn() -> A + Sync, beside: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| {
        let spawned = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, &task);
        let second = beside();
        let first = spawned.map_or_else(
            |_no_room| task(),
            |thread| thread.join().unwrap_or_else(|thrown| panic::resume_unwind(thrown)),
        );
        (first, second)
    })
}

/// Does `task` with room to parse.
pub fn on_large_stack<T: Send>(task: impl Fn() -> T + Sync) -> T {
    join(task, || ()).0
}

/// Does the tasks `0..count`, until one fails. Gives the results there are, each in its place, and
/// that failure. Each thread has a `State` of its own.
pub fn each<State: Default, T: Send + Sync>(
    count: usize,
    jobs: usize,
    task: impl Fn(&mut State, usize) -> Result<T> + Sync,
) -> (Vec<Option<T>>, Result<()>) {
    let results: Vec<OnceLock<T>> = (0..count).map(|_| OnceLock::new()).collect();
    let (next, failure) = (AtomicUsize::new(0), Mutex::new(Ok(())));
    let work = || {
        let mut state = State::default();
        loop {
            let place = next.fetch_add(1, Relaxed);
            let Some(slot) = results.get(place) else { return };
            match task(&mut state, place) {
                Ok(result) => _ = slot.set(result),
                Err(error) => {
                    next.store(count, Relaxed);
                    return *locked(&failure) = Err(error);
                }
            }
        }
    };
    thread::scope(|scope| (0..jobs.min(count)).for_each(|_| drop(scope.spawn(work))));
    (
        results.into_iter().map(OnceLock::into_inner).collect(),
        failure.into_inner().expect("nothing panics with it"),
    )
}

/// Does the tasks 0 and 1 at once.
pub fn both<T: Send>(task: impl Fn(usize) -> T + Sync) -> [T; 2] {
    join(|| task(0), || task(1)).into()
}
