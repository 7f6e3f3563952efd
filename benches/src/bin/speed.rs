//! Prints each tool's CPU time per case, and oracle's as a multiple of it.
//!
//! With a workload's and a tool's place in the table, a number of cases and a number of runs, it runs
//! just that, for a profiler.

use std::time::Instant;

use benches::{Runner, TOOLS, WORKLOADS, boards, full_boards};
use cpu_time::ProcessTime;

/// The tools take turns, and the best round of each counts, since noise only ever adds time.
const ROUNDS: usize = 5;
const SECONDS_PER_ROUND: f64 = 0.5;

const DEFAULT_CASES: u64 = 10_000;

const PROFILE: &str = if cfg!(debug_assertions) { "debug" } else { "release" };

fn nanoseconds(run: Runner, cases: u64) -> f64 {
    let began = ProcessTime::now();
    let cases = run(cases);
    began.elapsed().as_secs_f64() * 1e9 / cases as f64
}

fn cases_for_a_round(run: Runner) -> u64 {
    run(1_000);
    let fill = |cases| (SECONDS_PER_ROUND * 1e9 / nanoseconds(run, cases)) as u64;
    fill(fill(1_000) / 4)
}

fn best<const N: usize>(runners: [Runner; N], cases: fn(Runner) -> u64) -> [f64; N] {
    let (cases, mut best) = (runners.map(cases), [f64::INFINITY; N]);
    for _ in 0..ROUNDS {
        for (tool, run) in runners.into_iter().enumerate() {
            best[tool] = best[tool].min(nanoseconds(run, cases[tool]));
        }
    }
    best
}

fn row(workload: &str, runners: [Runner; 5]) {
    let long = best(runners, cases_for_a_round);
    let [short] = best([runners[0]], |_| DEFAULT_CASES);
    let peers: Vec<_> =
        long[1..].iter().map(|peer| format!("{peer:.0} ({:.2})", long[0] / peer)).collect();
    println!("| {workload}, {PROFILE} | {:.0} | {} | {short:.0} |", long[0], peers.join(" | "));
}

fn same_boards(workload: &str, runners: [Runner; 2]) {
    let [oracle, by_hand] = best(runners, cases_for_a_round);
    let ratio = oracle / by_hand;
    println!(
        "{workload}: {ratio:.2} of a hand loop on the same boards ({oracle:.0}, {by_hand:.0})"
    );
}

fn less_the_implementations() {
    let runners = [
        boards::RUNNERS[0],
        boards::implementations_on_oracles_boards,
        boards::RUNNERS[2],
        boards::implementations_on_uniform_boards,
    ];
    let [oracle, inside, quickcheck, inside_quickcheck] = best(runners, cases_for_a_round);
    let (ours, theirs) = (oracle - inside, quickcheck - inside_quickcheck);
    let ratio = ours / theirs;
    println!(
        "match-3, less the implementations: {ratio:.2} of quickcheck ({ours:.0}, {theirs:.0})"
    );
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
    println!("match-3: two threads give {:.2} times one\n", best[0] / best[1]);
}

fn main() {
    let numbers: Vec<usize> = std::env::args().skip(1).map(|n| n.parse().unwrap()).collect();
    if let [workload, tool, cases, runs] = numbers[..] {
        let times = (0..runs).map(|_| nanoseconds(WORKLOADS[workload].1[tool], cases as u64));
        return println!("{:.1} ns", times.fold(f64::INFINITY, f64::min));
    }
    let tools = TOOLS.join(" | ");
    println!("| CPU ns per case (oracle / peer) | {tools} | oracle, at its default size |");
    println!("|---{}|", "|---".repeat(TOOLS.len() + 1));
    for (workload, runners) in WORKLOADS {
        row(workload, runners);
    }
    println!();
    same_boards("match-3", [boards::RUNNERS[0], boards::hand_loop_on_oracles_boards]);
    same_boards("6 by 6", [full_boards::RUNNERS[0], full_boards::hand_loop_on_oracles_boards]);
    less_the_implementations();
    threads();
}
