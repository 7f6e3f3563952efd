//! `#[derive(Json)]`, for the types of `oracle-core` itself. Its module `json` says how to use it.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Attribute, Data, DataEnum, DeriveInput, Fields, Ident, LitStr, Path, Result};

#[derive(Default)]
struct JsonOptions {
    rename: Option<String>,
    with: Option<Path>,
    computed: Vec<Ident>,
    then: Option<Ident>,
    default: bool,
    omit_null: bool,
    flatten: bool,
}

impl JsonOptions {
    fn parse(attributes: &[Attribute]) -> Result<JsonOptions> {
        let mut options = JsonOptions::default();
        for attribute in attributes.iter().filter(|it| it.path().is_ident("json")) {
            attribute.parse_nested_meta(|meta| {
                match meta.path.require_ident()?.to_string().as_str() {
                    "rename" => options.rename = Some(meta.value()?.parse::<LitStr>()?.value()),
                    "with" => options.with = Some(meta.value()?.parse()?),
                    "computed" => options.computed.push(meta.value()?.parse()?),
                    "then" => options.then = Some(meta.value()?.parse()?),
                    "default" => options.default = true,
                    "omit_null" => options.omit_null = true,
                    "flatten" => options.flatten = true,
                    _ => return Err(meta.error("no such option")),
                }
                Ok(())
            })?;
        }
        Ok(options)
    }
}

pub fn derive(input: DeriveInput) -> Result<TokenStream> {
    let name = &input.ident;
    let (write, read, inherent) = match &input.data {
        Data::Struct(data) => {
            let Shape { pattern, write, read } = shape(&data.fields, &input.attrs)?;
            (quote!(let Self #pattern = self; #write), quote!(Ok(Self #read)), None)
        }
        Data::Enum(data) => variants(data)?,
        Data::Union(_) => return Err(syn::Error::new(name.span(), "a union has no JSON form")),
    };
    Ok(quote! {
        const _: () = {
            use crate::json::{self, Json, JsonError};

            impl Json for #name {
                fn to_value(&self) -> ::serde_json::Value { #write }
                fn from_value(__json: &::serde_json::Value) -> Result<Self, JsonError> { #read }
            }

            impl #name { #inherent }

            json::serde_for_the_cli!(#name);
        };
    })
}

/// The fields of a struct or of a variant.
struct Shape {
    /// Binds what `write` uses.
    pattern: TokenStream,
    write: TokenStream,
    /// Follows the name in an expression.
    read: TokenStream,
}

fn shape(fields: &Fields, attributes: &[Attribute]) -> Result<Shape> {
    if let Fields::Unnamed(_) = fields {
        let (write, read) = (quote!(Json::to_value(inner)), quote!((Json::from_value(__json)?)));
        return Ok(Shape { pattern: quote!((inner)), write, read });
    }
    let outer = JsonOptions::parse(attributes)?;
    let (mut pattern, mut write, mut read) = (Vec::new(), Vec::new(), Vec::new());
    for field in fields {
        let (name, options) = (field.ident.as_ref().unwrap(), JsonOptions::parse(&field.attrs)?);
        let (bound, key) = (format_ident!("__{name}"), options.rename.unwrap_or(name.to_string()));
        pattern.push(quote!(#name: #bound));
        let with = options.with.map_or(quote!(Json), |module| quote!(#module));
        let value = quote!(#with::to_value(#bound));
        write.push(match (options.flatten, options.omit_null) {
            (true, _) => quote!(flatten(#value)),
            (_, true) => quote!(unless_null(#key, #value)),
            _ => quote!(field(#key, #value)),
        });
        read.push(match (options.flatten, options.default || outer.default) {
            (true, _) => quote!(#name: #with::from_value(__json)?),
            (_, true) => quote!(#name: json::field_or_default(__json, #key, #with::from_value)?),
            _ => quote!(#name: json::field(__json, #key, #with::from_value)?),
        });
    }
    let then = outer.then.iter();
    for method in outer.computed {
        let key = method.to_string();
        write.push(quote!(field(#key, Json::to_value(&self.#method()))));
    }
    Ok(Shape {
        pattern: quote!({ #(#pattern),* }),
        write: quote!(json::Object::default()#(.#write)*.end()),
        read: quote!({ #(#read),* } #(.#then())*),
    })
}

/// How to write and read an enum, and its method `name` if it has only names.
fn variants(data: &DataEnum) -> Result<(TokenStream, TokenStream, Option<TokenStream>)> {
    let (mut writes, mut reads, mut names) = (Vec::new(), Vec::new(), Vec::new());
    for variant in &data.variants {
        let (name, options) = (&variant.ident, JsonOptions::parse(&variant.attrs)?);
        let tag = options.rename.unwrap_or_else(|| kebab_case(name));
        if let Fields::Unit = variant.fields {
            writes.push(quote!(Self::#name => #tag.into()));
            reads.push(quote!((#tag, _) => Self::#name));
            names.push(quote!(Self::#name => #tag));
        } else {
            let Shape { pattern, write, read } = shape(&variant.fields, &variant.attrs)?;
            writes.push(quote! {
                Self::#name #pattern => json::Object::default().field(#tag, #write).end()
            });
            reads.push(quote!((#tag, __json) => Self::#name #read));
        }
    }
    let read = quote! {
        Ok(match json::variant(__json) {
            #(#reads,)*
            _ => return Err(JsonError::expected("a known variant")),
        })
    };
    if names.len() < data.variants.len() {
        return Ok((quote!(match self { #(#writes),* }), read, None));
    }
    let name = quote!(pub(crate) fn name(&self) -> &'static str { match self { #(#names),* } });
    Ok((quote!(self.name().into()), read, Some(name)))
}

fn kebab_case(name: &Ident) -> String {
    let mut words = String::new();
    for letter in name.to_string().chars() {
        if letter.is_uppercase() && !words.is_empty() {
            words.push('-');
        }
        words.push(letter.to_ascii_lowercase());
    }
    words
}
