//! The search for a program on which a mutant differs from the original.
//!
//! It starts from the programs that were seen to reach the mutant, and leaves no trace for the next
//! one. So a mutant's outcome does not depend on which others are searched for.

use std::collections::HashSet;

use oracle_driver::wire::{Status, Step, UNSEEN};

use super::corpus::is_refusal;
use super::edit::length;
use super::judge::Mismatch;
use super::print::{Scenario, scenario};
use super::program::Program;
use super::runner::run;
use super::{LARGE, Search};
use crate::diff::change::{NEW, OLD};
use crate::error::Result;
use crate::report::Difference;
use crate::rewrite::catalog::Mutant;
use crate::system::digest::digest;

/// The batches that a mutant gets. Most differ in the first.
const BATCHES: [usize; 4] = [12, 48, 192, 512];

/// Enough for an escape, such as `%2F`.
const SWEPT_BYTES: usize = 3;

/// The batches are cut short where the original would make more calls and loop iterations than this.
const MOST_WORK: u64 = 5_000_000;

/// With fewer cases than this it was not exercised, unless no more could be made.
const FEWEST_CASES: u64 = 20;

/// How many of a batch's mismatches are looked into.
const MOST_MISMATCHES: usize = 3;

pub enum Told {
    /// There is a scenario for a test if the original returned.
    Apart(Box<Difference>, Option<Scenario>),
    /// On this many programs that reached it.
    Alike(u64),
    Unexercised,
}

/// How a program is seen to come near a mutant: it reaches one of the probes, or makes one of the calls.
#[derive(Clone, Default)]
pub struct Signs {
    pub probes: Vec<u64>,
    pub calls: Vec<usize>,
}

/// A statement that ran the mutant, and did not refuse its input.
struct Accepted {
    parent: usize,
    statement: usize,
    /// A digest.
    result: u64,
}

impl Search<'_> {
    /// If it `is_brief`, it makes only the first part of the whole search.
    pub fn tell_apart(
        &mut self,
        mutant: &Mutant,
        signs: &Signs,
        seed: u64,
        is_brief: bool,
    ) -> Result<Told> {
        // Coverage takes most of a program's time, and guides nothing from here on.
        self.sides.iter_mut().for_each(|side| side.orders.map.clear());
        let kept =
            (self.sides.each_ref().map(|it| it.orders.muted.clone()), self.judge.unordered.clone());
        self.generator.values.restart(seed ^ mutant.switch);
        self.sides[NEW].orders.mutant = mutant.switch;
        let told = self.try_batches(signs, &BATCHES[..if is_brief { 1 } else { 4 }]);
        self.sides.iter_mut().zip(kept.0).for_each(|(side, muted)| side.orders.muted = muted);
        self.judge.unordered = kept.1;
        told
    }

    fn try_batches(&mut self, signs: &Signs, batches: &[usize]) -> Result<Told> {
        let mut parents =
            Vec::from_iter(signs.probes.iter().flat_map(|&it| self.corpus.reaching((OLD, it))));
        for &call in &signs.calls {
            if self.generator.is_usable[call] {
                parents.extend(
                    self.generator.first_programs(call).into_iter().filter(|it| !it.0.is_empty()),
                );
            }
        }
        let mut waiting = Vec::from_iter(parents.iter().rev().cloned());
        let (mut tried, mut cases, mut is_in_doubt, mut unassertable) =
            (HashSet::new(), 0, false, None);
        if parents.is_empty() {
            return Ok(Told::Unexercised);
        }
        let (mut work, mut accepted) = (0, Vec::new());
        for &(mut size) in batches {
            if size == BATCHES[3] {
                waiting.extend(self.sweep(&accepted, &parents));
                size += waiting.len();
            }
            let affordable = MOST_WORK.saturating_sub(work) * tried.len() as u64 / work.max(1);
            let size = if size > BATCHES[1] { size.min(affordable as usize) } else { size };
            if size == 0 {
                break;
            }
            let (programs, encoded) = self.next_batch(size, &mut waiting, &parents, &mut tried);
            let jobs: Vec<_> = programs
                .iter()
                .zip(&encoded)
                .map(|(it, code)| (&code[..], [self.limits(it, code.len()); 2]))
                .collect();
            let mut mismatches = Vec::new();
            for (program, transcripts) in programs.into_iter().zip(run(&self.sides, &jobs, false)?)
            {
                let (agreed, mismatch) = self.judge.judge(&program, &transcripts, &self.sides);
                work += transcripts[OLD].summary.work;
                let steps = transcripts[OLD].steps[..agreed].iter().map(|it| &it.0);
                let is_sign = |&(at, step): &(usize, &Step)| {
                    step.reached.iter().any(|it| signs.probes.contains(it))
                        || program.0.get(at).is_some_and(|it| signs.calls.contains(&it.call))
                };
                let ran_it = steps.enumerate().find(is_sign);
                if let Some(mismatch) = mismatch {
                    mismatches.push((program, mismatch));
                } else if let Some((at, step)) = ran_it
                    && step.status == Status::Returned
                    && !step.texts[0].1.contains(UNSEEN)
                {
                    cases += 1;
                    let result = &step.texts[0].1;
                    if at < program.0.len() && !is_refusal(result) {
                        let (parent, result) = (parents.len(), digest([result]));
                        accepted.push(Accepted { parent, statement: at, result });
                    }
                    parents.push(program);
                }
            }
            mismatches.sort_by_key(|it| {
                (!it.1.has_old_returned, it.1.exhausted, it.1.observer.is_some(), it.1.at)
            });
            for (program, mismatch) in mismatches.into_iter().take(MOST_MISMATCHES) {
                if unassertable.is_some() && !mismatch.has_old_returned {
                    break;
                }
                match self.examine(program, mismatch)? {
                    Some(told @ Told::Apart(_, Some(_))) => return Ok(told),
                    Some(told) => unassertable = Some(told),
                    None => is_in_doubt |= mismatch.exhausted.is_none(),
                }
            }
        }
        let is_exhaustive = batches.len() == BATCHES.len() && tried.len() < BATCHES[1];
        let is_enough = cases >= FEWEST_CASES || (cases > 0 && is_exhaustive);
        Ok(unassertable.unwrap_or(if is_enough && !is_in_doubt {
            Told::Alike(cases)
        } else {
            Told::Unexercised
        }))
    }

    /// Each value of a byte, since an entry of a table may show on only one. It takes a statement with a
    /// rare result: a common one, such as an empty list, depends on little of the input.
    fn sweep(&mut self, accepted: &[Accepted], parents: &[Program]) -> Vec<Program> {
        let rank = |own: &&Accepted| {
            let nodes = parents[own.parent].0[own.statement].nodes(self.plan);
            let longest = nodes.iter().filter_map(|it| length(it.1)).max().unwrap_or(0);
            let alike = accepted.iter().filter(|it| it.result == own.result).count();
            (alike, longest < SWEPT_BYTES, longest)
        };
        let Some(best) = accepted.iter().min_by_key(rank) else { return Vec::new() };
        let (program, at) = (&parents[best.parent], best.statement);
        self.generator.sweep(&program.slice(self.plan, program.0[at].label, at + 1), SWEPT_BYTES)
    }

    /// With each as the harness reads it.
    fn next_batch(
        &mut self,
        size: usize,
        waiting: &mut Vec<Program>,
        parents: &[Program],
        tried: &mut HashSet<u64>,
    ) -> (Vec<Program>, Vec<Vec<u8>>) {
        let (mut programs, mut encoded) = (Vec::new(), Vec::new());
        for _ in 0..4 * size {
            let mut program = waiting.pop().unwrap_or_else(|| {
                let [parent, donor] =
                    [(); 2].map(|()| &parents[self.generator.values.below(parents.len())]);
                self.generator.edit(parent, donor, parent.0[parent.0.len() - 1].call)
            });
            program.0.retain(|it| self.generator.is_usable[it.call]);
            for statement in program.0.iter_mut().filter(|it| self.trouble[it.call] > 2) {
                self.generator.tame(statement, LARGE);
            }
            // What a call leaves in a value may show only there.
            program.0.iter_mut().rev().take(8).for_each(|it| it.is_observed = true);
            let code = program.encode(self.plan);
            if !program.0.is_empty() && tried.insert(digest([&code])) {
                programs.push(program);
                encoded.push(code);
            }
            if programs.len() == size {
                break;
            }
        }
        (programs, encoded)
    }

    /// `None` if it does not differ in the same way again.
    fn examine(&mut self, mut program: Program, mismatch: Mismatch) -> Result<Option<Told>> {
        program.0.truncate(mismatch.at + 1);
        let Some(case) = self.confirm(&program, mismatch, 1)? else { return Ok(None) };
        let small = self.shrink(&case, true, case.has_hung())?;
        let case = self.confirm(&small, case.mismatch, 2)?;
        Ok(case.map(|case| {
            let scenario =
                case.mismatch.has_old_returned.then(|| scenario(&case.program, self.plan));
            Told::Apart(self.finding(&case).difference.into(), scenario)
        }))
    }
}
