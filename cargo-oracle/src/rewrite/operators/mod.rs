//! The ways of making a mutant. Each pairs a run-time form with the edits that it stands for.
//!
//! Two facts shape the forms. Temporaries in a `match` scrutinee live as long as they would have
//! without the `match`, while those in an arm end with it. And an arm is lazy.

mod adapter;
mod arguments;
mod arithmetic;
mod boolean;
mod control;
mod literal;
mod method;
mod outcome;
mod pattern;
pub mod precedence;
mod returns;

use quote::ToTokens;
use syn::{BinOp, Expr, Lifetime};

use super::site::{Fragment, Site};
use super::text::Source;

pub(super) use adapter::{adapter, consumes};
pub(super) use arguments::swap as swap_arguments;
pub(super) use control::{deletion, exit_deletion};
pub(super) use literal::{format, table};
pub(super) use outcome::{Output, default_result, some_to_none};
pub(super) use pattern::{narrowed, never_matches, other_value};
pub(super) use returns::{default_return, output};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Left,
    Right,
}

/// What an expression is to the one around it.
#[derive(Clone, Copy, Default)]
pub(super) enum ExprRole {
    Operand(BinOp, Side),
    /// Of an `if` or a match guard.
    Condition,
    LoopCondition,
    RangeEnd,
    /// Its value is dropped.
    Statement,
    #[default]
    Other,
}

impl ExprRole {
    pub fn is_condition(self) -> bool {
        use BinOp::{And, Or};
        matches!(self, Self::Condition | Self::LoopCondition | Self::Operand(And(_) | Or(_), _))
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub role: ExprRole,
    /// Nothing else is evaluated before the expression's temporaries are dropped.
    pub ends_temporaries: bool,
}

impl Position {
    pub fn ending_temporaries(role: ExprRole) -> Self {
        Self { role, ends_temporaries: true }
    }

    /// The position inside parentheses or a unary operator.
    pub fn inside(self) -> Self {
        Self { role: ExprRole::Other, ..self }
    }
}

pub(super) struct Loop {
    pub label: Option<Lifetime>,
    /// It is `for` or `while`, so one more way out changes no type.
    pub can_end: bool,
}

/// The site that any expression gets for being in this role.
pub(super) fn for_role(source: &Source, expr: &Expr, role: ExprRole) -> Option<Site> {
    match role {
        ExprRole::Condition => boolean::condition(source, expr, &["false", "true"]),
        ExprRole::LoopCondition => boolean::condition(source, expr, &["false"]),
        ExprRole::RangeEnd => arithmetic::range_end(source, expr),
        ExprRole::Operand(..) | ExprRole::Statement | ExprRole::Other => None,
    }
}

/// The site that an expression gets for what it is.
pub(super) fn for_expression(
    source: &Source,
    expr: &Expr,
    position: Position,
    loops: &[Loop],
) -> Option<Site> {
    match expr {
        Expr::Binary(binary) => match binary.op {
            BinOp::And(_) | BinOp::Or(_) => boolean::logic(source, binary, position.role),
            BinOp::Eq(_) | BinOp::Ne(_) => Some(boolean::equality(source, binary, position.role)),
            BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_) => {
                Some(boolean::ordering(source, binary, position))
            }
            _ => arithmetic::binary(source, binary, position.role),
        },
        Expr::Lit(written) => literal::literal(source, expr, &written.lit, position.role),
        Expr::Unary(unary) => match super::shape::negated_literal(expr) {
            Some(written) => literal::literal(source, expr, written, position.role),
            None => arithmetic::unary(source, unary),
        },
        Expr::MethodCall(call) => method::swap(source, call),
        Expr::Let(binding) => pattern::failing_let(source, binding),
        Expr::If(branch) => pattern::failing_if_let(source, branch),
        Expr::Try(tried) => outcome::error_path(source, tried, position),
        Expr::Continue(jump) => control::continue_to_break(source, jump, loops),
        _ => None,
    }
}

/// `node` as a piece of a form, with the sites inside it.
fn inline(source: &Source, node: &impl ToTokens) -> Fragment {
    Fragment::Source(source.range(node))
}

/// Match arms over a variant. The first is the original.
fn arms(bodies: impl IntoIterator<Item = String>) -> String {
    let bodies: Vec<_> = bodies.into_iter().collect();
    let arm = |(variant, body): (usize, &String)| match variant + 1 == bodies.len() {
        true => format!("_ => {body}"),
        false => format!("{variant} => {body}, "),
    };
    bodies.iter().enumerate().map(arm).collect()
}
