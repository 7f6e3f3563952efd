//! What one item is to the lock.

use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Attribute, Ident, Item, Meta, Token};

use super::words::outermost;
use crate::source::declarations::attribute_name;
use crate::source::predicate::unfolded;
use crate::source::tokens::normalized;
use crate::source::{Declaration, ItemKind, Predicate};

/// These are conditions, or have no bearing on what passes.
const LEFT_OUT: [&str; 6] = ["cfg", "ignore", "macro_export", "track_caller", "must_use", "cold"];

const KEYWORDS: [&str; 7] = ["const", "static", "struct", "enum", "type", "trait", "macro_rules"];

pub fn is_test(attribute: &Attribute) -> bool {
    unfolded(&attribute.meta).iter().map(|it| attribute_name(&it.1)).any(|name| {
        name.ends_with("test") || ["test_case", "test_matrix", "quickcheck"].contains(&&*name)
    })
}

/// Whether each function in a macro is a `#[test]`, and there is one.
pub fn writes_only_tests(words: &[String]) -> bool {
    let count = |wanted: &[&str]| words.windows(wanted.len()).filter(|it| *it == wanted).count();
    count(&["#", "[", "test", "]"]) >= count(&["fn"]).max(1)
}

/// Without its visibility. Each attribute, each derived trait and a function's signature are made statements.
pub fn code_of(it: &Declaration, is_test: bool) -> Vec<String> {
    let mut words = Vec::new();
    for (given, meta) in it.attributes.iter().flat_map(|it| unfolded(&it.meta)) {
        let is = |name: &str| meta.path().is_ident(name);
        let given = Vec::from_iter(given.iter().map(Predicate::to_string));
        let list = meta.require_list().ok().filter(|_| is("derive"));
        let traits =
            list.map(|it| it.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated));
        words.extend(match traits {
            _ if LEFT_OUT.into_iter().any(is) || (given.is_empty() && is("test")) => continue,
            Some(Ok(traits)) => {
                traits.iter().flat_map(|it| normalized(quote!(#[derive(#it)];))).collect()
            }
            _ => normalized(quote!(#[#meta #(#given)*];)),
        });
    }
    let ItemKind::Function(signature, body) = it.kind else {
        let all = normalized(it.code);
        let start = outermost(&all).find(|&at| KEYWORDS.contains(&&*all[at])).unwrap_or(0);
        return [&words[..], &all[start..]].concat();
    };
    let (inputs, statements) = (&signature.inputs, &body.stmts);
    if !(is_test && inputs.is_empty()) {
        words.extend(normalized(if is_test { quote!(fn (#inputs);) } else { quote!(#signature;) }));
    }
    words.extend(normalized(quote!(#(#statements)*)));
    words
}

/// The names of its fields, variants and methods.
pub fn parts(item: &Item) -> Vec<Ident> {
    let fields = |all: &syn::Fields| Vec::from_iter(all.iter().flat_map(|it| it.ident.clone()));
    match item {
        Item::Struct(it) => fields(&it.fields),
        Item::Enum(it) => it
            .variants
            .iter()
            .flat_map(|it| [vec![it.ident.clone()], fields(&it.fields)].concat())
            .collect(),
        Item::Trait(it) => it
            .items
            .iter()
            .filter_map(|it| match it {
                syn::TraitItem::Fn(it) => Some(it.sig.ident.clone()),
                syn::TraitItem::Const(it) => Some(it.ident.clone()),
                syn::TraitItem::Type(it) => Some(it.ident.clone()),
                _ => None,
            })
            .collect(),
        _ => Vec::new(),
    }
}
