//! A property that checks nothing unless a call gives `Ok` or `Some`, such as
//! `parse(text).map(check).unwrap_or(true)`.
//!
//! Its source is followed as if each such call failed. It counts if it then passes with no other test
//! on the way, and what was passed over is its check. Other code that never runs may be a rare case,
//! or the way in which the property fails.

use std::collections::HashMap;
use std::ops::Range;

use proc_macro2::Span;
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, ExprMethodCall, ItemFn, ItemMod, Local, Macro, Pat, Stmt, Token, UnOp};

use super::{squeezed, without_byte_order_mark};

/// How many helpers and variables are followed, one from the other.
const MAX_DEPTH: usize = 4;

/// Some of what runs only on success.
pub struct ConditionalCheck {
    pub line: usize,
    pub code: Code,
}

pub enum Code {
    /// Lines and columns, which both count from 1.
    Between(Range<(usize, usize)>),
    Function(String),
}

type Checks = Vec<ConditionalCheck>;

impl ConditionalCheck {
    /// All the checks of the property or the module in `file` whose attribute is on `line`, or none
    /// if it checks anything else.
    pub fn of_suite(file: &str, line: usize) -> Checks {
        let Ok(file) = syn::parse_file(without_byte_order_mark(file)) else { return Vec::new() };
        let mut finder = Finder { line, ..Finder::default() };
        finder.visit_file(&file);
        let walk = Walk { functions: &finder.functions, locals: HashMap::new(), depth: 0 };
        let checks = |it: &&ItemFn| walk.body(&it.block.stmts).filter(|it| !it.is_empty());
        let all: Option<Vec<_>> = finder.invariants.iter().map(checks).collect();
        all.into_iter().flatten().flatten().collect()
    }
}

#[derive(Default)]
struct Finder<'a> {
    line: usize,
    is_in_suite: bool,
    invariants: Vec<&'a ItemFn>,
    /// `None` for a name that several have.
    functions: HashMap<String, Option<&'a ItemFn>>,
}

impl Finder<'_> {
    fn has_line(&self, span: Span) -> bool {
        (span.start().line..=span.end().line).contains(&self.line)
    }
}

fn has(attributes: &[syn::Attribute], name: &str) -> bool {
    attributes.iter().any(|it| squeezed(it.path()).ends_with(name))
}

impl<'a> Visit<'a> for Finder<'a> {
    fn visit_item_mod(&mut self, module: &'a ItemMod) {
        self.is_in_suite = has(&module.attrs, "suite") && self.has_line(module.span());
        visit::visit_item_mod(self, module);
        self.is_in_suite = false;
    }

    fn visit_item_fn(&mut self, function: &'a ItemFn) {
        if has(&function.attrs, "invariant") && (self.is_in_suite || self.has_line(function.span()))
        {
            self.invariants.push(function);
        }
        let entry = self.functions.entry(function.sig.ident.to_string());
        entry.and_modify(|known| *known = None).or_insert(Some(function));
        visit::visit_item_fn(self, function);
    }
}

/// Each method gives the checks that failure passes over, or `None` if something is checked anyway.
#[derive(Clone)]
struct Walk<'a> {
    functions: &'a HashMap<String, Option<&'a ItemFn>>,
    locals: HashMap<String, &'a Expr>,
    depth: usize,
}

impl<'a> Walk<'a> {
    fn deeper(&self) -> Option<Self> {
        (self.depth < MAX_DEPTH).then(|| Self { depth: self.depth + 1, ..self.clone() })
    }

    fn body(&self, body: &'a [Stmt]) -> Option<Checks> {
        let (mut walk, mut checks) = (self.clone(), Vec::new());
        for (at, statement) in body.iter().enumerate() {
            let (more, returns) = match statement {
                Stmt::Item(_) => continue,
                Stmt::Local(local) => walk.local(local)?,
                Stmt::Macro(it) => (walk.assertion(&it.mac)?, false),
                Stmt::Expr(it, Some(_)) if walk.prepares(it) => continue,
                Stmt::Expr(it, Some(_)) if is_mapped(it) => (walk.chain(it)?, false),
                Stmt::Expr(it, _) => (walk.passing(it)?, walk.returns(it)),
            };
            checks.extend(more);
            if returns {
                return with(checks, statements(&body[at + 1..]));
            }
        }
        Some(checks)
    }

    /// Also says whether failure returns there.
    fn local(&mut self, local: &'a Local) -> Option<(Checks, bool)> {
        let Some(init) = &local.init else { return Some((Vec::new(), false)) };
        match &init.diverge {
            Some((_, otherwise)) => {
                (matches(&local.pat) == Some(false) && passes(otherwise)).then(|| (vec![], true))
            }
            None if self.returns(&init.expr) => {
                self.passing(self.taken(&init.expr)?).map(|checks| (checks, true))
            }
            // It may be there to see whether a call panics.
            None if squeezed(&local.pat).starts_with('_') => Some((self.chain(&init.expr)?, false)),
            None => {
                let name = if let Pat::Type(typed) = &local.pat { &typed.pat } else { &local.pat };
                self.locals.insert(squeezed(name), &init.expr);
                Some((Vec::new(), false))
            }
        }
    }

    /// Such as `parser.feed(text)`, on a variable that is declared `mut`.
    fn prepares(&self, statement: &Expr) -> bool {
        let is_check = |name: String| {
            ["assert", "check", "valid", "verify"].iter().any(|it| name.contains(it))
        };
        matches!(statement, Expr::MethodCall(call) if !is_check(call.method.to_string())
            && self.locals.contains_key(&format!("mut{}", squeezed(&call.receiver))))
    }

    /// The branch of an `if` or a `match` that failure takes, unless that is a `then` block.
    fn taken(&self, choice: &'a Expr) -> Option<&'a Expr> {
        match choice {
            Expr::If(it) if !self.condition(&it.cond)?.0 => Some(&it.else_branch.as_ref()?.1),
            Expr::Match(it) => {
                it.arms.iter().find(|arm| matches(&arm.pat) != Some(false)).map(|arm| &*arm.body)
            }
            _ => None,
        }
    }

    fn returns(&self, code: &'a Expr) -> bool {
        let ends = |block: &'a syn::Block| matches!(block.stmts.last(), Some(Stmt::Expr(last, _)) if self.returns(last));
        match code {
            Expr::Return(_) => true,
            Expr::Block(it) => ends(&it.block),
            Expr::If(it) if self.condition(&it.cond).is_some_and(|it| it.0) => {
                ends(&it.then_branch)
            }
            _ => self.taken(code).is_some_and(|taken| self.returns(taken)),
        }
    }

    /// Of code that is to pass, as a statement or as the property's result.
    fn passing(&self, code: &'a Expr) -> Option<Checks> {
        match code {
            _ if passes(code) => Some(Vec::new()),
            Expr::Block(it) => self.body(&it.block.stmts),
            Expr::Return(it) => self.passing(it.expr.as_ref()?),
            Expr::Macro(it) => self.assertion(&it.mac),
            Expr::If(it) => {
                let otherwise = it.else_branch.as_ref().map(|it| &*it.1);
                let (holds, checks) = self.condition(&it.cond)?;
                let (taken, left) = match holds {
                    true => {
                        (self.body(&it.then_branch.stmts), otherwise.map_or(Some(vec![]), whole))
                    }
                    false => (
                        otherwise.map_or(Some(vec![]), |it| self.passing(it)),
                        statements(&it.then_branch.stmts),
                    ),
                };
                with(with(checks, left)?, Some(taken?))
            }
            Expr::Match(it) => {
                let mut all = Vec::new();
                for arm in &it.arms {
                    all.extend(match &arm.pat {
                        pattern if matches(pattern) != Some(false) => {
                            self.passing(&arm.body).filter(|_| !matches!(pattern, Pat::Guard(_)))?
                        }
                        Pat::Guard(it) => with(whole(&it.guard)?, whole(&arm.body))?,
                        _ => whole(&arm.body)?,
                    });
                }
                it.arms.iter().any(|arm| matches(&arm.pat).is_some()).then_some(all)
            }
            Expr::Call(call) => {
                let (walk, body) = self.helper(&call.func)?;
                walk.body(body)
            }
            _ => self.condition(code).filter(|it| it.0).map(|it| it.1),
        }
    }

    fn assertion(&self, call: &Macro) -> Option<Checks> {
        let name = call.path.segments.last()?.ident.to_string();
        if name.ends_with("println") {
            return Some(Vec::new());
        }
        let first = |input: ParseStream| Ok((input.parse()?, input.parse()?));
        let (condition, _): (Expr, proc_macro2::TokenStream) = call.parse_body_with(first).ok()?;
        let walk: Walk = self.clone();
        walk.passing(&condition).filter(|_| name.ends_with("assert") || name == "ensure")
    }

    /// A function of this file, or a closure that is called where it stands.
    fn helper(&self, callee: &'a Expr) -> Option<(Self, &'a [Stmt])> {
        let walk = self.deeper()?;
        match self.resolve(callee) {
            Expr::Closure(it) => match &*it.body {
                Expr::Block(body) => Some((walk, &body.block.stmts)),
                _ => None,
            },
            path => {
                let name = squeezed(path);
                let function = (*self.functions.get(name.trim_start_matches("super::"))?)?;
                Some((Self { locals: HashMap::new(), ..walk }, &function.block.stmts))
            }
        }
    }

    fn resolve(&self, code: &'a Expr) -> &'a Expr {
        match code {
            Expr::Paren(it) => self.resolve(&it.expr),
            Expr::Path(it) => self.locals.get(&squeezed(it)).unwrap_or(&code),
            _ => code,
        }
    }

    /// What it is on failure.
    fn condition(&self, code: &'a Expr) -> Option<(bool, Checks)> {
        match code {
            Expr::Paren(_) | Expr::Path(_) => self.deeper()?.condition(self.resolve(code)),
            Expr::Unary(it) if matches!(it.op, UnOp::Not(_)) => {
                self.condition(&it.expr).map(|(holds, checks)| (!holds, checks))
            }
            Expr::Let(it) => Some((matches(&it.pat)?, Vec::new())),
            Expr::Macro(it) if it.mac.path.is_ident("matches") => {
                let parts = |input: ParseStream| {
                    let _: (Expr, Token![,]) = (input.parse()?, input.parse()?);
                    let pattern = Pat::parse_multi(input)?;
                    let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<Expr>());
                    Ok((pattern, guard.transpose()?))
                };
                let (pattern, guard) = it.mac.parse_body_with(parts).ok()?;
                let holds = matches(&pattern).filter(|&holds| !holds || guard.is_none())?;
                Some((holds, guard.as_ref().map_or(Some(Vec::new()), whole)?))
            }
            Expr::Binary(it) => {
                let is_or = match it.op {
                    BinOp::Or(_) => true,
                    BinOp::And(_) => false,
                    BinOp::Ne(_)
                        if ["Ok(false)", "Some(false)"].contains(&&*squeezed(&it.right)) =>
                    {
                        return Some((true, self.chain(&it.left)?));
                    }
                    _ => return None,
                };
                let (left, mut checks) = self.condition(&it.left)?;
                let (holds, more) = match left == is_or {
                    true => (left, whole(&it.right)?),
                    false => self.condition(&it.right)?,
                };
                checks.extend(more);
                Some((holds, checks))
            }
            Expr::MethodCall(call) => self.method(call),
            _ => None,
        }
    }

    fn method(&self, call: &'a ExprMethodCall) -> Option<(bool, Checks)> {
        let value = |default: &Expr| {
            let default = if let Expr::Closure(it) = default { &it.body } else { default };
            (passes(default) || squeezed(default) == "false").then(|| passes(default))
        };
        match (&*call.method.to_string(), &call.args.iter().collect::<Vec<_>>()[..]) {
            ("is_ok" | "is_some", []) => Some((false, Vec::new())),
            ("is_err" | "is_none", []) => Some((true, Vec::new())),
            ("is_ok_and" | "is_some_and", [check]) => Some((false, self.callee(check)?)),
            ("is_none_or", [check]) => Some((true, self.callee(check)?)),
            // Otherwise it may go through a list of flaws.
            ("all", [check]) if squeezed(&call.receiver).contains(".ok().") => {
                Some((true, self.callee(check)?))
            }
            ("map_or" | "map_or_else", [default, check]) => value(default).zip(self.callee(check)),
            ("unwrap_or" | "unwrap_or_else", [default]) => {
                value(default).zip(self.chain(&call.receiver))
            }
            _ => None,
        }
    }

    /// Of an `Option` or a `Result` that holds the outcome of a check.
    fn chain(&self, code: &'a Expr) -> Option<Checks> {
        match self.resolve(code) {
            Expr::MethodCall(call) if call.method == "ok" => self.deeper()?.chain(&call.receiver),
            code @ Expr::MethodCall(call) if is_mapped(code) => self.callee(call.args.first()?),
            Expr::Call(call) => {
                let (_, body) = self.helper(&call.func)?;
                let tries = |statement: &Stmt| squeezed(statement).ends_with("?;");
                let (before, rest) = body.split_at(body.iter().position(tries)? + 1);
                let is_plain = |it: &Stmt| matches!(it, Stmt::Local(_)) || tries(it);
                statements(rest).filter(|_| before.iter().all(is_plain))
            }
            _ => None,
        }
    }

    fn callee(&self, check: &'a Expr) -> Option<Checks> {
        match self.resolve(check) {
            Expr::Closure(closure) => whole(&closure.body),
            Expr::Path(path) => {
                let code = Code::Function(path.path.segments.last()?.ident.to_string());
                Some(vec![ConditionalCheck { line: path.span().start().line, code }])
            }
            _ => None,
        }
    }
}

fn is_mapped(code: &Expr) -> bool {
    let names = ["map", "and_then", "inspect"];
    matches!(code, Expr::MethodCall(call) if names.iter().any(|name| call.method == name))
}

/// Code that only fails may follow a check. With none before it, the call's failure is the property.
fn with(mut checks: Checks, more: Option<Checks>) -> Option<Checks> {
    checks.extend(more.or_else(|| (!checks.is_empty()).then(Vec::new))?);
    Some(checks)
}

/// This and the next take code that failure passes over, and give `None` if all it does is fail.
fn whole(check: &Expr) -> Option<Checks> {
    match check {
        Expr::Block(block) => statements(&block.block.stmts),
        _ if passes(check) => Some(Vec::new()),
        _ => (!fails(check)).then(|| between(check.span(), check.span())),
    }
}

fn statements(check: &[Stmt]) -> Option<Checks> {
    match check {
        [] => Some(Vec::new()),
        [only] if passes(only) => Some(Vec::new()),
        [before @ .., last] => {
            let may_pass = !fails(last) || before.iter().any(|it| squeezed(it).contains("return"));
            may_pass.then(|| between(check[0].span(), last.span()))
        }
    }
}

fn between(first: Span, last: Span) -> Checks {
    let [start, end] = [first.start(), last.end()].map(|it| (it.line, it.column + 1));
    vec![ConditionalCheck { line: start.0, code: Code::Between(start..end) }]
}

/// Whether a failure does, if the pattern is about that.
fn matches(pattern: &Pat) -> Option<bool> {
    match pattern {
        Pat::Guard(it) => matches(&it.pat),
        Pat::Reference(it) => matches(&it.pat),
        Pat::Tuple(it) => it.elems.iter().filter_map(matches).min(),
        Pat::TupleStruct(it) if it.path.is_ident("Ok") || it.path.is_ident("Some") => Some(false),
        _ => ["None", "Err(_)", "Err(..)"].contains(&&*squeezed(pattern)).then_some(true),
    }
}

fn passes(code: &impl ToTokens) -> bool {
    let text = squeezed(code);
    let text = text.trim_matches(['{', '}', ';']).trim_start_matches("return");
    ["", "()", "true", "Ok(())"].contains(&text)
}

fn fails(code: &impl ToTokens) -> bool {
    let failures =
        ["false", "Some(false", "Err(", "panic!", "unreachable!", "assert!(false", "bail!"];
    failures.iter().any(|start| squeezed(code).trim_start_matches("return").starts_with(start))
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
            "if let (Ok(a), Ok(b)) = (parse(s), parse(t)) { a == b } else { true }",
            "let Ok(it) = parse(s) else { return true }; if it > 0 { return true } false",
            "let mut parser = new(); parser.feed(s); parser.end().is_none_or(check)",
            "let holds = parse(s).map_or_else(|_| true, check); assert!(holds, \"{s}\");",
            "if parse(s).is_ok_and(|it| it == 0) { return false } true",
            "parse(s).ok().iter().all(check)",
            "let _ = parse(s).map(|it| assert!(it > 0));",
            "match parse(s) { Ok(it) if it == 0 => false, _ => true }",
            "parse(s).map(check) != Some(false)",
        ] {
            assert!(!of(body).is_empty(), "{body}");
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
            "parse(s).is_err()",
            "!audit(s).is_some()",
            "parse(s).is_ok_and(check)",
            "let it = parse(s)?; assert!(it > 0); Ok(())",
            "if fast(s) != slow(s) { assert!(is_close(s)) }",
            "fast(s) == slow(s) || parse(s).is_none_or(check)",
            "flaws(s).iter().all(|it| it.is_minor())",
            "check(s); parse(s).is_none_or(check)",
            "match parse(s) { Ok(it) => it > 0, Err(it) if it.is_eof() => true, _ => false }",
            "if parse(s).is_ok() { true } else { s.len() > 1 }",
            "if let Some(_) = audit(s) { return false } if let Ok(it) = parse(s) { return it > 0 } true",
            "fn again(s: &str) -> bool { again(s) } again(s)",
        ] {
            assert!(of(body).is_empty(), "{body}");
        }
    }
}
