//! The checks and the comparison, once every side has answered.

use super::fault::{self, Fault, Key};
use super::{Answer, Evaluator, NONE};
use crate::call::Judged;
use crate::call::activity::Activity;
use crate::call::panic::Thrown;
use crate::suite::outline::Role;
use crate::vecs::CollectVec;

impl Evaluator<'_> {
    #[inline(always)]
    pub(crate) fn apply_checks(&mut self) {
        let harness = self.harness;
        let mut before_checks = 0;
        if self.last.is_eventful {
            if !self.note_panics() {
                return;
            }
            before_checks = self.last.faults.len();
        }
        let mut checks = &harness.checks[..];
        while let [item, later @ ..] = checks {
            let mut sides = harness.checked();
            while sides.start < sides.end {
                if self.returned(sides.start) {
                    self.check(*item, sides.start);
                }
                sides.start += 1;
            }
            checks = later;
        }
        if self.last.is_eventful && harness.outline.compares_specs() {
            harness.checked().for_each(|side| self.compare_specs(side));
        }
        if harness.has_mutant() {
            let pairs = self.compare_mutant();
            self.note_divergence(pairs, before_checks);
        } else {
            self.compare_all(before_checks);
        }
    }

    fn note_divergence(&mut self, pairs: Vec<(usize, usize)>, place: usize) {
        if pairs.is_empty() {
            return;
        }
        let (real, has_mutant) = (self.harness.real, self.harness.has_mutant());
        let is_err = |side: &usize| matches!(self.last.answers[*side], Answer::Value(Some(true)));
        // Whichever way a mutant diverges, it is caught by the one comparison.
        let errs = (0..real).filter(|side| !has_mutant && is_err(side)).collect_vec();
        let alone = self.last.faults.is_empty() && !has_mutant;
        self.eventful().faults.insert(place, Fault::new(Key::Divergence { pairs, errs, alone }));
    }

    /// False if all sides panicked and the suite calls that agreement.
    fn note_panics(&mut self) -> bool {
        if self.harness.outline.options.panics_agree
            && !self.last.answers.iter().any(Answer::is_value)
        {
            return false;
        }
        for side in self.harness.checked() {
            if let Answer::Threw(Thrown::Panic(panic)) = &self.last.answers[side] {
                let fault =
                    Fault::panicked(panic.clone(), |location| Key::Panic { side, location });
                self.last.faults.push(fault);
            }
        }
        true
    }

    #[inline(always)]
    pub(crate) fn check(&mut self, item: usize, side: usize) {
        let caller = self.caller(item, side);
        self.before_call();
        let judged = self.ask_through(&caller, [self.bank + side, NONE]);
        let has_called = caller.has_called.into_inner();
        if self.looks_out() {
            self.after_call((has_called && judged.is_ok()).then_some(side), Some(item));
        }
        match judged {
            Ok(Ok(())) if has_called => {}
            Ok(Ok(())) if matches!(self.harness.outline.items[item].role, Role::Invariant) => {}
            Ok(Ok(())) => self.eventful().idle.push(item),
            judged => self.note_check(item, side, judged),
        }
    }

    #[cold]
    fn note_check(&mut self, item: usize, side: usize, judged: Result<Judged, Thrown>) {
        self.eventful();
        if let Some(fault) =
            judged.as_ref().err().and_then(|thrown| fault::of_dead_worker(side, thrown))
        {
            return self.add_fault(fault);
        }
        let key = |location| Key::Check { item, side, location, accepted_by: None };
        let fault = match judged {
            Ok(Ok(())) => return,
            Ok(Err(message)) => Fault { message, ..Fault::new(key(None)) },
            Err(Thrown::Skip(_)) => return self.last.unevaluated.push((item, side)),
            Err(Thrown::Panic(panic)) => {
                let outline = &self.harness.outline;
                let is_relation = outline.items[item].role == Role::Relation;
                if panic.from_call && is_relation && outline.options.panics_agree {
                    return self.last.unevaluated.push((item, side));
                } else if panic.from_call && (is_relation || self.harness.has_mutant()) {
                    let fault = Fault::panicked(panic, |location| Key::Panic { side, location });
                    Fault { caller: Some(item), ..fault }
                } else {
                    Fault::panicked(panic, key)
                }
            }
        };
        self.add_fault(fault);
    }

    /// The first of `waivers` that covers the two slots.
    fn waiver(&mut self, waivers: &[usize], slots: [usize; 2]) -> Option<usize> {
        waivers.iter().copied().find(|&item| match self.ask(item, 0, slots) {
            Ok(covers) => covers.is_ok(),
            Err(thrown) => {
                self.broken(Activity::Item(item), thrown);
                false
            }
        })
    }

    #[inline(always)]
    fn differ(&mut self, a: usize, b: usize) -> bool {
        match self.try_agree(self.bank + a, self.bank + b) {
            Ok(agree) => !agree,
            Err(thrown) => {
                self.broken(Activity::Compare, thrown);
                false
            }
        }
    }

    /// Notes a divergence, at `place` among the faults, unless a waiver covers it.
    #[inline(always)]
    fn compare_all(&mut self, place: usize) {
        let harness = self.harness;
        let (mut pairs, mut differing) = (&harness.pairs[..], None::<Vec<_>>);
        while let [(a, b), later @ ..] = pairs {
            if self.returned(*a) && self.returned(*b) && self.differ(*a, *b) {
                differing.get_or_insert_default().push((*a, *b));
            }
            pairs = later;
        }
        if differing.is_some() || !harness.input_waivers.is_empty() {
            self.apply_waivers(differing.unwrap_or_default(), place);
        }
    }

    fn apply_waivers(&mut self, mut pairs: Vec<(usize, usize)>, place: usize) {
        let harness = self.harness;
        pairs.retain(|&(a, b)| {
            let waiver = self.waiver(&harness.waivers, [self.bank + a, self.bank + b]);
            let new = waiver.filter(|item| !self.last.needed.contains(item));
            self.eventful().needed.extend(new);
            waiver.is_none()
        });
        if pairs.is_empty()
            && (!self.last.needed.is_empty()
                || self.waiver(&harness.input_waivers, [NONE; 2]).is_some())
        {
            self.eventful().waived = true;
        }
        self.note_divergence(pairs, place);
    }

    /// A mutant is caught only if it would be whichever implementation it stood in for.
    fn compare_mutant(&mut self) -> Vec<(usize, usize)> {
        let harness = self.harness;
        let mutant = harness.real;
        if !self.last.answers[mutant].is_value() {
            return Vec::new();
        }
        let mut hidden_by = None;
        for real in 0..mutant {
            // An implementation that panicked here did so under `panics = "agree"`.
            if !self.last.answers[real].is_value() {
                continue;
            }
            if !self.differ(real, mutant) {
                return Vec::new();
            }
            let (a, b) = (self.bank + real, self.bank + mutant);
            hidden_by = hidden_by.or_else(|| self.waiver(&harness.waivers, [a, b]));
            hidden_by = hidden_by.or_else(|| self.waiver(&harness.waivers, [b, a]));
        }
        let key = match hidden_by {
            _ if !harness.outline.compares() => Key::Uncompared,
            Some(item) => Key::Waived { item },
            None => return (0..mutant).map(|real| (real, mutant)).collect_vec(),
        };
        self.add_fault(Fault::new(key));
        Vec::new()
    }
}
