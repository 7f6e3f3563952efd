//! Passes that change two values at once, for failures that tie them together.

use super::number_line::gallop;
use super::numbers::FEW_FIELDS;
use super::{Reducer, Target};
use crate::generate::trace::Scalar;

impl<T: Target> Reducer<T> {
    pub(super) fn move_pairs(&mut self) {
        let mut kinds: [Vec<usize>; 3] = Default::default();
        for index in 0..self.field_count() {
            match self.field(index).map(|field| &field.scalar) {
                Some(Scalar::Choice) => kinds[0].push(index),
                Some(Scalar::Char(_) | Scalar::CodePoint) => kinds[1].push(index),
                _ => kinds[2].push(index),
            }
        }
        for fields in kinds {
            // In a long input, only near neighbours are paired.
            let reach = if fields.len() <= FEW_FIELDS { FEW_FIELDS } else { 3 };
            for (at, &a) in fields.iter().enumerate() {
                for &b in fields[at + 1..].iter().take(reach) {
                    self.swap(a, b);
                    self.shift(a, b);
                }
            }
        }
    }

    /// Puts the simpler of two values first.
    fn swap(&mut self, a: usize, b: usize) {
        let (Some(a), Some(b)) = (self.field(a), self.field(b)) else { return };
        if a.scalar == b.scalar && self.bytes(&a.span) != self.bytes(&b.span) {
            let splices = [(a, b), (b, a)]
                .map(|(to, from)| (to.span.clone(), self.bytes(&from.span).to_vec()));
            self.attempt(splices.into());
        }
    }

    /// Moves `a` towards zero, and `b` so as to keep their difference, or else their sum.
    fn shift(&mut self, a: usize, b: usize) {
        let is_choice =
            |field| self.field(field).is_some_and(|field| field.scalar == Scalar::Choice);
        if is_choice(a) || is_choice(b) {
            return;
        }
        for keeps_sum in [false, true] {
            let (Some(first), Some(second)) = (self.point(a), self.point(b)) else { return };
            if first.is_char != second.is_char {
                return;
            }
            let mut works = |step: u128| {
                let value = first.at_distance(first.distance() - step);
                let change = value.wrapping_sub(first.value);
                let other = if keeps_sum {
                    second.value.wrapping_sub(change)
                } else {
                    second.value.wrapping_add(change)
                };
                second.wrapped(other).any(|other| {
                    let splices = self.setting(a, value).zip(self.setting(b, other));
                    splices.is_some_and(|(a, b)| self.attempt(vec![a, b]))
                })
            };
            // The whole way, or as far as takes `b` to an end of its range.
            let room = [
                second.range.high().wrapping_sub(second.value),
                second.value.wrapping_sub(second.range.low),
            ];
            let mut leaps = [first.distance()]
                .into_iter()
                .chain(room)
                .filter(|leap| (1..=first.distance()).contains(leap));
            if !leaps.any(&mut works) {
                gallop(first.distance(), works);
            }
        }
    }
}
