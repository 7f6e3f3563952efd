use std::collections::BTreeMap;

use oracle_core::prelude::*;
use qp_trie::Trie;

#[differential(Trie::new, BTreeMap::new)]
trait Map {
    fn insert(&mut self, key: Vec<u8>, value: u32) -> Option<u32>;
    fn remove(&mut self, key: &[u8]) -> Option<u32>;
    fn remove_prefix(&mut self, prefix: &[u8]);
    fn get(&self, key: &[u8]) -> Option<u32>;
}

impl Map for Trie<Vec<u8>, u32> {
    fn insert(&mut self, key: Vec<u8>, value: u32) -> Option<u32> {
        self.insert(key, value)
    }

    fn remove(&mut self, key: &[u8]) -> Option<u32> {
        self.remove(key)
    }

    fn remove_prefix(&mut self, prefix: &[u8]) {
        self.remove_prefix(prefix);
    }

    fn get(&self, key: &[u8]) -> Option<u32> {
        self.get(key).copied()
    }
}

impl Map for BTreeMap<Vec<u8>, u32> {
    fn insert(&mut self, key: Vec<u8>, value: u32) -> Option<u32> {
        self.insert(key, value)
    }

    fn remove(&mut self, key: &[u8]) -> Option<u32> {
        self.remove(key)
    }

    fn remove_prefix(&mut self, prefix: &[u8]) {
        self.retain(|key, _| !key.starts_with(prefix));
    }

    fn get(&self, key: &[u8]) -> Option<u32> {
        self.get(key).copied()
    }
}
