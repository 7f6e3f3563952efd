use std::collections::BTreeMap;

use im::OrdMap;
use oracle_core::prelude::*;

#[differential(OrdMap::new, BTreeMap::new)]
pub trait Map {
    fn insert(&mut self, key: u32, value: u32) -> Option<u32>;
    fn remove(&mut self, key: u32) -> Option<u32>;
    fn get(&self, key: u32) -> Option<u32>;
    fn size(&self) -> usize;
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

            fn size(&self) -> usize {
                self.len()
            }
        }
    };
}

map!(OrdMap<u32, u32>);
map!(BTreeMap<u32, u32>);
