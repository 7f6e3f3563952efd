//! What `cargo oracle` uses. None of it is public API.

#![allow(missing_docs, reason = "public only for the CLI")]

pub use crate::engine::explore::guide::Guidance;
#[cfg(feature = "cli")]
pub use crate::engine::shard::merge::merge as merge_shares;
pub use crate::json::Json;
#[cfg(feature = "cli")]
pub use crate::protocol::campaign;
pub use crate::protocol::reply::{Declared, Hello, Versions};
pub use crate::protocol::request::{Request, RunSettings};
pub use crate::protocol::{
    Channel, ChannelError, NOCAPTURE, VERSION as PROTOCOL, claims, mutants, prepare, skip_suites,
};
pub use crate::render::abridge::abridged;
pub use crate::render::script::abridged_script;
pub use crate::render::terminal::{finding as show_finding, report as render_report};
pub use crate::report::coverage::{Coverage, Line};
#[cfg(feature = "cli")]
pub use crate::report::phrases::Ending;
pub use crate::report::{Cause, Exhibit, FoundIn, Inputs, Output, Problem, either_way};
pub use crate::store::token::ReplayToken;
pub use crate::store::write_atomically;
pub use crate::suite::settings::{Only, Shard};
#[cfg(all(unix, feature = "cli"))]
pub use crate::sys::session::{lead_own_session, session_of};
pub use crate::text::decode::{NotText, decode_text};
pub use crate::text::layout::{Page, escaped, shortened};
pub use crate::text::{counted, grouped, listed, quoted};

/// Where this crate was built from.
#[cfg(feature = "cli")]
pub const SOURCE_FOLDER: &str = env!("CARGO_MANIFEST_DIR");

/// The package, path and content of each file of this crate and of its macros.
#[cfg(feature = "cli")]
pub static SOURCES: &[(&str, &str, &[u8])] = oracle_macros::__sources!();

#[cfg(feature = "switch")]
#[path = "revisions/mod.rs"]
pub mod revisions;

/// How `cargo oracle diff` sets up the suites that it generates.
pub mod variables {
    pub const FOLDER: &str = "ORACLE_DIFF_FOLDER";
    /// The file to which the probes that the new version reaches are added.
    pub const PROBES: &str = "ORACLE_DIFF_PROBES";
    pub const FUEL: &str = "ORACLE_DIFF_FUEL";
    pub const MEMORY: &str = "ORACLE_DIFF_MEMORY";
    /// If not empty, inputs that are long or have large numbers are skipped.
    pub const SMALL: &str = "ORACLE_DIFF_SMALL";
    /// The relative difference that is waived, if any is.
    pub const ROUNDING: &str = "ORACLE_DIFF_ROUNDING";
}
