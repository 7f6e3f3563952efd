//! The command line.

use std::env;

use clap::parser::ValueSource;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use super::accept::Accept;
use super::approve::Approve;
use super::ask::Ask;
use super::check::Check;
use super::check_rewrite::CheckRewrite;
use super::clean::Clean;
use super::completions::{Complete, Completions};
use super::critique::CritiqueFlags;
use super::diff::Diff;
use super::fuzz::Fuzz;
use super::hook::Hook;
use super::init::Init;
use super::mutants::Mutants;
use super::replay::Replay;
use super::report::Merge;
use super::run::Run;
use super::trust::Trust;
use crate::error::{Error, Result};

const HELP: &str = "\
`cargo oracle` alone says what to try first in this project.

Exit codes:
  0  GO               checked, and nothing found (with --shard, only the merged report can pass)
  1  NO-GO            something was found, or a test was weakened without approval
  2                   bad usage or configuration
  3  UNKNOWN          could not check, or not everything
  4  GO-WITH-CHANGES  nothing found in the code, but the tests let a planted bug through";

const PROFILE: &[&str] = &["release", "profile"];
const OWN_PROFILE: &str =
    "it builds with a profile of its own, which is optimised and checks for overflow";

/// The shared flags that could have no effect on a command, and why. They are still parsed, so that
/// the error can say so.
const REFUSED: [(&str, &[&str], &str); 7] = [
    ("report", &["nocapture"], "it runs no suite"),
    ("mutants", PROFILE, OWN_PROFILE),
    ("approve", PROFILE, OWN_PROFILE),
    ("diff", PROFILE, OWN_PROFILE),
    ("diff", &["test", "tests", "bin", "bins"], "it compares only libraries"),
    ("init", PROFILE, "oracle.toml has no key for a profile"),
    ("init", &["exclude", "test", "bin"], "oracle.toml has keys only for -p, --lib and --bins"),
];

/// Find bugs with generated inputs, and holes in your tests with planted bugs
#[derive(Parser)]
#[command(name = "cargo-oracle", bin_name = "cargo oracle", version, after_help = HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// See whether your change altered behaviour, with no test to write
    Diff(Diff),
    /// Plant bugs in your code, and see which your tests catch
    Mutants(Mutants),
    /// Search for inputs that fail your suites, guided by coverage
    Run(Run),
    /// Run a suite on one input, such as one that failed
    Replay(Replay),
    /// Record that a difference between two implementations is intended
    Accept(Accept),
    /// Run a suite under cargo-fuzz
    Fuzz(Fuzz),
    /// Set up the gate for CI, git or a coding agent
    Init(Init),
    /// Record the tests as they are now, so that `check` notices if they are weakened
    Approve(Approve),
    /// Run the gate: do the tests pass, do they cover new code, and are they as approved?
    Check(Check),
    /// Run the gate for one of the hooks that `init` installs
    Hook(Hook),
    /// Have a language model review your change, and test what it claims
    Critique(Box<CritiqueFlags>),
    /// Merge saved reports, and print them in any format
    Report(Merge),
    /// Let this project's code run on made-up arguments where there is no sandbox
    Trust(Trust),
    /// Remove the builds in target/oracle
    Clean(Clean),
    /// Print a script that makes your shell complete `cargo oracle`
    Completions(Completions),
    /// List the ways to go on with a command line, for that script
    #[command(hide = true)]
    Complete(Complete),
    /// Put a critique's questions to the suites
    #[command(hide = true)]
    Ask(Ask),
    /// Run the ordinary tests on the rewritten code, with no mutant active
    #[command(hide = true)]
    CheckRewrite(CheckRewrite),
}

impl Cli {
    /// The commands and flags, as the help shows them.
    pub fn described() -> clap::Command {
        let mut cli = Self::command();
        for (command, flags, _) in REFUSED {
            for flag in flags {
                cli = cli.mut_subcommand(command, |it| it.mut_arg(flag, |it| it.hide(true)));
            }
        }
        cli
    }

    /// None if there are no arguments. Cargo passes the subcommand's name first, and a direct call
    /// does not.
    pub fn from_env() -> Option<(Self, ArgMatches)> {
        let mut words: Vec<_> = env::args_os().collect();
        if words.get(1).is_some_and(|word| word == "oracle") {
            words.remove(1);
        }
        words.get(1)?;
        let matches = Self::described().get_matches_from(words);
        Some((Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()), matches))
    }
}

pub fn refuse_idle_flags(command: &str, given: &ArgMatches) -> Result<()> {
    for (_, flags, why) in REFUSED.iter().filter(|refused| refused.0 == command) {
        let is_given = |flag: &&&str| given.value_source(flag) == Some(ValueSource::CommandLine);
        if let Some(flag) = flags.iter().find(is_given) {
            return Err(Error::Usage(format!(
                "`{command}` takes no `--{flag}`, since {why}; leave it out"
            )));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_in_the_help_is_a_valid_command() {
        let cli = Cli::described();
        let helps = cli.get_subcommands().filter_map(|it| Some(it.get_after_help()?.to_string()));
        let helps: Vec<_> = helps.collect();
        let lines = helps.iter().flat_map(|help| help.lines());
        let examples: Vec<_> = lines.filter_map(|it| it.strip_prefix("  cargo ")).collect();
        assert!(examples.len() > 20);
        for example in examples {
            let words = shlex::split(example.split("   ").next().unwrap()).unwrap();
            cli.clone().try_get_matches_from(words).unwrap_or_else(|why| panic!("{why}"));
        }
    }
}
