//! Implementations in other languages, each in worker processes.
//!
//! The engine reaches all of this through [`Bridge`]. Every function here is generic or `#[inline]`,
//! so that it is compiled in a crate that names another language, and in no other.

pub(crate) mod c;
mod echo;
mod incidents;
mod launch;
mod process;
mod reply;
mod sides;
pub(crate) mod wire;
mod worker;

use std::path::{Path, PathBuf};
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
    pub c: Option<Arc<dyn c::InC>>,
    /// That of a side in C takes the others too.
    open: fn(&Setup) -> Arc<dyn Bridge>,
}

impl Foreign {
    #[inline]
    pub fn new(key: usize, language: Language, text: &str, mutable: &'static [usize]) -> Foreign {
        Foreign { key, language, text: text.to_owned(), mutable, c: None, open: sides::open }
    }

    #[inline]
    pub fn in_c(key: usize, function: c::CFunction) -> Foreign {
        let (text, c) = (function.text.clone(), Arc::new(function));
        Foreign { key, language: Language::Command, text, mutable: &[], c: Some(c), open: c::open }
    }
}

/// Calls that are about to be made, in the form that each language takes.
#[derive(Default)]
pub struct Batch {
    as_text: Vec<CallRequest>,
    for_c: c::Packed,
}

impl Batch {
    #[inline]
    pub fn send(&mut self, send: &dyn Fn(&mut CallRequest)) {
        let mut request = CallRequest::default();
        send(&mut request);
        self.as_text.push(request);
    }

    #[inline(always)]
    pub fn pack(&mut self, pack: &dyn Fn(&mut c::Packed)) {
        self.for_c.call(pack);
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

impl Setup<'_> {
    /// `None` if there are no such sides.
    pub fn open(&self) -> Option<Arc<dyn Bridge>> {
        let in_c = self.sides.iter().find(|side| side.c.is_some());
        in_c.or(self.sides.first()).map(|side| (side.open)(self))
    }
}

/// One run's workers.
pub(crate) trait Bridge: Send + Sync {
    /// Starts and checks a worker for each side. The search that follows halts at the first loss.
    fn connect(&self);
    /// Takes this thread's calls from now on. `waiting` is set while a worker's own clock runs.
    fn attend(self: Arc<Self>, waiting: Arc<AtomicBool>);
    /// Makes in one batch the calls that this thread is about to ask for.
    fn prefetch(&self, batch: Batch);
    fn incidents(&self) -> MutexGuard<'_, Incidents>;
    fn has_c(&self) -> bool {
        false
    }
    /// The files of C that the sides are built from.
    fn sources(&self) -> Vec<PathBuf> {
        Vec::new()
    }
    /// Ends every worker.
    fn close(&self);
}
