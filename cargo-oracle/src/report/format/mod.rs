//! The formats in which a report is printed, and the flags that choose one.

mod github;
mod html;
mod junit;
mod sarif;
mod terminal;

use std::env;
use std::fs::File;
use std::io::{self, IsTerminal, Write};

use clap::{Args, ValueEnum};

use super::Report;

#[derive(Args, Default)]
pub struct OutputFlags {
    /// What to print on standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Show every suite and every mutant in full, and each command that is run
    #[arg(short, long)]
    pub verbose: bool,
    /// Show what the suites' code prints, on standard error
    #[arg(long)]
    pub nocapture: bool,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    /// One web page that needs no other file
    Html,
    /// JUnit XML, for a CI service's page of tests
    Junit,
    /// For code scanning, and editors
    Sarif,
    /// The text, with annotations and a step summary for GitHub Actions
    Github,
}

impl Report {
    /// The whole text of one format.
    pub fn render(&self, output: &OutputFlags, colour: bool) -> String {
        match output.format {
            Format::Text => terminal::render(self, output.verbose, colour),
            Format::Json => self.to_json(),
            Format::Html => html::render(self),
            Format::Junit => junit::render(self),
            Format::Sarif => sarif::render(self),
            Format::Github => {
                github::annotations(self) + &terminal::render(self, output.verbose, colour)
            }
        }
    }

    pub fn print(&self, output: &OutputFlags) -> io::Result<()> {
        let mut stdout = io::stdout();
        let colour =
            stdout.is_terminal() && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        stdout.write_all(self.render(output, colour).as_bytes())?;
        stdout.flush()?;
        let summary = env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty());
        if let (Format::Github, Some(path)) = (output.format, summary) {
            let file = File::options().create(true).append(true).open(&path);
            file.and_then(|mut file| file.write_all(github::summary(self).as_bytes()))
                .map_err(|error| io::Error::other(format!("{}: {error}", path.display())))?;
        }
        Ok(())
    }
}
