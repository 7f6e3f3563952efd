//! `cargo oracle run`.

use clap::Args;
use oracle_core::__cli::Shard;

use crate::cargo::{self, Selection, Workspace};
use crate::error::Result;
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
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub selection: Selection,
}

pub fn run(options: &Run, report: &mut Report) -> Result<()> {
    let workspace = Workspace::load(&options.selection)?;
    let binaries = cargo::plain(&workspace)?;
    let suites = discovery::find_in(&workspace, &binaries, options.filter.as_deref(), report)?;
    run_each(&suites, true, options.shard, report)
}
