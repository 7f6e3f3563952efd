//! The report as JUnit XML. A finding or a hole is a failure, and what is unknown is an error.
//!
//! A test has one name whatever becomes of it, so that a CI service can follow it from run to run.

use std::collections::{BTreeMap, HashMap};

use oracle_core::__cli::{counted, escaped};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesEnd, BytesStart, BytesText, Event};

use crate::report::gate::State;
use crate::report::{Change, Outcome, Report, Row, Severity};

/// The group of what belongs to no suite.
const OTHERS: &str = "oracle";
const MUTANTS: &str = "mutants";
/// The test that stands for a suite, in the suite's own group.
const SUITE: &str = "oracle";

type Xml = Vec<Event<'static>>;

enum TestResult<'a> {
    Passed,
    Skipped(String),
    /// The worst comes first.
    Failed(Vec<&'a Row>),
}

#[derive(Default)]
struct Group<'a> {
    cases: BTreeMap<String, TestResult<'a>>,
    milliseconds: u64,
}

pub fn render(report: &Report) -> String {
    let rows = report.rows();
    let groups = groups(report, &rows);
    let mut attributes = vec![("name", "oracle".to_owned())];
    attributes.extend(totals(groups.values().flat_map(|group| group.cases.values())));
    let suites = groups.iter().flat_map(|(name, group)| group.xml(name)).collect();
    let declaration = Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None));
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    for event in [declaration].into_iter().chain(element("testsuites", attributes, suites)) {
        xml.write_event(event).expect("a vector takes any bytes");
    }
    String::from_utf8(xml.into_inner()).expect("only text was written") + "\n"
}

fn groups<'a>(report: &'a Report, rows: &'a [Row]) -> BTreeMap<&'a str, Group<'a>> {
    let mut groups = every_test(report);
    let changes: HashMap<_, _> = report.mutants().map(|it| (&it.change.id, &it.change)).collect();
    for row in rows {
        let (suite, is_hole) = (row.suite.as_deref(), row.severity == Severity::Hole);
        let name = match changes.get(&row.subject) {
            Some(change) if is_hole => name_of_mutant(change),
            _ if suite.is_some() && (row.finding.is_some() || row.rule == "unknown") => {
                SUITE.into()
            }
            _ if ["diverged", "rounding"].contains(&&*row.rule) => row.subject.clone(),
            _ if row.subject.is_empty() => row.rule.clone(),
            _ => format!("{}: {}", row.rule, row.subject),
        };
        let group = if is_hole { MUTANTS } else { suite.unwrap_or(OTHERS) };
        match groups.entry(group).or_default().cases.entry(name).or_insert(TestResult::Passed) {
            TestResult::Failed(rows) => rows.push(row),
            status if row.severity == Severity::Note => {
                *status = TestResult::Skipped(row.headline())
            }
            status => *status = TestResult::Failed(vec![row]),
        }
    }
    groups
}

/// It has no line, since lines move.
fn name_of_mutant(change: &Change) -> String {
    format!("{} in {}: {} ({})", change.file, change.function, change.edit(), change.id)
}

/// Each as it stands if no row is about it.
fn every_test(report: &Report) -> BTreeMap<&str, Group<'_>> {
    let mut groups: BTreeMap<&str, Group> = BTreeMap::new();
    for suite in &report.suites {
        let group = groups.entry(suite.suite()).or_default();
        group.milliseconds = group.milliseconds.saturating_add(suite.duration.as_millis() as u64);
        let status = group.cases.entry(SUITE.to_owned()).or_insert(TestResult::Passed);
        if !suite.has_passed() {
            let cases = counted(suite.cases(), "case");
            *status = TestResult::Skipped(format!("only a share of {cases} was run"));
        }
    }
    for (suite, why) in &report.skipped {
        let cases = &mut groups.entry(suite).or_default().cases;
        cases.entry(SUITE.to_owned()).or_insert_with(|| TestResult::Skipped(why.clone()));
    }
    let mut add = |group, name, status| groups.entry(group).or_default().cases.insert(name, status);
    for mutant in report.mutants() {
        let status = match (mutant.outcome, &mutant.accepted) {
            (Outcome::Caught, _) => TestResult::Passed,
            (outcome, Some(why)) => TestResult::Skipped(format!("{outcome}, and accepted: {why}")),
            (outcome, None) => TestResult::Skipped(outcome.to_string()),
        };
        add(MUTANTS, name_of_mutant(&mutant.change), status);
    }
    if let Some(unmutated) = report.unmutated().filter(|it| it.lines > 0) {
        add(OTHERS, "unmutated".into(), TestResult::Skipped(unmutated.summary()));
    }
    for function in report.revisions.iter().flat_map(|revisions| &revisions.functions) {
        let status = match (&function.reason, function.outcome) {
            _ if !function.differences.is_empty() => {
                TestResult::Skipped("it differs, which is accepted".into())
            }
            (_, outcome) if outcome.is_compared() => TestResult::Passed,
            (reason, outcome) => {
                TestResult::Skipped(reason.clone().unwrap_or_else(|| outcome.to_string()))
            }
        };
        add(OTHERS, function.path(), status);
    }
    if let Some(gate) = &report.gate {
        for command in &gate.commands {
            add(OTHERS, format!("command: {}", command.name), TestResult::Passed);
        }
        for criterion in gate.directive.iter().flat_map(|directive| &directive.criteria) {
            let status = match criterion.state {
                State::Met => TestResult::Passed,
                state => TestResult::Skipped(state.to_string()),
            };
            add(OTHERS, format!("criterion: {}", criterion.check), status);
        }
    }
    groups
}

impl Group<'_> {
    fn xml(&self, class: &str) -> Xml {
        let time = ("time", format!("{:.3}", self.milliseconds as f64 / 1000.0));
        let cases = self.cases.iter().flat_map(|(name, status)| {
            let mut attributes = vec![("classname", class.to_owned()), ("name", name.clone())];
            // Some readers add up the times of the cases, and pass over that of the group.
            attributes.extend((name == SUITE).then(|| time.clone()));
            element("testcase", attributes, status.xml())
        });
        let mut attributes = vec![("name", class.to_owned())];
        attributes.extend(totals(self.cases.values()));
        attributes.extend([("skipped", count(self.cases.values(), "skipped")), time.clone()]);
        element("testsuite", attributes, cases.collect())
    }
}

impl TestResult<'_> {
    fn tag(&self) -> &'static str {
        match self {
            Self::Passed => "",
            Self::Skipped(_) => "skipped",
            Self::Failed(rows) if rows[0].severity == Severity::Unknown => "error",
            Self::Failed(_) => "failure",
        }
    }

    fn xml(&self) -> Xml {
        match self {
            Self::Passed => Xml::new(),
            Self::Skipped(why) => element(self.tag(), vec![("message", why.clone())], Xml::new()),
            Self::Failed(rows) => {
                let texts: Vec<_> = rows.iter().map(|row| row.text()).collect();
                let text = BytesText::new(&legal(&texts.join("\n\n"))).into_owned();
                let attributes =
                    vec![("type", rows[0].rule.clone()), ("message", rows[0].headline())];
                element(self.tag(), attributes, vec![Event::Text(text)])
            }
        }
    }
}

fn count<'a>(cases: impl Iterator<Item = &'a TestResult<'a>>, tag: &str) -> String {
    cases.filter(|case| case.tag() == tag).count().to_string()
}

fn totals<'a>(
    cases: impl Iterator<Item = &'a TestResult<'a>> + Clone,
) -> [(&'static str, String); 3] {
    let [failures, errors] = ["failure", "error"].map(|tag| count(cases.clone(), tag));
    [("tests", cases.count().to_string()), ("failures", failures), ("errors", errors)]
}

fn element(name: &'static str, attributes: Vec<(&str, String)>, content: Xml) -> Xml {
    let mut start = BytesStart::new(name);
    attributes.iter().for_each(|(name, text)| start.push_attribute((*name, &*legal(text))));
    match content.is_empty() {
        true => vec![Event::Empty(start)],
        false => {
            [vec![Event::Start(start)], content, vec![Event::End(BytesEnd::new(name))]].concat()
        }
    }
}

/// XML has no way to write these, nor a NUL or an escape.
fn legal(text: &str) -> String {
    escaped(text).replace('\u{fffe}', r"\u{fffe}").replace('\u{ffff}', r"\u{ffff}")
}
