//! Where a search gets its next cases.

use std::iter::Peekable;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::feedback::Watch;
use super::tally::Tally;
use crate::call::case::{Case, Origin};
use crate::generate::Recipe;
use crate::report::Problem;
use crate::suite::settings::Shard;
use crate::sync::locked;
use crate::vecs::PushAll;

/// The most generated inputs that are looked at to say how varied they are.
const SAMPLE: u64 = 1000;

const LARGEST_BATCH: u64 = 64;

/// Its batches must not depend on the number of threads, or the findings would.
pub(crate) trait Source: Send {
    /// Refills `cases`, and notes in `tally` what could not be read. False when nothing is left.
    fn next_batch(&mut self, cases: &mut Vec<Case>, tally: &mut Tally) -> bool;

    fn next_index(&self) -> u64;

    /// The most workers that it can keep busy.
    fn workers(&self) -> usize;

    /// The gap between the generated cases that are sampled, or 0 for no sample.
    fn stride(&self) -> u64 {
        0
    }

    /// What else to note in the tallies.
    fn watch(&self) -> Option<Watch> {
        None
    }

    /// Is given the tally of each batch, in order.
    fn hear(&mut self, _: &Tally) {}
}

/// For a source that is read afterwards.
impl<S: Source> Source for Arc<Mutex<S>> {
    fn next_batch(&mut self, cases: &mut Vec<Case>, tally: &mut Tally) -> bool {
        locked(self).next_batch(cases, tally)
    }

    fn next_index(&self) -> u64 {
        locked(self).next_index()
    }

    fn workers(&self) -> usize {
        locked(self).workers()
    }

    fn watch(&self) -> Option<Watch> {
        locked(self).watch()
    }

    fn hear(&mut self, tally: &Tally) {
        locked(self).hear(tally);
    }
}

/// Cases that are a function of the seed and their number.
pub(super) struct Generated {
    /// Those that are left.
    numbers: Range<u64>,
    /// The index of number 0.
    start: u64,
    /// In all shards.
    total: u64,
    /// A batch is drawn whole before it is run, and most bugs show in the first few cases.
    starts_small: bool,
}

impl Generated {
    pub fn new(total: u64, start: u64, shard: Option<Shard>, starts_small: bool) -> Generated {
        let numbers = shard.map_or(0..total, |shard| shard.stretch_of(total));
        Generated { numbers, start, total, starts_small }
    }
}

impl Source for Generated {
    fn next_batch(&mut self, cases: &mut Vec<Case>, _: &mut Tally) -> bool {
        // Small runs are often slow ones, which need small batches to use every core.
        let batch = self.total.div_ceil(64).clamp(1, LARGEST_BATCH);
        let batch = if self.starts_small { batch.min(self.numbers.start + 1) } else { batch };
        let count = batch.min(self.numbers.end - self.numbers.start);
        renumber(cases, count as usize, self.next_index(), self.numbers.start);
        self.numbers.start += count;
        count > 0
    }

    fn next_index(&self) -> u64 {
        self.start + self.numbers.start
    }

    fn workers(&self) -> usize {
        usize::try_from(self.total).unwrap_or(usize::MAX).max(1)
    }

    fn stride(&self) -> u64 {
        self.total.div_ceil(SAMPLE)
    }
}

/// Makes `cases` the next `count` generated ones, in place, which is cheaper than making them anew.
fn renumber(cases: &mut Vec<Case>, count: usize, index: u64, number: u64) {
    if cases.len() != count || cases.first().is_some_and(|case| !case.recipe.is_fresh()) {
        *cases = vec![Case { index, origin: Origin::Generated, recipe: Recipe::Fresh(0) }; count];
    }
    let (mut rest, mut at) = (&mut cases[..], 0);
    while let [Case { index: place, recipe: Recipe::Fresh(case), .. }, later @ ..] = rest {
        (*place, *case) = (index + at, number + at);
        (rest, at) = (later, at + 1);
    }
}

pub(super) type Listing = Box<dyn Iterator<Item = Result<(Origin, Recipe), Problem>> + Send>;

/// Cases that are written down. How many there are is not known, so shards take them in turn.
pub(crate) struct Listed {
    cases: Peekable<Listing>,
    index: u64,
    batch: usize,
    workers: usize,
    shard: Option<Shard>,
}

impl Listed {
    pub fn streamed(cases: Listing, start: u64, shard: Option<Shard>) -> Listed {
        let batch = if shard.is_some() { 1 } else { 4 };
        Listed { cases: cases.peekable(), index: start, batch, workers: usize::MAX, shard }
    }

    pub fn one_by_one(cases: Vec<(Origin, Recipe)>, start: u64, shard: Option<Shard>) -> Listed {
        let cases = Box::new(cases.into_iter().map(Ok));
        Listed { batch: 1, workers: 1, ..Listed::streamed(cases, start, shard) }
    }
}

impl Source for Listed {
    fn next_batch(&mut self, cases: &mut Vec<Case>, tally: &mut Tally) -> bool {
        cases.clear();
        // A problem waits for the next batch, so that problems keep the order of their lines.
        while cases.len() < self.batch {
            let index = self.index + cases.len() as u64;
            match self.cases.next_if(|next| next.is_ok() || cases.is_empty()) {
                Some(Ok(_)) if self.shard.is_some_and(|shard| !shard.owns(index)) => {
                    self.index += 1;
                    tally.passed_over += 1;
                }
                Some(Ok((origin, recipe))) => cases.push(Case { index, origin, recipe }),
                Some(Err(problem)) => tally.problem(problem),
                None => break,
            }
        }
        self.index += cases.len() as u64;
        !cases.is_empty() || !tally.problems.is_empty() || tally.passed_over > 0
    }

    fn next_index(&self) -> u64 {
        self.index
    }

    fn workers(&self) -> usize {
        self.workers
    }
}

/// Cases that the caller has chosen, with the indices that they came with. One worker takes them all.
pub(super) struct Chosen(pub Box<dyn Iterator<Item = Case> + Send>);

impl Source for Chosen {
    fn next_batch(&mut self, cases: &mut Vec<Case>, _: &mut Tally) -> bool {
        cases.clear();
        cases.push_all(self.0.by_ref().take(LARGEST_BATCH as usize));
        !cases.is_empty()
    }

    /// It is asked for only while one worker waits for another.
    fn next_index(&self) -> u64 {
        0
    }

    fn workers(&self) -> usize {
        1
    }
}
