//! Prints what a call of a side in C costs with sanitizers on, beside a call of the same in Python.
//!
//! A call costs what its side adds to a suite of two sides in Rust, start-up apart.

use std::time::Instant;

use oracle_core::Suite;
use oracle_core::prelude::*;

const CASES: u64 = 200_000;

/// The suites take turns, and the best round of each counts, since noise only ever adds time.
const ROUNDS: usize = 5;

fn add(a: u32, b: u32) -> u32 {
    a.wrapping_add(b)
}

fn checksum(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

fn reverse(bytes: &mut [u8]) {
    bytes.reverse();
}

macro_rules! suites {
    ($module:ident: [$($add:tt)*], [$($checksum:tt)*], [$($reverse:tt)*]) => {
        mod $module {
            use super::*;

            #[differential(add, |a, b| add(a, b), threads = 1, $($add)*)]
            fn add(a: u32, b: u32) -> u32;

            #[differential(checksum, |bytes| checksum(bytes), threads = 1, $($checksum)*)]
            fn checksum(#[len(0..=64)] bytes: &[u8]) -> u32;

            #[differential(reverse, |bytes| reverse(bytes), threads = 1, $($reverse)*)]
            fn reverse(#[len(0..=64)] bytes: &mut [u8]);

            pub const ALL: [fn() -> Suite; 3] = [add_suite, checksum_suite, reverse_suite];
        }
    };
}

suites!(rust: [], [], []);
suites!(c: [c = "calls/calls.c:add"], [c = "calls/calls.c:checksum"], [c = "calls/calls.c:reverse"]);
suites!(python: [python = "calls/calls.py:add"], [python = "calls/calls.py:checksum"], [python = "calls/calls.py:reverse"]);

/// Wall seconds.
fn time(suite: fn() -> Suite, cases: u64) -> f64 {
    let began = Instant::now();
    let report = suite().cases(cases).run();
    report.assert_pass();
    assert!(!report.to_string().contains("was not checked"), "{report}");
    began.elapsed().as_secs_f64()
}

fn main() {
    println!("| µs per call | C | Python | C ÷ Python |\n|---|---|---|---|");
    for (place, name) in
        ["Adding two `u32`", "A hash of up to 64 bytes", "Reversing those in place"]
            .iter()
            .enumerate()
    {
        let suites = [rust::ALL[place], c::ALL[place], python::ALL[place]];
        let rounds: Vec<_> =
            (0..ROUNDS).map(|_| suites.map(|it| [time(it, CASES), time(it, 50)])).collect();
        let [rust, c, python] = [0, 1, 2].map(|way| {
            let best = |size: usize| {
                rounds.iter().map(|round| round[way][size]).fold(f64::INFINITY, f64::min)
            };
            (best(0) - best(1)) * 1e6 / CASES as f64
        });
        let (c, python) = (c - rust, python - rust);
        println!("| {name} | {c:.2} | {python:.1} | {:.3} |", c / python);
    }
}
