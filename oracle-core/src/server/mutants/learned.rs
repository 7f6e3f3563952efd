//! The inputs that the search makes beyond a suite's fixed cases, and which of them a mutant gets.
//!
//! There are too many to try them all on each survivor. So each probe has a ration, which is a share
//! of the work of the fixed cases, and is spent on the first inputs that reach it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;

use crate::call::case::Case;
use crate::generate::Recipe;
use crate::json::Json;
use crate::protocol::case::PackedCase;

/// A case that needs more with no mutant is left out.
pub(super) const MOST_FUEL: u64 = 20_000_000;

/// What any case costs, where each of its bytes and each unit of its fuel costs 1.
const CASE: u64 = 256;

const LEAST_CASES: u64 = 32;

/// A probe gets this many cases, whatever they cost.
const FREE_CASES: u64 = 4;

#[derive(Clone, Copy, Json)]
pub(super) enum Kind {
    /// A guided search in another build has kept it.
    Guided,
    Small,
    Large,
}

#[derive(Json)]
struct Input {
    kind: Kind,
    case: PackedCase,
}

pub(super) fn write(path: &Path, inputs: impl Iterator<Item = (Kind, Case)>) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    for (kind, case) in inputs {
        writeln!(file, "{}", Input { kind, case: PackedCase::of(&case) }.to_value())?;
    }
    file.flush()
}

/// The cases count from `start`.
pub(super) fn read(path: &Path, start: u64) -> io::Result<Vec<(Kind, Case)>> {
    let input = |(index, line): (u64, io::Result<String>)| {
        let input = Input::from_value(&serde_json::from_str(&line?)?);
        let Input { kind, case } = input.map_err(|_| io::ErrorKind::InvalidData)?;
        Ok((kind, Case { index, ..case.unpack() }))
    };
    (start..).zip(BufReader::new(File::open(path)?).lines()).map(input).collect()
}

/// What a probe may still take.
#[derive(Clone, Copy)]
pub(super) struct Ration {
    guided: u64,
    small: u64,
    large_work: u64,
    /// How many cases it has, the fixed ones included.
    taken: u64,
}

impl Ration {
    /// For a suite whose fixed cases burn this much in all.
    pub fn new(cases: u64, fuel: u64) -> Ration {
        let small = LEAST_CASES.max(cases / 4);
        Ration { guided: small, small, large_work: fuel.saturating_add(CASE * cases) / 8, taken: 0 }
    }

    /// For a probe that has so many fixed cases.
    pub fn beside(self, taken: u64) -> Ration {
        Ration { taken, ..self }
    }

    pub fn takes(&mut self, kind: Kind, case: &Case, fuel: u64) -> bool {
        let bytes = match &case.recipe {
            Recipe::Parts(parts) => parts.iter().map(|part| part.bytes().len() as u64).sum(),
            Recipe::Fresh(_) => 0,
        };
        // No one ladder may use up the work for large inputs.
        let (left, cost, margin) = match kind {
            Kind::Guided => (&mut self.guided, 1, 1),
            Kind::Small => (&mut self.small, 1, 1),
            Kind::Large => (&mut self.large_work, CASE + bytes + fuel, 4),
        };
        let takes = cost * margin <= *left || self.taken < FREE_CASES;
        if takes {
            (*left, self.taken) = (left.saturating_sub(cost), self.taken + 1);
        }
        takes
    }
}
