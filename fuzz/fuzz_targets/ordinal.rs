#![no_main]

#[path = "../../examples/shared-helper/tests/ordinal.rs"]
mod suites;

oracle_core::fuzz_target!(suites::ordinal_suite());
