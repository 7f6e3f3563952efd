//! The engine as a user meets it: each test runs suites in a child process, and reads what they
//! print and what they leave on disk.

// Suites are declared inside the tests that run them. Most fail on purpose, and there the test
// that each attribute writes is out of libtest's reach.
#![allow(unnameable_test_items)]

mod snapshot;

#[path = "../fixtures/added/thread_panics.rs"]
mod added;
#[path = "../fixtures/added/seeds.rs"]
mod added_seeds;

mod aborts;
mod builder;
mod causes;
mod climbing;
mod comparing;
mod data;
mod findings;
mod formats;
mod hangs;
mod isolation;
mod learning;
mod mutants;
mod nondeterminism;
mod panics;
mod printing;
mod replay;
mod saving;
mod settings;
mod specs;
mod state;
mod threads;
mod unknown;
mod waivers;
