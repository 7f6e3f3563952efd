//! Cutting runs of fields out of a blob.

use std::collections::HashSet;
use std::ops::Range;

use super::Pieces;
use crate::shrink::{Reducer, Target};
use crate::text::{stable_hash, tokens};
use crate::vecs::{CollectVec, PushAll};

/// How many fields one cut may take.
const LONGEST_CUT: usize = 24;

/// Whether `new` is `old` with some tokens taken out.
fn is_part_of(old: &str, new: &str) -> bool {
    let mut old = tokens(old).into_iter();
    tokens(new).iter().all(|token| old.any(|known| known.text == token.text))
}

/// What may go from the back with a cut: an item that holds strings has their lengths there.
fn back_cuts(pieces: &Pieces) -> impl Iterator<Item = Range<usize>> + use<> {
    let reach = pieces.back.len().min(16);
    let lengths = (1..=4).flat_map(move |width| (width..=reach).map(move |end| end - width..end));
    std::iter::once(0..0).chain(lengths)
}

impl<T: Target> Reducer<T> {
    /// Where a cut may start or end: not inside a field, nor after bytes that do nothing alone.
    fn fences(&mut self, index: usize) -> Vec<usize> {
        let mut fences = vec![0];
        fences.push_all(self.layout(index).iter().map(|(place, _)| place.end));
        fences.extend(self.pieces(index).map(|pieces| pieces.front.len()));
        fences.dedup();
        fences
    }

    /// Cuts off the end, then the start, then runs of fields in the middle.
    pub(in crate::shrink) fn cut_blobs(&mut self) {
        self.each_blob(|reducer, index| {
            reducer.tidy(index);
            reducer.cut_end(index);
            reducer.tidy(index);
            reducer.blank_contents(index);
            while reducer.cut_runs(index) {
                reducer.tidy(index);
            }
        });
    }

    /// Doubles what is kept until that is enough, and then halves the rest.
    fn cut_end(&mut self, index: usize) {
        let mut too_few: Option<usize> = None;
        while let Some(pieces) = self.pieces(index) {
            let length = pieces.front.len();
            let keep =
                too_few.map_or(0, |few| few + few.min(length.saturating_sub(few) / 2).max(1));
            if keep >= length {
                return;
            }
            if !self.try_blob(index, &pieces.cut(|at| at >= keep, 0..0)) {
                too_few = Some(keep);
            }
        }
    }

    /// One sweep from the back, so that a cut does not move the fences still to be tried.
    fn cut_runs(&mut self, index: usize) -> bool {
        let before = self.improvements;
        let mut fences = self.fences(index);
        let mut tried = HashSet::new();
        for first in (0..fences.len()).rev() {
            let Some(pieces) = self.pieces(index) else { break };
            let start = fences[first];
            let ends = fences[first + 1..]
                .iter()
                .take(LONGEST_CUT)
                .filter(|&&end| end <= pieces.front.len());
            let cut = ends.copied().collect_vec().into_iter().rev().find(|&end| {
                back_cuts(&pieces).any(|back| {
                    // Among equal items, most cuts leave the same bytes.
                    let cut = pieces.cut(|at| (start..end).contains(&at), back);
                    tried.insert(stable_hash(&cut.joined()))
                        && self.try_clean(index, &cut, is_part_of)
                })
            });
            if let Some(end) = cut {
                fences.retain(|fence| !(start + 1..=end).contains(fence));
                fences
                    .iter_mut()
                    .filter(|fence| **fence > end)
                    .for_each(|fence| *fence -= end - start);
            }
        }
        self.improvements > before
    }

    /// Replaces the root by a descendant, or a node by its first child. That takes two cuts: the
    /// node's tag, and its other children.
    pub(in crate::shrink) fn hoist_in_blobs(&mut self) {
        self.each_blob(|reducer, index| {
            let fences = reducer.fences(index);
            let Some(pieces) = reducer.pieces(index).filter(|_| fences.len() <= 64) else { return };
            let fences = &fences;
            // The generator stops by itself where the descendant ends.
            let is_hoisted = fences[1..].iter().any(|&start| {
                back_cuts(&pieces).any(|back| {
                    let descendant = pieces.cut(|at| at < start, back).joined();
                    let decoded = reducer.decode_blob(index, &descendant);
                    decoded.is_some_and(|(candidate, _)| reducer.consider(candidate, is_part_of))
                })
            });
            if is_hoisted {
                return;
            }
            let runs = |from: usize, most: usize| {
                (from..fences.len())
                    .flat_map(move |a| (a + 1..fences.len().min(a + 1 + most)).map(move |b| (a, b)))
            };
            runs(0, 2).any(|(a, b)| {
                runs(b + 1, 8).any(|(c, d)| {
                    let is_cut = |at: usize| {
                        (fences[a]..fences[b]).contains(&at) || (fences[c]..fences[d]).contains(&at)
                    };
                    reducer.try_clean(index, &pieces.cut(is_cut, 0..0), is_part_of)
                })
            });
        });
    }
}
