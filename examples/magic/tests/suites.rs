//! These pass under `cargo test`, until `cargo oracle run` or `fuzz` has saved what it finds.

use magic::{Content, by_bytes, by_words};
use oracle_core::prelude::*;

#[derive(Arbitrary, Debug)]
struct Packet {
    magic: u64,
    length: u32,
    payload: Vec<u8>,
}

#[differential(|it: &Packet| magic::packet(it.magic, it.length, &it.payload, by_words))]
fn packet(it: &Packet) -> Content {
    magic::packet(it.magic, it.length, &it.payload, by_bytes)
}

#[differential(|text| magic::line(text, by_words))]
fn line(text: &str) -> Content {
    magic::line(text, by_bytes)
}

#[differential(|bytes| magic::file(bytes, by_words))]
fn file(bytes: &[u8]) -> Content {
    magic::file(bytes, by_bytes)
}
