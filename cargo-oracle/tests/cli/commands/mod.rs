//! The commands that have no module of their own.

mod accept;
#[cfg(unix)]
mod c;
mod clean;
mod completions;
#[cfg(target_os = "linux")]
mod guided;
mod replay;
mod run;
mod welcome;
