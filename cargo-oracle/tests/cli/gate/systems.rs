//! A lock holds on a system that lacks some of its suites and checks.

use test_support::Project;
use test_support::gate::{LIBRARY, SUITES};

const ONLY_HERE: &str = "
#[cfg(unix)]
mod only_here {
    #[oracle_core::differential(code::double, cases = 50)]
    fn doubled(n: u8) -> u16 { 2 * n as u16 }
}
#[cfg_attr(not(unix), ignore)]
#[differential(code::halve, cases = 50)]
fn halved(n: u8) -> u8 { n >> 1 }
";

#[test]
fn what_only_another_system_has_is_neither_missed_nor_dropped() {
    let weak = "#[invariant]\n    fn is_less(n: u8, out: &u8) -> bool { *out <= n }\n    #[cfg(unix)]\n    #[invariant]";
    let suites = SUITES.replace("#[invariant]", weak) + ONLY_HERE;
    let library = format!("{LIBRARY}pub fn double(n: u8) -> u16 {{ u16::from(n) << 1 }}");
    let project = Project::new("systems", &library, &suites);
    project.adopt();

    // The tree can't excuse a suite by itself.
    project.edit("tests/suites.rs", "unix", "windows");
    let run = project.quick(&[]);
    run.exits(1).says("doubled` is gone").says("halved` is gone").says("`is_half` is gone");

    // Now it is as if the lock had been approved there.
    project.edit("oracle.lock", "unix", "windows");
    project.oracle(&["check"]).exits(0).says("doubled` is for `cfg(windows)`, so it was not run");
    let lock = project.read("oracle.lock");
    project.approve();
    let kept = project.read("oracle.lock");
    for part in ["only_here.doubled", "suites.halved", "invariant is_half", "[\"is_half\"]"] {
        assert!(lock.contains(part) && kept.contains(part), "{part}");
    }

    let suites = project.read("tests/suites.rs");
    project.edit("tests/suites.rs", &ONLY_HERE.replace("unix", "windows"), "// doubled, halved");
    project.quick(&[]).exits(1).says("doubled` is gone").says("halved` is gone");

    project.write("tests/suites.rs", &format!("#![cfg(unix)]\n{suites}"));
    project.oracle(&["approve", "--yes"]).says("now checked only on systems with `cfg(unix)`");
}
