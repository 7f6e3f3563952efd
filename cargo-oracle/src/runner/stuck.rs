//! Whether a search was stuck at a parser, so that the suite's checks had nothing to look at.

use std::fs;

use oracle_core::__cli::Line;

use super::reach::Reach;
use crate::cargo::edges::Edges;
use crate::cargo::suites::Suite;
use crate::source::checks::{Checks, Code};
use crate::source::parsers::Parser;

/// A search that has reached nine in ten of at least so many lines is past any first check.
const MANY_LINES: usize = 20;

/// The ranks of goals, since a check's test and a parser's end may be on one line.
const TEST: u64 = 0;
const END: u64 = 1;

/// The checks of a suite that has no others, with the place of their file.
pub(super) fn checks_of(suite: &Suite, edges: &Edges) -> Option<(usize, Checks)> {
    let declared = &suite.declared;
    if declared.implementations.len() != 1 || declared.allow.iter().any(|it| it == "MostlyErr") {
        return None;
    }
    let file = edges.files.iter().position(|file| file.shown == declared.file)?;
    let text = fs::read_to_string(&edges.files[file].path).ok()?;
    Some((file, Checks::of_suite(&text, declared.line)))
}

/// The lines that some input has to get to, as far as this run knows of them. `lines` are all of them.
pub(super) fn goals(reach: &Reach, lines: &[Line], file: usize, checks: &Checks) -> Vec<Line> {
    let goal = |rank, file: usize, line: usize, missed| Line {
        rank,
        file: reach.edges.files[file].shown.clone(),
        line: line as u64,
        missed,
    };
    let runs: Vec<_> = checks.tests.iter().map(|test| reach.has_run(file, &test.code)).collect();
    let is_idle = !runs.is_empty() && runs.iter().all(|run| *run == Some(false));
    let mut goals = Vec::new();
    let first = checks.tests.first().map(|test| test.line);
    goals.extend(first.filter(|_| !is_idle).map(|line| goal(TEST, file, line, false)));
    if !is_idle && !checks.excuses {
        return goals;
    }

    let rank = lines.iter().map(|it| it.rank).min();
    let lines: Vec<_> = lines.iter().filter(|it| Some(it.rank) == rank).collect();
    let in_file = |file: usize| {
        let all = Parser::all_in(&reach.lines_of(file).join("\n"));
        all.into_iter().map(move |parser| (file, parser))
    };
    let mut parsers: Vec<_> = reach.files().into_iter().flat_map(in_file).collect();
    Parser::keep_called(&mut parsers, &checks.names);
    let mut has_refused = false;
    for (file, parser) in parsers {
        let Some(end) = parser.ends.last().map(|end| end.start.0) else { continue };
        let has_run = |end: &_| reach.has_run(file, &Code::Between(Clone::clone(end)));
        let (shown, texts) = (&reach.edges.files[file].shown, reach.lines_of(file));
        let is_its = |it: &&&Line| it.file == *shown && parser.lines.contains(&(it.line as usize));
        let (missed, reached): (Vec<&&Line>, Vec<_>) =
            lines.iter().filter(is_its).partition(|it| it.missed);
        let refuses = |it: &&&Line| {
            ["Err(", "None", "?"].iter().any(|word| texts[it.line as usize - 1].contains(word))
        };
        if parser.ends.iter().any(|end| has_run(end) != Some(false)) {
            goals.push(goal(END, file, end, false));
        } else if reached.iter().any(refuses) {
            has_refused = true;
            // An early success, as for an empty text, says little if this much lies beyond it.
            goals.extend((4 * missed.len() >= lines.len()).then(|| goal(END, file, end, true)));
        }
    }
    let missed = lines.iter().filter(|it| it.missed).count();
    let is_far = lines.len() >= MANY_LINES && 10 * missed <= lines.len();
    if is_idle && (has_refused || checks.excuses_errors || (checks.excuses && !is_far)) {
        goals.splice(..0, first.map(|line| goal(TEST, file, line, true)));
    }
    goals
}
