//! The report as text: what happened, the smallest evidence, and the next step.

use super::abridge::abridged;
use super::diff;
use super::script::abridged_script;
use crate::order::Arrange;
use crate::report::{
    Coverage, Exhibit, FailedCheck, Finding, FindingCause, FindingKind, FoundIn, Largest, Limit,
    MutantOutcome, Output, Report, SkipReason, Verdict,
};
use crate::sys::with_variable;
use crate::text::layout::{Page, escaped};
use crate::text::{counted, grouped, listed, quoted};
use crate::vecs::CollectVec;

const RED: u8 = 31;
const GREEN: u8 = 32;
const YELLOW: u8 = 33;

/// The longest value that is printed whole, where the whole of it can be had elsewhere.
const MAX_VALUE: usize = 2000;

/// Two values up to this long are compared at a glance, and get no diff.
const MAX_GLANCE: usize = 16;

/// Of one cause.
const MAX_SYMPTOMS: usize = 3;

/// A terminal and a variable both take only so much.
const MAX_TOKEN_IN_COMMAND: usize = 4000;
/// A longer token is not printed if a saved case has the same input.
const MAX_SPARE_TOKEN: usize = 1000;

/// The whole text, with the summary last.
pub fn report(report: &Report, colour: bool) -> String {
    let mut page = Page::new(colour);
    for alike in report.problems.chunk_by(|a, b| a.cure == b.cure) {
        page.gap();
        for problem in alike {
            page.line("unknown:", YELLOW, &abridged(&problem.message, MAX_VALUE));
        }
        page.label("help").row(&abridged(&alike[0].cure, MAX_VALUE));
    }
    for found in &report.findings {
        finding(&mut page, found);
    }
    for mutant in report.mutants.iter().filter(|mutant| mutant.outcome == MutantOutcome::Caught) {
        page.heading(
            "caught:",
            GREEN,
            &format!("the mutant `{}`, by {}", mutant.name, quoted(&mutant.caught_by)),
        );
        mutant.witnesses.iter().for_each(|witness| exhibit(&mut page, witness, MAX_VALUE));
    }
    summary(&mut page, report);
    page.text
}

/// A failure as a fuzzer came on it.
#[cfg(feature = "fuzz")]
pub(crate) fn unshrunk(found: &Finding) -> String {
    let mut page = Page::new(false);
    page.heading(&format!("{}:", found.kind.name()), RED, &found.message);
    exhibit(&mut page, &found.exhibit, MAX_VALUE);
    page.text
}

fn summary(page: &mut Page, report: &Report) {
    let cases = counted(report.cases(), "case");
    let (lead, code, result) = match report.verdict() {
        Verdict::Pass => ("PASS", GREEN, format!("nothing found in {cases}")),
        Verdict::Fail => (
            "FAIL",
            RED,
            format!("{} in {cases}", counted(report.findings.len() as u64, "finding")),
        ),
        Verdict::Unknown if report.problems.is_empty() => {
            ("SHARD", GREEN, format!("nothing found in its share of {cases}"))
        }
        Verdict::Unknown => ("UNKNOWN", YELLOW, "not checked in full, so not a pass".to_owned()),
    };
    page.heading(lead, code, &format!("{}: {result}", report.suite));
    if report.cases() > 0 {
        inputs(page.label("inputs"), report);
        calls(page.label("calls"), report);
    }
    let checks = report.checks.iter().map(|check| {
        let seen = match (check.failed, check.caught.len() as u64) {
            (true, _) => "failed".to_owned(),
            (false, 0) if report.is_rejecting(check) => {
                "seen to fail: rejected what another spec accepts".to_owned()
            }
            (false, 0) if report.verdict() == Verdict::Fail => "found nothing".to_owned(),
            (false, 0) => "not seen to fail".to_owned(),
            (false, caught) => format!("seen to fail: caught {}", counted(caught, "mutant")),
        };
        (check.name.clone(), seen)
    });
    page.label("checks").table(&checks.collect_vec(), "  ");
    let specs = report.specs.iter().map(|spec| {
        let invariants = counted(spec.invariants.len() as u64, "invariant");
        (spec.name.clone(), format!("{invariants}, rejected {}", counted(spec.rejected, "output")))
    });
    page.label("specs").table(&specs.collect_vec(), "  ");
    let waivers = report.waivers.iter().map(|waiver| {
        (
            waiver.name.clone(),
            format!("needed for {}: {}", counted(waiver.hits, "case"), waiver.reason),
        )
    });
    page.label("waivers").table(&waivers.collect_vec(), "  ");
    let accepted = report.accepted.iter().map(|cause| {
        (cause.id.clone(), format!("in {}: {}", counted(cause.hits, "case"), cause.reason))
    });
    page.label("accepted").table(&accepted.collect_vec(), "  ");
    let not_run =
        report.mutants.iter().filter(|mutant| mutant.outcome == MutantOutcome::NotRun).count();
    if not_run > 0 && report.share.is_none() {
        page.label("mutants").row(&format!(
            "{not_run} not run: that takes a full run in which the implementations pass"
        ));
    }
    page.label("warning");
    report.warnings.iter().for_each(|warning| page.row(warning));
}

fn inputs(page: &mut Page, report: &Report) {
    let inputs = &report.inputs;
    let sentence = |counts: &[(u64, String)]| {
        let counts = counts.iter().filter(|(count, _)| *count > 0);
        counts.map(|(count, what)| format!("{} {what}", grouped(*count))).collect_vec().join(", ")
    };
    let mut sources = sentence(&[
        (inputs.replayed, "replayed".into()),
        (inputs.saved, "saved".into()),
        (inputs.data, "from data".into()),
        (inputs.fuzzed, "from fuzzing".into()),
        (inputs.generated, format!("generated from seed {}", report.seed)),
    ]);
    if inputs.sampled > 0 {
        sources += &format!(
            " ({} distinct in a sample of {})",
            grouped(inputs.distinct),
            grouped(inputs.sampled)
        );
    }
    page.row(&sources);
    let on_every_side =
        if report.implementations.len() > 1 { " in every implementation" } else { "" };
    let outcomes = sentence(&[
        (inputs.failed, "failed".into()),
        (inputs.ok, "gave Ok".into()),
        (inputs.err, "gave Err".into()),
        (inputs.panicked, format!("panicked{on_every_side}")),
        (inputs.waived, "waived".into()),
    ]);
    if !outcomes.is_empty() {
        page.row(&outcomes);
    }
    for SkipReason { reason, count } in &inputs.skips {
        page.row(&format!("{} skipped: {}", grouped(*count), abridged(reason, MAX_VALUE)));
    }
    if let Some(learned) = &inputs.learned {
        let from =
            [(learned.seeds, "seed"), (learned.literals, "literal"), (learned.kept, "kept input")];
        let from = from.iter().filter(|from| from.0 > 0).map(|&(count, noun)| counted(count, noun));
        let from = listed(&from.chain(["other inputs".into()]).collect_vec());
        let more = (learned.cases, format!("more, from {from}"));
        page.label("learned").row(&sentence(&[more]));
        let outcomes = sentence(&[
            (learned.failed, "failed".into()),
            (learned.ok, "gave Ok".into()),
            (learned.err, "gave Err".into()),
            (learned.skipped, "skipped".into()),
        ]);
        if !outcomes.is_empty() {
            page.row(&outcomes);
        }
    }
    if let Some(Largest { size, unit, limit }) = &inputs.largest {
        let why = match limit {
            Limit::Top => "which is as large as inputs are made",
            Limit::Declared => "which is as large as the suite admits",
            Limit::Time => "since a larger input would take too long",
            Limit::Stack => "since a larger input would need too much stack",
            Limit::Memory => "since a larger input needed too much memory",
            Limit::Hang => "but a call on a large input did not return in time",
            Limit::Failure => "which failed",
        };
        page.label("largest").row(&format!("{} {}, {why}", grouped(*size), unit.name()));
    }
    inputs.coverage.iter().for_each(|it| coverage(page, it));
}

/// The rows that say how far a guided search got.
pub fn coverage(page: &mut Page, Coverage { lines, reached, unreached, .. }: &Coverage) {
    let (share, lines) = (reached.saturating_mul(100) / lines.max(&1), counted(*lines, "line"));
    page.label("reached").row(&format!("{share}% of {lines} in the functions that were called"));
    let mut places =
        unreached.iter().take(3).map(|it| format!("{}:{}", it.file, it.line)).collect_vec();
    places.extend((unreached.len() > 3).then(|| "others".into()));
    if !places.is_empty() {
        page.row(&format!("not {}", listed(&places)));
    }
}

fn calls(page: &mut Page, report: &Report) {
    let mut rows = Vec::new();
    for method in &report.inputs.methods {
        let mut counts = format!("{} made", grouped(method.succeeded + method.failed));
        if method.failed > 0 {
            counts += &format!(", {} of them gave Err or panicked", grouped(method.failed));
        }
        let sides = report.implementations.iter().zip(&method.skipped_by);
        for (side, skips) in sides.filter(|(_, skips)| skips.count > 0) {
            counts += &format!(", {} skipped by {side}", grouped(skips.count));
        }
        rows.push((method.name.to_owned(), counts));
    }
    page.table(&rows, "  ");
}

/// Adds a finding, with how to replay it.
pub fn finding(page: &mut Page, finding: &Finding) {
    page.heading(&format!("{}:", finding.kind), RED, &abridged(&finding.message, MAX_VALUE));
    // With no file and no token to hold it, this text is the only record of the input.
    let is_held = finding.saved.is_some() || finding.token.is_some();
    exhibit(page, &finding.exhibit, if is_held { MAX_VALUE } else { usize::MAX });
    page.label("cause");
    finding.cause.iter().flat_map(cause_rows).for_each(|row| page.row(&abridged(&row, MAX_VALUE)));
    let is_news = |path: &&String| finding.exhibit.origin != FoundIn::Saved((*path).clone());
    if let Some(path) = finding.saved.as_ref().filter(is_news) {
        page.label("saved").row(path);
    }
    match &finding.token {
        // A saved case runs first, so the command needs no token.
        Some(token) if token.len() > MAX_SPARE_TOKEN && finding.saved.is_some() => {
            page.label("replay").row(&finding.command)
        }
        Some(token) if token.len() > MAX_TOKEN_IN_COMMAND => {
            page.label("token").row(token);
            page.label("replay")
                .row("put that token in a file named `token` in the package root, and run");
            page.row(&with_variable("ORACLE_REPLAY", "@token", &finding.command));
        }
        Some(token) => {
            page.label("replay").row(&with_variable("ORACLE_REPLAY", token, &finding.command))
        }
        None => page.label("replay").row(&finding.command),
    }
    let accept = finding.cause.iter().map(|cause| &cause.accept).filter(|it| !it.is_empty());
    accept.for_each(|command| page.label("accept").row(command));
}

/// What a divergence stands for, in a few lines.
pub fn cause_rows(cause: &FindingCause) -> Vec<String> {
    let FindingCause { cases, sorted, diverged, when, also, lines, .. } = cause;
    let all = counted(*diverged, "case");
    let of = if sorted < diverged { format!("{} sorted, of {all}", grouped(*sorted)) } else { all };
    let mut rows = vec![format!("in {} of {of} that diverged", grouped(*cases))];
    rows.extend((!lines.is_empty()).then(|| format!("only they run {}", listed(lines))));
    let some = |all: &[String], between: &str| {
        let shown = all.iter().take(MAX_SYMPTOMS).map(|it| abridged(it, 80)).collect_vec();
        let more = (all.len() > MAX_SYMPTOMS)
            .then(|| format!("{between}{} more", all.len() - MAX_SYMPTOMS));
        shown.join(between) + &more.unwrap_or_default()
    };
    rows.extend((!when.is_empty()).then(|| format!("when {}", some(when, ", or "))));
    rows.extend((!also.is_empty()).then(|| format!("also on {}", some(also, " | "))));
    rows
}

fn exhibit(page: &mut Page, exhibit: &Exhibit, input_limit: usize) {
    let inputs =
        exhibit.inputs.iter().map(|(name, text)| (name.clone(), abridged(text, input_limit)));
    page.label("input");
    match &exhibit.script {
        Some(script) => {
            let script = abridged_script(script, input_limit != usize::MAX);
            script.lines().for_each(|line| page.row(&abridged(line, input_limit)));
        }
        None => page.table(&inputs.collect_vec(), " = "),
    }
    outputs(page, &exhibit.outputs);
    page.label("failed");
    for failure in exhibit.failures.iter().filter_map(describe) {
        page.row(&abridged(&failure, MAX_VALUE));
    }
    if let Some(backtrace) = &exhibit.backtrace {
        page.label("stack");
        backtrace.lines().for_each(|frame| page.row(frame));
    }
    let place = match (&exhibit.origin, exhibit.case) {
        (FoundIn::Saved(path), _) => Some(format!("in the saved case {path}")),
        (FoundIn::Data(place), _) => Some(format!("in {place}")),
        (FoundIn::Generated, Some(case)) => Some(format!("at case {}", grouped(case))),
        _ => None,
    };
    match (place, exhibit.shrink_evaluations) {
        (Some(place), 0) => page.label("found").row(&place),
        (Some(place), runs) => {
            let from = exhibit.shrunk_from.join(", ");
            let is_brief = (1..=60).contains(&from.len());
            let from = if is_brief { format!(" from {from}") } else { String::new() };
            page.label("found")
                .row(&format!("{place}, and shrunk in {}{from}", counted(runs, "run")))
        }
        (None, _) => {}
    }
    page.label("note");
    exhibit.notes.iter().for_each(|note| page.row(note));
}

/// Nothing, if the outputs have said it all.
fn describe(failure: &FailedCheck) -> Option<String> {
    let FailedCheck { kind, check, implementation, message } = failure;
    let what = match (kind, implementation) {
        (FindingKind::Divergence, _) => check.clone(),
        (
            FindingKind::Panic
            | FindingKind::Nondeterminism
            | FindingKind::Hang
            | FindingKind::Abort,
            _,
        ) => {
            return (!message.is_empty()).then(|| format!("{check} {message}"));
        }
        (_, Some(side)) => format!("{kind} {check}, for {side}"),
        (_, None) => format!("{kind} {check}"),
    };
    Some(if message.is_empty() { what } else { format!("{what}: {message}") })
}

/// One row per answer, in the order of the suite: no answer is called the right one.
fn outputs(page: &mut Page, outputs: &[Output]) {
    let mut answers: Vec<(String, &Output)> = Vec::new();
    let mut by_group = outputs.iter().collect_vec();
    by_group.arrange_by_key(|output| output.group);
    for output in by_group {
        match answers
            .iter_mut()
            .find(|(_, known)| known.group == output.group && known.text == output.text)
        {
            Some((names, _)) => *names += &format!(", {}", output.implementation),
            None => answers.push((output.implementation.clone(), output)),
        }
    }
    let has_groups = answers.windows(2).any(|pair| pair[0].1.group == pair[1].1.group);
    let rows = answers.iter().map(|(names, output)| {
        // Outputs that agree yet print differently need a mark to show which go together.
        let mark = if has_groups { format!("({}) ", output.group + 1) } else { String::new() };
        let arrow = if output.pretty.is_some() { "-> " } else { "" };
        (format!("{mark}{names}"), format!("{arrow}{}", abridged(&output.text, MAX_VALUE)))
    });
    page.label("output").table(&rows.collect_vec(), " ");

    let names = |output: &Output| {
        let is_its = |known: &Output| (known.group, &known.text) == (output.group, &output.text);
        answers.iter().find(|(_, known)| is_its(known)).map_or("", |(names, _)| names)
    };
    for pair in outputs.iter().filter_map(|right| Some([outputs.get(right.differs_from?)?, right]))
    {
        let [Some(left), Some(right)] = pair.map(|output| output.pretty.as_deref()) else {
            continue;
        };
        if left == right {
            page.label("note")
                .row("these outputs print alike, but the comparison tells them apart");
            continue;
        }
        // Among more answers, the diff also says which two disagree.
        if answers.len() == 2 && pair.iter().all(|output| output.text.len() <= MAX_GLANCE) {
            continue;
        }
        page.label("diff").styled_row(
            &escaped(&format!("< {} / {} >", names(pair[0]), names(pair[1]))).replace('\n', " "),
        );
        for line in diff::lines(left, right, page.colour) {
            page.styled_row(&format!("| {line}"));
        }
    }
}
