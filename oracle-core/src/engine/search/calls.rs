//! Counts of what became of the calls in sequences.

use crate::report::{MethodReport, Skips};
use crate::stateful::interface::Method;
use crate::stateful::sequence::{Fate, Sequence};
use crate::suite::outline::Outline;
use crate::vecs::CollectVec;

/// What became of the calls of each method. Here its skips are listed by the key of the side.
#[derive(Clone, Debug, Default)]
pub(crate) struct CallCounts(Vec<MethodReport>);

impl CallCounts {
    fn of(&mut self, method: usize) -> &mut MethodReport {
        if self.0.len() <= method {
            self.0.resize(method + 1, MethodReport::default());
        }
        &mut self.0[method]
    }

    pub fn count(&mut self, sequence: &Sequence) {
        for call in &sequence.calls {
            let counts = self.of(call.method);
            match call.fate.get() {
                Fate::Unreached => {}
                Fate::Skipped { by, was_answered } => {
                    add_skips(counts, by, Skips { count: 1, answered: was_answered.into() });
                }
                Fate::Failed => counts.failed += 1,
                Fate::Succeeded => counts.succeeded += 1,
            }
        }
    }

    pub fn absorb(&mut self, next: &CallCounts) {
        for (method, next) in next.0.iter().enumerate() {
            let counts = self.of(method);
            next.skipped_by
                .iter()
                .enumerate()
                .for_each(|(by, skips)| add_skips(counts, by, *skips));
            counts.failed += next.failed;
            counts.succeeded += next.succeeded;
        }
    }

    /// One for each method of the suite, by name.
    pub fn report(&self, outline: &Outline) -> Vec<MethodReport> {
        let methods = outline.interface.iter().flat_map(|interface| &interface.methods);
        let report = |(place, method): (usize, &Method)| {
            let counts: MethodReport = self.0.get(place).cloned().unwrap_or_default();
            let sides = outline.implementations.iter();
            let skipped_by =
                sides.map(|side| counts.skipped_by.get(side.key).copied().unwrap_or_default());
            MethodReport {
                name: method.name.to_owned(),
                skipped_by: skipped_by.collect_vec(),
                ..counts
            }
        };
        methods.enumerate().map(report).collect_vec()
    }
}

fn add_skips(counts: &mut MethodReport, by: usize, more: Skips) {
    counts.skipped += more.count;
    counts.skipped_by.resize(counts.skipped_by.len().max(by + 1), Skips::default());
    counts.skipped_by[by].count += more.count;
    counts.skipped_by[by].answered += more.answered;
}
