//! Source as a flat list of tokens, each with its place and the `cfg` under which it is compiled.

use std::ops::Range;
use std::sync::Arc;

use proc_macro2::{Delimiter, Group, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Meta;

use crate::source::Predicate;
use crate::source::declarations::attribute_name;
use crate::source::predicate::unfolded;
use crate::source::tokens::{is, is_group};

/// They change nothing that runs.
const INERT: [&str; 14] = [
    "doc",
    "allow",
    "expect",
    "warn",
    "deny",
    "forbid",
    "rustfmt",
    "skip",
    "inline",
    "cold",
    "must_use",
    "deprecated",
    "non_exhaustive",
    "track_caller",
];

/// No build of a library for its users sets these.
const NEVER_SET: [&str; 4] = ["test", "doc", "doctest", "docsrs"];

/// `None` is true.
pub type Condition = Option<Arc<Predicate>>;

#[derive(Clone)]
pub struct Token {
    pub text: String,
    /// In bytes.
    pub offset: usize,
    /// The line and the column, as a line table counts them.
    pub place: (usize, usize),
    pub condition: Condition,
    pub is_in_attribute: bool,
}

impl Token {
    pub fn is_name(&self) -> bool {
        self.text.starts_with(|c: char| c.is_alphabetic() || c == '_') && !self.is_text()
    }

    pub fn is_text(&self) -> bool {
        self.text.contains('"')
    }

    pub fn opens(&self) -> bool {
        matches!(&*self.text, "(" | "[" | "{")
    }

    pub fn closes(&self) -> bool {
        matches!(&*self.text, ")" | "]" | "}")
    }

    /// A string has those that a format may capture.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let captured = self.text.split('{').skip(1).filter_map(|it| it.split([':', '}']).next());
        captured
            .filter(|it| !it.is_empty())
            .chain(self.is_name().then(|| self.text.trim_start_matches("r#")))
    }
}

pub fn both(condition: &Condition, more: &[Predicate]) -> Condition {
    match more {
        [] => condition.clone(),
        _ => Some(
            Predicate::all(&Vec::from_iter(condition.as_deref().into_iter().chain(more).cloned()))
                .into(),
        ),
    }
}

pub fn is_never_met(condition: &Condition) -> bool {
    let is_set = |option: &str| NEVER_SET.contains(&option).then_some(false);
    condition.as_ref().is_some_and(|it| it.decide(&is_set) == Some(false))
}

/// What an attribute asks of a build for its code to be compiled.
pub fn conditions(meta: &Meta) -> Vec<Predicate> {
    let condition = |(given, meta): (Vec<Predicate>, Meta)| {
        let needed = match &*attribute_name(&meta) {
            "cfg" => meta.require_list().ok()?.parse_args().ok()?,
            "test" | "bench" | "suite" | "differential" | "invariant" => {
                Predicate::Option("test".into())
            }
            _ => return None,
        };
        Some(match given.is_empty() {
            true => needed,
            false => Predicate::Any(vec![Predicate::all(&given).negated(), needed]),
        })
    };
    unfolded(meta).into_iter().filter_map(condition).collect()
}

/// Without what is inert or only for tests, or a comma at the end of a list.
pub fn flatten(code: &impl ToTokens, condition: &Condition) -> Vec<Token> {
    let mut tokens = Vec::new();
    add(code.to_token_stream(), condition, &mut tokens);
    tokens
}

fn add(stream: TokenStream, outer: &Condition, out: &mut Vec<Token>) {
    let (trees, start) = (Vec::from_iter(stream), out.len());
    let (mut condition, mut at) = (outer.clone(), 0);
    while let Some(tree) = trees.get(at) {
        if let Some((meta, length)) = attribute(&trees[at..]) {
            condition = both(&condition, &conditions(&meta));
            for (given, meta) in unfolded(&meta) {
                let (name, first) = (attribute_name(&meta), out.len());
                if name != "cfg" && !INERT.contains(&&*name) {
                    add(meta.to_token_stream(), &both(&condition, &given), out);
                    out[first..].iter_mut().for_each(|token| token.is_in_attribute = true);
                }
            }
            at += length;
            continue;
        }
        match tree {
            _ if is_never_met(&condition) => {}
            TokenTree::Group(group) => {
                let [open, close] = match group.delimiter() {
                    Delimiter::Brace => ["{", "}"],
                    Delimiter::Bracket => ["[", "]"],
                    _ => ["(", ")"],
                };
                out.push(token(open.into(), group.span_open(), &condition));
                add(group.stream(), &condition, out);
                if is_tuple_of_one(group, &trees[..at]) {
                    out.push(token(",".into(), group.span_close(), &condition));
                }
                out.push(token(close.into(), group.span_close(), &condition));
                // So that a build in which `cfg!` gives something else has other tokens.
                if matches!(&trees[..at], [.., TokenTree::Ident(name), bang] if name == "cfg" && is(bang, '!'))
                    && let Ok(tested) = syn::parse2(group.stream())
                {
                    out.push(token(
                        "true".into(),
                        group.span_close(),
                        &both(&condition, &[tested]),
                    ));
                }
            }
            _ => match (at.checked_sub(1).map(|before| &trees[before]), out[start..].last_mut()) {
                (Some(TokenTree::Punct(before)), Some(last))
                    if before.spacing() == Spacing::Joint && is_one_token(&last.text, tree) =>
                {
                    last.text += &tree.to_string();
                }
                _ => out.push(token(tree.to_string(), tree.span(), &condition)),
            },
        }
        at += 1;
        let goes_on = trees
            .get(at)
            .is_some_and(|it| matches!(&*it.to_string(), "else" | "." | "?" | ";" | "," | "="));
        if is(tree, ';') || is(tree, ',') || (is_group(tree, Delimiter::Brace) && !goes_on) {
            condition.clone_from(outer);
        }
    }
    if out.len() > start {
        out.pop_if(|last| last.text == ",");
    }
}

/// Its comma is no matter of layout.
fn is_tuple_of_one(group: &Group, before: &[TokenTree]) -> bool {
    let is_called = match before {
        [.., TokenTree::Ident(name)] | [.., TokenTree::Ident(name), TokenTree::Punct(_)]
            if before.last().is_some_and(|it| is(it, '!') || matches!(it, TokenTree::Ident(_))) =>
        {
            syn::parse2::<syn::Ident>(name.to_token_stream()).is_ok() || name == "Self"
        }
        [.., dash, arrow] if is(arrow, '>') => !is(dash, '-') && !is(dash, '='),
        [.., TokenTree::Group(it)] => it.delimiter() != Delimiter::Brace,
        _ => false,
    };
    let trees = Vec::from_iter(group.stream());
    group.delimiter() == Delimiter::Parenthesis
        && !is_called
        && !trees.is_empty()
        && trees.iter().position(|it| is(it, ',')) == Some(trees.len() - 1)
}

fn is_one_token(before: &str, next: &TokenTree) -> bool {
    let joined = ["::", "=>", "->", "==", "!=", "<=", ">=", "&&", "||", ".."];
    before == "'"
        || matches!(next, TokenTree::Punct(it) if joined.contains(&&*format!("{before}{it}")))
}

fn token(text: String, span: Span, condition: &Condition) -> Token {
    let (start, condition) = (span.start(), condition.clone());
    let (offset, place) = (span.byte_range().start, (start.line, start.column + 1));
    Token { text, offset, place, condition, is_in_attribute: false }
}

/// With the number of trees that it takes.
fn attribute(trees: &[TokenTree]) -> Option<(Meta, usize)> {
    let length = if is(trees.get(1).filter(|_| is(&trees[0], '#'))?, '!') { 3 } else { 2 };
    let TokenTree::Group(group) = trees.get(length - 1)? else { return None };
    Some((
        syn::parse2(group.stream()).ok().filter(|_| group.delimiter() == Delimiter::Bracket)?,
        length,
    ))
}

/// The tokens from the bracket at `open` to the one that closes it.
pub fn group(tokens: &[Token], open: usize) -> Range<usize> {
    let mut depth = 0;
    let is_last = |token: &Token| {
        depth += isize::from(token.opens()) - isize::from(token.closes());
        depth <= 0
    };
    open..tokens[open..].iter().position(is_last).map_or(tokens.len(), |last| open + last + 1)
}

/// The innermost group of that bracket with the token at `at` inside it.
pub fn enclosing(tokens: &[Token], at: usize, bracket: &str) -> Option<Range<usize>> {
    let mut depth = 0;
    let opens_around = |token: &Token| {
        let is_around = token.opens() && depth == 0;
        depth += usize::from(token.closes());
        depth -= usize::from(token.opens() && !is_around);
        is_around && token.text == bracket
    };
    tokens[..at].iter().rposition(opens_around).map(|open| group(tokens, open))
}

/// The parts of `range` between its own commas and semicolons, and after its own blocks.
pub fn members(tokens: &[Token], range: Range<usize>) -> Vec<Range<usize>> {
    let (mut members, mut start, mut at) = (Vec::new(), range.start, range.start);
    while at < range.end {
        let first = &*tokens[at].text;
        at = group(tokens, at).end;
        let goes_on = tokens
            .get(at)
            .is_some_and(|it| matches!(&*it.text, "else" | "." | "?" | ";" | "," | "=>" | "="));
        if at >= range.end || matches!(first, "," | ";") || (first == "{" && !goes_on) {
            members.push(std::mem::replace(&mut start, at)..at - usize::from(first == ","));
        }
    }
    members.retain(|member| !member.is_empty());
    members
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(source: &str) -> Vec<Token> {
        flatten(&source.parse::<TokenStream>().unwrap(), &None)
    }

    fn text(source: &str) -> String {
        let shown = |it: &Token| {
            it.condition.iter().map(|it| format!("[{it}]")).collect::<String>() + &it.text
        };
        read(source).iter().map(shown).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_condition_lasts_to_the_end_of_its_statement() {
        assert_eq!(text("#[cfg(a)] f(); g"), "[a]f [a]( [a]) [a]; g");
        assert_eq!(text("#[cfg(a)] if x {} else {} y"), "[a]if [a]x [a]{ [a]} [a]else [a]{ [a]} y");
        assert_eq!(text("#[cfg_attr(a, serde(skip))] x"), "[a]serde [a]( [a]skip [a]) x");
    }

    #[test]
    fn what_never_runs_for_a_user_is_left_out() {
        assert_eq!(
            text("/** Doc. */ #[inline] f(a >= 1,); #[cfg(test)] g(); #[test] fn h() {}"),
            "f ( a >= 1 ) ;"
        );
    }

    #[test]
    fn a_comma_is_kept_only_where_it_makes_a_tuple() {
        assert_eq!(
            text("f((a,), (a, b,),); return (a,)"),
            "f ( ( a , ) , ( a , b ) ) ; return ( a , )"
        );
        assert_eq!(text("f(a,); g::<T>(a,); m!(a,); (f)(a,)").matches(',').count(), 0);
    }

    #[test]
    fn arms_and_statements_are_members() {
        let tokens = read("{ A { x } => f(1, 2), B => { 3 } c; }");
        assert_eq!(members(&tokens, 1..tokens.len() - 1), [1..12, 13..18, 18..20]);
        assert_eq!(enclosing(&tokens, 8, "{"), Some(0..21));
    }
}
