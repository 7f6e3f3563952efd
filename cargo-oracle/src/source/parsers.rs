//! The functions that may fail, and where each ends if it does not.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Block, Expr, ImplItemFn, ItemFn, Signature, Stmt};

use super::checks::{Stretch, stretch};
use super::{squeezed, without_byte_order_mark, words};

/// A function that gives a `Result` or an `Option`.
pub struct Parser {
    name: String,
    pub lines: RangeInclusive<usize>,
    /// The expressions that it may end with, but for plain failures.
    pub ends: Vec<Stretch>,
    /// The words in it, if it is one expression and so may only pass the work on.
    passes_to: HashSet<String>,
}

impl Parser {
    pub fn all_in(file: &str) -> Vec<Parser> {
        let mut finder = Finder(Vec::new());
        syn::parse_file(without_byte_order_mark(file)).iter().for_each(|it| finder.visit_file(it));
        finder.0
    }

    /// Leaves those that code with these `names` calls itself, or through wrappers.
    pub fn keep_called<T>(all: &mut Vec<(T, Parser)>, names: &HashSet<String>) {
        let (mut names, mut known) = (names.clone(), 0);
        while known < names.len() {
            known = names.len();
            for (method, function) in [("parse", "from_str"), ("try_into", "try_from")] {
                names.extend(names.contains(method).then(|| function.to_owned()));
            }
            for (_, parser) in all.iter() {
                if names.contains(&parser.name) {
                    names.extend(parser.passes_to.iter().cloned());
                }
            }
        }
        all.retain(|it| names.contains(&it.1.name));
    }
}

struct Finder(Vec<Parser>);

impl Finder {
    fn add(&mut self, signature: &Signature, body: &Block) {
        let gives = squeezed(&signature.output);
        if gives.contains("Result") || gives.starts_with("->Option<") {
            let is_wrapper =
                matches!(body.stmts[..], [Stmt::Expr(Expr::Call(_) | Expr::MethodCall(_), _)]);
            self.0.push(Parser {
                name: signature.ident.to_string(),
                lines: signature.span().start().line..=body.span().end().line,
                ends: ends_of_block(body),
                passes_to: if is_wrapper { words(body) } else { HashSet::new() },
            });
        }
    }
}

impl Visit<'_> for Finder {
    fn visit_item_fn(&mut self, function: &ItemFn) {
        self.add(&function.sig, &function.block);
        visit::visit_item_fn(self, function);
    }

    fn visit_impl_item_fn(&mut self, function: &ImplItemFn) {
        self.add(&function.sig, &function.block);
        visit::visit_impl_item_fn(self, function);
    }
}

fn ends_of_block(block: &Block) -> Vec<Stretch> {
    if let Some(Stmt::Expr(last, None)) = block.stmts.last() { ends(last) } else { Vec::new() }
}

fn ends(code: &Expr) -> Vec<Stretch> {
    match code {
        Expr::Block(it) => ends_of_block(&it.block),
        Expr::If(it) => {
            let otherwise = it.else_branch.iter().flat_map(|it| ends(&it.1));
            ends_of_block(&it.then_branch).into_iter().chain(otherwise).collect()
        }
        Expr::Match(it) => it.arms.iter().flat_map(|arm| ends(&arm.body)).collect(),
        Expr::Macro(_) | Expr::Return(_) => Vec::new(),
        _ if squeezed(code) == "None" || squeezed(code).starts_with("Err(") => Vec::new(),
        _ => vec![stretch(code.span())],
    }
}
