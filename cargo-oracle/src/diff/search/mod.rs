//! The search for a program on which the two versions differ.
//!
//! It runs here, and each version only in its harness. So a crash loses nothing, and nothing of the
//! engine is compiled for the user's crate.

mod characters;
mod corpus;
mod edit;
mod encoded;
mod finding;
mod generate;
mod given;
mod judge;
pub mod mutant;
pub mod print;
mod program;
pub mod runner;
mod shrink;
mod sizes;
pub mod tally;
mod triage;
mod words;

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use oracle_core::__cli::{Values, grouped};
use oracle_driver::wire::{Limits, NO_OBSERVER, Status};

use super::calls::Plan;
use crate::error::{Error, Result};
use crate::report::Difference;
use crate::system::digest::digest;
use crate::system::process::children;
use crate::system::progress::Progress;
use crate::system::variables::number;
use corpus::{Corpus, Probe};
use generate::Generator;
pub use judge::Gravity;
use judge::{Judge, is_exhaustion};
use program::Program;
use runner::{Side, Transcript};
use tally::Tally;
use triage::Case;

/// The function calls and loop iterations that one call may make, and more for each byte of input.
const FUEL: u64 = 20_000;
const FUEL_FOR_A_BYTE: u64 = 30;
/// A call that finishes on no input at all gets this many times more.
const MORE_FUEL: u64 = 100;
const BYTES: u64 = 64 << 20;
const MILLISECONDS: u64 = 2000;
/// An iterator is run for this many items. It gets more for a long input, and to pass a length in
/// the change, up to the second.
const ITEMS: [usize; 2] = [300, 5000];

const CASES: u64 = 10_000;
const FIRST_BATCH: usize = 16;
const LARGEST_BATCH: usize = 1024;

/// The budget is in work and not time, so that a seed gives one answer. A case of one call costs this
/// much, each further call half of it, and each edge that it takes one more.
const CASE: u64 = 4000;
/// What a process that dies or hangs costs, in cases.
const FOR_A_DEATH: u64 = 30;
const FOR_A_HANG: u64 = 2000;

/// As multiples of the budget's `cases`: what any search gets, the most while changed code does new
/// things, and the most while some of it is not exercised.
const LEAST: u64 = 2;
const WHILE_NEW: u64 = 7;
const MOST: u64 = 12;
/// Each function adds that many cases over the first, and one that runs changed code over the second.
const FUNCTIONS: u64 = 100;
const NEAR: u64 = 8;

/// A number above this may be why a call took too much.
const LARGE: u128 = 300;

#[derive(Clone, Copy)]
pub struct Budget {
    pub cases: u64,
    pub seed: u64,
    /// It goes on for at least this long.
    pub time: Option<Duration>,
    /// Then a difference does not settle the verdict.
    pub has_accepted: bool,
}

impl Budget {
    /// As a suite, it heeds `ORACLE_CASES` and `ORACLE_SEED`.
    pub fn from_variables(time: Option<Duration>) -> Result<Self> {
        Ok(Self {
            cases: number("ORACLE_CASES")?.unwrap_or(CASES).clamp(1, 1 << 32),
            seed: number("ORACLE_SEED")?.unwrap_or(0),
            time,
            has_accepted: false,
        })
    }
}

pub struct Finding {
    pub call: usize,
    pub gravity: Gravity,
    pub difference: Difference,
}

/// Unless all of the change has been exercised, the probes that are nearest to the rest.
pub type Left<'a> = &'a dyn Fn(&[Tally], &BTreeMap<String, Finding>) -> Option<Vec<Probe>>;

pub struct Search<'a> {
    plan: &'a Plan<'a>,
    pub sides: [Side; 2],
    generator: Generator<'a>,
    judge: Judge<'a>,
    corpus: Corpus,
    /// Hashes of the programs so far.
    tried: HashSet<u64>,
    work: u64,
    /// For each call: how often large numbers in it cost too much, how often it hung, and how many
    /// of its mismatches were looked into.
    trouble: Vec<usize>,
    hangs: Vec<usize>,
    futile: Vec<u64>,
    pub tallies: Vec<Tally>,
    /// By the name of the function.
    pub findings: BTreeMap<String, Finding>,
}

impl<'a> Search<'a> {
    /// `lengths` are those that the change may be about.
    pub fn new(
        plan: &'a Plan,
        is_usable: Vec<bool>,
        sides: [Side; 2],
        values: Values,
        lengths: Vec<usize>,
        twins: &[[u64; 2]],
    ) -> Self {
        let count = plan.calls.len();
        Self {
            plan,
            sides,
            generator: Generator::new(plan, is_usable, values, lengths),
            judge: Judge { plan, unordered: HashSet::new() },
            corpus: Corpus::new(twins),
            tried: HashSet::new(),
            work: 0,
            trouble: vec![0; count],
            hangs: vec![0; count],
            futile: vec![0; count],
            tallies: vec![Tally::default(); count],
            findings: BTreeMap::new(),
        }
    }

    /// Starts from inputs that a suite gives to a function, each with the `Debug` text of its arguments.
    pub fn give(&mut self, call: usize, inputs: &[Vec<String>]) {
        if self.generator.is_usable[call] {
            self.corpus
                .waiting
                .extend(inputs.iter().rev().map(|texts| self.generator.given(call, texts)));
        }
    }

    /// What it has found is kept, however it ends.
    pub fn run(&mut self, budget: Budget, left: Left) -> Result<()> {
        let (plan, began) = (self.plan, Instant::now());
        let all: Vec<_> = (0..plan.calls.len())
            .filter(|&at| plan.calls[at].is_target && self.generator.is_usable[at])
            .collect();
        let (unit, extra) =
            (budget.cases * CASE, all.len() as u64 * budget.cases * CASE / FUNCTIONS);
        let (mut least, most, progress) =
            (LEAST * unit + extra, MOST * unit + extra, Progress::new(100));
        self.run_encoders()?;
        // Each is called before any is varied.
        for &call in all.iter().rev() {
            self.corpus.waiting.extend(self.generator.first_programs(call));
        }
        let (mut size, mut last_news) = (FIRST_BATCH, 0);
        while !children::interrupted() {
            let has_diverged = |call: usize| {
                self.findings
                    .get(&plan.calls[call].name)
                    .is_some_and(|it| it.gravity == Gravity::Result)
            };
            let usable = || all.iter().copied().filter(|&call| self.generator.is_usable[call]);
            let mut targets: Vec<_> = usable().filter(|&call| !has_diverged(call)).collect();
            let left = left(&self.tallies, &self.findings);
            let is_exercised = left.is_none();
            self.corpus.focus = left.unwrap_or_default();
            if targets.is_empty() && !is_exercised {
                targets.extend(usable());
            }
            let is_settled = !budget.has_accepted
                && self.findings.values().any(|it| it.gravity > Gravity::Rounding);
            let has_more = !is_settled
                && (!is_exercised
                    || self.work < (last_news + 2 * unit).min(WHILE_NEW * unit + extra));
            let has_time = budget.time.is_some_and(|time| began.elapsed() < time);
            let near = targets.iter().filter(|&&call| self.tallies[call].ran_changed_code()).count()
                as u64;
            let is_owed = self.work < (least + near * unit / NEAR).min(most)
                || (self.corpus.waiting.len() > FIRST_BATCH && self.work < most);
            if targets.is_empty() || !(is_owed || (has_more && self.work < most) || has_time) {
                return Ok(());
            }
            progress.update(
                100 * self.work.min(most) / most.max(1),
                &format!("{} cases of {} tried", grouped(self.tried.len() as u64), plan.library()),
            );
            let found = self.findings.len();
            if self.batch(size, &targets)? {
                last_news = self.work;
            }
            if self.findings.len() > found {
                least = least.max(self.work + unit / 4);
            }
            size = LARGEST_BATCH.min(2 * size).min(budget.cases as usize / 4 + FIRST_BATCH);
        }
        Err(Error::Interrupted)
    }

    fn limits(&self, program: &Program, bytes: usize) -> Limits {
        let needs_more = |it: &program::Statement| {
            self.tallies[it.call].exhausted > 8 + 50 * self.tallies[it.call].agreed
        };
        let length =
            self.generator.lengths.iter().filter(|&&it| it <= ITEMS[1]).max().unwrap_or(&0);
        let fuel = FUEL * if program.0.iter().any(needs_more) { MORE_FUEL } else { 1 }
            + FUEL_FOR_A_BYTE * (bytes + length) as u64;
        Limits {
            fuel,
            items: (ITEMS[0].max(length + 2) + bytes / 8) as u64,
            bytes: BYTES + 100 * bytes as u64,
            milliseconds: MILLISECONDS + bytes as u64 / 200,
        }
    }

    /// Gives whether it did something new with changed code.
    fn batch(&mut self, size: usize, targets: &[usize]) -> Result<bool> {
        let near: Vec<_> =
            targets.iter().copied().filter(|&call| self.tallies[call].ran_changed_code()).collect();
        let needy: Vec<_> = targets
            .iter()
            .copied()
            .filter(|&call| self.tallies[call].agreed < 8 + self.tallies[call].refused)
            .collect();
        let (mut programs, mut encoded, mut bytes) = (Vec::new(), Vec::new(), 0);
        for turn in 0..4 * size {
            let choices =
                Some([&near[..], targets, &near, &needy][turn % 4]).filter(|it| !it.is_empty());
            let target = self.generator.pick(choices.unwrap_or(targets)).unwrap_or(0);
            let mut program = self.corpus.next(&mut self.generator, target);
            program.0.retain(|it| self.generator.is_usable[it.call]);
            for statement in &mut program.0 {
                if self.generator.values.below(1 + self.trouble[statement.call].pow(2)) > 1 {
                    self.generator.tame(statement, LARGE);
                }
            }
            program.0.last_mut().into_iter().for_each(|last| last.is_observed = true);
            let code = program.encode(self.plan);
            self.work += CASE / 4;
            if !program.0.is_empty() && self.tried.insert(digest([&code])) {
                bytes += code.len();
                programs.push(program);
                encoded.push(code);
            }
            if programs.len() == size || bytes > 8 << 20 {
                break;
            }
        }
        let jobs: Vec<_> = programs
            .iter()
            .zip(&encoded)
            .map(|(it, code)| (&code[..], [self.limits(it, code.len()); 2]))
            .collect();
        let mut has_news = false;
        for (program, mut transcripts) in
            programs.into_iter().zip(runner::run(&self.sides, &jobs, true)?)
        {
            let (agreed, mismatch) = self.judge.judge(&program, &transcripts, &self.sides);
            tally::count(&mut self.tallies, &program, &transcripts, agreed);
            self.charge(
                &program,
                &transcripts,
                agreed,
                mismatch.is_some_and(|it| it.exhausted.is_none()),
            );
            for (side, transcript) in self.sides.iter_mut().zip(&transcripts) {
                let ran_changed_code = transcript.steps.iter().any(|it| !it.0.reached.is_empty());
                side.orders.known[usize::from(ran_changed_code)]
                    .extend(&transcript.summary.features);
            }
            if transcripts.iter().flat_map(|it| &it.steps).all(|it| !is_exhaustion(it.0.status)) {
                has_news |= self.corpus.learn(&program, &mut transcripts, &mut self.generator);
            }
            if let Some(mismatch) = mismatch {
                self.triage(Case { program, transcripts, mismatch })?;
            }
        }
        Ok(has_news)
    }

    /// Counts what a program cost, and sees that later ones do not cost as much in the same way.
    fn charge(
        &mut self,
        program: &Program,
        transcripts: &[Transcript; 2],
        agreed: usize,
        differs: bool,
    ) {
        let work = transcripts[0].summary.work.max(transcripts[1].summary.work);
        self.work += CASE / 4 * (1 + 2 * program.0.len() as u64) + work;
        let ends = transcripts.iter().filter_map(|it| Some(&it.steps.get(agreed)?.0));
        let end = ends
            .filter(|it| is_exhaustion(it.status) || it.status == Status::Died)
            .max_by_key(|it| it.status == Status::OutOfTime);
        let at = agreed.min(program.0.len() - 1);
        let call = program.0[at].call;
        if let Some(end) = end {
            self.work += CASE
                * match end.status {
                    Status::OutOfTime => FOR_A_HANG,
                    Status::OutOfFuel => 0,
                    _ => FOR_A_DEATH,
                };
            let tally = &mut self.tallies[call];
            *if end.status == Status::Died { &mut tally.died } else { &mut tally.exhausted } +=
                u64::from(!differs);
            if end.status == Status::OutOfTime && end.kept != NO_OBSERVER as u64 {
                return self.mute(end.kept as usize);
            }
            self.hangs[call] += usize::from(end.status == Status::OutOfTime);
            self.generator.is_usable[call] &= self.hangs[call] < 3;
        }
        if end.is_some() || work > 100 * CASE {
            let is_large =
                |it: &&program::Statement| !Program(vec![(*it).clone()]).is_small(self.plan, LARGE);
            let blamed = program.0[..=at].iter().rfind(is_large).map(|it| it.call);
            blamed
                .into_iter()
                .for_each(|call| self.trouble[call] = (self.trouble[call] + 1).min(30));
        }
    }
}
