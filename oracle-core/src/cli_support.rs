//! What `cargo oracle` uses. None of it is public API.

#![allow(missing_docs, reason = "public only for the CLI")]

use serde_json::Value;

use crate::Report;
pub use crate::protocol::{Channel, VERSION as PROTOCOL, prepare};
pub use crate::report::layout::{Page, escaped, shortened};
pub use crate::store::decode_text;
pub use crate::text::{counted, grouped, listed};

pub fn read_report(json: &Value) -> Option<Report> {
    Report::from_value(json)
}

pub fn report_json(report: &Report) -> Value {
    report.to_value()
}

pub fn render_report(report: &Report, colour: bool) -> String {
    crate::report::terminal::report(report, colour)
}

/// The id of the suite that a replay token is for, if it is a whole token.
pub fn suite_of_token(token: &str) -> Option<String> {
    crate::store::token::Token::parse(token).map(|token| token.suite)
}
