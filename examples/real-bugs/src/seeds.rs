//! Runs every suite from 20 seeds, and prints how often and how soon each fails.
//!
//! The one argument, if given, is the first seed.

use oracle_core::{Finding, Suite, Verdict};

const SEEDS: u64 = 20;

fn main() {
    let first: u64 = std::env::args().nth(1).map_or(0, |seed| seed.parse().expect("a seed"));
    table("Suite", real_bugs::suites(), first);
    println!();
    table("Suite with state", real_bugs::suites_with_state(), first);
    println!();
    table("Suite against another language", real_bugs::suites_of_ports(), first);
}

fn table(heading: &str, suites: Vec<(&str, Suite)>, first: u64) {
    println!(
        "| {heading} | Seeds that fail | Seeds that pass | Median cases to the first failure |"
    );
    println!("|---|---|---|---|");
    let mut medians = Vec::new();
    for (name, suite) in suites {
        let (mut needed, mut passes) = (Vec::new(), 0);
        for seed in first..first + SEEDS {
            let report = suite.clone().seed(seed).run();
            passes += u64::from(report.verdict() == Verdict::Pass);
            let first_failure = report.findings().iter().filter_map(Finding::case).min();
            needed.push(first_failure.map_or(f64::INFINITY, |index| index as f64 + 1.0));
        }
        needed.sort_by(f64::total_cmp);
        let failures = needed.iter().filter(|cases| cases.is_finite()).count();
        let median = (needed[needed.len() / 2 - 1] + needed[needed.len() / 2]) / 2.0;
        let shown = if median.is_finite() { median.to_string() } else { "none".to_owned() };
        println!("| {name} | {failures} | {passes} | {shown} |");
        medians.push(median);
    }
    let mean = (medians.iter().map(|median| median.ln()).sum::<f64>() / medians.len() as f64).exp();
    if mean.is_finite() {
        println!("\nGeometric mean of the medians: {mean:.1}");
    }
}
