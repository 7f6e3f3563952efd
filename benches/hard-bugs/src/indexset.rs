use std::collections::BTreeSet;

use oracle_core::prelude::*;

#[differential(indexset::BTreeSet::new, BTreeSet::new)]
pub trait Set {
    fn insert(&mut self, key: u32) -> bool;
    fn remove(&mut self, key: u32) -> bool;
    fn get_index(&self, index: usize) -> Option<u32>;
}

impl Set for indexset::BTreeSet<u32> {
    fn insert(&mut self, key: u32) -> bool {
        self.insert(key)
    }

    fn remove(&mut self, key: u32) -> bool {
        self.remove(&key)
    }

    fn get_index(&self, index: usize) -> Option<u32> {
        self.get_index(index).copied()
    }
}

impl Set for BTreeSet<u32> {
    fn insert(&mut self, key: u32) -> bool {
        self.insert(key)
    }

    fn remove(&mut self, key: u32) -> bool {
        self.remove(&key)
    }

    fn get_index(&self, index: usize) -> Option<u32> {
        self.iter().nth(index).copied()
    }
}
