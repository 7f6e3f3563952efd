//! The workspace's functions that a piece of code calls. Types are guessed from the names in it.

use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{Expr, ItemFn, Token};

use super::index::{CrateIndex, Piece};
use super::tokens::{identifiers, words};

pub struct Calls<'a> {
    source: &'a CrateIndex,
    scope: &'a [String],
    /// In the order in which they are made, so the last is the likeliest to give the result.
    pub made: Vec<&'a Piece>,
    /// The names that may be a variable's type. The likeliest is last.
    types: Vec<String>,
    variables: Vec<String>,
}

impl<'a> Calls<'a> {
    /// Of a path or a closure, whose arguments have their types in `suite`.
    pub fn of_expression(
        source: &'a CrateIndex,
        scope: &'a [String],
        code: &str,
        suite: &str,
    ) -> Self {
        let mut calls = Self::new(source, scope, [suite, code]);
        syn::parse_str(code).iter().for_each(|code| calls.visit_expr(code));
        calls
    }

    pub fn of_function(source: &'a CrateIndex, scope: &'a [String], function: &Piece) -> Self {
        let mut calls = Self::new(source, scope, [&function.tokens, &function.owner]);
        syn::parse_str(&function.tokens).iter().for_each(|code| calls.visit_item_fn(code));
        calls
    }

    fn new(source: &'a CrateIndex, scope: &'a [String], texts: [&str; 2]) -> Self {
        let types = texts.into_iter().flat_map(words).map(str::to_owned).collect();
        Self { source, scope, made: Vec::new(), types, variables: Vec::new() }
    }

    /// Of what the code gives. The test's own crate was read first, so its `impl` comes first.
    pub fn method_of_result(&self, name: &str) -> Option<&'a Piece> {
        self.types.iter().rev().find_map(|owner| self.method_by_name(owner, name))
    }

    fn method_by_name(&self, owner: &str, name: &str) -> Option<&'a Piece> {
        self.source.pieces.iter().find(|piece| piece.owner == owner && piece.name == name)
    }

    fn method(&self, types: &[String], name: &str) -> Option<&'a Piece> {
        types.iter().rev().find_map(|owner| {
            let imported = self.source.function(self.scope, &[owner.clone(), name.to_owned()]);
            imported.or_else(|| self.method_by_name(owner, name))
        })
    }

    fn add(&mut self, call: Option<&'a Piece>) {
        self.types.extend(call.into_iter().flat_map(returned_types));
        self.made.extend(call);
    }
}

fn returned_types(function: &Piece) -> Vec<String> {
    let names = syn::parse_str::<ItemFn>(&function.tokens).map(|it| identifiers(&it.sig.output));
    let named = |name: String| if name == "Self" { function.owner.clone() } else { name };
    names.unwrap_or_default().into_iter().map(named).collect()
}

impl Visit<'_> for Calls<'_> {
    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.variables.push(pattern.ident.to_string());
    }

    /// In `let half = half(n)`, the call is not of the variable.
    fn visit_local(&mut self, local: &syn::Local) {
        local.init.iter().for_each(|value| self.visit_local_init(value));
        self.visit_pat(&local.pat);
    }

    fn visit_expr_path(&mut self, code: &syn::ExprPath) {
        let path: Vec<_> = code.path.segments.iter().map(|it| it.ident.to_string()).collect();
        let call = match (&code.qself, &path[..]) {
            (None, [name]) if self.variables.contains(name) => None,
            // A trait's own method stands in for one that the type leaves out.
            (Some(own), [of_trait @ .., name]) => {
                let own = identifiers(&own.ty).into_iter().rev();
                self.method(&of_trait.iter().cloned().chain(own).collect::<Vec<_>>(), name)
            }
            _ => self.source.function(self.scope, &path),
        };
        self.add(call);
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        call.args.iter().for_each(|argument| self.visit_expr(argument));
        self.visit_expr(&call.func);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        let before = self.made.len();
        self.visit_expr(&call.receiver);
        let types = match self.made[before..].last() {
            Some(last) => returned_types(last),
            None => [self.types.clone(), identifiers(&call.receiver)].concat(),
        };
        call.args.iter().for_each(|argument| self.visit_expr(argument));
        self.add(self.method(&types, &call.method.to_string()));
    }

    /// Of two things compared, the left is by custom the one under test.
    fn visit_expr_binary(&mut self, code: &syn::ExprBinary) {
        self.visit_expr(&code.right);
        self.visit_expr(&code.left);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        arguments.iter().flatten().rev().for_each(|argument| self.visit_expr(argument));
    }
}
