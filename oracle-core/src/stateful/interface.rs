//! A trait as the macro describes it: its methods, and how Rust spells what a finding does.

use std::any::Any;
use std::fmt::{self, Debug};

use serde_json::Value;

use super::State;
use crate::generate::Drawn;
use crate::generate::argument::Argument;
use crate::generate::tape::calls::Shape;
use crate::generate::tape::{Arguments, Tape};

/// What `A` drew, from a call that holds it.
pub fn arguments_of<A: Arguments>(erased: &dyn Any) -> &A::Input {
    match erased.downcast_ref() {
        Some(input) => input,
        None => unreachable!("a call holds its own method's arguments"),
    }
}

type Show = for<'a> fn(&'a dyn Any, usize, Option<&mut Option<Value>>) -> &'a dyn Debug;

pub(crate) struct Method {
    pub key: usize,
    pub name: &'static str,
    pub spelling: CallSyntax,
    pub parameters: Vec<Parameter>,
    pub draw: fn(&mut Tape) -> Drawn<Box<dyn Any>>,
    pub argument: Show,
}

/// How a call of a method is written.
pub struct CallSyntax {
    pub name: &'static str,
    pub is_async: bool,
    /// It returns something, or has a `&mut` argument.
    pub answers: bool,
    pub must_use: bool,
    /// It takes `&mut self`.
    pub mutates: bool,
    /// What goes before and after the call to give the value that is compared.
    pub around: [&'static str; 2],
    /// The type of that value, if a function can return it.
    pub returns: Option<&'static str>,
}

pub struct Parameter {
    pub argument: Argument,
    /// `&`, `&mut ` or nothing.
    pub passing: &'static str,
    /// The type behind that.
    pub type_name: &'static str,
}

pub struct Interface {
    pub(crate) name: &'static str,
    pub(crate) is_async: bool,
    pub(crate) start: fn(usize) -> Box<dyn State>,
    pub(crate) methods: Vec<Method>,
    pub(crate) shapes: Vec<Shape>,
    /// By key, the expression that makes each side, and the statement that asserts each invariant.
    pub constructors: Vec<[&'static str; 2]>,
    pub assertions: &'static [&'static str],
    pub steps: Option<u64>,
}

impl Interface {
    pub fn new(name: &'static str, is_async: bool, start: fn(usize) -> Box<dyn State>) -> Self {
        let (methods, shapes, constructors) = Default::default();
        Interface {
            name,
            is_async,
            start,
            methods,
            shapes,
            constructors,
            assertions: &[],
            steps: None,
        }
    }

    pub fn method<A: Arguments + Default>(
        &mut self,
        key: usize,
        spelling: CallSyntax,
        parameters: Vec<Parameter>,
    ) {
        self.add(Method {
            key,
            name: spelling.name.trim_start_matches("r#"),
            spelling,
            parameters,
            draw: |tape| match A::default().draw(tape) {
                Ok(input) => Ok(Box::new(input)),
                Err(rejection) => Err(rejection),
            },
            argument: |input, position, value| {
                A::default().argument(arguments_of::<A>(input), position, value)
            },
        });
    }

    fn add(&mut self, method: Method) {
        // The first slot is the sequence's own.
        let first_slot = 1 + self.arguments().count();
        self.shapes.push(Shape { first_slot, answers: method.spelling.answers });
        self.methods.push(method);
    }

    /// The arguments of every method, in order.
    pub(crate) fn arguments(&self) -> impl Iterator<Item = &Argument> {
        self.methods.iter().flat_map(|method| &method.parameters).map(|each| &each.argument)
    }
}

impl Debug for Interface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
