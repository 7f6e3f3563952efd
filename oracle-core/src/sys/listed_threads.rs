//! The other threads of this process, on a system that only lists them. It does not say where one
//! comes from or whether it has more to do, so any that is not oracle's own may go on until it ends.

use std::cell::OnceCell;
use std::sync::Mutex;
use std::time::Duration;

#[cfg(target_os = "macos")]
use super::macos::{this_thread, thread_ids};
#[cfg(windows)]
use super::system::threads::{this_thread, thread_ids};
use crate::sync::locked;
use crate::vecs::CollectVec;

#[cfg(not(any(windows, target_os = "macos")))]
fn this_thread() -> u32 {
    0
}

#[cfg(not(any(windows, target_os = "macos")))]
fn thread_ids() -> Option<Vec<u32>> {
    None
}

pub(crate) const THREADS_ARE_OPAQUE: bool = true;

static OWN: Mutex<Vec<u32>> = Mutex::new(Vec::new());

/// An id may be given to another thread once this one has ended.
struct Own(u32);

impl Drop for Own {
    fn drop(&mut self) {
        locked(&OWN).retain(|id| *id != self.0);
    }
}

/// Keeps any run from waiting for this thread as for one that a call has left.
pub(crate) fn claim_this_thread() {
    thread_local!(static CLAIM: OnceCell<Own> = const { OnceCell::new() });
    let claim = || {
        locked(&OWN).push(this_thread());
        Own(this_thread())
    };
    CLAIM.with(|it| _ = it.get_or_init(claim));
}

pub(crate) fn mark_this_thread(_: u8) {
    claim_this_thread();
}

pub(crate) struct OtherThread {
    pub id: u32,
    pub name: String,
    pub mark: Option<u8>,
}

pub(crate) fn threads() -> Option<Vec<OtherThread>> {
    claim_this_thread();
    let (ids, own) = (thread_ids()?, locked(&OWN));
    let others = ids.into_iter().filter(|id| !own.contains(id));
    Some(others.map(|id| OtherThread { id, name: String::new(), mark: None }).collect_vec())
}

impl OtherThread {
    pub fn goes_on_within(&self, _: Duration) -> bool {
        true
    }

    pub fn has_a_timer_within(&self, _: Duration) -> bool {
        false
    }
}
