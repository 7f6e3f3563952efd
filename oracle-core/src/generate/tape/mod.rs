//! The source of choices for one case, fresh or replayed.

pub(crate) mod calls;
pub(crate) mod editable;
pub(crate) mod lengths;
pub(crate) mod list;
pub(crate) mod native;
mod numerals;
pub(crate) mod opaque;
mod pattern;
pub(crate) mod rules;
mod standard;
pub(crate) mod strategy;

use std::any::{Any, TypeId};
use std::fmt::Debug;
use std::sync::{Arc, OnceLock};

use serde_core::de::DeserializeOwned;
use serde_json::Value;

use super::argument::Argument;
use super::mix::Mix;
use super::mix::chars::{self, Class};
use super::mix::floats::Floats;
use super::mix::ints::Ints;
use super::pattern::Pattern;
use super::trace::{Described, Field, Scalar, Span, Trace};
use super::{Drawn, Part, Recipe, Rejection};
use crate::value;
use crate::vecs::CollectVec;
use calls::Calls;
use list::Echoes;
use opaque::survey::Survey;
use strategy::Walker;

/// What is worked out once per run about one argument's generator.
pub(crate) struct Memo {
    pub(crate) name: &'static str,
    pub(crate) owned_type: TypeId,
    /// The generator reads earlier arguments, so nothing about it can be kept.
    pub dependent: bool,
    pub(crate) pattern: OnceLock<Drawn<Arc<Pattern>>>,
    pub(crate) survey: OnceLock<Survey>,
}

impl Memo {
    pub fn new(&Argument { name, owned_type, dependent, .. }: &Argument) -> Memo {
        Memo { name, owned_type, dependent, pattern: OnceLock::new(), survey: OnceLock::new() }
    }
}

/// The source of choices for one case.
pub struct Tape {
    pub(crate) seed: u64,
    pub(crate) mix: Mix,
    /// Choices come from the mix; otherwise they are read from `ahead`.
    pub(crate) fresh: bool,
    pub(crate) ahead: Vec<u8>,
    pub(crate) read: usize,
    /// Choices are written to `taken`, in the form in which they replay. That starts with the
    /// input if it is traced, and otherwise with the first value that a later one may echo.
    pub(crate) recording: bool,
    pub(crate) taken: Vec<u8>,
    /// Where each argument's bytes start in `taken`.
    starts: Vec<usize>,
    parts: Option<Arc<[Part]>>,
    pub(crate) begun: usize,
    pub(crate) calls: Calls,
    pub(crate) trace: Option<Trace>,
    /// The trace is to have descriptions.
    pub(crate) describes: bool,
    pub(crate) echoes: Echoes,
    pub(crate) memos: Arc<[Memo]>,
    /// Per argument. Strategies are not `Sync`, so each tape builds its own.
    pub(crate) walkers: Vec<Walker>,
    pub(crate) scratch: Vec<u8>,
    /// What the last sample that had too much had that its type does not.
    pub(crate) ignored: Option<String>,
}

impl Tape {
    pub(crate) fn new(seed: u64, memos: Arc<[Memo]>) -> Tape {
        Tape {
            seed,
            mix: Mix::new(),
            fresh: false,
            ahead: Vec::new(),
            read: 0,
            recording: false,
            taken: Vec::new(),
            starts: Vec::new(),
            parts: None,
            begun: 0,
            calls: Calls::default(),
            trace: None,
            describes: false,
            echoes: Echoes::default(),
            walkers: memos.iter().map(|_| Walker::default()).collect_vec(),
            memos,
            scratch: Vec::new(),
            ignored: None,
        }
    }

    /// Readies the tape for one input. Tracing never changes which input that is.
    #[inline(always)]
    pub(crate) fn start(&mut self, recipe: &Recipe, traced: bool) {
        self.begun = 0;
        if let Recipe::Fresh(number) = recipe {
            self.mix.start(self.seed, *number);
            if self.fresh && !self.recording && !traced {
                return;
            }
        }
        self.rewind(recipe, traced);
    }

    #[inline(never)]
    fn rewind(&mut self, recipe: &Recipe, traced: bool) {
        self.parts = match recipe {
            Recipe::Fresh(_) => None,
            Recipe::Parts(parts) => Some(Arc::clone(parts)),
        };
        self.fresh = self.parts.is_none();
        self.taken.clear();
        self.starts.clear();
        self.echoes.clear();
        self.recording = traced;
        self.trace = if traced { Some(Trace::default()) } else { None };
    }

    /// After a traced input: the recipe that replays it, and what its bytes mean.
    pub(crate) fn finish(&mut self) -> (Vec<Part>, Trace) {
        let mut trace = self.trace.take().unwrap_or_default();
        let parts = self.starts.iter().enumerate().map(|(argument, &start)| {
            let end = self.starts.get(argument + 1).map_or(self.taken.len(), |&end| end);
            let bytes = trace.trim(argument, &self.taken[start..end]);
            match self.parts.as_ref().map(|parts| &parts[argument]) {
                None | Some(Part::Bytes(_)) => Part::Bytes(bytes),
                Some(Part::Editable(_)) => Part::Editable(bytes),
                Some(value) => value.clone(),
            }
        });
        (parts.collect_vec(), trace)
    }

    /// After a traced input, whether or not it could be made: what one argument's generator did.
    pub(crate) fn take_trace_of(&mut self, argument: usize) -> Trace {
        let mut trace = self.trace.take().unwrap_or_default();
        trace.fields.retain(|field| field.span.argument == argument);
        trace.lists.retain(|list| list.argument == argument);
        trace.blobs.retain(|blob| blob.span.argument == argument);
        trace.walks.retain(|walk| walk.steps.argument == argument);
        trace.pattern.take_if(|pattern| pattern.0 != argument);
        trace
    }

    /// The input is a fresh one, though part of it may be replaying an earlier part.
    pub(crate) fn is_generated(&self) -> bool {
        self.parts.is_none()
    }

    /// Moves on to the next argument, and says whether to generate it or else [`load`](Self::load) it.
    #[inline(always)]
    pub fn generates(&mut self) -> bool {
        self.begun += 1;
        (self.fresh && !self.recording) || self.turn_to_part()
    }

    fn turn_to_part(&mut self) -> bool {
        if self.calls.is_inside {
            return self.turn_to_argument();
        }
        if self.trace.is_some() {
            self.starts.push(self.taken.len());
        }
        let Some(parts) = &self.parts else { return true };
        let part = &parts[self.begun - 1];
        self.ahead.clear();
        self.ahead.extend_from_slice(part.bytes());
        self.read = 0;
        matches!(part, Part::Bytes(_))
    }

    /// The argument being drawn.
    #[inline(always)]
    pub(crate) fn argument(&self) -> usize {
        if self.calls.is_inside { 0 } else { self.slot() }
    }

    /// The memo of the generator in hand. Those of a sequence's methods follow the sequence's own.
    #[inline(always)]
    pub(crate) fn slot(&self) -> usize {
        self.begun.saturating_sub(1)
    }

    /// Makes the current argument from its value.
    pub(crate) fn load<T: DeserializeOwned + 'static>(&mut self) -> Drawn<T> {
        if let Some(raw) = self.raw_file(TypeId::of::<T>())?
            && let Ok(raw) = raw.downcast()
        {
            return Ok(*raw);
        }
        let (value, exact) = self.value()?;
        if let Some(Part::Sample(_)) = self.part() {
            match value::read(&value, true) {
                Ok(whole) => return Ok(whole),
                Err(surplus) => self.ignored = Some(surplus.to_string()),
            }
        }
        value::read(&value, exact).map_err(|error| Rejection::Broken(error.to_string().into()))
    }

    pub(crate) fn part(&self) -> Option<&Part> {
        if self.calls.is_inside {
            return self.calls.stored.as_ref();
        }
        self.parts.as_ref()?.get(self.argument())
    }

    fn raw_file(&self, wanted: TypeId) -> Drawn<Option<Box<dyn Any>>> {
        let Some(Part::File(bytes)) = self.part() else { return Ok(None) };
        if wanted != TypeId::of::<String>() {
            return Ok(Some(Box::new(bytes.to_vec())));
        }
        match String::from_utf8(bytes.to_vec()) {
            Ok(text) => Ok(Some(Box::new(text))),
            Err(error) => Err(Rejection::Broken(format!("the file is not text: {error}").into())),
        }
    }

    fn value(&mut self) -> Drawn<(Arc<Value>, bool)> {
        match self.part() {
            Some(Part::Stored(value)) => Ok((Arc::clone(value), true)),
            Some(Part::Sample(value)) => Ok((Arc::clone(value), false)),
            _ => Ok((Arc::new(editable::decode(self, 0)?), false)),
        }
    }

    /// The next bytes to replay: as many as asked for, or as are left.
    pub(crate) fn next_bytes(&mut self, count: usize) -> &[u8] {
        let start = self.read;
        self.read = self.ahead.len().min(start + count);
        &self.ahead[start..self.read]
    }

    /// In a fresh case, has a generator read `bytes`. What it makes of them is inside its domain.
    pub(crate) fn replaying<T>(&mut self, bytes: Vec<u8>, draw: impl FnOnce(&mut Tape) -> T) -> T {
        (self.ahead, self.read, self.fresh) = (bytes, 0, false);
        let drawn = draw(self);
        self.fresh = true;
        drawn
    }

    /// The current argument's bytes from `start` in `taken` to its end.
    pub(crate) fn span_from(&self, start: usize) -> Span {
        let base = self.starts[self.argument()];
        Span { argument: self.argument(), bytes: start - base..self.taken.len() - base }
    }

    /// Says what the bytes from `start` in `taken` gave, if that is wanted.
    pub(crate) fn describe(&mut self, start: usize, what: impl FnOnce() -> Described) {
        if self.describes && self.trace.is_some() {
            let span = self.span_from(start);
            self.trace.get_or_insert_default().described.push((span, what()));
        }
    }

    pub(crate) fn record(&mut self, bytes: &[u8], scalar: impl FnOnce() -> Scalar) {
        self.taken.extend_from_slice(bytes);
        if self.trace.is_some() {
            let span = self.span_from(self.taken.len() - bytes.len());
            let fields = &mut self.trace.get_or_insert_default().fields;
            fields.push(Field { span, scalar: scalar() });
        }
    }

    #[inline(always)]
    pub(crate) fn int(&mut self, ints: &Ints) -> u128 {
        if self.fresh && !self.recording { self.mix.int(ints) } else { self.written_int(ints) }
    }

    fn written_int(&mut self, ints: &Ints) -> u128 {
        let value =
            if self.fresh { self.mix.int(ints) } else { ints.decode(self.next_bytes(ints.width)) };
        if self.recording {
            self.record(&value.to_le_bytes()[..ints.width], || Scalar::Int(*ints));
        }
        value
    }

    pub(crate) fn float(&mut self, floats: &Floats) -> f64 {
        let value = if self.fresh {
            self.mix.float(floats)
        } else {
            floats.decode(self.next_bytes(floats.width()))
        };
        if self.recording {
            self.record(&floats.encode(value), || Scalar::Float(*floats));
        }
        value
    }

    pub(crate) fn char(&mut self, class: &Class) -> char {
        let c = if self.fresh {
            self.mix.char(class)
        } else {
            let (c, width) = chars::decode(&self.ahead[self.read..]);
            self.read += width;
            class.wrap(c)
        };
        if self.recording {
            self.record(c.encode_utf8(&mut [0; 4]).as_bytes(), || Scalar::Char(class.clone()));
        }
        c
    }

    /// One of at most 256 shapes, of which the first is the simplest.
    pub(crate) fn choice(&mut self, shapes: usize) -> usize {
        let shape = match self.fresh {
            true if self.mix.number < 2 => self.mix.number as usize % shapes,
            true => self.mix.rng.below(shapes),
            false => self.next_bytes(1).first().map_or(0, |&byte| byte as usize % shapes),
        };
        if self.recording {
            self.record(&[shape as u8], || Scalar::Choice);
        }
        shape
    }
}

/// The arguments of a function, or of one method of a trait.
pub trait Arguments {
    /// The owned arguments.
    type Input: 'static;

    fn draw(&self, tape: &mut Tape) -> Drawn<Self::Input>;

    /// One argument and, if asked for and the type has serde, its value.
    fn argument<'a>(
        &self,
        input: &'a Self::Input,
        position: usize,
        value: Option<&mut Option<Value>>,
    ) -> &'a dyn Debug;
}
