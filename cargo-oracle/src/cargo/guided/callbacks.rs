//! What instrumented code calls at each edge and each comparison, and what the engine asks of that.
//!
//! It is no module of this crate. It is compiled alone, optimised, to an object that is added to
//! each link. So it must need nothing of the standard library at run time, and can't panic.

use std::arch::naked_asm;
use std::cell::Cell;
use std::ptr::null_mut;
use std::slice;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// The values of a guard, as the map gives them. From `OWN` on, each stands for an edge of its own.
const IN_HASH_TABLE: u32 = 1;
const OWN: u32 = 2;

/// How many features comparisons may have. Those of the edges follow.
const CLOSENESSES: usize = 1 << 16;
const BUCKETS: usize = 8;

const MAX_OPERANDS: usize = 256;
const MAX_FOR_A_PLACE: u8 = 8;
const OPERAND_BYTES: usize = 64;

static mut GUARDS: (*mut u32, usize) = (null_mut(), 0);
/// Where the program was loaded.
static mut BASE: usize = 0;
/// For every four bytes of the program, whether comparisons there are of interest.
static mut HEARD: &[u8] = &[];
/// For each edge, whether any thread has ever taken it.
static mut REACHED: &[AtomicU8] = &[];

thread_local! {
    static OWNED: Cell<*mut Record> = const { Cell::new(null_mut()) };
    /// The same while it records, and otherwise null.
    static OPEN: Cell<*mut Record> = const { Cell::new(null_mut()) };
}

unsafe extern "C" {
    safe fn calloc(count: usize, size: usize) -> *mut u8;
    fn __real_memcmp(a: *const u8, b: *const u8, length: usize) -> i32;
}

/// This and the next two are declared again in oracle-core's `sys::coverage`.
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
    features: *mut u32,
    feature_count: usize,
    operands: *mut Operands,
    operand_count: usize,
}

#[repr(C)]
struct Operands {
    bytes: [[u8; OPERAND_BYTES]; 2],
    length: u8,
    are_numbers: bool,
    is_first_constant: bool,
}

#[unsafe(no_mangle)]
pub static oracle_coverage_1: Interface = Interface { load, begin, end, reached };

struct Record {
    seen: Seen,
    /// For each closeness and then each edge. Until the end, `features` lists those above zero.
    counts: *mut u8,
    /// The last edge of the code under test, or 0 if a hash table has run since. A table compares
    /// other keys in each process.
    edge: u32,
    /// How many characters in a row have been what they were compared with.
    matched: u32,
    wants_operands: bool,
    places: [u8; 1024],
}

fn zeroed<T>(count: usize) -> *mut T {
    calloc(count + 1, size_of::<T>()).cast()
}

/// Gives the number of features, or 0 if the map is of another program.
unsafe extern "C" fn load(map: *const u8, length: usize) -> usize {
    let word = |at: usize| map.cast::<u32>().add(at).read_unaligned() as usize;
    let ((guards, count), words) = (GUARDS, length / 4);
    if words < 3 + count || word(1) != count {
        return 0;
    }
    let (heard, edges) = (zeroed::<u8>(word(0) / 4), word(2));
    for range in 0..(words - 3 - count) / 2 {
        let [start, end] = [0, 1].map(|side| word(3 + count + 2 * range + side).min(word(0)) / 4);
        (start..end).for_each(|at| *heard.add(at) = 1);
    }
    BASE = guards as usize - word(0);
    HEARD = slice::from_raw_parts(heard, word(0) / 4);
    REACHED = slice::from_raw_parts(zeroed(edges), edges);
    (0..count).for_each(|at| *guards.add(at) = word(3 + at) as u32);
    CLOSENESSES + BUCKETS * edges
}

unsafe extern "C" fn begin(wants_operands: bool) {
    // A case that unwound has left its counts.
    if !OPEN.get().is_null() {
        end(std::ptr::null());
    }
    if OWNED.get().is_null() {
        let (record, slots) = (zeroed::<Record>(0), CLOSENESSES + REACHED.len());
        ((*record).counts, (*record).seen.features) = (zeroed(slots), zeroed(slots));
        (*record).seen.operands = zeroed(MAX_OPERANDS);
        OWNED.set(record);
    }
    let record = &mut *OWNED.get();
    (record.seen.steps, record.seen.feature_count, record.seen.operand_count) = (0, 0, 0);
    record.matched = 0;
    (record.edge, record.wants_operands, record.places) = (0, wants_operands, [0; 1024]);
    OPEN.set(record);
}

/// Leaves out the features that are `known`.
unsafe extern "C" fn end(known: *const bool) -> *const Seen {
    let Record { seen, counts, .. } = &mut *OPEN.replace(null_mut());
    for at in 0..std::mem::take(&mut seen.feature_count) {
        let slot = *seen.features.add(at) as usize;
        let bucket = match counts.add(slot).replace(0) {
            ..=1 => 0,
            2 => 1,
            3 => 2,
            4..8 => 3,
            8..16 => 4,
            16..32 => 5,
            32..128 => 6,
            _ => 7,
        };
        let of_edge = |edge| CLOSENESSES + BUCKETS * edge + bucket;
        let feature = slot.checked_sub(CLOSENESSES).map_or(slot, of_edge);
        if !known.is_null() && !*known.add(feature) {
            *seen.features.add(seen.feature_count) = feature as u32;
            seen.feature_count += 1;
        }
    }
    seen
}

unsafe extern "C" fn reached(count: *mut usize) -> *const AtomicU8 {
    *count = REACHED.len();
    REACHED.as_ptr()
}

fn mix(a: u64, b: u64) -> u64 {
    (a.rotate_left(29) ^ b).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Record {
    unsafe fn count(&mut self, slot: usize) {
        let count = &mut *self.counts.add(slot);
        if *count == 0 {
            *self.seen.features.add(self.seen.feature_count) = slot as u32;
            self.seen.feature_count += 1;
        }
        *count = count.saturating_add(1);
    }

    /// `what` tells apart the comparisons that follow one edge.
    unsafe fn note_closeness(&mut self, what: u64, closeness: u32) {
        self.count((mix(mix(self.edge.into(), what), closeness.into()) >> 48) as usize);
    }

    /// A loop must not crowd out the comparisons that follow it.
    fn has_room(&mut self, what: u64) -> bool {
        let count = &mut self.places[(mix(self.edge.into(), what) >> 54) as usize];
        *count = count.saturating_add(1);
        self.wants_operands && *count <= MAX_FOR_A_PLACE
    }

    unsafe fn keep(&mut self, both: [*const u8; 2], length: usize, kind: (bool, bool)) {
        if self.seen.operand_count == MAX_OPERANDS {
            return;
        }
        let (are_numbers, is_first_constant) = kind;
        let mut bytes = [[0; OPERAND_BYTES]; 2];
        both[0].copy_to(bytes[0].as_mut_ptr(), length);
        both[1].copy_to(bytes[1].as_mut_ptr(), length);
        let operands = Operands { bytes, length: length as u8, are_numbers, is_first_constant };
        self.seen.operands.add(self.seen.operand_count).write(operands);
        self.seen.operand_count += 1;
    }

    unsafe fn keep_numbers(&mut self, a: u64, b: u64, width: usize, is_first_constant: bool) {
        let (a, b) = (a.to_le_bytes(), b.to_le_bytes());
        self.keep([a.as_ptr(), b.as_ptr()], width.min(8), (true, is_first_constant));
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __sanitizer_cov_trace_pc_guard_init(start: *mut u32, end: *mut u32) {
    GUARDS = (start, end.offset_from(start) as usize);
}

#[unsafe(no_mangle)]
extern "C" fn __sanitizer_cov_pcs_init(_: *const usize, _: *const usize) {}

#[unsafe(no_mangle)]
unsafe extern "C" fn __sanitizer_cov_trace_pc_indir(_: usize) {}

#[unsafe(no_mangle)]
unsafe extern "C" fn __sanitizer_cov_trace_pc_guard(guard: *const u32) {
    match *guard {
        0 => {}
        IN_HASH_TABLE => OPEN.get().as_mut().into_iter().for_each(|record| record.edge = 0),
        guard => {
            let edge = (guard - OWN) as usize;
            // Read first, so that threads don't fight over the cache line.
            if REACHED.get_unchecked(edge).load(Relaxed) == 0 {
                REACHED.get_unchecked(edge).store(1, Relaxed);
            }
            if let Some(record) = OPEN.get().as_mut() {
                (record.edge, record.seen.steps) = (guard, record.seen.steps + 1);
                record.count(CLOSENESSES + edge);
            }
        }
    }
}

unsafe fn listening(caller: usize) -> Option<&'static mut Record> {
    let record = OPEN.get().as_mut().filter(|record| record.edge != 0)?;
    (HEARD.get(caller.wrapping_sub(BASE) / 4) == Some(&1)).then_some(record)
}

unsafe extern "C" fn numbers<const WIDTH: usize, const CONSTANT: bool>(a: u64, b: u64, at: usize) {
    let Some(record) = listening(at) else { return };
    let [a, b] = [a, b].map(|operand| operand & u64::MAX >> (64 - 8 * WIDTH));
    // Addresses change from run to run.
    let is_address = |operand: u64| (1 << 46..1 << 48).contains(&operand);
    if is_address(b) || (!CONSTANT && is_address(a)) {
        return;
    }
    let what = if CONSTANT { a } else { u64::MAX - WIDTH as u64 };
    if CONSTANT && a > 0xff {
        let unlike = (a ^ b).to_le_bytes().into_iter().filter(|&byte| byte != 0);
        record.note_closeness(what, unlike.count() as u32);
    } else if CONSTANT && WIDTH <= 4 && a >= 0x20 {
        // A word may be compared letter by letter, with no branch until its end.
        record.matched = if a == b { record.matched + 1 } else { 0 };
        if a == b {
            record.note_closeness(what, record.matched.min(16));
        }
    } else if !CONSTANT {
        record.note_closeness(what, 64 - a.abs_diff(b).min(8).leading_zeros());
    }
    if a != b && record.has_room(what) {
        record.keep_numbers(a, b, WIDTH, CONSTANT);
    }
}

/// `cases` has their number, their width in bits, and then each.
unsafe extern "C" fn switch(value: u64, cases: *const u64, at: usize) {
    let Some(record) = listening(at).filter(|record| record.wants_operands) else { return };
    if record.has_room(*cases) {
        for case in 0..(*cases).min(32) as usize {
            record.keep_numbers(*cases.add(2 + case), value, *cases.add(1) as usize / 8, true);
        }
    }
}

/// Each passes on the address that it was called from, as a third argument.
macro_rules! with_caller {
    ($($name:ident => $target:expr,)*) => {$(
        #[unsafe(no_mangle)]
        #[unsafe(naked)]
        unsafe extern "C" fn $name() {
            #[cfg(target_arch = "x86_64")]
            naked_asm!("mov rdx, [rsp]", "jmp {}", sym $target);
            #[cfg(target_arch = "aarch64")]
            naked_asm!("mov x2, x30", "b {}", sym $target);
        }
    )*};
}

with_caller! {
    __sanitizer_cov_trace_cmp1 => numbers::<1, false>,
    __sanitizer_cov_trace_cmp2 => numbers::<2, false>,
    __sanitizer_cov_trace_cmp4 => numbers::<4, false>,
    __sanitizer_cov_trace_cmp8 => numbers::<8, false>,
    __sanitizer_cov_trace_const_cmp1 => numbers::<1, true>,
    __sanitizer_cov_trace_const_cmp2 => numbers::<2, true>,
    __sanitizer_cov_trace_const_cmp4 => numbers::<4, true>,
    __sanitizer_cov_trace_const_cmp8 => numbers::<8, true>,
    __sanitizer_cov_trace_switch => switch,
}

/// The linker sends each comparison of strings or slices here.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_memcmp(a: *const u8, b: *const u8, length: usize) -> i32 {
    let order = __real_memcmp(a, b, length);
    let Some(record) = OPEN.get().as_mut().filter(|it| it.edge != 0 && length > 0) else {
        return order;
    };
    let is_constant = |text: *const u8| (BASE..GUARDS.0 as usize).contains(&(text as usize));
    let ([a, b], length) =
        (if is_constant(b) { [b, a] } else { [a, b] }, length.min(OPERAND_BYTES));
    let mut what = 0;
    if is_constant(a) {
        what = (0..length).fold(0, |hash, at| mix(hash, (*a.add(at)).into()));
        record.note_closeness(what, (order == 0).into());
    } else {
        // To get this far is news, since strings of unlike lengths are never compared.
        record.note_closeness(what, length.min(16) as u32);
    }
    if order != 0 && record.has_room(what) {
        record.keep([a, b], length, (false, is_constant(a)));
    }
    order
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_bcmp(a: *const u8, b: *const u8, length: usize) -> i32 {
    __wrap_memcmp(a, b, length)
}
