//! A suite as the user wrote it, whichever of the three forms that was in.

pub mod returned;
mod syntax;

use proc_macro2::{Span, TokenStream};
use syn::{
    Attribute, Expr, Generics, Ident, ItemFn, ItemTrait, LitStr, Pat, Path, Type, Visibility,
};

pub use syntax::{
    Passing, as_closure, as_sync, fn_bound, output_of, takes_async_fn, typed, unadapted,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// `#[differential]` on a function or a trait.
    Differential,
    /// `#[invariant]` on a function.
    Property,
    /// `#[suite]` on a module.
    Module,
}

impl Form {
    pub fn attribute(self) -> &'static str {
        match self {
            Self::Differential => "differential",
            Self::Property => "invariant",
            Self::Module => "suite",
        }
    }
}

pub struct Suite {
    pub form: Form,
    pub name: Ident,
    pub visibility: Visibility,
    /// Those of the function or module that are not ours.
    pub attributes: Vec<Attribute>,
    pub options: Options,
    /// Empty if there is an `interface`.
    pub signature: Signature,
    pub interface: Option<Interface>,
    /// The implementations that the `#[differential]` lists.
    pub listed: Vec<Expr>,
    /// The signature's own function, if it has a body.
    pub body: Option<ItemFn>,
    pub members: Vec<Member>,
    /// The module's items that are not ours.
    pub others: Vec<TokenStream>,
}

/// A `#[differential]` trait.
pub struct Interface {
    /// Without our attributes.
    pub declared: ItemTrait,
    pub methods: Vec<Method>,
}

pub struct Method {
    pub name: Ident,
    /// Its `#[cfg]` attributes.
    pub conditions: Vec<Attribute>,
    pub must_use: bool,
    /// It takes `&mut self`.
    pub mutates: bool,
    /// Without `self`.
    pub signature: Signature,
}

#[derive(Clone)]
pub enum Runtime {
    Tokio(Expr),
    /// By an expression whose value has `block_on`.
    Made(Expr),
}

/// An implementation in another language.
#[derive(Clone)]
pub struct Foreign {
    /// `python`, `node`, `command` or `c`.
    pub language: Ident,
    pub text: Expr,
}

impl Foreign {
    pub fn is_c(&self) -> bool {
        self.language == "c"
    }
}

#[derive(Clone, Default)]
pub struct Options {
    /// The name of each option given.
    pub given: Vec<Ident>,
    pub cases: Option<Expr>,
    pub seed: Option<Expr>,
    pub threads: Option<Expr>,
    pub timeout_nanos: Option<u64>,
    pub tolerance: Option<Expr>,
    pub data: Option<Expr>,
    pub steps: Option<Expr>,
    pub runtime: Option<Runtime>,
    /// The variants of `Allow`.
    pub allow: Vec<Ident>,
    pub krate: Option<Path>,
    pub foreign: Vec<Foreign>,
    /// `c_sources` and its like.
    pub c: Vec<(Ident, Expr)>,
}

impl Options {
    pub fn find(&self, name: &str) -> Option<&Ident> {
        self.given.iter().find(|given| *given == name)
    }

    pub fn any_error_agrees(&self) -> bool {
        self.find("errors").is_some()
    }
}

#[derive(Clone, Default)]
pub struct Signature {
    pub is_async: bool,
    /// Lifetimes only.
    pub generics: Generics,
    pub inputs: Vec<Input>,
    /// `None` if it returns nothing.
    pub output: Option<Type>,
}

#[derive(Clone)]
pub struct Input {
    pub pattern: Pat,
    pub declared: Type,
    pub source: Option<Source>,
    pub length: Option<Expr>,
    pub editable: bool,
    pub seeds: Vec<Expr>,
}

#[derive(Clone)]
pub enum Source {
    Within(Expr),
    Matching(Expr),
    With(Expr),
    Strategy(Expr),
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
    /// With its spec, if it is in one.
    Invariant(Option<LitStr>),
    Relation,
    Example,
    Assume,
    Normalize,
    Compare,
    Waive(LitStr),
}

impl Role {
    pub fn is_check(&self) -> bool {
        matches!(self, Role::Invariant(_) | Role::Relation | Role::Example)
    }

    pub fn is_side(&self) -> bool {
        matches!(self, Role::Implementation | Role::Mutant(_))
    }
}

impl Member {
    pub fn name(&self) -> &Ident {
        &self.function.sig.ident
    }

    pub fn is_async(&self) -> bool {
        self.function.sig.asyncness.is_some()
    }

    pub fn parameters(&self) -> Vec<&Type> {
        typed(&self.function.sig).map(|parameter| &*parameter.ty).collect()
    }

    pub fn output(&self) -> Option<&Type> {
        output_of(&self.function.sig)
    }

    /// Its `#[cfg]` attributes, which whatever mentions it needs as well.
    pub fn conditions(&self) -> Vec<&Attribute> {
        self.function.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg")).collect()
    }
}

impl Suite {
    /// With nothing in it yet.
    pub fn new(form: Form, name: Ident, options: Options) -> Suite {
        Suite {
            form,
            name,
            visibility: Visibility::Inherited,
            attributes: Vec::new(),
            options,
            signature: Signature::default(),
            interface: None,
            listed: Vec::new(),
            body: None,
            members: Vec::new(),
            others: Vec::new(),
        }
    }

    /// A suite with one method's signature, so that its arguments expand as a function's do.
    pub fn of_method(&self, method: &Method) -> Suite {
        let empty = Suite::new(Form::Differential, method.name.clone(), self.options.clone());
        Suite { signature: method.signature.clone(), ..empty }
    }

    /// Whether a call of some side gives a future.
    pub fn calls_are_async(&self) -> bool {
        self.signature.is_async || self.members_that(Role::is_side).any(Member::is_async)
    }

    pub fn has_futures(&self) -> bool {
        let mut methods = self.interface.iter().flat_map(|interface| &interface.methods);
        let mut closures = self.listed.iter().filter_map(as_closure);
        self.signature.is_async
            || self.members.iter().any(Member::is_async)
            || methods.any(|method| method.signature.is_async)
            || (self.interface.is_some() && closures.any(|closure| closure.asyncness.is_some()))
    }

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
        self.listed.len() + self.options.foreign.len() + usize::from(self.body.is_some()) + written
    }
}
