//! The parts of a crate that depend on a `cfg`, whether or not this build has them.
//!
//! It reads tokens, and so sees into macros' bodies and arguments.

mod syntax;
#[cfg(test)]
mod tests;
mod uses;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Group, Literal, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::buffer::Cursor;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Ident, LitStr, Token, token};

use super::cfg::DEBUG;
use super::modules::{Folders, ModuleFile, path_attribute};
use super::predicate::{Predicate, unfolded};
use super::tokens::is;
use crate::system::paths::normalize;
use syntax::{
    arms, attributes, constant, extent, function, if_cfg, is_only_for_show, is_refusal, macro_call,
    may_have_effects,
};
use uses::Uses;

/// Under `cfg_attr`, these change nothing that runs.
const INERT: [&str; 13] = [
    "doc",
    "allow",
    "expect",
    "warn",
    "deny",
    "forbid",
    "inline",
    "cold",
    "must_use",
    "deprecated",
    "feature",
    "rustfmt",
    "clippy",
];

pub struct Region {
    /// With those of all that is around it.
    pub predicate: Predicate,
    pub path: PathBuf,
    pub line: usize,
    pub tokens: TokenStream,
    /// It stands for the function around a statement, in the builds that lack the statement.
    pub is_absence: bool,
}

#[derive(Default)]
pub struct Regions {
    pub regions: Vec<Region>,
    /// The crate's modules, under any `cfg`.
    pub files: BTreeSet<PathBuf>,
    /// The conditions under which each macro puts what it is given.
    wrappers: BTreeMap<String, Vec<Predicate>>,
    /// The absences of statements that assert or log, until it is known which functions are `changing`.
    assertions: Vec<Region>,
    changing: BTreeSet<String>,
    uses: Uses,
    /// The files that are being read, since a module may name itself under a `cfg`.
    open: Vec<PathBuf>,
}

#[derive(Clone)]
struct Surroundings<'a> {
    path: &'a Path,
    folders: Folders,
    conditions: Vec<Predicate>,
    /// The macro that is being defined.
    definition: Option<String>,
    is_in_function: bool,
}

impl Surroundings<'_> {
    fn under(&self, conditions: &[Predicate]) -> Self {
        Self { conditions: [&self.conditions, conditions].concat(), ..self.clone() }
    }

    fn region(&self, line: usize, tokens: TokenStream) -> Region {
        let (predicate, path) = (Predicate::all(&self.conditions), self.path.to_owned());
        Region { predicate, path, line, tokens, is_absence: false }
    }
}

/// What some attributes say of the code after them.
#[derive(Default)]
struct Attributes {
    conditions: Vec<Predicate>,
    paths: Paths,
}

/// Each `path`, with the conditions of its `cfg_attr`.
type Paths = Vec<(Vec<Predicate>, String)>;

impl Regions {
    /// Of the crate with this root file, which is built only under `conditions`.
    pub fn of(root: &Path, conditions: Vec<Predicate>) -> Self {
        let mut regions = Self::default();
        regions.module(ModuleFile::owning_its_folder(root.to_owned()), conditions);
        regions.assertions.retain(|it| may_have_effects(it.tokens.clone(), &regions.changing));
        regions.regions.append(&mut regions.assertions);
        regions.regions.extend(std::mem::take(&mut regions.uses).regions());
        regions
    }

    fn module(&mut self, module: ModuleFile, conditions: Vec<Predicate>) {
        let path = normalize(&module.path);
        let Some(bytes) = fs::read(&path).ok().filter(|_| !self.open.contains(&path)) else {
            return;
        };
        let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
        let tokens = text.parse().unwrap_or_else(|_| Literal::string(&text).to_token_stream());
        let around = Surroundings {
            path: &path,
            folders: module.folders,
            conditions,
            definition: None,
            is_in_function: false,
        };
        self.add(&around, 1, &tokens, false);
        self.files.insert(path.clone());
        self.open.push(path.clone());
        self.scan(tokens, &around);
        self.open.pop();
    }

    fn add(&mut self, around: &Surroundings, line: usize, tokens: &TokenStream, is_absence: bool) {
        if !around.conditions.is_empty() && !is_refusal(tokens) {
            let is_in_doubt = is_absence && is_only_for_show(tokens);
            let regions = if is_in_doubt { &mut self.assertions } else { &mut self.regions };
            regions.push(Region { is_absence, ..around.region(line, tokens.clone()) });
        }
    }

    fn scan(&mut self, tokens: TokenStream, around: &Surroundings) {
        let all = |input: ParseStream| {
            let mut around = around.clone();
            let mut statement = input.cursor();
            while !input.is_empty() {
                let is_end = input.peek(Token![;]) || input.peek(token::Brace);
                self.step(input, statement, &mut around)?;
                statement = if is_end { input.cursor() } else { statement };
            }
            Ok(())
        };
        // Each step takes what it has peeked at, so only what rustc refuses too is an error.
        let _ = all.parse2(tokens);
    }

    /// Takes at least one token. `statement` is where the one that it is in begins.
    fn step(
        &mut self,
        input: ParseStream,
        statement: Cursor,
        around: &mut Surroundings,
    ) -> syn::Result<()> {
        let line = input.span().start().line;
        if let Some(inner) = attributes(input, Attribute::parse_inner) {
            let conditions = self.read(&inner, around).conditions;
            if !conditions.is_empty() {
                *around = around.under(&conditions);
                self.add(around, line, &input.cursor().token_stream(), false);
            }
        } else if let Some(outer) = attributes(input, Attribute::parse_outer) {
            let Attributes { conditions, paths } = self.read(&outer, around);
            if conditions.is_empty() && paths.is_empty() {
                return Ok(());
            }
            if let (Some(name), true) = (&around.definition, input.peek(Token![$])) {
                self.wrappers.entry(name.clone()).or_default().push(Predicate::all(&conditions));
            }
            let (length, is_statement) = extent(input);
            let tokens: TokenStream =
                (0..length).map(|_| input.parse::<TokenTree>()).collect::<Result<_, _>>()?;
            if !conditions.is_empty() {
                let (whole, predicate) = (quote!(#(#outer)* #tokens), Predicate::all(&conditions));
                self.branch(
                    &predicate,
                    line,
                    &whole,
                    is_statement && around.is_in_function,
                    around,
                );
            }
            let inside = around.under(&conditions);
            match syn::parse2::<syn::ItemMod>(tokens.clone()) {
                Ok(module) if !paths.is_empty() => {
                    let body = module.content.map(|(_, items)| quote!(#(#items)*));
                    self.declared(&module.ident, paths, body, inside);
                }
                _ => self.scan(tokens, &inside),
            }
        } else if input.peek(Token![mod]) && input.peek2(Ident::peek_any) {
            let name = input.parse::<Token![mod]>().and_then(|_| Ident::parse_any(input))?;
            let body = input.peek(token::Brace).then(|| input.parse::<Group>()).transpose()?;
            self.declared(&name, Vec::new(), body.map(|it| it.stream()), around.clone());
        } else if let Some((signature, body)) = function(input) {
            if signature.inputs.to_token_stream().to_string().contains("& mut ") {
                self.changing.insert(signature.ident.to_string());
            }
            // By itself too, so that a change to a large module can be placed.
            self.add(around, line, &quote!(#signature #body), false);
            let (inputs, output) = (&signature.inputs, &signature.output);
            self.scan(quote!(#inputs #output), around);
            self.scan(body.stream(), &Surroundings { is_in_function: true, ..around.clone() });
        } else if let Some((name, tokens)) = constant(input) {
            self.uses.define(name, around.region(line, tokens));
        } else if let Some((predicate, taken, others)) = if_cfg(input) {
            self.branch(&predicate, line, &taken, true, around);
            self.scan(taken, around);
            if !others.is_empty() {
                self.branch(&predicate.negated(), line, &others, true, around);
                self.scan(others, around);
            }
        } else if let Some((name, defined, body)) = macro_call(input) {
            let mut inside = around.clone();
            if let Some(defined) = defined {
                self.uses.define(defined.clone(), around.region(line, body.clone()));
                (inside.definition, inside.is_in_function) = (Some(defined), true);
            } else {
                self.uses.note(name.clone(), &around.conditions);
            }
            self.call(&name, body, line, statement, &inside);
        } else {
            match input.parse()? {
                TokenTree::Group(group) => self.scan(group.stream(), around),
                TokenTree::Ident(name) if !name.to_string().contains(char::is_lowercase) => {
                    self.uses.note(name.to_string(), &around.conditions);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn branch(
        &mut self,
        predicate: &Predicate,
        line: usize,
        tokens: &TokenStream,
        is_statement: bool,
        around: &Surroundings,
    ) {
        self.add(&around.under(std::slice::from_ref(predicate)), line, tokens, false);
        if is_statement {
            self.add(&around.under(&[predicate.negated()]), line, tokens, true);
        }
    }

    fn read(&mut self, attributes: &[Attribute], around: &Surroundings) -> Attributes {
        let mut read = Attributes::default();
        for attribute in attributes {
            let line = attribute.pound_token.span.start().line;
            // The order shows in the lock's keys.
            for (given, meta) in unfolded(&attribute.meta).into_iter().rev() {
                let is = |name| meta.path().segments.first().is_some_and(|it| it.ident == name);
                let list = meta.require_list().ok().filter(|_| is("cfg"));
                if let Some(Ok(own)) = list.map(|it| it.parse_args()) {
                    read.conditions.push(match given.is_empty() {
                        true => own,
                        false => Predicate::Any(vec![Predicate::all(&given).negated(), own]),
                    });
                } else if let Some(path) = path_attribute(&meta) {
                    read.paths.push((given, path));
                } else if !given.is_empty() && !INERT.into_iter().any(is) {
                    self.add(&around.under(&given), line, &meta.to_token_stream(), false);
                }
            }
        }
        read
    }

    /// A module. Of its `path` attributes, the first that applies counts.
    fn declared(
        &mut self,
        name: &Ident,
        paths: Paths,
        body: Option<TokenStream>,
        mut around: Surroundings,
    ) {
        let name = name.unraw().to_string();
        let paths = paths.into_iter().map(|(given, path)| (given, Some(path)));
        for (given, path) in paths.chain([(Vec::new(), None)]) {
            let (path, inside) = (path.as_deref(), around.under(&given));
            match body.clone() {
                Some(body) => {
                    let folders = around.folders.of_body(&name, path);
                    self.scan(body, &Surroundings { folders, ..inside });
                }
                None => self.module(around.folders.file_of(&name, path), inside.conditions),
            }
            if given.is_empty() {
                return;
            }
            around.conditions.push(Predicate::all(&given).negated());
        }
    }

    fn call(
        &mut self,
        name: &str,
        body: TokenStream,
        line: usize,
        statement: Cursor,
        around: &Surroundings,
    ) {
        let file =
            || Some(around.path.with_file_name(syn::parse2::<LitStr>(body.clone()).ok()?.value()));
        let arms = match name {
            "cfg_if" | "cfg_select" => arms.parse2(body.clone()).unwrap_or_default(),
            _ => Vec::new(),
        };
        let mut otherwise = around.clone();
        for (predicate, group) in &arms {
            let around = otherwise.under(predicate.as_slice());
            self.add(&around, group.span().start().line, &group.stream(), false);
            if let (Some(predicate), true) = (predicate, around.is_in_function) {
                self.add(&otherwise.under(&[predicate.negated()]), line, &group.stream(), true);
            }
            self.scan(group.stream(), &around);
            otherwise.conditions.extend(predicate.iter().map(Predicate::negated));
        }
        match name {
            _ if !arms.is_empty() => return,
            "cfg" => {
                let Ok(predicate) = syn::parse2::<Predicate>(body) else { return };
                let rest = statement.token_stream().into_iter();
                let tokens = rest.take_while(|tree| !is(tree, ';')).collect();
                for predicate in [predicate.negated(), predicate] {
                    self.add(&around.under(&[predicate]), line, &tokens, false);
                }
                return;
            }
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => {
                let without = Predicate::Option(DEBUG.into()).negated();
                let region = around.under(&[without]).region(line, body.clone());
                self.assertions.push(Region { is_absence: true, ..region });
            }
            "include" => file().into_iter().for_each(|path| {
                self.module(ModuleFile::owning_its_folder(path), around.conditions.clone());
            }),
            "include_str" | "include_bytes" if !around.conditions.is_empty() => {
                let mut bytes = file().and_then(|path| fs::read(path).ok()).unwrap_or_default();
                bytes.retain(|&byte| byte != b'\r');
                self.add(around, line, &Literal::byte_string(&bytes).to_token_stream(), false);
            }
            _ => {}
        }
        let conditions = self.wrappers.get(name).cloned().unwrap_or_default();
        conditions.iter().for_each(|predicate| self.branch(predicate, line, &body, false, around));
        self.scan(body, &around.under(if conditions.len() == 1 { &conditions } else { &[] }));
    }
}
