use oracle_core::prelude::*;
use twox_hash::XxHash32;

#[differential(XxHash32::oneshot)]
fn hash(seed: u32, bytes: &[u8]) -> u32 {
    xxhash_rust::xxh32::xxh32(bytes, seed)
}
