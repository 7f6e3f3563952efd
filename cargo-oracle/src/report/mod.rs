//! The one model of a command's result. Each format is a pure function of it.

mod format;
mod merge;
mod model;
mod rows;
mod text;

pub use format::{Format, OutputFlags};
pub use model::*;
