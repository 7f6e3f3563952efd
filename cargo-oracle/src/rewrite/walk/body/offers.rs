//! Offers an expression to the operators that need to know what lies around it.

use syn::{Arm, Expr, ExprIf, ExprPath, Macro, Pat, Stmt};

use super::Body;
use crate::rewrite::catalog::Operator;
use crate::rewrite::mentions::is_constant_name;
use crate::rewrite::operators::{self, ExprRole, Position};
use crate::rewrite::shape;
use crate::rewrite::site::{Fragment, Need, Site, Use, form};
use crate::rewrite::walk::context::{self, Mark};
use crate::source::{macros, squeezed};

impl Body<'_, '_> {
    pub(super) fn offer_in_context(&mut self, expr: &Expr, position: Position) {
        let [is_result, is_early, is_consumed, is_place] =
            [Mark::Result, Mark::EarlyResult, Mark::Consumed, Mark::Place]
                .map(|it| self.marks.take(expr, it));
        let mark = if is_early { Mark::EarlyResult } else { Mark::Result };
        let is_result = (is_result || is_early) && !self.marks.pass_on(expr, mark);
        if is_result {
            self.offer(|body, source| {
                operators::default_result(source, expr, body.output.as_ref()?, is_early)
            });
        }
        let ends_temporaries = position.ends_temporaries || is_result;
        self.offer(|_, source| operators::some_to_none(source, expr, ends_temporaries));
        self.offer(|body, source| {
            let types =
                body.walker.signatures.of(expr, body.walker.owner.as_deref()).unwrap_or_default();
            let of_variable = |it: &Expr| match it {
                Expr::Path(it) => body.variables.get(&it.path.get_ident()?.to_string()),
                _ => None,
            };
            operators::swap_arguments(source, expr, ends_temporaries, |at, [left, right]| {
                matches!(types.get(at..at + 2), Some([Some(left), Some(right)]) if left == right)
                    || of_variable(left).is_some_and(|it| Some(it) == of_variable(right))
            })
        });
        match expr {
            Expr::Return(exit) => {
                exit.expr.iter().for_each(|it| self.marks.set(it, Mark::EarlyResult))
            }
            Expr::ForLoop(it) => self.marks.set(&it.expr, Mark::Consumed),
            Expr::MethodCall(call) => {
                self.offer(|_, source| operators::adapter(source, call, is_consumed));
                self.marks.set(&call.receiver, Mark::Place);
                if operators::consumes(call, is_consumed) {
                    self.marks.set(&call.receiver, Mark::Consumed);
                }
            }
            Expr::Index(it) => self.marks.set(&it.expr, Mark::Place),
            Expr::Field(it) => self.marks.set(&it.base, Mark::Place),
            Expr::Path(path) => {
                self.use_of_constant(path, is_place, !matches!(position.role, ExprRole::RangeEnd))
            }
            Expr::If(branch) => self.offer_exit(branch),
            Expr::Match(it) => self.offer_arms(&it.arms),
            _ => {}
        }
    }

    /// What becomes of it is settled once all the crate's constants are known.
    fn use_of_constant(&mut self, path: &ExprPath, is_place: bool, is_free: bool) {
        let (source, mut segments) = (&self.walker.file.source, path.path.segments.iter().rev());
        let Some(name) = segments.next().map(|it| &it.ident) else { return };
        if !is_constant_name(&name.to_string())
            || path.qself.is_some()
            || self.walker.surroundings.is_exported
        {
            return;
        }
        let qualifier = segments.next().map(|it| match it.ident.to_string() {
            word if word == "Self" => self.walker.owner.clone().unwrap_or(word),
            word => word,
        });
        let (offset, name, written) = (source.range(name).start, name.to_string(), squeezed(path));
        let holder = written.strip_suffix(&name).unwrap_or_default().to_owned();
        let is_free = is_free && !is_place;
        let uses = Some(Use { name, qualifier, holder, offset, is_place, is_free });
        let site = Site::new(Operator::Constant, source, path, Vec::new(), Vec::new());
        self.add(Site { uses, operator: None, is_recent: true, ..site });
    }

    /// For a value that is borrowed for ever, or that a method may lend parts of.
    pub(super) fn promoted(&mut self, whole: &Expr) {
        let is_twin = self.walker.surroundings.is_twin;
        let (inner, is_borrowed) = match whole {
            Expr::Reference(reference) if reference.mutability.is_some() => return,
            Expr::Reference(reference) => (&*reference.expr, true),
            _ => (whole, false),
        };
        let mut root = inner;
        while let Expr::Index(syn::ExprIndex { expr: part, .. })
        | Expr::Field(syn::ExprField { base: part, .. }) = root
        {
            root = part;
        }
        if let Expr::Path(path) = root {
            return self.use_of_constant(path, true, false);
        }
        let before = self.walker.file.sites.len();
        if is_twin && is_borrowed {
            self.offer(|_, source| operators::table(source, whole, ["const { ", " }"]));
            if self.walker.file.sites.len() == before {
                let range = self.walker.file.source.range(whole);
                self.add(Site::without_mutants(
                    range.clone(),
                    form("(const { $0 })", &[Fragment::Source(range)]),
                ));
            }
        } else if shape::is_only_literals(whole) {
            self.offer(|_, source| {
                let mut site =
                    operators::table(source, whole, [if is_borrowed { "" } else { "&" }, ""])?;
                if !is_borrowed {
                    site.form.insert(0, Fragment::Text("(*".into()));
                    site.form.push(Fragment::Text(")".into()));
                }
                Some(site)
            });
        }
    }

    /// A `return` or a `break` that is all of its branch is covered by `condition`.
    fn offer_exit(&mut self, branch: &ExprIf) {
        let (None, [before @ .., last @ Stmt::Expr(exit, Some(_))]) =
            (&branch.else_branch, &branch.then_branch.stmts[..])
        else {
            return;
        };
        let is_exit =
            matches!(exit, Expr::Return(_)) || matches!(exit, Expr::Break(it) if it.expr.is_none());
        let is_sound = self.deferred.is_empty()
            && !shape::binds_pattern(&branch.cond)
            && shape::attributes(exit).is_empty();
        if is_exit && is_sound && !before.is_empty() && !context::may_move(before) {
            self.offer_beside(|_, source| Some(operators::exit_deletion(source, last)));
        }
    }

    fn offer_arms(&mut self, arms: &[Arm]) {
        let arms: Vec<_> = arms.iter().filter(|arm| self.walker.cfg.admits(&arm.attrs)).collect();
        let is_unreachable = |arm: &Arm| matches!(&*arm.body, Expr::Macro(it) if macros::is_named(&it.mac, "unreachable"));
        for (at, arm) in arms.iter().enumerate().filter(|it| !is_unreachable(it.1)) {
            self.offer_beside(|body, source| {
                let (pattern, guard) = shape::without_guard(&arm.pat);
                // In a long `match`, only its end is searched.
                let heir = arms[at + 1..]
                    .iter()
                    .rev()
                    .take(16)
                    .rfind(|it| shape::covers(&it.pat, pattern));
                let is_same = heir.is_some_and(|it| source.of(&it.body) == source.of(&arm.body));
                if guard.is_some() || (heir.is_some() && !is_same) {
                    return operators::narrowed(source, &arm.pat)
                        .or_else(|| operators::never_matches(source, &arm.pat));
                }
                let other =
                    arms.get(at + 1).or(arms.get(at.checked_sub(1).unwrap_or(arms.len())))?;
                let is_clear =
                    !body.walker.is_opaque(&source.range(&other.body)) && !shape::binds(&other.pat);
                operators::other_value(source, &arm.body, &other.body).filter(|_| is_clear)
            });
        }
    }

    pub(super) fn macro_call(&mut self, call: &Macro, role: ExprRole) {
        let name = call.path.segments.last().map(|it| it.ident.to_string()).unwrap_or_default();
        self.walker.file.facts.called.extend([true, false].map(|as_code| (name.clone(), as_code)));
        let known = macros::expressions(call);
        let text = macros::format_string(call).and_then(|at| known.get(at));
        if let Some(Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(written), .. })) = text {
            self.offer(|_, source| operators::format(source, call, written));
        }
        for argument in known.iter().filter(|it| text.is_none_or(|text| !std::ptr::eq(text, *it))) {
            self.expr(argument, Position::default());
        }
        if !known.is_empty() && name != "matches" || !self.walker.finds_all() {
            return;
        }

        let was_recent = std::mem::replace(&mut self.walker.surroundings.is_recent, true);
        if let Some(whole) = macros::matched(call) {
            self.offer_beside(|_, source| {
                let is_forced = matches!(role, ExprRole::Condition | ExprRole::LoopCondition);
                operators::narrowed(source, &whole)
                    .or_else(|| operators::never_matches(source, &whole).filter(|_| !is_forced))
            });
            if let Pat::Guard(guarded) = &whole {
                self.expr(&guarded.guard, Position::ending_temporaries(ExprRole::Condition));
            }
        } else {
            let evaluated = macros::evaluated(call);
            for (place, argument) in macros::arguments(call).iter().enumerate() {
                let needs = self.walker.needs.len();
                match &evaluated {
                    Some(places) if !places.contains(&place) => continue,
                    Some(_) => {}
                    None => self.walker.needs.push(Need::Expression { name: name.clone(), place }),
                }
                self.expr(argument, Position::default());
                self.walker.needs.truncate(needs);
            }
        }
        self.walker.surroundings.is_recent = was_recent;
    }
}
