//! Specs, on the outputs of automatic mutants.

use crate::project::Project;

const LIBRARY: &str = "pub fn double(n: u8) -> u16 {\n    u16::from(n) * 2\n}\n";

/// No input's output is odd, so only a mutant can show that `halving` lets one through.
const SUITE: &str = "
#[suite(cases = 300)]
mod double {
    #[differential(code::double)]
    fn double(n: u8) -> u16;

    #[invariant(spec = \"adding\")]
    fn is_the_sum(n: u8, out: &u16) -> bool { *out == u16::from(n) + u16::from(n) }

    #[invariant(spec = \"halving\")]
    fn halves_back(n: u8, out: &u16) -> bool { out / 2 == u16::from(n) }
}";

#[test]
fn a_mutant_tells_specs_apart_unless_they_are_equivalent() {
    let project = Project::new("specs", LIBRARY, SUITE);
    project.oracle(&["run"]).exits(0);
    project
        .oracle(&["mutants"])
        .exits(4)
        .says("spec-disagreement: `halving` accepts a mutant's output that `adding` rejects")
        .says("input    n = 1\n")
        .says("now      code::double -> 3\n")
        .says("GO-WITH-CHANGES: the code passes, but its specs differ in 1 way\n");
    let found = &project.oracle_json(&["mutants"]).mutant("* 3")["disagreements"][0];
    assert_eq!([&found["check"], &found["witness"]["inputs"][0]], ["is_the_sum", "1"]);

    project.edit("tests/suites.rs", "{ out / 2", "{ out % 2 == 0 && out / 2");
    project.oracle(&["mutants"]).exits(0).never_says("spec-disagreement");
}
