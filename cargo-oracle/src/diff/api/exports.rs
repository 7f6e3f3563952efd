//! The paths by which a library's items, and those of its dependencies, can be named.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use oracle_core::__cli::Arrange;

use super::rustdoc::{Crate, Id, Item};

/// Modules may export one another, which gives ever longer paths to the same items.
const DEEPEST: usize = 6;

/// A crate's place in the list, and an id in that crate.
pub type Key = (usize, Id);

pub struct Documented {
    pub name: String,
    pub json: Crate,
    /// What the library exports from it is compared, as the library's own.
    pub is_local: bool,
    /// The harness can name it.
    pub is_direct: bool,
    /// Its own items, by where they are defined and their kind.
    ids: HashMap<(Vec<String>, String), Id>,
}

impl Documented {
    pub fn new(name: String, json: Crate, is_local: bool, is_direct: bool) -> Self {
        let own = json.paths.iter().filter(|(_, it)| it.crate_id == 0);
        let ids = own.map(|(&id, it)| ((it.path.clone(), it.kind.clone()), id)).collect();
        Self { name, json, is_local, is_direct, ids }
    }
}

/// The library first.
#[derive(Default)]
pub struct Crates(pub Vec<Documented>);

impl Crates {
    pub fn item(&self, (at, id): Key) -> Option<&Item> {
        self.0[at].json.index.get(&id)
    }

    /// In the crate that defines it. If that is not among these, the error is its name.
    pub fn resolve(&self, (at, id): Key) -> Result<Key, Option<&str>> {
        let Some(summary) = self.0[at].json.paths.get(&id).filter(|it| it.crate_id != 0) else {
            return Ok((at, id));
        };
        let home = self
            .0
            .iter()
            .position(|it| it.name == summary.path[0])
            .ok_or(Some(&*summary.path[0]))?;
        Ok((
            home,
            *self.0[home].ids.get(&(summary.path.clone(), summary.kind.clone())).ok_or(None)?,
        ))
    }
}

#[derive(Default)]
pub struct Exports {
    /// For each item, the shortest first.
    pub paths: BTreeMap<Key, Vec<String>>,
    /// The library's own, and those by which it exports what is not documented.
    pub own: BTreeSet<String>,
    /// The crates that something is exported from, but that are not documented.
    pub missing: BTreeSet<String>,
}

impl Exports {
    pub fn of(crates: &Crates) -> Self {
        let mut exports = Self::default();
        for (at, documented) in crates.0.iter().enumerate().filter(|(_, it)| it.is_direct) {
            exports.members(crates, &documented.name, &mut vec![(at, documented.json.root)]);
        }
        let own = &exports.own;
        for paths in exports.paths.values_mut() {
            paths.arrange_by_key(|it| {
                (
                    !own.contains(it),
                    it.matches("::").count(),
                    it.contains("::prelude::"),
                    it.clone(),
                )
            });
        }
        exports
    }

    /// `modules` lead to the one whose members get `prefix`.
    fn members(&mut self, crates: &Crates, prefix: &str, modules: &mut Vec<Key>) {
        let key = modules[modules.len() - 1];
        let Some(module) = crates.item(key).and_then(|it| it.inner.module.as_ref()) else { return };
        for item in module.items.iter().filter_map(|&id| Some((id, crates.item((key.0, id))?))) {
            let (name, id) = match (&item.1.inner.r#use, &item.1.name) {
                (Some(import), _) => ((!import.is_glob).then_some(&import.name), import.id),
                (None, Some(name)) => (Some(name), Some(item.0)),
                (None, None) => continue,
            };
            let path = name.map_or(prefix.to_owned(), |name| format!("{prefix}::{}", raw(name)));
            let is_own = modules[0].0 == 0;
            self.own.extend((is_own && name.is_some_and(|it| it != "_")).then(|| path.clone()));
            let target = match id.map(|id| crates.resolve((key.0, id))) {
                Some(Ok(target)) if name.is_none_or(|it| it != "_") => target,
                Some(Err(missing)) => {
                    self.missing.extend(missing.map(str::to_owned));
                    continue;
                }
                _ => continue,
            };
            if name.is_some() {
                self.paths.entry(target).or_default().push(path.clone());
            }
            let is_another_crates = is_own && !crates.0[target.0].is_local;
            if !modules.contains(&target) && modules.len() < DEEPEST && !is_another_crates {
                modules.push(target);
                self.members(crates, &path, modules);
                modules.pop();
            }
        }
    }
}

/// A name as it must be written in the newest edition.
pub fn raw(name: &str) -> String {
    let is_keyword = name == "gen" || syn::parse_str::<syn::Ident>(name).is_err();
    if is_keyword && name.starts_with(char::is_alphabetic) {
        format!("r#{name}")
    } else {
        name.to_owned()
    }
}
