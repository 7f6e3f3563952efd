//! Decides `#[cfg]` and `#[cfg_attr]` as the compiler will.

use std::collections::HashSet;

use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, Ident, LitStr, Meta, Token, parenthesized, token};

/// The attributes of suites and tests, by the last part of their path. A naked function can hold
/// nothing but assembly.
const EXEMPTING: [&str; 9] = [
    "suite",
    "differential",
    "invariant",
    "test",
    "bench",
    "rstest",
    "test_case",
    "quickcheck",
    "naked",
];

pub struct Cfg {
    /// As rustc prints them: `unix`, `feature="std"`.
    options: HashSet<String>,
    is_test: bool,
    admits_all: bool,
}

impl Cfg {
    /// Takes the output of `rustc --print cfg`.
    pub fn new(printed: &str, is_test: bool) -> Self {
        Self { options: printed.lines().map(str::to_owned).collect(), is_test, admits_all: false }
    }

    /// For finding where something is written, whether or not it is compiled.
    pub fn admitting_all() -> Self {
        Self { admits_all: true, ..Self::new("", false) }
    }

    /// Whether code with these attributes is compiled, and is neither a test nor a suite.
    pub fn admits(&self, attributes: &[Attribute]) -> bool {
        self.admits_all
            || self.expand(attributes).iter().all(|meta| {
                self.holds(meta, self.is_test) && self.holds(meta, false) && !is_exempting(meta)
            })
    }

    /// Whether the compiler keeps code with these attributes.
    pub(super) fn compiles(&self, attributes: &[Attribute]) -> bool {
        self.expand(attributes).iter().all(|meta| self.holds(meta, self.is_test))
    }

    /// The attributes, with each `cfg_attr` replaced by what it stands for.
    pub fn expand(&self, attributes: &[Attribute]) -> Vec<Meta> {
        let others = attributes.iter().filter(|attribute| !attribute.path().is_ident("doc"));
        others.flat_map(|attribute| self.expand_one(attribute.meta.clone())).collect()
    }

    fn expand_one(&self, meta: Meta) -> Vec<Meta> {
        let (Meta::List(list), true) = (&meta, meta.path().is_ident("cfg_attr")) else {
            return vec![meta];
        };
        let chosen = list.parse_args_with(|input: ParseStream| {
            let holds = self.predicate(input, self.is_test)?;
            let metas = Punctuated::<Meta, Token![,]>::parse_terminated(input)?;
            Ok(metas.into_iter().filter(|_| holds).flat_map(|meta| self.expand_one(meta)).collect())
        });
        chosen.unwrap_or_default()
    }

    /// True for any attribute but a `cfg` that is false.
    fn holds(&self, meta: &Meta, is_test: bool) -> bool {
        match meta {
            Meta::List(list) if list.path.is_ident("cfg") => {
                let holds =
                    list.parse_args_with(|input: ParseStream| self.predicate(input, is_test));
                holds.unwrap_or(false)
            }
            _ => true,
        }
    }

    /// Reads one predicate, and the comma after it if there is one.
    fn predicate(&self, input: ParseStream, is_test: bool) -> syn::Result<bool> {
        let name = Ident::parse_any(input)?.unraw().to_string();
        let holds = if input.peek(token::Paren) {
            let list;
            parenthesized!(list in input);
            let mut parts = Vec::new();
            while !list.is_empty() {
                parts.push(self.predicate(&list, is_test)?);
            }
            match name.as_str() {
                "all" => !parts.contains(&false),
                "any" => parts.contains(&true),
                _ => name == "not" && parts == [false],
            }
        } else if input.parse::<Option<Token![=]>>()?.is_some() {
            let value = input.parse::<LitStr>()?.value();
            self.options.contains(&format!("{name}=\"{value}\""))
        } else if name == "test" {
            is_test
        } else {
            name == "true" || self.options.contains(&name)
        };
        input.parse::<Option<Token![,]>>()?;
        Ok(holds)
    }
}

fn is_exempting(meta: &Meta) -> bool {
    match meta {
        Meta::List(list) if list.path.is_ident("unsafe") => {
            list.parse_args().is_ok_and(|inner| is_exempting(&inner))
        }
        _ => meta
            .path()
            .segments
            .last()
            .is_some_and(|last| EXEMPTING.iter().any(|it| last.ident == it)),
    }
}
