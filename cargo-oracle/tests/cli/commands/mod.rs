//! The commands that only run suites.

mod c;
mod guided;
mod replay;
mod run;
