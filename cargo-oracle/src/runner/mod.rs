//! Finds the suites in test binaries, and runs them.

pub mod discovery;
pub mod harnessless;
pub mod orphaned;
pub mod places;
pub mod questions;
pub mod scratch_copy;
pub mod session;
