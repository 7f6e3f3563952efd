//! The type `Out`, and what agreeing means for it.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::inputs::pass;
use super::{Expansion, local};
use crate::model::{Form, Member, Passing, Role};
use crate::tokens::{self, fill_holes, find_hole};

impl Expansion<'_> {
    /// Whether errors become `AnyError`. If the signature names a type and some item reads outputs,
    /// that item needs the type, so it stays.
    pub(super) fn erases_errors(&self) -> bool {
        let suite = self.suite;
        let reads_output = |member: &Member| match member.role {
            Role::Implementation | Role::Mutant(_) | Role::Assume => false,
            Role::Waive(_) => member.parameters().len() > self.inputs().len(),
            _ => true,
        };
        suite.options.any_error_agrees()
            && (find_hole(&suite.signature.output).is_some()
                || !suite.members.iter().any(reads_output))
    }

    pub(super) fn any_error(&self) -> TokenStream {
        let krate = &self.krate;
        quote!(#krate::AnyError)
    }

    /// What a call returns.
    pub(super) fn returned_type(&self) -> TokenStream {
        let Some(output) =
            &self.suite.signature.output.as_ref().filter(|_| self.suite.form != Form::Property)
        else {
            let private = &self.private;
            return if self.suite.form == Form::Property {
                quote!(#private::Judged)
            } else {
                quote!(())
            };
        };
        if !self.erases_errors() {
            return quote!(#output);
        }
        let (private, any_error) = (self.private_at(output.span()), self.any_error());
        let output = fill_holes(output, &any_error);
        quote!(::core::result::Result<<#output as #private::Fallible>::Ok, #any_error>)
    }

    /// The positions of the `&mut` arguments that are part of `Out`.
    pub(super) fn left(&self) -> Vec<usize> {
        let is_left = |position: &usize| self.inputs()[*position].passing() == Passing::Mutable;
        (0..self.inputs().len())
            .filter(|position| self.suite.form != Form::Property && is_left(position))
            .collect()
    }

    /// `Out`, as a type or a value, from what was returned and what was left in the arguments.
    pub(super) fn combine(&self, returned: TokenStream, left: &[TokenStream]) -> TokenStream {
        match (left, self.suite.signature.output.is_some()) {
            ([], _) => returned,
            ([only], false) => only.clone(),
            (_, false) => quote!((#(#left),*)),
            (_, true) => quote!((#returned, #(#left),*)),
        }
    }

    pub(super) fn out_type(&self) -> TokenStream {
        let left: Vec<_> = self
            .left()
            .into_iter()
            .map(|position| self.owned_type(&self.inputs()[position]))
            .collect();
        self.combine(self.elided(self.returned_type()), &left)
    }

    pub(super) fn agree(&self) -> TokenStream {
        let (a, b, tolerance) = (local("a"), local("b"), local("tolerance"));
        let comparison = self.comparison(&quote!(#a), &quote!(#b));
        quote! {
            fn agree<'__a>(&self, #a: &Self::Out<'__a>, #b: &Self::Out<'__a>, #tolerance: ::core::option::Option<f64>) -> bool {
                #comparison
            }
        }
    }

    /// `a` and `b` are references to outputs.
    fn comparison(&self, a: &TokenStream, b: &TokenStream) -> TokenStream {
        let suite = self.suite;
        let normalize = suite.members_that(|role| matches!(role, Role::Normalize)).next();
        let compare = suite.members_that(|role| matches!(role, Role::Compare)).next();
        let [normal_a, normal_b] = [a, b].map(|out| match normalize {
            Some(normalize) => {
                let call = call_with(normalize, &[out]);
                quote!(&#call)
            }
            None => out.clone(),
        });
        let whole = match compare {
            Some(compare) => call_with(compare, &[&normal_a, &normal_b]),
            None => {
                self.equality(&normal_a, &normal_b, normalize.is_none() && self.left().is_empty())
            }
        };
        if !suite.options.any_error_agrees() {
            return whole;
        }
        // Errors are never compared, so their type needs no `PartialEq`.
        let (x, y, left) = (local("x"), local("y"), self.left().len());
        let returned = if left == 0 { quote!((#a, #b)) } else { quote!((&#a.0, &#b.0)) };
        let is_custom = normalize.is_some() || compare.is_some();
        let left = (1..=left)
            .map(syn::Index::from)
            .map(|at| self.equality(&quote!(&#a.#at), &quote!(&#b.#at), false));
        let left = quote!(#(&& #left)*);
        let values = self.equality(&quote!(#x), &quote!(#y), false);
        let (both_ok, mixed) =
            if is_custom { (whole.clone(), whole) } else { (quote!(#values #left), quote!(false)) };
        let left = if is_custom && !self.left().is_empty() && self.erases_errors() {
            quote!(&& #both_ok)
        } else if is_custom {
            quote!()
        } else {
            left
        };
        quote! {
            match #returned {
                (::core::result::Result::Err(_), ::core::result::Result::Err(_)) => true #left,
                (::core::result::Result::Ok(#x), ::core::result::Result::Ok(#y)) => #both_ok,
                _ => #mixed,
            }
        }
    }

    fn equality(&self, a: &TokenStream, b: &TokenStream, is_returned: bool) -> TokenStream {
        let (output, tolerance) = (&self.suite.signature.output, local("tolerance"));
        let span = output.as_ref().map_or_else(|| self.suite.name.span(), Spanned::span);
        let private = self.private_at(span);
        if is_returned
            && ["f32", "f64"].contains(&&*tokens::text(output))
            && self.suite.form != Form::Property
        {
            quote!(#private::agree_float(#a, #b, #tolerance))
        } else {
            quote_spanned!(span=> #private::agree(#a, #b, #tolerance))
        }
    }
}

/// Calls a member with some references, each as its parameter takes it.
pub(super) fn call_with(member: &Member, references: &[&TokenStream]) -> TokenStream {
    let name = member.name();
    let arguments = references.iter().zip(member.parameters()).map(|(reference, declared)| {
        located(pass(reference, Passing::of(declared).0, declared), declared.span())
    });
    quote_spanned!(name.span()=> #name(#(#arguments),*))
}

/// Moves tokens to where an error in them is the user's to fix, without changing what they name.
pub(super) fn located(tokens: TokenStream, span: proc_macro2::Span) -> TokenStream {
    let trees = tokens.into_iter().map(|mut tree| {
        tree.set_span(tree.span().located_at(span));
        tree
    });
    trees.collect()
}
