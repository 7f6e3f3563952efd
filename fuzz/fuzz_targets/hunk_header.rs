#![no_main]

#[path = "../../cargo-oracle/src/hunk.rs"]
mod hunk;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let lines = hunk::new_lines(&String::from_utf8_lossy(bytes));
    assert!(lines.is_none_or(|lines| !lines.is_empty()));
});
