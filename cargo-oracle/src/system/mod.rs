//! Files and processes. Nothing here knows of cargo or of suites.

pub mod digest;
pub mod file_filter;
pub mod files;
pub mod log;
pub mod paths;
pub mod platform;
pub mod process;
pub mod progress;
pub mod trust;
pub mod variables;
pub mod walk;
