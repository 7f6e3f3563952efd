//! The trace of the unmutated code: for each case its fuel and a digest of its outputs, and for each
//! probe the cases that reach it.
//!
//! The file lasts for one run of the CLI. It holds little-endian words: a header, for each case its
//! fuel and each side's digest, and then a row of bits for each probe.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oracle_switch::Mode;

use super::digest::digest;
use crate::call::bracket::{Usage, under};
use crate::call::case::Case;
use crate::engine::evaluate::input_maker::InputMaker;
use crate::protocol::mutants::TraceSummary;
use crate::sys;

const HEADER: usize = 4;

#[derive(Default)]
struct Row {
    probe: u64,
    /// A bit for each case, as far as the last that reaches it.
    cases: Vec<u64>,
    sides: Vec<usize>,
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
    keeps_state: bool,
}

impl Reach {
    pub fn new(sides: usize, keeps_state: bool) -> Reach {
        Reach { sides, keeps_state, ..Reach::default() }
    }

    fn len(&self) -> usize {
        self.baselines.len() / (1 + self.sides)
    }

    /// Traces the next case.
    pub fn add(&mut self, maker: &mut InputMaker, case: &Case) {
        let (position, start, sides) = (self.len(), self.baselines.len(), self.sides);
        self.baselines.resize(start + 1 + sides, 0);
        let Some(input) = maker.open(case) else { return };
        let run = || {
            let mut evaluator = maker.evaluator(&*input);
            let usage = under(Mode::Trace, u64::MAX, || _ = evaluator.evaluate(case, 0));
            ((0..sides).map(|side| digest(maker, &evaluator, side)).collect::<Vec<_>>(), usage)
        };
        let (digests, usage) = run();
        if usage.ran_dry {
            self.too_deep += 1;
            return;
        }
        self.baselines[start] = usage.fuel;
        self.baselines[start + 1..].copy_from_slice(&digests);
        let known = self.rows.len();
        for (side, probes) in &usage.reached {
            for &probe in probes {
                let place = *self.places.entry(probe).or_insert(self.rows.len());
                if place == self.rows.len() {
                    self.rows.push(Row { probe, ..Row::default() });
                }
                let row = &mut self.rows[place];
                row.cases.resize(position / 64 + 1, 0);
                row.cases[position / 64] |= 1 << (position % 64);
                if !row.sides.contains(side) {
                    row.sides.push(*side);
                }
            }
        }
        if self.rows.len() > known {
            let (_, Usage { reached, .. }) = run();
            for row in &mut self.rows[known..] {
                row.is_once = reached.iter().all(|(_, probes)| !probes.contains(&row.probe));
                self.keeps_state |= row.is_once;
            }
        }
    }

    pub fn write(&self, path: &Path) -> io::Result<()> {
        let mut words =
            vec![self.len() as u64, self.sides as u64, sys::peak_memory(), self.keeps_state.into()];
        words.extend(&self.baselines);
        for row in &self.rows {
            let bits = |at| if row.is_once { u64::MAX } else { *row.cases.get(at).unwrap_or(&0) };
            words.extend((0..self.len().div_ceil(64)).map(bits));
        }
        fs::write(path, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
    }

    pub fn summary(self, cases_left_out: u64) -> TraceSummary {
        let Reach { rows, keeps_state, too_deep, .. } = self;
        let probes = rows.into_iter().map(|row| (row.probe, row.sides)).collect();
        TraceSummary { probes, keeps_state, too_deep, cases_left_out }
    }
}

/// A trace as it is read back. A row is read only when it is wanted.
pub(super) struct Table {
    path: PathBuf,
    sides: usize,
    cases: Vec<Case>,
    /// How many of those are examples, which come first.
    examples: usize,
    baselines: Vec<u64>,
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
        let header = words(path, 0, HEADER)?;
        let (count, sides) = (header[0] as usize, header[1] as usize);
        let baselines = words(path, HEADER, count * (1 + sides))?;
        let cases: Vec<_> = cases.take(count).collect();
        Ok(Table {
            path: path.to_owned(),
            most_fuel: baselines.iter().step_by(1 + sides).copied().max().unwrap_or(0),
            sides,
            examples: cases.partition_point(Case::is_example),
            cases,
            baselines,
            peak_memory: header[2],
            keeps_state: header[3] != 0,
        })
    }

    pub fn len(&self) -> usize {
        self.baselines.len() / (1 + self.sides)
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
        positions.into_iter().filter_map(move |position| table.cases.get(position).cloned())
    }
}
