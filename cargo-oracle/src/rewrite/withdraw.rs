//! Takes back the sites that the compiler rejects: the nearest first, then ever more.

use std::collections::HashSet;
use std::ops::Range;

use super::catalog::Operator;
use super::site::Site;
use super::{File, Rendered};

/// After this many rejected builds, single sites of a function are no longer tried.
const PATIENCE: usize = 4;

/// Errors about moves and borrows. Their cause is not where they point first.
const BORROW_CHECK: [&str; 10] =
    ["E0381", "E0382", "E0384", "E0499", "E0502", "E0503", "E0505", "E0506", "E0515", "E0597"];

/// One error in a rendered file.
pub struct CompileError {
    pub code: String,
    pub message: String,
    pub line: usize,
    /// The bytes that it points at. The primary place comes first.
    pub places: Vec<Range<usize>>,
}

impl File {
    /// Returns whether anything was withdrawn, so that another build is worth trying.
    pub fn withdraw(&mut self, rendered: &Rendered, errors: &[CompileError]) -> bool {
        let mut struck = HashSet::new();
        let mut verdicts = Vec::new();
        for error in errors {
            let function = self.function_at(error.line);
            struck.extend(function);
            let blamed = function.and_then(|function| self.blame(rendered, error, function));
            let blamed = blamed.unwrap_or_else(|| self.live_sites(|_| true));
            verdicts.extend(blamed.into_iter().map(|site| (site, &error.message)));
        }
        for function in struck {
            *self.strikes.entry(function).or_default() += 1;
        }
        for &(site, message) in &verdicts {
            self.sites[site].rejected.get_or_insert_with(|| message.clone());
        }
        !verdicts.is_empty()
    }

    /// Gives its `const` back to each function that the message quotes. Returns whether there was one.
    pub fn restore_const(&mut self, message: &str) -> bool {
        let quoted = message.split('`').nth(1).unwrap_or_default();
        let is_named = |name: &String| quoted.split("::").any(|it| it == name);
        self.set_apart(|_, host| host.const_name.as_ref().is_some_and(is_named))
    }

    /// Whether the line is in the body of a macro that still has sites.
    pub fn is_in_rewritten_macro(&self, line: usize) -> bool {
        let function = self.function_at(line).filter(|&it| self.hosts[it].is_in_macro);
        function.is_some_and(|function| !self.live_sites(|it| it.function == function).is_empty())
    }

    pub fn withdraw_all(&mut self, message: &str) {
        for site in &mut self.sites {
            site.rejected.get_or_insert_with(|| message.to_owned());
        }
    }

    pub(super) fn function_at(&self, line: usize) -> Option<usize> {
        // A nested function comes after the one around it.
        self.functions
            .iter()
            .rposition(|function| (function.line..=function.end_line).contains(&line))
    }

    /// The narrowest set of a function's sites that may have caused the complaint.
    fn blame(
        &self,
        rendered: &Rendered,
        error: &CompileError,
        function: usize,
    ) -> Option<Vec<usize>> {
        let own = |test: &dyn Fn(&Site) -> bool| {
            self.live_sites(|site| site.function == function && test(site))
        };
        let mut suspects = Vec::new();
        if self.strikes.get(&function).is_none_or(|&strikes| strikes < PATIENCE) {
            let places = error.places.iter();
            let inside = places.clone().filter_map(|bytes| outermost(rendered, bytes));
            let mut near: Vec<_> = places.filter_map(|bytes| innermost(rendered, bytes)).collect();
            let is_about_borrows = BORROW_CHECK.contains(&error.code.as_str());
            if is_about_borrows {
                near.reverse();
            }
            near.extend(inside);
            near.retain(|&index| self.sites[index].function == function);
            if is_about_borrows {
                // Either a form moved or borrowed an operand, or a statement that ended a borrow or
                // refilled a variable has become conditional. That statement is never pointed at.
                suspects.push(own(&|site| names_assigned_place(&error.message, site)));
                near.retain(|&index| binds_operands(&self.sites[index]));
                suspects.extend(near.into_iter().map(|index| vec![index]));
                suspects.push(own(&|site| site.operator == Some(Operator::EarlyExit)));
                suspects.push(own(&|site| {
                    site.assigns.as_ref().is_some_and(|it| !it.contains(['.', '[', '*']))
                }));
            } else {
                suspects.extend(near.into_iter().map(|index| vec![index]));
            }
            suspects.push(own(&|site| site.operator == Some(Operator::DeleteStatement)));
        }
        suspects.push(own(&|site| site.is_recent && site.operator.is_some()));
        suspects.extend([own(&|site| site.operator.is_some()), own(&|_| true)]);
        suspects.into_iter().find(|sites| !sites.is_empty())
    }

    fn live_sites(&self, test: impl Fn(&Site) -> bool) -> Vec<usize> {
        let is_chosen =
            |&index: &usize| self.sites[index].rejected.is_none() && test(&self.sites[index]);
        (0..self.sites.len()).filter(is_chosen).collect()
    }
}

/// Whether the message quotes what the site's statement assigns, or a part of it.
fn names_assigned_place(message: &str, site: &Site) -> bool {
    let Some(place) = &site.assigns else { return false };
    message.split('`').skip(1).step_by(2).any(|quoted| {
        let rest = quoted.trim_start_matches('*').strip_prefix(place.trim_start_matches('*'));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    })
}

fn contains(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

fn binds_operands(site: &Site) -> bool {
    use Operator::*;
    site.uses.is_some()
        || site.is_tie
        || matches!(
            site.operator,
            Some(
                Arithmetic
                    | Assignment
                    | Bitwise
                    | Comparison
                    | MethodSwap
                    | Unary
                    | Adapter
                    | ArgumentSwap
                    | LetCondition
                    | Pattern
                    | Table
                    | Variant
            )
        )
}

/// The smallest site around `bytes`.
fn innermost(rendered: &Rendered, bytes: &Range<usize>) -> Option<usize> {
    rendered.sites.iter().find(|(_, site)| contains(site, bytes)).map(|&(index, _)| index)
}

/// The largest site inside `bytes`.
fn outermost(rendered: &Rendered, bytes: &Range<usize>) -> Option<usize> {
    let inside = rendered.sites.iter().filter(|(_, site)| contains(bytes, site));
    inside.max_by_key(|(_, site)| site.len()).map(|&(index, _)| index)
}
