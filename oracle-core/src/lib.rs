//! Differential and invariant testing.
//!
//! oracle runs independently written implementations on generated inputs, checks that their outputs
//! agree and obey shared rules, and reports each failure with a minimal input.
//!
//! ```
//! use oracle_core::prelude::*;
//!
//! #[differential(u32::count_ones)]
//! fn ones(n: u32) -> u32 {
//!     (0..32).map(|bit| (n >> bit) & 1).sum()
//! }
//! # fn main() { ones_suite().run().assert_pass(); }
//! ```
//!
//! That is a complete test, which `cargo test` runs. Start at [`differential`], [`invariant`] and
//! [`macro@suite`]; [`Builder`] does the same without macros.
//!
//! A pass means that something was checked. A run whose inputs were nearly all skipped, or whose
//! comparison could not fail, is [`Verdict::Unknown`], and fails the test.

#![warn(missing_docs)]

// Lets the prelude name this crate for the macros, whatever the user has called it.
extern crate self as oracle_core;

mod call;
mod cause;
mod compare;
mod engine;
mod entry;
#[allow(missing_docs, reason = "public only for the macros")]
mod foreign;
mod generate;
mod hidden_fields;
mod json;
mod literals;
mod order;
mod package;
mod protocol;
mod render;
mod report;
#[allow(missing_docs, reason = "public only for the macros")]
mod runtime;
mod server;
mod shrink;
#[allow(missing_docs, reason = "public only for the macros")]
mod stateful;
mod store;
mod suite;
mod sync;
mod sys;
mod text;
mod traits;
mod value;

#[doc(hidden)]
#[path = "macro_support.rs"]
pub mod __private;

#[cfg(any(feature = "cli", feature = "switch"))]
#[doc(hidden)]
#[path = "cli_support.rs"]
pub mod __cli;

#[cfg(feature = "fuzz")]
#[doc(hidden)]
#[path = "fuzz/mod.rs"]
pub mod __fuzz;

pub use {arbitrary, proptest};

pub use oracle_macros::{
    assume, compare, differential, example, implementation, invariant, mutant, normalize, relation,
    suite, waive,
};

pub use crate::call::panic::skip;
pub use crate::compare::AnyError;
pub use crate::report::{Finding, FindingKind, Report, Verdict};
pub use crate::suite::{Allow, Builder, CheckResult, Suite};

/// Everything that a suite needs: `use oracle_core::prelude::*;`.
///
/// It includes the name `arbitrary`, which `#[derive(Arbitrary)]` refers to, so no other
/// dependency is needed.
pub mod prelude {
    pub use arbitrary::{self, Arbitrary, Unstructured};
    pub use oracle_macros::{
        assume, compare, differential, example, implementation, invariant, mutant, normalize,
        relation, suite, waive,
    };
    pub use proptest::prelude::{Just, Strategy, any, prop};
    pub use proptest::{self, prop_oneof};

    #[doc(hidden)]
    pub use crate as oracle_core;
}
