//! What oracle-core exports and does not hide, read from its source: rustdoc has no stable format
//! for it. What this can't see, such as `Send`, the frozen program holds.

use quote::ToTokens;
use syn::{Attribute, FnArg, ImplItem, Item, Signature, Type, UseTree, Visibility};

use crate::{Promises, texts};

pub fn promises() -> Promises {
    let root = texts("oracle-core/src/lib.rs", &["rs"]).concat();
    let mut promises = items(&root, &texts("oracle-core/src", &["rs"]));
    let manifest: toml::Table = texts("oracle-core/Cargo.toml", &["toml"])[0].parse().unwrap();
    let features = manifest["features"].as_table().unwrap().keys();
    let manual = texts("docs/reference.md", &["md"]).concat();
    let documented = features.filter(|name| manual.contains(&format!("feature `{name}`")));
    promises.extend(documented.map(|name| format!("feature {name}")));
    promises
}

/// What `root` exports, and the definitions of those names in `files`.
pub fn items(root: &str, files: &[String]) -> Promises {
    let mut exported = Vec::new();
    add_exports("", &syn::parse_file(root).unwrap().items, &mut exported);
    let mut promises: Promises = exported.iter().map(|name| format!("use {name}")).collect();
    // It is a crate, whose name a private function shares.
    exported.retain(|name| name != "arbitrary");
    for (name, facts) in parsed(files).iter().filter_map(describe) {
        if exported.contains(&name) || name.ends_with('!') {
            promises.extend(facts.iter().map(|fact| format!("{name}: {fact}")));
        }
    }
    promises
}

pub fn parsed(files: &[String]) -> Vec<Item> {
    files.iter().flat_map(|file| syn::parse_file(file).unwrap().items).collect()
}

fn add_exports(prefix: &str, items: &[Item], names: &mut Vec<String>) {
    for item in items {
        match item {
            Item::Use(it) if is_shown(&it.vis, &it.attrs) => {
                names.extend(leaves(&it.tree, "").iter().map(|name| format!("{prefix}{name}")));
            }
            Item::Mod(it) if is_shown(&it.vis, &it.attrs) => {
                let (_, items) = it.content.as_ref().expect("public modules are written inline");
                add_exports(&format!("{prefix}{}::", it.ident), items, names);
            }
            _ => names.extend(describe(item).map(|(name, _)| format!("{prefix}{name}"))),
        }
    }
}

fn leaves(tree: &UseTree, parent: &str) -> Vec<String> {
    match tree {
        UseTree::Path(path) => leaves(&path.tree, &path.ident.to_string()),
        UseTree::Group(group) => group.items.iter().flat_map(|it| leaves(it, parent)).collect(),
        UseTree::Name(name) if name.ident == "self" => vec![parent.to_owned()],
        UseTree::Name(name) => vec![name.ident.to_string()],
        _ => panic!("`{}` can't be followed; export each item by its own name", text(tree)),
    }
}

/// The name that an item defines or adds to, and what it says of it.
fn describe(item: &Item) -> Option<(String, Vec<String>)> {
    let (name, mut facts, attributes) = match item {
        Item::Struct(it) if is_shown(&it.vis, &it.attrs) => {
            let fields = it.fields.iter().filter(|field| is_shown(&field.vis, &field.attrs));
            let fields = fields.map(|field| format!("{}: {}", text(&field.ident), text(&field.ty)));
            let head = format!("struct{}", text(&it.generics));
            (&it.ident, fields.chain([head]).collect(), &it.attrs)
        }
        Item::Enum(it) if is_shown(&it.vis, &it.attrs) => {
            let variants = it.variants.iter().map(|it| text(&it.ident) + &text(&it.fields));
            let variants: Vec<_> = variants.map(|it| format!("variant {it}")).collect();
            // Unless it is marked, a new variant is a break too.
            let is_open = has(&it.attrs, "non_exhaustive");
            let head =
                if is_open { "open enum".into() } else { format!("{} variants", variants.len()) };
            (&it.ident, [variants, vec![head]].concat(), &it.attrs)
        }
        Item::Trait(it) if is_shown(&it.vis, &it.attrs) => {
            let head = format!("trait{}: {}", text(&it.generics), text(&it.supertraits));
            (&it.ident, it.items.iter().map(text).chain([head]).collect(), &it.attrs)
        }
        Item::Fn(it) if is_shown(&it.vis, &it.attrs) => {
            (&it.sig.ident, vec![signature(&it.sig)], &it.attrs)
        }
        Item::Const(it) if is_shown(&it.vis, &it.attrs) => {
            (&it.ident, vec![text(&it.ty)], &it.attrs)
        }
        Item::Type(it) if is_shown(&it.vis, &it.attrs) => {
            (&it.ident, vec![text(&it.ty)], &it.attrs)
        }
        Item::Macro(it) if has(&it.attrs, "macro_export") => {
            let pattern = it.mac.tokens.clone().into_iter().next()?;
            return Some((format!("{}!", it.ident.as_ref()?), vec![text(&pattern)]));
        }
        Item::Impl(it) => return implementation(it),
        _ => return None,
    };
    for list in attributes.iter().filter(|it| it.path().is_ident("derive")) {
        let traits = text(&list.meta.require_list().unwrap().tokens);
        // That trait is ours, and is not exported.
        facts.extend(
            traits.split(", ").filter(|name| *name != "Json").map(|name| format!("impl {name}")),
        );
    }
    Some((name.to_string(), facts))
}

fn implementation(block: &syn::ItemImpl) -> Option<(String, Vec<String>)> {
    let last = |path: &syn::Path| path.segments.last().map(|segment| segment.ident.to_string());
    let head = format!("impl{} {}", text(&block.generics), text(&block.generics.where_clause));
    let head = head.trim_end();
    let own = if let Type::Path(ty) = &*block.self_ty { last(&ty.path) } else { None };
    if let Some((path, _)) = &block.trait_ {
        // The only trait of ours that is exported is implemented for others' types.
        return Some(match own.filter(|_| last(path).as_deref() != Some("CheckResult")) {
            Some(name) => (name, vec![format!("{head} {}", text(path.segments.last()?))]),
            None => (last(path)?, vec![format!("{head} for {}", text(&block.self_ty))]),
        });
    }
    let member = |item: &ImplItem| match item {
        ImplItem::Fn(it) if is_shown(&it.vis, &it.attrs) => Some(signature(&it.sig)),
        ImplItem::Const(it) if is_shown(&it.vis, &it.attrs) => {
            Some(format!("const {}: {}", it.ident, text(&it.ty)))
        }
        _ => None,
    };
    Some((own?, block.items.iter().filter_map(member).map(|it| format!("{head}: {it}")).collect()))
}

/// Without the names of the arguments, which callers do not see.
fn signature(it: &Signature) -> String {
    let argument = |argument: &FnArg| match argument {
        FnArg::Typed(typed) => text(&typed.ty),
        receiver => text(receiver).trim_start_matches("mut ").to_owned(),
    };
    let arguments = it.inputs.iter().map(argument).collect::<Vec<_>>().join(", ");
    let call = format!("fn {}{}({arguments})", it.ident, text(&it.generics));
    let (output, bounds) = (text(&it.output), text(&it.generics.where_clause));
    let mut parts = vec![text(&it.constness), text(&it.asyncness), call, output, bounds];
    parts.retain(|part| !part.is_empty());
    parts.join(" ")
}

fn is_shown(visibility: &Visibility, attributes: &[Attribute]) -> bool {
    matches!(visibility, Visibility::Public(_)) && !has(attributes, "doc(hidden)")
}

fn has(attributes: &[Attribute], wanted: &str) -> bool {
    attributes.iter().any(|attribute| text(&attribute.meta) == wanted)
}

/// Spaced much as rustfmt would.
pub fn text(tokens: &impl ToTokens) -> String {
    let mut text = tokens.to_token_stream().to_string();
    for spaced in [" :: ", " :", " ,", " <", "< ", " >", "& ", "$ "] {
        text = text.replace(spaced, spaced.trim());
    }
    text.replace("Fn (", "Fn(").replace("doc (", "doc(").trim_end_matches(',').to_owned()
}
