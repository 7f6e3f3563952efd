//! The flags that choose how a report is printed.

use clap::{Args, ValueEnum};

#[derive(Args)]
pub struct Output {
    /// What to print on standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Show every suite and every mutant in full
    #[arg(short, long)]
    pub verbose: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    /// One page that needs no other file
    Html,
    /// JUnit XML, for a CI service's page of tests
    Junit,
    /// For code scanning, and editors
    Sarif,
    /// The text, with annotations and a step summary for GitHub Actions
    Github,
}
