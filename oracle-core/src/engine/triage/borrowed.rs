//! Shrinking a pairing, which has two inputs, and writing it down.

use std::cell::RefCell;
use std::sync::Arc;

use super::minimize::Fails;
use super::wording::BORROWED;
use super::{Counterexample, Triage};
use crate::call::Focus;
use crate::call::case::Case;
use crate::engine::evaluate::evidence::{Evidence, describe};
use crate::engine::evaluate::fault::{Key, Split};
use crate::engine::evaluate::input_maker::InputMaker;
use crate::engine::search::cross_check::{CrossCheck, Lenders, Pairing, has_answered, nearby};
use crate::generate::trace::Trace;
use crate::generate::{Part, Recipe};
use crate::report::Output;
use crate::text::one_line;
use crate::vecs::CollectVec;

/// A smaller input often needs another lender. It is sought among this many of the latest that
/// served, of the input's variations, and of the run's first cases.
const LATEST: usize = 4;
const NEAR: usize = 48;
const FIRST: u64 = 16;

/// How often the two inputs take turns.
const MOST_ROUNDS: usize = 4;

/// `None` if the specs did not differ again.
pub(crate) fn of(
    triage: &mut Triage,
    cross_check: &Arc<CrossCheck>,
    pairing: Pairing,
) -> Option<Counterexample> {
    triage.harness.focus(Focus::Shrink(None));
    let shown = pairing.clone();
    let mut first = triage.watched(move |maker| show(maker, &shown))??;
    let cross_check = cross_check.clone();
    let shrunk = triage.watched(move |maker| {
        let mut shrinking =
            Shrinking { cross_check: &cross_check, pairing: pairing.clone(), evaluations: 0 };
        shrinking.run(maker);
        Some(Counterexample {
            evaluations: shrinking.evaluations,
            ..show(maker, &shrinking.pairing)?
        })
    });
    match shrunk.flatten() {
        Some(shrunk) => Some(Counterexample { first_inputs: first.evidence.inputs, ..shrunk }),
        None => {
            first.notes.push("shrinking was interrupted, so a smaller input may exist".into());
            Some(first)
        }
    }
}

struct Shrinking<'a> {
    cross_check: &'a CrossCheck,
    pairing: Pairing,
    evaluations: u64,
}

impl Shrinking<'_> {
    fn run(&mut self, maker: &mut InputMaker) {
        self.pairing.borrower = maker.shrinkable(&self.pairing.borrower);
        self.shrink_borrower(maker);
        for _ in 0..MOST_ROUNDS {
            if !(self.shrink_lender(maker) && self.shrink_borrower(maker)) {
                break;
            }
        }
    }

    /// Whether it got smaller.
    fn shrink_borrower(&mut self, maker: &mut InputMaker) -> bool {
        let (cross_check, Pairing { split, borrower, lender }) =
            (self.cross_check, self.pairing.clone());
        let served = RefCell::new(vec![lender.recipe]);
        let find = |maker: &InputMaker, case: &Case, latest: usize| {
            let lenders = |parts: &[Part], trace: &Trace| {
                let served = served.borrow();
                let known = served.iter().rev().take(latest).cloned();
                let near = nearby(maker.harness.seed, NEAR, parts, trace);
                known.chain(near).chain((0..FIRST).map(Recipe::Fresh)).collect_vec()
            };
            let lender = find_lender(cross_check, maker, case, split, &lenders)?;
            // An input is near to the next smaller one.
            served.borrow_mut().extend([case.recipe.clone(), lender.recipe.clone()]);
            Some(lender)
        };
        let best =
            self.minimize(maker, &borrower, &|maker, case, _| find(maker, case, LATEST).is_some());
        let Some((lender, borrower)) =
            best.and_then(|best| Some((find(maker, &best, usize::MAX)?, best)))
        else {
            return false;
        };
        self.pairing = Pairing { split, borrower, lender };
        true
    }

    fn shrink_lender(&mut self, maker: &mut InputMaker) -> bool {
        let (cross_check, Pairing { split, borrower, lender }) =
            (self.cross_check, self.pairing.clone());
        let best = self.minimize(maker, &lender, &|maker, case, _| {
            find_lender(cross_check, maker, &borrower, split, &|_, _| vec![case.recipe.clone()])
                .is_some()
        });
        best.map(|best| self.pairing.lender = best).is_some()
    }

    fn minimize(&mut self, maker: &mut InputMaker, case: &Case, fails: Fails) -> Option<Case> {
        let (best, evaluations) = maker.smaller(case, fails);
        self.evaluations += evaluations;
        best
    }
}

fn find_lender(
    cross_check: &CrossCheck,
    maker: &InputMaker,
    borrower: &Case,
    split: Split,
    lenders: Lenders,
) -> Option<Case> {
    let (mut maker, mut found) = (InputMaker::new(maker.harness, maker.worker), None);
    cross_check.lend(&mut maker, borrower, lenders, &mut |evaluator, lender| {
        let splits = evaluator.last.faults.iter().any(|fault| fault.key.split() == Some(split));
        found = splits.then(|| lender.clone());
        !splits
    });
    found
}

/// The borrowed output is shown as that of one more side, after the implementations.
fn show(
    maker: &mut InputMaker,
    Pairing { split, borrower, lender }: &Pairing,
) -> Option<Counterexample> {
    let mut inputs = maker.open(borrower)?;
    let lent = maker.draw(&mut *inputs, &lender.recipe, false).ok()?;
    let (harness, mut evaluator) = (maker.harness, maker.evaluator(&*inputs));
    evaluator.evaluate(borrower, 0);
    let mut evidence = Evidence::gather(maker, &evaluator, borrower, (&*inputs, 0));
    evaluator.evaluate(lender, lent);
    has_answered(&evaluator).then_some(())?;
    evidence.outputs.push(Output {
        implementation: BORROWED.to_owned(),
        group: evidence.outputs.len(),
        differs_from: Some(0),
        ..describe(maker, &evaluator, 0, 0, &evaluator.last.answers[0])
    });
    evaluator.appraise(0);
    evidence.faults = evaluator.last.faults.clone();
    for fault in &mut evidence.faults {
        if let Key::Check { side, .. } = &mut fault.key {
            *side = harness.real;
        }
    }
    let key = evidence.faults.iter().find(|fault| fault.key.split() == Some(*split))?.key.clone();
    let arguments = harness.outline.arguments.iter().zip(maker.texts(&*inputs, lent));
    let arguments = arguments
        .map(|(argument, text)| format!("{} = {}", argument.name, one_line(&text)))
        .collect_vec();
    let source = &harness.sides[0].name;
    let note = format!("the borrowed output is what `{source}` gives for {}", arguments.join(", "));
    Some(Counterexample {
        notes: vec![note],
        ..Counterexample::new(key, borrower.clone(), evidence)
    })
}
