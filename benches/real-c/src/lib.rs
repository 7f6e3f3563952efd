//! A hash, a decompressor and a parser: xxHash, miniz and picohttpparser.

#![cfg(test)]

use oracle_core::prelude::*;

#[differential(
    xxhash_rust::xxh3::xxh3_64_with_seed,
    c = "bundled/xxhash-c-sys/src/c/xxhash.c:XXH3_64bits_withSeed"
)]
fn xxh3(bytes: &[u8], seed: u64) -> u64;

#[differential(xxhash_rust::xxh32::xxh32, c = "bundled/xxhash-c-sys/src/c/xxhash.c:XXH32")]
fn xxh32(bytes: &[u8], seed: u32) -> u32;

fn packed(text: &str, level: u8) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec(text.as_bytes(), level)
}

#[differential(
    c = "c/inflate.c:inflate_raw",
    c_include = "bundled/miniz-sys",
    c_flags = "-DMINIZ_NO_ARCHIVE_APIS"
)]
fn inflate(
    #[seeds(packed("stored", 0), packed("abcabcabc", 6), packed(&format!("{:?}", Vec::from_iter(0..99)), 9))]
    bytes: &[u8],
) -> Option<Vec<u8>> {
    miniz_oxide::inflate::decompress_to_vec_with_limit(bytes, 4096).ok()
}

/// miniz makes unaligned reads on purpose, so this looks beyond them.
#[differential(
    c = "c/inflate.c:inflate_raw",
    c_include = "bundled/miniz-sys",
    c_flags = "-DMINIZ_NO_ARCHIVE_APIS -fno-sanitize=alignment"
)]
fn inflate_unaligned(
    #[seeds(packed("stored", 0), packed("abcabcabc", 6), packed(&format!("{:?}", Vec::from_iter(0..99)), 9))]
    bytes: &[u8],
) -> Option<Vec<u8>> {
    miniz_oxide::inflate::decompress_to_vec_with_limit(bytes, 4096).ok()
}

#[derive(Debug, Default, PartialEq)]
enum Status {
    #[default]
    Complete,
    Partial,
    Invalid,
}

#[derive(Debug, Default, PartialEq)]
struct Request {
    status: Status,
    length: usize,
    method: usize,
    path: usize,
    headers: usize,
    minor: i32,
}

#[differential(
    c = "c/request.c:read_request",
    c_include = "bundled/picohttpparser-sys/deps/picohttpparser"
)]
fn request(
    #[seeds(b"GET /a?b HTTP/1.1\r\nHost: c\r\nAccept: */*\r\n\r\n".to_vec())] bytes: &[u8],
) -> Request {
    let mut headers = [httparse::EMPTY_HEADER; 16];
    let mut read = httparse::Request::new(&mut headers);
    match read.parse(bytes) {
        Ok(httparse::Status::Complete(length)) => Request {
            status: Status::Complete,
            length,
            method: read.method.map_or(0, str::len),
            path: read.path.map_or(0, str::len),
            headers: read.headers.len(),
            minor: read.version.map_or(0, i32::from),
        },
        Ok(httparse::Status::Partial) => Request { status: Status::Partial, ..Request::default() },
        Err(_) => Request { status: Status::Invalid, ..Request::default() },
    }
}
