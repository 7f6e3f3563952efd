//! From a panic on some other thread to the input that causes it.
//!
//! One child repeats the search, to see that it happens with no other test running. Another takes
//! one call at a time and waits for its threads, so there it is one more way of failing.

use std::env;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::evaluate::fault::Key;
use super::evaluate::harness::Harness;
use super::search::failures::Failures;
use super::search::plan::Saving;
use super::watchdog::TickHook;
use crate::call::panic::private_tasks;
use crate::call::panic::strays::{self, Stray};
use crate::protocol;
use crate::protocol::child::{ChildError, Launcher, Prints};
use crate::protocol::parent::is_serving;
use crate::protocol::request::{Request, RunSettings};
use crate::report::{Cause, Finding, FindingKind, Problem, Report};
use crate::suite::Suite;
use crate::suite::settings::Settings;
use crate::sync::locked;
use crate::vecs::CollectVec;

/// A search that is shorter than this has its suspects confirmed when it ends.
const SHORT_SEARCH: Duration = Duration::from_millis(500);

/// A panic during the search that did not unwind to a call.
pub(crate) struct Suspect {
    /// What it did, as the rest of a sentence.
    pub told: String,
    /// It is known not to be another test's.
    pub is_ours: bool,
}

/// Adds to `report` what a suspect comes to. `hear` is given the child's findings as they come.
pub(crate) fn blame_threads(
    suite: &Suite,
    settings: &Settings,
    saving: Saving,
    Suspect { mut told, is_ours }: Suspect,
    report: &mut Report,
    hear: &dyn Fn(&Report),
) {
    // It is nearly always that same panic, passed on by `join` or `await`.
    if report.findings.iter().any(|finding| finding.kind == FindingKind::Panic) {
        return;
    }
    let launcher = Launcher::new(suite.id());
    let sent = RunSettings::of(settings, saving == Saving::Yes);
    let ask = |blames: bool| {
        // Started again, it would run every test.
        if std::thread::current().name().is_none() {
            return Err(ChildError::NoTest);
        }
        let request = Request::Threads { blames };
        let run = launcher.run(&sent, Prints::Dropped, &request, &mut |so_far| hear(&so_far))?;
        if blames && !run.report.findings.is_empty() {
            hear(&run.report);
        }
        Ok((run.stray, run.report.findings))
    };
    let blamed = match (!is_ours).then(|| ask(false)) {
        Some(Ok((None, _))) => return,
        Some(Ok((Some(alone), _))) => {
            told = alone;
            ask(true)
        }
        Some(Err(why)) => Err(why),
        None => ask(true),
    };
    let why = match blamed {
        Ok((None, findings)) if findings.is_empty() => "none did with one call at a time".into(),
        // With no finding, the thread was a check's or a generator's, or its call panicked too.
        Ok((_, findings)) => {
            report.inputs.failed = report.inputs.failed.max(findings.len().min(1) as u64);
            return report.findings.extend(findings);
        }
        Err(why) => why.to_string(),
    };
    report.problems.push(Problem::new(
        Cause::ThreadPanic,
        format!("a thread or a task {told}, and no input can be blamed: {why}"),
        "mend that panic; if it is meant, or is another test's, add `allow(thread_panics)`",
    ));
}

/// Why a run can't pass, if it could not tell who caught one of its panics.
pub(crate) fn doubt(pool: &str) -> Option<Problem> {
    let place = private_tasks::in_doubt(pool)?;
    Some(Problem::new(
        Cause::ThreadPanic,
        format!(
            "a panic at {place} was caught, and this build lacks the symbols to tell if it ended a tokio task"
        ),
        "mend that panic, or build with `debug = \"line-tables-only\"` and no `strip`; if it is meant, add `allow(thread_panics)`",
    ))
}

/// Confirms a suspect in the middle of a long search, which may well be interrupted.
pub(crate) struct EarlyBlame {
    suite: Suite,
    settings: Settings,
    saving: Saving,
    /// Whether the suspect was known to be ours, and what it came to.
    outcome: Mutex<Option<(bool, Report)>>,
}

impl EarlyBlame {
    pub fn new(suite: &Suite, settings: &Settings, saving: Saving) -> Arc<EarlyBlame> {
        let (suite, settings) = (suite.clone(), settings.clone());
        Arc::new(EarlyBlame { suite, settings, saving, outcome: Mutex::new(None) })
    }

    /// What has been confirmed so far.
    pub fn findings(&self) -> Vec<Finding> {
        locked(&self.outcome).iter().flat_map(|it| it.1.findings.clone()).collect_vec()
    }

    /// Whether to ask again would only repeat what has been done.
    fn covers(&self, suspect: &Suspect) -> bool {
        locked(&self.outcome).as_ref().is_some_and(|(was_ours, found)| {
            *was_ours || !suspect.is_ours || !found.findings.is_empty()
        })
    }

    /// For the watchdog of one search. That is paused and not ended, since the suspect may come to
    /// nothing.
    pub fn hook(
        self: &Arc<Self>,
        pool: &str,
        harness: &Arc<Harness>,
        failures: &Arc<Failures>,
    ) -> TickHook {
        let (early, harness, failures) = (self.clone(), harness.clone(), failures.clone());
        let (pool, began, mut seen) = (pool.to_owned(), Instant::now(), strays::count());
        Box::new(move |pause| {
            if strays::count() <= seen || began.elapsed() < SHORT_SEARCH {
                return false;
            }
            let new = strays::since(std::mem::replace(&mut seen, strays::count()));
            let Some(suspect) = suspect(&new, &pool).filter(|it| !early.covers(it)) else {
                return false;
            };
            pause();
            if failures.in_order().iter().any(|it| matches!(it.key, Key::Panic { .. })) {
                seen = u64::MAX;
                return false;
            }
            let EarlyBlame { suite, settings, saving, outcome } = &*early;
            let mut found = Report::new(&suite.outline, settings.seed, Vec::new());
            let (is_ours, hear) = (suspect.is_ours, |it: &_| failures.tell_also(it, &harness));
            blame_threads(suite, settings, *saving, suspect, &mut found, &hear);
            *locked(outcome) = Some((is_ours, found));
            false
        })
    }

    /// Adds to `report` what was confirmed during the search, and drops `strays` if that covers them.
    pub fn finish(&self, report: &mut Report, strays: &mut Vec<Stray>, pool: &str) {
        if locked(&self.outcome).is_none() {
            return;
        }
        if suspect(strays, pool).is_none_or(|it| self.covers(&it)) {
            strays.clear();
        }
        let has_a_panic = report.findings.iter().any(|it| it.kind == FindingKind::Panic);
        if let Some((_, found)) = locked(&self.outcome).take().filter(|_| !has_a_panic) {
            report.inputs.failed = report.inputs.failed.max(found.inputs.failed);
            report.findings.extend(found.findings);
            report.problems.extend(found.problems);
        }
    }
}

/// Most strays are the panics of tests that fail, or should, and those need no second run.
pub(crate) fn suspect(strays: &[Stray], pool: &str) -> Option<Suspect> {
    static TESTS: OnceLock<Option<String>> = OnceLock::new();
    let suspect = |stray: &Stray, is_ours| Suspect { told: stray.panic.describe(), is_ours };
    if let Some(own) = strays.iter().find(|it| it.pool.as_deref() == Some(pool)) {
        return Some(suspect(own, true));
    }
    let is_listed = |name: &str| {
        let mut lines = TESTS.get_or_init(list_tests).iter().flat_map(|tests| tests.lines());
        lines.any(|line| line.strip_suffix(": test") == Some(name))
    };
    let is_a_test = |it: &Stray| it.pool.is_none() && it.thread.as_deref().is_some_and(is_listed);
    Some(suspect(strays.iter().find(|stray| !is_a_test(stray))?, is_serving()))
}

/// `None` unless this looks like a binary of libtest, which names a thread after its test.
fn list_tests() -> Option<String> {
    let program =
        env::current_exe().ok().filter(|path| path.with_file_name("").ends_with("deps"))?;
    if std::thread::current().name() == Some("main") || env::var_os(protocol::VARIABLE).is_some() {
        return None;
    }
    let mut command = Command::new(program);
    // The variable keeps a program that ignores `--list` from coming here again.
    protocol::prepare(command.arg("--list"), None, "");
    String::from_utf8(command.stdin(Stdio::null()).output().ok()?.stdout).ok()
}
