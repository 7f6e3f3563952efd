//! The commands that only run suites.

mod guided;
mod replay;
mod run;
