//! The stretches of a run's cases: examples, saved cases, data, the generator or a token.

use std::path::Path;
use std::sync::Arc;

use super::source::{Generated, Listed, Listing, Source};
use super::tally::Tally;
use crate::call::case::{Case, Origin};
use crate::generate::Recipe;
use crate::report::{Cause, Problem};
use crate::store::saved::{self, SavedCase};
use crate::store::{corpus, data};
use crate::suite::outline::{Outline, Role};
use crate::suite::settings::{Only, Settings, Shard};
use crate::vecs::CollectVec;

/// One stretch of a run's cases. It can be opened again, as it is for each mutant.
#[derive(Clone, Debug)]
pub(crate) enum Phase {
    Examples,
    Saved(Vec<Arc<SavedCase>>),
    Data(String),
    /// The paths of a fuzzer's inputs.
    Fuzzed(Arc<[String]>),
    Generated(u64),
    Replay(Origin, Recipe),
}

/// The phases of a run, and what is wrong with the cases that were to be in them.
pub(crate) fn phases(
    outline: &Outline,
    settings: &Settings,
    problems: &mut Vec<Problem>,
) -> Vec<Phase> {
    if let Some(only) = &settings.only {
        return replay(outline, only)
            .map_err(|problem| problems.push(problem))
            .into_iter()
            .collect_vec();
    }
    if settings.is_extra {
        return vec![Phase::Generated(settings.cases)];
    }
    let saved =
        if settings.saved_cases { saved::load_all(outline.owner(), problems) } else { Vec::new() };
    let phases = [
        outline.with_role(Role::Example).next().map(|_| Phase::Examples),
        (!saved.is_empty()).then_some(Phase::Saved(saved)),
        outline.options.data.clone().map(Phase::Data),
        settings.fuzzed.clone().map(Phase::Fuzzed),
        Some(Phase::Generated(settings.cases)),
    ];
    phases.into_iter().flatten().collect_vec()
}

fn replay(outline: &Outline, only: &Only) -> Result<Phase, Problem> {
    match only {
        Only::Token(token) if token.parts.len() == outline.arguments.len() => {
            Ok(Phase::Replay(Origin::Replay(token.fingerprint), Recipe::Parts(token.parts.clone())))
        }
        Only::Token(_) => Err(Problem::new(
            Cause::Replay,
            "the token in ORACLE_REPLAY is for a signature with other arguments",
            "replay it on the code that printed it",
        )),
        Only::File(path) => {
            let path = Path::new(path);
            let shown = path.strip_prefix(&outline.root).unwrap_or(path);
            let case = saved::load(outline.owner(), path, &crate::sys::slashed(shown))?;
            Ok(Phase::Replay(Origin::Saved(case.clone()), case.kept.by_value()))
        }
        Only::Artifact(path) => {
            let (place, recipe) = corpus::load(outline.owner(), path)?;
            Ok(Phase::Replay(Origin::Fuzzed(place), recipe))
        }
        Only::Input(json) => {
            let (place, recipe) = data::sample(outline.owner(), "--input", json)?;
            Ok(Phase::Replay(Origin::Sample(place), recipe))
        }
    }
}

impl Phase {
    /// The cases that fall to `shard`, under the indices that they have in a whole run, where the
    /// first is `start`.
    pub fn open(&self, outline: &Outline, start: u64, shard: Option<Shard>) -> Box<dyn Source> {
        let listed = |cases| Box::new(Listed::one_by_one(cases, start, shard));
        let streamed = |cases| Box::new(Listed::streamed(cases, start, shard));
        match self {
            Phase::Examples => {
                let example = |(item, _)| (Origin::Example(item), Recipe::Parts(Arc::new([])));
                listed(outline.with_role(Role::Example).map(example).collect_vec())
            }
            Phase::Saved(cases) => {
                let case =
                    |saved: &Arc<SavedCase>| (Origin::Saved(saved.clone()), saved.kept.by_value());
                listed(cases.iter().map(case).collect_vec())
            }
            Phase::Replay(origin, recipe) => listed(vec![(origin.clone(), recipe.clone())]),
            Phase::Data(path) => {
                let samples = data::samples(outline.owner(), path);
                let cases = samples
                    .map(|sample| sample.map(|(place, recipe)| (Origin::Sample(place), recipe)));
                streamed(Box::new(cases) as Listing)
            }
            Phase::Fuzzed(paths) => {
                let (paths, outline) = (paths.clone(), outline.clone());
                streamed(Box::new((0..paths.len()).map(move |at| {
                    let (place, recipe) = corpus::load(outline.owner(), &paths[at])?;
                    Ok((Origin::Fuzzed(place), recipe))
                })))
            }
            // Each batch costs a round trip to another language.
            Phase::Generated(cases) => {
                Box::new(Generated::new(*cases, start, shard, outline.foreign.is_empty()))
            }
        }
    }

    /// Those of its cases that can be read.
    pub fn cases(&self, outline: &Outline) -> impl Iterator<Item = Case> + use<> {
        let mut source = self.open(outline, 0, None);
        let batches = std::iter::from_fn(move || {
            let mut batch = Vec::new();
            source.next_batch(&mut batch, &mut Tally::default()).then_some(batch)
        });
        batches.flatten()
    }
}
