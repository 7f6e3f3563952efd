//! Lending one input's output to another. From an input nearby, that is a near miss.

use std::sync::{Arc, Mutex};

use super::failures::Failures;
use super::tally::Tally;
use super::visit::Visitor;
use crate::call::case::{Case, Origin};
use crate::engine::evaluate::fault::Split;
use crate::engine::evaluate::harness::Harness;
use crate::engine::evaluate::input_maker::InputMaker;
use crate::engine::evaluate::{Answer, Evaluator};
use crate::engine::watchdog::{Retry, Stopped};
use crate::generate::trace::Trace;
use crate::generate::{Part, Recipe, Variations};
use crate::order::Arrange;
use crate::sync::locked;
use crate::vecs::{CollectVec, PushAll};

/// How many variations of a case lend it their outputs, and how many other cases do.
const NEAR: usize = 4;
const FAR: u64 = 3;

/// The specs differ on whether the lender's output would do for the borrower.
#[derive(Clone)]
pub(crate) struct Pairing {
    pub split: Split,
    pub borrower: Case,
    pub lender: Case,
}

pub(crate) struct CrossCheck {
    /// With its checks, which the harness of an input maker here lacks.
    full: Arc<Harness>,
    /// One for each split.
    first: Mutex<Vec<Pairing>>,
    /// A lender is an input like any other, and the code may fail on it.
    pub(crate) failures: Failures,
}

/// Chooses lenders, given how the borrower was made.
pub(crate) type Lenders<'a> = &'a dyn Fn(&[Part], &Trace) -> Vec<Recipe>;

pub(crate) fn nearby(seed: u64, count: usize, parts: &[Part], trace: &Trace) -> Vec<Recipe> {
    let mut variations = Variations::new(seed);
    let varied = (0..count).filter_map(|_| variations.of(parts, trace));
    varied.map(|parts| Recipe::Parts(parts.into())).collect_vec()
}

/// Whether the first side gave a value, in a case that counts.
pub(crate) fn has_answered(evaluator: &Evaluator) -> bool {
    evaluator.last.skipped.is_none() && evaluator.last.answers.first().is_some_and(Answer::is_value)
}

impl Visitor for CrossCheck {
    fn visit(&self, maker: &mut InputMaker, case: &Case, tally: &mut Tally) -> bool {
        if !case.is_example() {
            self.run_case(maker, case, tally);
        }
        true
    }

    fn retry(&self, bare: &Arc<Harness>) -> Retry {
        let (cross_check, bare) =
            (CrossCheck::new(self.full.clone(), Failures::default()), bare.clone());
        Arc::new(move |worker, case| {
            cross_check.run_case(&mut InputMaker::new(&bare, worker), case, &mut Tally::default());
        })
    }
}

impl CrossCheck {
    pub(crate) fn new(full: Arc<Harness>, failures: Failures) -> CrossCheck {
        CrossCheck { full, first: Mutex::default(), failures }
    }

    fn run_case(&self, maker: &mut InputMaker, case: &Case, tally: &mut Tally) {
        let number = if let Recipe::Fresh(number) = case.recipe { number } else { case.index };
        let lenders = |parts: &[Part], trace: &Trace| {
            let mut lenders = nearby(self.full.seed.rotate_left(32) ^ number, NEAR, parts, trace);
            // The first case is the simplest.
            let far = (1..=FAR).map(|step| number.wrapping_add(step)).chain([0]);
            lenders.push_all(far.map(Recipe::Fresh));
            lenders
        };
        self.lend(maker, case, &lenders, &mut |evaluator, lender| {
            tally.count_rejections(&evaluator.last);
            for split in evaluator.last.faults.iter().filter_map(|fault| fault.key.split()) {
                let mut first = locked(&self.first);
                first.retain(|known| known.split != split || known.borrower.index <= case.index);
                if first.iter().all(|known| known.split != split) {
                    first.push(Pairing { split, borrower: case.clone(), lender: lender.clone() });
                }
            }
            true
        });
    }

    /// Has the specs judge each lender's output as the borrower's, for as long as `visit` says.
    pub(crate) fn lend(
        &self,
        maker: &mut InputMaker,
        borrower: &Case,
        lenders: Lenders,
        visit: &mut dyn FnMut(&Evaluator, &Case) -> bool,
    ) {
        let Some((mut inputs, parts, trace)) = maker.trace(borrower) else { return };
        let draw = |recipe| {
            let input = maker.draw(&mut *inputs, &recipe, false).ok()?;
            Some((Case { index: borrower.index, origin: Origin::Generated, recipe }, input))
        };
        let lenders = lenders(&parts, &trace).into_iter().filter_map(draw).collect_vec();
        let mut evaluator = maker.evaluator(&*inputs);
        if !self.answer(maker, &mut evaluator, borrower, 0) {
            return;
        }
        for (lender, input) in &lenders {
            if self.answer(maker, &mut evaluator, lender, *input) {
                maker.worker.heartbeat.take_up(std::slice::from_ref(borrower));
                evaluator.appraise(0);
                if !visit(&evaluator, lender) {
                    return;
                }
            }
        }
    }

    /// Calls the implementations, and says whether there is an output to go on with.
    fn answer(
        &self,
        maker: &InputMaker,
        evaluator: &mut Evaluator,
        case: &Case,
        input: usize,
    ) -> bool {
        maker.worker.heartbeat.take_up(std::slice::from_ref(case));
        evaluator.clear();
        if evaluator.evaluate(case, input).faults.is_empty() {
            return has_answered(evaluator);
        }
        // What fails beside it bears on which failure this is.
        let mut maker = InputMaker::new(&self.full, maker.worker);
        if let Some(input) = maker.open(case) {
            let mut evaluator = maker.evaluator(&*input);
            let faults = evaluator.evaluate(case, 0).faults.iter();
            let keys = faults.map(|fault| fault.key.clone()).collect_vec();
            self.failures.note(&mut maker, &evaluator, (&*input, 0), case, &keys);
        }
        false
    }

    /// Those that any number of threads would have come to.
    pub(crate) fn in_order(&self, stopped: Option<&Stopped>) -> Vec<Pairing> {
        let mut cross_check = locked(&self.first).clone();
        if let Some(Stopped::Stuck(stuck)) = stopped {
            cross_check.retain(|pairing| pairing.borrower.index < stuck.case.index);
        }
        cross_check.arrange_by_key(|pairing| (pairing.borrower.index, pairing.split));
        cross_check
    }
}
