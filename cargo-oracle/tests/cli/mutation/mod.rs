//! `cargo oracle mutants`.

mod accepting;
mod examples;
#[cfg(target_os = "linux")]
mod kinds;
mod learning;
#[cfg(target_os = "linux")]
mod ordinary;
mod outcomes;
mod selecting;
#[cfg(target_os = "linux")]
mod specs;
mod witnesses;
#[cfg(unix)]
mod written;
