//! The child's side of `thread_panics`: the search again, with no other test running.

use std::sync::Arc;

use crate::call::panic::strays::{self, Lookout};
use crate::engine::search::plan::{Plan, Saving};
use crate::engine::stages;
use crate::engine::thread_panics::suspect;
use crate::engine::triage::findings::triage_all;
use crate::engine::watchdog::WorkerPool;
use crate::protocol::reply::ChildRun;
use crate::report::Report;
use crate::suite::Suite;
use crate::suite::settings::Settings;

pub(crate) fn answer(
    suite: &Suite,
    mut settings: Settings,
    saving: Saving,
    blames: bool,
) -> ChildRun {
    if blames {
        settings.threads = 1;
    }
    let mut plan = Plan::new(suite, &settings, if blames { saving } else { Saving::No });
    Arc::make_mut(&mut plan.harness).blames_threads = blames;
    let mut pool = WorkerPool::new(settings.threads, settings.timeout);
    if !blames {
        // One panic is all that was asked about.
        let before = strays::count();
        pool.on_tick = Some(Box::new(move |_| strays::count() > before));
    }
    let mut report = Report::new(&plan.harness.outline, settings.seed, Vec::new());
    let mut lookout = Lookout::new(&pool.name, true);
    let (searched, failures, strays) = stages::main_search(&mut pool, &plan, &report, None);
    if blames {
        report.findings =
            triage_all(&mut pool, &plan, &report, failures, None, searched.stopped).findings;
    }
    plan.harness.bridge.iter().for_each(|bridge| bridge.close());
    // A panic that no call is blamed for is taken for a check's, so each call must have been waited out.
    let is_unsure = blames && lookout.has_lost_track();
    let stray = suspect(&strays, &pool.name).filter(|_| !is_unsure).map(|it| it.told);
    ChildRun { report, was_stopped: pool.death.is_some(), stray }
}
