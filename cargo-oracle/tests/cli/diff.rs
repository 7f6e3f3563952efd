//! `diff`, in real git repositories.

use std::fs;

use serde_json::{Value, json};
use test_support::{Project, Run, repository};

#[track_caller]
pub fn function(run: &Run, name: &str) -> Value {
    let functions = run.json()["functions"].as_array().unwrap().clone();
    functions
        .into_iter()
        .find(|it| it["name"] == name)
        .unwrap_or_else(|| panic!("no {name}: {}", run.stdout))
}

#[track_caller]
fn assert_diverges(run: &Run, name: &str, inputs: &[&str]) {
    let function = function(run, name);
    assert_eq!(
        (&function["outcome"], &function["differences"][0]["inputs"]),
        (&json!("diverged"), &json!(inputs)),
        "{function:#}"
    );
}

fn named(run: &Run, outcome: &str) -> Vec<String> {
    let functions = run.json()["functions"].as_array().unwrap().clone();
    let with_outcome = functions.iter().filter(|it| it["outcome"] == outcome);
    with_outcome.map(|it| it["name"].as_str().unwrap().to_owned()).collect()
}

/// Compares on fewer cases than by default.
fn briefly(project: &Project, cases: &str, arguments: &[&str]) -> Run {
    Run::of(project.oracle_command(&[&["diff"], arguments].concat()).env("ORACLE_CASES", cases))
}

#[test]
fn two_releases_of_strsim_differ_in_jaro_and_not_in_levenshtein() {
    let project = Project::new("releases", "", "");
    project.edit("Cargo.toml", "[dev-dependencies]", "[dev-dependencies]\na = { package = \"strsim\", version = \"=0.10.0\" }\nb = { package = \"strsim\", version = \"=0.11.1\" }");
    project.edit("Cargo.toml", "oracle-core.path", "# oracle-core.path");
    project.cargo(&["vendor"]).exits(0);
    let read = |folder: &str| {
        ["Cargo.toml", "src/lib.rs"]
            .map(|file| (file, project.read(&format!("vendor/{folder}/{file}"))))
    };
    let releases = [read("strsim-0.10.0"), read("strsim")];
    ["vendor", "tests"].iter().for_each(|folder| fs::remove_dir_all(project.path(folder)).unwrap());
    // Vendoring took oracle-core's dependencies out of it, and other versions would be built anew.
    fs::copy(repository().join("Cargo.lock"), project.path("Cargo.lock")).unwrap();
    for release in releases {
        release.iter().for_each(|(file, text)| project.write(file, text));
        project.commit();
    }
    let run = briefly(&project, "1000", &["HEAD~1", "--format=json"]);
    for name in ["jaro", "jaro_winkler"] {
        let difference = &function(run.exits(1), name)["differences"][0];
        let [old, new] =
            ["old", "new"].map(|side| difference[side].as_str().unwrap().parse::<f64>().unwrap());
        let letters: usize = difference["inputs"]
            .as_array()
            .unwrap()
            .iter()
            .map(|text| text.as_str().unwrap().chars().count() - 2)
            .sum();
        assert!((old - new).abs() > 0.001 && letters <= 10, "{difference:#}");
    }
    assert_eq!(function(&run, "levenshtein")["outcome"], "same");
    assert_eq!(named(&run, "not-compared"), [""; 0]);
}

const SHAPES: &str = r#"
mod inner {
    pub fn clamp(n: u32) -> u32 { n.min(limit()) }
    fn limit() -> u32 { 100 }
}
pub use inner::clamp;

pub const GREETING: &str = "hello";
pub fn version() -> &'static str { env!("CARGO_PKG_VERSION") }

#[derive(Debug, Default)]
pub struct Stack { items: Vec<u8> }
impl Stack {
    pub fn new() -> Self { Self::default() }
    pub fn push(&mut self, item: u8) { self.items.push(item) }
    pub fn pop(&mut self) -> Option<u8> { self.items.pop() }
    pub fn len(&self) -> usize { self.items.len() }
    pub fn iter(&self) -> impl Iterator<Item = &u8> { self.items.iter() }
}

#[derive(Clone, Copy, Debug)]
pub struct Point { pub x: i16, pub y: i16 }
#[derive(Debug)]
pub enum Shape { Dot(Point), Line { from: Point, to: Point }, Group(Vec<Shape>) }
pub fn points(shape: &Shape) -> usize {
    match shape { Shape::Dot(_) => 1, Shape::Line { .. } => 2, Shape::Group(all) => all.iter().map(points).sum() }
}
impl std::fmt::Display for Point {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { write!(f, "{}/{}", self.x, self.y) }
}

#[derive(Debug, serde::Deserialize)]
pub struct Quota { used: u8, limit: u8 }
pub fn is_full(quota: &Quota) -> bool { quota.used >= quota.limit }

#[derive(Debug, arbitrary::Arbitrary)]
pub struct Level(u8);
pub fn is_high(level: Level) -> bool { level.0 > 9 }

pub fn largest<T: Ord + Copy>(items: &[T]) -> Option<T> { items.iter().copied().max() }
pub fn shout(text: impl AsRef<str>) -> String { text.as_ref().to_uppercase() }
pub fn count<I: IntoIterator<Item = S>, S: AsRef<str>>(words: I) -> usize { words.into_iter().count() }
pub fn sort(items: &mut [u8]) { items.sort() }
pub fn triangle(n: u64) -> u64 { let mut sum = 0; for step in 0..n { sum += step } sum }
pub fn padding(n: usize) -> usize { std::hint::black_box(vec![1_u8; n]).len() }
pub trait Sized8 { fn size(&self) -> u8; }
impl Sized8 for u8 { fn size(&self) -> u8 { *self } }
pub fn size_of(it: impl Sized8) -> u8 { it.size() }
#[derive(Debug)]
pub struct Leaked(*const u8);
impl Leaked {
    pub fn new(n: u8) -> Self { Self(Box::leak(Box::new(n))) }
    pub fn is_null(&self) -> bool { self.0.is_null() }
}
pub fn apply(f: impl Fn(u8) -> u8) -> u8 { f(1) }
"#;

fn shapes(name: &str) -> Project {
    let project = Project::new(name, SHAPES, "");
    let dependencies = "[dependencies]\nserde = { version = \"1\", features = [\"derive\"] }\narbitrary = { version = \"1\", features = [\"derive\"] }";
    project.edit(
        "Cargo.toml",
        "[dev-dependencies]",
        &format!("{dependencies}\n[dev-dependencies]"),
    );
    project.commit();
    project
}

#[test]
fn each_change_is_found_through_the_public_interface() {
    let project = shapes("changed");
    for (old, new) in [
        ("{ 100 }", "{ 101 }"),
        ("\"hello\"", "\"hi\""),
        ("{ self.items.pop() }", "{ (self.len() != 2).then(|| self.items.pop())? }"),
        ("Shape::Line { .. } => 2", "Shape::Line { from, to } => 1 + usize::from(from.x <= to.x)"),
        ("{}/{}", "{}:{}"),
        ("used >= quota", "used > quota"),
        ("level.0 > 9", "level.0 > 10"),
        (".copied().max()", ".copied().min()"),
        ("into_iter().count()", "into_iter().count().min(1)"),
        ("items.sort()", "items.reverse()"),
    ] {
        project.edit("src/lib.rs", old, new);
    }
    project.write("untracked.txt", "");
    project.run("git", &["add", "untracked.txt"]).exits(0);
    let before = project.files("");
    let run = project.oracle_json(&["diff", "HEAD"]);
    assert_diverges(run.exits(1), "clamp", &["101"]);
    assert_diverges(&run, "GREETING", &[]);
    assert_diverges(&run, "<Point as Display>::fmt", &["Point { x: 0, y: 0 }"]);
    assert_diverges(&run, "is_full", &["Quota { used: 0, limit: 0 }"]);
    assert_diverges(&run, "is_high", &["Level(10)"]);
    assert_diverges(&run, "largest", &["[0, 1]"]);
    assert_diverges(&run, "count", &[r#"["", ""]"#]);
    assert_diverges(&run, "sort", &["[0, 1]"]);
    assert!(
        function(&run, "Stack::pop")["differences"][0]["inputs"][0]
            .as_str()
            .unwrap()
            .ends_with("().push(0).push(0)")
    );
    assert!(
        function(&run, "points")["differences"][0]["inputs"][0]
            .as_str()
            .unwrap()
            .starts_with("Shape::Line {")
    );
    assert_eq!(
        named(&run, "same"),
        [
            "<u8 as Sized8>::size",
            "Leaked::is_null",
            "Leaked::new",
            "Stack::new",
            "padding",
            "shout",
            "size_of",
            "triangle",
            "version"
        ]
    );
    assert!(
        function(&run, "apply")["reason"].as_str().unwrap().contains("no way to make a `impl Fn")
    );
    assert_eq!(project.files(""), before);
}

#[test]
fn a_refactor_is_go_unless_some_of_it_was_never_run() {
    let project = shapes("refactored");
    let program = "struct Flags(u8);\nfn main() { println!(\"{}\", Flags(1).0) }";
    project.write("src/main.rs", program);
    project.edit("src/lib.rs", "pub fn apply", "pub fn dropped() {}\npub fn apply");
    project.commit();
    project.write("src/main.rs", &format!("/// A comment is no change.\n{program}"));
    project.edit("src/lib.rs", "pub fn dropped() {}\n", "");
    for (old, new) in [
        ("{ n.min(limit()) }", "{\n if n < limit() { n } else { limit() } }"),
        ("items: Vec<u8>", "items: std::collections::VecDeque<u8>"),
        ("self.items.push(", "self.items.push_back("),
        ("self.items.pop()", "self.items.pop_back()"),
        (
            "pub fn sort(items: &mut [u8]) { items.sort() }",
            "/// Sorts.\npub fn sort(items: &mut [u8]) { items.sort_unstable() }\npub fn added() {}",
        ),
        ("let mut sum = 0; for step in 0..n { sum += step } sum", "n * n.saturating_sub(1) / 2"),
    ] {
        project.edit("src/lib.rs", old, new);
    }
    briefly(&project, "500", &["HEAD"])
        .exits(0)
        .says("no difference found, but 1 function was removed")
        .says("added: 1 function");
    project.edit("src/main.rs", "Flags(1)", "Flags(2)");

    project.edit("src/lib.rs", "{ f(1) }", "{ f(2) }");
    project.edit(
        "src/lib.rs",
        " if n < limit()",
        " if n == 1_234_567_891 {\nreturn 7;\n}\n if n < limit()",
    );
    briefly(&project, "500", &["HEAD"]).exits(1).says("n = 1234567891");
    project.edit("src/lib.rs", "1_234_567_891", "12_345 * 54_321");
    let run = briefly(&project, "500", &["HEAD"]);
    run.exits(3).says("src/lib.rs:4 in `clamp`").says("in `apply`");
    run.says("src/main.rs:3 in `main`").says("add `--lib`");
    let accepting =
        ["HEAD", "--lib", "--accept", "clamp", "--accept", "apply", "--accept", "other"];
    briefly(&project, "500", &accepting).exits(0).says("`--accept other` matches nothing");
}

/// Each is a function's body, and an edit to it that only one input in 2⁶⁴ would show.
const RARE_EDITS: [(&str, &str, &str, &str); 8] = [
    (
        "arm",
        "match n.reverse_bits() {\nRARE => None,\n_ => Some(n),\n}",
        "RARE => None",
        "RARE => Some(n)",
    ),
    ("tail", "if is_rare(n) {\nNone\n} else {\nSome(n)\n}", "\nNone", "\nn.checked_mul(n)"),
    (
        "closure",
        "Some(n).filter(|n| is_rare(*n))\n.map(|n| n.reverse_bits())",
        "reverse_bits",
        "swap_bytes",
    ),
    (
        "operand",
        "Some(n).filter(|_| is_rare(n)\n&& n.is_power_of_two())",
        "n.is_power_of_two()",
        "is_rare(n)",
    ),
    (
        "repeated",
        "if n == 0 {\nreturn None;\n}\nSome(n)",
        "\nSome(n)",
        "\nif is_rare(n) {\nreturn None;\n}\nSome(n)",
    ),
    (
        "statement",
        "let mut m = n;\nif is_rare(n) {\nm = m.swap_bytes();\nm = m.reverse_bits();\n}\nSome(m)",
        "m = m.reverse_bits();\n",
        "",
    ),
    (
        "removed",
        "if is_rare(!n) {\nreturn Some(!n);\n}\nSome(n)",
        "if is_rare(!n) {\nreturn Some(!n);\n}\n",
        "",
    ),
    ("LIMIT", "if is_rare(n) {\nreturn Some(LIMIT);\n}\nSome(n)", "", ""),
];

#[test]
fn a_changed_line_of_any_kind_that_no_input_came_to_is_unknown() {
    let library = |is_edited: bool, rare: &str| {
        let function = |(name, body, old, new): (&str, &str, &str, &str)| {
            let body = if is_edited { body.replace(old, new) } else { body.to_owned() };
            format!("pub fn of_{}(n: u64) -> Option<u64> {{\n{body}\n}}\n", name.to_lowercase())
        };
        format!(
            "const RARE: u64 = {rare};\nconst LIMIT: u64 = {};\n\
             fn is_rare(n: u64) -> bool {{ n.reverse_bits() == RARE }}\n{}",
            u8::from(is_edited),
            RARE_EDITS.map(function).concat()
        )
    };
    let project = Project::new("rare", &library(false, "0x1234_5678_9abc_def1"), "");
    project.commit();
    project.write("src/lib.rs", &library(true, "0x1234_5678_9abc_def1"));
    let report = project.oracle_json(&["diff", "HEAD"]).exits(3).json();
    let unrun: Vec<_> = report["unrun"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["name"].as_str().unwrap().trim_start_matches("of_"))
        .collect();
    assert_eq!(unrun, [&["LIMIT"], &RARE_EDITS.map(|edit| edit.0)[..7]].concat());

    // Once inputs come there, the same lines count as run.
    project.write("src/lib.rs", &library(false, "u64::MAX"));
    project.commit();
    project.write("src/lib.rs", &library(true, "u64::MAX"));
    assert_eq!(project.oracle_json(&["diff", "HEAD"]).exits(1).json()["unrun"], json!([]));
}

#[test]
fn rounding_is_told_apart_and_hides_nothing() {
    let project = Project::new("rounded", "pub fn third(n: u16) -> f64 { f64::from(n) / 3.0 }", "");
    project.oracle(&["diff", "HEAD"]).exits(2).says("not a git repository");
    project.commit();
    project.oracle(&["diff", "nowhere"]).exits(2).says("no revision `nowhere`");

    project.edit("src/lib.rs", "/ 3.0", "* (1.0 / 3.0)");
    project
        .oracle(&["diff", "HEAD"])
        .exits(1)
        .says("rounding: `rounded::third`")
        .never_says("divergence");
    project.oracle(&["diff", "HEAD", "--allow-rounding"]).exits(0);

    project.edit("src/lib.rs", "f64::from(n)", "f64::from(n.min(60_000))");
    assert_diverges(
        project.oracle_json(&["diff", "HEAD", "--allow-rounding"]).exits(1),
        "third",
        &["60001"],
    );
    project.oracle(&["diff", "HEAD", "--accept", "third"]).exits(0).says("which is accepted");
}

#[test]
fn a_change_in_another_member_of_the_workspace_is_found() {
    let project = Project::new("outer", "pub fn twice(n: u8) -> u32 { inner::wide(n) * 2 }", "");
    let workspace = "[workspace]\npackage.version = \"1.2.0\"\n[dependencies]\ninner = { path = \"inner\", version = \"1.2\" }\n[dev-dependencies]";
    project.edit("Cargo.toml", "[dev-dependencies]", workspace);
    project.write("inner/Cargo.toml", "[package]\nname = \"inner\"\nversion.workspace = true\n");
    project.write(
        "inner/src/lib.rs",
        "pub fn wide(n: u8) -> u32 { n as u32 }\npub fn spare() -> u8 { 1 }",
    );
    project.commit();
    project.edit("inner/src/lib.rs", "{ 1 }", "{ 2 }");
    project.oracle(&["diff", "HEAD"]).exits(3).says("inner/src/lib.rs:2 in `spare`");
    project.edit("inner/src/lib.rs", "n as u32", "n.max(1) as u32");
    assert_diverges(project.oracle_json(&["diff", "HEAD"]).exits(1), "twice", &["0"]);
}
