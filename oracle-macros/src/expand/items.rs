//! Calling the checks, assumptions and waivers. An item's key is its place among the members.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ReturnType;

use super::parameters::{Reference, may_coerce};
use super::{Expansion, local};
use crate::model::{Form, Member, Passing, Role, fn_bound, takes_async_fn};
use crate::tokens::{at, text};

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
        let arguments = self.references();
        let with_inputs = |outs: &[&TokenStream]| {
            let outs = outs.iter().map(|&out| (out.clone(), None));
            self.call_with(member, None, &arguments.iter().cloned().chain(outs).collect::<Vec<_>>())
        };
        let (pattern, call) = match member.role {
            Role::Assume => (quote!(#some(#input), _), with_inputs(&[])),
            Role::Waive(_) if member.parameters().len() == arguments.len() => {
                (quote!(#some(#input), _), with_inputs(&[]))
            }
            Role::Waive(_) => {
                (quote!(#some(#input), [#some(#a), #some(#b)]), with_inputs(&[&a, &b]))
            }
            Role::Invariant(_) => (quote!(#some(#input), [#some(#a), _]), with_inputs(&[&a])),
            Role::Example => {
                (quote!(_, _), self.call_with(member, Some(self.implementation_for(member)), &[]))
            }
            Role::Relation => {
                let f = self.implementation_for(member);
                (quote!(#some(#input), _), self.call_with(member, Some(f), &arguments))
            }
            Role::Implementation | Role::Mutant(_) | Role::Normalize | Role::Compare => {
                return None;
            }
        };
        let (private, conditions) = (&self.private, member.conditions());
        let call = at(self.finished(member, call), member.output());
        Some(quote!(#(#conditions)* (#index, #pattern) => #private::judged(#call),))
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
                    let parameter = bound.and_then(|bound| bound.inputs.iter().nth(position));
                    return match parameter {
                        Some(parameter) => at(quote!(#name), &parameter.ty),
                        None => quote!(#name),
                    };
                }
                if taken(position) == Passing::Mutable {
                    let (copy, private) = (local(&format!("left{position}")), &self.private);
                    write_backs.push(quote!(#private::WriteBack::write_back(#name, &#copy);));
                }
                quote!(::std::borrow::ToOwned::to_owned(&*#name))
            });
        let asyncness = takes_async_fn(declared).then(|| quote!(async));
        let (statements, out) = self.invoke(
            &quote!(#caller.key()),
            &arguments.collect::<Vec<_>>(),
            asyncness.is_some(),
        );
        let out = match bound.map(|bound| &bound.output) {
            Some(ReturnType::Default) => quote!(),
            Some(ReturnType::Type(_, output)) if may_coerce(output) => at(out, output),
            Some(ReturnType::Type(_, output)) => {
                self.convert(quote!(Takes<_>), quote!(take), &out, output)
            }
            None => out,
        };

        let is_relation = matches!(member.role, Role::Relation);
        let assumptions =
            self.suite.members_that(|role| is_relation && matches!(role, Role::Assume));
        let assumptions = assumptions.map(|assumption| self.assume_on_derived(assumption));
        let closure = quote! {
            #asyncness |#(#names),*| {
                #(#assumptions)*
                let #bracket = #caller.enter();
                #statements
                #(#write_backs)*
                #out
            }
        };
        let closure = at(closure, declared);
        match Passing::of(declared).0 {
            Passing::Value => closure,
            Passing::Shared => quote!(&#closure),
            Passing::Mutable => quote!(&mut #closure),
        }
    }

    /// Skips the relation unless the arguments that it passed to `f` meet an assumption.
    fn assume_on_derived(&self, assumption: &Member) -> TokenStream {
        let behind = |declared| text(Passing::of(declared).1);
        let arguments =
            self.inputs().iter().zip(self.parameter_names()).zip(assumption.parameters());
        let references: Vec<Reference> = arguments
            .map(|((input, name), declared)| {
                (
                    match input.passing() {
                        Passing::Value => quote!(&#name),
                        _ if behind(declared) == behind(&input.declared) => quote!(&*#name),
                        // It takes the owned form: `&String`, say, where the signature has `&str`.
                        _ => quote!(&::std::borrow::ToOwned::to_owned(&*#name)),
                    },
                    Some(input).filter(|input| input.passing() != Passing::Mutable),
                )
            })
            .collect();
        let (caller, conditions) = (local("caller"), assumption.conditions());
        let call = self.call_with(assumption, None, &references);
        quote!(#(#conditions)* #caller.assume(#call);)
    }
}
