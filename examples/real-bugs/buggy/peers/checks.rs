//! What the suites check, as functions of those types. A call is a choice of method, and the arguments
//! that any of the methods takes.

use std::collections::{BTreeMap, BTreeSet};

use bytesize::ByteSize;
use fixedbitset::FixedBitSet;
use num_bigint::BigInt;
use real_bugs::collections::{Bitmap, Queue, Ranges, TwoSets};
use real_bugs::models;
use rust_decimal::Decimal;

use crate::inputs::{Below, Word};

type Words = (Word<10>, Word<10>);

pub fn jaro((Word(a), Word(b)): &Words) -> bool {
    (strsim::jaro(a, b) - models::jaro(a, b)).abs() <= 1e-9
}

pub fn jaro_of_equals((a, b): &(String, String)) -> bool {
    (strsim_09::jaro(a, b) == 1.0) == (a == b)
}

pub fn glob((Word(pattern), Word(text)): &(Word<8, 28>, Word<8>)) -> bool {
    wildmatch::WildMatch::new(pattern).matches(text) == models::glob(pattern, text)
}

pub fn lcm(&(a, b): &(i32, i32)) -> bool {
    let (a, b) = (i64::from(a), i64::from(b));
    num_integer::lcm(a, b) * num_integer::gcd(a, b) == (a * b).abs()
}

pub fn signed_bytes(&n: &i64) -> bool {
    let n = BigInt::from(n);
    BigInt::from_signed_bytes_be(&n.to_signed_bytes_be()) == n
}

pub fn truncate(&(digits, scale, places): &(i64, Below<29>, Below<29>)) -> bool {
    let (scale, places) = (scale.0.into(), places.0.into());
    Decimal::new(digits, scale).trunc_with_scale(places) == models::truncate(digits, scale, places)
}

pub fn bytes_parse(&n: &u64) -> bool {
    format!("{n} B").parse() == Ok(ByteSize(n))
}

pub fn diff((Word(a), Word(b)): &Words) -> bool {
    models::patched(a, b) == *b
}

pub fn damerau((Word(a), Word(b)): &Words) -> bool {
    strsim::osa_distance(a, b) == triple_accel::rdamerau(a.as_bytes(), b.as_bytes()) as usize
}

pub fn queue(calls: &[(Below<4>, Below<16>, Below<100>)]) -> bool {
    let call = |queue: &mut dyn Queue,
                &(Below(method), key, priority): &(_, Below<16>, Below<100>)| {
        match method {
            0 => queue.push(key.byte(), priority.byte()),
            1 => queue.remove(key.byte()),
            2 => queue.change(key.byte(), priority.byte()),
            _ => return queue.pop(),
        }
        None
    };
    let (mut real, mut model) = (priority_queue::PriorityQueue::new(), BTreeMap::new());
    calls.iter().all(|it| call(&mut real, it) == call(&mut model, it))
}

pub fn bitmap(calls: &[(Below<6>, u32, Below<50>)]) -> bool {
    fn call(
        set: &mut impl Bitmap,
        &(Below(method), x, Below(n)): &(Below<6>, u32, Below<50>),
    ) -> (u64, Vec<u32>) {
        match method {
            0 => return (set.insert(x).into(), Vec::new()),
            1 => return (set.remove(x).into(), Vec::new()),
            2 => return (set.insert_range(x, n.into()), Vec::new()),
            3 => set.remove_smallest(n.into()),
            4 => set.remove_biggest(n.into()),
            _ => return (0, set.items().collect()),
        }
        (0, Vec::new())
    }
    let (mut real, mut model) = (roaring::RoaringBitmap::new(), BTreeSet::new());
    calls.iter().all(|it| call(&mut real, it) == call(&mut model, it))
}

type RangeCall = (Below<3>, Below<100>, Below<100>, Below<3>);

pub fn ranges(calls: &[RangeCall]) -> bool {
    let call = |map: &mut dyn Ranges, &(Below(method), start, end, value): &RangeCall| {
        match method {
            0 => map.insert(start.byte(), end.byte(), value.byte()),
            1 => map.remove(start.byte(), end.byte()),
            _ => return map.gaps(start.byte(), end.byte()),
        }
        Vec::new()
    };
    let (mut real, mut model) = (rangemap::RangeMap::new(), BTreeSet::new());
    let mut legal = calls.iter().filter(|it| it.1.0 < it.2.0);
    legal.all(|it| call(&mut real, it) == call(&mut model, it))
}

pub fn two_sets(calls: &[(bool, Below<2>, Below<300>)]) -> bool {
    let (mut real, mut model) = <([FixedBitSet; 2], [BTreeSet<usize>; 2])>::default();
    calls.iter().all(|&(inserts, Below(set), Below(bit))| {
        if inserts {
            real.insert(set.into(), bit.into());
            model.insert(set.into(), bit.into());
        }
        inserts || real.difference_count() == model.difference_count()
    })
}
