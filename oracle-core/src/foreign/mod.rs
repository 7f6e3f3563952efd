//! Implementations in other languages, each in worker processes that speak a line protocol.
//!
//! The engine reaches all of this through [`Bridge`]. Every function here is generic or `#[inline]`,
//! so that it is compiled in a crate that names another language, and in no other.

mod echo;
mod incidents;
mod launch;
mod process;
mod reply;
mod sides;
pub(crate) mod wire;
mod worker;

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, MutexGuard};
use std::time::Duration;

pub use reply::{Left, Received};
pub use sides::call::{Sent, call};
pub use wire::CallRequest;

use crate::generate::argument::Argument;
use incidents::Incidents;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Python,
    Node,
    Command,
}

/// An implementation as the suite names it.
#[derive(Clone, Debug)]
pub(crate) struct Foreign {
    key: usize,
    language: Language,
    pub text: String,
    /// The positions of the `&mut` arguments.
    mutable: &'static [usize],
    pub open: fn(&Setup) -> Arc<dyn Bridge>,
}

impl Foreign {
    #[inline]
    pub fn new(key: usize, language: Language, text: &str, mutable: &'static [usize]) -> Foreign {
        Foreign { key, language, text: text.to_owned(), mutable, open: sides::open }
    }
}

/// What a run's workers are started with.
pub(crate) struct Setup<'a> {
    pub sides: &'a [Foreign],
    pub arguments: &'a [Argument],
    /// Of the suite's package.
    pub root: &'a Path,
    pub timeout: Duration,
    pub memory: Option<u64>,
}

/// One run's workers.
pub(crate) trait Bridge: Send + Sync {
    /// Starts and checks a worker for each side. The search that follows halts at the first loss.
    fn connect(&self);
    /// Takes this thread's calls from now on. `waiting` is set while a worker's own clock runs.
    fn attend(self: Arc<Self>, waiting: Arc<AtomicBool>);
    /// Makes in one batch the calls that this thread is about to ask for.
    fn prefetch(&self, requests: Vec<CallRequest>);
    fn incidents(&self) -> MutexGuard<'_, Incidents>;
    /// Ends every worker.
    fn close(&self);
}
