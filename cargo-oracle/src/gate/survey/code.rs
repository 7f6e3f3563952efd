//! A digest of each item of the code under test. A mutant's id can't tell whether its code has changed,
//! since another release makes other mutants.

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;
use std::path::Path;

use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned;

use super::helpers::is_cfg_test;
use super::{read_source, short};
use crate::error::Result;
use crate::gate::baseline::Baseline;
use crate::gate::lock::Lock;
use crate::gate::renames::Renames;
use crate::rewrite::catalog::{Catalog, Mutant};
use crate::source::cfg::is_of_platform;
use crate::source::tokens::normalized;
use crate::source::{Declaration, ItemKind, Predicate, declarations};

/// By file.
pub struct Code(BTreeMap<String, Vec<Item>>);

struct Item {
    /// Lines and columns.
    extent: RangeInclusive<(usize, usize)>,
    words: Vec<String>,
    /// It was approved as code for this system, on another that did not compile it.
    is_locked_elsewhere: bool,
}

impl Code {
    pub fn read(baseline: &Baseline, catalog: &Catalog) -> Result<Self> {
        let (workspace, filter) = (&baseline.workspace, baseline.scope().filter()?);
        let own = catalog.files.iter().filter(|path| path.starts_with(&workspace.root));
        let mut files: BTreeMap<_, &Path> = own.map(|it| (workspace.shown(it), &**it)).collect();
        files.retain(|file, path| {
            baseline.config.gate.files.is_empty() || filter.admits(file, path)
        });
        files.extend(catalog.all_mutants().map(|it| (it.file.clone(), &*it.path)));
        let mut code = BTreeMap::new();
        for (file, path) in files {
            let text = read_source(path)?;
            let Ok(syntax) = syn::parse_file(&text) else { continue };
            let elsewhere = for_other_systems(baseline.lock.as_ref(), &file);
            let has = |tokens| elsewhere.contains(&*short(normalized(tokens)));
            let is_whole = !elsewhere.is_empty() && text.parse::<TokenStream>().is_ok_and(has);
            let is_locked = |it: &Declaration| match it.kind {
                ItemKind::Function(signature, body) if !is_whole && !elsewhere.is_empty() => {
                    has(quote!(#signature #body))
                }
                _ => is_whole,
            };
            add(&declarations(&syntax.items), "", &is_locked, code.entry(file).or_default());
        }
        Ok(Self(code))
    }

    pub fn digests(&self) -> BTreeMap<String, String> {
        let mut plain = Renames::default();
        let mut of =
            |items: &[Item]| Vec::from_iter(items.iter().map(|it| plain.digest(&it.words)));
        let files = self.0.iter().filter(|(_, items)| !items.is_empty());
        files.map(|(file, items)| (file.clone(), of(items).join(" "))).collect()
    }

    /// The ids of the mutants whose code is as it was approved.
    pub fn unchanged<'a>(&self, old: &Lock, new: &Lock, catalog: &'a Catalog) -> HashSet<&'a str> {
        let Some(code) = &old.code else {
            // Nothing tells, so only the kinds of mutant that such a lock knew can be new.
            return catalog.all_mutants().filter(|it| it.is_recent).map(|it| &*it.id).collect();
        };
        let locked: HashSet<_> = code.values().flat_map(|it| it.split_whitespace()).collect();
        let names = old.ordinary.as_ref().zip(new.ordinary.as_ref());
        let renames = names
            .map(|(old, new)| Renames::between(&old.names, &new.names, locked.iter().copied()));
        let mut renames = renames.unwrap_or_default();
        // The shortest have the fewest new names, and so show a rename soonest.
        let mut items: Vec<_> = self.0.values().flatten().collect();
        items.sort_by_key(|item| item.words.len());
        items.retain(|item| {
            item.is_locked_elsewhere || locked.contains(&*renames.digest(&item.words))
        });
        let same: HashSet<_> = items.into_iter().map(std::ptr::from_ref).collect();
        let is_same = |it: &&Mutant| self.around(it).is_some_and(|it| same.contains(&(it as _)));
        catalog.all_mutants().filter(is_same).map(|it| &*it.id).collect()
    }

    fn around(&self, mutant: &Mutant) -> Option<&Item> {
        self.0
            .get(&mutant.file)?
            .iter()
            .find(|it| it.extent.contains(&(mutant.line, mutant.column)))
    }
}

/// If the lock has no items of a file, the digests of all the code that its system left out.
fn for_other_systems<'a>(lock: Option<&'a Lock>, file: &str) -> HashSet<&'a str> {
    let lock = lock.filter(|lock| lock.code.as_ref().is_some_and(|code| !code.contains_key(file)));
    let names_a_platform = |key: &str| {
        let condition = syn::parse_str::<Predicate>(key.split_once(' ').unwrap_or_default().1);
        condition.is_ok_and(|it| it.options().into_iter().any(is_of_platform))
    };
    let uncompiled = lock.into_iter().flat_map(|lock| &lock.build).flat_map(|it| &it.uncompiled);
    uncompiled.filter(|it| names_a_platform(it.0)).flat_map(|it| it.1.split_whitespace()).collect()
}

fn add(
    all: &[Declaration],
    owner: &str,
    is_locked: &dyn Fn(&Declaration) -> bool,
    items: &mut Vec<Item>,
) {
    let is_test = |it: &syn::Attribute| is_cfg_test(it) || it.path().is_ident("test");
    for it in all.iter().filter(|it| !it.attributes.iter().any(is_test)) {
        match it.kind {
            ItemKind::Module(_) => add(&it.members, "", is_locked, items),
            ItemKind::Impl(_) | ItemKind::Trait => add(&it.members, &it.name, is_locked, items),
            ItemKind::Import(..) | ItemKind::Alias | ItemKind::Other => {}
            _ => {
                let (start, end) = (it.code.span().start(), it.code.span().end());
                // Who may call it has no bearing on its mutants.
                let visibility = it.visibility.map(normalized).unwrap_or_default();
                let mut words = normalized(it.code);
                if let Some(at) = words.iter().position(|it| Some(it) == visibility.first()) {
                    words.drain(at..at + visibility.len());
                }
                words.push(owner.to_owned());
                items.push(Item {
                    extent: (start.line, start.column + 1)..=(end.line, end.column),
                    words,
                    is_locked_elsewhere: is_locked(it),
                });
            }
        }
    }
}
