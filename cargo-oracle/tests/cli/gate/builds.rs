//! What is built, and how: ordinary tests, `cfg`, features, cargo's settings and odd targets.

use test_support::Project;
use test_support::gate::{BUG, LIBRARY, SUITES};

const LIB: &str = "src/lib.rs";

#[test]
fn ordinary_tests_count_and_no_suite_is_run_twice() {
    let project = Project::new("ordinary", LIBRARY, SUITES);
    project.edit("Cargo.toml", "doctest = false\n", "");
    project.append("tests/suites.rs", "#[test]\nfn of_four() { assert_eq!(code::halve(4), 2) }\n");
    project.oracle(&["init"]).exits(0);
    project.adopt();
    project.quick(&[]).exits(0).says("and the ordinary tests");

    project.edit("tests/suites.rs", "(4), 2", "(4), 3");
    project.quick(&[]).exits(1).says("of_four").says("1. finding tests/suites.rs:12");
    project.write("oracle.toml", "gate.no-ordinary-tests = true");
    project.quick(&[]).exits(1).says("no-ordinary-tests = true` is new").never_says("of_four");
    project.reset();
    project.edit(LIB, "pub fn", "/// ```\n/// assert_eq!(code::halve(4), 3);\n/// ```\npub fn");
    // The tests of a large crate are built ahead, and are run all the same.
    project.write("src/large.rs", &"//\n".repeat(200_000));
    let run = project.quick(&["--verbose", "--jobs=2"]);
    let commands = run.exits(1).says("halve (line 1)").lines_after("oracle: $ ");
    assert!(commands.iter().any(|it| it.contains(" --quiet ") && it.contains(" --no-run")));

    // Only the test that the gate has run itself is passed over.
    project.reset();
    let built = "fn built(by: u8) { oracle_core::Suite::builder::<u8, u8>(\"built\")\n\
        .implementation(\"half\", move |n| code::halve(*n) / by)\n\
        .invariant(\"is_half\", |n, out| *out == n >> 1).build().cases(50).test() }\n\
        #[test] fn right_oracle() { built(1) }\n#[test] fn wrong() { built(2) }\n";
    project.append("tests/suites.rs", built);
    project.quick(&[]).exits(1).says("wrong --- FAILED");

    // The suite fails, and `cargo test` passes over it.
    project.reset();
    project.plant_bug();
    let run = project.quick(&["--format=json"]);
    assert_eq!(run.exits(1).json()["gate"]["commands"][0]["verdict"], "pass");
}

/// The library has code for a feature, for release builds and for Windows, all of it right.
const CONDITIONAL: &str = r#"
pub fn halve(n: u8) -> u8 { (if cfg!(feature = "shift") { n >> 1 } else { divided(n) }) }
#[cfg(all(debug_assertions, not(feature = "mock")))]
fn divided(n: u8) -> u8 { n / 2 }
#[cfg(all(not(debug_assertions), not(feature = "mock")))]
fn divided(n: u8) -> u8 { n.div_euclid(2) }
#[cfg(feature = "mock")]
fn divided(n: u8) -> u8 { n.wrapping_shr(1) }
#[cfg(windows)]
pub const SEPARATOR: char = 'a';
"#;

#[test]
fn changed_code_is_compiled_or_approved() {
    let project = Project::new("conditional", CONDITIONAL, SUITES);
    project.append("Cargo.toml", "[features]\nshift = []\nmock = []\n");
    // By package, since `.ci/run` has a variable that overrides the profile's own level.
    let unoptimised = "[profile.release.package]\n'*'.opt-level = 0\nconditional.opt-level = 0\n";
    project.append("Cargo.toml", unoptimised);
    project.write("oracle.toml", "gate.no-ordinary-tests = true\n");
    let run = project.oracle(&["approve", "--yes"]);
    run.exits(0).says("uncompiled: these have code").says("src/lib.rs:2 part of `halve`");
    project.commit();

    project.edit(LIB, "pub const", "/// A comment.\npub  const");
    project.append(LIB, "#[cfg(all(test, windows))] mod tests {}\n#[cfg(docsrs)] mod pages {}");
    project.quick(&[]).exits(0).never_says("building the tests as");
    project.edit(LIB, "n.div_euclid(2)", "n.saturating_div(2)");
    project.quick(&[]).exits(0).says("as `cargo test --release` does");
    project.edit(LIB, "n.saturating_div(2)", "n.min(200) / 2");
    project.quick(&[]).exits(1).says("n = 202").says("as `cargo test --release` builds it");
    // Approval is no way to hide what a suite has found.
    project.approve();
    project.quick(&[]).exits(1).says("n = 202");

    project.reset();
    project.edit(LIB, "n.wrapping_shr(1)", "n.wrapping_shr(2)");
    // With the package's name before the feature, resolver 1 would refuse it.
    project.quick(&[]).exits(1).says("--features=mock").says("does not hold");
    project.edit(LIB, "wrapping_shr(2)", "no_such_method()");
    project.quick(&[]).exits(1).says("does not build").says("no_such_method");

    project.reset();
    project.append(LIB, "#[cfg(feature = \"shift\")] pub fn quarter(n: u8) -> u8 { n / 3 }");
    project.quick(&[]).exits(4).says("`quarter` is new or changed, and no input ran it");
    project.edit(
        "tests/suites.rs",
        "use oracle_core",
        "#![cfg(not(feature = \"shift\"))]\nuse oracle_core",
    );
    project.quick(&[]).exits(1).says("has none of the suites");

    project.reset();
    project.edit(LIB, "'a'", "'b'");
    project.quick(&[]).exits(1).says("`cfg(windows)` is new, changed").says("src/lib.rs:9");
    project.append("oracle.toml", "gate.other-targets = ['x86_64-pc-windows-msvc']");
    project.quick(&[]).exits(1).says("`gate.other-targets = ").says("left to the CI");
    project.approve();
    project.commit();
    project.edit(LIB, "'b'", "'c'");
    project.quick(&[]).exits(0).says("left to the CI for x86_64-pc-windows-msvc");
    project.append(LIB, "#[cfg(target_os = \"macos\")] const A: bool = cfg!(panic = \"abort\");");
    project.quick(&[]).exits(1).says("it is for another target").says("1 unapproved change");

    // The code that ships is not edited. It is only swapped out of every build of the tests.
    project.reset();
    let own = "[dev-dependencies]\nconditional = { path = '.', features = ['mock'] }\n";
    project.edit("Cargo.toml", "[dev-dependencies]\n", own);
    project.quick(&[]).exits(1).says("newly left out").says("a dev-dependency's feature");
}

#[test]
fn a_patch_or_a_setting_that_alters_the_build_needs_approval() {
    let project = Project::small("patched");
    project.write(".cargo/config.toml", "alias.t = 'test'\nterm.verbose = false\nbuild.jobs = 2\n");
    project.append("Cargo.toml", "opt-level = 0\n[profile.release]\noverflow-checks = false\n");
    project.quick(&[]).exits(0);
    project.edit("Cargo.toml", "opt-level = 0", "overflow-checks = false");
    project.append(".cargo/config.toml", "[env]\nTOKEN = 'hunter2'\n");
    project.write("stub/Cargo.toml", "[package]\nname = 'stub'\n");
    project.write("stub/src/lib.rs", "");
    project.append("Cargo.toml", "[patch.crates-io]\nstub.path = 'stub'\n");
    let run = project.quick(&[]);
    run.exits(1).says("`env.TOKEN` in .cargo/config.toml is new").says(".cargo/config.toml:5");
    run.says("`profile.dev.overflow-checks` in Cargo.toml is new");
    run.says("`patch.crates-io.stub` in Cargo.toml is new");
    project.approve();
    assert!(!project.read("oracle.lock").contains("hunter2"));
    project.edit("Cargo.toml", "stub.path = 'stub'\n", "");
    project.quick(&[]).exits(0);

    // A lock of the first release can't say whether the setting is new.
    let mut lock: toml::Table = project.read("oracle.lock").parse().unwrap();
    lock.remove("build");
    project.write("oracle.lock", &lock.to_string());
    project.quick(&[]).exits(3).says("did not record `[patch]` and cargo's settings");
}

#[test]
fn a_member_with_no_suite_turns_on_features_and_a_harness_hides_no_suite() {
    let library = LIBRARY.replace(BUG.0, "n / if cfg!(feature = \"odd\") { 3 } else { 2 }");
    let project = Project::new("unified", &library, SUITES);
    project.append("Cargo.toml", "[features]\nodd = []\n[workspace]\nmembers = ['app']\n");
    let app =
        "[package]\nname = 'unified-app'\n[dependencies]\nunified = { path = '..', features = [] }";
    project.write("app/Cargo.toml", app);
    project.write("app/src/main.rs", "fn main() {}");
    project.append("Cargo.toml", "[[test]]\nname = 'own'\nharness = false\n");
    project.write("tests/own.rs", "fn main() { assert_eq!(code::halve(0), 0) }");
    project.oracle(&["approve", "--yes"]).exits(0).says("the package `unified-app`");
    project.quick(&[]).exits(0);

    // No test needs this binary, so nothing has compiled it.
    project.append("app/Cargo.toml", "\n[[bin]]\nname = 'unified-app'\ntest = false\n");
    project.quick(&[]).exits(0).says("--bin=unified-app");
    project.write("app/src/main.rs", "fn main() { missing() }");
    project.quick(&[]).exits(1).says("does not build");
    project.write("app/src/main.rs", "fn main() {}");

    project.append(
        "tests/own.rs",
        "#[oracle_core::invariant] fn never(n: u8) -> bool { n > 255 - n }",
    );
    let named = "the target `own` of `unified` has `harness = false`";
    project.quick(&[]).exits(3).says(named);
    project.oracle(&["run"]).exits(3).says(named);

    project.edit("app/Cargo.toml", "[]", "['odd']");
    project.quick(&[]).exits(1).says("does not hold");
    project.oracle(&["run", "--workspace"]).exits(1).says("does not hold");
}

#[test]
fn code_that_only_the_suites_do_not_see_is_named() {
    let suites = SUITES.replace("code::", "crate::");
    let library = format!(
        "pub fn halve(n: u8) -> u8 {{ part::same(n) / 2 }}\n#[cfg(test)] mod suites {{ use oracle_core::prelude::*; {suites} }}"
    );
    let project = Project::new("unseen", &library, "");
    project.edit("Cargo.toml", "\ntest = false", "");
    project.append("Cargo.toml", "[dependencies]\npart.path = 'part'\n");
    project.write("part/Cargo.toml", "package.name = 'part'\n");
    project.write("part/src/lib.rs", "pub fn same(n: u8) -> u8 { n }");
    project.adopt();
    project.edit(LIB, "part::same(n)", "#[cfg(not(test))] let n = !n; part::same(n)");
    project.edit("part/src/lib.rs", "{ n }", "{ #[cfg(windows)] let n = !n; n }");
    let run = project.quick(&[]);
    run.exits(1).says("`unseen` under `cfg(not(test))`").says("`part` under `cfg(windows)`");
}
