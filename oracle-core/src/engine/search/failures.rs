//! The first case to fail in each way, written down and saved the moment it is seen.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use crate::call::case::{Case, Origin};
use crate::engine::evaluate::Evaluator;
use crate::engine::evaluate::evidence::Evidence;
use crate::engine::evaluate::fault::{self, Key};
use crate::engine::evaluate::harness::Harness;
use crate::engine::evaluate::input_maker::InputMaker;
use crate::order::Arrange;
use crate::report::Report;
use crate::store::Kept;
use crate::store::saved::Store;
use crate::suite::definition::InputBatch;
use crate::sync::locked;
use crate::sys::Death;

#[derive(Clone)]
pub(crate) struct Failure {
    pub key: Key,
    pub case: Case,
    pub evidence: Arc<Evidence>,
    /// Absent if the input can't be made again.
    pub kept: Option<Arc<Kept>>,
    /// What was saved for this key when it was first seen, which may have been on a later case.
    pub draft: Option<Arc<Kept>>,
}

/// Hears of all the failures so far and of a child process's report, whenever either has news.
pub(crate) type Listener = Box<dyn Fn(&[Failure], Option<&Report>, &Harness) + Send + Sync>;

#[derive(Default)]
pub(crate) struct Failures {
    /// One for each key.
    first: Mutex<Vec<Failure>>,
    store: Option<Arc<Store>>,
    listener: Option<Listener>,
    /// What a child process has found during this search.
    from_child: Mutex<Option<Report>>,
    every_check_failed: AtomicBool,
    pub first_seen: OnceLock<Instant>,
}

impl Failures {
    /// For a search whose failures are findings.
    pub fn new(store: Option<Arc<Store>>, listener: Option<Listener>) -> Failures {
        Failures { store, listener, ..Failures::default() }
    }

    /// Notes that the case just evaluated fails in the ways of `keys`.
    pub fn note(
        &self,
        maker: &mut InputMaker,
        evaluator: &Evaluator,
        input: (&dyn InputBatch, usize),
        case: &Case,
        keys: &[Key],
    ) {
        self.first_seen.get_or_init(Instant::now);
        let is_first = |first: &[Failure], key: &Key| {
            with_key(first, key)
                .is_none_or(|known| case.index < known.case.index && !known.case.is_example())
        };
        if !keys.iter().any(|key| is_first(&locked(&self.first), key)) {
            return;
        }
        let evidence = Arc::new(Evidence::gather(maker, evaluator, case, input));
        // Saving decodes the case again, which changes what the heartbeat says is in hand.
        let in_hand = maker.worker.heartbeat.cases();
        let kept = (!case.is_example())
            .then(|| maker.keep(case, &evidence.inputs))
            .flatten()
            .map(Arc::new);
        maker.worker.heartbeat.take_up(&in_hand);
        maker.worker.heartbeat.turn_to(case.index);

        let draft = kept.clone().filter(|_| !matches!(case.origin, Origin::Saved(_)));
        let mut first = locked(&self.first);
        // Threads race to the same bug, and one file for it is enough.
        let has_draft = |key| with_key(&first, key).is_some_and(|known| known.draft.is_some());
        let needs_draft = keys.iter().any(|key| is_first(&first, key) && !has_draft(key));
        if let (Some(store), Some(draft), true) = (&self.store, &draft, needs_draft) {
            let (kind, check, _) = fault::identify(maker.harness, &evidence.faults[0]);
            store.save_unshrunk(draft, kind.name(), &check);
        }
        let known = first.len();
        for key in keys {
            if is_first(&first, key) {
                let failure = Failure {
                    key: key.clone(),
                    case: case.clone(),
                    evidence: evidence.clone(),
                    kept: kept.clone(),
                    draft: with_key(&first, key)
                        .and_then(|known| known.draft.clone())
                        .or(draft.clone()),
                };
                first.retain(|known| known.key != *key);
                first.push(failure);
            }
        }
        if let Some(listener) = self.listener.as_ref().filter(|_| first.len() > known) {
            listener(&first, locked(&self.from_child).as_ref(), maker.harness);
        }
        let failed = |check| first.iter().any(|known| known.check(maker.harness) == Some(check));
        self.every_check_failed
            .store(maker.harness.outline.checks().iter().all(|check| failed(check.0)), Relaxed);
    }

    /// Tells the listener, now and with each later failure, of what a child process has found.
    pub fn tell_also(&self, found: &Report, harness: &Harness) {
        let Some(listener) = &self.listener else { return };
        let first = locked(&self.first);
        *locked(&self.from_child) = Some(found.clone());
        listener(&first, Some(found), harness);
    }

    /// Whether to look for more. Sides that are compared often differ in several ways, but each case that
    /// dies, or that a thread panics on, is dear. A crash in C costs only a fork.
    pub fn let_the_search_go_on(&self, harness: &Harness) -> bool {
        let first = locked(&self.first);
        let is_cheap = |death| {
            !matches!(death, Death::Hang | Death::OutOfMemory)
                && harness.bridge.as_ref().is_some_and(|bridge| bridge.has_c())
        };
        let is_dear =
            harness.blames_threads || !first.iter().filter_map(|it| it.key.death()).all(is_cheap);
        first.is_empty() || (harness.outline.compares() && !is_dear)
    }

    pub fn is_empty(&self) -> bool {
        locked(&self.first).is_empty()
    }

    pub fn every_check_failed(&self) -> bool {
        self.every_check_failed.load(Relaxed)
    }

    /// In the order of their cases.
    pub fn in_order(&self) -> Vec<Failure> {
        let mut failures = locked(&self.first).clone();
        failures.arrange_by(|a, b| a.key.cmp(&b.key));
        failures.arrange_by_key(|failure| (!failure.case.is_example(), failure.case.index));
        failures
    }
}

fn with_key<'a>(failures: &'a [Failure], key: &Key) -> Option<&'a Failure> {
    failures.iter().find(|failure| failure.key == *key)
}

impl Failure {
    /// Runs a case that is known to fail in the way of `key`.
    pub fn of(maker: &mut InputMaker, case: &Case, key: &Key) -> Option<Failure> {
        let input = maker.open(case)?;
        let mut evaluator = maker.evaluator(&*input);
        fault::find(&evaluator.evaluate(case, 0).faults, key)?;
        let evidence = Arc::new(Evidence::gather(maker, &evaluator, case, (&*input, 0)));
        Some(Failure { key: key.clone(), case: case.clone(), evidence, kept: None, draft: None })
    }

    /// The check that this is a failure of, if it is one.
    pub fn check<'a>(&self, harness: &'a Harness) -> Option<&'a str> {
        fault::check_name(harness, &self.key)
    }
}
