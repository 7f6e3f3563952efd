//! Rust source as its tokens, less all that comments and rustfmt can change.

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::ToTokens;

/// They change nothing that runs.
const INERT_ATTRIBUTES: [&str; 6] = ["doc", "allow", "expect", "warn", "rustfmt", "inline"];

/// Digests of this are stored, so what it gives for any source must never change.
pub fn normalized(code: impl ToTokens) -> Vec<String> {
    let mut words = Vec::new();
    flatten(&trees(code.into_token_stream()), &mut words);
    words
}

fn trees(tokens: TokenStream) -> Vec<TokenTree> {
    let mut kept = Vec::new();
    for tree in tokens {
        let is_inert = matches!(&tree, TokenTree::Group(group) if is_inert_attribute(group));
        match &kept[..] {
            [.., hash] if is_inert && is(hash, '#') => kept.truncate(kept.len() - 1),
            [.., hash, bang] if is_inert && is(hash, '#') && is(bang, '!') => {
                kept.truncate(kept.len() - 2);
            }
            _ => kept.push(tree),
        }
    }
    kept
}

fn is_inert_attribute(group: &Group) -> bool {
    let first = group.stream().into_iter().next();
    group.delimiter() == Delimiter::Bracket
        && matches!(first, Some(TokenTree::Ident(name)) if INERT_ATTRIBUTES.iter().any(|it| name == it))
}

pub fn is(tree: &TokenTree, wanted: char) -> bool {
    matches!(tree, TokenTree::Punct(punct) if punct.as_char() == wanted)
}

pub fn is_group(tree: &TokenTree, wanted: Delimiter) -> bool {
    matches!(tree, TokenTree::Group(group) if group.delimiter() == wanted)
}

fn flatten(trees: &[TokenTree], words: &mut Vec<String>) {
    let start = words.len();
    let has_arms = trees.windows(2).any(|pair| is(&pair[0], '=') && is(&pair[1], '>'));
    for (at, tree) in trees.iter().enumerate() {
        let (before, after) = (&trees[..at], trees.get(at + 1));
        match tree {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                block(group, before, after, words);
            }
            TokenTree::Group(group) => {
                let is_macro = matches!(before, [.., TokenTree::Ident(_), bang] if is(bang, '!'));
                let is_square = group.delimiter() == Delimiter::Bracket && !is_macro;
                words.push(if is_square { "[" } else { "(" }.into());
                flatten(&self::trees(group.stream()), words);
                words.push(if is_square { "]" } else { ")" }.into());
            }
            _ if is(tree, '|') && has_arms && words[start..].last().is_none_or(|it| it == ",") => {}
            _ if is(tree, ',') && after.is_some_and(|next| is(next, '>')) => {}
            _ => words.push(tree.to_string()),
        }
    }
    if words.len() > start && words.last().is_some_and(|word| word == ",") {
        words.pop();
    }
}

/// rustfmt puts braces round the body of a closure or an arm, or takes them off, by its length.
fn block(group: &Group, before: &[TokenTree], after: Option<&TokenTree>, words: &mut Vec<String>) {
    let mut inside = trees(group.stream());
    let is_jump = |tree: &TokenTree| ["return", "break", "continue"].contains(&&*tree.to_string());
    if let [rest @ .., last] = &inside[..]
        && is(last, ';')
        && rest
            .rsplit(|tree| is(tree, ';'))
            .next()
            .is_some_and(|it| it.first().is_some_and(is_jump))
    {
        inside.pop();
    }
    let is_arm = matches!(before, [.., equals, arrow] if is(equals, '=') && is(arrow, '>'));
    let is_closure = before.last().is_some_and(|bar| is(bar, '|'))
        && after.is_none_or(|next| is(next, ',') || is(next, ';'));
    let is_expression = !inside.is_empty() && !inside.iter().any(|tree| is(tree, ';'));
    if (is_arm || is_closure) && is_expression {
        flatten(&inside, words);
    } else {
        // That of a `where` clause.
        words.pop_if(|word| word == ",");
        words.push("{".into());
        flatten(&inside, words);
        words.push("}".into());
    }
    if is_arm && !after.is_some_and(|next| is(next, ',')) {
        words.push(",".into());
    }
}

/// The names and numbers in a text, even those in its strings.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Every identifier and keyword in `node`.
pub fn identifiers(node: &impl ToTokens) -> Vec<String> {
    let words = node.to_token_stream().into_iter().flat_map(|token| match token {
        TokenTree::Ident(word) => vec![word.to_string()],
        TokenTree::Group(group) => identifiers(&group.stream()),
        _ => Vec::new(),
    });
    words.collect()
}

/// The names of other items that these words may refer to. A method's starts with a dot, or with its type.
pub fn mentions(words: &[String]) -> BTreeSet<String> {
    let word = |at: Option<usize>| at.and_then(|at| words.get(at)).map_or("", String::as_str);
    let (mut used, mut called, mut bound) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    let is_name = |it: &(usize, &String)| it.1.starts_with(|c: char| c.is_alphabetic() || c == '_');
    for (at, name) in words.iter().enumerate().filter(is_name) {
        let (before, after) = (word(at.checked_sub(1)), word(Some(at + 1)));
        if let (":", Some(owner)) = (before, at.checked_sub(3)) {
            called.insert(format!("{}::{name}", words[owner]));
        }
        let is_typed = after == ":" && word(Some(at + 2)) != ":";
        match (before, after) {
            (".", "(" | ":") if word(at.checked_sub(2)) != "." => called.insert(format!(".{name}")),
            ("fn" | "let" | "for", _) | ("|", "|" | ",") => bound.insert(name.clone()),
            (_, "(" | "!") => called.insert(name.clone()),
            _ if is_typed || (before == "mut" && after == "=") => bound.insert(name.clone()),
            _ => used.insert(name.clone()),
        };
    }
    called.extend(
        used.into_iter()
            .filter(|name| !bound.contains(name) || name.starts_with(char::is_uppercase)),
    );
    called
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(source: &str) -> Vec<String> {
        normalized(source.parse::<TokenStream>().unwrap())
    }

    #[test]
    fn layout_and_comments_are_left_out() {
        for (a, b) in [
            ("fn f(a: u8, b: u8) {}", "/// Doc.\n#[allow(x)] fn f(\n a: u8, // one\n b: u8,\n) {}"),
            ("xs.all(|x| x > 1)", "xs.all(|x| {\n x > 1\n})"),
            ("match x { A => f(1), B => g() }", "match x { A => { f(1) } B => g(), }"),
            ("match x { A => return 1, _ => {}, }", "match x { A => { return 1; } _ => {} }"),
            ("fn f<A, B>() where A: C {}", "fn f<A, B,>() where A: C, {}"),
            ("match x { A | B => 1, C => 2 }", "match x { | A | B => { 1 } | C => 2 }"),
            ("vec!(1, 2)", "vec![1, 2,]"),
        ] {
            assert_eq!(words(a), words(b));
        }
    }

    #[test]
    fn all_else_is_kept() {
        for (a, b) in [
            ("assert_eq!(f(1), 2)", "assert_eq!(f(1), 3)"),
            ("\"a b\"", "\"a  b\""),
            ("fn f() {}", "#[cfg(any())] fn f() {}"),
            ("|x| { check(x) }", "|x| { check(x); }"),
            ("if a { b } c", "if a { b c }"),
            ("(a + b) * c", "a + b * c"),
        ] {
            assert_ne!(words(a), words(b));
        }
    }

    #[test]
    fn a_variable_is_no_mention() {
        let found = mentions(&words("fn f(a: T) { let b = g(a.h(), b.c, 0..N); k(b).map(m) }"));
        for name in ["T", "g", ".h", "N", "k", "m"] {
            assert!(found.contains(name), "{name} in {found:?}");
        }
        assert!(["f", "a", "b"].iter().all(|name| !found.contains(*name)), "{found:?}");
    }
}
