//! The places where a suite's checks test something, and whether they let a call fail unseen, as
//! `parse(text).map(check).unwrap_or(true)` does.
//!
//! This does not say which of them depend on which. A run measures whether any was reached.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, ExprMethodCall, ItemFn, ItemMod, Local, Macro, Pat, Stmt, Token};

use super::{squeezed, without_byte_order_mark, words};

/// Methods that put up with `Err` or `None`.
const EXCUSING: [&str; 8] = [
    "flatten",
    "is_none_or",
    "is_ok_and",
    "is_some_and",
    "map_or",
    "map_or_else",
    "ok",
    "unwrap_or",
];

/// Methods whose last argument is a function of a value.
const APPLYING: [&str; 15] = [
    "all",
    "and_then",
    "any",
    "filter",
    "find",
    "find_map",
    "for_each",
    "inspect",
    "is_none_or",
    "is_ok_and",
    "is_some_and",
    "map",
    "map_or",
    "map_or_else",
    "position",
];

/// Lines and columns, which both count from 1.
pub type Stretch = Range<(usize, usize)>;

#[derive(Default)]
pub struct Checks {
    /// The innermost comparisons, assertions and calls whose result decides.
    pub tests: Vec<Test>,
    /// They may pass although a call gives `Err` or `None`.
    pub excuses: bool,
    /// That is surely a failure. A `None` may also say that no flaw was found.
    pub excuses_errors: bool,
    /// Every word in the suite and its helpers.
    pub names: HashSet<String>,
}

pub struct Test {
    pub line: usize,
    pub code: Code,
}

pub enum Code {
    Between(Stretch),
    Function(String),
}

impl Checks {
    /// Those of the property or the module in `file` whose attribute is on `line`.
    pub fn of_suite(file: &str, line: usize) -> Checks {
        let Ok(file) = syn::parse_file(without_byte_order_mark(file)) else {
            return Checks::default();
        };
        let mut finder = Finder { line, ..Finder::default() };
        finder.visit_file(&file);
        let mut walk = Walk { functions: finder.functions, ..Walk::default() };
        for function in finder.own {
            walk.checks.names.extend(words(function));
            if has(&function.attrs, "invariant") || has(&function.attrs, "relation") {
                walk.block(&function.block);
            }
        }
        walk.checks
    }

    /// Whether `file` may have a suite whose checks put up with a failure.
    pub fn any_excuses(file: &str) -> bool {
        let is_check = |line: &str| line.contains("invariant") || line.contains("relation");
        let mut lines = (1..).zip(file.lines()).filter(|it| it.1.contains("#[") && is_check(it.1));
        lines.any(|(line, _)| Checks::of_suite(file, line).excuses)
    }
}

pub(super) fn stretch(span: Span) -> Stretch {
    let [start, end] = [span.start(), span.end()].map(|it| (it.line, it.column + 1));
    start..end
}

#[derive(Default)]
struct Finder<'a> {
    line: usize,
    is_in_suite: bool,
    own: Vec<&'a ItemFn>,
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
        if self.is_in_suite || (has(&function.attrs, "invariant") && self.has_line(function.span()))
        {
            self.own.push(function);
        }
        let entry = self.functions.entry(function.sig.ident.to_string());
        entry.and_modify(|known| *known = None).or_insert(Some(function));
        visit::visit_item_fn(self, function);
    }
}

#[derive(Default)]
struct Walk<'a> {
    functions: HashMap<String, Option<&'a ItemFn>>,
    followed: HashSet<String>,
    /// As they are declared, so with any `mut`.
    locals: HashSet<String>,
    /// Counts the tests, and the uses of what has tests of its own.
    met: usize,
    /// In a helper or a closure, where `?` need not fail the check.
    is_nested: bool,
    checks: Checks,
}

impl<'a> Walk<'a> {
    fn add(&mut self, span: Span, code: Code) {
        self.checks.tests.push(Test { line: span.start().line, code });
        self.met += 1;
    }

    /// What is at `span` is a test, unless `inside` comes on some.
    fn innermost(&mut self, span: Span, inside: impl FnOnce(&mut Self)) {
        let (before, known) = (self.met, self.checks.tests.len());
        inside(self);
        if self.met == before {
            self.checks.tests.truncate(known);
            self.add(span, Code::Between(stretch(span)));
        }
    }

    fn nested(&mut self, inside: impl FnOnce(&mut Self)) {
        let was_nested = std::mem::replace(&mut self.is_nested, true);
        inside(self);
        self.is_nested = was_nested;
    }

    fn excuse(&mut self, is_error: bool) {
        self.checks.excuses = true;
        self.checks.excuses_errors |= is_error;
    }

    /// A function of this file that gives a verdict. Any other may be the code under test.
    fn helper(&self, path: &Expr) -> Option<&'a ItemFn> {
        let function = (*self.functions.get(squeezed(path).trim_start_matches("super::"))?)?;
        let gives = squeezed(&function.sig.output);
        let is_verdict = ["->bool", "<bool", "Result<()"].iter().any(|it| gives.contains(it));
        (gives.is_empty() || is_verdict).then_some(function)
    }

    fn follow(&mut self, helper: &'a ItemFn) {
        self.met += 1;
        if self.followed.insert(helper.sig.ident.to_string()) {
            self.checks.names.extend(words(helper));
            self.nested(|walk| walk.block(&helper.block));
        }
    }

    /// Whether all it does is fail.
    fn fails(&self, code: &Expr) -> bool {
        match code {
            Expr::Block(it) => self.ends_in_failure(&it.block),
            Expr::Return(it) => it.expr.as_ref().is_some_and(|it| self.fails(it)),
            Expr::Call(it) if self.helper(&it.func).is_some() => {
                self.helper(&it.func).is_some_and(|it| Walk::default().ends_in_failure(&it.block))
            }
            _ => is_failure(code),
        }
    }

    fn ends_in_failure(&self, block: &Block) -> bool {
        let [before @ .., last] = &block.stmts[..] else { return false };
        let fails = if let Stmt::Expr(it, _) = last { self.fails(it) } else { is_failure(last) };
        fails && !before.iter().any(|it| squeezed(it).contains("return"))
    }

    fn block(&mut self, block: &Block) {
        if self.ends_in_failure(block) {
            return;
        }
        for statement in &block.stmts {
            match statement {
                Stmt::Expr(Expr::MethodCall(call), Some(_)) if self.prepares(call) => {}
                Stmt::Expr(code, _) => self.deciding(code),
                Stmt::Local(local) => self.local(local),
                Stmt::Macro(it) => self.visit_macro(&it.mac),
                Stmt::Item(_) => {}
            }
        }
    }

    /// Such as `parser.feed(text)`, on a variable that is declared `mut`.
    fn prepares(&self, call: &ExprMethodCall) -> bool {
        let name = call.method.to_string();
        self.locals.contains(&format!("mut{}", squeezed(&call.receiver)))
            && !["assert", "check", "valid", "verify"].iter().any(|it| name.contains(it))
    }

    fn local(&mut self, local: &Local) {
        let name = if let Pat::Type(typed) = &local.pat { &typed.pat } else { &local.pat };
        self.locals.insert(squeezed(name));
        let Some(init) = &local.init else { return };
        match &init.diverge {
            Some((_, otherwise)) => {
                self.choice(&init.expr, [&local.pat], self.fails(otherwise));
                self.deciding(otherwise);
            }
            // It may be there to see whether a call panics.
            None if squeezed(name).starts_with('_') => self.deciding(&init.expr),
            None => self.visit_expr(&init.expr),
        }
    }

    /// A value that is matched. That is a test if one way `fails`.
    fn choice<'p>(&mut self, value: &Expr, ways: impl IntoIterator<Item = &'p Pat>, fails: bool) {
        if fails {
            return self.innermost(value.span(), |walk| walk.visit_expr(value));
        }
        self.visit_expr(value);
        for pattern in ways.into_iter().map(squeezed) {
            let binds = |variant| {
                pattern
                    .split(variant)
                    .skip(1)
                    .any(|it| !it.starts_with("_)") && !it.starts_with("())"))
            };
            if binds("Ok(") || binds("Some(") {
                self.excuse(binds("Ok("));
            }
        }
    }

    /// What follows it runs only if it says so.
    fn condition(&mut self, code: &Expr, fails: bool) {
        match code {
            Expr::Let(it) => self.choice(&it.expr, [&*it.pat], fails),
            _ if fails => self.innermost(code.span(), |walk| walk.deciding(code)),
            _ => {
                let text = squeezed(code);
                let asks = |methods: [&str; 2]| methods.iter().any(|it| text.contains(it));
                let is_error = asks([".is_ok()", ".is_err()"]);
                if is_error || asks([".is_some()", ".is_none()"]) {
                    self.excuse(is_error);
                }
                self.deciding(code);
            }
        }
    }

    /// Code whose value or whose panic decides.
    fn deciding(&mut self, code: &Expr) {
        let is_question = |call: &ExprMethodCall| {
            ["is_ok", "is_err", "is_some", "is_none"].iter().any(|it| call.method == it)
        };
        match code {
            _ if self.fails(code) || squeezed(code) == "Ok(())" => {}
            Expr::Paren(it) => self.deciding(&it.expr),
            Expr::Unary(it) => self.deciding(&it.expr),
            Expr::MethodCall(call) if is_question(call) => self.visit_expr(code),
            Expr::Call(_) | Expr::MethodCall(_) | Expr::Field(_) | Expr::Try(_) => {
                self.innermost(code.span(), |walk| walk.visit_expr(code));
            }
            Expr::Match(it) => {
                self.arms(it);
                it.arms.iter().for_each(|arm| self.deciding(&arm.body));
            }
            _ => self.visit_expr(code),
        }
    }

    fn arms(&mut self, choice: &syn::ExprMatch) {
        let fails = |arm: &syn::Arm| !matches!(arm.pat, Pat::Guard(_)) && self.fails(&arm.body);
        let (fails, ways) = (choice.arms.iter().any(fails), choice.arms.iter().map(|it| &it.pat));
        self.choice(&choice.expr, ways.clone(), fails);
        for way in ways {
            if let Pat::Guard(it) = way {
                self.deciding(&it.guard);
            }
        }
    }

    fn method(&mut self, call: &ExprMethodCall) {
        let name = call.method.to_string();
        let is_of_call = matches!(*call.receiver, Expr::Call(_));
        let is_excusing = EXCUSING.contains(&&*name) || name.starts_with("unwrap_or");
        if (is_excusing || (name == "map" && is_of_call))
            && !call.args.first().is_some_and(|default| self.fails(default))
        {
            self.excuse(
                !name.starts_with("is_") && !name.starts_with("map_or") || name == "is_ok_and",
            );
        }
        self.visit_expr(&call.receiver);
        match call.args.last() {
            _ if name == "unwrap" || name == "expect" => {
                // It is inlined and may have no line of its own, so a test around it takes its place.
                self.add(call.span(), Code::Between(stretch(call.span())));
                self.met -= 1;
            }
            Some(check @ Expr::Path(path)) if APPLYING.contains(&&*name) => {
                let last = path.path.segments.last().map(|it| it.ident.to_string());
                match (self.helper(check), last) {
                    (Some(helper), _) => self.follow(helper),
                    _ if self.locals.contains(&squeezed(path)) => self.met += 1,
                    (None, last) => self.add(path.span(), Code::Function(last.unwrap_or_default())),
                }
            }
            // That of `map_err` or `unwrap_or_else` runs on failure.
            Some(last) if APPLYING.contains(&&*name) => self.visit_expr(last),
            _ if name.ends_with("_err") || name.ends_with("_else") => {}
            _ => call.args.iter().for_each(|argument| self.visit_expr(argument)),
        }
    }
}

impl<'ast> Visit<'ast> for Walk<'_> {
    fn visit_block(&mut self, block: &'ast Block) {
        self.block(block);
    }

    fn visit_expr(&mut self, code: &'ast Expr) {
        match code {
            Expr::Binary(it) => match it.op {
                BinOp::Or(_) | BinOp::And(_) => {
                    self.condition(&it.left, false);
                    self.deciding(&it.right);
                }
                _ if ["==", "!=", "<", "<=", ">", ">="].contains(&&*squeezed(&it.op)) => {
                    self.innermost(code.span(), |walk| visit::visit_expr(walk, code));
                }
                _ => visit::visit_expr(self, code),
            },
            Expr::Call(it) => {
                self.helper(&it.func).into_iter().for_each(|helper| self.follow(helper));
                visit::visit_expr(self, code);
            }
            Expr::Closure(it) => self.nested(|walk| walk.deciding(&it.body)),
            Expr::If(it) => {
                let otherwise = it.else_branch.as_ref().map(|it| &*it.1);
                let fails = self.ends_in_failure(&it.then_branch)
                    || otherwise.is_some_and(|it| self.fails(it));
                self.condition(&it.cond, fails);
                self.block(&it.then_branch);
                otherwise.into_iter().for_each(|it| self.deciding(it));
            }
            Expr::Let(_) => self.condition(code, false),
            Expr::Match(it) => {
                self.arms(it);
                it.arms.iter().for_each(|arm| self.visit_expr(&arm.body));
            }
            Expr::MethodCall(call) => self.method(call),
            Expr::Return(it) => it.expr.iter().for_each(|it| self.deciding(it)),
            Expr::Try(it) if !self.is_nested => {
                self.innermost(code.span(), |walk| walk.visit_expr(&it.expr));
            }
            _ => visit::visit_expr(self, code),
        }
    }

    fn visit_macro(&mut self, call: &'ast Macro) {
        let name = call.path.segments.last().map(|it| it.ident.to_string()).unwrap_or_default();
        let first =
            |input: ParseStream| Ok((input.parse::<Expr>()?, input.parse::<TokenStream>()?));
        let matching = |input: ParseStream| {
            let (value, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
            let pattern = Pat::parse_multi(input)?;
            let _: Token![if] = input.parse()?;
            Ok((value, pattern, input.parse::<Expr>()?))
        };
        if name == "matches"
            && let Ok((value, pattern, guard)) = call.parse_body_with(matching)
        {
            self.choice(&value, [&pattern], false);
            self.deciding(&guard);
        } else if name.ends_with("assert") || name == "ensure" {
            match call.parse_body_with(first) {
                Ok((Expr::Path(_) | Expr::Lit(_), _)) | Err(_) => {}
                Ok((test, _)) => self.innermost(call.span(), |walk| walk.deciding(&test)),
            }
        } else if name.contains("assert") || name.contains("check") || name == "matches" {
            self.add(call.span(), Code::Between(stretch(call.span())));
        }
    }
}

fn is_failure(code: &impl ToTokens) -> bool {
    let (text, starts) = (
        squeezed(code),
        ["Some(false)", "Err(", "panic!", "unreachable!", "assert!(false", "bail!"],
    );
    text == "false" || starts.iter().any(|start| text.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether the checks excuse a failure, and have no test but those that `«»` mark.
    fn is_all_marked(body: &str) -> bool {
        let text = format!("#[invariant] fn f() {{ {body} }}");
        let checks = Checks::of_suite(&text.replace(['«', '»'], " "), 1);
        let is_marked = |test: &Test| match &test.code {
            Code::Between(at) => {
                text.chars().take(at.start.1).filter(|it| "«»".contains(*it)).last() == Some('«')
            }
            Code::Function(name) => text.contains(&format!("«{name}»")),
        };
        checks.excuses && !checks.tests.is_empty() && checks.tests.iter().all(is_marked)
    }

    /// What is marked stands for code that never ran.
    #[test]
    fn a_check_has_tested_nothing_only_if_every_test_is_behind_a_success() {
        for body in [
            "parse(s).map(«check»).unwrap_or(true)",
            "let it = parse(s); it.map_or(true, |it| «it > 0»)",
            "assert!(parse(s).is_none_or(|it| { «it > 0» }));",
            "if let Ok(it) = parse(s) { «assert!(it > 0)»; }",
            "let Some(it) = parse(s) else { return true }; «it > 0»",
            "match parse(s) { Ok(it) => «it.is_sound()», Err(_e) => true }",
            "if let Some(it) = parse(s) { return «it > 0»; } true",
            "if let Some(it) = parse(s) { «round_trip(it)»; } Ok(())",
            "let it = match parse(s) { Some(it) => it, None => return true }; «it > 0»",
            "let it = parse(s); if it.is_none() { return true } «it.unwrap() > 0»",
            "if let (Ok(a), Ok(b)) = (parse(s), parse(t)) { «a == b» } else { true }",
            "let Ok(it) = parse(s) else { return true }; if «it > 0» { return true } false",
            "let mut parser = new(); parser.feed(s); parser.end().is_none_or(«check»)",
            "let holds = parse(s).map_or_else(|_| true, «check»); assert!(holds, \"{s}\");",
            "if parse(s).is_ok_and(|it| «it == 0») { return false } true",
            "parse(s).ok().iter().all(«check»)",
            "let _ = parse(s).map(|it| «assert!(it > 0)»);",
            "match parse(s) { Ok(it) if «it == 0» => false, _ => true }",
            "parse(s).map(«check») != Some(false)",
            "for it in parse(s).unwrap_or_default() { «assert!(it > 0)» }",
            "parse(s).map_err(|it| it.to_string()).iter().flatten().all(|it| «it.0»)",
        ] {
            assert!(is_all_marked(body), "{body}");
        }
        for body in [
            "if let Some(flaw) = audit(s) { «panic!(\"{flaw}\")» }",
            "if let Err(error) = parse(s) { «assert!(error.is_eof())»; }",
            "assert!(is_sound(s)); if let Ok(it) = parse(s) { «assert!(it > 0)»; }",
            "match parse(s) { Ok(it) => «it > 0», Err(error) => error.at <= s.len() }",
            "if audit(s).is_none() { return true } «false»",
            "if parse(s).is_err() { return s.is_empty() } true",
            "let error = match parse(s) { Ok(_) => return true, Err(it) => it }; «error.at > 0»",
            "match parse(s) { Ok(it) => { «log(it); false» } Err(_) => true }",
            "parse(s).is_err()",
            "let it = parse(s)?; it.flaw().is_none_or(«check»)",
            "if fast(s) != slow(s) { «assert!(is_close(s))» }",
            "fast(s) == slow(s) || parse(s).is_none_or(«check»)",
            "flaws(s).iter().all(|it| «it.is_minor()»)",
            "check(s); parse(s).is_none_or(«check»)",
            "if let Some(_) = audit(s) { return false } if let Ok(it) = parse(s) { return «it > 0» } true",
            "fn again(s: &str) -> bool { again(s) } again(s)",
            "if let Some(bad) = all.iter().find(is_bad) { «assert!(bad.is_known())» }",
            "all.iter().find(|it| it.length == 0).is_none_or(|_| «size == 0»)",
            "fn complain() -> bool { «log(); false» } match audit(s) { Some(it) => «complain(it)», None => true }",
        ] {
            assert!(!is_all_marked(body), "{body}");
        }
    }
}
