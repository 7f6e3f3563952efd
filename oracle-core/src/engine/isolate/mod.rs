//! An isolated run: the whole loop in a child, at full speed. Only if a call there hangs or kills
//! the process is the run made again, with each case screened by a screening process.

pub(crate) mod screen;
pub(crate) mod threads;

use std::sync::Arc;

use super::search::plan::{Plan, Saving};
use super::stages;
use super::thread_panics::{EarlyBlame, Suspect, suspect};
use super::triage::unfinished;
use super::watchdog::{WorkerPool, stack_memory};
use crate::protocol::child::{ChildError, Launcher, Prints};
use crate::protocol::parent::tell;
use crate::protocol::reply::ChildRun;
use crate::protocol::request::{Request, RunSettings};
use crate::report::{Cause, Finding, FindingKind, Problem, Report};
use crate::store::saved;
use crate::suite::Suite;
use crate::suite::settings::Settings;
use crate::sys;
use crate::vecs::CollectVec;
use screen::ChildScreen;

/// Isolates a test that could not name the input that kills it: where no handler sees an abort, or
/// where a call may use up the memory that a report needs. `None` if it is to run in this process.
pub(crate) fn if_needed(
    suite: &Suite,
    settings: &Settings,
    saving: Saving,
) -> Option<(Report, Option<Suspect>)> {
    if saving == Saving::No || !(sys::ABORTS_UNSEEN || sys::is_memory_limited()) {
        return None;
    }
    let (report, suspect) = isolated(suite, &Settings { memory: None, ..settings.clone() }, saving);
    let has_started = report.cases() > 0 || !report.findings.is_empty();
    has_started.then_some((report, suspect))
}

/// The parent's side. Beside the report, it gives the panic of a thread, if there was one.
pub(crate) fn isolated(
    suite: &Suite,
    settings: &Settings,
    saving: Saving,
) -> (Report, Option<Suspect>) {
    let mut stray = None;
    let report = attempts(suite, settings, saving, &mut stray);
    (report, stray.map(|told| Suspect { told, is_ours: true }))
}

fn attempts(
    suite: &Suite,
    settings: &Settings,
    saving: Saving,
    stray: &mut Option<String>,
) -> Report {
    let launcher = Launcher::new(suite.id());
    let sent = RunSettings::of(settings, saving == Saving::Yes);
    let mut known = None;
    let mut attempt = |saved_earlier, first: Option<&Report>| {
        let request = Request::Attempt { saved_earlier };
        let run = launcher.run(&sent, Prints::Relayed, &request, &mut |mut so_far| {
            so_far.findings.extend(first.map(|first| not_in(&so_far, first)).unwrap_or_default());
            tell(known.insert(so_far));
        })?;
        *stray = stray.take().or(run.stray);
        Ok((run.report, run.was_stopped))
    };
    let cut_short = |why: ChildError| {
        let cure = "a suite is isolated only from its test's own thread; if it is, look for what kills the process";
        Problem::new(Cause::Interrupted, why.to_string(), cure)
    };

    let saved = saved::load_all(suite.outline.owner(), &mut Vec::new());
    let first = match attempt(None, None) {
        Ok((report, false)) => return report,
        stopped => stopped.map(|(report, _)| report),
    };
    if let Ok(first) = &first {
        tell(&unfinished::marked(first.clone()));
    }
    let saved = saved.iter().map(|case| case.shown_path.clone()).collect_vec();
    let second = attempt(Some(saved), first.as_ref().ok());
    match (first, second) {
        (Ok(first), Ok((mut second, _))) => {
            let mut lost = not_in(&second, &first);
            // One that was met while another finding was shrunk is passed over the second time.
            let note = match second.findings.is_empty() {
                true => {
                    "it did not happen again, so it was not shrunk; look for a race, or state that is kept between calls"
                }
                false => {
                    "it was not met again, so it was not shrunk; replay it to see if it repeats"
                }
            };
            for finding in lost.iter_mut().filter(|finding| finding.is_death()) {
                finding.exhibit.notes = vec![note.into()];
            }
            second.findings.extend(lost);
            second
        }
        (Err(why), Ok((mut report, _))) => {
            report
                .problems
                .extend((!report.findings.iter().any(Finding::is_death)).then(|| cut_short(why)));
            report
        }
        (Ok(mut report), Err(why)) => {
            report.problems.push(cut_short(why));
            report
        }
        (Err(why), Err(_)) => {
            let blank = || Report::new(&suite.outline, settings.seed, Vec::new());
            Report { problems: vec![cut_short(why)], ..known.unwrap_or_else(blank) }
        }
    }
}

/// What happened only in the first attempt is a finding all the same.
fn not_in(second: &Report, first: &Report) -> Vec<Finding> {
    let recurred = |lost: &Finding| {
        lost.kind == FindingKind::MissedMutant
            || second.findings.iter().any(|found| found.kind == lost.kind)
    };
    first.findings.iter().filter(|found| !recurred(found)).cloned().collect_vec()
}

/// The child's side.
pub(crate) fn attempt(
    suite: &Suite,
    mut settings: Settings,
    saving: Saving,
    launcher: &Launcher,
    earlier: Option<Vec<String>>,
) -> ChildRun {
    // One screening process answers one case at a time, and so the cases come in order.
    let screen = earlier.is_some().then(|| {
        settings.threads = 1;
        Arc::new(ChildScreen::new(launcher.clone(), &settings))
    });
    sys::limit_memory(
        settings.memory.map(|bytes| bytes.saturating_add(stack_memory(settings.threads))),
    );
    let mut plan = Plan::new(suite, &settings, saving);
    Arc::make_mut(&mut plan.harness).screen = screen.clone().map(|screen| screen as _);
    let mut pool = WorkerPool::new(settings.threads, settings.timeout);
    pool.will_be_repeated = screen.is_none();
    let drafts = earlier.map(|earlier| plan.set_aside_saved(&earlier)).unwrap_or_default();
    let early = screen.is_none().then(|| EarlyBlame::new(suite, &settings, saving));
    let (mut report, strays) = stages::run(&mut pool, &plan, &settings, early.as_ref());
    if let Some(store) = &plan.store {
        let is_finished = |draft: &&Arc<saved::SavedCase>| {
            report
                .findings
                .iter()
                .any(|found| found.saved.is_some() && found.kind.name() == draft.kind)
        };
        drafts.iter().filter(is_finished).for_each(|draft| store.supersede(draft));
        store.sweep();
    }
    if let Some(screen) = &screen {
        report.warnings.extend(screen.finish(&plan.harness));
    }
    let was_stopped = pool.death.is_some();
    // Beside a screening process, the search has met a death that would end a search for the thread too.
    let stray = suspect(&strays, &pool.name).filter(|_| screen.is_none()).map(|it| it.told);
    ChildRun { report, was_stopped, stray }
}
