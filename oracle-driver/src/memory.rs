//! An allocator that bounds what a program may hold, and spoils what it frees.

#![allow(unsafe_code, reason = "it is an allocator")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};

/// So that a use after `free` goes wrong in the same way each time.
const SPOILED_BYTES: usize = 256;

/// What may still be allocated.
static ROOM: AtomicI64 = AtomicI64::new(i64::MAX / 2);
static ALLOCATED: AtomicU64 = AtomicU64::new(0);

pub struct Allocator;

pub(crate) fn allow(bytes: u64) {
    ROOM.store(bytes as i64, Relaxed);
}

/// Since the last time.
pub(crate) fn take_allocated() -> u64 {
    ALLOCATED.swap(0, Relaxed)
}

fn has_room(bytes: usize) -> bool {
    let has_room = ROOM.load(Relaxed) >= bytes as i64;
    if has_room {
        ROOM.fetch_sub(bytes as i64, Relaxed);
        ALLOCATED.fetch_add(bytes as u64, Relaxed);
    }
    has_room
}

// SAFETY: each request is refused, or passed on as it is.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if has_room(layout.size()) { unsafe { System.alloc(layout) } } else { std::ptr::null_mut() }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        ROOM.fetch_add(layout.size() as i64, Relaxed);
        // SAFETY: the block has this size, and is no longer the caller's.
        unsafe {
            block.write_bytes(0xdd, layout.size().min(SPOILED_BYTES));
            System.dealloc(std::hint::black_box(block), layout);
        }
    }
}
