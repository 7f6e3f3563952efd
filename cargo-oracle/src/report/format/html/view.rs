//! What the page's script is given. `script/view.d.ts` has the same shape.

use std::collections::{HashMap, HashSet};

use oracle_core::__cli::{counted, grouped, listed, shortened};
use serde_json::{Value, json};

use super::evidence::{MAX_TEXT, ShownCase};
use super::{mutants, tables};
use crate::report::gate::Control;
use crate::report::text::warnings_of;
use crate::report::{Outcome, Report, Row, Severity, SuiteReport, Verdict};

/// The terminal's layout of a row's evidence has several values in it.
const MAX_DETAIL: usize = 10 * MAX_TEXT;

pub fn of(report: &Report) -> Value {
    let (rows, suites) = (report.rows(), &report.suites);
    let mutants = match &report.mutation {
        Some(mutation) => mutants::automatic(report, mutation, &rows),
        None => suites.iter().flat_map(mutants::planted).collect(),
    };
    let warnings = report.warnings.iter().cloned().chain(suites.iter().flat_map(warnings_of));
    let locked = locked(report);
    json!({
        "verdict": report.verdict().to_string(),
        "summary": report.summary(),
        "subject": subject(report),
        "next": next(report, &rows),
        "figures": figures(report, &locked),
        "warnings": Vec::from_iter(warnings.map(|warning| shortened(&warning, MAX_TEXT))),
        "findings": findings(report, &rows),
        "tables": all_tables(report),
        "mutants": mutants,
        "shared": report.mutation.as_ref().map_or(&[][..], |mutation| &mutation.shared),
        "sources": report.sources,
        "suites": Vec::from_iter(suites.iter().map(|it| suite(it, &locked))),
    })
}

/// The gate's controls, but for those whose mutant was tried afresh.
fn locked(report: &Report) -> Vec<&Control> {
    let tried: HashSet<_> = report.mutants().map(|mutant| &mutant.change.id).collect();
    let controls = report.gate.iter().flat_map(|gate| &gate.controls);
    controls.filter(|control| !tried.contains(&control.mutant)).collect()
}

fn subject(report: &Report) -> String {
    let ids: Vec<_> = report.suite_ids().into_iter().map(str::to_owned).collect();
    match (&report.gate, &report.revisions) {
        (Some(gate), _) => {
            format!("the gate, at level {}, on the tree {:.12}", gate.level, gate.tree)
        }
        (_, Some(it)) if it.commit.is_empty() => {
            format!("the working tree against {}", it.revision)
        }
        (_, Some(it)) => format!("the working tree against {} ({:.12})", it.revision, it.commit),
        _ if ids.is_empty() && report.mutation.is_some() => "the ordinary tests".to_owned(),
        _ if ids.len() <= 2 => listed(&ids),
        _ => counted(ids.len() as u64, "suite"),
    }
}

fn next(report: &Report, rows: &[Row]) -> String {
    let Some(first) = rows.first() else {
        return match (report.verdict(), &report.mutation, &report.revisions) {
            (Verdict::Go, None, None) => "see what these checks would miss: `cargo oracle mutants`",
            (Verdict::Go, ..) => "nothing needs doing",
            _ => "run it again, with a suite to check",
        }
        .to_owned();
    };
    let place = first.place.as_ref().map(ToString::to_string).or(first.suite.clone());
    let place = place.map(|place| format!(", in `{place}`")).unwrap_or_default();
    format!("start with the first finding below{place}: {}", shortened(&first.edit, MAX_TEXT))
}

fn figures(report: &Report, locked: &[&Control]) -> Vec<(String, &'static str)> {
    let functions = report.revisions.iter().flat_map(|revisions| &revisions.functions);
    let cases = report.suites.iter().map(SuiteReport::cases);
    let compared = functions.clone().map(|it| it.tried.unwrap_or(it.cases));
    let cases = cases.chain(compared).fold(0, u64::saturating_add);
    let share = |part: u64, whole: u64| format!("{} of {}", grouped(part), grouped(whole));
    let mut figures = Vec::new();
    if let Some(revisions) = &report.revisions {
        figures.push((share(revisions.compared(), functions.count() as u64), "functions compared"));
    } else if !report.suites.is_empty() {
        let label = if report.gate.is_some() { "runs of suites pass" } else { "suites pass" };
        let passed = report.suites.iter().filter(|it| it.has_passed());
        figures.push((share(passed.count() as u64, report.suites.len() as u64), label));
    }
    if !report.suites.is_empty() || report.mutants().next().is_none() {
        figures.push((grouped(cases), "cases run"));
    }
    if let Some(campaign) = &report.campaign {
        figures.push((grouped(campaign.executions), "inputs fuzzed"));
    }
    let mut label = "output-changing mutants caught";
    if !locked.is_empty() {
        let mutants: HashSet<_> = locked.iter().map(|control| &control.mutant).collect();
        figures.push((grouped(mutants.len() as u64), "locked mutants caught again"));
        label = "other output-changing mutants caught";
    }
    if let Some(mutation) = report.mutation.as_ref().filter(|it| !it.mutants.is_empty()) {
        let [caught, missed] = [Outcome::Caught, Outcome::Missed].map(|it| mutation.count(it));
        let survived = mutation.count(Outcome::Survived);
        let label = if survived > 0 { "reached mutants caught, crashes aside" } else { label };
        figures.push((share(caught, caught + missed + survived), label));
    }
    figures.extend(
        report.unmutated().map(|it| (format!("{}%", it.percent()), "of the code had no mutant")),
    );
    figures
}

fn findings(report: &Report, rows: &[Row]) -> Vec<Value> {
    let mutants: HashMap<_, _> =
        report.mutants().map(|mutant| &mutant.change.id).zip(0_usize..).collect();
    let functions =
        report.revisions.iter().flat_map(|all| all.objections().map(move |it| (all, it)));
    let functions: HashMap<_, _> = functions.map(|(all, it)| (it.path(), (all, it))).collect();
    let shown = |(row, number): (&Row, u64)| {
        let mutant = mutants.get(&row.subject).filter(|_| row.severity == Severity::Hole);
        let evidence =
            match functions.get(&row.subject).filter(|_| row.severity == Severity::Finding) {
                Some((revisions, function)) => tables::differences(revisions, function),
                None => row.finding.iter().map(ShownCase::of_finding).collect(),
            };
        // Such as the compiler's message, which needs its layout.
        let (scenario, rest) = row.scenario.split_once('\n').unwrap_or((&row.scenario, ""));
        let is_plain = mutant.is_none() && evidence.is_empty();
        let detail = [rest, if is_plain { &row.detail } else { "" }].join("\n");
        json!({
            "number": number,
            "severity": row.severity,
            "outcome": row.rule,
            "scenario": shortened(scenario, MAX_TEXT),
            "edit": shortened(&row.edit, MAX_TEXT),
            "suite": row.suite,
            "place": row.place,
            "related": Vec::from_iter(row.related.iter().map(|(what, place)| format!("{what}: `{place}`"))),
            "mutant": mutant,
            "evidence": evidence,
            "detail": shortened(detail.trim_matches('\n'), MAX_DETAIL),
        })
    };
    rows.iter().zip(1..).map(shown).collect()
}

/// Without its findings and mutants, which are elsewhere on the page.
fn suite(suite: &SuiteReport, locked: &[&Control]) -> Value {
    let mut inputs = suite.inputs.clone();
    inputs.skips.iter_mut().for_each(|it| it.reason = shortened(&it.reason, MAX_TEXT));
    let checks = suite.checks.iter().map(|check| {
        let own = locked.iter().filter(|control| control.suite == suite.suite());
        let failed = own.flat_map(|control| &control.failed);
        json!({
            "name": check.name,
            "kind": check.kind,
            "failed": check.failed,
            "seen_to_fail": suite.has_seen_fail(check),
            "caught": check.caught,
            "locked": failed.filter(|name| check.name == **name).count(),
        })
    });
    let waivers = suite.waivers.iter().map(|it| json!(it));
    let accepted = suite.accepted.iter().map(|it| {
        json!({ "name": format!("accepted cause {}", it.id), "reason": it.reason, "hits": it.hits })
    });
    json!({
        "suite": suite.suite(),
        "verdict": suite.verdict(),
        // JavaScript would round it.
        "seed": suite.seed().to_string(),
        "cases": suite.cases(),
        "implementations": suite.implementations,
        "inputs": inputs,
        "checks": Vec::from_iter(checks),
        "waivers": Vec::from_iter(waivers.chain(accepted)),
    })
}

fn all_tables(report: &Report) -> Vec<tables::Table> {
    report
        .revisions
        .iter()
        .map(tables::functions)
        .chain(report.critique.iter().map(super::critique::table))
        .chain(report.gate.iter().flat_map(super::gate::tables))
        .collect()
}
