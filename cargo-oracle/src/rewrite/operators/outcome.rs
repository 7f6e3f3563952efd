//! Success in the place of failure and the reverse: `?`, `Ok`, `Err`, `Some` and `None`.

use syn::{Expr, ExprTry};

use super::{ExprRole, Position, inline};
use crate::rewrite::catalog::Operator;
use crate::rewrite::shape;
use crate::rewrite::site::{Edit, Fragment, Site, form};
use crate::rewrite::text::Source;
use crate::source::squeezed;

/// A statement's failure is ignored. Where the value is needed, it is a panic.
pub(super) fn error_path(source: &Source, tried: &ExprTry, position: Position) -> Option<Site> {
    let operand = [inline(source, &tried.expr)];
    let (template, change) = match (&*tried.expr, position.role) {
        (Expr::Macro(_), _) => return None,
        (value, ExprRole::Statement) => (
            "(match ($0,) { ($_r,) => if $on == 0 { $_r?; } })",
            Edit::new(source.range(tried), format!("let _ = {}", source.of(value))),
        ),
        _ => ("($rt::tried($p, $0)?)", Edit::new(source.range(&tried.question_token), ".unwrap()")),
    };
    Some(Site::new(Operator::ErrorPath, source, tried, form(template, &operand), vec![change]))
}

pub(in crate::rewrite) fn some_to_none(
    source: &Source,
    expr: &Expr,
    ends_temporaries: bool,
) -> Option<Site> {
    let ("Some", Some(value)) = shape::variant(expr)? else { return None };
    let lends_temporary = matches!(value, Expr::Reference(it) if !shape::is_plain_place(&it.expr));
    (!lends_temporary && (ends_temporaries || shape::is_inert(value))).then(|| {
        let form = form("(match $on { 0 => $0, _ => $rt::none() })", &[inline(source, expr)]);
        Site::new(
            Operator::Variant,
            source,
            expr,
            form,
            vec![Edit::new(source.range(expr), "None")],
        )
    })
}

/// What a function returns, as it matters to the operators.
pub(in crate::rewrite) struct Output {
    pub written: Fragment,
    pub is_result: bool,
}

/// A default in the place of one of the function's results.
pub(in crate::rewrite) fn default_result(
    source: &Source,
    result: &Expr,
    output: &Output,
    is_early: bool,
) -> Option<Site> {
    let (operator, kind) = match shape::variant(result) {
        Some(("None", _)) => (Operator::Variant, "some"),
        Some(("Err", _)) => (Operator::Variant, "ok"),
        Some(("Ok", Some(value))) if may_differ_from_default(value) => (Operator::Variant, "ok"),
        None if is_early && may_differ_from_default(result) => {
            (Operator::EarlyExit, if output.is_result { "ok" } else { "default" })
        }
        _ => return None,
    };
    let replacement = match kind {
        "some" => "Some(Default::default())",
        "ok" => "Ok(Default::default())",
        _ => "Default::default()",
    };
    let returns = "$rt::returns::<$1>()";
    let template =
        format!("({{ if {returns}.wants_{kind}($p) {{ return {returns}.make_{kind}(); }} $0 }})");
    let form = form(&template, &[inline(source, result), output.written.clone()]);
    Some(Site::new(
        operator,
        source,
        result,
        form,
        vec![Edit::new(source.range(result), replacement)],
    ))
}

/// A literal or a variant has mutants of its own.
fn may_differ_from_default(value: &Expr) -> bool {
    let text = squeezed(value);
    !matches!(value, Expr::Lit(_))
        && shape::variant(value).is_none()
        && !["()", "vec![]"].contains(&&*text)
        && !["::new()", "::default()"].iter().any(|end| text.ends_with(end))
}
