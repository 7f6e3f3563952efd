//! Types, imports, constants, `const fn`s and macros. No trace shows them at work, so they are followed by name.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::{read_source, short};
use crate::source::declarations::GLOB;
use crate::source::tokens::{mentions, normalized};
use crate::source::{Declaration, ItemKind, declarations};

pub struct Definition {
    name: String,
    pub path: PathBuf,
    pub line: usize,
    pub digest: String,
    pub role: DefinitionKind,
    /// The module or type that it is in. A crate's root has none.
    owner: String,
    mentions: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum DefinitionKind {
    /// An ordinary function, which is here so that its name is not taken for another's.
    Traced,
    /// A free `const fn`, or a macro.
    Code,
    /// It says what a name means in its own file.
    Import,
    /// A type, a constant or a `const` method. Whose method is called can only be guessed.
    Other,
}

#[derive(Default)]
pub struct Definitions(BTreeMap<String, Vec<Definition>>);

impl Definition {
    pub fn name(&self) -> String {
        if self.role == DefinitionKind::Import {
            return format!("use {}::{}", self.owner, self.name);
        }
        let is_file = self.owner.is_empty()
            || self
                .path
                .iter()
                .any(|part| Path::new(part).file_stem() == Some(self.owner.as_ref()));
        if is_file { self.name.clone() } else { format!("{}::{}", self.owner, self.name) }
    }
}

impl Definitions {
    pub fn of<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let mut definitions = Self::default();
        for path in files {
            let Ok(Ok(file)) = read_source(path).map(|it| syn::parse_file(&it)) else { continue };
            let name =
                |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let owner = match &*name(path) {
                "lib" | "main" => String::new(),
                "mod" => name(&path.with_file_name("")),
                other => other.to_owned(),
            };
            definitions.add(&declarations(&file.items), path, &owner);
        }
        definitions
    }

    fn add(&mut self, all: &[Declaration], path: &Path, owner: &str) {
        for it in all {
            let role = match it.kind {
                ItemKind::Module(_) | ItemKind::Impl(_) => {
                    self.add(&it.members, path, &it.name);
                    continue;
                }
                ItemKind::Function(signature, _) if signature.constness.is_none() => {
                    DefinitionKind::Traced
                }
                ItemKind::Function(..) | ItemKind::Macro(_) if !it.is_in_impl() => {
                    DefinitionKind::Code
                }
                ItemKind::Import(..) if it.name != GLOB => DefinitionKind::Import,
                ItemKind::Import(..)
                | ItemKind::Trait
                | ItemKind::MacroCall(_)
                | ItemKind::Other => continue,
                _ => DefinitionKind::Other,
            };
            let mut words = Vec::new();
            if let ItemKind::Import(path, _) = &it.kind {
                words.extend(path.iter().flat_map(|part| [part, ":", ":"]).map(str::to_owned));
            }
            if role != DefinitionKind::Traced {
                words.extend(normalized(it.code));
            }
            self.0.entry(it.name.clone()).or_default().push(Definition {
                digest: short(words.iter().filter(|word| **word != it.name)),
                mentions: mentions(&words),
                path: path.to_owned(),
                owner: owner.to_owned(),
                name: it.name.clone(),
                line: it.name_span.start().line,
                role,
            });
        }
    }

    /// All that `names` lead to, when they are written in the file `from`.
    pub fn behind<'a>(&'a self, names: &BTreeSet<String>, from: &Path) -> Vec<&'a Definition> {
        let (mut found, mut pending) = (Vec::<&Definition>::new(), self.named(names, from));
        while let Some(next) = pending.pop() {
            if !found.iter().any(|known| std::ptr::eq(*known, next)) {
                pending.extend(self.named(&next.mentions, &next.path));
                found.push(next);
            }
        }
        found
    }

    fn named(&self, names: &BTreeSet<String>, from: &Path) -> Vec<&Definition> {
        let mut found = Vec::new();
        for (name, all) in
            names.iter().filter_map(|it| self.0.get_key_value(it.trim_start_matches('.')))
        {
            let likelihood = |it: &Definition| {
                (
                    names.contains(&format!("{}::{name}", it.owner)),
                    it.path == from,
                    it.owner.is_empty(),
                )
            };
            let (imports, all): (Vec<_>, Vec<_>) =
                all.iter().partition(|it| it.role == DefinitionKind::Import);
            found.extend(imports.into_iter().filter(|it| it.path == from));
            let best = all.iter().map(|it| likelihood(it)).max();
            let is_meant = |it: &&Definition| {
                Some(likelihood(it)) == best
                    && (it.role == DefinitionKind::Other || names.contains(name))
            };
            found.extend(
                all.into_iter().filter(is_meant).filter(|it| it.role != DefinitionKind::Traced),
            );
        }
        found
    }
}
