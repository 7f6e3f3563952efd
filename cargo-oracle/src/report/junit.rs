//! The report as JUnit XML. A finding or a hole is a failure, and what is unknown is an error.

use std::collections::{BTreeMap, HashSet};
use std::io;

use oracle_core::__cli::{counted, escaped, report_json};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{Outcome, Report, Row, Severity};

/// The group of what belongs to no suite.
const OTHERS: &str = "oracle";

enum Status<'a> {
    Passed,
    Skipped(String),
    Failed(&'a Row),
}

#[derive(Default)]
struct Group<'a> {
    cases: Vec<(String, Status<'a>)>,
    milliseconds: u64,
}

pub fn render(report: &Report) -> String {
    let rows = report.rows();
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    write(&mut xml, &groups(report, &rows)).expect("a vector takes any bytes");
    String::from_utf8(xml.into_inner()).expect("only text was written") + "\n"
}

fn groups<'a>(report: &'a Report, rows: &'a [Row]) -> BTreeMap<&'a str, Group<'a>> {
    let mut groups: BTreeMap<&str, Group> = BTreeMap::new();
    for row in rows {
        let name = if row.subject.is_empty() {
            row.rule.clone()
        } else {
            format!("{}: {}", row.rule, row.subject)
        };
        let status = match row.severity {
            Severity::Note => Status::Skipped(row.headline()),
            _ => Status::Failed(row),
        };
        let group =
            if row.severity == Severity::Hole { Some("mutants") } else { row.suite.as_deref() };
        groups.entry(group.unwrap_or(OTHERS)).or_default().cases.push((name, status));
    }
    for suite in &report.suites {
        let (group, json) = (groups.entry(suite.suite()).or_default(), report_json(suite));
        group.milliseconds =
            group.milliseconds.saturating_add(json["duration_ms"].as_u64().unwrap_or(0));
        if group.cases.is_empty() {
            let status = match suite.verdict() {
                oracle_core::Verdict::Pass => Status::Passed,
                _ => Status::Skipped(format!(
                    "only a share of {} was run",
                    counted(suite.cases(), "case")
                )),
            };
            group.cases.push(("oracle".to_owned(), status));
        }
    }
    let has_row: HashSet<_> = rows.iter().map(|row| &row.subject).collect();
    let mutants = report.mutation.iter().flat_map(|mutation| &mutation.mutants);
    for mutant in mutants.filter(|mutant| !has_row.contains(&mutant.change.id)) {
        let status = match (mutant.outcome, &mutant.accepted) {
            (Outcome::Caught, _) => Status::Passed,
            (outcome, Some(why)) => Status::Skipped(format!("{outcome}, and accepted: {why}")),
            (outcome, None) => Status::Skipped(outcome.to_string()),
        };
        groups.entry("mutants").or_default().cases.push((mutant.change.on_one_line(), status));
    }
    let functions = report.revisions.iter().flat_map(|revisions| &revisions.functions);
    for function in functions.filter(|function| !has_row.contains(&function.path())) {
        let status = match (&function.reason, function.outcome) {
            _ if !function.differences.is_empty() => {
                Status::Skipped("it differs, which is accepted".into())
            }
            (_, outcome) if outcome.is_compared() => Status::Passed,
            (reason, outcome) => {
                Status::Skipped(reason.clone().unwrap_or_else(|| outcome.to_string()))
            }
        };
        groups.entry(OTHERS).or_default().cases.push((function.path(), status));
    }
    groups
}

impl Status<'_> {
    fn element(&self) -> Option<&'static str> {
        match self {
            Self::Passed => None,
            Self::Skipped(_) => Some("skipped"),
            Self::Failed(row) if row.severity == Severity::Unknown => Some("error"),
            Self::Failed(_) => Some("failure"),
        }
    }
}

/// XML has no way to write these, nor a NUL or an escape.
fn legal(text: &str) -> String {
    escaped(text).replace('\u{fffe}', r"\u{fffe}").replace('\u{ffff}', r"\u{ffff}")
}

fn write(xml: &mut Writer<Vec<u8>>, groups: &BTreeMap<&str, Group>) -> io::Result<()> {
    let count = |groups: &[&Group], element: Option<&str>| {
        let cases = groups.iter().flat_map(|group| &group.cases);
        cases.filter(|case| element.is_none() || case.1.element() == element).count().to_string()
    };
    let totals = |groups: &[&Group]| {
        [("tests", None), ("failures", Some("failure")), ("errors", Some("error"))]
            .map(|(name, element)| (name, count(groups, element)))
    };
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let all = totals(&groups.values().collect::<Vec<_>>());
    let root = xml.create_element("testsuites").with_attribute(("name", "oracle"));
    root.with_attributes(all.iter().map(|(name, count)| (*name, &**count))).write_inner_content(
        |xml| {
            for (&name, group) in groups {
                let seconds = format!("{:.3}", group.milliseconds as f64 / 1000.0);
                xml.create_element("testsuite")
                    .with_attribute(("name", &*legal(name)))
                    .with_attributes(totals(&[group]).iter().map(|(name, count)| (*name, &**count)))
                    .with_attributes([
                        ("skipped", &*count(&[group], Some("skipped"))),
                        ("time", &*seconds),
                    ])
                    .write_inner_content(|xml| write_cases(xml, name, group))?;
            }
            Ok(())
        },
    )?;
    Ok(())
}

fn write_cases(xml: &mut Writer<Vec<u8>>, class: &str, group: &Group) -> io::Result<()> {
    let mut times_named: BTreeMap<&str, u64> = BTreeMap::new();
    for (name, status) in &group.cases {
        // Of two cases with one name, some readers show only one.
        let name = match *times_named.entry(name).and_modify(|times| *times += 1).or_insert(1) {
            1 => legal(name),
            times => format!("{} ({times})", legal(name)),
        };
        let case = xml.create_element("testcase");
        let case = case.with_attributes([("classname", &*legal(class)), ("name", &*name)]);
        let Some(element) = status.element() else {
            case.write_empty()?;
            continue;
        };
        case.write_inner_content(|xml| {
            let element = xml.create_element(element);
            match status {
                Status::Failed(row) => element
                    .with_attributes([
                        ("type", &*legal(&row.rule)),
                        ("message", &*legal(&row.headline())),
                    ])
                    .write_text_content(BytesText::new(&legal(&row.text()))),
                Status::Skipped(why) => {
                    element.with_attribute(("message", &*legal(why))).write_empty()
                }
                Status::Passed => element.write_empty(),
            }
            .map(drop)
        })?;
    }
    Ok(())
}
