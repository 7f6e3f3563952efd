//! What a run is to do.

use std::sync::Arc;

use super::phase::{self, Phase};
use crate::call::case::{Case, Origin};
use crate::engine::evaluate::harness::Harness;
use crate::report::Problem;
use crate::store::saved::{SavedCase, Store};
use crate::suite::settings::{Settings, Shard};
use crate::suite::{Allow, Suite};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Saving {
    Yes,
    No,
}

/// The stages only read it.
#[derive(Clone)]
pub(crate) struct Plan {
    pub harness: Arc<Harness>,
    pub phases: Vec<Phase>,
    pub shard: Option<Shard>,
    /// Absent if nothing is to be saved.
    pub store: Option<Arc<Store>>,
    pub is_replay: bool,
    /// It is on an extra seed, where only a finding counts.
    pub is_extra: bool,
    pub counts_work: bool,
    /// What is wrong with the cases that were to be in the phases.
    pub problems: Vec<Problem>,
}

impl Plan {
    pub fn new(suite: &Suite, settings: &Settings, saving: Saving) -> Plan {
        let extra = settings.is_extra.then(|| for_an_extra_seed(suite));
        let suite = extra.as_ref().unwrap_or(suite);
        let (outline, mut problems) = (&suite.outline, Vec::new());
        // What a shard saved would be one more case for a shard that starts later.
        let saves = saving == Saving::Yes && settings.saved_cases && settings.shard.is_none();
        let harness = Arc::new(Harness::new(suite, settings));
        problems.extend(harness.unreadable.clone());
        Plan {
            phases: phase::phases(outline, settings, &mut problems),
            harness,
            shard: settings.shard.filter(|_| settings.only.is_none()),
            store: saves.then(|| Arc::new(Store::new(outline.owner()))),
            is_replay: settings.only.is_some(),
            is_extra: settings.is_extra,
            counts_work: settings.counts_work,
            problems,
        }
    }

    /// Those of all shards, in order, with the indices that a search gives them.
    pub fn cases(&self) -> impl Iterator<Item = Case> + Send + use<> {
        let (outline, mut count) = (self.harness.outline.clone(), 0);
        let cases = self.phases.clone().into_iter().flat_map(move |phase| phase.cases(&outline));
        cases.map(move |mut case| {
            if !case.is_example() {
                (case.index, count) = (count, count + 1);
            }
            case
        })
    }

    /// Takes out of the run the saved cases that are not among `paths`.
    pub fn set_aside_saved(&mut self, paths: &[String]) -> Vec<Arc<SavedCase>> {
        let mut others = Vec::new();
        for phase in &mut self.phases {
            if let Phase::Saved(cases) = phase {
                others.extend(cases.extract_if(.., |case| !paths.contains(&case.shown_path)));
            }
        }
        others
    }

    pub fn saved_case(&self, shown_path: &str) -> Option<Arc<SavedCase>> {
        self.phases.iter().find_map(|phase| match phase {
            Phase::Saved(cases) => cases.iter().find(|case| case.shown_path == shown_path).cloned(),
            Phase::Replay(Origin::Saved(case), _) => Some(case.clone()),
            _ => None,
        })
    }
}

/// Whether the suite bites was settled on its own seed, so here only a finding counts.
fn for_an_extra_seed(suite: &Suite) -> Suite {
    let mut suite = suite.clone();
    suite.outline.mutants.clear();
    suite.outline.options.allow.extend([
        Allow::ConstantOutput,
        Allow::MostlyErr,
        Allow::MostlySkipped,
    ]);
    suite
}
