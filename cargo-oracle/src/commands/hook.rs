//! `cargo oracle hook`.

use std::path::{self, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, ValueEnum};

use crate::gate::hooks::{claude, pre_commit};

#[derive(Args)]
pub struct Hook {
    /// Which hook is calling
    #[arg(value_enum)]
    pub kind: HookKind,
    /// Give up after this long, and reject the change
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    pub time: Option<Duration>,
    /// The Cargo.toml of the workspace
    #[arg(long, value_name = "PATH", default_value = "Cargo.toml")]
    pub manifest_path: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum HookKind {
    /// Before a commit: checks what is staged
    Git,
    /// When Claude Code would stop: reads its JSON, and answers in JSON
    Claude,
}

pub fn run(options: Hook) -> ExitCode {
    let mut root = path::absolute(&options.manifest_path).unwrap_or(options.manifest_path);
    root.pop();
    match options.kind {
        HookKind::Git => pre_commit::run(root, options.time),
        HookKind::Claude => claude::run(root, options.time),
    }
}
