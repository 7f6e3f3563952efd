//! Runs the suite and prints its report, which `cargo test` shows only when asked.

use std::process::ExitCode;

use oracle_core::Verdict;

fn main() -> ExitCode {
    let report = match3_ports::ports::suite().run();
    print!("{report}");
    if report.verdict() == Verdict::Pass { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
