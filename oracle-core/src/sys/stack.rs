//! How deep a call has gone.

#![allow(unsafe_code, reason = "it reads and writes the stack below its own frame")]

use std::ptr;

/// A stretch of this thread's stack, far below what is in use. It shows whether a call came so deep.
pub(crate) struct StackMark(usize);

impl StackMark {
    const BLANK: &[u8] = &[0; 32 << 10];

    /// For a worker, whose stack must be well over `depth` bytes long.
    pub fn at(depth: usize) -> StackMark {
        let mark = StackMark(ptr::from_ref(&depth).expose_provenance() - depth - Self::BLANK.len());
        // Windows grows a stack only when the page just below it is touched.
        #[cfg(windows)]
        for above in (0..depth + Self::BLANK.len()).step_by(4096).rev() {
            // SAFETY: the byte is in this thread's stack.
            unsafe { mark.start().wrapping_add(above).read_volatile() };
        }
        // SAFETY: the bytes are in this thread's stack, and in no frame.
        unsafe { mark.start().write_bytes(0, Self::BLANK.len()) };
        mark
    }

    /// To be asked on the same thread.
    pub fn is_passed(&self) -> bool {
        // SAFETY: as above.
        unsafe { std::slice::from_raw_parts(self.start(), Self::BLANK.len()) != Self::BLANK }
    }

    fn start(&self) -> *mut u8 {
        std::hint::black_box(ptr::with_exposed_provenance_mut(self.0))
    }
}
