//! Counts of what became of the cases. Their size does not depend on how many there were.

use super::calls::CallCounts;
use super::feedback::Watched;
use crate::call::case::Case;
use crate::engine::evaluate::{Answer, Evaluation, Skip};
use crate::report::phrases::ACCEPTED;
use crate::report::{Problem, Spread};
use crate::vecs::PushAll;

/// The most reasons for skipping that are told apart, and the most problems that are listed.
const MAX_LISTED: usize = 16;

/// The most divergences that are kept.
const MAX_DIVERGENCES: usize = 10_000;

/// Counts by key, in order of first appearance.
#[derive(Clone, Debug)]
pub(crate) struct Counts<K>(pub Vec<(K, u64)>);

impl<K> Default for Counts<K> {
    fn default() -> Self {
        Counts(Vec::new())
    }
}

impl<K: PartialEq + Clone> Counts<K> {
    fn add(&mut self, key: &K, count: u64) {
        match self.0.iter_mut().find(|entry| entry.0 == *key) {
            Some(entry) => entry.1 += count,
            None => self.0.push((key.clone(), count)),
        }
    }

    fn absorb(&mut self, next: &Counts<K>) {
        next.0.iter().for_each(|(key, count)| self.add(key, *count));
    }

    pub fn of(&self, key: &K) -> u64 {
        self.0.iter().find(|entry| entry.0 == *key).map_or(0, |entry| entry.1)
    }
}

/// The cases on which the sides disagreed and nothing else failed, for triage to sort by cause.
#[derive(Clone, Debug, Default)]
pub(crate) struct Divergences {
    pub count: u64,
    /// The first of them, in order.
    pub cases: Vec<Case>,
}

impl Divergences {
    pub fn absorb(&mut self, next: Divergences) {
        self.count += next.count;
        self.cases.push_all(next.cases.into_iter().take(MAX_DIVERGENCES - self.cases.len()));
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    pub cases: u64,
    /// The listed cases that fell to other shards.
    pub passed_over: u64,
    pub skipped: u64,
    pub skips: Counts<Skip>,
    pub waived: u64,
    /// Cases on which some side returned `Ok`, and on which all that returned gave `Err`.
    pub ok: u64,
    pub err: u64,
    /// Cases on which every side panicked.
    pub panicked: u64,
    pub failed: u64,
    pub divergences: Divergences,
    /// By accepted cause. Such cases are among the skipped ones.
    pub accepted: Counts<usize>,
    pub calls: CallCounts,
    pub needed: Counts<usize>,
    pub unevaluated: Counts<usize>,
    pub idle: Counts<usize>,
    /// By spec.
    pub rejections: Counts<usize>,
    /// The first case whose outputs were compared.
    pub first_compared: Option<Case>,
    pub told_apart: bool,
    /// Hashes of a fixed number of generated inputs.
    pub sample: Vec<u64>,
    pub spread: Spread,
    /// About the first sample with a field that was ignored.
    pub ignored: Option<String>,
    pub problems: Vec<Problem>,
    pub unlisted_problems: u64,
    pub watched: Watched,
}

impl Tally {
    pub fn skip(&mut self, skip: &Skip) {
        self.cases += 1;
        self.skipped += 1;
        self.skips.add(skip, 1);
    }

    /// Counts a case that has only these accepted causes. It was not compared, any more than a skipped one.
    pub fn excuse(&mut self, causes: &[usize]) {
        self.skip(&Skip::Reason(ACCEPTED.into()));
        causes.iter().for_each(|cause| self.accepted.add(cause, 1));
    }

    /// The skipped cases, but for those.
    pub fn refused(&self) -> u64 {
        self.skipped.saturating_sub(self.skips.of(&Skip::Reason(ACCEPTED.into())))
    }

    pub fn problem(&mut self, problem: Problem) {
        if self.problems.iter().any(|known| known.repeats(&problem)) {
            return;
        }
        if self.problems.len() >= MAX_LISTED {
            self.unlisted_problems += 1;
        } else {
            self.problems.push(problem);
        }
    }

    /// How many problems there were, listed or not.
    pub fn unloaded(&self) -> u64 {
        self.problems.len() as u64 + self.unlisted_problems
    }

    #[inline(always)]
    pub fn count(&mut self, evaluation: &Evaluation) {
        if evaluation.is_eventful { self.count_in_full(evaluation) } else { self.cases += 1 }
    }

    fn count_in_full(&mut self, evaluation: &Evaluation) {
        if let (Some(skip), true) = (&evaluation.skipped, evaluation.faults.is_empty()) {
            return self.skip(skip);
        }
        self.cases += 1;
        self.waived += evaluation.waived as u64;
        if !evaluation.faults.is_empty() {
            self.failed += 1;
            self.count_rejections(evaluation);
        }
        match &evaluation.answers[..] {
            [] | [Answer::Value(None), ..] => {}
            all if all.iter().any(|answer| matches!(answer, Answer::Value(Some(false)))) => {
                self.ok += 1
            }
            all if all.iter().any(|answer| matches!(answer, Answer::Value(Some(true)))) => {
                self.err += 1
            }
            all => self.panicked += !all.iter().any(Answer::is_value) as u64,
        }
        if !evaluation.idle.is_empty() {
            evaluation.idle.iter().for_each(|item| self.idle.add(item, 1));
        }
        if !evaluation.needed.is_empty() || !evaluation.unevaluated.is_empty() {
            evaluation.needed.iter().for_each(|item| self.needed.add(item, 1));
            evaluation.unevaluated.iter().for_each(|(item, _)| self.unevaluated.add(item, 1));
        }
    }

    pub fn count_rejections(&mut self, evaluation: &Evaluation) {
        evaluation.rejecting.iter().for_each(|spec| self.rejections.add(spec, 1));
    }

    /// Adds the cases that come next. Order matters, since lists keep their first entries.
    pub fn absorb(&mut self, next: Tally) {
        self.cases += next.cases;
        self.passed_over += next.passed_over;
        self.skipped += next.skipped;
        self.waived += next.waived;
        self.ok += next.ok;
        self.err += next.err;
        self.panicked += next.panicked;
        self.failed += next.failed;
        self.divergences.absorb(next.divergences);
        self.accepted.absorb(&next.accepted);
        self.calls.absorb(&next.calls);
        for (skip, count) in next.skips.0 {
            let is_listed = self.skips.0.len() < MAX_LISTED || self.skips.of(&skip) > 0;
            let other = Skip::Reason("other reasons".into());
            self.skips.add(if is_listed { &skip } else { &other }, count);
        }
        self.needed.absorb(&next.needed);
        self.unevaluated.absorb(&next.unevaluated);
        self.idle.absorb(&next.idle);
        self.rejections.absorb(&next.rejections);
        self.first_compared = self.first_compared.take().or(next.first_compared);
        self.told_apart |= next.told_apart;
        self.ignored = self.ignored.take().or(next.ignored);
        self.sample.extend(next.sample);
        self.watched.feedback.extend(next.watched.feedback);
        self.spread.absorb(next.spread);
        self.unlisted_problems += next.unlisted_problems;
        next.problems.into_iter().for_each(|problem| self.problem(problem));
    }
}
