//! From the model to code: a function that returns the suite, and a test that runs it.

/// `quote!`, but the user's expressions can neither see nor shadow the variables that it names.
macro_rules! quote {
    ($($tokens:tt)*) => { ::quote::quote_spanned!(::proc_macro2::Span::mixed_site()=> $($tokens)*) };
}

mod c;
mod calls;
mod fallback;
mod foreign;
mod futures;
mod inputs;
mod items;
mod outline;
mod output;
mod parameters;
mod requirements;
mod results;
mod state;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident};
use syn::ext::IdentExt;
use syn::{AttrStyle, Attribute, Visibility};

pub use fallback::{fallback, stray};

use crate::model::{Form, Suite};

/// A suite, with what its expansion needs beside it.
struct Expansion<'a> {
    suite: &'a Suite,
    /// The tokens of the attribute and its item, which the gate locks.
    source: &'a str,
    /// `oracle_core`.
    krate: &'a TokenStream,
}

/// A variable of ours whose name is computed.
fn local(name: &str) -> Ident {
    Ident::new(&format!("__{name}"), Span::mixed_site())
}

/// `name_suite`, `name_oracle`.
fn suffixed(name: &Ident, suffix: &str) -> Ident {
    // Marked as ours, or rustc repeats an unknown type's error to suggest a type parameter here.
    let span = Span::call_site().located_at(name.span());
    format_ident!("{}_{suffix}", name.unraw().to_string().to_lowercase(), span = span)
}

fn is_for_test(attribute: &Attribute) -> bool {
    let is_one = |name: &str| name == "ignore" || name == "should_panic";
    let words = crate::tokens::leaves(&attribute.meta).into_iter().map(|leaf| leaf.to_string());
    // Also as `cfg_attr(miri, ignore)`.
    words
        .take(if attribute.path().is_ident("cfg_attr") { usize::MAX } else { 1 })
        .any(|word| is_one(&word))
}

pub fn suite(suite: &Suite, source: &str) -> TokenStream {
    // With no leading `::`, so that the prelude can supply the name for a renamed dependency.
    let krate = &suite
        .options
        .krate
        .as_ref()
        .map_or_else(|| quote!(oracle_core), ToTokens::to_token_stream);
    let (expansion, name) = (Expansion { suite, source, krate }, &suite.name);
    let (for_test, others): (Vec<_>, Vec<_>) =
        suite.attributes.iter().partition(|attribute| is_for_test(attribute));
    let body = match &suite.interface {
        Some(interface) => expansion.state_body(interface),
        None => expansion.body(),
    };
    let body = quote!(use #krate::__private as _oracle; #body);
    let declared = suite.interface.as_ref().map(|interface| {
        let mut declared = interface.declared.clone();
        declared.attrs.retain(|attribute| !is_for_test(attribute));
        quote!(#[allow(async_fn_in_trait, clippy::len_without_is_empty)] #declared)
    });

    // So that a fuzz target can reach the suite of a file that it takes in as a module.
    let visibility = match &suite.visibility {
        public @ Visibility::Public(_) => quote!(#public),
        _ => quote!(pub(crate)),
    };
    if suite.form == Form::Module {
        let (outer, inner): (Vec<&Attribute>, Vec<_>) =
            others.into_iter().partition(|a| matches!(a.style, AttrStyle::Outer));
        let others = &suite.others;
        let members = suite.members.iter().map(|member| expansion.member(member));
        return quote! {
            #(#outer)*
            #visibility mod #name {
                #(#inner)*
                #(#others)*
                #declared
                #(#members)*

                /// This module's suite.
                #[allow(dead_code, unreachable_pub)]
                pub fn suite() -> #krate::Suite { #body }

                #[test]
                #(#for_test)*
                fn oracle() { suite().test(); }
            }
        };
    }

    let (suite_fn, test_fn) = (suffixed(name, "suite"), suffixed(name, "oracle"));
    // A trait keeps its own, or their examples would be run twice.
    let docs = others.iter().filter(|attribute| {
        declared.is_none()
            && attribute.path().is_ident("doc")
            && matches!(attribute.style, AttrStyle::Outer)
    });
    let allows = others.iter().filter(|attribute| {
        attribute.path().is_ident("allow") && matches!(attribute.style, AttrStyle::Outer)
    });
    let summary = format!(" The suite `{}`.", name.unraw());
    quote! {
        #declared

        #[doc = #summary]
        ///
        #(#docs)*
        #(#allows)*
        #[allow(dead_code)]
        #visibility fn #suite_fn() -> #krate::Suite { #body }

        #[test]
        #(#for_test)*
        fn #test_fn() { #suite_fn().test(); }
    }
}

impl Expansion<'_> {
    /// For an `impl` that no one wrote.
    fn generated() -> TokenStream {
        quote! {
            #[automatically_derived]
            #[allow(unused_variables, unused_mut, unused_parens, unreachable_code, clippy::all, clippy::pedantic, clippy::nursery)]
        }
    }

    fn implement_arguments(&self, on: &Ident, requirements: &TokenStream) -> TokenStream {
        let (allow, input_type) = (Self::generated(), self.input_type());
        let (draw, argument) = (self.draw(requirements), self.argument());
        quote! {
            #allow
            impl _oracle::Arguments for #on {
                type Input = #input_type;
                #draw
                #argument
            }
        }
    }

    /// The body of the function that returns the suite.
    fn body(&self) -> TokenStream {
        let arguments =
            self.implement_arguments(&format_ident!("__OracleSuite"), &self.requirements());
        let out_type = self.out_type();
        let (runtime, dispatch, allow) = (self.runtime(), self.dispatch(), Self::generated());
        let opening = self.outline();
        let ((send_fn, send), (for_c, pack)) = (self.send().unzip(), self.pack().unzip());
        let send_method = self.suite.options.foreign.first().map(|_| {
            quote!(fn send(__input: &Self::Input, __batch: &mut _oracle::Batch) { #send #pack })
        });
        let methods = [self.call(), self.agree(), self.item()];
        quote! {
            struct __OracleSuite;

            #runtime
            #dispatch
            #send_fn
            #for_c

            #arguments

            #allow
            impl _oracle::Definition for __OracleSuite {
                type Out<'__a> = #out_type;
                #(#methods)*
                #send_method
            }

            #opening
            __outline.finish(__OracleSuite)
        }
    }
}
