//! Walks one function's body, and offers each expression and statement to the operators.

mod offers;

use std::collections::{HashMap, HashSet};
use std::mem;
use std::ops::Range;

use oracle_switch::OTHERWISE;
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{
    Arm, AttrStyle, Attribute, BinOp, Block, Expr, FieldValue, Item, Label, Local, Macro, Pat,
    Signature, Stmt,
};

use super::Walker;
use super::context::{self, Mark, Marks};
use crate::rewrite::catalog::{Operator, StepKind};
use crate::rewrite::file::Treatment;
use crate::rewrite::operators::{self, ExprRole, Loop, Output, Position, Side};
use crate::rewrite::site::{Fragment, Need, Site, form};
use crate::rewrite::text::{METAVARIABLE, Source};
use crate::rewrite::{NESTING_LIMIT, shape};
use crate::source::squeezed;
use crate::source::tokens::identifiers;

/// Their forms compile for the widest range of operands.
const EXPORTED: [Operator; 4] =
    [Operator::Comparison, Operator::Logic, Operator::Condition, Operator::Arithmetic];

pub(super) struct Body<'w, 'a> {
    walker: &'w mut Walker<'a>,
    function: usize,
    /// How many of the first release's sites lie around the current node, and how many recent ones.
    depth: [usize; 2],
    is_cut_short: bool,
    loops: Vec<Loop>,
    /// Variables declared without a value. Their assignment cannot be made conditional.
    deferred: HashSet<String>,
    marks: Marks,
    /// `None` also in a closure, whose `return` is its own.
    output: Option<Output>,
    /// The types of some of them.
    variables: HashMap<String, String>,
    /// Text here only explains a failure.
    is_message: bool,
    /// A failure here is only the formatter's.
    is_formatting: bool,
}

impl<'w, 'a> Body<'w, 'a> {
    /// Starts a function of the file, whose code is in `range`.
    pub fn of(walker: &'w mut Walker<'a>, range: Range<usize>, entry: Option<Site>) -> Self {
        let name = walker.names.join("::").replace(METAVARIABLE, "$");
        let is_message = walker.owner.as_deref().is_some_and(context::is_about_errors);
        walker.file.hosts.push(walker.surroundings.clone());
        let entry = entry.map(|site| Site { needs: walker.needs.clone(), ..site });
        let function = walker.file.add_function(name, range.start, range.end - 1, entry);
        let (depth, loops, deferred, marks, output, variables) = Default::default();
        Self {
            walker,
            function,
            depth,
            is_cut_short: false,
            loops,
            deferred,
            marks,
            output,
            variables,
            is_message,
            is_formatting: false,
        }
    }

    pub fn walk(
        walker: &'w mut Walker<'a>,
        attributes: &[Attribute],
        signature: &Signature,
        block: &Block,
    ) {
        let source = &walker.file.source;
        let opening = opening(source, attributes, block);
        let range = source.range(&signature.fn_token).start
            ..source.range(&block.brace_token.span.close()).end;
        let has_type = matches!(signature.output, syn::ReturnType::Type(..));
        let has_no_default = walker.surroundings.const_name.is_some()
            || walker.surroundings.is_exported
            || (has_type && walker.is_opaque(&source.range(&signature.output)));
        let mut body =
            Self::of(walker, range, Some(Site::prelude(opening.clone(), "$rt::enter($p);", &[])));
        let entry = body.walker.file.sites.len() - 1;
        body.offer_beside(|_, source| {
            operators::default_return(source, signature, block, opening, has_no_default)
        });
        // It is the outer of the two, so that its statement is the second.
        body.walker.file.sites[entry..].reverse();

        body.output = operators::output(signature).filter(|_| !has_no_default);
        body.variables = context::variables(signature, block);
        body.is_formatting = identifiers(&signature.inputs).iter().any(|it| it == "Formatter")
            || squeezed(&signature.output).ends_with("fmt::Result");
        body.is_message |= signature.ident == "expecting";
        body.output.take_if(|_| body.is_formatting);
        // At the very end, `default-return` does much the same to a success.
        let is_success = |it: &&Expr| matches!(shape::variant(it), Some(("Ok", _)));
        if let Some(tail) = context::tail(block)
            .filter(|it| !is_success(it) && (block.stmts.len() > 1 || shape::variant(it).is_none()))
        {
            body.marks.set(tail, Mark::Result);
        }
        body.block(block, has_type);
    }

    /// Adds the site that `find` makes, if any, around all that is visited until `depth` is reset.
    fn offer(&mut self, find: impl FnOnce(&Self, &Source) -> Option<Site>) {
        let (file, host) = (&self.walker.file, &self.walker.surroundings);
        if file.treatment != Treatment::Mutants
            || self.depth[usize::from(host.is_recent)] >= NESTING_LIMIT
        {
            return;
        }
        let Some(site) = find(self, &file.source) else { return };
        let Some(operator) = site.operator else { return };
        let is_recent = host.is_recent || operator.is_recent();
        let is_noise = match operator {
            Operator::Text | Operator::Table => self.is_message,
            Operator::ErrorPath => self.is_formatting,
            _ => false,
        };
        let is_impossible = match operator {
            Operator::ErrorPath | Operator::Adapter if host.const_name.is_some() => true,
            _ => host.is_exported && !EXPORTED.contains(&operator),
        };
        let depth = &mut self.depth[usize::from(is_recent)];
        if is_noise || is_impossible || *depth >= NESTING_LIMIT {
            return;
        }
        *depth += 1;
        if *depth == NESTING_LIMIT && !self.is_cut_short {
            self.is_cut_short = true;
            let line = file.source.line(site.range.start);
            let reason = format!("code nested in more than {NESTING_LIMIT} mutated expressions");
            self.walker.file.leave_out(line, reason);
        }
        self.add(Site { is_recent, ..site });
    }

    /// For a site that does not lie around what is visited next.
    fn offer_beside(&mut self, find: impl FnOnce(&Self, &Source) -> Option<Site>) {
        let depth = self.depth;
        self.offer(find);
        self.depth = depth;
    }

    fn add(&mut self, site: Site) {
        if self.walker.finds_all() && !self.walker.is_opaque(&site.range) {
            let needs = self.walker.needs.clone();
            self.walker.file.add_site(Site { needs, ..site }, self.function);
        }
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
        if let (Some(it), Treatment::Steps) = (shape::inequality(expr), file.treatment) {
            let [left, right] =
                [&it.left, &it.right].map(|side| Fragment::Source(file.source.range(side)));
            let operator = Fragment::Text(squeezed(&it.op));
            // A constant stays in the comparison, where the search learns it.
            let form = match Fragment::copy(&it.right).filter(|_| shape::is_inert(&it.right)) {
                Some(copy) => form(
                    "(match &($0) { $_l => { $rt::tie($p, $_l, &($3)); *$_l $1 ($2) } })",
                    &[left, operator, right, copy],
                ),
                None => form(
                    "(match (&($0), &($2)) { ($_l, $_r) => { $rt::tie($p, $_l, $_r); *$_l $1 *$_r } })",
                    &[left, operator, right],
                ),
            };
            let site =
                Site { is_tie: true, ..Site::without_mutants(file.source.range(expr), form) };
            let probe = file.add_site(site, self.function);
            self.add_step(Some(probe), StepKind::Tie, expr);
        }
    }

    /// In a block that owes a value, a last statement must be one that never returns.
    fn block(&mut self, block: &Block, owes_value: bool) {
        self.statements(&block.stmts, owes_value);
    }

    pub fn statements(&mut self, statements: &[Stmt], owes_value: bool) {
        for (index, statement) in statements.iter().enumerate() {
            let diverges = owes_value && index + 1 == statements.len();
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
                self.expr(expr, Position::ending_temporaries(ExprRole::Statement));
            }
            Stmt::Macro(call) if !self.walker.cfg.admits(&call.attrs) => {}
            // A format string's form would come after the attribute.
            Stmt::Macro(call) if !call.attrs.is_empty() => {
                let is_message = mem::replace(&mut self.is_message, true);
                self.visit_macro(&call.mac);
                self.is_message = is_message;
            }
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
            self.offer_in_context(expr, position);
            self.offer(|body, source| {
                operators::for_expression(source, expr, position, &body.loops)
            });
        }
        // A method's receiver is no part of its message.
        let is_message = self.is_message;
        self.is_message |= !matches!(expr, Expr::MethodCall(_)) && context::explains(expr);
        let output = self.output.take_if(|_| matches!(expr, Expr::Closure(_) | Expr::Async(_)));
        self.parts(expr, position);
        self.output = self.output.take().or(output);
        (self.depth, self.is_message) = (depth, is_message);
    }

    fn parts(&mut self, expr: &Expr, position: Position) {
        match expr {
            Expr::Const(_) => {}
            // Only a constant can be repeated without being `Copy`.
            Expr::Repeat(repeat) if matches!(*repeat.expr, Expr::Path(_)) => {}
            Expr::Repeat(repeat) => self.visit_expr(&repeat.expr),
            // These are promoted to statics, which a value chosen at run time cannot be.
            Expr::Reference(reference) if shape::is_constant(&reference.expr) => {
                self.promoted(expr)
            }
            Expr::Reference(it)
                if self.walker.surroundings.is_twin && !shape::has_variable(&it.expr) =>
            {
                self.promoted(expr)
            }
            Expr::MethodCall(call) => {
                match shape::is_constant_aggregate(&call.receiver) {
                    true => self.promoted(&call.receiver),
                    false => self.visit_expr(&call.receiver),
                }
                let is_message = self.is_message;
                self.is_message |= context::explains(expr);
                call.args.iter().for_each(|argument| self.visit_expr(argument));
                self.is_message = is_message;
            }
            Expr::Unary(_) if shape::negated_literal(expr).is_some() => {}
            // A literal takes its type from a cast, but no longer does so from inside a `match`.
            Expr::Cast(cast)
                if shape::takes_type_from_cast(&cast.expr) && !shape::is_character(&cast.expr) => {}
            Expr::Macro(call) => self.macro_call(&call.mac, position.role),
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
        let (file, needs) = (&mut self.walker.file, self.walker.needs.clone());
        let burn = Site::prelude(opening(&file.source, attributes, body), "$rt::burn();", &[]);
        file.add_site(Site { needs, ..burn }, self.function);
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
        self.macro_call(call, ExprRole::Other);
    }

    fn visit_item(&mut self, item: &Item) {
        // A macro that is yet to be known may do anything with it.
        if !self.walker.needs.iter().any(|it| matches!(it, Need::Expression { .. })) {
            self.walker.visit_item(item);
        }
    }

    // Any expression in one of these is a const context.
    fn visit_attribute(&mut self, _: &Attribute) {}
    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}
    fn visit_pat(&mut self, _: &Pat) {}
    fn visit_type(&mut self, _: &syn::Type) {}
}
