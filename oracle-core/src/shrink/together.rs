//! Moving several related numbers at once, so that they keep their distances.

use super::numbers::FEW_FIELDS;
use super::{Reducer, Target};
use crate::generate::trace::Scalar;
use crate::order::Arrange;
use crate::vecs::CollectVec;

/// Integers this close are taken to be related, unless they are as close to zero.
pub(super) const CLOSE: u128 = 16;

impl<T: Target> Reducer<T> {
    /// The magnitude and index of each integer that could be simpler, from the smallest up.
    fn ints_by_magnitude(&self) -> Vec<(u128, usize)> {
        let mut ints = Vec::new();
        for index in 0..self.field_count() {
            if self.is_int(index)
                && let Some(point) = self.point(index).filter(|point| point.distance() > 0)
            {
                ints.push((point.range.magnitude(point.value), index));
            }
        }
        ints.arrange();
        ints
    }

    fn lower_as_one(&mut self, group: &[(u128, usize)]) {
        self.lower(&group.iter().map(|int| int.1).collect_vec());
    }

    /// One at a time, numbers that must stay close would not move, or would crawl.
    pub(super) fn lower_close_ints(&mut self) {
        for group in self.ints_by_magnitude().chunk_by(|a, b| b.0 - a.0 <= CLOSE) {
            if group[0].0 > CLOSE && group[0].0 != group[group.len() - 1].0 {
                self.lower_as_one(group);
            }
        }
    }

    /// All the integers, led by the first, even if that takes later ones away from zero.
    pub(super) fn lower_all_ints(&mut self) {
        let ints = (0..self.field_count()).filter(|&at| self.is_int(at)).collect_vec();
        if ints.len() > 2 {
            self.lower(&ints);
        }
    }

    /// Each integer, with all that are larger. Two alone are a pair, and have been tried.
    pub(super) fn lower_larger_ints(&mut self) {
        let ints = self.ints_by_magnitude();
        for first in 0..ints.len().saturating_sub(2).min(FEW_FIELDS) {
            if ints[first].0 > 2 {
                self.lower_as_one(&ints[first..]);
            }
        }
    }

    /// Each float leads all the others, and then each other alone.
    pub(super) fn lower_floats_together(&mut self) {
        let is_movable = |index: &usize| match self.field(*index).map(|field| &field.scalar) {
            Some(Scalar::Float(floats)) => self.float(*index, *floats).is_normal(),
            _ => false,
        };
        let floats = (0..self.field_count()).filter(is_movable).collect_vec();
        if floats.len() > FEW_FIELDS / 3 {
            return self.lower(&floats);
        }
        for at in 0..floats.len() {
            let mut all = floats.clone();
            all.swap(0, at);
            if all.len() > 2 {
                self.lower(&all);
            }
            for &other in &all[1..] {
                self.lower(&[all[0], other]);
            }
        }
    }
}
