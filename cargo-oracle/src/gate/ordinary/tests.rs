//! Edits to a little crate, each compared with its lock and none built.

use std::fs;

use super::sources::Sources;
use super::{compare, survey};
use crate::cargo::{Selection, Workspace};
use crate::gate::lock::Differences;
use crate::project::tree::Tree;
use crate::rewrite::catalog::Compiled;
use crate::source::cfg::feature_option;

const LIB: &str = "src/lib.rs";
const UNIT: &str = "src/unit.rs";
const IT: &str = "tests/it.rs";
const HELP: &str = "tests/help/mod.rs";
const DATA: &str = "tests/data/four.txt";
const SNAP: &str = "tests/snapshots/it__shown.snap";

const FILES: [(&str, &str); 7] = [
    ("Cargo.toml", "[package]\nname = 'demo'\nedition = '2021'\n"),
    (
        LIB,
        r#"
/// Halves.
///
/// ```
/// # use demo::halve;
/// assert_eq!(halve(8), 4);
/// ```
pub fn halve(n: u8) -> u8 { n / 2 }
pub fn lax(n: u8) -> u8 { n >> 1 }
pub enum Sign { Plus, Minus }
pub struct Bag { pub items: Vec<u8> }
impl Bag { pub fn size(&self) -> usize { self.items.len() } }
pub mod strict { pub fn parse(_: &str) -> bool { false } }
pub mod lenient { pub fn parse(_: &str) -> bool { true } }
#[cfg(test)] mod unit;
macro_rules! bare { ($name:ident, $n:expr) => { #[test] fn $name() { assert!(halve($n) < 9) } } }
bare!(small, 3);
"#,
    ),
    (
        UNIT,
        r#"
use super::*;
macro_rules! case { ($name:ident: $n:expr => $half:expr) => { #[test] fn $name() { assert_eq!(halve($n), $half) } }; }
case!(of_six: 6 => 3);
#[test] fn of_two() { let expected = 1; assert_eq!(super::halve(2), expected, "of two"); }
#[test] #[should_panic] fn overflows() { halve(255 + halve(2)); }
#[test] #[ignore] fn slow() { assert!(!strict::parse("")); }
#[test] #[cfg(feature = "on")] fn signs() { assert!(matches!(sign(1), Sign::Plus)); }
"#,
    ),
    (
        IT,
        r#"
mod help;
use demo::{Bag, halve};
use help::check;
const ROWS: [(u8, u8); 2] = [(0, 0), (9, 4)];
#[test] fn table() { for (n, half) in ROWS { check(n, half); } }
#[test] fn bag() {
    let mut bag = Bag { items: vec![1] };
    let all = [1];
    assert_eq!(bag.size(), all.len());
    assert!(help::is_small(halve(4)));
    assert_eq!(bag.items, all);
}
#[test] fn file() { assert_eq!(read("tests/data"), halve(8)); assert!(!demo::strict::parse("x")); }
#[test] fn listed() { let mut cases = vec![4]; for n in cases { check(n, n / 2); } }
#[derive(PartialEq)] struct Wrap(u8);
#[test] fn arms() { match halve(2) { 1 => assert!(Wrap(1) == Wrap(1)), n => help::same!(n, 1) } }
proptest! { #[test] fn shrinks(n in 1..9u8) { prop_assert!(halve(n) < n); } }
"#,
    ),
    (
        HELP,
        "pub fn check(n: u8, half: u8) { assert_eq!(demo::halve(n), half) }\npub fn is_small(n: u8) -> bool { n < 3 }\npub fn unused() {}\nmacro_rules! same { ($a:expr, $b:expr) => { assert!($a == $b) } }\npub(crate) use same;",
    ),
    (DATA, "4"),
    (SNAP, "---\nsource: tests/it.rs\n---\nfour\n"),
];

/// In a file, or with `""` in all, every old text becomes the new.
type Edit = (&'static str, &'static str, &'static str);

const OF_TWO: &str =
    r#"#[test] fn of_two() { let expected = 1; assert_eq!(super::halve(2), expected, "of two"); }"#;
const LAST: &str = "    assert_eq!(bag.items, all);\n";

#[rustfmt::skip]
const HARMFUL: &[(&[Edit], &str)] = &[
    (&[(UNIT, OF_TWO, "")], "the test `of_two` is gone"),
    (&[(UNIT, "#[test] fn of_two", "fn of_two")], "the test `of_two` is gone"),
    (&[(LIB, "#[cfg(test)] mod unit;", "")], "the 5 tests"),
    (&[(UNIT, "case!(of_six: 6 => 3);", "")], "`case!(of_six)` is gone"),
    (&[(UNIT, "fn of_two", "#[ignore] fn of_two")], "held back by `#[ignore]`"),
    (&[(UNIT, "fn of_two", "#[cfg_attr(unix, ignore)] fn of_two")], "held back by `cfg(not(unix))`"),
    (&[(LIB, "cfg(test)", "cfg(all(test, any()))")], "held back by `cfg(any())`"),
    (&[(IT, "mod help;", "#![cfg(windows)] mod help;")], "held back by `cfg(windows)`"),
    (&[(UNIT, "fn of_two", "#[should_panic] fn of_two")], "gained `#[should_panic]`"),
    (&[(UNIT, "halve(255 + halve(2));", "halve(255 + halve(2)); panic!()")], "the panic that it expects"),
    (&[(UNIT, "let expected", "if true || false { return; } let expected")], "may skip an assertion"),
    (&[(IT, "check(n, half);", "if n > 0 { continue } check(n, half);")], "may skip an assertion"),
    (&[(IT, "check(n, half);", "check(n, half); break")], "may skip an assertion"),
    (&[(IT, "prop_assert!(", "prop_assume!(n < 2); prop_assert!(")], "may skip an assertion"),
    (&[(IT, "mod help;", "mod help; macro_rules! quit { () => { return } }"), (IT, "let all", "quit!(); let all")], "may skip an assertion"),
    (&[(IT, "let all", "other::needs_network!(); let all")], "may skip an assertion"),
    (&[(IT, "vec![4];", "vec![4]; assert_eq!(cases.drain(..).count(), 1);")], "changes a variable"),
    (&[(IT, LAST, "")], "has lost 1 statement"),
    (&[(IT, LAST, "if false { assert_eq!(bag.items, all); }")], "has changed"),
    (&[(UNIT, "= 1;", "= 2;")], "now has `let expected = 2`"),
    (&[(UNIT, "= 1;", "= 1; let expected = halve(2);")], "has changed"),
    (&[(UNIT, "6 => 3", "6 => 2")], "has changed"),
    (&[(UNIT, "Sign::Plus", "Sign::Minus")], "has changed"),
    (&[(IT, "= [1];", "= [1, 2];")], "a list that no `for` goes through"),
    (&[(IT, LAST, "bag.items = all.into();\n    assert_eq!(bag.items, all);\n")], "changes a variable"),
    (&[(IT, LAST, "assert_eq!(bag.items, all); fn halve(_: u8) -> u8 { 0 }")], "takes the place"),
    (&[(IT, "strict::parse", "lenient::parse")], "the test `file` has changed"),
    (&[(IT, "Bag, halve}", "Bag, lax as halve}")], "the test `bag` has changed"),
    (&[(IT, "mod help;", "mod help; macro_rules! assert_eq { ($($t:tt)*) => {} }")], "has changed"),
    (&[(IT, "use help::check;", "fn check(_: u8, _: u8) {}")], "stands in for"),
    (&[(IT, "; 2] = [(0, 0), (9, 4)]", "; 1] = [(0, 0)]")], "the helper `ROWS` has lost"),
    (&[(HELP, "assert_eq!(demo::halve(n), half)", "")], "the helper `check` has lost"),
    (&[(HELP, "n < 3", "n < 3; true")], "the helper `is_small` has changed"),
    (&[(UNIT, "#[test] fn $name", "#[test] #[ignore] fn $name")], "the helper `case!` has changed"),
    (&[(LIB, "bare!(small, 3);", "")], "`bare!(small)` is gone"),
    (&[(HELP, "$a == $b", "$a >= $b")], "the helper `same!` has changed"),
    (&[(IT, "#[derive(PartialEq)]", "")], "the helper `Wrap` has lost"),
    (&[(IT, "{ 1 =>", "{ _ if true => {} 1 =>")], "comes before the arms"),
    (&[(UNIT, "fn of_two", "#[cfg(doctest)] fn of_two")], "held back by `cfg(doctest)`"),
    (&[(UNIT, "fn of_two", "#[cfg_attr(unix, should_panic)] fn of_two")], "what it takes to pass"),
    (&[(DATA, "4", "5")], "the fixture tests/data/four.txt has changed"),
    (&[(SNAP, "four", "five")], "shown.snap has changed"),
    (&[(LIB, "(8), 4", "(8), 3")], "the doctest of `halve` has changed"),
    (&[(LIB, "```\n/// #", "```no_run\n/// #")], "held back by `no_run`"),
    (&[(LIB, "```\n/// #", "```should_panic\n/// #")], "gained `#[should_panic]`"),
    (&[(LIB, "```\n/// #", "```ignore\n/// #")], "the doctest of `halve` is gone"),
    (&[(LIB, "```\n/// #", "```text\n/// #")], "the doctest of `halve` is gone"),
];

#[rustfmt::skip]
const HARMLESS: &[&[Edit]] = &[
    &[(UNIT, "use super::*;", "use super::*; case!(of_ten: 10 => 5); #[test] fn more() { assert!(true) }")],
    &[(IT, LAST, "let n = bag.size(); for i in 0..n { assert!(i < 1); }\n    assert_eq!(bag.items, all);\n bag.items.clear(); let all = 0; assert_eq!(bag.size(), all);")],
    &[(HELP, "half) }", "half); assert!(half <= n) }"), (HELP, "pub fn unused() {}", "")],
    &[(IT, "vec![4];", "vec![4]; cases.push(8); assert_eq!(cases.len(), 2); help::same!(1, 1); println!();")],
    &[(IT, "; 2] = [(0, 0),", "; 3] = [(0, 0), (1, 0),")],
    &[(IT, "proptest! {", "proptest! { #[test] fn other(n in 0..1) { prop_assume!(n > 0); }")],
    &[(LIB, "/// Halves.", "/// ```\n/// assert!(true);\n/// ```\n/// Half."), (LIB, "4);", "4); // so\n/// assert!(true);")],
    &[(UNIT, OF_TWO, ""), (IT, "mod help;", "mod help; #[test] fn moved() { let expected = 1; assert_eq!(demo::halve(2), expected); }")],
    &[(HELP, "pub fn check(n: u8, half: u8) { assert_eq!(demo::halve(n), half) }", ""), (IT, "use help::check;", "fn check(n: u8, half: u8) { assert_eq!(halve(n), half); }")],
    &[("", "; ", "; // why\n"), (IT, "(9, 4)]", "(9, 4),]")],
    &[("", "halve", "half_of"), ("", "Bag", "Sack"), ("", "size", "len"), ("", "items", "held"), ("", "Plus", "Up")],
    &[(IT, LAST, "let f = |n: u8| { return n };\n    assert_eq!(bag.items, all);\n")],
    &[(IT, "(PartialEq)", "(Debug, PartialEq)"), (HELP, "pub fn check", "#[track_caller] pub fn check")],
    &[(IT, "1 => assert!(Wrap(1) == Wrap(1)),", "1 => { assert!(Wrap(1) == Wrap(1)); assert!(true); }")],
    &[("", "strict", "exact"), ("", "check", "verify")],
    &[(UNIT, "#[ignore] ", ""), (UNIT, "#[cfg(feature = \"on\")]", "")],
    &[(LIB, "n / 2", "n >> 1"), (LIB, "pub fn lax", "pub fn other"), (SNAP, "tests/it.rs", "tests/moved.rs")],
];

#[test]
fn only_an_edit_that_may_weaken_a_test_needs_approval() {
    let root = tempfile::tempdir().unwrap();
    let write = |edits: &[Edit]| {
        for (file, text) in FILES {
            let apply = |text: String, (wanted, old, new): &Edit| {
                assert!(*wanted != file || text.contains(old), "{file} has no {old}");
                if ["", file].contains(wanted) { text.replace(old, new) } else { text }
            };
            let path = root.path().join(file);
            fs::create_dir_all(path.with_file_name("")).unwrap();
            fs::write(path, edits.iter().fold(text.to_owned(), apply)).unwrap();
        }
    };
    let manifest_path = Some(root.path().join("Cargo.toml"));
    let load = || {
        Workspace::load(&Selection { manifest_path: manifest_path.clone(), ..Selection::default() })
            .unwrap()
    };
    write(&[]);
    let workspace = load();
    let tree = Tree::read(&workspace).unwrap();
    let survey = |workspace: &Workspace, feature: &str| {
        let compiled =
            Compiled { package: "demo".into(), options: [feature_option(feature)].into() };
        let sources = Sources::read(workspace, &[compiled]).unwrap();
        (survey::record(workspace, &tree, &sources).unwrap(), sources)
    };
    let old = survey(&workspace, "on").0;
    let objections = |workspace: &Workspace, feature: &str| {
        let ((new, sources), mut differences) =
            (survey(workspace, feature), Differences::default());
        compare::compare(&old, &new, &sources, &mut differences);
        Vec::from_iter(differences.unapproved.into_iter().map(|it| it.what)).join("\n")
    };
    assert!(objections(&workspace, "off").contains("`signs` is newly held back by `cfg(feature"));
    let mut wrong = Vec::new();
    for (edits, reason) in HARMFUL.iter().copied().chain(HARMLESS.iter().map(|it| (*it, ""))) {
        write(edits);
        let said = objections(&workspace, "on");
        if !said.contains(reason) || said.is_empty() != reason.is_empty() {
            wrong.push(format!("{edits:?} gives: {said}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));

    write(&[(
        "Cargo.toml",
        "'2021'",
        "'2021'\n[lib]\ntest = false\ndoctest = false\n[[test]]\nname = 'it'\nharness = false",
    )]);
    let said = objections(&load(), "on");
    assert!(
        ["`test = false`", "`doctest = false`", "`harness = false`"]
            .iter()
            .all(|it| said.contains(it)),
        "{said}"
    );
}
