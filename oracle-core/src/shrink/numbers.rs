//! Moving one number, or several related ones, towards zero.

use super::number_line::midpoint;
use super::{Reducer, Target};
use crate::generate::mix::chars::rank;
use crate::generate::trace::{Field, Scalar};
use crate::order::Arrange;

/// With more fields than this, the dearer searches cost more than they are likely to gain.
pub(super) const FEW_FIELDS: usize = 24;

impl<T: Target> Reducer<T> {
    /// Simplifies the first of `fields`, and the others follow it.
    pub(super) fn lower(&mut self, fields: &[usize]) {
        if let Some(&Field { scalar: Scalar::Float(floats), .. }) = self.field(fields[0]) {
            return self.lower_float(fields, floats);
        }
        let Some(point) = self.point(fields[0]) else { return };
        if point.is_char {
            // One of each kind, since a failure often needs only "a capital" or "not ASCII".
            let kinds = ['a', 'b', 'c', 'A', '0', ' ', '\u{80}'].map(|c| u128::from(rank(c)));
            if kinds.into_iter().any(|kind| kind < point.value && self.try_value(fields, kind)) {
                return;
            }
        }
        let distance = point.distance();
        let simplest = point.range.simplest();
        let nearest = [0, 1, u128::MAX, 2].map(|step| simplest.wrapping_add(step));
        if distance == 0 || nearest.into_iter().any(|value| self.try_value(fields, value)) {
            return;
        }
        if point.range.is_negative(point.value)
            && self.try_value(fields, point.value.wrapping_neg())
        {
            return self.lower(fields);
        }
        // A generator that rounds gives one value for several, and the search must cross those.
        self.descend(distance, |reducer, distance| {
            reducer.try_value(fields, point.at_distance(distance)) || reducer.was_no_change
        });
        // 2 comes before -3, and -2 before 3.
        if let Some(point) =
            self.point(fields[0]).filter(|point| point.range.signed && point.distance() > 1)
        {
            self.try_value(fields, point.at_distance(point.distance() - 1).wrapping_neg());
        }
    }

    /// Searches below `from` for the least number that works, if a first step shows that there is any.
    pub(super) fn descend(&mut self, from: u128, mut works: impl FnMut(&mut Self, u128) -> bool) {
        let steps = [from / 2, from.saturating_sub(1), from.saturating_sub(2)];
        let Some(mut good) = steps.into_iter().find(|&step| step < from && works(self, step))
        else {
            return;
        };
        let mut bad = 0;
        while good - bad > 1 {
            let middle = midpoint(bad, good);
            if works(self, middle) { good = middle } else { bad = middle }
        }
    }

    /// A search by halves misses a failure that comes and goes, such as one at multiples of seven.
    pub(super) fn try_landmarks(&mut self) {
        if self.field_count() > FEW_FIELDS {
            return;
        }
        for field in 0..self.field_count() {
            let Some(point) = self.point(field) else { continue };
            let distance = point.distance();
            let mut nearer: Vec<u128> = (0..if point.is_char { 128 } else { 17 }).collect();
            if point.is_char {
                nearer.extend([
                    0xa0, 0xaa, 0xb2, 0xb5, 0xc0, 0xdf, 0xe0, 0x100, 0x300, 0x800, 0x1_0000,
                ]);
            } else {
                let twos = (5..128).map(|power| 1_u128 << power);
                let powers = twos
                    .chain((2..39).map(|power| 10_u128.pow(power)))
                    .filter(|&power| power <= distance);
                nearer.extend(powers.flat_map(|power| [power - 1, power, power + 1]));
                // The same value with a bit cleared, or with its leading digits dropped.
                nearer.extend((0..128).map(|bit| distance & !(1 << bit)));
                nearer.extend((1..39).map(|digits| distance % 10_u128.pow(digits)));
                nearer.extend(
                    (3..=16).chain([24, 60, 100, 1000]).map(|step| distance.saturating_sub(step)),
                );
            }
            nearer.retain(|&nearer| nearer < distance);
            nearer.arrange();
            nearer.dedup();
            let Some(found) = nearer
                .into_iter()
                .find(|&nearer| self.try_value(&[field], point.at_distance(nearer)))
            else {
                continue;
            };
            // If it recurs at this period, go down by as many periods as will do.
            let period = distance - found;
            self.descend(found / period + 1, |reducer, periods| {
                periods > 0
                    && reducer.try_value(
                        &[field],
                        point.at_distance(found % period + (periods - 1) * period),
                    )
            });
        }
    }
}
