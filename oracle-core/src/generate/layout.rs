//! Learns where an opaque generator reads its numbers and text, by changing a byte and watching
//! the value's `Debug` text. The mix fills those places, and the reducer shrinks them.

use std::ops::Range;

use super::mix::floats::Floats;
use super::mix::ints::Ints;
use super::trace::{Scalar, Used};
use crate::order::Arrange;
use crate::text::{Kind, Token, tokens};

/// What some bytes decode to.
pub(crate) struct Reading {
    pub text: String,
    pub used: Used,
}

pub(crate) type Read<'a> = &'a mut dyn FnMut(&[u8]) -> Option<Reading>;

/// What a run of bytes does.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ByteRole {
    Scalar(Scalar),
    /// The UTF-8 of a string.
    Text,
    /// A byte that changes how many others are read: a length, a variant, a flag.
    Shape,
    /// A byte that the integer at this place in the text is computed from.
    PartOf(usize),
    /// A byte that changes the value in some other way.
    Unknown,
}

pub(crate) type Layout = Vec<(Range<usize>, ByteRole)>;

/// The roles of the first `limit` bytes. Bytes that change nothing have none.
pub(crate) fn learn(bytes: &[u8], limit: usize, read: Read) -> Layout {
    let Some(base) = read(bytes) else { return Layout::new() };
    let mut probe = Prober { bytes: bytes.to_vec(), tokens: tokens(&base.text), base: &base, read };
    let mut layout = Layout::new();
    let mut at = 0;
    while at < base.used.front.min(limit) {
        let (width, role) = probe.role_at(at);
        layout.extend(role.map(|role| (at..at + width, role)));
        at += width;
    }
    layout
}

/// Narrows a [`Scalar::Offset`] at `place` to the range that the generator really has.
pub(crate) fn measure_span(
    bytes: &[u8],
    place: Range<usize>,
    ints: Ints,
    read: Read,
) -> Option<Ints> {
    let mut bytes = bytes.to_vec();
    bytes[place.clone()].fill(0);
    let base = read(&bytes)?;
    let mut probe = Prober { bytes, tokens: tokens(&base.text), base: &base, read };
    // An offset past the end wraps around, so it no longer shows as itself.
    let (mut inside, mut outside) = (0, ints.span + 1);
    while outside - inside > 1 {
        let offset = inside + (outside - inside) / 2;
        match probe.with(place.start, &offset.to_be_bytes()[16 - place.len()..]) {
            Change::Token(_, new) if int(&new) == Some(ints.low.wrapping_add(offset)) => {
                inside = offset
            }
            _ => outside = offset,
        }
    }
    Some(Ints { span: inside, ..ints })
}

enum Change<'a> {
    None,
    /// One token, and what it became.
    Token(Token<'a>, String),
    Value,
    Shape,
}

struct Prober<'a, 'r> {
    bytes: Vec<u8>,
    base: &'a Reading,
    tokens: Vec<Token<'a>>,
    read: Read<'r>,
}

fn int(text: &str) -> Option<u128> {
    Token { kind: Kind::Int, text, start: 0 }.int()
}

impl<'a> Prober<'a, '_> {
    fn with(&mut self, at: usize, replacement: &[u8]) -> Change<'a> {
        let place = at..at + replacement.len();
        let original = self.bytes[place.clone()].to_vec();
        self.bytes[place.clone()].copy_from_slice(replacement);
        let reading = (self.read)(&self.bytes);
        self.bytes[place].copy_from_slice(&original);
        match reading {
            Some(reading) if reading.used == self.base.used => self.compare(&reading.text),
            _ => Change::Shape,
        }
    }

    fn flip(&mut self, at: usize, bits: u8) -> Change<'a> {
        self.with(at, &[self.bytes[at] ^ bits])
    }

    fn compare(&self, text: &str) -> Change<'a> {
        let base = self.base.text.as_str();
        if text == base {
            return Change::None;
        }
        let same = base.bytes().zip(text.bytes()).take_while(|(a, b)| a == b).count();
        if let Some(old) = self.tokens.get(self.tokens.partition_point(|token| token.end() < same))
            && let Some(head) = text.strip_suffix(&base[old.end()..])
            && let Some(new) = head.get(old.start..)
            && tokens(new).len() == 1
        {
            return Change::Token(*old, new.to_owned());
        }
        // The entries of a map or set move when one changes, so compare without regard to order.
        let added = tokens(text);
        if added.len() != self.tokens.len() {
            return Change::Value;
        }
        let changed = |at: &usize| added[*at].text != self.tokens[*at].text;
        let start = (0..added.len()).find(changed).unwrap_or(added.len());
        let end = (start..added.len()).rfind(changed).map_or(start, |last| last + 1);
        let (mut added, mut removed) =
            (added[start..end].to_vec(), self.tokens[start..end].to_vec());
        added.arrange_by_key(|token| token.text);
        removed.arrange_by_key(|token| token.text);
        let (mut gone, mut come) = (Vec::new(), Vec::new());
        while let (Some(old), Some(new)) = (removed.last(), added.last()) {
            match old.text.cmp(new.text) {
                std::cmp::Ordering::Greater => gone.extend(removed.pop()),
                std::cmp::Ordering::Less => come.extend(added.pop()),
                std::cmp::Ordering::Equal => drop((removed.pop(), added.pop())),
            }
        }
        gone.extend(removed);
        come.extend(added);
        match (&gone[..], &come[..]) {
            ([], _) => Change::None,
            ([old], [new]) => Change::Token(*old, new.text.to_owned()),
            _ => Change::Value,
        }
    }

    fn role_at(&mut self, at: usize) -> (usize, Option<ByteRole>) {
        let change = match self.flip(at, 1) {
            // Only the high bits choose the variant of a derived enum.
            Change::None => self.flip(at, 0x80),
            // The first byte of a wide character may have no neighbour that is UTF-8.
            Change::Shape if self.bytes[at] >= 0xc0 && self.ahead(at, 2).is_some() => {
                match self.flip(at + 1, 1) {
                    Change::Token(old, new) if self.spells(at, &old) => Change::Token(old, new),
                    _ => Change::Shape,
                }
            }
            change => change,
        };
        let found = match change {
            // The low byte of a NaN shows nothing.
            Change::None => {
                return self.float_at(at, "NaN").map_or((1, None), |(w, r)| (w, Some(r)));
            }
            Change::Shape => Some((1, ByteRole::Shape)),
            Change::Value => None,
            Change::Token(old, _) => match old.kind {
                Kind::Int => old
                    .int()
                    .and_then(|old| self.int_at(at, old).or_else(|| self.offset_at(at, old)))
                    .or(Some((1, ByteRole::PartOf(old.start)))),
                Kind::Float => self.float_at(at, old.text),
                Kind::Char => self.ahead(at, 4).map(|_| (4, ByteRole::Scalar(Scalar::CodePoint))),
                Kind::Str if self.spells(at, &old) => {
                    Some((String::from_iter(old.chars()).len(), ByteRole::Text))
                }
                _ => None,
            },
        };
        let (width, role) = found.unwrap_or((1, ByteRole::Unknown));
        (width, Some(role))
    }

    fn spells(&self, at: usize, token: &Token) -> bool {
        token.kind == Kind::Str && {
            let text = String::from_iter(token.chars());
            !text.is_empty() && self.ahead(at, text.len()) == Some(text.as_bytes())
        }
    }

    fn ahead(&self, at: usize, width: usize) -> Option<&[u8]> {
        self.bytes[..self.base.used.front].get(at..at + width)
    }

    /// A little-endian integer whose top bit is where this width puts it.
    fn int_at(&mut self, at: usize, shown: u128) -> Option<(usize, ByteRole)> {
        for width in [1, 2, 4, 8, 16] {
            let mut flipped = self.ahead(at, width)?.to_vec();
            let types = [Ints::all(width, false), Ints::all(width, true)];
            if types.iter().all(|ints| ints.decode(&flipped) != shown) {
                continue;
            }
            // The next byte may carry on a small number: the widest reading that holds is right.
            flipped[width - 1] ^= 0x80;
            let Change::Token(_, new) = self.with(at, &flipped) else { continue };
            let fits = |ints: &Ints| {
                int(&new) == Some(ints.decode(&flipped))
                    && ints.decode(&self.bytes[at..at + width]) == shown
            };
            if let Some(ints) = types.into_iter().find(fits)
                && !self.continues(at, width, shown)
            {
                return Some((width, ByteRole::Scalar(Scalar::Int(ints))));
            }
        }
        None
    }

    /// Whether the byte after `width` bytes belongs to the same little-endian number.
    fn continues(&mut self, at: usize, width: usize, shown: u128) -> bool {
        if width == 16 || self.ahead(at + width, 1) != Some(&[0]) {
            return false;
        }
        let expected = shown.wrapping_add(1 << (8 * width));
        matches!(self.flip(at + width, 1), Change::Token(_, new) if int(&new) == Some(expected))
    }

    /// A big-endian offset into a range. It ends at the byte that counts in ones.
    fn offset_at(&mut self, at: usize, shown: u128) -> Option<(usize, ByteRole)> {
        for width in 1..=8 {
            self.ahead(at, width)?;
            let mut offset = vec![0; width];
            let mut show = |offset: &[u8]| match self.with(at, offset) {
                Change::None => Some(shown),
                Change::Token(old, new) if old.int() == Some(shown) => int(&new),
                _ => None,
            };
            let low = show(&offset)?;
            offset[width - 1] = 1;
            if show(&offset)? == low.wrapping_add(1) {
                // A byte that only stands before the number counts for nothing.
                offset.reverse();
                show(&offset).filter(|&new| new == low.wrapping_add(1 << (8 * (width - 1))))?;
                let ints = Ints { low, signed: true, ..Ints::all(width, false) };
                return Some((width, ByteRole::Scalar(Scalar::Offset(ints))));
            }
        }
        None
    }

    fn float_at(&mut self, at: usize, shown: &str) -> Option<(usize, ByteRole)> {
        [Floats::all(false), Floats::all(true)].into_iter().find_map(|floats| {
            let value = floats.decode(self.ahead(at, floats.width())?);
            let shown = floats.round(shown.parse().ok()?);
            if value != shown && !(value.is_nan() && shown.is_nan()) {
                return None;
            }
            let other = if value == 1.5 { 2.5 } else { 1.5 };
            let Change::Token(_, new) = self.with(at, &floats.encode(other)) else { return None };
            (new.parse() == Ok(other))
                .then_some((floats.width(), ByteRole::Scalar(Scalar::Float(floats))))
        })
    }
}

#[cfg(test)]
mod tests {
    use arbitrary::Unstructured;

    use super::*;
    use crate::generate::rng::Rng;

    fn read(bytes: &[u8]) -> Option<Reading> {
        let mut u = Unstructured::new(bytes);
        let fields: (i32, u8, u64, f64, char) = u.arbitrary().ok()?;
        let ranged = u.int_in_range(-5..=70_000).ok()?;
        let used = Used { front: bytes.len() - u.len(), back: 0 };
        Some(Reading { text: format!("{fields:?} {ranged}"), used })
    }

    #[test]
    fn fields_are_found_in_zeros_and_in_noise() {
        let range = Ints { low: -5_i128 as u128, signed: true, ..Ints::all(3, false) };
        let expected = [
            (0..4, Scalar::Int(Ints::all(4, true))),
            (4..5, Scalar::Int(Ints::all(1, false))),
            (5..13, Scalar::Int(Ints::all(8, false))),
            (13..21, Scalar::Float(Floats::all(false))),
            (21..25, Scalar::CodePoint),
            (25..28, Scalar::Offset(range)),
        ]
        .map(|(bytes, scalar)| (bytes, ByteRole::Scalar(scalar)));
        for seed in 0..20 {
            let mut rng = Rng::new(seed, 0);
            let bytes: Vec<u8> =
                (0..40).map(|_| if seed == 0 { 0 } else { rng.next() as u8 }).collect();
            assert_eq!(learn(&bytes, 40, &mut read), expected, "seed {seed}");
            let measured = measure_span(&bytes, 25..28, range, &mut read);
            assert_eq!(measured.map(|ints| ints.span), Some(70_005));
        }
    }
}
