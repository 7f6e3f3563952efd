//! What a run records, when that is reused, and what is left of a run that is cut short.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::Value;
use test_support::gate::{LIBRARY, SUITES};
use test_support::{Project, Run};

fn claim<'a>(gate: &'a Value, check: &str) -> &'a Value {
    gate["claims"].as_array().unwrap().iter().find(|claim| claim["check"] == check).unwrap()
}

#[test]
fn evidence_is_reused_for_the_same_tree_alone() {
    let project = Project::small("recorded");
    let idle = "#[invariant]\n    fn is_idle(_n: u8, _out: &u8) -> bool { true }\n#[invariant]";
    project.edit("tests/suites.rs", "#[invariant]", idle);
    project.write(".gitignore", "made\n");
    project.write("made/ignored.txt", "const TWO: u8 = 2;");
    project.write(
        "src/lib.rs",
        "include!(\"../made/ignored.txt\");\npub fn halve(n: u8) -> u8 { n / TWO }",
    );

    let runs = [(); 2].map(|()| {
        let mut command = project.oracle_command(&["check", "--level=quick", "--format=json"]);
        command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
    });
    let [first, second] =
        runs.map(|run| Run::from(run.wait_with_output().unwrap()).exits(0).json());
    for report in [&first, &second] {
        let stored =
            std::fs::read(project.path(report["gate"]["evidence"].as_str().unwrap())).unwrap();
        assert_eq!(
            serde_json::from_slice::<Value>(&stored).unwrap()["gate"]["claims"],
            report["gate"]["claims"]
        );
    }
    let gate = &first["gate"];
    assert_eq!(
        (&claim(gate, "is_half")["strength"], &claim(gate, "is_idle")["strength"]),
        (&"strong".into(), &"weak".into())
    );
    assert!(
        claim(gate, "is_half")["control"].is_string() && gate["environment"]["rustc"].is_string()
    );

    project.quick(&[]).exits(0).says("reused").never_says("building");
    project.quick(&["--fresh"]).exits(0).says("building");
    variables_count_and_are_not_published(&project);
    project.write("made/ignored.txt", "const TWO: u8 = 3;");
    assert_eq!(project.gate(&[])["tree"], gate["tree"]);
    project.quick(&[]).exits(1);
}

fn variables_count_and_are_not_published(project: &Project) {
    let with = |variables: &[(&str, &str)], format: &str| {
        let mut command = project.oracle_command(&["check", "--level=quick", format]);
        let run = Run::of(command.envs(variables.iter().copied()).env("ORACLE_THREADS", "1"));
        run.exits(0).never_says("hunter2");
        run
    };
    let names = ["ORACLE_PASSWORD", "ORACLE_PWD", "CARGO_BUILD_TOKEN", "RUSTC_KEY", "MODE"];
    let mut variables = names.map(|name| (name, "hunter2"));
    let gate = |variables: &[_]| with(variables, "--format=json").json()["gate"].take();
    let first = gate(&variables);
    assert_eq!(first["environment"]["ORACLE_THREADS"], "1");
    let stored = std::fs::read_to_string(project.path(first["evidence"].as_str().unwrap()));
    assert!(!stored.unwrap().contains("hunter2"));
    with(&variables, "--format=html");
    let incidental = [("OLDPWD", "/"), ("GIT_AUTHOR_DATE", "@1 +0000")];
    assert_eq!(gate(&[&variables[..], &incidental].concat())["reused"], true);
    for changed in [0, 4] {
        variables[changed].1 = "other";
        assert_eq!(gate(&variables)["reused"], false);
    }
}

#[test]
fn every_way_out_reports_what_was_collected() {
    let project = Project::small("cut");
    let with = |command: &str| {
        project.write("oracle.toml", &format!("[commands.a]\nlevel = 'quick'\n{command}"))
    };
    with("run = 'echo began; sleep 60'\ntimeout = '200ms'");
    project.quick(&[]).exits(3).says("stopped at its `timeout`").says("began");
    with("run = 'no-such-program'");
    project.quick(&[]).exits(3).says("could not be run");
    with("run = 'echo // >> src/lib.rs'");
    project.quick(&[]).exits(3).says("src/lib.rs changed during the run");
    with("run = 'seq 100000; exit 1'");
    project.quick(&[]).exits(1).says("| 100000").says("lines before these");
    project.quick(&["--format=json"]).says("bytes left out");

    with("run = 'sleep 60'");
    project.plant_bug();
    let mut command = project.oracle_command(&["check", "--level=quick", "--format=json"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("running `sleep 60`")));
    project.run("sh", &["-c", &format!("kill -INT {}", child.id())]).exits(0);
    let report = Run::from(child.wait_with_output().unwrap()).exits(1).says("does not hold").json();
    assert_eq!(report["partial"], true);
    assert!(project.path(report["gate"]["evidence"].as_str().unwrap()).exists());

    with("run = 'true'");
    let mut command = project.oracle_command(&["check", "--level=quick"]);
    command.stdout(std::fs::File::options().write(true).open("/dev/full").unwrap());
    Run::of(&mut command).exits(1).says("cannot print the report").says("n = 100");

    project.write("src/lib.rs", LIBRARY);
    let file = project.gate(&[])["evidence"].as_str().unwrap().to_owned();
    let folder = project.path(&file).parent().unwrap().to_owned();
    std::fs::remove_dir_all(&folder).unwrap();
    std::fs::write(&folder, "").unwrap();
    let run = project.quick(&[]);
    std::fs::remove_file(&folder).unwrap();
    run.exits(3).says("the evidence could not be written").says("1 check passed");

    project.write("src/lib.rs", "pub fn halve(");
    project.edit("oracle.toml", "[commands.a]", "gate.level = 'quick'\n[commands.a]");
    project.quick(&[]).exits(1).says("`gate.level` was").says("unclosed delimiter");
}

#[test]
fn shards_merge_to_the_report_of_one_run() {
    let project = Project::new("spread", LIBRARY, SUITES);
    project.write(
        "oracle.toml",
        "commands = { a = { run = 'true', level = 'quick' }, b.run = 'true' }",
    );
    project.write("oracle-directive.toml", "[[criteria]]\ntext = 'It halves.'\ncheck = 'is_half'");
    project.adopt();
    let timeless = |run: &Run| {
        let timed = ["duration_ms", "\"evidence\"", "finished in"];
        let is_steady = |line: &&str| timed.iter().all(|word| !line.contains(word));
        run.stdout.lines().filter(is_steady).collect::<Vec<_>>().join("\n")
    };
    let merged = |level: &str, code| {
        for index in 1..=3 {
            let shard = project.oracle_json(&["check", level, &format!("--shard={index}/3")]);
            assert_ne!(shard.json()["verdict"], "GO");
            project.write(&format!("shards/{index}.json"), &shard.stdout);
        }
        let merged = project.oracle_json(&["report", "shards"]);
        merged.exits(code).json();
        (timeless(&merged), timeless(project.oracle_json(&["check", level]).exits(code)))
    };
    project.edit("src/lib.rs", "n / 2", "(n & !1) / 2");
    for level in ["--level=quick", "--level=standard"] {
        let (merged, whole) = merged(level, 0);
        assert_eq!(merged, whole);
    }
    project
        .oracle(&["report", "shards/1.json", "shards/3.json"])
        .exits(3)
        .says("shard 2/3 is missing");
    project.edit("src/lib.rs", "!1", "!3");
    merged("--level=quick", 1);
}
