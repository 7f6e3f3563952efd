//! Differential and invariant testing.
//!
//! oracle calls several implementations of one function on thousands of generated inputs. It checks
//! that their outputs agree and obey your rules, and reports each failure with a minimal input.
//!
//! ```toml
//! [dev-dependencies]
//! oracle-core = { path = "../oracle/oracle-core" } # a clone of oracle, or `git = "URL"`
//! ```
//!
//! # Test a function against a model
//!
//! List the function to test in [`#[differential]`](macro@differential), and write the slow, obvious
//! code that you would trust as the body. That is a whole test, which `cargo test` runs.
//!
//! ```
//! use oracle_core::prelude::*;
//!
//! fn fast_midpoint(a: u32, b: u32) -> u32 {
//!     a / 2 + b / 2
//! }
//!
//! #[differential(fast_midpoint)]
//! fn midpoint(a: u32, b: u32) -> u32 {
//!     ((u64::from(a) + u64::from(b)) / 2) as u32
//! }
//! # fn main() {
//! #     let report = midpoint_suite().cases(200).run().to_string();
//! #     assert!(report.contains("divergence: `fast_midpoint` and `model` disagree"), "{report}");
//! #     assert!(report.contains("a = 1\n           b = 1\n"), "{report}");
//! # }
//! ```
//!
//! This one fails, because `fast_midpoint` is wrong when both numbers are odd:
//!
//! ```text
//! divergence: `fast_midpoint` and `model` disagree
//!   input    a = 1
//!            b = 1
//!   output   fast_midpoint -> 0
//!            model         -> 1
//! ```
//!
//! The failing input is saved in `oracle-cases/`. Commit that folder: saved inputs run first, so a
//! fixed bug stays fixed. The report also gives a command that runs this input alone.
//!
//! # Test a property
//!
//! Where there is no second implementation, state what must be true of every input with
//! [`#[invariant]`](macro@invariant). It may return a `bool` or a `Result`, or just assert.
//!
//! ```
//! use oracle_core::prelude::*;
//!
//! #[invariant]
//! fn a_number_reads_back(n: i64) -> bool {
//!     n.to_string().parse() == Ok(n)
//! }
//! # fn main() { a_number_reads_back_suite().cases(200).run().assert_pass(); }
//! ```
//!
//! # Choose the inputs
//!
//! An argument gets any value of its type, with plenty of corner cases, repeats and near misses. For
//! a type of your own, derive [`Arbitrary`](arbitrary::Arbitrary). An attribute narrows the values,
//! and can use the arguments before it.
//!
//! ```
//! use oracle_core::prelude::*;
//!
//! #[derive(Arbitrary, Clone, Debug)]
//! enum Case {
//!     Lower,
//!     Upper,
//! }
//!
//! #[invariant]
//! fn a_word_keeps_its_length(
//!     #[len(1..=20)]
//!     #[matching("[a-zA-Z]{1,8}")]
//!     words: &[String],
//!     #[within(0..words.len())] at: usize,
//!     case: Case,
//! ) {
//!     let changed = match case {
//!         Case::Lower => words[at].to_lowercase(),
//!         Case::Upper => words[at].to_uppercase(),
//!     };
//!     assert_eq!(changed.len(), words[at].len());
//! }
//! # fn main() { a_word_keeps_its_length_suite().cases(200).run().assert_pass(); }
//! ```
//!
//! A parser needs no generator. oracle tries the literals in your source and tests, and edits those
//! that your code accepts. [The other attributes](macro@differential#inputs) give it valid examples,
//! a function of your own, or any proptest strategy.
//!
//! # Test a data structure
//!
//! Put `#[differential]` on a trait, and list a constructor for each type that implements it. oracle
//! makes the same sequences of calls on every type and compares the results. A failure is printed as
//! the shortest sequence that it found, ready to paste into a test.
//!
//! ```
//! use oracle_core::prelude::*;
//! use std::collections::BTreeSet;
//!
//! #[derive(Default)]
//! struct Bits(u64);
//!
//! #[differential(Bits::default, BTreeSet::new)]
//! trait Set {
//!     fn add(&mut self, #[within(0..64)] item: u32);
//!     fn size(&self) -> usize;
//! }
//!
//! impl Set for Bits {
//!     fn add(&mut self, item: u32) { self.0 |= 1 << item }
//!     fn size(&self) -> usize { self.0.count_ones() as usize }
//! }
//!
//! impl Set for BTreeSet<u32> {
//!     fn add(&mut self, item: u32) { self.insert(item); }
//!     fn size(&self) -> usize { self.len() }
//! }
//! # fn main() { set_suite().cases(100).run().assert_pass(); }
//! ```
//!
//! # Add checks, and prove that they can fail
//!
//! Two implementations can be wrong in the same way. A [`#[suite]`](macro@suite) module gives them
//! checks that need no second opinion. It can also hold a *mutant*, an implementation that is wrong
//! on purpose. The test fails unless a check catches it.
//!
//! ```
//! use oracle_core::prelude::*;
//!
//! #[suite]
//! mod gcd {
//!     #[implementation]
//!     fn euclid(#[within(1..=500)] a: u32, #[within(0..=500)] b: u32) -> u32 {
//!         if b == 0 { a } else { euclid(b, a % b) }
//!     }
//!
//!     #[invariant]
//!     fn divides_both(a: u32, b: u32, out: &u32) -> bool {
//!         a.is_multiple_of(*out) && b.is_multiple_of(*out)
//!     }
//!
//!     #[example]
//!     fn known_answers(gcd: impl Fn(u32, u32) -> u32) {
//!         assert_eq!(gcd(12, 18), 6);
//!     }
//!
//!     #[mutant(caught_by(divides_both))]
//!     fn the_smaller(a: u32, b: u32) -> u32 {
//!         a.min(b)
//!     }
//! }
//! # fn main() { gcd::suite().cases(200).run().assert_pass(); }
//! ```
//!
//! | To say | Write |
//! |---|---|
//! | This holds for every output. | [`#[invariant]`](macro@invariant) |
//! | This holds between several calls. | [`#[relation]`](macro@relation) |
//! | These are the right answers. | [`#[example]`](macro@example) |
//! | This bug must be caught. | [`#[mutant]`](macro@mutant) |
//! | These inputs are outside the contract. | [`#[assume]`](macro@assume), or [`skip`] |
//! | Only this part of an output matters. | [`#[normalize]`](macro@normalize), or [`#[compare]`](macro@compare) |
//! | This difference is known, and will stay. | [`#[waive]`](macro@waive) |
//!
//! # Allow for differences
//!
//! [Options](macro@differential#options) follow the implementations. `tolerance` lets floats differ
//! by rounding, and `errors = "any"` lets each implementation have errors of its own.
//!
//! ```
//! use oracle_core::prelude::*;
//!
//! #[differential(f64::hypot, tolerance = 1e-12)]
//! fn length(#[within(-1e6..=1e6)] x: f64, #[within(-1e6..=1e6)] y: f64) -> f64 {
//!     (x * x + y * y).sqrt()
//! }
//! # fn main() { length_suite().cases(200).run().assert_pass(); }
//! ```
//!
//! The list may also hold `async` functions, and functions
//! [in C, Python or JavaScript](macro@differential#other-languages), which is how you check a port.
//!
//! # Read the verdict
//!
//! | [`Verdict`] | Meaning | What to do |
//! |---|---|---|
//! | `Pass` | Something was checked, and nothing was found. | `cargo test -- --nocapture` shows what was tried. |
//! | `Fail` | An input shows a disagreement, a broken check, a panic or a hang. | Mend the code or the model, and commit the saved input. |
//! | `Unknown` | The run checked too little to pass, so the test fails. | Follow the report's `help` line. |
//!
//! Here no input is a number, so the two parsers only ever agree on errors. That is not a pass.
//!
//! ```
//! use oracle_core::{Verdict, prelude::*};
//!
//! #[differential(|text| text.parse().map_err(drop), |text| u8::from_str_radix(text, 10).map_err(drop))]
//! fn parse(#[matching("[a-z]{1,9}")] text: &str) -> Result<u8, ()>;
//!
//! # fn main() {
//! let report = parse_suite().cases(200).run();
//! assert_eq!(report.verdict(), Verdict::Unknown);
//! # }
//! ```
//!
//! As that shows, each attribute also writes a function that returns the [`Suite`], which you can run
//! yourself. A doctest has to, because it does not run the tests that it defines. [`Builder`] makes
//! a suite without macros.
//!
//! # Search further
//!
//! The seed is fixed, so a test tries the same inputs on each run. These variables override a
//! suite's options:
//!
//! | Variable | Effect |
//! |---|---|
//! | `ORACLE_SEED=random` | Tries other inputs. The report gives the seed. |
//! | `ORACLE_CASES=1000000` | Generates this many inputs in place of 10,000. |
//! | `ORACLE_THREADS=1` | Makes one call at a time, for code with global state. |
//!
//! The program `cargo-oracle`, from the same repository, does more with the same suites.
//! `cargo oracle run` guides the search by coverage, `cargo oracle mutants` plants bugs all over your
//! code to find the checks that are missing, and `cargo oracle check` gives CI one verdict. The
//! repository's `docs/` folder has the whole manual.

#![warn(missing_docs)]
// The CLI runs no suite. Without the modules that start one, rustc generates no code for the rest.
#![cfg_attr(all(feature = "cli", not(feature = "default")), allow(dead_code, unused_imports))]

// Lets the prelude name this crate for the macros, whatever the user has called it.
extern crate self as oracle_core;

mod call;
mod cause;
mod compare;
mod engine;
#[cfg(any(feature = "default", not(feature = "cli")))]
mod entry;
#[allow(missing_docs, reason = "public only for the macros")]
mod foreign;
mod generate;
mod hidden_fields;
mod json;
mod literals;
#[allow(missing_docs, reason = "public only for the CLI")]
mod order;
mod package;
mod protocol;
mod render;
mod report;
#[allow(missing_docs, reason = "public only for the macros")]
mod runtime;
#[cfg(any(feature = "default", not(feature = "cli")))]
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
mod vecs;

#[cfg(any(feature = "default", not(feature = "cli")))]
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
