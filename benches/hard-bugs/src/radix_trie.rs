use std::collections::BTreeMap;

use oracle_core::prelude::*;
use radix_trie::Trie;

#[differential(Trie::new, BTreeMap::new)]
trait Map {
    fn insert(&mut self, key: String, value: u32) -> Option<u32>;
    fn remove(&mut self, key: &str) -> Option<u32>;
    fn get(&self, key: &str) -> Option<u32>;
}

macro_rules! map {
    ($map:ty) => {
        impl Map for $map {
            fn insert(&mut self, key: String, value: u32) -> Option<u32> {
                self.insert(key, value)
            }

            fn remove(&mut self, key: &str) -> Option<u32> {
                self.remove(key)
            }

            fn get(&self, key: &str) -> Option<u32> {
                self.get(key).copied()
            }
        }
    };
}

map!(Trie<String, u32>);
map!(BTreeMap<String, u32>);
