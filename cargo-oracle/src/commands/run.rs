//! `cargo oracle run`.

use std::env;
use std::time::Duration;

use clap::Args;
use oracle_core::__cli::Shard;

use crate::cargo::{self, Selection, Workspace};
use crate::error::Result;
use crate::fuzz::FuzzTarget;
use crate::report::{OutputFlags, Report};
use crate::runner::discovery;
use crate::runner::session::run_each;

const HELP: &str = "\
A suite is a test written with #[differential], #[invariant] or #[suite]. This searches further
than `cargo test` does: it keeps the inputs that reach new code and varies them, and it shrinks the
input of a crash or a hang too. Failing inputs are saved in oracle-cases/.

Examples:
  cargo oracle run                    Run every suite
  cargo oracle run parse --time 10m   Search the suites named like `parse` for ten minutes each";

#[derive(Args)]
#[command(after_help = HELP)]
pub struct Run {
    /// Run only the suites with this in their name
    pub filter: Option<String>,
    /// Run only part K of N, on one of N machines; `cargo oracle report` merges the parts
    #[arg(long, value_name = "K/N", value_parser = crate::report::shard::parse)]
    pub shard: Option<Shard>,
    /// Search each suite for this long, such as 90s or 10m, or until it fails
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration, conflicts_with = "shard")]
    pub time: Option<Duration>,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub selection: Selection,
}

pub fn run(options: &Run, report: &mut Report) -> Result<()> {
    let workspace = Workspace::open(&options.selection)?;
    let binaries = cargo::guided(&workspace, &mut report.warnings)?;
    let mut suites = discovery::find_in(&workspace, &binaries, options.filter.as_deref(), report)?;
    // Shards must add up to the same on any machines.
    let has_corpus =
        options.shard.is_none() && env::var_os("ORACLE_SAVE").is_none_or(|it| it != "off");
    for suite in &mut suites {
        suite.time = options.time;
        if has_corpus {
            let fuzzed = FuzzTarget::find(&workspace, suite).ok().flatten().map(|it| it.corpus());
            suite.kept = Some(workspace.corpus_dir(&suite.id));
            suite.corpora = suite.kept.clone().into_iter().chain(fuzzed).collect();
        }
    }
    run_each(&suites, true, options.shard, report)
}
