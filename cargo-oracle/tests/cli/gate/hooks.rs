//! The hooks, as git and Claude Code run them.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};
use test_support::gate::{BUG, LIBRARY, SUITES};
use test_support::{Project, Run, cli};

fn write_script(project: &Project, path: &str, text: &str) {
    project.write(path, text);
    std::fs::set_permissions(project.path(path), PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
fn the_git_hook_blocks_a_real_commit() {
    let project = Project::small("committing");
    write_script(
        &project,
        ".git/hooks/pre-commit",
        "#!/bin/sh\necho the earlier hook ran\nexit 0\n",
    );
    project.oracle(&["init", "--git-hook"]).exits(0).says("wrote .git/hooks/pre-commit");
    let again = project.oracle(&["init", "--git-hook"]);
    again.exits(0).says("kept  .git/hooks/pre-commit").never_says("warning");
    project.oracle(&["init", "--lib"]).exits(0).says("warning: oracle.toml is kept as it is");
    project.edit("oracle.toml", "max-rejections = 5", "max-rejections = 1");
    let commit = || project.git(&["commit", "--all", "-m", "Change"]);
    commit().exits(0).says("the earlier hook ran");

    let before = project.head();
    project.plant_bug();
    commit().exits(1).says("oracle: NO-GO").says("n = 100").never_says("call for a person");
    commit().exits(1).says("call for a person");
    assert_eq!(project.head(), before);

    project.reset();
    project.write("oracle-directive.toml", "[[criteria]]\ntext = 'To do.'\ncheck = 'later'\n");
    project.approve();
    project.git(&["add", "oracle-directive.toml"]).exits(0);
    commit().exits(0);
    project.append("src/lib.rs", "// More.\n");
    commit().exits(1).says("is not met");
}

#[test]
fn the_git_hook_checks_what_is_staged() {
    let project = Project::small("staging");
    write_script(
        &project,
        ".git/hooks/pre-commit",
        "#!/usr/bin/env -S awk -f\nBEGIN { print \"awk ran\" }\n",
    );
    project.oracle(&["init", "--git-hook"]).exits(0);
    project.plant_bug();
    project.git(&["add", "src/lib.rs"]).exits(0);
    project.write("src/lib.rs", &format!("// Fixed.\n{LIBRARY}"));
    project.git(&["commit", "-m", "Change"]).exits(1).says("n = 100");
    assert_eq!(project.files("oracle-cases").len(), 1);
    project.git(&["add", "src/lib.rs"]).exits(0);
    project.plant_bug();
    project.git(&["commit", "-m", "Change"]).exits(0).says("awk ran");
}

#[test]
fn the_staged_copy_gets_the_staged_flags_once() {
    // With no suite, only the command builds anything.
    let project = Project::of(&[]);
    project.write(
        "Cargo.toml",
        "package = { name = 'flagged', edition = '2024' }\nlib.doctest = false",
    );
    project.write("src/lib.rs", "#[cfg(not(words = \"a b\"))] compile_error!(\"no flag\");");
    project
        .write("oracle.toml", "[commands.own]\nrun = 'cargo check && rm $PROOF'\nlevel = 'quick'");
    // rustc refuses the first if it is given twice.
    let flags = "build.rustflags = ['--diagnostic-width=80', '--cfg', 'words=\"a b\"']";
    project.write(".cargo/config.toml", flags);
    project.git(&["init"]).exits(0);
    project.git(&["add", "--all"]).exits(0);
    for (unstaged, text) in
        [("src/lib.rs", "no Rust"), (".cargo/config.toml", "build.rustflags = ['--no']")]
    {
        project.write(unstaged, text);
        project.write("proof", "");
        let mut hook = project.oracle_command(&["hook", "git"]);
        hook.env("CARGO_TARGET_DIR", project.path("target")).env("PROOF", project.path("proof"));
        Run::of(&mut hook).says("builds a copy").never_says("exited with");
        assert!(!project.path("proof").exists());
    }
}

/// Runs the installed command as Claude Code does, with `folder` first on the PATH.
fn stop(project: &Project, folder: &Path, edit: (&str, &str)) -> Run {
    stop_in(project.root(), project, folder, edit)
}

fn stop_in(cwd: &Path, project: &Project, folder: &Path, edit: (&str, &str)) -> Run {
    let settings = std::fs::read(project.path(".claude/settings.json")).unwrap();
    let settings: Value = serde_json::from_slice(&settings).unwrap();
    let line = settings["hooks"]["Stop"][1]["hooks"][0]["command"].as_str().unwrap();
    let mut command = project.command("sh", &["-c", &line.replace(edit.0, edit.1)]);
    command.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
    command.env("CLAUDE_PROJECT_DIR", project.root()).current_dir("/");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let input = json!({
        "session_id": "abc123",
        "transcript_path": "transcript.jsonl",
        "cwd": cwd,
        "permission_mode": "default",
        "hook_event_name": "Stop",
        "stop_hook_active": true,
    });
    let _it_may_have_died = child.stdin.take().unwrap().write_all(input.to_string().as_bytes());
    child.wait_with_output().unwrap().into()
}

#[test]
fn the_claude_hook_fails_closed_and_then_calls_for_a_person() {
    let project = Project::new("agent", LIBRARY, SUITES);
    let theirs = r#"{"z": 1, "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "theirs"}]}]}, "a": 2}"#;
    project.write(".claude/settings.json", "{ not JSON");
    project.oracle(&["init", "--claude-hook"]).exits(2).says("left as it was");
    project.write(".claude/settings.json", theirs);
    project.oracle(&["init", "--claude-hook"]).exits(0);
    project.oracle(&["init", "--claude-hook"]).exits(0).says("kept  .claude/settings.json");
    let settings = project.read(".claude/settings.json");
    assert!(
        settings.find("\"z\"") < settings.find("theirs")
            && settings.find("theirs") < settings.find("\"a\"")
    );
    project.adopt();

    let real = &cli().with_file_name("");
    let answer = |edit| stop(&project, real, edit).exits(0).json();
    let blocks = |answer: Value, why: &str| {
        let reason = answer["reason"].as_str().unwrap_or_default();
        assert!(answer["decision"] == "block" && reason.contains(why), "{answer}");
        assert!(reason.lines().count() < 12, "{reason}");
    };
    let as_it_is = ("9m", "9m");
    assert_eq!(answer(as_it_is), json!({}));

    let with = |run: &str| {
        project.write("oracle.toml", &format!("[commands.a]\nlevel = 'quick'\nrun = '{run}'"))
    };
    with("sleep 60");
    blocks(answer(("9m", "1s")), "ran out");
    // The shell's parent is `check`.
    with("kill -KILL $PPID");
    blocks(answer(as_it_is), "gave no report");
    project.write("oracle.toml", "nonsense");
    blocks(answer(as_it_is), "oracle.toml");
    project.reset();
    project.plant_bug();
    blocks(answer(as_it_is), "n = 100");
    blocks(answer(as_it_is), "n = 100");
    let last = answer(as_it_is);
    assert!(
        last["continue"] == false
            && last["stopReason"].as_str().unwrap().contains("needs a person"),
        "{last}"
    );

    // The agent has moved to another work tree, and only that has the bug.
    project.reset();
    project.git(&["worktree", "add", ".claude/worktrees/other"]).exits(0);
    project.edit(".claude/worktrees/other/src/lib.rs", BUG.0, BUG.1);
    let cwd = project.path(".claude/worktrees/other/src");
    blocks(stop_in(&cwd, &project, real, as_it_is).exits(0).json(), "n = 100");

    write_script(&project, "broken/cargo-oracle", "#!/bin/sh\nkill -SEGV $$\n");
    let broken = project.path("broken");
    stop(&project, &broken, ("*true", "*false")).exits(2).says("this work is not checked");
    assert_eq!(stop(&project, &broken, as_it_is).exits(0).json()["continue"], false);
}

const WORKFLOW: &str = ".github/workflows/oracle.yml";
const SOURCE: &str =
    "--source=https://example.invalid/oracle#0123456789abcdef0123456789abcdef01234567";

#[test]
fn the_workflows_take_nothing_that_a_stranger_chooses() {
    let project = Project::new("flowing", LIBRARY, SUITES);
    project.oracle(&["init", "--github"]).exits(2).says("--source URL#COMMIT");
    assert!(!project.path(WORKFLOW).exists());
    for (shards, installs) in [("1", 1), ("4", 2)] {
        project.oracle(&["init", "--github", SOURCE, "--shards", shards]).exits(0);
        let text = project.read(WORKFLOW);
        let install = "cargo install --locked --git https://example.invalid/oracle --rev 0123";
        assert_eq!(["cargo install", install].map(|it| text.matches(it).count()), [installs; 2]);
        assert!(text.contains("|| 'HEAD^1'") && !text.contains("base.sha"));
        assert!(text.contains("lfs: true") && text.contains("steps.reviews.outputs.hashes"));
        project.oracle(&["init", "--github"]).exits(0).never_says("warning");

        // With a stand-in for `gh`, which answers with the number that it was asked about.
        let script = text.split_once("run: |").unwrap().1.split_once("env:").unwrap().0;
        let script = format!("gh() {{ echo \"${{10}}\"; }}\n{script}");
        for name in ["refs/pull/12/merge", "refs/heads/gh-readonly-queue/pr-3-a/pr-12-0abc"] {
            let mut command = project.command("bash", &["-ec", &script]);
            command.env("GITHUB_REF", name).env("GITHUB_OUTPUT", "/dev/stdout");
            assert_eq!(Run::of(&mut command).exits(0).stdout, "hashes=number=12\n");
        }
        std::fs::remove_file(project.path(WORKFLOW)).unwrap();
    }
    project.write(WORKFLOW, "- run: cargo install cargo-oracle --version 0.1.0 --locked");
    project.oracle(&["init", "--github"]).exits(0).says("anyone could take that name");
}

#[test]
fn the_workflow_runs_diff_on_request() {
    let project = Project::new("diffing", LIBRARY, SUITES);
    let init = |flags: &[&str]| project.oracle(&[&["init", "--github", SOURCE], flags].concat());
    init(&[]).exits(0);
    init(&["--diff"]).exits(0).says("with no job for `diff`");
    std::fs::remove_file(project.path(WORKFLOW)).unwrap();
    init(&["--diff", "--lib", "--bins", "-F=a ${{ b }}"]).exits(0);
    let line =
        r#"run: "cargo-oracle diff HEAD^1 --format github --lib --features 'a ${{ '$' }}{{ b }}'""#;
    assert!(project.read(WORKFLOW).contains(line), "{}", project.read(WORKFLOW));
    init(&["--diff"]).exits(0).never_says("warning");
}

#[test]
#[ignore = "it needs actionlint"]
fn the_workflows_pass_actionlint() {
    let project = Project::new("linted", LIBRARY, SUITES);
    project.commit();
    for shards in ["1", "4"] {
        let run = project.oracle(&[
            "init",
            "--github",
            "--diff",
            "-F=${{ a }}: #",
            SOURCE,
            "--shards",
            shards,
        ]);
        run.exits(0).says("wrote .github");
        project.run("actionlint", &[WORKFLOW]).exits(0);
        project.edit(WORKFLOW, "vars.", "vras.");
        project.oracle(&["init", "--github"]).exits(0).says("kept  .github");
        project.run("actionlint", &[WORKFLOW]).exits(1);
        std::fs::remove_file(project.path(WORKFLOW)).unwrap();
    }
}
