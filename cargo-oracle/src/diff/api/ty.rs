//! Types, in a form that is the same in both versions.

use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ty {
    /// A primitive type, or the value of a const parameter.
    Plain(String),
    /// By a public path. The types of the prelude have none before their names.
    Named(String, Vec<Ty>),
    Reference {
        to: Box<Ty>,
        is_mutable: bool,
        is_static: bool,
    },
    Slice(Box<Ty>),
    /// With its length.
    Array(Box<Ty>, Box<Ty>),
    Tuple(Vec<Ty>),
    Parameter(String),
    /// An associated type, with the arguments of its trait.
    Associated(Box<Ty>, String, Vec<Ty>),
    /// `impl Trait`.
    Opaque(Vec<Bound>),
    Dyn(Vec<Bound>),
    Closure {
        inputs: Vec<Ty>,
        output: Box<Ty>,
        is_pointer: bool,
    },
    Pointer,
    Unknown,
}

/// A trait. One of the `Fn` traits has its inputs as its arguments.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bound {
    pub path: String,
    pub arguments: Vec<Ty>,
    /// One that only has bounds is an `impl Trait`.
    pub associated: Vec<(String, Ty)>,
}

pub type Bindings = BTreeMap<String, Ty>;

pub const UNIT: Ty = Ty::Tuple(Vec::new());

pub fn last_segment(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

/// The name, if the path is one of the standard library.
pub fn standard(path: &str) -> Option<&str> {
    (path.starts_with("std::") || !path.contains("::")).then(|| last_segment(path))
}

impl Bound {
    pub fn standard(&self) -> &str {
        standard(&self.path).unwrap_or_default()
    }

    /// Whether it is that trait of a crate whose name starts so.
    pub fn is(&self, library: &str, name: &str) -> bool {
        self.path.starts_with(library) && last_segment(&self.path) == name
    }

    pub fn associated(&self, name: &str) -> Option<&Ty> {
        self.associated.iter().find(|it| it.0 == name).map(|it| &it.1)
    }

    pub fn map(&self, change: &mut dyn FnMut(&Ty) -> Ty) -> Self {
        Self {
            path: self.path.clone(),
            arguments: self.arguments.iter().map(&mut *change).collect(),
            associated: self
                .associated
                .iter()
                .map(|(name, ty)| (name.clone(), change(ty)))
                .collect(),
        }
    }
}

impl Ty {
    pub fn plain(name: &str) -> Self {
        Self::Plain(name.to_owned())
    }

    pub fn named(path: &str, arguments: impl Into<Vec<Self>>) -> Self {
        Self::Named(path.to_owned(), arguments.into())
    }

    pub fn reference(self, is_mutable: bool) -> Self {
        Self::Reference { to: self.into(), is_mutable, is_static: false }
    }

    /// The name and arguments of a primitive, or of a type of the standard library.
    pub fn standard(&self) -> (&str, &[Self]) {
        match self {
            Self::Plain(name) => (name, &[]),
            Self::Named(path, arguments) => {
                standard(path).map_or(("", &[]), |name| (name, arguments))
            }
            _ => ("", &[]),
        }
    }

    pub fn is_named(&self, wanted: &str) -> bool {
        matches!(self, Self::Named(path, _) if path == wanted)
    }

    pub fn without_reference(&self) -> &Self {
        if let Self::Reference { to, .. } = self { to.without_reference() } else { self }
    }

    /// With each of its direct parts changed.
    pub fn map(&self, change: &mut dyn FnMut(&Self) -> Self) -> Self {
        let mut all = |types: &[Self]| types.iter().map(&mut *change).collect::<Vec<_>>();
        match self {
            Self::Named(path, arguments) => Self::Named(path.clone(), all(arguments)),
            &Self::Reference { ref to, is_mutable, is_static } => {
                Self::Reference { to: change(to).into(), is_mutable, is_static }
            }
            Self::Slice(item) => Self::Slice(change(item).into()),
            Self::Array(item, length) => Self::Array(change(item).into(), change(length).into()),
            Self::Tuple(items) => Self::Tuple(all(items)),
            Self::Associated(of, name, arguments) => {
                let arguments = all(arguments);
                Self::Associated(change(of).into(), name.clone(), arguments)
            }
            Self::Opaque(bounds) => Self::Opaque(bounds.iter().map(|it| it.map(change)).collect()),
            Self::Dyn(bounds) => Self::Dyn(bounds.iter().map(|it| it.map(change)).collect()),
            &Self::Closure { ref inputs, ref output, is_pointer } => {
                Self::Closure { inputs: all(inputs), output: change(output).into(), is_pointer }
            }
            Self::Plain(_) | Self::Parameter(_) | Self::Pointer | Self::Unknown => self.clone(),
        }
    }

    /// Itself, and all the types inside it.
    pub fn all(&self) -> Vec<Self> {
        let mut all = vec![self.clone()];
        self.map(&mut |part| {
            all.extend(part.all());
            Self::Unknown
        });
        all
    }

    pub fn substitute(&self, bindings: &Bindings) -> Self {
        match self {
            Self::Parameter(name) => bindings.get(name).unwrap_or(self).clone(),
            _ => self.map(&mut |part| part.substitute(bindings)),
        }
    }

    /// Binds its parameters so that it is `concrete`, if that can be done.
    pub fn unify(&self, concrete: &Self, bindings: &mut Bindings) -> bool {
        let mut all = |a: &[Self], b: &[Self]| a.iter().zip(b).all(|(a, b)| a.unify(b, bindings));
        match (self, concrete) {
            (Self::Named(a, ours), Self::Named(b, theirs)) => a == b && all(ours, theirs),
            (Self::Tuple(ours), Self::Tuple(theirs)) => {
                ours.len() == theirs.len() && all(ours, theirs)
            }
            (Self::Parameter(name), _) => {
                bindings.entry(name.clone()).or_insert(concrete.clone()) == concrete
            }
            (
                Self::Reference { to: a, is_mutable: ours, .. },
                Self::Reference { to: b, is_mutable: theirs, .. },
            ) => ours == theirs && a.unify(b, bindings),
            (Self::Slice(a), Self::Slice(b)) => a.unify(b, bindings),
            (Self::Array(a, ours), Self::Array(b, theirs)) => {
                a.unify(b, bindings) && ours.unify(theirs, bindings)
            }
            _ => self == concrete,
        }
    }

    /// As it is written, with each named type as `name` gives it. `None` if some part can't be.
    pub fn written(&self, name: &dyn Fn(&str, &[Self]) -> Option<String>) -> Option<String> {
        let list =
            |types: &[Self]| types.iter().map(|it| it.written(name)).collect::<Option<Vec<_>>>();
        Some(match self {
            Self::Plain(text) => text.clone(),
            Self::Named(path, arguments) => name(path, arguments)?,
            Self::Reference { to, is_mutable, .. } => {
                format!("&{}{}", if *is_mutable { "mut " } else { "" }, to.written(name)?)
            }
            Self::Slice(item) => format!("[{}]", item.written(name)?),
            Self::Array(item, length) => {
                format!("[{}; {}]", item.written(name)?, length.written(name)?)
            }
            Self::Tuple(items) => {
                format!("({}{})", list(items)?.join(", "), if items.len() == 1 { "," } else { "" })
            }
            Self::Dyn(bounds) if bounds.len() == 1 && bounds[0].associated.is_empty() => {
                format!("dyn {}", name(&bounds[0].path, &bounds[0].arguments)?)
            }
            Self::Closure { inputs, output, is_pointer: true } => {
                format!("fn({}) -> {}", list(inputs)?.join(", "), output.written(name)?)
            }
            _ => return None,
        })
    }

    /// For a reader, without the paths of `library` or of the standard library. What a caller
    /// chooses is `_`, so that it may be renamed.
    pub fn label(&self, library: &str) -> String {
        fn blank(ty: &Ty) -> Ty {
            let ty = ty.map(&mut blank);
            if ty.written(&|_, _| Some(String::new())).is_some() { ty } else { Ty::plain("_") }
        }
        let name = |path: &str, arguments: &[Self]| {
            let own = path.strip_prefix(library).and_then(|it| it.strip_prefix("::"));
            let arguments: Vec<_> = arguments.iter().map(|it| it.label(library)).collect();
            let name = own.or(standard(path)).unwrap_or(path);
            Some(if arguments.iter().all(|it| it == "_") {
                name.into()
            } else {
                format!("{name}<{}>", arguments.join(", "))
            })
        };
        blank(self).written(&name).unwrap_or_default()
    }
}
