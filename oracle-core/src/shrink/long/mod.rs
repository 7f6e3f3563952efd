//! Lists of hundreds of items and more, on which the other passes would be slow and gain little.
//!
//! Such a list is edited in bulk first. Those edits need no ranking, so a candidate costs no trace
//! and no text. If the list is still long after that, the other passes are not shown it.

mod items;
mod opaque;
mod passes;
mod stated;
mod sweep;

use std::collections::HashSet;

use super::rank::Rank;
use super::{Candidate, MAX_BYTES_DECODED, Reducer, Target, text_of};
use crate::generate::Part;
use crate::generate::trace::{List, Span, Trace};
use crate::text::stable_hash;

/// A list with more items than this is long.
const LONG: usize = 300;

/// The budget for edits in bulk, in bytes of recipes that are run. It is never too little for this
/// many runs of the first input.
const MAX_BYTES_RUN: usize = 16_000_000;
const LEAST_RUNS: usize = 64;

/// What is left of the reducer's own budget for the rest of an input that stays long.
const BYTES_FOR_THE_REST: usize = 6_000_000;

/// A target that can run a recipe without tracing it.
pub(crate) trait Untraced: Target {
    fn fails_on(&mut self, parts: &[Part]) -> bool;
}

/// A target whose inputs may have long lists.
pub(crate) struct Long<T> {
    pub inner: T,
    /// Traces leave out the long lists, and all that is in them.
    hides_lists: bool,
    /// They leave out the large blobs, one of which holds a long list.
    hides_blobs: bool,
    /// The hashes of the recipes that have been run.
    seen: HashSet<u64>,
    /// A failing recipe that is better than the reducer's best, and not yet traced.
    latest: Option<Vec<Part>>,
    bytes_left: usize,
    /// A pass had more to try when its share of the budget ran out.
    was_cut_short: bool,
}

impl<T> Long<T> {
    fn hides(&self) -> bool {
        self.hides_lists || self.hides_blobs
    }
}

impl<T: Target> Target for Long<T> {
    fn decode(&mut self, parts: Vec<Part>) -> Option<(Vec<Part>, Trace)> {
        let (parts, mut trace) = self.inner.decode(parts)?;
        if self.hides_lists {
            hide_long_lists(&mut trace);
        }
        trace.blobs.retain(|blob| !self.hides_blobs || blob.used.front <= LONG);
        Some((parts, trace))
    }

    fn texts(&mut self) -> Vec<String> {
        self.inner.texts()
    }

    fn fails(&mut self) -> bool {
        self.inner.fails()
    }

    fn improved(&mut self, parts: &[Part]) {
        self.inner.improved(parts);
    }
}

fn is_long(list: &List) -> bool {
    list.len() > LONG
}

fn hide_long_lists(trace: &mut Trace) {
    while let Some(hidden) = trace.lists.iter().find(|list| is_long(list)).map(List::whole) {
        let is_shown = |span: &Span| !hidden.contains(span);
        trace.lists.retain(|list| is_shown(&list.whole()));
        trace.fields.retain(|field| is_shown(&field.span));
        trace.blobs.retain(|blob| is_shown(&blob.span));
        trace.walks.retain(|walk| is_shown(&walk.steps));
        trace.nodes.retain(is_shown);
        trace.tags.retain(|tag| is_shown(&tag.0));
    }
}

fn size(parts: &[Part]) -> usize {
    parts.iter().map(|part| part.bytes().len()).sum()
}

impl<T: Untraced> Reducer<Long<T>> {
    /// `parts` must be known to fail.
    pub fn of_any_size(inner: T, parts: Vec<Part>) -> Option<Self> {
        let target = Long {
            inner,
            hides_lists: false,
            hides_blobs: false,
            seen: HashSet::new(),
            latest: None,
            bytes_left: MAX_BYTES_RUN.max(LEAST_RUNS * size(&parts)),
            was_cut_short: false,
        };
        Reducer::new(target, parts)
    }

    /// Whether a budget ended the work.
    pub fn was_cut_short(&self) -> bool {
        self.is_exhausted() || (self.target.was_cut_short && self.target.hides())
    }

    /// Edits the long lists and then the rest, in turn, for as long as the one helps the other.
    pub fn reduce_any_size(&mut self) {
        loop {
            if self.target.hides() || self.has_long_list() || self.may_have_long_blob() {
                self.edit_long_lists();
            }
            let before = self.improvements;
            self.reduce();
            if !self.target.hides() || self.improvements == before || self.is_exhausted() {
                return;
            }
        }
    }

    fn has_long_list(&self) -> bool {
        self.best.trace.lists.iter().any(is_long)
    }

    fn edit_long_lists(&mut self) {
        (self.learned, self.layouts) = Default::default();
        if self.target.hides() {
            (self.target.hides_lists, self.target.hides_blobs) = (false, false);
            self.trace_anew(self.best.parts.clone());
        }
        self.each_list(Self::cut_with_stated_length);
        self.each_list(|reducer, index| {
            if is_long(&reducer.best.trace.lists[index]) {
                reducer.edit_in_bulk(index);
            }
        });
        self.target.hides_blobs = self.edit_long_blobs();
        self.target.hides_lists = self.has_long_list();
        if self.target.hides() {
            self.bytes_decoded = self.bytes_decoded.max(MAX_BYTES_DECODED - BYTES_FOR_THE_REST);
        }
        self.trace_anew(self.best.parts.clone());
        self.text = text_of(&mut self.target);
        self.rank = Rank::of(&self.text, &self.best);
        self.seen.insert(stable_hash(self.text.as_bytes()));
    }

    /// Makes a failing recipe the best, whatever its rank.
    fn trace_anew(&mut self, parts: Vec<Part>) {
        if let Some((parts, trace)) = self.target.decode(parts) {
            self.best = Candidate { parts, trace };
        }
    }
}
