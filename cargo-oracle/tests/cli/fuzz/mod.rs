//! `cargo oracle fuzz`. The campaigns use the real cargo-fuzz.

mod artifacts;
#[cfg(target_os = "linux")]
mod finding;
#[cfg(target_os = "linux")]
mod honesty;
#[cfg(target_os = "linux")]
mod sharing;
