//! Failures with a known minimum, and a score for how often the reducer reaches it.

mod challenge;
mod generators;
mod large;
mod related;
mod rules;
mod values;

use std::ops::Range;

use oracle_core::Suite;

/// A suite that fails.
pub struct Problem {
    pub name: &'static str,
    pub suite: Suite,
    /// The smallest failing inputs, each with its arguments joined by commas.
    minima: Vec<String>,
}

#[derive(Default)]
pub struct Score {
    pub runs: u64,
    pub evaluations: u64,
    /// Where each run ended that did not reach a minimum.
    pub misses: Vec<String>,
}

/// The problems, in named groups.
pub fn groups() -> [(&'static str, Vec<Problem>); 7] {
    [
        ("The challenge, with input attributes", challenge::problems()),
        ("The challenge, with `Arbitrary` and `#[with]`", generators::from_bytes()),
        ("The challenge, with `#[strategy]` and `#[editable]`", generators::from_strategies()),
        ("Strings, floats and maps", values::standard()),
        ("Derived structs, enums and trees", values::derived()),
        ("Values that depend on one another", related::problems()),
        ("Large inputs", large::problems()),
    ]
}

impl Problem {
    fn new(name: &'static str, suite: Suite, minima: &[&str]) -> Problem {
        Problem { name, suite, minima: minima.iter().map(|&text| text.to_owned()).collect() }
    }

    pub fn score(&self, seeds: Range<u64>) -> Score {
        let mut score = Score::default();
        for seed in seeds {
            let report = self.suite.clone().seed(seed).run();
            score.runs += 1;
            let Some(finding) = report.findings().first() else {
                score.misses.push(format!("seed {seed}: nothing found"));
                continue;
            };
            score.evaluations += finding.shrink_evaluations();
            let reached = finding.inputs().join(", ");
            if !self.minima.contains(&reached) {
                score.misses.push(format!("seed {seed}: {reached}"));
            }
        }
        score
    }
}
