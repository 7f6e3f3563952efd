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
pub enum Level { Low = 1 }
"#;
    let tests = r#"#[test] fn all() {
        assert!(data::is_adult!(19));
        assert_eq!((data::retries(), data::fee(0), data::width()), (30, 40, data::WIDTH));
        assert_eq!((data::name('b'), data::doubled(3)), ("basic", 6));
    }"#;
    let files = [("src/lib.rs", library), ("tests/all.rs", tests)];
    let project = project("data", "[lib]\ntest = false\ndoctest = false", &files);
    let run = project.oracle_json(&["mutants", "--no-search", "--time=1h"]);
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
    assert_is(&run, "usize = 61", "survived", &[]);
    project.write("report.json", &run.stdout);
    let text = project.oracle(&["report", "report.json"]);
    text.says("the tests pass with 2 mutants in `limits::WIDTH`")
        .says("src/lib.rs:17: 1 line of `Level`");
    for format in ["--format=text", "--format=junit", "--format=github"] {
        project
            .oracle(&["report", "report.json", format])
            .says("10% of the code had no mutant (1 of 11 lines)");
    }
}

#[test]
fn what_the_compiler_evaluates_is_built_apart() {
    let library = "#![deny(warnings)]
pub const fn when_run(n: u8) -> u8 { n * 2 }
pub const fn in_a_test(n: u8) -> u8 { !n }
#[doc = include_str!(\"../README.md\")] pub const fn in_readme() -> char {
    'a'
}
pub const fn asserted(n: i8) -> i8 { -n }
const _: () = assert!(asserted(1) < 0);
/// ```no_run
/// const _: () = assert!(early::sign(true) != early::sign(false));
/// ```
pub const fn sign(is_up: bool) -> Sign { if is_up { Up as Sign } else { Down as Sign } }
pub type Sign = u8;
enum Way { Up, Down }
use Way::*;
";
    let tests = "const ALL: u8 = early::in_a_test(0);
        #[test] fn all() { assert_eq!((early::when_run(3), ALL), (6, 255)); }";
    let readme = "```\nconst A: char = early::in_readme(); assert_eq!(A, 'a');\n```";
    let files = [("src/lib.rs", library), ("tests/all.rs", tests), ("README.md", readme)];
    let project = project("early", "[lib]\ntest = false", &files);
    let run = project.oracle_json(&["mutants", "--no-search", "--time=1h"]);
    assert_is(run.exits(0), "n + 2", "caught", &["tests/all.rs - all"]);
    assert_is(&run, "u8 { n }", "caught", &["tests/all.rs - all"]);
    assert_is(&run, "'b'", "caught", &["src/../README.md - in_readme (line 1)"]);
    assert_is(&run, "if true", "caught", &["src/lib.rs - sign (line 9)"]);
    assert_is(&run, "i8 { n }", "unviable", &[]);
    assert_eq!(
        [&run.mutant("n + 2")["apart"], &run.mutant("u8 { n }")["apart"]],
        [&json!(null), &json!(true)]
    );
    assert_eq!(run.json()["warnings"], json!([]));

    // Nothing would tell whether the named test has anything to do with them.
    let named = project.oracle(&["mutants", "--no-search", "--tests", "all"]);
    named.exits(3).says("5 mutants did not get the build").says("so little was checked");
}

#[test]
fn a_test_that_starts_to_fail_on_the_original_too_catches_nothing_that_is_built_apart() {
    let library = r#"pub const IS_ON: bool = true;
        #[test] fn a_spoilt() {
            let mark = std::path::Path::new("spoilt");
            if !IS_ON { std::fs::write(mark, "").unwrap() }
            assert!(!mark.exists());
        }
        #[test] fn steady() { assert!(IS_ON) }"#;
    let project = project("spoilt", "[lib]\ndoctest = false", &[("src/lib.rs", library)]);
    let run = project.oracle_json(&["mutants", "--no-sandbox", "--time=1h"]);
    assert_is(run.exits(0), "= false", "caught", &["src/lib.rs - steady"]);
    run.says("a_spoilt` was left out");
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
