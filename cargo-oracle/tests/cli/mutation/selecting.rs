//! `--list`, `--file`, `--in-diff` and `--save`.

use std::collections::BTreeSet;

use test_support::{Project, Run};

const LIBRARY: &str = "pub mod other;

pub fn next(n: u8) -> u32 {
    u32::from(n) + 1
}
";

const OTHER: &str = "pub fn band(n: u8) -> u8 {
    if n < 10 { 1 } else if n < 200 { 2 } else { 3 }
}
";

const SUITES: &str = "
#[differential(code::next, cases = 300)]
fn next(n: u8) -> u32 { 1 + n as u32 }
#[differential(code::other::band, cases = 2000)]
fn band(n: u8) -> u8 { match n { 0..10 => 1, 10..200 => 2, _ => 3 } }";

fn project(name: &str) -> Project {
    let project = Project::new(name, LIBRARY, SUITES);
    project.write("src/other.rs", OTHER);
    project
}

fn field(run: &Run, name: &str) -> BTreeSet<String> {
    run.mutants().iter().map(|mutant| mutant[name].to_string().replace('"', "")).collect()
}

#[test]
fn a_file_is_listed_and_tried_alone_and_ids_survive_other_edits() {
    let project = project("listed");
    let all = project.oracle_json(&["mutants", "--list"]);
    assert_eq!(field(all.exits(0), "file"), ["src/lib.rs".into(), "src/other.rs".into()].into());
    project.oracle(&["mutants", "--list"]).says("src/lib.rs:4:18: `+` -> `-`");

    project.edit("src/other.rs", "pub fn band", "// A remark.\npub fn first() {}\n\npub fn band");
    let one = project.oracle_json(&["mutants", "--file", "other.rs"]);
    assert_eq!(field(one.exits(0), "file"), ["src/other.rs".into()].into());
    assert!(field(&one, "id").is_subset(&field(&all, "id")));
    project
        .oracle(&["mutants", "--file", "none.rs"])
        .exits(3)
        .says("there is no mutant")
        .says("`--file none.rs` matches no file");
}

#[test]
fn only_changed_lines_are_mutated_and_an_unreached_one_is_a_hole() {
    let project = project("diffed");
    project.commit();
    project.oracle(&["mutants", "--in-diff", "HEAD"]).exits(3).says("there is no mutant");
    project.oracle(&["mutants", "--in-diff", "nowhere"]).exits(2).says("no revision `nowhere`");

    project.edit("src/lib.rs", "u32::from(n) + 1", "1 + u32::from(n)");
    let run = project.oracle_json(&["mutants", "--in-diff", "HEAD"]);
    assert_eq!(field(run.exits(0), "function"), ["next".into()].into());

    project.edit("src/lib.rs", "pub mod other;", "pub mod other;\npub mod new;");
    project.write("src/new.rs", "pub fn untested(n: u8) -> u8 { n / 2 }");
    project
        .oracle(&["mutants", "--in-diff", "HEAD"])
        .exits(4)
        .says("in changed lines that nothing ran")
        .says("have no mutant, so nothing is known of them: src/lib.rs:2");
    project.oracle(&["mutants"]).exits(4);
    project.oracle(&["mutants", "suites"]).exits(0);
}

#[test]
fn the_saved_witnesses_alone_catch_all_that_the_run_caught() {
    let project = project("saving");
    let caught = |run: &Run| {
        let mutants = run.mutants().into_iter().filter(|mutant| mutant["outcome"] == "caught");
        mutants.map(|mutant| mutant["id"].to_string()).collect::<Vec<_>>()
    };
    let with_two_cases =
        || Run::of(project.oracle_command(&["mutants", "--format=json"]).env("ORACLE_CASES", "2"));
    let (before, full) = (with_two_cases(), project.oracle_json(&["mutants", "--save"]));
    let saved = project.files("oracle-cases");
    assert!(3 * saved.len() < caught(full.exits(0)).len(), "{}", full.stdout);
    assert!(caught(&before).len() < caught(&full).len());
    assert_eq!(caught(&with_two_cases()), caught(&full));

    project.oracle(&["mutants", "--save"]).exits(0).says("in oracle-cases/");
    assert_eq!(project.files("oracle-cases"), saved);
    project.oracle(&["run"]).exits(0);
}
