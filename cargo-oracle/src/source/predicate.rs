//! The condition of a `cfg`.

use std::collections::BTreeSet;
use std::fmt;

use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Ident, LitStr, Meta, Token, parenthesized, token};

#[derive(Clone, Debug, PartialEq)]
pub enum Predicate {
    /// As rustc prints it: `unix`, `feature="std"`.
    Option(String),
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
    Not(Box<Predicate>),
}

impl Predicate {
    /// With each part once, and no `all` inside it. It is `any()` if two parts contradict.
    pub fn all(parts: &[Self]) -> Self {
        let (mut flat, mut pending) = (Vec::new(), Vec::from_iter(parts.iter().rev()));
        while let Some(part) = pending.pop() {
            match part {
                Self::All(inner) => pending.extend(inner.iter().rev()),
                _ if flat.contains(&part.negated()) => return Self::Any(Vec::new()),
                _ if flat.contains(part) => {}
                _ => flat.push(part.clone()),
            }
        }
        if flat.len() == 1 { flat.remove(0) } else { Self::All(flat) }
    }

    pub fn negated(&self) -> Self {
        match self {
            Self::Not(inner) => (**inner).clone(),
            _ => Self::Not(Box::new(self.clone())),
        }
    }

    pub fn holds(&self, is_set: &dyn Fn(&str) -> bool) -> bool {
        self.decide(&|option| Some(is_set(option))) == Some(true)
    }

    /// `None` if it turns on an option for which `is_set` has no answer.
    pub fn decide(&self, is_set: &dyn Fn(&str) -> Option<bool>) -> Option<bool> {
        let (parts, decisive) = match self {
            Self::Option(option) => return is_set(option),
            Self::Not(inner) => return inner.decide(is_set).map(|holds| !holds),
            Self::All(parts) => (parts, false),
            Self::Any(parts) => (parts, true),
        };
        let answers: Vec<_> = parts.iter().map(|part| part.decide(is_set)).collect();
        match answers.contains(&Some(decisive)) {
            true => Some(decisive),
            false => (!answers.contains(&None)).then_some(!decisive),
        }
    }

    pub fn options(&self) -> BTreeSet<&str> {
        match self {
            Self::Option(option) => [option.as_str()].into(),
            Self::Not(inner) => inner.options(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::options).collect(),
        }
    }
}

/// Reads one predicate, and the comma after it if there is one.
impl Parse for Predicate {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let name = Ident::parse_any(input)?.unraw().to_string();
        let predicate = if input.peek(token::Paren) {
            let list;
            parenthesized!(list in input);
            let mut parts = Vec::new();
            while !list.is_empty() {
                parts.push(list.parse()?);
            }
            match name.as_str() {
                "all" => Self::All(parts),
                "any" => Self::Any(parts),
                "not" => Self::Not(Box::new(Self::all(&parts))),
                _ => return Err(list.error("it is not `all`, `any` or `not`")),
            }
        } else if !input.peek(Token![=>]) && input.parse::<Option<Token![=]>>()?.is_some() {
            Self::Option(format!("{name}=\"{}\"", input.parse::<LitStr>()?.value()))
        } else {
            match name.as_str() {
                "true" => Self::All(Vec::new()),
                "false" => Self::Any(Vec::new()),
                _ => Self::Option(name),
            }
        };
        input.parse::<Option<Token![,]>>()?;
        Ok(predicate)
    }
}

/// The lock stores this text, and reads it back.
impl fmt::Display for Predicate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list =
            |parts: &[Self]| parts.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Self::Option(option) => f.write_str(&option.replacen('=', " = ", 1)),
            Self::All(parts) => write!(f, "all({})", list(parts)),
            Self::Any(parts) => write!(f, "any({})", list(parts)),
            Self::Not(inner) => write!(f, "not({inner})"),
        }
    }
}

/// What an attribute stands for once each `cfg_attr` is opened, with the conditions on the way there.
pub fn unfolded(meta: &Meta) -> Vec<(Vec<Predicate>, Meta)> {
    let arguments = |input: ParseStream| {
        Ok((input.parse::<Predicate>()?, Punctuated::<Meta, Token![,]>::parse_terminated(input)?))
    };
    let list = meta.require_list().ok().filter(|it| it.path.is_ident("cfg_attr"));
    let Some(Ok((predicate, metas))) = list.map(|it| it.parse_args_with(arguments)) else {
        return vec![(Vec::new(), meta.clone())];
    };
    let inner = metas.iter().flat_map(unfolded);
    inner.map(|(given, meta)| ([vec![predicate.clone()], given].concat(), meta)).collect()
}
