//! The signature, and the attributes on its arguments.

use syn::punctuated::Punctuated;
use syn::{
    Attribute, Error, Expr, ExprLit, FnArg, GenericParam, Lit, PatType, Result, Token, Type,
};

use super::nearest;
use crate::model::returned::binding;
use crate::model::{Input, Signature, Source, output_of};

/// Each attribute, with an example of it.
pub const ATTRIBUTES: [(&str, &str); 7] = [
    ("within", "#[within(0..=28)]"),
    ("matching", "#[matching(\"[a-z]{0,10}\")]"),
    ("with", "#[with(path::to::generator)]"),
    ("strategy", "#[strategy(any::<u8>())]"),
    ("len", "#[len(1..=100)]"),
    ("seeds", "#[seeds(\"1.2.3\", \"^0.4\")]"),
    ("editable", "#[editable]"),
];

/// Reads a signature, and takes our attributes off its arguments.
pub fn signature(signature: &mut syn::Signature) -> Result<Signature> {
    if signature.inputs.is_empty() {
        return Err(Error::new(
            signature.paren_token.span.join(),
            "a suite needs at least one argument to generate; use `#[test]` for a fixed case",
        ));
    }
    read(signature, 0)
}

/// The same for a function, or for a method after its one receiver.
pub fn read(signature: &mut syn::Signature, receivers: usize) -> Result<Signature> {
    if let syn::Safety::Unsafe(keyword) = &signature.safety {
        return Err(Error::new_spanned(
            keyword,
            "a suite's signature can't be `unsafe`; make the call in an `unsafe` block",
        ));
    }
    if let Some(parameter) =
        signature.generics.params.iter().find(|p| !matches!(p, GenericParam::Lifetime(_)))
    {
        return Err(Error::new_spanned(
            parameter,
            "inputs can't be generated for a generic signature; name concrete types, and generic implementations will take them",
        ));
    }
    let inputs = signature.inputs.iter_mut().skip(receivers).map(|argument| match argument {
        FnArg::Typed(typed) => input(typed),
        FnArg::Receiver(receiver) => Err(Error::new_spanned(
            receiver,
            "a suite is not a method; move it out of the `impl`, and name the argument's type",
        )),
    });
    let inputs = inputs.collect::<Result<_>>()?;
    let output = output_of(signature);
    // Traits often spell an `async fn` out, to say that its future is `Send`.
    let awaited = output.and_then(|output| binding(output, "Output")).filter(|_| receivers > 0);
    let output = awaited
        .or(output)
        .filter(|output| !matches!(output, Type::Tuple(unit) if unit.elems.is_empty()));
    let is_async = signature.asyncness.is_some() || awaited.is_some();
    Ok(Signature {
        is_async,
        generics: signature.generics.clone(),
        inputs,
        output: output.cloned(),
    })
}

fn input(typed: &mut PatType) -> Result<Input> {
    let mut input = Input {
        pattern: (*typed.pat).clone(),
        declared: (*typed.ty).clone(),
        source: None,
        length: None,
        editable: false,
        seeds: Vec::new(),
    };
    let (lints, ours): (Vec<_>, Vec<_>) = typed.attrs.drain(..).partition(is_lint);
    typed.attrs = lints;
    for attribute in &ours {
        let path = attribute.path();
        let name = crate::tokens::text(path);
        let Some((_, example)) = ATTRIBUTES.iter().find(|known| known.0 == name) else {
            let hint = match nearest(&name, ATTRIBUTES.map(|known| known.0)) {
                Some(near) => format!("did you mean `{near}`?"),
                None => "expected `within`, `matching`, `with`, `strategy`, `len`, `seeds` or `editable`"
                    .to_owned(),
            };
            return Err(Error::new_spanned(
                path,
                format!("unknown input attribute `{name}`; {hint}"),
            ));
        };
        let misshapen = || Error::new_spanned(attribute, format!("write this as in `{example}`"));
        if name == "editable" {
            attribute.meta.require_path_only().map_err(|_| misshapen())?;
            input.editable = true;
            continue;
        }
        if name == "seeds" {
            let seeds = attribute.parse_args_with(Punctuated::<Expr, Token![,]>::parse_terminated);
            input.seeds.extend(seeds.ok().filter(|seeds| !seeds.is_empty()).ok_or_else(misshapen)?);
            continue;
        }
        let expression: Expr = attribute.parse_args().map_err(|_| misshapen())?;
        let source = match (&*name, &expression) {
            ("len", _) if input.length.is_some() => {
                return Err(Error::new_spanned(attribute, "a second `#[len]`; keep one"));
            }
            ("len", _) => {
                input.length = Some(expression);
                continue;
            }
            ("matching", Expr::Lit(ExprLit { lit: Lit::Str(pattern), .. })) => {
                check_pattern(pattern)?;
                Source::Matching(expression)
            }
            // To proptest, a string is a strategy.
            ("strategy", Expr::Lit(ExprLit { lit: Lit::Str(_), .. })) => {
                Source::Strategy(expression)
            }
            (_, Expr::Lit(_)) => return Err(misshapen()),
            ("within", _) => Source::Within(expression),
            ("matching", _) => Source::Matching(expression),
            ("with", _) => Source::With(expression),
            _ => Source::Strategy(expression),
        };
        if input.source.replace(source).is_some() {
            let message = "an argument takes only one of `within`, `matching`, `with` and `strategy`; remove one";
            return Err(Error::new_spanned(attribute, message));
        }
    }
    Ok(input)
}

pub fn is_lint(attribute: &Attribute) -> bool {
    ["allow", "expect", "warn", "deny", "forbid"]
        .iter()
        .any(|level| attribute.path().is_ident(level))
}

fn check_pattern(pattern: &syn::LitStr) -> Result<()> {
    let why = match regex_syntax::parse(&pattern.value()) {
        Ok(_) => return Ok(()),
        Err(regex_syntax::Error::Parse(error)) => error.kind().to_string(),
        Err(regex_syntax::Error::Translate(error)) => error.kind().to_string(),
        Err(error) => error.to_string(),
    };
    Err(Error::new(
        pattern.span(),
        format!("not a regular expression: {why}; the syntax is that of the `regex` crate"),
    ))
}
