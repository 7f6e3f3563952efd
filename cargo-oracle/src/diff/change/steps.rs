//! What has to be reached for a token to count as exercised.
//!
//! The rewriter gives probes to a function's statements, branches and conditions. It can give none
//! to a `const fn` or to the inside of a macro, so there the line table says which edges to watch.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use oracle_driver::wire::EDGE;

use super::source::{Definition, Kind};
use super::tokens::{Token, enclosing, group, members};
use crate::cargo::edges::Edges;
use crate::rewrite::catalog::{Catalog, Step, StepKind};
use crate::system::digest::digest;

/// A shorter statement may well be written anew, and mean something else.
const SHORTEST_MOVED: usize = 6;

/// It is met once any of `watched` is reached, and so never if there is none.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Goal {
    pub watched: Vec<u64>,
    pub kind: StepKind,
    /// Its code gives an `Err` or a `None`, or decides whether to.
    pub rejects: bool,
}

type Place = (usize, usize);

pub struct Steps<'a> {
    steps: HashMap<&'a Path, Vec<&'a Step>>,
    /// In order.
    spots: HashMap<&'a Path, Vec<(Place, u64)>>,
}

fn within<'t>(tokens: &'t [Token], span: &Range<usize>) -> &'t [Token] {
    let [start, end] = [span.start, span.end].map(|at| tokens.partition_point(|it| it.offset < at));
    &tokens[start..end]
}

fn rejects(tokens: &[Token]) -> bool {
    tokens.iter().any(|it| matches!(&*it.text, "Err" | "None" | "?") || it.text.contains("Error"))
}

/// The variables that a `let` statement binds.
fn bound_names(statement: &[Token]) -> impl Iterator<Item = &str> {
    let texts = statement.iter().map(|it| &*it.text);
    let pattern = texts.take_while(|it| !matches!(*it, "=" | ":"));
    let is_let = statement.first().is_some_and(|it| it.text == "let");
    pattern.skip(1).filter(move |it| is_let && it.starts_with(char::is_lowercase) && *it != "mut")
}

/// The comparisons that use what a `let` statement binds, directly or through later ones.
fn ties_after<'s>(statement: &Step, steps: &[&'s Step], tokens: &[Token]) -> Vec<&'s Step> {
    let mut names = Vec::from_iter(bound_names(within(tokens, &statement.span)));
    let mut ties = Vec::new();
    for &step in steps.iter().filter(|it| it.span.start >= statement.span.end) {
        let own = within(tokens, &step.span);
        if own.iter().any(|it| names.contains(&&*it.text)) {
            names.extend(bound_names(own));
            ties.extend(Some(step).filter(|it| it.kind == StepKind::Tie));
        }
    }
    ties
}

impl<'a> Steps<'a> {
    pub fn new(catalog: &'a Catalog, edges: Option<&'a Edges>) -> Self {
        let (mut steps, mut spots) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        catalog.steps.iter().for_each(|step| steps.entry(&*step.path).or_default().push(step));
        for edges in edges.into_iter() {
            for (edge, spot) in edges
                .own
                .iter()
                .zip(0..)
                .flat_map(|(it, at)| it.spots.iter().map(move |spot| (at, spot)))
            {
                spots
                    .entry(&*edges.files[spot.file].path)
                    .or_default()
                    .push(((spot.line, spot.column), EDGE | edge));
            }
        }
        spots.values_mut().for_each(|spots| spots.sort_unstable());
        Self { steps, spots }
    }

    /// Each comes before those inside it.
    fn of(&self, definition: &Definition) -> &[&'a Step] {
        let steps = self.steps.get(&*definition.file).filter(|_| definition.kind == Kind::Function);
        let (steps, tokens) = (steps.map_or(&[][..], Vec::as_slice), &definition.tokens);
        let [first, last] = [0, tokens.len() - 1].map(|at| tokens[at].offset);
        &steps[steps.partition_point(|it| it.span.start < first)
            ..steps.partition_point(|it| it.span.start <= last)]
    }

    /// The statements that are long enough to be known again elsewhere, each with a digest.
    pub fn statements(&self, definition: &Definition) -> Vec<(Range<usize>, u64)> {
        let code = self.of(definition).iter().filter(|step| step.kind == StepKind::Code);
        let texts = code.map(|step| (step.span.clone(), within(&definition.tokens, &step.span)));
        let long = texts.filter(|(_, tokens)| tokens.len() >= SHORTEST_MOVED);
        let mut all: Vec<_> =
            long.map(|(span, tokens)| (span, digest(tokens.iter().map(|it| &it.text)))).collect();
        all.dedup();
        all
    }

    fn edges(&self, file: &Path, tokens: &[Token]) -> Vec<u64> {
        let (Some(spots), [first, ..], [.., last]) = (self.spots.get(file), tokens, tokens) else {
            return Vec::new();
        };
        let spots = &spots[spots.partition_point(|it| it.0 < first.place)..];
        let mut edges: Vec<_> =
            spots.iter().take_while(|it| it.0 <= last.place).map(|it| it.1).collect();
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    /// Any of these is reached when it runs at all.
    pub fn entry(&self, definition: &Definition) -> Vec<u64> {
        match self.of(definition).first() {
            Some(step) => vec![step.probe],
            None => self.edges(&definition.file, &definition.tokens),
        }
    }

    /// The probes of its conditions' outcomes, each with a digest of the condition.
    pub fn outcomes(&self, definition: &Definition) -> (Vec<u64>, Vec<u64>) {
        let outcomes = self.of(definition).iter().filter(|step| step.kind == StepKind::Outcome);
        outcomes
            .map(|step| {
                (
                    step.probe,
                    digest(within(&definition.tokens, &step.span).iter().map(|it| &it.text)),
                )
            })
            .unzip()
    }

    /// Where its comparisons are on their bounds, which is where differences hide.
    pub fn ties(&self, definition: &Definition) -> impl Iterator<Item = u64> {
        self.of(definition).iter().filter(|it| it.kind == StepKind::Tie).map(|it| it.probe)
    }

    /// For the token at `at`, which is one of the `changed`. If it is in a statement that has only
    /// moved, that is `moved`.
    pub fn goals(
        &self,
        definition: &Definition,
        at: usize,
        changed: &[usize],
        moved: Option<&Range<usize>>,
    ) -> Vec<Goal> {
        let (steps, tokens) = (self.of(definition), &definition.tokens);
        let Some(whole) = steps.first() else { return self.unprobed(definition, at) };
        let offset = tokens[at].offset.max(whole.span.start);
        let span = moved.cloned().unwrap_or(offset..offset + 1);
        let around =
            steps.iter().filter(|it| it.span.start <= span.start && span.end <= it.span.end);
        let (code, outcomes): (Vec<&&Step>, Vec<_>) =
            around.partition(|it| it.kind == StepKind::Code);
        let innermost = code.last().copied().unwrap_or(whole);
        let rejects = rejects(within(tokens, &innermost.span));
        let goal = |step: &Step| Goal { watched: vec![step.probe], kind: step.kind, rejects };
        // A condition around a closure or a block is not changed by what is inside that.
        let outcomes = outcomes
            .into_iter()
            .filter(|it| it.span.start >= innermost.span.start && moved.is_none());
        // A bound that has moved by one shows only at a tie.
        let is_bound = tokens[at]
            .text
            .starts_with(|c: char| c.is_ascii_digit() || c.is_uppercase() || "<>".contains(c));
        let is_small_edit = |span: &Range<usize>| {
            changed.iter().filter(|&&at| span.contains(&tokens[at].offset)).count() <= 2
        };
        let moves_a_bound = |step: &Step| is_bound && is_small_edit(&step.span);
        let outcomes = outcomes.filter(|it| it.kind != StepKind::Tie || moves_a_bound(it));
        let statements = code.iter().filter(|it| moves_a_bound(it) && moved.is_none());
        let later_ties = statements.flat_map(|it| ties_after(it, steps, tokens));
        // `cfg!(..)` goes one way in any build.
        let is_fixed = |step: &Step| {
            within(tokens, &step.span)
                .iter()
                .find(|it| it.is_name())
                .is_some_and(|it| it.text == "cfg")
                && !within(tokens, &step.span)
                    .iter()
                    .any(|it| matches!(&*it.text, "." | "&&" | "||"))
        };
        let mut goals: Vec<_> =
            outcomes.filter(|it| !is_fixed(it)).chain([innermost]).map(|it| goal(it)).collect();
        goals.extend(later_ties.map(goal));
        // The rewriter does not see a block that is the argument of a macro.
        let block =
            enclosing(tokens, at, "{").filter(|it| tokens[it.start].offset > innermost.span.start);
        let is_in_macro = |block: &Range<usize>| {
            let starts_call = |open: usize| {
                tokens[open - 1].text == "!"
                    && tokens[open].opens()
                    && group(tokens, open).end >= block.end
            };
            (1..=block.start)
                .rev()
                .take_while(|&open| tokens[open].offset > innermost.span.start)
                .any(starts_call)
        };
        let edges =
            block.filter(is_in_macro).map(|block| self.edges(&definition.file, &tokens[block]));
        goals.extend(edges.filter(|it| !it.is_empty()).map(|watched| Goal {
            watched,
            kind: StepKind::Code,
            rejects,
        }));
        goals
    }

    /// The statement or arm that the token is in, and each block of that.
    fn unprobed(&self, definition: &Definition, mut at: usize) -> Vec<Goal> {
        let tokens = &definition.tokens;
        loop {
            let Some(block) = enclosing(tokens, at, "{") else {
                return vec![Goal {
                    watched: self.entry(definition),
                    kind: StepKind::Code,
                    rejects: false,
                }];
            };
            let all = members(tokens, block.start + 1..block.end - 1);
            let member = all.into_iter().find(|it| it.end > at).unwrap_or(block.clone());
            let (mut parts, mut next) = (vec![member.clone()], member.start);
            while next < member.end {
                let part = group(tokens, next);
                next = part.end;
                match &*tokens[part.start].text {
                    "=>" => parts = std::iter::once(next..member.end).collect(),
                    "{" => parts.push(part),
                    _ => {}
                }
            }
            let rejects = rejects(&tokens[member]);
            let edges = parts.into_iter().map(|part| self.edges(&definition.file, &tokens[part]));
            let goals: Vec<_> = edges
                .filter(|it| !it.is_empty())
                .map(|watched| Goal { watched, kind: StepKind::Code, rejects })
                .collect();
            if !goals.is_empty() {
                return goals;
            }
            // It has no row in the line table. That of the code around it will do, unless it is a
            // branch, or a rule of a macro that nothing used.
            let watched = self.edges(&definition.file, &tokens[block.clone()]);
            let mut before = tokens[..block.start]
                .iter()
                .rev()
                .take_while(|it| !matches!(&*it.text, ";" | "{" | "}"));
            let is_literal =
                tokens.get(block.start + 2).is_some_and(|it| matches!(&*it.text, ":" | ","));
            if !watched.is_empty()
                || !(is_literal || before.any(|it| it.text == "fn" || it.text == "unsafe"))
            {
                return vec![Goal { watched, kind: StepKind::Code, rejects }];
            }
            at = block.start;
        }
    }
}
