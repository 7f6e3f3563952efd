//! Calling the implementations. One function takes the signature's arguments and a key, so a
//! relation or an example is compiled once however many implementations there are.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident};
use syn::ext::IdentExt;
use syn::{Attribute, Expr, ItemFn};

use super::parameters::may_coerce;
use super::{Expansion, is_for_test, local};
use crate::model::{Foreign, Form, Member, Role, as_closure, as_sync, unadapted};
use crate::tokens::{self, at, fill_signature, find_word};

/// An implementation or a mutant. Its key is its place among them.
pub(super) struct Side<'a> {
    pub name: String,
    pub code: Code<'a>,
}

pub(super) enum Code<'a> {
    Listed(&'a Expr),
    Body(&'a ItemFn),
    Member(&'a Member),
    Foreign(&'a Foreign),
}

impl<'a> Side<'a> {
    pub fn member(&self) -> Option<&'a Member> {
        if let Code::Member(member) = self.code { Some(member) } else { None }
    }

    pub fn conditions(&self) -> Vec<&'a Attribute> {
        self.member().map(Member::conditions).unwrap_or_default()
    }
}

/// Longer closures are named by their place in the list.
const MAX_NAME: usize = 40;

/// The lints that a function would break only because a suite dictates its shape.
fn imposed_shape() -> TokenStream {
    quote! {
        #[allow(
            clippy::ptr_arg, clippy::trivially_copy_pass_by_ref, clippy::needless_pass_by_value, clippy::ref_option,
            clippy::unnecessary_wraps, clippy::too_many_arguments, clippy::borrowed_box, clippy::type_complexity,
            clippy::result_unit_err, clippy::unused_async
        )]
    }
}

fn is_closure(expression: &Expr) -> bool {
    as_closure(unadapted(expression)).is_some()
}

/// Whether a body ends in `Ok(…)` and fails only through `?`, which leaves its error's type open.
fn names_no_error(function: &ItemFn) -> bool {
    let statements = &function.block.stmts;
    let last_but_one = Vec::from_iter(quote!(#(#statements)*)).into_iter().nth_back(1);
    last_but_one.is_some_and(|tree| tree.to_string() == "Ok")
        && ["Err", "return"].iter().all(|word| find_word(&function.block, word).is_none())
}

impl<'a> Expansion<'a> {
    pub(super) fn sides(&self) -> Vec<Side<'a>> {
        let suite = self.suite;
        let side = |name, code| Side { name, code };
        let listed = suite.listed.iter().enumerate().map(|(at, listed)| {
            let text = tokens::text(unadapted(listed));
            let is_long = is_closure(listed) && text.len() > MAX_NAME;
            side(if is_long { format!("closure {}", at + 1) } else { text }, Code::Listed(listed))
        });
        let name = if suite.form == Form::Property {
            suite.name.unraw().to_string()
        } else {
            "model".to_owned()
        };
        let body = suite.body.iter().map(|body| side(name.clone(), Code::Body(body)));
        let members = suite.members_that(Role::is_side);
        let members = members.map(|it| side(it.name().unraw().to_string(), Code::Member(it)));
        // Last, so that a case that Rust skips costs no call of a worker.
        let foreign = suite.options.foreign.iter();
        let foreign = foreign.map(|foreign| side(String::new(), Code::Foreign(foreign)));
        listed.chain(body).chain(members).chain(foreign).collect()
    }

    /// A function as it is emitted: `Result<T, _>` is not Rust, so the `_` is filled in.
    fn function(&self, function: &ItemFn, is_side: bool) -> TokenStream {
        let mut function = function.clone();
        if self.suite.options.any_error_agrees() {
            let hole = match is_side {
                true if names_no_error(&function) => {
                    quote!(::std::boxed::Box<dyn ::std::error::Error>)
                }
                true => quote!(impl ::core::fmt::Debug),
                false => self.any_error(),
            };
            fill_signature(&mut function.sig, &hole);
        }
        let allow = imposed_shape();
        quote!(#allow #function)
    }

    pub(super) fn member(&self, member: &Member) -> TokenStream {
        self.function(&member.function, member.role.is_side())
    }

    /// `fn __oracle_call(key, arguments…) -> Returned`.
    pub(super) fn dispatch(&self) -> TokenStream {
        let returned = self.returned_type();
        let names = self.parameter_names();
        let types = self.inputs().iter().map(|input| &input.declared);
        let (generics, _, bounds) = self.suite.signature.generics.split_for_impl();
        let sides = self.sides().into_iter().filter(|side| !matches!(side.code, Code::Foreign(_)));
        let otherwise = self.call_foreign().unwrap_or(quote!(_oracle::unknown_key()));
        let in_c = self.call_c();
        let arms = sides.enumerate().map(|(index, side)| {
            let (conditions, call) = (side.conditions(), self.call_side(&side.code, &names));
            quote!(#(#conditions)* #index => #call,)
        });
        // Calling a closure directly would not tell it the types of its parameters.
        let apply = self.suite.listed.iter().any(is_closure).then(|| {
            let types: Vec<_> = (0..names.len()).map(|at| format_ident!("A{at}")).collect();
            quote! {
                #[inline(always)]
                fn __oracle_apply<#(#types,)* R>(#(#names: #types,)* __closure: impl ::core::ops::FnOnce(#(#types),*) -> R) -> R {
                    __closure(#(#names),*)
                }
            }
        });
        let (allow, asyncness) =
            (imposed_shape(), self.suite.calls_are_async().then(|| quote!(async)));
        quote! {
            #allow
            #[allow(clippy::future_not_send, clippy::match_single_binding, clippy::needless_return, clippy::unit_arg, clippy::needless_lifetimes, clippy::elidable_lifetime_names, clippy::redundant_closure, clippy::redundant_closure_for_method_calls)]
            #asyncness fn __oracle_call #generics(__key: usize, #(#names: #types),*) -> #returned #bounds {
                #apply
                match __key { #(#arms)* #in_c _ => #otherwise }
            }
        }
    }

    pub(super) fn parameter_names(&self) -> Vec<Ident> {
        (0..self.inputs().len()).map(|position| local(&format!("argument{position}"))).collect()
    }

    fn call_side(&self, code: &Code, names: &[Ident]) -> TokenStream {
        let call = |callee: &dyn ToTokens| {
            let arguments = names.iter().map(|name| at(quote!(#name), callee));
            let arguments =
                at(quote!((#(#arguments),*)), callee.to_token_stream().into_iter().last());
            quote!(#callee #arguments)
        };
        let output = &self.suite.signature.output;
        let (item, call, place) = match code {
            Code::Foreign(_) => unreachable!("they share one arm"),
            Code::Listed(listed) => {
                let callee = unadapted(listed);
                let mut call = if is_closure(callee) {
                    at(quote!(__oracle_apply(#(#names,)* #callee)), callee)
                } else {
                    call(callee)
                };
                if self.suite.signature.is_async && as_sync(listed).is_none() {
                    let pinned = quote!(::core::pin::pin!(#call));
                    let future = self.convert(quote!(Awaited<_>), quote!(future), &pinned, callee);
                    call = at(quote!(#future.await), callee);
                }
                (None, call, quote!(#callee))
            }
            Code::Member(member) => {
                let parameters = names.iter().zip(self.inputs()).zip(member.parameters());
                let arguments = parameters.map(|((name, input), declared)| {
                    self.forward(member, &quote!(#name), input, declared)
                });
                let name = member.name();
                let place = member.output().map_or(quote!(#name), ToTokens::to_token_stream);
                let wait = member.is_async().then(|| quote!(.await));
                (None, quote!(#name(#(#arguments),*) #wait), place)
            }
            // In a block of its own, it can call itself and does not capture a listed path.
            Code::Body(body) => {
                let mut body = (*body).clone();
                body.vis = syn::Visibility::Inherited;
                body.attrs.retain(|attribute| {
                    !is_for_test(attribute) && !attribute.path().is_ident("doc")
                });
                let (call, wait) =
                    (call(&body.sig.ident), body.sig.asyncness.map(|_| quote!(.await)));
                (Some(self.function(&body, true)), quote!(#call #wait), quote!(#output))
            }
        };
        let call = if self.suite.form == Form::Property {
            let call = at(call, output);
            quote!(_oracle::judged(#call))
        } else if self.erases_errors() {
            self.convert(quote!(Erased<_>), quote!(output), &call, &place)
        } else if item.is_some() || may_coerce(output) {
            call
        } else {
            self.convert(quote!(Output<_>), quote!(output), &call, &place)
        };
        // With `return`, a mismatch is with the signature and not with another arm.
        let call = quote!(return #call);
        if item.is_some() { quote!({ #item #call }) } else { call }
    }

    /// Statements that call the side `key` and leave what it returned in the variable `__returned`.
    /// Also the expression for `Out`. `arguments` are as [`lend`](Self::lend) takes them.
    pub(super) fn invoke(
        &self,
        key: &TokenStream,
        arguments: &[TokenStream],
        may_await: bool,
    ) -> (TokenStream, TokenStream) {
        let (copies, passed, left) = self.lend(arguments);
        let call = quote!(__oracle_call(#key, #(#passed),*));
        let call = match (self.suite.calls_are_async(), may_await) {
            (false, _) => call,
            (true, true) => quote!(#call.await),
            (true, false) => quote!(_oracle::block_on(__oracle_runtime, #call)),
        };
        (quote!(#copies let __returned = #call;), self.combine(quote!(__returned), &left))
    }

    pub(super) fn call(&self) -> TokenStream {
        let (statements, out) = self.invoke(&quote!(__key), &self.copied_arguments(), false);
        let probe = match self.suite.form {
            Form::Property => quote!(::core::option::Option::None),
            _ => quote!(_oracle::Probe::of(&__returned).is_err(&__returned)),
        };
        quote! {
            fn call<'__a>(&self, __key: usize, __input: &'__a Self::Input) -> (Self::Out<'__a>, ::core::option::Option<bool>) {
                #statements
                let __is_err = #probe;
                (#out, __is_err)
            }
        }
    }
}
