//! The inputs of a search, written down so that automatic mutants can be tried on them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use crate::call::case::Case;
use crate::engine::search::feedback::Watch;
use crate::engine::search::source::Source;
use crate::engine::search::tally::Tally;
use crate::sync::locked;
use crate::vecs::PushAll;

/// Each in the order of the search.
#[derive(Default)]
pub(crate) struct Log {
    pub small: Vec<Case>,
    pub large: Vec<Case>,
}

/// A source whose cases go in a log, once the sides have been seen to take them.
pub(super) struct Logged {
    source: Box<dyn Source>,
    log: Arc<Mutex<Log>>,
    running: VecDeque<Vec<Case>>,
}

impl Logged {
    pub fn new(source: Box<dyn Source>, log: Arc<Mutex<Log>>) -> Logged {
        Logged { source, log, running: VecDeque::new() }
    }
}

impl Source for Logged {
    fn next_batch(&mut self, cases: &mut Vec<Case>, tally: &mut Tally) -> bool {
        let has_more = self.source.next_batch(cases, tally);
        self.running.extend(has_more.then(|| cases.clone()));
        has_more
    }

    fn next_index(&self) -> u64 {
        self.source.next_index()
    }

    fn workers(&self) -> usize {
        self.source.workers()
    }

    fn watch(&self) -> Option<Watch> {
        self.source.watch()
    }

    fn hear(&mut self, tally: &Tally) {
        self.source.hear(tally);
        let cases = self.running.pop_front().filter(|_| tally.watched.exhausted.is_none());
        let Log { small, large } = &mut *locked(&self.log);
        let list = if matches!(self.watch(), Some(Watch::Size { .. })) { large } else { small };
        list.push_all(cases.into_iter().flatten());
    }
}
