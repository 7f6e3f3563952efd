//! Shrinking a loan, which has two inputs, and writing it down.

use std::cell::RefCell;
use std::sync::Arc;

use super::BORROWED;
use super::loans::{Lenders, Loan, Loans, has_answered, nearby};
use crate::call::case::Case;
use crate::input::trace::Trace;
use crate::input::{Part, Recipe};
use crate::report::Output;
use crate::run::child::Focus;
use crate::run::evidence::{Evidence, describe};
use crate::run::fault::{Key, Split};
use crate::run::inquiry::{Inquiry, Lead};
use crate::run::minimize::Fails;
use crate::run::trial::Trial;
use crate::text::one_line;

/// A smaller input often needs another lender. It is sought among this many of the latest that
/// served, of the input's variations, and of the run's first cases.
const LATEST: usize = 4;
const NEAR: usize = 48;
const FIRST: u64 = 16;

/// How often the two inputs take turns.
const MOST_ROUNDS: usize = 4;

/// `None` if the specs did not differ again.
pub(super) fn of(inquiry: &mut Inquiry, loans: &Arc<Loans>, loan: Loan) -> Option<Lead> {
    inquiry.lineup.focus(Focus::Shrink(None));
    let shown = loan.clone();
    let mut first = inquiry.watched(move |trial| show(trial, &shown))??;
    let loans = loans.clone();
    let shrunk = inquiry.watched(move |trial| {
        let mut shrinking = Shrinking { loans: &loans, loan: loan.clone(), evaluations: 0 };
        shrinking.run(trial);
        Some(Lead { evaluations: shrinking.evaluations, ..show(trial, &shrinking.loan)? })
    });
    match shrunk.flatten() {
        Some(shrunk) => Some(Lead { first_inputs: first.evidence.inputs, ..shrunk }),
        None => {
            first.notes.push("shrinking was interrupted, so a smaller input may exist".into());
            Some(first)
        }
    }
}

struct Shrinking<'a> {
    loans: &'a Loans,
    loan: Loan,
    evaluations: u64,
}

impl Shrinking<'_> {
    fn run(&mut self, trial: &mut Trial) {
        self.loan.borrower = trial.shrinkable(&self.loan.borrower);
        self.shrink_borrower(trial);
        for _ in 0..MOST_ROUNDS {
            if !(self.shrink_lender(trial) && self.shrink_borrower(trial)) {
                break;
            }
        }
    }

    /// Whether it got smaller.
    fn shrink_borrower(&mut self, trial: &mut Trial) -> bool {
        let (loans, Loan { split, borrower, lender }) = (self.loans, self.loan.clone());
        let served = RefCell::new(vec![lender.recipe]);
        let find = |trial: &Trial, case: &Case, latest: usize| {
            let lenders = |parts: &[Part], trace: &Trace| {
                let served = served.borrow();
                let known = served.iter().rev().take(latest).cloned();
                let near = nearby(trial.lineup.seed, NEAR, parts, trace);
                known.chain(near).chain((0..FIRST).map(Recipe::Fresh)).collect()
            };
            let lender = find_lender(loans, trial, case, split, &lenders)?;
            // An input is near to the next smaller one.
            served.borrow_mut().extend([case.recipe.clone(), lender.recipe.clone()]);
            Some(lender)
        };
        let best =
            self.minimize(trial, &borrower, &|trial, case, _| find(trial, case, LATEST).is_some());
        let Some((lender, borrower)) =
            best.and_then(|best| Some((find(trial, &best, usize::MAX)?, best)))
        else {
            return false;
        };
        self.loan = Loan { split, borrower, lender };
        true
    }

    fn shrink_lender(&mut self, trial: &mut Trial) -> bool {
        let (loans, Loan { split, borrower, lender }) = (self.loans, self.loan.clone());
        let best = self.minimize(trial, &lender, &|trial, case, _| {
            find_lender(loans, trial, &borrower, split, &|_, _| vec![case.recipe.clone()]).is_some()
        });
        best.map(|best| self.loan.lender = best).is_some()
    }

    fn minimize(&mut self, trial: &mut Trial, case: &Case, fails: Fails) -> Option<Case> {
        let (best, evaluations) = trial.smaller(case, fails);
        self.evaluations += evaluations;
        best
    }
}

fn find_lender(
    loans: &Loans,
    trial: &Trial,
    borrower: &Case,
    split: Split,
    lenders: Lenders,
) -> Option<Case> {
    let (mut trial, mut found) = (Trial::new(trial.lineup, trial.worker), None);
    loans.lend(&mut trial, borrower, lenders, &mut |judge, lender| {
        let splits = judge.last.faults.iter().any(|fault| fault.key.split() == Some(split));
        found = splits.then(|| lender.clone());
        !splits
    });
    found
}

/// The borrowed output is shown as that of one more side, after the implementations.
fn show(trial: &mut Trial, Loan { split, borrower, lender }: &Loan) -> Option<Lead> {
    let mut inputs = trial.open(borrower)?;
    let lent = trial.draw(&mut *inputs, &lender.recipe, false).ok()?;
    let (lineup, mut judge) = (trial.lineup, trial.judge(&*inputs));
    judge.judge(borrower, 0);
    let mut evidence = Evidence::gather(trial, &judge, borrower, (&*inputs, 0));
    judge.judge(lender, lent);
    has_answered(&judge).then_some(())?;
    evidence.outputs.push(Output {
        implementation: BORROWED.to_owned(),
        group: evidence.outputs.len(),
        differs_from: Some(0),
        ..describe(trial, &judge, 0, 0, &judge.last.answers[0])
    });
    judge.appraise(0);
    evidence.faults = judge.last.faults.clone();
    for fault in &mut evidence.faults {
        if let Key::Check { side, .. } = &mut fault.key {
            *side = lineup.real;
        }
    }
    let key = evidence.faults.iter().find(|fault| fault.key.split() == Some(*split))?.key.clone();
    let arguments = lineup.outline.arguments.iter().zip(trial.texts(&*inputs, lent));
    let arguments: Vec<_> = arguments
        .map(|(argument, text)| format!("{} = {}", argument.name, one_line(&text)))
        .collect();
    let source = &lineup.sides[0].name;
    let note = format!("the borrowed output is what `{source}` gives for {}", arguments.join(", "));
    Some(Lead { notes: vec![note], ..Lead::new(key, borrower.clone(), evidence) })
}
