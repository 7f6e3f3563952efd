//! What `cargo oracle critique` asks of a suite in order to test a claim.

mod domain;
mod outputs;

use std::sync::Arc;

use crate::engine::evaluate::harness::Harness;
use crate::engine::evaluate::runner::Runner;
use crate::engine::search::phase::{self, Phase};
use crate::engine::triage::Triage;
use crate::engine::watchdog::WorkerPool;
use crate::protocol::reply::Reply;
use crate::suite::Suite;
use crate::suite::settings::Settings;

pub(super) fn answer(
    suite: &Suite,
    settings: &Settings,
    given: Option<String>,
    position: Option<usize>,
) -> Reply {
    let harness = Arc::new(Harness::new(suite, settings));
    let mut pool = WorkerPool::alone(settings.timeout);
    let mut triage = Triage::new(&mut pool, &harness);
    let mut phases = phase::phases(&suite.outline, settings, &mut Vec::new());
    phases.retain(|phase| !matches!(phase, Phase::Examples));
    let reply = triage.watched(move |runner: &mut Runner| match (&given, position) {
        (Some(json), _) => domain::admit(runner, json),
        (None, Some(position)) => outputs::show(runner, &phases, position),
        (None, None) => outputs::digests(runner, &phases),
    });
    reply.map_or_else(|| Reply::Error("its code hung or aborted".into()), Reply::Answer)
}
