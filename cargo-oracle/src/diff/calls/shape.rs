//! How an argument of a type is made: what the search has to choose, and the code that builds the
//! argument from that.

use std::collections::BTreeMap;

use oracle_core::__cli::Leaf;

use crate::diff::api::ty::Ty;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Shared,
    Exclusive,
    Owned,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// With its simplest value. Text is a `&str`, and bytes are a `Vec<u8>` in the harness and an
    /// array in print.
    Leaf(Leaf, Extent),
    /// A `Vec` in the harness, and an array in print. It may have a fixed length.
    List(Box<Shape>, Option<usize>),
    Choice(Vec<Form>),
    /// The result of an earlier call, by the number of its type.
    Variable {
        ty: usize,
        access: Access,
        is_copied: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    Any,
    Char,
    Exactly(usize),
    /// A number is taken modulo this.
    Below(u64),
}

/// An expression, with an `@` for each field in turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Form {
    pub code: String,
    /// As a person would write it.
    pub shown: String,
    pub fields: Vec<Shape>,
}

/// The types that variables have, each with its number.
pub type Types = BTreeMap<Ty, usize>;

pub fn form(code: &str, shown: &str, fields: impl Into<Vec<Shape>>) -> Form {
    Form { code: code.to_owned(), shown: shown.to_owned(), fields: fields.into() }
}

pub fn plain_form(code: &str, fields: impl Into<Vec<Shape>>) -> Form {
    form(code, code, fields)
}

pub fn built(code: &str, fields: impl Into<Vec<Shape>>) -> Shape {
    Shape::Choice(vec![plain_form(code, fields)])
}

pub fn one_of(prefix: &str, names: &[&str]) -> Shape {
    Shape::Choice(names.iter().map(|name| plain_form(&format!("{prefix}{name}"), [])).collect())
}

pub fn text(is_utf8: bool, extent: Extent) -> Shape {
    Shape::Leaf(Leaf::Text { is_utf8, value: Vec::new() }, extent)
}

pub fn wrapped(code: &str, shown: &str, inner: Shape) -> Shape {
    Shape::Choice(vec![form(code, shown, [inner])])
}

pub fn below(bound: u64) -> Shape {
    Shape::Leaf(Leaf::Int { bytes: 8, is_signed: false, value: 0 }, Extent::Below(bound))
}

pub fn int(name: &str) -> Option<Shape> {
    let bits = match name.strip_prefix(['i', 'u'])? {
        "size" => usize::BITS as usize,
        bits => bits.parse().ok()?,
    };
    let leaf = Leaf::Int { bytes: bits / 8, is_signed: name.starts_with('i'), value: 0 };
    Some(wrapped(&format!("(@ as {name})"), "@", Shape::Leaf(leaf, Extent::Any)))
}

impl Shape {
    /// The harness's expression for it. `types` are the names of the variables' types.
    pub fn code(&self, types: &[String]) -> String {
        match self {
            Self::Leaf(_, Extent::Below(bound)) => format!("((c.int() % {bound}) as _)"),
            Self::Leaf(Leaf::Int { .. }, _) => "c.int()".into(),
            Self::Leaf(Leaf::Float { is_single, .. }, _) => {
                format!("(c.float() as f{})", if *is_single { 32 } else { 64 })
            }
            Self::Leaf(_, Extent::Char) => "c.char()".into(),
            Self::Leaf(Leaf::Text { is_utf8, .. }, _) => {
                if *is_utf8 { "c.str()" } else { "c.bytes()" }.into()
            }
            Self::List(item, _) => format!(
                "({{ let mut v = Vec::new(); for _ in 0..c.count() {{ v.push({}) }} v }})",
                item.code(types)
            ),
            Self::Choice(forms) => {
                let code =
                    |form: &Form| fill(&form.code, form.fields.iter().map(|it| it.code(types)));
                let arms =
                    forms.iter().enumerate().map(|(at, form)| format!("{at} => {}, ", code(form)));
                match &forms[..] {
                    [only] => code(only),
                    _ => format!(
                        "(match c.count() {{ {}_ => unreachable!() }})",
                        arms.collect::<String>()
                    ),
                }
            }
            Self::Variable { ty, is_copied: true, .. } => {
                format!("(*c.shared::<{}>())", types[*ty])
            }
            Self::Variable { ty, access, .. } => format!(
                "c.{}::<{}>()",
                ["shared", "exclusive", "take"][*access as usize],
                types[*ty]
            ),
        }
    }

    /// Two shapes with the same outline read the same bytes as the same value.
    pub fn outline(&self) -> String {
        match self {
            Self::Leaf(leaf, extent) => format!("{leaf:?}{extent:?}"),
            Self::List(item, length) => format!("[{}{length:?}]", item.outline()),
            Self::Choice(forms) => match forms
                .iter()
                .map(|it| it.fields.iter().map(Self::outline).collect())
                .collect::<Vec<String>>()
            {
                mut only if only.len() == 1 => only.remove(0),
                several => format!("({})", several.join("|")),
            },
            Self::Variable { ty, access, .. } => format!("{ty}{access:?}"),
        }
    }

    /// How many calls deep the simplest value is, given that of each type. `None` if there is none.
    pub fn depth(&self, types: &[[Option<usize>; 3]]) -> Option<usize> {
        match self {
            Self::Leaf(..) | Self::List(_, None | Some(0)) => Some(0),
            Self::List(item, _) => item.depth(types),
            Self::Choice(forms) => forms.iter().filter_map(|form| form.depth(types)).min(),
            Self::Variable { ty, access, .. } => Some(types[*ty][*access as usize]? + 1),
        }
    }

    /// Whether a string or bytes are among what the search chooses for it.
    pub fn has_text(&self) -> bool {
        match self {
            Self::Leaf(leaf, extent) => {
                matches!(leaf, Leaf::Text { .. }) && *extent != Extent::Char
            }
            Self::List(item, _) => item.has_text(),
            Self::Choice(forms) => forms.iter().flat_map(|it| &it.fields).any(Self::has_text),
            Self::Variable { .. } => false,
        }
    }

    /// The types of the variables in it, and what is done to each.
    pub fn variables(&self) -> Vec<(usize, Access)> {
        match self {
            Self::Leaf(..) => Vec::new(),
            Self::List(item, _) => item.variables(),
            Self::Choice(forms) => {
                forms.iter().flat_map(|it| &it.fields).flat_map(Self::variables).collect()
            }
            Self::Variable { ty, access, .. } => vec![(*ty, *access)],
        }
    }
}

impl Form {
    pub fn depth(&self, types: &[[Option<usize>; 3]]) -> Option<usize> {
        self.fields.iter().try_fold(0, |deepest, field| Some(field.depth(types)?.max(deepest)))
    }
}

pub fn fill(template: &str, fields: impl IntoIterator<Item = String>) -> String {
    let mut fields = fields.into_iter();
    template
        .split('@')
        .flat_map(|text| [text.to_owned(), fields.next().unwrap_or_default()])
        .collect()
}
