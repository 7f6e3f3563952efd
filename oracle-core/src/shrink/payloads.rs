//! Shortening a payload together with the length that the input states for it.

use std::ops::Range;

use super::lists::recount;
use super::{Reducer, Splice, Target};
use crate::generate::trace::{List, Span};
use crate::text::{Kind, tokens};

/// The most bytes between a length and its payload: a separator, or the rest of a wider integer.
const SLACK: usize = 8;

/// Of an item in an opaque value, with the flag before it.
const WIDEST_ITEM: usize = 17;

/// How far from the end of an opaque value a payload is looked for.
const REACH: usize = 256;

type Spelling = fn(usize) -> Vec<u8>;

/// The ways in which bytes or text may give a length.
const SPELLINGS: [Spelling; 4] = [
    |length| vec![length as u8],
    |length| (length as u16).to_le_bytes().into(),
    |length| (length as u16).to_be_bytes().into(),
    |length| length.to_string().into(),
];

/// Each place in `bytes` that says how many follow it, with that number and its spelling.
fn stated_lengths(bytes: &[u8]) -> Vec<(Range<usize>, usize, Spelling)> {
    let mut stated = Vec::new();
    for end in 1..bytes.len().min(REACH) {
        let left = bytes.len() - end;
        for length in left.saturating_sub(SLACK).max(2)..=left {
            for spell in SPELLINGS {
                let spelled = spell(length);
                let fits = spelled.len() > 1 || length <= 0xff;
                if fits && bytes[..end].ends_with(&spelled) {
                    stated.push((end - spelled.len()..end, length, spell));
                }
            }
        }
    }
    stated
}

/// The number of items of each `[…]` in `Debug` text that is not empty.
fn list_lengths(text: &str) -> Vec<u128> {
    let (mut open, mut lengths) = (Vec::new(), Vec::new());
    for token in tokens(text) {
        match (token.kind, open.last_mut()) {
            (Kind::Open, _) => open.push(1),
            (Kind::Punct, Some(items)) if token.text == "," => *items += 1,
            (Kind::Close, _) => lengths.extend(open.pop().filter(|_| token.text == "]")),
            _ => {}
        }
    }
    lengths
}

impl<T: Target> Reducer<T> {
    /// In bytes or text that give the length of their own tail, such as `5:hello`.
    pub(super) fn shorten_tails(&mut self) {
        self.each_list(|reducer, index| {
            reducer.each_run(index, |reducer, list, run| reducer.cut_and_restate(list, &run));
        });
    }

    pub(super) fn cut_and_restate(&mut self, list: &List, run: &Range<usize>) -> bool {
        matches!(list.item_type, "u8" | "char")
            && self.restatements(list, run).into_iter().any(|(place, length)| {
                // A decimal length may lose a digit.
                let count = list.len() - run.len() + length.len() - place.bytes.len();
                let cut = (list.items(run.clone()), Vec::new());
                self.attempt(vec![recount(list, count), (place, length), cut])
            })
    }

    fn restatements(&self, list: &List, run: &Range<usize>) -> Vec<Splice> {
        let (all, gone) = (list.items(0..list.len()), list.items(run.clone()).bytes);
        let mut splices = Vec::new();
        for (place, length, spell) in stated_lengths(self.bytes(&all)) {
            let place = all.bytes.start + place.start..all.bytes.start + place.end;
            if place.end <= gone.start && gone.len() <= length {
                splices.push((all.at(place), spell(length - gone.len())));
            }
        }
        splices
    }

    /// In an opaque value with a list, whose length some integer gives.
    pub(super) fn shorten_counted_lists(&mut self) {
        let lengths = list_lengths(&self.text);
        for field in 0..self.field_count() {
            let stated = self.point(field).filter(|_| self.is_int(field)).map(|point| point.value);
            let Some(length) = stated.filter(|length| *length > 1 && lengths.contains(length))
            else {
                continue;
            };
            let mut blobs = 0..self.best.trace.blobs.len();
            let counts = [length / 2, 1];
            if blobs.any(|blob| counts.iter().any(|&it| self.cut_items(blob, field, length, it))) {
                return;
            }
        }
    }

    /// The items can't be seen, so each place and width is tried until the generator stays in step.
    fn cut_items(&mut self, index: usize, field: usize, length: u128, count: u128) -> bool {
        let Some(restated) = self.setting(field, length - count) else { return false };
        let blob = self.best.trace.blobs[index].clone();
        let (first, front) = (blob.span.bytes.start, blob.used.front);
        let at =
            |bytes: Range<usize>| -> Span { blob.span.at(first + bytes.start..first + bytes.end) };
        for width in 1..=WIDEST_ITEM.min(front / length as usize) {
            let size = width * count as usize;
            for end in (size..=front).rev().take(REACH) {
                let cut = (at(end - size..end), Vec::new());
                // The total stays as it is, since the width of a string's length depends on it.
                let padding = (at(front..front), vec![0; size]);
                let candidate = self.decode(self.spliced(vec![restated.clone(), cut, padding]));
                let in_step = candidate.filter(|candidate| {
                    candidate.trace.blobs.get(index).is_some_and(|it| it.used.front == front - size)
                });
                if in_step.is_some_and(|candidate| self.consider(candidate, |_, _| true)) {
                    return true;
                }
            }
        }
        false
    }
}
