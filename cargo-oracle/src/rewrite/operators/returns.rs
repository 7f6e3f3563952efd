//! Replaces a whole function by a default value.

use std::ops::Range;

use syn::{Block, ReturnType, Signature, Type};

use super::Output;
use crate::rewrite::catalog::Operator;
use crate::rewrite::site::{Edit, Fragment, Site};
use crate::rewrite::text::Source;
use crate::source::squeezed;
use crate::source::tokens::identifiers;

/// `opening` is the token after which the body's first statement goes.
pub(in crate::rewrite) fn default_return(
    source: &Source,
    signature: &Signature,
    block: &Block,
    opening: Range<usize>,
    is_const: bool,
) -> Option<Site> {
    let (template, pieces, bodies): (String, _, &[&str]) = match &signature.output {
        ReturnType::Default => ("if $on != 0 { return; };".into(), vec![], &["{}"]),
        ReturnType::Type(_, output) if squeezed(output) == "bool" => {
            let template = "match $on { 0 => {} $_k => return $_k == 2 };";
            (template.into(), vec![], &["{ false }", "{ true }"])
        }
        // No trait can be called there.
        ReturnType::Type(..) if is_const => return None,
        ReturnType::Type(_, output) if may_have_default(output) && !builds_default(signature) => {
            let (kind, bodies): (_, &[&str]) = match is_result(output) {
                true => ("ok", &["{ Ok(Default::default()) }"]),
                false => ("default", &["{ Default::default() }"]),
            };
            let returns = "$rt::returns::<$0>()";
            let template =
                format!("if {returns}.wants_{kind}($p) {{ return {returns}.make_{kind}(); }};");
            (template, vec![Fragment::copy(output)?], bodies)
        }
        ReturnType::Type(..) => return None,
    };
    // A body that is one literal has its mutants already, and one that is the default needs none.
    let is_literal = matches!(block.stmts[..], [syn::Stmt::Expr(syn::Expr::Lit(_), None)]);
    let is_default = block.stmts.len() <= 1 && {
        let body = squeezed(block);
        ["{}", "{None}", "{Ok(())}", "{Default::default()}"].contains(&body.as_str())
    };
    if is_default || (is_literal && bodies.len() > 1) {
        return None;
    }
    let span = source.range(&block.brace_token.span.join());
    let changes = bodies.iter().map(|&body| Edit::new(span.clone(), body)).collect();
    Some(Site {
        operator: Some(Operator::DefaultReturn),
        changes,
        ..Site::prelude(opening, &template, &pieces)
    })
}

/// `None` if the function can return no default.
pub(in crate::rewrite) fn output(signature: &Signature) -> Option<Output> {
    let ReturnType::Type(_, output) = &signature.output else { return None };
    let written = Fragment::copy(output)
        .filter(|_| may_have_default(output) && !builds_default(signature))?;
    Some(Output { written, is_result: is_result(output) })
}

/// Whether `Default::default` is likely to call this function, which would then call it back.
fn builds_default(signature: &Signature) -> bool {
    signature.ident == "default" || (signature.ident == "new" && signature.inputs.is_empty())
}

fn may_have_default(output: &Type) -> bool {
    let is_nameable = !identifiers(output).iter().any(|word| word == "impl");
    match output {
        Type::Never(_) | Type::Ptr(_) | Type::FnPtr(_) => false,
        Type::Reference(to) => {
            is_nameable && (matches!(*to.elem, Type::Slice(_)) || squeezed(&to.elem) == "str")
        }
        _ => is_nameable,
    }
}

fn is_result(output: &Type) -> bool {
    matches!(output, Type::Path(it) if it.path.segments.last().is_some_and(|last| last.ident == "Result"))
}
