//! Prints each tool's CPU time per case, and oracle's as a multiple of it.
//!
//! With a workload's and a tool's place in the table and a number of cases, it runs just that, for
//! a profiler.

use std::time::Instant;

use benches::{Runner, TOOLS, WORKLOADS, boards};
use cpu_time::ProcessTime;

/// The tools take turns, and the best round of each counts, since noise only ever adds time.
const ROUNDS: usize = 9;
const SECONDS_PER_ROUND: f64 = 0.15;

const PROFILE: &str = if cfg!(debug_assertions) { "debug" } else { "release" };

fn seconds(run: Runner, cases: u64) -> f64 {
    let began = ProcessTime::now();
    run(cases);
    began.elapsed().as_secs_f64()
}

fn cases_for_a_round(run: Runner) -> u64 {
    run(1_000);
    (SECONDS_PER_ROUND / seconds(run, 5_000) * 5_000.0) as u64
}

fn nanoseconds_per_case<const N: usize>(runners: [Runner; N]) -> [f64; N] {
    let cases = runners.map(cases_for_a_round);
    let mut best = [f64::INFINITY; N];
    for _ in 0..ROUNDS {
        for (tool, run) in runners.into_iter().enumerate() {
            best[tool] = best[tool].min(seconds(run, cases[tool]) * 1e9 / cases[tool] as f64);
        }
    }
    best
}

fn row(workload: &str, runners: [Runner; 5]) {
    let best = nanoseconds_per_case(runners);
    let peers: Vec<_> =
        best[1..].iter().map(|peer| format!("{peer:.0} ({:.2})", best[0] / peer)).collect();
    println!("| {workload}, {PROFILE} | {:.0} | {} |", best[0], peers.join(" | "));
}

fn threads() {
    let cases = 2 * cases_for_a_round(boards::RUNNERS[0]);
    let mut best = [f64::INFINITY; 2];
    for _ in 0..ROUNDS {
        for (best, threads) in best.iter_mut().zip(1..) {
            let began = Instant::now();
            boards::resolution::suite().cases(cases).threads(threads).run().assert_pass();
            *best = best.min(began.elapsed().as_secs_f64());
        }
    }
    println!("match-3, {PROFILE}: two threads give {:.2} times one\n", best[0] / best[1]);
}

fn main() {
    let numbers: Vec<usize> = std::env::args().skip(1).map(|n| n.parse().unwrap()).collect();
    if let [workload, tool, cases] = numbers[..] {
        return WORKLOADS[workload].1[tool](cases as u64);
    }
    println!("| CPU ns per case (oracle / peer) | {} |", TOOLS.join(" | "));
    println!("|---{}|", "|---".repeat(TOOLS.len()));
    for (workload, runners) in WORKLOADS {
        row(workload, runners);
    }
    let [oracle, by_hand] =
        nanoseconds_per_case([boards::RUNNERS[0], boards::hand_loop_on_oracles_boards]);
    println!(
        "\nmatch-3, {PROFILE}: {:.2} times a hand loop over the very same boards",
        oracle / by_hand
    );
    threads();
}
