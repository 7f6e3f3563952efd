//! `--shard`, and `report`.

use std::process::Stdio;

use serde_json::{Value, json};
use test_support::{Project, Run};

const LIBRARY: &str = "
pub fn half(n: u32) -> u32 { n >> 1 }
pub fn clamp(n: u32) -> u32 { if n > 900 { 900 } else if n < 10 { 10 } else { n } }
pub fn digits(mut n: u32) -> u32 { let mut count = 1; while n >= 10 { n /= 10; count += 1 } count }
pub fn unused(n: u32) -> u32 { n + 1 }
";

const PASSING: &str = r#"
#[suite(cases = 1_001, data = "samples.jsonl")]
mod halving {
    #[differential(code::half, |n| n / 2)]
    fn half(n: u32) -> u32;
    #[assume] fn not_seven(n: u32) -> bool { n != 7 }
    #[invariant] fn no_larger(n: u32, out: &u32) -> bool { *out <= n }
    #[example] fn known(f: impl Fn(u32) -> u32) { assert_eq!(f(9), 4) }
    #[waive("never needed")] fn idle(n: u32) -> bool { n == 12_345 }
    #[mutant(caught_by(differential, no_larger))] fn doubled(n: u32) -> u32 { n.saturating_mul(2) }
}
#[suite(cases = 400)]
mod clamping {
    #[implementation] fn clamp(#[within(0..1000)] n: u32) -> u32 { code::clamp(n) }
    #[invariant] fn is_low(_n: u32, out: &u32) -> bool { *out <= 900 }
}
#[differential(code::digits, cases = 400)]
fn digits(n: u32) -> u32 { n.to_string().len() as u32 }
"#;

/// In each, what one share shows is not what the whole does.
const SUBTLE: &str = r#"
#[suite(cases = 8, data = "samples.jsonl")]
mod rare {
    #[differential(|n| n == 424_242, |m| m == 424_242)]
    fn is_it(n: u32) -> bool;
    #[mutant] fn never(_n: u32) -> bool { false }
}
#[differential(|_n| 1, cases = 200)] fn constant(_n: u32) -> u32 { 1 }
#[invariant(cases = 8, data = "samples.jsonl")]
fn reached_by_one_share(n: u32) -> bool { 1_u32.checked_sub(n ^ 424_242).is_none() || n > 9 }
#[invariant(cases = 8)]
fn reached_by_none(n: u32) -> bool { (n % 2).checked_sub(2).is_none_or(|it| it > 9) }
#[suite(cases = 400)]
mod skipping {
    #[differential(|n| n, |m| m)] fn same(n: u32) -> u32;
    #[assume] fn narrow(n: u32) -> bool { n == 2 }
}
#[suite(cases = 400)]
mod blind {
    #[implementation] fn same(n: u32) -> u32 { n }
    #[invariant] fn small(n: u32, out: &u32) -> bool { *out <= n }
    #[mutant] fn lower(n: u32) -> u32 { if n % 97 == 50 { n - 1 } else { n } }
    #[mutant] fn equal(n: u32) -> u32 { n }
}
#[suite(cases = 2_000)]
mod wrong {
    #[differential(|n| if n % 101 == 77 { n + 1 } else { n }, |n| { assert!(n % 211 != 99); n }, |n| n)]
    fn same(#[within(0..100_000)] n: u32) -> u32;
    #[invariant] fn even_stays_even(n: u32, out: &u32) -> bool { n % 2 == 1 || out % 2 == 0 }
}
#[differential(Vec::<u8>::new, Vec::<u8>::default, cases = 100)]
trait Stack {
    fn put(&mut self, x: u8);
    fn take(&mut self) -> Option<u8>;
}
impl Stack for Vec<u8> {
    fn put(&mut self, x: u8) { self.push(x) }
    fn take(&mut self) -> Option<u8> { self.pop() }
}
"#;

fn project(name: &str, suites: &str) -> Project {
    let project = Project::new(name, LIBRARY, suites);
    project.write("samples.jsonl", "1\n7\n424242\n3\n99999\n");
    project
}

/// Runs four at once. Each writes `K.json` into the tree while the others read it.
pub fn shards(project: &Project, arguments: &[&str]) -> Vec<Run> {
    let start = |index: usize| {
        let shard = format!("--shard={index}/4");
        let mut command = project.oracle_command(&[arguments, &[&shard, "--format=json"]].concat());
        (index, command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    };
    let children: Vec<_> = (1..=4).map(start).collect();
    let runs = children.into_iter().map(|(index, child)| {
        let run = Run::from(child.wait_with_output().unwrap());
        project.write(&format!("shards/{index}.json"), &run.stdout);
        run
    });
    runs.collect()
}

/// Without what depends on the clock, or on whether findings were saved.
pub fn timeless(mut json: Value) -> Value {
    match &mut json {
        Value::Object(fields) => {
            fields.retain(|name, value| {
                name != "duration_ms" && (name != "saved" || value.is_number())
            });
            fields.values_mut().for_each(|value| *value = timeless(value.take()));
        }
        Value::Array(items) => items.iter_mut().for_each(|value| *value = timeless(value.take())),
        _ => {}
    }
    json
}

#[track_caller]
fn assert_even(counts: impl Iterator<Item = u64>) {
    let counts: Vec<_> = counts.collect();
    let (most, total) = (counts.iter().max().unwrap(), counts.iter().sum::<u64>());
    assert!(total > 0 && 10 * most * 4 <= 13 * total, "{counts:?}");
}

fn suites(report: &Value) -> impl Iterator<Item = &Value> {
    report["suites"].as_array().unwrap().iter()
}

#[test]
fn shards_of_a_run_merge_to_the_whole_with_its_judgements() {
    let project = project("sharded-run", &format!("{PASSING}{SUBTLE}"));
    let runs = shards(&project, &["run"]);
    assert!(project.files("oracle-cases").is_empty());
    let mut merged =
        project.oracle_json(&["report", "shards"]).exits(1).says("saves no case").json();
    let whole = project.oracle_json(&["run"]).exits(1).json();
    // Where the search is not guided, a run says so.
    merged["warnings"] =
        if cfg!(target_os = "linux") { json!([]) } else { whole["warnings"].clone() };
    for (merged, whole) in suites(&merged).zip(suites(&whole)) {
        assert_eq!(timeless(merged.clone()), timeless(whole.clone()));
    }
    let verdicts: Vec<_> =
        suites(&merged).map(|suite| suite["verdict"].as_str().unwrap()).collect();
    // Only coverage shows that a comparison never ran.
    let unreached = if cfg!(target_os = "linux") { "unknown" } else { "pass" };
    assert_eq!(
        verdicts.join(" "),
        format!("fail pass unknown pass pass pass {unreached} pass unknown pass fail")
    );
    assert_eq!(timeless(merged), timeless(whole));
    assert_even(
        runs.iter().map(|run| suites(&run.json()).map(|it| it["cases"].as_u64().unwrap()).sum()),
    );
    for run in &runs {
        assert!(suites(&run.json()).all(|suite| suite["verdict"] != "pass"));
    }

    // Only the first shard fits the others, and the rest of the findings are kept all the same.
    project.edit("shards/2.json", "\"tree\": \"", "\"tree\": \"0");
    let odd = project.oracle(&["report", "shards/1.json", "shards/2.json"]);
    let second = runs[1].json();
    let findings = suites(&second).flat_map(|suite| suite["findings"].as_array().unwrap());
    let tokens: Vec<_> = findings.map(|finding| finding["token"].as_str().unwrap()).collect();
    assert!(!tokens.is_empty());
    for token in tokens {
        odd.exits(1).says("from another tree").says(token);
    }
}

#[test]
fn only_every_shard_of_one_run_makes_a_pass() {
    let project = project("sharded-pass", PASSING);
    for run in shards(&project, &["run"]) {
        assert_eq!(run.exits(0).json()["verdict"], "UNKNOWN");
    }
    project.oracle(&["report", "shards"]).exits(0).says("GO: nothing found in 3 suites");
    project
        .oracle(&["run", "--shard=2/4"])
        .exits(0)
        .says("SHARD: nothing found in shard 2/4")
        .never_says("PASS")
        .never_says("GO");

    let with_last = |last: &[&str]| {
        project.oracle(
            &[&["report", "shards/1.json", "shards/2.json", "shards/3.json"], last].concat(),
        )
    };
    for format in ["--format=text", "--format=junit"] {
        with_last(&[format]).exits(3).says("shard 4/4 is missing").never_says("shares of cases");
    }
    with_last(&[]).never_says("PASS");
    with_last(&["shards/4.json", "shards/2.json"])
        .exits(3)
        .says("shard 2/4, repeats shards/2.json");
    with_last(&["shards/5.json"]).exits(3).says("cannot read the report shards/5.json");
    let last = project.read("shards/4.json");
    let damages = [
        ("", "it is empty"),
        (&last[..last.len() / 2], "EOF"),
        (&last.replace("\"version\": 1", "\"version\": 2"), "update cargo-oracle"),
        (&last.replace("UNKNOWN", "GO"), "but what it holds comes to UNKNOWN"),
        (&last.replace("\"answered\"", "\"other\""), "do not fit together"),
    ];
    for (text, why) in damages {
        project.write("last.json", text);
        with_last(&["last.json"]).exits(3).says(why);
    }
    project.write("last.json", &format!("\u{feff}\n{}", last.replace('\n', "\r\n")));
    with_last(&["last.json"]).exits(0);

    let again = |arguments: &[&str], cases: &str, why: &str| {
        let mut command = project.oracle_command(&[arguments, &["--format=json"]].concat());
        project.write("last.json", &Run::of(command.env("ORACLE_CASES", cases)).exits(0).stdout);
        with_last(&["last.json"]).exits(3).says(why);
    };
    again(&["run", "--shard=4/4"], "500", "had `ORACLE_CASES=500`");
    again(&["run", "--shard=4/4", "digits"], "", "had `digits`");
    again(&["run", "--shard=4/5"], "", "is not one of 4");
    again(&["run"], "", "last.json is not a shard");
    project.edit("src/lib.rs", "n + 1", "n + 2");
    again(&["run", "--shard=4/4"], "", "from another tree");

    for bad in ["0/4", "5/4", "4", "1/0", "a/b"] {
        project.oracle(&["run", "--shard", bad]).exits(2).says("write it as 1/4");
    }
    let mut random = project.oracle_command(&["run", "--shard=1/4"]);
    Run::of(random.env("ORACLE_SEED", "random")).exits(2).says("one number");

    Run::of(project.oracle_command(&["run"]).env("ORACLE_REPORT", project.path("each"))).exits(0);
    project.oracle(&["report", "each"]).exits(0).says("GO: nothing found in 3 suites");
    project.write("run.json", &project.oracle_json(&["report", "each"]).stdout);
    project.oracle(&["report", "each", "run.json"]).exits(0).says("nothing found in 3 suites");
    project.oracle(&["report", "src"]).exits(3).says("no `.json` file in src");
}

#[test]
fn shards_of_the_mutants_merge_to_the_whole() {
    let idle = "#[invariant(cases = 50)] fn idle(n: u8) -> bool { code::half(n.into()) < u32::MAX || true }";
    let project = project("sharded-mutants", &format!("{PASSING}{idle}"));
    let runs = shards(&project, &["mutants"]);
    let whole = project.oracle_json(&["mutants"]);
    whole.exits(3).says("idle` caught no mutant");
    let merged = project.oracle_json(&["report", "shards"]).exits(3).json();
    assert_eq!(timeless(merged), timeless(whole.json()));
    assert_even(runs.iter().map(|run| run.mutants().len() as u64));
    for run in &runs {
        assert_eq!(run.json()["unknown"], json!([]));
    }

    let three = project.oracle_json(&["report", "shards/1.json", "shards/2.json", "shards/3.json"]);
    let untested = three.exits(3).json()["untested"].as_array().unwrap().len();
    assert_eq!(untested, runs[3].mutants().len());

    // A hole in a report that is left out is still shown.
    project.write("run.json", &project.oracle_json(&["run", "--shard=1/1"]).stdout);
    let has_hole = |run: &Run| run.mutants().iter().any(|mutant| mutant["outcome"] == "missed");
    let file = format!("shards/{}.json", runs.iter().position(has_hole).unwrap() + 1);
    let mixed = project.oracle(&["report", "run.json", &file]);
    mixed.exits(3).says("is of `mutants`, and the others of `run`").says("missed: in `clamp`");
    project.oracle_json(&["report", "run.json", &file]).json();
}
