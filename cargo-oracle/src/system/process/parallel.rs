//! Work that is shared out among threads, each of which mostly waits for a child process.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::thread;

use crate::error::Result;

/// The parser recurses as deeply as the code that it reads.
const STACK: usize = 256 << 20;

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
                    return *failure.lock().expect("nothing panics with it") = Err(error);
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
    thread::scope(|scope| {
        let first = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, || task(0));
        let (first, second) = (first.expect("there is room for a thread"), task(1));
        [first.join().unwrap_or_else(|thrown| std::panic::resume_unwind(thrown)), second]
    })
}
