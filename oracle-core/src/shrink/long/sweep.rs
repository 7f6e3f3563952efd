//! Finding, among thousands of changes to a recipe, many that can be made together.

use super::{Long, Untraced, size};
use crate::shrink::{Reducer, Splice, Target};
use crate::text::stable_hash;

/// How hard to look.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// At how many places, evenly spread, to try a run of changes of each length.
    pub places: usize,
    /// After how many refusals in a row to give up.
    pub patience: usize,
}

/// The splices for the changes that are marked, if those can be made.
pub(super) type SplicesFor<'a, R> = &'a dyn Fn(&R, &[bool]) -> Option<Vec<Splice>>;

impl<T: Untraced> Reducer<Long<T>> {
    /// Tries runs of the changes numbered in `open`, from its back: all, then halves, and so on.
    /// Gives which were made.
    pub(super) fn sweep(
        &mut self,
        mut open: Vec<usize>,
        effort: Effort,
        edit: SplicesFor<Self>,
    ) -> Vec<bool> {
        let Some(last) = open.iter().max() else { return Vec::new() };
        let (mut made, mut refusals) = (vec![false; last + 1], 0);
        // Later passes need some of the budget too.
        let reserve = self.target.bytes_left / 2;
        // With powers of two, a run that follows a success is often one that is known to be refused.
        let mut length = open.len().next_power_of_two();
        while length > 0 {
            let (before, stride) = (open.len(), length.max(open.len().div_ceil(effort.places)));
            let mut end = before;
            while end > 0 && refusals < effort.patience && self.can_spend(reserve) {
                let run = end.saturating_sub(length)..end;
                open[run.clone()].iter().for_each(|&change| made[change] = true);
                if edit(self, &made).is_some_and(|splices| self.try_in_bulk(splices)) {
                    (end, refusals) = (run.start, 0);
                    open.drain(run);
                } else {
                    open[run].iter().for_each(|&change| made[change] = false);
                    (end, refusals) = (end.saturating_sub(stride), refusals + 1);
                }
            }
            // Where some places paid, those between them may.
            if open.len() == before || stride == length {
                length /= 2;
            }
        }
        self.adopt_latest();
        made
    }

    fn can_spend(&mut self, reserve: usize) -> bool {
        self.target.was_cut_short |= self.target.bytes_left <= reserve;
        self.target.bytes_left > reserve && !self.is_exhausted()
    }

    /// Whether the best recipe fails with these splices. Its trace stays until [`Self::adopt_latest`].
    pub(super) fn try_in_bulk(&mut self, splices: Vec<Splice>) -> bool {
        let parts = self.spliced(splices);
        let hashes = parts.iter().map(|part| stable_hash(part.bytes()));
        let hash = hashes.fold(0_u64, |all, hash| all.rotate_left(7) ^ hash);
        if parts == self.best.parts || !self.can_spend(0) || !self.target.seen.insert(hash) {
            return false;
        }
        self.target.bytes_left = self.target.bytes_left.saturating_sub(size(&parts));
        self.evaluations += 1;
        let fails = self.target.inner.fails_on(&parts);
        if fails {
            self.target.improved(&parts);
            self.target.latest = Some(parts);
        }
        fails
    }

    pub(super) fn adopt_latest(&mut self) {
        if let Some(parts) = self.target.latest.take() {
            self.trace_anew(parts);
        }
    }
}

/// The marked changes, with those that touch made into one.
pub(super) fn joined(changes: &[Splice], made: &[bool]) -> Vec<Splice> {
    let mut joined: Vec<Splice> = Vec::new();
    for ((span, bytes), _) in changes.iter().zip(made).filter(|change| *change.1) {
        match joined.last_mut() {
            Some(last) if last.0.bytes.end == span.bytes.start => {
                last.0.bytes.end = span.bytes.end;
                last.1.extend_from_slice(bytes);
            }
            _ => joined.push((span.clone(), bytes.clone())),
        }
    }
    joined
}
