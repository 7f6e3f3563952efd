//! What `cargo oracle` uses. None of it is public API.

#![allow(missing_docs, reason = "public only for the CLI")]

pub use crate::engine::explore::guide::Guidance;
pub use crate::engine::triage::causes::budget::THOROUGH as SORT_ALL;
#[cfg(feature = "cli")]
pub use crate::generate::edit::values::{Leaf, Values};
pub use crate::json::Json;
pub use crate::literals::UNDER_CLI;
pub use crate::order::Arrange;
#[cfg(feature = "cli")]
pub use crate::protocol::campaign;
pub use crate::protocol::reply::{Declared, Hello, Versions};
pub use crate::protocol::request::{Request, RunSettings};
pub use crate::protocol::{
    Channel, ChannelError, NOCAPTURE, VERSION as PROTOCOL, claims, mutants, prepare, skip_suites,
};
pub use crate::render::abridge::abridged;
pub use crate::render::script::abridged_script;
pub use crate::render::terminal::{
    cause_rows, coverage as show_coverage, finding as show_finding, report as render_report,
};
pub use crate::report::coverage::{Coverage, Line};
pub use crate::report::{
    Cause, CauseEdges, Exhibit, FindingCause, FoundIn, Inputs, Output, Problem, either_way,
};
pub use crate::store::accepted::AcceptedCause;
pub use crate::store::token::ReplayToken;
pub use crate::store::write_atomically;
pub use crate::suite::settings::{Only, Shard};
pub use crate::sync::locked;
#[cfg(feature = "cli")]
pub use crate::sys::for_cli as sys;
pub use crate::text::decode::{NotText, decode_text};
pub use crate::text::layout::{Page, escaped, shortened};
pub use crate::text::{counted, grouped, listed, quoted, sort_unordered};

/// The report that one run of all these shares would have given.
#[cfg(feature = "cli")]
pub fn merge_shares(shares: &[crate::Report]) -> Option<crate::Report> {
    let mut whole = crate::engine::shard::merge::merge(shares)?;
    whole.judge_goals_of(shares);
    Some(whole)
}
