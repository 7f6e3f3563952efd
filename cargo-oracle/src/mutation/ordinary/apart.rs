//! Mutants that no switch can reach. Each is written into a copy of the source, and built by itself.
//!
//! Nothing tells which tests such a mutant bears on, so it gets them all, and the suites too.

use std::collections::HashMap;
use std::mem;
use std::time::{Duration, Instant};

use oracle_core::__cli::{counted, locked};
use oracle_switch::INAPPLICABLE;

use super::baseline::{Baseline, FLAKY, leave_out};
use super::inventory::{Inventory, Test};
use super::trial::{Tested, Trial};
use super::worker::Workers;
use crate::cargo::{Apart, MutatedBuild, Scope, Workspace};
use crate::error::{Error, Result, headline};
use crate::report::{Outcome, Report};
use crate::rewrite::catalog::Mutant;
use crate::runner::discovery::is_named_as_a_suite;
use crate::system::progress::{self, Progress};

/// The compiler gets this many times what the original took, and the spare besides.
const PATIENCE: (u32, Duration) = (10, Duration::from_secs(120));

pub struct BuildsApart<'a> {
    pub workspace: &'a Workspace,
    /// These two are those of the build with every other mutant.
    pub scope: &'a Scope,
    pub inventory: &'a Inventory,
    pub workers: &'a Workers,
    /// No build but the first is begun after it.
    pub deadline: Instant,
}

/// The tests, built apart with no mutant.
struct Original {
    inventory: Inventory,
    baseline: Baseline,
    /// By its title, the place of each test. `None` for one that is left out.
    places: HashMap<String, Option<usize>>,
    /// Unlike the tests, the programs that they start are replaced by each build.
    has_programs: bool,
    limit: Duration,
}

impl BuildsApart<'_> {
    /// The results that there are, each in the place of its mutant, and why it stopped early if it did.
    pub fn try_all(
        &self,
        mutants: &[&Mutant],
        report: &mut Report,
    ) -> (Vec<Option<Tested>>, Result<()>) {
        let (mut all, count) =
            (Vec::from_iter(mutants.iter().map(|_| None)), counted(mutants.len() as u64, "mutant"));
        self.inventory.unlock();
        progress::say(&format!("preparing a separate build for {count}"));
        let result = match self.original() {
            Err(Error::Build(why)) => {
                report
                    .warnings
                    .push(format!("{count} could not be built apart: {}", headline(&why)));
                Ok(())
            }
            original => original.and_then(|it| self.each(it, mutants, &mut all, report)),
        };
        (all, result)
    }

    fn each(
        &self,
        mut original: Original,
        mutants: &[&Mutant],
        all: &mut [Option<Tested>],
        report: &mut Report,
    ) -> Result<()> {
        let (progress, turns) = (Progress::new(mutants.len()), in_turns(mutants));
        progress.begin("building and testing each of them");
        while let Some(&place) = turns.iter().find(|&&place| all[place].is_none()) {
            let tested = self.try_one(mutants[place], &original)?;
            match tested.witness {
                Some(test) if !self.is_steady(test, &original)? => {
                    original.places.insert(original.inventory.tests[test].title.clone(), None);
                    leave_out(&original.inventory, &[test], FLAKY, report);
                    all.iter_mut().for_each(|it| drop(it.take_if(|it| it.witness == Some(test))));
                }
                _ => all[place] = Some(tested),
            }
            let left = all.iter().filter(|it| it.is_none()).count();
            progress.update((all.len() - left) as u64, &format!("{left} left to build"));
            if left > 0 && Instant::now() > self.deadline {
                let left = counted(left as u64, "mutant");
                report
                    .warnings
                    .push(format!("there was no time to build {left} apart; `--time` allows more"));
                break;
            }
        }
        Ok(())
    }

    fn original(&self) -> Result<Original> {
        let began = Instant::now();
        let mut build = self.build(None, None)?;
        let (_lock, limit) = (build.lock.take(), began.elapsed() * PATIENCE.0 + PATIENCE.1);
        let inventory = self.take_inventory(&mut build)?;
        let (baseline, failing) = Baseline::of_costs(&inventory, self.workers)?;
        let left_out = locked(&self.inventory.left_out);
        let place = |(place, test): (usize, &Test)| {
            let is_believed = !failing.contains(&place) && !left_out.contains(&test.title);
            (test.title.clone(), is_believed.then_some(place))
        };
        let places: HashMap<_, _> = inventory.tests.iter().enumerate().map(place).collect();
        if places.values().all(Option::is_none) {
            return Err(Error::Build("no test passes alone".into()));
        }
        Ok(Original { inventory, baseline, places, has_programs: build.has_programs, limit })
    }

    /// Its witness is a place among the original's tests.
    fn try_one(&self, mutant: &Mutant, original: &Original) -> Result<Tested> {
        let mut build = match self.build(Some(mutant), Some(original.limit)) {
            Err(Error::Build(why)) => return Ok(Tested::unviable(headline(&why).into())),
            build => build?,
        };
        // Doctests are slow to build, so they come last.
        let (_lock, mut doctests) = (build.lock.take(), mem::take(&mut build.doctests));
        loop {
            let mut inventory = self.take_inventory(&mut build)?;
            // One that the original lacks is a doctest that is only compiled, and now fails at that.
            inventory.tests.retain(|test| original.places.get(&test.title) != Some(&None));
            let place = |test: &Test| *original.places.get(&test.title)?;
            let cost = |test| place(test).map(|it| original.baseline.costs[it]).unwrap_or_default();
            let all = (0..inventory.tests.len() as u32).collect();
            let baseline = Baseline {
                costs: inventory.tests.iter().map(cost).collect(),
                reaching: [(mutant.probe, all), (mutant.probe | INAPPLICABLE, Vec::new())].into(),
            };
            let mut tested =
                Trial::new(&inventory, self.workers, &baseline).of(mutant, &mut None)?;
            tested.tests = original.places.values().flatten().count() as u64;
            if let Some(test) = tested.witness {
                tested.witness = place(&inventory.tests[test]);
                return Ok(tested);
            } else if doctests.is_empty() {
                tested.outcome = Outcome::Survived;
                return Ok(tested);
            }
            build = MutatedBuild {
                doctests: mem::take(&mut doctests),
                is_apart: true,
                ..Default::default()
            };
        }
    }

    fn is_steady(&self, test: usize, original: &Original) -> Result<bool> {
        let _programs = original.has_programs.then(|| self.build(None, None)).transpose()?;
        Trial::new(&original.inventory, self.workers, &original.baseline)
            .is_steady(&mut None, test, true)
    }

    fn build(&self, mutant: Option<&Mutant>, limit: Option<Duration>) -> Result<MutatedBuild> {
        let apart = Some(Apart { mutant: mutant.cloned(), limit });
        MutatedBuild::new(self.workspace, &Scope { apart, ..self.scope.clone() })
    }

    fn take_inventory(&self, build: &mut MutatedBuild) -> Result<Inventory> {
        let mut inventory = Inventory::take(self.workspace, build, "")?;
        let is_suite = |test: &Test| test.name.as_deref().is_some_and(is_named_as_a_suite);
        inventory.tests.retain(|test| self.scope.has_ordinary_tests || is_suite(test));
        Ok(inventory)
    }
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
