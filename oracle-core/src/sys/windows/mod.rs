//! Exceptions, handles and jobs.
//!
//! No handler sees an abort here, and `exit` ends every other thread before it runs a hook. So only
//! another process can tell which input did either.

#![allow(unsafe_code, reason = "the standard library has none of these calls")]

pub(super) mod job;
pub(super) mod threads;
pub(super) mod trail;

use std::ffi::c_void;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::windows::io::{AsRawHandle, FromRawHandle, IntoRawHandle};
use std::process::{self, ExitStatus};
use std::sync::OnceLock;
use std::{mem, ptr};

use windows_sys::Wdk::System::Threading::{NtQueryInformationProcess, ProcessBasicInformation};
use windows_sys::Win32::Foundation::{
    EXCEPTION_ACCESS_VIOLATION, EXCEPTION_ILLEGAL_INSTRUCTION, EXCEPTION_INT_DIVIDE_BY_ZERO,
    EXCEPTION_INT_OVERFLOW, EXCEPTION_STACK_OVERFLOW, HANDLE_FLAG_INHERIT, SetHandleInformation,
};
use windows_sys::Win32::System::Console::{STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle};
use windows_sys::Win32::System::Diagnostics::Debug::{
    AddVectoredExceptionHandler, EXCEPTION_CONTINUE_SEARCH, EXCEPTION_POINTERS,
    LPTOP_LEVEL_EXCEPTION_FILTER, SetUnhandledExceptionFilter,
};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, PROCESS_BASIC_INFORMATION, TerminateProcess,
};

use super::Death;
use super::dying::{FAILED, TOLD_TO_EXIT, await_report, is_watched};
pub(crate) use job::limit_memory;
#[cfg(feature = "switch")]
pub(crate) use job::peak_memory;
pub use job::{kill_group, spawn_leader};

pub(crate) const ABORTS_UNSEEN: bool = true;

/// The numbers that Unix gives them, so that a finding is the same on both.
const SIGILL: i32 = 4;
const SIGABRT: i32 = 6;
const SIGFPE: i32 = 8;
const SIGSEGV: i32 = 11;

static PREVIOUS: OnceLock<LPTOP_LEVEL_EXCEPTION_FILTER> = OnceLock::new();

/// The loader calls those in this section as a thread or the process ends.
#[used]
#[unsafe(link_section = ".CRT$XLB")]
static ON_EXIT: extern "system" fn(*mut c_void, u32, *mut c_void) = on_exit;

pub(super) fn install_handlers() {
    // SAFETY: each has the signature asked for. Reading the hook keeps the linker from dropping it.
    PREVIOUS.get_or_init(|| unsafe {
        ptr::from_ref(&ON_EXIT).read_volatile();
        AddVectoredExceptionHandler(1, Some(on_exception));
        SetUnhandledExceptionFilter(Some(on_unhandled))
    });
}

extern "system" fn on_exit(_: *mut c_void, reason: u32, _: *mut c_void) {
    const PROCESS_DETACH: u32 = 0;
    // Whatever status was asked for, a suite did not finish.
    if reason == PROCESS_DETACH && is_watched() {
        end_with(TOLD_TO_EXIT);
    }
}

/// It comes before the standard library's report of an overflow, which takes a lock.
unsafe extern "system" fn on_exception(exception: *mut EXCEPTION_POINTERS) -> i32 {
    // SAFETY: Windows passes valid pointers.
    let code = unsafe { (*(*exception).ExceptionRecord).ExceptionCode };
    if code == EXCEPTION_STACK_OVERFLOW && is_watched() {
        await_report(Death::StackOverflow);
    }
    EXCEPTION_CONTINUE_SEARCH
}

/// A virtual machine under test has had its chance to handle a fault of its own.
unsafe extern "system" fn on_unhandled(exception: *const EXCEPTION_POINTERS) -> i32 {
    // SAFETY: Windows passes valid pointers, as the earlier filter expects.
    unsafe {
        let previous = PREVIOUS.get().copied().flatten();
        let answer = previous.map_or(EXCEPTION_CONTINUE_SEARCH, |previous| previous(exception));
        let code = (*(*exception).ExceptionRecord).ExceptionCode;
        if answer >= 0 && code != EXCEPTION_STACK_OVERFLOW && is_watched() {
            await_report(Death::Signal(signal_for(code)));
        }
        answer
    }
}

fn signal_for(exception: i32) -> i32 {
    match exception {
        EXCEPTION_ACCESS_VIOLATION | EXCEPTION_STACK_OVERFLOW => SIGSEGV,
        EXCEPTION_ILLEGAL_INSTRUCTION => SIGILL,
        EXCEPTION_INT_DIVIDE_BY_ZERO | EXCEPTION_INT_OVERFLOW => SIGFPE,
        _ => SIGABRT,
    }
}

/// The signal that stands for the exception that ended a process, if one did.
pub fn signal_of(status: ExitStatus) -> Option<i32> {
    status.code().filter(|code| code.cast_unsigned() >> 28 == 0xC).map(signal_for)
}

pub(super) fn describe_signal(signal: i32) -> String {
    match signal {
        SIGSEGV => "accessed invalid memory",
        SIGILL => "ran an illegal instruction",
        SIGFPE => "had an arithmetic fault",
        _ => "aborted",
    }
    .to_owned()
}

pub(super) fn is_exiting() -> bool {
    false
}

/// Ends the process, even if one of its threads is held up half-way through doing so.
pub(crate) fn exit(code: i32) -> ! {
    if is_watched() {
        // SAFETY: it takes no pointer, and does not return.
        unsafe { TerminateProcess(GetCurrentProcess(), code.cast_unsigned()) };
    }
    process::exit(code)
}

/// Prints past libtest's capture, and past any lock that a dying thread holds, and fails.
pub(crate) fn end_with(last_words: &str) -> ! {
    say(last_words);
    exit(FAILED)
}

fn say(text: &str) {
    // SAFETY: this file never closes the handle. Without one, the write fails.
    let stderr = unsafe { File::from_raw_handle(io::stderr().as_raw_handle()) };
    let _nowhere_else = mem::ManuallyDrop::new(stderr).write_all(text.as_bytes());
}

pub(crate) fn is_memory_limited() -> bool {
    false
}

/// It stays the same when the parent ends, but then the parent's job ends this process.
pub(crate) fn parent_id() -> Option<u32> {
    let mut facts = PROCESS_BASIC_INFORMATION::default();
    let (place, size) = (ptr::from_mut(&mut facts).cast(), size_of_val(&facts) as u32);
    // SAFETY: the place has the type and the size that this class asks for.
    let status = unsafe {
        let class = ProcessBasicInformation;
        NtQueryInformationProcess(GetCurrentProcess(), class, place, size, ptr::null_mut())
    };
    (status == 0).then_some(facts.InheritedFromUniqueProcessId as u32)
}

/// Takes standard input and output. Users' code then reads nothing, and prints to standard error.
pub(crate) fn take_stdio() -> io::Result<(Box<dyn Read + Send>, Box<dyn Write + Send>)> {
    let (pipes, nothing) =
        ([io::stdin().as_raw_handle(), io::stdout().as_raw_handle()], File::open("NUL")?);
    // SAFETY: all four handles are open, and no stream keeps the two that the files take.
    let [input, output] = unsafe {
        SetStdHandle(STD_INPUT_HANDLE, nothing.into_raw_handle());
        SetStdHandle(STD_OUTPUT_HANDLE, io::stderr().as_raw_handle());
        pipes.map(|pipe| {
            // Otherwise each child would hold it open too.
            SetHandleInformation(pipe, HANDLE_FLAG_INHERIT, 0);
            File::from_raw_handle(pipe)
        })
    };
    Ok((Box::new(input), Box::new(output)))
}
