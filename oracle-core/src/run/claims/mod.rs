//! What `cargo oracle critique` asks of a suite in order to test a claim.

mod domain;
mod outputs;

use std::sync::Arc;

use serde_json::{Value, json};

use super::Lineup;
use super::crew::Crew;
use super::inquiry::Inquiry;
use super::source::{self, Phase};
use super::trial::Trial;
use crate::protocol::{place, text};
use crate::suite::Suite;
use crate::suite::settings::Settings;

pub(super) fn answer(suite: &Suite, settings: &Settings, request: &Value) -> Value {
    let lineup = Arc::new(Lineup::new(suite, settings));
    let mut crew = Crew::alone(settings.timeout);
    let mut inquiry = Inquiry { crew: &mut crew, lineup, stops: Vec::new() };
    let mut phases = source::plan(&suite.outline, settings, &mut Vec::new());
    phases.retain(|phase| !matches!(phase, Phase::Examples));
    let (given, position) = (text(&request["given"]), place(&request["position"]));
    let reply = inquiry.watched(move |trial: &mut Trial| match (&given, position) {
        (Some(json), _) => domain::admit(trial, json),
        (None, Some(position)) => outputs::show(trial, &phases, position),
        (None, None) => outputs::digests(trial, &phases),
    });
    reply.unwrap_or_else(|| json!({ "error": "its code hung or aborted", "is_last": true }))
}
