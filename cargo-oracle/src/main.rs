//! `cargo oracle`.

mod build;
mod catalog;
mod check_rewrite;
mod children;
mod cli;
mod digest;
mod paths;
mod platform;
mod rewrite;
mod wrapper;

use std::process::ExitCode;

use build::{Error, Scope, Workspace};
use cli::{Cli, Command, Mutants};

fn main() -> ExitCode {
    if let Some(code) = wrapper::intercept() {
        return code;
    }
    let passed = match Cli::from_env().command {
        Command::Mutants(mutants) => list(mutants).map(|()| true),
        Command::CheckRewrite(check) => check.run(),
    };
    match passed {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(if matches!(error, Error::Usage(_)) { 2 } else { 3 })
        }
    }
}

fn list(Mutants { scope, selection, .. }: Mutants) -> build::Result<()> {
    let scope = Scope { without_suites: true, ..scope };
    let (_, catalog) = build::mutated(&Workspace::load(&selection)?, &scope)?;
    for mutant in catalog.mutants {
        let catalog::Mutant { id, file, line, column, operator, original, replacement, .. } =
            mutant;
        println!("{id} {file}:{line}:{column} {operator}: {original:?} -> {replacement:?}");
    }
    Ok(())
}
