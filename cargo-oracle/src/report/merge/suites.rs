//! The merge of shards' reports, against what the manual says of it.

use std::collections::BTreeSet;
use std::fmt;

use oracle_core::__cli::Shard;
use oracle_core::Suite;
use oracle_core::prelude::*;
use serde_json::json;

use super::{Named, Report, ShardInfo};
use crate::report::{Mutation, Outcome, SuiteReport, Verdict};

const COUNT: u64 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Arbitrary)]
enum News {
    Nothing,
    Hole,
    Untested,
    Problem,
    Finding,
}

/// One file. Its shard has one mutant, whose id is the shard's number.
#[derive(Clone, Copy, Debug)]
struct Part {
    index: u64,
    news: News,
    is_of_another_tree: bool,
    is_unsharded: bool,
}

fn part(data: &mut Unstructured) -> arbitrary::Result<Part> {
    Ok(Part {
        index: data.int_in_range(1..=COUNT)?,
        news: if data.arbitrary()? { data.arbitrary()? } else { News::Nothing },
        is_of_another_tree: data.int_in_range(0..=7)? == 7,
        is_unsharded: data.int_in_range(0..=15)? == 15,
    })
}

/// Real reports of a suite. A generator makes them, so that no mutant is active in their runs.
#[derive(Clone)]
struct Runs {
    passed: SuiteReport,
    failed: SuiteReport,
}

impl fmt::Debug for Runs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Runs")
    }
}

fn runs() -> Just<Runs> {
    let run = |name, holds: bool| {
        let suite = Suite::builder(name).implementation("same", |n: &u8| *n);
        suite.invariant("rule", move |n, out| holds == (n == out)).build().cases(50).run()
    };
    Just(Runs { passed: run("passes", true), failed: run("fails", false) })
}

fn stored(part: &Part, runs: &Runs) -> Report {
    let id = part.index.to_string();
    let outcome = if part.news == News::Hole { Outcome::Missed } else { Outcome::Caught };
    let mutant = json!({
        "id": id, "file": "src/lib.rs", "line": part.index, "column": 1, "end_line": part.index,
        "span": [0, 1], "function": "f", "operator": "literal", "original": "1", "replacement": "2",
        "source_line": "1", "mutated_line": "2", "outcome": outcome, "caught_by": [], "suites": [],
    });
    let selected = Some((1..=COUNT).map(|index| index.to_string()).collect());
    let mut mutation = Mutation { selected, ..Mutation::default() };
    match part.news {
        News::Untested => mutation.untested.push(id),
        _ => mutation.mutants.push(serde_json::from_value(mutant).unwrap()),
    }
    let stamp = ShardInfo {
        shard: Shard { index: part.index, count: COUNT },
        command: "mutants".to_owned(),
        settings: Vec::new(),
        tree: part.is_of_another_tree.to_string(),
    };
    let mut report = Report {
        shard: Some(stamp).filter(|_| !part.is_unsharded),
        suites: vec![runs.passed.clone()],
        mutation: Some(mutation),
        ..Report::default()
    };
    match part.news {
        News::Problem => report.unknown("a worker was lost", "run it again"),
        News::Finding => report.suites.push(runs.failed.clone()),
        _ => {}
    }
    report
}

/// The verdict, how many findings there are, and whether a hole is still shown.
type Summary = (Verdict, usize, bool);

fn merged(parts: &[Part], runs: &Runs) -> Summary {
    let named = |(place, part): (usize, _)| -> Named { (place.to_string(), stored(part, runs)) };
    let mut whole = Report::default();
    whole.merge(parts.iter().enumerate().map(named).collect());
    let findings = whole.suites.iter().map(|suite| suite.findings().len()).sum();
    let shows_a_hole = whole.rows().iter().any(|row| row.rule == "missed");
    (whole.verdict(), findings, findings == 0 && shows_a_hole)
}

#[suite(cases = 200)]
mod merging {
    use super::*;

    #[differential(merged)]
    fn summary(
        #[len(1..=3)]
        #[with(part)]
        parts: &[Part],
        #[strategy(runs())] _runs: &Runs,
    ) -> Summary {
        let has = |news| parts.iter().any(|part| part.news == news);
        let indices: BTreeSet<_> = parts.iter().map(|part| part.index).collect();
        let is_one_run = parts.len() == COUNT as usize
            && indices.len() == parts.len()
            && parts.iter().all(|part| {
                !part.is_unsharded && part.is_of_another_tree == parts[0].is_of_another_tree
            });
        let verdict = match () {
            () if has(News::Finding) => Verdict::NoGo,
            () if !is_one_run || has(News::Problem) || has(News::Untested) => Verdict::Unknown,
            () if has(News::Hole) => Verdict::GoWithChanges,
            () => Verdict::Go,
        };
        (verdict, has(News::Finding).into(), has(News::Hole) && !has(News::Finding))
    }

    #[assume]
    fn has_a_shard(parts: &[Part], _: &Runs) -> bool {
        parts.iter().any(|part| !part.is_unsharded)
    }
}
