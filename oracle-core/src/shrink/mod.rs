//! The reducer: it edits a recipe's bytes, and keeps an edit if the decoded input is simpler and
//! still fails.
//!
//! Decoding is cheap and running is not, so a pass may propose freely. A proposal is run only if it
//! decodes, ranks below the best so far, and has not been run before.

mod blob;
mod fields;
mod floats;
mod lists;
mod long;
mod number_line;
mod numbers;
mod pairs;
mod payloads;
mod rank;
mod shake;
#[cfg(test)]
mod suites;
mod together;
mod trees;

use std::collections::HashSet;
use std::time::{Duration, Instant};

use crate::generate::Part;
use crate::generate::layout::Layout;
use crate::generate::trace::{Field, Span, Trace};
use crate::order::Arrange;
use crate::text::{canonical, stable_hash};
pub(crate) use long::Untraced;
use rank::Rank;

/// The budget. Counts keep results the same on any machine; the clock is for slow implementations.
const MAX_EVALUATIONS: u64 = 10_000;
const MAX_BYTES_DECODED: usize = 30_000_000;
const MAX_TIME: Duration = Duration::from_secs(60);
const BRIEF_WALK: usize = 100;

/// A failure to be shrunk.
pub(crate) trait Target {
    /// Decodes a recipe and holds on to the input. Gives the recipe's normal form, and its trace.
    fn decode(&mut self, parts: Vec<Part>) -> Option<(Vec<Part>, Trace)>;
    /// The `Debug` text of each argument of the input held.
    fn texts(&mut self) -> Vec<String>;
    /// Whether the input held fails in the way being shrunk.
    fn fails(&mut self) -> bool;
    /// This recipe has been seen to fail, and is the best so far.
    fn improved(&mut self, parts: &[Part]);
}

/// Replaces some bytes of one argument.
type Splice = (Span, Vec<u8>);

/// A decoded recipe.
struct Candidate {
    parts: Vec<Part>,
    trace: Trace,
}

impl Candidate {
    fn bytes_read(&self) -> usize {
        let blobs = self.trace.blobs.iter();
        let unread = blobs.map(|blob| blob.span.bytes.len() - blob.used.front - blob.used.back);
        self.parts.iter().map(|part| part.bytes().len()).sum::<usize>() - unread.sum::<usize>()
    }
}

pub(crate) struct Reducer<T> {
    target: T,
    best: Candidate,
    text: String,
    rank: Rank,
    /// The fields inside blobs, as last learned.
    learned: Vec<Field>,
    /// The layouts learned since the last improvement, by argument and bytes.
    layouts: Vec<(usize, Vec<u8>, Layout)>,
    /// An edit to a blob is made in its twins too.
    is_mirroring: bool,
    goes_backwards: bool,
    /// The last attempt gave the input that is already the best.
    was_no_change: bool,
    /// The hashes of the inputs that have been run.
    seen: HashSet<u64>,
    /// For each argument, the most steps to take through its strategy's tree.
    longest_walks: Vec<usize>,
    /// The fewest bytes that the best input has been cut to. A pass may pad its recipe again.
    fewest_bytes: usize,
    improvements: u64,
    evaluations: u64,
    bytes_decoded: usize,
    began: Instant,
}

impl<T: Target> Reducer<T> {
    /// `parts` must be known to fail.
    pub fn new(mut target: T, parts: Vec<Part>) -> Option<Reducer<T>> {
        let (parts, trace) = target.decode(parts)?;
        let best = Candidate { parts, trace };
        let text = text_of(&mut target);
        Some(Reducer {
            target,
            rank: Rank::of(&text, &best),
            longest_walks: vec![usize::MAX; best.parts.len()],
            best,
            learned: Vec::new(),
            layouts: Vec::new(),
            is_mirroring: false,
            goes_backwards: false,
            was_no_change: false,
            seen: HashSet::from([stable_hash(text.as_bytes())]),
            text,
            fewest_bytes: usize::MAX,
            improvements: 0,
            evaluations: 0,
            bytes_decoded: 0,
            began: Instant::now(),
        })
    }

    pub fn best(&self) -> &[Part] {
        &self.best.parts
    }

    pub fn target(&mut self) -> &mut T {
        &mut self.target
    }

    /// The value will be edited next, which is far quicker than the tail of a long walk.
    pub fn walk_briefly(&mut self, argument: usize) {
        self.longest_walks[argument] = BRIEF_WALK;
    }

    pub fn is_exhausted(&self) -> bool {
        self.evaluations >= MAX_EVALUATIONS
            || self.bytes_decoded >= MAX_BYTES_DECODED
            || self.began.elapsed() > MAX_TIME
    }

    /// Runs the passes until none helps. The later ones are dearer, and wait until the earlier are stuck.
    pub fn reduce(&mut self) {
        let tiers: [&[fn(&mut Self)]; 4] = [
            &[
                Self::walk_strategies,
                Self::blank_fields,
                Self::blank_blobs,
                Self::delete_items,
                Self::hoist_nodes,
                Self::cut_blobs,
                Self::edit_blob_text,
                Self::learn_blobs,
                Self::zero_fields,
                Self::lower_close_ints,
                Self::lower_equal_fields,
                Self::lower_fields,
            ],
            &[
                Self::delete_and_adjust,
                Self::merge_lists,
                Self::sort_items,
                Self::reshape_blobs,
                Self::edit_twins,
                Self::learn_blobs,
                Self::lower_all_ints,
                Self::move_pairs,
                Self::lower_larger_ints,
                Self::lower_floats_together,
            ],
            &[
                Self::shorten_tails,
                Self::shorten_counted_lists,
                Self::try_landmarks,
                Self::delete_pairs,
                Self::rechoose,
                Self::switch_variants,
                Self::hoist_in_blobs,
            ],
            &[Self::shake],
        ];
        let mut tier = 0;
        while tier < tiers.len() && !self.is_exhausted() {
            let before = self.improvements;
            for pass in tiers[tier] {
                pass(self);
                if tier > 0 && self.improvements > before {
                    break;
                }
            }
            tier = if self.improvements > before { 0 } else { tier + 1 };
        }
    }

    /// Adopts another recipe for the same input, without running it.
    pub fn restate(&mut self, parts: Vec<Part>) -> bool {
        let Some(candidate) = self.decode(parts) else { return false };
        let is_same = text_of(&mut self.target) == self.text;
        if is_same {
            self.rank = Rank::of(&self.text, &candidate);
            self.best = candidate;
        }
        is_same
    }

    fn bytes(&self, span: &Span) -> &[u8] {
        self.best.parts[span.argument].bytes().get(span.bytes.clone()).unwrap_or_default()
    }

    /// The best recipe with some splices made. Those that overlap an earlier one are left out.
    fn spliced(&self, mut splices: Vec<Splice>) -> Vec<Part> {
        splices.arrange_by_key(|(span, _)| (span.bytes.start, span.bytes.end));
        let parts = self.best.parts.iter().enumerate().map(|(argument, part)| {
            let (old, mut new, mut copied) = (part.bytes(), Vec::new(), 0);
            for (span, bytes) in splices.iter().filter(|(span, _)| span.argument == argument) {
                if span.bytes.start >= copied && span.bytes.end <= old.len() {
                    new.extend_from_slice(&old[copied..span.bytes.start]);
                    new.extend_from_slice(bytes);
                    copied = span.bytes.end;
                }
            }
            new.extend_from_slice(&old[copied..]);
            match part {
                Part::Bytes(_) => Part::Bytes(new),
                Part::Editable(_) => Part::Editable(new),
                value => value.clone(),
            }
        });
        parts.collect()
    }

    fn decode(&mut self, parts: Vec<Part>) -> Option<Candidate> {
        if self.is_exhausted() {
            return None;
        }
        self.bytes_decoded += 64 + parts.iter().map(|part| part.bytes().len()).sum::<usize>() / 4;
        let (parts, trace) = self.target.decode(parts)?;
        Some(Candidate { parts, trace })
    }

    /// Tries some splices, and says whether they gave a new best.
    fn attempt(&mut self, splices: Vec<Splice>) -> bool {
        self.was_no_change = false;
        let candidate = self.decode(self.spliced(splices));
        candidate.is_some_and(|candidate| self.consider(candidate, |_, _| true))
    }

    /// Runs the candidate just decoded if it is simpler and `plausible`, given the old and new texts.
    fn consider(&mut self, candidate: Candidate, plausible: fn(&str, &str) -> bool) -> bool {
        if candidate.parts == self.best.parts {
            return false;
        }
        let text = self.latest_text();
        if text == self.text {
            self.was_no_change = true;
            return self.drop_dead_bytes(candidate);
        }
        if self.seen.contains(&stable_hash(text.as_bytes())) {
            return false;
        }
        let rank = Rank::of(&text, &candidate);
        rank < self.rank && plausible(&self.text, &text) && self.run(candidate, text, rank)
    }

    /// Adopts a shorter recipe for the same input, such as one without a key that a later entry
    /// overwrites. Such bytes would come to life when their neighbours are edited.
    fn drop_dead_bytes(&mut self, candidate: Candidate) -> bool {
        let is_shorter = candidate.bytes_read() < self.best.bytes_read().min(self.fewest_bytes);
        if is_shorter {
            self.fewest_bytes = candidate.bytes_read();
            self.rank = Rank::of(&self.text, &candidate);
            self.best = candidate;
            self.improvements += 1;
        }
        is_shorter
    }

    fn latest_text(&mut self) -> String {
        let text = text_of(&mut self.target);
        self.bytes_decoded += text.len();
        text
    }

    /// Runs the candidate just decoded, unless its input has been run, and adopts it if it fails.
    fn run(&mut self, candidate: Candidate, text: String, rank: Rank) -> bool {
        if !self.seen.insert(stable_hash(text.as_bytes())) {
            return false;
        }
        self.evaluations += 1;
        if !self.target.fails() {
            return false;
        }
        self.target.improved(&candidate.parts);
        self.layouts.clear();
        self.fewest_bytes = usize::MAX;
        self.improvements += 1;
        (self.best, self.text, self.rank) = (candidate, text, rank);
        true
    }
}

fn text_of(target: &mut impl Target) -> String {
    canonical(&target.texts().join(", "))
}
