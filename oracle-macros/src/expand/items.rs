//! Calling the checks, assumptions and waivers. An item's key is its place among the members.

use proc_macro2::TokenStream;
use syn::ReturnType;

use super::parameters::{Reference, may_coerce};
use super::{Expansion, local};
use crate::model::{Form, Member, Passing, Role, fn_bound, takes_async_fn};
use crate::tokens::{at, text};

impl Expansion<'_> {
    pub(super) fn item(&self) -> TokenStream {
        let some = quote!(::core::option::Option::Some);
        let members = self.suite.members.iter().enumerate();
        let arms: Vec<_> = members.filter_map(|(index, member)| self.arm(index, member)).collect();
        let property = (self.suite.form == Form::Property)
            .then(|| quote!((_, _, [#some(__a), _]) => ::core::clone::Clone::clone(__a),));
        if arms.is_empty() && property.is_none() {
            return quote!();
        }
        quote! {
            fn item<'__a>(
                &self,
                __key: usize,
                __input: ::core::option::Option<&'__a Self::Input>,
                __outs: [::core::option::Option<&Self::Out<'__a>>; 2],
                __caller: &_oracle::Caller<'_>,
            ) -> _oracle::Judged {
                match (__key, __input, __outs) { #(#arms)* #property _ => _oracle::unknown_key() }
            }
        }
    }

    fn arm(&self, index: usize, member: &Member) -> Option<TokenStream> {
        let (a, b) = (quote!(__a), quote!(__b));
        let some = quote!(::core::option::Option::Some);
        let arguments = self.references();
        let with_inputs = |outs: &[&TokenStream]| {
            let outs = outs.iter().map(|&out| (out.clone(), None));
            self.call_with(member, None, &arguments.iter().cloned().chain(outs).collect::<Vec<_>>())
        };
        let (pattern, call) = match member.role {
            Role::Assume => (quote!(#some(__input), _), with_inputs(&[])),
            Role::Waive(_) if member.parameters().len() == arguments.len() => {
                (quote!(#some(__input), _), with_inputs(&[]))
            }
            Role::Waive(_) => {
                (quote!(#some(__input), [#some(__a), #some(__b)]), with_inputs(&[&a, &b]))
            }
            Role::Invariant(_) => (quote!(#some(__input), [#some(__a), _]), with_inputs(&[&a])),
            Role::Example => {
                (quote!(_, _), self.call_with(member, Some(self.implementation_for(member)), &[]))
            }
            Role::Relation => {
                let f = self.implementation_for(member);
                (quote!(#some(__input), _), self.call_with(member, Some(f), &arguments))
            }
            Role::Implementation | Role::Mutant(_) | Role::Normalize | Role::Compare => {
                return None;
            }
        };
        let conditions = member.conditions();
        let call = at(self.finished(member, call), member.output());
        Some(quote!(#(#conditions)* (#index, #pattern) => _oracle::judged(#call),))
    }

    /// The `f` that a relation or an example takes.
    fn implementation_for(&self, member: &Member) -> TokenStream {
        let declared = member.parameters()[0];
        let bound = fn_bound(declared);
        let names = self.parameter_names();
        let (mut arguments, mut write_backs) = (Vec::new(), Vec::new());
        for (position, (input, name)) in self.inputs().iter().zip(&names).enumerate() {
            // Where the signature has `&mut T`, `f` may take `&T`, `&mut T` or the owned value.
            let parameter = bound.and_then(|bound| bound.inputs.iter().nth(position));
            let parameter = parameter.map(|parameter| &parameter.ty);
            let taken = parameter.map_or(Passing::Shared, |declared| Passing::of(declared).0);
            if input.passing() != Passing::Mutable || taken == Passing::Value {
                arguments.push(at(quote!(#name), parameter));
                continue;
            }
            if taken == Passing::Mutable {
                let copy = local(&format!("left{position}"));
                write_backs.push(quote!(_oracle::WriteBack::write_back(#name, &#copy);));
            }
            arguments.push(quote!(::std::borrow::ToOwned::to_owned(&*#name)));
        }
        let asyncness = takes_async_fn(declared).then(|| quote!(async));
        let (statements, out) =
            self.invoke(&quote!(__caller.key()), &arguments, asyncness.is_some());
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
                let __bracket = __caller.enter();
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
        let conditions = assumption.conditions();
        let call = self.call_with(assumption, None, &references);
        quote!(#(#conditions)* __caller.assume(#call);)
    }
}
