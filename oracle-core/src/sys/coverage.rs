//! The edges that the code under test takes and the operands that it compares, in a test that
//! `cargo oracle` has instrumented. What records them is linked by the CLI, and found at run time,
//! so that this crate is the same in every build.

#![allow(unsafe_code, reason = "the recorder is an object with a C interface")]

use std::cell::RefCell;
use std::slice;
use std::sync::atomic::AtomicU8;

use crate::order::Arrange;

/// This and the next two are as in the CLI's `callbacks.rs`. A change gives the symbol a new name.
#[repr(C)]
struct Interface {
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
    operands: *const Operands,
    operand_count: usize,
}

/// Two values that were compared, and were not equal.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Operands {
    bytes: [[u8; 64]; 2],
    /// Beyond the room, it says that each is a C string.
    length: u8,
    /// Then they are little-endian.
    pub are_numbers: bool,
    pub is_first_constant: bool,
}

impl Operands {
    pub fn both(&self) -> [&[u8]; 2] {
        self.bytes.each_ref().map(|bytes| {
            let text = || bytes.split(|&byte| byte == 0).next().unwrap_or_default();
            bytes.get(..self.length.into()).unwrap_or_else(text)
        })
    }

    /// As the worker of a C side sends them.
    #[inline]
    pub fn from_bytes(sent: &[u8; size_of::<Operands>()]) -> Operands {
        let (both, rest) = sent.as_chunks();
        let (length, are_numbers, is_first_constant) = (rest[0], rest[1] != 0, rest[2] != 0);
        Operands { bytes: [both[0], both[1]], length, are_numbers, is_first_constant }
    }
}

/// What one thread did.
#[derive(Clone, Debug, Default)]
pub(crate) struct Recording {
    /// How many edges it took.
    pub steps: u64,
    /// Each is an edge with how often it was taken, or how close two operands were.
    pub features: Vec<u32>,
    pub operands: Vec<Operands>,
}

/// The features of comparisons come first, and then eight for each edge.
pub(crate) fn edge_of(feature: u32) -> Option<u32> {
    Some(feature.checked_sub(COMPARISONS)? / 8)
}

pub(crate) struct Recorder {
    interface: &'static Interface,
    /// How many there can be.
    pub features: usize,
}

/// The features of C's edges, which follow those of Rust's. Its comparisons share the first with Rust.
const C_EDGES: usize = 8 << 15;
const COMPARISONS: u32 = 1 << 16;

thread_local! {
    /// While this thread records: what the C sides have done, and whether operands are wanted.
    static IN_C: RefCell<Option<(Recording, bool)>> = const { RefCell::new(None) };
}

/// Lets a C side add to this thread's recording, if it is making one.
#[inline]
pub(crate) fn with_c(add: &mut dyn FnMut(&mut Recording, bool)) {
    IN_C.with_borrow_mut(|open| open.as_mut().map(|(recording, wants)| add(recording, *wants)));
}

/// Whether this program can guide a search.
pub(crate) fn is_instrumented() -> bool {
    find().is_some()
}

impl Recorder {
    /// It is to be called once, with the CLI's map of this program.
    pub fn load(map: &[u8]) -> Option<Recorder> {
        let interface = find()?;
        // SAFETY: it reads no more than the map's length.
        let features = unsafe { (interface.load)(map.as_ptr(), map.len()) };
        (features > 0).then_some(Recorder { interface, features: features + C_EDGES })
    }

    /// Leaves out the features that are `known`. `run` must not record.
    pub fn record(&self, known: &[bool], wants_operands: bool, run: &mut dyn FnMut()) -> Recording {
        assert_eq!(known.len(), self.features);
        IN_C.set(Some((Recording::default(), wants_operands)));
        // SAFETY: `known` has a place for each feature. What `end` gives is this thread's own, and
        // stays as it is until the next `begin`.
        let mut recording = unsafe {
            (self.interface.begin)(wants_operands);
            run();
            let seen = &*(self.interface.end)(known.as_ptr());
            Recording {
                steps: seen.steps,
                features: slice::from_raw_parts(seen.features, seen.feature_count).to_vec(),
                operands: slice::from_raw_parts(seen.operands, seen.operand_count).to_vec(),
            }
        };
        let (mut in_c, _) = IN_C.take().unwrap_or_default();
        let (shift, mut features) =
            ((self.features - C_EDGES) as u32 - COMPARISONS, &*in_c.features);
        while let [feature, later @ ..] = features {
            let feature = if *feature < COMPARISONS { *feature } else { feature + shift };
            if !known[feature as usize] {
                recording.features.push(feature);
            }
            features = later;
        }
        recording.steps += in_c.steps;
        recording.operands.append(&mut in_c.operands);
        recording
    }

    /// The edges that `run` takes, in order. It must not record.
    pub fn edges(&self, run: &mut dyn FnMut()) -> Vec<u32> {
        let features = self.record(&vec![false; self.features], false, run).features;
        let mut edges: Vec<_> = features.into_iter().filter_map(edge_of).collect();
        edges.arrange();
        edges.dedup();
        edges
    }

    /// How many edges `run` takes. It must not record.
    pub fn count(&self, run: &mut dyn FnMut()) -> u64 {
        IN_C.set(Some((Recording::default(), false)));
        // SAFETY: as in `record`. Given no features, `end` reads none.
        let steps = unsafe {
            (self.interface.begin)(false);
            run();
            (*(self.interface.end)(std::ptr::null())).steps
        };
        steps + IN_C.take().map_or(0, |in_c| in_c.0.steps)
    }

    /// For each edge, 1 if any thread has taken it, and otherwise 0.
    pub fn reached(&self) -> &'static [AtomicU8] {
        let mut count = 0;
        // SAFETY: it gives a list that is never freed, and its length.
        unsafe { slice::from_raw_parts((self.interface.reached)(&mut count), count) }
    }
}

#[cfg(target_os = "linux")]
fn find() -> Option<&'static Interface> {
    // SAFETY: only the CLI's object has this symbol, which is a static of this type.
    unsafe {
        libc::dlsym(libc::RTLD_DEFAULT, c"oracle_coverage_1".as_ptr()).cast::<Interface>().as_ref()
    }
}

#[cfg(not(target_os = "linux"))]
fn find() -> Option<&'static Interface> {
    None
}
