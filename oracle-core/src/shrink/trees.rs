//! Passes over things with branches: proptest's value trees, editable values, and choices.

use super::rank::Rank;
use super::{Reducer, Target};
use crate::input::Part;
use crate::input::strategy::{COMPLICATE, SIMPLIFY};
use crate::input::trace::{Scalar, Span};

impl<T: Target> Reducer<T> {
    /// A strategy shrinks by its own tree: simplify while it fails, and step back when it does not.
    pub(super) fn walk_strategies(&mut self) {
        let arguments: Vec<_> = self.best.trace.walks.iter().map(|walk| walk.argument).collect();
        for argument in arguments {
            let mut steps = self.best.parts[argument].bytes().to_vec();
            let mut step = SIMPLIFY;
            loop {
                steps.push(step);
                let mut parts = self.best.parts.clone();
                parts[argument] = Part::Bytes(steps.clone());
                // No input means that a later argument has no value for this one.
                let failed = match self.decode(parts) {
                    None if self.is_exhausted() || steps.ends_with(&[COMPLICATE; 256]) => break,
                    None => false,
                    Some(candidate)
                        if candidate
                            .trace
                            .walks
                            .iter()
                            .any(|walk| walk.argument == argument && walk.ended) =>
                    {
                        break;
                    }
                    Some(candidate) => {
                        let text = self.latest_text();
                        let rank = Rank::of(&text, &candidate);
                        text == self.text || self.run(candidate, text, rank)
                    }
                };
                step = if failed { SIMPLIFY } else { COMPLICATE };
            }
        }
    }

    /// Replaces a node by one of its descendants.
    pub(super) fn hoist_nodes(&mut self) {
        let mut index = 0;
        while let Some(node) = self.best.trace.nodes.get(index).cloned() {
            let below =
                self.best.trace.nodes[index + 1..].iter().take_while(|other| node.contains(other));
            let descendants: Vec<Span> = below.take(64).cloned().collect();
            let hoisted = descendants
                .iter()
                .any(|inner| self.attempt(vec![(node.clone(), self.bytes(inner).to_vec())]));
            index += usize::from(!hoisted);
        }
    }

    /// Another branch reads what follows it differently, so that is zeroed, or dropped, as well.
    pub(super) fn rechoose(&mut self) {
        for index in 0..self.best.trace.fields.len() {
            let Some(choice) =
                self.field(index).filter(|field| field.scalar == Scalar::Choice).cloned()
            else {
                continue;
            };
            let current = self.bytes(&choice.span).first().copied().unwrap_or(0);
            let end = self.best.parts[choice.span.argument].bytes().len();
            let later = self.best.trace.fields[index..]
                .iter()
                .take(6)
                .filter(|field| field.span.argument == choice.span.argument);
            let ends: Vec<usize> = later.map(|field| field.span.bytes.end).chain([end]).collect();
            let shapes = (0..8).filter(|&shape| shape != current);
            let mut edits = shapes.flat_map(|shape| ends.iter().map(move |&end| (shape, end)));
            edits.any(|(shape, end)| {
                self.attempt(vec![(choice.span.at(choice.span.bytes.start..end), vec![shape])])
            });
        }
    }
}
