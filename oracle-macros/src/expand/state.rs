//! A suite of a trait. Each method's arguments are drawn as a function's are, and one adapter calls
//! the methods and the checks on any side's type.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident};
use syn::Expr;
use syn::ext::IdentExt;

use super::Expansion;
use super::calls::{Code, Side};
use super::requirements::Need;
use crate::model::{Interface, Member, Method, Passing, Role, as_closure};
use crate::tokens::{at, text};

/// The type that stands for a method's arguments.
fn arguments_of(key: usize) -> Ident {
    format_ident!("__OracleArguments{key}")
}

impl Expansion<'_> {
    /// The body of the function that returns the suite.
    pub(super) fn state_body(&self, interface: &Interface) -> TokenStream {
        let name = &interface.declared.ident;
        let (mut types, mut calls, mut descriptions, mut asked) =
            (quote!(), quote!(), quote!(), Vec::new());
        for (key, method) in interface.methods.iter().enumerate() {
            let suite = self.suite.of_method(method);
            let expansion = Expansion { suite: &suite, ..*self };
            let (mut needs, conditions) = (expansion.input_needs(), &method.conditions);
            let call = expansion.call_method(name, method, &mut needs);
            let call = if self.suite.has_futures() { self.blocking(&call) } else { call };
            // What one method asks under a `cfg` may not get asked at all.
            let asked = if conditions.is_empty() { &mut asked } else { &mut Vec::new() };
            let (arguments, requirements) = (arguments_of(key), expansion.ask(needs, asked));
            let implemented = expansion.implement_arguments(&arguments, &requirements);
            let (spelling, parameters) =
                (expansion.spelling(method), expansion.describe_parameters());
            types.extend(quote! {
                #(#conditions)*
                #[derive(::core::default::Default)]
                struct #arguments;

                #(#conditions)*
                #implemented
            });
            calls.extend(quote!(#(#conditions)* #key => {
                let __input = _oracle::arguments_of::<#arguments>(__input);
                #call
            }));
            descriptions.extend(quote!(#(#conditions)* __interface.method::<#arguments>(#key, #spelling, #parameters);));
        }
        let members = self.suite.members.iter().enumerate();
        let checks = members.filter_map(|(key, member)| self.check_state(key, member));
        let assertions = self.suite.members.iter().map(assertion);
        let (sides, is_async, allow) = (self.sides(), self.suite.has_futures(), Self::generated());
        let starts = sides.iter().enumerate().map(|(key, side)| self.start(key, side));
        let constructors = sides.iter().map(|side| self.spell_constructor(side));
        let steps = self.suite.options.steps.iter().map(|steps| self.whole("steps", steps));
        let (runtime, opening, shown_name) = (self.runtime(), self.outline(), name.to_string());
        quote! {
            #runtime
            #types

            struct __OracleState<__OracleSide>(__OracleSide);

            #allow
            impl<__OracleSide: #name> _oracle::State for __OracleState<__OracleSide> {
                fn call(&mut self, __key: usize, __input: &dyn ::core::any::Any) -> _oracle::Returned {
                    match __key { #calls _ => _oracle::unknown_key() }
                }

                fn check(&mut self, __key: usize) -> _oracle::Judged {
                    match __key { #(#checks)* _ => _oracle::unknown_key() }
                }
            }

            fn __oracle_side(__input: impl #name + 'static) -> ::std::boxed::Box<dyn _oracle::State> {
                ::std::boxed::Box::new(__OracleState(__input))
            }

            #[allow(clippy::redundant_closure, clippy::redundant_closure_call)]
            fn __oracle_start(__key: usize) -> ::std::boxed::Box<dyn _oracle::State> {
                match __key { #(#starts)* _ => _oracle::unknown_key() }
            }

            #opening
            let mut __interface = _oracle::Interface::new(#shown_name, #is_async, __oracle_start);
            #descriptions
            __interface.constructors = ::std::vec![#(#constructors),*];
            __interface.assertions = &[#(#assertions),*];
            #(__interface.steps = ::core::option::Option::Some(#steps);)*
            __interface.finish(__outline)
        }
    }

    fn check_state(&self, key: usize, member: &Member) -> Option<TokenStream> {
        let (name, conditions) = (member.name(), member.conditions());
        let state = match member.role {
            Role::Invariant(_) => quote!(&self.0),
            Role::Example => quote!(&mut self.0),
            _ => return None,
        };
        let wait = member.is_async().then(|| quote!(.await));
        let call = at(quote!(#name(#state) #wait), member.output());
        let judged = quote!(_oracle::judged(#call));
        let judged = if self.suite.has_futures() { self.blocking(&judged) } else { judged };
        Some(quote!(#(#conditions)* #key => #judged,))
    }

    fn start(&self, key: usize, side: &Side) -> TokenStream {
        let conditions = side.conditions();
        let constructor = constructor(side);
        let call = at(quote!((#constructor)()), &constructor);
        let value = if self.suite.has_futures() {
            self.blocking(
                &quote!(let __made = #call; _oracle::Probe::of(&__made).future(__made).await),
            )
        } else {
            call
        };
        let place =
            side.member().and_then(Member::output).map_or(constructor, ToTokens::to_token_stream);
        let passed = at(quote!(__made), &place);
        quote!(#(#conditions)* #key => { let __made = #value; __oracle_side(#passed) })
    }

    /// The expression that makes a side, and `.await` if that is needed.
    fn spell_constructor(&self, side: &Side) -> TokenStream {
        let constructor = constructor(side);
        let closure = if let Code::Listed(listed) = side.code { as_closure(listed) } else { None };
        let spelt = match closure.map(|closure| &*closure.body) {
            Some(body @ (Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_))) => {
                format!("({})", text(body))
            }
            Some(body) => text(body),
            None => format!("{}()", text(&constructor)),
        };
        let wait = match side.member() {
            Some(member) => if member.is_async() { ".await" } else { "" }.to_token_stream(),
            None if self.suite.has_futures()
                && closure.is_none_or(|closure| closure.asyncness.is_none()) =>
            {
                let passed = at(quote!(__made), &constructor);
                quote!(_oracle::Probe::returned_by(#constructor).wait(|__made| __oracle_side(#passed)))
            }
            None => quote!(""),
        };
        quote!([#spelt, #wait])
    }
}

/// The members of an `Expansion` of one method.
impl<'a> Expansion<'a> {
    /// Calls it on `self.0` with the arguments in `__input`, and gives a `Returned`.
    fn call_method(
        &self,
        interface: &Ident,
        method: &Method,
        needs: &mut Vec<Need<'a>>,
    ) -> TokenStream {
        let name = &method.name;
        let (copies, passed, left) = self.lend(&self.copied_arguments());
        let inputs = self.suite.signature.inputs.iter();
        for input in inputs.filter(|input| input.passing() == Passing::Mutable) {
            needs.push(("Compared", &input.declared, self.owned_type(input)));
        }
        let wait = method.signature.is_async.then(|| quote!(.await));
        let store = self.store();
        let (kept, whole) =
            (self.kept(quote!(__returned), needs), self.combine(quote!(__returned), &left));
        quote! {
            #copies
            let __returned = { let __returned = #interface::#name(&mut self.0, #(#passed),*) #wait; #kept };
            let __is_err = _oracle::Probe::of(&__returned).is_err(&__returned);
            let __out = #whole;
            _oracle::Probe::of(&__out).returned(__out, __is_err, #store)
        }
    }

    fn describe_parameters(&self) -> TokenStream {
        let parameters = self.inputs().iter().enumerate().map(|(position, input)| {
            // Stored calls go by these names, and any number of arguments may be `_`.
            let name = Some(input.name()).filter(|name| name != "_").unwrap_or(position.to_string());
            let (argument, (passing, borrowed)) = (self.describe_argument(position, &name), Passing::of(&input.declared));
            let passing = match passing {
                Passing::Value => "",
                Passing::Shared => "&",
                Passing::Mutable => "&mut ",
            };
            quote!(_oracle::Parameter { argument: #argument, passing: #passing, type_name: ::core::any::type_name::<#borrowed>() })
        });
        quote!(::std::vec![#(#parameters),*])
    }
}

fn constructor(side: &Side) -> TokenStream {
    match side.code {
        Code::Listed(listed) => listed.to_token_stream(),
        Code::Member(member) => member.name().to_token_stream(),
        Code::Body(body) => body.sig.ident.to_token_stream(),
        Code::Foreign(foreign) => foreign.language.to_token_stream(),
    }
}

/// The statement of a test that asserts an invariant.
fn assertion(member: &Member) -> String {
    let call = format!(
        "{}(state){}",
        member.name().unraw(),
        if member.is_async() { ".await" } else { "" }
    );
    match &*text(member.output()) {
        "" | "()" => format!("{call};"),
        "bool" => format!("assert!({call});"),
        _ => format!("{call}.unwrap();"),
    }
}
