//! Types in a form that is the same for both versions.

use std::collections::BTreeMap;

use quote::ToTokens;
use syn::{GenericArgument, Generics, Item, PathArguments, Type, TypeParamBound, WherePredicate};

use crate::source::index::names::Keys;
use crate::source::index::{Binding, CrateIndex};

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    /// A standard type that oracle can generate, by its full path.
    Plain(String),
    /// `str` or `Path`, with its owned type.
    Unsized(&'static str),
    Reference {
        to: Box<Ty>,
        is_mutable: bool,
    },
    Slice(Box<Ty>),
    /// With its length, as an expression.
    Array(Box<Ty>, String),
    Tuple(Vec<Ty>),
    /// A generic standard type, by the last part of its path.
    Standard(String, Vec<Ty>),
    /// A public type of the library's, by its key.
    Own(String),
    Iterator(Box<Ty>),
    /// `impl Display` or `dyn Error`.
    Displayed,
    Other(String),
}

/// What stands in for a type parameter with no bound that calls for another.
const ANY: &str = "i32";

const PRIMITIVES: [&str; 17] = [
    "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize", "f32",
    "f64", "bool", "char", "String",
];

const BY_PATH: [&str; 6] = [
    "std::path::PathBuf",
    "std::ffi::OsString",
    "std::time::Duration",
    "std::net::IpAddr",
    "std::net::Ipv4Addr",
    "std::net::Ipv6Addr",
];

pub const SEQUENCES: [&str; 6] =
    ["Vec", "VecDeque", "LinkedList", "BinaryHeap", "BTreeSet", "HashSet"];
pub const MAPS: [&str; 2] = ["BTreeMap", "HashMap"];
pub const POINTERS: [&str; 3] = ["Box", "Rc", "Arc"];
const OTHER_GENERICS: [&str; 5] = ["Option", "Result", "Cow", "Range", "RangeInclusive"];

/// An alias can be made of itself.
const MAX_DEPTH: usize = 32;

impl Ty {
    pub fn plain(name: &str) -> Self {
        Self::Plain(name.to_owned())
    }

    pub fn reference(self, is_mutable: bool) -> Self {
        Self::Reference { to: Box::new(self), is_mutable }
    }

    /// As it is written for a type parameter.
    pub(super) fn as_argument(&self) -> String {
        match self {
            Self::Plain(name) => name.clone(),
            Self::Standard(name, parts) if parts.len() == 1 => {
                format!("{name}<{}>", parts[0].as_argument())
            }
            _ => ANY.to_owned(),
        }
    }

    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Reference { to: inner, .. }
            | Self::Slice(inner)
            | Self::Array(inner, _)
            | Self::Iterator(inner) => vec![inner],
            Self::Tuple(parts) | Self::Standard(_, parts) => parts.iter().collect(),
            _ => Vec::new(),
        }
    }
}

/// Where a type is written.
#[derive(Clone)]
pub(super) struct Context<'a> {
    pub source: &'a CrateIndex,
    pub keys: &'a Keys,
    pub module: usize,
    /// `Self`, `Self::Output` and type parameters.
    pub bindings: BTreeMap<String, Ty>,
    pub depth: usize,
}

fn text(tokens: impl ToTokens) -> String {
    tokens
        .to_token_stream()
        .to_string()
        .replace(" :: ", "::")
        .replace(" < ", "<")
        .replace(" >", ">")
        .replace("& ", "&")
}

impl Context<'_> {
    /// Chooses a type for each parameter.
    pub fn with_generics(mut self, generics: &Generics) -> Self {
        self.bindings.extend(
            generics.type_params().map(|parameter| (parameter.ident.to_string(), Ty::plain(ANY))),
        );
        let declared = generics
            .type_params()
            .map(|parameter| (parameter.ident.to_string(), &parameter.bounds));
        let clauses =
            generics.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(
                |predicate| {
                    let WherePredicate::Type(predicate) = predicate else { return None };
                    let bounded = if let Type::Reference(to) = &predicate.bounded_ty {
                        &to.elem
                    } else {
                        &predicate.bounded_ty
                    };
                    Some((text(bounded), &predicate.bounds))
                },
            );
        // Twice, since a bound may name a later parameter.
        let all: Vec<_> = declared.chain(clauses).collect();
        for (name, bounds) in all.iter().chain(&all).cloned() {
            if let Some(chosen) = self.meeting(bounds).filter(|_| self.bindings.contains_key(&name))
            {
                self.bindings.insert(name, chosen);
            }
        }
        self
    }

    /// A type for bounds that [`ANY`] does not meet.
    fn meeting<'b>(&self, bounds: impl IntoIterator<Item = &'b TypeParamBound>) -> Option<Ty> {
        bounds.into_iter().find_map(|bound| {
            let TypeParamBound::Trait(bound) = bound else { return None };
            let last = bound.path.segments.last()?;
            let first =
                || self.arguments(&last.arguments).into_iter().next().unwrap_or(Ty::plain(ANY));
            Some(match last.ident.to_string().as_str() {
                "AsRef" | "Borrow" => match first() {
                    Ty::Unsized(owned) => Ty::plain(owned),
                    Ty::Slice(item) => Ty::Standard("Vec".into(), vec![*item]),
                    other => other.reference(false),
                },
                "Into" => first(),
                "IntoIterator" => Ty::Standard("Vec".into(), vec![first()]),
                "Iterator" | "DoubleEndedIterator" | "ExactSizeIterator" => {
                    Ty::Iterator(Box::new(first()))
                }
                "Read" | "BufRead" => Ty::Slice(Box::new(Ty::plain("u8"))).reference(false),
                "Fn" | "FnMut" | "FnOnce" | "Future" => Ty::Other(format!("impl {}", text(bound))),
                _ => self.implementor(self.item(&bound.path)?)?,
            })
        })
    }

    /// For reading another item's types, which see none of this one's parameters.
    fn inside(&self, module: usize) -> Self {
        Self { module, bindings: BTreeMap::new(), depth: self.depth + 1, ..self.clone() }
    }

    /// The last type that one of the library's own traits is implemented for by name.
    fn implementor(&self, wanted: usize) -> Option<Ty> {
        self.source.items.iter().rev().filter(|_| self.depth < MAX_DEPTH).find_map(|located| {
            let Item::Impl(block) = &located.item else { return None };
            let inside = self.inside(located.module);
            let is_it = inside.item(&block.trait_.as_ref()?.0) == Some(wanted)
                && block.generics.type_params().next().is_none();
            is_it.then(|| inside.ty(&block.self_ty)).filter(|ty| !matches!(ty, Ty::Other(_)))
        })
    }

    fn arguments(&self, arguments: &PathArguments) -> Vec<Ty> {
        let PathArguments::AngleBracketed(list) = arguments else { return Vec::new() };
        let types = list.args.iter().filter_map(|argument| match argument {
            GenericArgument::Type(ty) | GenericArgument::AssocType(syn::AssocType { ty, .. }) => {
                Some(self.ty(ty))
            }
            _ => None,
        });
        types.collect()
    }

    pub fn ty(&self, ty: &Type) -> Ty {
        let shows = |bounds: &dyn ToTokens| {
            crate::source::tokens::words(&text(bounds))
                .any(|word| matches!(word, "Display" | "Error" | "ToString"))
        };
        match ty {
            Type::Group(inner) => self.ty(&inner.elem),
            Type::Paren(inner) => self.ty(&inner.elem),
            Type::Reference(to) => self.ty(&to.elem).reference(to.mutability.is_some()),
            Type::Slice(of) => Ty::Slice(Box::new(self.ty(&of.elem))),
            Type::Array(of) => Ty::Array(Box::new(self.ty(&of.elem)), self.length(&of.len)),
            Type::Tuple(parts) => Ty::Tuple(parts.elems.iter().map(|part| self.ty(part)).collect()),
            Type::ImplTrait(syn::TypeImplTrait { bounds, .. })
            | Type::TraitObject(syn::TypeTraitObject { bounds, .. }) => self
                .meeting(bounds)
                .unwrap_or_else(|| if shows(bounds) { Ty::Displayed } else { Ty::Other(text(ty)) }),
            Type::Path(path) if path.qself.is_none() => {
                self.path(&path.path).unwrap_or_else(|| Ty::Other(text(ty)))
            }
            _ => Ty::Other(text(ty)),
        }
    }

    /// A constant is written out, since it may be private.
    fn length(&self, length: &syn::Expr) -> String {
        let syn::Expr::Path(name) = length else { return text(length) };
        let segments: Vec<_> =
            name.path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        let value =
            self.source.resolve(self.module, &segments).into_iter().find_map(
                |target| match target {
                    Binding::Item(item) => {
                        if let Item::Const(it) = &self.source.items[item].item {
                            Some(text(&it.expr))
                        } else {
                            None
                        }
                    }
                    _ => None,
                },
            );
        // A const parameter can be any.
        value.unwrap_or_else(|| "4".into())
    }

    pub fn item(&self, path: &syn::Path) -> Option<usize> {
        let segments: Vec<_> =
            path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        self.source.resolve(self.module, &segments).into_iter().find_map(|target| match target {
            Binding::Item(item)
                if !matches!(self.source.items[item].item, Item::Fn(_) | Item::Const(_)) =>
            {
                Some(item)
            }
            _ => None,
        })
    }

    fn path(&self, path: &syn::Path) -> Option<Ty> {
        if let Some(bound) = self.bindings.get(&text(path)) {
            return Some(bound.clone());
        }
        let last = path.segments.last()?;
        let (name, mut arguments) = (last.ident.to_string(), self.arguments(&last.arguments));
        if let Some(item) = self.item(path) {
            let located = &self.source.items[item];
            let Item::Type(alias) = &located.item else {
                return self.keys.get(&item).cloned().map(Ty::Own);
            };
            let mut inside = self.inside(located.module);
            for (place, parameter) in alias.generics.type_params().enumerate() {
                let default = || parameter.default.as_ref().map(|(_, ty)| inside.ty(ty));
                let given = arguments.get(place).cloned().or_else(default)?;
                inside.bindings.insert(parameter.ident.to_string(), given);
            }
            return (self.depth < MAX_DEPTH).then(|| inside.ty(&alias.ty));
        }
        let by_path = BY_PATH.iter().find(|path| path.rsplit("::").next() == Some(&name));
        Some(match name.as_str() {
            "str" => Ty::Unsized("String"),
            "Path" => Ty::Unsized("std::path::PathBuf"),
            name if PRIMITIVES.contains(&name) => Ty::plain(name),
            name if name.starts_with("NonZero") && arguments.is_empty() => {
                Ty::Plain(format!("std::num::{name}"))
            }
            // Another crate's alias, such as `io::Result<T>` or `fmt::Result`.
            "Result" if arguments.len() < 2 => {
                arguments.resize(1, Ty::Tuple(Vec::new()));
                arguments.push(Ty::Displayed);
                Ty::Standard(name, arguments)
            }
            known
                if [&SEQUENCES[..], &MAPS, &POINTERS, &OTHER_GENERICS]
                    .concat()
                    .contains(&known)
                    && !arguments.is_empty() =>
            {
                Ty::Standard(name, arguments)
            }
            _ => Ty::plain(by_path?),
        })
    }
}
