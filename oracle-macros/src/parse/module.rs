//! A `#[suite]` module, and the items in it that have our attributes.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Ident, Item, ItemMod, LitStr, Meta, Result, Token};

use super::input::{self, is_lint};
use super::{Function, interface, nearest, options};
use crate::model::{Form, Member, Options, Role, Signature, Suite, typed};
use crate::tokens::refuse;

const ATTRIBUTES: [&str; 10] = [
    "differential",
    "implementation",
    "invariant",
    "relation",
    "example",
    "assume",
    "normalize",
    "compare",
    "waive",
    "mutant",
];

/// The name of one of our attributes, however it is qualified.
pub fn our_name(attribute: &Attribute) -> Option<&Ident> {
    let last = &attribute.path().segments.last()?.ident;
    ATTRIBUTES.iter().any(|name| last == name).then_some(last)
}

pub fn parse(item: TokenStream, options: Options) -> Result<Suite> {
    let module = match syn::parse2(item)? {
        Item::Mod(module @ ItemMod { content: Some(_), .. }) => module,
        Item::Mod(module) => {
            return refuse(module, "`#[suite]` needs the module's items written inline, in braces");
        }
        _ => {
            return Err(Error::new(
                Span::call_site(),
                "`#[suite]` goes on a module; a function takes `#[differential]` or `#[invariant]`",
            ));
        }
    };
    let mut suite = Suite::new(Form::Module, module.ident, options);
    (suite.visibility, suite.attributes) = (module.vis, module.attrs);
    let mut signature = None;
    for item in module.content.into_iter().flat_map(|(_, items)| items) {
        if let Item::Trait(declared) = &item
            && let Some(place) = declared
                .attrs
                .iter()
                .position(|a| our_name(a).is_some_and(|name| name == "differential"))
        {
            let mut declared = declared.clone();
            let attribute = declared.attrs.remove(place);
            refuse_test_attributes(&declared.attrs)?;
            differential(&attribute, &declared.attrs, signature.is_some(), &mut suite)?;
            signature = Some(Signature::default());
            suite.interface = Some(interface::parse(declared)?);
            continue;
        }
        let Some((name, attribute, Function { mut item, has_body })) = take_attribute(&item)?
        else {
            suite.others.push(keep(item)?);
            continue;
        };
        refuse_test_attributes(&item.attrs)?;
        if name == "differential" {
            differential(&attribute, &item.attrs, signature.is_some(), &mut suite)?;
            signature = Some(input::signature(&mut item.sig)?);
            suite.body = has_body.then_some(item);
            continue;
        }
        let role = role(&name, &attribute)?;
        if !has_body {
            return refuse(&item.sig, format!("`#[{name}]` needs a body"));
        }
        suite.members.push(Member { role, span: name.span(), function: item });
    }

    let first = suite.members.iter_mut().find(|member| matches!(member.role, Role::Implementation));
    suite.signature = match (signature, first) {
        (Some(signature), _) => signature,
        (None, Some(first)) => input::signature(&mut first.function.sig)?,
        (None, None) => {
            let message = "this suite has nothing to test; add a `#[differential(…)]` signature or an `#[implementation]`";
            return refuse(&suite.name, message);
        }
    };
    let parameters = suite.members.iter().flat_map(|member| typed(&member.function.sig));
    let attributes = parameters.flat_map(|parameter| &parameter.attrs);
    if let Some(stray) = attributes.into_iter().find(|attribute| !is_lint(attribute)) {
        let message = "input attributes go on the `#[differential]`, or on the first `#[implementation]` if there is none";
        return refuse(stray, message);
    }
    Ok(suite)
}

fn refuse_test_attributes(attributes: &[Attribute]) -> Result<()> {
    let is_for_test = |a: &&Attribute| {
        ["test", "ignore", "should_panic"].iter().any(|name| a.path().is_ident(name))
    };
    let Some(stray) = attributes.iter().find(is_for_test) else { return Ok(()) };
    let fix = if stray.path().is_ident("test") { "remove this" } else { "put this on the module" };
    refuse(stray, format!("a suite is one test, which the macro writes; {fix}"))
}

/// Reads a `#[differential]` that stands beside `others` into the suite.
fn differential(
    attribute: &Attribute,
    others: &[Attribute],
    is_second: bool,
    suite: &mut Suite,
) -> Result<()> {
    if is_second {
        return refuse(
            our_name(attribute),
            "a suite has one `#[differential]`; list every implementation in the first",
        );
    }
    if let Some(condition) = others.iter().find(|other| other.path().is_ident("cfg")) {
        return refuse(
            condition,
            "a suite can't do without its signature; put this `cfg` on the module",
        );
    }
    if let Meta::List(list) = &attribute.meta {
        suite.listed = options::parse(list.tokens.clone(), &mut suite.options)?;
    }
    Ok(())
}

/// If the item has one of our attributes: its name, the attribute, and the function without it.
fn take_attribute(item: &Item) -> Result<Option<(Ident, Attribute, Function)>> {
    let outer = |input: ParseStream| {
        let attributes = input.call(Attribute::parse_outer)?;
        input.parse::<TokenStream>().map(|_| attributes)
    };
    let attributes = syn::parse::Parser::parse2(outer, item.to_token_stream())?;
    let mut ours = attributes
        .iter()
        .filter_map(|attribute| Some((our_name(attribute)?.clone(), attribute.clone())));
    let Some((name, attribute)) = ours.next() else {
        return attributes.iter().try_for_each(check_spelling).map(|()| None);
    };
    if let Some((second, _)) = ours.next() {
        return refuse(
            &second,
            format!("this function is already `#[{name}]`; write a second function"),
        );
    }
    let mut function = Function::parse(item.to_token_stream(), &name.to_string())?;
    function.item.attrs.retain(|attribute| our_name(attribute).is_none());
    Ok(Some((name, attribute, function)))
}

/// Left to rustc, a misspelt attribute would also cause errors about the item that went missing.
fn check_spelling(attribute: &Attribute) -> Result<()> {
    let Some(name) = attribute.path().get_ident() else { return Ok(()) };
    let Some(near) = nearest(&name.to_string(), ATTRIBUTES) else { return Ok(()) };
    let message = format!("unknown attribute `{name}`; did you mean `{near}`?");
    refuse(name, message)
}

/// Whether an item means something only to `#[suite]`, or was meant to.
pub fn is_ours(item: &Item) -> bool {
    !matches!(take_attribute(item), Ok(None)) || keep(item.clone()).is_err()
}

/// An item that is not ours.
fn keep(item: Item) -> Result<TokenStream> {
    match &item {
        Item::Fn(function) => {
            // It would be passed on to the attribute's use outside a suite, and check nothing here.
            let hides_ours = |attribute: &&Attribute| {
                let last =
                    crate::tokens::leaves(&attribute.meta).into_iter().map(|leaf| leaf.to_string());
                attribute.path().is_ident("cfg_attr")
                    && last.skip(2).any(|word| ATTRIBUTES.contains(&&*word))
            };
            match function.attrs.iter().find(hides_ours) {
                Some(attribute) => refuse(
                    attribute,
                    "a suite can't see through `cfg_attr`; use `#[cfg(…)]` and the plain attribute",
                ),
                None => Ok(item.into_token_stream()),
            }
        }
        // `use super::*` may bring in nothing but our attributes, which are gone once expanded.
        Item::Use(_) => Ok(quote::quote!(#[allow(unused_imports, clippy::wildcard_imports)] #item)),
        _ => Ok(item.into_token_stream()),
    }
}

fn role(name: &Ident, attribute: &Attribute) -> Result<Role> {
    let is_bare = matches!(attribute.meta, Meta::Path(_));
    Ok(match &*name.to_string() {
        "waive" => match attribute.parse_args::<LitStr>() {
            Ok(reason) if !reason.value().trim().is_empty() => Role::Waive(reason),
            _ => {
                return refuse(
                    attribute,
                    "a waiver needs its reason, as in `#[waive(\"rounds half to even\")]`",
                );
            }
        },
        "mutant" if is_bare => Role::Mutant(Vec::new()),
        "mutant" => Role::Mutant(attribute.parse_args_with(caught_by).map_err(|_| {
            Error::new_spanned(
                attribute,
                "write this as `#[mutant]`, or as `#[mutant(caught_by(check, …))]`",
            )
        })?),
        "invariant" if !is_bare => Role::Invariant(Some(spec(attribute)?)),
        _ if mentions_spec(attribute) => {
            return refuse(
                &attribute.meta,
                format!("only invariants are grouped into specs; write just `#[{name}]`"),
            );
        }
        _ if !is_bare => {
            return refuse(
                &attribute.meta,
                format!("in a suite, `#[{name}]` takes no arguments; options go in `#[suite(…)]`"),
            );
        }
        "implementation" => Role::Implementation,
        "invariant" => Role::Invariant(None),
        "relation" => Role::Relation,
        "example" => Role::Example,
        "assume" => Role::Assume,
        "normalize" => Role::Normalize,
        _ => Role::Compare,
    })
}

fn mentions_spec(attribute: &Attribute) -> bool {
    let Meta::List(list) = &attribute.meta else { return false };
    list.tokens.clone().into_iter().next().is_some_and(|first| first.to_string() == "spec")
}

fn spec(attribute: &Attribute) -> Result<LitStr> {
    let parsed = attribute.parse_args_with(|input: ParseStream| {
        let (_, _, name): (Ident, Token![=], LitStr) =
            (input.parse()?, input.parse()?, input.parse()?);
        input.parse::<Option<Token![,]>>().map(|_| name)
    });
    let message = match parsed {
        _ if !mentions_spec(attribute) => {
            "in a suite, `#[invariant]` takes only `spec = \"name\"`; options go in `#[suite(…)]`"
        }
        Ok(name) if !name.value().trim().is_empty() => return Ok(name),
        _ => "an invariant names one spec, as in `#[invariant(spec = \"by_the_book\")]`",
    };
    refuse(&attribute.meta, message)
}

fn caught_by(input: ParseStream) -> Result<Vec<Ident>> {
    let keyword: Ident = input.parse()?;
    let content;
    syn::parenthesized!(content in input);
    let checks = Punctuated::<Ident, Token![,]>::parse_terminated(&content)?;
    if keyword != "caught_by" || checks.is_empty() {
        return Err(input.error("not `caught_by`"));
    }
    Ok(checks.into_iter().collect())
}
