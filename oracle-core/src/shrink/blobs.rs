//! Passes over the bytes of an opaque generator.
//!
//! Its items can't be seen, but they can be felt: when exactly one is cut out, the generator reads
//! that many bytes fewer, and stays in step with what follows. Only such clean cuts are run.

use std::ops::Range;

use super::{Candidate, Reducer, Target};
use crate::input::Part;
use crate::input::chars::Class;
use crate::input::ints::Ints;
use crate::input::layout::{self, Layout, Reading, Role};
use crate::input::trace::{Blob, COUNT_WIDTH, Field, Scalar, Used};
use crate::text::tokens;

/// Unread zeros between the front and the back, so that reading too much shows.
const GAP: usize = 32;
/// How many bytes of a blob are probed, and how many fields one cut may take.
const PROBED: usize = 600;
const LONGEST_CUT: usize = 24;

/// A blob taken apart. `front` and `back` are what the generator read.
#[derive(Clone)]
struct Pieces {
    front: Vec<u8>,
    /// The first unread byte may be what ended a string, so it is kept.
    gap: Vec<u8>,
    back: Vec<u8>,
}

impl Pieces {
    /// The total stays as it is, since the width of a string's length depends on it. A generator
    /// that reads all it is given has no gap, and gets fewer bytes.
    fn cut(&self, front: impl Fn(usize) -> bool, back: Range<usize>) -> Pieces {
        let mut cut = self.clone();
        cut.front = self
            .front
            .iter()
            .enumerate()
            .filter(|(at, _)| !front(*at))
            .map(|(_, &byte)| byte)
            .collect();
        cut.back.drain(back);
        if !self.gap.is_empty() {
            cut.gap.resize(self.gap.len() + self.used_len() - cut.used_len(), 0);
        }
        cut
    }

    fn used_len(&self) -> usize {
        self.front.len() + self.back.len()
    }

    fn used(&self) -> Used {
        Used { front: self.front.len(), back: self.back.len() }
    }

    fn joined(&self) -> Vec<u8> {
        [&self.front[..], &self.gap, &self.back].concat()
    }
}

/// Whether `new` is `old` with some tokens taken out.
fn is_part_of(old: &str, new: &str) -> bool {
    let mut old = tokens(old).into_iter();
    tokens(new).iter().all(|token| old.any(|known| known.text == token.text))
}

impl<T: Target> Reducer<T> {
    fn pieces(&self, index: usize) -> Option<Pieces> {
        let Blob { span, used } =
            self.best.trace.blobs.get(index).filter(|_| !self.is_exhausted())?;
        let (front, rest) = self.bytes(span).split_at(used.front);
        let (gap, back) = rest.split_at(rest.len() - used.back);
        Some(Pieces { front: front.to_vec(), gap: gap.to_vec(), back: back.to_vec() })
    }

    fn with_blob(&self, index: usize, bytes: &[u8]) -> Vec<Part> {
        let Some(Blob { span, .. }) = self.best.trace.blobs.get(index) else {
            return self.best.parts.clone();
        };
        let counted = span.at(span.bytes.start - COUNT_WIDTH..span.bytes.end);
        self.spliced(vec![(counted, [&(bytes.len() as u32).to_le_bytes()[..], bytes].concat())])
    }

    fn decode_blob(&mut self, index: usize, bytes: &[u8]) -> Option<(Candidate, Used)> {
        let candidate = self.decode(self.with_blob(index, bytes))?;
        let used = candidate.trace.blobs.get(index)?.used;
        Some((candidate, used))
    }

    fn try_blob(&mut self, index: usize, pieces: &Pieces) -> bool {
        self.decode_blob(index, &pieces.joined())
            .is_some_and(|(candidate, _)| self.consider(candidate, |_, _| true))
    }

    /// Runs `pieces` only if the generator reads exactly their front and back.
    fn try_clean(
        &mut self,
        index: usize,
        pieces: &Pieces,
        plausible: fn(&str, &str) -> bool,
    ) -> bool {
        let clean =
            self.decode_blob(index, &pieces.joined()).filter(|(_, used)| *used == pieces.used());
        clean.is_some_and(|(candidate, _)| self.consider(candidate, plausible))
    }

    fn each_blob(&mut self, mut pass: impl FnMut(&mut Self, usize)) {
        let mut index = 0;
        while index < self.best.trace.blobs.len() {
            pass(self, index);
            index += 1;
        }
    }

    /// Gives a blob a short gap of zeros, if that leaves its value as it is.
    fn tidy(&mut self, index: usize) {
        let Some(pieces) = self.pieces(index) else { return };
        let zeros = |length| vec![0; length];
        let first_kept =
            [&pieces.gap[..pieces.gap.len().min(1)], &zeros(pieces.gap.len().saturating_sub(1))]
                .concat();
        for gap in [zeros(GAP), zeros(pieces.gap.len()), first_kept] {
            if gap == pieces.gap
                || self.restate(self.with_blob(index, &Pieces { gap, ..pieces.clone() }.joined()))
            {
                return;
            }
        }
    }

    fn layout(&mut self, index: usize) -> Layout {
        let Some(pieces) = self.pieces(index) else { return Layout::new() };
        let argument = self.best.trace.blobs[index].span.argument;
        let mut read = |bytes: &[u8]| {
            let (_, used) = self.decode_blob(index, bytes)?;
            let text = self.target.texts().swap_remove(argument);
            self.bytes_decoded += text.len();
            Some(Reading { text, used })
        };
        let bytes = pieces.joined();
        let mut layout = layout::learn(&bytes, PROBED, &mut read);
        for (place, role) in &mut layout {
            if let Role::Scalar(Scalar::Offset(range)) = role {
                *range = layout::measure_span(&bytes, place.clone(), *range, &mut read)
                    .unwrap_or(*range);
            }
        }
        layout
    }

    /// Finds the fields inside every blob, so that the passes over single values reach them.
    pub(super) fn learn_blobs(&mut self) {
        self.learned.clear();
        self.each_blob(|reducer, index| {
            let span = reducer.best.trace.blobs[index].span.clone();
            for (place, role) in reducer.layout(index) {
                let place = span.at(span.bytes.start + place.start..span.bytes.start + place.end);
                match role {
                    Role::Scalar(scalar) => reducer.learned.push(Field { span: place, scalar }),
                    Role::Unknown => reducer
                        .learned
                        .push(Field { span: place, scalar: Scalar::Int(Ints::all(1, false)) }),
                    // A character may only become one of the same width here.
                    Role::Text => {
                        let text = String::from_utf8_lossy(reducer.bytes(&place)).into_owned();
                        reducer.learned.extend(text.char_indices().map(|(at, c)| {
                            let start = place.bytes.start + at;
                            let (low, high) = [
                                ('\0', '\x7f'),
                                ('\u{80}', '\u{7ff}'),
                                ('\u{800}', '\u{ffff}'),
                                ('\u{10000}', char::MAX),
                            ][c.len_utf8() - 1];
                            Field {
                                span: place.at(start..start + c.len_utf8()),
                                scalar: Scalar::Char(Class::Range(low, high)),
                            }
                        }));
                    }
                    Role::Shape => {}
                }
            }
        });
    }

    /// Where a cut may start or end: not inside a field, nor after bytes that do nothing alone.
    fn fences(&mut self, index: usize) -> Vec<usize> {
        let mut fences = vec![0];
        fences.extend(self.layout(index).iter().map(|(place, _)| place.end));
        fences.extend(self.pieces(index).map(|pieces| pieces.front.len()));
        fences.dedup();
        fences
    }

    /// Cuts off the end, then the start, then runs of fields in the middle.
    pub(super) fn cut_blobs(&mut self) {
        self.each_blob(|reducer, index| {
            reducer.tidy(index);
            let mut keep = 0;
            while let Some(pieces) =
                reducer.pieces(index).filter(|pieces| keep < pieces.front.len())
            {
                if reducer.try_blob(index, &pieces.cut(|at| at >= keep, 0..0)) {
                    break;
                }
                keep += 1.max(keep).min((pieces.front.len() - keep).div_ceil(2));
            }
            reducer.tidy(index);
            while reducer.cut_runs(index) {
                reducer.tidy(index);
            }
        });
    }

    /// One sweep from the back, so that a cut does not move the fences still to be tried.
    fn cut_runs(&mut self, index: usize) -> bool {
        let before = self.improvements;
        let mut fences = self.fences(index);
        for first in (0..fences.len()).rev() {
            let Some(pieces) = self.pieces(index) else { break };
            let start = fences[first];
            let ends = fences[first + 1..]
                .iter()
                .take(LONGEST_CUT)
                .filter(|&&end| end <= pieces.front.len());
            let cut = ends.copied().collect::<Vec<_>>().into_iter().rev().find(|&end| {
                // An item that holds strings has their lengths at the back.
                let lengths = (1..=4).flat_map(|width| {
                    (width..=pieces.back.len().min(16)).map(move |end| end - width..end)
                });
                let mut backs = std::iter::once(0..0).chain(lengths);
                backs.any(|back| {
                    self.try_clean(
                        index,
                        &pieces.cut(|at| (start..end).contains(&at), back),
                        is_part_of,
                    )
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

    /// Changes a length, a variant or a flag, and takes out the bytes that are then left over.
    pub(super) fn reshape_blobs(&mut self) {
        self.each_blob(|reducer, index| {
            let layout = reducer.layout(index);
            let Some(pieces) = reducer.pieces(index) else { return };
            let is_choice = |role: &Role| matches!(role, Role::Shape | Role::Unknown);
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
            let Some((candidate, used)) = self.decode_blob(index, &changed.joined()) else {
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
                strides.filter(|&stride| stride > width).collect()
            };
            strides.dedup();
            for stride in strides {
                for start in from..=length.saturating_sub((rows - 1) * stride + width) {
                    let is_cut = |at: usize| {
                        at >= start && (at - start) % stride < width && (at - start) / stride < rows
                    };
                    if self.try_clean(index, &pieces.cut(is_cut, 0..0), |_, _| true) {
                        return true;
                    }
                }
            }
        }
        false
    }

    /// Replaces a node by its first child, which takes two cuts: the node's tag, and its other children.
    pub(super) fn hoist_in_blobs(&mut self) {
        self.each_blob(|reducer, index| {
            let fences = reducer.fences(index);
            let Some(pieces) = reducer.pieces(index).filter(|_| fences.len() <= 64) else { return };
            let fences = &fences;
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
