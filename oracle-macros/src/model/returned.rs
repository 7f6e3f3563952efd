//! What a method returns, taken apart far enough to keep it after the state has moved on.

use syn::{GenericArgument, PathArguments, PathSegment, Type, TypeParamBound};

use crate::model::Passing;
use crate::tokens::{find_borrow, find_word};

pub enum Returned<'a> {
    Owned(&'a Type),
    /// A reference to this, or a `Cow` of it, which is copied.
    Lent(&'a Type),
    Option(Box<Returned<'a>>),
    /// With its error, if that is written out.
    Result(Box<Returned<'a>>, Option<Box<Returned<'a>>>),
    /// A `Vec` or an iterator.
    Items(Box<Returned<'a>>),
    Tuple(Vec<Returned<'a>>),
    /// Anything else that borrows, which is known by its `Debug` text.
    Opaque(&'a Type),
}

impl<'a> Returned<'a> {
    pub fn of(declared: &'a Type) -> Returned<'a> {
        if is_owned(declared) {
            return Returned::Owned(declared);
        } else if let Some(item) = binding(declared, "Item") {
            return Returned::Items(Box::new(Returned::of(item)));
        }
        let inner = |at: usize| parameter(declared, at).map(|inner| Box::new(Returned::of(inner)));
        let lent = |borrowed| {
            if is_owned(borrowed) { Returned::Lent(borrowed) } else { Returned::Opaque(declared) }
        };
        match (declared, &*name(declared), parameter(declared, 0)) {
            (Type::Group(group), ..) => Returned::of(&group.elem),
            (Type::Paren(paren), ..) => Returned::of(&paren.elem),
            (Type::Reference(reference), ..) => lent(&reference.elem),
            (Type::Tuple(tuple), ..) => {
                Returned::Tuple(tuple.elems.iter().map(Returned::of).collect())
            }
            (_, "Cow", Some(borrowed)) => lent(borrowed),
            (_, "Option", Some(some)) => Returned::Option(Box::new(Returned::of(some))),
            (_, "Vec", Some(item)) => Returned::Items(Box::new(Returned::of(item))),
            (_, _, Some(ok)) if is_result(declared) => {
                Returned::Result(Box::new(Returned::of(ok)), inner(1))
            }
            _ => Returned::Opaque(declared),
        }
    }

    /// Whether the type can be expected to have `PartialEq` as it is.
    pub fn is_comparable(&self) -> bool {
        match self {
            Returned::Owned(_) | Returned::Lent(_) => true,
            Returned::Option(inner) | Returned::Items(inner) => inner.is_comparable(),
            Returned::Result(ok, error) => {
                ok.is_comparable() && error.iter().all(|error| error.is_comparable())
            }
            Returned::Tuple(fields) => fields.iter().all(Returned::is_comparable),
            // Their text has no fixed order.
            Returned::Opaque(declared) => ["HashMap", "HashSet"].contains(&&*name(declared)),
        }
    }
}

fn is_owned(declared: &Type) -> bool {
    let has = |word| find_word(declared, word).is_some();
    // A `Cow` may leave its lifetime unwritten.
    find_borrow(declared).is_none() && !has("impl") && !has("dyn") && (!has("Cow") || has("static"))
}

fn last_segment(declared: &Type) -> Option<&PathSegment> {
    match declared {
        Type::Group(group) => last_segment(&group.elem),
        Type::Path(path) => path.path.segments.last(),
        _ => None,
    }
}

fn name(declared: &Type) -> String {
    last_segment(declared).map(|segment| segment.ident.to_string()).unwrap_or_default()
}

pub fn is_result(declared: &Type) -> bool {
    name(declared).ends_with("Result")
}

fn generic_arguments(segment: &PathSegment) -> impl Iterator<Item = &GenericArgument> {
    let arguments = match &segment.arguments {
        PathArguments::AngleBracketed(brackets) => Some(&brackets.args),
        _ => None,
    };
    arguments.into_iter().flatten()
}

/// One of the types between the angle brackets.
pub fn parameter(declared: &Type, at: usize) -> Option<&Type> {
    let types = generic_arguments(last_segment(declared)?).filter_map(|argument| match argument {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    });
    types.into_iter().nth(at)
}

/// The `T` of `impl Trait<name = T>`, or of a `dyn Trait` behind `Box` and `Pin`.
pub fn binding<'a>(declared: &'a Type, name: &str) -> Option<&'a Type> {
    let bounds = match declared {
        Type::Group(group) => return binding(&group.elem, name),
        Type::ImplTrait(bounds) => &bounds.bounds,
        Type::TraitObject(bounds) => &bounds.bounds,
        _ if ["Box", "Pin"].contains(&&*self::name(declared)) => {
            return binding(Passing::of(parameter(declared, 0)?).1, name);
        }
        _ => return None,
    };
    let traits = bounds.iter().filter_map(|bound| match bound {
        TypeParamBound::Trait(bound) => bound.path.segments.last(),
        _ => None,
    });
    traits.flat_map(generic_arguments).find_map(|argument| match argument {
        GenericArgument::AssocType(bound) if bound.ident == name => Some(&bound.ty),
        _ => None,
    })
}
