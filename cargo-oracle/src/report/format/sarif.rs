//! The report as SARIF 2.1.0, with all that GitHub's code scanning asks for.

use std::collections::{BTreeMap, BTreeSet};

use oracle_core::__cli::{escaped, grouped};
use serde_json::{Value, json};

use crate::report::{Place, Report, Row, Severity};
use crate::system::digest::digest;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// GitHub keeps no more, and refuses a file that has far more.
const MAX_RESULTS: usize = 5_000;

pub fn render(report: &Report) -> String {
    let mut rows = report.rows();
    let has = |severity| rows.iter().any(|row| row.severity == severity);
    let is_whole = report.shard.is_none() && !has(Severity::Unknown);
    // GitHub drops every result of a run that was not, and keeps the alerts that it had.
    let is_successful = is_whole || has(Severity::Finding) || has(Severity::Hole);
    if rows.len() > MAX_RESULTS {
        let rest = rows.split_off(MAX_RESULTS - 1);
        let what = format!("{} more results are left out", grouped(rest.len() as u64));
        rows.push(Row::new(rest[0].severity, "left-out", what, "`--format json` has them all"));
    }
    let rules: BTreeSet<_> = rows.iter().map(|row| &*row.rule).collect();
    let mut times_seen: BTreeMap<u64, u64> = BTreeMap::new();
    let results = rows.iter().map(|row| {
        // Neither a line nor an input is in it, so an alert outlives edits and other seeds.
        let name = digest([&row.rule, row.suite.as_deref().unwrap_or_default(), &row.subject]);
        let times = times_seen.entry(name).and_modify(|times| *times += 1).or_insert(1);
        result(report, row, &format!("{name:016x}:{times}"))
    });
    let warnings =
        report.warnings.iter().map(|text| json!({ "level": "warning", "message": message(text) }));
    let mut properties = json!({ "verdict": report.verdict().to_string() });
    report.unmutated().into_iter().for_each(|it| properties["unmutated"] = json!(it));
    let run = json!({
        "tool": { "driver": {
            "name": "oracle",
            "semanticVersion": env!("CARGO_PKG_VERSION"),
            "rules": rules.iter().map(|id| rule(id)).collect::<Value>(),
        } },
        "invocations": [{
            "executionSuccessful": is_successful,
            "toolExecutionNotifications": warnings.collect::<Value>(),
        }],
        "results": results.collect::<Value>(),
        "properties": properties,
    });
    format!("{:#}\n", json!({ "$schema": SCHEMA, "version": "2.1.0", "runs": [run] }))
}

fn result(report: &Report, row: &Row, fingerprint: &str) -> Value {
    let location = |place: &Place| {
        json!({ "physicalLocation": {
            "artifactLocation": { "uri": uri(&report.path_in_repository(place)) },
            "region": { "startLine": place.line.max(1) },
        } })
    };
    let related = row.related.iter().enumerate().map(|(id, (what, place))| {
        let mut location = location(place);
        (location["id"], location["message"]) = (json!(id + 1), message(what));
        location
    });
    // GitHub refuses a result that is nowhere.
    let manifest = Place::new("Cargo.toml", 1);
    json!({
        "ruleId": row.rule,
        "level": match row.severity {
            Severity::Finding | Severity::Unknown => "error",
            Severity::Hole => "warning",
            Severity::Note => "note",
        },
        "message": message(&row.text()),
        "locations": [location(row.place.as_ref().unwrap_or(&manifest))],
        "relatedLocations": related.collect::<Value>(),
        // GitHub reads only the second. Without it, a rule's results on one line are one alert.
        "partialFingerprints": { "oracle/v1": fingerprint, "primaryLocationLineHash": fingerprint },
    })
}

/// In SARIF's plain text, braces mark a placeholder and `[…](…)` is a link.
fn message(text: &str) -> Value {
    json!({ "text": escaped(text).replace('{', "{{").replace('}', "}}").replace("](", r"]\(") })
}

fn uri(path: &str) -> String {
    let encoded = |byte: u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    path.bytes().map(encoded).collect()
}

fn rule(id: &str) -> Value {
    let meaning = match id {
        "divergence" => "Implementations disagree",
        "invariant" => "An output breaks an invariant",
        "relation" => "An implementation breaks a relation",
        "example" => "An implementation gets a known answer wrong",
        "panic" => "An input causes a panic",
        "nondeterminism" => "One input gives different results",
        "hang" => "A call does not return",
        "abort" => "A call ends the process",
        "missed-mutant" => "The checks miss a mutant that was planted by hand",
        "spec-disagreement" => "One spec accepts an output that another rejects",
        "unapproved" => "The tests or settings were changed without approval",
        "test" => "An ordinary test fails with no mutant active",
        "command" => "One of the gate's commands did not pass",
        "criterion" => "A criterion of the directive is not met",
        "missed" => "The checks miss a bug that changes an output",
        "survived" => "The tests run a planted bug, and pass",
        "unreached" => "No test or input runs this code",
        "diverged" => "A function behaves differently from an earlier revision",
        "rounding" => "A float differs from an earlier revision's in its last digits",
        "removed" => "A public item of an earlier revision is gone",
        "unrun" => "Changed code was never compared with the earlier revision",
        "unknown" => "Something could not be checked",
        "shard" => "Only a share of the work was done",
        "left-out" => "There are more results than this file can hold",
        other => &other.replace('-', " "),
    };
    json!({
        "id": id,
        "shortDescription": message(meaning),
        "fullDescription": message(&format!("{meaning}.")),
        "help": message(&format!("{meaning}. The message gives the evidence, and ends with what to do.")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_stays_within_what_github_takes_and_each_result_is_an_alert() {
        let mut report = Report::default();
        (0..=MAX_RESULTS).for_each(|_| report.unknown("alike", "mend it"));
        let sarif: Value = serde_json::from_str(&render(&report)).unwrap();
        let results = sarif["runs"][0]["results"].as_array().unwrap();
        let alerts =
            results.iter().map(|it| it["partialFingerprints"]["primaryLocationLineHash"].as_str());
        assert_eq!(alerts.collect::<BTreeSet<_>>().len(), MAX_RESULTS);
        assert!(results[MAX_RESULTS - 1]["message"].to_string().contains("2 more results"));
        assert_eq!(sarif["runs"][0]["invocations"][0]["executionSuccessful"], false);
    }
}
