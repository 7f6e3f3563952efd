//! The items of a suite from the builder, which are the calls of its methods.

use oracle_core::__cli::Declared;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprLit, Lit};

use super::items::{Parts, is_compiled};
use crate::gate::lock::Kind;

/// The suite declares what these set.
const SETTERS: [&str; 8] =
    ["cases", "seed", "threads", "timeout", "tolerance", "allow", "isolate", "save_by_value"];

impl Parts {
    /// What is left of the function that builds it, without those calls, counts as its signature.
    pub fn of_builder(declared: &Declared, file: &syn::File) -> Self {
        let mut around = Around { line: declared.line, body: None };
        around.visit_file(file);
        let mut taker = PartsVisitor { declared, parts: Self::default() };
        let mut body = around.body.cloned();
        body.iter_mut().for_each(|body| taker.visit_block_mut(body));
        let mut parts = taker.parts;
        match body {
            Some(rest) => parts.add(Kind::Signature, "", rest),
            None => parts.add(Kind::Signature, "", file),
        }
        // Those that a loop or another function adds are known by name alone.
        let items =
            declared.items.iter().filter_map(|(noun, name)| Some((Kind::of_key(noun)?, name)));
        let sides = declared.implementations.iter().map(|name| (Kind::Implementation, name));
        let mutants = declared.mutants.iter().map(|name| (Kind::Mutant, name));
        for (kind, name) in items.chain(sides).chain(mutants) {
            parts.items.entry(kind.key(name)).or_default();
        }
        parts
    }
}

/// Finds the outermost block around a line.
struct Around<'a> {
    line: usize,
    body: Option<&'a Block>,
}

impl<'a> Visit<'a> for Around<'a> {
    fn visit_block(&mut self, block: &'a Block) {
        let span = block.span();
        if (span.start().line..=span.end().line).contains(&self.line) {
            self.body.get_or_insert(block);
        }
    }
}

struct PartsVisitor<'a> {
    declared: &'a Declared,
    parts: Parts,
}

impl PartsVisitor<'_> {
    fn takes(&mut self, call: &syn::ExprMethodCall) -> bool {
        let method = call.method.to_string();
        let (method, named_at) = method.strip_prefix("spec_").map_or((&*method, 0), |it| (it, 1));
        let name = match call.args.iter().nth(named_at) {
            Some(Expr::Lit(ExprLit { lit: Lit::Str(name), .. })) => name.value(),
            _ => String::new(),
        };
        let kind = Kind::of_attribute(method).filter(|&it| is_compiled(it, &name, self.declared));
        kind.inspect(|&kind| self.parts.add(kind, &name, &call.args)).is_some()
            || SETTERS.contains(&method)
    }
}

impl VisitMut for PartsVisitor<'_> {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        while let Expr::MethodCall(call) = expression
            && self.takes(call)
        {
            *expression = (*call.receiver).clone();
        }
        visit_mut::visit_expr_mut(self, expression);
    }
}
