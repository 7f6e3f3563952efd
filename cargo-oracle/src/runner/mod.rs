//! Finds the suites in test binaries, and runs them.

pub mod discovery;
mod guidance;
pub mod harnessless;
mod lines;
pub mod orphaned;
pub mod places;
pub mod questions;
mod reach;
pub mod scratch_copy;
pub mod session;
mod stuck;
