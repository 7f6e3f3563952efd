//! How much work the sorting may do. It grows with what is found, so that one bug is quick to report.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::engine::explain::Outcome;

/// `cargo oracle accept` sets it. What is accepted has to stand for all the cases, whatever that takes.
pub const THOROUGH: &str = "ORACLE_SORT_ALL";

/// A run costs this much, and one more for each byte of its input's text.
const RUN: usize = 64;
const FOR_A_CAUSE: usize = 6000 * RUN;
const MOST_DEATHS: usize = 40;

/// Counts keep the result the same on any machine. The clock is for slow implementations.
const MAX_TIME: Duration = Duration::from_secs(60);

pub(super) struct Budget {
    pub is_thorough: bool,
    spent: Cell<usize>,
    deaths: Cell<usize>,
    began: Instant,
}

impl Budget {
    pub fn new() -> Budget {
        let is_thorough = std::env::var_os(THOROUGH).is_some();
        Budget { is_thorough, spent: Cell::new(0), deaths: Cell::new(0), began: Instant::now() }
    }

    /// The samples have bounds of their own.
    pub fn begin_to_count(&self) {
        self.spent.set(0);
    }

    /// For a run on these.
    pub fn spend(&self, inputs: &[String]) {
        self.spent.set(self.spent.get() + RUN + inputs.iter().map(String::len).sum::<usize>());
    }

    /// Each death costs a process, and a hang its time too.
    pub fn note(&self, outcome: &Outcome) {
        self.deaths.set(self.deaths.get() + usize::from(*outcome == Outcome::Dies));
    }

    pub fn has_time(&self) -> bool {
        let times = if self.is_thorough { 10 } else { 1 };
        self.began.elapsed() < MAX_TIME * times && self.deaths.get() < MOST_DEATHS * times as usize
    }

    /// Whether there is time to spare for samples.
    pub fn is_early(&self) -> bool {
        self.began.elapsed() < MAX_TIME / 2 && self.deaths.get() < MOST_DEATHS / 4
    }

    /// Whether to go on, with so many causes found.
    pub fn lasts(&self, causes: usize) -> bool {
        let causes = causes + if self.is_thorough { 100 } else { 0 };
        self.spent.get() < FOR_A_CAUSE * causes * (causes + 1) / 2 && self.has_time()
    }
}
