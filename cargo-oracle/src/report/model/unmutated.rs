//! The code in scope that has no mutant, of which a run says nothing.

use oracle_core::__cli::{Arrange, counted, grouped};
use serde::{Deserialize, Serialize};

use crate::rewrite::catalog::{Catalog, Item, Mutant};

#[derive(Serialize, Deserialize)]
pub struct Unmutated {
    pub lines: u64,
    /// Those of all the functions, constants and macros in scope.
    pub lines_in_scope: u64,
    /// The longest first.
    pub items: Vec<UnmutatedItem>,
    /// The ids of the mutants that need a build of their own, and did not get it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unbuilt: Vec<String>,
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
    /// `tried` are the mutants that were built apart, each with whether it compiled. `None` if there is no code.
    pub fn of(catalog: &Catalog, tried: &[(&Mutant, bool)]) -> Option<Self> {
        let is_tried = |mutant: &Mutant| tried.iter().any(|it| it.0.id == mutant.id);
        let unbuilt: Vec<_> = catalog.apart.iter().filter(|it| !is_tried(it)).collect();
        let shown = |item: &Item| {
            let is_inside = |it: &Mutant| {
                it.file == item.file && (item.line..=item.end_line).contains(&it.line)
            };
            let has_none = item.is_apart && !tried.iter().any(|it| is_inside(it.0) && it.1);
            let is_unbuilt = has_none && unbuilt.iter().any(|it| is_inside(it));
            let (lines, reason) = match has_none {
                _ if is_unbuilt => {
                    (item.lines, "each of its mutants needs a build of its own, and none got it")
                }
                true => (item.lines, "the compiler rejects each"),
                false => (item.unmutated, &*item.reason),
            };
            let (name, file, reason) = (item.name.clone(), item.file.clone(), reason.to_owned());
            UnmutatedItem { name, file, line: item.line, lines: lines as u64, reason }
        };
        let mut items: Vec<_> = catalog.items.iter().map(shown).filter(|it| it.lines > 0).collect();
        items.arrange_by_key(|it| std::cmp::Reverse(it.lines));
        let lines_in_scope = catalog.items.iter().map(|it| it.lines as u64).sum();
        let lines = items.iter().map(|it| it.lines).sum();
        let unbuilt = unbuilt.into_iter().map(|it| it.id.clone()).collect();
        (lines_in_scope > 0).then_some(Self { lines, lines_in_scope, items, unbuilt })
    }

    /// Rounded up, so that only none is 0%.
    pub fn percent(&self) -> u64 {
        self.lines.saturating_mul(100).div_ceil(self.lines_in_scope.max(1))
    }

    pub fn summary(&self) -> String {
        let (lines, all) = (grouped(self.lines), counted(self.lines_in_scope, "line"));
        let share = match self.percent() {
            0 => format!("all of the code had mutants ({all})"),
            percent => format!("{percent}% of the code had no mutant ({lines} of {all})"),
        };
        match self.unbuilt.len() as u64 {
            0 => share,
            count => format!(
                "{share}, and {} did not get the build that each needs",
                counted(count, "mutant")
            ),
        }
    }
}

impl UnmutatedItem {
    pub fn on_one_line(&self) -> String {
        let Self { name, file, line, lines, reason } = self;
        format!("{file}:{line}: {} of `{name}`: {reason}", counted(*lines, "line"))
    }
}
