//! `run` and `replay`.

use test_support::{Project, Run, oracle_in};

const HALF: &str = "pub fn half(n: u32) -> u32 { n >> 1 }";
const SUITE: &str = "#[differential(code::half, cases = 300)]\nfn half(n: u32) -> u32 { n / 2 }\n";

#[test]
fn a_finding_is_saved_and_replays_in_each_form() {
    let project = Project::new(
        "replays",
        HALF,
        &format!("{SUITE}#[invariant] fn other(n: u8) -> bool {{ n / 2 <= n }}"),
    );
    project
        .oracle(&["run"])
        .exits(0)
        .says("PASS replays.test-suites.half")
        .says("GO: nothing found in 2 suites");

    project.edit("src/lib.rs", "n >> 1", "n.min(99) >> 1");
    let report = project.oracle_json(&["run"]).exits(1).json();
    let finding = &report["suites"][0]["findings"][0];
    assert_eq!((&report["verdict"], &finding["inputs"][0]), (&"NO-GO".into(), &"100".into()));
    let (token, file) = (finding["token"].as_str().unwrap(), finding["saved"].as_str().unwrap());
    let replays: [&[&str]; 3] =
        [&["replay", token], &["replay", file], &["replay", "half", "--input", "100"]];
    for replay in replays {
        project.oracle(replay).exits(1).says("n = 100").says("1 finding in 1 case");
    }
    project.oracle(&["replay", "half", "--input", "7"]).exits(0);
    project.oracle(&["replay", "half", "--input", "-7"]).exits(3).says("--input");
    project.oracle(&["replay", "--input", "7"]).exits(2).says("one suite");
    project.oracle(&["replay", &token[..token.len() - 1]]).exits(2).says("not a whole token");

    let old = project.path("oracle-cases/replays.test-suites.half");
    let stranded = project.path("oracle-cases/replays.test-earlier.half");
    project.edit("src/lib.rs", "n.min(99)", "n");
    std::fs::rename(&old, &stranded).unwrap();
    let run = project.oracle(&["run"]);
    run.exits(3).says("oracle-cases/replays.test-earlier.half are never run");
    run.says("probably to oracle-cases/replays.test-suites.half;");
    std::fs::rename(&stranded, &old).unwrap();
    project.oracle(&["run"]).exits(0).never_says("saved cases in");
    for replay in replays {
        project.oracle(replay).exits(0).says("nothing found in 1 case");
    }
}

#[test]
fn one_input_hangs_and_another_aborts_and_both_are_shrunk_findings() {
    let library = "pub fn half(n: u32) -> u32 {
        if n >= 4_000_000_000 { std::process::abort() }
        while n == 1 { std::thread::park() }
        n / 2
    }";
    let project = Project::new(
        "dies",
        library,
        &SUITE.replace("cases = 300", "cases = 20, timeout = \"300ms\""),
    );
    let run = project.oracle(&["run"]);
    run.exits(1)
        .says("hang: `code::half`")
        .says("n = 1\n")
        .says("abort: `code::half` aborted")
        .says("n = 4000000000");
    assert_eq!(project.files("oracle-cases").len(), 2);
}

#[test]
fn what_was_not_checked_is_unknown() {
    let others = "#[ignore = \"slow\"] #[invariant] fn slow(n: u8) -> bool { n == 0 }
        #[should_panic] #[invariant] fn known(n: u8) -> bool { n == 0 }
        #[test] fn not_an_oracle() {}";
    let project = Project::new("unchecked", HALF, &format!("{SUITE}{others}"));
    let run = project.oracle(&["run"]);
    run.exits(0).says("`slow_oracle` is ignored").says("`known_oracle` is meant to fail");
    run.says("`not_an_oracle` calls no `Suite::test`");
    let junit = project.oracle(&["run", "--format=junit"]);
    junit
        .says("classname=\"unchecked.test-suites.slow\"")
        .says("<skipped message=\"the test `slow_");
    project.oracle(&["run", "half", "--format=junit"]).exits(0).never_says("<skipped");
    folders_of_no_suite_are_noticed(&project);
    project.oracle(&["run", "-j0"]).exits(2).says("--jobs");
    project.oracle(&["run", "nothing"]).exits(3).says("no suite has `nothing` in its name");
    project.oracle(&["run", "-p", "other"]).exits(2).says("no package `other`");
    project.edit("tests/suites.rs", "cases = 300", "cases = 0");
    project.oracle(&["run"]).exits(3).says("no input was generated");

    project.write("tests/suites.rs", "");
    project.write("src/lib.rs", "pub fn half(n: u32) -> u32 { \"\" }");
    for command in ["run", "mutants"] {
        let report = project.oracle_json(&[command]).exits(3).says("mismatched types").json();
        assert_eq!(report["verdict"], "UNKNOWN");
    }
    project.write("src/lib.rs", HALF);
    for command in ["run", "mutants"] {
        project.oracle(&[command]).exits(3).says("no suite was found");
    }
}

fn folders_of_no_suite_are_noticed(project: &Project) {
    let save = |id: &str| {
        let case = r#"{"version": 1, "inputs": [{"value": 1}]}"#;
        project.write(&format!("oracle-cases/{id}/case.json"), case);
    };
    // Run, ignored, meant to fail, and in a target that is not built.
    for id in ["test-suites.half", "test-suites.slow", "test-suites.known", "lib.unbuilt"] {
        save(&format!("unchecked.{id}"));
    }
    project.write("oracle-cases/emptied.lib.half/.gitkeep", "");
    project.oracle(&["run", "known"]).never_says("saved cases in");

    // The second is as from the builder.
    let absent = ["unchecked.test-suites.off", "unchecked.tests-suites.built"];
    absent.into_iter().for_each(save);
    let run = project.oracle(&["run", "-j1"]);
    for id in absent {
        run.exits(0).says(&format!("{id} were not run"));
    }

    let nested = "unchecked.test-suites.half/unchecked.test-old.half";
    let gone = ["renamed.test-suites.half", "unchecked.tests-old.built", "half", nested];
    gone.into_iter().for_each(save);
    let whole = project.oracle_json(&["run"]);
    for id in gone {
        whole.exits(3).says(&format!("oracle-cases/{id} are never run"));
    }
    for shard in ["1", "2"] {
        let run = project.oracle_json(&["run", &format!("--shard={shard}/2")]);
        project.write(&format!("shards/{shard}.json"), &run.stdout);
    }
    let merged = project.oracle_json(&["report", "shards"]).exits(3).json();
    for field in ["unknown", "warnings", "skipped"] {
        assert_eq!(merged[field], whole.json()[field]);
    }
    project.write("shards/3.txt", "");
    project.oracle(&["report", "shards"]).says("3.txt; to read another");
    std::fs::remove_dir_all(project.path("oracle-cases")).unwrap();
}

#[test]
fn a_flag_that_could_have_no_effect_is_refused() {
    let empty = tempfile::tempdir().unwrap();
    let oracle = |line: &str| {
        let words: Vec<_> = line.split(' ').chain(["--manifest-path=absent.toml"]).collect();
        Run::of(&mut oracle_in(empty.path(), &words))
    };
    for line in
        ["diff HEAD --bins", "diff HEAD --test=a", "mutants -r", "approve -r", "init --bin=a"]
    {
        oracle(line).exits(2).says("takes no `--");
    }
    for line in ["diff HEAD --lib", "mutants --bins", "run -r", "init --bins"] {
        oracle(line).never_says("takes no").says("absent.toml");
    }
}

#[cfg(unix)]
#[test]
fn the_replay_line_works_as_printed_whatever_features_the_suite_needs() {
    let suites = r#"
        #[cfg(not(feature = "slow"))]
        #[differential(code::half, cases = 300)]
        fn half(n: u32) -> u32 { n.min(99) / 2 }
        #[cfg(not(feature = "slow"))]
        #[test]
        fn built() { oracle_core::Suite::builder("built").implementation("a", |n: &u8| *n).implementation("b", |_| 0).build().test() }"#;
    let project = Project::new("featured", HALF, suites);
    let features = "[features]\ndefault = [\"slow\"]\nslow = []\nfast = []\n\
                    [[test]]\nname = \"suites\"\nrequired-features = [\"fast\"]\n[lib]";
    project.edit("Cargo.toml", "[lib]", features);
    let run = |line: &str| {
        let line = line.replace("cargo oracle", test_support::cli().to_str().unwrap());
        project.run("sh", &["-c", &format!("ORACLE_SAVE=off {line}")])
    };
    for (command, found) in [
        ("cargo test half", "n = 100"),
        ("cargo test built", "input = 1"),
        ("cargo oracle run", "n = 100"),
    ] {
        let first = run(&format!("{command} --no-default-features -F fast"));
        let line = first.stdout.lines().find_map(|line| line.strip_prefix("  replay   "));
        run(line.unwrap()).exits(101).says(found).says("1 replayed");
    }
}

#[test]
fn commands_and_prints_are_shown_only_if_asked_for_and_never_in_the_report() {
    let half =
        r#"pub fn half(n: u32) -> u32 { println!("out {n}"); eprintln!("err {n}"); n >> 1 }"#;
    let project = Project::new("prints", half, SUITE);
    let shown = |flags: &[&str]| {
        let arguments = [&["replay", "--input", "7", "--format=json"], flags].concat();
        let output = project.oracle_command(&arguments).output().unwrap();
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(report["verdict"], "GO");
        let log = String::from_utf8(output.stderr).unwrap();
        assert!(!log.contains("running 1 test"), "{log}");
        let has_build =
            log.lines().any(|it| it.starts_with("oracle: $ ") && it.contains("--no-run"));
        [log.contains("out 7\n"), log.contains("err 7\n"), has_build]
    };
    assert_eq!(shown(&[]), [false, false, false]);
    assert_eq!(shown(&["--nocapture"]), [true, true, false]);
    assert_eq!(shown(&["--verbose"]), [false, false, true]);
    project.oracle(&["report", "none.json", "--nocapture"]).exits(2).says("runs no suite");
}
