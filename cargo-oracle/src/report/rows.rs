//! Everything in a report that calls for action, as one flat list.

use oracle_core::__cli::{Arrange, abridged, counted, either_way, quoted, shortened, show_finding};
use oracle_core::{Finding, FindingKind};

use super::text::revisions::WAYS_OUT;
use super::text::{MAX_VALUE, on_input, paired};
use super::{
    Comparison, FunctionReport, Mutation, Outcome, Place, Report, Revisions, Row, Severity,
    ShardInfo, SuitePlace, SuiteReport, Unrun, Verdict,
};

impl Report {
    /// The worst first.
    pub fn rows(&self) -> Vec<Row> {
        let of_suite = |suite: &SuiteReport| {
            of_suite(&self.without_echo(suite), self.places.get(suite.suite()))
        };
        let mut rows: Vec<_> = self.suites.iter().flat_map(of_suite).collect();
        rows.extend(self.gate.iter().flat_map(|gate| gate.rows()));
        rows.extend(self.mutation.iter().flat_map(of_holes));
        rows.extend(self.mutation.iter().filter(|_| !self.lacks_shards()).filter_map(of_untested));
        rows.extend(self.mutation.iter().flat_map(super::text::specs::rows));
        rows.extend(self.lasting_mutants.iter().filter_map(|mutant| mutant.row()));
        rows.extend(self.critique.iter().flat_map(|critique| critique.rows()));
        rows.extend(self.revisions.iter().flat_map(of_revisions));
        for problem in &self.problems {
            let row = Row::unknown(&problem.message, &problem.cure);
            // A missing shard may be the cause of whatever else is unknown.
            let at = if problem.is_lack_of_shards { 0 } else { rows.len() };
            rows.insert(at, Row { place: Place::of_compiler_error(&problem.message), ..row });
        }
        rows.extend(self.salvaged.iter().cloned());
        // No format may be green when the verdict is not.
        if self.own_verdict() == Verdict::Unknown
            && rows.iter().all(|row| row.severity != Severity::Unknown)
        {
            rows.push(Row::unknown("not everything was checked", "run it again, in full"));
        }
        rows.extend(self.shard.iter().map(ShardInfo::row));
        rows.arrange_by_key(|row| row.severity);
        rows
    }
}

fn of_suite(suite: &SuiteReport, place: Option<&SuitePlace>) -> Vec<Row> {
    let findings = suite.findings.iter().map(|finding| of_finding(finding, place));
    let problems = suite.problems.iter().map(|it| {
        Row::unknown(&it.message, &it.cure)
            .about(it.cause.to_string(), place.map(|it| it.place.clone()))
    });
    findings
        .chain(problems)
        .map(|row| Row { suite: Some(suite.suite().to_owned()), ..row })
        .collect()
}

fn of_finding(finding: &Finding, place: Option<&SuitePlace>) -> Row {
    let (check, side) = (finding.check(), finding.implementation.as_deref().unwrap_or_default());
    let is_own = side.is_empty() || side == check;
    let edit = match finding.kind() {
        FindingKind::Divergence => "make the implementations agree on this input".to_owned(),
        FindingKind::Panic | FindingKind::Hang | FindingKind::Abort => {
            format!("make `{check}` return on this input")
        }
        FindingKind::Nondeterminism => format!("make `{check}` give the same result each time"),
        FindingKind::MissedMutant => {
            format!("add or strengthen a check, so that `{side}` fails it")
        }
        FindingKind::SpecDisagreement => {
            let specs = finding.exhibit.specs.clone().unwrap_or_default();
            either_way(&specs.accepts, &specs.rejects)
        }
        _ if is_own => format!("mend the code, so that `{check}` holds"),
        _ => format!("mend `{side}`, so that `{check}` holds"),
    };
    let inputs = finding.exhibit.inputs.iter().map(|(name, text)| (&**name, &**text));
    let message = shortened(&finding.message, 2 * MAX_VALUE);
    let scenario = message + &on_input(inputs);
    let own_lines = finding.cause.iter().flat_map(|cause| &cause.lines).filter_map(|line| {
        let (file, line) = line.rsplit_once(':')?;
        Some((
            "only the cases of this cause run this".to_owned(),
            Place::new(file, line.parse().ok()?),
        ))
    });
    let mut suspects = place.map(|place| place.suspects(finding)).unwrap_or_default().into_iter();
    let subject = if is_own { check.to_owned() } else { format!("{check}, for {side}") };
    let row = Row::new(Severity::Finding, &finding.kind().to_string(), scenario, edit)
        .about(subject, suspects.next().map(|(_, place)| place))
        .showing(|page| show_finding(page, finding));
    Row { related: suspects.chain(own_lines).collect(), finding: Some(finding.clone()), ..row }
}

fn of_holes(mutation: &Mutation) -> Vec<Row> {
    let mut rows = Vec::new();
    for mutant in mutation.holes_by_weight() {
        let (change, rule) = (&mutant.change, mutant.outcome.to_string());
        let what = format!("in `{}`, {}", change.function, change.edit());
        let how = if mutant.is_apart { "was tried on" } else { "is run by" };
        let (scenario, cure) = match &mutant.witness {
            Some(witness) => {
                let input = on_input(paired(&witness.arguments, &witness.inputs));
                let waived = match &witness.waived_by[..] {
                    [] => String::new(),
                    waivers => format!(", since it is waived by {}", quoted(waivers)),
                };
                (
                    format!("{what} changes an output{input}, and no check fails{waived}"),
                    "a check that fails on this input",
                )
            }
            None if mutant.has_passed_tests() && mutant.call.is_some() => (
                format!("{what} changes a result, and none of the tests that run it fails"),
                "a test that makes the call shown",
            ),
            None if mutant.outcome == Outcome::Missed => (
                format!("{what} changes an output, and no check fails"),
                "a check that fails on this change",
            ),
            None if mutant.outcome == Outcome::Survived => (
                format!("{what} {how} {}, and none fails", counted(mutant.tests, "test")),
                "a test that fails on this change",
            ),
            None => (
                format!("{what} is in code that nothing ran"),
                "a test or an input that runs this code",
            ),
        };
        let row = Row::new(Severity::Hole, &rule, scenario, format!("add {cure}"))
            .about(&change.id, Place::new(&change.file, change.line))
            .showing(|page| mutation.show_in_full(page, mutant, &rule, 0));
        let suite = mutant.witness.as_ref().map(|witness| witness.suite.clone());
        rows.push(Row { function: Some(change.function.clone()), suite, ..row });
    }
    rows
}

fn of_untested(mutation: &Mutation) -> Option<Row> {
    let count = mutation.untested.len() as u64;
    let what = format!("no outcome is known for {}", counted(count, "mutant"));
    (count > 0).then(|| {
        Row::unknown(what, "mend what stopped them, and run it again").about("untested", None)
    })
}

impl Report {
    /// The changes that were accepted, for a reviewer to see.
    pub(super) fn accepted_rows(&self) -> Vec<Row> {
        let Some(revisions) = &self.revisions else { return Vec::new() };
        let functions = revisions.functions.iter().filter(|it| it.accepted);
        let unrun = revisions.unrun.iter().filter(|it| it.accepted);
        let rows = functions.map(|it| of_function(revisions, it));
        let noted = |row| Row {
            severity: Severity::Note,
            rule: "accepted".into(),
            edit: "this was accepted as intended; see that you agree".into(),
            ..row
        };
        rows.chain(unrun.map(|it| of_unrun(revisions, it))).map(noted).collect()
    }
}

fn of_function(revisions: &Revisions, function: &FunctionReport) -> Row {
    let (name, revision) = (function.path(), &revisions.revision);
    let evidence = function.differences.first().map(|first| {
        let [old, new] = [&first.old, &first.new].map(|text| abridged(text, MAX_VALUE));
        let on = match &first.code {
            Some(code) => format!(" on `{}`", abridged(&code.replace('\n', " "), 4 * MAX_VALUE)),
            None => on_input(paired(&first.arguments, &first.inputs)),
        };
        format!("{on}: was {old}, now {new}")
    });
    let scenario = match function.outcome {
        Comparison::Removed => format!("`{name}` was public at {revision}, and is gone"),
        _ => format!("`{name}` differs from {revision}{}", evidence.unwrap_or_default()),
    };
    let accept = revisions.how_to_accept(&function.acceptance());
    let edit = format!("restore the behaviour, or if the change is meant, add {accept}");
    // GitHub shows a result only on a line that has changed.
    let place = function.change.clone().or(function.place.clone());
    let own = function.place.clone().filter(|it| Some(it) != place.as_ref());
    let related = own.map(|it| (format!("`{name}`"), it)).into_iter().collect();
    let row = Row::new(Severity::Finding, &function.outcome.to_string(), scenario, edit);
    Row { related, ..row.about(name, place).showing(|page| function.show_differences(page)) }
}

fn of_unrun(revisions: &Revisions, unrun: &Unrun) -> Row {
    let reason = unrun.reason.as_deref().unwrap_or("it never ran");
    let scenario = format!("a change to `{}` was not exercised: {reason}", unrun.name);
    let edit = format!("{WAYS_OUT} {}", revisions.how_to_accept(&unrun.acceptance()));
    Row::new(Severity::Unknown, "unrun", scenario, edit)
        .about(&unrun.name, Place::new(&unrun.file, unrun.line))
}

fn of_revisions(revisions: &Revisions) -> Vec<Row> {
    let revision = &revisions.revision;
    let mut rows: Vec<_> = revisions.objections().map(|it| of_function(revisions, it)).collect();
    rows.extend(revisions.unrun.iter().filter(|it| !it.accepted).map(|it| of_unrun(revisions, it)));
    if revisions.has_compared_nothing() {
        let what = format!("no function was compared with {revision}");
        rows.push(Row::unknown(what, "see with `--list` what can be called"));
    }
    rows
}
