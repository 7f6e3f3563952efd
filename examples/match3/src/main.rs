//! Runs the suite and prints its report, which `cargo test` shows only when asked.

use std::process::ExitCode;

use oracle_core::Verdict;

fn main() -> ExitCode {
    let report = match3::resolution::suite().run();
    print!("{report}");
    if report.verdict() == Verdict::Pass { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
