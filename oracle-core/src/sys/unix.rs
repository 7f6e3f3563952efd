//! Signals, `atexit` and resource limits.
//!
//! A handler only stores a number, wakes the watchdog and sleeps. The report is made by threads that
//! are in good health.

#![allow(unsafe_code, reason = "the standard library has none of these calls")]

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd, FromRawFd};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;
use std::{mem, process, ptr, thread};

use super::{Death, KernelTask, ThreadStatus};

const SIGNALS: [c_int; 5] =
    [libc::SIGABRT, libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE];

/// How long a dying thread waits for a run to take an interest, and then for its report.
const TENTHS_TO_CLAIM: u32 = 20;
const TENTHS_TO_REPORT: u32 = 1800;

/// C's `exit` takes a hook off its list before it runs it, so each thread that calls it at the same
/// moment needs one of its own. Without, the second would end the process with its own status.
const EXIT_HOOKS: usize = 16;

/// The status of a failed test.
const FAILED: c_int = 101;

struct Installed {
    process: u32,
    previous: [libc::sigaction; SIGNALS.len()],
}

static INSTALLED: OnceLock<Installed> = OnceLock::new();
static WATCHERS: AtomicUsize = AtomicUsize::new(0);
static DYING: AtomicBool = AtomicBool::new(false);
static EXITING: AtomicBool = AtomicBool::new(false);
static CLAIMED: AtomicBool = AtomicBool::new(false);
static ABANDONED: AtomicUsize = AtomicUsize::new(0);
static STRAY: AtomicI32 = AtomicI32::new(0);

thread_local! {
    // Without destructors, so that a handler may read them.
    static STATUS: Cell<*const ThreadStatus> = const { Cell::new(ptr::null()) };
    static STACK_END: Cell<usize> = const { Cell::new(0) };
    static IS_REPORTER: Cell<bool> = const { Cell::new(false) };
}

/// While there is one, a death of the process is held up. At other times it takes its usual course.
pub(crate) struct DeathHandlers(());

impl DeathHandlers {
    pub fn begin() -> DeathHandlers {
        INSTALLED.get_or_init(install);
        WATCHERS.fetch_add(1, SeqCst);
        DeathHandlers(())
    }
}

impl Drop for DeathHandlers {
    fn drop(&mut self) {
        WATCHERS.fetch_sub(1, SeqCst);
    }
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

/// Runs a job near the top of a stack of `stack_size`. If the thread dies, it tells `status`.
pub(crate) fn on_this_thread<T>(
    status: &ThreadStatus,
    stack_size: usize,
    run: impl FnOnce() -> T,
) -> T {
    struct Forget;
    impl Drop for Forget {
        fn drop(&mut self) {
            STATUS.set(ptr::null());
        }
    }
    let forget = Forget;
    STACK_END.set(ptr::from_ref(&status).addr().saturating_sub(stack_size));
    STATUS.set(status);
    status.task.get_or_init(KernelTask::current);
    let result = run();
    drop(forget);
    result
}

/// Whether a thread is being held up in `exit`.
pub(super) fn is_exiting() -> bool {
    EXITING.load(SeqCst)
}

/// The death of a thread that is no worker, if no run has claimed it.
pub(crate) fn stray_death() -> Option<Death> {
    Death::from_code(STRAY.load(SeqCst))
}

/// Says that a death will be reported, after which the caller ends the process.
pub(crate) fn claim_death() {
    STRAY.store(0, SeqCst);
    CLAIMED.store(true, SeqCst);
    IS_REPORTER.set(true);
}

/// Takes back a claim: the worker that is dying sleeps for ever, and the process goes on.
pub(crate) fn abandon_dying_thread() {
    DYING.store(false, SeqCst);
    CLAIMED.store(false, SeqCst);
    IS_REPORTER.set(false);
    ABANDONED.fetch_add(1, SeqCst);
}

/// A stretch of this thread's stack, far below what is in use. It shows whether a call came so deep.
pub(crate) struct StackMark(usize);

impl StackMark {
    const BLANK: &[u8] = &[0; 32 << 10];

    /// For a worker, whose stack must be well over `depth` bytes long.
    pub fn at(depth: usize) -> StackMark {
        let mark = StackMark(ptr::from_ref(&depth).expose_provenance() - depth - Self::BLANK.len());
        // SAFETY: the bytes are in this thread's stack, and in no frame.
        unsafe { mark.start().write_bytes(0, Self::BLANK.len()) };
        mark
    }

    /// To be asked on the same thread.
    pub fn is_passed(&self) -> bool {
        // SAFETY: as above.
        unsafe { std::slice::from_raw_parts(self.start(), Self::BLANK.len()) != Self::BLANK }
    }

    fn start(&self) -> *mut u8 {
        std::hint::black_box(ptr::with_exposed_provenance_mut(self.0))
    }
}

/// False in a process that users' code has forked.
fn is_watched() -> bool {
    let is_ours = INSTALLED.get().is_some_and(|installed| installed.process == process::id());
    is_ours && (WATCHERS.load(SeqCst) > 0 || DYING.load(SeqCst))
}

fn await_report(death: Death) {
    // With no memory left it may die too, and then there is no report to wait for.
    if IS_REPORTER.get() {
        return;
    }
    let abandoned = ABANDONED.load(SeqCst);
    DYING.store(true, SeqCst);
    // SAFETY: `on_this_thread` borrows the status for as long as the pointer is set.
    match unsafe { STATUS.get().as_ref() } {
        Some(status) => status.report(death),
        None => STRAY.store(death.code(), SeqCst),
    }
    let mut tenths = 0;
    while tenths < if CLAIMED.load(SeqCst) { TENTHS_TO_REPORT } else { TENTHS_TO_CLAIM } {
        thread::sleep(Duration::from_millis(100));
        tenths = if ABANDONED.load(SeqCst) == abandoned { tenths + 1 } else { 0 };
    }
}

extern "C" fn on_exit() {
    if is_watched() {
        // SAFETY: it takes a function with this signature, and may be called during `exit`.
        unsafe { libc::atexit(on_exit) };
        EXITING.store(true, SeqCst);
        await_report(Death::Exit);
        // Whatever status was asked for, a suite did not finish.
        end_with("oracle: the process was told to exit while a suite was running\n");
    }
}

extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // The allocator's failure is still in `errno` when the standard library aborts over it.
    let lacks_memory = io::Error::last_os_error().raw_os_error() == Some(libc::ENOMEM);
    // SAFETY: with `SA_SIGINFO`, `info` is valid.
    let address = unsafe { (*info).si_addr() }.addr();
    let is_worker = !STATUS.get().is_null();
    let stack_end = if is_worker { Some(STACK_END.get()) } else { stack_pointer(context) };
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

pub(crate) fn lead_own_group(command: &mut process::Command) {
    std::os::unix::process::CommandExt::process_group(command, 0);
}

/// Kills the group that a process leads, if it leads one.
pub(crate) fn kill_group(leader: u32) {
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
