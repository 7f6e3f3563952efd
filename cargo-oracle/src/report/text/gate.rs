//! What the gate found, as rows.

use oracle_core::__cli::{Page, counted};

use super::RED;
use crate::report::gate::{CommandRun, Criterion, Gate, State, Status};
use crate::report::{Row, Severity};

/// Of a failed command's output.
const LAST_LINES: usize = 30;

impl Gate {
    /// What follows the name of the evidence.
    pub fn reuse(&self) -> &str {
        if self.reused { ", reused since the tree is unchanged" } else { "" }
    }

    pub fn rows(&self) -> Vec<Row> {
        let changes = self.unapproved.iter().map(|it| {
            let row = Row::new(Severity::Finding, "unapproved", &it.what, &it.edit);
            Row { suite: it.suite.clone(), ..row.about(&it.what, it.place.clone()) }
        });
        let commands = self.commands.iter().filter_map(CommandRun::row);
        let criteria = self.directive.iter().flat_map(|it| &it.criteria).filter_map(Criterion::row);
        let unreached = self.unreached.iter().map(|it| {
            let what = format!(
                "`{}` is new or changed, and no input ran it in the build that has it",
                it.function
            );
            let edit = "write a suite that calls it, under the same `cfg`";
            Row::new(Severity::Hole, "unreached", what, edit).about(&it.function, it.place.clone())
        });
        changes.chain(commands).chain(criteria).chain(unreached).collect()
    }
}

impl CommandRun {
    fn row(&self) -> Option<Row> {
        let (severity, edit) = match self.verdict {
            Status::Pass => return None,
            Status::Fail => (Severity::Finding, "run it, and mend what it reports"),
            Status::Unknown if self.is_ordinary_tests => (
                Severity::Unknown,
                "make it run to its end; for a longer `timeout`, put it in `[commands]` and set `gate.no-ordinary-tests`",
            ),
            Status::Unknown => (Severity::Unknown, "make it run to its end"),
        };
        let row =
            Row::new(severity, "command", format!("`{}` {}", self.command, self.ending), edit);
        Some(row.about(&self.name, self.place.clone()).showing(|page| self.show(page)))
    }

    fn show(&self, page: &mut Page) {
        page.line("command:", RED, &format!("`{}` {}", self.command, self.ending));
        let lines: Vec<_> = self.output.trim_end().lines().collect();
        let (before, last) = lines.split_at(lines.len().saturating_sub(LAST_LINES));
        if !last.is_empty() {
            page.label("output").row(&last.join("\n"));
        }
        if !before.is_empty() {
            let before = counted(before.len() as u64, "line");
            page.label("note").row(&format!("the stored report has the {before} before these"));
        }
    }
}

impl Criterion {
    fn row(&self) -> Option<Row> {
        let (why, edit) = match self.state {
            State::Met | State::Pending => return None,
            State::Failed => ("fails", "mend the code, so that it holds"),
            State::Unproved => (
                "was never seen to fail on a mutant",
                "make it stricter, or put it in a `#[suite]` with a `#[mutant]` that it catches",
            ),
            State::Unchecked => ("has not passed on this tree", "mend what is listed beside this"),
            State::NoSuchCheck => (
                "is no check of any suite",
                "write that check in a suite, since an ordinary test can't meet a criterion",
            ),
            State::Ambiguous => ("names checks of several suites", "name it as `SUITE::CHECK`"),
        };
        let what = format!("the criterion \"{}\" is not met: `{}` {why}", self.text, self.check);
        let severity =
            if self.state == State::Failed { Severity::Finding } else { Severity::Unknown };
        Some(Row::new(severity, "criterion", what, edit).about(&self.check, self.place.clone()))
    }
}
