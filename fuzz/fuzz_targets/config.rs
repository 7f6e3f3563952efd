#![no_main]
#![allow(dead_code, unused_imports, reason = "the CLI's files are taken in whole")]

// The feature `cli` would cost a second instrumented build of oracle-core, for this one file.
extern crate self as oracle_core;
#[path = "../../oracle-core/src/text/decode.rs"]
mod __cli;

/// Stands in for the macro at the root of the CLI.
macro_rules! display_as_in_json {
    ($name:ty) => {
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    };
}

#[path = "../../cargo-oracle/src/error.rs"]
mod error;

/// Only these are taken, since the whole CLI is slow to build for a fuzzer.
#[path = "../../cargo-oracle/src/project"]
mod project {
    pub mod config;
    pub mod toml_file;
}

mod system {
    pub mod files {
        pub fn read_if_there(
            _: &std::path::Path,
            _: u64,
        ) -> Result<Option<Vec<u8>>, crate::error::BadFile> {
            unreachable!("the fuzzer gives the bytes")
        }
    }

    /// Globs are another crate's to parse.
    pub mod file_filter {
        pub struct FileFilter;

        impl FileFilter {
            pub fn new(_: &[String]) -> Result<Self, String> {
                Ok(Self)
            }
        }
    }
}

use project::config;
use project::toml_file::TomlFile;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match config::Config::from_bytes(bytes.to_vec()) {
        Ok(config) => assert!(config.mutants.accepted.values().all(|why| !why.trim().is_empty())),
        Err(why) => assert!(!why.to_string().is_empty()),
    }
});
