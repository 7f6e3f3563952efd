//! A side in C, with each of its options, as they were first released.

use oracle_core::prelude::*;

#[differential(
    i32::wrapping_abs,
    c = "stdlib.h:abs",
    c_sources = Vec::<String>::new(),
    c_include = ["src"],
    c_flags = "-DNDEBUG",
    c_libraries = ["m"],
    cases = 50
)]
fn abs(#[within(-99..=99)] n: i32) -> i32;
