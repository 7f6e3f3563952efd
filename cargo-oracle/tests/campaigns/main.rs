//! `cargo oracle fuzz` as a user meets it, with the real cargo-fuzz.

#![cfg(target_os = "linux")]

#[allow(dead_code, reason = "shared with the tests of the other commands")]
#[path = "../commands/project.rs"]
mod project;

mod finding;
mod honesty;
