//! Telling `oracle-core` what the suite consists of: where it is, its names, and its options.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;

use super::calls::Code;
use super::{Expansion, is_for_test};
use crate::features;
use crate::model::{Form, Member, Options, Role};
use crate::tokens::at;

impl Expansion<'_> {
    /// Statements that leave all this in the variable `__outline`.
    pub(super) fn outline(&self) -> TokenStream {
        let (name, is_module) = (self.suite.name.to_string(), self.suite.form == Form::Module);
        let for_test = || self.suite.attributes.iter().filter(|attribute| is_for_test(attribute));
        let is_ignored = for_test().any(|it| !it.path().is_ident("should_panic"));
        let should_panic = for_test().any(|it| it.path().is_ident("should_panic"));
        let (source, (features, has_default)) = (self.source, features::of_this_build());
        let statements = [
            self.describe_arguments(),
            self.describe_sides(),
            self.describe_items(),
            self.set_options(),
        ];
        quote! {
            let mut __outline = _oracle::Outline::new(&_oracle::Site {
                package: ::core::option_env!("CARGO_PKG_NAME"),
                manifest_dir: ::core::option_env!("CARGO_MANIFEST_DIR"),
                binary: ::core::option_env!("CARGO_BIN_NAME"),
                test_folder: ::core::option_env!("CARGO_TARGET_TMPDIR"),
                debug_assertions: ::core::cfg!(debug_assertions),
                features: _oracle::Features { enabled: &[#(#features),*], has_default: #has_default },
                file: ::core::file!(),
                line: ::core::line!(),
                source: #source,
                module_path: ::core::module_path!(),
                name: #name,
                is_module: #is_module,
                is_ignored: #is_ignored,
                should_panic: #should_panic,
            });
            #(#statements)*
        }
    }

    fn describe_arguments(&self) -> TokenStream {
        let inputs = self.inputs().iter().enumerate();
        let arguments =
            inputs.map(|(position, input)| self.describe_argument(position, &input.name()));
        quote!(#(__outline.argument(#arguments);)*)
    }

    pub(super) fn describe_argument(&self, position: usize, name: &str) -> TokenStream {
        let input = &self.inputs()[position];
        let (owned, probe) = (self.owned_type(input), self.probe(input));
        let plain = match input.expressions().next() {
            None => quote!(#probe.bare(#name)),
            Some(_) => quote!(_oracle::Argument::plain::<#owned>(#name)),
        };
        let fields = [
            (!self.dependencies(position).is_empty()).then(|| quote!(dependent: true,)),
            input.editable.then(|| quote!(editable: true,)),
            (!input.seeds.is_empty()).then(|| self.seeds(input)).map(|it| quote!(seeds: #it,)),
        ];
        match fields {
            [None, None, None] => plain,
            _ => quote!(_oracle::Argument { #(#fields)* ..#plain }),
        }
    }

    fn describe_sides(&self) -> TokenStream {
        let sides = self.sides().into_iter().enumerate().map(|(key, side)| {
            let (name, conditions) = (&side.name, side.conditions());
            match side.code {
                Code::Foreign(foreign) if foreign.is_c() => self.describe_c(key, foreign),
                Code::Foreign(foreign) => self.describe_foreign(key, foreign),
                Code::Member(Member { role: Role::Mutant(checks), .. }) => {
                    let checks = checks.iter().map(|check| check.unraw().to_string());
                    quote!(#(#conditions)* __outline.mutant(#key, #name, &[#(#checks),*]);)
                }
                _ => quote!(#(#conditions)* __outline.implementation(#key, #name);),
            }
        });
        quote!(#(#sides)*)
    }

    fn describe_items(&self) -> TokenStream {
        let suite = self.suite;
        if suite.form == Form::Property {
            let (name, asserts) =
                (suite.name.unraw().to_string(), suite.signature.output.is_none());
            return quote!(__outline.property(#name, #asserts););
        }
        let items = suite.members.iter().enumerate().filter_map(|(key, member)| {
            let role = match &member.role {
                Role::Assume => quote!(Assumption),
                Role::Invariant(_) => quote!(Invariant),
                Role::Relation => quote!(Relation),
                Role::Example => quote!(Example),
                Role::Waive(_) if member.parameters().len() == self.inputs().len() => {
                    quote!(InputWaiver)
                }
                Role::Waive(_) => quote!(OutputWaiver),
                Role::Implementation | Role::Mutant(_) | Role::Normalize | Role::Compare => {
                    return None;
                }
            };
            let reason =
                if let Role::Waive(reason) = &member.role { reason.value() } else { String::new() };
            let (name, conditions) = (member.name().unraw().to_string(), member.conditions());
            let spec = match &member.role {
                Role::Invariant(Some(spec)) => quote!(#(#conditions)* __outline.spec(#spec);),
                _ => quote!(),
            };
            Some(quote! {
                #(#conditions)* __outline.item(#key, _oracle::Role::#role, #name, #reason);
                #spec
            })
        });
        quote!(#(#items)*)
    }

    /// An option's value as a `u64`. A constant may have any integer type, and a literal any size.
    pub(super) fn whole(&self, name: &str, value: &syn::Expr) -> TokenStream {
        match value {
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(int), .. }) => {
                syn::LitInt::new(&format!("{}u64", int.base10_digits()), Span::call_site())
                    .into_token_stream()
            }
            _ => at(quote!(_oracle::Whole::whole(#value, &mut __outline, #name)), value),
        }
    }

    fn set_options(&self) -> TokenStream {
        let (krate, options) = (self.krate, &self.suite.options);
        let Options { timeout_nanos, tolerance, data, allow, .. } = options;
        let some = quote!(::core::option::Option::Some);
        let cases = options.cases.iter().map(|value| self.whole("cases", value));
        let seed = options.seed.iter().map(|value| self.whole("seed", value));
        let threads = options.threads.iter().map(|value| self.whole("threads", value));
        let (nanos, tolerance, data) = (timeout_nanos.iter(), tolerance.iter(), data.iter());
        let isolate = options.find("isolate").map(|_| quote!(__outline.options.isolate = true;));
        let panics = options.find("panics").map(|_| quote!(__outline.options.panics_agree = true;));
        quote! {
            #(__outline.options.cases = #cases;)*
            #(__outline.options.seed = #seed;)*
            #(__outline.options.threads = #some(#threads);)*
            #(__outline.options.timeout = ::core::time::Duration::from_nanos(#nanos);)*
            #(__outline.options.tolerance = #some(_oracle::Tolerance::float(#tolerance));)*
            #isolate
            #panics
            #(__outline.options.allow.push(#krate::Allow::#allow);)*
            #(__outline.options.data = #some(<str as ::std::borrow::ToOwned>::to_owned(&#data));)*
        }
    }
}
