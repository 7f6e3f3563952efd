//! Calling the checks, assumptions and waivers. An item's key is its place among the members.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{ParenthesizedGenericArguments, PathArguments, ReturnType, Type, TypeParamBound};

use super::inputs::pass;
use super::output::{call_with, located};
use super::{Expansion, local};
use crate::model::{Form, Member, Passing, Role};

/// The `(…) -> …` of `impl Fn(…) -> …` or `&dyn Fn(…) -> …`.
fn fn_bound(declared: &Type) -> Option<&ParenthesizedGenericArguments> {
    let bounds = match Passing::of(declared).1 {
        Type::ImplTrait(bounds) => &bounds.bounds,
        Type::TraitObject(bounds) => &bounds.bounds,
        _ => return None,
    };
    bounds.iter().find_map(|bound| match bound {
        TypeParamBound::Trait(bound) => match &bound.path.segments.last()?.arguments {
            PathArguments::Parenthesized(arguments) => Some(arguments),
            _ => None,
        },
        _ => None,
    })
}

impl Expansion<'_> {
    pub(super) fn item(&self) -> TokenStream {
        let private = &self.private;
        let [key, input, outs, caller, a] = ["key", "input", "outs", "caller", "a"].map(local);
        let some = quote!(::core::option::Option::Some);
        let members = self.suite.members.iter().enumerate();
        let arms = members.filter_map(|(index, member)| self.arm(index, member));
        let property = (self.suite.form == Form::Property)
            .then(|| quote!((_, _, [#some(#a), _]) => ::core::clone::Clone::clone(#a),));
        quote! {
            fn item<'__a>(
                &self,
                #key: usize,
                #input: ::core::option::Option<&'__a Self::Input>,
                #outs: [::core::option::Option<&Self::Out<'__a>>; 2],
                #caller: &#private::Caller<'_>,
            ) -> #private::Judged {
                match (#key, #input, #outs) { #(#arms)* #property _ => ::core::unreachable!() }
            }
        }
    }

    fn arm(&self, index: usize, member: &Member) -> Option<TokenStream> {
        let [input, a, b] = ["input", "a", "b"].map(|name| local(name).into_token_stream());
        let some = quote!(::core::option::Option::Some);
        let (name, arguments) = (member.name(), self.arguments());
        let with_inputs = |outs: &[&TokenStream]| {
            call_with(member, &[&arguments.iter().collect::<Vec<_>>(), outs].concat())
        };
        let (pattern, call) = match member.role {
            Role::Assume => (quote!(#some(#input), _), with_inputs(&[])),
            Role::Waive(_) if member.parameters().len() == arguments.len() => {
                (quote!(#some(#input), _), with_inputs(&[]))
            }
            Role::Waive(_) => {
                (quote!(#some(#input), [#some(#a), #some(#b)]), with_inputs(&[&a, &b]))
            }
            Role::Invariant => (quote!(#some(#input), [#some(#a), _]), with_inputs(&[&a])),
            Role::Example => {
                let f = self.implementation_for(member);
                (quote!(_, _), quote_spanned!(name.span()=> #name(#f)))
            }
            Role::Relation => {
                let f = self.implementation_for(member);
                let inputs = arguments.iter().zip(member.parameters().into_iter().skip(1)).map(
                    |(argument, declared)| {
                        located(pass(argument, Passing::of(declared).0, declared), declared.span())
                    },
                );
                (quote!(#some(#input), _), quote_spanned!(name.span()=> #name(#f, #(#inputs),*)))
            }
            Role::Implementation | Role::Mutant(_) | Role::Normalize | Role::Compare => {
                return None;
            }
        };
        let span = match &member.function.sig.output {
            ReturnType::Type(_, output) => output.span(),
            ReturnType::Default => name.span(),
        };
        let (private, conditions, outcome) = (&self.private, member.conditions(), local("outcome"));
        let is_bool = (!member.role.is_check()).then(|| quote!(: bool));
        let judged = located(quote!(#outcome), span);
        Some(
            quote!(#(#conditions)* (#index, #pattern) => { let #outcome #is_bool = #call; #private::judged(#judged) }),
        )
    }

    /// The `f` that a relation or an example takes.
    fn implementation_for(&self, member: &Member) -> TokenStream {
        let declared = member.parameters()[0];
        let bound = fn_bound(declared);
        let (caller, bracket, names) = (local("caller"), local("bracket"), self.parameter_names());
        // Where the signature has `&mut T`, `f` may take `&T`, `&mut T` or the owned value.
        let taken = |position: usize| {
            let parameter = bound.and_then(|bound| bound.inputs.iter().nth(position));
            parameter.map_or(Passing::Shared, |parameter| Passing::of(&parameter.ty).0)
        };
        let mut write_backs = Vec::new();
        let arguments =
            self.inputs().iter().zip(&names).enumerate().map(|(position, (input, name))| {
                if input.passing() != Passing::Mutable || taken(position) == Passing::Value {
                    return quote!(#name);
                }
                if taken(position) == Passing::Mutable {
                    let (copy, private) = (local(&format!("left{position}")), &self.private);
                    write_backs.push(quote!(#private::WriteBack::write_back(#name, &#copy);));
                }
                quote!(::std::borrow::ToOwned::to_owned(&*#name))
            });
        let (statements, out) = self.invoke(&quote!(#caller.key()), &arguments.collect::<Vec<_>>());
        let out = if bound.is_some_and(|bound| matches!(bound.output, ReturnType::Default)) {
            quote!()
        } else {
            out
        };

        let is_relation = matches!(member.role, Role::Relation);
        let assumptions =
            self.suite.members_that(|role| is_relation && matches!(role, Role::Assume));
        let assumptions = assumptions.map(|assumption| self.assume_on_derived(assumption));
        let closure = quote_spanned! {declared.span()=>
            |#(#names),*| {
                #(#assumptions)*
                let #bracket = #caller.enter();
                #statements
                #(#write_backs)*
                #out
            }
        };
        match Passing::of(declared).0 {
            Passing::Value => closure,
            Passing::Shared => quote!(&#closure),
            Passing::Mutable => quote!(&mut #closure),
        }
    }

    /// Skips the relation unless the arguments that it passed to `f` meet an assumption.
    fn assume_on_derived(&self, assumption: &Member) -> TokenStream {
        let behind = |declared| crate::tokens::text(Passing::of(declared).1);
        let arguments =
            self.inputs().iter().zip(self.parameter_names()).zip(assumption.parameters());
        let references: Vec<_> = arguments
            .map(|((input, name), declared)| match input.passing() {
                Passing::Value => quote!(&#name),
                _ if behind(declared) == behind(&input.declared) => quote!(&*#name),
                // It takes the owned form: `&String`, say, where the signature has `&str`.
                _ => quote!(&::std::borrow::ToOwned::to_owned(&*#name)),
            })
            .collect();
        let (caller, conditions) = (local("caller"), assumption.conditions());
        let call = call_with(assumption, &references.iter().collect::<Vec<_>>());
        quote!(#(#conditions)* #caller.assume(#call);)
    }
}
