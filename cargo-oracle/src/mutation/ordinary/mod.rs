//! Mutants against the tests that are no suites: unit tests, integration tests and doctests.
//!
//! The `inventory` lists them, and the `baseline` runs each alone to see what it reaches. In the
//! `trial` each mutant gets the tests that reach it. Every run is a process that a `worker` starts,
//! with the mutant named in a variable. A mutant that no switch can reach is built `apart`.

mod apart;
mod baseline;
mod inventory;
mod protocol;
mod serve;
mod trial;
mod worker;

pub use apart::BuildsApart;
pub use baseline::Baseline;
pub use inventory::Inventory;
pub use serve::intercept;
pub use trial::{NOT_TRIED, Tested, Trial};
pub use worker::Workers;
