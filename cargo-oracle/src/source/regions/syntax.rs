//! The forms that make code conditional, read from the middle of any tokens.

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::{Attribute, Ident, Token, token};

use crate::source::Predicate;
use crate::source::tokens::{is, is_group};

/// The methods of the standard library's that change something, by their first word.
const CHANGING: [&str; 24] = [
    "append", "clear", "compare", "drain", "entry", "extend", "fetch", "flush", "insert", "join",
    "next", "pop", "push", "read", "recv", "remove", "replace", "send", "set", "store", "swap",
    "take", "try", "write",
];

/// Whether it may do work that the code relies on, as `debug_assert!(set.insert(x))` does.
/// `changing` are the crate's own functions that take a `&mut`.
pub fn may_have_effects(tokens: TokenStream, changing: &BTreeSet<String>) -> bool {
    let trees: Vec<_> = tokens.into_iter().collect();
    trees.iter().enumerate().any(|(at, tree)| match (tree, trees.get(at + 1)) {
        (TokenTree::Group(it), _) => {
            it.delimiter() == Delimiter::Brace || may_have_effects(it.stream(), changing)
        }
        (TokenTree::Ident(name), Some(TokenTree::Group(_))) => {
            let name = name.to_string();
            changing.contains(&name) || CHANGING.iter().any(|it| name.split('_').next() == Some(it))
        }
        (TokenTree::Ident(word), _) => word == "mut",
        _ => false,
    })
}

/// The first words after any attributes.
fn opening(tokens: &TokenStream) -> Vec<String> {
    let is_attribute = |tree: &TokenTree| is(tree, '#') || is_group(tree, Delimiter::Bracket);
    let mut trees = tokens.clone().into_iter().skip_while(is_attribute).take(8).peekable();
    if let Some(TokenTree::Group(block)) = trees.peek() {
        let statements = block.stream().into_iter().filter(|tree| is(tree, ';')).count();
        return if statements > 1 { Vec::new() } else { opening(&block.stream()) };
    }
    trees
        .map(|tree| if matches!(tree, TokenTree::Group(_)) { "(".into() } else { tree.to_string() })
        .collect()
}

fn called_macro(words: &[String]) -> Option<&str> {
    let path = &words[..words.iter().position(|word| word == "!")?];
    path.iter().skip(1).step_by(3).all(|it| it == ":").then_some(path.last()?)
}

/// A `compile_error!`, which is there for the builds that must fail.
pub fn is_refusal(tokens: &TokenStream) -> bool {
    let words = opening(tokens);
    called_macro(&words) == Some("compile_error")
        && words.iter().skip_while(|it| *it != "(").count() < 3
}

/// A statement that asserts or logs, or binds a name that nothing uses.
pub fn is_only_for_show(tokens: &TokenStream) -> bool {
    const LOGGING: [&str; 10] = [
        "dbg", "debug", "eprint", "eprintln", "error", "info", "print", "println", "trace", "warn",
    ];
    let words = opening(tokens);
    matches!(&words[..], [first, name, ..] if first == "let" && name.starts_with('_'))
        || called_macro(&words).is_some_and(|it| LOGGING.contains(&it) || it.contains("assert"))
}

/// From its `fn` on, if it has a body.
pub fn function(input: ParseStream) -> Option<(syn::Signature, Group)> {
    let whole = |input: ParseStream| Ok((input.parse()?, input.parse()?));
    input.peek(Token![fn]).then(|| attempt(input, whole)).flatten()
}

/// The name and tokens of a `const` or `static`. It takes them only as far as the name.
pub fn constant(input: ParseStream) -> Option<(String, TokenStream)> {
    if !(input.peek(Token![const]) || input.peek(Token![static])) || !input.peek2(Ident) {
        return None;
    }
    let item: syn::Item = input.fork().parse().ok()?;
    let name = input.parse::<TokenTree>().and_then(|_| input.parse::<Ident>()).ok()?;
    Some((name.to_string(), item.to_token_stream()))
}

/// Takes what `parser` does, if it succeeds.
fn attempt<T>(input: ParseStream, parser: impl Fn(ParseStream) -> syn::Result<T>) -> Option<T> {
    let fork = input.fork();
    let parsed = parser(&fork).ok()?;
    syn::parse::discouraged::Speculative::advance_to(input, &fork);
    Some(parsed)
}

pub fn attributes(
    input: ParseStream,
    parser: fn(ParseStream) -> syn::Result<Vec<Attribute>>,
) -> Option<Vec<Attribute>> {
    input.peek(Token![#]).then(|| attempt(input, parser)).flatten().filter(|it| !it.is_empty())
}

/// How many tokens an attribute applies to, and whether they are a statement or an arm. With no
/// syntax around them to go by, the longest reading is taken.
pub fn extent(input: ParseStream) -> (usize, bool) {
    type Reading = fn(ParseStream) -> syn::Result<bool>;
    let readings: [Reading; 8] = [
        |it| it.parse::<syn::Expr>().map(|_| true),
        |it| it.parse::<syn::Arm>().map(|_| true),
        |it| syn::Field::parse_named(it).map(|_| false),
        |it| syn::Field::parse_unnamed(it).map(|_| false),
        |it| it.parse::<syn::FieldValue>().map(|_| false),
        |it| it.parse::<syn::Variant>().map(|_| false),
        |it| it.parse::<syn::FnArg>().map(|_| false),
        |it| it.parse::<syn::GenericParam>().map(|_| false),
    ];
    let read = |reading: Reading| {
        let fork = input.fork();
        let is_statement = reading(&fork).ok()?;
        let trees = std::iter::successors(Some(input.cursor()), |at| Some(at.token_tree()?.1));
        Some((trees.take_while(|at| *at < fork.cursor()).count(), is_statement))
    };
    let statement = |it: ParseStream| it.parse().map(|it| !matches!(it, syn::Stmt::Item(_)));
    let longest = readings.into_iter().chain([statement as Reading]).filter_map(read).max();
    // In a macro's body, with its `$`.
    longest.unwrap_or_else(|| {
        let trees: Vec<_> = input.cursor().token_stream().into_iter().collect();
        let is_end = |tree: &TokenTree| is(tree, ';') || is_group(tree, Delimiter::Brace);
        (trees.iter().position(is_end).map_or(trees.len(), |at| at + 1), false)
    })
}

/// The name, that of the macro which it defines, and the body.
pub fn macro_call(input: ParseStream) -> Option<(String, Option<String>, TokenStream)> {
    let call = |input: ParseStream| {
        let name = input.parse::<Ident>()?.to_string();
        input.parse::<Token![!]>()?;
        let defined = input.parse::<Option<Ident>>()?.map(|it| it.to_string());
        Ok((name, defined, input.parse::<Group>()?.stream()))
    };
    input.peek2(Token![!]).then(|| attempt(input, call)).flatten()
}

/// `if cfg!(…) { … } else …`: the condition, and both branches.
pub fn if_cfg(input: ParseStream) -> Option<(Predicate, TokenStream, TokenStream)> {
    let branches = |input: ParseStream| {
        input.parse::<Token![if]>()?;
        let is_negated = input.parse::<Option<Token![!]>>()?.is_some();
        let call = macro_call(input).filter(|call| call.0 == "cfg");
        let predicate: Predicate = syn::parse2(call.ok_or(input.error("it is no `cfg!`"))?.2)?;
        let taken = input.parse::<syn::Block>()?.to_token_stream();
        let others = match input.parse::<Option<Token![else]>>()? {
            Some(_) if input.peek(Token![if]) => input.parse::<syn::ExprIf>()?.to_token_stream(),
            Some(_) => input.parse::<syn::Block>()?.to_token_stream(),
            None => TokenStream::new(),
        };
        Ok((if is_negated { predicate.negated() } else { predicate }, taken, others))
    };
    input.peek(Token![if]).then(|| attempt(input, branches)).flatten()
}

/// Those of `cfg_if!` or `cfg_select!`. The last may have no condition.
pub fn arms(input: ParseStream) -> syn::Result<Vec<(Option<Predicate>, Group)>> {
    let mut arms = Vec::new();
    while !input.is_empty() {
        input.parse::<Option<Token![else]>>()?;
        if input.peek(token::Brace) {
            arms.push((None, input.parse()?));
        } else if input.parse::<Option<Token![if]>>()?.is_some() {
            let conditions = input.call(Attribute::parse_outer)?;
            let conditions =
                conditions.iter().map(Attribute::parse_args).collect::<Result<Vec<_>, _>>()?;
            arms.push((Some(Predicate::all(&conditions)), input.parse()?));
        } else {
            let is_default = input.parse::<Option<Token![_]>>()?.is_some();
            let predicate = (!is_default).then(|| input.parse()).transpose()?;
            input.parse::<Token![=>]>()?;
            let body = match input.peek(token::Brace) {
                true => input.parse()?,
                false => {
                    Group::new(Delimiter::Brace, input.parse::<syn::Expr>()?.to_token_stream())
                }
            };
            arms.push((predicate, body));
            input.parse::<Option<Token![,]>>()?;
        }
    }
    Ok(arms)
}
