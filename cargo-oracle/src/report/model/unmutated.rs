//! The code in scope that has no mutant, of which a run says nothing.

use oracle_core::__cli::{counted, grouped};
use serde::{Deserialize, Serialize};

use crate::rewrite::catalog::{Item, NO_SWITCH};

#[derive(Serialize, Deserialize)]
pub struct Unmutated {
    pub lines: u64,
    /// Those of all the functions, constants and macros in scope.
    pub lines_in_scope: u64,
    /// The longest first.
    pub items: Vec<UnmutatedItem>,
}

#[derive(Serialize, Deserialize)]
pub struct UnmutatedItem {
    pub name: String,
    pub file: String,
    pub line: usize,
    pub lines: u64,
    pub reason: String,
}

impl Unmutated {
    /// `None` if there is no code.
    pub fn of(all: &[Item]) -> Option<Self> {
        let shown = |Item { name, file, line, unmutated, reason, .. }: Item| UnmutatedItem {
            name,
            file,
            line,
            lines: unmutated as u64,
            reason,
        };
        let mut items: Vec<_> =
            all.iter().filter(|it| it.unmutated > 0).cloned().map(shown).collect();
        items.sort_by_key(|it| std::cmp::Reverse(it.lines));
        let lines_in_scope = all.iter().map(|it| it.lines as u64).sum();
        let lines = items.iter().map(|it| it.lines).sum();
        (lines_in_scope > 0).then_some(Self { lines, lines_in_scope, items })
    }

    pub fn is_mostly_out_of_reach(&self) -> bool {
        let items = self.items.iter().filter(|it| it.reason.ends_with(NO_SWITCH));
        items.map(|it| it.lines).fold(0, u64::saturating_add) > self.lines_in_scope / 2
    }

    /// Rounded up, so that only none is 0%.
    pub fn percent(&self) -> u64 {
        self.lines.saturating_mul(100).div_ceil(self.lines_in_scope.max(1))
    }

    pub fn summary(&self) -> String {
        let (lines, all) = (grouped(self.lines), counted(self.lines_in_scope, "line"));
        format!("{}% of the code had no mutant ({lines} of {all})", self.percent())
    }
}

impl UnmutatedItem {
    pub fn on_one_line(&self) -> String {
        let Self { name, file, line, lines, reason } = self;
        format!("{file}:{line}: {} of `{name}`: {reason}", counted(*lines, "line"))
    }
}
