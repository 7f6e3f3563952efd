//! One case: call every side, then run the checks and the comparison.

mod checks;
mod editing;
pub(crate) mod evidence;
pub(crate) mod fault;
pub(crate) mod harness;
pub(crate) mod input_maker;
pub(crate) mod screen;
mod sequence;
mod specs;
mod threads;

use std::borrow::Cow;
use std::sync::atomic::AtomicBool;

use crate::call::Judged;
use crate::call::activity::Activity;
use crate::call::case::{Case, Origin};
use crate::call::heartbeat::Heartbeat;
use crate::call::panic::strays::Lookout;
use crate::call::panic::{Caller, Thrown};
use crate::compare::DOUBT;
use crate::stateful::sequence::Sequence;
use crate::suite::definition::{InputBatch, Outputs};
use crate::sys::Death;
use fault::{Fault, Key};
use harness::Harness;
use screen::Hazard;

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
pub(crate) struct Evaluation {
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
    /// The checks that were skipped, each with its side.
    pub unevaluated: Vec<(usize, usize)>,
    /// The relations and examples that held without calling `f`, once for each side.
    pub idle: Vec<usize>,
    /// The specs that rejected an output which all of them judged, once for each side.
    pub rejecting: Vec<usize>,
}

pub(crate) struct Evaluator<'a> {
    pub harness: &'a Harness,
    pub heartbeat: &'a Heartbeat,
    pub outputs: Box<dyn Outputs + 'a>,
    pub last: Evaluation,
    /// The slot of the first side. There are two banks of slots, so that one case's outputs can be
    /// kept and compared with another's.
    pub bank: usize,
    input: usize,
    needs_drop: bool,
    /// The inputs, if they are sequences of calls.
    sequences: Option<&'a dyn InputBatch>,
    /// If calls are blamed for the panics of threads.
    lookout: Option<Lookout>,
}

impl Drop for Evaluator<'_> {
    fn drop(&mut self) {
        self.clear_slots(0, 2 * self.harness.sides.len());
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(
        harness: &'a Harness,
        heartbeat: &'a Heartbeat,
        inputs: &'a dyn InputBatch,
    ) -> Evaluator<'a> {
        let outputs = inputs.outputs(2 * harness.sides.len());
        let (last, needs_drop) =
            (Evaluation { is_eventful: true, ..Evaluation::default() }, outputs.needs_drop());
        let sequences = harness.outline.interface.is_some().then_some(inputs);
        let lookout = harness.blames_threads.then(Lookout::for_calls);
        Evaluator {
            harness,
            heartbeat,
            outputs,
            last,
            bank: 0,
            input: NONE,
            needs_drop,
            sequences,
            lookout,
        }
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
        self.bank = self.harness.sides.len();
    }

    /// Evaluates a case whose input is at position `input`.
    ///
    /// Its loops index, since iterators are slow in debug builds, which most suites run in.
    #[inline(always)]
    pub fn evaluate(&mut self, case: &Case, input: usize) -> &Evaluation {
        if self.last.is_eventful {
            self.reset();
        }
        self.input = input;
        match &self.harness.screen {
            None => self.run_all_but(case, &[]),
            Some(screen) => self.avoid(case, &screen.hazards(case, self.harness.mutant())),
        }
        if self.looks_out() {
            self.keep_only_strays();
        }
        &self.last
    }

    #[cold]
    fn avoid(&mut self, case: &Case, hazards: &[Hazard]) {
        for &(activity, death) in hazards {
            if let Some(death) = death {
                self.add_fault(Fault::new(Key::Died { activity, death, location: None }));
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
                .harness
                .checked()
                .filter(|side| hazards.iter().all(|hazard| hazard.0 != Activity::Call(*side)));
            sides.for_each(|side| self.check(item, side));
        } else if (self.harness.assumptions.is_empty() || self.assumptions_hold())
            && match self.sequence() {
                Some(sequence) => self.play(sequence),
                None => self.call_all(),
            }
        {
            self.apply_checks();
        }
    }

    /// Calls the sides on the last input again, and does nothing else.
    pub fn call_sides(&mut self) {
        _ = match self.sequence() {
            Some(sequence) => self.play(sequence),
            None => self.call_all(),
        };
    }

    fn reset(&mut self) {
        let mut answers = std::mem::take(&mut self.last).answers;
        answers.clear();
        answers.resize(self.harness.sides.len(), Answer::Value(None));
        self.last.answers = answers;
    }

    /// The judgement, in order to change it.
    #[inline(always)]
    fn eventful(&mut self) -> &mut Evaluation {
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
            self.clear_slots(self.bank, self.bank + self.harness.sides.len());
        }
    }

    /// A `Drop` that panics ends the job, but only once the slots are empty: another such panic
    /// during the unwinding would abort the process.
    #[inline(always)]
    fn clear_slots(&mut self, start: usize, end: usize) {
        let outputs = &mut self.outputs;
        if let Err(thrown) = self.heartbeat.guard(Activity::Handle, || outputs.clear(start..end)) {
            self.give_up(&thrown);
        }
    }

    #[cold]
    fn give_up(&mut self, thrown: &Thrown) -> ! {
        for slot in 0..2 * self.harness.sides.len() {
            let _one_is_enough =
                self.heartbeat.guard(Activity::Handle, || self.outputs.clear(slot..slot + 1));
        }
        std::panic::resume_unwind(Box::new(format!("dropping an output {}", thrown.describe())))
    }

    /// Whether two slots agree, or `None` if the comparison threw.
    pub fn agree(&self, a: usize, b: usize) -> Option<bool> {
        // No pass rests on this answer.
        let doubt = DOUBT.get();
        let agrees = self.try_agree(a, b).ok();
        DOUBT.set(doubt);
        agrees
    }

    #[inline(always)]
    fn try_agree(&self, a: usize, b: usize) -> Result<bool, Thrown> {
        let tolerance = self.harness.outline.options.tolerance;
        self.heartbeat.guard(Activity::Compare, || self.outputs.agree(a, b, tolerance))
    }

    #[inline(always)]
    fn ask(&self, item: usize, side: usize, slots: [usize; 2]) -> Result<Judged, Thrown> {
        self.ask_through(&self.caller(item, side), slots)
    }

    #[inline(always)]
    fn caller(&self, item: usize, side: usize) -> Caller<'a> {
        let key = self.harness.sides[side].key;
        Caller { heartbeat: self.heartbeat, key, side, item, has_called: AtomicBool::new(false) }
    }

    #[inline(always)]
    fn ask_through(&self, caller: &Caller, slots: [usize; 2]) -> Result<Judged, Thrown> {
        let key = self.harness.outline.items[caller.item].key;
        self.heartbeat.guard(Activity::Item(caller.item), || {
            self.outputs.item(key, self.input, slots, caller)
        })
    }

    /// An assumption, waiver or comparison threw, so the case can't be evaluated as it stands.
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
        self.harness
            .assumptions
            .iter()
            .all(|&item| matches!(self.ask(item, 0, [NONE; 2]), Ok(Ok(()))))
    }

    fn assumptions_hold(&mut self) -> bool {
        for &item in &self.harness.assumptions {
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
    pub(crate) fn call_all(&mut self) -> bool {
        let (sides, input) = (&self.harness.sides[..], self.input);
        let mut side = 0;
        while side < sides.len() {
            if !self.returned(side) {
                side += 1;
                continue;
            }
            self.before_call();
            let (outputs, key, slot) = (&mut self.outputs, sides[side].key, self.bank + side);
            let answer =
                self.heartbeat.guard(Activity::Call(side), || outputs.call(key, input, slot));
            if self.looks_out() {
                self.after_call(answer.is_ok().then_some(side), None);
            }
            match answer {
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
        if let Some(fault) = fault::of_dead_worker(side, &thrown) {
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
}
