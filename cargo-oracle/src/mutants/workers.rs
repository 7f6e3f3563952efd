//! Processes that try mutants for one suite. One that dies costs one request, and is started again.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::thread;

use serde_json::Value;

use super::traced::Traced;
use crate::build::{Error, Result};
use crate::session::{Ended, Session};

pub type Reply = std::result::Result<Value, Ended>;

#[derive(Clone, Copy)]
pub struct Workers<'a> {
    pub traced: &'a Traced<'a>,
    pub jobs: usize,
}

impl Workers<'_> {
    /// The replies that came, each in the place of its request, and why the others did not.
    pub fn ask_all(
        self,
        count: usize,
        request: &(dyn Fn(usize) -> Value + Sync),
        step: &(dyn Fn() + Sync),
    ) -> (Vec<Option<Reply>>, Result<()>) {
        let replies: Vec<OnceLock<Reply>> = (0..count).map(|_| OnceLock::new()).collect();
        let (next, result) = (AtomicUsize::new(0), Mutex::new(Ok(())));
        let work = || {
            let mut session = None;
            loop {
                let place = next.fetch_add(1, Relaxed);
                let Some(slot) = replies.get(place) else { return };
                match self.ask(&mut session, request(place)) {
                    Ok(reply) => _ = slot.set(reply),
                    Err(error) => {
                        next.store(count, Relaxed);
                        return *result.lock().expect("nothing panics with it") = Err(error);
                    }
                }
                step();
            }
        };
        thread::scope(|scope| (0..self.jobs.min(count)).for_each(|_| drop(scope.spawn(work))));
        (
            replies.into_iter().map(OnceLock::into_inner).collect(),
            result.into_inner().expect("nothing panics with it"),
        )
    }

    /// Starts a process if `session` has none, and leaves it there if it is fit for more.
    pub fn ask(self, session: &mut Option<Session>, mut request: Value) -> Result<Reply> {
        let traced = self.traced;
        for field in ["seed", "trace"] {
            request[field] = traced.request[field].clone();
        }
        // A backtrace for each of thousands of crashes would take most of the time.
        let start = || {
            Session::start(traced.suite, &[("RUST_BACKTRACE", "0"), ("RUST_LIB_BACKTRACE", "0")])
        };
        let mut worker = session.take().map_or_else(start, Ok)?;
        let reply = worker.ask(&request)?;
        if let Ok(reply) = &reply {
            if let Some(why) = reply["error"].as_str() {
                return Err(Error::Build(format!(
                    "the suite `{}` could not go on: {why}",
                    traced.suite.id
                )));
            }
            *session = Some(worker).filter(|_| reply["is_last"] != true && !traced.keeps_state);
        }
        Ok(reply)
    }
}
