//! Keeping what a method returned, and saying how a finding spells that.

use proc_macro2::TokenStream;
use syn::Type;

use super::requirements::Need;
use super::{Expansion, local};
use crate::model::Method;
use crate::model::returned::{Returned, is_result, parameter};
use crate::tokens::{at, find_word, text};

/// The members of an `Expansion` of one method.
impl<'a> Expansion<'a> {
    fn output(&self) -> Option<&'a Type> {
        self.suite.signature.output.as_ref()
    }

    fn ignores_errors(&self) -> bool {
        self.suite.options.any_error_agrees() && self.output().is_some_and(is_result)
    }

    /// An owned form of `value`, which the method returned. Adds what that needs of its types.
    pub(super) fn kept(&self, value: TokenStream, needs: &mut Vec<Need<'a>>) -> TokenStream {
        let Some(output) = self.output() else { return value };
        if !self.ignores_errors() {
            return self.detach(&Returned::of(output), &value, needs);
        }
        let erased = at(quote!(_oracle::erase_error(#value)), output);
        let Some(inner) = parameter(output, 0) else { return erased };
        let inner = self.detach(&Returned::of(inner), &quote!(__ok), needs);
        quote!(#erased.map(|__ok| #inner))
    }

    fn detach(
        &self,
        shape: &Returned<'a>,
        value: &TokenStream,
        needs: &mut Vec<Need<'a>>,
    ) -> TokenStream {
        let mut inner = |shape| {
            let detached = self.detach(shape, &quote!(__part), needs);
            quote!(|__part| #detached)
        };
        match shape {
            Returned::Option(some) => {
                let some = inner(some);
                quote!(#value.map(#some))
            }
            Returned::Result(ok, error) => {
                let (ok, error) = (inner(ok), error.as_deref().map(inner).into_iter());
                quote!(#value.map(#ok) #(.map_err(#error))*)
            }
            Returned::Items(item) => {
                let item = inner(item);
                let items = quote!(::core::iter::Iterator::map(::core::iter::IntoIterator::into_iter(#value), #item));
                quote!(::core::iter::Iterator::collect::<::std::vec::Vec<_>>(#items))
            }
            Returned::Tuple(fields) => {
                let names: Vec<_> =
                    (0..fields.len()).map(|at| local(&format!("part{at}"))).collect();
                let fields = fields.iter().zip(&names);
                let fields = fields.map(|(field, name)| self.detach(field, &quote!(#name), needs));
                quote!({ let (#(#names,)*) = #value; (#(#fields,)*) })
            }
            Returned::Opaque(declared) => {
                let (value, store) = (at(quote!(&#value), declared), self.store());
                let text = at(quote!(_oracle::Text::of), declared);
                quote!(#text(#value, _oracle::Probe::of(#value).has_equality(), #store))
            }
            Returned::Owned(declared) => {
                needs
                    .extend(["Compared", "Shown"].map(|need| (need, *declared, quote!(#declared))));
                value.clone()
            }
            Returned::Lent(borrowed) => {
                let owned = at(quote!(<#borrowed as _oracle::Owned>::Type), borrowed);
                needs.extend(
                    ["Lent", "Compared", "Shown"].map(|need| (need, *borrowed, owned.clone())),
                );
                let copy = quote!(_oracle::Probe::<#owned>::NEW.copy(&*#value));
                let is_unsized = matches!(borrowed, Type::Slice(_))
                    || ["str", "Path", "OsStr", "CStr"]
                        .iter()
                        .any(|name| text(borrowed).rsplit("::").next() == Some(name));
                if is_unsized { quote!(::std::borrow::ToOwned::to_owned(&*#value)) } else { copy }
            }
        }
    }

    pub(super) fn spelling(&self, method: &Method) -> TokenStream {
        let (name, is_async) = (method.name.to_string(), method.signature.is_async);
        let (output, shape) = (self.output(), self.output().map(Returned::of));
        let answers = output.is_some() || !self.left().is_empty();
        let is_lazy = ["impl", "dyn"].iter().any(|word| find_word(output, word).is_some());
        let must_use = method.must_use || is_lazy || output.is_some_and(is_result);
        let mutates = method.mutates;
        let (before, after, returns) = match shape {
            _ if self.ignores_errors() => ("", ".ok()", None),
            Some(Returned::Items(_)) if is_lazy => ("Vec::from_iter(", ")", None),
            // With no lifetime of its own, it can borrow only from the state.
            Some(shape)
                if shape.is_comparable()
                    && !is_lazy
                    && method.signature.generics.params.is_empty() =>
            {
                ("", "", Some(text(output)))
            }
            _ => ("", "", None),
        };
        let returns = match returns {
            Some(returns) => quote!(Some(#returns)),
            None => quote!(None),
        };
        quote! {
            _oracle::CallSyntax {
                name: #name,
                is_async: #is_async,
                answers: #answers,
                must_use: #must_use,
                mutates: #mutates,
                around: [#before, #after],
                returns: ::core::option::Option::#returns,
            }
        }
    }
}
