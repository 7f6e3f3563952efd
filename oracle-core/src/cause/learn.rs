//! Picks the few properties of a minimal input that tell the inputs which fail from those which pass.

use crate::order::Arrange;
use crate::vecs::CollectVec;

const MOST_CHOSEN: usize = 4;

/// For one property, which of the failing inputs have it, and which of the passing ones.
pub(crate) struct Column {
    pub failing: Vec<bool>,
    pub passing: Vec<bool>,
}

pub(crate) struct Rule {
    /// The places of its properties, the rarest among passing inputs first.
    pub chosen: Vec<usize>,
    /// No passing input has them all.
    pub is_exact: bool,
}

/// Adds the property that tells most, until no passing input is left. Of two that tell as much, the
/// earlier is taken. The minimal input has every one, and is not among the `failing`.
pub(crate) fn rule(columns: &[Column], failing: usize, passing: usize) -> Rule {
    let counts = |chosen: &[usize]| {
        let fails = (0..failing).filter(|&at| chosen.iter().all(|&it| columns[it].failing[at]));
        let passes = (0..passing).filter(|&at| chosen.iter().all(|&it| columns[it].passing[at]));
        (fails.collect_vec(), passes.collect_vec())
    };
    let precision =
        |fails: usize, passes: usize| ((fails + 1) as f64 / (fails + 1 + passes) as f64).ln();
    let mut chosen = Vec::new();
    loop {
        let (fails, passes) = counts(&chosen);
        let mut best = (0.0, None);
        for (place, column) in columns.iter().enumerate().filter(|_| !passes.is_empty()) {
            let kept = fails.iter().filter(|&&at| column.failing[at]).count();
            let left = passes.iter().filter(|&&at| column.passing[at]).count();
            let gain =
                (kept + 1) as f64 * (precision(kept, left) - precision(fails.len(), passes.len()));
            if gain > best.0 {
                best = (gain, Some(place));
            }
        }
        match best.1.filter(|_| chosen.len() < MOST_CHOSEN) {
            Some(place) => chosen.push(place),
            None => break,
        }
    }
    // An early choice may owe its place to the inputs of another cause.
    for place in chosen.clone() {
        let others = chosen.iter().copied().filter(|&it| it != place).collect_vec();
        if counts(&others).1.len() == counts(&chosen).1.len() {
            chosen = others;
        }
    }
    chosen.arrange_by_key(|&place| counts(&[place]).1.len());
    Rule { is_exact: counts(&chosen).1.is_empty(), chosen }
}
