//! A crate's modules and items, as the compiler will see them.

pub mod names;

use std::collections::BTreeSet;
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{ImplItem, Item, Visibility};

use super::declarations::GLOB;
use super::tokens::{identifiers, normalized};
use super::{Cfg, Declaration, Folders, ItemKind, ModuleFile, declarations, macros};
use crate::error::{Error, Result};

#[derive(Default)]
pub struct CrateIndex {
    pub modules: Vec<Module>,
    pub items: Vec<Located>,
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
    pub is_public: bool,
    pub meaning: Meaning,
}

pub enum Meaning {
    Defined(Binding),
    Imported(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    Module(usize),
    Item(usize),
}

pub struct Located {
    pub module: usize,
    /// Without the members that are compiled out.
    pub item: Item,
    /// The words in its `derive` attributes.
    pub derives: Vec<String>,
    /// The first of its pieces. An `impl` has one for each function and constant.
    pub piece: usize,
}

/// A stretch of code that can change what a library does.
pub struct Piece {
    pub name: String,
    /// The type that it belongs to, or nothing.
    pub owner: String,
    pub kind: PieceKind,
    pub file: PathBuf,
    pub lines: RangeInclusive<usize>,
    /// Without its attributes, so that comments do not count.
    pub tokens: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum PieceKind {
    /// It reports when it is run.
    Function,
    /// A constant, a static, a `const fn` or a macro. It runs when what mentions it does.
    Mentioned,
    /// A macro call among the items, which may expand to anything.
    Expansion,
}

impl Piece {
    pub fn full_name(&self) -> String {
        if self.owner.is_empty() {
            self.name.clone()
        } else {
            format!("{}::{}", self.owner, self.name)
        }
    }
}

pub fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

struct Indexer<'a> {
    source: CrateIndex,
    cfg: &'a Cfg,
    /// The one being read, after those that declare it.
    files: Vec<PathBuf>,
}

impl CrateIndex {
    pub fn read(root: &Path, cfg: &Cfg) -> Result<Self> {
        let mut reader = Indexer {
            source: Self { modules: vec![Module::default()], ..Self::default() },
            cfg,
            files: Vec::new(),
        };
        reader.file(ModuleFile::owning_its_folder(root.to_owned()), 0)?;
        Ok(reader.source)
    }

    /// A crate with its tests, and the libraries that it may name. What does not parse is left out.
    pub fn linked(root: &Path, libraries: &[(String, &Path)]) -> Self {
        let cfg = &Cfg::admitting_all();
        let mut reader = Indexer { source: Self::default(), cfg, files: Vec::new() };
        let libraries = libraries.iter().map(|(name, root)| (Some(name), *root));
        for (name, root) in [(None, root)].into_iter().chain(libraries) {
            let module = reader.source.modules.len();
            reader.source.modules.push(Module::default());
            reader.source.crates.extend(name.map(|name| (name.clone(), module)));
            reader.files.clear();
            let _ = reader.file(ModuleFile::owning_its_folder(root.to_owned()), module);
        }
        reader.source
    }

    /// Its types and imports, without comments or layout.
    pub fn declarations(&self) -> BTreeSet<String> {
        let items = self.items.iter().map(|located| &located.item);
        let types =
            items.filter(|it| matches!(it, Item::Struct(_) | Item::Enum(_) | Item::Type(_)));
        let names = self.modules.iter().flat_map(|module| &module.names);
        let imports = names.filter_map(|name| match &name.meaning {
            Meaning::Imported(path) => Some(format!("{} as {}", path.join("::"), name.name)),
            Meaning::Defined(_) => None,
        });
        types.map(|item| normalized(item).join(" ")).chain(imports).collect()
    }
}

impl Indexer<'_> {
    fn file(&mut self, file: ModuleFile, module: usize) -> Result<()> {
        // A file that is missing, or declares itself, is for the compiler to report.
        let (Ok(text), false) = (fs::read_to_string(&file.path), self.files.contains(&file.path))
        else {
            return Ok(());
        };
        let syntax = syn::parse_file(&text).map_err(|error| {
            let (path, at) = (file.path.display(), error.span().start());
            Error::Build(format!("{path}:{}:{}: {error}", at.line, at.column + 1))
        })?;
        self.files.push(file.path);
        if self.cfg.admits(&syntax.attrs) {
            self.add(&declarations(&syntax.items), module, &file.folders)?;
        }
        self.files.pop();
        Ok(())
    }

    fn add(&mut self, all: &[Declaration], module: usize, folders: &Folders) -> Result<()> {
        let cfg = self.cfg;
        for it in all.iter().filter(|it| cfg.admits(it.attributes)) {
            match &it.kind {
                ItemKind::Module(declared) => {
                    let inner = self.source.modules.len();
                    self.source.modules.push(Module { parent: Some(module), names: Vec::new() });
                    self.name(it, module, Meaning::Defined(Binding::Module(inner)));
                    match declared.content {
                        Some(_) => self.add(&it.members, inner, &folders.inside(declared, cfg))?,
                        None => self.file(folders.locate(declared, cfg), inner)?,
                    }
                }
                ItemKind::Import(path, last) => {
                    let last = Some(last).filter(|last| *last != "self" && *last != GLOB);
                    let path = path.iter().chain(last).cloned().collect();
                    self.name(it, module, Meaning::Imported(path));
                }
                ItemKind::Macro(_) => self.piece(it, ""),
                ItemKind::MacroCall(call) => match &macros::items(call, cfg)[..] {
                    [] => self.piece(it, ""),
                    items => self.add(&declarations(items), module, folders)?,
                },
                _ => self.item(it, module),
            }
        }
        Ok(())
    }

    fn item(&mut self, it: &Declaration, module: usize) {
        let (cfg, piece, place) = (self.cfg, self.source.pieces.len(), self.source.items.len());
        self.piece(it, "");
        for member in it.members.iter().filter(|member| cfg.admits(member.attributes)) {
            self.piece(member, &it.name);
        }
        if !matches!(it.kind, ItemKind::Impl(_) | ItemKind::Static(_) | ItemKind::Other) {
            self.name(it, module, Meaning::Defined(Binding::Item(place)));
        }
        let mut item = it.item.clone();
        match &mut item {
            Item::Impl(block) => block.items.retain(|member| match member {
                ImplItem::Fn(it) => cfg.admits(&it.attrs),
                ImplItem::Const(it) => cfg.admits(&it.attrs),
                _ => true,
            }),
            Item::Enum(it) => {
                let kept = it.variants.iter().filter(|variant| cfg.admits(&variant.attrs));
                it.variants = kept.cloned().collect();
            }
            _ => {}
        }
        let metas = cfg.expand(it.attributes);
        let derives = metas.iter().filter(|it| it.path().is_ident("derive")).flat_map(identifiers);
        self.source.items.push(Located { module, item, derives: derives.collect(), piece });
    }

    fn name(&mut self, it: &Declaration, module: usize, meaning: Meaning) {
        let name = match &meaning {
            Meaning::Imported(path) if it.name == "self" => path.last().unwrap_or(&it.name).clone(),
            _ => it.name.clone(),
        };
        let is_public = it.visibility.is_some_and(is_public);
        self.source.modules[module].names.push(Name { name, is_public, meaning });
    }

    fn piece(&mut self, it: &Declaration, owner: &str) {
        let (kind, tokens) = match it.kind {
            ItemKind::Function(signature, body) if signature.constness.is_none() => {
                (PieceKind::Function, quote!(#signature #body))
            }
            ItemKind::Function(signature, body) => (PieceKind::Mentioned, quote!(#signature #body)),
            ItemKind::Constant(value) | ItemKind::Static(value) => {
                (PieceKind::Mentioned, quote!(#value))
            }
            ItemKind::Macro(rules) => (PieceKind::Mentioned, rules.to_token_stream()),
            ItemKind::MacroCall(call) => (PieceKind::Expansion, call.to_token_stream()),
            _ => return,
        };
        let (span, file) = (tokens.span(), self.files.last().cloned().unwrap_or_default());
        // rustfmt adds and removes the last comma of a list.
        let tokens = [",)", ",]", ", }"]
            .iter()
            .fold(tokens.to_string(), |text, end| text.replace(&format!(" {end}"), &end[1..]));
        self.source.pieces.push(Piece {
            name: it.plain_name().to_owned(),
            owner: owner.to_owned(),
            kind,
            file,
            lines: span.start().line..=span.end().line,
            tokens,
        });
    }
}
