//! Zeroing much of a large input at once. Learning its fields first would use up the budget.

use std::ops::Range;

use super::{MANY_BLOBS, Pieces};
use crate::shrink::{Reducer, Target};

/// A blob that reads more bytes than this is large.
const LARGE: usize = 128;

impl<T: Target> Reducer<T> {
    /// All of many blobs, then halves, and so on.
    pub(in crate::shrink) fn blank_blobs(&mut self) {
        let mut size = self.best.trace.blobs.len();
        while size > 1 && self.best.trace.blobs.len() > MANY_BLOBS {
            for start in (0..self.best.trace.blobs.len()).step_by(size) {
                let mut splices = Vec::new();
                for blob in self.best.trace.blobs.iter().skip(start).take(size) {
                    if self.bytes(&blob.span).iter().any(|&byte| byte != 0) {
                        splices.push((blob.span.clone(), vec![0; blob.span.bytes.len()]));
                    }
                }
                if !splices.is_empty() {
                    self.attempt(splices);
                }
            }
            size /= 2;
        }
    }

    /// Keeps the shape of a large blob, and zeros what it holds: all of it, then halves, and so on.
    pub(super) fn blank_contents(&mut self, index: usize) {
        let Some(pieces) = self.pieces(index).filter(|pieces| pieces.front.len() > LARGE) else {
            return;
        };
        let mut blank = pieces.clone();
        self.blank_within(index, &mut blank, 0..pieces.front.len());
        let mut size = pieces.front.len();
        while size >= LARGE / 8 {
            for start in (0..pieces.front.len()).step_by(size) {
                let current = self.pieces(index).filter(|now| now.used() == pieces.used());
                let Some(mut current) = current else { return };
                let run = start..pieces.front.len().min(start + size);
                if current.front[run.clone()] != blank.front[run.clone()] {
                    current.front[run.clone()].copy_from_slice(&blank.front[run]);
                    if !self.try_clean(index, &current, |_, _| true) {
                        // Only what is dead may go, so that equal items have equal bytes.
                        self.restate(self.with_blob(index, &current.joined()));
                    }
                }
            }
            size /= 2;
        }
    }

    /// Clears the bits of `run` that do not change how much is read. That takes no printing.
    fn blank_within(&mut self, index: usize, pieces: &mut Pieces, run: Range<usize>) {
        // The lowest bit is what keeps a collection going.
        for kept in 0..=u8::from(run.len() == 1) {
            let mut changed = pieces.clone();
            changed.front[run.clone()].iter_mut().for_each(|byte| *byte &= kept);
            if changed.front == pieces.front
                || self
                    .decode_blob(index, &changed.joined())
                    .is_some_and(|new| new.1 == pieces.used())
            {
                return *pieces = changed;
            }
        }
        if run.len() > 1 && !self.is_exhausted() {
            let middle = run.start + run.len() / 2;
            self.blank_within(index, pieces, run.start..middle);
            self.blank_within(index, pieces, middle..run.end);
        }
    }
}
