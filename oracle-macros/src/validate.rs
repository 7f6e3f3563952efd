//! Mistakes that parse. Each gives one error, on the offending token, that names the fix.

use proc_macro2::TokenTree;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Error, Expr, Result, ReturnType};

use crate::model::{Form, Input, Member, Passing, Role, Source, Suite};
use crate::parse::nearest;
use crate::tokens::{self, find_borrow, find_hole};

fn refuse(tokens: impl ToTokens, message: impl AsRef<str>) -> Result<()> {
    Err(Error::new_spanned(tokens, message.as_ref()))
}

pub fn suite(suite: &Suite) -> Result<()> {
    if let Some(test) = suite.attributes.iter().find(|attribute| attribute.path().is_ident("test"))
    {
        return refuse(test, "remove `#[test]`: the macro writes the test");
    }
    suite.signature.inputs.iter().try_for_each(input)?;
    output(suite)?;
    implementations(suite)?;
    options(suite)?;
    suite.members.iter().try_for_each(|member| self::member(suite, member))
}

fn find_impl(tokens: impl ToTokens) -> Option<TokenTree> {
    tokens::leaves(tokens)
        .into_iter()
        .find(|leaf| matches!(leaf, TokenTree::Ident(ident) if ident == "impl"))
}

fn input(input: &Input) -> Result<()> {
    let (_, owned) = Passing::of(&input.declared);
    if let Some(keyword) = find_impl(owned) {
        return refuse(keyword, "inputs can't be generated for `impl Trait`; name a concrete type");
    }
    if let Some(borrow) = find_borrow(owned).filter(|_| !matches!(owned, syn::Type::FnPtr(_))) {
        return refuse(
            borrow,
            "an input can't borrow on the inside; take owned items, such as `&[String]`, and convert them in a closure",
        );
    }
    let is_text = ["str", "String", "Path", "PathBuf"].contains(&&*tokens::text(owned));
    match (&input.source, &input.length) {
        (Some((Source::Strategy(_), _)), Some(length)) => {
            refuse(length, "`#[len]` can't bound a strategy; put the length in the strategy")
        }
        (Some((Source::Matching(_), _)), Some(length)) if is_text => refuse(
            length,
            "`#[len]` can't bound text from `#[matching]`; put the bound in the pattern, as in `[a-z]{1,8}`",
        ),
        _ => Ok(()),
    }
}

fn output(suite: &Suite) -> Result<()> {
    let Some(output) = &suite.signature.output else { return Ok(()) };
    if let Some(keyword) = find_impl(output) {
        return refuse(
            keyword,
            "outputs of `impl Trait` can't be compared; name a concrete type, and convert to it in a closure",
        );
    }
    if let Some(hole) = find_hole(output).filter(|_| !suite.options.any_error_agrees()) {
        return refuse(
            hole,
            "`_` stands for an error of any type; add `errors = \"any\"`, or name the type",
        );
    }
    let takes = |passing| suite.signature.inputs.iter().any(|input| input.passing() == passing);
    match find_borrow(output) {
        Some(borrow) if takes(Passing::Mutable) && !takes(Passing::Shared) => refuse(
            borrow,
            "an output can't borrow from a `&mut` argument, which is itself part of the output; return an owned value",
        ),
        _ => Ok(()),
    }
}

fn implementations(suite: &Suite) -> Result<()> {
    if let Some(literal) = suite.listed.iter().find(|listed| matches!(listed, Expr::Lit(_))) {
        return refuse(literal, "an implementation is a path or a closure, with no quotes");
    }
    if suite.form == Form::Differential && suite.implementation_count() < 2 {
        return refuse(
            &suite.name,
            "`#[differential]` needs two implementations to compare; list another, give this function a body, or use `#[invariant]`",
        );
    }
    if suite.implementation_count() == 0 {
        return refuse(
            &suite.name,
            "this suite has no implementation; list one in `#[differential(…)]`, or add an `#[implementation]`",
        );
    }
    let mut names: Vec<String> = suite.body.iter().map(|_| "model".to_owned()).collect();
    let written = suite.members_that(Role::is_side).filter(|member| member.conditions().is_empty());
    let written = written.map(|member| member.name().to_token_stream());
    for side in suite.listed.iter().map(ToTokens::to_token_stream).chain(written) {
        let name = tokens::text(&side).trim_start_matches("self::").to_owned();
        if names.contains(&name) {
            let fix = if name == "model" {
                "the body has that name, so qualify or rename this one"
            } else {
                "one would be compared with itself"
            };
            return refuse(side, format!("two implementations are named `{name}`; {fix}"));
        }
        names.push(name);
    }
    Ok(())
}

fn options(suite: &Suite) -> Result<()> {
    let options = &suite.options;
    let about_outputs =
        ["tolerance", "errors", "panics"].into_iter().find_map(|name| options.find(name));
    if let (Some(option), Form::Property) = (about_outputs, suite.form) {
        return refuse(
            option,
            format!(
                "`{option}` is about comparing outputs, and a plain `#[invariant]` has none; remove it"
            ),
        );
    }
    let has_compare = suite.members_that(|role| matches!(role, Role::Compare)).next().is_some();
    match (options.find("tolerance"), options.find("errors")) {
        (Some(option), _) if has_compare => refuse(
            option,
            "`#[compare]` decides what agrees, so `tolerance` would do nothing; remove one",
        ),
        (_, Some(option)) if suite.signature.output.is_none() => refuse(
            option,
            "`errors` needs a signature that returns a `Result`; return one, or remove the option",
        ),
        _ => Ok(()),
    }
}

fn member(suite: &Suite, member: &Member) -> Result<()> {
    let signature = &member.function.sig;
    if let Some(keyword) = &signature.asyncness {
        return refuse(keyword, "a suite's functions can't be `async`; block on the future inside");
    }
    if ["suite", "oracle", "differential"].iter().any(|name| member.name() == name) {
        return refuse(
            member.name(),
            format!("`{}` is a name that the suite itself uses; choose another", member.name()),
        );
    }
    let count = suite.signature.inputs.len();
    let inputs: Vec<_> = suite
        .signature
        .inputs
        .iter()
        .map(|input| tokens::text(&input.pattern).replace("mut ", ""))
        .collect();
    let inputs = inputs.join(", ");
    let (counts, shape) = match &member.role {
        Role::Implementation | Role::Mutant(_) | Role::Assume => {
            ([count; 2], format!("the suite's inputs: `({inputs})`"))
        }
        Role::Invariant => {
            ([count + 1; 2], format!("the inputs and then the output: `({inputs}, out: &Out)`"))
        }
        Role::Relation => (
            [count + 1; 2],
            format!("the implementation and then the inputs: `(f: impl Fn(…) -> Out, {inputs})`"),
        ),
        Role::Example => ([1; 2], "only the implementation: `(f: impl Fn(…) -> Out)`".to_owned()),
        Role::Normalize => ([1; 2], "only the output: `(out: &Out)`".to_owned()),
        Role::Compare => ([2; 2], "two outputs: `(a: &Out, b: &Out)`".to_owned()),
        Role::Waive(_) => (
            [count, count + 2],
            format!(
                "the inputs, `({inputs})`, or the inputs and two outputs, `({inputs}, a: &Out, b: &Out)`"
            ),
        ),
    };
    if !counts.contains(&signature.inputs.len()) {
        return Err(Error::new(
            signature.paren_token.span.join(),
            format!("`{}` must take {shape}", member.name()),
        ));
    }
    let must_return = match member.role {
        Role::Assume | Role::Compare | Role::Waive(_) => Some("`bool`"),
        Role::Normalize => Some("what is to be compared"),
        _ => None,
    };
    if let (Some(what), ReturnType::Default) = (must_return, &signature.output) {
        return refuse(member.name(), format!("`{}` must return {what}", member.name()));
    }
    match &member.role {
        Role::Mutant(caught_by) => caught_by.iter().try_for_each(|check| self::check(suite, check)),
        Role::Normalize | Role::Compare => {
            let same = suite.members_that(|role| {
                std::mem::discriminant(role) == std::mem::discriminant(&member.role)
            });
            let mut earlier = same.take_while(|other| !std::ptr::eq(*other, member));
            match (earlier.next(), member.conditions().first()) {
                (Some(first), _) => Err(Error::new(
                    member.span,
                    format!("`{}` already does this for the suite; merge the two", first.name()),
                )),
                (_, Some(condition)) => refuse(
                    condition,
                    "what agreeing means can't be conditional; use `cfg!` inside the function",
                ),
                _ => Ok(()),
            }
        }
        _ => Ok(()),
    }
}

/// A name in `caught_by`.
fn check(suite: &Suite, check: &syn::Ident) -> Result<()> {
    let name = check.unraw().to_string();
    let mut known: Vec<_> = suite
        .members_that(Role::is_check)
        .map(|member| member.name().unraw().to_string())
        .collect();
    if suite.implementation_count() > 1 {
        known.insert(0, "differential".to_owned());
    } else if name == "differential" {
        return refuse(
            check,
            "with one implementation nothing is compared; add another, or name an invariant, relation or example",
        );
    }
    if known.contains(&name) {
        return Ok(());
    }
    let hint = match nearest(&name, known.iter().map(String::as_str)) {
        Some(near) => format!("did you mean `{near}`?"),
        None if known.is_empty() => "add it as an `#[invariant]`".to_owned(),
        None => format!("its checks are `{}`", known.join("`, `")),
    };
    refuse(check, format!("the suite has no check named `{name}`; {hint}"))
}
