//! A system that is neither Unix nor Windows. A dying process leaves no word, and nothing is bounded.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus};

pub(crate) const ABORTS_UNSEEN: bool = false;

pub(super) fn install_handlers() {}

pub(super) fn is_exiting() -> bool {
    false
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

pub fn spawn_leader(command: &mut Command) -> io::Result<Child> {
    command.spawn()
}

pub fn signal_of(_: ExitStatus) -> Option<i32> {
    None
}

pub fn kill_group(_: u32) {}

pub(crate) fn take_stdio() -> io::Result<(Box<dyn Read + Send>, Box<dyn Write + Send>)> {
    Ok((Box::new(io::stdin()), Box::new(io::stdout())))
}
