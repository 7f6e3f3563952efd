//! Where a search gets its cases: examples, saved cases, data, the generator or a token.

use std::iter::Peekable;
use std::path::Path;
use std::sync::Arc;

use super::tally::Tally;
use crate::call::case::{Case, Origin};
use crate::input::Recipe;
use crate::report::{Cause, Problem};
use crate::store::saved::{self, SavedCase};
use crate::store::{corpus, data};
use crate::suite::outline::{Outline, Role};
use crate::suite::settings::{Only, Settings, Shard};

/// The most generated inputs that are looked at to say how varied they are.
const SAMPLE: u64 = 1000;

const LARGEST_BATCH: u64 = 64;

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
pub(crate) fn plan(
    outline: &Outline,
    settings: &Settings,
    problems: &mut Vec<Problem>,
) -> Vec<Phase> {
    if let Some(only) = &settings.only {
        return replay(outline, only)
            .map_err(|problem| problems.push(problem))
            .into_iter()
            .collect();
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
    phases.into_iter().flatten().collect()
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
            let shown = path.strip_prefix(&outline.root).unwrap_or(path).to_string_lossy();
            let case = saved::load(outline.owner(), path, &shown)?;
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

enum Feed {
    /// The numbers of the cases that are left.
    Fresh(std::ops::Range<u64>),
    Listed(Peekable<Listing>),
}

type Listing = Box<dyn Iterator<Item = Result<(Origin, Recipe), Problem>> + Send>;

impl Feed {
    fn listed(cases: Listing) -> Feed {
        Feed::Listed(cases.peekable())
    }
}

pub(crate) struct Source {
    feed: Feed,
    index: u64,
    batch: usize,
    /// The most workers that it can keep busy.
    pub workers: usize,
    /// The gap between the generated cases that are sampled, or 0 for no sample.
    pub stride: u64,
    shard: Option<Shard>,
}

impl Phase {
    /// Its cases, from index `start` on.
    pub fn open(&self, outline: &Outline, start: u64) -> Source {
        let one_by_one = |cases: Vec<(Origin, Recipe)>| Source {
            feed: Feed::listed(Box::new(cases.into_iter().map(Ok))),
            index: start,
            batch: 1,
            workers: 1,
            stride: 0,
            shard: None,
        };
        let streamed = |cases: Listing| Source {
            feed: Feed::listed(cases),
            index: start,
            batch: 4,
            workers: usize::MAX,
            stride: 0,
            shard: None,
        };
        match self {
            Phase::Examples => {
                let example = |(item, _)| (Origin::Example(item), Recipe::Parts(Arc::new([])));
                one_by_one(outline.with_role(Role::Example).map(example).collect())
            }
            Phase::Saved(cases) => {
                let case =
                    |saved: &Arc<SavedCase>| (Origin::Saved(saved.clone()), saved.kept.by_value());
                one_by_one(cases.iter().map(case).collect())
            }
            Phase::Replay(origin, recipe) => one_by_one(vec![(origin.clone(), recipe.clone())]),
            Phase::Data(path) => {
                let samples = data::samples(outline.owner(), path);
                let cases = samples
                    .map(|sample| sample.map(|(place, recipe)| (Origin::Sample(place), recipe)));
                streamed(Box::new(cases))
            }
            Phase::Fuzzed(paths) => {
                let (paths, outline) = (paths.clone(), outline.clone());
                streamed(Box::new((0..paths.len()).map(move |at| {
                    let (place, recipe) = corpus::load(outline.owner(), &paths[at])?;
                    Ok((Origin::Fuzzed(place), recipe))
                })))
            }
            Phase::Generated(cases) => Source {
                feed: Feed::Fresh(0..*cases),
                index: start,
                // Small runs are often slow ones, which need small batches to use every core.
                batch: cases.div_ceil(64).clamp(1, LARGEST_BATCH) as usize,
                workers: usize::try_from(*cases).unwrap_or(usize::MAX).max(1),
                stride: cases.div_ceil(SAMPLE),
                shard: None,
            },
        }
    }
}

impl Source {
    pub fn unsampled(self) -> Source {
        Source { stride: 0, ..self }
    }

    /// Only the cases that fall to `shard`, under the indices that they have in a whole run.
    pub fn share(mut self, shard: Option<Shard>) -> Source {
        match (&mut self.feed, shard) {
            (_, None) => {}
            (Feed::Fresh(numbers), Some(shard)) => {
                *numbers = shard.stretch_of(numbers.end);
                self.index += numbers.start;
            }
            // How many there are is not known, so they are dealt out in turn.
            (Feed::Listed(_), Some(_)) => (self.shard, self.batch) = (shard, 1),
        }
        self
    }

    pub fn next_index(&self) -> u64 {
        self.index
    }

    /// Refills `cases`, and notes in `tally` what could not be read. False when nothing is left.
    pub fn next_batch(&mut self, cases: &mut Vec<Case>, tally: &mut Tally) -> bool {
        match &mut self.feed {
            Feed::Fresh(numbers) => {
                let count = (self.batch as u64).min(numbers.end - numbers.start);
                renumber(cases, count as usize, self.index, numbers.start);
                numbers.start += count;
            }
            Feed::Listed(listed) => {
                cases.clear();
                // A problem waits for the next batch, so that problems keep the order of their lines.
                while cases.len() < self.batch {
                    let index = self.index + cases.len() as u64;
                    match listed.next_if(|next| next.is_ok() || cases.is_empty()) {
                        Some(Ok(_)) if self.shard.is_some_and(|shard| !shard.owns(index)) => {
                            self.index += 1;
                            tally.passed_over += 1;
                        }
                        Some(Ok((origin, recipe))) => cases.push(Case { index, origin, recipe }),
                        Some(Err(problem)) => tally.problem(problem),
                        None => break,
                    }
                }
            }
        }
        self.index += cases.len() as u64;
        !cases.is_empty() || !tally.problems.is_empty() || tally.passed_over > 0
    }
}

/// Makes `cases` the next `count` generated ones, in place, which is cheaper than making them anew.
fn renumber(cases: &mut Vec<Case>, count: usize, index: u64, number: u64) {
    if cases.len() != count || cases.first().is_some_and(|case| !case.recipe.is_fresh()) {
        *cases = vec![Case { index, origin: Origin::Generated, recipe: Recipe::Fresh(0) }; count];
    }
    let (mut rest, mut at) = (&mut cases[..], 0);
    while let [Case { index: place, recipe: Recipe::Fresh(case), .. }, later @ ..] = rest {
        (*place, *case) = (index + at, number + at);
        (rest, at) = (later, at + 1);
    }
}
