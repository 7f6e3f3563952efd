//! `cargo oracle critique`, with scripts as critics.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use test_support::{Project, Run, command_in, oracle_in, path_with_cli, repository};

fn labels(claims: &Value) -> Vec<&str> {
    claims.as_array().unwrap().iter().map(|claim| claim["label"].as_str().unwrap()).collect()
}

#[test]
fn the_example_goes_through_the_whole_loop() {
    let folder = tempfile::tempdir().unwrap();
    let script = repository().join("examples/critique/run");
    let run = Run::of(command_in(folder.path(), script, &["."]).env("PATH", path_with_cli()));
    run.exits(0).says("NO-GO: 3 verified claims to settle");
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    let record: Value = serde_json::from_str(&read("rounds.json")).unwrap();

    let expected = [
        ("VERIFIED", "disagree on milliseconds = 863999999", "fix"),
        ("VERIFIED", "it cures the finding, and passes the gate", "measurement"),
        ("VERIFIED", "the test passes on the base, and fails now", "fix"),
        ("VERIFIED", "changes, and no check fails", "fix"),
        ("CONTESTED", "passes on the input", "measurement"),
        ("CONTESTED", "the test fails on the base too", "measurement"),
        ("CONTESTED", "the patch is not seen to change an output", "measurement"),
        ("CONTESTED", "outside the domain", "measurement"),
        ("CONTESTED", "with it the gate is NO-GO", "measurement"),
        ("CONTESTED", "the patch edits the tests or settings", "measurement"),
        ("THEORY", "it has no probe", "retraction"),
    ];
    assert_eq!(labels(&record["claims"]), expected.map(|claim| claim.0));
    for (claim, (_, why, by)) in record["claims"].as_array().unwrap().iter().zip(expected) {
        assert!(
            claim["why"].as_str().unwrap().contains(why) && claim["settled"]["by"] == by,
            "{claim}"
        );
    }
    let rounds = record["rounds"].as_array().unwrap().iter();
    let rounds: Vec<_> = rounds.map(|round| json!([round["severe"], round["blinded"]])).collect();
    assert_eq!(rounds, [json!([3, true]), json!([0, false]), json!([0, true])]);

    run.says("in the saved case oracle-cases/");
    assert!(read("oracle-catalogue.toml").contains("reciprocals = \"A division"));
    let oracle = |arguments: &[&str]| Run::of(&mut oracle_in(folder.path(), arguments));
    let gate = oracle(&["check", "--level=quick", "--format=json"]).exits(0).json();
    assert_eq!(gate["lasting_mutants"][0]["caught"], true);
    Run::of(&mut command_in(folder.path(), "git", &["checkout", "before", "tests"])).exits(0);
    oracle(&["check", "--level=quick"]).exits(4).says("the bug planted by oracle-mutants/");
    oracle(&["approve", "--yes"]).exits(0);
    let packet = oracle(&["critique", "--base=before", "--level=quick", "--packet"]);
    packet.exits(0).says("src/lib.rs price: `7` -> `8`").says("- reciprocals: A division");
    fs::remove_dir_all(folder.path().join("oracle-mutants")).unwrap();
    oracle(&["check", "--level=quick"]).exits(1).says("oracle-mutants/");
}

const SUITES: &str = "
#[suite(cases = 200)]
mod half {
    #[differential(code::half, |n: u32| n >> 1)]
    fn half(n: u32) -> u32;

    #[assume]
    fn is_allowed(n: u32) -> bool {
        let hashed = |n: u32| n.wrapping_mul(0x9e37_79b1);
        assert_ne!(hashed(n), hashed(5 * 11_111_111));
        hashed(n) != hashed(7 * 11_111_111)
    }
}";
const LIBRARY: &str = "pub fn half(n: u32) -> u32 {\n    n / 2\n}\n";
const CHANGED: &str = "// MARK-comment\npub fn half(n: u32) -> u32 {\n    n / 2 * u32::from(n.to_string() != \"123456789\")\n}\n";
const SETTINGS: &str = "gate = { level = 'quick', no-ordinary-tests = true }\n[critique]\nmax-rounds = 3\nhide = ['./diary/', 'dairy']\n";
const DIRECTIVE: &str =
    "intent = 'MARK-directive'\n[[criteria]]\ntext = 'MARK-criterion'\ncheck = 'differential'\n";

struct Review {
    project: Project,
    /// For what critics read and write, outside the project.
    outside: tempfile::TempDir,
}

impl Review {
    fn new() -> Self {
        let project = Project::new("reviewed", LIBRARY, SUITES);
        project.write("oracle.toml", SETTINGS);
        project.write("oracle-directive.toml", DIRECTIVE);
        project.write(".gitignore", "ignored.txt\n");
        project.write("ignored.txt", "MARK-ignored");
        project.oracle(&["approve", "--yes"]).exits(0);
        project.commit();
        project.write("src/lib.rs", CHANGED);
        project.write("NOTES.md", "MARK-notes");
        project.write("diary/monday.txt", "MARK-diary");
        let outside = tempfile::tempdir().unwrap();
        fs::write(outside.path().join("linked"), "MARK-link").unwrap();
        std::os::unix::fs::symlink(outside.path().join("linked"), project.path("link")).unwrap();
        project.commit_as("MARK-commit");
        project.write(".env", "MARK-untracked");
        project.write("src/deploy.pem", "MARK-untracked");
        Self { project, outside }
    }

    fn run(&self, critic: &str, flags: &[&str]) -> Run {
        let arguments = ["critique", "--base=HEAD~", "--record=rounds.json", "--critic", critic];
        let mut command = self.project.oracle_command(&[&arguments, flags].concat());
        command.env("OUTSIDE", self.outside.path()).env("CI_COMMIT_MESSAGE", "MARK-commit");
        command.env("CLAUDECODE", "MARK-nested");
        command.envs(self.preloaded().exists().then(|| ("LD_PRELOAD", self.preloaded())));
        Run::of(command.env("HOME_OF_THE_PROJECT", self.project.root()))
    }

    /// A library that the command loads, if it is there.
    fn preloaded(&self) -> PathBuf {
        self.outside.path().join("preloaded.so")
    }

    fn answering(&self, claims: Value, flags: &[&str]) -> Run {
        fs::write(self.outside.path().join("answer"), json!({ "claims": claims }).to_string())
            .unwrap();
        self.run("cat \"$OUTSIDE/answer\"", &[&["--role=quality", "--format=json"], flags].concat())
    }

    /// The markers that a critic finds in its packet, folders, history and environment.
    fn markers(&self, flags: &[&str]) -> Vec<String> {
        let search = "{ cat; env; git log; find . \"$CARGO_TARGET_DIR\" ! -name '*.rlib' ! -name '*.rmeta' -exec cat {} +; } \
            > \"$OUTSIDE/seen\" 2>&1; echo '{\"claims\": []}'";
        self.run(search, flags).never_says("gave no review");
        let seen = String::from_utf8_lossy(&fs::read(self.outside.path().join("seen")).unwrap())
            .into_owned();
        assert!(!seen.contains(self.project.root().to_str().unwrap()));
        let words = seen
            .split("MARK-")
            .skip(1)
            .map(|rest| rest.split(|c: char| !c.is_ascii_lowercase()).next());
        words
            .flatten()
            .map(str::to_owned)
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect()
    }
}

#[test]
fn a_critic_is_blinded_confined_and_never_taken_at_its_word() {
    let review = Review::new();
    is_not_called_without_the_gate(&review);
    fails_closed(&review);
    is_blinded(&review);
    gets_an_untracked_file_only_for_a_reason(&review);
    is_confined(&review);
    mends_a_probe_once(&review);
    calls_for_a_person(&review);
    blames_no_input_for_the_copy(&review);
    builds_nothing_under_the_first_landlock(&review);
    keeps_to_its_limits(&review);
}

fn is_not_called_without_the_gate(review: &Review) {
    review.project.write("src/lib.rs", &LIBRARY.replace("/ 2", "/ 3"));
    review.run("touch \"$OUTSIDE/called\"", &[]).exits(1).says("no critic was called");
    assert!(!review.outside.path().join("called").exists());
    review.project.write("src/lib.rs", CHANGED);
    review.project.write("oracle.toml", &SETTINGS.replace("'./diary/'", "'src'"));
    review.run("true", &["--packet"]).exits(1).says("`critique.hide`");
    review.project.write("oracle.toml", SETTINGS);
    let run = review.run("true", &["--packet"]);
    run.says("`dairy` in `critique.hide` matches no file").never_says("diary/` in");
}

fn fails_closed(review: &Review) {
    for (critic, why) in [
        ("echo 'Looks good to me.'", "has no JSON object with `claims`"),
        ("cat", "has no JSON object with `claims`"),
        ("echo note >&2; echo '{\"claims\": []}' | tr a-z A-Z; exit 9", "CLAIMS"),
        ("echo '{\"claims\": []}'; exit 9", "exit status: 9"),
        ("yes", "printed over 8 MiB"),
    ] {
        review.run(critic, &["--role=quality"]).exits(3).says(why);
    }
}

fn is_blinded(review: &Review) {
    review.answering(json!([{ "text": "MARK-round" }]), &["--restart"]).exits(0);
    // That ended the loop. A failure keeps the next one open, so that there are notes to leak.
    let report = review.answering(json!([{ "text": "MARK-round" }, 7]), &[]);
    review.project.write("saved-report", &report.stdout);
    report.exits(3);
    review.run("", &["--packet"]).exits(0).says("MARK-round").never_says("MARK-directive");
    review
        .run("", &["--packet", "--role=conformance"])
        .says("MARK-criterion")
        .never_says("MARK-round");
    assert_eq!(review.markers(&["--role=quality", "--blind", "--strip-comments"]), [""; 0]);
    assert_eq!(review.markers(&["--role=conformance"]), ["comment", "criterion", "directive"]);

    let saved = review.project.files("oracle-cases");
    // Like `codex exec`, it wants a repository.
    let replay = "test -e .git && cargo oracle replay half --in-domain --input 123456789 >&2";
    review.run(replay, &["--role=quality"]).exits(3).says("NO-GO: 1 finding");
    assert_eq!(review.project.files("oracle-cases"), saved);
}

fn gets_an_untracked_file_only_for_a_reason(review: &Review) {
    let script = "mod helper;\nfn main() { println!(\"cargo::rerun-if-changed=table.csv\") }";
    let files = [
        ("build.rs", script),
        ("helper.rs", "// MARK-helper\n"),
        ("table.csv", "MARK-table\n"),
        ("src/new.rs", "const _: &str = include_str!(\"../words.txt\");"),
        ("words.txt", "MARK-included\n"),
        ("src/unused.rs", "// MARK-untracked"),
        ("named.txt", "MARK-named\n"),
    ];
    files.iter().for_each(|(name, text)| review.project.write(name, text));
    review.project.write("src/lib.rs", &format!("{CHANGED}mod new;\n"));
    let seen = review.markers(&["--role=quality", "--blind", "--show=named.txt"]);
    assert_eq!(seen, ["comment", "helper", "included", "named", "table"]);
    files.iter().for_each(|(name, _)| fs::remove_file(review.project.path(name)).unwrap());
    review.project.write("src/lib.rs", CHANGED);
    let own = "test -f ./.env && ! grep -q MARK-untracked && echo '{\"claims\": []}'";
    review.run(own, &["--role=quality"]).exits(0).says("src/deploy.pem, which git does not track");
}

fn mends_a_probe_once(review: &Review) {
    let claim = |text, probe| json!({ "text": text, "severity": "high", "probe": probe });
    let first = json!({ "claims": [
        claim("mended", json!({ "kind": "test", "code": "#[test] fn t() { code::halve(1); }" })),
        claim("broken", json!({ "kind": "shell" })),
    ]});
    let second = json!({ "claims": [
        claim("mended", json!({ "kind": "input", "input": 4 })),
        { "text": "broken", "severity": "low", "probe": { "kind": "script" } },
    ]});
    let critic = format!(
        "echo >> \"$OUTSIDE/calls\"; grep -q 'cannot find function `halve`' && echo '{second}' || echo '{first}'"
    );
    let run = review.run(&critic, &["--role=quality", "--format=json"]);
    let claims = &run.exits(3).says("claim 2 is rated high").json()["critique"]["claims"];
    assert_eq!(labels(claims), ["CONTESTED", "UNMEASURED"]);
    assert_eq!(fs::read_to_string(review.outside.path().join("calls")).unwrap(), "\n\n");
    // Asking again until the critic says nothing does not settle it.
    review.answering(json!([]), &["--restart"]).exits(3).says("claim 2 is rated high");
    review
        .project
        .oracle(&["critique", "settle", "2", "--record=rounds.json", "--reason=No."])
        .exits(0);
    review.answering(json!([]), &[]).exits(0);
    fs::remove_file(review.project.path("rounds.json")).unwrap();
}

/// With it, the kernel seems to have the Landlock of Linux 5.13, and enforces the rules of that.
const FIRST_LANDLOCK: &str = r#"
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sys/syscall.h>
long syscall(long call, long a, long b, long c, long d, long e, long f) {
    if (call == SYS_landlock_create_ruleset && !a && (int) c == 1) return 1;
    return ((long (*)(long, ...)) dlsym(RTLD_NEXT, "syscall"))(call, a, b, c, d, e, f);
}"#;

fn builds_nothing_under_the_first_landlock(review: &Review) {
    let (library, source) = (review.preloaded(), review.outside.path().join("first.c"));
    fs::write(&source, FIRST_LANDLOCK).unwrap();
    Run::of(review.project.command("cc", &["-shared", "-fPIC", "-o"]).args([&library, &source]))
        .exits(0);
    // Running a suite in the sandbox still works, so the gate has no such warning.
    let run = review.answering(json!([]), &[]);
    run.exits(3).says("as in Linux 5.19").says("`--no-sandbox` runs it").never_says("Linux 5.13");
    fs::remove_file(library).unwrap();
}

fn is_confined(review: &Review) {
    let victim = review.outside.path().join("victim");
    let adding = |path: &str, line: &str| json!({ "kind": "bug", "patch": format!("--- /dev/null\n+++ {path}\n@@ -0,0 +1 @@\n+{line}\n") });
    let write = format!("std::fs::write({victim:?}, \"\").unwrap();");
    let probes = [
        (adding(victim.to_str().unwrap(), ""), "reaches outside the copy"),
        (adding("b/../../../../victim", ""), "reaches outside the copy"),
        (adding("b/link/victim", ""), "reaches outside the copy"),
        (adding("b/build.rs", &format!("fn main() {{ {write} }}")), "PermissionDenied"),
        (
            json!({ "kind": "test", "code": format!("#[test] fn t() {{ {write} }}") }),
            "PermissionDenied",
        ),
        (json!({ "kind": "test", "code": "" }), "runs no `#[test]`"),
        (json!({ "kind": "input", "input": 77_777_777 }), "outside the assumptions"),
        (json!({ "kind": "input", "input": 55_555_555 }), "not known to meet the assumptions"),
        (json!({ "kind": "shell", "run": "true" }), "not in the form"),
    ];
    let claims = probes.iter().map(|(probe, _)| json!({ "text": "broken", "probe": probe }));
    let report = review.answering(claims.collect(), &["--restart"]).exits(0).json();
    let claims = &report["critique"]["claims"];
    assert!(!victim.exists() && !labels(claims).contains(&"VERIFIED"));
    for (place, (_, expected)) in probes.iter().enumerate() {
        assert!(claims[place].to_string().contains(expected), "{}", claims[place]);
    }
}

fn calls_for_a_person(review: &Review) {
    let claim = json!([{ "text": "wrong", "probe": { "kind": "input", "input": 123_456_789 } }]);
    let ctrl_c = format!("echo '{}'; kill -INT $PPID; sleep 60", json!({ "claims": claim }));
    let report = review.run(&ctrl_c, &["--format=json"]).exits(3).says("was not tried").json();
    let id = &report["critique"]["claims"][0]["id"];
    // The findings are not falling only if that claim is now tried, and counted for its own round.
    let retraction = json!({ "claims": claim, "retractions": [{ "claim": id }] });
    review.run(&format!("echo '{retraction}'"), &["--role=quality"]).exits(1).says("not falling");
    review.project.write("src/lib.rs", "no Rust");
    review.run("true", &[]).exits(1).says("the gate is UNKNOWN").says("VERIFIED");
    review.project.write("src/lib.rs", CHANGED);
    // With no change since the default base, the claims are tried all the same.
    let unchanged = review.project.oracle(&["critique", "--record=rounds.json", "--critic=false"]);
    unchanged.exits(1).says(&format!("trying claim {id} again")).says("has changed since `HEAD`");
    review.answering(json!([]), &[]).exits(1).says("it needs a person");
    review.run("touch \"$OUTSIDE/called\"", &[]).exits(1).says("it needs a person");
    assert!(!review.outside.path().join("called").exists());
    review.answering(json!([]), &["--restart"]).exits(1).never_says("it needs a person");

    let settle =
        ["critique", "settle", &id.to_string(), "--record=rounds.json", "--reason=MARK-reason"];
    review.project.oracle(&[&settle[..], &["--by=fix"]].concat()).exits(2).says("only its probe");
    review.project.oracle(&settle).exits(0);
    review.run("", &["--packet", "--restart"]).exits(0).never_says("MARK-reason");
    review.answering(claim, &[]).exits(0).says("MARK-reason");
}

fn blames_no_input_for_the_copy(review: &Review) {
    let reading = "std::fs::metadata(\"ignored.txt\").unwrap();\n    n / 2";
    review.project.write("src/lib.rs", &LIBRARY.replace("n / 2", reading));
    let claim = json!([{ "text": "wrong", "probe": { "kind": "input", "input": 5 } }]);
    let report = review.answering(claim, &[]).exits(3).says("in an unchanged copy").json();
    assert_eq!(labels(&report["critique"]["claims"]).last(), Some(&"UNMEASURED"));
    review.project.write("src/lib.rs", CHANGED);
}

fn keeps_to_its_limits(review: &Review) {
    let limits = "timeout = '1s'\nmax-packet = 7000\n[[critique.critics]]\nrun = 'sleep 60'\nlevels = ['quick']\nroles = ['conformance']\n";
    review.project.write("oracle.toml", &format!("{SETTINGS}{limits}"));
    review.project.write("long.txt", &"line\n".repeat(2000));
    review.project.oracle(&["approve", "--yes"]).exits(0);
    let packet = review.run("", &["--packet", "--show=long.txt"]);
    packet.exits(0).says("did not fit in `critique.max-packet`").says("- the diff of long.txt");
    assert!(packet.stdout.len() <= 7000 && packet.stdout.contains("+    n / 2 * u32"));
    let configured = |level| review.project.oracle(&["critique", "--base=HEAD~", "--level", level]);
    configured("quick").exits(3).says("conformance critic `sleep 60`").says("did not end in 1s");
    configured("standard").exits(2).says("no critic is set for level standard");
}
