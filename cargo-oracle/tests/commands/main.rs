//! The commands as a user meets them: real cargo, on small crates that depend on oracle-core.

mod project;

mod accepting;
mod artifacts;
mod examples;
mod honesty;
mod outcomes;
mod running;
mod selecting;
#[cfg(target_os = "linux")]
mod stopping;
