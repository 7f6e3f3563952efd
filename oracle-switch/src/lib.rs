//! The run-time switch between the mutants that `cargo oracle mutants` builds into a crate.
//!
//! The engine brackets each call of an implementation with [`arm`] and [`disarm`]. Rewritten code
//! calls the functions of [`site`], naming its place with a *probe*: a key that the rewriter derives
//! from the source. A mutant's *switch* is its site's probe plus a variant from 1 to 7. An ordinary test
//! has no engine, and is bracketed as a whole [`process`].
//!
//! It is not for users, and promises no stable API. `cargo oracle` compiles it from [`SOURCES`] and
//! hands it to rustc, so it can have no dependencies of its own. The engine is then built with the
//! CLI's release of this crate, so a change to what the engine uses is one of its protocol.

mod adapter;
mod bracket;
mod fallible;
mod number;
mod primitive;
pub mod process;
mod returns;
pub mod site;
mod trace;
mod twin;

pub use bracket::{Mode, STACK_LIMIT, Spent, arm, disarm, is_state_marked, watch_state};
pub use trace::take_reached;

/// Set on a traced probe when the site's mutants do not apply to the types it was reached with.
pub const INAPPLICABLE: u64 = 1 << 63;

/// Set in the probe of a site on which a constant's value may depend.
pub const CONSTANT: u64 = 1 << 62;

/// The bits of a switch that hold the variant. They are zero in a probe.
pub const VARIANT_MASK: u64 = 0b111;

/// Flipped in the traced probe of a condition that was false.
pub const OTHERWISE: u64 = VARIANT_MASK + 1;

/// The probe and the variant of a site's mutant, counted from 0. Each seven have a probe of their own.
pub const fn nth_mutant(probe: u64, index: u64) -> (u64, u64) {
    // The bits below these choose the site's bit in the mask of those that are watched.
    (probe ^ ((index / VARIANT_MASK) << 9), index % VARIANT_MASK + 1)
}

/// This crate's files, by name, with the root first.
pub const SOURCES: [(&str, &str); 11] = [
    ("lib.rs", include_str!("lib.rs")),
    ("adapter.rs", include_str!("adapter.rs")),
    ("bracket.rs", include_str!("bracket.rs")),
    ("fallible.rs", include_str!("fallible.rs")),
    ("number.rs", include_str!("number.rs")),
    ("primitive.rs", include_str!("primitive.rs")),
    ("process.rs", include_str!("process.rs")),
    ("returns.rs", include_str!("returns.rs")),
    ("site.rs", include_str!("site.rs")),
    ("trace.rs", include_str!("trace.rs")),
    ("twin.rs", include_str!("twin.rs")),
];
