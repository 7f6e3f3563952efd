//! The mutants and the checks, as the page shows them.

use std::collections::HashMap;

use oracle_core::__cli::shortened;
use oracle_core::FindingKind;
use serde_json::{Value, json};

use super::evidence::{MAX_TEXT, ShownCase};
use super::marks::marked;
use crate::report::{Change, MutantReport, Mutation, Report, Row, Severity, SuiteReport};
use crate::rewrite::catalog::Operator;

pub fn automatic(report: &Report, mutation: &Mutation, rows: &[Row]) -> Vec<Value> {
    let holes = rows.iter().filter(|row| row.severity != Severity::Note);
    let edits: HashMap<_, _> = holes.map(|row| (&row.subject, &row.edit)).collect();
    let shown = |mutant: &MutantReport| {
        let change = &mutant.change;
        let is_on_one_line = change.line == change.end_line;
        let by_a_test = mutant.caught_by.first().filter(|_| mutant.tests > 0);
        let by_a_test = by_a_test.map(|test| format!("the test `{test}` fails"));
        json!({
            "id": change.id,
            "title": title(change),
            "outcome": mutant.outcome,
            "file": change.file,
            "line": change.line,
            "end_line": change.end_line,
            "column": change.column,
            "width": if is_on_one_line { change.original.chars().count() } else { 0 },
            "function": change.function,
            "change": marked(&change.source_line, &change.mutated_line),
            "why": mutation.why_missed(mutant).or(mutant.detail.clone()).or(by_a_test).map(|why| shortened(&why, MAX_TEXT)),
            "accepted": mutant.accepted.as_deref().or(mutant.is_known_hole().then_some("the lock records this hole")),
            "edit": edits.get(&change.id),
            "trials": mutant.suites,
            "evidence": Vec::from_iter(mutant.witness.iter().map(|it| ShownCase::of_witness(it, report)).chain(mutant.call.iter().map(ShownCase::of_call))),
        })
    };
    mutation.mutants.iter().map(shown).collect()
}

fn title(change: &Change) -> String {
    let function = &change.function;
    match change.operator {
        Operator::DefaultReturn => {
            format!("`{function}` gives `{}`", change.replacement.trim_matches(['{', ' ', '}']))
        }
        _ => format!("{} in `{function}`", change.edit().replacen("` -> `", "` → `", 1)),
    }
}

/// A suite's own `#[mutant]`s, which have no place in the source.
pub fn planted(suite: &SuiteReport) -> impl Iterator<Item = Value> {
    suite.mutants.iter().map(|mutant| {
        let mut misses = suite.findings.iter().filter(|it| it.kind() == FindingKind::MissedMutant);
        let miss = misses.find(|it| it.implementation.as_ref() == Some(&mutant.name));
        let why = miss.and_then(|miss| miss.exhibit.notes.first());
        let outcome = mutant.outcome.to_string();
        json!({
            "id": mutant.name,
            "why": why.map(|why| shortened(why, MAX_TEXT)),
            "title": format!("`{}`", mutant.name),
            "outcome": outcome,
            "trials": [{ "suite": suite.suite(), "outcome": outcome, "caught_by": mutant.caught_by }],
            "evidence": Vec::from_iter(mutant.witnesses.iter().map(ShownCase::of_case)),
        })
    })
}
