//! A suite as the user wrote it, whichever of the three forms that was in.

use proc_macro2::{Span, TokenStream};
use syn::{
    Attribute, Expr, ExprClosure, Generics, Ident, ItemFn, LitStr, ParenthesizedGenericArguments,
    Pat, Path, PathArguments, ReturnType, Type, TypeParamBound, Visibility,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// `#[differential]` on a function.
    Differential,
    /// `#[invariant]` on a function.
    Property,
    /// `#[suite]` on a module.
    Module,
}

pub struct Suite {
    pub form: Form,
    pub name: Ident,
    pub visibility: Visibility,
    /// Those of the function or module that are not ours.
    pub attributes: Vec<Attribute>,
    pub options: Options,
    pub signature: Signature,
    /// The implementations that the `#[differential]` lists.
    pub listed: Vec<Expr>,
    /// The signature's own function, if it has a body.
    pub body: Option<ItemFn>,
    pub members: Vec<Member>,
    /// The module's items that are not ours.
    pub others: Vec<TokenStream>,
}

#[derive(Default)]
pub struct Options {
    /// The name of each option given.
    pub given: Vec<Ident>,
    pub cases: Option<Expr>,
    pub seed: Option<Expr>,
    pub threads: Option<Expr>,
    pub timeout_nanos: Option<u64>,
    pub tolerance: Option<Expr>,
    pub data: Option<Expr>,
    /// The variants of `Allow`.
    pub allow: Vec<Ident>,
    pub krate: Option<Path>,
}

impl Options {
    pub fn find(&self, name: &str) -> Option<&Ident> {
        self.given.iter().find(|given| *given == name)
    }

    pub fn any_error_agrees(&self) -> bool {
        self.find("errors").is_some()
    }
}

pub struct Signature {
    /// Lifetimes only.
    pub generics: Generics,
    pub inputs: Vec<Input>,
    /// `None` if it returns nothing.
    pub output: Option<Type>,
}

pub struct Input {
    pub pattern: Pat,
    pub declared: Type,
    pub source: Option<Source>,
    pub length: Option<Expr>,
    pub editable: bool,
}

pub enum Source {
    Within(Expr),
    Matching(Expr),
    With(Expr),
    Strategy(Expr),
}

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

impl Input {
    /// What a report calls it.
    pub fn name(&self) -> String {
        crate::tokens::text(&self.pattern).replace("mut ", "")
    }

    pub fn passing(&self) -> Passing {
        Passing::of(&self.declared).0
    }

    /// The expressions of its attributes.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let source = self.source.iter().map(|source| match source {
            Source::Within(e) | Source::Matching(e) | Source::With(e) | Source::Strategy(e) => e,
        });
        source.chain(&self.length)
    }
}

/// A function of a suite's module that has one of our attributes, which is taken off.
pub struct Member {
    pub role: Role,
    /// The attribute's name.
    pub span: Span,
    pub function: ItemFn,
}

pub enum Role {
    Implementation,
    Mutant(Vec<Ident>),
    Invariant,
    Relation,
    Example,
    Assume,
    Normalize,
    Compare,
    Waive(LitStr),
}

impl Role {
    pub fn is_check(&self) -> bool {
        matches!(self, Role::Invariant | Role::Relation | Role::Example)
    }

    pub fn is_side(&self) -> bool {
        matches!(self, Role::Implementation | Role::Mutant(_))
    }
}

impl Member {
    pub fn name(&self) -> &Ident {
        &self.function.sig.ident
    }

    pub fn parameters(&self) -> Vec<&Type> {
        let inputs = self.function.sig.inputs.iter();
        inputs
            .filter_map(
                |input| if let syn::FnArg::Typed(typed) = input { Some(&*typed.ty) } else { None },
            )
            .collect()
    }

    pub fn output(&self) -> Option<&Type> {
        if let ReturnType::Type(_, output) = &self.function.sig.output {
            Some(output)
        } else {
            None
        }
    }

    /// Its `#[cfg]` attributes, which whatever mentions it needs as well.
    pub fn conditions(&self) -> Vec<&Attribute> {
        self.function.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg")).collect()
    }
}

impl Suite {
    pub fn members_that(&self, is: impl Fn(&Role) -> bool) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(move |member| is(&member.role))
    }

    pub fn normalize(&self) -> Option<&Member> {
        self.members_that(|role| matches!(role, Role::Normalize)).next()
    }

    pub fn compare(&self) -> Option<&Member> {
        self.members_that(|role| matches!(role, Role::Compare)).next()
    }

    pub fn implementation_count(&self) -> usize {
        let written = self.members_that(|role| matches!(role, Role::Implementation)).count();
        self.listed.len() + usize::from(self.body.is_some()) + written
    }
}
