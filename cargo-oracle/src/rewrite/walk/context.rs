//! What is known of an expression from the code around it.

use std::collections::{HashMap, HashSet};

use syn::visit::{self, Visit};
use syn::{Block, Expr, FnArg, Pat, PatIdent, Signature, Stmt};

use crate::rewrite::shape;
use crate::source::tokens::identifiers;
use crate::source::{Declaration, ItemKind, squeezed};

/// What they are given is a message, or makes an error.
const EXPLAINING: [&str; 9] = [
    "expect",
    "expect_err",
    "context",
    "with_context",
    "wrap_err",
    "map_err",
    "ok_or",
    "ok_or_else",
    "custom",
];

/// How the names of methods start that only borrow their receiver.
const LENDING: [&str; 10] =
    ["push", "pop", "insert", "remove", "clear", "extend", "write", "set", "len", "is_"];

/// What an expression is to the code further out.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Mark {
    /// The function returns it.
    Result,
    EarlyResult,
    /// It is an iterator whose type no code names.
    Consumed,
    /// It may be borrowed, in whole or in part.
    Place,
}

/// Each mark is set when the walk is at an expression further out, and taken when it comes there.
#[derive(Default)]
pub(super) struct Marks(HashSet<(*const Expr, Mark)>);

impl Marks {
    pub fn set(&mut self, expr: &Expr, mark: Mark) {
        self.0.insert((shape::without_parentheses(expr), mark));
    }

    pub fn take(&mut self, expr: &Expr, mark: Mark) -> bool {
        self.0.remove(&(expr, mark))
    }

    /// Hands a mark on to the branches that give `expr` its value, and returns whether it has any.
    pub fn pass_on(&mut self, expr: &Expr, mark: Mark) -> bool {
        let branches: Vec<_> = match expr {
            Expr::If(it) => tail(&it.then_branch)
                .into_iter()
                .chain(it.else_branch.iter().map(|it| &*it.1))
                .collect(),
            Expr::Match(it) => it.arms.iter().map(|arm| &*arm.body).collect(),
            Expr::Block(it) => Vec::from_iter(tail(&it.block)),
            Expr::Unsafe(it) => Vec::from_iter(tail(&it.block)),
            _ => return false,
        };
        branches.into_iter().for_each(|branch| self.set(branch, mark));
        true
    }
}

pub(super) fn tail(block: &Block) -> Option<&Expr> {
    match block.stmts.last()? {
        Stmt::Expr(tail, None) => Some(tail),
        _ => None,
    }
}

pub(super) fn is_about_errors(name: &str) -> bool {
    let words = name.split(|it: char| !it.is_alphanumeric());
    words.into_iter().any(|it| {
        ["Error", "Err", "ErrorKind"].iter().any(|end| it.ends_with(end))
            || ["err", "error"].contains(&it)
    })
}

/// Whether the text in its arguments or fields only explains a failure.
pub(super) fn explains(expr: &Expr) -> bool {
    let name = match expr {
        Expr::MethodCall(call) => call.method.to_string(),
        Expr::Call(call) if matches!(*call.func, Expr::Path(_)) => squeezed(&call.func),
        Expr::Struct(value) => squeezed(&value.path),
        _ => return false,
    };
    EXPLAINING.contains(&name.rsplit(':').next().unwrap_or_default()) || is_about_errors(&name)
}

/// The type of each parameter, where no two parameters could mean different types by it.
fn parameters(signature: &Signature) -> impl Iterator<Item = (&Pat, Option<String>)> {
    signature.inputs.iter().filter_map(|input| {
        let FnArg::Typed(typed) = input else { return None };
        let is_plain =
            typed.attrs.is_empty() && !identifiers(&typed.ty).iter().any(|it| it == "impl");
        Some((&*typed.pat, is_plain.then(|| squeezed(&typed.ty))))
    })
}

/// The types of the parameters whose names mean nothing else in the body.
pub(super) fn variables(signature: &Signature, block: &Block) -> HashMap<String, String> {
    struct Shadowing(HashMap<String, String>);
    impl Visit<'_> for Shadowing {
        fn visit_pat_ident(&mut self, binding: &PatIdent) {
            self.0.remove(&binding.ident.to_string());
            visit::visit_pat_ident(self, binding);
        }
    }
    let named = parameters(signature).filter_map(|(pattern, written)| match pattern {
        Pat::Ident(name) if name.by_ref.is_none() => Some((name.ident.to_string(), written?)),
        _ => None,
    });
    let mut variables = Shadowing(named.collect());
    variables.visit_block(block);
    variables.0
}

/// The types that a file's functions take, by the type that has each, if any, and its name.
#[derive(Default)]
pub(super) struct Signatures(HashMap<(String, String), Parameters>);

/// Whether there is a `self`, and the types of the others.
type Parameters = (bool, Vec<Option<String>>);

impl Signatures {
    pub fn add(&mut self, all: &[Declaration], owner: &str) {
        for it in all {
            match it.kind {
                ItemKind::Function(signature, _) => {
                    let types = parameters(signature).map(|it| it.1).collect();
                    let entry = self.0.entry((owner.to_owned(), it.name.clone()));
                    entry
                        .and_modify(|known| known.1.clear())
                        .or_insert((signature.receiver().is_some(), types));
                }
                ItemKind::Impl(_) => self.add(&it.members, &it.name),
                _ => {}
            }
        }
    }

    /// Those of the arguments of `call`, in an `impl` of `own_type`.
    pub fn of(&self, call: &Expr, own_type: Option<&str>) -> Option<&[Option<String>]> {
        let path = match call {
            Expr::MethodCall(it) if matches!(&*it.receiver, Expr::Path(it) if it.path.is_ident("self")) =>
            {
                format!("Self::{}", it.method)
            }
            Expr::Call(it) if matches!(*it.func, Expr::Path(_)) => squeezed(&it.func),
            _ => return None,
        };
        let (owner, name) = path.split_once("::").unwrap_or(("", &path));
        let owner = if owner == "Self" { own_type? } else { owner };
        let (has_receiver, types) = self.0.get(&(owner.to_owned(), name.to_owned()))?;
        (*has_receiver == matches!(call, Expr::MethodCall(_))).then_some(types)
    }
}

/// Whether the statements may move a variable, which the code after them could then not use.
pub(super) fn may_move(statements: &[Stmt]) -> bool {
    struct Moves(bool);
    impl Visit<'_> for Moves {
        fn visit_expr(&mut self, expr: &Expr) {
            let parts: Vec<&Expr> = match expr {
                Expr::Call(it) => it.args.iter().collect(),
                Expr::MethodCall(it) => {
                    let name = it.method.to_string();
                    let lends = LENDING.iter().any(|it| name.starts_with(it));
                    self.0 |= !lends && shape::is_plain_place(&it.receiver);
                    it.args.iter().collect()
                }
                Expr::Assign(it) => {
                    // What was borrowed from the whole may be used further on.
                    self.0 |= matches!(*it.left, Expr::Unary(_));
                    vec![&it.right]
                }
                Expr::Struct(_)
                | Expr::Tuple(_)
                | Expr::Array(_)
                | Expr::Closure(_)
                | Expr::Match(_)
                | Expr::ForLoop(_)
                | Expr::Let(_) => return self.0 = true,
                _ => Vec::new(),
            };
            self.0 |= parts.iter().any(|it| shape::is_plain_place(it) && !shape::is_constant(it));
            visit::visit_expr(self, expr);
        }

        fn visit_local(&mut self, _: &syn::Local) {
            self.0 = true;
        }
    }
    let mut moves = Moves(false);
    statements.iter().for_each(|it| moves.visit_stmt(it));
    moves.0
}
