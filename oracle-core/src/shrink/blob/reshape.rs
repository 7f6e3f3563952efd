//! Changing the bytes that decide how much of a blob is read.

use super::Pieces;
use crate::generate::layout::ByteRole;
use crate::shrink::{Reducer, Target};
use crate::vecs::CollectVec;

impl<T: Target> Reducer<T> {
    /// Changes a length, a variant or a flag, and takes out the bytes that are then left over.
    pub(in crate::shrink) fn reshape_blobs(&mut self) {
        self.each_blob(|reducer, index| {
            let layout = reducer.layout(index);
            let Some(pieces) = reducer.pieces(index) else { return };
            let is_choice = |role: &ByteRole| {
                matches!(role, ByteRole::Shape | ByteRole::Unknown | ByteRole::PartOf(_))
            };
            let front =
                layout.iter().filter(|(_, role)| is_choice(role)).map(|(place, _)| place.start);
            let mut places = front.chain((0..pieces.back.len()).map(|at| pieces.front.len() + at));
            places.any(|place| reducer.reshape(index, &pieces, place));
        });
    }

    /// `place` counts through the front and then the back.
    fn reshape(&mut self, index: usize, pieces: &Pieces, place: usize) -> bool {
        let mut changed = pieces.clone();
        let in_front = place < pieces.front.len();
        let old =
            if in_front { pieces.front[place] } else { pieces.back[place - pieces.front.len()] };
        // Small counts, nearby counts, and the top byte of each of up to sixteen variants.
        let nearby = (1..=4).map(|step| old.saturating_sub(step)).chain([old / 2]);
        let mut tried = Vec::new();
        for byte in (0..=8).chain(nearby).chain((8..=u8::MAX).step_by(16)) {
            *if in_front {
                &mut changed.front[place]
            } else {
                &mut changed.back[place - pieces.front.len()]
            } = byte;
            let Some((candidate, used)) = self.decode_edit(index, &changed) else {
                continue;
            };
            let text = self.latest_text();
            if text == self.text || tried.contains(&text) {
                continue;
            }
            tried.push(text);
            if self.consider(candidate, |_, _| true) {
                return true;
            }
            let after = if in_front { place + 1 } else { 0 };
            let zeroed = |length: usize| {
                let mut zeroed = changed.clone();
                zeroed.front.iter_mut().skip(after).take(length).for_each(|byte| *byte = 0);
                zeroed
            };
            let surplus = pieces.front.len().saturating_sub(used.front);
            if (in_front
                && [16, usize::MAX].into_iter().any(|length| self.try_blob(index, &zeroed(length))))
                || (surplus > 0 && self.drop_surplus(index, &changed, after, surplus))
            {
                return true;
            }
        }
        false
    }

    /// Takes `surplus` bytes out from `from` on: in one run, or evenly spread, as a column is.
    fn drop_surplus(&mut self, index: usize, pieces: &Pieces, from: usize, surplus: usize) -> bool {
        let length = pieces.front.len();
        let rows = (1..=surplus.min(64)).filter(|rows| surplus.is_multiple_of(*rows));
        for rows in rows {
            let width = surplus / rows;
            // The rows end where the blob does, after a short header.
            let strides = (0..4).map(|header| (length - from).saturating_sub(header) / rows);
            let mut strides: Vec<_> = if rows == 1 {
                vec![length]
            } else {
                strides.filter(|&stride| stride > width).collect_vec()
            };
            strides.dedup();
            for stride in strides {
                for start in from..=length.saturating_sub((rows - 1) * stride + width) {
                    let is_cut = |at: usize| {
                        at >= start && (at - start) % stride < width && (at - start) / stride < rows
                    };
                    let cut = pieces.cut(is_cut, 0..0);
                    // What is left may be indices, of which those past the cut are now too high.
                    let mut renumbered = cut.clone();
                    let item = start - from;
                    for byte in &mut renumbered.front[from..] {
                        *byte -= u8::from(surplus == 1 && usize::from(*byte) > item);
                    }
                    if self.try_clean(index, &cut, |_, _| true)
                        || (renumbered.front != cut.front
                            && self.try_clean(index, &renumbered, |_, _| true))
                    {
                        return true;
                    }
                }
            }
        }
        false
    }
}
