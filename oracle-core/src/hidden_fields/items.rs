//! The items of one file that bear on what a type holds and shows.

use super::lexer::{Tokens, group, is_name, list, path, until};
use crate::vecs::CollectVec;

pub(super) type Path = Vec<&'static str>;

pub(super) struct SourceItem {
    pub name: &'static str,
    /// The modules, functions and macros that it is in.
    pub scope: Path,
    pub kind: ItemKind,
    /// All of it, with its attributes. Of a call, only the arguments.
    pub tokens: Tokens,
    /// Its generic parameters.
    pub parameters: Vec<Tokens>,
    /// The name and type of each field. An alias has one, and those of an enum have no names.
    pub fields: Vec<(String, Tokens)>,
}

#[derive(PartialEq)]
pub(super) enum ItemKind {
    Struct,
    Enum,
    /// Or a constant, which may stand among a type's arguments.
    Alias,
    /// A glob is named `*`.
    Use(Path),
    /// Of this trait, by hand.
    Impl(&'static str),
    /// A call of the macro of that name.
    Call,
}

pub(super) fn of(tokens: Tokens, module: &[&'static str]) -> Vec<SourceItem> {
    let mut items = Vec::new();
    // For each open brace, the name of what it opens, or nothing.
    let (mut open, mut opening, mut start) = (module.to_vec(), "", 0);
    for at in 0..tokens.len() {
        let item = |name, kind, rest: Tokens| SourceItem {
            name,
            scope: open.iter().copied().filter(|name| !name.is_empty()).collect_vec(),
            kind,
            tokens: &tokens[start..tokens.len() - rest.len()],
            parameters: Vec::new(),
            fields: Vec::new(),
        };
        match tokens[at..] {
            ["mod" | "fn", name, ..] | ["macro_rules", "!", name, ..] if is_name(name) => {
                // A `;` in a signature ends nothing.
                let has_body = until(&tokens[at..], &["{", ";"]).1.first() == Some(&"{");
                opening = if has_body { name } else { "" };
            }
            [word @ ("struct" | "enum" | "type"), name, ref rest @ ..] if is_name(name) => {
                let (parameters, rest) =
                    if rest.first() == Some(&"<") { group(rest) } else { (&[][..], rest) };
                let is_tuple = matches!(rest, ["(" | ":", ..]) && word == "struct";
                let rest = if is_tuple { rest } else { until(rest, &["{", "=", ";"]).1 };
                let (kind, fields, rest) = match (word, rest) {
                    ("type", ["=", rest @ ..]) => {
                        let (target, rest) = until(rest, &[";"]);
                        (ItemKind::Alias, vec![(String::new(), target)], rest)
                    }
                    ("struct", ["{" | "(", ..]) => (ItemKind::Struct, fields(rest), group(rest).1),
                    // As in `bitflags!`.
                    ("struct", [":", ..]) => {
                        (ItemKind::Struct, vec![(String::new(), &[][..])], rest)
                    }
                    ("struct", _) => (ItemKind::Struct, Vec::new(), rest),
                    ("enum", _) => {
                        let variants = list(group(rest).0).into_iter();
                        let fields = variants.flat_map(|variant| fields(&variant[1..]));
                        (ItemKind::Enum, fields.collect_vec(), group(rest).1)
                    }
                    _ => continue,
                };
                items.push(SourceItem {
                    parameters: list(parameters),
                    fields,
                    ..item(name, kind, rest)
                });
            }
            ["const", name, ":", ref rest @ ..] => items.push(item(name, ItemKind::Alias, rest)),
            ["use", ref rest @ ..] => {
                let mut add = |name, path| items.push(item(name, ItemKind::Use(path), rest));
                imports(until(rest, &[";"]).0, &[], &mut add);
            }
            [of @ ("Debug" | "Serialize" | "PartialEq"), "for", ref rest @ ..] => {
                let (name, rest) = (path(rest).0.pop(), group(until(rest, &["{"]).1).1);
                items.extend(name.map(|name| item(name, ItemKind::Impl(of), rest)));
            }
            [name, "!", "(" | "[" | "{", ..] if is_name(name) => {
                let (tokens, rest) = group(&tokens[at + 2..]);
                items.push(SourceItem { tokens, ..item(name, ItemKind::Call, rest) });
            }
            ["{", ..] => {
                open.push(std::mem::take(&mut opening));
                start = at + 1;
            }
            ["}", ..] => {
                open.truncate(open.len().saturating_sub(1).max(module.len()));
                start = at + 1;
            }
            [";", ..] => start = at + 1,
            _ => {}
        }
    }
    items
}

/// Those in the bracket that `tokens` start with, if they do.
fn fields(tokens: Tokens) -> Vec<(String, Tokens)> {
    let ["{" | "(", ..] = tokens else { return Vec::new() };
    let field = |(position, field): (usize, Tokens)| match field {
        [name, ":", declared @ ..] => ((*name).to_owned(), declared),
        _ => (position.to_string(), field),
    };
    list(group(tokens).0).into_iter().enumerate().map(field).collect_vec()
}

fn imports(tree: Tokens, prefix: &[&'static str], add: &mut dyn FnMut(&'static str, Path)) {
    let (segments, rest) = path(tree);
    let mut whole = [prefix, &segments].concat();
    if whole.len() > 1 && whole.ends_with(&["self"]) {
        whole.pop();
    }
    match (rest, whole.last()) {
        (["{", ..], _) => list(group(rest).0).iter().for_each(|tree| imports(tree, &whole, add)),
        (["as", name] | [name @ "*"], _) => add(name, whole),
        ([], Some(name)) => add(name, whole.clone()),
        _ => {}
    }
}
