//! What can be told about an expression from its syntax alone.

use syn::{Attribute, BinOp, Expr, Lit, UnOp};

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

/// The operands of a `<`, `<=`, `>` or `>=`, if they can be evaluated once more with no effect.
pub(super) fn repeatable_bounds(expr: &Expr) -> Option<[&Expr; 2]> {
    fn is_repeatable(expr: &Expr) -> bool {
        match without_parentheses(expr) {
            Expr::MethodCall(call) => call.method == "len" && is_plain_place(&call.receiver),
            Expr::Binary(it) => is_repeatable(&it.left) && is_repeatable(&it.right),
            other => is_inert(other),
        }
    }
    let Expr::Binary(it) = expr else { return None };
    let is_order = matches!(it.op, BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_));
    Some([&*it.left, &*it.right]).filter(|both| is_order && both.iter().copied().all(is_repeatable))
}
