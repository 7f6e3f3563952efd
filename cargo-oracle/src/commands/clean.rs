//! `cargo oracle clean`.

use std::path::PathBuf;

use clap::Args;
use oracle_core::__cli::grouped;

use crate::cargo::{Selection, Workspace, storage};
use crate::error::Result;
use crate::system::progress;

#[derive(Args)]
pub struct Clean {
    /// Also remove the stored results of `check` and `critique`, and the inputs that searches have learned
    #[arg(long)]
    all: bool,
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Cargo's folder for what it builds
    #[arg(long, value_name = "DIRECTORY")]
    target_dir: Option<PathBuf>,
}

impl Clean {
    pub fn run(self) -> Result<bool> {
        let Self { all, manifest_path, target_dir } = self;
        let workspace =
            Workspace::load(&Selection { manifest_path, target_dir, ..Selection::default() })?;
        let folder = workspace.oracle_dir();
        let megabytes = grouped(storage::clean(&folder, all)?.div_ceil(1_000_000));
        let target = workspace.shown(&workspace.target_dir);
        progress::say(&format!("removed {megabytes} MB from {target}"));
        Ok(true)
    }
}
