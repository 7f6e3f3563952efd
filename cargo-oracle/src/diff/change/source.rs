//! A crate's source as a list of definitions, whatever `cfg` each is under.

use std::collections::BTreeSet;
use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, ImplItem, Item, ItemMod, TraitItem, Visibility};

use super::tokens::{Condition, Token, both, conditions, flatten, is_never_met};
use crate::error::{Error, Result};
use crate::source::modules::path_attribute;
use crate::source::predicate::unfolded;
use crate::source::tokens::normalized;
use crate::source::{
    BYTE_ORDER_MARK, Declaration, Folders, ItemKind, ModuleFile, Predicate, declarations, squeezed,
    type_name,
};
use crate::system::digest::digest;
use crate::system::paths::normalize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Function,
    /// Or a static.
    Constant,
    Macro,
    /// A macro call among the items, which may expand to anything.
    Expansion,
    Type,
    Alias,
    /// Its tokens are the path.
    Import,
    /// That of a trait or an `impl`, or a declaration with no body.
    Header,
}

#[derive(Clone)]
pub struct Definition {
    pub kind: Kind,
    pub package: String,
    pub module: String,
    /// The type or trait that it belongs to, or nothing.
    pub owner: String,
    /// The trait that it implements, with its arguments, or nothing.
    pub of_trait: String,
    pub name: String,
    pub file: PathBuf,
    pub lines: RangeInclusive<usize>,
    pub tokens: Vec<Token>,
    /// A digest that rustfmt does not change, while it still has all its tokens.
    layout_free: Option<u64>,
}

impl Definition {
    pub fn full_name(&self) -> String {
        match (&*self.owner, &*self.of_trait) {
            ("", _) => self.name.clone(),
            (owner, "") => format!("{owner}::{}", self.name),
            (owner, of_trait) => format!("<{owner} as {of_trait}>::{}", self.name),
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.tokens.iter().map(|token| &*token.text)
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.texts().any(|text| text == name)
    }

    /// Each once.
    pub fn conditions(&self) -> Vec<Option<&Predicate>> {
        let mut conditions = Vec::new();
        for condition in self.tokens.iter().map(|token| token.condition.as_deref()) {
            conditions.extend((!conditions.contains(&condition)).then_some(condition));
        }
        conditions
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.texts().eq(other.texts())
            || self.layout_free.is_some_and(|it| Some(it) == other.layout_free)
    }
}

#[derive(Clone, Default)]
pub struct Source {
    pub definitions: Vec<Definition>,
    /// Those that were read, and those of the modules that only tests have.
    pub files: BTreeSet<PathBuf>,
    /// All that is `pub`, each by where it is.
    pub surface: BTreeSet<String>,
}

/// Where an item is.
#[derive(Clone, Default)]
struct Scope {
    package: String,
    file: PathBuf,
    /// The bytes at its start that the parser does not count.
    unparsed: usize,
    module: String,
    owner: String,
    of_trait: String,
    condition: Condition,
    /// The files that lead here.
    depth: usize,
}

impl Scope {
    fn under(&self, attributes: &[Attribute]) -> Self {
        let more: Vec<_> = attributes.iter().flat_map(|it| conditions(&it.meta)).collect();
        Self { condition: both(&self.condition, &more), ..self.clone() }
    }
}

/// A module may declare itself, which is for the compiler to report.
const DEEPEST: usize = 32;

impl Source {
    pub fn read(package: &str, root: &Path) -> Result<Self> {
        let mut source = Self::default();
        source.file(
            ModuleFile::owning_its_folder(root.to_owned()),
            &Scope { package: package.into(), ..Scope::default() },
        )?;
        Ok(source)
    }

    /// What is compiled where those options of `cfg` are set.
    pub fn compiled(&self, is_set: &dyn Fn(&str) -> bool) -> Self {
        let mut source = self.clone();
        for definition in &mut source.definitions {
            let count = definition.tokens.len();
            definition
                .tokens
                .retain(|token| token.condition.as_ref().is_none_or(|it| it.holds(is_set)));
            definition.layout_free.take_if(|_| definition.tokens.len() < count);
        }
        source.definitions.retain(|definition| !definition.tokens.is_empty());
        source
    }

    fn file(&mut self, module: ModuleFile, scope: &Scope) -> Result<()> {
        let (Ok(text), true) = (fs::read_to_string(&module.path), scope.depth < DEEPEST) else {
            return Ok(());
        };
        let file = normalize(&module.path);
        self.files.insert(file.clone());
        let syntax = match syn::parse_file(&text) {
            Ok(syntax) => syntax,
            Err(_) if is_never_met(&scope.condition) => return Ok(()),
            Err(error) => {
                let (path, at) = (file.display(), error.span().start());
                return Err(Error::Build(format!("{path}:{}:{}: {error}", at.line, at.column + 1)));
            }
        };
        let mark = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let unparsed = mark + syntax.shebang.as_ref().map_or(0, String::len);
        let scope = Scope { file, unparsed, depth: scope.depth + 1, ..scope.under(&syntax.attrs) };
        self.note_surface(&declarations(&syntax.items), &scope.module);
        syntax.items.iter().try_for_each(|item| self.item(item, &module.folders, &scope))
    }

    fn note_surface(&mut self, all: &[Declaration], prefix: &str) {
        for it in all {
            let path = format!("{prefix}::{}", it.name);
            let is_hidden = it.attributes.iter().any(|it| squeezed(&it.meta) == "doc(hidden)");
            self.note_surface(&it.members, &path);
            self.surface.extend(
                (matches!(it.visibility, Some(Visibility::Public(_))) && !is_hidden)
                    .then_some(path),
            );
        }
    }

    fn item(&mut self, item: &Item, folders: &Folders, scope: &Scope) -> Result<()> {
        match item {
            Item::Mod(module) => return self.module(module, folders, scope),
            Item::Fn(it) => self.add(
                Kind::Function,
                &it.sig.ident,
                &it.attrs,
                quote_function(&it.sig, &it.block),
                scope,
            ),
            Item::Const(it) => self.add(
                Kind::Constant,
                &it.ident,
                &it.attrs,
                quote_value(&it.ty, &it.eq_token, &it.expr),
                scope,
            ),
            Item::Static(it) => {
                let (mutability, value) =
                    (&it.mutability, quote_value(&it.ty, &it.eq_token, &it.expr));
                self.add(Kind::Constant, &it.ident, &it.attrs, quote!(#mutability #value), scope);
            }
            Item::Struct(it) => self.add(Kind::Type, &it.ident, &[], item, scope),
            Item::Enum(it) => self.add(Kind::Type, &it.ident, &[], item, scope),
            Item::Union(it) => self.add(Kind::Type, &it.ident, &[], item, scope),
            Item::Type(it) => self.add(Kind::Alias, &it.ident, &it.attrs, &it.ty, scope),
            Item::Use(it) => {
                for import in declarations(std::slice::from_ref(item)) {
                    let ItemKind::Import(path, last) = &import.kind else { continue };
                    let path = Vec::from_iter(path.iter().chain([last]).filter(|it| *it != "self"));
                    let name = if import.name == "self" { path.last().copied() } else { None };
                    let count = self.definitions.len();
                    self.add(
                        Kind::Import,
                        name.unwrap_or(&import.name),
                        &it.attrs,
                        import.code,
                        scope,
                    );
                    for added in &mut self.definitions[count..] {
                        let is_std = |it: &str| matches!(it, "core" | "alloc");
                        let text =
                            |it: &&String| if is_std(it) { "std".into() } else { (*it).clone() };
                        let first = added.tokens[0].clone();
                        added.tokens = path
                            .iter()
                            .map(|it| Token { text: text(it), ..first.clone() })
                            .collect();
                        added.layout_free = None;
                    }
                }
            }
            Item::Macro(it) => match &it.ident {
                Some(name) => self.add(Kind::Macro, name, &it.attrs, &it.mac.tokens, scope),
                None => {
                    self.add(
                        Kind::Expansion,
                        format!("{}!", squeezed(&it.mac.path)),
                        &it.attrs,
                        &it.mac,
                        scope,
                    );
                    // Such as those in `cfg_if!`.
                    let scope = scope.under(&it.attrs);
                    for three in flatten(&it.mac.tokens, &scope.condition).windows(3) {
                        if let ["mod", name, ";"] = [0, 1, 2].map(|at| &*three[at].text) {
                            let (module, condition) =
                                (format!("{}::{name}", scope.module), three[0].condition.clone());
                            self.file(
                                folders.file_of(name, None),
                                &Scope { module, condition, ..scope.clone() },
                            )?;
                        }
                    }
                }
            },
            Item::Trait(it) => {
                let (name, generics, bounds) = (&it.ident, &it.generics, &it.supertraits);
                self.add(Kind::Header, name, &it.attrs, quote!(#name #generics #bounds), scope);
                let scope = &Scope { owner: name.to_string(), ..scope.under(&it.attrs) };
                it.items.iter().for_each(|member| self.trait_member(member, scope));
            }
            Item::Impl(it) => {
                let of_trait = it.trait_.as_ref().and_then(|it| it.0.segments.last());
                let of_trait =
                    of_trait.map(|it| squeezed(it).replace("<'_>", "")).unwrap_or_default();
                let (generics, self_type) = (&it.generics, &it.self_ty);
                let scope = &Scope { owner: type_name(self_type), of_trait, ..scope.clone() };
                let bounds = &generics.where_clause;
                self.add(
                    Kind::Header,
                    "impl",
                    &it.attrs,
                    quote!(#generics #self_type #bounds),
                    scope,
                );
                let scope = &scope.under(&it.attrs);
                it.items.iter().for_each(|member| self.impl_member(member, scope));
            }
            Item::ExternCrate(_) => {}
            _ => self.add(Kind::Expansion, "extern", &[], item, scope),
        }
        Ok(())
    }

    fn trait_member(&mut self, member: &TraitItem, scope: &Scope) {
        match member {
            TraitItem::Fn(it) => match &it.default {
                Some(body) => self.add(
                    Kind::Function,
                    &it.sig.ident,
                    &it.attrs,
                    quote_function(&it.sig, body),
                    scope,
                ),
                None => self.add(Kind::Header, &it.sig.ident, &it.attrs, &it.sig, scope),
            },
            TraitItem::Const(it) => match &it.default {
                Some((equals, value)) => self.add(
                    Kind::Constant,
                    &it.ident,
                    &it.attrs,
                    quote_value(&it.ty, equals, value),
                    scope,
                ),
                None => self.add(Kind::Header, &it.ident, &it.attrs, &it.ty, scope),
            },
            TraitItem::Type(it) => self.add(Kind::Header, &it.ident, &[], member, scope),
            _ => self.add(Kind::Expansion, "macro!", &[], member, scope),
        }
    }

    fn impl_member(&mut self, member: &ImplItem, scope: &Scope) {
        match member {
            ImplItem::Fn(it) => self.add(
                Kind::Function,
                &it.sig.ident,
                &it.attrs,
                quote_function(&it.sig, &it.block),
                scope,
            ),
            ImplItem::Const(it) => self.add(
                Kind::Constant,
                &it.ident,
                &it.attrs,
                quote_value(&it.ty, &it.eq_token, &it.expr),
                scope,
            ),
            ImplItem::Type(it) => self.add(Kind::Header, &it.ident, &it.attrs, &it.ty, scope),
            _ => self.add(Kind::Expansion, "macro!", &[], member, scope),
        }
    }

    fn module(&mut self, module: &ItemMod, folders: &Folders, scope: &Scope) -> Result<()> {
        let name = module.ident.unraw().to_string();
        let scope =
            Scope { module: format!("{}::{name}", scope.module), ..scope.under(&module.attrs) };
        let metas = module.attrs.iter().flat_map(|it| unfolded(&it.meta));
        let paths: Vec<_> =
            metas.filter_map(|(given, meta)| Some((given, path_attribute(&meta)?))).collect();
        if let Some((_, items)) = &module.content {
            let folders = folders.of_body(&name, paths.first().map(|it| &*it.1));
            return items.iter().try_for_each(|item| self.item(item, &folders, &scope));
        }
        for (given, path) in &paths {
            let scope = Scope { condition: both(&scope.condition, given), ..scope.clone() };
            self.file(folders.file_of(&name, Some(path)), &scope)?;
        }
        match paths.iter().any(|(given, _)| given.is_empty()) {
            true => Ok(()),
            false => self.file(folders.file_of(&name, None), &scope),
        }
    }

    fn add(
        &mut self,
        kind: Kind,
        name: impl ToString,
        attributes: &[Attribute],
        code: impl ToTokens,
        scope: &Scope,
    ) {
        let outer = attributes.iter().filter(|it| matches!(it.style, syn::AttrStyle::Outer));
        let (condition, outer) = (scope.under(attributes).condition, quote!(#(#outer)*));
        if is_never_met(&condition) {
            return;
        }
        let mut tokens = flatten(&outer, &scope.condition);
        tokens.extend(flatten(&code, &condition));
        tokens.iter_mut().for_each(|token| token.offset += scope.unparsed);
        let (Some(last), Scope { package, file, module, owner, of_trait, .. }) =
            (tokens.last(), scope.clone())
        else {
            return;
        };
        let code = quote!(#outer #code);
        let tuples = tokens.windows(2).filter(|it| it[0].text == "," && it[1].closes()).count();
        self.definitions.push(Definition {
            kind,
            package,
            module,
            owner,
            of_trait,
            name: name.to_string().trim_start_matches("r#").to_owned(),
            file,
            lines: code.span().start().line..=last.place.0,
            layout_free: Some(digest(normalized(&code).into_iter().chain([tuples.to_string()]))),
            tokens,
        });
    }
}

fn quote_function(signature: &syn::Signature, body: &syn::Block) -> impl ToTokens {
    // Making a function `const` changes none of its results.
    let signature = syn::Signature { constness: None, ..signature.clone() };
    quote!(#signature #body)
}

fn quote_value(ty: &syn::Type, equals: &syn::Token![=], value: &syn::Expr) -> impl ToTokens {
    quote!(#ty #equals #value)
}
