//! The edge where a suite's types are erased.
//!
//! Only this file is compiled once per suite, so it holds storage and forwarding and no logic. The
//! engine addresses inputs and outputs by position.

use std::fmt::Debug;
use std::ops::Range;

use serde_json::Value;

use crate::call::Judged;
use crate::call::panic::Caller;
use crate::foreign::Batch;
use crate::generate::Drawn;
use crate::generate::tape::{Arguments, Tape};
use crate::stateful::sequence::Sequence;

/// What a check may return: `bool`, `Result<(), E>`, or `()` if it fails by panicking.
#[diagnostic::on_unimplemented(
    message = "a check can't return `{Self}`",
    label = "return `bool`, `Result<(), E>` with `E: Debug`, or nothing"
)]
pub trait CheckResult: sealed::Sealed {}

mod sealed {
    pub trait Sealed {
        fn judged(self) -> crate::call::Judged;
    }
}

impl CheckResult for bool {}
impl sealed::Sealed for bool {
    #[inline]
    fn judged(self) -> Judged {
        if self { Ok(()) } else { Err(String::new()) }
    }
}

impl CheckResult for () {}
impl sealed::Sealed for () {
    #[inline]
    fn judged(self) -> Judged {
        Ok(())
    }
}

impl<E: Debug> CheckResult for Result<(), E> {}
impl<E: Debug> sealed::Sealed for Result<(), E> {
    fn judged(self) -> Judged {
        self.map_err(|error| format!("returned Err({error:?})"))
    }
}

pub fn judged(result: impl CheckResult) -> Judged {
    result.judged()
}

/// The last arm of a `match` on a key. A call costs each suite less than a macro would.
pub fn unknown_key() -> ! {
    unreachable!("the outline gives no such key")
}

/// A suite's code. A `key` is the number that the outline gives an implementation or an item.
pub trait Definition: Arguments + Send + Sync + 'static {
    type Out<'a>: Debug;

    /// The output and, if it is a `Result`, whether it is an `Err`.
    fn call<'a>(&self, key: usize, input: &'a Self::Input) -> (Self::Out<'a>, Option<bool>);

    fn agree<'a>(&self, a: &Self::Out<'a>, b: &Self::Out<'a>, tolerance: Option<f64>) -> bool;

    /// Runs an item on as much as it takes: an example has no input, an invariant has one output
    /// and a waiver may have two. A predicate that holds gives `Ok`.
    fn item<'a>(
        &self,
        _key: usize,
        _input: Option<&'a Self::Input>,
        _outs: [Option<&Self::Out<'a>>; 2],
        _caller: &Caller,
    ) -> Judged {
        unknown_key()
    }

    /// Writes the arguments, if there is a side in another language.
    fn send(_: &Self::Input, _: &mut Batch) {}

    /// The input, if it is a sequence of calls.
    fn sequence(_: &Self::Input) -> Option<&Sequence> {
        None
    }
}

pub(crate) trait Subject: Send + Sync {
    fn inputs(&self) -> Box<dyn InputBatch + '_>;
}

/// A batch of inputs.
pub(crate) trait InputBatch {
    /// Adds an input, and returns its position.
    fn draw(&mut self, tape: &mut Tape) -> Drawn<usize>;
    fn clear(&mut self);
    fn argument(
        &self,
        input: usize,
        position: usize,
        value: Option<&mut Option<Value>>,
    ) -> &dyn Debug;
    fn sequence(&self, input: usize) -> Option<&Sequence>;
    fn send(&self, input: usize, batch: &mut Batch);
    /// Room for outputs, which may borrow from these inputs.
    fn outputs(&self, slots: usize) -> Box<dyn Outputs + '_>;
}

pub(crate) trait Outputs {
    /// Fills `slot`. If the output is a `Result`, says whether it is an `Err`.
    fn call(&mut self, key: usize, input: usize, slot: usize) -> Option<bool>;
    fn agree(&self, a: usize, b: usize, tolerance: Option<f64>) -> bool;
    fn item(&self, key: usize, input: usize, slots: [usize; 2], caller: &Caller) -> Judged;
    fn output(&self, slot: usize) -> &dyn Debug;
    fn output_type(&self) -> &'static str;
    fn clear(&mut self, slots: Range<usize>);
    fn needs_drop(&self) -> bool;
}

impl<D: Definition> Subject for D {
    fn inputs(&self) -> Box<dyn InputBatch + '_> {
        Box::new(InputsOf { definition: self, inputs: Vec::new() })
    }
}

struct InputsOf<'a, D: Definition> {
    definition: &'a D,
    inputs: Vec<D::Input>,
}

impl<D: Definition> InputBatch for InputsOf<'_, D> {
    fn draw(&mut self, tape: &mut Tape) -> Drawn<usize> {
        match self.definition.draw(tape) {
            Ok(input) => self.inputs.push(input),
            Err(rejection) => return Err(rejection),
        }
        Ok(self.inputs.len() - 1)
    }

    fn clear(&mut self) {
        self.inputs.clear();
    }

    fn argument(
        &self,
        input: usize,
        position: usize,
        value: Option<&mut Option<Value>>,
    ) -> &dyn Debug {
        self.definition.argument(&self.inputs[input], position, value)
    }

    fn sequence(&self, input: usize) -> Option<&Sequence> {
        if input < self.inputs.len() { D::sequence(&self.inputs[input]) } else { None }
    }

    fn send(&self, input: usize, batch: &mut Batch) {
        D::send(&self.inputs[input], batch);
    }

    fn outputs(&self, slots: usize) -> Box<dyn Outputs + '_> {
        Box::new(OutputsOf {
            definition: self.definition,
            inputs: &self.inputs,
            slots: empty(slots),
        })
    }
}

fn empty<T>(count: usize) -> Box<[Option<T>]> {
    let mut slots = Vec::with_capacity(count);
    while slots.len() < count {
        slots.push(None);
    }
    slots.into_boxed_slice()
}

/// What is at `index`, if there is such a slot and it is filled.
fn filled<T>(slots: &[Option<T>], index: usize) -> Option<&T> {
    if index < slots.len() { slots[index].as_ref() } else { None }
}

struct OutputsOf<'a, D: Definition> {
    definition: &'a D,
    inputs: &'a [D::Input],
    slots: Box<[Option<D::Out<'a>>]>,
}

impl<D: Definition> Outputs for OutputsOf<'_, D> {
    fn call(&mut self, key: usize, input: usize, slot: usize) -> Option<bool> {
        let (out, is_err) = self.definition.call(key, &self.inputs[input]);
        self.slots[slot] = Some(out);
        is_err
    }

    fn agree(&self, a: usize, b: usize, tolerance: Option<f64>) -> bool {
        match (&self.slots[a], &self.slots[b]) {
            (Some(a), Some(b)) => self.definition.agree(a, b, tolerance),
            _ => false,
        }
    }

    fn item(&self, key: usize, input: usize, slots: [usize; 2], caller: &Caller) -> Judged {
        let input = if input < self.inputs.len() { Some(&self.inputs[input]) } else { None };
        let outs = [filled(&self.slots, slots[0]), filled(&self.slots, slots[1])];
        self.definition.item(key, input, outs, caller)
    }

    fn output(&self, slot: usize) -> &dyn Debug {
        match &self.slots[slot] {
            Some(out) => out,
            None => &(),
        }
    }

    fn output_type(&self) -> &'static str {
        std::any::type_name::<D::Out<'_>>()
    }

    fn clear(&mut self, mut slots: Range<usize>) {
        while slots.start < slots.end {
            self.slots[slots.start] = None;
            slots.start += 1;
        }
    }

    fn needs_drop(&self) -> bool {
        const { std::mem::needs_drop::<D::Out<'_>>() }
    }
}
