//! Finds the code in the definitions of macros and constants.

use std::mem;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::Parser;
use syn::visit::Visit;
use syn::{Attribute, Block, Expr, ExprClosure, ImplItem, Item, Macro, Signature, TraitItem, Type};

use super::body::Body;
use super::transcriber::Rule;
use super::{EXEMPT_TRAITS, Walker};
use crate::rewrite::catalog::Operator;
use crate::rewrite::file::{Constant, Host};
use crate::rewrite::link::TWINS;
use crate::rewrite::mentions::{is_constant_name, is_integer};
use crate::rewrite::shape;
use crate::rewrite::site::{Fragment, Need, Site, TABLE_LIMIT, form, spread};
use crate::source::tokens::{identifiers, is, is_group};
use crate::source::{Declaration, squeezed};

/// A longer value would slow the build for a few mutants.
const VALUE_LIMIT: usize = 64 << 10;

/// Words in the types of values that change, of which a twin would be a second one.
const CHANGING: [&str; 6] = ["Cell", "Lock", "Mutex", "Atomic", "Lazy", "Once"];

impl Walker<'_> {
    pub(super) fn macro_definition(&mut self, it: &Declaration, definition: &Macro) {
        let groups = definition.tokens.clone().into_iter().filter_map(|tree| match tree {
            TokenTree::Group(group) => Some(group),
            _ => None,
        });
        let groups = Vec::from_iter(groups);
        let is_exported = it.attributes.iter().any(|it| squeezed(it).contains("macro_export"));
        for pair in groups.chunks_exact(2) {
            let rule = Rule::new(&self.file.source, &pair[0], &pair[1]);
            self.file.facts.macros.entry(it.name.clone()).or_default().push(rule.evaluates);
            let outer = (self.surroundings.clone(), mem::replace(&mut self.opaque, rule.opaque));
            let has_functions = identifiers(&pair[1]).iter().any(|it| it == "fn");
            let call = Need::Call { name: it.name.clone(), as_code: !has_functions };
            self.needs.extend((!is_exported).then_some(call));
            self.surroundings = Host {
                is_recent: true,
                is_in_macro: true,
                is_exported,
                const_name: (!has_functions).then(|| it.name.clone()),
                ..Host::default()
            };
            self.inside(&format!("{}!", it.name), |walker| {
                if has_functions {
                    return walker.functions_among(&rule.tokens);
                }
                let range = walker.file.source.range(&pair[1]);
                if let Ok(statements) =
                    Block::parse_within.parse2(TokenStream::from_iter(rule.tokens))
                {
                    walker.add_item(range.clone(), None);
                    Body::of(walker, range, None).statements(&statements, false);
                } else if identifiers(&pair[1])
                    .iter()
                    .any(|it| ["let", "if", "match"].contains(&&**it))
                {
                    walker.add_item(range, Some(UNPARSED));
                }
            });
            self.needs.truncate(self.needs.len() - usize::from(!is_exported));
            (self.surroundings, self.opaque) = outer;
        }
    }

    /// Each is parsed by itself, since what lies around it often cannot be.
    fn functions_among(&mut self, tokens: &[TokenTree]) {
        let is_end = |it: &TokenTree| is(it, ';') || is_group(it, Delimiter::Brace);
        for item in tokens.split_inclusive(is_end) {
            let hashes = item.chunks(2).take_while(|it| is(&it[0], '#')).flatten();
            let attributes =
                Attribute::parse_outer.parse2(hashes.cloned().collect()).unwrap_or_default();
            let words: Vec<_> = item
                .iter()
                .map(|it| match it {
                    TokenTree::Ident(word) => word.to_string(),
                    _ => String::new(),
                })
                .collect();
            let has = |word: &str| words.iter().position(|it| it == word);
            let is_exempt = has("impl").is_some()
                && has("fn").is_none()
                && EXEMPT_TRAITS.iter().any(|it| has(it).is_some());
            if is_exempt || has("macro_rules").is_some() || !self.cfg.admits(&attributes) {
                continue;
            }
            let Some(TokenTree::Group(body)) = item.last() else {
                self.note_calls(&TokenStream::from_iter(item.to_vec()));
                continue;
            };
            let Some(start) = has("fn") else {
                self.note_calls(&TokenStream::from_iter(item[..item.len() - 1].to_vec()));
                self.functions_among(&Vec::from_iter(body.stream()));
                continue;
            };
            let signature =
                syn::parse2::<Signature>(item[start..item.len() - 1].iter().cloned().collect());
            let range =
                self.file.source.range(&item[start]).start..self.file.source.range(body).end;
            match (signature, syn::parse2::<Block>(TokenTree::from(body.clone()).into())) {
                (Ok(mut signature), Ok(block)) => {
                    signature.constness = has("const")
                        .filter(|&at| at < start)
                        .map(|at| syn::Token![const](item[at].span()));
                    self.function(&signature.ident.to_string(), &[], &signature, &block);
                }
                _ => self.add_item(range, Some(UNPARSED)),
            }
        }
    }

    pub(super) fn constant(&mut self, it: &Declaration, value: &Expr) {
        let (written, is_static, is_mutable) = declared(it);
        let source = &self.file.source;
        let (range, offset) = (source.range(&it.code), source.range(&it.name_span).start);
        let mut parts = Parts::default();
        parts.visit_expr(value);
        let (name, words, type_text) = (it.name.clone(), identifiers(value), squeezed(written));
        // A type of the crate's own may hold something that changes.
        let is_opaque = type_text.contains(char::is_uppercase)
            && (!type_text.starts_with(['&', '[']) || words.iter().any(|it| it == "new"));
        let obstacle = if is_mutable || CHANGING.iter().any(|it| type_text.contains(it)) {
            Some("its value may change")
        } else if parts.has_items || !parts.closures.is_empty() || self.surroundings.is_in_macro {
            Some("its value cannot be computed again at run time")
        } else {
            None
        };
        let is_generic = matches!(it.item, Item::Impl(of)
            if it.is_in_impl() && (of.trait_.is_some() || !of.generics.params.is_empty()));
        let is_apart = obstacle.is_none()
            && (is_generic
                || matches!(it.item, Item::Trait(_))
                || (is_static && is_opaque)
                || source.range(value).len() > VALUE_LIMIT
                || !is_constant_name(&name));
        let owner = self.owner.clone().filter(|_| it.is_in_impl());
        let is_integer = is_integer(&type_text) && !is_mutable;
        let mut constant =
            Constant { name, owner, offset, is_static, is_integer, twin: None, probe: 0 };
        let outer = self.surroundings.clone();
        self.inside(it.plain_name(), |walker| {
            if !parts.has_items {
                walker.add_item(range.clone(), obstacle);
            }
            walker.surroundings = Host {
                is_recent: true,
                is_twin: obstacle.is_none() && !is_apart,
                is_apart,
                const_name: None,
                ..outer.clone()
            };
            match obstacle {
                None if is_apart => walker.value(value, range.end, None),
                None => walker.twin(&mut constant, written, value, range.end),
                Some(_) => parts.closures.iter().for_each(|closure| {
                    let range = walker.file.source.range(&closure.body);
                    let entry = form("{ $rt::enter($p); $0 }", &[Fragment::Source(range.clone())]);
                    let entry = Site::without_mutants(range.clone(), entry);
                    Body::of(walker, range, Some(entry)).visit_expr(&closure.body);
                }),
            }
        });
        self.surroundings = outer;
        self.file.facts.constants.push(constant);
    }

    /// The value stays as it is, and a function after it has the same code with its sites.
    fn twin(&mut self, constant: &mut Constant, written: &Type, value: &Expr, end: usize) {
        let source = &self.file.source;
        let function =
            "pub(crate) fn $__NAME(_: &()) -> $1 { $2 }".replace("_NAME", &constant.name);
        let template = match constant.owner {
            Some(_) => format!("$0; {function}"),
            None => format!("$0; impl crate::{TWINS} {{ {function} }}"),
        };
        let [copy, written] = [source.on_one_line(value, None), source.on_one_line(written, None)];
        let range = source.range(value);
        let form = form(
            &template,
            &[Fragment::Text(copy), Fragment::Text(written), Fragment::Source(range.clone())],
        );
        let (first, entry) = (self.file.sites.len(), Site::without_mutants(range.start..end, form));
        self.value(value, end, Some(entry));
        let entry = &self.file.sites[first];
        (constant.twin, constant.probe) = (Some(entry.function), entry.probe);
    }

    /// A table gets one mutant for an entry, and for only some entries if it is long.
    fn value(&mut self, value: &Expr, end: usize, entry: Option<Site>) {
        let (first, start) = (self.file.sites.len(), self.file.source.range(value).start);
        Body::of(self, start..end, entry).visit_expr(value);
        let sites = &mut self.file.sites;
        let (mut own, mut seen) = (sites.split_off(first), 0);
        let is_table = shape::has_array(value) && !matches!(value, Expr::Block(_));
        let is_entry =
            |site: &Site| is_table && site.operator.is_some_and(|it| it != Operator::Table);
        let count = own.iter().filter(|it| is_entry(it)).count();
        own.retain_mut(|site| {
            if !is_entry(site) {
                return true;
            }
            seen += 1;
            site.changes.truncate(1);
            site.is_sample = count > TABLE_LIMIT;
            spread(seen - 1, count, TABLE_LIMIT)
        });
        sites.extend(own);
    }
}

const UNPARSED: &str = "it does not parse as Rust until the macro is expanded";

/// The type of a constant or a static, whether it is a static, and whether it is `mut`.
fn declared<'a>(it: &Declaration<'a>) -> (&'a Type, bool, bool) {
    match it.item {
        Item::Static(item) => {
            (&item.ty, true, matches!(item.mutability, syn::StaticMutability::Mut(_)))
        }
        Item::Const(item) => (&item.ty, false, false),
        Item::Impl(of) => {
            let is_it = |member: &'a ImplItem| match member {
                ImplItem::Const(member)
                    if std::ptr::eq(&*member.attrs, it.attributes) && member.ident == it.name =>
                {
                    Some(&member.ty)
                }
                _ => None,
            };
            (of.items.iter().find_map(is_it).expect("it is a member"), false, false)
        }
        Item::Trait(of) => {
            let is_it = |member: &'a TraitItem| match member {
                TraitItem::Const(member) if member.ident == it.name => Some(&member.ty),
                _ => None,
            };
            (of.items.iter().find_map(is_it).expect("it is a member"), false, false)
        }
        _ => unreachable!("nothing else declares a constant"),
    }
}

/// What a value holds that runs later, or not at all.
#[derive(Default)]
struct Parts<'a> {
    closures: Vec<&'a ExprClosure>,
    has_items: bool,
}

impl<'a> Visit<'a> for Parts<'a> {
    fn visit_expr_closure(&mut self, closure: &'a ExprClosure) {
        // The walk for items goes into closures too.
        let mut inner = Self::default();
        inner.visit_expr(&closure.body);
        self.has_items |= inner.has_items;
        self.closures.extend((!inner.has_items).then_some(closure));
    }

    fn visit_item(&mut self, _: &'a Item) {
        self.has_items = true;
    }
}
