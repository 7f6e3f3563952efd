//! Handing values to a member's parameters, so that one of the wrong type is an error on that type.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::Type;

use super::{Expansion, local};
use crate::model::{Input, Member, Passing};
use crate::tokens::{at, find_word, leaves, text};

/// A reference to an input or, with no `Input`, to an output.
pub(super) type Reference<'a> = (TokenStream, Option<&'a Input>);

/// Only rustc's own coercions can fill such a parameter.
fn is_open(member: &Member, declared: &Type) -> bool {
    let generics = member.function.sig.generics.type_params();
    let mut words =
        generics.map(|generic| generic.ident.to_string()).chain(["impl", "dyn"].map(String::from));
    words.any(|word| find_word(declared, &word).is_some())
        || member.function.sig.generics.const_params().next().is_some()
}

/// Whether a value of another type may coerce to this one, which a trait of ours would prevent.
pub(super) fn may_coerce(output: impl ToTokens) -> bool {
    leaves(output).iter().any(|leaf| ["&", "*", "dyn", "fn"].contains(&&*leaf.to_string()))
}

impl Expansion<'_> {
    /// A reference to each input.
    pub(super) fn references(&self) -> Vec<Reference<'_>> {
        self.arguments().into_iter().zip(self.inputs().iter().map(Some)).collect()
    }

    /// Each argument in the variable `__input`: a copy, unless it is only read.
    pub(super) fn copied_arguments(&self) -> Vec<TokenStream> {
        let arguments = self.inputs().iter().zip(self.arguments()).map(|(input, argument)| {
            let probe = self.probe(input);
            if input.passing() == Passing::Shared {
                argument
            } else {
                quote!(#probe.copy(#argument))
            }
        });
        arguments.collect()
    }

    /// `arguments` are as the signature takes them, but for `&mut` ones, which are owned copies to
    /// work on. Gives statements that name those, what to pass, and the names that are part of `Out`.
    pub(super) fn lend(
        &self,
        arguments: &[TokenStream],
    ) -> (TokenStream, Vec<TokenStream>, Vec<TokenStream>) {
        let copy = |position: usize| local(&format!("left{position}")).into_token_stream();
        let (mut statements, mut passed) = (TokenStream::new(), arguments.to_vec());
        for (position, input) in self.inputs().iter().enumerate() {
            if input.passing() == Passing::Mutable {
                let (copy, owned, value) =
                    (copy(position), self.owned_type(input), &arguments[position]);
                statements.extend(quote!(let mut #copy: #owned = #value;));
                passed[position] = quote!(&mut #copy);
            }
        }
        (statements, passed, self.left().into_iter().map(copy).collect())
    }

    /// Calls a member with `first`, and then each reference as its parameter takes it.
    pub(super) fn call_with(
        &self,
        member: &Member,
        first: Option<TokenStream>,
        references: &[Reference],
    ) -> TokenStream {
        let parameters = member.parameters().into_iter().skip(usize::from(first.is_some()));
        let passed = references.iter().zip(parameters);
        let passed = passed.map(|(reference, declared)| self.pass(member, reference, declared));
        let (name, arguments) = (member.name(), first.into_iter().chain(passed));
        let arguments = at(quote!((#(#arguments),*)), name);
        quote!(#name #arguments)
    }

    fn pass(
        &self,
        member: &Member,
        (reference, input): &Reference,
        declared: &Type,
    ) -> TokenStream {
        let (passing, borrowed) = Passing::of(declared);
        let same = input.filter(|input| text(&input.declared) == text(declared));
        let lent = match same.is_some() || is_open(member, declared) {
            true => reference.clone(),
            false => self.convert(quote!(Borrows<_, _>), quote!(lend), reference, borrowed),
        };
        let copy = |reference: &TokenStream| match same {
            // The signature has asked for `Clone` already.
            Some(input) => {
                let probe = self.probe(input);
                quote!(#probe.copy(#reference))
            }
            None => self.convert(quote!(Copied), quote!(copy), reference, borrowed),
        };
        let passed = match passing {
            Passing::Shared => lent,
            Passing::Value => copy(&lent),
            Passing::Mutable => {
                let copy = copy(reference);
                quote!(&mut #copy)
            }
        };
        at(passed, declared)
    }

    /// An argument of the signature, for a parameter of an implementation or a mutant.
    pub(super) fn forward(
        &self,
        member: &Member,
        argument: &TokenStream,
        input: &Input,
        declared: &Type,
    ) -> TokenStream {
        let is_plain = text(&input.declared) == text(declared) || is_open(member, declared);
        let is_static = find_word(&input.declared, "static").is_some();
        match (input.passing(), Passing::of(declared).0) {
            _ if is_plain || is_static => at(argument.clone(), declared),
            (Passing::Mutable, Passing::Mutable | Passing::Shared) => {
                at(argument.clone(), declared)
            }
            (Passing::Shared, Passing::Shared) => {
                self.convert(quote!(Borrows<_, _>), quote!(lend), argument, Passing::of(declared).1)
            }
            _ => self.convert(quote!(Takes<_>), quote!(take), argument, declared),
        }
    }

    /// `<_ as Trait>::method(value)`, where what the trait finds wrong is an error on `place`.
    pub(super) fn convert(
        &self,
        by: TokenStream,
        method: TokenStream,
        value: &TokenStream,
        place: &dyn ToTokens,
    ) -> TokenStream {
        let inferred = at(quote!(_), place);
        let value = at(quote!((#value)), place);
        at(quote!(<#inferred as _oracle::#by>::#method #value), place)
    }
}
