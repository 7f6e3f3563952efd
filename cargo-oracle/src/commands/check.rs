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

const HELP: &str = "\
This is the gate for CI and coding agents. It runs the tests, and plants bugs to see that they
cover new code. It also compares the tests and settings with those that `cargo oracle approve`
recorded in oracle.lock, so deleting or weakening a test does not get a change through.

Examples:
  cargo oracle check                      Check the working tree
  cargo oracle check --level quick        A faster check, for after each edit
  cargo oracle check --base origin/main   In CI: trust only what the main branch has approved";

#[derive(Args, Default)]
#[command(after_help = HELP)]
pub struct Check {
    /// Check only the suites with this in their name. If that leaves out an approved one, the verdict is UNKNOWN
    pub filter: Option<String>,
    /// How much to check [default: `gate.level` in oracle.toml]
    #[arg(long, value_enum)]
    pub level: Option<Level>,
    /// For CI: take oracle.lock and oracle.toml from this git revision, and reuse no earlier result
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    /// With --base, accept a new oracle.lock that has this hash, which `approve` printed. It may be a list
    #[arg(long, value_name = "HASH", requires = "base")]
    pub approved: Vec<String>,
    /// Run again even if nothing has changed since the last check
    #[arg(long)]
    pub fresh: bool,
    /// Stop after this long, build included, such as 90s or 10m, and report what is known by then
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    pub time: Option<Duration>,
    /// Run only part K of N, on one of N machines; `cargo oracle report` merges the parts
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
            "there is no oracle.lock, so no tests have been approved yet",
            "have a person run `cargo oracle approve`, and commit the file",
        );
    }
    baseline.select()?;
    let level = options.level.unwrap_or(baseline.config.gate.level);
    gate::check(&baseline, level, options.shard, !options.fresh && options.base.is_none(), report)
}
