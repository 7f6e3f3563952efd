//! The type `Out`, and what agreeing means for it.

use proc_macro2::TokenStream;
use syn::{Index, Type};

use super::Expansion;
use crate::model::{Form, Member, Passing, Role};
use crate::tokens::{at, fill_holes, find_hole, text};

impl Expansion<'_> {
    /// Whether errors become `AnyError`, so that each implementation may have a type of its own.
    /// A named type stays if an item reads outputs, or if it is not seen to be a `Result`.
    pub(super) fn erases_errors(&self) -> bool {
        let suite = self.suite;
        let reads_output = |member: &Member| match member.role {
            Role::Implementation | Role::Mutant(_) | Role::Assume => false,
            Role::Waive(_) => member.parameters().len() > self.inputs().len(),
            _ => true,
        };
        let output = &suite.signature.output;
        let is_result = text(output).split('<').next().is_some_and(|name| name.ends_with("Result"));
        let is_unread = is_result && !suite.members.iter().any(reads_output);
        suite.options.any_error_agrees() && (find_hole(output).is_some() || is_unread)
    }

    pub(super) fn any_error(&self) -> TokenStream {
        let krate = self.krate;
        quote!(#krate::AnyError)
    }

    /// What a call returns.
    pub(super) fn returned_type(&self) -> TokenStream {
        let any_error = self.any_error();
        match &self.suite.signature.output {
            _ if self.suite.form == Form::Property => quote!(_oracle::Judged),
            None => quote!(()),
            Some(output) if self.erases_errors() => {
                let ok = self.ok_type(output);
                quote!(::core::result::Result<#ok, #any_error>)
            }
            Some(output) => quote!(#output),
        }
    }

    fn ok_type(&self, output: &Type) -> TokenStream {
        let result = fill_holes(output, &self.any_error());
        at(quote!(<#result as _oracle::Fallible>::Ok), output)
    }

    /// The part of what is returned that needs `PartialEq`.
    pub(super) fn compared_type(&self, output: &Type) -> TokenStream {
        let any_error = self.suite.options.any_error_agrees();
        self.elided(if any_error { self.ok_type(output) } else { quote!(#output) })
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
        let left = self.left().into_iter().map(|position| &self.inputs()[position]);
        let types: Vec<_> = left.clone().map(|input| self.owned_type(input)).collect();
        let out = self.combine(self.elided(self.returned_type()), &types);
        let place =
            self.suite.signature.output.iter().chain(left.map(|input| &input.declared)).next();
        at(quote!(<fn(&()) -> #out as _oracle::Returns<'__a>>::Type), place)
    }

    pub(super) fn agree(&self) -> TokenStream {
        let outs = [quote!(__a), quote!(__b)];
        let comparison =
            match (self.custom_comparison(&outs), self.suite.options.any_error_agrees()) {
                (Some(custom), false) => custom,
                (None, false) => self.equality(outs),
                (None, true) => self.equality_but_for_errors(&outs),
                (Some(custom), true) => {
                    let ([a, b], equality) = (self.oks(&outs), self.equality_of_left(&outs));
                    quote!((#a.is_none() && #b.is_none() #equality) || #custom)
                }
            };
        quote! {
            fn agree<'__a>(&self, __a: &Self::Out<'__a>, __b: &Self::Out<'__a>, __tolerance: ::core::option::Option<f64>) -> bool {
                #comparison
            }
        }
    }

    /// What `#[normalize]` and `#[compare]` say, if the suite has either.
    fn custom_comparison(&self, outs: &Pair) -> Option<TokenStream> {
        let normalize = self.suite.normalize();
        let [a, b] = outs.clone().map(|out| match normalize {
            Some(normalize) => {
                let call = self.call_with(normalize, None, &[(out, None)]);
                at(quote!(&#call), normalize.output())
            }
            None => out,
        });
        if let Some(compare) = self.suite.compare() {
            return Some(self.call_with(compare, None, &[(a, None), (b, None)]));
        }
        let place = normalize?.output();
        let inferred = at(quote!(_), place);
        let store = self.store();
        let agrees =
            quote!(<#inferred as _oracle::Normalized>::agrees(#a, #b, __tolerance, #store));
        Some(at(agrees, place))
    }

    /// A closure that gives serde's view of a value, if its type has one.
    pub(super) fn store(&self) -> TokenStream {
        quote!(|__value| _oracle::Probe::of(__value).store(__value))
    }

    fn equality(&self, [a, b]: Pair) -> TokenStream {
        let is_float = ["f32", "f64"].contains(&&*text(&self.suite.signature.output));
        if is_float && self.left().is_empty() && self.suite.form != Form::Property {
            quote!(_oracle::agree_float(#a, #b, __tolerance))
        } else {
            let store = self.store();
            quote!(_oracle::Probe::of(#a).agree(#a, #b, __tolerance, #store))
        }
    }

    /// Errors are never compared, so their type needs no `PartialEq`.
    fn equality_but_for_errors(&self, outs: &Pair) -> TokenStream {
        let (oks, left) =
            (self.equality(self.oks(outs).map(|ok| quote!(&#ok))), self.equality_of_left(outs));
        quote!(#oks #left)
    }

    /// Each side's `Ok` value, as an `Option`.
    fn oks(&self, outs: &Pair) -> Pair {
        let result = self.elided(self.returned_type());
        let returned = |out| if self.left().is_empty() { quote!(#out) } else { quote!(&#out.0) };
        let ok = at(quote!(<#result as _oracle::Fallible>::ok), &self.suite.signature.output);
        let call = |returned| at(quote!(#ok(#returned)), &self.suite.signature.output);
        outs.each_ref().map(returned).map(call)
    }

    /// `&& …` for each `&mut` argument, where the signature returns something too.
    fn equality_of_left(&self, outs: &Pair) -> TokenStream {
        let fields = (1..=self.left().len()).map(Index::from);
        let each =
            fields.map(|field| self.equality(outs.each_ref().map(|out| quote!(&#out.#field))));
        quote!(#(&& #each)*)
    }
}

/// References to the two sides' values.
type Pair = [TokenStream; 2];
