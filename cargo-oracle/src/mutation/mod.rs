//! Scores the mutants that `rewrite` has made and `cargo::mutated` has built.
//!
//! A `trace` says what the cases of each suite reach, and the inputs of a `guided` search.
//! In the `trials`, `workers` try each mutant on the
//! cases that reach it, by way of the library's `server::mutants`. `scoring` puts that in the report.

pub mod change;
pub mod guided;
pub mod lasting;
pub mod save;
mod scoring;
mod trace;
mod trials;
mod workers;

pub use trace::{Traced, Tracer};
pub use trials::{Plan, Trials};
