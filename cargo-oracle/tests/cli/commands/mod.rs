//! The commands that have no module of their own.

mod accept;
mod c;
mod clean;
mod completions;
mod guided;
mod replay;
mod run;
mod welcome;
