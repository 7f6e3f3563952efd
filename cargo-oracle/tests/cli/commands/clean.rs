//! What is removed from `target/oracle/`, on request or for its age.

use std::fs::File;
use std::time::{Duration, SystemTime};

use crate::rewrite::library;

#[test]
fn builds_go_when_asked_or_when_old_and_records_only_when_asked() {
    let project = library("2021", "pub fn one() -> u8 { 1 }");
    let files = [
        "evidence/a/1.json",
        "critique/rounds-1.json",
        "critique/probes/a",
        "traced/a",
        "../oracle-c/a",
    ];
    let path = |file: &str| format!("target/oracle/{file}");
    let fill = || files.iter().for_each(|file| project.write(&path(file), "text"));
    let left = || files.map(|file| project.path(&path(file)).exists());
    let list = || project.oracle(&["mutants", "--list", "--lib"]);
    fill();
    list().exits(0);
    assert_eq!(left(), [true; 5]);

    let stamp = File::create(project.path(&path("built-since"))).unwrap();
    stamp.set_modified(SystemTime::now() - Duration::from_secs(31 * 24 * 60 * 60)).unwrap();
    let other_run = File::open(project.path(&path("in-use.lock"))).unwrap();
    fs4::FileExt::lock_shared(&other_run).unwrap();
    list().exits(0);
    project.oracle(&["clean"]).exits(2).says("let it end first");
    assert_eq!(left(), [true; 5]);
    drop(other_run);
    list().exits(0).says("over 30 days old");
    assert_eq!(left(), [true, true, false, false, false]);

    fill();
    project.oracle(&["clean"]).exits(0).says("MB from target");
    assert_eq!(left(), [true, true, false, false, false]);
    project.oracle(&["clean", "--all"]).exits(0);
    assert_eq!(project.files("target/oracle").into_values().collect::<Vec<_>>(), [b""]);
}
