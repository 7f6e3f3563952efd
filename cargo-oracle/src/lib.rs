//! The program `cargo oracle`. This library has no stable interface.

/// Shows each variant by the name that serde gives it.
macro_rules! display_as_in_json {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    )*};
}

mod cargo;
mod commands;
mod critique;
mod diff;
mod error;
mod fuzz;
mod gate;
mod mutation;
mod project;
mod report;
mod rewrite;
mod runner;
mod source;
mod survivors;
mod system;

pub use commands::main;
