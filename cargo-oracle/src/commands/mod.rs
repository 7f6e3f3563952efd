//! The command line, and one thin file for each command: flags in, report out.

mod accept;
mod approve;
mod ask;
mod check;
mod check_rewrite;
mod clean;
mod cli;
mod completions;
mod critique;
mod diff;
mod fuzz;
mod hook;
mod init;
mod invocation;
mod mutants;
mod plain;
mod replay;
mod report;
mod run;
mod trust;
mod welcome;

use std::io::{self, Write};
use std::process::ExitCode;

use crate::cargo::{doctests, wrapper};
use crate::error::{Error, Result};
use crate::mutation::ordinary;
use crate::report::{Format, OutputFlags, Report, Verdict};
use crate::system::process::{children, stop};
use cli::{Cli, Command};
use invocation::Invocation;

const BAD_USAGE: u8 = 2;

/// The whole program, which is also its own sentinel, worker, and wrapper of rustc and rustdoc.
pub fn main() -> ExitCode {
    let roles = [children::intercept, ordinary::intercept, doctests::intercept, wrapper::intercept];
    if let Some(code) = roles.iter().find_map(|intercept| intercept()) {
        return code;
    }
    let Some((Cli { command }, matches)) = Cli::from_env() else {
        let _ = write!(io::stdout(), "{}", welcome::text());
        // Nothing was checked, so a script that lacks its command must not pass.
        return ExitCode::from(BAD_USAGE);
    };
    let invocation = Invocation::new(&matches);
    children::post_sentinel();
    stop::on_interrupt();
    // A command fills the report as it goes, so every way out shows what was collected.
    let mut report = Report::default();
    if let Err(error) = invocation.open(&mut report) {
        return without_report(Err(error));
    }
    let (result, output) = match command {
        Command::Run(run) => (run::run(&run, &mut report), run.output),
        Command::Replay(replay) => (replay::replay(&replay, &mut report), replay.output),
        Command::Accept(options) => return without_report(accept::run(&options)),
        Command::Mutants(options) if options.list => {
            return without_report(mutants::list(&options));
        }
        Command::Mutants(options) => (mutants::run(&options, &mut report), options.output),
        Command::Fuzz(options) => (fuzz::run(&options, &mut report), options.output),
        Command::Diff(options) => (diff::run(&options, &mut report), options.output),
        Command::Report(options) => (report::run(&options, &mut report), options.output),
        Command::Init(options) => return without_report(init::run(&options)),
        Command::Check(options) => (check::run(&options, &mut report), options.output),
        Command::Approve(options) => return without_report(approve::run(&options)),
        Command::Hook(options) => return hook::run(options),
        Command::Critique(options) => match &options.action {
            Some(action) => return without_report(action.run()),
            None => match critique::run(&options, &mut report) {
                Ok(Some(packet)) => return without_report(critique::print(&packet, &report)),
                result => (result.map(drop), options.output),
            },
        },
        Command::Trust(trust) => return without_report(trust.run()),
        Command::Clean(clean) => return without_report(clean.run()),
        Command::Completions(completions) => return without_report(completions.run()),
        Command::Complete(complete) => return without_report(complete.run(Cli::described())),
        Command::Ask(ask) => return without_report(ask.run()),
        Command::CheckRewrite(check) => return without_report(check.run()),
    };
    if let Err(error) = report.conclude(result) {
        return without_report(Err(error));
    }
    // After a stop, cargo and git must still say where the findings are, and which tree a shard had.
    children::reopen();
    invocation.close(&mut report);
    let verdict = report.own_verdict();
    match report.print(&output) {
        Ok(()) => ExitCode::from(verdict.exit_code()),
        Err(error) => {
            let text = report.render(&OutputFlags { format: Format::Text, ..output }, false);
            let _ = write!(
                io::stderr(),
                "error: cannot print the report, so it follows here: {error}\n{text}"
            );
            ExitCode::from(verdict.max(Verdict::Unknown).exit_code())
        }
    }
}

fn without_report(passed: Result<bool>) -> ExitCode {
    match passed {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(error) => {
            eprintln!("error: {}", oracle_core::__cli::escaped(&error.to_string()));
            let is_usage = matches!(error, Error::Usage(_));
            ExitCode::from(if is_usage { BAD_USAGE } else { Verdict::Unknown.exit_code() })
        }
    }
}
