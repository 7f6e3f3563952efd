//! Implementations in C and C++, each compiled with sanitizers into a worker of its own.

mod build;
mod cache;
mod compiler;
mod crash;
mod function;
mod glue;
mod prototype;
mod side;
mod sides;
mod values;
mod worker;

use std::fmt::Debug;
use std::path::Path;
use std::sync::Arc;

pub use function::{CFunction, Passed, Strings};
pub use sides::call;
pub(super) use sides::open;
pub use values::{CReply, Crosses, Field, Packed, Shape};

/// A [`CFunction`], behind a table so that its code is compiled only in a crate that has one.
pub(crate) trait InC: Debug + Send + Sync {
    fn function(self: Arc<Self>) -> Arc<CFunction>;
    /// The files, flags and libraries that it is built from.
    fn arguments(&self, root: &Path) -> Vec<String>;
}

impl InC for CFunction {
    #[inline]
    fn function(self: Arc<Self>) -> Arc<CFunction> {
        self
    }

    #[inline]
    fn arguments(&self, root: &Path) -> Vec<String> {
        let file = vec![self.file_and_name().0.to_owned()];
        [file, self.other_sources(root), self.compiler_flags(), self.library_flags()].concat()
    }
}
