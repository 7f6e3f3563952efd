//! What the spelling of a type or of a listed implementation says about it.

use syn::{
    Expr, ExprClosure, FnArg, ParenthesizedGenericArguments, PatType, PathArguments, ReturnType,
    Signature, Type, TypeParamBound,
};

/// How a parameter takes its value.
#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Value,
    Shared,
    Mutable,
}

impl Passing {
    /// Also gives the type behind the reference, if there is one.
    pub fn of(declared: &Type) -> (Passing, &Type) {
        match declared {
            Type::Group(group) => Passing::of(&group.elem),
            Type::Paren(paren) => Passing::of(&paren.elem),
            // Nothing that we own lives that long, so it is a value in its own right.
            Type::Reference(reference)
                if reference.lifetime.as_ref().is_some_and(|l| l.ident == "static") =>
            {
                (Passing::Value, declared)
            }
            Type::Reference(reference) if reference.mutability.is_some() => {
                (Passing::Mutable, &reference.elem)
            }
            Type::Reference(reference) => (Passing::Shared, &reference.elem),
            _ => (Passing::Value, declared),
        }
    }
}

/// A function's parameters, without `self`.
pub fn typed(signature: &Signature) -> impl Iterator<Item = &PatType> {
    let inputs = signature.inputs.iter();
    inputs.filter_map(|input| if let FnArg::Typed(typed) = input { Some(typed) } else { None })
}

pub fn output_of(signature: &Signature) -> Option<&Type> {
    if let ReturnType::Type(_, output) = &signature.output { Some(output) } else { None }
}

/// The `(…) -> …` of `impl Fn(…) -> …` or `&dyn Fn(…) -> …`.
pub fn fn_bound(declared: &Type) -> Option<&ParenthesizedGenericArguments> {
    let bounds = match Passing::of(declared).1 {
        Type::ImplTrait(bounds) => &bounds.bounds,
        Type::TraitObject(bounds) => &bounds.bounds,
        _ => return None,
    };
    bounds.iter().find_map(|bound| match bound {
        TypeParamBound::Trait(bound) => match &bound.path.segments.last()?.arguments {
            PathArguments::Parenthesized(arguments) => Some(arguments),
            _ => None,
        },
        _ => None,
    })
}

/// The closure that `expression` is, if it is one.
pub fn as_closure(expression: &Expr) -> Option<&ExprClosure> {
    match expression {
        Expr::Group(group) => as_closure(&group.expr),
        Expr::Paren(paren) => as_closure(&paren.expr),
        Expr::Closure(closure) => Some(closure),
        _ => None,
    }
}

/// The `f` of `sync(f)`.
pub fn as_sync(expression: &Expr) -> Option<&Expr> {
    match expression {
        Expr::Group(group) => as_sync(&group.expr),
        Expr::Call(call) if call.args.len() == 1 && crate::tokens::text(&call.func) == "sync" => {
            call.args.first()
        }
        _ => None,
    }
}

/// A listed implementation, without `sync(…)`.
pub fn unadapted(expression: &Expr) -> &Expr {
    as_sync(expression).unwrap_or(expression)
}

pub fn takes_async_fn(declared: &Type) -> bool {
    ["AsyncFn", "AsyncFnMut", "AsyncFnOnce"]
        .iter()
        .any(|name| crate::tokens::find_word(declared, name).is_some())
}
