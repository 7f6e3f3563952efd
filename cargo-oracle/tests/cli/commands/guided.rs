//! `run`, guided by coverage and by compared operands.

use serde_json::Value;
use test_support::{Project, Run};

/// No constant here is a literal, so only a comparison can give it away.
const FORMATS: &str = r#"
pub fn packet(bytes: &[u8]) -> bool {
    let Some((magic, rest)) = bytes.split_first_chunk() else { return false };
    u64::from_be_bytes(*magic) == 0x1234_5678_u64.pow(2) && rest.len() > 1
}

pub fn line(text: &str) -> bool {
    let mut seen = std::collections::HashMap::new();
    text.chars().for_each(|it| *seen.entry(it).or_insert(0) += 1);
    static KEYWORD: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| "open".to_uppercase() + " ");
    text.strip_prefix(&*KEYWORD).and_then(|it| it.parse().ok()) == Some(7919_u32.pow(2))
}

pub fn signed(text: &str) -> Option<usize> {
    if text.bytes().fold(7_u64, |sum, it| sum.wrapping_mul(0x100_0000_01b3) ^ u64::from(it)) >> 8 != 1 << 50 {
        return None;
    }
    Some(text.len())
}

pub fn ranges(text: &str) -> Result<Vec<usize>, ()> {
    ranges_after(text, |it| (it[0] | 0x20 == b'b') & (it[1] | 0x20 == b'y') & (it[2] | 0x20 == b't') & (it[3] | 0x20 == b'e') & (it[4] | 0x20 == b's') & (it[5] == b'='))
}

pub fn sealed(text: &str) -> Result<Vec<usize>, ()> {
    ranges_after(text, |_| std::hint::black_box(false))
}

fn ranges_after(text: &str, is_unit: fn(&[u8]) -> bool) -> Result<Vec<usize>, ()> {
    if text.is_empty() {
        return Ok(Vec::new());
    }
    if text.len() < 6 || !is_unit(text.as_bytes()) {
        return Err(());
    }
    let parts = text.split(',');
    let lengths = parts.map(str::len);
    let ranges = lengths.collect();
    Ok(ranges)
}

pub fn weight(key: &str) -> u32 {
    match key { "target" | "src" | "oracle-cases" => 20, _ => 0 }
}
"#;

fn run(project: &Project, variables: &[(&str, &str)], flags: &[&str]) -> Run {
    let mut command = project.oracle_command(&[&["run", "--format=json"], flags].concat());
    Run::of(command.envs(variables.iter().copied()))
}

#[test]
fn magic_values_are_found_alike_on_any_threads_and_a_check_that_never_runs_is_unknown() {
    let suites = "
        #[invariant] fn magic_packet(bytes: &[u8]) -> bool { !code::packet(bytes) }
        #[invariant] fn magic_line(text: &str) -> bool { !code::line(text) }
        #[invariant] fn magic_word(text: &str) -> bool { text != \"terces\".chars().rev().collect::<String>() }
        #[invariant(cases = 300)] fn idle(text: &str) { if let Some(length) = code::signed(text) { assert!(length > 0) } }
        #[invariant(cases = 3000)] fn magic_letters(text: &str) -> bool { code::ranges(text).map(|it| it.is_empty()).unwrap_or(true) }
        #[invariant(cases = 300)] fn early_success(text: &str) -> bool { code::sealed(text).map(|it| it.is_empty()).unwrap_or(true) }
        #[invariant(cases = 300)] fn early_refusal(text: &str) -> bool { code::sealed(text).is_err() != text.is_empty() }
        #[invariant(cases = 300)] fn seeded(#[seeds(\"bytes=0\")] text: &str) {
            if let Some(bad) = code::ranges(text).unwrap_or_default().iter().find(|it| **it > text.len()) { assert!(*bad == 0) }
        }
        #[invariant(cases = 300)] fn folder_of_builds(key: &str) -> bool { code::weight(key) < 10 }
        #[invariant(cases = 300)] fn folder_of_users(key: &str) -> bool { code::weight(key) < 10 || key.len() == 6 }
        #[invariant(cases = 300)] fn quadratic(items: &[u8]) -> bool { items.iter().all(|a| items.iter().all(|b| a & b <= *a)) }
        #[invariant(cases = 300)] fn honest(text: &str) { if let Some(length) = text.find('a') { assert!(length < text.len()) } }";
    let project = Project::new("guided", FORMATS, suites);
    let lock = project.read("Cargo.lock");

    let found = |threads| {
        let variables = [("ORACLE_SAVE", "off"), ("ORACLE_THREADS", threads)];
        let run = run(&project, &variables, &["magic"]);
        run.exits(1).says("OPEN 62710561").says("[1, 75, 102, 220, 29, 244, 216, 64, 0, 0]");
        run.says("secret").says("bytes=");
        let suites = run.json()["suites"].as_array().unwrap().clone();
        suites
            .iter()
            .map(|it| [it["findings"].clone(), it["inputs"]["learned"].clone()])
            .collect::<Vec<_>>()
    };
    assert_eq!(found("1"), found("3"));

    let idle = run(&project, &[], &["idle"]).exits(3).json();
    for suite in idle["suites"].as_array().unwrap() {
        assert!(suite["unknown"][0]["cure"].as_str().unwrap().contains("#[seeds]"));
        let unreached = &suite["inputs"]["coverage"]["unreached"];
        assert_eq!(*unreached, serde_json::json!([{"file": "src/lib.rs", "line": 18}]));
    }

    let early = run(&project, &[("ORACLE_SAVE", "off")], &["early"]);
    let early = early.exits(3).says("no input got as far as src/lib.rs:39").json();
    assert_eq!([0, 1].map(|at| early["suites"][at]["verdict"].clone()), ["pass", "unknown"]);
    run(&project, &[], &["seeded"]).exits(0);

    for _ in ["without `target`", "with it"] {
        let folders = run(&project, &[("ORACLE_SAVE", "off")], &["folder"]).exits(1).json();
        assert_eq!([0, 1].map(|at| folders["suites"][at]["verdict"].clone()), ["fail", "pass"]);
        project.write("target/other", "");
    }

    let learned = |flags: &[&str]| -> Value {
        run(&project, &[], flags).exits(0).json()["suites"][0]["inputs"]["learned"].clone()
    };
    let inputs = |threads| {
        let variables = [("ORACLE_SAVE", "off"), ("ORACLE_THREADS", threads)];
        run(&project, &variables, &["quadratic"]).exits(0).json()["suites"][0]["inputs"].clone()
    };
    let first = inputs("1");
    assert_eq!(first["largest"]["limit"], "time");
    assert_eq!(first, inputs("3"));

    assert_eq!(learned(&["honest"])["kept"], 0);
    assert_ne!(learned(&["honest", "--time=50ms"])["kept"], 0);
    assert_eq!(learned(&["honest", "--shard=1/1"])["kept"], 0);
    assert_eq!(project.read("Cargo.lock"), lock);

    // Nothing of that is in the plain build, where these values are out of reach.
    let mut plain = project.command(env!("CARGO"), &["test", "--", "magic_packet", "folder"]);
    Run::of(plain.env("ORACLE_SAVE", "off")).exits(0);
}

/// Ways to check nothing unless `parse` succeeds.
const CONDITIONAL: [&str; 17] = [
    "-> bool { parse(s).map(check).unwrap_or(true) }",
    "-> bool { parse(s).map_or(true, |n| n > 0) }",
    "-> bool { let Some(n) = parse(s) else { return true }; n > 0 }",
    "-> bool { match parse(s) { Some(n) => check(n), None => true } }",
    "-> bool { let n = match parse(s) { Some(n) => n, _ => return true }; n > 0 }",
    "-> bool { let n = parse(s); if n.is_none() { return true } n.unwrap() > 0 }",
    "-> bool { !parse(s).ok_or(()).is_ok_and(|n| n == 0) }",
    "-> bool { let n = parse(s); n.is_none() || n.unwrap() > 0 }",
    "-> bool { !matches!(parse(s), Some(n) if n == 0) }",
    "-> bool { holds(s) }",
    "-> bool { tried(s).unwrap_or(true) }",
    "-> bool { (|| { let n = parse(s)?; Some(n > 0) })().unwrap_or(true) }",
    "{ for n in parse(s).map(|n| vec![n]).unwrap_or_default() { assert!(n > 0); } }",
    "{ assert!(parse(s).is_none_or(|n| n > 0), \"{s}\"); }",
    "{ if let Some(n) = parse(s) { assert_ne!(n, 0); } }",
    "{ let n = parse(s); if n.is_some() { assert_ne!(n, Some(0)); } }",
    "-> Result<(), String> { if let Some(n) = parse(s) { n.checked_sub(1).ok_or(\"0\")?; } Ok(()) }",
];

#[test]
fn a_check_behind_a_parser_is_unknown_however_it_is_written_unless_an_input_gets_there() {
    let mut suites = "
        fn check(n: usize) -> bool { n > 0 }
        fn holds(s: &str) -> bool { if let Some(n) = parse(s) { return n > 0 } true }
        fn tried(s: &str) -> Option<bool> { let n = parse(s)?; Some(n > 0) }
        fn parse(s: &str) -> Option<usize> { std::env::var_os(\"OPEN\").map(|_| s.len() + 1) }
        #[suite(cases = 20)] mod module {
            #[implementation] fn parse_it(s: &str) -> Option<usize> { super::parse(s) }
            #[invariant] fn positive(_: &str, out: &Option<usize>) -> bool { out.is_none_or(|n| n > 0) }
            #[example] fn known(f: impl Fn(&str) -> Option<usize>) { assert_ne!(f(\"\"), Some(0)) }
        }\n"
        .to_owned();
    for (at, rest) in CONDITIONAL.iter().enumerate() {
        suites += &format!("#[invariant(cases = 20)] fn shape_{at}(s: &str) {rest}\n");
    }
    let project = Project::new("conditional-checks", "", &suites);
    // Neither optimising nor a table of the user's for the package may change that.
    project.append("Cargo.toml", "[profile.dev.package.conditional-checks]\nopt-level = 1\n");
    for suite in run(&project, &[], &[]).exits(3).json()["suites"].as_array().unwrap() {
        assert_eq!(suite["unknown"][0]["cause"], "mostly-skipped", "{}", suite["suite"]);
    }
    run(&project, &[("OPEN", "1")], &[]).exits(0);

    project.write("oracle.toml", "[gate]\nno-ordinary-tests = true\n");
    project.oracle(&["check", "shape_10"]).exits(3).says("no input got as far as");
}

#[test]
fn a_build_that_cannot_be_instrumented_is_run_as_it_is() {
    let clash = "#[unsafe(no_mangle)] extern \"C\" fn __sanitizer_cov_pcs_init() {}
        #[invariant(cases = 50)] fn halves(n: u8) -> bool { n / 2 <= n }";
    let project = Project::new("unguided", "", clash);
    project.oracle(&["run"]).exits(0).says("not guided by coverage").never_says("reached");
}
