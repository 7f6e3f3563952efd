//! From a mismatch to a finding: it is confirmed in fresh processes, shrunk, and laid to a function.

use oracle_driver::wire::{Limits, Status};

use super::Search;
use super::judge::{Gravity, Mismatch, comparable, text_of};
use super::program::{Program, Statement, Value};
use super::runner::{Transcript, run};
use super::shrink::candidates;
use crate::diff::calls::Role;
use crate::diff::change::NEW;
use crate::error::{Error, Result};
use crate::system::process::children;

/// How often a difference must come again, before and after it is shrunk.
const REPEATS: [usize; 2] = [2, 4];

/// A version that reached a limit gets this many times the fuel, and a sixth of that in memory and time.
const PATIENCE: u64 = 100;

const CANDIDATES_AT_ONCE: usize = 96;

/// About what it costs to start the harness. Candidates that cost more are run in parts.
const WORK_OF_A_START: u64 = 100_000;

/// The batches that the first findings may take to shrink, and that any later one may.
const ROUNDS: [usize; 2] = [150, 25];
const FIRST_FINDINGS: usize = 6;

/// After this many mismatches of one call that came to nothing, ever fewer are looked into.
const FUTILE: u64 = 6;

pub(super) struct Case {
    pub program: Program,
    pub transcripts: [Transcript; 2],
    pub mismatch: Mismatch,
}

impl Case {
    /// The last call that ran changed code, or else the one whose result differs.
    pub fn blamed(&self) -> usize {
        let (Mismatch { at, .. }, statements) = (self.mismatch, &self.program.0);
        let last = at.min(statements.len() - 1);
        let has_run = |&at: &usize| {
            self.transcripts
                .iter()
                .any(|it| it.steps.get(at).is_some_and(|it| !it.0.reached.is_empty()))
        };
        statements[(0..=at).rfind(has_run).map_or(last, |at| at.min(last))].call
    }

    pub fn has_hung(&self) -> bool {
        self.transcripts.iter().flat_map(|it| &it.steps).any(|it| it.0.status == Status::OutOfTime)
    }

    pub fn texts(&self) -> [&str; 2] {
        let [old, new] = self.transcripts.each_ref().map(|it| &it.steps[self.mismatch.at].0);
        [text_of(old, new, self.mismatch.observer), text_of(new, old, self.mismatch.observer)]
    }
}

impl Search<'_> {
    fn is_known(&self, case: &Case) -> bool {
        let known = self.findings.get(&self.plan.calls[case.blamed()].name);
        known.is_some_and(|it| it.gravity >= case.mismatch.gravity)
    }

    pub(super) fn triage(&mut self, mut case: Case) -> Result<()> {
        let (blamed, observer) = (case.blamed(), case.mismatch.observer);
        if observer.is_some_and(|it| self.sides[NEW].orders.muted.contains(&(it as u64))) {
            return Ok(());
        }
        if self.is_known(&case) {
            self.tallies[blamed].note_reached(&case.transcripts, case.mismatch.at);
            return Ok(());
        }
        self.futile[blamed] += 1;
        if self.futile[blamed] > FUTILE && !self.futile[blamed].is_power_of_two() {
            let tally = &mut self.tallies[blamed];
            tally.unsteady += u64::from(tally.unsteady > 0 && case.mismatch.exhausted.is_none());
            return Ok(());
        }
        // An iterator is run to its end only in the last statement, so there is more to see in a cut.
        case.program.0.truncate(case.mismatch.at + 1);
        // With the fuel that confirms it, a busy machine may run out of time first.
        let has_hung = case.has_hung();
        let confirmed = self.confirm(&case.program, case.mismatch, REPEATS[0]);
        if children::interrupted() && case.mismatch.exhausted.is_none() {
            self.findings.insert(self.plan.calls[blamed].name.clone(), self.finding(&case));
        }
        let Some(case) = confirmed? else { return Ok(()) };

        // If the run is stopped while this shrinks, it is reported as it is.
        let name = &self.plan.calls[case.blamed()].name;
        let earlier = self.findings.insert(name.clone(), self.finding(&case));
        let (mismatch, small) =
            (case.mismatch, self.shrink(&case, self.findings.len() > FIRST_FINDINGS, has_hung)?);
        let small = self.confirm(&small, mismatch, REPEATS[1])?;
        self.findings.remove(name);
        self.findings.extend(earlier.map(|earlier| (name.clone(), earlier)));
        let case = match small {
            Some(small) => Some(small),
            None => self.confirm(&case.program, mismatch, REPEATS[1])?,
        };
        if let Some(case) = case.filter(|case| !self.is_known(case)) {
            let blamed = case.blamed();
            self.tallies[blamed].note_reached(&case.transcripts, case.mismatch.at);
            self.findings.insert(self.plan.calls[blamed].name.clone(), self.finding(&case));
            // Other functions may well differ on the same input.
            for (at, statement) in
                case.program.0.iter().enumerate().filter(|it| it.1.call == blamed)
            {
                for call in self
                    .generator
                    .alike(statement.call)
                    .into_iter()
                    .filter(|&it| self.plan.calls[it].is_target)
                {
                    let mut program = case.program.clone();
                    program.0[at].call = call;
                    self.corpus.waiting.push(program);
                }
            }
            // It would be all that is seen of any value that it is made on.
            if self.plan.calls[blamed].observes().is_some()
                && case.mismatch.gravity > Gravity::Rounding
            {
                self.mute(blamed);
            }
        }
        Ok(())
    }

    pub(super) fn mute(&mut self, observer: usize) {
        self.sides.iter_mut().for_each(|side| side.orders.muted.push(observer as u64));
    }

    /// The case, if it differs in the same way each time.
    pub(super) fn confirm(
        &mut self,
        program: &Program,
        like: Mismatch,
        repeats: usize,
    ) -> Result<Option<Case>> {
        let mut program = program.clone();
        let bytes = program.encode(self.plan);
        let mut limits = [self.limits(&program, bytes.len()); 2];
        if let Some(Limits { fuel, bytes, milliseconds, .. }) =
            like.exhausted.map(|version| &mut limits[version])
        {
            (*fuel, *bytes, *milliseconds) =
                (*fuel * PATIENCE, *bytes * (PATIENCE / 6), *milliseconds * 3);
        }
        let mut first: Option<Case> = None;
        for _ in 0..if like.exhausted.is_some() { 1 } else { repeats } {
            let Some(transcripts) = run(&self.sides, &[(&bytes, limits)], false)?.pop() else {
                return Err(Error::Interrupted);
            };
            let mismatch = self.judge.judge(&program, &transcripts, &self.sides).1;
            let case =
                mismatch.map(|mismatch| Case { program: program.clone(), transcripts, mismatch });
            let call = like
                .observer
                .or(program.0.get(like.at).or(program.0.last()).map(|it| it.call))
                .unwrap_or(0);
            let is_debug = self.plan.calls[call].role == Role::Debug;
            let texts = |case: &Case, is_unordered| {
                case.texts().map(|text| comparable(text, is_debug, is_unordered))
            };
            match (case, &first) {
                (Some(case), None) => first = Some(case),
                (Some(case), Some(first))
                    if case.mismatch == first.mismatch
                        && texts(&case, false) == texts(first, false) => {}
                (None, _) if like.exhausted.is_some() => return Ok(None),
                (case, first) => {
                    let is_shuffled =
                        |case: &Case| matches!(texts(case, true), [old, new] if old == new);
                    let mut seen = case.iter().chain(first).peekable();
                    if seen.peek().is_some() && seen.all(is_shuffled) {
                        self.judge.unordered.insert(call);
                    } else if like.observer.is_some() {
                        self.mute(call);
                    } else {
                        self.tallies[call].unsteady += 1;
                    }
                    return Ok(None);
                }
            }
        }
        Ok(first)
    }

    /// The first of `programs` that differs as `like` does.
    fn first_to_differ(
        &self,
        programs: Vec<Program>,
        like: &Case,
    ) -> Result<Option<(usize, Program)>> {
        let work = like.transcripts.iter().map(|it| it.summary.work).max().unwrap_or(0);
        let (mut size, mut start) = (1 + (WORK_OF_A_START / (1 + work)) as usize, 0);
        while start < programs.len() {
            let part = programs[start..].iter().take(size).cloned().collect();
            if let Some((at, program)) = self.first_in_one_run(part, like.mismatch)? {
                return Ok(Some((start + at, program)));
            }
            (start, size) = (start + size, 2 * size);
        }
        Ok(None)
    }

    fn first_in_one_run(
        &self,
        mut programs: Vec<Program>,
        like: Mismatch,
    ) -> Result<Option<(usize, Program)>> {
        let encoded: Vec<_> = programs.iter_mut().map(|it| it.encode(self.plan)).collect();
        let jobs: Vec<_> = programs
            .iter()
            .zip(&encoded)
            .map(|(it, bytes)| (&bytes[..], [self.limits(it, bytes.len()); 2]))
            .collect();
        for (at, (mut program, transcripts)) in
            programs.into_iter().zip(run(&self.sides, &jobs, false)?).enumerate()
        {
            let mismatch = self
                .judge
                .judge(&program, &transcripts, &self.sides)
                .1
                .filter(|_| !program.0.is_empty());
            if let Some(it) = mismatch.filter(|it| {
                it.gravity >= like.gravity
                    && it.exhausted == like.exhausted
                    && it.has_old_returned >= like.has_old_returned
            }) {
                program.0.truncate(it.at + 1);
                return Ok(Some((at, program)));
            }
        }
        Ok(None)
    }

    /// It `is_brief` where there are many findings.
    pub(super) fn shrink(&self, case: &Case, is_brief: bool, has_hung: bool) -> Result<Program> {
        let mut best = case.program.clone();
        let mut rounds = if has_hung { 3 } else { ROUNDS[usize::from(is_brief)] };
        if let Some(observer) = case.mismatch.observer {
            best = self
                .first_to_differ(self.with_call_of(observer, &best), case)?
                .map_or(best, |it| it.1);
        }
        let (mut place, mut has_shrunk) = (0, false);
        while rounds > 0 {
            let (mut places, mut programs) = (Vec::new(), Vec::new());
            while let (true, Some(mut more)) =
                (programs.len() < CANDIDATES_AT_ONCE, candidates(&best, self.plan, place))
            {
                // At a program's end an iterator is run, which would lay what it does to its maker.
                let drains = |it: &Program| {
                    it.0.last().is_some_and(|it| self.plan.calls[it.call].gives_an_iterator)
                };
                more.retain(|it| drains(&best) || !drains(it));
                places.extend(more.iter().map(|_| place));
                programs.extend(more);
                place += 1;
            }
            if programs.is_empty() {
                (place, rounds) = (0, if std::mem::take(&mut has_shrunk) { rounds } else { 0 });
                continue;
            }
            if let Some((at, smaller)) = self.first_to_differ(programs, case)? {
                (best, place, has_shrunk) = (smaller, places[at], true);
            }
            rounds -= 1;
        }
        Ok(best)
    }

    /// With the observer as a statement of its own, on each variable that it can take.
    fn with_call_of(&self, observer: usize, program: &Program) -> Vec<Program> {
        let label = program.0.iter().map(|it| it.label).max().unwrap_or(0) + 1;
        let parts = program.0.iter().rev().flat_map(|it| {
            self.plan.calls[it.call].parts.iter().enumerate().map(|part| (it.label, part))
        });
        let fitting =
            parts.filter(|(_, (_, part))| Some(part.ty) == self.plan.calls[observer].observes());
        let with = |(own, (part, _))| {
            let call = Statement {
                label,
                call: observer,
                arguments: vec![Value::Variable((own, part))],
                is_observed: false,
            };
            Program(
                program
                    .0
                    .iter()
                    .map(|it| Statement { is_observed: false, ..it.clone() })
                    .chain([call])
                    .collect(),
            )
        };
        fitting.map(with).take(8).collect()
    }
}
