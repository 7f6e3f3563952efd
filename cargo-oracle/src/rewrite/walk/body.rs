//! Walks one function's body, and offers each expression and statement to the operators.

use std::collections::HashSet;
use std::ops::Range;

use oracle_switch::OTHERWISE;
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{
    Arm, AttrStyle, Attribute, BinOp, Block, Expr, FieldValue, Item, Label, Local, Macro, Pat,
    Signature, Stmt,
};

use super::Walker;
use crate::rewrite::catalog::StepKind;
use crate::rewrite::file::Treatment;
use crate::rewrite::operators::{self, ExprRole, Loop, Position, Side};
use crate::rewrite::site::{Fragment, Site, form};
use crate::rewrite::text::Source;
use crate::rewrite::{NESTING_LIMIT, shape};
use crate::source::macros;
use crate::source::tokens::identifiers;

pub(super) struct Body<'w, 'a> {
    walker: &'w mut Walker<'a>,
    function: usize,
    /// How many sites lie around the current node.
    depth: usize,
    is_cut_short: bool,
    loops: Vec<Loop>,
    /// Variables declared without a value. Their assignment cannot be made conditional.
    deferred: HashSet<String>,
}

impl<'w, 'a> Body<'w, 'a> {
    pub fn walk(
        walker: &'w mut Walker<'a>,
        attributes: &[Attribute],
        signature: &Signature,
        block: &Block,
    ) {
        let (name, file) = (walker.names.join("::"), &mut *walker.file);
        let opening = opening(&file.source, attributes, block);
        // Added first so that it is the outer of the two, and its statement the second.
        if file.treatment == Treatment::Mutants
            && let Some(site) =
                operators::default_return(&file.source, signature, block, opening.clone())
        {
            file.add_site(site, file.functions.len());
        }
        let start = file.source.range(&signature.fn_token).start;
        let end = file.source.range(&block.brace_token.span.close()).start;
        let function =
            file.add_function(name, start, end, Site::prelude(opening, "$rt::enter($p);", &[]));
        let (loops, deferred) = Default::default();
        let mut body = Self { walker, function, depth: 0, is_cut_short: false, loops, deferred };
        body.block(block, matches!(signature.output, syn::ReturnType::Type(..)));
    }

    /// Adds the site that `find` makes, if any, around all that is visited until `depth` is reset.
    fn offer(&mut self, find: impl FnOnce(&Self, &Source) -> Option<Site>) {
        let file = &self.walker.file;
        if file.treatment != Treatment::Mutants || self.depth >= NESTING_LIMIT {
            return;
        }
        let Some(site) = find(self, &file.source) else { return };
        self.depth += 1;
        if self.depth == NESTING_LIMIT && !self.is_cut_short {
            self.is_cut_short = true;
            let line = file.source.line(site.range.start);
            let reason = format!("code nested in more than {NESTING_LIMIT} mutated expressions");
            self.walker.file.leave_out(line, reason);
        }
        self.walker.file.add_site(site, self.function);
    }

    /// Has `node` report when it is reached, by a template in which it is `$0`.
    fn report(&mut self, node: &impl ToTokens, template: &str) -> Option<u64> {
        let file = &mut *self.walker.file;
        (file.treatment == Treatment::Steps).then(|| {
            let span = file.source.range(node);
            let form = form(template, &[Fragment::Source(span.clone())]);
            file.add_site(Site::without_mutants(span, form), self.function)
        })
    }

    fn add_step(&mut self, probe: Option<u64>, kind: StepKind, node: &impl ToTokens) {
        if let Some(probe) = probe {
            let span = self.walker.file.source.range(node);
            self.walker.file.add_step(probe, kind, span);
        }
    }

    /// An expression that may be passed over while the code around it runs, as part of `whole`.
    fn branch(&mut self, expr: &Expr, whole: &impl ToTokens) -> Option<u64> {
        let probe = self.report(expr, "{ $on; $0 }");
        self.add_step(probe, StepKind::Code, whole);
        probe
    }

    fn branch_block(&mut self, attributes: &[Attribute], block: &Block) -> Option<u64> {
        let file = &mut *self.walker.file;
        let probe = (file.treatment == Treatment::Steps).then(|| {
            let site = Site::prelude(opening(&file.source, attributes, block), "$on;", &[]);
            file.add_site(site, self.function)
        });
        self.add_step(probe, StepKind::Code, block);
        probe
    }

    fn condition(&mut self, expr: &Expr) {
        if !shape::binds_pattern(expr) && !matches!(expr, Expr::Lit(_)) {
            let probe = self.report(expr, "$rt::decided($p, $0)");
            self.add_step(probe, StepKind::Outcome, expr);
            self.add_step(probe.map(|probe| probe ^ OTHERWISE), StepKind::Outcome, expr);
        }
        let file = &mut *self.walker.file;
        if let (Some([left, right]), Treatment::Steps) =
            (shape::repeatable_bounds(expr), file.treatment)
            && let Some((left, right)) = Fragment::copy(left).zip(Fragment::copy(right))
        {
            let span = file.source.range(expr);
            let form = form(
                "({ $rt::tie($p, &($1), &($2)); $0 })",
                &[Fragment::Source(span.clone()), left, right],
            );
            let probe = file.add_site(Site::without_mutants(span, form), self.function);
            self.add_step(Some(probe), StepKind::Tie, expr);
        }
    }

    /// In a block that owes a value, a last statement must be one that never returns.
    fn block(&mut self, block: &Block, owes_value: bool) {
        for (index, statement) in block.stmts.iter().enumerate() {
            let diverges = owes_value && index + 1 == block.stmts.len();
            self.statement(statement, diverges);
        }
    }

    fn statement(&mut self, statement: &Stmt, diverges: bool) {
        let depth = self.depth;
        if !matches!(statement, Stmt::Item(_)) {
            let probe = self.report(statement, "$on; $0");
            self.add_step(probe, StepKind::Code, statement);
        }
        match statement {
            Stmt::Expr(expr, _) if !self.walker.cfg.admits(shape::leading_attributes(expr)) => {}
            // An attribute in front of a form would not always be allowed, or mean the same.
            Stmt::Expr(expr, _) if !shape::leading_attributes(expr).is_empty() => {
                self.parts(expr, Position::default())
            }
            Stmt::Expr(expr, Some(_)) => {
                if !diverges {
                    self.offer(|body, source| {
                        operators::deletion(source, statement, expr, &body.deferred)
                    });
                }
                self.expr(expr, Position::ending_temporaries(ExprRole::Other));
            }
            Stmt::Macro(call) if !self.walker.cfg.admits(&call.attrs) => {}
            _ => visit::visit_stmt(self, statement),
        }
        self.depth = depth;
    }

    fn expr(&mut self, expr: &Expr, position: Position) {
        let attributes = shape::attributes(expr);
        if !self.walker.cfg.admits(attributes) {
            return;
        }
        let depth = self.depth;
        if attributes.is_empty() {
            if shape::is_comparison(expr) || position.role.is_condition() {
                self.condition(expr);
            }
            self.offer(|_, source| operators::for_role(source, expr, position.role));
            self.offer(|body, source| {
                operators::for_expression(source, expr, position, &body.loops)
            });
        }
        self.parts(expr, position);
        self.depth = depth;
    }

    fn parts(&mut self, expr: &Expr, position: Position) {
        match expr {
            Expr::Const(_) => {}
            Expr::Repeat(repeat) => self.visit_expr(&repeat.expr),
            // These are promoted to statics, which a value chosen at run time cannot be.
            Expr::Reference(reference) if shape::is_constant(&reference.expr) => {}
            Expr::MethodCall(call) if shape::is_constant_aggregate(&call.receiver) => {
                call.args.iter().for_each(|argument| self.visit_expr(argument));
            }
            Expr::Unary(_) if shape::negated_literal(expr).is_some() => {}
            // A literal takes its type from a cast, but no longer does so from inside a `match`.
            Expr::Cast(cast) if shape::takes_type_from_cast(&cast.expr) => {}
            Expr::Paren(paren) => self.expr(&paren.expr, position.inside()),
            Expr::Unary(unary) => self.expr(&unary.expr, position.inside()),
            Expr::Binary(binary) => {
                let ends_temporaries = matches!(binary.op, BinOp::And(_) | BinOp::Or(_));
                for (operand, side) in [(&binary.left, Side::Left), (&binary.right, Side::Right)] {
                    self.expr(
                        operand,
                        Position { role: ExprRole::Operand(binary.op, side), ends_temporaries },
                    );
                }
            }
            Expr::Range(range) => {
                range.start.iter().for_each(|start| self.visit_expr(start));
                if let Some(end) = &range.end {
                    self.expr(end, Position { role: ExprRole::RangeEnd, ends_temporaries: false });
                }
            }
            Expr::If(branch) => {
                self.expr(&branch.cond, Position::ending_temporaries(ExprRole::Condition));
                let taken = self.branch_block(&[], &branch.then_branch);
                self.visit_block(&branch.then_branch);
                let has_pattern = shape::binds_pattern(&branch.cond);
                let passed = match &branch.else_branch {
                    Some((_, otherwise)) => self.branch(otherwise, otherwise),
                    None if has_pattern => self.report(&branch.then_branch, "$0 else { $on; }"),
                    None => None,
                };
                for probe in [taken, passed].into_iter().filter(|_| has_pattern) {
                    self.add_step(probe, StepKind::Outcome, &branch.cond);
                }
                branch.else_branch.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
            }
            Expr::Closure(closure) => {
                self.branch(&closure.body, &closure.body);
                self.visit_expr(&closure.body);
            }
            Expr::While(it) => {
                self.expr(&it.cond, Position::ending_temporaries(ExprRole::LoopCondition));
                self.loop_body(&it.attrs, &it.label, &it.body, true);
            }
            Expr::ForLoop(it) => {
                self.visit_expr(&it.expr);
                self.loop_body(&it.attrs, &it.label, &it.body, true);
            }
            Expr::Loop(it) => self.loop_body(&it.attrs, &it.label, &it.body, false),
            _ => visit::visit_expr(self, expr),
        }
    }

    fn loop_body(
        &mut self,
        attributes: &[Attribute],
        label: &Option<Label>,
        body: &Block,
        can_end: bool,
    ) {
        let file = &mut self.walker.file;
        let burn = Site::prelude(opening(&file.source, attributes, body), "$rt::burn();", &[]);
        file.add_site(burn, self.function);
        self.branch_block(attributes, body);
        self.loops.push(Loop { label: label.as_ref().map(|label| label.name.clone()), can_end });
        self.visit_block(body);
        self.loops.pop();
    }
}

/// The token after which a block's first statement goes.
fn opening(source: &Source, attributes: &[Attribute], block: &Block) -> Range<usize> {
    match attributes.iter().rfind(|attribute| matches!(attribute.style, AttrStyle::Inner(_))) {
        // A `//!` comment runs to the end of its line.
        Some(inner) if source.of(inner).starts_with("//") => {
            let end = source.range(inner).end;
            let newline = end + source.text[end..].find('\n').unwrap_or_default();
            newline..newline + 1
        }
        Some(inner) => source.range(inner),
        None => source.range(&block.brace_token.span.open()),
    }
}

impl Visit<'_> for Body<'_, '_> {
    fn visit_expr(&mut self, expr: &Expr) {
        self.expr(expr, Position::default());
    }

    fn visit_block(&mut self, block: &Block) {
        self.block(block, false);
    }

    fn visit_local(&mut self, local: &Local) {
        match &local.init {
            _ if !self.walker.cfg.admits(&local.attrs) => {}
            None => self.deferred.extend(identifiers(&local.pat)),
            Some(init) => {
                self.expr(&init.expr, Position::ending_temporaries(ExprRole::Other));
                if let Some((_, otherwise)) = &init.diverge
                    && let Expr::Block(otherwise) = &**otherwise
                {
                    let probe = self.branch_block(&[], &otherwise.block);
                    self.add_step(probe, StepKind::Outcome, &local.pat);
                    self.block(&otherwise.block, true);
                }
            }
        }
    }

    fn visit_arm(&mut self, arm: &Arm) {
        if self.walker.cfg.admits(&arm.attrs) {
            if let Pat::Guard(guarded) = &arm.pat {
                self.expr(&guarded.guard, Position::ending_temporaries(ExprRole::Condition));
            }
            self.branch(&arm.body, arm);
            self.expr(&arm.body, Position::ending_temporaries(ExprRole::Other));
        }
    }

    fn visit_field_value(&mut self, field: &FieldValue) {
        if self.walker.cfg.admits(&field.attrs) {
            self.visit_expr(&field.expr);
        }
    }

    fn visit_macro(&mut self, call: &Macro) {
        macros::expressions(call).iter().for_each(|argument| self.visit_expr(argument));
    }

    fn visit_item(&mut self, item: &Item) {
        self.walker.visit_item(item);
    }

    // Any expression in one of these is a const context.
    fn visit_attribute(&mut self, _: &Attribute) {}
    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}
    fn visit_pat(&mut self, _: &Pat) {}
    fn visit_type(&mut self, _: &syn::Type) {}
}
