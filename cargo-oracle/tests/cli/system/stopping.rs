//! A run that is cut short reports what it has, and leaves nothing behind.

use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use test_support::{Project, Run, cli};

/// The mutants of `stalls` wait for ever, and leave the id of their process in a file.
const LIBRARY: &str = "
pub fn first(n: u8) -> u32 { u32::from(n) + 1 }
pub fn stalls(n: u8, wait: fn()) -> u8 {
    if u32::from(n) == 300 { wait() }
    n
}";

const SUITES: &str = "
fn wait() {
    std::fs::write(std::env::var(\"WAITING\").unwrap(), std::process::id().to_string()).unwrap();
    loop { std::thread::park() }
}
#[differential(|n| code::first(code::stalls(n, wait)), cases = 50, timeout = \"1h\")]
fn next(n: u8) -> u32 { 1 + n as u32 }";

fn wait_until(is_so: impl Fn() -> bool) {
    for _ in 0..60_000 {
        if is_so() {
            return;
        }
        thread::sleep(Duration::from_millis(10));
    }
    panic!("it never came about");
}

fn has_ended(process: &str) -> bool {
    fs::read_to_string(format!("/proc/{process}/stat")).map_or(true, |stat| stat.contains(") Z "))
}

#[track_caller]
fn assert_partial(run: &Run, why: &str) {
    let report = run.exits(3).says(why).json();
    assert!(report["partial"] == true && !report["untested"].as_array().unwrap().is_empty());
    assert_eq!(run.mutant("u32::from(n) + 2")["outcome"], "caught");
}

#[test]
fn an_interrupt_a_kill_or_the_end_of_the_time_leaves_a_partial_report_and_no_child() {
    let project = Project::new("stopped", LIBRARY, SUITES);
    let (before, scratch) = (project.files(""), tempfile::tempdir().unwrap());
    for signal in ["-INT", "-KILL"] {
        let waiting = scratch.path().join(signal);
        let mut command =
            project.oracle_command(&["mutants", "--format=json", "-j1", "--no-sandbox"]);
        command
            .env("WAITING", &waiting)
            .env("TMPDIR", scratch.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let child = command.spawn().unwrap();
        let worker = || fs::read_to_string(&waiting).unwrap_or_default();
        wait_until(|| !worker().is_empty());
        assert!(!has_ended(&worker()));
        Run::of(Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())])).exits(0);
        let run = Run::from(child.wait_with_output().unwrap());
        wait_until(|| has_ended(&worker()));
        if signal == "-INT" {
            assert_partial(&run, "was interrupted");
        }
        assert_eq!(project.files(""), before);
    }

    // The merge has the outcomes of a shard that was stopped.
    let shards = ["1/2", "2/2"].map(|shard| {
        let run = interrupted(&project, &["mutants", "-j1", "--no-sandbox", "--shard", shard]);
        fs::write(scratch.path().join(format!("{shard:.1}.json")), &run.stdout).unwrap();
        run.never_says("could not go on").mutants().len()
    });
    let merged = project.oracle_json(&["report", scratch.path().to_str().unwrap()]);
    assert_eq!(merged.exits(3).mutants().len(), shards[0] + shards[1]);

    // The time may go on waiting for another test's build.
    let waiting = scratch.path().join("id");
    let in_time = ["--time=3s", "--time=10s", "--time=1m"].into_iter().find_map(|time| {
        let arguments = ["mutants", "--format=json", "-j1", "--no-sandbox", time];
        let run = Run::of(project.oracle_command(&arguments).env("WAITING", &waiting));
        waiting.exists().then_some(run)
    });
    assert_partial(&in_time.unwrap(), "`--time` ran out");
}

/// With no suite, `check` builds nothing and goes straight to the command.
fn running(command: &str) -> Project {
    let project = Project::of(&[]);
    project.write("Cargo.toml", "[package]\nname = 'commanding'\nedition = '2024'\n");
    project.write("src/lib.rs", "");
    project.write("oracle.toml", &format!("[commands.own]\nrun = {command:?}\nlevel = 'quick'\n"));
    project
}

#[test]
fn a_kill_ends_all_that_a_command_started() {
    // One stays in the group, one leaves it, and one leaves the session.
    let waiting = "sh -c 'echo $$ >> ids; exec sleep 900'";
    let project =
        running(&format!("{waiting} & (timeout 900 {waiting} &); setsid {waiting} & wait"));
    let mut child =
        project.oracle_command(&["check", "--level=quick"]).stderr(Stdio::null()).spawn().unwrap();
    let ids = || fs::read_to_string(project.path("ids")).unwrap_or_default();
    wait_until(|| ids().lines().count() == 3);
    assert!(!ids().lines().any(has_ended));
    child.kill().and_then(|()| child.wait()).unwrap();
    wait_until(|| ids().lines().all(has_ended));
}

#[test]
fn a_prompt_fails_and_does_not_hang() {
    let project = running("read passphrase < /dev/tty || exit 7");
    let line = format!("'{}' check --level=quick", cli().display());
    // It gives the command a terminal.
    project.run("script", &["-qec", &line, "/dev/null"]).says("exited with 7");
}

/// Runs a command, and presses Ctrl-C once its code has come to `wait`.
fn interrupted(project: &Project, arguments: &[&str]) -> Run {
    let scratch = tempfile::tempdir().unwrap();
    let waiting = scratch.path().join("id");
    let mut command = project.oracle_command(&[arguments, &["--format=json"]].concat());
    command.env("WAITING", &waiting).env("ORACLE_THREADS", "1");
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| waiting.exists() || has_ended(&child.id().to_string()));
    Run::of(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())])).exits(0);
    child.wait_with_output().unwrap().into()
}

/// Wrong above 9. Soon after the first such call, it waits for ever.
const WRONG_THEN_SLOW: &str = "
pub fn same(n: u8) -> u8 {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
    static CALLS: AtomicU32 = AtomicU32::new(0);
    if (n > 9 || CALLS.load(Relaxed) > 0) && CALLS.fetch_add(1, Relaxed) > 1 {
        // The news has another process to pass through.
        std::thread::sleep(std::time::Duration::from_millis(400));
        std::fs::write(std::env::var(\"WAITING\").unwrap(), \"\").unwrap();
        loop { std::thread::park() }
    }
    n.min(9)
}";

#[test]
fn a_finding_is_reported_although_its_suite_was_still_running() {
    let suites = "#[differential(code::same, timeout = \"1h\")] fn same(n: u8) -> u8 { n }";
    let project = Project::new("unfinished", "pub fn same(n: u8) -> u8 { n }", suites);
    project.commit();
    project.write("src/lib.rs", WRONG_THEN_SLOW);
    for command in [
        &["run"][..],
        &["replay", "same", "--input=77"],
        &["mutants", "--no-sandbox"],
        &["check", "--level=quick"],
    ] {
        let run = interrupted(&project, command);
        let report = run.exits(1).says("was interrupted").says("not shrunk").json();
        let findings = report["suites"][0]["findings"].as_array().unwrap();
        assert!(report["partial"] == true && findings.len() == 1, "{report}");
        assert_eq!(findings[0]["kind"], "divergence");
        assert!(findings[0]["replay"].as_str().unwrap().contains("ORACLE_REPLAY="));
        run.says("src/lib.rs");
    }
    let run = interrupted(&project, &["diff", "HEAD", "--no-sandbox"]);
    assert_eq!(run.exits(1).json()["functions"][0]["outcome"], "diverged");
    project.write("src/lib.rs", &WRONG_THEN_SLOW.replace("n.min(9)", "n"));
    interrupted(&project, &["run"]).exits(3).says("was interrupted").never_says("not shrunk");

    let _none_saved = std::fs::remove_dir_all(project.path("oracle-cases"));
    project.write("src/lib.rs", A_THREAD_PANICS);
    let run = interrupted(&project, &["run"]);
    run.exits(1).says("was interrupted").says("has a thread or a task that panicked");
}

/// A search waits for ever once the case is saved. What confirms it makes too few calls for that.
const A_THREAD_PANICS: &str = "
pub fn same(n: u8) -> u8 {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
    static CALLS: AtomicU32 = AtomicU32::new(0);
    std::thread::sleep(std::time::Duration::from_millis(10));
    _ = std::thread::spawn(move || assert!(n < 10)).join();
    if CALLS.fetch_add(1, Relaxed) > 100 && std::path::Path::new(\"oracle-cases\").exists() {
        std::fs::write(std::env::var(\"WAITING\").unwrap(), \"\").unwrap();
        loop { std::thread::park() }
    }
    n
}";
