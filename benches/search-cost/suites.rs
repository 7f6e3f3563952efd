//! Suites that pass, with no option.

use std::collections::{BTreeMap, HashMap};

use match3::{Board, Resolution, run_starts, scan};
use oracle_core::prelude::*;

#[differential(scan::resolve, run_starts::resolve)]
fn match3(board: &Board) -> Resolution;

#[differential(strsim::levenshtein)]
fn distance(a: &str, b: &str) -> usize {
    let mut row: Vec<usize> = (0..=b.chars().count()).collect();
    for (at, x) in a.chars().enumerate() {
        let mut next = vec![at + 1];
        for (column, y) in b.chars().enumerate() {
            let replaced = row[column] + usize::from(x != y);
            next.push(replaced.min(row[column + 1] + 1).min(next[column] + 1));
        }
        row = next;
    }
    row[row.len() - 1]
}

#[differential(HashMap::new, BTreeMap::new)]
trait Map {
    fn insert(&mut self, key: u32, value: u32) -> Option<u32>;
    fn remove(&mut self, key: u32) -> Option<u32>;
    fn get(&self, key: u32) -> Option<u32>;
}

macro_rules! map {
    ($map:ty) => {
        impl Map for $map {
            fn insert(&mut self, key: u32, value: u32) -> Option<u32> {
                self.insert(key, value)
            }

            fn remove(&mut self, key: u32) -> Option<u32> {
                self.remove(&key)
            }

            fn get(&self, key: u32) -> Option<u32> {
                self.get(&key).copied()
            }
        }
    };
}

map!(HashMap<u32, u32>);
map!(BTreeMap<u32, u32>);

/// Next to no work, so that what is measured is reading the source.
#[differential(std::ops::Not::not)]
fn not(flag: bool) -> bool {
    flag ^ true
}

#[test]
fn reads_once() {
    run_small_suites(1);
}

#[test]
fn reads_for_ten() {
    run_small_suites(10);
}

fn run_small_suites(count: usize) {
    (0..count).for_each(|_| not_suite().cases(100).run().assert_pass());
}
