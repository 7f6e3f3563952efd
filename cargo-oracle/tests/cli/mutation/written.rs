//! The search for calls that show what ordinary tests let through, and the tests that are written.

use test_support::Run;

use super::ordinary::{assert_is, project};

const LIBRARY: &str = r#"
pub fn shipping(total: u32) -> u32 { if total >= 5000 { 0 } else { 7 } }
pub fn at_least_ten(n: u8) -> u8 { if n > 10 { n } else { 10 } }
pub fn checked(n: u8) { if n == 200 { panic!() } }
pub fn process() -> u32 { std::process::id() / 1 }
fn private() -> u8 { 40 }
const fn slots() -> usize { 0 }
const SIDES: usize = 2;
pub fn corner(of: [u8; SIDES]) -> u8 { of[0] }
pub fn shelf() -> Vec<u8> { [7; slots()].to_vec() }
#[derive(Default)] pub struct Counter(u8);
impl Counter {
    pub fn add(&mut self) { self.0 = self.0.saturating_add(3); }
    pub fn get(&self) -> u8 { self.0 }
}
pub fn sign(n: i8) -> std::cmp::Ordering { n.cmp(&70) }
pub fn label() -> std::borrow::Cow<'static, str> { "on".into() }
const KINDS: [u8; 3] = [20, 30, 50];
pub fn kind(text: &str) -> u8 { *KINDS.get(usize::from(text.bytes().nth(1).unwrap_or(1).wrapping_mul(57))).unwrap_or(&0) }
#[test] fn runs() { assert_eq!(shipping(6000), 0); at_least_ten(1); checked(1); process(); private(); }
#[test] fn runs_more() { let _ = (sign(0), label(), kind("")); }
"#;

#[test]
fn a_survivor_gets_a_call_and_a_test_that_catches_it() {
    let project =
        project("shop", "", &[("src/lib.rs", LIBRARY), ("tests/recorded.rs", "// Mine.")]);
    project.write(
        "Cargo.toml",
        "[package]\nname = 'shop'\nedition = '2018'\nautotests = false\n[lib]\ndoctest = false",
    );
    let mut command =
        project.oracle_command(&["mutants", "--write-tests", "--time=1h", "--format=json"]);
    let run = Run::of(command.env("ORACLE_CASES", "3000"));
    assert_is(run.exits(4), "total > 5000", "missed", &[]);
    assert_eq!(run.mutant("total > 5000")["call"]["code"], "assert_eq!(shop::shipping(5000), 0);");
    let code = |mutant| run.mutant(mutant)["call"]["code"].as_str().unwrap().to_owned();
    assert!(code("n.cmp(&71)").starts_with(r#"assert_eq!(format!("{:?}", shop::sign(7"#));
    assert_eq!(code(r#""".into()"#), r#"assert_eq!(shop::label(), "on");"#);
    assert!(code("[20, 30, 51]").contains(r"\u{12}"));
    assert_is(&run, "n >= 10", "same-output", &[]);
    assert_is(&run, "{ 41 }", "survived", &[]);
    assert_is(&run, "usize = 3", "survived", &[]);
    let apart = run.mutant("usize { 1 }");
    assert!(
        apart["apart"] == true && apart["outcome"] == "missed" && apart["written_test"].is_string(),
        "{apart:#}"
    );
    assert_is(&run, "saturating_add(4)", "unreached", &[]);
    assert_eq!(run.json()["warnings"], serde_json::json!([]));

    let written = project.read("tests/recorded_2.rs");
    assert_eq!(project.read("tests/recorded.rs"), "// Mine.");
    assert!(written.contains("fn counter_get_after_add() {\n"), "{written}");
    assert!(
        !["process", "checked(200)", "allow("].iter().any(|it| written.contains(it)),
        "{written}"
    );

    let again = project.oracle_json(&["mutants", "--no-search"]);
    let promised: Vec<_> =
        run.mutants().into_iter().filter(|it| it["written_test"].is_string()).collect();
    assert!(promised.len() > 15, "{written}");
    for mutant in promised {
        let now = again.mutants().into_iter().find(|it| it["id"] == mutant["id"]).unwrap();
        assert_eq!(now["outcome"], "caught", "{now:#}");
    }
}

#[test]
fn a_crate_with_no_test_gets_some_that_hold_on_any_machine() {
    let library = "pub fn next(n: u8) -> u8 { n ^ 1 }
        fn home() -> String { std::env::var(\"PATH\").unwrap_or_default() }
        pub fn is_long(n: u8) -> bool { home().len() > n.into() }
        #[cfg(feature = \"more\")] pub fn extra() -> u8 { 9 }";
    let rest = "[lib]\ndoctest = false\n[features]\nmore = []";
    let project = project("untested", rest, &[("src/lib.rs", library)]);
    let mut command = project.oracle_command(&["mutants", "--write-tests", "--features=more"]);
    Run::of(command.env("ORACLE_CASES", "200")).exits(4).says("no test was written for ");
    let written = project.read("tests/recorded.rs");
    assert!(written.contains("untested::next(") && !written.contains("is_long"), "{written}");
    assert_eq!(written.matches("#[cfg(").count(), 1, "{written}");
    assert!(written.contains("#[cfg(feature = \"more\")]\n#[test]\nfn extra_"), "{written}");
}
