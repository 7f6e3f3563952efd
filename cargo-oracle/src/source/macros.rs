//! The code inside macro calls whose meaning is well known.

use std::ops::Range;

use proc_macro2::TokenStream;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Item, Macro, Pat, PatGuard, Token, braced};

use super::Cfg;

/// They take expressions, and evaluate each just once. Assertions are left out on purpose.
const TAKING_EXPRESSIONS: [&str; 5] = ["vec", "format", "write", "writeln", "try"];

pub fn is_named(call: &Macro, name: &str) -> bool {
    call.path.segments.last().is_some_and(|last| last.ident == name)
}

pub fn expressions(call: &Macro) -> Vec<Expr> {
    let most = if is_named(call, "matches") {
        1
    } else if TAKING_EXPRESSIONS.iter().any(|name| is_named(call, name)) {
        usize::MAX
    } else {
        return Vec::new();
    };
    let parsed = call.parse_body_with(|input: ParseStream| {
        let mut expressions = Vec::new();
        while !input.is_empty() && expressions.len() < most {
            expressions.push(input.parse()?);
            input.parse::<Option<Token![,]>>()?;
            input.parse::<Option<Token![;]>>()?;
        }
        input.parse::<TokenStream>()?;
        Ok(expressions)
    });
    parsed.unwrap_or_default()
}

/// The place of the format string among the [`expressions`].
pub fn format_string(call: &Macro) -> Option<usize> {
    [("format", 0), ("write", 1), ("writeln", 1)]
        .iter()
        .find(|it| is_named(call, it.0))
        .map(|it| it.1)
}

/// Those of any call, if all are expressions.
pub fn arguments(call: &Macro) -> Vec<Expr> {
    Vec::from_iter(
        call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).unwrap_or_default(),
    )
}

/// The places of the [`arguments`] that another well-known macro evaluates, other than for a message.
pub fn evaluated(call: &Macro) -> Option<Range<usize>> {
    let all = [
        ("print", 1..usize::MAX),
        ("println", 1..usize::MAX),
        ("ensure", 0..1),
        ("ready", 0..1),
        ("dbg", 0..1),
    ];
    all.into_iter().find(|it| is_named(call, it.0)).map(|it| it.1)
}

/// The pattern of `matches!`, with its guard.
pub fn matched(call: &Macro) -> Option<Pat> {
    let parsed = |input: ParseStream| {
        input.parse::<Expr>().and_then(|_| input.parse::<Token![,]>())?;
        let mut pattern = Pat::parse_multi_with_leading_vert(input)?;
        if let Some(if_token) = input.parse()? {
            let (pat, guard) = (Box::new(pattern), input.parse()?);
            pattern = Pat::Guard(PatGuard { attrs: Vec::new(), pat, if_token, guard });
        }
        input.parse::<Option<Token![,]>>().map(|_| pattern)
    };
    is_named(call, "matches").then(|| call.parse_body_with(parsed).ok())?
}

/// The branch that `cfg_if!` chooses, or the `mod name;` lines that another macro is given.
///
/// Whether that other macro keeps them shows later, in the list of files that the compiler read.
pub fn items(call: &Macro, cfg: &Cfg) -> Vec<Item> {
    if is_named(call, "cfg_if") {
        return call
            .parse_body_with(|input: ParseStream| chosen_branch(input, cfg))
            .unwrap_or_default();
    }
    let mut items = call.parse_body_with(all::<Item>).unwrap_or_default();
    items.retain(|item| match item {
        Item::Mod(module) => module.content.is_none(),
        Item::Macro(inner) => inner.ident.is_none() && !is_named(&inner.mac, "cfg_if"),
        _ => false,
    });
    items
}

fn chosen_branch(input: ParseStream, cfg: &Cfg) -> syn::Result<Vec<Item>> {
    while !input.is_empty() {
        input.parse::<Option<Token![else]>>()?;
        input.parse::<Option<Token![if]>>()?;
        let condition = input.call(Attribute::parse_outer)?;
        let branch;
        braced!(branch in input);
        if cfg.compiles(&condition) {
            let items = all(&branch)?;
            input.parse::<TokenStream>()?;
            return Ok(if cfg.admits(&condition) { items } else { Vec::new() });
        }
        branch.parse::<TokenStream>()?;
    }
    Ok(Vec::new())
}

fn all<T: Parse>(input: ParseStream) -> syn::Result<Vec<T>> {
    std::iter::from_fn(|| (!input.is_empty()).then(|| input.parse())).collect()
}
