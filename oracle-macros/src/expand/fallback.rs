//! An error, with a stand-in for what would have been written, so that one mistake gives one error.

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::{Error, Item};

use super::{is_for_test, suffixed};
use crate::model::Form;
use crate::parse::{crate_path, is_ours, our_name};
use crate::tokens::{fill_signature, snake_case};

pub fn fallback(
    form: Form,
    arguments: TokenStream,
    item: TokenStream,
    error: &Error,
) -> TokenStream {
    let (error, krate) =
        (error.to_compile_error(), crate_path(arguments).unwrap_or(quote!(oracle_core)));
    let stand_in = |name| quote!(#[allow(dead_code, unreachable_pub, missing_docs)] pub fn #name() -> #krate::Suite { ::core::unreachable!() });
    let mut trees = item.clone().into_iter();
    let is_function = trees.any(|tree| matches!(tree, TokenTree::Ident(ident) if ident == "fn"));
    let rest = match (syn::parse2(item.clone()), trees.next()) {
        (Ok(Item::Mod(module)), _) => {
            let (visibility, name, suite) = (&module.vis, &module.ident, stand_in(quote!(suite)));
            let items = module.content.iter().flat_map(|(_, items)| items);
            let kept = items.filter_map(|item| match item {
                Item::Trait(declared) => Some(plain_trait(declared.clone())),
                _ => (!is_ours(item)).then(|| quote!(#item)),
            });
            quote!(#[allow(unused)] #visibility mod #name { #(#kept)* #suite })
        }
        (_, Some(TokenTree::Ident(name))) if is_function && form != Form::Module => {
            let name = suffixed(&name, "suite");
            stand_in(quote!(#name))
        }
        _ if is_function => plain_function(item),
        (Ok(Item::Trait(declared)), _) => {
            let name = suffixed(&snake_case(&declared.ident), "suite");
            let (suite, declared) = (stand_in(quote!(#name)), plain_trait(declared));
            quote!(#declared #suite)
        }
        _ => item,
    };
    quote!(#error #rest)
}

/// A trait without our attributes, which rustc would not know.
fn plain_trait(mut declared: syn::ItemTrait) -> TokenStream {
    declared.attrs.retain(|attribute| our_name(attribute).is_none() && !is_for_test(attribute));
    for item in &mut declared.items {
        if let syn::TraitItem::Fn(method) = item {
            clear_attributes(&mut method.sig);
            fill_signature(&mut method.sig, &quote!(impl ::core::marker::Sized));
        }
    }
    quote!(#[allow(dead_code, async_fn_in_trait, refining_impl_trait)] #declared)
}

fn clear_attributes(signature: &mut syn::Signature) {
    for input in &mut signature.inputs {
        if let syn::FnArg::Typed(typed) = input {
            typed.attrs.clear();
        }
    }
}

/// A function without its input attributes, or nothing if it has no body.
fn plain_function(item: TokenStream) -> TokenStream {
    let Ok(mut function) = syn::parse2::<syn::ItemFn>(item) else { return quote!() };
    clear_attributes(&mut function.sig);
    quote!(#[allow(dead_code)] #function)
}

/// An attribute that only `#[suite]` gives a meaning to.
pub fn stray(attribute: &str, item: TokenStream) -> TokenStream {
    let message = format!(
        "`#[{attribute}]` only works in a suite; put `#[suite]` on the module that holds this function"
    );
    let error = Error::new(Span::call_site(), message).to_compile_error();
    let function = plain_function(item);
    quote!(#error #function)
}
