//! `cargo oracle diff`.

use std::time::Duration;

use clap::Args;

use crate::cargo::{self, Selection, Workspace};
use crate::diff::{Budget, Checkout, RevisionDiff};
use crate::error::Result;
use crate::report::{OutputFlags, Report, Revisions};
use crate::system::process::sandbox::Sandbox;

#[derive(Args)]
pub struct Diff {
    /// The git revision to compare the working tree with
    #[arg(value_name = "REV")]
    pub revision: String,
    /// Compare only the functions with this in their path
    pub filter: Option<String>,
    /// Let this function differ, or go unrun: the change is intended
    #[arg(long, value_name = "NAME")]
    pub accept: Vec<String>,
    /// Let floats differ in their last digits
    #[arg(long)]
    pub allow_rounding: bool,
    /// Compare every function, and not only those that can reach a change
    #[arg(long, conflicts_with = "filter")]
    pub all: bool,
    /// Search for at least this long, such as 90s or 10m
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    pub time: Option<Duration>,
    /// List what would be called, and call nothing
    #[arg(long)]
    pub list: bool,
    /// Call the functions with made-up arguments and nothing to keep them from doing harm
    #[arg(long)]
    pub no_sandbox: bool,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub selection: Selection,
}

pub fn run(options: &Diff, report: &mut Report) -> Result<()> {
    let workspace = Workspace::load(&options.selection)?;
    let folder = workspace.oracle_dir().join("diff");
    let _lock = cargo::lock(&folder)?;
    let checkout = Checkout::of(&options.revision, &workspace.root, &folder)?;
    report.revisions =
        Some(Revisions::new(&options.revision, &checkout.commit, options.allow_rounding));
    let obstacle = Sandbox::obstacle().filter(|_| !options.no_sandbox);
    if options.list {
        report.unknown("nothing was called", "run it without `--list`");
    }
    let diff = RevisionDiff {
        workspace: &workspace,
        checkout,
        filter: options.filter.as_deref(),
        takes_all: options.all,
        budget: Budget {
            has_accepted: !options.accept.is_empty(),
            ..Budget::from_variables(options.time)?
        },
        is_sandboxed: !options.no_sandbox,
        only_lists: options.list || obstacle.is_some(),
    };
    let result = diff.run(&folder, report);
    let has_any = report.revisions.iter().any(|it| !it.functions.is_empty());
    if let Some(why) = obstacle {
        let cure =
            "if the functions listed can do no harm with made-up arguments, add `--no-sandbox`";
        report.unknown(format!("nothing was called, since there is no sandbox here: {why}"), cure);
    } else if let Some(filter) = options.filter.as_ref().filter(|_| !has_any && result.is_ok()) {
        report.unknown(
            format!("no public function has `{filter}` in its path"),
            "see with `--list` what can be called",
        );
    }
    report.accept(&options.accept);
    result
}
