//! What a path means.

use super::{Binding, CrateIndex, Meaning, Piece};
use crate::source::declarations::GLOB;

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
        for target in self.resolve(module, path) {
            if let Binding::Function(piece) = target {
                return self.pieces.get(piece);
            }
        }
        let (name, owner) = path.split_last()?;
        let (owner, home) = self.resolve(module, owner).into_iter().find_map(|it| match it {
            Binding::Type(owner, home) => Some((owner, home)),
            _ => None,
        })?;
        // Of types that share a name, the methods nearest to the definition are taken to be its own.
        let methods =
            self.pieces.iter().enumerate().filter(|(_, it)| it.name == *name && owner == it.owner);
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
                if let Meaning::Defined(target) = &name.meaning {
                    Some(target.clone())
                } else {
                    None
                }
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
}

impl Binding {
    fn as_module(&self) -> Option<usize> {
        if let Self::Module(module) = self { Some(*module) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
        let index = CrateIndex::linked(file.path(), &[]);
        let found = |path: &str| {
            let path: Vec<_> = path.split("::").map(str::to_owned).collect();
            index.function(&[], &path).map(|it| &*it.name)
        };
        assert_eq!(
            ["read", "globbed", "open::deep"].map(found),
            ["parse", "globbed", "deep"].map(Some)
        );
        assert_eq!(["hidden", "deep"].map(found), [None; 2]);
    }
}
