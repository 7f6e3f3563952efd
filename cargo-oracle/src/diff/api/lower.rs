//! From rustdoc's types to ours.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::exports::{Crates, Exports, Key};
use super::rustdoc::{self, Id};
use super::ty::{Bindings, Bound, Ty, UNIT};
use super::{Generics, Parameter};

const PRELUDE: [&str; 5] = [
    "std::vec::Vec",
    "std::string::String",
    "std::option::Option",
    "std::result::Result",
    "std::boxed::Box",
];

pub struct Lowering<'a> {
    pub crates: &'a Crates,
    pub exports: &'a Exports,
    /// The paths that the other version has.
    pub theirs: &'a BTreeSet<String>,
    /// The crates that the library's interface names, but that are not documented.
    pub missing: RefCell<BTreeSet<String>>,
}

/// Its public path is that of the module at the top.
fn standard_path(defined: &[String]) -> String {
    let kept = if defined.get(2).is_some_and(|it| it == "atomic" || it == "mpsc") { 3 } else { 2 };
    let modules = &defined[1..kept.min(defined.len() - 1).max(1)];
    let path = format!("std::{}::{}", modules.join("::"), defined[defined.len() - 1]);
    if PRELUDE.contains(&&*path) { defined[defined.len() - 1].clone() } else { path }
}

/// rustdoc does not say what another crate's alias stands for.
fn standard_alias(path: &str, arguments: &[Ty]) -> Option<Ty> {
    let result = |ok: &Ty, error| Some(Ty::named("Result", [ok.clone(), Ty::named(error, [])]));
    match (path, path.strip_prefix("std::num::NonZero")) {
        ("std::io::Result", _) => result(arguments.first()?, "std::io::Error"),
        ("std::fmt::Result", _) => result(&UNIT, "std::fmt::Error"),
        (_, Some(int)) if !int.is_empty() => {
            Some(Ty::named("std::num::NonZero", [Ty::Plain(int.to_lowercase())]))
        }
        _ => match path.rsplit_once("::c_")?.1 {
            "int" => Some(Ty::plain("i32")),
            "uint" => Some(Ty::plain("u32")),
            "double" => Some(Ty::plain("f64")),
            _ => None,
        },
    }
}

impl Lowering<'_> {
    /// One that both versions have, if there is one.
    pub fn public_path(&self, key: Key) -> Option<&String> {
        let paths = self.exports.paths.get(&key)?;
        paths.iter().find(|it| self.theirs.contains(*it)).or(paths.first())
    }

    /// A public one, or else where it is defined.
    pub fn path(&self, (at, id): Key) -> String {
        let defined =
            self.crates.0[at].json.paths.get(&id).map(|it| &it.path[..]).unwrap_or_default();
        match self.crates.resolve((at, id)) {
            _ if defined.len() > 1 && matches!(&*defined[0], "std" | "core" | "alloc") => {
                return standard_path(defined);
            }
            Ok(key) => {
                if let Some(path) = self.public_path(key) {
                    return path.clone();
                }
            }
            Err(missing) => self
                .missing
                .borrow_mut()
                .extend(missing.filter(|_| self.crates.0[at].is_local).map(str::to_owned)),
        }
        match defined {
            [] => format!("?::{id}"),
            _ => defined.join("::"),
        }
    }

    fn term(&self, at: usize, term: &rustdoc::Term) -> Option<Ty> {
        term.r#type
            .as_ref()
            .map(|it| self.ty(at, it))
            .or(term.r#const.as_ref().map(|it| constant(&it.expr)))
    }

    fn output(&self, at: usize, output: &Option<rustdoc::Type>) -> Ty {
        output.as_ref().map_or(UNIT, |it| self.ty(at, it))
    }

    pub fn signature(&self, at: usize, signature: &rustdoc::Signature) -> (Vec<(String, Ty)>, Ty) {
        let inputs = signature.inputs.iter().map(|(name, ty)| (name.clone(), self.ty(at, ty)));
        (inputs.collect(), self.output(at, &signature.output))
    }

    pub fn bound(&self, at: usize, path: &rustdoc::Path) -> Bound {
        let mut bound =
            Bound { path: self.path((at, path.id)), arguments: Vec::new(), associated: Vec::new() };
        if let Some(angled) = path.args.as_ref().and_then(|it| it.angle_bracketed.as_ref()) {
            bound.arguments.extend(angled.args.iter().filter_map(|it| self.term(at, it)));
            for rustdoc::Constraint { name, binding } in &angled.constraints {
                let bounded = || Some(Ty::Opaque(self.bounds(at, binding.constraint.as_ref()?)));
                let ty =
                    binding.equality.as_ref().and_then(|it| self.term(at, it)).or_else(bounded);
                bound.associated.extend(ty.map(|ty| (name.clone(), ty)));
            }
        } else if let Some(call) = path.args.as_ref().and_then(|it| it.parenthesized.as_ref()) {
            bound.arguments.extend(call.inputs.iter().map(|it| self.ty(at, it)));
            bound.associated.push(("Output".into(), self.output(at, &call.output)));
        }
        bound
    }

    fn bounds(&self, at: usize, bounds: &[rustdoc::Bound]) -> Vec<Bound> {
        bounds
            .iter()
            .filter_map(|it| Some(self.bound(at, &it.trait_bound.as_ref()?.r#trait)))
            .collect()
    }

    pub fn generics(&self, at: usize, generics: &rustdoc::Generics) -> Generics {
        let mut lowered = Generics::default();
        for rustdoc::Parameter { name, kind } in &generics.params {
            let (default, constant) = match (&kind.r#type, &kind.r#const) {
                (Some(it), _) if !it.is_synthetic => {
                    lowered.bounds.push((Ty::Parameter(name.clone()), self.bounds(at, &it.bounds)));
                    (it.default.as_ref().map(|it| self.ty(at, it)), None)
                }
                (_, Some(it)) => {
                    (it.default.as_deref().map(constant), Some(self.ty(at, &it.r#type)))
                }
                _ => continue,
            };
            lowered.parameters.push(Parameter { name: name.clone(), default, constant });
        }
        let predicates =
            generics.where_predicates.iter().filter_map(|it| it.bound_predicate.as_ref());
        lowered
            .bounds
            .extend(predicates.map(|it| (self.ty(at, &it.r#type), self.bounds(at, &it.bounds))));
        lowered
    }

    /// Each parameter with its argument, or else its default.
    pub fn bind(
        &self,
        at: usize,
        generics: &rustdoc::Generics,
        arguments: &[Ty],
        mut bindings: Bindings,
    ) -> (Vec<Ty>, Bindings) {
        let mut all = Vec::new();
        for (place, parameter) in
            generics.params.iter().filter(|it| !it.name.starts_with('\'')).enumerate()
        {
            let default = || match (&parameter.kind.r#type, &parameter.kind.r#const) {
                (Some(it), _) => Some(self.ty(at, it.default.as_ref()?).substitute(&bindings)),
                (_, it) => it.as_ref()?.default.as_deref().map(constant),
            };
            all.push(arguments.get(place).cloned().or_else(default).unwrap_or(Ty::Unknown));
            bindings.insert(parameter.name.clone(), all[place].clone());
        }
        (all, bindings)
    }

    fn named(&self, at: usize, id: Id, Bound { path, arguments, .. }: Bound) -> Ty {
        let key = self.crates.resolve((at, id)).ok();
        let Some((at, inner)) = key.and_then(|key| Some((key.0, &self.crates.item(key)?.inner)))
        else {
            return standard_alias(&path, &arguments).unwrap_or(Ty::Named(path, arguments));
        };
        if let Some(rustdoc::Typed { r#type: Some(ty), generics, .. }) = &inner.type_alias {
            return self
                .ty(at, ty)
                .substitute(&self.bind(at, generics, &arguments, Bindings::new()).1);
        }
        let generics = inner
            .r#struct
            .as_ref()
            .map(|it| &it.generics)
            .or(inner.r#enum.as_ref().map(|it| &it.generics));
        Ty::Named(
            path,
            generics
                .map_or(arguments.clone(), |it| self.bind(at, it, &arguments, Bindings::new()).0),
        )
    }

    pub fn ty(&self, at: usize, it: &rustdoc::Type) -> Ty {
        let part = |it| Box::new(self.ty(at, it));
        if let Some(path) = &it.resolved_path {
            self.named(at, path.id, self.bound(at, path))
        } else if let Some(name) = &it.primitive {
            Ty::plain(if name == "never" { "!" } else { name })
        } else if let Some(name) = &it.generic {
            Ty::Parameter(name.clone())
        } else if let Some(to) = &it.borrowed_ref {
            let is_static = to.lifetime.as_deref() == Some("'static");
            Ty::Reference { to: part(&to.r#type), is_mutable: to.is_mutable, is_static }
        } else if let Some(items) = &it.tuple {
            Ty::Tuple(items.iter().map(|it| self.ty(at, it)).collect())
        } else if let Some(item) = &it.slice {
            Ty::Slice(part(item))
        } else if let Some(array) = &it.array {
            Ty::Array(part(&array.r#type), constant(&array.len).into())
        } else if let Some(bounds) = &it.impl_trait {
            Ty::Opaque(self.bounds(at, bounds))
        } else if let Some(object) = &it.dyn_trait {
            Ty::Dyn(object.traits.iter().map(|it| self.bound(at, &it.r#trait)).collect())
        } else if let Some(path) = &it.qualified_path {
            let arguments = path.r#trait.as_ref().map(|it| self.bound(at, it).arguments);
            Ty::Associated(part(&path.self_type), path.name.clone(), arguments.unwrap_or_default())
        } else if let Some(pointer) = &it.function_pointer {
            let (inputs, output) = self.signature(at, &pointer.sig);
            Ty::Closure {
                inputs: inputs.into_iter().map(|it| it.1).collect(),
                output: output.into(),
                is_pointer: true,
            }
        } else if it.raw_pointer.is_some() {
            Ty::Pointer
        } else {
            Ty::Unknown
        }
    }
}

fn constant(text: &str) -> Ty {
    match text {
        "true" | "false" => Ty::plain(text),
        _ if text.starts_with(|c: char| c.is_ascii_digit() || c == '-' || c == '\'') => {
            Ty::plain(text)
        }
        _ if text.chars().all(|c| c.is_alphanumeric() || c == '_') => {
            Ty::Parameter(text.to_owned())
        }
        _ => Ty::Unknown,
    }
}
