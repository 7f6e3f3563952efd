//! What the harness's function for a call is given: its arguments, and the program's variables.
//!
//! A variable has neither a type nor a lifetime here. The CLI sends only programs that the compiler
//! would accept, and says when each variable ends.

#![allow(unsafe_code, reason = "variables of any type are kept behind pointers")]

use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::panics::take_panic;
use crate::text::Text;
use crate::wire::{Instruction, NO_OBSERVER, PARTS, Reader};

pub type Shim = fn(&mut Context);

const SPARE_REFERENCES: usize = 8;

/// How many values of one result are shown to observers.
const OBSERVED_VALUES: usize = 8;

/// The observer that is running, for whoever has to report that it never returned.
pub(crate) static OBSERVER: AtomicUsize = AtomicUsize::new(NO_OBSERVER);

/// With room for a length or a table of methods.
#[derive(Clone, Copy)]
pub struct Pointer([MaybeUninit<usize>; 2]);

impl Pointer {
    #[allow(clippy::not_unsafe_ptr_arg_deref, reason = "it is stored, and not read through")]
    pub fn of<T: ?Sized>(value: *const T) -> Self {
        let mut words = [MaybeUninit::uninit(); 2];
        // SAFETY: no pointer is larger than two words.
        unsafe { words.as_mut_ptr().cast::<*const T>().write(value) };
        Self(words)
    }

    /// It must have been made from a pointer to a `T`.
    unsafe fn get<T: ?Sized>(self) -> *mut T {
        unsafe { self.0.as_ptr().cast::<*mut T>().read() }
    }
}

#[derive(Clone, Copy)]
struct Variable {
    value: Pointer,
    /// A borrowed value has none.
    drop: Option<unsafe fn(Pointer)>,
}

pub struct Context {
    pub text: Text,
    shims: &'static [Option<Shim>],
    muted: Vec<u64>,
    arguments: Reader<'static>,
    variables: Vec<Option<Variable>>,
    /// The first variable of this statement.
    base: usize,
    wanted: u64,
    pub(crate) kept: u64,
    drains: bool,
    most_items: usize,
    observable: usize,
    /// The values that observers are looking at, the innermost last.
    observed: Vec<Pointer>,
    /// Several references to each counted argument, so that one dropped twice is not freed.
    counted: Vec<[Arc<i32>; SPARE_REFERENCES]>,
}

unsafe fn drop_boxed<T>(value: Pointer) {
    // SAFETY: `keep` made it from a box of this type.
    drop(unsafe { Box::from_raw(value.get::<T>()) });
}

impl Context {
    pub(crate) fn new(shims: &'static [Option<Shim>], muted: Vec<u64>) -> Self {
        Self {
            text: Text::new(),
            shims,
            muted,
            arguments: Reader(&[]),
            variables: Vec::new(),
            base: 0,
            wanted: 0,
            kept: 0,
            drains: false,
            most_items: 0,
            observable: 0,
            observed: Vec::new(),
            counted: Vec::new(),
        }
    }

    /// What the last program left is forgotten: after a panic it may not be safe to drop.
    pub(crate) fn begin_program(&mut self, most_items: usize) {
        self.variables.clear();
        self.observed.clear();
        self.counted.drain(..).for_each(std::mem::forget);
        self.most_items = most_items;
    }

    /// False if the call was passed over.
    pub(crate) fn execute(&mut self, instruction: &Instruction<'static>) -> bool {
        (self.base, self.kept) = (self.variables.len(), 0);
        self.variables.resize(self.base + PARTS, None);
        for &variable in &instruction.dropped {
            if let Some(Variable { value, drop: Some(drop) }) =
                self.variables[variable as usize].take()
            {
                // SAFETY: the value was its variable's alone, and what borrowed it has ended.
                unsafe { drop(value) };
            }
        }
        let Some(call) = instruction.call else { return true };
        let is_ready = instruction.needed.iter().all(|&it| self.variables[it as usize].is_some());
        let Some(shim) = self.shims[call].filter(|_| is_ready) else { return false };
        (self.wanted, self.drains) = (instruction.wanted, instruction.drains);
        self.observable = if instruction.is_observed { OBSERVED_VALUES } else { 0 };
        self.arguments = Reader(instruction.arguments);
        shim(self);
        true
    }

    /// A length, or the number of a form.
    pub fn count(&mut self) -> usize {
        self.arguments.count()
    }

    pub fn int(&mut self) -> u128 {
        u128::from(self.arguments.number()) | u128::from(self.arguments.number()) << 64
    }

    pub fn float(&mut self) -> f64 {
        f64::from_bits(self.arguments.number())
    }

    pub fn bytes(&mut self) -> Vec<u8> {
        self.arguments.bytes().to_vec()
    }

    pub fn str(&mut self) -> &'static str {
        str::from_utf8(self.arguments.bytes()).expect("the CLI sends text")
    }

    pub fn char(&mut self) -> char {
        self.str().chars().next().unwrap_or_default()
    }

    /// A value whose leak or second drop shows.
    pub fn counted(&mut self, value: i32) -> Arc<i32> {
        let value = Arc::new(value);
        self.counted.push(std::array::from_fn(|_| value.clone()));
        value
    }

    /// How many references to those the library has not dropped.
    pub(crate) fn undropped(&self) -> isize {
        self.counted
            .iter()
            .map(|all| Arc::strong_count(&all[0]) as isize - SPARE_REFERENCES as isize)
            .sum()
    }

    fn variable(&mut self) -> &mut Option<Variable> {
        &mut self.variables[self.arguments.count()]
    }

    fn pointer(&mut self) -> Pointer {
        let observed = self.observed.last().copied();
        observed.unwrap_or_else(|| self.variable().expect("it was needed").value)
    }

    pub fn take<T>(&mut self) -> T {
        let variable = self.variable().take().expect("it was needed");
        // SAFETY: the CLI moves only an owned variable of this type.
        *unsafe { Box::from_raw(variable.value.get()) }
    }

    pub fn shared<'a, T: ?Sized>(&mut self) -> &'a T {
        // SAFETY: it has this type, and the CLI has ended any exclusive borrow.
        unsafe { &*self.pointer().get() }
    }

    pub fn exclusive<'a, T: ?Sized>(&mut self) -> &'a mut T {
        // SAFETY: it has this type, and the CLI has ended every borrow.
        unsafe { &mut *self.pointer().get() }
    }

    fn wants(&mut self, part: usize) -> bool {
        self.kept |= u64::from(self.observed.is_empty()) << part;
        self.observed.is_empty() && self.wanted & 1 << part != 0
    }

    pub fn keep<T>(&mut self, part: usize, value: T) {
        if self.wants(part) {
            let value = Pointer::of(Box::into_raw(Box::new(value)));
            self.variables[self.base + part] =
                Some(Variable { value, drop: Some(drop_boxed::<T>) });
        }
    }

    pub fn keep_borrowed<T: ?Sized>(&mut self, part: usize, value: *const T) {
        if self.wants(part) {
            self.variables[self.base + part] =
                Some(Variable { value: Pointer::of(value), drop: None });
        }
    }

    pub fn keeps_result(&self) -> bool {
        self.wanted != 0
    }

    /// Whether an iterator that later calls could take is to be run here.
    pub fn drains(&self) -> bool {
        self.drains || !self.observed.is_empty()
    }

    /// Starts the next item of an iterator. False if that has given enough.
    pub fn item(&mut self) -> bool {
        self.text.item() <= self.most_items
    }

    /// Makes each of `calls`, which take only `value`. Inside an observer, only the first two are made.
    pub fn observe(&mut self, value: Pointer, calls: &[usize]) {
        let most = [calls.len(), 2].get(self.observed.len()).copied().unwrap_or(0);
        if self.observable == 0 || most == 0 {
            return;
        }
        // In a set, which values come first is a matter of chance.
        self.observable -= usize::from(self.observed.is_empty() && self.text.unordered == 0);
        let (current, depth) = (self.text.current, self.text.depth());
        self.observed.push(value);
        let nesting = self.observed.len();
        for &call in calls.iter().take(most) {
            let Some(shim) = self.shims[call] else { continue };
            if self.muted.contains(&(call as u64)) {
                continue;
            }
            if self.text.unordered == 0 {
                self.text.begin(call)
            } else {
                self.text.put(" ")
            }
            let (outer, own) = (OBSERVER.swap(call, Relaxed), self.text.current);
            // An accessor may panic for a value that is otherwise sound.
            if let Err(thrown) = catch_unwind(AssertUnwindSafe(|| shim(self))) {
                if take_panic().is_none() {
                    resume_unwind(thrown);
                }
                self.observed.truncate(nesting);
                self.text.unwind_to(depth);
                self.text.current = own;
                self.text.put("(panics)");
            }
            OBSERVER.store(outer, Relaxed);
        }
        self.observed.pop();
        self.text.current = current;
    }
}
