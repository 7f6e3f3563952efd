//! `cargo oracle`.

mod build;
mod catalog;
mod changes;
mod check_rewrite;
mod children;
mod cli;
#[allow(dead_code)]
mod config;
mod diff;
mod digest;
mod fuzz;
#[allow(dead_code)]
mod git;
mod hunk;
mod invocation;
mod mutants;
mod parallel;
mod paths;
mod places;
mod platform;
mod progress;
mod replay;
mod report;
mod rewrite;
mod run;
mod sandbox;
mod session;
mod shard;
mod stop;
mod stored;
#[allow(dead_code)]
mod suites;
mod toml_file;
#[allow(dead_code)]
mod tree;
mod wrapper;

use std::process::ExitCode;

use build::Error;
use cli::{Cli, Command};
use invocation::Invocation;
use report::{Report, Verdict};

const BAD_USAGE: u8 = 2;

fn main() -> ExitCode {
    if let Some(code) = wrapper::intercept() {
        return code;
    }
    let (Cli { command }, matches) = Cli::from_env();
    let invocation = Invocation::new(&matches);
    stop::on_interrupt();
    // A command fills the report as it goes, so every way out shows what was collected.
    let mut report = Report::default();
    if let Err(error) = invocation.open(&mut report) {
        return without_report(Err(error));
    }
    let (result, output) = match command {
        Command::Run(run) => (run::run(&run, &mut report), run.output),
        Command::Replay(replay) => (replay::replay(&replay, &mut report), replay.output),
        Command::Mutants(options) if options.list => {
            return without_report(mutants::list(&options));
        }
        Command::Mutants(options) => (mutants::run(&options, &mut report), options.output),
        Command::Fuzz(options) => (fuzz::run(&options, &mut report), options.output),
        Command::Diff(options) => (diff::run(&options, &mut report), options.output),
        Command::Report(options) => (stored::run(&options, &mut report), options.output),
        Command::CheckRewrite(check) => return without_report(check.run()),
    };
    match result {
        Err(error @ Error::Usage(_)) => return without_report(Err(error)),
        Err(Error::Interrupted) | Ok(()) => {}
        Err(error) => report.could_not_run(&error),
    }
    invocation.close(&mut report);
    if let Some(reason) = stop::reason() {
        report.cut_short(reason);
    }
    let verdict = report.own_verdict();
    match report.print(&output) {
        Ok(()) => ExitCode::from(verdict.exit_code()),
        Err(error) => {
            eprintln!("error: cannot print the report, whose verdict is {verdict}: {error}");
            ExitCode::from(verdict.max(Verdict::Unknown).exit_code())
        }
    }
}

fn without_report(passed: build::Result<bool>) -> ExitCode {
    match passed {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(error) => {
            eprintln!("error: {}", oracle_core::__cli::escaped(&error.to_string()));
            let is_usage = matches!(error, Error::Usage(_));
            ExitCode::from(if is_usage { BAD_USAGE } else { Verdict::Unknown.exit_code() })
        }
    }
}
