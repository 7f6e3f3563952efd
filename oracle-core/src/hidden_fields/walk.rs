//! Goes through a type and all that it holds, in search of one whose trait may leave something out.

use super::crates::Crate;
use super::items::{ItemKind, SourceItem};
use super::lexer::{STRING, Tokens, group, list, path};
use super::names::{Crates, Found, Lookup, search};
use crate::vecs::CollectVec;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trait {
    Debug,
    Serialize,
    PartialEq,
}

impl Trait {
    fn name(self) -> &'static str {
        match self {
            Trait::Debug => "Debug",
            Trait::Serialize => "Serialize",
            Trait::PartialEq => "PartialEq",
        }
    }
}

/// Why a trait may not cover all of a type.
pub(super) enum Gap {
    Dyn,
    NoSource(&'static str),
    NotDerived(&'static str, Trait),
}

impl Gap {
    pub fn describe(self) -> String {
        match self {
            Gap::Dyn => "a `dyn` may be of any type".into(),
            Gap::NoSource(name) => format!("the source of `{name}` was not found"),
            Gap::NotDerived(name, of) => {
                format!("`{name}` does not derive `{}` for every field", of.name())
            }
        }
    }
}

/// What serde can be told that loses part of a value.
const LOSSY: [&str; 7] = [
    "skip",
    "skip_serializing",
    "skip_serializing_if",
    "serialize_with",
    "with",
    "into",
    "untagged",
];

/// `name` is a type's, in full.
pub(super) fn gap(name: Tokens, of: Trait, crates: Crates) -> Option<Gap> {
    GapSearch { of, crates, seen: Vec::new() }.types(name, &[], None).err()
}

pub(super) fn shows_ok(name: Tokens, crates: Crates) -> bool {
    let (path, rest) = path(name);
    let is_shown = |ok: &Tokens| gap(ok, Trait::Debug, crates).is_none();
    path == ["core", "result", "Result"] && list(group(rest).0).first().is_some_and(is_shown)
}

struct GapSearch<'a> {
    of: Trait,
    crates: Crates<'a>,
    seen: Vec<&'static SourceItem>,
}

impl GapSearch<'_> {
    /// Every type that `tokens` name, as a part of `owner`.
    fn types(
        &mut self,
        mut tokens: Tokens,
        krate: Crate,
        owner: Option<&SourceItem>,
    ) -> Result<(), Gap> {
        while let [first, after @ ..] = tokens {
            let (path, rest) = path(tokens);
            tokens = match (*first, path.last()) {
                ("dyn", _) if self.of == Trait::Debug => return Err(Gap::Dyn),
                // A trait, or the length of an array.
                ("as" | "dyn" | ";", _) => super::lexer::path(after).1,
                ("mut" | "const" | "fn" | "for" | "Self" | "_", Some(_)) | (_, None) => after,
                (_, Some(&name)) => {
                    // A marker holds nothing, and a hasher is not compared.
                    let held = match (name, rest) {
                        ("PhantomData", ["<", ..]) => Some(0),
                        ("HashSet", ["<", ..]) => Some(1),
                        ("HashMap", ["<", ..]) => Some(2),
                        _ => None,
                    };
                    self.named(&path, krate, owner)?;
                    for argument in
                        held.iter().flat_map(|&n| list(group(rest).0).into_iter().take(n))
                    {
                        self.types(argument, krate, owner)?;
                    }
                    if held.is_some() { group(rest).1 } else { rest }
                }
            };
        }
        Ok(())
    }

    fn named(
        &mut self,
        path: &[&'static str],
        krate: Crate,
        owner: Option<&SourceItem>,
    ) -> Result<(), Gap> {
        let name = path[path.len() - 1];
        // What these stand for is walked where they are given.
        let parameters = owner.map_or(&[][..], |owner| &owner.parameters);
        let is_parameter = |it: &Tokens| it.iter().find(|word| **word != "const") == Some(&name);
        if name.starts_with('$') || (path.len() == 1 && parameters.iter().any(is_parameter)) {
            return Ok(());
        }
        let scope = owner.map_or(&[][..], |owner| &owner.scope);
        match Lookup::new(self.crates).find(krate, scope, path) {
            Some(found) => found.into_iter().try_for_each(|found| self.item(found)),
            // Not every word in a macro's call is a type, and serde is believed until seen to skip.
            None if self.of != Trait::Debug
                || owner.is_some_and(|it| it.kind == ItemKind::Call) =>
            {
                Ok(())
            }
            None if matches!(name, "true" | "false") => Ok(()),
            None => Err(Gap::NoSource(name)),
        }
    }

    fn item(&mut self, found: Found) -> Result<(), Gap> {
        let Found { krate, file, item } = found;
        if self.seen.iter().any(|seen| std::ptr::eq(*seen, item)) {
            return Ok(());
        }
        self.seen.push(item);
        match item.kind {
            ItemKind::Call => return self.types(item.tokens, krate, Some(item)),
            ItemKind::Alias => {}
            _ if self.is_derived(found) || self.is_spelt_out(found) => {}
            // A library's serde is made to be read back, and its `==` to be used.
            _ if file.is_published && self.of != Trait::Debug => return Ok(()),
            // Users can't change a library's `Debug`, so it is believed unless it is seen to hide.
            _ if file.is_published && !self.is_seen_to_hide(found) => return Ok(()),
            _ => return Err(Gap::NotDerived(item.name, self.of)),
        }
        let defaults = item.parameters.iter().filter_map(|it| it.split(|it| *it == "=").nth(1));
        let mut held = item.fields.iter().map(|field| field.1).chain(defaults);
        held.try_for_each(|declared| self.types(declared, krate, Some(item)))
    }

    fn is_derived(&self, found: Found) -> bool {
        let (tokens, mut derives) = (found.item.tokens, false);
        for at in 0..tokens.len() {
            let inside = || group(&tokens[at + 1..]).0;
            match (self.of, &tokens[at..]) {
                (_, ["derive", "(", ..]) => derives |= inside().contains(&self.of.name()),
                // Other crates' derives of the same name take these.
                (Trait::Debug, ["[" | ",", "debug", "(" | "=", ..]) => return false,
                (Trait::Serialize, ["serde", "(", ..])
                    if LOSSY.iter().any(|word| inside().contains(word)) =>
                {
                    return false;
                }
                _ => {}
            }
        }
        // A derive under `cfg_attr` may be off, with code in its place.
        derives && (!tokens.contains(&"cfg_attr") || self.by_hand(found).is_empty())
    }

    fn is_seen_to_hide(&self, found: Found) -> bool {
        let item = found.item;
        let hides = |code: Tokens| {
            // The first is the receiver.
            let uses = (0..code.len()).filter(|&at| code[at] == "self").skip(1);
            let field = |at: usize| match code[at..] {
                [_, ".", name, next, ..] if next != "(" => Some(name),
                _ => None,
            };
            let shown: Option<Vec<_>> = uses.map(field).collect();
            let mut held =
                item.fields.iter().filter(|it| !path(it.1).0.ends_with(&["PhantomData"]));
            code.contains(&"finish_non_exhaustive")
                || shown.is_some_and(|shown| held.any(|it| !shown.contains(&it.0.as_str())))
        };
        let has_options =
            ["debug", "derivative", "educe"].iter().any(|it| item.tokens.contains(it));
        has_options || self.by_hand(found).into_iter().any(hides)
    }

    /// The code of each `impl` of the trait that may be for this type.
    fn by_hand(&self, Found { krate, item, .. }: Found) -> Vec<Tokens> {
        let mut impls = search(krate, item.name, &|it| {
            it.name == item.name && it.kind == ItemKind::Impl(self.of.name())
        });
        if impls.iter().any(|it| it.item.scope == item.scope) {
            impls.retain(|it| it.item.scope == item.scope);
        }
        impls.iter().map(|it| it.item.tokens).collect_vec()
    }

    /// Whether a struct's own code hands over each field as it is, as a derive would.
    fn is_spelt_out(&self, found: Found) -> bool {
        let (item, impls) = (found.item, self.by_hand(found));
        let hands_over = |code: Tokens, field: &str| {
            (0..code.len()).any(|at| match code[at..] {
                ["field", "(", "&", "self", ".", it, ")", ..]
                | ["field" | "serialize_field", "(", STRING, ",", "&", "self", ".", it, ")", ..]
                | ["{", "self", ".", it, ".", "fmt" | "serialize", "(", ..] => it == field,
                _ => false,
            })
        };
        let is_whole = |code: Tokens| {
            !["if", "match"].iter().any(|word| code.contains(word))
                && item.fields.iter().all(|(name, declared)| {
                    path(declared).0.ends_with(&["PhantomData"]) || hands_over(code, name)
                })
        };
        // With no fields there is nothing to leave out, unless there are variants.
        let is_marker =
            item.fields.is_empty() && (item.kind == ItemKind::Struct || impls.is_empty());
        is_marker
            || (item.kind == ItemKind::Struct
                && !impls.is_empty()
                && impls.iter().all(|it| is_whole(it)))
    }
}
