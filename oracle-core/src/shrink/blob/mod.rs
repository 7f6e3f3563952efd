//! Passes over the bytes of an opaque generator.
//!
//! Its items can't be seen, but they can be felt: when exactly one is cut out, the generator reads
//! that many bytes fewer, and stays in step with what follows. Only such clean cuts are run.

mod blank;
mod cuts;
mod learn;
mod reshape;
mod text;
mod twins;

use std::ops::Range;

use super::{Candidate, Reducer, Splice, Target};
use crate::generate::Part;
use crate::generate::layout::{self, ByteRole, Layout, Reading};
use crate::generate::trace::{Blob, COUNT_WIDTH, Scalar, Used};
use crate::generate::trim::{padded, trimmed};
use crate::vecs::CollectVec;

/// With more blobs than this, an input is large.
const MANY_BLOBS: usize = 16;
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
            .collect_vec();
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
        let Blob { span, used, .. } =
            self.best.trace.blobs.get(index).filter(|_| !self.is_exhausted())?;
        let (front, rest) = self.bytes(span).split_at(used.front);
        let (gap, back) = rest.split_at(rest.len() - used.back);
        Some(Pieces { front: front.to_vec(), gap: gap.to_vec(), back: back.to_vec() })
    }

    fn replacing(&self, index: usize, bytes: &[u8]) -> Option<Splice> {
        let Blob { span, .. } = self.best.trace.blobs.get(index)?;
        let counted = span.at(span.bytes.start - COUNT_WIDTH..span.bytes.end);
        Some((counted, [&(bytes.len() as u32).to_le_bytes()[..], bytes].concat()))
    }

    fn with_blob(&self, index: usize, bytes: &[u8]) -> Vec<Part> {
        self.spliced(Vec::from_iter(self.replacing(index, bytes)))
    }

    fn decode_edit(&mut self, index: usize, pieces: &Pieces) -> Option<(Candidate, Used)> {
        let mut splices = if self.is_mirroring { self.mirrored(index, pieces) } else { Vec::new() };
        splices.extend(self.replacing(index, &pieces.joined()));
        let candidate = self.decode(self.spliced(splices))?;
        let used = candidate.trace.blobs.get(index)?.used;
        Some((candidate, used))
    }

    fn read_blob(&mut self, index: usize, bytes: &[u8]) -> Option<Reading> {
        let (candidate, used) = self.decode_blob(index, bytes)?;
        let text = self.target.texts().swap_remove(candidate.trace.blobs[index].span.argument);
        self.bytes_decoded += text.len();
        Some(Reading { text, used })
    }

    fn decode_blob(&mut self, index: usize, bytes: &[u8]) -> Option<(Candidate, Used)> {
        let candidate = self.decode(self.with_blob(index, bytes))?;
        let used = candidate.trace.blobs.get(index)?.used;
        Some((candidate, used))
    }

    fn try_blob(&mut self, index: usize, pieces: &Pieces) -> bool {
        self.decode_edit(index, pieces)
            .is_some_and(|(candidate, _)| self.consider(candidate, |_, _| true))
    }

    /// Runs `pieces` only if the generator reads exactly their front and back.
    fn try_clean(
        &mut self,
        index: usize,
        pieces: &Pieces,
        plausible: fn(&str, &str) -> bool,
    ) -> bool {
        let clean = self.decode_edit(index, pieces).filter(|(_, used)| *used == pieces.used());
        clean.is_some_and(|(candidate, _)| self.consider(candidate, plausible))
    }

    /// Of many blobs, one that is like the last and follows no success is taken to fare the same.
    fn each_blob(&mut self, mut pass: impl FnMut(&mut Self, usize)) {
        let (mut index, mut before) = (0, None);
        while let Some(blob) = self.best.trace.blobs.get(index) {
            let blobs = &self.best.trace.blobs;
            let is_futile = if self.is_mirroring {
                self.twins(index).first().is_none_or(|&twin| twin < index)
            } else {
                blobs.len() > MANY_BLOBS
                    && before == Some(self.improvements)
                    && self.bytes(&blobs[index - 1].span) == self.bytes(&blob.span)
            };
            before = Some(self.improvements);
            if !is_futile {
                pass(self, index);
            }
            index += 1;
        }
    }

    /// Gives a blob a short gap of zeros, if that leaves its value as it is.
    fn tidy(&mut self, index: usize) {
        self.refit(index);
        self.tidy_lengths(index);
        self.refit(index);
    }

    fn refit(&mut self, index: usize) {
        let Some(pieces) = self.pieces(index) else { return };
        let fit = if pieces.gap.is_empty() { padded } else { trimmed };
        if let Some(bytes) = fit(&pieces.joined(), &mut |bytes| self.read_blob(index, bytes)) {
            self.restate(self.with_blob(index, &bytes));
        }
    }

    fn layout(&mut self, index: usize) -> Layout {
        let Some(pieces) = self.pieces(index) else { return Layout::new() };
        let argument = self.best.trace.blobs[index].span.argument;
        let bytes = pieces.joined();
        let is_known = |known: &&(_, _, _)| known.0 == argument && known.1 == bytes;
        if let Some((_, _, layout)) = self.layouts.iter().find(is_known) {
            return Layout::clone(layout);
        }
        let mut read = |bytes: &[u8]| self.read_blob(index, bytes);
        let mut layout = layout::learn(&bytes, PROBED, &mut read);
        for (place, role) in &mut layout {
            if let ByteRole::Scalar(Scalar::Offset(range)) = role {
                *range = layout::measure_span(&bytes, place.clone(), *range, &mut read)
                    .unwrap_or(*range);
            }
        }
        self.layouts.push((argument, bytes, layout.clone()));
        layout
    }
}
