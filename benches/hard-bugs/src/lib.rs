//! Suites as a maintainer would write them, with no input attribute and no option.

pub mod deflate;
pub mod im;
pub mod indexset;
pub mod ports;
pub mod speedate;
pub mod twox_hash;
pub mod weezl;
pub mod yaml_rust;
