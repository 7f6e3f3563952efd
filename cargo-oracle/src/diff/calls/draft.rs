//! A call as it is written against one version.

use std::ops::Range;
use std::path::PathBuf;

use super::shape::Shape;
use crate::diff::api::ty::{Ty, UNIT};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It gives a value as text, in the plainest way.
    Display,
    /// The same, in which the names of private fields do not count.
    Debug,
    /// It may be made on any value that a result holds, if that is all that it takes.
    Accessor,
    Function,
    /// It is no function, but a literal or the use of a field.
    Literal,
}

#[derive(Clone)]
pub struct Draft {
    pub name: String,
    pub role: Role,
    pub self_type: Option<Ty>,
    pub arguments: Vec<Ty>,
    /// With its own shape, if it is of no type.
    pub inputs: Vec<(String, Result<Ty, Shape>)>,
    pub output: Ty,
    /// Each with `@0`, `@1` and so on for the inputs. In `shown`, `@.` is the first as a receiver.
    pub code: String,
    pub shown: String,
    pub is_ours: bool,
    pub place: Option<(PathBuf, usize)>,
}

impl Draft {
    /// It changes no argument, and at most says whether it failed.
    pub fn gives_nothing(&self) -> bool {
        let is_changed = |ty: &Ty| matches!(ty, Ty::Reference { to, is_mutable: true, .. } if !matches!(**to, Ty::Closure { .. }));
        let value = match self.output.standard() {
            ("Result" | "Option", [value, ..]) => value,
            _ => &self.output,
        };
        *value == UNIT && !self.inputs.iter().flat_map(|it| &it.1).any(is_changed)
    }
}

pub fn holes(range: Range<usize>) -> String {
    range.map(|at| format!("@{at}")).collect::<Vec<_>>().join(", ")
}
