//! The command line.

use std::env;

use clap::{Args, Parser, Subcommand};

use crate::build::{Scope, Selection};
use crate::check_rewrite::CheckRewrite;

/// Differential and invariant testing, with proof that the checks can fail
#[derive(Parser)]
#[command(name = "cargo-oracle", bin_name = "cargo oracle", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Plant bugs in the code under test, and see which the suites catch
    Mutants(Mutants),
    /// Run the ordinary tests on the rewritten code, with no mutant active
    #[command(hide = true)]
    CheckRewrite(CheckRewrite),
}

#[derive(Args)]
pub struct Mutants {
    /// List the mutants without running them
    #[arg(long, required = true)]
    pub list: bool,
    #[command(flatten)]
    pub scope: Scope,
    #[command(flatten)]
    pub selection: Selection,
}

impl Cli {
    /// Cargo passes the subcommand's name first, and a direct call does not.
    pub fn from_env() -> Self {
        let words = env::args_os().enumerate();
        let words = words.filter(|(index, word)| *index != 1 || word != "oracle");
        Self::parse_from(words.map(|(_, word)| word))
    }
}
