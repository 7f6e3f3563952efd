//! Strings in a blob: their bytes are at the front, and their lengths at the back.

use std::ops::Range;

use super::Pieces;
use crate::generate::layout::ByteRole;
use crate::order::Arrange;
use crate::shrink::{Reducer, Target};
use crate::text::{Kind, tokens};
use crate::vecs::{CollectVec, PushAll};

/// With more bytes of lengths than this, other passes have yet to do their work.
const FEW_LENGTHS: usize = 32;
/// Listing the edits of a string takes the square of its length.
const LONGEST_EDITED: usize = 4096;

impl<T: Target> Reducer<T> {
    /// A string that asks for too much ends at the first byte that is not UTF-8, which ties it to
    /// the next field. This makes each ask for what it gets.
    pub(super) fn tidy_lengths(&mut self, index: usize) {
        let Some(mut pieces) = self.pieces(index) else { return };
        if !(1..=FEW_LENGTHS).contains(&pieces.back.len()) {
            return;
        }
        let strings = tokens(&self.text).into_iter().filter(|token| token.kind == Kind::Str);
        let lengths = strings.map(|string| String::from_iter(string.chars()).len());
        let mut lengths: Vec<u8> =
            lengths.filter_map(|length| length.try_into().ok()).collect_vec();
        lengths.push(0);
        lengths.arrange();
        lengths.dedup();
        // A length is one byte, or two in a long blob.
        let width = if pieces.joined().len() > 256 { 2 } else { 1 };
        for end in (width..=pieces.back.len()).rev().step_by(width) {
            for &length in &lengths {
                let mut changed = pieces.clone();
                changed.back[end - width] = 0;
                changed.back[end - 1] = length;
                if changed.back == pieces.back
                    || self.restate(self.with_blob(index, &changed.joined()))
                {
                    pieces = changed;
                    break;
                }
            }
        }
    }

    /// Deletes characters, and replaces wide ones by narrow ones.
    pub(in crate::shrink) fn edit_blob_text(&mut self) {
        self.each_blob(|reducer, index| {
            while reducer.pieces(index).is_some_and(|pieces| !pieces.back.is_empty()) {
                let layout = reducer.layout(index);
                let strings = layout.into_iter().filter(|(_, role)| *role == ByteRole::Text);
                let places = strings.map(|(place, _)| place).collect_vec();
                if !places.iter().any(|place| reducer.edit_string(index, place, &places)) {
                    break;
                }
                reducer.tidy(index);
            }
        });
    }

    fn edit_string(&mut self, index: usize, place: &Range<usize>, all: &[Range<usize>]) -> bool {
        let is_short = place.len() <= LONGEST_EDITED;
        let Some(pieces) = self.pieces(index).filter(|_| is_short) else { return false };
        let Ok(old) = str::from_utf8(&pieces.front[place.clone()]) else { return false };
        let chars = old.chars().collect_vec();
        let mut edits = vec![String::new()];
        let sizes = std::iter::successors(Some(chars.len() / 2), |size| Some(size / 2));
        for size in sizes.take_while(|&size| size > 0) {
            let starts = (0..=chars.len() - size).step_by(size);
            edits
                .push_all(starts.map(|at| chars[..at].iter().chain(&chars[at + size..]).collect()));
        }
        for (at, c) in old.char_indices() {
            let narrower = ['a', '\u{80}', '\u{800}'].into_iter().take(c.len_utf8() - 1);
            edits.push_all(
                narrower.map(|new| format!("{}{new}{}", &old[..at], &old[at + c.len_utf8()..])),
            );
        }
        let is_equal = |other: &&Range<usize>| pieces.front[(*other).clone()] == *old.as_bytes();
        let equal = all.iter().filter(is_equal).collect_vec();
        edits.iter().any(|new| {
            self.try_string(index, &pieces, place, new)
                || (equal.len() > 1 && self.try_strings(index, &pieces, &equal, new))
        })
    }

    /// The same edit to strings that are equal.
    fn try_strings(
        &mut self,
        index: usize,
        old: &Pieces,
        places: &[&Range<usize>],
        new: &str,
    ) -> bool {
        let mut pieces = old.clone();
        for place in places.iter().rev() {
            let surplus = place.start + new.len()..place.end;
            pieces = pieces.cut(|at| surplus.contains(&at), 0..0);
            pieces.front[place.start..surplus.start].copy_from_slice(new.as_bytes());
        }
        for length in
            pieces.back.iter_mut().filter(|length| usize::from(**length) == places[0].len())
        {
            *length = new.len() as u8;
        }
        self.try_clean(index, &pieces, |_, _| true)
    }

    /// Which length is this string's is not known, but only with that one is the reading clean.
    fn try_string(&mut self, index: usize, old: &Pieces, place: &Range<usize>, new: &str) -> bool {
        let surplus = place.start + new.len()..place.end;
        let mut pieces = old.cut(|at| surplus.contains(&at), 0..0);
        pieces.front[place.start..surplus.start].copy_from_slice(new.as_bytes());
        let mut lengths =
            (0..old.back.len()).filter(|&at| usize::from(old.back[at]) == place.len());
        lengths.any(|at| {
            let mut pieces = pieces.clone();
            pieces.back[at] = new.len() as u8;
            self.try_clean(index, &pieces, |_, _| true)
        })
    }
}
