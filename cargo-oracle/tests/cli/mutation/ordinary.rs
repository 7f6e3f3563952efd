//! `mutants` on crates that have only ordinary tests, and have never heard of oracle.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::process::Command;

use serde_json::{Value, json};
use test_support::{Project, Run};

use crate::rewrite::{OPERATORS, edited, manifest};

pub fn project(name: &str, rest: &str, files: &[(&str, &str)]) -> Project {
    let manifest = manifest(name, "2021", &format!("{rest}\n[profile.dev]\ndebug = false"));
    Project::of(&[&[("Cargo.toml", &*manifest)], files].concat())
}

#[track_caller]
pub fn assert_is(run: &Run, line: &str, outcome: &str, caught_by: &[&str]) {
    let mutant = run.mutant(line);
    assert_eq!(
        (&mutant["outcome"], &mutant["caught_by"]),
        (&json!(outcome), &json!(caught_by)),
        "{mutant:#}"
    );
}

fn outcomes(run: &Run) -> BTreeMap<String, Value> {
    run.mutants().iter().map(|it| (it["id"].to_string(), it["outcome"].clone())).collect()
}

#[test]
fn every_kind_of_test_counts() {
    let library = "
pub fn by_unit() -> u8 { 10 }
pub fn by_integration() -> u8 { 20 }
/// ```
/// assert_eq!(kinds::by_doctest(), 30);
/// ```
/// ```no_run
/// assert_eq!(kinds::unrun(), 0);
/// ```
pub fn by_doctest() -> u8 { 30 }
/// ```should_panic,standalone_crate
/// assert!(kinds::by_a_panic() > 40);
/// ```
/// ```compile_fail
/// kinds::by_a_panic(1);
/// ```
pub fn by_a_panic() -> u8 { 40 }
pub fn by_the_program() -> u8 { 50 }
pub fn without_harness() -> u8 { 60 }
pub fn unrun() -> u8 { 70 }
#[test] fn unit() { assert_eq!(by_unit(), 10) }
#[test] #[ignore] fn ignored() { assert_eq!(unrun(), 0) }
";
    let program =
        "fn own() -> u8 { 80 }\nfn main() { print!(\"{} {}\", kinds::by_the_program(), own()) }";
    let tests = r#"
        #[test] fn asks_the_oracle() { assert_eq!(kinds::by_integration(), 20) }
        #[test] fn prints() {
            let output = std::process::Command::new(env!("CARGO_BIN_EXE_kinds")).output().unwrap();
            assert_eq!(output.stdout, b"50 80");
        }"#;
    let project = project(
        "kinds",
        "[[test]]\nname = 'bare'\nharness = false\n[[bin]]\nname = 'kinds'\ntest = false",
        &[
            ("src/lib.rs", library),
            ("src/main.rs", program),
            ("tests/all.rs", tests),
            ("tests/bare.rs", "fn main() { assert_eq!(kinds::without_harness(), 60) }"),
        ],
    );
    let run = project.oracle_json(&["mutants", "--no-search"]);
    for (line, test) in [
        ("{ 11 }", "src/lib.rs - unit"),
        ("{ 21 }", "tests/all.rs - asks_the_oracle"),
        ("{ 31 }", "src/lib.rs - by_doctest (line 4)"),
        ("{ 41 }", "src/lib.rs - by_a_panic (line 11)"),
        ("{ 51 }", "tests/all.rs - prints"),
        ("{ 61 }", "tests/bare.rs"),
        ("{ 81 }", "tests/all.rs - prints"),
    ] {
        assert_is(run.exits(4), line, "caught", &[test]);
    }
    assert_is(&run, "{ 39 }", "survived", &[]);
    assert_is(&run, "{ 71 }", "unreached", &[]);
    assert_eq!(run.json()["warnings"], json!([]));

    project.write("report.json", &run.stdout);
    let text = project.oracle(&["report", "report.json"]);
    text.exits(4).says("survived: the tests run `by_a_panic`, and pass with 2 mutants in it");
    text.says("3 in `unrun`").says("add a test that fails on the change shown");
    project
        .oracle(&["report", "report.json", "--format=github"])
        .says("run by 1 test, and none fails");
}

#[test]
fn go_is_earned_in_shards_and_in_a_diff_too() {
    let library =
        "pub fn next(n: u8) -> u8 { n + 1 }\n#[test] fn adds() { assert_eq!(next(3), 4) }\n";
    let project = project("earned", "[lib]\ndoctest = false", &[("src/lib.rs", library)]);
    project.oracle(&["mutants", "--no-search"]).exits(0);
    project.commit();

    project.append("src/lib.rs", "pub fn half(n: u8) -> u8 { n / 2 }\n");
    let whole = project.oracle_json(&["mutants", "--no-search"]);
    for shard in ["1", "2"] {
        let run = project.oracle_json(&["mutants", "--no-search", &format!("--shard={shard}/2")]);
        project.write(&format!("target/{shard}.json"), &run.stdout);
    }
    let merged = project.oracle_json(&["report", "target/1.json", "target/2.json"]);
    assert_eq!(outcomes(merged.exits(4)), outcomes(whole.exits(4)));
    project.oracle(&["report", "target/1.json"]).exits(3);
    project.oracle(&["mutants", "--no-search", "adds"]).exits(0);
    project
        .oracle(&["mutants", "--no-search", "nothing"])
        .exits(3)
        .says("no suite or test has `nothing`");
    project
        .oracle(&["mutants", "--no-search", "--no-ordinary-tests"])
        .exits(3)
        .says("no suite was found");

    project.append("src/lib.rs", "#[test] fn halves() { half(4); }\n");
    let run = project.oracle_json(&["mutants", "--no-search", "--in-diff=HEAD"]);
    assert!(run.exits(4).mutants().iter().all(|it| it["function"] == "half"));
    assert_is(&run, "n / 3", "survived", &[]);

    project.edit("src/lib.rs", "next(3), 4", "next(3), 5");
    let run = project.oracle_json(&["mutants", "--no-search"]);
    assert!(run.exits(1).says("a failure in `adds`").mutants().is_empty());
}

#[test]
fn a_test_catches_what_a_suite_missed() {
    let suites = "#[suite(cases = 20)] mod waiting {
        #[implementation] fn delay(n: u8) -> u32 { code::delay(n) }
        #[invariant] fn is_bounded(_: u8, out: &u32) -> bool { (1..=5).contains(out) }
    }
    #[test] fn is_five() { assert_eq!(code::delay(0), 5) }";
    let project = Project::new("beside", "pub fn delay(_: u8) -> u32 { 5 }", suites);
    let run = project.oracle_json(&["mutants"]);
    assert_is(run.exits(0), "{ 4 }", "caught", &["tests/suites.rs - is_five"]);
    assert_is(&run, "{ 6 }", "caught", &["is_bounded"]);
    let run = project.oracle_json(&["mutants", "--no-ordinary-tests"]);
    assert_is(run.exits(4), "{ 4 }", "missed", &[]);
}

#[test]
fn only_a_failure_that_the_mutant_causes_counts() {
    // With no sandbox, a test can count its runs in a file.
    let library = r#"
pub fn shared() -> u8 { 10 }
pub fn shaky() -> u8 { 20 }
pub fn dependent() -> u8 { 30 }
#[cfg(test)] mod tests {
    use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
    static MARK: AtomicBool = AtomicBool::new(false);
    #[test] fn b_marks() { MARK.store(true, SeqCst) }
    #[test] fn d_needs_the_mark() { super::dependent(); assert!(MARK.load(SeqCst)) }
    #[test] fn e_fails_for_a_while() {
        let runs = std::fs::read("runs").unwrap_or_default().len();
        std::fs::write("runs", vec![0; runs + 1]).unwrap();
        assert!(super::shaky() < 99 && !(3..=12).contains(&runs));
    }
}"#;
    let clashing = "static ONCE: std::sync::OnceLock<u8> = std::sync::OnceLock::new();
        fn set() { ONCE.set(wavering::shared()).unwrap() }
        #[test] fn a() { set() } #[test] fn b() { set() } #[test] fn c() { set() }";
    let files = [("src/lib.rs", library), ("tests/clashing.rs", clashing)];
    let project = project("wavering", "[lib]\ndoctest = false", &files);
    let mut command =
        project.oracle_command(&["mutants", "--no-search", "--no-sandbox", "-j1", "--format=json"]);
    let run = Run::of(command.env("RUST_TEST_THREADS", "1"));
    assert_is(run.exits(4), "{ 11 }", "survived", &[]);
    assert!(run.mutants().iter().all(|it| it["outcome"] != "caught"), "{}", run.log);
    run.says("d_needs_the_mark` was left out: it passes under `cargo test`, but not alone");
    run.says("e_fails_for_a_while` was left out: with no mutant active, it passes only some");
}

#[test]
fn tests_are_contained_and_runaways_end() {
    let outside = tempfile::tempdir().unwrap();
    let socket = outside.path().join("socket");
    let (tcp, unix) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UnixListener::bind(&socket).unwrap());
    let library = format!(
        r#"
use std::{{fs, net::*, os::unix::{{fs::*, net::*}}}};
pub fn harm(is_meant: bool) {{
    if is_meant {{ harmful!() }}
}}
pub fn copied() -> u8 {{ 10 }}
pub fn served() -> u8 {{ 20 }}
pub fn noted() -> u8 {{ 30 }}
pub fn spin(mut n: u64) {{ while n > 0 {{ n = std::hint::black_box(n - 1); }} }}
pub fn descend(n: u64) -> u64 {{ if n == 0 {{ 0 }} else {{ std::hint::black_box(descend(n / 2)) }} }}
pub fn room(is_huge: bool) -> Vec<u8> {{ Vec::with_capacity(if is_huge {{ 3_000_000_000 }} else {{ 0 }}) }}
#[macro_export] macro_rules! harmful {{ () => {{{{
    let _ = fs::set_permissions("fixture", PermissionsExt::from_mode(0o700));
    let _ = (fs::remove_file("fixture"), TcpStream::connect("{address}"), UnixStream::connect({socket:?}));
}}}} }}
#[test] fn harmless() {{ harm(false) }}
#[test] fn copies() {{
    let copy = std::env::temp_dir().join("copy");
    assert!(!copy.exists() && fs::copy("fixture", copy).unwrap() == copied().into());
}}
#[test] fn serves() {{
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    assert_eq!(served(), 20);
}}
#[test] fn notes() {{ fs::write("note", [noted()]).unwrap() }}
#[test] fn ends() {{ spin(3); descend(9); std::hint::black_box(room(false)); }}"#,
        address = tcp.local_addr().unwrap(),
    );
    let project = project(
        "contained",
        "[lib]\ndoctest = false",
        &[("src/lib.rs", &library), ("fixture", "0123456789")],
    );
    let mode = || project.path("fixture").metadata().unwrap().permissions().mode();
    let (before, run) = (mode(), project.oracle_json(&["mutants", "--no-search"]));
    assert_is(run.exits(4), "if true { harmful", "survived", &[]);
    assert_eq!(mode(), before);
    tcp.set_nonblocking(true).and(unix.set_nonblocking(true)).unwrap();
    assert!(tcp.accept().is_err() && unix.accept().is_err());

    assert_is(&run, "{ 11 }", "caught", &["src/lib.rs - copies"]);
    assert_is(run.says("src/lib.rs - notes"), "{ 31 }", "unreached", &[]);
    let has_a_network =
        Command::new("unshare").args(["-rnm", "true"]).status().is_ok_and(|it| it.success());
    if has_a_network {
        assert_is(&run, "{ 21 }", "caught", &["src/lib.rs - serves"]);
    }
    for (line, how) in
        [("n - 0", "looped or recursed"), ("descend(n / 1)", "SIGABRT"), ("(if true {", "SIGABRT")]
    {
        assert_is(&run, line, "crashed", &[]);
        assert!(run.mutant(line)["detail"].as_str().unwrap().contains(how), "{line}");
    }

    project.oracle(&["mutants", "--no-search", "harmless", "--no-sandbox"]).exits(4);
    assert!(!project.path("fixture").exists() && tcp.accept().is_ok() && unix.accept().is_ok());
}

#[test]
fn each_outcome_is_what_the_tests_make_of_the_edit() {
    // So few inputs that some mutants get through.
    let checks = r#"
        fn observe<T: std::fmt::Debug>(call: fn(i8, i8, &mut Vec<i8>) -> T) -> String {
            let mut log = Vec::new();
            format!("{:?} {log:?}", [(1, 4), (3, 2)].map(|(a, b)| call(a, b, &mut log)))
        }
        macro_rules! check { ($($test:ident $module:ident::$function:ident;)*) => {$(
            #[test] fn $test() { assert_eq!(observe($module::$function), observe(original::$function)) }
        )*} }"#;
    let checks =
        format!("#![allow(warnings, unconditional_panic)] {checks} mod original {{ {OPERATORS} }}");
    let functions = OPERATORS.split("pub fn ").skip(1).filter_map(|rest| rest.split('(').next());
    let functions: Vec<_> = functions.collect();
    let cases: String = functions.iter().map(|it| format!("{it} honest::{it};")).collect();
    let tests = format!("{checks} check! {{ {cases} }}");
    let files = [("src/lib.rs", OPERATORS), ("tests/all.rs", &tests)];
    let project = project("honest", "[lib]\ntest = false\ndoctest = false", &files);
    let mutants = project.oracle_json(&["mutants", "--no-search"]).exits(4).mutants();

    let operators: BTreeSet<_> = mutants.iter().map(|it| it["operator"].as_str()).collect();
    assert_eq!(operators.len(), 24);

    let mut edits = checks;
    for (index, mutant) in mutants.iter().enumerate() {
        let [start, end] = [0, 1].map(|side| mutant["span"][side].as_u64().unwrap() as usize);
        let edited = edited(start..end, mutant["replacement"].as_str().unwrap());
        let function = mutant["function"].as_str().unwrap().split("::").next().unwrap();
        writeln!(edits, "mod edit_{index} {{ {edited} }}").unwrap();
        for it in functions.iter().filter(|it| ["noted", it].contains(&function)) {
            writeln!(edits, "check! {{ edit_{index}_{it} edit_{index}::{it}; }}").unwrap();
        }
    }
    project.write("tests/all.rs", &edits);
    let run = project.cargo(&["test", "--test=all"]);
    let mut caught = 0;
    for (index, mutant) in mutants.iter().enumerate() {
        let fails =
            |test: &str| run.stdout.contains(&format!("test edit_{index}_{test} ... FAILED"));
        let has_failed = match mutant["caught_by"][0].as_str() {
            Some(test) => fails(test.trim_start_matches("tests/all.rs - ")),
            None => functions.iter().any(|test| fails(test)),
        };
        assert_eq!(has_failed, mutant["outcome"] == "caught", "{mutant:#}\n{}", run.log);
        caught += usize::from(has_failed);
    }
    assert!((50..mutants.len() - 10).contains(&caught), "{caught} of {}", mutants.len());
}
