//! Mutants that only a learned, guided or large input reaches or shows.

use serde_json::Value;
use test_support::{Project, Run, cli};

const LIBRARY: &str = "
pub fn weigh(key: u32, text: &str) -> u32 {
    if key == 0x5eed_cafe {
        return key / 3;
    }
    if key == 7919_u32.pow(2) {
        return key / 5;
    }
    if text.len() > 3000 {
        return key ^ 7;
    }
    key
}

pub fn payload(frame: &[u8]) -> Result<usize, ()> {
    let (magic, rest) = frame.split_first_chunk().ok_or(())?;
    if u32::from_be_bytes(*magic) != 17_u32.wrapping_mul(0x0123_4567) {
        return Err(());
    }
    Ok(rest.len())
}
";

const SUITES: &str = "
#[suite(cases = 2000)]
mod weighing {
    #[implementation] fn weigh(key: u32, text: &str) -> u32 { code::weigh(key, text) }
    #[invariant] fn is_right(key: u32, text: &str, out: &u32) -> bool {
        *out == match key {
            0x5eed_cafe => key / 3,
            _ if key == 7919_u32.pow(2) => key / 5,
            _ if text.len() > 3000 => key ^ 7,
            _ => key,
        }
    }
}

#[suite(cases = 1500)]
mod framing {
    #[implementation] fn payload(#[len(..=16)] frame: &[u8]) -> Result<usize, ()> { code::payload(frame) }
    #[invariant] fn is_right(frame: &[u8], out: &Result<usize, ()>) -> bool {
        *out == frame.strip_prefix(&17_u32.wrapping_mul(0x0123_4567).to_be_bytes()).map(<[u8]>::len).ok_or(())
    }
}";

fn timeless(run: &Run) -> [Value; 2] {
    let report = run.json();
    [report["mutants"].clone(), report["suites"][1]["inputs"].clone()]
}

#[test]
fn they_are_caught_alike_in_every_run_and_the_gate_does_not_depend_on_their_inputs() {
    let project = Project::new("learning", LIBRARY, SUITES);
    let outcomes = |run: &Run| {
        ["key / 2", "key / 6", "key ^ 8", "len() >= 3000"]
            .map(|it| run.mutant(it)["outcome"].clone())
    };
    project.oracle(&["mutants", "framing"]).exits(3).says("success was hardly checked");
    let unguided = project.oracle_json(&["mutants", "weighing"]);
    assert_eq!(outcomes(&unguided), ["caught", "unreached", "caught", "caught"]);
    let guided = |threads| {
        let mut command = project.command(cli(), &["mutants", "--format=json"]);
        Run::of(command.env("ORACLE_THREADS", threads))
    };
    let first = guided("1");
    assert_eq!(outcomes(first.exits(0)), ["caught"; 4]);
    assert_eq!(timeless(&first), timeless(&guided("3")));

    project.write("oracle.toml", "version = 1\n[gate]\nno-ordinary-tests = true\n");
    project.approve();
    let shard = |shard: &str| {
        let run = project.oracle_json(&["check", "--shard", shard]);
        project.write(&format!("target/{}.json", &shard[..1]), &run.stdout);
    };
    ["1/2", "2/2"].into_iter().for_each(shard);
    let merged = project.oracle_json(&["report", "target/1.json", "target/2.json"]);
    assert_eq!(outcomes(merged.exits(0)), ["caught"; 4]);
    let whole = project.oracle_json(&["check"]);
    assert_eq!(timeless(&merged), timeless(whole.exits(0)));
    project.quick(&[]).exits(0);

    project.edit("src/lib.rs", "key / 5", "key / 6");
    project.oracle(&["approve", "--yes"]).says("`is_right` does not hold");
}

#[test]
fn an_edit_that_changes_what_is_learned_needs_no_approval() {
    let library = "
        pub fn score(key: u32) -> u32 { if key.reverse_bits() == FIRST { bonus() } else if key.reverse_bits() == SECOND { rare() } else { key } }
        fn bonus() -> u32 { 40 + 2 }
        fn rare() -> u32 { 50 + 3 }
        const FIRST: u32 = 0x1234_5678;
        const SECOND: u32 = 0x2468_ace1;
        pub enum Hint { Key = 0x1e6a_2c48 }";
    let suites = "
        #[suite(cases = 1000)] mod scoring {
            #[implementation] fn one(key: u32) -> u32 { code::score(key) }
            #[invariant] fn is_right(key: u32, out: &u32) -> bool {
                match key.reverse_bits() { 0x1234_5678 => *out == 42, 0x2468_ace1 => true, _ => *out == key }
            }
        }";
    let project = Project::new("relearning", library, suites);
    project.adopt();
    // The input that catches the mutants of `bonus` is lost, and one that shows a hole is gained.
    project.edit("src/lib.rs", "0x1e6a_2c48", "0x8735_1624");
    let check = project.oracle_json(&["check"]);
    assert_eq!(check.exits(0).mutant("40 - 2")["outcome"], "caught");
    let hole = check.mutant("50 - 3");
    assert_eq!([&hole["outcome"], &hole["standing"]], ["missed", "known-hole"]);
    project.oracle(&["mutants"]).says("missed: ");
}
