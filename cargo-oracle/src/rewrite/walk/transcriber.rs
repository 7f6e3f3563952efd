//! Makes the body of a `macro_rules!` rule into tokens that parse as Rust.

use std::collections::HashMap;
use std::ops::Range;

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, TokenStream, TokenTree};

use crate::rewrite::text::{METAVARIABLE, Source};
use crate::source::tokens::{identifiers, is, is_group};

pub(super) struct Rule {
    /// Each `$name` is one identifier, and each repetition is there once.
    pub tokens: Vec<TokenTree>,
    /// The bytes of its repetitions that no site may hold.
    pub opaque: Vec<Range<usize>>,
    /// Whether each argument is an expression that the rule does no more than evaluate.
    pub evaluates: Vec<bool>,
}

impl Rule {
    pub fn new(source: &Source, matcher: &Group, body: &Group) -> Self {
        let mut reader = Reader { source, kinds: HashMap::new(), opaque: Vec::new() };
        let matcher = reader.flattened(matcher.stream());
        reader.note_kinds(&matcher);
        reader.opaque.clear();
        let tokens = reader.flattened(body.stream());
        let words = identifiers(&body.stream());
        let has_constants = words.iter().any(|it| it == "const" || it == "static");
        let evaluates = |argument: &[TokenTree]| match argument {
            [TokenTree::Ident(name), _, kind] => {
                !has_constants && kind.to_string() == "expr" && is_only_evaluated(name, &tokens)
            }
            _ => false,
        };
        let arguments = matcher.split(|it| is(it, ',')).filter(|it| !it.is_empty());
        let mut evaluates: Vec<_> = arguments.map(evaluates).collect();
        // What follows a `$($rest:tt)*` or a word of the macro's own may be anywhere.
        let known = matcher
            .split(|it| is(it, ','))
            .take_while(|it| it.len() == 3 && it[2].to_string() != "tt");
        evaluates.iter_mut().skip(known.count()).for_each(|it| *it = false);
        Self { tokens, opaque: reader.opaque, evaluates }
    }
}

/// It is not given to another macro, borrowed, cast or made an array's length.
fn is_only_evaluated(name: &Ident, tokens: &[TokenTree]) -> bool {
    tokens.iter().enumerate().all(|(at, tree)| match (tree, &tokens[..at]) {
        (TokenTree::Group(group), [.., TokenTree::Ident(word), bang])
            if is(bang, '!') && !["if", "while", "return"].iter().any(|it| word == it) =>
        {
            !identifiers(group).iter().any(|it| name == it)
        }
        (TokenTree::Group(group), _) => {
            let inner = Vec::from_iter(group.stream());
            let is_length = matches!(&inner[..], [.., semi, TokenTree::Ident(it)] if is(semi, ';') && it == name);
            !(is_length && group.delimiter() == Delimiter::Bracket) && is_only_evaluated(name, &inner)
        }
        (TokenTree::Ident(word), before) if word == name => {
            !before.last().is_some_and(|it| is(it, '&'))
                && tokens.get(at + 1).is_none_or(|it| it.to_string() != "as")
        }
        _ => true,
    })
}

struct Reader<'a> {
    source: &'a Source,
    kinds: HashMap<String, String>,
    opaque: Vec<Range<usize>>,
}

impl Reader<'_> {
    fn note_kinds(&mut self, matcher: &[TokenTree]) {
        for (at, tree) in matcher.iter().enumerate() {
            match (tree, matcher.get(at + 2)) {
                (TokenTree::Group(group), _) => self.note_kinds(&Vec::from_iter(group.stream())),
                (_, Some(kind)) => _ = self.kinds.insert(tree.to_string(), kind.to_string()),
                _ => {}
            }
        }
    }

    fn flattened(&mut self, tokens: TokenStream) -> Vec<TokenTree> {
        let (mut flat, mut trees) = (Vec::new(), tokens.into_iter().peekable());
        while let Some(tree) = trees.next() {
            let is_variable = |it: &TokenTree| {
                matches!(it, TokenTree::Ident(_)) || is_group(it, Delimiter::Parenthesis)
            };
            match (&tree, trees.next_if(|it| is(&tree, '$') && is_variable(it))) {
                (_, Some(TokenTree::Ident(name))) => {
                    let span = tree.span().join(name.span()).unwrap_or(name.span());
                    let name =
                        format!("{METAVARIABLE}{}", name.to_string().trim_start_matches("r#"));
                    match self.kinds.get(&name).map(String::as_str) {
                        Some("vis") => continue,
                        Some("lifetime") => {
                            let mut tick = Punct::new('\'', Spacing::Joint);
                            tick.set_span(span);
                            flat.push(tick.into());
                        }
                        _ => {}
                    }
                    flat.push(Ident::new(&name, span).into());
                }
                (_, Some(TokenTree::Group(repeated))) => {
                    let is_count =
                        |it: &TokenTree| ['*', '+', '?'].iter().any(|&mark| is(it, mark));
                    let mut tail =
                        Vec::from_iter(std::iter::from_fn(|| trees.next_if(|it| !is_count(it))));
                    tail.extend(trees.next());
                    // As in `$($term)+*`.
                    tail.extend(trees.next_if(|it| tail.len() == 1 && is(it, '*')));
                    let inner = self.flattened(repeated.stream());
                    let is_end = |it: &TokenTree| is(it, ',') || is(it, ';');
                    let is_list = tail.first().is_some_and(is_end)
                        || inner.last().is_some_and(is_end)
                        || (tail.len() == 1
                            && inner.last().is_some_and(|it| is_group(it, Delimiter::Brace)));
                    let start = self.source.range(&tree).start;
                    let end = self.source.range(&repeated).end;
                    match is_list {
                        true => self.opaque.extend([start..start + 1, end - 1..end]),
                        false => self.opaque.push(start..end),
                    }
                    flat.extend(inner);
                }
                (TokenTree::Group(group), _) => {
                    let inner = self.flattened(group.stream());
                    let mut copy = Group::new(group.delimiter(), inner.into_iter().collect());
                    copy.set_span(group.span());
                    flat.push(copy.into());
                }
                _ => flat.push(tree),
            }
        }
        flat
    }
}
