//! Passes over single values, and reading and writing them whatever their encoding.

use super::together::CLOSE;
use super::{Reducer, Splice, Target};
use crate::generate::mix::chars::{self, Class};
use crate::generate::mix::ints::Ints;
use crate::generate::trace::{Field, Scalar};
use crate::order::Arrange;
use crate::vecs::CollectVec;

/// A field's value as a point on a line, with the range that it may move in. A character is its
/// rank, so moving towards zero simplifies any of them.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub value: u128,
    pub range: Ints,
    pub is_char: bool,
}

impl Point {
    pub fn distance(&self) -> u128 {
        self.range.magnitude(self.value).abs_diff(self.range.magnitude(self.range.simplest()))
    }

    /// What arithmetic that wraps makes of `value` in this field. An editable value does not
    /// say which type an integer has, so the narrowest that holds it now is tried too.
    pub fn wrapped(&self, value: u128) -> impl Iterator<Item = u128> + use<> {
        let widths = [1, 2, 4, 8].into_iter().filter(|_| self.range == Ints::all(16, true));
        let mut types = widths.flat_map(|width| [Ints::all(width, true), Ints::all(width, false)]);
        let narrowest = types.find(|ints| ints.contains(self.value));
        let overflowed = narrowest.filter(|ints| !ints.contains(value));
        [self.range].into_iter().chain(overflowed).map(move |ints| ints.wrap(value))
    }

    /// The value at `distance` from the simplest, on this value's side of it.
    pub fn at_distance(&self, distance: u128) -> u128 {
        let simplest = self.range.simplest();
        if self.range.is_negative(self.value) {
            simplest.wrapping_sub(distance)
        } else {
            simplest.wrapping_add(distance)
        }
    }
}

const MANY_FIELDS: usize = 256;

const RANKS: Ints = Ints { low: 0, span: char::MAX as u128, width: 4, signed: false };

impl<T: Target> Reducer<T> {
    pub(super) fn field_count(&self) -> usize {
        self.best.trace.fields.len() + self.learned.len()
    }

    pub(super) fn field(&self, index: usize) -> Option<&Field> {
        let traced = &self.best.trace.fields;
        traced.get(index).or_else(|| self.learned.get(index - traced.len()))
    }

    /// `None` for a float, and for a field that is no longer there.
    pub(super) fn point(&self, index: usize) -> Option<Point> {
        let field = self.field(index)?;
        let bytes = Some(self.bytes(&field.span)).filter(|bytes| !bytes.is_empty())?;
        let int = |value, range| Some(Point { value, range, is_char: false });
        let char = |c| Some(Point { value: chars::rank(c).into(), range: RANKS, is_char: true });
        match &field.scalar {
            Scalar::Int(range) => int(range.decode(bytes), *range),
            Scalar::Offset(range) => {
                let offset = bytes.iter().fold(0, |offset, &byte| offset << 8 | u128::from(byte));
                int(range.low.wrapping_add(offset % (range.span + 1)), *range)
            }
            Scalar::Choice => int(bytes[0].into(), Ints::all(1, false)),
            Scalar::Char(_) => char(chars::decode(bytes).0),
            Scalar::CodePoint => char(
                char::from_u32(Ints::all(4, false).decode(bytes) as u32 % 0x11_0000)
                    .unwrap_or(char::MAX),
            ),
            Scalar::Float(_) => None,
        }
    }

    /// The splice that gives a field this value, if it is in range. For a character, the next in its class.
    pub(super) fn setting(&self, index: usize, value: u128) -> Option<Splice> {
        let Field { span, scalar } = self.field(index)?;
        let rank = u32::try_from(value).ok();
        let bytes = match scalar {
            Scalar::Int(range) if range.contains(value) => {
                value.to_le_bytes()[..range.width].to_vec()
            }
            Scalar::Offset(range) if range.contains(value) => {
                value.wrapping_sub(range.low).to_be_bytes()[16 - range.width..].to_vec()
            }
            Scalar::Choice => vec![u8::try_from(value).ok()?],
            Scalar::Char(class) => class.first_from(rank?)?.to_string().into_bytes(),
            Scalar::CodePoint => u32::from(Class::Any.first_from(rank?)?).to_le_bytes().to_vec(),
            _ => return None,
        };
        Some((span.clone(), bytes))
    }

    /// Tries a value in the first of some fields. The others move as far, and its opposites stay so.
    pub(super) fn try_value(&mut self, fields: &[usize], value: u128) -> bool {
        self.was_no_change = false;
        let Some(first) = self.point(fields[0]) else { return false };
        let change = value.wrapping_sub(first.value);
        let follow = |&field: &usize| {
            let own = self.point(field)?;
            let size = first.range.magnitude(first.value);
            let is_opposite = own.range.is_negative(own.value)
                != first.range.is_negative(first.value)
                && size > CLOSE
                && size.abs_diff(own.range.magnitude(own.value)) <= CLOSE;
            let change = if is_opposite { change.wrapping_neg() } else { change };
            self.setting(field, own.value.wrapping_add(change))
        };
        let splices: Option<Vec<_>> = fields.iter().map(follow).collect();
        splices.is_some_and(|splices| self.attempt(splices))
    }

    pub(super) fn is_int(&self, index: usize) -> bool {
        let field = self.field(index);
        field.is_some_and(|field| matches!(field.scalar, Scalar::Int(_) | Scalar::Offset(_)))
    }

    pub(super) fn zeroing(&self, index: usize) -> Option<Splice> {
        match self.field(index)? {
            Field { span, scalar: Scalar::Float(floats) } => {
                Some((span.clone(), floats.encode(floats.simplest())))
            }
            Field { scalar: Scalar::Choice, .. } => None,
            _ => self.setting(index, self.point(index)?.range.simplest()),
        }
    }

    /// Most values in a large input do not matter, and can go to zero together.
    pub(super) fn zero_fields(&mut self) {
        self.zero_runs(2);
    }

    /// In a very large input that comes first, since equal items are far cheaper to delete.
    pub(super) fn blank_fields(&mut self) {
        if self.best.trace.fields.len() > MANY_FIELDS {
            self.learned.clear();
            self.zero_runs(MANY_FIELDS / 4);
        }
    }

    fn zero_runs(&mut self, longer_than: usize) {
        let mut size = self.field_count();
        while size > longer_than {
            for start in (0..self.field_count()).step_by(size) {
                let splices = (start..start + size).filter_map(|field| self.zeroing(field));
                let changes =
                    splices.filter(|(span, bytes)| self.bytes(span) != bytes).collect_vec();
                if changes.len() > 1 {
                    self.attempt(changes);
                }
            }
            size /= 2;
        }
    }

    /// A failure that needs two values to be equal survives only if both move.
    pub(super) fn lower_equal_fields(&mut self) {
        let key = |field: &Field| match &field.scalar {
            Scalar::Float(_) => Some((0, Ints::all(8, false).decode(self.bytes(&field.span)))),
            _ => None,
        };
        let mut fields: Vec<_> = (0..self.field_count())
            .filter_map(|index| {
                let field = self.field(index).filter(|field| field.scalar != Scalar::Choice)?;
                let point =
                    self.point(index).map(|point| (1 + u8::from(point.is_char), point.value));
                Some((point.or_else(|| key(field))?, index))
            })
            .collect_vec();
        fields.arrange();
        for group in fields.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1) {
            self.lower(&group.iter().map(|field| field.1).collect_vec());
        }
    }

    /// Each way in turn, since in a sorted list a value is held up by its neighbour on one side.
    pub(super) fn lower_fields(&mut self) {
        let mut done = 0;
        while done < self.field_count() && !self.is_exhausted() {
            done += 1;
            self.lower(&[if self.goes_backwards { self.field_count() - done } else { done - 1 }]);
        }
        self.goes_backwards = !self.goes_backwards;
    }
}
