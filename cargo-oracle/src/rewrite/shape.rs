//! What can be told about an expression from its syntax alone.

use syn::punctuated::Punctuated;
use syn::token::Comma;
use syn::visit::{self, Visit};
use syn::{Attribute, BinOp, Expr, ExprBinary, Lit, Pat, PatIdent, UnOp};

use super::text::METAVARIABLE;
use crate::source::squeezed;

pub(super) fn attributes(expr: &Expr) -> &[Attribute] {
    macro_rules! of {
        ($($variant:ident)*) => {
            match expr {
                $(Expr::$variant(inner) => &inner.attrs,)*
                _ => &[],
            }
        };
    }
    of! {
        Array Assign Async Await Binary Block Break Call Cast Closure Const Continue Field ForLoop
        If Index Let Lit Loop Macro Match MethodCall Paren Path Range RawAddr Reference Repeat
        Return Struct Try Tuple Unary Unsafe While
    }
}

/// The attributes in front of a statement. The parser gives them to its leftmost operand.
pub(super) fn leading_attributes(expr: &Expr) -> &[Attribute] {
    match (attributes(expr), expr) {
        ([], Expr::Assign(assign)) => leading_attributes(&assign.left),
        ([], Expr::Binary(binary)) => leading_attributes(&binary.left),
        ([], Expr::Cast(cast)) => leading_attributes(&cast.expr),
        (own, _) => own,
    }
}

pub(super) fn without_parentheses(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(paren) => without_parentheses(&paren.expr),
        _ => expr,
    }
}

/// The literal of `-128`, which the compiler reads as one number.
pub(super) fn negated_literal(expr: &Expr) -> Option<&Lit> {
    match expr {
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
            match without_parentheses(&unary.expr) {
                Expr::Lit(literal) => Some(&literal.lit),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Whether a literal in `expr` would get its type from `expr as T`.
pub(super) fn takes_type_from_cast(expr: &Expr) -> bool {
    let ends_so = |block: &syn::Block| matches!(block.stmts.last(), Some(syn::Stmt::Expr(tail, None)) if takes_type_from_cast(tail));
    match without_parentheses(expr) {
        Expr::Lit(_) => true,
        Expr::Unary(unary) => takes_type_from_cast(&unary.expr),
        Expr::Block(inner) => ends_so(&inner.block),
        Expr::Unsafe(inner) => ends_so(&inner.block),
        _ => false,
    }
}

/// Whether it may be a constant. Names are judged by their case.
pub(super) fn is_constant(expr: &Expr) -> bool {
    match without_parentheses(expr) {
        Expr::Lit(_) | Expr::Const(_) => true,
        Expr::Path(path) => path
            .path
            .segments
            .last()
            .is_some_and(|last| last.ident.to_string().starts_with(char::is_uppercase)),
        Expr::Array(array) => array.elems.iter().all(is_constant),
        Expr::Tuple(tuple) => tuple.elems.iter().all(is_constant),
        Expr::Struct(value) => value.fields.iter().all(|field| is_constant(&field.expr)),
        Expr::Call(call) => is_constant(&call.func) && call.args.iter().all(is_constant),
        Expr::Binary(binary) => is_constant(&binary.right) && is_constant(&binary.left),
        Expr::Index(index) => is_constant(&index.expr) && is_constant(&index.index),
        Expr::Range(range) => range.start.iter().chain(&range.end).all(|end| is_constant(end)),
        Expr::Repeat(repeat) => is_constant(&repeat.expr),
        Expr::Reference(reference) => is_constant(&reference.expr),
        Expr::Unary(unary) => is_constant(&unary.expr),
        Expr::Cast(cast) => is_constant(&cast.expr),
        Expr::Field(field) => is_constant(&field.base),
        _ => false,
    }
}

/// A constant that a method may lend parts of, as `[1, 2].iter()` does.
pub(super) fn is_constant_aggregate(expr: &Expr) -> bool {
    let inner = without_parentheses(expr);
    matches!(
        inner,
        Expr::Array(_) | Expr::Repeat(_) | Expr::Struct(_) | Expr::Call(_) | Expr::Index(_)
    ) && is_constant(inner)
}

/// A variable, or a field or the target of one. Naming it evaluates nothing.
pub(super) fn is_plain_place(expr: &Expr) -> bool {
    match without_parentheses(expr) {
        Expr::Path(_) => true,
        Expr::Field(field) => is_plain_place(&field.base),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)) && is_plain_place(&unary.expr),
        _ => false,
    }
}

/// Whether `&expr` borrows something that existed before.
pub(super) fn is_place(expr: &Expr) -> bool {
    match without_parentheses(expr) {
        Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => true,
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        _ => false,
    }
}

/// Whether it only reads and computes: no calls, assignments or jumps.
pub(super) fn is_inert(expr: &Expr) -> bool {
    match without_parentheses(expr) {
        Expr::Lit(_) | Expr::Path(_) | Expr::Closure(_) => true,
        Expr::Field(field) => is_inert(&field.base),
        Expr::Index(index) => is_inert(&index.expr) && is_inert(&index.index),
        Expr::Unary(unary) => is_inert(&unary.expr),
        Expr::Cast(cast) => is_inert(&cast.expr),
        Expr::Reference(reference) => is_inert(&reference.expr),
        Expr::Binary(binary) => is_inert(&binary.right) && is_inert(&binary.left),
        _ => false,
    }
}

/// Whether it is `let`, or a chain of `&&` that holds one.
pub(super) fn binds_pattern(expr: &Expr) -> bool {
    match expr {
        Expr::Let(_) => true,
        Expr::Binary(binary) if matches!(binary.op, BinOp::And(_)) => {
            binds_pattern(&binary.right) || binds_pattern(&binary.left)
        }
        _ => false,
    }
}

pub(super) fn is_comparison(expr: &Expr) -> bool {
    use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
    match expr {
        Expr::Binary(it) => matches!(it.op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_)),
        Expr::Macro(it) => it.mac.path.is_ident("matches"),
        _ => false,
    }
}

/// A `<`, `<=`, `>` or `>=`.
pub(super) fn inequality(expr: &Expr) -> Option<&ExprBinary> {
    let Expr::Binary(it) = expr else { return None };
    matches!(it.op, BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_)).then_some(it)
}

pub(super) fn last_name(expr: &Expr) -> Option<String> {
    let Expr::Path(path) = expr else { return None };
    Some(path.path.segments.last()?.ident.to_string())
}

/// `Some`, `None`, `Ok` or `Err`, with what it holds.
pub(super) fn variant(expr: &Expr) -> Option<(&'static str, Option<&Expr>)> {
    let (name, value) = match expr {
        Expr::Call(call) if call.args.len() == 1 => (&*call.func, call.args.first()),
        other => (other, None),
    };
    let Expr::Path(name) = name else { return None };
    let names = if value.is_some() { &["Some", "Ok", "Err"][..] } else { &["None"] };
    names.iter().find(|it| name.path.is_ident(it)).map(|&name| (name, value))
}

/// Whether `test` holds for `expr` or for any expression in it.
fn holds_anywhere(expr: &Expr, test: &dyn Fn(&Expr) -> bool) -> bool {
    struct Search<'a>(&'a dyn Fn(&Expr) -> bool, bool);
    impl Visit<'_> for Search<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            self.1 |= self.0(expr);
            match expr {
                // What is called is no value.
                Expr::Call(call) => call.args.iter().for_each(|it| self.visit_expr(it)),
                _ => visit::visit_expr(self, expr),
            }
        }
    }
    let mut search = Search(test, false);
    search.visit_expr(expr);
    search.1
}

pub(super) fn has_literal(expr: &Expr) -> bool {
    holds_anywhere(expr, &|it| matches!(it, Expr::Lit(_)))
}

pub(super) fn has_array(expr: &Expr) -> bool {
    holds_anywhere(expr, &|it| matches!(it, Expr::Array(_)))
}

pub(super) fn has_variable(expr: &Expr) -> bool {
    holds_anywhere(expr, &|it| {
        matches!(it, Expr::Path(it) if it.path.segments.len() == 1) && !is_constant(it)
    })
}

/// Literals in arrays and tuples. Such a value is sure to be `Copy`, and to be promoted.
pub(super) fn is_only_literals(expr: &Expr) -> bool {
    !holds_anywhere(expr, &|it| match it {
        Expr::Lit(_) | Expr::Array(_) | Expr::Tuple(_) | Expr::Repeat(_) | Expr::Paren(_) => false,
        Expr::Reference(reference) => reference.mutability.is_some(),
        other => negated_literal(other).is_none(),
    })
}

pub(super) fn without_guard(pattern: &Pat) -> (&Pat, Option<&Expr>) {
    match pattern {
        Pat::Guard(guarded) => (&guarded.pat, Some(&guarded.guard)),
        _ => (pattern, None),
    }
}

fn is_binding(name: &PatIdent) -> bool {
    !name.ident.to_string().starts_with(char::is_uppercase)
}

/// Whether the pattern may give a name to any part of the value.
pub(super) fn binds(pattern: &Pat) -> bool {
    struct Search(bool);
    impl Visit<'_> for Search {
        fn visit_pat(&mut self, pattern: &Pat) {
            self.0 |= matches!(pattern, Pat::Macro(_))
                || matches!(pattern, Pat::Ident(it) if is_binding(it));
            visit::visit_pat(self, pattern);
        }
    }
    let mut search = Search(false);
    search.visit_pat(pattern);
    search.0
}

/// Whether `general` is sure to match all that `special` does.
pub(super) fn covers(general: &Pat, special: &Pat) -> bool {
    let all = |general: &Punctuated<Pat, Comma>, special: &Punctuated<Pat, Comma>| {
        general.len() == special.len() && general.iter().zip(special).all(|(a, b)| covers(a, b))
    };
    match (general, special) {
        (Pat::Wild(_), _) => true,
        (Pat::Ident(it), _) => {
            is_binding(it) && it.subpat.is_none() && !it.ident.to_string().starts_with(METAVARIABLE)
        }
        (_, Pat::Or(or)) => or.cases.iter().all(|case| covers(general, case)),
        (Pat::Or(or), _) => or.cases.iter().any(|case| covers(case, special)),
        (Pat::Tuple(a), Pat::Tuple(b)) => all(&a.elems, &b.elems),
        (Pat::TupleStruct(a), Pat::TupleStruct(b)) => {
            squeezed(&a.path) == squeezed(&b.path) && all(&a.elems, &b.elems)
        }
        _ => false,
    }
}

pub(super) fn is_character(expr: &Expr) -> bool {
    matches!(expr, Expr::Lit(it) if matches!(it.lit, Lit::Char(_) | Lit::Byte(_)))
}
