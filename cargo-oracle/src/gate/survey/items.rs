//! A suite taken apart into the items that the lock holds one by one.

use std::collections::BTreeMap;

use oracle_core::__cli::Declared;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr, Meta};

use crate::gate::lock::Kind;
use crate::source::declarations::attribute_name;
use crate::source::tokens::{is, normalized};

/// The options whose values the suite does not declare for itself.
const OPTIONS: [&str; 3] = ["errors", "panics", "data"];

#[derive(Default)]
pub struct Parts {
    /// The words of each, by its key in the lock.
    pub items: BTreeMap<String, Vec<String>>,
    pub options: BTreeMap<String, String>,
    /// What else its module holds.
    pub others: Vec<syn::Item>,
}

/// An item whose attribute is one of ours.
struct Marked {
    name: String,
    attribute: Attribute,
    /// With its other attributes.
    rest: TokenStream,
}

pub fn is_ours(attribute: &Attribute) -> bool {
    let name = attribute_name(&attribute.meta);
    name == "suite" || name == "differential" || Kind::of_attribute(&name).is_some()
}

impl Marked {
    /// By its tokens, since a function with no body is no item to `syn`.
    fn of(item: TokenStream) -> Option<Self> {
        let split = |input: ParseStream| {
            let attributes = input.call(Attribute::parse_outer)?;
            input.parse::<syn::Visibility>()?;
            Ok((attributes, input.parse::<TokenStream>()?))
        };
        let (mut attributes, item) = split.parse2(item).ok()?;
        let attribute = attributes.remove(attributes.iter().position(is_ours)?);
        Some(Self {
            name: attribute_name(&attribute.meta),
            attribute,
            rest: quote!(#(#attributes)* #item),
        })
    }

    fn arguments(&self) -> TokenStream {
        match &self.attribute.meta {
            Meta::List(list) => list.tokens.clone(),
            _ => TokenStream::new(),
        }
    }

    fn function_name(&self) -> String {
        let mut words = self.rest.clone().into_iter().map(|tree| tree.to_string());
        let name = words.find(|word| word == "fn").and_then(|_| words.next());
        name.unwrap_or_default().trim_start_matches("r#").to_owned()
    }
}

impl Parts {
    pub fn of_macro(declared: &Declared) -> syn::Result<Self> {
        let unmarked = || syn::Error::new(proc_macro2::Span::call_site(), "it has no attribute");
        let tokens = declared.source.replace("$crate", "crate").parse()?;
        let (suite, mut parts) = (Marked::of(tokens).ok_or_else(unmarked)?, Self::default());
        parts.add_arguments(suite.arguments())?;
        match &*suite.name {
            "differential" => parts.add_signature(suite.rest),
            "invariant" => parts.add(Kind::Invariant, &suite.function_name(), suite.rest),
            _ => {
                let module: syn::ItemMod = syn::parse2(suite.rest)?;
                for item in module.content.into_iter().flat_map(|content| content.1) {
                    parts.add_member(item, declared)?;
                }
            }
        }
        Ok(parts)
    }

    pub fn add(&mut self, kind: Kind, name: &str, code: impl ToTokens) {
        self.items.entry(kind.key(name)).or_default().extend(normalized(code));
    }

    fn add_member(&mut self, item: syn::Item, declared: &Declared) -> syn::Result<()> {
        let Some(member) = Marked::of(item.to_token_stream()) else {
            self.others.push(item);
            return Ok(());
        };
        let name = member.function_name();
        match Kind::of_attribute(&member.name) {
            Some(kind) if is_compiled(kind, &name, declared) => {
                self.add(kind, &name, member.arguments());
                self.add(kind, &name, member.rest);
            }
            Some(_) => {}
            None => {
                self.add_arguments(member.arguments())?;
                self.add_signature(member.rest);
            }
        }
        Ok(())
    }

    fn add_signature(&mut self, item: TokenStream) {
        let mut trees: Vec<_> = item.into_iter().collect();
        let is_function =
            trees.iter().any(|tree| matches!(tree, TokenTree::Ident(it) if it == "fn"));
        match trees.pop_if(|_| is_function) {
            Some(TokenTree::Group(body)) if body.delimiter() == Delimiter::Brace => {
                self.add(Kind::Implementation, "model", body.stream());
            }
            _semicolon => {}
        }
        trees.pop_if(|tree| is(tree, ','));
        self.add(Kind::Signature, "", TokenStream::from_iter(trees));
    }

    /// Implementations and options.
    fn add_arguments(&mut self, arguments: TokenStream) -> syn::Result<()> {
        let list = syn::punctuated::Punctuated::<Expr, syn::Token![,]>::parse_terminated;
        let mut closures = 0;
        for argument in list.parse2(arguments)? {
            let text = |tokens: &dyn ToTokens| normalized(tokens).concat();
            match &argument {
                Expr::Assign(option) if OPTIONS.contains(&&*text(&option.left)) => {
                    self.options.insert(text(&option.left), text(&option.right).replace('"', ""));
                }
                Expr::Assign(_) => {}
                Expr::Call(call) if text(&call.func) == "allow" => {}
                _ if text(&argument) == "isolate" => {}
                _ if text(&argument).contains('|') => {
                    closures += 1;
                    let name = format!("closure {closures}");
                    self.add(Kind::Implementation, &name, &argument);
                }
                _ => self.add(Kind::Implementation, &text(&argument), &argument),
            }
        }
        Ok(())
    }
}

/// Whether this build has an item that the source does.
pub fn is_compiled(kind: Kind, name: &str, declared: &Declared) -> bool {
    match kind {
        Kind::Implementation => declared.implementations.iter().any(|it| it == name),
        Kind::Mutant => declared.mutants.iter().any(|it| it == name),
        Kind::Normaliser | Kind::Comparison | Kind::Signature | Kind::Reference => true,
        _ => declared.items.iter().any(|it| it.0 == kind.noun() && it.1 == name),
    }
}
