//! The commands that only run suites.

mod accept;
mod c;
mod clean;
mod guided;
mod replay;
mod run;
