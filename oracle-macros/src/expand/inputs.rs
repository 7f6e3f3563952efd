//! Drawing the arguments, and handing them to the user's functions.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Index, Type};

use super::{Expansion, local};
use crate::model::{Input, Passing, Source};
use crate::tokens::{elide_lifetimes, leaves, mentions};

/// `value`, a reference to an owned argument, as a parameter that is taken this way needs it.
pub(super) fn pass(value: &TokenStream, passing: Passing, declared: &Type) -> TokenStream {
    match passing {
        Passing::Shared => quote!(#value),
        Passing::Value => quote_spanned!(declared.span()=> ::core::clone::Clone::clone(#value)),
        Passing::Mutable => {
            quote_spanned!(declared.span()=> &mut ::core::clone::Clone::clone(#value))
        }
    }
}

impl Expansion<'_> {
    pub(super) fn inputs(&self) -> &[Input] {
        &self.suite.signature.inputs
    }

    /// The path of something in the private module, placed so that its errors point at `span`.
    pub(super) fn private_at(&self, span: proc_macro2::Span) -> TokenStream {
        super::output::located(self.private.clone(), span)
    }

    pub(super) fn owned_type(&self, input: &Input) -> TokenStream {
        let private = self.private_at(input.declared.span());
        match Passing::of(&input.declared) {
            (Passing::Value, owned) => quote!(#owned),
            (_, borrowed) => quote_spanned!(borrowed.span()=> <#borrowed as #private::Owned>::Type),
        }
    }

    pub(super) fn input_type(&self) -> TokenStream {
        let types = self.inputs().iter().map(|input| self.owned_type(input));
        quote!((#(#types,)*))
    }

    /// A reference to each owned argument in the variable `input`.
    pub(super) fn arguments(&self) -> Vec<TokenStream> {
        let input = local("input");
        (0..self.inputs().len())
            .map(Index::from)
            .map(|position| quote!(&#input.#position))
            .collect()
    }

    /// The earlier arguments that the attributes of the one at `position` read.
    pub(super) fn dependencies(&self, position: usize) -> Vec<usize> {
        let inputs = self.inputs();
        let is_read = |earlier: &usize| {
            inputs[position].expressions().any(|e| mentions(e, &inputs[*earlier].pattern))
        };
        (0..position).filter(is_read).collect()
    }

    pub(super) fn draw(&self) -> TokenStream {
        let (private, tape) = (&self.private, local("tape"));
        let names: Vec<_> = (0..self.inputs().len())
            .map(|position| local(&format!("argument{position}")))
            .collect();
        let arguments = self.inputs().iter().enumerate().map(|(position, input)| {
            let earlier = self.dependencies(position).into_iter().map(|earlier| {
                let (Input { pattern, declared, .. }, name) =
                    (&self.inputs()[earlier], &names[earlier]);
                let (passing, borrowed) = Passing::of(declared);
                match passing {
                    Passing::Value => {
                        quote!(let #pattern: #declared = ::core::clone::Clone::clone(&#name);)
                    }
                    _ => quote!(let #pattern: &#borrowed = &#name;),
                }
            });
            let (name, owned, generate) =
                (&names[position], self.owned_type(input), self.generate(input));
            // The probe can't tell that a `&'static str` has only part of `Deserialize`.
            let is_static = leaves(&owned).iter().any(|leaf| leaf.to_string() == "static");
            let probe = quote!(#private::Probe::<#owned>::NEW);
            let loader = if is_static { quote!((**#probe)) } else { probe };
            // `?` would cost each suite two more generic functions per argument.
            quote! {
                let #name = if #tape.generates() {
                    #(#earlier)*
                    #generate
                } else {
                    #loader.load(#tape)
                };
                let #name: #owned = match #name {
                    ::core::result::Result::Ok(#name) => #name,
                    ::core::result::Result::Err(#name) => return ::core::result::Result::Err(#name),
                };
            }
        });
        quote! {
            fn draw(&self, #tape: &mut #private::Tape) -> #private::Drawn<Self::Input> {
                #(#arguments)*
                ::core::result::Result::Ok((#(#names,)*))
            }
        }
    }

    fn generate(&self, input: &Input) -> TokenStream {
        let (tape, lengths, owned) = (local("tape"), local("lengths"), self.owned_type(input));
        let span = input.declared.span();
        let private = self.private_at(span);
        let bounds = match &input.length {
            Some(length) => quote_spanned!(span=> #private::lengths::<#owned>(&(#length))?),
            None => quote!(#private::Lengths::ANY),
        };
        let generate = match input.source.as_ref().map(|(source, _)| source) {
            None => quote_spanned!(span=> #private::Probe::<#owned>::NEW.generate(#tape, #lengths)),
            Some(Source::Within(range)) => {
                quote_spanned!(span=> #private::within::<#owned>(#tape, #lengths, #range))
            }
            Some(Source::Matching(pattern)) => {
                quote_spanned!(span=> <#owned as #private::Matching>::matching(#tape, #lengths, &#pattern))
            }
            Some(Source::With(generator)) => {
                quote_spanned!(span=> #private::with::<#owned, _>(#tape, #lengths, #generator))
            }
            Some(Source::Strategy(strategy)) => {
                quote_spanned!(span=> #private::strategy::<_, #owned>(#tape, || #strategy))
            }
        };
        quote!(let #lengths = #bounds; #generate)
    }

    pub(super) fn argument(&self) -> TokenStream {
        let (private, input, position, value) =
            (&self.private, local("input"), local("position"), local("value"));
        let arms = self.inputs().iter().zip(self.arguments()).enumerate().map(
            |(index, (input, argument))| {
                let owned = self.owned_type(input);
                let shown =
                    quote_spanned!(input.declared.span()=> (#argument) as &dyn ::core::fmt::Debug);
                quote! {
                    #index => {
                        if let ::core::option::Option::Some(#value) = #value {
                            *#value = #private::Probe::<#owned>::NEW.store(#argument);
                        }
                        #shown
                    }
                }
            },
        );
        quote! {
            fn argument<'__a>(
                &self,
                #input: &'__a Self::Input,
                #position: usize,
                #value: ::core::option::Option<&mut ::core::option::Option<#private::Value>>,
            ) -> &'__a dyn ::core::fmt::Debug {
                match #position { #(#arms)* _ => &() }
            }
        }
    }

    /// A type as the signature declares it, for use where its lifetimes are not in scope.
    pub(super) fn elided(&self, declared: impl quote::ToTokens) -> TokenStream {
        elide_lifetimes(declared, &self.suite.signature.generics)
    }
}
