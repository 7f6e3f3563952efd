//! The trace of the unmutated code: for each case its fuel and a digest of its outputs, and for each
//! probe the cases that reach it.
//!
//! The file lasts for one run of the CLI. It holds little-endian words: a header, for each case its
//! fuel and each side's digest, and then a row of bits for each probe. The learned cases that a row
//! has come after the fixed ones, and their inputs are in a file beside it.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use oracle_switch::Mode;

use super::digest::digest;
use super::learned::{self, Kind, MOST_FUEL, Ration};
use super::token::token;
use crate::call::bracket::{Usage, under};
use crate::call::case::Case;
use crate::engine::evaluate::input_maker::InputMaker;
use crate::protocol::mutants::{Probe, TraceSummary};
use crate::sys;

const HEADER: usize = 5;

#[derive(Default)]
struct Row {
    probe: Probe,
    /// A bit for each case, as far as the last that reaches it.
    cases: Vec<u64>,
    /// Set when a learned case first reaches it.
    ration: Option<Ration>,
    /// The case that first reached it did not when run again, so it is behind a cache or a lazy
    /// initialiser, and may bear on any case.
    is_once: bool,
}

#[derive(Default)]
pub(super) struct Reach {
    sides: usize,
    baselines: Vec<u64>,
    rows: Vec<Row>,
    /// The place of each probe's row.
    places: HashMap<u64, usize>,
    too_deep: u64,
    /// The positions of the fixed cases that are accepted divergences.
    excused: Vec<usize>,
    keeps_state: bool,
    /// The probes of the functions that use a static which can change, in order.
    stateful: Vec<u64>,
    /// What the fixed cases burn in all.
    fuel: u64,
    learned: Vec<(Kind, Case)>,
    failure: Option<String>,
}

impl Reach {
    pub fn new(sides: usize, keeps_state: bool, stateful: Vec<u64>) -> Reach {
        Reach { sides, keeps_state, stateful, ..Reach::default() }
    }

    fn len(&self) -> usize {
        self.baselines.len() / (1 + self.sides)
    }

    /// Traces the next fixed case.
    pub fn add(&mut self, maker: &mut InputMaker, case: &Case) {
        let baseline = self.trace(maker, case, None).unwrap_or_else(|| vec![0; 1 + self.sides]);
        self.fuel = self.fuel.saturating_add(baseline[0]);
        self.baselines.extend(baseline);
    }

    /// Traces a learned case, and keeps it if some row takes it.
    pub fn add_learned(&mut self, maker: &mut InputMaker, case: &Case, kind: Kind) {
        if let Some(baseline) = self.trace(maker, case, Some(kind)) {
            self.baselines.extend(baseline);
            self.learned.push((kind, case.clone()));
        }
    }

    /// Gives its fuel and digests, unless it is not to be tried.
    fn trace(
        &mut self,
        maker: &mut InputMaker,
        case: &Case,
        kind: Option<Kind>,
    ) -> Option<Vec<u64>> {
        let (position, sides, input) = (self.len(), self.sides, maker.open(case)?);
        let run = |maker: &InputMaker| {
            let mut evaluator = maker.evaluator(&*input);
            let fuel = kind.map_or(u64::MAX, |_| MOST_FUEL);
            let usage = under(Mode::Trace, fuel, || _ = evaluator.evaluate(case, 0));
            let digests = (0..sides).map(|side| digest(maker, &evaluator, side));
            let baseline: Vec<_> = [usage.fuel].into_iter().chain(digests).collect();
            let fails = !evaluator.last.faults.is_empty();
            let is_excused = fails && !usage.ran_dry && maker.is_excused(&evaluator, case, &*input);
            (baseline, usage, (fails, is_excused))
        };
        let (baseline, usage, (fails, is_excused)) = run(maker);
        // The sides differ with no mutant, so it would seem to catch any.
        if is_excused {
            self.excused.extend(kind.is_none().then_some(position));
            return None;
        }
        if usage.ran_dry {
            self.too_deep += u64::from(kind.is_none());
            return None;
        }
        if fails && kind.is_some() {
            self.failure = self.failure.take().or_else(|| token(maker, case));
            return None;
        }
        let (known, mut is_taken) = (self.rows.len(), kind.is_none());
        let full = Ration::new((position - self.learned.len()) as u64, self.fuel);
        for (side, probes) in &usage.reached {
            for &key in probes {
                let place = *self.places.entry(key).or_insert(self.rows.len());
                if place == self.rows.len() {
                    self.rows
                        .push(Row { probe: Probe { key, ..Probe::default() }, ..Row::default() });
                }
                let Row { probe, cases, ration, .. } = &mut self.rows[place];
                if !probe.sides.contains(side) {
                    probe.sides.push(*side);
                    probe.fixed.extend(kind.is_none().then_some(*side));
                }
                cases.resize(position / 64 + 1, 0);
                let bit = 1 << (position % 64);
                let takes = |kind| {
                    let taken = || cases.iter().map(|word| u64::from(word.count_ones())).sum();
                    let ration = ration.get_or_insert_with(|| full.beside(taken()));
                    cases[position / 64] & bit == 0 && ration.takes(kind, case, usage.fuel)
                };
                if kind.is_none_or(takes) {
                    cases[position / 64] |= bit;
                    is_taken = true;
                }
            }
        }
        if self.rows.len() > known {
            let (_, Usage { reached, .. }, _) = run(maker);
            for row in &mut self.rows[known..] {
                row.is_once = reached.iter().all(|(_, probes)| !probes.contains(&row.probe.key));
                self.keeps_state |=
                    row.is_once || self.stateful.binary_search(&row.probe.key).is_ok();
            }
        }
        is_taken.then_some(baseline)
    }

    pub fn write(&self, path: &Path) -> io::Result<()> {
        let [all, sides, learned] =
            [self.len(), self.sides, self.learned.len()].map(|it| it as u64);
        let mut words = vec![all, sides, sys::peak_memory(), self.keeps_state.into(), learned];
        words.extend(&self.baselines);
        let mut every = vec![u64::MAX; self.len().div_ceil(64)];
        self.excused.iter().for_each(|at| every[at / 64] &= !(1 << (at % 64)));
        for row in &self.rows {
            let bits = |at| if row.is_once { every[at] } else { *row.cases.get(at).unwrap_or(&0) };
            words.extend((0..self.len().div_ceil(64)).map(bits));
        }
        learned::write(&inputs_beside(path), self.learned.iter().cloned())?;
        write_words(&stateful_beside(path), &self.stateful)?;
        write_words(path, &words)
    }

    pub fn summary(self, cases_left_out: u64) -> TraceSummary {
        let Reach { rows, keeps_state, too_deep, failure, .. } = self;
        let probes = rows.into_iter().map(|row| row.probe).collect();
        TraceSummary { probes, keeps_state, too_deep, cases_left_out, failure }
    }
}

fn inputs_beside(trace: &Path) -> PathBuf {
    trace.with_extension("inputs")
}

fn stateful_beside(trace: &Path) -> PathBuf {
    trace.with_extension("stateful")
}

fn write_words(path: &Path, words: &[u64]) -> io::Result<()> {
    fs::write(path, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
}

/// A trace as it is read back. A row is read only when it is wanted.
pub(super) struct Table {
    path: PathBuf,
    sides: usize,
    /// The fixed ones.
    cases: Vec<Case>,
    /// They are read only for a mutant that survives those.
    learned: OnceLock<Vec<(Kind, Case)>>,
    /// How many of those are examples, which come first.
    examples: usize,
    baselines: Vec<u64>,
    /// Of the fixed cases.
    pub most_fuel: u64,
    pub peak_memory: u64,
    pub keeps_state: bool,
}

fn words(path: &Path, start: usize, count: usize) -> io::Result<Vec<u64>> {
    let (mut file, mut bytes) = (File::open(path)?, vec![0; 8 * count]);
    file.seek(SeekFrom::Start(8 * start as u64))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect())
}

impl Table {
    /// `cases` start with those that were traced.
    pub fn read(path: &Path, cases: impl Iterator<Item = Case>) -> io::Result<Table> {
        let stateful = stateful_beside(path);
        oracle_switch::watch_state(words(&stateful, 0, stateful.metadata()?.len() as usize / 8)?);
        let header = words(path, 0, HEADER)?;
        let (count, sides) = (header[0] as usize, header[1] as usize);
        let baselines = words(path, HEADER, count * (1 + sides))?;
        let cases: Vec<_> = cases.take(count - header[4] as usize).collect();
        let fuels = baselines.iter().step_by(1 + sides).take(cases.len());
        Ok(Table {
            path: path.to_owned(),
            most_fuel: fuels.copied().max().unwrap_or(0),
            sides,
            examples: cases.partition_point(Case::is_example),
            cases,
            learned: OnceLock::new(),
            baselines,
            peak_memory: header[2],
            keeps_state: header[3] != 0,
        })
    }

    fn len(&self) -> usize {
        self.baselines.len() / (1 + self.sides)
    }

    /// How many cases are not learned.
    pub fn fixed(&self) -> usize {
        self.cases.len()
    }

    pub fn is_fixed(&self, case: &Case) -> bool {
        case.is_example() || case.index as usize + self.examples < self.fixed()
    }

    pub fn examples(&self) -> &[Case] {
        &self.cases[..self.examples]
    }

    /// A traced case's fuel, and the digest of each side's output.
    pub fn baseline(&self, case: &Case) -> (u64, &[u64]) {
        let position = case.index as usize + if case.is_example() { 0 } else { self.examples };
        let start = position * (1 + self.sides);
        (self.baselines[start], &self.baselines[start + 1..][..self.sides])
    }

    /// The positions of the cases that reach a probe.
    pub fn row(&self, row: usize) -> io::Result<Vec<usize>> {
        let width = self.len().div_ceil(64);
        let bits = words(&self.path, HEADER + self.baselines.len() + row * width, width)?;
        Ok((0..self.len()).filter(|at| bits[at / 64] >> (at % 64) & 1 == 1).collect())
    }

    pub fn cases_at(self: &Arc<Self>, positions: Vec<usize>) -> impl Iterator<Item = Case> + use<> {
        let table = self.clone();
        positions.into_iter().filter_map(move |position| table.case_at(position).cloned())
    }

    fn case_at(&self, position: usize) -> Option<&Case> {
        let Some(at) = position.checked_sub(self.fixed()) else { return self.cases.get(position) };
        let read = || {
            let start = (self.fixed() - self.examples) as u64;
            learned::read(&inputs_beside(&self.path), start).unwrap_or_default()
        };
        self.learned.get_or_init(read).get(at).map(|(_, case)| case)
    }
}
