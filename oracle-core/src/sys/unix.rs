//! Signals, `atexit`, resource limits and process groups.

#![allow(unsafe_code, reason = "the standard library has none of these calls")]

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd, FromRawFd};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::{mem, process, ptr};

use super::Death;
use super::dying::{self, FAILED, TOLD_TO_EXIT, await_report};

const SIGNALS: [c_int; 5] =
    [libc::SIGABRT, libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE];

/// C's `exit` takes a hook off its list before it runs it, so each thread that calls it at the same
/// moment needs one of its own. Without, the second would end the process with its own status.
const EXIT_HOOKS: usize = 16;

struct Installed {
    process: u32,
    previous: [libc::sigaction; SIGNALS.len()],
}

static INSTALLED: OnceLock<Installed> = OnceLock::new();
static EXITING: AtomicBool = AtomicBool::new(false);

/// A handler sees each abort.
pub(crate) const ABORTS_UNSEEN: bool = false;

pub(super) fn install_handlers() {
    INSTALLED.get_or_init(install);
}

fn install() -> Installed {
    // SAFETY: a zeroed `sigaction` is valid, and both handlers have the signatures asked for.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = on_signal as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        let previous = SIGNALS.map(|signal| {
            let mut previous = mem::zeroed();
            libc::sigaction(signal, &action, &mut previous);
            previous
        });
        (0..EXIT_HOOKS).for_each(|_| _ = libc::atexit(on_exit));
        Installed { process: process::id(), previous }
    }
}

/// Whether a thread is being held up in `exit`.
pub(super) fn is_exiting() -> bool {
    EXITING.load(SeqCst)
}

/// False in a process that users' code has forked.
fn is_watched() -> bool {
    let is_ours = INSTALLED.get().is_some_and(|installed| installed.process == process::id());
    is_ours && dying::is_watched()
}

extern "C" fn on_exit() {
    if is_watched() {
        // SAFETY: it takes a function with this signature, and may be called during `exit`.
        unsafe { libc::atexit(on_exit) };
        EXITING.store(true, SeqCst);
        await_report(Death::Exit);
        // Whatever status was asked for, a suite did not finish.
        end_with(TOLD_TO_EXIT);
    }
}

extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // The allocator's failure is still in `errno` when the standard library aborts over it.
    let lacks_memory = io::Error::last_os_error().raw_os_error() == Some(libc::ENOMEM);
    // SAFETY: with `SA_SIGINFO`, `info` is valid.
    let address = unsafe { (*info).si_addr() }.addr();
    let is_worker = dying::stack_end().is_some();
    let stack_end = dying::stack_end().or_else(|| stack_pointer(context));
    // The standard library's own report of an overflow takes a lock that other threads need.
    let is_overflow = matches!(signal, libc::SIGSEGV | libc::SIGBUS)
        && is_watched()
        && stack_end
            .is_some_and(|end| address.abs_diff(end) < if is_worker { 1 << 20 } else { 1 << 16 });
    // A virtual machine under test may handle its own faults.
    if !is_overflow && is_handled_by_previous(signal, info, context) {
        return;
    }
    if is_watched() {
        await_report(match signal {
            _ if is_overflow => Death::StackOverflow,
            libc::SIGABRT if lacks_memory => Death::OutOfMemory,
            _ => Death::Signal(signal),
        });
    }
    // SAFETY: neither call takes a pointer. The signal is delivered when this handler returns.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

/// That of the interrupted code.
#[allow(unused_variables, unreachable_code, reason = "it is known on some platforms only")]
fn stack_pointer(context: *mut c_void) -> Option<usize> {
    // SAFETY: with `SA_SIGINFO`, a handler's third argument is a valid `ucontext_t`.
    let context = unsafe { &*context.cast::<libc::ucontext_t>() };
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    return Some(context.uc_mcontext.gregs[libc::REG_RSP as usize] as usize);
    #[cfg(all(target_os = "linux", target_arch = "aarch64"))]
    return Some(context.uc_mcontext.sp as usize);
    // SAFETY: the context points at the registers.
    #[cfg(all(target_os = "macos", target_arch = "aarch64"))]
    return Some(unsafe { (*context.uc_mcontext).__ss.__sp } as usize);
    None
}

/// A handler that can't mend a fault puts back the default, as the standard library's does.
fn is_handled_by_previous(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) -> bool {
    let place = SIGNALS.iter().position(|&known| known == signal);
    let Some(previous) = INSTALLED.get().zip(place).map(|(all, place)| &all.previous[place]) else {
        return false;
    };
    let handler = previous.sa_sigaction;
    if handler == libc::SIG_DFL || handler == libc::SIG_IGN {
        return false;
    }
    type WithInfo = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
    // SAFETY: the flag says which of the two signatures the handler has.
    unsafe {
        if previous.sa_flags & libc::SA_SIGINFO == 0 {
            mem::transmute::<usize, extern "C" fn(c_int)>(handler)(signal);
        } else {
            mem::transmute::<usize, WithInfo>(handler)(signal, info, context);
        }
        let mut now: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut now);
        signal != libc::SIGABRT && now.sa_sigaction != libc::SIG_DFL
    }
}

pub(super) fn describe_signal(signal: i32) -> String {
    match signal {
        libc::SIGABRT => "aborted".to_owned(),
        libc::SIGSEGV | libc::SIGBUS => "accessed invalid memory".to_owned(),
        libc::SIGILL => "ran an illegal instruction".to_owned(),
        _ => format!("ended the process with signal {signal}"),
    }
}

/// Ends the process, even if one of its threads is held up half-way through doing so.
pub(crate) fn exit(code: i32) -> ! {
    if is_watched() {
        // SAFETY: it takes no pointer, and does not return.
        unsafe { libc::_exit(code) }
    }
    process::exit(code)
}

/// Prints past libtest's capture, and past any lock that a dying thread holds, and fails.
pub(crate) fn end_with(last_words: &str) -> ! {
    // SAFETY: standard error is open, and this handle never closes it.
    let mut stderr = mem::ManuallyDrop::new(unsafe { File::from_raw_fd(libc::STDERR_FILENO) });
    let _nowhere_else = stderr.write_all(last_words.as_bytes());
    exit(FAILED)
}

/// Caps writable memory, of which stacks are part, and turns core dumps off. `None` lifts the cap.
pub(crate) fn limit_memory(bytes: Option<u64>) {
    #[cfg(target_os = "macos")]
    super::macos::limit_memory(bytes);
    static INHERITED: OnceLock<libc::rlimit> = OnceLock::new();
    // SAFETY: a zeroed `rlimit` is valid, and each pointer is to one.
    unsafe {
        let mut limit = *INHERITED.get_or_init(|| {
            let mut limit = mem::zeroed();
            libc::setrlimit(libc::RLIMIT_CORE, &limit);
            libc::getrlimit(libc::RLIMIT_DATA, &mut limit);
            limit
        });
        limit.rlim_cur = bytes.map_or(limit.rlim_cur, |bytes| limit.rlim_max.min(bytes as _));
        libc::setrlimit(libc::RLIMIT_DATA, &limit);
    }
}

/// Whether an allocation fails at some limit, as under `ulimit -v`.
pub(crate) fn is_memory_limited() -> bool {
    [libc::RLIMIT_AS, libc::RLIMIT_DATA].into_iter().any(|resource| {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the pointer is to an `rlimit`.
        let is_known = unsafe { libc::getrlimit(resource, &mut limit) } == 0;
        is_known && limit.rlim_cur != libc::RLIM_INFINITY
    })
}

/// The most resident memory that the process has had, in bytes.
#[cfg(feature = "switch")]
pub(crate) fn peak_memory() -> u64 {
    // SAFETY: a zeroed `rusage` is valid, and the pointer is to one.
    let usage = unsafe {
        let mut usage: libc::rusage = mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    usage.ru_maxrss as u64 * if cfg!(target_vendor = "apple") { 1 } else { 1024 }
}

pub(crate) fn parent_id() -> Option<u32> {
    Some(std::os::unix::process::parent_id())
}

/// Starts a process that [`kill_group`] can end with all that it starts.
pub fn spawn_leader(command: &mut process::Command) -> io::Result<process::Child> {
    std::os::unix::process::CommandExt::process_group(command, 0).spawn()
}

/// The signal that ended a process, if one did.
#[inline]
pub fn signal_of(status: process::ExitStatus) -> Option<i32> {
    std::os::unix::process::ExitStatusExt::signal(&status)
}

/// Kills the group that a process leads, if it leads one.
pub fn kill_group(leader: u32) {
    // SAFETY: it takes no pointer.
    unsafe { libc::killpg(leader as libc::pid_t, libc::SIGKILL) };
}

/// Takes standard input and output. Users' code then reads nothing, and prints to standard error.
pub(crate) fn take_stdio() -> io::Result<(Box<dyn Read + Send>, Box<dyn Write + Send>)> {
    let input = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let nothing = File::open("/dev/null")?;
    // SAFETY: all four descriptors are open, and the standard ones stay so.
    unsafe {
        libc::dup2(nothing.as_raw_fd(), libc::STDIN_FILENO);
        libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO);
    }
    Ok((Box::new(input), Box::new(output)))
}
