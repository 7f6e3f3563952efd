//! What a file declares, as one tree in which every kind of item has the same shape.
//!
//! It has what is written. No `cfg` is decided, no macro expanded, and no other file read.

use proc_macro2::Span;
use quote::ToTokens;
use syn::{
    Attribute, Block, Expr, Ident, ImplItem, Item, ItemMod, Macro, PathSegment, Signature,
    TraitItem, UseTree, Visibility,
};

use super::type_name;

/// The name of a glob import, which any name may have come through.
pub const GLOB: &str = "*";

pub struct Declaration<'a> {
    pub kind: ItemKind<'a>,
    /// With any `r#`. An `impl` has that of its type.
    pub name: String,
    pub name_span: Span,
    pub attributes: &'a [Attribute],
    /// `None` for what can have none, such as a macro.
    pub visibility: Option<&'a Visibility>,
    /// All of it, with its attributes. Of an import, only the end: `c as d` in `use a::{b, c as d}`.
    pub code: &'a dyn ToTokens,
    /// The item that it is, or is a part of.
    pub item: &'a Item,
    /// Those of a module or an `impl`, or those that a trait has a default for.
    pub members: Vec<Declaration<'a>>,
}

pub enum ItemKind<'a> {
    Module(&'a ItemMod),
    /// With the trait that it implements.
    Impl(Option<&'a PathSegment>),
    Trait,
    Function(&'a Signature, &'a Block),
    Constant(&'a Expr),
    Static(&'a Expr),
    /// A struct or an enum.
    Type,
    Alias,
    Macro(&'a Macro),
    MacroCall(&'a Macro),
    /// One name of a `use`: the path that leads to it, and what it is called there.
    Import(Vec<String>, String),
    Other,
}

pub fn declarations(items: &[Item]) -> Vec<Declaration<'_>> {
    items.iter().flat_map(Declaration::of_item).collect()
}

impl<'a> Declaration<'a> {
    fn new(item: &'a Item, kind: ItemKind<'a>, attributes: &'a [Attribute]) -> Self {
        let (name, name_span, members) = (String::new(), Span::call_site(), Vec::new());
        Self { kind, name, name_span, attributes, visibility: None, code: item, item, members }
    }

    fn named(self, name: &Ident, visibility: impl Into<Option<&'a Visibility>>) -> Self {
        Self {
            name: name.to_string(),
            name_span: name.span(),
            visibility: visibility.into(),
            ..self
        }
    }

    fn of_item(item: &'a Item) -> Vec<Self> {
        let new = |kind, attributes| Self::new(item, kind, attributes);
        vec![match item {
            Item::Fn(it) => {
                new(ItemKind::Function(&it.sig, &it.block), &it.attrs).named(&it.sig.ident, &it.vis)
            }
            Item::Const(it) => {
                new(ItemKind::Constant(&it.expr), &it.attrs).named(&it.ident, &it.vis)
            }
            Item::Static(it) => {
                new(ItemKind::Static(&it.expr), &it.attrs).named(&it.ident, &it.vis)
            }
            Item::Struct(it) => new(ItemKind::Type, &it.attrs).named(&it.ident, &it.vis),
            Item::Enum(it) => new(ItemKind::Type, &it.attrs).named(&it.ident, &it.vis),
            Item::Type(it) => new(ItemKind::Alias, &it.attrs).named(&it.ident, &it.vis),
            Item::Macro(it) => match &it.ident {
                Some(name) => new(ItemKind::Macro(&it.mac), &it.attrs).named(name, None),
                None => {
                    let name = format!("{}!", it.mac.path.to_token_stream());
                    Self { name, ..new(ItemKind::MacroCall(&it.mac), &it.attrs) }
                }
            },
            Item::Mod(it) => {
                let members = it.content.iter().flat_map(|it| declarations(&it.1)).collect();
                Self { members, ..new(ItemKind::Module(it), &it.attrs).named(&it.ident, &it.vis) }
            }
            Item::Trait(it) => {
                let members = it.items.iter().filter_map(|it| Self::in_trait(item, it)).collect();
                Self { members, ..new(ItemKind::Trait, &it.attrs).named(&it.ident, &it.vis) }
            }
            Item::Impl(it) => {
                let kind = ItemKind::Impl(it.trait_.as_ref().and_then(|it| it.0.segments.last()));
                let members = it.items.iter().filter_map(|it| Self::in_impl(item, it)).collect();
                Self { name: type_name(&it.self_ty), members, ..new(kind, &it.attrs) }
            }
            Item::Use(it) => return Self::imports(item, it, &it.tree, Vec::new()),
            _ => new(ItemKind::Other, &[]),
        }]
    }

    fn in_trait(item: &'a Item, member: &'a TraitItem) -> Option<Self> {
        let (kind, attributes, name) = match member {
            TraitItem::Fn(it) => {
                (ItemKind::Function(&it.sig, it.default.as_ref()?), &it.attrs, &it.sig.ident)
            }
            TraitItem::Const(it) => {
                (ItemKind::Constant(&it.default.as_ref()?.1), &it.attrs, &it.ident)
            }
            _ => return None,
        };
        Some(Self { code: member, ..Self::new(item, kind, attributes).named(name, None) })
    }

    fn in_impl(item: &'a Item, member: &'a ImplItem) -> Option<Self> {
        let (kind, attributes, name, visibility) = match member {
            ImplItem::Fn(it) => {
                (ItemKind::Function(&it.sig, &it.block), &it.attrs, &it.sig.ident, &it.vis)
            }
            ImplItem::Const(it) => (ItemKind::Constant(&it.expr), &it.attrs, &it.ident, &it.vis),
            ImplItem::Type(it) => (ItemKind::Alias, &it.attrs, &it.ident, &it.vis),
            _ => return None,
        };
        Some(Self { code: member, ..Self::new(item, kind, attributes).named(name, visibility) })
    }

    fn imports(
        item: &'a Item,
        all: &'a syn::ItemUse,
        tree: &'a UseTree,
        path: Vec<String>,
    ) -> Vec<Self> {
        let below = |tree, path| Self::imports(item, all, tree, path);
        let (original, name, name_span) = match tree {
            UseTree::Path(it) => {
                return below(&it.tree, [path, vec![it.ident.to_string()]].concat());
            }
            UseTree::Group(it) => {
                return it.items.iter().flat_map(|it| below(it, path.clone())).collect();
            }
            UseTree::Name(it) => (it.ident.to_string(), it.ident.to_string(), it.ident.span()),
            UseTree::Rename(it) => (it.ident.to_string(), it.rename.to_string(), it.rename.span()),
            UseTree::Glob(it) => (GLOB.to_owned(), GLOB.to_owned(), it.star_token.span),
        };
        let import = Self::new(item, ItemKind::Import(path, original), &all.attrs);
        vec![Self { name, name_span, visibility: Some(&all.vis), code: tree, ..import }]
    }

    /// Without any `r#`.
    pub fn plain_name(&self) -> &str {
        self.name.trim_start_matches("r#")
    }

    pub fn is_private(&self) -> bool {
        matches!(self.visibility, Some(Visibility::Inherited))
    }

    pub fn is_in_impl(&self) -> bool {
        matches!(self.item, Item::Impl(_)) && !matches!(self.kind, ItemKind::Impl(_))
    }
}

/// The last part of an attribute's path, which is how ours are known however they are imported.
pub fn attribute_name(meta: &syn::Meta) -> String {
    meta.path().segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}
