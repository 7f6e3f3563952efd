//! Finds what a path names. Where that is not certain, it gives every item that it may be.

use super::crates::{Crate, File};
use super::items::{ItemKind, SourceItem};
use crate::vecs::PushAll;

/// Finds a crate by its name.
pub(super) type Crates<'a> = &'a dyn Fn(&str) -> Crate;

#[derive(Clone, Copy)]
pub(super) struct Found {
    pub krate: Crate,
    pub file: &'static File,
    pub item: &'static SourceItem,
}

/// Ours that stand in for a result. One equals every other, and one is its text.
const OWN: [&[&str]; 2] = [
    &["oracle_core", "compare", "AnyError"],
    &["oracle_core", "stateful", "sequence", "transcript", "Text"],
];

/// What needs no import, between spaces.
const BUILT_IN: &str = " Option Vec String Box bool char str f32 f64 \
    u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize ";

pub(super) struct Lookup<'a> {
    crates: Crates<'a>,
    /// The imports that have been followed, since they may go in a circle.
    followed: Vec<&'static SourceItem>,
    /// The names that a whole crate has been searched for.
    searched: Vec<(*const File, String)>,
}

/// The items of a crate that `is_wanted`, among the files that have `word`.
pub(super) fn search(
    krate: Crate,
    word: &str,
    is_wanted: &dyn Fn(&SourceItem) -> bool,
) -> Vec<Found> {
    let mut found = Vec::new();
    for file in krate {
        let items = file.items_if_it_has(word).iter().filter(|item| is_wanted(item));
        found.push_all(items.map(|item| Found { krate, file, item }));
    }
    found
}

fn is_type(item: &SourceItem) -> bool {
    matches!(item.kind, ItemKind::Struct | ItemKind::Enum | ItemKind::Alias)
}

impl<'a> Lookup<'a> {
    pub fn new(crates: Crates<'a>) -> Self {
        Lookup { crates, followed: Vec::new(), searched: Vec::new() }
    }

    /// What `path` means in `scope`. That is nothing for a standard type, and `None` if unknown.
    pub fn find(&mut self, krate: Crate, scope: &[&str], path: &[&str]) -> Option<Vec<Found>> {
        let (&name, modules) = path.split_last()?;
        match path {
            ["std" | "core" | "alloc", _, ..] => return Some(Vec::new()),
            _ if OWN.contains(&path) => return Some(Vec::new()),
            ["crate" | "$crate", rest @ ..] => return self.find(krate, &[], rest),
            ["self", rest @ ..] => return self.find(krate, scope, rest),
            ["super", rest @ ..] => return self.find(krate, scope.split_last()?.1, rest),
            _ => {}
        }
        let nearest = in_scope(krate, scope, modules, name);
        if !nearest.is_empty() {
            return self.follow(nearest, &[]);
        } else if modules.is_empty() && BUILT_IN.contains(&format!(" {name} ")) {
            return Some(Vec::new());
        } else if let [first, rest @ ..] = path
            && !rest.is_empty()
        {
            let mut imports = in_scope(krate, scope, &[], first);
            imports.retain(|found| !is_type(found.item));
            let other = (self.crates)(first);
            let found = self.follow(imports, rest);
            let found = found.or_else(|| self.find(other.first().and(Some(other))?, &[], rest));
            if found.is_some() {
                return found;
            }
        }
        self.anywhere(krate, name)
    }

    /// For a name that comes through a glob, a macro or a trait.
    fn anywhere(&mut self, krate: Crate, name: &str) -> Option<Vec<Found>> {
        let search_for = (krate.as_ptr(), name.to_owned());
        if self.searched.contains(&search_for) {
            return None;
        }
        self.searched.push(search_for);
        let types = search(krate, name, &|item| item.name == name && is_type(item));
        let is_import =
            |item: &SourceItem, name| item.name == name && matches!(item.kind, ItemKind::Use(_));
        self.follow(types, &[])
            .or_else(|| (name == "Result").then(Vec::new))
            .or_else(|| self.follow(search(krate, name, &|item| is_import(item, name)), &[]))
            .or_else(|| self.follow(made_by_a_macro(krate, name), &[]))
            .or_else(|| self.follow(search(krate, "::*", &|item| is_import(item, "*")), &[name]))
    }

    /// Puts in the place of each import what it leads to, with `rest` added to its path.
    fn follow(&mut self, items: Vec<Found>, rest: &[&str]) -> Option<Vec<Found>> {
        let mut all: Option<Vec<Found>> = None;
        for found in items {
            let Found { krate, item, .. } = found;
            let targets = match &item.kind {
                ItemKind::Use(_) if self.followed.iter().any(|it| std::ptr::eq(*it, item)) => None,
                ItemKind::Use(path) => {
                    self.followed.push(item);
                    self.find(krate, &item.scope, &[&path[..], rest].concat())
                }
                _ => Some(vec![found]),
            };
            targets.into_iter().for_each(|targets| all.get_or_insert_default().extend(targets));
        }
        all
    }
}

/// The types and imports at `modules::name`, from the innermost part of `scope` that has one.
fn in_scope(krate: Crate, scope: &[&str], modules: &[&str], name: &str) -> Vec<Found> {
    let mut found = Vec::new();
    for depth in (0..=scope.len()).rev() {
        let place = [&scope[..depth], modules].concat();
        for file in krate.iter().filter(|file| place.starts_with(&file.module)) {
            let items = file.items_if_it_has(name).iter().filter(|item| item.name == name);
            let items = items.filter(|item| is_type(item) || matches!(item.kind, ItemKind::Use(_)));
            let items = items.filter(|item| item.scope == place);
            found.push_all(items.map(|item| Found { krate, file, item }));
        }
        if !found.is_empty() {
            break;
        }
    }
    found
}

/// Each `struct $name` of a macro that is called with `name`, and the call, which may give it types.
fn made_by_a_macro(krate: Crate, name: &str) -> Vec<Found> {
    let mut found = Vec::new();
    for call in
        search(krate, name, &|item| item.kind == ItemKind::Call && item.tokens.contains(&name))
    {
        let maker = call.item.name;
        let made = search(krate, "macro_rules", &|item| {
            is_type(item) && item.name.starts_with('$') && item.scope.contains(&maker)
        });
        found.extend(made.first().map(|_| call));
        found.extend(made);
    }
    found
}
