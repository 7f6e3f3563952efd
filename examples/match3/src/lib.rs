//! Two ways to resolve a match-3 board, and the suite that holds them to each other.

mod board;
pub mod run_starts;
pub mod scan;
mod suite;

pub use board::{Board, Cell, EMPTY, Resolution};
pub use suite::resolution;
