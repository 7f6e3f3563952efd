//! The repository's own examples.

use crate::project::{ORACLE, Run, command_in, repository};

fn mutants(arguments: &[&str]) -> Run {
    let arguments = [&["mutants", "--format=json"], arguments].concat();
    Run::of(command_in(repository(), ORACLE, &arguments).env("ORACLE_CASES", "1500"))
}

#[test]
fn the_rules_of_match_three_catch_what_the_first_ones_missed() {
    let share = |run: &Run| {
        let matrix = &run.json()["matrix"][0];
        100 * matrix["caught_without_differential"].as_u64().unwrap()
            / matrix["changed"].as_u64().unwrap()
    };
    assert!(share(mutants(&["-p", "match3"]).exits(0)) >= 95);
    assert!(share(mutants(&["-p", "match3", "--no-default-features"]).exits(4)) < 80);
}

#[test]
fn a_shared_helper_is_exposed() {
    let run = mutants(&["-p", "shared-helper"]);
    assert_eq!(run.exits(4).json()["shared"][0]["function"], "is_leap");
    let mut missed = run.mutants();
    missed.retain(|mutant| mutant["outcome"] == "missed");
    assert!(missed.len() > 1 && missed.iter().all(|mutant| mutant["function"] == "is_leap"));
}
