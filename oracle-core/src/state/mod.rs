//! Suites with state. The input is a sequence of calls, and a side's output is what it returned
//! from each, so they run in the same loop as any other.

pub(crate) mod interface;
mod literal;
mod probes;
pub(crate) mod script;
pub(crate) mod sequence;
mod stored;
pub(crate) mod transcript;

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use serde_json::Value;

use crate::call::panic::Caller;
use crate::input::{Drawn, Tape};
use crate::suite::definition::{Arguments, Definition, Judged};
use interface::Interface;
use sequence::Sequence;
use transcript::{Returned, Transcript};

/// A value of one of the types under test, with that type erased.
pub trait State {
    fn call(&mut self, key: usize, arguments: &dyn Any) -> Returned;
    /// Runs an invariant or an example.
    fn check(&mut self, key: usize) -> Judged;
}

struct Machine(Arc<Interface>);

impl Arguments for Machine {
    type Input = Sequence;

    fn draw(&self, tape: &mut Tape) -> Drawn<Sequence> {
        Sequence::draw(&self.0, tape)
    }

    fn argument<'a>(
        &self,
        sequence: &'a Sequence,
        _: usize,
        value: Option<&mut Option<Value>>,
    ) -> &'a dyn Debug {
        if let Some(value) = value {
            *value = stored::store(sequence);
        }
        sequence
    }
}

impl Definition for Machine {
    type Out<'a> = Transcript<'a>;

    fn call<'a>(&self, key: usize, sequence: &'a Sequence) -> (Transcript<'a>, Option<bool>) {
        (sequence.play(key), None)
    }

    fn agree<'a>(&self, a: &Transcript<'a>, b: &Transcript<'a>, tolerance: Option<f64>) -> bool {
        a.agrees(b, tolerance)
    }

    fn item<'a>(
        &self,
        key: usize,
        sequence: Option<&'a Sequence>,
        _: [Option<&Transcript<'a>>; 2],
        caller: &Caller,
    ) -> Judged {
        let mut state = {
            let _bracket = caller.enter();
            (self.0.start)(caller.key())
        };
        match sequence {
            Some(sequence) => sequence.check(&mut *state, key, caller),
            None => state.check(key),
        }
    }

    fn sequence(input: &Sequence) -> Option<&Sequence> {
        Some(input)
    }
}
