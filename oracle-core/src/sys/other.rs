//! Here a dying process leaves no word, so only an isolated run can tell which input killed it.

use std::io::{self, Read, Write};

use super::{Death, ThreadStatus};

pub(crate) struct DeathHandlers;

impl DeathHandlers {
    pub fn begin() -> DeathHandlers {
        DeathHandlers
    }
}

pub(crate) fn on_this_thread<T>(
    _: &ThreadStatus,
    _stack_size: usize,
    run: impl FnOnce() -> T,
) -> T {
    run()
}

pub(super) fn is_exiting() -> bool {
    false
}

pub(crate) fn stray_death() -> Option<Death> {
    None
}

pub(crate) fn claim_death() {}

pub(crate) fn abandon_dying_thread() {}

/// A place in this thread's stack, far below what is in use. It shows whether a call came so deep.
pub(crate) struct StackMark(#[cfg_attr(not(windows), allow(dead_code))] usize);

impl StackMark {
    pub fn at(depth: usize) -> StackMark {
        StackMark(std::ptr::from_ref(&depth).addr().saturating_sub(depth))
    }

    /// Windows commits the pages of a stack as they are first used.
    #[cfg(windows)]
    #[allow(unsafe_code, reason = "the standard library has no such call")]
    pub fn is_passed(&self) -> bool {
        #[repr(C)]
        #[derive(Default)]
        struct Region {
            bases: [usize; 2],
            first_protection: usize,
            size: usize,
            state: u32,
            rest: [u32; 2],
        }
        #[link(name = "kernel32")]
        unsafe extern "system" {
            fn VirtualQuery(address: usize, region: *mut Region, length: usize) -> usize;
        }
        const COMMITTED: u32 = 0x1000;
        let mut region = Region::default();
        // SAFETY: `Region` is laid out as `MEMORY_BASIC_INFORMATION`, and the address is not read.
        unsafe { VirtualQuery(self.0, &mut region, size_of::<Region>()) };
        region.state == COMMITTED
    }

    #[cfg(not(windows))]
    pub fn is_passed(&self) -> bool {
        false
    }
}

pub(super) fn describe_signal(signal: i32) -> String {
    format!("ended the process with signal {signal}")
}

pub(crate) fn exit(code: i32) -> ! {
    std::process::exit(code)
}

pub(crate) fn end_with(last_words: &str) -> ! {
    let _nowhere_else = io::stderr().write_all(last_words.as_bytes());
    exit(101)
}

pub(crate) fn limit_memory(_: Option<u64>) {}

pub(crate) fn is_memory_limited() -> bool {
    false
}

#[cfg(feature = "switch")]
pub(crate) fn peak_memory() -> u64 {
    0
}

pub(crate) fn parent_id() -> Option<u32> {
    None
}

pub(crate) fn lead_own_group(_: &mut std::process::Command) {}

pub(crate) fn kill_group(_: u32) {}

pub(crate) fn take_stdio() -> io::Result<(Box<dyn Read + Send>, Box<dyn Write + Send>)> {
    Ok((Box::new(io::stdin()), Box::new(io::stdout())))
}
