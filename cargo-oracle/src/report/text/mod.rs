//! The evidence in each part of a report, laid out as text. Rows and the terminal both show it.

pub mod critique;
mod gate;
mod holes;
pub mod mutants;
pub mod revisions;
pub mod specs;

use crate::report::SuiteReport;
use oracle_core::__cli::{Page, abridged};

pub const RED: u8 = 31;
pub const GREEN: u8 = 32;
pub const YELLOW: u8 = 33;

/// The longest value in a scenario.
pub const MAX_VALUE: usize = 200;

/// ` on a = 1, b = 2`, if there are arguments.
pub fn on_input<'a>(arguments: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let assigned = |(name, value)| format!("{name} = {}", abridged(value, MAX_VALUE));
    let arguments: Vec<_> = arguments.into_iter().map(assigned).collect();
    if arguments.is_empty() { String::new() } else { format!(" on {}", arguments.join(", ")) }
}

pub fn paired<'a>(
    names: &'a [String],
    values: &'a [String],
) -> impl Iterator<Item = (&'a str, &'a str)> {
    names.iter().zip(values).map(|(name, value)| (&**name, &**value))
}

pub fn show_inputs(page: &mut Page, names: &[String], values: &[String], limit: usize) {
    let inputs = paired(names, values).map(|(name, text)| (name.into(), abridged(text, limit)));
    page.label("input").table(&inputs.collect::<Vec<_>>(), " = ");
}

/// The warnings of one suite, each after its id.
pub fn warnings_of(suite: &SuiteReport) -> impl Iterator<Item = String> {
    suite.warnings.iter().map(|warning| format!("{}: {warning}", suite.suite()))
}

/// Each distinct answer, with the names of all who gave it.
pub fn alike<'a, T: PartialEq>(answers: impl Iterator<Item = (&'a str, T)>) -> Vec<(String, T)> {
    let mut distinct: Vec<(String, T)> = Vec::new();
    for (name, answer) in answers {
        match distinct.iter_mut().find(|known| known.1 == answer) {
            Some(known) => known.0 += &format!(", {name}"),
            None => distinct.push((name.to_owned(), answer)),
        }
    }
    distinct
}
