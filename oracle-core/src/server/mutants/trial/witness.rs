//! Shrinking the cases that show what a mutant does, and writing them down.

use std::cell::Cell;
use std::sync::Arc;

use super::{MutantSearch, Observed};
use crate::call::case::Case;
use crate::engine::evaluate::evidence::Evidence;
use crate::engine::evaluate::fault::Key;
use crate::engine::evaluate::harness::Harness;
use crate::engine::evaluate::input_maker::{InputMaker, watched};
use crate::engine::triage::{Counterexample, wording};
use crate::engine::watchdog::{Stopped, WorkerPool};
use crate::protocol::mutants::ShownMutant;
use crate::server::mutants::effect::{Effect, Sign};
use crate::server::mutants::token::token;
use crate::suite::outline::DIFFERENTIAL;
use crate::sync::locked;
use crate::text::one_line;

impl Observed {
    /// The signs that get a witness, with their places: the best if it is wanted, and every split.
    fn to_show(&self, wants_witness: bool) -> Vec<(usize, Sign, Case)> {
        let signs = self.signs.iter().enumerate();
        let all = signs.map(|(place, (sign, case, _))| (place, sign.clone(), case.clone()));
        let (splits, others): (Vec<_>, Vec<_>) = all.partition(|it| matches!(it.1, Sign::Split(_)));
        // A catch says more than a change, an input more than an example, and a rule more than the
        // comparison.
        let best = others.into_iter().min_by_key(|(_, sign, case)| {
            let is_compared = matches!(sign, Sign::Check(check) if check == DIFFERENTIAL);
            (*sign == Sign::Change, case.is_example(), is_compared)
        });
        best.filter(|_| wants_witness).into_iter().chain(splits).collect()
    }
}

impl MutantSearch {
    pub(super) fn find_witnesses(
        self: &Arc<Self>,
        pool: &mut WorkerPool,
        harness: &Arc<Harness>,
        wants_witness: bool,
    ) -> Result<(), Stopped> {
        let (search, wanted) = (self.clone(), locked(&self.observed).to_show(wants_witness));
        if wanted.is_empty() {
            return Ok(());
        }
        watched(pool, harness, move |maker| {
            let keep = |place: usize, witness: Option<ShownMutant>| {
                witness.map(|witness| locked(&search.observed).signs[place].2 = Some(witness))
            };
            // All are written down before any is shrunk, which the process may not survive.
            for (place, sign, case) in &wanted {
                keep(*place, search.show(maker, sign, case, None));
            }
            for (place, sign, case) in wanted.iter().filter(|it| !it.2.is_example()) {
                let (case, evaluations) = search.shrink(maker, sign, case);
                keep(*place, search.show(maker, sign, &case, Some(evaluations)));
            }
        })
    }

    /// The smallest case found that still shows the sign, and how many were run.
    fn shrink(&self, maker: &mut InputMaker, sign: &Sign, case: &Case) -> (Case, u64) {
        let (start, failure) = (maker.shrinkable(case), Cell::new(None));
        let (best, evaluations) = maker.smaller(&start, &|maker, case, input| {
            let effect = self.examiner.examine(maker, maker.harness, case, input).effect;
            if effect == Effect::OriginalFails {
                failure.set(Some(case.clone()));
            }
            effect.signs().contains(sign)
        });
        failure.take().inspect(|case| self.note_failure(maker, case));
        (best.unwrap_or_else(|| case.clone()), evaluations)
    }

    /// `evaluations` is `None` until the case is shrunk.
    fn show(
        &self,
        maker: &mut InputMaker,
        sign: &Sign,
        case: &Case,
        evaluations: Option<u64>,
    ) -> Option<ShownMutant> {
        let (harness, input) = (maker.harness, maker.open(case)?);
        let exam = self.examiner.examine(maker, harness, case, &*input);
        let evidence = Evidence::gather(maker, &exam.evaluator, case, (&*input, 0));
        let mut keys = evidence.faults.iter().map(|fault| fault.key.clone());
        let key = match sign {
            Sign::Split(split) => keys.find(|key| key.split() == Some(*split))?,
            _ => keys.next().unwrap_or(Key::Uncompared),
        };
        let mut found = Counterexample::new(key, case.clone(), evidence);
        found.evaluations = evaluations.unwrap_or(0);
        if evaluations.is_none() && !case.is_example() {
            found.notes.push("shrinking was interrupted, so a smaller input may exist".into());
        }
        let waivers = exam.evaluator.last.needed.iter().filter(|_| exam.effect == Effect::Changed);
        Some(ShownMutant {
            exhibit: wording::exhibit(harness, &found),
            original: exam.original.iter().map(|text| one_line(text)).collect(),
            waived_by: waivers.map(|&item| harness.outline.items[item].name.clone()).collect(),
            token: if case.is_example() { None } else { token(maker, case) },
        })
    }
}
