//! `cargo oracle approve`.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use clap::Args;
use oracle_core::__cli::Page;
use serde_json::json;

use super::plain::Plain;
use crate::cargo::Selection;
use crate::error::{Error, Result};
use crate::gate::{Baseline, Proposal};
use crate::report::VERSION;
use crate::system::process::children;
use crate::system::process::deadline::poll;

const HELP: &str = "\
This shows what is new, changed or gone in the tests, the suites and oracle.toml, asks you, and
writes oracle.lock. Commit that file. `cargo oracle check` then rejects any change that weakens
them, until a person approves again.";

#[derive(Args)]
#[command(after_help = HELP)]
pub struct Approve {
    /// Approve only the suites with this in their name, and leave the others as they were approved
    pub filter: Option<String>,
    /// Approve without asking, as you must where there is no terminal
    #[arg(short, long)]
    pub yes: bool,
    /// Try every mutant again, even where the lock tells how that would end
    #[arg(long)]
    pub fresh: bool,
    /// What to print on standard output
    #[arg(long, value_enum, default_value_t = Plain::Text)]
    pub format: Plain,
    #[command(flatten)]
    pub selection: Selection,
}

/// False if the person said no.
pub fn run(options: &Approve) -> Result<bool> {
    let mut baseline = Baseline::read(&options.selection, options.filter.clone())?;
    baseline.select()?;
    let proposal = Proposal::of(&baseline, options.fresh)?;
    let unwritten = || Error::io("write", "the changes");
    let mut out: Box<dyn Write> = match options.format {
        Plain::Text => Box::new(io::stdout()),
        Plain::Json => Box::new(io::stderr()),
    };
    out.write_all(proposal.text.as_bytes()).and_then(|()| out.flush()).map_err(unwritten())?;
    if !proposal.is_same && !options.yes && !ask()? {
        eprintln!("nothing was approved");
        return Ok(false);
    }
    proposal.approve(&baseline)?;

    let Proposal { lock, differences, unreached, is_same, .. } = proposal;
    let (hash, mut page) = (lock.hash(), Page::new(false));
    let state = if is_same { "is up to date" } else { "is written; commit it" };
    page.line("approved:", 0, &format!("oracle.lock {state}"));
    page.label("hash").row(&hash);
    page.label("help").row("where CI runs `check --base`, add that hash to its `--approved`");
    if is_same && !options.fresh {
        page.row("if `check` shows a hole all the same, approve with `--fresh`");
    }
    let json = json!({ "version": VERSION, "lock": hash, "approved": differences.unapproved, "added": differences.additions, "unreached": unreached });
    options.format.print(&page.text, &json).map_err(unwritten())?;
    Ok(true)
}

fn ask() -> Result<bool> {
    if !io::stdin().is_terminal() {
        return Err(Error::Usage(
            "there is no terminal to ask on; to approve this, add `--yes`".into(),
        ));
    }
    eprint!("approve this? [y/N] ");
    // Ctrl-C only sets a flag, which a read would not see.
    let answer = std::thread::spawn(|| io::stdin().lines().next());
    poll(Duration::MAX, || match children::interrupted() {
        true => Err(Error::Interrupted),
        false => Ok(answer.is_finished().then_some(())),
    })?;
    let answer = answer.join().ok().flatten().and_then(io::Result::ok).unwrap_or_default();
    Ok(matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
}
