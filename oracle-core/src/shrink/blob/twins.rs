//! Making one edit in several blobs, for a failure that needs values to be equal or nearly so.

use super::{MANY_BLOBS, Pieces};
use crate::shrink::{Reducer, Splice, Target};
use crate::vecs::CollectVec;

impl<T: Target> Reducer<T> {
    /// The other blobs of the same shape.
    pub(super) fn twins(&self, index: usize) -> Vec<usize> {
        let blobs = &self.best.trace.blobs;
        let is_twin = |other: &usize| *other != index && blobs[*other].used == blobs[index].used;
        (0..blobs.len()).filter(is_twin).collect_vec()
    }

    pub(in crate::shrink) fn edit_twins(&mut self) {
        if (2..=MANY_BLOBS).contains(&self.best.trace.blobs.len()) {
            self.is_mirroring = true;
            self.cut_blobs();
            self.edit_blob_text();
            self.reshape_blobs();
            self.is_mirroring = false;
        }
    }

    /// Gives each twin the `new` bytes of a blob, but for its own where the edit changed nothing.
    pub(super) fn mirrored(&self, index: usize, new: &Pieces) -> Vec<Splice> {
        let Some(Pieces { front: old, .. }) = self.pieces(index) else { return Vec::new() };
        let shorter = old.len().min(new.front.len());
        let head = (0..shorter).take_while(|&at| old[at] == new.front[at]).count();
        let is_kept = |back: &usize| old[old.len() - back] == new.front[new.front.len() - back];
        let tail = (1..=shorter - head).take_while(is_kept).count();
        let mut splices = Vec::new();
        for twin in self.twins(index) {
            let Some(Pieces { front: own, .. }) = self.pieces(twin) else { break };
            let mut copy = new.clone();
            copy.front[..head].copy_from_slice(&own[..head]);
            copy.front[new.front.len() - tail..].copy_from_slice(&own[own.len() - tail..]);
            splices.extend(self.replacing(twin, &copy.joined()));
        }
        splices
    }
}
