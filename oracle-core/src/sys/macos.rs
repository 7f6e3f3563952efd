//! Memory and lists of processes and threads. macOS has no `/proc`, and enforces no `setrlimit` on memory.

#![allow(unsafe_code, reason = "the standard library has none of these calls")]

use std::sync::Once;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;
use std::{mem, process, ptr, slice, thread};

use super::Death;
use super::dying::STRAY;

/// How far a call may go on past the limit while the run learns of it.
const OVERSHOOT: u64 = 2 << 30;

/// The memory that a process has written to, in bytes, also where that is compressed or swapped out.
pub fn footprint(process: u32) -> u64 {
    // SAFETY: zeros are valid for it, and it is the struct that this version asks for.
    unsafe {
        let mut usage: libc::rusage_info_v0 = mem::zeroed();
        let place = ptr::from_mut(&mut usage).cast();
        libc::proc_pid_rusage(process.cast_signed(), libc::RUSAGE_INFO_V0, place);
        usage.ri_phys_footprint
    }
}

/// A thread keeps measuring. Past the limit, the call in hand is taken to have run out of memory.
pub(super) fn limit_memory(bytes: Option<u64>) {
    static LIMIT: AtomicU64 = AtomicU64::new(u64::MAX);
    static WATCH: Once = Once::new();
    LIMIT.store(bytes.unwrap_or(u64::MAX), SeqCst);
    let watch = || {
        loop {
            let (over, full) =
                (footprint(process::id()).saturating_sub(LIMIT.load(SeqCst)), Death::OutOfMemory);
            // A call that has let go of the memory must not get the next one blamed.
            let (from, to) = if over > 0 { (0, full.code()) } else { (full.code(), 0) };
            let _another_death = STRAY.compare_exchange(from, to, SeqCst, SeqCst);
            if over > OVERSHOOT {
                // SAFETY: it takes no pointer, and does not return.
                unsafe { libc::_exit(super::dying::FAILED) }
            }
            thread::sleep(Duration::from_millis(10));
        }
    };
    if bytes.is_some() {
        WATCH.call_once(|| drop(thread::spawn(watch)));
    }
}

unsafe extern "C" {
    static mach_task_self_: libc::mach_port_t;
    fn mach_port_deallocate(
        task: libc::mach_port_t,
        port: libc::mach_port_t,
    ) -> libc::kern_return_t;
}

pub(super) fn this_thread() -> u32 {
    // SAFETY: the thread is running.
    unsafe { libc::pthread_mach_thread_np(libc::pthread_self()) }
}

/// A thread's id is the name of its port.
pub(super) fn thread_ids() -> Option<Vec<u32>> {
    let (mut list, mut count) = (ptr::null_mut(), 0);
    // SAFETY: if the call succeeds, the list has that many ports, and it and they are ours to release.
    unsafe {
        if libc::task_threads(mach_task_self_, &mut list, &mut count) != libc::KERN_SUCCESS {
            return None;
        }
        let ids = slice::from_raw_parts(list, count as usize).to_vec();
        for &port in &ids {
            mach_port_deallocate(mach_task_self_, port);
        }
        libc::vm_deallocate(mach_task_self_, list.addr(), size_of_val(&*ids));
        Some(ids)
    }
}

/// What the CLI needs, which has no unsafe code of its own.
#[cfg(feature = "cli")]
pub mod for_cli {
    use std::ffi::{CStr, CString, OsString, c_char, c_int, c_void};
    use std::os::unix::ffi::OsStringExt;
    use std::os::unix::process::CommandExt;
    use std::process::Command;
    use std::{io, ptr};

    pub use super::footprint;

    /// More than the system allows a user.
    const MAX_PROCESSES: usize = 1 << 15;

    unsafe extern "C" {
        fn sandbox_init(profile: *const c_char, flags: u64, error: *mut *mut c_char) -> c_int;
    }

    fn listed(list: impl FnOnce(*mut c_void, c_int) -> c_int) -> Vec<u32> {
        let mut ids = vec![0_u32; MAX_PROCESSES];
        let count = list(ids.as_mut_ptr().cast(), size_of_val(&*ids) as c_int);
        ids.truncate(count.try_into().unwrap_or(0));
        ids.retain(|&id| id != 0);
        ids
    }

    /// The id of each process.
    pub fn processes() -> Vec<u32> {
        // SAFETY: the list has that many bytes.
        listed(|list, size| unsafe { libc::proc_listallpids(list, size) })
    }

    /// The ids of those that a process has started.
    pub fn children_of(process: u32) -> Vec<u32> {
        // SAFETY: as above.
        listed(|list, size| unsafe { libc::proc_listchildpids(process.cast_signed(), list, size) })
    }

    /// Puts this process, and all that it starts, under a profile of the system's sandbox.
    pub fn enter_sandbox(profile: &str) -> io::Result<()> {
        let (profile, mut error) = (CString::new(profile)?, ptr::null_mut());
        // SAFETY: the profile is a C string, and so is the error if there is one.
        unsafe {
            match sandbox_init(profile.as_ptr(), 0, &mut error) {
                0 => Ok(()),
                _ if error.is_null() => Err(io::Error::last_os_error()),
                _ => Err(io::Error::other(CStr::from_ptr(error).to_string_lossy())),
            }
        }
    }

    /// Has `command` run `words` with just these `variables`, each a `NAME=value`. It keeps its streams
    /// and its folder, which can't be copied to another command.
    pub fn run_instead(
        command: &mut Command,
        words: Vec<OsString>,
        variables: Vec<OsString>,
    ) -> io::Result<()> {
        let in_c = |texts: Vec<OsString>| {
            let texts = texts.into_iter().map(|text| CString::new(text.into_vec()));
            let texts = texts.collect::<Result<Vec<_>, _>>()?;
            let places = texts.iter().map(|text| text.as_ptr().expose_provenance()).chain([0]);
            io::Result::Ok((places.collect::<Vec<usize>>(), texts))
        };
        let lists = [in_c(words)?, in_c(variables)?];
        let exec = move || {
            let [(words, texts), (variables, _)] = &lists;
            // SAFETY: both lists end in a null, and point at strings that this closure owns.
            unsafe {
                libc::execve(texts[0].as_ptr(), words.as_ptr().cast(), variables.as_ptr().cast())
            };
            Err(io::Error::last_os_error())
        };
        // SAFETY: `execve` may be called after a fork, and nothing is allocated.
        unsafe { command.pre_exec(exec) };
        Ok(())
    }
}
