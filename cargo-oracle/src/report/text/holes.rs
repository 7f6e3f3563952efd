//! The mutants that ordinary tests let through, by function, with the worst first.

use std::cmp::Reverse;

use indexmap::IndexMap;
use oracle_core::__cli::{Arrange, Page, counted, grouped};

use super::{RED, YELLOW};
use crate::report::{MutantReport, Mutation, Outcome};
use crate::rewrite::catalog::Operator;

/// How many functions are shown with their mutants, how many mutants of each, and how many more
/// functions get a line.
const FUNCTIONS: usize = 5;
const MUTANTS: usize = 3;
const LINES: usize = 10;

/// How likely it is that a survivor shows a missing test. A call proves it, and a small step is
/// often harmless.
fn weight(mutant: &MutantReport) -> u64 {
    let of_edit = match mutant.change.operator {
        Operator::DefaultReturn => 16,
        Operator::Literal | Operator::RangeEnd | Operator::Comparison => 1,
        Operator::Text | Operator::Table | Operator::Constant | Operator::ErrorPath => 1,
        _ => 4,
    };
    of_edit + if mutant.call.is_some() { 64 } else { 0 }
}

impl MutantReport {
    /// Ordinary tests ran it and passed, and it is not known to be harmless.
    pub fn has_passed_tests(&self) -> bool {
        self.outcome == Outcome::Survived
            || (self.outcome == Outcome::Missed && self.call.is_some())
    }
}

impl Mutation {
    /// The proven ones first, then the survivors, and last the code that has only now to be run.
    pub fn holes_by_weight(&self) -> impl Iterator<Item = &MutantReport> {
        let others = self.holes().filter(|it| !it.has_passed_tests());
        let (last, first): (Vec<_>, Vec<_>) = others.partition(|it| it.must_run);
        first.into_iter().chain(self.survivors().into_iter().flatten()).chain(last)
    }

    /// Those that are holes, in a list for each function.
    fn survivors(&self) -> Vec<Vec<&MutantReport>> {
        let mut functions = IndexMap::<_, Vec<_>>::new();
        for mutant in self.holes().filter(|it| it.has_passed_tests()) {
            functions
                .entry((&mutant.change.file, &mutant.change.function))
                .or_default()
                .push(mutant);
        }
        let mut functions: Vec<_> = functions.into_values().collect();
        functions.iter_mut().for_each(|all| all.arrange_by_key(|it| Reverse(weight(it))));
        // By the worst few, so that a long function does not come first for its length.
        let score =
            |all: &[&MutantReport], count| all.iter().take(count).map(|it| weight(it)).sum::<u64>();
        functions.sort_by_cached_key(|all| Reverse((score(all, MUTANTS), score(all, all.len()))));
        functions
    }
}

pub fn show(page: &mut Page, mutation: &Mutation) {
    let functions = mutation.survivors();
    let (first, rest) = functions.split_at(functions.len().min(FUNCTIONS));
    for all in first {
        let (change, count) = (&all[0].change, counted(all.len() as u64, "mutant"));
        let heading = match all[0].is_apart {
            true => format!("the tests pass with {count} in `{}`", change.function),
            false => format!("the tests run `{}`, and pass with {count} in it", change.function),
        };
        page.heading(
            &format!("{}:", all[0].outcome),
            if all[0].call.is_some() { RED } else { YELLOW },
            &heading,
        );
        for MutantReport { change, tests, detail, call, is_apart, .. } in all.iter().take(MUTANTS) {
            let (how, tests) =
                (if *is_apart { "tried on" } else { "run by" }, counted(*tests, "test"));
            page.label("at").row(&format!("{} ({}), {how} {tests}", change.place(), change.id));
            change.show(page);
            call.iter().for_each(|call| call.show(page, ["was", "now"]));
            detail.iter().for_each(|detail| page.label("note").row(detail));
        }
    }
    if !rest.is_empty() {
        let count = counted(rest.iter().map(Vec::len).sum::<usize>() as u64, "mutant");
        let others = counted(rest.len() as u64, "other function");
        page.heading(
            &format!("{}:", rest[0][0].outcome),
            YELLOW,
            &format!("the tests also pass with {count} in {others}"),
        );
        for all in rest.iter().take(LINES) {
            let change = &all[0].change;
            let function = &change.function;
            page.row(&format!("{}: {} in `{function}`", change.place(), all.len()));
        }
        if rest.len() > LINES {
            page.row(&format!(
                "and {} more, which --verbose shows",
                grouped((rest.len() - LINES) as u64)
            ));
        }
    }
}
