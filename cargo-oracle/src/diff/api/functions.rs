//! From items to the public types, and to the functions that another crate can call.

use std::collections::{BTreeMap, BTreeSet};

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{
    Attribute, Fields, FnArg, ImplItem, Item, ItemImpl, Pat, ReceiverKind, ReturnType, Safety,
    Signature,
};

use super::ty::Context;
use super::{Api, Form, Function, Own, Ty, Variant};
use crate::source::index::names::Keys;
use crate::source::index::{CrateIndex, Located, is_public};
use crate::source::tokens::words;

/// Their methods are for the standard library to call.
const NOT_CALLED: [&str; 7] =
    ["Drop", "Hash", "Serialize", "Deserialize", "Arbitrary", "Error", "Future"];

pub(super) fn read(source: &CrateIndex, keys: &Keys) -> Api {
    let mut api = Api::default();
    let context = |located: &Located| Context {
        source,
        keys,
        module: located.module,
        bindings: BTreeMap::new(),
        depth: 0,
    };
    for (&place, key) in keys {
        let located = &source.items[place];
        let path = format!("$::{key}");
        match &located.item {
            Item::Fn(it) => {
                _ = api
                    .functions
                    .insert(key.clone(), function(context(located), &it.sig, path, located.piece))
            }
            Item::Const(it) => {
                _ = api
                    .functions
                    .insert(key.clone(), constant(context(located).ty(&it.ty), path, located.piece))
            }
            _ => {
                api.types.extend(own(context(located), located, key).map(|own| (key.clone(), own)))
            }
        }
    }
    for located in &source.items {
        if let Item::Impl(block) = &located.item {
            implementation(
                context(located).with_generics(&block.generics),
                block,
                located.piece,
                &mut api,
            );
        }
    }
    api
}

fn own(context: Context, located: &Located, key: &str) -> Option<Own> {
    let is_exhaustive = |attributes: &[Attribute]| {
        attributes.iter().all(|it| !it.path().is_ident("non_exhaustive"))
    };
    let (name, generics, shapes, is_open): (_, _, Vec<(String, &Fields)>, _) = match &located.item {
        Item::Struct(it) => (
            &it.ident,
            &it.generics,
            vec![(String::new(), &it.fields)],
            is_exhaustive(&it.attrs) && it.fields.iter().all(|field| is_public(&field.vis)),
        ),
        Item::Enum(it) => {
            let variants = it.variants.iter().filter(|variant| is_exhaustive(&variant.attrs));
            (
                &it.ident,
                &it.generics,
                variants.map(|variant| (variant.ident.to_string(), &variant.fields)).collect(),
                true,
            )
        }
        _ => return None,
    };
    let mut context = context.with_generics(generics);
    context.bindings.insert("Self".into(), Ty::Own(key.to_owned()));
    let variant = |(name, fields): (String, &Fields)| {
        let public = fields
            .iter()
            .enumerate()
            .filter(|(_, field)| !name.is_empty() || is_public(&field.vis));
        let fields = public.map(|(place, field)| {
            (
                field.ident.as_ref().map_or(place.to_string(), ToString::to_string),
                context.ty(&field.ty),
            )
        });
        Variant { fields: fields.collect(), name }
    };
    let arguments = generics
        .type_params()
        .map(|parameter| context.bindings[&parameter.ident.to_string()].as_argument());
    let arguments = arguments.collect::<Vec<_>>().join(", ");
    Some(Own {
        path: format!("$::{key}::<{arguments}>"),
        name: name.to_string(),
        traits: located.derives.iter().cloned().collect(),
        variants: shapes.into_iter().map(variant).collect(),
        is_open,
        item: None,
        definition: definition(context.source, &name.to_string()),
    })
}

fn definition(source: &CrateIndex, name: &str) -> String {
    let (mut text, mut pending, mut seen) = (String::new(), vec![name.to_owned()], BTreeSet::new());
    while let Some(name) = pending.pop() {
        for located in source.items.iter().filter(|_| !seen.contains(&name)) {
            let fields: Vec<_> = match &located.item {
                Item::Struct(it) if it.ident == name => it.fields.iter().collect(),
                Item::Enum(it) if it.ident == name => {
                    it.variants.iter().flat_map(|variant| &variant.fields).collect()
                }
                _ => continue,
            };
            for field in fields {
                let ty = field.ty.to_token_stream().to_string();
                pending.extend(words(&ty).map(str::to_owned));
                text += &format!("{name} {}: {ty};", field.ident.to_token_stream());
            }
        }
        seen.insert(name);
    }
    text
}

fn implementation(mut context: Context, block: &ItemImpl, first_piece: usize, api: &mut Api) {
    let this = context.ty(&block.self_ty);
    context.bindings.insert("Self".into(), this.clone());
    for member in &block.items {
        if let ImplItem::Type(it) = member {
            context.bindings.insert(format!("Self::{}", it.ident), context.ty(&it.ty));
        }
    }
    let declared = block.trait_.as_ref().map(|(path, _)| path);
    let last = declared.and_then(|path| path.segments.last());
    let trait_name = last.map(|last| last.ident.to_string()).unwrap_or_default();
    let own_trait =
        declared.and_then(|path| context.item(path)).map(|item| context.keys.get(&item));
    let (owner, shown, path) = match (&this, own_trait) {
        (Ty::Own(key), _) if api.types.contains_key(key) => {
            let own = api.types.get_mut(key).expect("it is there");
            own.traits.insert(trait_name.clone());
            own.item = own.item.take().or(context
                .bindings
                .get("Self::Item")
                .filter(|_| trait_name == "Iterator")
                .cloned());
            (Some(key.clone()), key.clone(), own.path.clone())
        }
        // An extension trait, or an operator on a reference. The arguments say which type it is.
        (Ty::Plain(_) | Ty::Unsized(_) | Ty::Slice(_) | Ty::Standard(..), Some(_))
        | (Ty::Reference { .. }, _)
            if !matches!(this.parts()[..], [Ty::Other(_)]) =>
        {
            (None, squeezed(&block.self_ty), "_".to_owned())
        }
        _ => return,
    };
    let (shown, path) = match (last, own_trait) {
        (None, _) => (shown, format!("<{path}>")),
        (_, Some(None)) => return,
        (Some(_), _) if NOT_CALLED.contains(&&*trait_name) => return,
        (Some(last), own) => {
            let count = if let syn::PathArguments::AngleBracketed(list) = &last.arguments {
                list.args.len()
            } else {
                0
            };
            let named = own.flatten().map_or(trait_name.clone(), |key| format!("$::{key}"));
            let inferred = vec!["_"; count].join(", ");
            (format!("<{shown} as {}>", squeezed(last)), format!("<{path} as {named}<{inferred}>>"))
        }
    };
    let members =
        block.items.iter().filter(|member| matches!(member, ImplItem::Fn(_) | ImplItem::Const(_)));
    for (piece, member) in (first_piece..).zip(members) {
        let (name, visibility, mut function) = match member {
            ImplItem::Fn(it) => (
                &it.sig.ident,
                &it.vis,
                function(context.clone(), &it.sig, format!("{path}::{}", it.sig.ident), piece),
            ),
            ImplItem::Const(it) => (
                &it.ident,
                &it.vis,
                constant(context.ty(&it.ty), format!("{path}::{}", it.ident), piece),
            ),
            _ => continue,
        };
        if let Some(kind) = format_kind(&trait_name).filter(|_| own_trait.is_none()) {
            function.parameters.truncate(1);
            (function.form, function.output) = (Form::Format(kind), Ty::plain("String"));
        }
        if last.is_some() || is_public(visibility) {
            api.functions.insert(
                format!("{shown}::{}", name.unraw()),
                Function { owner: owner.clone(), ..function },
            );
        }
    }
}

/// Without spaces or lifetimes, which may differ between versions and mean the same.
fn squeezed(tokens: &impl ToTokens) -> String {
    let text = tokens.to_token_stream().to_string();
    let words = text
        .split(' ')
        .filter(|word| !word.starts_with('\''))
        .map(|word| if word == "mut" { "mut " } else { word });
    words.collect::<String>().replace("<,", "<").replace("<>", "")
}

fn format_kind(name: &str) -> Option<&'static str> {
    let kinds = [
        ("Display", ""),
        ("Debug", "?"),
        ("LowerHex", "x"),
        ("UpperHex", "X"),
        ("Binary", "b"),
        ("Octal", "o"),
    ];
    kinds.iter().find(|kind| kind.0 == name).map(|kind| kind.1)
}

fn constant(output: Ty, path: String, piece: usize) -> Function {
    Function {
        path,
        form: Form::Constant,
        owner: None,
        has_receiver: false,
        parameters: Vec::new(),
        output,
        obstacle: None,
        piece,
    }
}

fn function(context: Context, signature: &Signature, path: String, piece: usize) -> Function {
    let context = context.with_generics(&signature.generics);
    let this = || context.bindings.get("Self").cloned().unwrap_or(Ty::Other("Self".into()));
    let parameters = signature.inputs.iter().map(|input| match input {
        FnArg::Receiver(receiver) => match &receiver.kind {
            ReceiverKind::Reference(_, _, mutability) => {
                ("self".to_owned(), this().reference(mutability.is_some()))
            }
            ReceiverKind::Typed(_, ty) => ("self".to_owned(), context.ty(ty)),
            _ => ("self".to_owned(), this()),
        },
        FnArg::Typed(typed) => {
            let name = if let Pat::Ident(it) = &*typed.pat {
                it.ident.unraw().to_string()
            } else {
                "_".to_owned()
            };
            (name, context.ty(&typed.ty))
        }
    });
    let output = match &signature.output {
        ReturnType::Default => Ty::Tuple(Vec::new()),
        ReturnType::Type(_, ty) => context.ty(ty),
    };
    let obstacle = match signature {
        Signature { safety: Safety::Unsafe(_), .. } => Some("it is unsafe"),
        Signature { asyncness: Some(_), .. } => Some("it is async"),
        _ => None,
    };
    Function {
        form: Form::Call,
        has_receiver: signature.receiver().is_some(),
        parameters: parameters.collect(),
        obstacle,
        ..constant(output, path, piece)
    }
}
