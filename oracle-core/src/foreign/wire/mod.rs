//! Values as the line protocol spells them: JSON, with a tag for each thing that JSON lacks.
//!
//! Saved cases have a spelling of their own, which needs the Rust type to be read. A worker has no
//! such type, so here a value says what it is.

mod datum;
mod losses;
mod parse;
mod read;
#[cfg(test)]
mod suites;
#[cfg(test)]
mod tests;
mod write;

pub(super) use datum::Datum;
pub(crate) use parse::parse;
pub(crate) use read::{Numbers, read};
pub use write::CallRequest;

/// The key that tells `Some(None)` and `Some(())` from `None`.
const SOME: &str = "Some";

/// The deepest nesting of a value, which every worker's stack can hold.
const MAX_DEPTH: usize = 100;
