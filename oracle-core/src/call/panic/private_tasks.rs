//! Panics that were caught by a tokio runtime of the code's own making. Only their frames tell them
//! from those that the code caught with `catch_unwind`, and a build may have no names for frames.

use std::sync::{Mutex, OnceLock};
use std::{env, fs, thread};

use super::{Panic, pool_panics};
use crate::sync::locked;
use crate::sys::slashed;
use crate::vecs::CollectVec;

/// The name of a run's threads, and where a panic began that may or may not have been a task's.
static IN_DOUBT: Mutex<Vec<(String, String)>> = Mutex::new(Vec::new());

/// Those of this thread.
pub(super) fn take() -> Vec<Panic> {
    let (Some(unclaimed), thread) = (pool_panics(), thread::current()) else {
        return Vec::new();
    };
    let own = locked(&unclaimed.0).extract_if(.., |it| it.0 == thread.id()).collect_vec();
    let mut in_tasks = Vec::new();
    for (_, panic) in own {
        let Some(trail) = &panic.trail else { continue };
        let frames = slashed(trail.to_string().as_ref());
        if frames.contains("tokio::runtime::task::") || frames.contains("runtime/task/harness.rs") {
            in_tasks.push(panic);
        } else if !are_named(&frames) && program_has_tasks() {
            let (pool, place) = (thread.name(), panic.location.as_deref());
            let doubt = (pool.unwrap_or_default().into(), place.unwrap_or_default().into());
            let mut known = locked(&IN_DOUBT);
            if !known.contains(&doubt) {
                known.push(doubt);
            }
        }
    }
    in_tasks
}

/// Where such a panic of this run began, if there was one whose frames did not say who caught it.
pub(crate) fn in_doubt(pool: &str) -> Option<String> {
    locked(&IN_DOUBT).extract_if(.., |it| it.0 == pool).map(|it| it.1).min()
}

/// The hook's own frame is the proof. With no debug info, Microsoft's tools know only some functions and
/// give any frame the name of the nearest, so there it takes the file.
fn are_named(frames: &str) -> bool {
    let is_by_file = cfg!(target_env = "msvc");
    frames.contains(if is_by_file { "call/panic/mod.rs" } else { "oracle_core::call::panic::" })
}

/// Each type of tokio task can panic with this message, which no stripping takes out.
fn program_has_tasks() -> bool {
    static HAS_TASKS: OnceLock<bool> = OnceLock::new();
    *HAS_TASKS.get_or_init(|| {
        // Written as it is, it would be in every program.
        let message = "join-handle polled after completion".replace("join-h", "JoinH");
        let program = env::current_exe().and_then(fs::read);
        program.map_or(true, |bytes| String::from_utf8_lossy(&bytes).contains(&message))
    })
}
