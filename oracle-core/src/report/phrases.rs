//! What the JSON of version 1 says only in words. This is the one place that reads them, so a
//! message that it names is part of that format.

pub(crate) const NOT_CALLED: &str = "was not called";

#[cfg(any(test, feature = "cli"))]
pub(crate) const RUN_OTHER_SHARDS: &str = "run the other shards, and merge them all";

#[cfg(feature = "cli")]
#[allow(missing_docs, reason = "public only for the CLI")]
mod reading {
    use crate::report::{Finding, Problem};

    impl Finding {
        /// An assumption panicked or died, so nothing is known of the implementations.
        #[doc(hidden)]
        pub fn is_of_an_assumption(&self) -> bool {
            self.message.starts_with("the assumption ")
        }
    }

    impl Problem {
        /// A merge had only some of the suite's shares.
        pub fn is_lack_of_shares(&self) -> bool {
            self.cure == super::RUN_OTHER_SHARDS
        }
    }
}

/// Why a case that has only accepted causes counts as skipped.
pub(crate) const ACCEPTED: &str = "an accepted divergence";
