//! The modules and functions of a crate and of the libraries that it may name, for finding where a
//! function is written.

pub mod names;

use std::fs;
use std::path::{Path, PathBuf};

use quote::quote;
use syn::spanned::Spanned;

use super::declarations::GLOB;
use super::{Cfg, Declaration, Folders, ItemKind, ModuleFile, declarations, macros};

#[derive(Default)]
pub struct CrateIndex {
    pub modules: Vec<Module>,
    pub pieces: Vec<Piece>,
    /// The roots of the other crates that were read with it.
    pub crates: Vec<(String, usize)>,
}

#[derive(Default)]
pub struct Module {
    pub parent: Option<usize>,
    pub names: Vec<Name>,
}

pub struct Name {
    /// `*` for a glob.
    pub name: String,
    pub meaning: Meaning,
}

pub enum Meaning {
    Defined(Binding),
    Imported(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    Module(usize),
    Function(usize),
    /// With the place that the next function has.
    Type(String, usize),
    Other,
}

/// A function or a method.
pub struct Piece {
    pub name: String,
    /// The type that it belongs to, or nothing.
    pub owner: String,
    pub file: PathBuf,
    pub line: usize,
    pub tokens: String,
}

struct Indexer {
    source: CrateIndex,
    cfg: Cfg,
    /// The one being read, after those that declare it.
    files: Vec<PathBuf>,
}

impl CrateIndex {
    /// A crate with its tests, and the libraries that it may name. What does not parse is left out.
    pub fn linked(root: &Path, libraries: &[(String, &Path)]) -> Self {
        let mut reader =
            Indexer { source: Self::default(), cfg: Cfg::admitting_all(), files: Vec::new() };
        let libraries = libraries.iter().map(|(name, root)| (Some(name), *root));
        for (name, root) in [(None, root)].into_iter().chain(libraries) {
            let module = reader.source.modules.len();
            reader.source.modules.push(Module::default());
            reader.source.crates.extend(name.map(|name| (name.clone(), module)));
            reader.file(ModuleFile::owning_its_folder(root.to_owned()), module);
        }
        reader.source
    }
}

impl Indexer {
    fn file(&mut self, file: ModuleFile, module: usize) {
        // A file that is missing, or declares itself, is for the compiler to report.
        let text = fs::read_to_string(&file.path).ok().filter(|_| !self.files.contains(&file.path));
        let Some(Ok(syntax)) = text.as_deref().map(syn::parse_file) else { return };
        self.files.push(file.path);
        self.add(&declarations(&syntax.items), module, &file.folders);
        self.files.pop();
    }

    fn add(&mut self, all: &[Declaration], module: usize, folders: &Folders) {
        for it in all {
            let next = self.source.pieces.len();
            let meaning = match &it.kind {
                ItemKind::Module(declared) => {
                    let inner = self.source.modules.len();
                    self.source.modules.push(Module { parent: Some(module), names: Vec::new() });
                    match declared.content {
                        Some(_) => {
                            self.add(&it.members, inner, &folders.inside(declared, &self.cfg))
                        }
                        None => self.file(folders.locate(declared, &self.cfg), inner),
                    }
                    Meaning::Defined(Binding::Module(inner))
                }
                ItemKind::Import(path, last) => {
                    let last = Some(last).filter(|last| *last != "self" && *last != GLOB);
                    Meaning::Imported(path.iter().chain(last).cloned().collect())
                }
                ItemKind::MacroCall(call) => {
                    self.add(&declarations(&macros::items(call, &self.cfg)), module, folders);
                    continue;
                }
                ItemKind::Function(..) => Meaning::Defined(Binding::Function(next)),
                ItemKind::Type => Meaning::Defined(Binding::Type(it.name.clone(), next)),
                _ => Meaning::Defined(Binding::Other),
            };
            self.piece(it, "");
            if matches!(it.kind, ItemKind::Impl(_) | ItemKind::Trait) {
                it.members.iter().for_each(|member| self.piece(member, &it.name));
            }
            let name = match &meaning {
                _ if matches!(it.kind, ItemKind::Impl(_) | ItemKind::Macro(_)) => continue,
                Meaning::Imported(path) if it.name == "self" => path.last().unwrap_or(&it.name),
                _ => &it.name,
            };
            self.source.modules[module].names.push(Name { name: name.clone(), meaning });
        }
    }

    fn piece(&mut self, it: &Declaration, owner: &str) {
        let ItemKind::Function(signature, body) = it.kind else { return };
        self.source.pieces.push(Piece {
            name: it.plain_name().to_owned(),
            owner: owner.to_owned(),
            file: self.files.last().cloned().unwrap_or_default(),
            line: signature.span().start().line,
            tokens: quote!(#signature #body).to_string(),
        });
    }
}
