//! No module uses a sibling that leads back to it, at any depth. Unit tests may use anything.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::Visit;
use syn::{Item, ItemMod, ItemUse, UseTree};

use crate::repository;

const PACKAGES: [&str; 5] =
    ["cargo-oracle", "oracle-core", "oracle-macros", "oracle-switch", "oracle-driver"];

type Path = Vec<String>;

#[derive(Default)]
struct Module {
    /// What each name that it imports stands for.
    imports: BTreeMap<String, Path>,
    globs: Vec<Path>,
    /// The names of its items.
    defined: BTreeSet<String>,
    /// Every path in its code, as it is written.
    paths: Vec<Path>,
}

impl Module {
    fn import(&mut self, mut path: Path, tree: &UseTree) {
        let (last, name) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(path, &step.tree);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.import(path.clone(), tree));
            }
            UseTree::Glob(_) => {
                self.paths.push(path.clone());
                return self.globs.push(path);
            }
            UseTree::Name(it) => (&it.ident, None),
            UseTree::Rename(it) => (&it.ident, Some(it.rename.to_string())),
        };
        path.extend((last != "self").then(|| last.to_string()));
        self.imports.extend(name.or(path.last().cloned()).map(|name| (name, path.clone())));
        self.paths.push(path);
    }

    /// From tokens, so that the arguments of macros count too.
    fn add_paths(&mut self, tokens: TokenStream) {
        let (mut path, mut colons) = (Path::new(), 0);
        for token in tokens {
            match token {
                TokenTree::Punct(mark) if mark.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                TokenTree::Ident(name) if colons == 2 => path.push(name.to_string()),
                TokenTree::Ident(name) => {
                    self.add_path(std::mem::replace(&mut path, vec![name.to_string()]));
                }
                TokenTree::Group(group) => self.add_paths(group.stream()),
                _ => self.add_path(std::mem::take(&mut path)),
            }
            colons = 0;
        }
        self.add_path(path);
    }

    /// A lone name is a variable, or was imported.
    fn add_path(&mut self, path: Path) {
        self.paths.extend((path.len() > 1).then_some(path));
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.import(Path::new(), &item.tree);
    }
}

fn name_of(item: &Item) -> Option<String> {
    let name = match item {
        Item::Const(it) => &it.ident,
        Item::Enum(it) => &it.ident,
        Item::Fn(it) => &it.sig.ident,
        Item::Static(it) => &it.ident,
        Item::Struct(it) => &it.ident,
        Item::Trait(it) => &it.ident,
        Item::Type(it) => &it.ident,
        _ => return None,
    };
    Some(name.to_string())
}

fn is_test(module: &ItemMod) -> bool {
    let text = |it: &syn::Attribute| it.meta.to_token_stream().to_string().replace(' ', "");
    module.attrs.iter().map(text).any(|it| it == "cfg(test)" || it.starts_with("cfg(all(test,"))
}

/// The file that it names, if it does. Of several, the first counts.
fn path_attribute(module: &ItemMod) -> Option<String> {
    module.attrs.iter().find_map(|it| {
        let text = it.meta.to_token_stream().to_string();
        Some(text.split_once("path = \"")?.1.split_once('"')?.0.to_owned())
    })
}

/// The modules of a crate, by their paths from its root.
#[derive(Default)]
struct Crate(BTreeMap<Path, Module>);

impl Crate {
    /// `read` gives the text of a file under `src`.
    fn of(read: &dyn Fn(&str) -> Option<String>) -> Self {
        let mut modules = Self::default();
        modules.add(&[], "", &syn::parse_file(&read("lib.rs").unwrap()).unwrap().items, read);
        modules
    }

    /// `folder` is where its children's files are, and is empty or ends in a slash.
    fn add(
        &mut self,
        path: &[String],
        folder: &str,
        items: &[Item],
        read: &dyn Fn(&str) -> Option<String>,
    ) {
        let mut module = self.0.remove(path).unwrap_or_default();
        for item in items {
            let Item::Mod(child) = item else {
                module.visit_item(item);
                module.defined.extend(name_of(item));
                if !matches!(item, Item::Use(_)) {
                    module.add_paths(item.to_token_stream());
                }
                continue;
            };
            let path = [path, &[child.ident.to_string()]].concat();
            if is_test(child) {
                continue;
            } else if let Some((_, items)) = &child.content {
                self.add(&path, &format!("{folder}{}/", child.ident), items, read);
            } else if let Some(file) = path_attribute(child).map(|it| format!("{folder}{it}")) {
                let folder = &file[..file.rfind('/').map_or(0, |slash| slash + 1)];
                self.add(
                    &path,
                    folder,
                    &syn::parse_file(&read(&file).unwrap()).unwrap().items,
                    read,
                );
            } else {
                let stem = format!("{folder}{}", child.ident);
                let text = read(&format!("{stem}.rs")).or_else(|| read(&format!("{stem}/mod.rs")));
                let text = text.unwrap_or_else(|| panic!("the module {stem} has no file"));
                self.add(&path, &format!("{stem}/"), &syn::parse_file(&text).unwrap().items, read);
            }
        }
        self.0.insert(path.to_vec(), module);
    }

    /// The module that defines what `path` means in `scope`. `None` if it is another crate's.
    /// `depth` ends the search where globs import one another.
    fn resolve(&self, scope: &[String], path: &[String], depth: usize) -> Option<Path> {
        let Some((first, rest)) = path.split_first() else { return Some(scope.to_vec()) };
        let (module, depth) = (&self.0[scope], depth.checked_sub(1)?);
        let child = [scope, &path[..1]].concat();
        let through = |start: &[String], rest| self.resolve(scope, &[start, rest].concat(), depth);
        match first.as_str() {
            "crate" => self.resolve(&[], rest, depth),
            "self" => self.resolve(scope, rest, depth),
            "super" => self.resolve(scope.split_last()?.1, rest, depth),
            _ if self.0.contains_key(&child) => self.resolve(&child, rest, depth),
            _ if module.defined.contains(first) => Some(scope.to_vec()),
            _ => match module.imports.get(first) {
                Some(import) => through(import, rest),
                None => {
                    let mut others = module.globs.iter().filter(|glob| glob[0] != *first);
                    others.find_map(|glob| through(glob, path))
                }
            },
        }
    }

    /// For each module, the siblings that it or its descendants use, each with one example.
    fn uses(&self) -> BTreeMap<Path, BTreeMap<Path, String>> {
        let mut uses = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (user, module) in &self.0 {
            for path in &module.paths {
                let Some(used) = self.resolve(user, path, 16) else { continue };
                let Some(fork) = user.iter().zip(&used).position(|(a, b)| a != b) else { continue };
                let example = format!("{} uses {}", user.join("::"), path.join("::"));
                let siblings = uses.entry(user[..=fork].to_vec()).or_default();
                siblings.entry(used[..=fork].to_vec()).or_insert(example);
            }
        }
        uses
    }

    /// An example of each use that is part of a circle.
    fn circles(&self) -> Vec<String> {
        let uses = self.uses();
        let leads = |from: &Path, to: &Path| {
            let (mut seen, mut pending) = (BTreeSet::new(), vec![from]);
            while let Some(module) = pending.pop() {
                let next = uses.get(module).into_iter().flat_map(BTreeMap::keys);
                pending.extend(next.filter(|&it| seen.insert(it)));
            }
            seen.contains(to)
        };
        let all = uses.iter().flat_map(|(user, used)| used.iter().map(move |it| (user, it)));
        all.filter(|(user, (used, _))| leads(used, user)).map(|(_, it)| it.1.clone()).collect()
    }
}

#[test]
fn no_siblings_use_one_another_in_a_circle() {
    for package in PACKAGES {
        let source = repository().join(package).join("src");
        let circles = Crate::of(&|file| fs::read_to_string(source.join(file)).ok()).circles();
        assert!(circles.is_empty(), "these uses form circles in {package}: {circles:#?}");
    }
}

fn circles_in(source: &str) -> Vec<String> {
    Crate::of(&|_| Some(source.to_owned())).circles()
}

#[test]
fn a_circle_is_found_at_any_depth_and_of_any_length() {
    let circles = circles_in(
        "mod top {
            mod a { pub struct A; mod inner { use crate::top::{b::{self as other}}; } }
            mod b { fn f() { assert!(super::c::g()) } }
            mod c { pub fn g(_: super::a::A) {} }
            mod outside { use super::a::A; }
        }",
    );
    let expected =
        ["top::a::inner uses crate::top::b", "top::b uses super::c::g", "top::c uses super::a::A"];
    assert_eq!(circles, expected);
}

#[test]
fn a_parent_that_passes_a_name_on_hides_no_circle() {
    for import in ["pub use a::A;", "use self::a::A;", "pub use a::*;"] {
        let children = "mod a { use crate::b; pub struct A; } mod b { use super::A; }";
        assert_eq!(circles_in(&format!("{import} {children}")).len(), 2, "{import}");
    }
}

#[test]
fn tests_comments_and_a_parents_own_items_make_no_circle() {
    let source = "
        pub struct Shared(a::A);
        mod a { use crate::{Shared, b}; pub struct A; }
        mod b {
            use super::Shared; // crate::a::A
            #[cfg(test)] mod tests { use crate::a::A; }
        }";
    assert_eq!(circles_in(source), [""; 0]);
}
