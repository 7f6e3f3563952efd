//! Trying each mutant on the tests that reach it, until one fails in a way that can be believed.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError, RwLock};
use std::time::Duration;

use oracle_core::__cli::counted;
use oracle_switch::INAPPLICABLE;

use super::baseline::{Baseline, Cost, FLAKY, leave_out};
use super::inventory::Inventory;
use super::protocol::{Containment, Ending, Reply};
use super::worker::{Worker, Workers};
use crate::error::Result;
use crate::report::{Outcome, Report};
use crate::rewrite::catalog::Mutant;
use crate::system::platform;
use crate::system::process::parallel;
use crate::system::progress::Progress;

/// How many tests the first process of a mutant runs, the second, and each later one.
const BATCHES: [usize; 3] = [1, 16, platform::MOST_NAMES];

/// A test that costs more runs after the others, and in a process of its own.
const CHEAP: Cost = Cost { fuel: 1 << 20, time: Duration::from_millis(250) };

/// A mutant gets this many times what the original needed, and the spare besides.
const FACTOR: u32 = 20;
const SPARE: Cost = Cost { fuel: 2_000_000, time: Duration::from_secs(3) };

/// How often a test must fail in a row. A runaway costs more, and is seldom chance.
const FAILURES: usize = 3;
const RUNAWAYS: usize = 2;

/// How often a test must then pass on the original: the most, or as many as fit in the time.
const CONTROLS: (u32, u32, Duration) = (2, 8, Duration::from_millis(500));

/// The detail of a mutant that tests reach, and that they were spared.
pub const NOT_TRIED: &str = "no test was run on it";

/// What the ordinary tests make of a mutant.
pub struct Tested {
    pub outcome: Outcome,
    /// How many tests reach it.
    pub tests: u64,
    pub caught_by: Option<String>,
    pub detail: Option<String>,
    /// The place of the test on whose word the outcome rests.
    pub(super) witness: Option<usize>,
}

impl Tested {
    pub(super) fn unviable(why: String) -> Self {
        Self {
            outcome: Outcome::Unviable,
            tests: 0,
            caught_by: None,
            detail: Some(why),
            witness: None,
        }
    }
}

pub struct Trial<'a> {
    inventory: &'a Inventory,
    workers: &'a Workers,
    baseline: &'a Baseline,
    /// By the test's place: it has passed its controls, or has been seen to fail on the original.
    is_steady: Vec<Mutex<bool>>,
    is_flaky: Vec<AtomicBool>,
    /// With no sandbox, tests share files and ports, so a failure is confirmed while no other runs.
    machine: RwLock<()>,
}

impl<'a> Trial<'a> {
    pub fn new(inventory: &'a Inventory, workers: &'a Workers, baseline: &'a Baseline) -> Self {
        let (is_steady, is_flaky) = inventory.tests.iter().map(|_| Default::default()).unzip();
        Self { inventory, workers, baseline, is_steady, is_flaky, machine: RwLock::new(()) }
    }

    /// The results that there are, each in the place of its mutant, and why the others are missing.
    pub fn of_all(
        &self,
        mutants: &[&Mutant],
        is_spared: impl Fn(usize) -> bool + Sync,
        report: &mut Report,
    ) -> (Vec<Option<Tested>>, Result<()>) {
        let (mut all, mut result): (Vec<Option<Tested>>, _) =
            (mutants.iter().map(|_| None).collect(), Ok(()));
        loop {
            // A test that turns out to be flaky loses all that it has caught.
            let is_void =
                |it: &mut Tested| it.witness.is_some_and(|test| self.is_flaky[test].load(Relaxed));
            all.iter_mut().for_each(|tested| drop(tested.take_if(is_void)));
            let due: Vec<_> = (0..all.len()).filter(|&place| all[place].is_none()).collect();
            if due.is_empty() || result.is_err() {
                break;
            }
            let progress = Progress::new(due.len());
            progress.begin(&format!("trying {} on the tests", counted(due.len() as u64, "mutant")));
            let results;
            (results, result) = parallel::each(due.len(), self.workers.jobs, |slot, place| {
                let mutant = mutants[due[place]];
                if is_spared(due[place]) && !self.baseline.reaching[&mutant.probe].is_empty() {
                    return Ok(Tested {
                        outcome: Outcome::Survived,
                        ..Tested::unviable(NOT_TRIED.into())
                    });
                }
                self.of(mutant, slot).inspect(|_| progress.step())
            });
            due.into_iter().zip(results).for_each(|(place, tested)| all[place] = tested);
        }
        let flaky = (0..self.is_flaky.len()).filter(|&test| self.is_flaky[test].load(Relaxed));
        leave_out(self.inventory, &flaky.collect::<Vec<_>>(), FLAKY, report);
        (all, result)
    }

    /// For a mutant that is built apart, the caller must still ask whether the witness `is_steady`.
    pub(super) fn of(&self, mutant: &Mutant, slot: &mut Option<Worker>) -> Result<Tested> {
        let mut queue = self.in_order(mutant);
        let outcome = match queue.is_empty() {
            false => Outcome::Survived,
            true if self.baseline.reaching[&(mutant.probe | INAPPLICABLE)].is_empty() => {
                Outcome::Unreached
            }
            true => Outcome::Unviable,
        };
        let tests = queue.len() as u64;
        let mut tested = Tested { outcome, tests, caught_by: None, detail: None, witness: None };
        let mut sizes = BATCHES.into_iter();
        while !queue.is_empty() {
            let batch = self.next_batch(&mut queue, sizes.next().unwrap_or(BATCHES[2]));
            let Reply { ending, started, .. } = {
                let _shared = self.machine.read();
                self.run(slot, &batch, mutant.switch)?
            };
            if ending == Ending::Passed && (batch.len() == 1 || started.len() == batch.len()) {
                continue;
            }
            let suspect = started.last().copied().unwrap_or(0);
            let unrun = (0..batch.len()).rev().filter(|it| *it != suspect && !started.contains(it));
            unrun.for_each(|place| queue.push_front(batch[place]));
            let (test, known) = (batch[suspect], Some(ending).filter(|_| batch.len() == 1));
            let title = &self.inventory.tests[test].title;
            let crash = match self.confirm(slot, test, mutant, known)? {
                Belief::Passes => continue,
                Belief::Wavers => {
                    tested.detail = Some(format!("`{title}` failed, but not each time"));
                    continue;
                }
                Belief::Ends(Ending::OutOfFuel) => {
                    Some("looped or recursed far more than the original".into())
                }
                Belief::Ends(Ending::OutOfTime) => Some("ran out of time".into()),
                Belief::Ends(Ending::Killed(how)) => Some(format!("ended the process ({how})")),
                Belief::Ends(_) => None,
            };
            return Ok(Tested {
                outcome: if crash.is_some() { Outcome::Crashed } else { Outcome::Caught },
                caught_by: crash.is_none().then(|| title.clone()),
                detail: crash.map(|how: String| format!("{how} in `{title}`")),
                witness: Some(test),
                tests,
            });
        }
        Ok(tested)
    }

    /// Cheap tests first, and of those the ones that are named for the function. What other mutants
    /// have shown plays no part, so that neither do the number of jobs and the shard.
    fn in_order(&self, mutant: &Mutant) -> VecDeque<usize> {
        let tests = self.baseline.reaching[&mutant.probe].iter().map(|&test| test as usize);
        let mut tests: Vec<_> = tests.filter(|&test| !self.is_flaky[test].load(Relaxed)).collect();
        let function = mutant.function.rsplit("::").next().unwrap_or_default();
        tests.sort_by_cached_key(|&place| {
            let (test, fuel) = (&self.inventory.tests[place], self.baseline.costs[place].fuel);
            (self.tier(place), test.name.is_none(), !test.title.contains(function), fuel, place)
        });
        tests.into()
    }

    /// 0 for a cheap test, and one more each time that the cost doubles.
    fn tier(&self, test: usize) -> u32 {
        let Cost { fuel, time } = self.baseline.costs[test];
        let times = (fuel / CHEAP.fuel).max(time.div_duration_f64(CHEAP.time) as u64);
        u64::BITS - times.leading_zeros()
    }

    /// The first test, and cheap ones that can share its process.
    fn next_batch(&self, queue: &mut VecDeque<usize>, size: usize) -> Vec<usize> {
        let (tests, mut batch) = (&self.inventory.tests, Vec::from_iter(queue.pop_front()));
        let first = &tests[batch[0]];
        if first.name.is_some() && size > 1 {
            queue.retain(|&test| {
                let joins = batch.len() < size
                    && tests[test].target == first.target
                    && self.tier(test) == 0;
                batch.extend(joins.then_some(test));
                !joins
            });
        }
        batch
    }

    /// Runs a test alone, so that no other's state bears on it. `known` is how such a run has ended.
    fn confirm(
        &self,
        slot: &mut Option<Worker>,
        test: usize,
        &Mutant { switch, is_apart, .. }: &Mutant,
        known: Option<Ending>,
    ) -> Result<Belief> {
        let is_shared = self.workers.containment == Containment::None;
        let _alone = is_shared.then(|| self.machine.write());
        let ending = match known.filter(|_| !is_shared) {
            Some(ending) => ending,
            None => self.run(slot, &[test], switch)?.ending,
        };
        let times = match ending {
            Ending::Passed => return Ok(Belief::Passes),
            Ending::Failed => FAILURES,
            _ => RUNAWAYS,
        };
        let mut repeats = true;
        for _ in 1..times {
            repeats = repeats && self.run(slot, &[test], switch)?.ending != Ending::Passed;
        }
        Ok(match repeats {
            _ if !is_apart && !self.is_steady(slot, test, !repeats)? => Belief::Passes,
            true => Belief::Ends(ending),
            false => Belief::Wavers,
        })
    }

    /// Whether the test passes on the original again and again.
    pub(super) fn is_steady(
        &self,
        slot: &mut Option<Worker>,
        test: usize,
        is_in_doubt: bool,
    ) -> Result<bool> {
        let mut is_steady = self.is_steady[test].lock().unwrap_or_else(PoisonError::into_inner);
        let (least, most, time) = CONTROLS;
        let controls = match *is_steady && !is_in_doubt {
            // A mutant that is not contained may have spoilt a fixture.
            true => u32::from(self.workers.containment == Containment::None),
            false => {
                (time.div_duration_f64(self.baseline.costs[test].time) as u32).clamp(least, most)
            }
        };
        for _ in 0..controls {
            if !self.is_flaky[test].load(Relaxed)
                && self.run(slot, &[test], 0)?.ending != Ending::Passed
            {
                self.is_flaky[test].store(true, Relaxed);
            }
        }
        *is_steady = true;
        Ok(!self.is_flaky[test].load(Relaxed))
    }

    fn run(&self, slot: &mut Option<Worker>, tests: &[usize], switch: u64) -> Result<Reply> {
        let costs = || tests.iter().map(|&test| self.baseline.costs[test]);
        // Enough for one test to take all that it may, and the others what they took before.
        let most = costs().map(|it| it.fuel).max().unwrap_or(0).saturating_mul(FACTOR.into());
        let fuel =
            costs().fold(most.saturating_add(SPARE.fuel), |sum, it| sum.saturating_add(it.fuel));
        let longest = costs().map(|it| it.time).max().unwrap_or_default();
        let time = longest * FACTOR / 2 + SPARE.time + costs().map(|it| it.time).sum();
        self.inventory.run((self.workers, slot), tests, switch, (fuel, time))
    }
}

enum Belief {
    Passes,
    /// It fails on the mutant only some of the time.
    Wavers,
    Ends(Ending),
}
