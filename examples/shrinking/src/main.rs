//! Prints how often each problem shrinks to its minimum, from 50 seeds.
//!
//! The one argument, if given, is part of the name of the groups or problems to run.

const SEEDS: u64 = 50;

fn main() {
    let filter = std::env::args().nth(1).unwrap_or_default();
    for (group, mut problems) in shrinking::groups() {
        problems.retain(|problem| format!("{group}: {}", problem.name).contains(&filter));
        if problems.is_empty() {
            continue;
        }
        println!("{group}\n\n| Problem | At the minimum | Mean evaluations |\n|---|---|---|");
        let row = |name: &str, runs: u64, misses: usize, evaluations: u64| {
            println!("| {name} | {} of {runs} | {} |", runs - misses as u64, evaluations / runs);
        };
        let (mut runs, mut misses, mut evaluations) = (0, 0, 0);
        for problem in problems {
            let score = problem.score(0..SEEDS);
            row(problem.name, score.runs, score.misses.len(), score.evaluations);
            score.misses.iter().take(3).for_each(|miss| eprintln!("  missed on {miss:.300}"));
            runs += score.runs;
            misses += score.misses.len();
            evaluations += score.evaluations;
        }
        row("all", runs, misses, evaluations);
        println!();
    }
}
