#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    oracle_core::__fuzz::parsers::worker_reply::<oracle_fuzz::Tree>(&String::from_utf8_lossy(
        bytes,
    ));
});
