//! An error, with a stand-in for what would have been written, so that one mistake gives one error.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::Error;

use super::suffixed;
use crate::model::Form;

pub fn fallback(form: Form, item: TokenStream, error: &Error) -> TokenStream {
    let error = error.to_compile_error();
    let mut trees = item.clone().into_iter();
    let keyword = trees
        .find(|tree| matches!(tree, TokenTree::Ident(ident) if ident == "fn" || ident == "mod"));
    let stand_in = |name| quote!(#[allow(dead_code, unreachable_pub, missing_docs)] pub fn #name() -> oracle_core::Suite { ::core::unreachable!() });
    match (keyword.map(|keyword| keyword.to_string()).as_deref(), trees.next()) {
        (Some("mod"), Some(TokenTree::Ident(name))) => {
            let suite = stand_in(quote!(suite));
            quote!(#error #[allow(unused_imports)] pub(crate) mod #name { use super::*; #suite })
        }
        (Some("fn"), Some(TokenTree::Ident(name))) if form != Form::Module => {
            let name = suffixed(&name, "suite");
            let suite = stand_in(quote!(#name));
            quote!(#error #suite)
        }
        _ => error,
    }
}

/// An attribute that only `#[suite]` gives a meaning to.
pub fn stray(attribute: &str, item: TokenStream) -> TokenStream {
    let message = format!(
        "`#[{attribute}]` only works in a suite; put `#[suite]` on the module that holds this function"
    );
    let error = Error::new(Span::call_site(), message).to_compile_error();
    let Ok(mut function) = syn::parse2::<syn::ItemFn>(item) else { return error };
    for input in &mut function.sig.inputs {
        if let syn::FnArg::Typed(typed) = input {
            typed.attrs.clear();
        }
    }
    quote!(#error #[allow(dead_code)] #function)
}
