//! Walks a file's items, to find the functions that get sites and the modules in other files.

mod body;
mod context;
mod definitions;
mod transcriber;

use std::cmp::Reverse;
use std::mem;
use std::ops::Range;

use quote::ToTokens;
use syn::visit::Visit;
use syn::{Attribute, Block, ImplItem, Item, Signature};

use super::File;
use super::catalog::UNPARSABLE;
use super::file::{Host, Treatment};
use super::site::{Need, Site};
use super::text::METAVARIABLE;
use crate::source::tokens::identifiers;
use crate::source::{
    Cfg, Declaration, Folders, ItemKind, ModuleFile, declarations, macros, squeezed,
};
use body::Body;
use context::Signatures;

/// Generators and reports run the first two. Tracing itself runs the last.
const EXEMPT_TRAITS: [&str; 3] = ["Arbitrary", "Debug", "GlobalAlloc"];

impl File {
    /// Finds the sites, and returns the modules that are in other files.
    pub(super) fn plan(&mut self, module: ModuleFile, cfg: &Cfg) -> Vec<ModuleFile> {
        let parsed = self.source.parse();
        let (names, modules, surroundings, needs, opaque, signatures, owner, depth) =
            Default::default();
        let folders = module.folders;
        let mut walker = Walker {
            file: self,
            cfg,
            folders,
            names,
            modules,
            surroundings,
            needs,
            opaque,
            signatures,
            owner,
            depth,
        };
        match parsed {
            Ok(syntax) if cfg.admits(&syntax.attrs) => {
                let all = declarations(&syntax.items);
                walker.signatures.add(&all, "");
                walker.walk(&all);
            }
            Ok(_) => walker.file.facts.uncompiled.push(0..usize::MAX),
            Err(error) => {
                let reason = format!("{UNPARSABLE}: {error}");
                walker.add_item(0..walker.file.source.text.len(), Some(UNPARSABLE));
                walker.file.leave_out(error.span().start().line, reason);
            }
        }
        let modules = walker.modules;
        proc_macro2::extra::invalidate_current_thread_spans();
        // Stable, since of two sites with one range the outer was added first.
        self.sites.sort_by_key(|site| (site.range.start, Reverse(site.range.end)));
        modules
    }
}

struct Walker<'a> {
    file: &'a mut File,
    cfg: &'a Cfg,
    folders: Folders,
    /// The items around the current one.
    names: Vec<String>,
    modules: Vec<ModuleFile>,
    surroundings: Host,
    /// Those of every site here.
    needs: Vec<Need>,
    /// The bytes of a macro's body that no site may hold.
    opaque: Vec<Range<usize>>,
    signatures: Signatures,
    /// The type that `Self` is.
    owner: Option<String>,
    /// How many functions lie around the current item.
    depth: usize,
}

impl Walker<'_> {
    fn walk(&mut self, all: &[Declaration]) {
        let cfg = self.cfg;
        for it in all {
            if !cfg.admits(it.attributes) {
                self.file.facts.uncompiled.push(self.file.source.range(&it.code));
                continue;
            }
            let (name, members) = (it.plain_name(), |walker: &mut Self| walker.walk(&it.members));
            let is_constant = matches!(it.kind, ItemKind::Constant(_));
            match it.kind {
                ItemKind::Function(signature, _)
                    if signature.constness.is_some() && !self.finds_all() => {}
                ItemKind::Function(..) if name == "main" && self.names.is_empty() => {
                    self.exempt(it, "`main` is not mutated");
                }
                ItemKind::Function(signature, block) => {
                    self.function(name, it.attributes, signature, block);
                }
                ItemKind::Module(module) if module.content.is_none() => {
                    self.file.facts.modules.push(it.name.clone());
                    self.modules.push(self.folders.locate(module, cfg));
                }
                ItemKind::Module(module) => {
                    self.file.facts.modules.push(it.name.clone());
                    let inner = self.folders.inside(module, cfg);
                    let outer = mem::replace(&mut self.folders, inner);
                    self.inside(name, members);
                    self.folders = outer;
                }
                ItemKind::Impl(Some(of))
                    if EXEMPT_TRAITS.iter().any(|exempt| of.ident == exempt)
                        && (self.file.treatment != Treatment::Steps
                            || of.ident == "GlobalAlloc") =>
                {
                    self.exempt(it, "oracle itself relies on this trait")
                }
                ItemKind::Impl(of) => {
                    let outer = self.owner.replace(it.name.clone());
                    let name = of
                        .map_or(it.name.clone(), |of| format!("<{} as {}>", it.name, squeezed(of)));
                    self.inside(&name, members);
                    self.owner = outer;
                    let Item::Impl(syntax) = it.item else { continue };
                    for member in syntax.items.iter().filter(|it| matches!(it, ImplItem::Macro(_)))
                    {
                        self.note_calls(member);
                    }
                }
                ItemKind::Trait => {
                    let outer = self.owner.take();
                    self.inside(name, members);
                    self.owner = outer;
                }
                ItemKind::Constant(value) | ItemKind::Static(value) => {
                    // Its value is a const context, but the items in it are not: `const _: () = { impl … }`.
                    if is_constant && !it.is_in_impl() {
                        self.visit_expr(value);
                    }
                    if self.finds_all() && name != "_" {
                        self.constant(it, value);
                    }
                }
                ItemKind::Macro(definition)
                    if self.finds_all() && !self.surroundings.is_in_macro =>
                {
                    self.macro_definition(it, definition);
                }
                ItemKind::MacroCall(call) => {
                    self.note_calls(call);
                    let items = macros::items(call, cfg);
                    let has_code = || {
                        identifiers(call)
                            .iter()
                            .any(|it| ["fn", "static", "include"].contains(&&**it))
                    };
                    if items.is_empty() && !macros::is_named(call, "cfg_if") && has_code() {
                        self.exempt(it, "what the macro makes of it is not known");
                    }
                    self.walk(&declarations(&items));
                }
                ItemKind::Type if matches!(it.item, Item::Enum(it) if it.variants.iter().any(|it| it.discriminant.is_some())) =>
                {
                    self.exempt(it, "its discriminants are part of the type");
                }
                ItemKind::Import(ref path, ref original) => {
                    let module =
                        path.last().filter(|_| *original == it.name).cloned().unwrap_or_default();
                    let offset = self.file.source.range(&it.name_span).start;
                    self.file.facts.imports.push((module, original.clone(), offset));
                }
                _ => {}
            }
        }
    }

    /// Steps are traced only in plain functions.
    fn finds_all(&self) -> bool {
        self.file.treatment != Treatment::Steps
    }

    fn function(
        &mut self,
        name: &str,
        attributes: &[Attribute],
        signature: &Signature,
        block: &Block,
    ) {
        let (outer, is_const) = (self.surroundings.clone(), signature.constness.is_some());
        self.surroundings = Host {
            is_recent: outer.is_recent || is_const,
            const_name: is_const.then(|| name.to_owned()),
            ..outer.clone()
        };
        self.inside(name, |walker| {
            let source = &walker.file.source;
            let range = source.range(&signature.fn_token).start
                ..source.range(&block.brace_token.span.close()).end;
            walker.add_item(range, None);
            walker.depth += 1;
            let function = walker.file.functions.len();
            Body::walk(walker, attributes, signature, block);
            if let Some(word) = &signature.constness {
                let site = Site::without_mutants(walker.file.source.range(word), Vec::new());
                walker.file.add_site(Site { needs: walker.needs.clone(), ..site }, function);
            }
            walker.depth -= 1;
        });
        self.surroundings = outer;
    }

    /// Counts the code in `range`, under the current name.
    fn add_item(&mut self, range: Range<usize>, reason: Option<&'static str>) {
        if self.depth == 0 {
            self.file.items.push((range, self.names.join("::").replace(METAVARIABLE, "$"), reason));
        }
    }

    fn exempt(&mut self, it: &Declaration, reason: &'static str) {
        let range = self.file.source.range(&it.code);
        self.inside(&it.name, |walker| walker.add_item(range, Some(reason)));
    }

    /// Any name in `tokens` may be that of a macro which is called where an item goes.
    fn note_calls(&mut self, tokens: &impl ToTokens) {
        self.file.facts.called.extend(identifiers(tokens).into_iter().map(|name| (name, false)));
    }

    fn is_opaque(&self, range: &Range<usize>) -> bool {
        self.opaque.iter().any(|it| it.start < range.end && range.start < it.end)
    }

    fn inside(&mut self, name: &str, walk: impl FnOnce(&mut Self)) {
        self.names.push(name.to_owned());
        walk(self);
        self.names.pop();
    }
}

impl Visit<'_> for Walker<'_> {
    fn visit_item(&mut self, item: &Item) {
        self.walk(&declarations(std::slice::from_ref(item)));
    }
}
