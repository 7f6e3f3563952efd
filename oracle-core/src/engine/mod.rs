//! A run from its settings to its report, in this process or in a child.
//!
//! `stages` has the order. `search` takes generated cases and has each go through `evaluate`,
//! `triage` turns the failures into findings, and `conclude` asks what it means if there are none.

mod blank;
pub(crate) mod conclude;
pub(crate) mod evaluate;
pub(crate) mod explain;
pub(crate) mod explore;
#[cfg(any(feature = "default", not(feature = "cli")))]
mod follow_up;
#[cfg(any(feature = "default", not(feature = "cli")))]
pub(crate) mod isolate;
pub(crate) mod search;
pub(crate) mod shard;
#[cfg(any(feature = "default", not(feature = "cli")))]
mod stages;
#[cfg(any(feature = "default", not(feature = "cli")))]
mod thread_panics;
pub(crate) mod triage;
pub(crate) mod watchdog;

use std::time::Instant;

use crate::protocol::parent;
use crate::report::{Cause, Problem, Report};
use crate::store::write_atomically;
use crate::suite::Suite;
use crate::suite::settings::Settings;
use crate::sys::{self, Death};
use conclude::vacuity;
use search::plan::{Plan, Saving};
#[cfg(any(feature = "default", not(feature = "cli")))]
use thread_panics::{EarlyBlame, blame_threads, suspect};
use triage::unfinished;
use watchdog::WorkerPool;

#[cfg(any(feature = "default", not(feature = "cli")))]
pub(crate) fn run(suite: &Suite, saving: Saving) -> Report {
    let (settings, problems) = Settings::resolve(&suite.outline);
    with_settings(suite, &settings, problems, saving)
}

#[cfg(any(feature = "default", not(feature = "cli")))]
pub(crate) fn with_settings(
    suite: &Suite,
    settings: &Settings,
    mut problems: Vec<Problem>,
    saving: Saving,
) -> Report {
    let began = Instant::now();
    let outline = &suite.outline;
    problems.extend(vacuity::of_suite(outline));
    // Shards on one machine would each put their share in the place of the whole.
    let report_folder = settings.report_folder.as_ref().filter(|_| settings.shard.is_none());
    let report_file = report_folder.map(|at| at.join(format!("{}.json", outline.id)));
    if let Some(path) = &report_file {
        // If this run is killed, an earlier pass must not stand for it.
        let _none_yet = std::fs::remove_file(path);
    }
    let (mut report, suspect, death) = if !problems.is_empty() {
        (Report::new(outline, settings.seed, problems), None, None)
    } else if settings.isolate {
        let (report, suspect) = isolate::isolated(suite, settings, saving);
        (report, suspect, None)
    } else if let Some((report, suspect)) = isolate::if_needed(suite, settings, saving) {
        (report, suspect, None)
    } else {
        let mut pool = WorkerPool::new(settings.threads, settings.timeout);
        let early = EarlyBlame::new(suite, settings, saving);
        let (report, strays) =
            stages::run(&mut pool, &Plan::new(suite, settings, saving), settings, Some(&early));
        (report, suspect(&strays, &pool.name), pool.death)
    };
    if let Some(suspect) = suspect {
        let known = report.clone();
        blame_threads(suite, settings, saving, suspect, &mut report, &|found| {
            let mut so_far = known.clone();
            so_far.findings.extend_from_slice(&found.findings);
            parent::tell(&unfinished::marked(so_far));
        });
    }
    report.duration = began.elapsed();
    if let Some(path) = report_file
        && let Err(error) = write_atomically(&path, &report.to_json())
    {
        let what = format!("the report could not be written to {}: {error}", path.display());
        report.problems.push(Problem::new(
            Cause::Configuration,
            what,
            "set ORACLE_REPORT to a writable folder",
        ));
    }
    if death > Some(Death::Hang) {
        sys::end_with(&format!("\n{}", report.for_terminal()));
    }
    report
}
