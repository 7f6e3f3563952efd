//! What a thread that has stopped is waiting for. Only Linux says.

use std::fs;
use std::path::{Path, PathBuf};

/// How the system's account of each call starts.
#[cfg(target_os = "linux")]
fn calls() -> [String; 2] {
    #[cfg(target_arch = "x86_64")]
    let pause = format!("{} ", libc::SYS_pause);
    #[cfg(not(target_arch = "x86_64"))]
    let pause = format!("{} 0x0 0x0 0x0 ", libc::SYS_ppoll);
    [pause, format!("{} ", libc::SYS_futex)]
}

#[cfg(not(target_os = "linux"))]
fn calls() -> [String; 2] {
    Default::default()
}

#[derive(PartialEq)]
pub(super) enum Wait {
    /// For a signal, in `pause`.
    Signal,
    Lock,
    /// It is running, or in some other call.
    Neither,
}

/// A thread, as another can look it up.
pub(super) struct KernelTask(Option<PathBuf>);

impl KernelTask {
    pub fn current() -> KernelTask {
        KernelTask(fs::read_link("/proc/thread-self").ok())
    }

    pub fn waits_for(&self) -> Option<Wait> {
        let call = fs::read_to_string(Path::new("/proc").join(self.0.as_ref()?).join("syscall"));
        let (call, [pause, futex]) = (call.ok()?, calls());
        Some(match () {
            () if call.starts_with(&pause) => Wait::Signal,
            () if call.starts_with(&futex) => Wait::Lock,
            () => Wait::Neither,
        })
    }
}

/// The system's name for this thread. One that is given none has that of the thread that started it.
pub(crate) fn inherited_name() -> Option<String> {
    Some(fs::read_to_string("/proc/thread-self/comm").ok()?.trim_end().to_owned())
}
