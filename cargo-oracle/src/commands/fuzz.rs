//! `cargo oracle fuzz`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use crate::cargo::{self, Selection, Workspace, suites};
use crate::error::Result;
use crate::fuzz::{self, FuzzSettings};
use crate::report::{OutputFlags, Report};
use crate::runner::discovery;

const DEFAULT_TIME: Duration = Duration::from_secs(60);

const HELP: &str = "\
This writes a fuzz target for one suite under fuzz/, runs it, and shrinks and saves what it finds.
It needs a C++ compiler, and `cargo install --locked cargo-fuzz@0.13.1` (later releases work too,
but need a newer Rust). To search by coverage with neither, use `cargo oracle run --time`.

Examples:
  cargo oracle fuzz parse --time 10m   Fuzz the suite named like `parse` for ten minutes";

#[derive(Args)]
#[command(after_help = HELP)]
pub struct Fuzz {
    /// Part of the suite's name, if there are several
    pub filter: Option<String>,
    /// How long to fuzz after the build, such as 90s or 10m [default: 60s, or none with --merge]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    pub time: Option<Duration>,
    /// Stop at the first finding
    #[arg(long)]
    pub fail_fast: bool,
    /// First add the inputs in this folder that reach new code
    #[arg(long, value_name = "FOLDER")]
    pub merge: Vec<PathBuf>,
    /// More flags for libFuzzer, such as -dict=FILE or -max_len=N
    #[arg(last = true, value_name = "FLAGS")]
    pub libfuzzer: Vec<String>,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub selection: Selection,
}

pub fn run(options: &Fuzz, report: &mut Report) -> Result<()> {
    // Before the long build.
    let flags = fuzz::for_workers(&options.libfuzzer)?;
    let workspace = Workspace::open(&options.selection)?;
    if !cargo::has_cargo_fuzz(&options.selection)? {
        report.unknown(
            "cargo-fuzz is not installed, so nothing was fuzzed",
            "run `cargo install --locked cargo-fuzz@0.13.1`; a target also needs a C++ compiler to build",
        );
        return Ok(());
    }
    let filter = options.filter.as_deref();
    let suites = discovery::find(&cargo::plain(&workspace)?, filter, report)?;
    // They are about the other suites.
    report.warnings.clear();
    if suites.is_empty() {
        return Ok(());
    }
    let settings = FuzzSettings {
        time: options.time.or(options.merge.is_empty().then_some(DEFAULT_TIME)),
        fail_fast: options.fail_fast,
        merge: &options.merge,
        flags,
        jobs: options.selection.jobs(),
    };
    fuzz::run(&workspace, suites::only(&suites, filter)?, &settings, report)
}
