//! What `cargo oracle` alone suggests.

use test_support::Project;

use crate::rewrite::library;

/// The commands, in order.
fn suggested(project: &Project) -> Vec<String> {
    let before = project.files("");
    let run = project.oracle(&["oracle"]);
    assert_eq!(project.files(""), before);
    run.exits(2).lines_after("  cargo oracle ").into_iter().map(str::to_owned).collect()
}

#[test]
fn the_advice_follows_a_library_as_it_grows() {
    let project = library("2021", "pub fn one() -> u8 { 1 }\n");
    assert_eq!(suggested(&project), ["mutants --write-tests"]);
    project.append("src/lib.rs", "#[test]\nfn is_one() { assert_eq!(one(), 1) }\n");
    assert_eq!(suggested(&project), ["mutants", "init"]);
    project.commit();
    project.git(&["branch", "-M", "unusual"]).exits(0);
    assert_eq!(suggested(&project), ["mutants", "diff HEAD", "init"]);
    project.git(&["branch", "main"]).exits(0);
    project.edit("src/lib.rs", "{ 1 }", "{ 2 - 1 }");
    project.commit();
    assert_eq!(suggested(&project), ["diff", "mutants", "init"]);

    project.oracle(&[]).says("oracle_core::differential");
    project.append("Cargo.toml", "\n[dev-dependencies.oracle-core]\nversion = \"0.1\"\n");
    project.write("tests/a.rs", "#[invariant] fn holds(n: u8) -> bool { n >= n / 2 }");
    project.write("oracle.toml", "");
    assert_eq!(suggested(&project), ["diff", "run", "mutants", "approve"]);
    project.oracle(&[]).never_says("oracle_core::differential");
    project.write("oracle.lock", "");
    assert_eq!(suggested(&project), ["check", "diff", "run", "mutants"]);
}

#[test]
fn there_is_advice_where_there_is_no_library() {
    let project = Project::unshared(&[]);
    project.oracle(&[]).exits(2).says("no Cargo.toml here").says("cargo oracle diff");
    project.write("Cargo.toml", "[package");
    project.oracle(&[]).exits(2).says("First mend this").says("Cargo.toml");

    project.write("Cargo.toml", "[workspace]\nmembers = [\"a\", \"b\"]\nresolver = \"2\"\n");
    for name in ["a", "b"] {
        project.write(&format!("{name}/Cargo.toml"), &format!("[package]\nname = \"{name}\"\n"));
        project.write(&format!("{name}/src/main.rs"), "fn main() {}\n");
    }
    project.commit();
    project.oracle(&[]).says("no tests here yet").never_says("cargo oracle diff");
    project.append("b/src/main.rs", "#[test]\nfn runs() { main() }\n");
    assert_eq!(suggested(&project), ["mutants -p b", "init"]);
}
