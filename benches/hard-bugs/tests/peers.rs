//! The checks of the first seven suites under proptest and bolero, with the same types and each
//! tool's defaults.

use std::collections::{BTreeMap, BTreeSet};

use hard_bugs::{im::Map, indexset::Set};
use proptest::prelude::*;

macro_rules! peers {
    ($name:ident, $input:ty, $holds:expr) => {
        mod $name {
            use super::*;

            const HOLDS: fn(&$input) -> bool = $holds;

            proptest! {
                #[test]
                fn proptest(input in any::<$input>()) {
                    assert!(HOLDS(&input));
                }
            }

            #[test]
            fn bolero() {
                bolero::check!().with_type::<$input>().for_each(|input| assert!(HOLDS(input)));
            }
        }
    };
}

peers!(speedate, String, |it| hard_bugs::speedate::a_time_prints_as_what_parses_to_it(it));
peers!(yaml_rust, String, |it| hard_bugs::yaml_rust::an_emitted_string_loads_as_itself(it));
peers!(weezl, Vec<u8>, |it| hard_bugs::weezl::what_is_encoded_decodes(it));
peers!(deflate, Vec<u8>, |it| hard_bugs::deflate::what_is_deflated_inflates(it));
peers!(twox_hash, (u32, Vec<u8>), |(seed, bytes)| {
    ::twox_hash::XxHash32::oneshot(*seed, bytes) == xxhash_rust::xxh32::xxh32(bytes, *seed)
});

// A call is a choice of method, and the arguments that any of the methods takes.
peers!(indexset, Vec<(u8, u32, usize)>, |calls| {
    let (mut real, mut model) = (::indexset::BTreeSet::new(), BTreeSet::new());
    calls.iter().all(|&(method, key, index)| match method % 3 {
        0 => Set::insert(&mut real, key) == Set::insert(&mut model, key),
        1 => Set::remove(&mut real, key) == Set::remove(&mut model, key),
        _ => Set::get_index(&real, index) == Set::get_index(&model, index),
    })
});
peers!(im, Vec<(u8, u32, u32)>, |calls| {
    let (mut real, mut model) = (::im::OrdMap::new(), BTreeMap::new());
    calls.iter().all(|&(method, key, value)| match method % 4 {
        0 => Map::insert(&mut real, key, value) == Map::insert(&mut model, key, value),
        1 => Map::remove(&mut real, key) == Map::remove(&mut model, key),
        2 => Map::get(&real, key) == Map::get(&model, key),
        _ => real.size() == model.size(),
    })
});
