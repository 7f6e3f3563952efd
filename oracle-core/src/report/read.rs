//! The report from its JSON, as it comes from a child process.

use std::time::Duration;

use serde_json::Value;

use super::json::{CAUSES, OUTCOMES};
use super::{
    CheckReport, Exhibit, FailedCheck, Finding, FindingKind, Inputs, MethodReport, MutantReport,
    Origin, Output, Problem, Report, Skips, SpecReport, Spread, WaiverReport,
};
use crate::json::{Json, JsonError};
use crate::value::fields::{items, place, text};

fn named<T: Copy>(table: &[(T, &str)], name: &Value) -> Option<T> {
    table.iter().find(|entry| name == entry.1).map(|entry| entry.0)
}

crate::json::serde_for_the_cli!(Report);

impl Json for Report {
    fn to_value(&self) -> Value {
        super::json::report(self)
    }

    fn from_value(json: &Value) -> Result<Report, JsonError> {
        Report::read(json).ok_or(JsonError::expected("a report"))
    }
}

impl Report {
    fn read(report: &Value) -> Option<Report> {
        Some(Report {
            suite: text(&report["suite"])?,
            seed: report["seed"].as_u64()?,
            implementations: items(&report["implementations"], text)?,
            findings: items(&report["findings"], finding)?,
            problems: items(&report["unknown"], |problem| {
                let cause = named(&CAUSES, &problem["cause"])?;
                Some(Problem::new(cause, text(&problem["message"])?, text(&problem["cure"])?))
            })?,
            warnings: items(&report["warnings"], text)?,
            inputs: inputs(&report["inputs"])?,
            checks: items(&report["checks"], |check| {
                Some(CheckReport {
                    name: text(&check["name"])?,
                    kind: text(&check["kind"])?,
                    failed: check["failed"] == true,
                    caught: items(&check["caught"], text)?,
                })
            })?,
            specs: report.get("specs").map_or(Some(Vec::new()), |specs| items(specs, spec))?,
            waivers: items(&report["waivers"], |waiver| {
                let (name, reason) = (text(&waiver["name"])?, text(&waiver["reason"])?);
                Some(WaiverReport { name, reason, hits: waiver["hits"].as_u64()? })
            })?,
            mutants: items(&report["mutants"], |mutant| {
                Some(MutantReport {
                    name: text(&mutant["name"])?,
                    outcome: named(&OUTCOMES, &mutant["outcome"])?,
                    caught_by: items(&mutant["caught_by"], text)?,
                    witnesses: items(&mutant["witnesses"], exhibit)?,
                })
            })?,
            duration: Duration::from_millis(report["duration_ms"].as_u64()?),
            share: report.get("share").cloned(),
        })
    }
}

fn inputs(inputs: &Value) -> Option<Inputs> {
    let count = |field: &str| inputs[field].as_u64().unwrap_or(0);
    Some(Inputs {
        saved: count("saved"),
        data: count("data"),
        fuzzed: count("fuzzed"),
        generated: count("generated"),
        replayed: count("replayed"),
        sampled: count("sampled"),
        distinct: count("distinct"),
        spread: Spread::read(inputs)?,
        skipped: count("skipped"),
        skips: items(&inputs["skips"], |skip| text(&skip["reason"]).zip(skip["count"].as_u64()))?,
        waived: count("waived"),
        ok: count("ok"),
        err: count("err"),
        panicked: count("panicked"),
        failed: count("failed"),
        // A report of version 1 need not have this field.
        learned: None,
        largest: None,
        methods: items(inputs.get("methods").unwrap_or(&Value::Array(Vec::new())), |method| {
            Some(MethodReport {
                name: text(&method["name"])?,
                succeeded: method["succeeded"].as_u64()?,
                failed: method["failed"].as_u64()?,
                skipped: method["skipped"].as_u64()?,
                skipped_by: items(&method["skipped_by"], skips).unwrap_or_default(),
            })
        })?,
    })
}

fn skips(skips: &Value) -> Option<Skips> {
    Some(Skips { count: skips["count"].as_u64()?, answered: skips["answered"].as_u64()? })
}

fn spec(spec: &Value) -> Option<SpecReport> {
    Some(SpecReport {
        name: text(&spec["name"])?,
        invariants: items(&spec["invariants"], text)?,
        rejected: spec["rejected"].as_u64()?,
    })
}

fn kind(name: &Value) -> Option<FindingKind> {
    named(&FindingKind::NAMES, name)
}

pub(crate) fn finding(finding: &Value) -> Option<Finding> {
    let (token, replay) = (text(&finding["token"]), finding["replay"].as_str()?);
    let command = if token.is_some() { replay.split_once(' ')?.1 } else { replay };
    Some(Finding {
        kind: kind(&finding["kind"])?,
        check: text(&finding["check"])?,
        implementation: text(&finding["implementation"]),
        message: text(&finding["message"])?,
        exhibit: exhibit(finding)?,
        saved: text(&finding["saved"]),
        token,
        command: command.to_owned(),
    })
}

pub(crate) fn exhibit(exhibit: &Value) -> Option<Exhibit> {
    let (names, texts) = (items(&exhibit["arguments"], text)?, items(&exhibit["inputs"], text)?);
    Some(Exhibit {
        inputs: names.into_iter().zip(texts).collect(),
        outputs: items(&exhibit["outputs"], |output| {
            Some(Output {
                implementation: text(&output["implementation"])?,
                group: place(&output["group"])?,
                differs_from: place(&output["differs_from"]),
                text: text(&output["text"])?,
                pretty: text(&output["pretty"]),
            })
        })?,
        failures: items(&exhibit["failed"], |failure| {
            Some(FailedCheck {
                kind: kind(&failure["kind"])?,
                check: text(&failure["check"])?,
                implementation: text(&failure["implementation"]),
                message: text(&failure["message"])?,
            })
        })?,
        specs: text(&exhibit["specs"]["accepts"])
            .zip(text(&exhibit["specs"]["rejects"]))
            .map(Into::into),
        script: text(&exhibit["script"]),
        backtrace: text(&exhibit["backtrace"]),
        case: exhibit["case"].as_u64(),
        origin: match exhibit["origin"].as_str()? {
            "example" => Origin::Example,
            "saved" => Origin::Saved(text(&exhibit["source"])?),
            "data" => Origin::Data(text(&exhibit["source"])?),
            "replay" => Origin::Replay,
            _ => Origin::Generated,
        },
        shrink_evaluations: exhibit["shrink_evaluations"].as_u64()?,
        shrunk_from: items(&exhibit["shrunk_from"], text).unwrap_or_default(),
        notes: items(&exhibit["notes"], text)?,
    })
}
