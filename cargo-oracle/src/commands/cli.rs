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
use super::critique::CritiqueFlags;
use super::diff::Diff;
use super::fuzz::Fuzz;
use super::hook::Hook;
use super::init::Init;
use super::mutants::Mutants;
use super::replay::Replay;
use super::report::Merge;
use super::run::Run;
use crate::error::{Error, Result};

const EXIT_CODES: &str = "\
Exit codes:
  0  GO               checked, and nothing found; from one shard, 0 is not yet a pass
  1  NO-GO            a finding, or the verifier was changed without approval
  2                   bad usage or configuration
  3  UNKNOWN          could not check
  4  GO-WITH-CHANGES  nothing found in the code, but the checks have a proven hole";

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

/// Differential and invariant testing, with proof that the checks can fail
#[derive(Parser)]
#[command(name = "cargo-oracle", bin_name = "cargo oracle", version, after_help = EXIT_CODES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the suites, each in a process of its own
    Run(Run),
    /// Run one input: a token, a saved case, a fuzzer's artifact, or JSON
    Replay(Replay),
    /// Record a cause of divergence as known, so that runs count it and pass
    Accept(Accept),
    /// Plant bugs in your code, and see which your tests catch
    Mutants(Mutants),
    /// Search for failing inputs under the guidance of coverage, with cargo-fuzz
    Fuzz(Fuzz),
    /// Compare every public function with an earlier revision's, with no test written
    Diff(Diff),
    /// Merge stored reports, such as those of shards, and print them in any format
    Report(Merge),
    /// Write oracle.toml, and install hooks that call the gate
    Init(Init),
    /// The gate: one verdict on the code, and on whether its verifier is the approved one
    Check(Check),
    /// Show what has changed in the verifier, and record it in oracle.lock
    Approve(Approve),
    /// Run the gate for one of the hooks that `init` installs
    Hook(Hook),
    /// Hand a change to a model, and run what it claims
    Critique(Box<CritiqueFlags>),
    /// Remove what cargo-oracle has built
    Clean(Clean),
    /// Put a critique's questions to the suites
    #[command(hide = true)]
    Ask(Ask),
    /// Run the ordinary tests on the rewritten code, with no mutant active
    #[command(hide = true)]
    CheckRewrite(CheckRewrite),
}

impl Cli {
    /// Cargo passes the subcommand's name first, and a direct call does not.
    pub fn from_env() -> (Self, ArgMatches) {
        let words = env::args_os().enumerate();
        let words = words.filter(|(index, word)| *index != 1 || word != "oracle");
        let mut cli = Self::command();
        for (command, flags, _) in REFUSED {
            for flag in flags {
                cli = cli.mut_subcommand(command, |it| it.mut_arg(flag, |it| it.hide(true)));
            }
        }
        let matches = cli.get_matches_from(words.map(|(_, word)| word));
        (Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()), matches)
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
