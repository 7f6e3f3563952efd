//! What differs between operating systems: noticing that the process is about to die, limiting its
//! memory, and keeping a pipe to the parent apart from what users' code prints.

pub(crate) mod coverage;
mod dying;
#[cfg(feature = "fuzz")]
pub(crate) mod fuzzing;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(all(unix, feature = "cli"))]
mod session;
mod stack;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
#[cfg_attr(not(any(unix, windows)), path = "other.rs")]
mod system;
mod task;
#[cfg_attr(not(target_os = "linux"), path = "listed_threads.rs")]
mod threads;
/// Elsewhere a dying thread can speak for itself.
#[cfg(not(windows))]
mod trail {
    use std::process::{Child, ExitStatus, Stdio};

    pub(crate) enum Trail {}

    impl Trail {
        pub fn leave() {}

        pub fn step(_: u64) {}

        pub fn stream() -> Stdio {
            Stdio::null()
        }

        pub fn follow(_: &mut Child) -> Option<Trail> {
            None
        }

        pub fn end(self, _: ExitStatus) -> Option<(u64, super::Death)> {
            match self {}
        }
    }
}
pub(crate) mod worker;

/// What the CLI needs, which has no unsafe code of its own.
#[cfg(feature = "cli")]
pub mod for_cli {
    #[cfg(target_os = "macos")]
    pub use super::macos::for_cli::*;
    #[cfg(unix)]
    pub use super::session::{lead_own_session, session_of};
    pub use super::slashed;
    #[cfg(windows)]
    pub use super::system::job::limit_each_process;
    pub use super::system::{kill_group, signal_of, spawn_leader};
}

use std::path::{MAIN_SEPARATOR, Path};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::thread::{self, Thread};

pub(crate) use dying::{
    DeathHandlers, abandon_dying_thread, claim_death, on_this_thread, stray_death,
};
pub(crate) use stack::StackMark;
#[cfg(feature = "switch")]
pub(crate) use system::peak_memory;
#[cfg(windows)]
use system::trail;
pub(crate) use system::{
    ABORTS_UNSEEN, end_with, exit, is_memory_limited, kill_group, limit_memory, parent_id,
    signal_of, spawn_leader, take_stdio,
};
pub(crate) use task::inherited_name;
use task::{KernelTask, Wait};
pub(crate) use threads::{
    OtherThread, THREADS_ARE_OPAQUE, claim_this_thread, mark_this_thread, threads,
};
pub(crate) use trail::Trail;

/// A path as reports and saved files have it on every system.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// A line for the user's shell that runs `cargo`, a command of cargo's, with a variable set. The shells
/// of Windows each have a way of their own, after which the variable would stay set.
pub(crate) fn with_variable(name: &str, value: &str, cargo: &str) -> String {
    match cargo.strip_prefix("cargo ").filter(|_| cfg!(windows)) {
        Some(rest) => format!("cargo --config \"env.{name}='{value}'\" {rest}"),
        None => format!("{name}={value} {cargo}"),
    }
}

/// How a call ended without returning or unwinding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, crate::json::Json)]
pub(crate) enum Death {
    Hang,
    StackOverflow,
    OutOfMemory,
    Exit,
    /// The process went without a word, as when the kernel kills it.
    Silent,
    /// AddressSanitizer stopped it.
    MemoryError,
    /// UBSan did.
    Undefined,
    Signal(i32),
}

const NAMED: [Death; 7] = [
    Death::Hang,
    Death::StackOverflow,
    Death::OutOfMemory,
    Death::Exit,
    Death::Silent,
    Death::MemoryError,
    Death::Undefined,
];

impl Death {
    /// Never 0.
    pub fn code(self) -> i32 {
        match self {
            Death::Signal(signal) => signal,
            named => -1 - NAMED.iter().position(|&known| known == named).unwrap_or(0) as i32,
        }
    }

    pub fn from_code(code: i32) -> Option<Death> {
        match code {
            0 => None,
            1.. => Some(Death::Signal(code)),
            _ => NAMED.get((-1 - code) as usize).copied(),
        }
    }

    /// Whether it comes of running out of time or of room.
    pub fn is_exhaustion(self) -> bool {
        matches!(self, Death::Hang | Death::StackOverflow | Death::OutOfMemory)
    }

    /// As it is stored.
    pub fn id(self) -> String {
        match self {
            Death::Hang => "Hang".into(),
            Death::StackOverflow => "StackOverflow".into(),
            Death::OutOfMemory => "OutOfMemory".into(),
            Death::Exit => "Exit".into(),
            Death::Silent => "Silent".into(),
            Death::MemoryError => "MemoryError".into(),
            Death::Undefined => "Undefined".into(),
            Death::Signal(signal) => format!("Signal({signal})"),
        }
    }

    /// What the code did, as the rest of a sentence.
    pub fn describe(self) -> String {
        match self {
            Death::Hang => "did not return".to_owned(),
            Death::StackOverflow => "overflowed its stack".to_owned(),
            Death::OutOfMemory => "ran out of memory".to_owned(),
            Death::Exit => "called `exit`".to_owned(),
            Death::Silent => "ended the process".to_owned(),
            Death::MemoryError => "made a memory error".to_owned(),
            Death::Undefined => "had undefined behaviour".to_owned(),
            Death::Signal(signal) => system::describe_signal(signal),
        }
    }
}

impl DeathHandlers {
    pub fn begin() -> DeathHandlers {
        system::install_handlers();
        DeathHandlers::new()
    }
}

/// Where a worker's thread leaves word that it is dying. It then waits, so that its input can be
/// reported first.
pub(crate) struct ThreadStatus {
    death: AtomicI32,
    task: OnceLock<KernelTask>,
    watchdog: Thread,
}

impl ThreadStatus {
    /// Watched by the calling thread.
    pub fn new() -> ThreadStatus {
        ThreadStatus {
            death: AtomicI32::new(0),
            task: OnceLock::new(),
            watchdog: thread::current(),
        }
    }

    pub fn death(&self) -> Option<Death> {
        // The standard library lets one thread through to the hook, and has any other `pause`.
        let exits_too = || system::is_exiting() && self.waits_for() == Some(Wait::Signal);
        Death::from_code(self.death.load(SeqCst)).or_else(|| exits_too().then_some(Death::Exit))
    }

    /// False only if the thread is seen to be doing something else.
    pub fn may_wait_for_a_lock(&self) -> bool {
        self.waits_for() != Some(Wait::Neither)
    }

    fn waits_for(&self) -> Option<Wait> {
        self.task.get()?.waits_for()
    }

    fn report(&self, death: Death) {
        self.death.store(death.code(), SeqCst);
        self.watchdog.unpark();
    }
}
