#![no_main]

oracle_core::fuzz_target!(match3::resolution::suite());
