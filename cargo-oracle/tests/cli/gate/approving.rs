//! An approval tries only the mutants that the lock can't answer for, and locks what a fresh one would.

use test_support::Project;

const LIBRARY: &str = "
pub fn halve(n: u8) -> u8 { capped(if n > 0 { n / 2 } else { 0 }) }
fn capped(n: u8) -> u8 { n.min(200) }
";

const SUITES: &str = "#[suite(cases = 200)] mod halving {
    #[implementation] fn half(n: u8) -> u8 { code::halve(n) }
    #[invariant] fn is_half(n: u8, out: &u8) -> bool { n > 250 || *out == n >> 1 }
}";

const WEAK: &str = "#[suite(cases = 200)] mod weak {
    #[implementation] fn half(n: u8) -> u8 { code::halve(n) }
    #[invariant] fn is_small(n: u8, out: &u8) -> bool { *out <= n }
}";

#[test]
fn only_what_may_have_changed_is_tried_again() {
    let project = Project::new("settled", LIBRARY, &format!("{WEAK}\n{SUITES}"));
    project.adopt();
    let approve = |flags: &[&str]| project.oracle(&[&["approve", "--yes"], flags].concat());
    approve(&[]).exits(0).says("is up to date").never_says("trying");
    approve(&["--fresh"]).exits(0).says("is up to date").says("trying");

    // An edit to `halve` makes a hole of a mutant in `capped` that had changed nothing.
    project.edit("src/lib.rs", "if n > 0 {", "if n == 255 { n } else if n > 0 {");
    approve(&[]).exits(0).says("`200` -> `201`");
    approve(&["--fresh"]).exits(0).says("is up to date");

    // What the weak suite missed was no hole while the other caught it.
    project.edit("tests/suites.rs", SUITES, "");
    approve(&[]).exits(0).says("`2` -> `3`");
}
