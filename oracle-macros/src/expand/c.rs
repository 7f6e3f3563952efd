//! Implementations in C: describing the signature, and copying the values there and back.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident};
use syn::ext::IdentExt;
use syn::{Fields, GenericArgument, Item, Path, PathArguments, Type};

use super::Expansion;
use super::calls::Code;
use crate::definitions;
use crate::model::{Foreign, Passing};
use crate::tokens::{at, text};

/// The names that need no looking up, beside those of numbers.
const STANDARD: [&str; 3] = ["bool", "str", "String"];

/// An item of the trait, for a type.
fn of(ty: &dyn ToTokens, item: TokenStream) -> TokenStream {
    at(quote!(<#ty as _oracle::Crosses<__OracleSuite>>::#item), ty)
}

impl Expansion<'_> {
    pub(super) fn describe_c(&self, key: usize, foreign: &Foreign) -> TokenStream {
        let (signature, target) = (&self.suite.signature, &foreign.text);
        let declared =
            self.inputs().iter().map(|it| format!("{}: {}", it.name(), text(&it.declared)));
        let output =
            signature.output.as_ref().map(|it| format!(" -> {}", text(it))).unwrap_or_default();
        let written = format!(
            "fn {}({}){output}",
            self.suite.name.unraw(),
            Vec::from_iter(declared).join(", ")
        );
        let parameters = self.inputs().iter().map(|input| {
            let (passed, behind) = Passing::of(&input.declared);
            let passed = match passed {
                Passing::Value => quote!(Value),
                Passing::Shared => quote!(Shared),
                Passing::Mutable => quote!(Mutable),
            };
            let (name, shape) = (input.name(), of(behind, quote!(shape)));
            quote!((#name, _oracle::Passed::#passed, #shape()))
        });
        let options = ["sources", "include", "flags", "libraries"].map(|option| {
            let given = self.suite.options.c.iter().find(|given| given.0 == format!("c_{option}"));
            let strings =
                given.map(|(_, value)| at(quote!(_oracle::Strings::strings(&#value)), value));
            let (option, strings) =
                (format_ident!("{option}"), strings.unwrap_or(quote!(::std::vec::Vec::new())));
            quote!(#option: #strings)
        });
        let returned = of(&self.returned_type(), quote!(shape));
        let target = at(quote!(::core::convert::AsRef::<str>::as_ref(&#target)), target);
        quote! {
            __outline.c(#key, _oracle::CFunction {
                text: ::std::borrow::ToOwned::to_owned(#target),
                signature: #written,
                parameters: ::std::vec![#(#parameters),*],
                returned: #returned(),
                #(#options),*
            });
        }
    }

    /// `fn __oracle_pack(to, &arguments…)` and what its types need, and the statement that adds an
    /// input to a batch.
    pub(super) fn pack(&self) -> Option<(TokenStream, TokenStream)> {
        self.suite.options.foreign.iter().find(|it| it.is_c())?;
        let (names, arguments) = (self.parameter_names(), self.arguments());
        let types: Vec<_> =
            self.inputs().iter().map(|input| Passing::of(&input.declared).1).collect();
        let packs = types.iter().map(|behind| of(behind, quote!(pack)));
        let mut own = OwnTypes::default();
        for ty in types.iter().copied().chain(&self.suite.signature.output) {
            own.add(ty, None);
        }
        let implementations = own.implementations;
        let items = quote! {
            #implementations
            #[inline(always)]
            #[allow(unused_variables, clippy::all, clippy::pedantic, clippy::nursery)]
            fn __oracle_pack(__to: &mut _oracle::Packed, #(#names: &#types),*) {
                #(#packs(#names, __to);)*
            }
        };
        Some((items, quote!(__batch.pack(&|__to| __oracle_pack(__to, #(#arguments),*));)))
    }

    /// The arm of `__oracle_call` that the sides in C share.
    pub(super) fn call_c(&self) -> Option<TokenStream> {
        let sides = self.sides().into_iter().enumerate();
        let in_c = sides.filter(|(_, side)| matches!(side.code, Code::Foreign(it) if it.is_c()));
        let keys: Vec<_> = in_c.map(|(key, _)| key).collect();
        keys.first()?;
        let (names, lent) = (self.parameter_names(), self.lent_parameters());
        let write_backs = self.left().into_iter().map(|position| {
            let (name, behind) =
                (&names[position], Passing::of(&self.inputs()[position].declared).1);
            let unpack = of(behind, quote!(unpack));
            quote!(<#behind as _oracle::WriteBack>::write_back(#name, &#unpack(&mut __reply));)
        });
        let unpack = of(&self.returned_type(), quote!(unpack));
        let returned = at(quote!(#unpack(&mut __reply)), &self.suite.signature.output);
        Some(quote! {
            __key if #(__key == #keys)||* => {
                let mut __reply = _oracle::call_c(__key, &|__to| __oracle_pack(__to, #(#lent),*));
                #[allow(clippy::let_unit_value)]
                let __returned = #returned;
                #(#write_backs)*
                __returned
            }
        })
    }
}

/// The user's structs and enums.
#[derive(Default)]
struct OwnTypes {
    seen: Vec<String>,
    implementations: TokenStream,
}

impl OwnTypes {
    /// Adds those that `ty` names. `outer` is the type that it is a part of, as the suite can name that.
    fn add(&mut self, ty: &Type, outer: Option<&Path>) {
        let path = match ty {
            Type::Array(it) => return self.add(&it.elem, outer),
            Type::Slice(it) => return self.add(&it.elem, outer),
            Type::Group(it) => return self.add(&it.elem, outer),
            Type::Paren(it) => return self.add(&it.elem, outer),
            Type::Path(it) => &it.path,
            _ => return,
        };
        let Some(last) = path.segments.last() else { return };
        if let PathArguments::AngleBracketed(inner) = &last.arguments {
            for argument in &inner.args {
                if let GenericArgument::Type(inner) = argument {
                    self.add(inner, outer);
                }
            }
            return;
        }
        let name = last.ident.unraw().to_string();
        let is_number = name.starts_with(['i', 'u', 'f'])
            && (name[1..].parse::<u8>().is_ok() || &name[1..] == "size");
        if is_number || STANDARD.contains(&&*name) || self.seen.contains(&name) {
            return;
        }
        self.seen.push(name.clone());
        // A part is taken to be in scope, or else to be where the whole is.
        let mut path = outer.unwrap_or(path).clone();
        if let Some(own) = path.segments.last_mut() {
            let place = own.ident.span();
            own.ident = last.ident.clone();
            own.ident.set_span(place);
        }
        let methods = match definitions::find(&path) {
            Some(Item::Type(alias)) => return self.add(&alias.ty, Some(&path)),
            Some(Item::Struct(it)) => {
                it.fields.iter().for_each(|field| self.add(&field.ty, Some(&path)));
                of_struct(&name, &it.fields)
            }
            Some(Item::Enum(it)) => of_enum(&name, &it),
            _ => None,
        };
        let allow = Expansion::generated();
        self.implementations.extend(methods.map(|[shape, pack, unpack]| {
            quote! {
                #allow
                impl _oracle::Crosses<__OracleSuite> for #path {
                    type Owned = Self;
                    fn shape() -> _oracle::Shape { #shape }
                    fn pack(&self, __to: &mut _oracle::Packed) { #pack }
                    fn unpack(__from: &mut _oracle::CReply) -> Self { #unpack }
                }
            }
        }));
    }
}

/// The bodies of the three methods. The types of the fields are inferred, since they may not be in scope.
fn of_struct(name: &str, fields: &Fields) -> Option<[TokenStream; 3]> {
    let members: Vec<_> = fields.members().collect();
    let field =
        |member| quote!(_oracle::Field::<__OracleSuite, _>::of(|__whole: &Self| &__whole.#member));
    let accessors: Vec<_> = members.iter().map(field).collect();
    let shape = match (fields, &accessors[..]) {
        (Fields::Unnamed(_), [only]) => quote!(#only.shape()),
        (Fields::Named(_), [_, ..]) => {
            let names = fields.iter().flat_map(|it| &it.ident).map(|it| it.unraw().to_string());
            quote!(_oracle::Shape::Struct(#name, ::std::vec![#((#names, #accessors.shape())),*]))
        }
        _ => return None,
    };
    let pack = quote!(#(_oracle::Crosses::<__OracleSuite>::pack(&self.#members, __to);)*);
    Some([shape, pack, quote!(Self { #(#members: #accessors.unpack(__from)),* })])
}

/// A variant crosses as its discriminant.
fn of_enum(name: &str, item: &syn::ItemEnum) -> Option<[TokenStream; 3]> {
    let is_plain = item.variants.iter().all(|variant| matches!(variant.fields, Fields::Unit));
    let variants: Vec<_> = item.variants.iter().map(|variant| &variant.ident).collect();
    is_plain.then(|| {
        let pack =
            quote!(__to.integer(match self { #(Self::#variants => Self::#variants as i64),* }));
        let unpack = quote! {
            match __from.integer() {
                #(__value if __value == Self::#variants as i64 => Self::#variants,)*
                __value => _oracle::CReply::refuse(&__value, #name),
            }
        };
        [quote!(_oracle::Shape::Enum), pack, unpack]
    })
}
