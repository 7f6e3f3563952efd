//! The gate on a project with no suite. What each edit to a test comes to is tested in the library.

use test_support::Project;

const LIB: &str = "src/lib.rs";

const LIBRARY: &str = "
pub fn shipping(total: u32) -> u32 { if total >= 50 { 0 } else { 5 } }

#[test]
fn a_large_order_ships_free() { assert_eq!(shipping(60), 0); assert_eq!(shipping(9), 5); }
";

#[test]
fn tests_are_locked_and_only_new_holes_count() {
    let manifest = "[package]\nname = 'suiteless'\nedition = '2021'\n[lib]\ndoctest = false\n";
    let project = Project::of(&[("Cargo.toml", manifest), (LIB, LIBRARY)]);
    project.oracle(&["init"]).exits(0);
    let run = project.oracle(&["approve", "--yes"]);
    run.exits(0).says("1 test in src/lib.rs").says("the tests pass with").never_says("warning");
    project.commit();
    project.oracle(&["check"]).exits(0).says("survived").says("failed on a mutant");
    project.quick(&["--lib"]).exits(3).says("may leave out locked tests");

    // As after an upgrade, whose operators the lock never knew.
    let mut lock: toml::Table = project.read("oracle.lock").parse().unwrap();
    lock["mutants"].as_table_mut().unwrap().clear();
    project.write("oracle.lock", &lock.to_string());
    project.quick(&[]).exits(0).says("survived");
    lock.retain(|key, _| !["code", "ordinary"].contains(&key));
    project.write("oracle.lock", &lock.to_string());
    project.quick(&[]).exits(3).says("did not record the ordinary tests");
    project.reset();

    project.edit(LIB, " assert_eq!(shipping(9), 5);", "");
    project.quick(&[]).exits(1).says("`a_large_order_ships_free` has lost 1 statement");
    project.write(LIB, &LIBRARY.replace("shipping", "postage"));
    project.quick(&[]).exits(0);
    project.append(LIB, "fn fee(n: u32) -> u32 { n / 2 }\n#[test] fn runs() { fee(4); }");
    project.quick(&[]).exits(4).says("in `fee`").never_says("in `postage`").says("1 test in");
    project.edit(LIB, "fee(4);", "assert_eq!(fee(9), 4);");
    project.quick(&[]).exits(0);

    // No switch can reach these.
    project.append(LIB, "const fn is_free() -> bool { true }\nconst IS_FREE: bool = is_free();\n");
    project.quick(&[]).exits(4).says("in `is_free`, `true` -> `false` was tried on 2 tests");
    project.append(LIB, "#[test] fn it_is_free() { assert!(IS_FREE); }");
    project.quick(&[]).exits(0);

    project.write("oracle-directive.toml", "[[criteria]]\ntext = 'It ships.'\ncheck = 'ships'");
    project.quick(&[]).says("`ships` is no check of any suite");
}
