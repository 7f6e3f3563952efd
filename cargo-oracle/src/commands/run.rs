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

#[derive(Args)]
pub struct Run {
    /// Run only the suites with this in their name
    pub filter: Option<String>,
    /// Run only the Kth of N shares of the cases, for `cargo oracle report` to merge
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
