//! The report for GitHub Actions: annotations, and a summary of the step.

use std::collections::BTreeMap;

use oracle_core::__cli::{counted, escaped, grouped, shortened};

use super::terminal;
use crate::report::{Report, Row, Severity};

/// GitHub shows only a step's first 10 of each level outside the log, and the text has them all.
const MAX_ANNOTATIONS: usize = 50;

/// The runner cuts a message at 4,096 characters, and its end says what to do.
const MAX_MESSAGE: usize = 4_000;

/// GitHub drops a summary of over a mebibyte, and others may add to this one.
const MAX_SUMMARY: usize = 500_000;
const MAX_ENDING: usize = 10_000;

/// A workflow command on a line of its own for each row.
pub fn annotations(report: &Report) -> String {
    let (mut text, mut counts) = (String::new(), BTreeMap::new());
    for row in rows(report) {
        let level = match row.severity {
            Severity::Finding | Severity::Unknown => "error",
            Severity::Hole => "warning",
            Severity::Note => "notice",
        };
        if *counts.entry(level).and_modify(|count| *count += 1).or_insert(1) > MAX_ANNOTATIONS {
            continue;
        }
        let place = row.place.as_ref().map(|place| {
            format!("file={},line={},", property(&report.path_in_repository(place)), place.line)
        });
        let (place, title) = (place.unwrap_or_default(), property(&title(&row)));
        let message = data(&shortened(&escaped(&row.text()), MAX_MESSAGE));
        text += &format!("::{level} {place}title={title}::{message}\n");
    }
    text
}

fn rows(report: &Report) -> Vec<Row> {
    [report.rows(), report.accepted_rows()].concat()
}

fn title(row: &Row) -> String {
    row.suite.as_ref().map_or_else(|| row.rule.clone(), |suite| format!("{} in {suite}", row.rule))
}

fn data(text: &str) -> String {
    escaped(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// Markdown. Users' text is only in HTML that fills one line, where Markdown has no meaning.
pub fn summary(report: &Report) -> String {
    // The text ends with the verdict, and what goes with it.
    let whole = terminal::render(report, false, false);
    let ending = whole.rsplit("\n\n").next().unwrap_or_default();
    let ending = html(&shortened(ending.trim_end(), MAX_ENDING));
    let mut text = format!("## oracle: {}\n\n<pre>{ending}</pre>\n\n", report.verdict());
    let rows = rows(report);
    for (place, row) in rows.iter().enumerate() {
        let open = if place < 3 { " open" } else { "" };
        let (rule, headline) = (html(&title(row)), html(&row.headline()));
        let entry = format!(
            "<details{open}><summary><b>{rule}</b>: {headline}</summary><pre>{}</pre></details>\n\n",
            html(&row.text())
        );
        if text.len() + entry.len() > MAX_SUMMARY {
            let left = grouped((rows.len() - place) as u64);
            return format!("{text}And {left} more, which `--format json` holds.\n\n");
        }
        text += &entry;
    }
    if !report.warnings.is_empty() {
        let count = counted(report.warnings.len() as u64, "warning");
        let warnings = html(&shortened(&report.warnings.join("\n"), MAX_ENDING));
        text += &format!("<details><summary>{count}</summary><pre>{warnings}</pre></details>\n\n");
    }
    text
}

fn html(text: &str) -> String {
    quick_xml::escape::escape(escaped(text)).replace('\n', "&#10;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_annotation_keeps_its_next_step() {
        let mut report = Report::default();
        report.unknown("a long line\n".repeat(500), "mend it");
        let text = annotations(&report).replace("%0A", "\n");
        assert!(text.chars().count() < 4_096 && text.contains("mend it"), "{text}");
    }
}
