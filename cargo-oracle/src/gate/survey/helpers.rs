//! The test code that a suite's items lean on. Stable Rust resolves no names for a tool, so a
//! mention counts for every helper of that name.

use std::collections::{BTreeMap, BTreeSet};

use quote::ToTokens;
use syn::{Attribute, ImplItem, Item, Visibility};

use super::items::Marked;
use super::tokens::{mentions, normalized};
use crate::digest::seal;
use crate::rewrite::type_name;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// A constant or a macro, which is as good as written out where it is used.
    Spliced,
    Called,
    /// A private function beside a suite in a library. It may be under test itself.
    Neighbour,
}

#[derive(Clone)]
struct Helper {
    digest: String,
    role: Role,
    mentions: BTreeSet<String>,
}

#[derive(Clone, Default)]
pub struct Helpers(BTreeMap<String, Vec<Helper>>);

/// The digests of all that some words lead to.
#[derive(Default)]
pub struct Leaned {
    pub spliced: BTreeSet<String>,
    pub called: BTreeSet<String>,
    pub neighbours: BTreeSet<String>,
    pub names: BTreeSet<String>,
}

impl Helpers {
    /// What is under `#[cfg(test)]` is test code in any case.
    pub fn add(&mut self, items: &[Item], is_test_code: bool) {
        for item in items.iter().filter(|item| Marked::of(item.to_token_stream()).is_none()) {
            let is_test_code = is_test_code || attributes(item).iter().any(is_cfg_test);
            match item {
                Item::Mod(module) => {
                    module.content.iter().for_each(|content| self.add(&content.1, is_test_code));
                }
                _ if !is_test_code => self.add_neighbours(item),
                Item::Fn(it) => self.insert(&[it.sig.ident.to_string()], item, Role::Called),
                Item::Struct(it) => self.insert(&[it.ident.to_string()], item, Role::Called),
                Item::Enum(it) => self.insert(&[it.ident.to_string()], item, Role::Called),
                Item::Trait(it) => self.insert(&[it.ident.to_string()], item, Role::Called),
                Item::Type(it) => self.insert(&[it.ident.to_string()], item, Role::Spliced),
                Item::Const(it) => self.insert(&[it.ident.to_string()], item, Role::Spliced),
                Item::Static(it) => self.insert(&[it.ident.to_string()], item, Role::Spliced),
                Item::Macro(it) => {
                    let names: Vec<_> = it.ident.iter().map(ToString::to_string).collect();
                    self.insert(&names, item, Role::Spliced);
                }
                Item::Impl(block) => self.add_implementation(block),
                _ => {}
            }
        }
    }

    fn add_neighbours(&mut self, item: &Item) {
        match item {
            Item::Fn(it) if matches!(it.vis, Visibility::Inherited) => {
                self.insert(&[it.sig.ident.to_string()], item, Role::Neighbour);
            }
            Item::Impl(block) if block.trait_.is_none() => {
                for item in &block.items {
                    let ImplItem::Fn(method) = item else { continue };
                    if matches!(method.vis, Visibility::Inherited) {
                        let name = &method.sig.ident;
                        self.insert(&[name.to_string(), format!(".{name}")], item, Role::Neighbour);
                    }
                }
            }
            _ => {}
        }
    }

    fn add_implementation(&mut self, block: &syn::ItemImpl) {
        // A trait's methods are called with no mention: by operators, and by the suite itself.
        let implemented = block.trait_.as_ref().and_then(|(path, _)| path.segments.last());
        let owners = implemented.map(|last| [last.ident.to_string(), type_name(&block.self_ty)]);
        for item in &block.items {
            let (name, role) = match item {
                ImplItem::Fn(method) => (&method.sig.ident, Role::Called),
                ImplItem::Const(constant) => (&constant.ident, Role::Spliced),
                _ => continue,
            };
            let mut names = vec![name.to_string(), format!(".{name}")];
            names.extend(owners.iter().flatten().cloned());
            self.insert(&names, item, role);
        }
    }

    fn insert(&mut self, names: &[String], item: &dyn ToTokens, role: Role) {
        let words = normalized(item.to_token_stream());
        let helper = Helper { digest: seal(&words), role, mentions: mentions(&words) };
        names.iter().for_each(|name| self.0.entry(name.clone()).or_default().push(helper.clone()));
    }

    /// A constant that only a function uses counts as part of that function.
    pub fn behind(&self, words: &[String]) -> Leaned {
        let mut leaned = Leaned::default();
        let mut pending: Vec<_> = mentions(words).into_iter().map(|name| (name, true)).collect();
        let mut seen = BTreeSet::new();
        while let Some((name, is_direct)) = pending.pop() {
            if !seen.insert((name.clone(), is_direct)) {
                continue;
            }
            for helper in self.0.get(&name).into_iter().flatten() {
                let is_spliced = is_direct && helper.role == Role::Spliced;
                let digests = match helper.role {
                    Role::Neighbour => &mut leaned.neighbours,
                    _ if is_spliced => &mut leaned.spliced,
                    _ => &mut leaned.called,
                };
                digests.insert(helper.digest.clone());
                pending.extend(helper.mentions.iter().map(|name| (name.clone(), is_spliced)));
            }
            leaned.names.insert(name);
        }
        leaned
    }
}

fn attributes(item: &Item) -> &[Attribute] {
    match item {
        Item::Mod(it) => &it.attrs,
        Item::Fn(it) => &it.attrs,
        Item::Const(it) => &it.attrs,
        Item::Impl(it) => &it.attrs,
        _ => &[],
    }
}

fn is_cfg_test(attribute: &Attribute) -> bool {
    normalized(attribute.meta.to_token_stream()).concat() == "cfg(test)"
}
