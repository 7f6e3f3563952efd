//! Passes over things with branches: proptest's value trees, editable values, and choices.

use super::rank::Rank;
use super::{Reducer, Target};
use crate::generate::Part;
use crate::generate::tape::strategy::{COMPLICATE, SIMPLIFY};
use crate::generate::trace::{COUNT_WIDTH, Scalar, Span};
use crate::value::BY_POSITION;
use crate::vecs::CollectVec;

const MAX_VARIANTS: u8 = 32;

impl<T: Target> Reducer<T> {
    /// A strategy shrinks by its own tree: simplify while it fails, and step back when it does not.
    pub(super) fn walk_strategies(&mut self) {
        // Most calls of a sequence will go, so their arguments are not worth a walk.
        if self.best.trace.walks.iter().any(|walk| walk.is_counted) {
            self.delete_items();
        }
        for index in 0..self.best.trace.walks.len() {
            let Some(walk) = self.best.trace.walks.get(index).cloned() else { break };
            let Span { argument, bytes: range } = walk.steps;
            let whole = self.best.parts[argument].bytes().to_vec();
            let mut steps = whole[range.clone()].to_vec();
            let mut step = SIMPLIFY;
            while range.start + steps.len() < self.longest_walks[argument] {
                steps.push(step);
                let mut bytes = [&whole[..range.start], &steps, &whole[range.end..]].concat();
                if walk.is_counted {
                    let count = (steps.len() as u32).to_le_bytes();
                    bytes[range.start - COUNT_WIDTH..range.start].copy_from_slice(&count);
                }
                let mut parts = self.best.parts.clone();
                parts[argument] = Part::Bytes(bytes);
                // No input means that a later argument has no value for this one.
                let failed = match self.decode(parts) {
                    None if self.is_exhausted() || steps.ends_with(&[COMPLICATE; 256]) => break,
                    None => false,
                    Some(candidate)
                        if candidate.trace.walks.get(index).is_none_or(|walk| walk.ended) =>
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
            let descendants: Vec<Span> = below.take(64).cloned().collect_vec();
            let hoisted = descendants
                .iter()
                .any(|inner| self.attempt(vec![(node.clone(), self.bytes(inner).to_vec())]));
            index += usize::from(!hoisted);
        }
    }

    /// Tries the earlier variants of each enum in an editable value, as it is and with zeros inside.
    pub(super) fn switch_variants(&mut self) {
        let mut index = 0;
        while let Some((tag, node)) = self.best.trace.tags.get(index).cloned() {
            let is_inside = |field: &usize| {
                let field = self.field(*field);
                field.is_some_and(|field| {
                    node.contains(&field.span) && !matches!(field.scalar, Scalar::Char(_))
                })
            };
            let inside = (0..self.field_count()).filter(is_inside);
            let zeros = inside.filter_map(|field| self.zeroing(field)).collect_vec();
            for position in 0..MAX_VARIANTS {
                let renamed =
                    (tag.clone(), [&2_u32.to_le_bytes()[..], &[BY_POSITION, position]].concat());
                let Some(candidate) = self.decode(self.spliced(vec![renamed.clone()])) else {
                    continue;
                };
                let text = self.latest_text();
                // The variant that it has already, or text that is no variant at all.
                if text == self.text
                    || text.contains("\\0")
                    || self.consider(candidate, |_, _| true)
                    || self.attempt([&[renamed], &zeros[..]].concat())
                {
                    break;
                }
            }
            index += 1;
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
            let ends: Vec<usize> =
                later.map(|field| field.span.bytes.end).chain([end]).collect_vec();
            let shapes = (0..8).filter(|&shape| shape != current);
            let mut edits = shapes.flat_map(|shape| ends.iter().map(move |&end| (shape, end)));
            edits.any(|(shape, end)| {
                self.attempt(vec![(choice.span.at(choice.span.bytes.start..end), vec![shape])])
            });
        }
    }
}
