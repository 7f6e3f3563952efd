//! The trials that an approval is spared, since the lock already tells how they would end.

use std::collections::HashMap;

use crate::gate::lock::LockedSuite;
use crate::gate::lock::history::History;
use crate::gate::witnesses::WitnessRun;
use crate::mutation::{Traced, Trials};
use crate::rewrite::catalog::{Catalog, Mutant};

/// The suites whose checks are as they were approved.
#[derive(Default)]
pub struct Settled<'a>(Vec<Suite<'a>>);

struct Suite<'a> {
    traced: &'a Traced<'a>,
    replays: Vec<WitnessRun<'a>>,
    /// So are its inputs, its outputs and the digests of the code that it runs.
    is_same: bool,
}

impl<'a> Settled<'a> {
    /// `replays` are of its locked witnesses.
    pub fn add(
        &mut self,
        traced: &'a Traced,
        [old, new]: [&LockedSuite; 2],
        replays: Vec<WitnessRun<'a>>,
    ) {
        // Another check or more cases may catch more, and specs may differ where they did not.
        let is_alike = old.items == new.items && old.options == new.options;
        if is_alike && !old.witnesses.is_empty() && !traced.compares_specs {
            self.0.push(Suite { traced, replays, is_same: old == new });
        }
    }

    /// A mutant that a witness still catches is no hole, so it needs no other. Nor has one that
    /// survived a new outcome, if nothing that the suite runs has changed. But if the tests
    /// are weakened, one that this suite missed may have lost the check that caught it.
    pub fn tell(
        &self,
        trials: &mut Trials,
        catalog: &Catalog,
        history: &History,
        is_weakened: bool,
    ) {
        let replays = self.0.iter().flat_map(|it| &it.replays);
        let mut is_caught = HashMap::<_, bool>::new();
        replays.for_each(|it| *is_caught.entry(&*it.mutant.id).or_default() |= it.holds());
        for Suite { traced, replays, is_same } in &self.0 {
            let reached = catalog.mutants.iter().filter(|it| traced.row(it.probe).is_some());
            let is_same = *is_same && reached.clone().all(|it| history.is_as_approved(&it.id));
            let is_settled = |it: &&Mutant| match is_caught.get(&*it.id) {
                Some(&is_caught) => is_caught,
                None => is_same && !is_weakened && !history.was_a_hole(&it.id),
            };
            let mut settled: HashMap<_, _> =
                reached.filter(is_settled).map(|it| (&*it.id, Vec::new())).collect();
            for replay in replays {
                match replay.holds() {
                    true => settled.insert(&replay.mutant.id, replay.failed().to_vec()),
                    false => settled.remove(&*replay.mutant.id),
                };
            }
            trials.settle(&traced.suite.id, settled);
        }
    }

    /// Those of a suite that stay in the lock.
    pub fn witnesses(&self, suite: &str) -> impl Iterator<Item = &WitnessRun<'a>> {
        let own = self.0.iter().filter(move |it| it.traced.suite.id == suite);
        own.flat_map(|it| &it.replays).filter(|it| it.holds())
    }
}
