//! Deleted statements, and loops that end early.

use std::collections::HashSet;

use syn::{Expr, ExprContinue, Stmt};

use super::{Loop, inline};
use crate::rewrite::catalog::Operator;
use crate::rewrite::site::{Edit, Site, form};
use crate::rewrite::text::Source;
use crate::source::squeezed;
use crate::source::tokens::identifiers;

/// Words in the names of functions that never return. What follows such a call may rely on that.
const DIVERGING: [&str; 7] =
    ["exit", "abort", "panic", "unreachable", "unwind", "overflow", "alloc_error"];

/// Deletes a call or an assignment. `deferred` are the variables declared without a value.
pub(in crate::rewrite) fn deletion(
    source: &Source,
    statement: &Stmt,
    expr: &Expr,
    deferred: &HashSet<String>,
) -> Option<Site> {
    let mut assigns = None;
    let is_deletable = match expr {
        Expr::Assign(assign) => {
            assigns = Some(squeezed(&assign.left));
            let is_part = matches!(*assign.left, Expr::Field(_) | Expr::Index(_) | Expr::Unary(_));
            is_part || !identifiers(&assign.left).iter().any(|name| deferred.contains(name))
        }
        Expr::Call(call) => {
            let name = squeezed(&call.func);
            // These two end a borrow, which the code after them may rely on.
            let ends_borrow = matches!(name.rsplit(':').next(), Some("drop" | "forget"));
            !ends_borrow && !DIVERGING.iter().any(|word| name.contains(word))
        }
        Expr::Binary(_) | Expr::MethodCall(_) | Expr::Try(_) | Expr::Await(_) => true,
        _ => false,
    };
    is_deletable.then(|| {
        let form = form("if $on == 0 { $0 };", &[inline(source, statement)]);
        let change = Edit::new(source.range(statement), "");
        Site {
            assigns,
            ..Site::new(Operator::DeleteStatement, source, statement, form, vec![change])
        }
    })
}

/// Deletes a `return` or a `break`.
pub(in crate::rewrite) fn exit_deletion(source: &Source, statement: &Stmt) -> Site {
    let form = form("if $on == 0 { $0 };", &[inline(source, statement)]);
    Site::new(
        Operator::EarlyExit,
        source,
        statement,
        form,
        vec![Edit::new(source.range(statement), "")],
    )
}

/// The reverse is not offered: code before a `break` often moves what the next round would need.
pub(super) fn continue_to_break(
    source: &Source,
    jump: &ExprContinue,
    loops: &[Loop],
) -> Option<Site> {
    let label = jump.label.as_ref().map(ToString::to_string);
    let target = loops
        .iter()
        .rfind(|it| label.is_none() || it.label.as_ref().map(ToString::to_string) == label)?;
    target.can_end.then(|| {
        let template =
            format!("(if $on == 0 {{ $0 }} else {{ break {} }})", label.unwrap_or_default());
        let change = Edit::new(source.range(&jump.continue_token), "break");
        Site::new(
            Operator::LoopControl,
            source,
            jump,
            form(&template, &[inline(source, jump)]),
            vec![change],
        )
    })
}
