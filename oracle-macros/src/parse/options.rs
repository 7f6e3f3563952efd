//! What stands between an attribute's brackets: implementations and options.

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Error, Expr, ExprLit, ExprUnary, Ident, Lit, Path, Result, Token, UnOp};

use super::nearest;
use crate::model::{Foreign, Options, Runtime, as_closure};
use crate::tokens::refuse;

const OPTIONS: [&str; 17] = [
    "cases",
    "seed",
    "threads",
    "timeout",
    "tolerance",
    "errors",
    "panics",
    "allow",
    "data",
    "steps",
    "runtime",
    "isolate",
    "crate",
    "c_sources",
    "c_include",
    "c_flags",
    "c_libraries",
];

const LANGUAGES: [&str; 4] = ["python", "node", "command", "c"];

const ALLOWED: [(&str, &str); 4] = [
    ("constant_output", "ConstantOutput"),
    ("mostly_err", "MostlyErr"),
    ("mostly_skipped", "MostlySkipped"),
    ("thread_panics", "ThreadPanics"),
];

/// Adds to `options`, and gives the expressions that are not options.
pub fn parse(arguments: TokenStream, options: &mut Options) -> Result<Vec<Expr>> {
    let parser = |input: ParseStream| {
        let mut listed = Vec::new();
        while !input.is_empty() {
            let name = input.fork().call(Ident::parse_any).ok();
            let is_assigned = input.peek2(Token![=]) && !input.peek2(Token![==]);
            match name {
                Some(name)
                    if is_assigned
                        || (name == "isolate" && (input.peek2(Token![,]) || is_last(input)))
                        || (OPTIONS.iter().any(|option| name == option)
                            && input.peek2(syn::token::Paren)) =>
                {
                    input.call(Ident::parse_any)?;
                    option(name, input, options)?;
                }
                _ => listed.push(input.parse()?),
            }
            if !input.is_empty() && input.parse::<Token![,]>().is_err() {
                return Err(input.error("expected `,`; an option is written as in `cases = 1_000`"));
            }
        }
        Ok(listed)
    };
    parser.parse2(arguments)
}

/// Whether one token is left.
fn is_last(input: ParseStream) -> bool {
    input.cursor().token_tree().is_some_and(|(_, rest)| rest.eof())
}

/// The value of `crate`, whatever is wrong with the other arguments.
pub fn crate_path(arguments: TokenStream) -> Option<TokenStream> {
    let trees: Vec<_> = arguments.into_iter().collect();
    trees.split(|tree| tree.to_string() == ",").find_map(|argument| match argument {
        [name, equals, path @ ..] if name.to_string() == "crate" && equals.to_string() == "=" => {
            syn::parse2::<Path>(path.iter().cloned().collect())
                .ok()
                .map(quote::ToTokens::into_token_stream)
        }
        _ => None,
    })
}

fn option(name: Ident, input: ParseStream, options: &mut Options) -> Result<()> {
    let key = name.to_string();
    if LANGUAGES.contains(&&*key) {
        return foreign(name, input, options);
    }
    if key == "spec" {
        let message = "`spec` goes on an `#[invariant]` inside a `#[suite]`, where there are outputs to compare specs on";
        return refuse(&name, message);
    }
    if !OPTIONS.contains(&&*key) {
        let hint = match nearest(&key, OPTIONS.into_iter().chain(LANGUAGES)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!(
                "the options are {}",
                OPTIONS.map(|option| format!("`{option}`")).join(", ")
            ),
        };
        return refuse(&name, format!("unknown option `{key}`; {hint}"));
    }
    if options.find(&key).is_some() {
        return refuse(&name, format!("`{key}` is given twice; keep one"));
    }
    options.given.push(name.clone());
    if key == "isolate" {
        let is_bare = input.is_empty() || input.peek(Token![,]);
        return if is_bare { Ok(()) } else { refuse(name, "write just `isolate`, with no value") };
    }
    if key == "allow" {
        return allow(&name, input, options);
    }
    if input.parse::<Token![=]>().is_err() {
        return refuse(&name, format!("write this as `{key} = …`"));
    }
    if key == "crate" {
        let expected = |error: Error| {
            Error::new(
                error.span(),
                "`crate` takes a path with no quotes, as in `crate = my_oracle`",
            )
        };
        options.krate = Some(input.call(Path::parse_mod_style).map_err(expected)?);
        return Ok(());
    }
    let value: Expr = input.parse()?;
    let expected = |what: &str| Error::new_spanned(&value, format!("`{key}` takes {what}"));
    let text = if let Some(Lit::Str(text)) = literal(&value) { Some(text.value()) } else { None };
    let is_negative = matches!(value, Expr::Unary(ExprUnary { op: UnOp::Neg(_), .. }));
    let whole = |least: u64, example: &str| match literal(&value) {
        Some(Lit::Int(int)) if int.base10_parse::<u64>().is_ok_and(|int| int >= least) => {
            Ok(Some(value.clone()))
        }
        None if !is_negative => Ok(Some(value.clone())),
        _ => {
            Err(expected(&format!("a whole number of {least} or more, as in `{key} = {example}`")))
        }
    };
    match &*key {
        "cases" => options.cases = whole(0, "1_000")?,
        "seed" => options.seed = whole(0, "7")?,
        "threads" => options.threads = whole(1, "1")?,
        "steps" => options.steps = whole(1, "20")?,
        "runtime" if text.as_deref() == Some("tokio") => {
            options.runtime = Some(Runtime::Tokio(value))
        }
        "runtime" if literal(&value).is_some() || as_closure(&value).is_some() => {
            return Err(expected(
                "\"tokio\", or an expression whose value has `block_on`, as in `runtime = my_runtime()`",
            ));
        }
        "runtime" => options.runtime = Some(Runtime::Made(value)),
        "timeout" => {
            let what = "a time above zero in `ms`, `s`, `m` or `h`, as in `timeout = \"10s\"`";
            options.timeout_nanos =
                Some(text.as_deref().and_then(nanoseconds).ok_or_else(|| expected(what))?);
        }
        "tolerance"
            if is_negative
                || !matches!(literal(&value), None | Some(Lit::Float(_) | Lit::Int(_))) =>
        {
            return Err(expected("a number of 0 or more, as in `tolerance = 1e-9`"));
        }
        "tolerance" => options.tolerance = Some(value),
        "data" if literal(&value).is_some() && text.as_deref().is_none_or(str::is_empty) => {
            return Err(expected("a path, as in `data = \"tests/samples.jsonl\"`"));
        }
        "data" => options.data = Some(value),
        _ if key.starts_with("c_") => options.c.push((name, value)),
        "errors" if text.as_deref() != Some("any") => {
            return Err(expected("only \"any\"; without it, errors must be equal"));
        }
        "panics" if text.as_deref() != Some("agree") => {
            return Err(expected("only \"agree\"; without it, any panic is a finding"));
        }
        _ => {}
    }
    Ok(())
}

fn foreign(language: Ident, input: ParseStream, options: &mut Options) -> Result<()> {
    input.parse::<Token![=]>()?;
    let text: Expr = input.parse()?;
    let (shape, needed) = match &*language.to_string() {
        "python" => ("file.py:function", ":"),
        "node" => ("file.mjs:function", ":"),
        "c" => ("file.c:function", ":"),
        _ => ("program args", ""),
    };
    let is_sound = match literal(&text) {
        Some(Lit::Str(text)) => text.value().contains(needed) && !text.value().trim().is_empty(),
        other => other.is_none(),
    };
    if !is_sound {
        return refuse(text, format!("write this as `{language} = \"{shape}\"`"));
    }
    options.foreign.push(Foreign { language, text });
    Ok(())
}

fn literal(value: &Expr) -> Option<&Lit> {
    match value {
        Expr::Lit(ExprLit { lit, .. }) => Some(lit),
        Expr::Group(group) => literal(&group.expr),
        _ => None,
    }
}

fn allow(name: &Ident, input: ParseStream, options: &mut Options) -> Result<()> {
    const EXPECTED: &str = "`constant_output`, `mostly_err`, `mostly_skipped` or `thread_panics`";
    if !input.peek(syn::token::Paren) {
        return refuse(name, "write this as in `allow(mostly_err)`");
    }
    let content;
    syn::parenthesized!(content in input);
    let signs = Punctuated::<Ident, Token![,]>::parse_terminated(&content);
    for sign in signs.map_err(|error| Error::new(error.span(), format!("expected {EXPECTED}")))? {
        let Some((_, variant)) = ALLOWED.iter().find(|allowed| sign == allowed.0) else {
            return refuse(&sign, format!("`{sign}` can't be allowed; expected {EXPECTED}"));
        };
        options.allow.push(Ident::new(variant, sign.span()));
    }
    Ok(())
}

fn nanoseconds(time: &str) -> Option<u64> {
    let (number, unit) = time.trim().split_at(time.trim().find(char::is_alphabetic)?);
    let seconds = match unit {
        "ms" => 1e-3,
        "s" => 1.0,
        "m" | "min" => 60.0,
        "h" => 3600.0,
        _ => return None,
    };
    Some((number.trim().parse::<f64>().ok()? * seconds * 1e9).round() as u64)
        .filter(|&nanos| nanos > 0)
}
