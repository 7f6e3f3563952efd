//! Walks a file's items, to find the functions that get sites and the modules in other files.

mod body;

use std::cmp::Reverse;
use std::mem;

use syn::Item;
use syn::visit::Visit;

use super::File;
use super::file::Treatment;
use crate::source::{
    Cfg, Declaration, Folders, ItemKind, ModuleFile, declarations, macros, squeezed,
};
use body::Body;

/// Generators and reports run the first two. Tracing itself runs the last.
const EXEMPT_TRAITS: [&str; 3] = ["Arbitrary", "Debug", "GlobalAlloc"];

impl File {
    /// Finds the sites, and returns the modules that are in other files.
    pub(super) fn plan(&mut self, module: ModuleFile, cfg: &Cfg) -> Vec<ModuleFile> {
        let parsed = self.source.parse();
        let (names, modules) = Default::default();
        let mut walker = Walker { file: self, cfg, folders: module.folders, names, modules };
        match parsed {
            Ok(syntax) if cfg.admits(&syntax.attrs) => walker.walk(&declarations(&syntax.items)),
            Ok(_) => {}
            Err(error) => {
                let reason = format!("this file and its modules cannot be parsed: {error}");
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
}

impl Walker<'_> {
    fn walk(&mut self, all: &[Declaration]) {
        let cfg = self.cfg;
        for it in all.iter().filter(|it| cfg.admits(it.attributes)) {
            let (name, members) = (it.plain_name(), |walker: &mut Self| walker.walk(&it.members));
            match it.kind {
                ItemKind::Function(signature, _) if signature.constness.is_some() => {}
                ItemKind::Function(..) if name == "main" && self.names.is_empty() => {}
                ItemKind::Function(signature, block) => self.inside(name, |walker| {
                    Body::walk(walker, it.attributes, signature, block);
                }),
                ItemKind::Module(module) if module.content.is_none() => {
                    self.modules.push(self.folders.locate(module, cfg));
                }
                ItemKind::Module(module) => {
                    let inner = self.folders.inside(module, cfg);
                    let outer = mem::replace(&mut self.folders, inner);
                    self.inside(name, members);
                    self.folders = outer;
                }
                ItemKind::Impl(Some(of))
                    if EXEMPT_TRAITS.iter().any(|exempt| of.ident == exempt)
                        && (self.file.treatment != Treatment::Steps
                            || of.ident == "GlobalAlloc") => {}
                ItemKind::Impl(Some(of)) => {
                    self.inside(&format!("<{} as {}>", it.name, squeezed(of)), members);
                }
                ItemKind::Impl(None) => self.inside(&it.name, members),
                ItemKind::Trait => self.inside(name, members),
                // Its value is a const context, but the items in it are not: `const _: () = { impl … }`.
                ItemKind::Constant(value) if !it.is_in_impl() => self.visit_expr(value),
                ItemKind::MacroCall(call) => self.walk(&declarations(&macros::items(call, cfg))),
                _ => {}
            }
        }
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
