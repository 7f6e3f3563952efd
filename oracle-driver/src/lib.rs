//! Runs the calls that `cargo oracle diff` makes on one version of a library.
//!
//! The CLI writes a harness with one function for each call, and links it with this crate. The
//! harness reads a batch of programs on its standard input, and writes what each call gave.
//!
//! It is not for users, and promises no stable API.

mod context;
mod coverage;
mod memory;
mod panics;
mod run;
pub mod support;
mod text;
pub mod wire;

pub use context::{Context, Pointer, Shim};
pub use coverage::Interface;
pub use memory::Allocator;
pub use run::run;

/// This crate's files, by name, with the root first.
pub const SOURCES: [(&str, &str); 9] = [
    ("lib.rs", include_str!("lib.rs")),
    ("context.rs", include_str!("context.rs")),
    ("coverage.rs", include_str!("coverage.rs")),
    ("memory.rs", include_str!("memory.rs")),
    ("panics.rs", include_str!("panics.rs")),
    ("run.rs", include_str!("run.rs")),
    ("support.rs", include_str!("support.rs")),
    ("text.rs", include_str!("text.rs")),
    ("wire.rs", include_str!("wire.rs")),
];
