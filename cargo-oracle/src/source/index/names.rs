//! What a path means, and by which paths other crates can name each item.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use syn::Item;

use super::{Binding, CrateIndex, Meaning, Piece};
use crate::source::declarations::GLOB;

/// Each public item's paths, shortest first.
pub type Exports = BTreeMap<usize, Vec<String>>;

/// The one path that each public item goes by.
pub type Keys = BTreeMap<usize, String>;

/// A module can export itself, which would give its items endless paths.
const MAX_PATHS: usize = 3;

/// The lookups under way, since imports can go round in a circle.
type Asked<'a> = Vec<(usize, &'a str)>;

impl CrateIndex {
    /// Several, since a module and a function may share a name.
    pub fn resolve(&self, module: usize, path: &[String]) -> Vec<Binding> {
        self.follow(module, path, &mut Vec::new())
    }

    /// The function or method that `path` means in the module at `scope`.
    pub fn function(&self, scope: &[String], path: &[String]) -> Option<&Piece> {
        let module = self.resolve(0, scope).iter().find_map(Binding::as_module).unwrap_or(0);
        let items = |path| {
            self.resolve(module, path).into_iter().filter_map(|target| match target {
                Binding::Item(item) => Some(&self.items[item]),
                Binding::Module(_) => None,
            })
        };
        if let Some(function) = items(path).find(|it| matches!(it.item, Item::Fn(_))) {
            return self.pieces.get(function.piece);
        }
        let (name, owner) = path.split_last()?;
        let (owner, home) = items(owner).find_map(|it| match &it.item {
            Item::Struct(own) => Some((&own.ident, it.piece)),
            Item::Enum(own) => Some((&own.ident, it.piece)),
            _ => None,
        })?;
        // Of types that share a name, the methods nearest to the definition are taken to be its own.
        let methods =
            self.pieces.iter().enumerate().filter(|(_, it)| it.name == *name && *owner == it.owner);
        methods
            .min_by_key(|(place, _)| (*place < home, place.abs_diff(home)))
            .map(|(_, piece)| piece)
    }

    fn root_of(&self, module: usize) -> usize {
        self.modules[module].parent.map_or(module, |parent| self.root_of(parent))
    }

    fn follow<'a>(
        &'a self,
        module: usize,
        path: &'a [String],
        asked: &mut Asked<'a>,
    ) -> Vec<Binding> {
        let mut from = |start: usize, path: &'a [String]| {
            let mut found = vec![Binding::Module(start)];
            for segment in path {
                let modules: Vec<_> = found.iter().filter_map(Binding::as_module).collect();
                found = modules
                    .into_iter()
                    .flat_map(|module| self.look_up(module, segment, asked))
                    .collect();
            }
            found
        };
        let found = from(module, path);
        match self.crates.iter().find(|(name, _)| path.first() == Some(name)) {
            _ if !found.is_empty() => found,
            Some((_, root)) => from(*root, &path[1..]),
            // In the 2015 edition, an import starts at the root.
            None if path.len() > 1 => from(self.root_of(module), path),
            None => found,
        }
    }

    fn look_up<'a>(
        &'a self,
        module: usize,
        wanted: &'a str,
        asked: &mut Asked<'a>,
    ) -> Vec<Binding> {
        match wanted {
            "crate" => return vec![Binding::Module(self.root_of(module))],
            "self" => return vec![Binding::Module(module)],
            "super" => {
                return self.modules[module].parent.map(Binding::Module).into_iter().collect();
            }
            _ => {}
        }
        let names = &self.modules[module].names;
        let named = || names.iter().filter(|name| name.name == wanted);
        let mut found: Vec<_> = named()
            .filter_map(|name| {
                if let Meaning::Defined(target) = name.meaning { Some(target) } else { None }
            })
            .collect();
        if asked.contains(&(module, wanted)) {
            return found;
        }
        asked.push((module, wanted));
        let is_named = named().next().is_some();
        for name in names.iter().filter(|name| name.name == if is_named { wanted } else { GLOB }) {
            let Meaning::Imported(path) = &name.meaning else { continue };
            let targets = self.follow(module, path, asked);
            if is_named {
                found.extend(targets);
            } else {
                targets
                    .iter()
                    .filter_map(Binding::as_module)
                    .for_each(|inner| found.extend(self.look_up(inner, wanted, asked)));
            }
        }
        // A search through globs is not made twice, or a web of them would take for ever.
        if is_named || !found.is_empty() {
            asked.retain(|&known| known != (module, wanted));
        }
        found
    }

    pub fn exports(&self) -> Exports {
        let mut exports = Exports::new();
        let (mut pending, mut seen) = (VecDeque::from([(0, String::new())]), BTreeSet::new());
        let mut visits = vec![0; self.modules.len()];
        while let Some((module, prefix)) = pending.pop_front() {
            if visits[module] == MAX_PATHS || !seen.insert((module, prefix.clone())) {
                continue;
            }
            visits[module] += 1;
            for name in
                self.modules[module].names.iter().filter(|name| name.is_public && name.name != "_")
            {
                let targets = match &name.meaning {
                    Meaning::Defined(target) => vec![*target],
                    Meaning::Imported(path) => self.resolve(module, path),
                };
                for target in targets {
                    match target {
                        Binding::Module(inner) if name.name == GLOB => {
                            pending.push_front((inner, prefix.clone()))
                        }
                        Binding::Module(inner) => {
                            pending.push_back((inner, format!("{prefix}{}::", name.name)))
                        }
                        Binding::Item(_) if name.name == GLOB => {}
                        Binding::Item(item) => {
                            exports.entry(item).or_default().push(format!("{prefix}{}", name.name))
                        }
                    }
                }
            }
        }
        exports.values_mut().for_each(|paths| paths.sort_by_key(|path| (path.len(), path.clone())));
        exports
    }
}

impl Binding {
    fn as_module(&self) -> Option<usize> {
        if let Self::Module(module) = self { Some(*module) } else { None }
    }
}

/// For each of `ours`, the first of its paths that `theirs` has too, or else its first.
pub fn keys(ours: &Exports, theirs: &Exports) -> Keys {
    let shared: BTreeSet<_> = theirs.values().flatten().collect();
    let key = |paths: &Vec<String>| {
        paths.iter().find(|path| shared.contains(path)).unwrap_or(&paths[0]).clone()
    };
    ours.iter().map(|(item, paths)| (*item, key(paths))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Cfg;

    #[test]
    fn items_are_found_through_renames_and_globs_and_no_other_way() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let code = "
            mod parse { pub fn parse() {} pub fn hidden() {} pub use super::*; }
            pub use parse::parse as read;
            mod inner { pub fn globbed() {} pub(crate) fn private() {} pub use crate::*; }
            pub use inner::*;
            pub mod open { pub fn deep() {} #[cfg(test)] pub fn tested() {} }";
        std::fs::write(&file, code).unwrap();
        let exports = CrateIndex::read(file.path(), &Cfg::new(["unix"], false)).unwrap().exports();
        assert_eq!(
            keys(&exports, &exports).into_values().collect::<Vec<_>>(),
            ["read", "globbed", "open::deep"]
        );
    }
}
