//! Causes under coverage, and an accepted one in each command.

use serde_json::{Value, json};
use test_support::Project;

/// Its two bugs give the same difference on inputs that look alike, so only their paths tell them apart.
const LIBRARY: &str = "pub fn fee(n: u8) -> u8 {
    match n {
        20..40 => 1,
        90..120 => 1,
        _ => n / 2,
    }
}
";

const SUITES: &str = "
#[differential(code::fee, cases = 200)]
fn fee(n: u8) -> u8 { n >> 1 }
";

fn findings(report: &Value) -> Vec<Value> {
    report["suites"][0]["findings"].as_array().unwrap().clone()
}

#[test]
fn a_cause_has_its_line_and_is_accepted_alone_and_with_approval() {
    let project = Project::new("accepting", LIBRARY, SUITES);
    project.edit("Cargo.toml", "debug = false", "debug = \"line-tables-only\"");
    let unsaved = |flags: &[&str]| {
        let mut command = project.oracle_command(&[&["run", "--format=json"], flags].concat());
        test_support::Run::of(command.env("ORACLE_SAVE", "off"))
    };
    let mut found = findings(&unsaved(&[]).exits(1).json());
    for shard in ["1/2", "2/2"] {
        project
            .write(&format!("target/{}.json", &shard[..1]), &unsaved(&["--shard", shard]).stdout);
    }
    let merged = project.oracle_json(&["report", "target/1.json", "target/2.json"]);
    assert_eq!(findings(&merged.exits(1).json()), found);

    found.sort_by_key(|it| it["inputs"].to_string());
    let shown: Vec<_> =
        found.iter().map(|it| json!([it["inputs"], it["cause"]["lines"]])).collect();
    assert_eq!(shown, [json!([["20"], ["src/lib.rs:3"]]), json!([["90"], ["src/lib.rs:4"]])]);

    let cause = found[0]["cause"]["accept"].as_str().unwrap().split(' ').nth(3).unwrap();
    project.oracle(&["accept", cause, "--reason", "…"]).exits(2).says("must say why");
    let mistyped = format!("{cause}0");
    project.oracle(&["accept", &mistyped, "--reason", "a"]).exits(2).says("has no cause");
    project.oracle(&["accept", cause, "--reason", "a flat rate"]).exits(0).says("accepted.txt");
    let rest = findings(&unsaved(&[]).exits(1).json());
    assert!(rest.len() == 1 && rest[0]["inputs"][0] == "90", "{rest:?}");

    project.edit("src/lib.rs", "        90..120 => 1,\n", "");
    let file = "oracle-cases/accepting.test-suites.fee/accepted.txt";
    let accepted = project.read(file);
    project.adopt();
    project.quick(&[]).exits(0);
    // The sides differ on those cases already, so they catch no mutant.
    let mutants = project.oracle_json(&["mutants"]);
    assert_ne!(mutants.mutant("=> 2,")["outcome"], "caught");
    assert_eq!(mutants.mutant("n / 3")["outcome"], "caught");

    project.write(file, &format!("# A comment.\r\n{}", accepted.replace('\n', "\r\n")));
    project.quick(&[]).exits(0);
    project.edit(file, "n >= 20", "n >= 10");
    project.quick(&[]).exits(1).says("the waiver `accepted cause ").says("has changed");
    project.write(file, &accepted.replace("\ncause    ", "\ncause    another-"));
    project.quick(&[]).exits(1).says("is new").says("accepted.txt:4");
}

#[test]
fn no_more_is_accepted_than_was_shown_and_asked_for() {
    let library = r#"fn special(it: char) -> &'static str { match it { '&' => "and", _ => "" } }
        pub fn clean(text: &str) -> String {
            let mut out = String::new();
            for it in text.chars() { if it == '&' || it == '<' { out += special(it) } else { out.push(it) } }
            out
        }
        pub fn is_leap(year: u16) -> bool { year % 4 == 0 }"#;
    let suites = "#[differential(code::clean, cases = 2000)] fn clean(text: &str) -> String { text.into() }
        #[differential(code::is_leap, cases = 2000)] fn leap(y: u16) -> bool { y % 4 == 0 && (y % 100 != 0 || y % 400 == 0) }";
    let project = Project::new("narrowing", library, suites);
    let causes = |filter| {
        let run = project.cargo(&["test", filter]);
        let lines = run.stdout.lines();
        let ids = lines.filter_map(|it| it.split_once("cargo oracle accept ")?.1.split(' ').next());
        Vec::from_iter(ids.map(str::to_owned))
    };
    let both = causes("clean");
    assert_eq!(both.len(), 2);
    project.oracle(&["accept", &both[1], "--reason", "a"]).exits(0);
    assert_eq!(causes("clean"), both[..1]);

    let century = &causes("leap")[0];
    project.oracle(&["accept", century, "--reason", "a"]).exits(2).says("add `--any-input`");
}
