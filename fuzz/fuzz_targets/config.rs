#![no_main]
#![allow(dead_code, reason = "the CLI's files are taken in whole")]

#[path = "../../cargo-oracle/src/config/mod.rs"]
mod config;
#[path = "../../cargo-oracle/src/toml_file.rs"]
mod toml_file;

use toml_file::TomlFile;

/// All that those need of the CLI, which is a binary and so can't be depended on.
mod error {
    pub enum Error {
        Usage(String),
    }

    pub type Result<T> = std::result::Result<T, Error>;
}

/// Globs are another crate's to parse.
mod file_filter {
    pub struct FileFilter;

    impl FileFilter {
        pub fn new(_: &[String]) -> Result<Self, String> {
            Ok(Self)
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match config::Config::from_bytes(bytes.to_vec()) {
        Ok(config) => assert!(config.mutants.accepted.values().all(|why| !why.trim().is_empty())),
        Err(why) => assert!(!why.is_empty()),
    }
});
