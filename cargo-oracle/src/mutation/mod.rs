//! Scores the mutants that `rewrite` has made and `cargo::mutated` has built.
//!
//! A `trace` says what the cases of each suite reach, and the inputs of a `guided` search.
//! In the `trials`, `workers` try each mutant on the
//! cases that reach it, by way of the library's `server::mutants`. Those that no suite catches go on
//! to the `ordinary` tests. `scoring` puts all that in the report.

pub mod change;
pub mod guided;
pub mod lasting;
pub mod ordinary;
pub mod save;
mod scoring;
mod trace;
mod trials;
mod workers;

pub use trace::{Traced, Tracer};
pub use trials::{Plan, Trials, apart_in};
