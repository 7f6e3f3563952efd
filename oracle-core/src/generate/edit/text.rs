//! Edits that know text: its tokens, its runs of digits and its white space.

use std::ops::Range;

use super::Editor;
use crate::vecs::CollectVec;

/// Libraries disagree on which of these are white space, and on which end a line.
const SPACES: [&str; 18] = [
    " ", " ", "\t", "\n", "\r", "\r\n", "\u{b}", "\u{c}", "\u{1c}", "\u{1f}", "\0", "\u{85}",
    "\u{a0}", "\u{2003}", "\u{2028}", "\u{200b}", "\u{3000}", "\u{feff}",
];

/// Those that parsers of numbers take come up most.
const MARKS: &[u8] = b"+++---..__%%::,/\\!\"#$&'()*;<=>?@[]^`{|}~";

/// Letters and digits that only look like ASCII, or become it when their case is changed.
const LOOKALIKES: [&str; 8] = ["\u{212a}", "ſ", "İ", "ß", "é", "٣", "²", "１"];

/// The ends of clocks, calendars, angles and the like.
const LIMITS: [u128; 14] = [9, 12, 13, 23, 24, 29, 31, 59, 60, 99, 365, 999, 1970, 9999];

#[derive(Clone, Copy, PartialEq)]
enum ByteKind {
    Digit,
    Letter,
    Other,
}

fn class(byte: u8) -> ByteKind {
    match byte {
        b'0'..=b'9' => ByteKind::Digit,
        b'a'..=b'z' | b'A'..=b'Z' | 0x80.. => ByteKind::Letter,
        _ => ByteKind::Other,
    }
}

impl Editor {
    /// `other` is a text of another argument or of another input.
    pub(super) fn edit_text(&mut self, text: &mut Vec<u8>, is_utf8: bool, other: &[u8]) {
        let run = self.run(text);
        let (place, new) = match self.mix.rng.below(if is_utf8 { 20 } else { 24 }) {
            0 => return self.edit_fields(text),
            1..4 => return self.edit_number(text),
            4..7 => (self.gap(text), self.token()),
            7 | 8 => (run, self.token()),
            9 | 10 => (self.character(text), self.token()),
            11 => {
                let place = self.character(text);
                let near = |byte: &u8| [byte ^ 0x20, byte.wrapping_add(1), byte.wrapping_sub(1)];
                let new = text[place.clone()].first().map(|byte| self.mix.rng.pick(&near(byte)));
                (place, new.filter(|byte| byte.is_ascii() || !is_utf8).into_iter().collect_vec())
            }
            12 => (self.gap(text), self.mix.rng.pick(&SPACES).into()),
            13 => (self.character(text), Vec::new()),
            14 => (self.stretch(text), Vec::new()),
            15 => {
                // A long run may take a model for ever, which only the climb allows for.
                let (stretch, times) = (self.stretch(text), self.mix.rng.pick(&[2, 2, 2, 3, 5]));
                (stretch.clone(), text[stretch].repeat(times))
            }
            16 => (self.gap(text), other[self.stretch(other)].into()),
            17 => (self.stretch(text), other[self.stretch(other)].into()),
            18 => (run.start..text.len(), other[self.run(other).start..].into()),
            19 => (self.gap(text), [self.token(), self.token()].concat()),
            20 | 21 => {
                let at = self.mix.rng.below(text.len());
                let (old, random) = (text.get(at).copied().unwrap_or(0), self.mix.rng.next() as u8);
                let new = [0, 1, 0x7f, 0x80, 0xff, random, random, old ^ 1 << (random % 8)];
                (at..text.len().min(at + 1), vec![self.mix.rng.pick(&new)])
            }
            _ => {
                // A field of a binary format, which often holds a length.
                let (at, width) =
                    (self.mix.rng.below(text.len()), self.mix.rng.pick(&[1, 2, 4, 8]));
                let rest = text.len().saturating_sub(at + width) as u128;
                let int = if self.mix.rng.one_in(3) { rest } else { self.int() };
                let mut bytes = int.to_le_bytes()[..width].to_vec();
                if self.mix.rng.one_in(2) {
                    bytes.reverse();
                }
                (at..text.len().min(at + self.mix.rng.pick(&[0, width, width])), bytes)
            }
        };
        text.splice(place, new);
    }

    /// A text that owes nothing to an earlier one.
    pub(super) fn new_text(&mut self) -> Vec<u8> {
        let count = self.mix.rng.pick(&[2, 2, 2, 3, 3, 4, 6]);
        let piece = |at| match self.mix.rng.below(if at == 0 { 8 } else { 3 }) {
            0 => self.number(0),
            _ => self.token(),
        };
        (0..count).map(piece).collect_vec().concat()
    }

    /// Keeps the form of a text, and changes many of its numbers and signs at once.
    pub(super) fn edit_fields(&mut self, text: &mut [u8]) {
        let rng = &mut self.mix.rng;
        for run in text.chunk_by_mut(|a, b| a.is_ascii_digit() && b.is_ascii_digit()) {
            match (run[0], rng.below(8)) {
                (b'+', ..3) => run[0] = b'-',
                (b'-', 0) => run[0] = b'+',
                (b'0'..=b'9', ..2) => run.fill(b'0'),
                (b'0'..=b'9', 2..4) => run[run.len() - 1] = rng.pick(b"0112345789"),
                _ => {}
            }
        }
    }

    /// Gives a run of digits another value, most often in the same width.
    fn edit_number(&mut self, text: &mut Vec<u8>) {
        let is_start =
            |at: &usize| text[*at].is_ascii_digit() && (*at == 0 || !text[at - 1].is_ascii_digit());
        let starts = (0..text.len()).filter(is_start).collect_vec();
        let run = match starts[..] {
            [] => self.gap(text),
            _ => run_at(text, self.mix.rng.pick(&starts)),
        };
        let old = str::from_utf8(&text[run.clone()]).ok().and_then(|it| it.parse::<u128>().ok());
        let width = run.len();
        let padded = |number: u128| format!("{number:0width$}").into_bytes();
        let new = match (self.mix.rng.below(10), old) {
            (0, Some(old)) => padded(old.saturating_add(1)),
            (1, Some(old)) => padded(old.saturating_sub(1)),
            (2 | 3, _) => padded(0),
            (4, _) => (0..width).map(|_| self.mix.rng.pick(b"0123456789")).collect_vec(),
            (5, _) => {
                [self.mix.rng.pick(&[&b"0"[..], b"00", b"+", b"-"]), &text[run.clone()]].concat()
            }
            _ => self.number(width),
        };
        text.splice(run, new);
    }

    fn number(&mut self, width: usize) -> Vec<u8> {
        let (step, rng) = (self.mix.rng.pick(&[0, 0, 1, -1]), &mut self.mix.rng);
        let number = match rng.below(6) {
            0 | 1 => rng.below(10) as u128,
            2 => rng.pick(&LIMITS).wrapping_add_signed(step),
            3 => (1_u128 << rng.pick(&[7, 8, 15, 16, 31, 32, 53, 63, 64, 127]))
                .wrapping_add_signed(step),
            4 => 10_u128.pow(rng.below(39) as u32).wrapping_add_signed(step),
            _ => self.constant().wrapping_add_signed(step),
        };
        format!("{number:0width$}").into_bytes()
    }

    fn token(&mut self) -> Vec<u8> {
        let (tokens, rng) = (&self.literals.tokens, &mut self.mix.rng);
        match rng.below(16) {
            ..8 if !tokens.is_empty() => self.turns.tokens.next(tokens).clone(),
            ..12 => vec![rng.pick(MARKS)],
            12 | 13 => vec![rng.pick(b"0119aefxzAEFTZ")],
            14 => rng.pick(&SPACES).into(),
            _ => rng.pick(&LOOKALIKES).into(),
        }
    }

    /// A number, a word, or one mark.
    fn run(&mut self, text: &[u8]) -> Range<usize> {
        if text.is_empty() { 0..0 } else { run_at(text, self.mix.rng.below(text.len())) }
    }

    /// A few runs.
    pub(super) fn stretch(&mut self, text: &[u8]) -> Range<usize> {
        let mut stretch = self.run(text);
        while stretch.end < text.len() && !self.mix.rng.one_in(3) {
            stretch.end = run_at(text, stretch.end).end;
        }
        stretch
    }

    fn character(&mut self, text: &[u8]) -> Range<usize> {
        let is_inside = |at: usize| text.get(at).is_some_and(|byte| byte & 0xc0 == 0x80);
        let at = self.mix.rng.below(text.len());
        let start = (0..=at).rev().find(|&at| !is_inside(at)).unwrap_or(0);
        start..(at + 1..text.len()).find(|&at| !is_inside(at)).unwrap_or(text.len())
    }

    /// A place to insert at: an end, the edge of a run, or anywhere.
    fn gap(&mut self, text: &[u8]) -> Range<usize> {
        let at = match self.mix.rng.below(6) {
            0 => 0,
            1 | 2 => text.len(),
            3 => self.character(text).start,
            _ => self.run(text).start,
        };
        at..at
    }
}

fn run_at(text: &[u8], at: usize) -> Range<usize> {
    let own = class(text[at]);
    let (mut start, mut end) = (at, at + 1);
    while own != ByteKind::Other && start > 0 && class(text[start - 1]) == own {
        start -= 1;
    }
    while own != ByteKind::Other && end < text.len() && class(text[end]) == own {
        end += 1;
    }
    start..end
}
