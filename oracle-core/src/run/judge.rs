//! One case: call every side, then apply the two nets.

use std::borrow::Cow;

use super::case::{Case, Origin};
use super::child::Hazard;
use super::fault::{Fault, Key};
use super::panic::{Caller, Thrown};
use super::pulse::{Activity, Pulse};
use super::{Lineup, bridging};
use crate::platform::Death;
use crate::state::sequence::Sequence;
use crate::suite::definition::{Inputs, Judged, Outputs};
use crate::suite::outline::Role;

/// No slot, or no input.
const NONE: usize = usize::MAX;

/// How one side answered.
#[derive(Clone, Debug)]
pub(crate) enum Answer {
    /// With whether it is an `Err`, if it is a `Result`.
    Value(Option<bool>),
    Threw(Thrown),
    /// It was not called, since it would die in this way, or has died too often.
    Withheld(Option<Death>),
}

impl Answer {
    #[inline(always)]
    pub fn is_value(&self) -> bool {
        matches!(self, Answer::Value(_))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Skip {
    /// By the assumption at this place in the outline.
    Assumed(usize),
    Reason(Cow<'static, str>),
}

/// What became of one case.
#[derive(Debug, Default)]
pub(crate) struct Judgement {
    /// Something happened but that every side gave a plain value and nothing failed. Only then
    /// is there anything to reset or to count.
    pub is_eventful: bool,
    pub skipped: Option<Skip>,
    pub answers: Vec<Answer>,
    pub faults: Vec<Fault>,
    /// A waiver kept the outputs from being compared, whether or not they differed.
    pub waived: bool,
    /// The waivers that covered a divergence.
    pub needed: Vec<usize>,
    /// The checks that were skipped, once for each side.
    pub unevaluated: Vec<usize>,
}

pub(crate) struct Judge<'a> {
    pub lineup: &'a Lineup,
    pub pulse: &'a Pulse,
    pub outputs: Box<dyn Outputs + 'a>,
    pub last: Judgement,
    /// The slot of the first side. There are two banks of slots, so that one case's outputs can be
    /// kept and compared with another's.
    pub bank: usize,
    input: usize,
    needs_drop: bool,
    /// The inputs, if they are sequences of calls.
    sequences: Option<&'a dyn Inputs>,
}

impl Drop for Judge<'_> {
    fn drop(&mut self) {
        self.clear_slots(0, 2 * self.lineup.sides.len());
    }
}

impl<'a> Judge<'a> {
    pub fn new(lineup: &'a Lineup, pulse: &'a Pulse, inputs: &'a dyn Inputs) -> Judge<'a> {
        let outputs = inputs.outputs(2 * lineup.sides.len());
        let (last, needs_drop) =
            (Judgement { is_eventful: true, ..Judgement::default() }, outputs.needs_drop());
        let sequences = lineup.outline.interface.is_some().then_some(inputs);
        Judge { lineup, pulse, outputs, last, bank: 0, input: NONE, needs_drop, sequences }
    }

    /// The input in hand, if it is a sequence of calls.
    #[inline(always)]
    pub fn sequence(&self) -> Option<&'a Sequence> {
        match self.sequences {
            Some(inputs) => inputs.sequence(self.input),
            None => None,
        }
    }

    /// Keeps the outputs that are in the first bank, and puts later ones in the second.
    pub fn keep_outputs(&mut self) {
        self.bank = self.lineup.sides.len();
    }

    /// Judges a case whose input is at position `input`.
    ///
    /// Its loops index, since iterators are slow in debug builds, which most suites run in.
    #[inline(always)]
    pub fn judge(&mut self, case: &Case, input: usize) -> &Judgement {
        if self.last.is_eventful {
            self.reset();
        }
        self.input = input;
        match &self.lineup.screen {
            None => self.run_all_but(case, &[]),
            Some(screen) => self.avoid(case, &screen.hazards(self.lineup, case)),
        }
        &self.last
    }

    #[cold]
    fn avoid(&mut self, case: &Case, hazards: &[Hazard]) {
        for &(activity, death) in hazards {
            if let Some(death) = death {
                self.add_fault(Fault::new(Key::Died { activity, death }));
            }
            if let Activity::Call(side) = activity {
                self.eventful().answers[side] = Answer::Withheld(death);
            }
        }
        if hazards.iter().all(|hazard| matches!(hazard.0, Activity::Call(_))) {
            return self.run_all_but(case, hazards);
        }
        self.eventful().answers.clear();
        self.last.skipped = Some(Skip::Reason("a check kept dying".into()));
    }

    fn run_all_but(&mut self, case: &Case, hazards: &[Hazard]) {
        if let Origin::Example(item) = case.origin {
            self.eventful().answers.clear();
            let sides = self
                .lineup
                .checked()
                .filter(|side| hazards.iter().all(|hazard| hazard.0 != Activity::Call(*side)));
            sides.for_each(|side| self.check(item, side));
        } else if (self.lineup.assumptions.is_empty() || self.assumptions_hold())
            && match self.sequence() {
                Some(sequence) => self.play(sequence),
                None => self.call_all(),
            }
        {
            self.apply_nets();
        }
    }

    fn reset(&mut self) {
        let mut answers = std::mem::take(&mut self.last).answers;
        answers.clear();
        answers.resize(self.lineup.sides.len(), Answer::Value(None));
        self.last.answers = answers;
    }

    /// The judgement, in order to change it.
    #[inline(always)]
    fn eventful(&mut self) -> &mut Judgement {
        self.last.is_eventful = true;
        &mut self.last
    }

    fn add_fault(&mut self, fault: Fault) {
        if self.last.faults.iter().all(|known| known.key != fault.key) {
            self.eventful().faults.push(fault);
        }
    }

    /// Drops the current bank's outputs, outside any implementation's bracket.
    #[inline(always)]
    pub fn clear(&mut self) {
        if self.needs_drop {
            self.clear_slots(self.bank, self.bank + self.lineup.sides.len());
        }
    }

    /// A `Drop` that panics ends the job, but only once the slots are empty: another such panic
    /// during the unwinding would abort the process.
    #[inline(always)]
    fn clear_slots(&mut self, start: usize, end: usize) {
        let outputs = &mut self.outputs;
        if let Err(thrown) = self.pulse.guard(Activity::Handle, || outputs.clear(start..end)) {
            self.give_up(&thrown);
        }
    }

    #[cold]
    fn give_up(&mut self, thrown: &Thrown) -> ! {
        for slot in 0..2 * self.lineup.sides.len() {
            let _one_is_enough =
                self.pulse.guard(Activity::Handle, || self.outputs.clear(slot..slot + 1));
        }
        std::panic::resume_unwind(Box::new(format!("dropping an output {}", thrown.describe())))
    }

    /// Whether two slots agree, or `None` if the comparison threw.
    pub fn agree(&self, a: usize, b: usize) -> Option<bool> {
        self.try_agree(a, b).ok()
    }

    #[inline(always)]
    fn try_agree(&self, a: usize, b: usize) -> Result<bool, Thrown> {
        let tolerance = self.lineup.outline.options.tolerance;
        self.pulse.guard(Activity::Compare, || self.outputs.agree(a, b, tolerance))
    }

    #[inline(always)]
    fn ask(&self, item: usize, side: usize, slots: [usize; 2]) -> Result<Judged, Thrown> {
        let caller = Caller { pulse: self.pulse, key: self.lineup.sides[side].key, side, item };
        let key = self.lineup.outline.items[item].key;
        self.pulse
            .guard(Activity::Item(item), || self.outputs.item(key, self.input, slots, &caller))
    }

    /// An assumption, waiver or comparison threw, so the case can't be judged as it stands.
    #[cold]
    fn broken(&mut self, activity: Activity, thrown: Thrown) {
        match thrown {
            Thrown::Skip(reason) => self.eventful().skipped = Some(Skip::Reason(reason)),
            Thrown::Panic(panic) => {
                self.add_fault(Fault::panicked(panic, |location| Key::Broken {
                    activity,
                    location,
                }));
            }
        }
    }

    /// Whether the sides would be called on an input.
    pub fn admits(&mut self, input: usize) -> bool {
        self.input = input;
        self.lineup
            .assumptions
            .iter()
            .all(|&item| matches!(self.ask(item, 0, [NONE; 2]), Ok(Ok(()))))
    }

    fn assumptions_hold(&mut self) -> bool {
        for &item in &self.lineup.assumptions {
            match self.ask(item, 0, [NONE; 2]) {
                Ok(Ok(())) => continue,
                Ok(Err(_)) => self.last.skipped = Some(Skip::Assumed(item)),
                Err(thrown) => self.broken(Activity::Item(item), thrown),
            }
            self.eventful().answers.clear();
            return false;
        }
        true
    }

    /// False if a side skipped. That voids the case whatever the others did, as an assumption would.
    #[inline(always)]
    pub(super) fn call_all(&mut self) -> bool {
        let (sides, input) = (&self.lineup.sides[..], self.input);
        let mut side = 0;
        while side < sides.len() {
            if !self.returned(side) {
                side += 1;
                continue;
            }
            let (outputs, key, slot) = (&mut self.outputs, sides[side].key, self.bank + side);
            match self.pulse.guard(Activity::Call(side), || outputs.call(key, input, slot)) {
                Ok(None) => {}
                Ok(is_err) => self.eventful().answers[side] = Answer::Value(is_err),
                Err(thrown) => {
                    if !self.threw(side, thrown) {
                        return false;
                    }
                }
            }
            side += 1;
        }
        true
    }

    /// False if it skipped.
    #[cold]
    fn threw(&mut self, side: usize, thrown: Thrown) -> bool {
        if let Some(fault) = bridging::death(side, &thrown) {
            self.eventful().answers[side] = Answer::Withheld(fault.key.death());
            self.add_fault(fault);
            return true;
        }
        if let Thrown::Skip(reason) = &thrown {
            self.last.skipped = Some(Skip::Reason(reason.clone()));
            self.last.answers.truncate(side + 1);
        }
        self.eventful().answers[side] = Answer::Threw(thrown);
        self.last.skipped.is_none()
    }

    #[inline(always)]
    fn returned(&self, side: usize) -> bool {
        !self.last.is_eventful || self.last.answers[side].is_value()
    }

    #[inline(always)]
    fn apply_nets(&mut self) {
        let lineup = self.lineup;
        let mut before_checks = 0;
        if self.last.is_eventful {
            if !self.note_panics() {
                return;
            }
            before_checks = self.last.faults.len();
        }
        let mut checks = &lineup.checks[..];
        while let [item, later @ ..] = checks {
            let mut sides = lineup.checked();
            while sides.start < sides.end {
                if self.returned(sides.start) {
                    self.check(*item, sides.start);
                }
                sides.start += 1;
            }
            checks = later;
        }
        if lineup.has_mutant() {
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
        let (real, has_mutant) = (self.lineup.real, self.lineup.has_mutant());
        let is_err = |side: &usize| matches!(self.last.answers[*side], Answer::Value(Some(true)));
        // Whichever way a mutant diverges, it is caught by the one net.
        let errs = (0..real).filter(|side| !has_mutant && is_err(side)).collect();
        let alone = self.last.faults.is_empty() && !has_mutant;
        self.eventful().faults.insert(place, Fault::new(Key::Divergence { pairs, errs, alone }));
    }

    /// False if all sides panicked and the suite calls that agreement.
    fn note_panics(&mut self) -> bool {
        if self.lineup.outline.options.panics_agree
            && !self.last.answers.iter().any(Answer::is_value)
        {
            return false;
        }
        for side in self.lineup.checked() {
            if let Answer::Threw(Thrown::Panic(panic)) = &self.last.answers[side] {
                let fault =
                    Fault::panicked(panic.clone(), |location| Key::Panic { side, location });
                self.last.faults.push(fault);
            }
        }
        true
    }

    #[inline(always)]
    fn check(&mut self, item: usize, side: usize) {
        match self.ask(item, side, [self.bank + side, NONE]) {
            Ok(Ok(())) => {}
            judged => self.note_check(item, side, judged),
        }
    }

    #[cold]
    fn note_check(&mut self, item: usize, side: usize, judged: Result<Judged, Thrown>) {
        self.eventful();
        if let Some(fault) = judged.as_ref().err().and_then(|thrown| bridging::death(side, thrown))
        {
            return self.add_fault(fault);
        }
        let fault = match judged {
            Ok(Ok(())) => return,
            Ok(Err(message)) => {
                Fault { message, ..Fault::new(Key::Check { item, side, location: None }) }
            }
            Err(Thrown::Skip(_)) => return self.last.unevaluated.push(item),
            Err(Thrown::Panic(panic)) => {
                let outline = &self.lineup.outline;
                let is_relation = outline.items[item].role == Role::Relation;
                if panic.from_call && is_relation && outline.options.panics_agree {
                    return self.last.unevaluated.push(item);
                } else if panic.from_call && (is_relation || self.lineup.has_mutant()) {
                    let fault = Fault::panicked(panic, |location| Key::Panic { side, location });
                    Fault { caller: Some(item), ..fault }
                } else {
                    Fault::panicked(panic, |location| Key::Check { item, side, location })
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
        let lineup = self.lineup;
        let (mut pairs, mut differing) = (&lineup.pairs[..], None::<Vec<_>>);
        while let [(a, b), later @ ..] = pairs {
            if self.returned(*a) && self.returned(*b) && self.differ(*a, *b) {
                differing.get_or_insert_default().push((*a, *b));
            }
            pairs = later;
        }
        if differing.is_some() || !lineup.input_waivers.is_empty() {
            self.apply_waivers(differing.unwrap_or_default(), place);
        }
    }

    fn apply_waivers(&mut self, mut pairs: Vec<(usize, usize)>, place: usize) {
        let lineup = self.lineup;
        pairs.retain(|&(a, b)| {
            let waiver = self.waiver(&lineup.waivers, [self.bank + a, self.bank + b]);
            let new = waiver.filter(|item| !self.last.needed.contains(item));
            self.eventful().needed.extend(new);
            waiver.is_none()
        });
        if pairs.is_empty()
            && (!self.last.needed.is_empty()
                || self.waiver(&lineup.input_waivers, [NONE; 2]).is_some())
        {
            self.eventful().waived = true;
        }
        self.note_divergence(pairs, place);
    }

    /// A mutant is caught only if it would be whichever implementation it stood in for.
    fn compare_mutant(&mut self) -> Vec<(usize, usize)> {
        let lineup = self.lineup;
        let mutant = lineup.real;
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
            hidden_by = hidden_by.or_else(|| self.waiver(&lineup.waivers, [a, b]));
            hidden_by = hidden_by.or_else(|| self.waiver(&lineup.waivers, [b, a]));
        }
        let key = match hidden_by {
            _ if !lineup.outline.compares() => Key::Uncompared,
            Some(item) => Key::Waived { item },
            None => return (0..mutant).map(|real| (real, mutant)).collect(),
        };
        self.add_fault(Fault::new(key));
        Vec::new()
    }
}
