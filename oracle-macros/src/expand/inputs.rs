//! Drawing the arguments, and showing them.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Expr, ExprLit, Index, Lit};

use super::Expansion;
use crate::model::{Input, Passing, Source};
use crate::tokens::{at, elide_lifetimes, find_word, mentions, text};

impl Expansion<'_> {
    pub(super) fn inputs(&self) -> &[Input] {
        &self.suite.signature.inputs
    }

    pub(super) fn owned_type(&self, input: &Input) -> TokenStream {
        match Passing::of(&input.declared) {
            (Passing::Value, owned) => quote!(#owned),
            (_, borrowed) => at(quote!(<#borrowed as _oracle::Owned>::Type), borrowed),
        }
    }

    /// What finds the traits of an input's owned type.
    pub(super) fn probe(&self, input: &Input) -> TokenStream {
        let owned = self.owned_type(input);
        quote!(_oracle::Probe::<#owned>::NEW)
    }

    pub(super) fn input_type(&self) -> TokenStream {
        let types = self.inputs().iter().map(|input| self.owned_type(input));
        quote!((#(#types,)*))
    }

    /// A reference to each owned argument in the variable `__input`.
    pub(super) fn arguments(&self) -> Vec<TokenStream> {
        let positions = (0..self.inputs().len()).map(Index::from);
        positions.map(|position| quote!(&__input.#position)).collect()
    }

    /// The earlier arguments that the attributes of the one at `position` read.
    pub(super) fn dependencies(&self, position: usize) -> Vec<usize> {
        let inputs = self.inputs();
        let is_read = |earlier: &usize| {
            inputs[position].expressions().any(|e| mentions(e, &inputs[*earlier].pattern))
        };
        (0..position).filter(is_read).collect()
    }

    pub(super) fn draw(&self, requirements: &TokenStream) -> TokenStream {
        let names = self.parameter_names();
        let arguments = self.inputs().iter().enumerate().map(|(position, input)| {
            let earlier = self.dependencies(position).into_iter().map(|earlier| {
                let (Input { pattern, declared, .. }, name) =
                    (&self.inputs()[earlier], &names[earlier]);
                let (passing, borrowed) = Passing::of(declared);
                match passing {
                    Passing::Value => {
                        let probe = self.probe(&self.inputs()[earlier]);
                        quote!(let #pattern: #declared = #probe.copy(&#name);)
                    }
                    _ => quote!(let #pattern: &#borrowed = &#name;),
                }
            });
            let (name, owned, generate) =
                (&names[position], self.owned_type(input), self.generate(input));
            // The probe can't tell that a `&'static str` has only part of `Deserialize`.
            let (is_static, probe) = (find_word(&owned, "static").is_some(), self.probe(input));
            let loader = if is_static { quote!((*#probe)) } else { probe };
            // `?` would cost each suite two more generic functions per argument.
            quote! {
                let #name = if __tape.generates() {
                    #(#earlier)*
                    #generate
                } else {
                    #loader.load(__tape)
                };
                let #name: #owned = match #name {
                    ::core::result::Result::Ok(#name) => #name,
                    ::core::result::Result::Err(#name) => return ::core::result::Result::Err(#name),
                };
            }
        });
        quote! {
            fn draw(&self, __tape: &mut _oracle::Tape) -> _oracle::Drawn<Self::Input> {
                #requirements
                #(#arguments)*
                ::core::result::Result::Ok((#(#names,)*))
            }
        }
    }

    fn generate(&self, input: &Input) -> TokenStream {
        let (owned, probe) = (self.owned_type(input), self.probe(input));
        let bounds = match &input.length {
            Some(length) => {
                let length = at(quote!(&(#length)), length);
                quote!(_oracle::lengths::<#owned>(#length)?)
            }
            None => quote!(_oracle::Lengths::ANY),
        };
        let generate = match &input.source {
            None => quote!(#probe.generate(__tape, __lengths)),
            Some(Source::Within(range)) => {
                let call = quote!(_oracle::within::<#owned>(__tape, __lengths, #range));
                at(call, Passing::of(&input.declared).1)
            }
            Some(Source::Matching(pattern)) => {
                let pattern = at(quote!(&(#pattern)), pattern);
                quote!(<#owned as _oracle::Matching>::matching(__tape, __lengths, #pattern))
            }
            Some(Source::With(generator)) => {
                let (probe, method) = (at(probe, generator), at(quote!(with), generator));
                quote!(#probe.#method(__tape, __lengths, #generator))
            }
            Some(Source::Strategy(strategy)) => {
                // Left to itself, `0..10` would be a strategy for `i32`.
                let typed = match strategy {
                    Expr::Range(_) => {
                        at(quote!(_oracle::RangeOf::<#owned>::range(#strategy)), strategy)
                    }
                    _ => strategy.to_token_stream(),
                };
                let inferred = at(quote!(_), strategy);
                at(quote!(<#inferred as _oracle::Makes<#owned>>::draw(__tape, || #typed)), strategy)
            }
        };
        quote!(let __lengths = #bounds; #generate)
    }

    /// The values of `#[seeds]`, in the form in which they are stored.
    pub(super) fn seeds(&self, input: &Input) -> TokenStream {
        let (owned, probe) = (self.owned_type(input), self.probe(input));
        let seeds = input.seeds.iter().map(|seed| {
            // A conversion would keep rustc from giving a bare number the argument's type.
            let value = match seed {
                Expr::Lit(ExprLit { lit: Lit::Int(_) | Lit::Float(_), .. })
                | Expr::Unary(_)
                | Expr::Binary(_)
                | Expr::Tuple(_) => seed.to_token_stream(),
                Expr::Call(call) if text(&call.func) == "Some" => seed.to_token_stream(),
                Expr::Path(path) if text(path) == "None" => seed.to_token_stream(),
                _ => at(quote!(::core::convert::Into::<#owned>::into(#seed)), seed),
            };
            quote!(#probe.store(&{ #value }).unwrap_or(_oracle::Value::Null))
        });
        quote!({
            #[allow(clippy::useless_conversion, unused_braces)]
            let seeds = ::std::vec![#(#seeds),*];
            seeds
        })
    }

    pub(super) fn argument(&self) -> TokenStream {
        let arms = self.inputs().iter().zip(self.arguments()).enumerate().map(
            |(index, (input, argument))| {
                let probe = self.probe(input);
                quote!(#index => #probe.show(#probe.store_in(__value, #argument)),)
            },
        );
        quote! {
            fn argument<'__a>(
                &self,
                __input: &'__a Self::Input,
                __position: usize,
                __value: ::core::option::Option<&mut ::core::option::Option<_oracle::Value>>,
            ) -> &'__a dyn ::core::fmt::Debug {
                match __position { #(#arms)* _ => &() }
            }
        }
    }

    /// A type as the signature declares it, for use where its lifetimes are not in scope.
    pub(super) fn elided(&self, declared: impl quote::ToTokens) -> TokenStream {
        elide_lifetimes(declared, &self.suite.signature.generics)
    }
}
