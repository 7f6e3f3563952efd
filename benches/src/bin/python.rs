//! Prints the cost of a case of match-3 against Python, as a multiple of the Python function's own.

use std::fs;
use std::process::Command;
use std::sync::mpsc;
use std::time::Instant;

use cpu_time::ProcessTime;
use match3_ports::{Resolution, Rows, rust};
use oracle_core::Suite;
use oracle_core::prelude::*;

const CASES: u64 = 100_000;

/// The two take turns, and the best round of each counts, since noise only ever adds time.
const ROUNDS: usize = 3;

#[differential(rust, python = "../examples/match3-ports/ports/match3.py:resolve", threads = 1)]
fn resolve(rows: &Rows) -> Resolution;

/// The very boards that the suite generates, a line of JSON each.
fn boards() -> String {
    let (seen, boards) = mpsc::channel();
    let suite = Suite::builder("boards")
        .implementation("collect", move |rows: &Rows| seen.send(format!("{:?}\n", rows.0)))
        .invariant("collected", |_, sent| sent.is_ok());
    suite.build().cases(CASES).run().assert_pass();
    boards.try_iter().collect()
}

/// Of this process and the children that have ended, which Linux counts in hundredths of a second.
fn cpu_seconds() -> f64 {
    let stat = fs::read_to_string("/proc/self/stat").unwrap();
    let children = stat.rsplit_once(')').unwrap().1.split_whitespace().skip(13).take(2);
    let ticks: f64 = children.map(|ticks| ticks.parse::<f64>().unwrap()).sum();
    ProcessTime::now().as_duration().as_secs_f64() + ticks / 100.0
}

/// CPU and wall seconds for the whole run, starting the interpreter included.
fn through_oracle() -> [f64; 2] {
    let (cpu, wall) = (cpu_seconds(), Instant::now());
    resolve_suite().cases(CASES).run().assert_pass();
    [cpu_seconds() - cpu, wall.elapsed().as_secs_f64()]
}

/// The same for the loop alone.
fn bare_loop(boards: &str) -> [f64; 2] {
    let mut python = Command::new("python3");
    python.args(["-B", "bare_loop.py", boards]).current_dir(env!("CARGO_MANIFEST_DIR"));
    let printed = python.env("PYTHONPATH", "../examples/match3-ports/ports").output().unwrap();
    let printed = String::from_utf8(printed.stdout).unwrap();
    let (cpu, wall) = printed.trim().split_once(' ').expect("the loop prints two times");
    [cpu, wall].map(|seconds| seconds.parse().unwrap())
}

fn main() {
    let file = std::env::temp_dir().join(format!("oracle-boards-{}", std::process::id()));
    fs::write(&file, boards()).unwrap();
    let rounds: Vec<_> =
        (0..ROUNDS).map(|_| [through_oracle(), bare_loop(file.to_str().unwrap())]).collect();
    fs::remove_file(file).unwrap();
    println!("| µs per case | oracle | bare Python loop | ratio |\n|---|---|---|---|");
    for (place, clock) in ["CPU", "wall"].into_iter().enumerate() {
        let [oracle, bare] = [0, 1].map(|way| {
            let best = rounds.iter().map(|round| round[way][place]).fold(f64::INFINITY, f64::min);
            best * 1e6 / CASES as f64
        });
        println!("| {clock} | {oracle:.1} | {bare:.1} | {:.2} |", oracle / bare);
    }
}
