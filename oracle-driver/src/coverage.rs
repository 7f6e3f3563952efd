//! The edges that the library takes and the operands that it compares.

#![allow(unsafe_code, reason = "the recorder is an object with a C interface")]

use std::slice;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use crate::wire::{EDGE, Operands, Orders, Summary};

/// This and the next two are as in the CLI's `callbacks.rs`.
#[repr(C)]
pub struct Interface {
    load: unsafe extern "C" fn(*const u8, usize) -> usize,
    begin: unsafe extern "C" fn(bool),
    end: unsafe extern "C" fn(*const bool) -> *const Seen,
    reached: unsafe extern "C" fn(*mut usize) -> *const AtomicU8,
}

#[repr(C)]
struct Seen {
    steps: u64,
    features: *const u32,
    feature_count: usize,
    operands: *const Pair,
    operand_count: usize,
}

#[repr(C)]
struct Pair {
    bytes: [[u8; 64]; 2],
    length: u8,
    are_numbers: bool,
    is_first_constant: bool,
}

pub(crate) struct Recorder {
    interface: &'static Interface,
    reached: &'static [AtomicU8],
    known: [Vec<bool>; 2],
}

impl Recorder {
    pub fn load(interface: &'static Interface, orders: &Orders) -> Option<Self> {
        // SAFETY: it reads no more than the map's length.
        let features = unsafe { (interface.load)(orders.map.as_ptr(), orders.map.len()) };
        let mut known = [vec![false; features], vec![false; features]];
        for (known, listed) in known.iter_mut().zip(&orders.known) {
            listed.iter().for_each(|&feature| known[feature as usize] = true);
        }
        let mut count = 0;
        // SAFETY: it gives a list that is never freed, and its length.
        let reached = unsafe { slice::from_raw_parts((interface.reached)(&mut count), count) };
        (features > 0).then_some(Self { interface, reached, known })
    }

    pub fn begin(&self) {
        // SAFETY: the map is loaded.
        unsafe { (self.interface.begin)(true) }
    }

    /// Those of `watched` that were taken since the last time.
    pub fn take_edges(&self, watched: &[u64], into: &mut Vec<u64>) {
        let edges = &watched[watched.partition_point(|&it| it < EDGE)..];
        into.extend(
            edges.iter().filter(|&it| self.reached[(it ^ EDGE) as usize].swap(0, Relaxed) > 0),
        );
    }

    /// A path through changed code is new even if the same path without it is not.
    pub fn end(&mut self, ran_changed_code: bool) -> Summary {
        let known = &mut self.known[usize::from(ran_changed_code)];
        // SAFETY: `known` has a place for each feature. What `end` gives stays until the next `begin`.
        let (steps, features, pairs) = unsafe {
            let seen = &*(self.interface.end)(known.as_ptr());
            let features = slice::from_raw_parts(seen.features, seen.feature_count);
            (seen.steps, features, slice::from_raw_parts(seen.operands, seen.operand_count))
        };
        features.iter().for_each(|&feature| known[feature as usize] = true);
        let operands = pairs.iter().filter(|_| !features.is_empty()).map(|pair| Operands {
            both: pair.bytes.each_ref().map(|bytes| bytes[..pair.length.into()].to_vec()),
            are_numbers: pair.are_numbers,
            is_first_constant: pair.is_first_constant,
        });
        let features = features.iter().map(|&feature| feature.into()).collect();
        Summary { work: steps, operands: operands.collect(), features }
    }
}
