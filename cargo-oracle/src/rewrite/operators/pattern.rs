//! Patterns that match less. A guard does that at run time, so a later arm must take the rest.

use syn::visit::{self, Visit};
use syn::{Expr, ExprIf, ExprLet, Pat, PatIdent, PatOr, PatRange, RangeLimits};

use super::inline;
use super::literal::{moved, ordinal};
use crate::rewrite::catalog::Operator;
use crate::rewrite::shape;
use crate::rewrite::site::{Edit, Fragment, Site, choice, form, spread};
use crate::rewrite::text::Source;

/// Each mutant has a copy of the pattern.
const MOST: usize = 64;

/// Drops each alternative in turn, and moves each end of a range inwards.
pub(in crate::rewrite) fn narrowed(source: &Source, whole: &Pat) -> Option<Site> {
    let (pattern, guard) = shape::without_guard(whole);
    if guard.is_some_and(shape::binds_pattern) {
        return None;
    }
    // The guard tests the value again, and so needs a name for it.
    let (mut named, is_named) = (Named(Vec::new()), shape::binds(pattern));
    named.visit_pat(pattern);
    let parts = if is_named { named.0 } else { vec![("*__oracle_v".to_owned(), pattern)] };
    let mut all = Vec::new();
    for (value, part) in parts {
        let mut narrowings = Narrowings { source, changes: Vec::new() };
        narrowings.visit_pat(part);
        all.extend(narrowings.changes.into_iter().map(|change| (change, value.clone(), part)));
    }
    let count = all.len();
    let chosen = all.into_iter().enumerate().filter(|it| spread(it.0, count, MOST));
    let (tests, changes): (Vec<_>, Vec<_>) = chosen
        .map(|(_, (change, value, part))| {
            let part = change.applied(source, part);
            (format!("match {value} {{ {part} => true, _ => false }}"), change)
        })
        .unzip();
    let opening = if is_named { "$0 if " } else { "ref $_v @ ($0) if " };
    let mut pieces = form(opening, &[inline(source, pattern)]);
    pieces.extend(choice(&[Fragment::Text("true".into())], tests));
    pieces.extend(guard.into_iter().flat_map(|guard| form(" && ($0)", &[inline(source, guard)])));
    let site = || Site::new(Operator::Pattern, source, whole, pieces, changes);
    (count > 0).then(|| Site { is_sample: count > MOST, ..site() })
}

/// The parts of a pattern that are written `name @ part`.
struct Named<'a>(Vec<(String, &'a Pat)>);

impl<'a> Visit<'a> for Named<'a> {
    fn visit_pat_ident(&mut self, binding: &'a PatIdent) {
        if let Some((_, part)) = binding.subpat.as_ref().filter(|it| !shape::binds(&it.1)) {
            self.0.push((binding.ident.to_string(), part));
        }
    }

    // Another alternative may give the name another value.
    fn visit_pat_or(&mut self, _: &'a PatOr) {}
}

struct Narrowings<'a> {
    source: &'a Source,
    changes: Vec<Edit>,
}

impl Narrowings<'_> {
    fn range(&mut self, range: &PatRange) -> Option<()> {
        let [start, end] = [&range.start, &range.end].map(|bound| match bound.as_deref() {
            Some(Expr::Lit(written)) => ordinal(&written.lit).map(|at| Some((at, &written.lit))),
            Some(_) => None,
            None => Some(None),
        });
        let (start, end) = (start?, end?);
        // An open end counts as that of the smallest type that the other allows.
        let first = start.map_or(0, |it| it.0);
        let last = end.map_or(first | 0x7f, |it| it.0);
        let is_half_open = end.is_some() && matches!(range.limits, RangeLimits::HalfOpen(_));
        if last.checked_sub(first)? > i128::from(is_half_open) {
            for (bound, by) in [(start, 1), (end, -1)] {
                let edit =
                    |(_, written)| Some(Edit::new(self.source.range(written), moved(written, by)?));
                self.changes.extend(bound.and_then(edit));
            }
        }
        Some(())
    }
}

impl Visit<'_> for Narrowings<'_> {
    fn visit_pat(&mut self, pattern: &Pat) {
        match pattern {
            Pat::Range(range) => _ = self.range(range),
            Pat::Or(or) if or.cases.len() > 1 => {
                let ranges: Vec<_> = or.cases.iter().map(|it| self.source.range(it)).collect();
                for (at, case) in or.cases.iter().enumerate() {
                    let before = self.changes.len();
                    self.visit_pat(case);
                    // What catches the loss of a part catches that of the whole.
                    if self.changes.len() == before {
                        let span = match at {
                            0 => ranges[0].start..ranges[1].start,
                            _ => ranges[at - 1].end..ranges[at].end,
                        };
                        self.changes.push(Edit::new(span, ""));
                    }
                }
            }
            _ => visit::visit_pat(self, pattern),
        }
    }
}

/// An arm that has a guard gets this from `condition`.
pub(in crate::rewrite) fn never_matches(source: &Source, pattern: &Pat) -> Option<Site> {
    let change = Edit::new(source.range(pattern), format!("{} if false", source.of(pattern)));
    let form = form("$0 if $on == 0", &[inline(source, pattern)]);
    (!matches!(pattern, Pat::Guard(_)))
        .then(|| Site::new(Operator::MatchArm, source, pattern, form, vec![change]))
}

/// An arm gives its neighbour's constant. That is all that a `match` with no catch-all allows.
pub(in crate::rewrite) fn other_value(source: &Source, own: &Expr, other: &Expr) -> Option<Site> {
    let is_bare = shape::is_constant(own) && shape::is_constant(other) && !shape::has_literal(own);
    if !is_bare || source.of(own) == source.of(other) || shape::variant(own).is_some() {
        return None;
    }
    let form =
        form("(match $on { 0 => $0, _ => $1 })", &[inline(source, own), Fragment::copy(other)?]);
    let change = Edit::new(source.range(own), source.of(other));
    Some(Site::new(Operator::MatchArm, source, own, form, vec![change]))
}

/// A `let` in a condition fails. The value is still computed, so that its temporaries last as long.
pub(super) fn failing_let(source: &Source, binding: &ExprLet) -> Option<Site> {
    let (pattern, value) = (&*binding.pat, &*binding.expr);
    if shape::is_place(value) {
        return None;
    }
    let pieces = [inline(source, pattern), inline(source, value)];
    let form = form("let ($0, true) = ($1, $on == 0)", &pieces);
    let edited = format!("let ({}, true) = ({}, false)", source.of(pattern), source.of(value));
    let change = Edit::new(source.range(binding), edited);
    Some(Site::new(Operator::LetCondition, source, binding, form, vec![change]))
}

/// The same for an `if let` on a place, which a tuple would move.
pub(super) fn failing_if_let(source: &Source, branch: &ExprIf) -> Option<Site> {
    let Expr::Let(binding) = &*branch.cond else { return None };
    if !shape::is_place(&binding.expr) || !shape::is_inert(&binding.expr) {
        return None;
    }
    let whole = source.range(branch);
    let (otherwise, change) = match &branch.else_branch {
        Some((_, it)) => (inline(source, it), Edit::new(whole.start..source.range(it).start, "")),
        None => (Fragment::Text("{}".into()), Edit::new(whole, "{}")),
    };
    let (value, taken) = (inline(source, &binding.expr), inline(source, &branch.then_branch));
    let pieces = [value, Fragment::copy(&binding.pat)?, taken, otherwise];
    let form = form("{ match $0 { $1 if $on == 0 => $2, _ => $3 } }", &pieces);
    Some(Site {
        range: source.range(branch),
        ..Site::new(Operator::LetCondition, source, binding, form, vec![change])
    })
}
