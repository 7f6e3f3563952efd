//! Code that is mostly data: what is mutated, and what the report says of the rest.

use serde_json::json;

use super::ordinary::{assert_is, project};

#[test]
fn constants_patterns_and_strings_show_holes_and_the_rest_is_named() {
    let library = r#"
mod limits {
    pub const RETRIES: u8 = 30;
    pub(crate) static FEES: [u32; 2] = [40, 50];
    pub const WIDTH: usize = 60;
}
use limits::FEES;
pub use limits::WIDTH;
pub struct Plan;
impl Plan { const NAME: &'static str = "basic"; }
pub fn retries() -> u8 { limits::RETRIES }
pub fn fee(tier: usize) -> u32 { FEES[tier] }
pub fn width() -> usize { WIDTH }
pub fn name(code: char) -> &'static str { match code { 'b' | 'B' => Plan::NAME, _ => "other" } }
pub const fn doubled(n: u8) -> u8 { n * 2 }
#[macro_export] macro_rules! is_adult { ($age:expr) => { $age >= 18 } }
"#;
    let tests = r#"#[test] fn all() {
        assert!(data::is_adult!(19));
        assert_eq!((data::retries(), data::fee(0), data::width()), (30, 40, data::WIDTH));
        assert_eq!((data::name('b'), data::doubled(3)), ("basic", 6));
    }"#;
    let files = [("src/lib.rs", library), ("tests/all.rs", tests)];
    let project = project("data", "[lib]\ntest = false\ndoctest = false", &files);
    let run = project.oracle_json(&["mutants", "--no-search"]);
    for line in
        ["= 31", "[41, 50]", "str = \"\"", "{ 'B' =>", "n + 2", "$age <= 18", "{ (WIDTH + 1) }"]
    {
        assert_is(run.exits(4), line, "caught", &["tests/all.rs - all"]);
    }
    for line in ["[40, 51]", "{ 'b' =>", "$age > 18"] {
        assert_is(&run, line, "survived", &[]);
    }
    assert_is(&run, "_ => \"\"", "unreached", &[]);

    // The test would not see a switched `WIDTH`, and so would catch what a real edit gets past it.
    let unmutated = &run.json()["unmutated"];
    assert_eq!(
        (&unmutated["lines"], &unmutated["items"][0]["name"]),
        (&json!(1), &json!("limits::WIDTH"))
    );
    project.write("report.json", &run.stdout);
    project.oracle(&["report", "report.json"]).says("src/lib.rs:5: 1 line of `limits::WIDTH`");
    for format in ["--format=text", "--format=junit", "--format=github"] {
        project
            .oracle(&["report", "report.json", format])
            .says("10% of the code had no mutant (1 of 10 lines)");
    }
}

#[test]
fn a_const_fn_is_mutated_unless_the_compiler_evaluates_it() {
    let library = "pub const fn when_run(n: u8) -> u8 { n * 2 }
pub const fn in_a_test(n: u8) -> u8 { n * 3 }
pub const fn unforeseen(n: u8) -> u8 { n * 4 }
#[cfg(test)] const fn never_called() -> u8 { unforeseen(1) }
#[doc = include_str!(\"../README.md\")] pub const fn in_readme(n: u8) -> u8 { n }
pub fn other(n: u8) -> u8 { n * 5 }
";
    let tests = "const NINE: u8 = early::in_a_test(3);
        #[test] fn all() { assert_eq!((early::when_run(3), NINE, early::unforeseen(3)), (6, 9, 12)); }
        #[test] fn other() { assert_eq!(early::other(3), 15) }";
    let readme = "```\nconst ONE: u8 = early::in_readme(1);\n```";
    let files = [("src/lib.rs", library), ("tests/all.rs", tests), ("README.md", readme)];
    let project = project("early", "", &files);
    let run = project.oracle_json(&["mutants", "--no-search"]);
    assert_is(run.exits(0), "n + 2", "caught", &["tests/all.rs - all"]);
    assert_eq!(run.json()["unmutated"]["items"][0]["name"], "in_a_test");
    assert_eq!(run.json()["warnings"], json!([]));

    project.edit("tests/all.rs", "const NINE", "const SIX: u8 = early::when_run(3); const NINE");
    project.oracle(&["mutants", "--no-search", "--tests"]).exits(3).says("could have no mutant");
}

#[test]
fn a_file_that_cannot_be_parsed_is_no_pass() {
    let library = "pub mod old; pub fn next(n: u8) -> u8 { n + 1 }
        #[test] fn adds() { assert_eq!(next(4), 5) }";
    let files = [("src/lib.rs", library), ("src/old.rs", "pub type Rule = Box<Fn(u8) -> u8>;")];
    let project = project("unparsed", "[lib]\ndoctest = false\nedition = '2015'", &files);
    project.oracle(&["mutants", "--no-search"]).exits(3).says("src/old.rs:1 has no mutants");
    project.edit("src/old.rs", "Fn", "dyn Fn");
    project.oracle(&["mutants", "--no-search"]).exits(0);
}
