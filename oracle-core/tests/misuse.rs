//! Misuse of a macro is one error, on the offending token, that names the fix.
//!
//! In `tests/ui`, each mistake is on a line that ends with `//~` and part of its message. To accept
//! new wording, run with `TRYBUILD=overwrite`, and read the changed `.stderr` files as a user would.

use std::fs;
use std::path::Path;

#[test]
fn each_mistake_is_one_error_on_its_line() {
    // Compiles when dropped, and may rewrite the snapshots that are read below.
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");

    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ui");
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let sources = files.filter(|file| file.extension().is_some_and(|extension| extension == "rs"));
    let problems: Vec<_> = sources.flat_map(|source| problems(&source)).collect();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

/// Where a file's snapshot departs from its `//~` marks.
fn problems(file: &Path) -> Vec<String> {
    let source = fs::read_to_string(file).unwrap();
    let snapshot = fs::read_to_string(file.with_extension("stderr")).unwrap();
    let name = file.file_name().unwrap().to_string_lossy();
    let mut errors = diagnostics(&snapshot);
    let mut problems = Vec::new();
    for (line, text) in (1..).zip(source.lines()) {
        let Some((_, expected)) = text.split_once("//~ ") else { continue };
        let place = format!("tests/ui/{name}:{line}:");
        let is_it =
            |(message, at): &(&str, &str)| message.contains(expected) && at.contains(&place);
        match errors.iter().position(is_it) {
            Some(found) => drop(errors.remove(found)),
            None => problems.push(format!("{place} no error says: {expected}")),
        }
    }
    problems.extend(errors.iter().map(|(message, at)| format!("{} unmarked {message}", at.trim())));
    if !source.contains("//~ ") {
        problems.push(format!("{name} marks no mistake"));
    }
    // These differ with whether `rust-src` is installed, and with the versions of dependencies.
    for foreign in ["$RUST", "$CARGO"].into_iter().filter(|path| snapshot.contains(path)) {
        problems.push(format!("the snapshot of {name} quotes {foreign}"));
    }
    problems
}

/// The first line of each error or warning, and the next, which says where it is.
fn diagnostics(snapshot: &str) -> Vec<(&str, &str)> {
    let pairs = snapshot.lines().zip(snapshot.lines().skip(1));
    pairs.filter(|(line, _)| line.starts_with("error") || line.starts_with("warning")).collect()
}
