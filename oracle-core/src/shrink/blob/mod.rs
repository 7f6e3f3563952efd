//! Passes over the bytes of an opaque generator.
//!
//! Its items can't be seen, but they can be felt: when exactly one is cut out, the generator reads
//! that many bytes fewer, and stays in step with what follows. Only such clean cuts are run.

mod cuts;
mod learn;
mod reshape;
mod text;

use std::ops::Range;

use super::{Candidate, Reducer, Target};
use crate::input::Part;
use crate::input::layout::{self, Layout, Reading, Role};
use crate::input::trace::{Blob, COUNT_WIDTH, Scalar, Used};

/// Unread zeros between the front and the back, so that reading too much shows.
const GAP: usize = 32;
/// How many bytes of a blob are probed.
const PROBED: usize = 600;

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
        self.tidy_lengths(index);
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
}
