#![no_main]

use std::{env, fs, process};

#[path = "../../cargo-oracle/src/config.rs"]
mod config;

/// All that `config` needs of the CLI, which is a binary and so can't be depended on.
mod build {
    pub enum Error {
        Usage(String),
    }

    pub type Result<T> = std::result::Result<T, Error>;
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let root = env::temp_dir().join(format!("oracle-fuzz-{}", process::id()));
    fs::create_dir_all(&root).unwrap();
    fs::write(root.join(config::FILE), bytes).unwrap();
    match config::Config::load(&root) {
        Ok(config) => assert!(config.mutants.accepted.values().all(|why| !why.trim().is_empty())),
        Err(build::Error::Usage(why)) => assert!(why.contains(config::FILE)),
    }
    fs::remove_dir_all(root).unwrap();
});
