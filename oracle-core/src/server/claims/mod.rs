//! What `cargo oracle critique` asks of a suite in order to test a claim, and `diff` for its inputs.

mod domain;
mod outputs;

use serde_json::Value;

use crate::engine::evaluate::input_maker::watched;
use crate::engine::explore::seeded_cases;
use crate::engine::search::plan::{Plan, Saving};
use crate::engine::search::visit::fold;
use crate::engine::watchdog::{Stopped, WorkerPool};
use crate::json::Json;
use crate::protocol::claims::ClaimRequest;
use crate::suite::Suite;
use crate::suite::settings::Settings;
use crate::vecs::CollectVec;

/// The most cases that are compared.
const MAX_CASES: usize = 100_000;
/// From each source.
const MAX_INPUTS: usize = 256;

pub(super) fn answer(
    suite: &Suite,
    settings: &Settings,
    request: ClaimRequest,
) -> Result<Value, Stopped> {
    let plan = Plan::new(suite, settings, Saving::No);
    let (pool, harness) = (&mut WorkerPool::alone(settings.timeout), &plan.harness);
    let mut cases = plan.cases().filter(|case| !case.is_example()).take(MAX_CASES);
    Ok(match request {
        ClaimRequest::Admit(json) => {
            watched(pool, harness, move |maker| domain::admit(maker, &json))?.to_value()
        }
        ClaimRequest::Digests => fold(pool, harness, cases, Vec::new(), |digests, maker, case| {
            digests.push(outputs::digest_of(maker, case));
            true
        })?
        .to_value(),
        ClaimRequest::Inputs => {
            let phases = plan.phases.clone();
            watched(pool, harness, move |maker| {
                let outline = maker.harness.outline.clone();
                let listed = phases.iter().flat_map(|phase| phase.cases(&outline).take(MAX_INPUTS));
                let cases = seeded_cases(maker, &phases).into_iter().chain(listed).collect_vec();
                let texts = |case| maker.open(case).map(|input| maker.texts(&*input, 0));
                cases.iter().filter(|case| !case.is_example()).filter_map(texts).collect_vec()
            })?
            .to_value()
        }
        ClaimRequest::Show(position) => {
            let case = cases.nth(position);
            watched(pool, harness, move |maker| outputs::show(maker, case.as_ref()?))?.to_value()
        }
    })
}
