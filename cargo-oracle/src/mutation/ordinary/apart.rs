//! Mutants that no switch can reach. Each is written into a copy of the source, and built by itself.
//!
//! Nothing tells which tests such a mutant bears on, so it gets them all, and the suites too.

use std::collections::HashMap;
use std::mem;
use std::time::{Duration, Instant};

use oracle_core::__cli::counted;
use oracle_switch::INAPPLICABLE;

use super::baseline::{Baseline, Cost};
use super::inventory::Inventory;
use super::trial::{Tested, Trial};
use super::worker::Workers;
use crate::cargo::{Apart, MutatedBuild, Scope, Workspace};
use crate::error::{Error, Result};
use crate::report::Outcome;
use crate::rewrite::catalog::Mutant;
use crate::runner::discovery::is_named_as_a_suite;
use crate::system::progress::{self, Progress};

/// The compiler gets this many times what the original took, and the spare besides.
const PATIENCE: (u32, Duration) = (10, Duration::from_secs(120));

pub struct BuildsApart<'a> {
    pub workspace: &'a Workspace,
    /// That of the build with every other mutant.
    pub scope: &'a Scope,
    pub workers: &'a Workers,
    /// No build but the first is begun after it.
    pub deadline: Instant,
}

/// A result, with the title of the test on whose word it rests.
type Tried = (Tested, Option<String>);

impl BuildsApart<'_> {
    /// The results of those that there was time for, in the order given.
    pub fn try_all<'m>(
        &self,
        mutants: &[&'m Mutant],
        warnings: &mut Vec<String>,
    ) -> Result<Vec<(&'m Mutant, Tested)>> {
        if mutants.is_empty() {
            return Ok(Vec::new());
        }
        let (count, began) = (counted(mutants.len() as u64, "mutant"), Instant::now());
        progress::say(&format!(
            "building the tests with no mutant, for {count} that no switch can reach"
        ));
        let costs = match self.original(|inventory| Baseline::passing(inventory, self.workers)) {
            Ok(costs) if costs.is_empty() => Err("no test passes alone".to_owned()),
            Err(Error::Build(why)) => Err(headline(&why)),
            costs => Ok(costs?),
        };
        let note = |why: &String| warnings.push(format!("{count} could not be built apart: {why}"));
        let Ok(costs) = costs.inspect_err(note) else { return Ok(Vec::new()) };

        let (limit, progress) =
            (began.elapsed() * PATIENCE.0 + PATIENCE.1, Progress::new(mutants.len()));
        progress.begin("building each of them apart");
        let mut tried = Vec::new();
        for place in in_turns(mutants) {
            tried.push((place, self.try_one(mutants[place], limit, &costs)?));
            progress.step();
            if Instant::now() > self.deadline {
                break;
            }
        }
        drop(progress);
        self.keep_believable(&mut tried, &costs)?;
        if tried.len() < mutants.len() {
            let left = counted((mutants.len() - tried.len()) as u64, "mutant");
            warnings.push(format!("there was no time to build {left} apart; `--time` allows more"));
        }
        tried.sort_by_key(|it| it.0);
        Ok(tried.into_iter().map(|(place, (tested, _))| (mutants[place], tested)).collect())
    }

    fn try_one(
        &self,
        mutant: &Mutant,
        limit: Duration,
        costs: &HashMap<String, Cost>,
    ) -> Result<Tried> {
        let mut build = match self.build(Some(mutant), limit) {
            Err(Error::Build(why)) => return Ok((Tested::unviable(headline(&why)), None)),
            build => build?,
        };
        // Doctests are slow to build, so they come last.
        let (_lock, mut doctests) = (build.lock.take(), mem::take(&mut build.doctests));
        loop {
            let inventory = self.inventory(&mut build, Some(costs))?;
            let mut baseline = baseline(&inventory, costs);
            baseline.reaching.insert(mutant.probe, (0..inventory.tests.len() as u32).collect());
            baseline.reaching.insert(mutant.probe | INAPPLICABLE, Vec::new());
            let mut tested =
                Trial::new(&inventory, self.workers, &baseline).of(mutant, &mut None)?;
            tested.tests = costs.len() as u64;
            if let Some(test) = tested.witness {
                return Ok((tested, Some(inventory.tests[test].title.clone())));
            } else if doctests.is_empty() {
                tested.outcome = Outcome::Survived;
                return Ok((tested, None));
            }
            build = MutatedBuild {
                doctests: mem::take(&mut doctests),
                is_apart: true,
                ..Default::default()
            };
        }
    }

    /// Drops what rests on a test that also fails on the original. That can only be asked now, since
    /// each build replaces the programs of the last.
    fn keep_believable(
        &self,
        tried: &mut Vec<(usize, Tried)>,
        costs: &HashMap<String, Cost>,
    ) -> Result<()> {
        let mut witnesses = costs.clone();
        witnesses.retain(|title, _| tried.iter().any(|it| it.1.1.as_ref() == Some(title)));
        if witnesses.is_empty() {
            return Ok(());
        }
        let mut build = self.build(None, Duration::MAX)?;
        let _lock = build.lock.take();
        build.doctests.retain(|_| tried.iter().flat_map(|it| &it.1.1).any(|it| it.ends_with(')')));
        let inventory = self.inventory(&mut build, Some(&witnesses))?;
        let (baseline, mut slot, mut steady) = (baseline(&inventory, costs), None, Vec::new());
        let trial = Trial::new(&inventory, self.workers, &baseline);
        for (place, test) in inventory.tests.iter().enumerate() {
            steady.extend(trial.is_steady(&mut slot, place, true)?.then_some(&test.title));
        }
        tried.retain(|it| it.1.1.as_ref().is_none_or(|title| steady.contains(&title)));
        Ok(())
    }

    fn original<T>(&self, run: impl FnOnce(&Inventory) -> Result<T>) -> Result<T> {
        run(&self.inventory(&mut self.build(None, Duration::MAX)?, None)?)
    }

    fn build(&self, mutant: Option<&Mutant>, limit: Duration) -> Result<MutatedBuild> {
        let apart = Some(Apart { mutant: mutant.cloned(), limit });
        MutatedBuild::new(self.workspace, &Scope { apart, ..self.scope.clone() })
    }

    fn inventory(
        &self,
        build: &mut MutatedBuild,
        only: Option<&HashMap<String, Cost>>,
    ) -> Result<Inventory> {
        let mut inventory = Inventory::take(self.workspace, build, "")?;
        inventory.tests.retain(|test| {
            (self.scope.has_ordinary_tests || test.name.as_deref().is_some_and(is_named_as_a_suite))
                && only.is_none_or(|it| it.contains_key(&test.title))
        });
        Ok(inventory)
    }
}

fn baseline(inventory: &Inventory, costs: &HashMap<String, Cost>) -> Baseline {
    let costs = inventory.tests.iter().map(|test| costs[&test.title]).collect();
    Baseline { costs, reaching: HashMap::new() }
}

/// Their places, such that each item has a mutant before any has two, and so has each site of an item.
fn in_turns(mutants: &[&Mutant]) -> Vec<usize> {
    let (mut places, mut counts) = (Vec::from_iter(0..mutants.len()), HashMap::new());
    places.sort_by_key(|&place| mutants[place].switch - mutants[place].probe);
    places.sort_by_cached_key(|&place| {
        let Mutant { file, function, .. } = mutants[place];
        *counts.entry((file, function)).and_modify(|count| *count += 1).or_insert(0)
    });
    places
}

fn headline(errors: &str) -> String {
    let line = errors.lines().find(|it| it.starts_with("error")).or(errors.lines().next());
    line.unwrap_or_default().to_owned()
}
