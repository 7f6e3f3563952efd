//! What a report says of where and how its command was run.

use clap::parser::ValueSource;
use clap::{ArgMatches, CommandFactory, FromArgMatches};
use oracle_core::__cli::{Arrange, Shard};

use super::cli::{self, Cli};
use crate::cargo::{Selection, Workspace};
use crate::error::{Error, Result};
use crate::gate::variables::{WITHHELD, given, has_a_random_seed};
use crate::project::git::Git;
use crate::project::tree::Tree;
use crate::report::{Report, ShardInfo};
use crate::runner::places;
use crate::system::log::{self, Verbosity};

/// They may differ between the shards of one run.
const INCIDENTAL: [&str; 12] = [
    "fresh",
    "shard",
    "format",
    "verbose",
    "nocapture",
    "jobs",
    "time",
    "manifest_path",
    "target_dir",
    "offline",
    "locked",
    "frozen",
];

pub struct Invocation<'a> {
    command: &'a str,
    flags: &'a ArgMatches,
}

impl<'a> Invocation<'a> {
    pub fn new(matches: &'a ArgMatches) -> Self {
        let (command, flags) = matches.subcommand().expect("a command is required");
        Self { command, flags }
    }

    /// Takes in the flags that every command reads alike, and marks a shard's report as one, before
    /// anything can go wrong.
    pub fn open(&self, report: &mut Report) -> Result<()> {
        cli::refuse_idle_flags(self.command, self.flags)?;
        let is_set = |flag| matches!(self.flags.try_get_one(flag), Ok(Some(&true)));
        log::show(Verbosity { commands: is_set("verbose"), prints: is_set("nocapture") });
        let Ok(Some(&shard)) = self.flags.try_get_one::<Shard>("shard") else { return Ok(()) };
        if has_a_random_seed() {
            let why = "with ORACLE_SEED=random each shard would have other cases; give all of them one number";
            return Err(Error::Usage(why.into()));
        }
        let (command, settings) = (self.command.to_owned(), self.settings());
        report.shard = Some(ShardInfo { shard, command, settings, tree: String::new() });
        Ok(())
    }

    fn settings(&self) -> Vec<String> {
        let mut settings = vec![format!("cargo-oracle {}", env!("CARGO_PKG_VERSION"))];
        let cli = Cli::command();
        for flag in cli.find_subcommand(self.command).into_iter().flat_map(|it| it.get_arguments())
        {
            let id = flag.get_id().as_str();
            if INCIDENTAL.contains(&id)
                || self.flags.value_source(id) != Some(ValueSource::CommandLine)
            {
                continue;
            }
            for value in self.flags.get_raw(id).into_iter().flatten() {
                settings.push(match flag.get_long() {
                    Some(long) if !flag.get_action().takes_values() => format!("--{long}"),
                    Some(long) => format!("--{long}={}", value.display()),
                    None => value.display().to_string(),
                });
            }
        }
        settings
            .extend(WITHHELD.iter().filter_map(|name| Some(format!("{name}={}", given(name)?))));
        settings.arrange();
        settings
    }

    /// Adds what takes the workspace. The tree is read last, since the build may write `Cargo.lock`.
    pub fn close(&self, report: &mut Report) {
        if report.shard.is_some() && self.command != "mutants" {
            warn_of_what_a_shard_leaves_out(report);
        }
        let is_needed =
            report.shard.is_some() || report.rows().iter().any(|row| row.place.is_some());
        if !is_needed || self.command == "report" {
            return;
        }
        let selection = Selection::from_arg_matches(self.flags).expect("it was parsed before");
        let result = Workspace::load(&selection).and_then(|workspace| {
            report.folder = Git::new(&workspace.root).and_then(Git::prefix).unwrap_or_default();
            places::find_implementations(&workspace, report);
            if let Some(stamp) = &mut report.shard {
                stamp.tree = Tree::read(&workspace)?.hash();
            }
            Ok(())
        });
        if let (Err(error), Some(_)) = (result, &report.shard) {
            report.could_not_run(&error);
        }
    }
}

fn warn_of_what_a_shard_leaves_out(report: &mut Report) {
    if report.has_findings() {
        let warning = "a shard saves no case; `cargo oracle replay TOKEN` saves that of a finding";
        report.warnings.push(warning.into());
    }
    if given("ORACLE_REPORT").is_some() {
        report.warnings.push("a shard writes nothing to ORACLE_REPORT; use `--format json`".into());
    }
}
