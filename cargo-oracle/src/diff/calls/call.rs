//! One call that both versions have.

use std::collections::HashSet;
use std::path::PathBuf;

use super::draft::{Draft, Role};
use super::parts::Part;
use super::shape::{Access, Shape};
use crate::diff::api::Api;
use crate::diff::api::ty::{Ty, UNIT, last_segment};
use crate::diff::change::{Floats, NEW};

/// One call, as one version's harness makes it.
pub(super) struct Written {
    pub draft: Draft,
    pub shapes: Vec<Shape>,
    pub parts: Vec<Part>,
    /// The statements that keep the parts.
    pub keeping: String,
}

pub struct Call {
    pub name: String,
    pub role: Role,
    pub parameters: Vec<(String, Shape)>,
    pub takes_variables: bool,
    pub gives_an_iterator: bool,
    pub parts: Vec<Part>,
    /// With `@0`, `@1` and so on for the arguments, and `@.` for the first as a receiver.
    pub shown: String,
    pub output: Ty,
    /// Its floats have single precision, so their last digits are larger.
    pub has_f32: bool,
    /// It may reach a change, or was asked for.
    pub is_target: bool,
    /// The definitions at its place, in each version.
    pub definitions: [Vec<usize>; 2],
    pub(super) written: [Written; 2],
}

impl Call {
    pub(super) fn new(
        written: [Written; 2],
        definitions: [Vec<usize>; 2],
        is_target: bool,
        api: &Api,
        floats: &Floats,
    ) -> Self {
        let Written { draft, shapes, parts, .. } = &written[NEW];
        let results: Vec<_> = draft
            .inputs
            .iter()
            .flat_map(|it| &it.1)
            .filter(|it| matches!(it, Ty::Reference { is_mutable: true, .. }))
            .chain([&draft.output])
            .flat_map(Ty::all)
            .collect();
        let has = |float: &str, holders: &HashSet<String>| {
            results.iter().any(|ty| match ty {
                Ty::Named(path, _) => {
                    ty.standard().0.is_empty() && holders.contains(last_segment(path))
                }
                _ => ty.standard().0 == float,
            })
        };
        Self {
            name: draft.name.clone(),
            role: draft.role,
            parameters: draft
                .inputs
                .iter()
                .map(|it| it.0.clone())
                .zip(shapes.iter().cloned())
                .collect(),
            takes_variables: shapes.iter().any(|it| !it.variables().is_empty()),
            gives_an_iterator: draft
                .output
                .all()
                .iter()
                .any(|it| api.definition(it).is_some() && api.implements(it, "Iterator")),
            parts: parts.clone(),
            shown: draft.shown.clone(),
            output: draft.output.clone(),
            has_f32: floats.has_f32 && has("f32", &floats.singles) && !has("f64", &floats.doubles),
            is_target,
            definitions,
            written,
        }
    }

    pub fn self_type(&self) -> Option<&Ty> {
        self.written[NEW].draft.self_type.as_ref()
    }

    pub fn place(&self) -> Option<&(PathBuf, usize)> {
        self.written[NEW].draft.place.as_ref()
    }

    pub fn variables(&self) -> impl Iterator<Item = (usize, Access)> {
        self.parameters.iter().flat_map(|(_, shape)| shape.variables())
    }

    pub(super) fn takes_text(&self) -> bool {
        self.parameters.iter().any(|it| it.1.has_text())
    }

    /// It makes a string or bytes from its arguments.
    pub(super) fn gives_text(&self) -> bool {
        fn is_text(ty: &Ty) -> bool {
            match (ty.without_reference(), ty.without_reference().standard()) {
                (_, ("Result" | "Option" | "Box" | "Cow", [inner, ..])) => is_text(inner),
                (_, ("Vec", [item, ..])) => item.standard().0 == "u8",
                (Ty::Slice(item) | Ty::Array(item, _), _) => item.standard().0 == "u8",
                (_, (name, _)) => matches!(name, "String" | "str"),
            }
        }
        self.written[NEW].draft.is_ours && !self.parameters.is_empty() && is_text(&self.output)
    }

    /// The type of the values that it is made on whenever a result holds one.
    pub fn observes(&self) -> Option<usize> {
        let [(_, Shape::Variable { ty, access: Access::Shared, .. })] = self.parameters[..] else {
            return None;
        };
        let is_telling = self.parts.iter().all(|part| part.ty != ty) && self.output != UNIT;
        (self.role < Role::Accessor
            || (self.role == Role::Accessor && self.written[NEW].draft.is_ours && is_telling))
            .then_some(ty)
    }
}
