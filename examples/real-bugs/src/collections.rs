//! Crates with state, each against a collection of the standard library.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use fixedbitset::FixedBitSet;
use oracle_core::prelude::*;
use oracle_core::skip;
use priority_queue::PriorityQueue;
use rangemap::RangeMap;
use roaring::RoaringBitmap;

#[differential(PriorityQueue::new, BTreeMap::new)]
pub trait Queue {
    fn push(&mut self, #[within(0..16)] key: u8, #[within(0..100)] priority: u8);
    fn remove(&mut self, #[within(0..16)] key: u8);
    fn change(&mut self, #[within(0..16)] key: u8, #[within(0..100)] priority: u8);
    fn pop(&mut self) -> Option<(u8, u8)>;
}

/// The order of ties is unspecified, so the key is part of the priority.
impl Queue for PriorityQueue<u8, (u8, u8)> {
    fn push(&mut self, key: u8, priority: u8) {
        self.push(key, (priority, key));
    }
    fn remove(&mut self, key: u8) {
        self.remove(&key);
    }
    fn change(&mut self, key: u8, priority: u8) {
        self.change_priority(&key, (priority, key));
    }
    fn pop(&mut self) -> Option<(u8, u8)> {
        self.pop().map(|(_, priority)| priority)
    }
}

impl Queue for BTreeMap<u8, u8> {
    fn push(&mut self, key: u8, priority: u8) {
        self.insert(key, priority);
    }
    fn remove(&mut self, key: u8) {
        self.remove(&key);
    }
    fn change(&mut self, key: u8, priority: u8) {
        self.entry(key).and_modify(|old| *old = priority);
    }
    fn pop(&mut self) -> Option<(u8, u8)> {
        let (priority, key) = self.iter().map(|(&key, &priority)| (priority, key)).max()?;
        self.remove(&key);
        Some((priority, key))
    }
}

#[differential(RoaringBitmap::new, BTreeSet::new)]
pub trait Bitmap {
    fn insert(&mut self, x: u32) -> bool;
    fn remove(&mut self, x: u32) -> bool;
    fn insert_range(&mut self, start: u32, #[within(0..50)] length: u32) -> u64;
    fn remove_smallest(&mut self, #[within(0..50)] n: u64);
    fn remove_biggest(&mut self, #[within(0..50)] n: u64);
    fn items(&self) -> impl Iterator<Item = u32>;
}

impl Bitmap for RoaringBitmap {
    fn insert(&mut self, x: u32) -> bool {
        self.insert(x)
    }
    fn remove(&mut self, x: u32) -> bool {
        self.remove(x)
    }
    fn insert_range(&mut self, start: u32, length: u32) -> u64 {
        self.insert_range(start..start.saturating_add(length))
    }
    fn remove_smallest(&mut self, n: u64) {
        self.remove_smallest(n);
    }
    fn remove_biggest(&mut self, n: u64) {
        self.remove_biggest(n);
    }
    fn items(&self) -> impl Iterator<Item = u32> {
        self.iter()
    }
}

impl Bitmap for BTreeSet<u32> {
    fn insert(&mut self, x: u32) -> bool {
        self.insert(x)
    }
    fn remove(&mut self, x: u32) -> bool {
        self.remove(&x)
    }
    fn insert_range(&mut self, start: u32, length: u32) -> u64 {
        (start..start.saturating_add(length)).map(|x| u64::from(self.insert(x))).sum()
    }
    fn remove_smallest(&mut self, n: u64) {
        (0..n).for_each(|_| _ = self.pop_first());
    }
    fn remove_biggest(&mut self, n: u64) {
        (0..n).for_each(|_| _ = self.pop_last());
    }
    fn items(&self) -> impl Iterator<Item = u32> {
        self.iter().copied()
    }
}

#[differential(RangeMap::new, BTreeSet::new)]
pub trait Ranges {
    fn insert(
        &mut self,
        #[within(0..100)] start: u8,
        #[within(0..100)] end: u8,
        #[within(0..3)] value: u8,
    );
    fn remove(&mut self, #[within(0..100)] start: u8, #[within(0..100)] end: u8);
    fn gaps(&self, #[within(0..100)] start: u8, #[within(0..100)] end: u8) -> Vec<Range<u8>>;
}

/// The crate asks for ranges that are not empty.
fn range(start: u8, end: u8) -> Range<u8> {
    if start < end { start..end } else { skip("an empty range") }
}

impl Ranges for RangeMap<u8, u8> {
    fn insert(&mut self, start: u8, end: u8, value: u8) {
        self.insert(range(start, end), value);
    }
    fn remove(&mut self, start: u8, end: u8) {
        self.remove(range(start, end));
    }
    fn gaps(&self, start: u8, end: u8) -> Vec<Range<u8>> {
        self.gaps(&range(start, end)).collect()
    }
}

impl Ranges for BTreeSet<u8> {
    fn insert(&mut self, start: u8, end: u8, _: u8) {
        self.extend(start..end);
    }
    fn remove(&mut self, start: u8, end: u8) {
        self.retain(|key| !(start..end).contains(key));
    }
    fn gaps(&self, start: u8, end: u8) -> Vec<Range<u8>> {
        let free: Vec<_> = (start..end).filter(|key| !self.contains(key)).collect();
        free.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[run.len() - 1] + 1).collect()
    }
}

#[differential(<[FixedBitSet; 2]>::default, <[BTreeSet<usize>; 2]>::default)]
pub trait TwoSets {
    fn insert(&mut self, #[within(0..2)] set: usize, #[within(0..300)] bit: usize);
    fn difference_count(&self) -> usize;
}

impl TwoSets for [FixedBitSet; 2] {
    fn insert(&mut self, set: usize, bit: usize) {
        self[set].grow_and_insert(bit);
    }
    fn difference_count(&self) -> usize {
        self[0].difference_count(&self[1])
    }
}

impl TwoSets for [BTreeSet<usize>; 2] {
    fn insert(&mut self, set: usize, bit: usize) {
        self[set].insert(bit);
    }
    fn difference_count(&self) -> usize {
        self[0].difference(&self[1]).count()
    }
}
