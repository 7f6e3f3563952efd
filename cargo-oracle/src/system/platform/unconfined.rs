//! Here there is no sandbox.

use std::io;
use std::path::PathBuf;
use std::process::Command;

pub fn try_sandbox(_builds: bool) -> io::Result<()> {
    Err(io::Error::other("there is one only for Linux and macOS"))
}

pub fn spawn_confined<T>(
    _: &[PathBuf],
    builds: bool,
    _: &mut Command,
    _: fn(&mut Command) -> io::Result<T>,
) -> io::Result<T> {
    Err(try_sandbox(builds).expect_err("there is none"))
}

pub fn confine_tests(_: &[PathBuf], _: Option<&[(PathBuf, PathBuf)]>) -> io::Result<()> {
    try_sandbox(false)
}

/// Bounds the memory of the tests that this process starts.
pub fn limit_tests() {
    #[cfg(windows)]
    oracle_core::__cli::sys::limit_each_process(2 << 30);
}

#[cfg(unix)]
pub(super) fn processes() -> Vec<u32> {
    Vec::new()
}

#[cfg(unix)]
pub(super) fn children_of(_: u32) -> Vec<u32> {
    Vec::new()
}
