//! `cargo oracle check`.

use std::time::Duration;

use clap::Args;
use oracle_core::__cli::Shard;

use crate::cargo::Selection;
use crate::error::Result;
use crate::gate::{self, Baseline};
use crate::project::config::Level;
use crate::report::gate::Gate;
use crate::report::{OutputFlags, Report};
use crate::system::process::stop;

#[derive(Args, Default)]
pub struct Check {
    /// Check only the suites with this in their name. Leaving out a locked one is UNKNOWN
    pub filter: Option<String>,
    /// How much to check [default: `gate.level` in oracle.toml]
    #[arg(long, value_enum)]
    pub level: Option<Level>,
    /// Take the lock and the configuration from this git revision, and trust no stored evidence
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    /// Under --base, accept the tree's own lock if its hash is in this list
    #[arg(long, value_name = "HASH", requires = "base")]
    pub approved: Vec<String>,
    /// Run again, although there is evidence for this very tree
    #[arg(long)]
    pub fresh: bool,
    /// Stop after this long, build included, such as 90s or 10m, and report what is known by then
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    pub time: Option<Duration>,
    /// Do only the Kth of N shares of the work, for `cargo oracle report` to merge
    #[arg(long, value_name = "K/N", value_parser = crate::report::shard::parse)]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub selection: Selection,
}

pub fn run(options: &Check, report: &mut Report) -> Result<()> {
    options.time.into_iter().for_each(stop::after);
    report.gate = Some(Gate { level: options.level.unwrap_or_default(), ..Gate::default() });
    let mut baseline = Baseline::read(&options.selection, options.filter.clone())?;
    if let Some(base) = &options.base {
        baseline.take_from(base, &options.approved, report)?;
    } else if baseline.lock.is_none() {
        report.unknown(
            "there is no oracle.lock, so nothing says what the verifier should be",
            "have a person run `cargo oracle approve`, and commit the file",
        );
    }
    baseline.select()?;
    let level = options.level.unwrap_or(baseline.config.gate.level);
    gate::check(&baseline, level, options.shard, !options.fresh && options.base.is_none(), report)
}
