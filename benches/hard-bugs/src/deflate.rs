use miniz_oxide::inflate::decompress_to_vec;
use oracle_core::prelude::*;

#[invariant]
pub fn what_is_deflated_inflates(bytes: &[u8]) -> bool {
    decompress_to_vec(&deflate::deflate_bytes(bytes)).is_ok_and(|inflated| inflated == bytes)
}
