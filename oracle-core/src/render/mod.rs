//! A report as text for the terminal.

pub(crate) mod abridge;
mod diff;
pub(crate) mod script;
pub(crate) mod terminal;

use std::fmt;
use std::io::IsTerminal;

use crate::report::{Report, Verdict};
use crate::text::layout::Page;

impl Report {
    /// Does nothing if the verdict is [`Verdict::Pass`].
    ///
    /// # Panics
    ///
    /// On any other verdict, with the report as the message.
    #[track_caller]
    pub fn assert_pass(&self) {
        assert!(self.verdict() == Verdict::Pass, "\n{}", self.for_terminal());
    }

    /// In colour, if a person is looking and has not asked otherwise.
    pub(crate) fn for_terminal(&self) -> String {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        terminal::report(self, std::io::stdout().is_terminal() && !is_set("NO_COLOR"))
    }

    pub(crate) fn warning_lines(&self) -> String {
        let mut page = Page::new(false);
        for warning in &self.warnings {
            page.line("warning:", 0, &format!("{}: {warning}", self.suite));
        }
        page.text
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&terminal::report(self, false))
    }
}
