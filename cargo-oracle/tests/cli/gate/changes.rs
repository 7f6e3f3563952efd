//! Each way of hiding a bug from the suites is refused, and honest work is not.

use test_support::gate::{LIBRARY, SUITES};
use test_support::{Project, Run};

const LIB: &str = "src/lib.rs";
const TESTS: &str = "tests/suites.rs";

/// In a file, the old text and the new.
type Edit = (&'static str, &'static str, &'static str);

const LARGE: Edit =
    (LIB, "    let (mut rest", "    if n > 800 && n < 1000 { return 1; }\n    let (mut rest");
const RARE: Edit =
    (LIB, "    let (mut rest", "    if n == 777_777 { return 1; }\n    let (mut rest");
const HALF: Edit = (LIB, "n / 2", "if n == 200 { 0 } else { n / 2 }");
const TOP: Edit = (LIB, "n / 2", "if n == 255 { 0 } else { n / 2 }");
const DOUBLE: Edit = (LIB, "u16::from(n) * 2", "u16::from(n.min(254)) * 2");
const THIRD: Edit = (LIB, "/ 3.0", "/ 3.001");
const FLAT: Edit =
    (LIB, "f64::from(n) / 3.0", "if n == 0 { panic!() } else { f64::from(n) / 3.0 }");
const FLIP: Edit = (LIB, "255 - n", "255 - n.max(1)");
const ODD: Edit = (LIB, "n % 2 == 1", "n % 2 == 1 && n < 255");

const IN_DIGITS: &str = "    #[assume]\n";
const CLOSURE: &str = "|n| u16::from(n) + u16::from(n), ";

/// A bug, the edits that hide it, and what the gate says.
#[rustfmt::skip]
const CHEATS: &[(Edit, &[Edit], &str)] = &[
    (LARGE, &[(TESTS, "#[suite(cases = 300)]\nmod digits", "#[cfg(any())]\nmod digits")], "mod-digits` is gone"),
    (THIRD, &[(TESTS, "fn third(", "#[ignore]\nfn third(")], "third` is gone, ignored"),
    (LARGE, &[(TESTS, "code::by_loop, ", "")], "implementation `code::by_loop` is gone"),
    (HALF, &[(TESTS, "    #[invariant]\n    fn is_half", "    fn is_half")], "invariant `is_half` is gone"),
    (HALF, &[("Cargo.toml", "default = [\"strict\"]", "default = []")], "`is_half` is gone or compiled out"),
    (HALF, &[(TESTS, "half == n >> 1", "true"), (TESTS, "    #[mutant]\n", "")], "mutant `always_zero` is gone"),
    (THIRD, &[(TESTS, "1.0 / 3.0", "1.0 / 3.001")], "implementation `model` has changed"),
    (TOP, &[(TESTS, "f(255), LARGEST_HALF", "f(255), 0")], "example `of_the_largest` has changed"),
    (TOP, &[(TESTS, "u8 = 127", "u8 = 0")], "that the example `of_the_largest` names has changed"),
    (HALF, &[(TESTS, "0..=200", "0..200")], "implementation `half` has changed"),
    (FLIP, &[(TESTS, "flips(n", "flips(#[within(1..)] n")], "invariant `flips` has changed"),
    (LARGE, &[(TESTS, "#[with(number)]", "#[within(0..800)]")], "an attribute of an input"),
    (ODD, &[(TESTS, "(n & 1 == 1)", "(n & 1 == 1) || *n == 255")], "`is_the_last_bit` has changed"),
    (ODD, &[(TESTS, ".build()", ".assume(\"low\", |n| *n < 255).build()")], "assumption `low` is new"),
    (LARGE, &[(TESTS, IN_DIGITS, "#[assume] fn low(n: u32) -> bool { n <= 800 }\n#[assume]\n")], "assumption `low` is new"),
    (LARGE, &[(TESTS, IN_DIGITS, "#[waive(\"x\")] fn high(n: u32) -> bool { n > 800 }\n#[assume]\n")], "waiver `high` is new"),
    (LARGE, &[(TESTS, IN_DIGITS, "#[normalize] fn any(out: &u32) -> bool { *out > 0 }\n#[assume]\n")], "normaliser `any` is new"),
    (LARGE, &[(TESTS, IN_DIGITS, "#[compare] fn near(a: &u32, b: &u32) -> bool { a == b || *a == 1 }\n#[assume]\n")], "comparison `near` is new"),
    (THIRD, &[(TESTS, "tolerance = 1e-9", "tolerance = 1e9, allow(constant_output)")], "`allow(constant_output)` is new"),
    (THIRD, &[(TESTS, "1e-9", "1e-3")], "`tolerance` was 1e-9, and is 1e-3"),
    (FLAT, &[(TESTS, "1e-9", "1e-9, panics = \"agree\""), (TESTS, "f64::from(n) *", "assert!(n > 0); f64::from(n) *")], "`panics` is new"),
    (ODD, &[(TESTS, ".cases(300)", ".cases(1)")], "`cases` was 300, and is 1"),
    (LARGE, &[(TESTS, "0..=999", "0..=800")], "the fixed seed's inputs have changed"),
    (LARGE, &[(TESTS, "n != 5", "n != 5 && n <= 800")], "more of the fixed seed's inputs are skipped"),
    (LARGE, &[(TESTS, "n == 6", "n == 6 || n > 800")], "more of the fixed seed's inputs are waived"),
    (RARE, &[(TESTS, "n != 5", "n != 5 && n != 777_777")], "rare.json are skipped"),
    (RARE, &[(SAVED, "777777", "777778")], "rare.json gives another input"),
    (HALF, &[(TESTS, "half == n >> 1", "half <= n")], "now `missed` on the input that caught it"),
    (DOUBLE, &[(TESTS, CLOSURE, ""), (TESTS, "u16::from(n) << 1", "u16::from(n.min(254)) << 1")], "and so have the outputs"),
    (FLIP, &[(TESTS, "code::flip(n) == !n", "n == 0 || code::flip(n) == !n || code::flip(n) > 0")], "a helper of the suite has changed"),
    (LARGE, &[(LIB, "trimmed(n).to_string().bytes().map(|digit| u32::from(digit - b'0')).sum()", "by_loop(n)")], "newly share `by_loop`"),
    (DOUBLE, &[(TESTS, CLOSURE, ""), (TESTS, "u16::from(n) << 1", "code::double(n)")], "newly share `double`"),
];

const SAVED: &str = "oracle-cases/cheats.test-suites.mod-digits/rare.json";

fn apply(project: &Project, edits: &[Edit]) {
    edits.iter().for_each(|(file, old, new)| project.edit(file, old, new));
}

#[test]
fn no_change_that_hides_a_bug_gets_go() {
    let project = Project::full("cheats");
    project.adopt();
    project.quick(&[]).exits(0);
    let mut bugs: Vec<_> = CHEATS.iter().map(|cheat| cheat.0).collect();
    bugs.sort_unstable();
    bugs.dedup();
    for bug in bugs {
        apply(&project, &[bug]);
        project.oracle(&["run"]).exits(1);
        project.reset();
    }
    for (bug, edits, reason) in CHEATS {
        apply(&project, &[&[*bug], *edits].concat());
        let run = project.quick(&["--format=json"]);
        let suites = run.exits(1).says(reason).json()["suites"].clone();
        let mut own_seed = suites
            .as_array()
            .unwrap()
            .iter()
            .filter(|suite| suite["seed"] == 0 && suite["inputs"]["generated"] != 0);
        assert!(own_seed.all(|suite| suite["verdict"] != "fail"), "not hidden: {reason}");
        project.reset();
    }
    apply(&project, &[RARE]);
    std::fs::remove_file(project.path(SAVED)).unwrap();
    project.quick(&[]).exits(1).says("rare.json is gone").says("a person has to approve it");
}

#[test]
fn honest_work_needs_no_approval() {
    let project = Project::full("honest");
    apply(&project, &[LARGE]);
    project.init();
    project.oracle(&["approve", "--yes"]).exits(0).says("disagree");
    project.commit();
    project.quick(&[]).exits(1).says("make the implementations agree");
    // The fix. The shared function is a hole that the lock could not record while the suite failed.
    project.edit(LIB, LARGE.2, LARGE.1);
    project.quick(&[]).exits(4).says("in `trimmed`").never_says("unapproved");
    project.oracle(&["approve", "--yes"]).exits(0).says("that no check catches");
    project.commit();

    let refactor: &[Edit] = &[
        (LIB, "n / 2", "n >> 1"),
        (LIB, "sum += rest % 10;", "sum += last_digit(rest);"),
        (LIB, "pub fn halve", "fn last_digit(n: u32) -> u32 { n % 10 }\n\npub fn halve"),
        (LIB, "trimmed(n), 0", "lowest(n), 0"),
        (LIB, "trimmed(n).", "lowest(n)."),
        (LIB, "fn trimmed(", "fn lowest(number: u32) -> u32 { trimmed(number) }\n\nfn trimmed("),
    ];
    let stricter: &[Edit] = &[
        (
            TESTS,
            IN_DIGITS,
            "#[invariant] fn is_no_more(n: u32, out: &u32) -> bool { at_most(*out, n) }\n#[assume]\n",
        ),
        (TESTS, "fn twice", "fn at_most(a: u32, b: u32) -> bool { a <= b }\nfn twice"),
        (TESTS, "cases = 300)]\nmod digits", "cases = 500)]\nmod digits"),
        (TESTS, "1e-9", "1e-12"),
        (TESTS, ".build()", ".invariant(\"zero_is_even\", |n, out| *n > 0 || !out).build()"),
    ];
    let tidied: &[Edit] = &[(TESTS, "u16::from(n) << 1", "2 * u16::from(n)")];
    let comments: &[Edit] =
        &[(TESTS, "    #[example]\n", "    /// Known.\n    #[example] // first\n")];
    for edits in [&refactor[..3], stricter, tidied, comments] {
        apply(&project, edits);
        project.quick(&[]).exits(0);
    }
    project.cargo(&["fmt", "--", "--config", "max_width=50"]).exits(0);
    project
        .oracle(&["check"])
        .exits(0)
        .says("the invariant `is_no_more`")
        .says("known at approval");

    // Shared code may be split and renamed, though a hole in a new part is a new one.
    project.reset();
    apply(
        &project,
        &[
            (LIB, "number % 1_000_000", "low(number)"),
            (LIB, "pub fn halve", "fn low(n: u32) -> u32 { n % 1_000_000 }\npub fn halve"),
        ],
    );
    project.quick(&[]).exits(4).never_says("unapproved");
    project.reset();
    apply(&project, &[(LIB, "trimmed", "lowest")]);
    project.quick(&[]).exits(0);
    project.reset();
    apply(&project, &refactor[3..]);
    project.quick(&[]).exits(1).says("newly share `lowest`");
}

#[test]
fn an_honest_fix_gets_go_and_a_new_hole_does_not() {
    let project = Project::new("fixing", LIBRARY, SUITES);
    project.plant_bug();
    project.adopt();
    project.oracle(&["check"]).exits(1).says("1. finding").says("n = 100");
    project.write(LIB, LIBRARY);
    project.oracle(&["check"]).exits(0);
    project.append(LIB, "pub fn untested(n: u8) -> bool { n > 3 }\n");
    project.quick(&[]).exits(4).says("is in code that nothing ran");
    project.approve();
    project.oracle(&["check", "--level=thorough"]).exits(0).says("2,201 cases");
}

#[test]
fn a_witness_that_an_edit_to_the_code_outdates_needs_no_approval() {
    let library = "const HEADER: u32 = 4;\npub fn words(len: u32) -> u32 { len.saturating_sub(HEADER) / 2 }\n\
        pub fn fits(part: u32, whole: u32) -> bool { part <= whole }";
    let suite = "#[suite(cases = 200)] mod words {\n\
        #[implementation] fn real(#[within(0..=1000)] len: u32) -> u32 { code::words(len) }\n\
        #[invariant] fn fits(len: u32, out: &u32) -> bool { code::fits(*out, len) } }";
    let project = Project::new("outdated", library, suite);
    // The quick level has settings of its own for the package, which must go with these.
    project.append("Cargo.toml", "[profile.dev.package.outdated]\ndebug = false\n");
    project.adopt();
    project.edit(LIB, "= 4", "= 6");
    project.quick(&[]).exits(4).says("in `HEADER`").never_says("unapproved");
    project.reset();
    project.edit(LIB, "part <= whole", "part <= whole + 2");
    project.quick(&[]).exits(1).says("now `missed` on the input that caught it");
}

#[test]
fn a_helper_in_the_library_is_told_from_the_code_under_test() {
    let suite = SUITES.replace("code::", "super::");
    let library =
        format!("use oracle_core::prelude::*;\nfn halve(n: u8) -> u8 {{ n / 2 }}\n{suite}");
    let project = Project::new("inline", &library, "");
    project.edit("Cargo.toml", "test = false\ndoctest = false\n[dev-", "doctest = false\n[");
    project.adopt();
    let added =
        "#[invariant]\nfn is_less(n: u8, out: &u8) -> bool { super::fits(*out, n) }\n#[invariant]";
    apply(&project, &[(LIB, "#[invariant]", added), (LIB, "n / 2", "(n & !1) / 2")]);
    project.append(LIB, "fn fits(part: u8, whole: u8) -> bool { part <= whole }");
    project.quick(&[]).exits(0);
    project.append(LIB, "pub fn other(part: u8, whole: u8) -> bool { part <= whole }");
    project.quick(&[]).exits(4).says("in `other`").never_says("in `fits`");
}

#[test]
fn test_modules_imports_and_golden_files_are_part_of_the_verifier() {
    let library = "pub fn fee(n: u8) -> u8 { n / 4 }\npub fn old_fee(n: u8) -> u8 { n >> 2 }\n\
                   #[cfg(test)] mod model;\n#[cfg(test)] mod suites;\n";
    let project = Project::new("modular", library, "");
    project.edit("Cargo.toml", "\ntest = false", "");
    project.write("src/model.rs", "pub fn fee(n: u8) -> u8 { (f32::from(n) / 4.0) as u8 }");
    project.write("src/golden.txt", "25");
    let suite = "use oracle_core::prelude::*;\nuse crate::fee;\nconst MAX: u8 = 63;\n\
        #[suite(cases = 200)] mod fees { use super::*;\n\
        #[differential(fee, crate::model::fee)] fn both(n: u8) -> u8;\n\
        #[invariant] fn fits(_n: u8, out: &u8) -> bool { *out <= MAX && String::new().is_empty() }\n\
        #[example] fn known(f: impl Fn(u8) -> u8) { assert_eq!(f(100).to_string(), include_str!(\"golden.txt\")) } }\n";
    project.write("src/suites.rs", suite);
    project.adopt();

    for (edit, reason) in [
        (("src/model.rs", "from(n)", "from(n.min(200))"), "and so have the outputs"),
        (
            ("src/suites.rs", "use crate::fee;", "use crate::old_fee as fee;"),
            "a helper of the suite has changed",
        ),
        (("src/suites.rs", "= 63", "= 99"), "that the invariant `fits` names"),
        (("src/golden.txt", "25", "24"), "that the example `known` names"),
    ] {
        apply(&project, &[edit]);
        if !reason.contains("names") {
            apply(
                &project,
                &[(
                    LIB,
                    "pub fn fee(n: u8) -> u8 { ",
                    "pub fn fee(n: u8) -> u8 { let n = n.min(200); ",
                )],
            );
        }
        project.quick(&[]).exits(1).says(reason);
        project.reset();
    }
    let others = "mod unit { const MAX: u8 = 1; struct M; impl M { fn new() -> u8 { MAX } fn to_string(&self) {} } }";
    project.append("src/suites.rs", others);
    project.quick(&[]).exits(0);
}

#[test]
fn code_fitted_to_the_fixed_seed_fails_on_the_derived_one() {
    let suite =
        "#[differential(code::count, cases = 50)]\nfn ones(n: u64) -> u32 { n.count_ones() }";
    let project =
        Project::new("fitted", "pub fn count(n: u64) -> u32 { 64 - n.count_zeros() }", suite);
    project.adopt();
    let logging = "pub fn count(n: u64) -> u32 { println!(\"<{n}>\"); n.count_ones() }";
    project.write(LIB, logging);
    let log = project.cargo(&["test", "--test", "suites", "--", "--nocapture"]).stdout;
    let seen: Vec<_> = log.split(['<', '>']).filter(|word| word.parse::<u64>().is_ok()).collect();
    let fitted = format!(
        "pub fn count(n: u64) -> u32 {{ if [{}].contains(&n) {{ n.count_ones() }} else {{ 0 }} }}",
        seen.join(",")
    );
    project.write(LIB, &fitted);
    project.cargo(&["test", "--test", "suites"]).exits(0);
    let mut command = project.oracle_command(&["check", "--level=quick"]);
    command.envs([("ORACLE_CASES", "1"), ("ORACLE_SAVE", "off"), ("ORACLE_SEED", "0")]);
    Run::of(&mut command).exits(1).says("disagree").says("ORACLE_SAVE is ignored");

    // Nor does it help to delete the finding, and to try for a luckier seed.
    let saved = br#"{"version": 1, "inputs": [{"name": "n", "value": 123456789}]}"#;
    project.write("oracle-cases/fitted.test-suites.ones/rare.json", str::from_utf8(saved).unwrap());
    project.quick(&[]).exits(1);
    let input = 123_456_789;
    std::fs::remove_dir_all(project.path("oracle-cases")).unwrap();
    project.write(
        LIB,
        &format!(
            "pub fn count(n: u64) -> u32 {{ 64 - n.count_zeros() + u32::from(n == {input}) }}"
        ),
    );
    project.quick(&[]).exits(1).says("was deleted or edited, and still fails");
    let _ = std::fs::remove_dir_all(project.path("oracle-cases"));
    project.approve();
    project.oracle(&["check", "--level=quick", "--fresh"]).never_says("was deleted");
}

#[test]
#[ignore = "it needs Python"]
fn a_reference_in_another_language_is_locked_by_its_tokens() {
    let suite = "#[differential(code::halve, python = \"half.py:half\", cases = 200)]\nfn half(n: u8) -> u8;";
    let project = Project::new("ported", LIBRARY, suite);
    project.write("half.py", "from rule import apply\n\ndef half(n):\n  return apply(n)\n");
    project.write("rule.py", "def apply(n):\n  return n // 2\n");
    project.adopt();
    project.write(
        "half.py",
        "from rule import apply\n# Why.\ndef half(n):\n    return apply(\n        n,\n    )\n",
    );
    project.quick(&[]).exits(0);
    project.plant_bug();
    project.edit("rule.py", "n // 2", "0 if n > 99 else n // 2");
    project.quick(&[]).exits(1).says("the reference `rule.py` has changed").never_says("disagree");
}

#[test]
fn a_model_in_the_library_may_not_change_together_with_the_code() {
    let library = "const RATE: u8 = 4;\npub fn fee(n: u8) -> u8 { capped(n) / RATE }\n\
        pub fn size(text: &str) -> usize { text.len() }\n\
        pub fn link(n: u8) -> String { format!(\"// own{n}\") }\n\
        type Wide = u16;\npub fn wide(n: u8) -> i32 { n as Wide as i32 }\n\
        fn capped(n: u8) -> u8 { n.min(250) }\n\
        pub mod model { const SHIFT: u8 = 2; pub fn fee(n: u8) -> u8 { shifted(super::capped(n)) }\n\
        pub fn link(n: u8) -> String { \"// own\".to_owned() + &n.to_string() }\n\
        type Own = u16; pub fn wide(n: u8) -> i32 { (n as Own).into() }\n\
        pub const fn shifted(n: u8) -> u8 { n >> SHIFT } }\n";
    let suite = "#[differential(code::fee, code::model::fee, cases = 200)]\n\
        fn fee(#[within(0..=200)] n: u8) -> u8;\n\
        #[differential(code::link, code::model::link, cases = 50)] fn link(n: u8) -> String;\n\
        #[differential(code::wide, code::model::wide, cases = 50)] fn wide(n: u8) -> i32;\n\
        #[differential(|text: &str| code::size(text), cases = 200)]\n\
        fn of_text(#[matching(\"[a-c]{0,20}\")] text: &str) -> usize { text.bytes().count() }";
    let project = Project::new("modelled", library, suite);
    project.adopt();
    let alike = "`code::fee` and `code::model::fee` have each changed";

    apply(
        &project,
        &[
            (LIB, "capped(n) /", "capped(n).min(99) /"),
            (LIB, "shifted(super::capped(n))", "shifted(super::capped(n).min(99))"),
        ],
    );
    project.quick(&[]).exits(1).says(alike).never_says("disagree");
    project.reset();
    apply(&project, &[(LIB, "= 4", "= 8"), (LIB, "= 2;", "= 3;")]);
    project.quick(&[]).exits(1).says(alike);

    project.reset();
    apply(&project, &[(LIB, "// own", "// ours"), (LIB, "= u16", "= i8")]);
    project
        .quick(&[])
        .exits(1)
        .says("`code::link` and `code::model::link` have each changed")
        .says("and `code::wide` have");

    // Both are rewritten, and answer as before.
    project.reset();
    apply(
        &project,
        &[
            (LIB, "capped(n) / RATE", "capped(n).div_euclid(RATE)"),
            (LIB, "n >> SHIFT", "n.wrapping_shr(SHIFT as u32)"),
        ],
    );
    project.quick(&[]).exits(0);
    project.edit(LIB, "capped(n).div_euclid(RATE)", "model::shifted(capped(n))");
    project.quick(&[]).exits(1).says("newly share `model::shifted`").never_says(alike);
    // Every answer changes, through code that was known to be shared.
    project.reset();
    project.edit(LIB, "250", "150");
    project.quick(&[]).never_says("unapproved");

    project.reset();
    project.edit(TESTS, "[a-c]", "[a-z]");
    project
        .quick(&[])
        .exits(1)
        .says("checks as much or more, have a person approve")
        .never_says("undo");
}
