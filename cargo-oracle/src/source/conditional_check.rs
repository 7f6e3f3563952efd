//! A property that checks nothing unless a call gives `Ok` or `Some`, such as
//! `parse(text).map(check).unwrap_or(true)`.
//!
//! Only these forms count, and only as the whole of a property. Any other code that never runs may
//! be a rare case, or the way in which the property fails.

use std::ops::Range;

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Arm, Expr, ExprIf, ExprMethodCall, ItemFn, Stmt};

use super::{squeezed, without_byte_order_mark};

pub struct ConditionalCheck {
    pub line: usize,
    pub code: Code,
}

/// What runs only on success.
pub enum Code {
    /// Lines and columns, which both count from 1.
    Between(Range<(usize, usize)>),
    Function(String),
}

impl ConditionalCheck {
    /// Of the function in `file` whose `#[invariant]` is on `line`.
    pub fn of_suite(file: &str, line: usize) -> Option<Self> {
        let mut finder = Finder { line, found: None };
        finder.visit_file(&syn::parse_file(without_byte_order_mark(file)).ok()?);
        finder.found
    }
}

struct Finder {
    line: usize,
    found: Option<ConditionalCheck>,
}

impl Visit<'_> for Finder {
    fn visit_item_fn(&mut self, function: &ItemFn) {
        let span = function.span();
        let is_property =
            function.attrs.iter().any(|it| squeezed(it.path()).ends_with("invariant"));
        if is_property && (span.start().line..=span.end().line).contains(&self.line) {
            self.found = in_body(&function.block.stmts);
        }
        visit::visit_item_fn(self, function);
    }
}

fn in_body(body: &[Stmt]) -> Option<ConditionalCheck> {
    match body {
        [Stmt::Local(local), rest @ ..] => match &local.init.as_ref()?.diverge {
            Some((_, otherwise)) if is_success(&local.pat) && passes(otherwise) => statements(rest),
            // It may be there to see whether a call panics.
            _ if squeezed(&local.pat).starts_with('_') => None,
            Some(_) => None,
            None => match &*local.init.as_ref()?.expr {
                Expr::Match(it) if it.arms.iter().any(|arm| returns(&arm.body)) => {
                    let is_guard = |arm: &Arm| is_success(&arm.pat) != returns(&arm.body);
                    statements(rest).filter(|_| it.arms.iter().all(is_guard))
                }
                _ => in_body(rest),
            },
        },
        [Stmt::Expr(Expr::If(it), _), rest @ ..] if is_early_return(it) => statements(rest),
        [Stmt::Expr(only, _), Stmt::Expr(last, _)] if passes(last) => in_expression(only),
        [Stmt::Expr(only, _)] => in_expression(only),
        [Stmt::Macro(only)] if only.mac.path.is_ident("assert") => {
            in_expression(&only.mac.parse_body().ok()?)
        }
        _ => None,
    }
}

/// Such as `if parsed.is_err() { return true }`.
fn is_early_return(guard: &ExprIf) -> bool {
    let is_failure = |call: &ExprMethodCall| call.method == "is_err" || call.method == "is_none";
    matches!(&*guard.cond, Expr::MethodCall(call) if is_failure(call))
        && guard.else_branch.is_none()
        && returns(&guard.then_branch)
}

fn returns(code: &impl quote::ToTokens) -> bool {
    passes(code) && squeezed(code).contains("return")
}

fn in_expression(expression: &Expr) -> Option<ConditionalCheck> {
    match expression {
        Expr::If(it) if it.else_branch.iter().all(|otherwise| passes(&otherwise.1)) => {
            let Expr::Let(condition) = &*it.cond else { return None };
            statements(&it.then_branch.stmts).filter(|_| is_success(&condition.pat))
        }
        Expr::Match(it) => {
            let mut checking = it.arms.iter().filter(|arm| !passes(&arm.body));
            match (checking.next()?, checking.next()) {
                (arm, None) if is_success(&arm.pat) => block_or_expression(&arm.body),
                _ => None,
            }
        }
        Expr::MethodCall(call) => {
            match (&*call.method.to_string(), &call.args.iter().collect::<Vec<_>>()[..]) {
                ("is_none_or", [check]) => callee(check),
                ("map_or", [otherwise, check]) if passes(otherwise) => callee(check),
                ("unwrap_or", [otherwise]) if passes(otherwise) => match &*call.receiver {
                    Expr::MethodCall(map) if map.method == "map" => callee(map.args.first()?),
                    _ => None,
                },
                _ => None,
            }
        }
        _ => None,
    }
}

fn callee(check: &Expr) -> Option<ConditionalCheck> {
    match check {
        Expr::Closure(closure) => block_or_expression(&closure.body),
        Expr::Path(path) => Some(ConditionalCheck {
            line: path.span().start().line,
            code: Code::Function(path.path.segments.last()?.ident.to_string()),
        }),
        _ => None,
    }
}

fn block_or_expression(check: &Expr) -> Option<ConditionalCheck> {
    match check {
        Expr::Block(block) => statements(&block.block.stmts),
        _ => between(check.span(), check.span()).filter(|_| !fails(&squeezed(check))),
    }
}

fn statements(check: &[Stmt]) -> Option<ConditionalCheck> {
    let (first, last) = check.first().zip(check.last())?;
    between(first.span(), last.span()).filter(|_| !fails(&squeezed(last)))
}

fn between(first: Span, last: Span) -> Option<ConditionalCheck> {
    let [start, end] = [first.start(), last.end()].map(|it| (it.line, it.column + 1));
    Some(ConditionalCheck { line: start.0, code: Code::Between(start..end) })
}

fn is_success(pattern: &impl quote::ToTokens) -> bool {
    ["Ok(", "Some("].iter().any(|start| squeezed(pattern).starts_with(start))
}

fn passes(code: &impl quote::ToTokens) -> bool {
    let text = squeezed(code);
    let text = text.trim_matches(['{', '}', ';']).trim_start_matches("return");
    ["", "()", "true", "Ok(())"].contains(&text)
}

/// Then the property is that the call never succeeds.
fn fails(code: &str) -> bool {
    let failures = ["false", "Err(", "panic!", "unreachable!", "assert!(false", "bail!"];
    failures.iter().any(|start| code.trim_start_matches("return").starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_check_that_is_all_behind_a_success_counts() {
        let of = |body| ConditionalCheck::of_suite(&format!("#[invariant] fn f() {{ {body} }}"), 1);
        for body in [
            "parse(s).map(check).unwrap_or(true)",
            "let it = parse(s); it.map_or(true, |it| it > 0)",
            "assert!(parse(s).is_none_or(|it| { it > 0 }));",
            "if let Ok(it) = parse(s) { assert!(it > 0); }",
            "let Some(it) = parse(s) else { return true }; it > 0",
            "match parse(s) { Ok(it) => it > 0, Err(_) => true }",
            "if let Some(it) = parse(s) { return it > 0; } true",
            "if let Some(it) = parse(s) { assert!(it > 0); } Ok(())",
            "let it = match parse(s) { Some(it) => it, None => return true }; it > 0",
            "let it = parse(s); if it.is_none() { return true } it.unwrap() > 0",
        ] {
            assert!(of(body).is_some(), "{body}");
        }
        for body in [
            "parse(s).map(check).unwrap_or(false)",
            "if let Some(flaw) = audit(s) { panic!(\"{flaw}\") }",
            "if let Err(error) = parse(s) { assert!(error.is_eof()); }",
            "assert!(is_sound(s)); if let Ok(it) = parse(s) { assert!(it > 0); }",
            "match parse(s) { Ok(it) => it > 0, Err(error) => error.at <= s.len() }",
            "if let Some(_) = audit(s) { return false; } true",
            "if audit(s).is_none() { return true } false",
            "if parse(s).is_err() { return s.is_empty() } true",
            "let error = match parse(s) { Ok(_) => return true, Err(it) => it }; error.at > 0",
            "match parse(s) { Ok(_) => false, Err(_) => true }",
        ] {
            assert!(of(body).is_none(), "{body}");
        }
    }
}
