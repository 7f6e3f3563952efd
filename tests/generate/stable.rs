//! A seed gives the inputs that it always has. Locks hold their digests, so a change to any would make
//! every user approve again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use oracle_core::prelude::*;

macro_rules! stable {
    ($($name:ident($($(#[$rule:meta])* $argument:ident: $type:ty),*) = $digest:literal;)*) => {$(
        mod $name {
            use super::*;

            static SEEN: Mutex<Vec<String>> = Mutex::new(Vec::new());

            #[invariant]
            #[ignore = "it only collects"]
            fn collect($($(#[$rule])* $argument: $type),*) {
                SEEN.lock().unwrap().push(format!("{:?}", ($(&$argument,)*)));
            }

            #[test]
            fn is_unchanged() {
                let report = collect_suite().seed(7).cases(CASES as u64).threads(1).run();
                report.assert_pass();
                assert_eq!(digest(&SEEN.lock().unwrap()[..CASES]), $digest);
            }
        }
    )*};
}

/// Past the first very long collection.
const CASES: usize = 4200;

fn digest(inputs: &[String]) -> u32 {
    let mut hash = 0x811c_9dc5_u32;
    let mut add = |c| hash = (hash ^ u32::from(c)).wrapping_mul(0x0100_0193);
    for c in inputs.concat().chars() {
        // Which characters `Debug` escapes depends on the toolchain's version of Unicode.
        if c.is_ascii() { add(c) } else { c.escape_unicode().for_each(&mut add) }
    }
    hash
}

#[derive(Arbitrary, Clone, Debug)]
#[allow(dead_code, reason = "it is only printed")]
struct Record(u16, Vec<i32>, String);

stable! {
    integers(a: u8, b: i16, c: u32, d: i64, e: u64, f: i128, g: u128) = 0xc274_8cb5;
    ranges(#[within(-7..300)] a: i32, #[within(-90..-3)] b: i8, #[within(1000..)] c: u64) = 0x32f2_4fc2;
    bytes(a: &[u8], b: &[u8], c: u16) = 0x1b2e_e19e;
    arrays(#[within(0..=3)] a: &[u8; 36], #[within(2..200)] b: &[u8], c: [i64; 5]) = 0xa89e_f890;
    nested(a: &[Vec<i16>], #[len(2..20)] b: &[i16], c: &[(u8, Option<bool>)]) = 0x42f4_828e;
    keyed(a: &BTreeSet<u32>, b: &BTreeMap<u8, Vec<u32>>) = 0xc6b2_f3ed;
    text(a: &str, #[within('b'..='k')] b: &str, c: char, #[matching("[a-z*]{0,8}")] d: &str) = 0xa4ce_af25;
    floats(a: f64, b: &[f32]) = 0x0efa_21b4;
    opaque(a: &[u8], b: &Record, c: &Record) = 0xd61a_1062;
}
