//! Mistakes that parse. Each gives one error, on the offending token, that names the fix.

mod futures;
mod interface;
mod member;
mod names;

use quote::ToTokens;
use syn::{Expr, Result, Type};

use crate::model::{Form, Input, Passing, Role, Source, Suite, as_closure, unadapted};
use crate::tokens::{self, find_borrow, find_hole, find_word, refuse};

pub fn suite(suite: &Suite) -> Result<()> {
    if let Some(test) = suite.attributes.iter().find(|attribute| attribute.path().is_ident("test"))
    {
        return refuse(test, "remove `#[test]`: the macro writes the test");
    }
    suite.signature.inputs.iter().try_for_each(input)?;
    foreign(suite)?;
    output(suite)?;
    futures::suite(suite)?;
    suite.interface.iter().try_for_each(|interface| interface::interface(suite, interface))?;
    implementations(suite)?;
    options(suite)?;
    suite.members.iter().try_for_each(|member| member::member(suite, member))
}

fn input(input: &Input) -> Result<()> {
    let (_, owned) = Passing::of(&input.declared);
    if let Type::TraitObject(object) = owned {
        return refuse(object, "inputs can't be generated for `dyn Trait`; name a concrete type");
    }
    if let Some(keyword) = find_word(owned, "impl") {
        return refuse(keyword, "inputs can't be generated for `impl Trait`; name a concrete type");
    }
    // A `Cow` may leave its lifetime unwritten.
    let hidden = || find_word(owned, "Cow").filter(|_| find_word(owned, "static").is_none());
    if let Some(borrow) =
        find_borrow(owned).or_else(hidden).filter(|_| !matches!(owned, Type::FnPtr(_)))
    {
        return refuse(
            borrow,
            "an input can't borrow on the inside; own what it holds, as in `&[String]` or `Option<String>`, and convert it in a closure",
        );
    }
    if let Some(hole) = find_hole(owned) {
        return refuse(hole, "inputs are generated from their type; write it out");
    }
    if let (Some(lifetime), None, Type::Reference(_)) =
        (find_word(owned, "static"), &input.source, owned)
    {
        return refuse(
            lifetime,
            "a generated input does not live for `'static`; remove the lifetime, or choose among constants with `#[strategy(expr)]`",
        );
    }
    let is_text = ["str", "String", "Path", "PathBuf"].contains(&&*tokens::text(owned));
    match (&input.source, &input.length) {
        (Some(Source::Strategy(_)), Some(length)) => {
            refuse(length, "`#[len]` can't bound a strategy; put the length in the strategy")
        }
        (Some(Source::Matching(_)), Some(length)) if is_text => refuse(
            length,
            "`#[len]` can't bound text from `#[matching]`; put the bound in the pattern, as in `[a-z]{1,8}`",
        ),
        _ => Ok(()),
    }
}

fn foreign(suite: &Suite) -> Result<()> {
    let (all, output) = (&suite.options.foreign, &suite.signature.output);
    if let Some((name, _)) = suite.options.c.first().filter(|_| !all.iter().any(|it| it.is_c())) {
        return refuse(
            name,
            format!("`{name}` is for an implementation in C; add `c = \"file.c:function\"`"),
        );
    }
    let Some(first) = all.first() else { return Ok(()) };
    if suite.interface.is_some() {
        return refuse(
            &first.language,
            "another language implements a function, not a trait; take the calls as one argument",
        );
    }
    // A `Cow` can own what it holds.
    if let Some(borrow) = find_borrow(output).filter(|borrow| borrow.to_string() == "&") {
        return refuse(
            borrow,
            "an output from another language can't borrow; return an owned value",
        );
    }
    let texts: Vec<_> = all.iter().map(|foreign| tokens::text(&foreign.text)).collect();
    match (0..all.len()).find(|&at| texts[..at].contains(&texts[at])) {
        Some(at) => refuse(
            &all[at].text,
            "this is listed twice, and would be compared with itself; remove one",
        ),
        None => Ok(()),
    }
}

fn output(suite: &Suite) -> Result<()> {
    let Some(output) = &suite.signature.output else { return Ok(()) };
    if let Some(keyword) = find_word(output, "impl") {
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
    if let Some(call) = suite
        .listed
        .iter()
        .find(|listed| matches!(listed, Expr::Call(call) if call.args.is_empty()))
    {
        return refuse(call, "an implementation is a path or a closure; remove the `()`");
    }
    let inputs = &suite.signature.inputs;
    let mut closures = suite.listed.iter().map(unadapted).filter_map(as_closure);
    if let Some(closure) = closures.find(|closure| closure.inputs.len() != inputs.len()) {
        let names: Vec<_> = inputs.iter().map(Input::name).collect();
        let (open, close) = (&closure.inputs_begin, &closure.inputs_end);
        let message =
            format!("this closure must take the suite's inputs: `|{}|`", names.join(", "));
        return refuse(quote::quote!(#open #close), message);
    }
    for closure in suite.listed.iter().map(unadapted).filter_map(as_closure) {
        names::in_order(inputs, closure.inputs.iter())?;
    }
    if suite.form == Form::Differential && suite.implementation_count() < 2 {
        let fix = match suite.interface {
            Some(_) => {
                "list another constructor, or put the trait in a `#[suite]` with an `#[invariant]`"
            }
            None => "list another, give this function a body, or use `#[invariant]`",
        };
        return refuse(
            &suite.name,
            format!("`#[differential]` needs two implementations to compare; {fix}"),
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
    for side in suite.listed.iter().map(unadapted).map(ToTokens::to_token_stream).chain(written) {
        let name = tokens::text(&side).trim_start_matches("self::").to_owned();
        if names.contains(&name) {
            let fix = if name == "model" {
                "the body has that name, so qualify or rename this one"
            } else {
                "one would be compared with itself, so remove or rename this one"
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
    if let Some(option) = options.find("steps").filter(|_| suite.interface.is_none()) {
        return refuse(
            option,
            "`steps` bounds the calls made on a trait, and this is a function; remove it",
        );
    }
    let has_compare = suite.compare().is_some();
    match (options.find("tolerance"), options.find("errors")) {
        (Some(option), _) if has_compare => refuse(
            option,
            "`#[compare]` decides what agrees, so `tolerance` would do nothing; remove one",
        ),
        (_, Some(option)) if suite.signature.output.is_none() && suite.interface.is_none() => {
            refuse(
                option,
                "`errors` needs a signature that returns a `Result`; return one, or remove the option",
            )
        }
        _ => Ok(()),
    }
}
