//! The tests that the source has, under any `cfg`, and the test code around them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use cargo_metadata::{DependencyKind, Package, Target};
use quote::quote;
use syn::spanned::Spanned;
use syn::{Attribute, Meta};

use super::conditions::{self, OFF};
use super::doctests::examples;
use super::item::{code_of, is_test, parts, writes_only_tests};
use super::sources::{Module, Role, Sources, Unit, imports};
use super::words::{after, find, has, inside, is_name, word};
use crate::cargo::{Workspace, package_root, targets_without_harness};
use crate::error::Result;
use crate::gate::survey::{is_ours, read_source};
use crate::rewrite::catalog::Compiled;
use crate::runner::discovery::is_named_as_a_suite;
use crate::source::cfg::{CfgOptions, feature_in, feature_option};
use crate::source::declarations::attribute_name;
use crate::source::tokens::normalized;
use crate::source::{Cfg, Declaration, Folders, ItemKind, ModuleFile, declarations, macros};
use crate::system::paths::normalize;

struct Reader<'a> {
    workspace: &'a Workspace,
    sources: Sources,
    features: Option<CfgOptions>,
    may_have_suites: bool,
    /// The conditions that the manifest puts on the target's tests, and on its doctests if it can have any.
    of_tests: Vec<&'static str>,
    of_doctests: Option<Vec<&'static str>>,
    has_harness: bool,
    open: Vec<PathBuf>,
}

#[derive(Clone)]
struct Around {
    module: usize,
    folders: Folders,
    /// The inline modules between the file and here.
    prefix: String,
    conditions: BTreeSet<String>,
    is_test_code: bool,
    exports_macros: bool,
}

impl Sources {
    pub fn read(workspace: &Workspace, compiled: &[Compiled]) -> Result<Self> {
        let (mut sources, holders) = (Self::default(), workspace.suite_holders()?);
        let (selected, selection) = (workspace.selected(), &workspace.selection);
        for package in &workspace.packages {
            let (is_support, is_selected) =
                (is_support(package, workspace), selected.contains(&package));
            let own = compiled.iter().filter(|it| it.package == *package.name);
            let features = own.map(|it| it.options.clone()).reduce(|a, b| &a | &b);
            let without_harness = targets_without_harness(package)?;
            for target in package.targets.iter().filter(|it| !it.is_custom_build()) {
                let is_product = Compiled::option_of(target).is_some();
                let is_library = is_product && !target.is_bin();
                let is_chosen = is_selected
                    && (selection.named_targets().is_empty()
                        || selection.tests
                        || (selection.lib && is_library)
                        || (selection.bins && target.is_bin()));
                if !is_product && !(is_chosen && (target.test || target.is_test())) {
                    continue;
                }
                let is_off = |it: &String| {
                    !it.contains('/')
                        && features.as_ref().is_some_and(|on| !on.contains(&feature_option(it)))
                };
                let of = |all: [(bool, &'static str); 3]| {
                    Vec::from_iter(all.iter().filter(|it| it.0).map(|it| it.1))
                };
                let (off, unchosen) =
                    ((target.required_features.iter().any(is_off), OFF), "the choice of tests");
                let runs_doctests = is_selected && selection.named_targets().is_empty();
                let mut reader = Reader {
                    workspace,
                    sources,
                    features: features.clone(),
                    may_have_suites: holders.contains(&package),
                    of_tests: of([(!target.test, "`test = false`"), (!is_chosen, unchosen), off]),
                    of_doctests: is_library.then(|| {
                        of([
                            (!target.doctest, "`doctest = false`"),
                            (!runs_doctests, unchosen),
                            off,
                        ])
                    }),
                    has_harness: !without_harness.contains(&target),
                    open: Vec::new(),
                };
                reader.target(package, target, !is_product || is_support, is_support && is_library);
                sources = reader.sources;
            }
        }
        sources.make_keys_unique();
        Ok(sources)
    }

    /// A file that several targets share is there once for each.
    fn make_keys_unique(&mut self) {
        let mut seen = BTreeMap::<_, Vec<_>>::new();
        for unit in &mut self.units {
            let alike = seen.entry((unit.file.clone(), unit.key.clone())).or_default();
            let this = (unit.line, unit.words.clone());
            let number = alike.iter().position(|it| *it == this).unwrap_or(alike.len());
            alike.extend((number == alike.len()).then_some(this));
            if number > 0 {
                unit.key += &format!(" ({})", number + 1);
            }
        }
    }
}

/// A member that is named for tests, and that only tests depend on.
fn is_support(package: &Package, workspace: &Workspace) -> bool {
    let uses = workspace.packages.iter().flat_map(|it| &it.dependencies);
    let mut uses = uses.filter(|it| it.name == *package.name).peekable();
    let is_named =
        package.name.contains("test") || workspace.shown(&package_root(package)).contains("test");
    is_named && uses.peek().is_some() && uses.all(|it| it.kind == DependencyKind::Development)
}

impl Reader<'_> {
    fn target(&mut self, package: &Package, target: &Target, is_test_code: bool, is_support: bool) {
        let file = ModuleFile::owning_its_folder(target.src_path.clone().into());
        let (path, package_root) = (vec![target.src_path.to_string()], package_root(package));
        self.sources.modules.push(Module { path, imports: Vec::new(), package_root, is_support });
        let around = Around {
            module: self.sources.modules.len() - 1,
            folders: file.folders.clone(),
            prefix: String::new(),
            conditions: BTreeSet::new(),
            is_test_code,
            exports_macros: false,
        };
        self.file(file, around);
    }

    fn file(&mut self, file: ModuleFile, around: Around) {
        let path = normalize(&file.path);
        // What is missing or does not parse is for the compiler to report.
        let text = read_source(&path).ok().filter(|_| !self.open.contains(&path));
        let Some(Ok(syntax)) = text.as_deref().map(syn::parse_file) else { return };
        let around = Around { folders: file.folders, prefix: String::new(), ..around };
        let (around, attributes) = (self.under(&syntax.attrs, &around), &syntax.attrs);
        let is_again = !self.sources.files.insert(path.clone());
        let shown = self.workspace.shown(&path);
        let names = self.sources.names.remove(&shown).filter(|_| is_again);
        self.open.push(path);
        self.doctests(quote!(#(#attributes)*), "", &around);
        self.items(&declarations(&syntax.items), &around);
        self.open.pop();
        self.sources.names.extend(names.map(|names| (shown, names)));
    }

    fn path(&self) -> &Path {
        self.open.last().expect("a file is being read")
    }

    /// With the conditions that these attributes add.
    fn under(&self, attributes: &[Attribute], around: &Around) -> Around {
        let mut around = around.clone();
        around.is_test_code |=
            conditions::add(attributes, self.features.as_ref(), &mut around.conditions);
        around
    }

    fn items(&mut self, all: &[Declaration], outer: &Around) {
        self.sources.modules[outer.module].imports.extend(imports(all));
        for it in all.iter().filter(|it| !it.attributes.iter().any(is_ours)) {
            let (mut around, attributes) = (self.under(it.attributes, outer), it.attributes);
            if matches!(it.kind, ItemKind::Macro(_))
                && !around.is_test_code
                && writes_only_tests(&normalized(it.code))
            {
                self.sources.test_macros.insert(it.name.clone());
            }
            let is_macro = matches!(it.kind, ItemKind::Macro(_) | ItemKind::MacroCall(_));
            around.is_test_code |=
                is_macro && self.sources.test_macros.contains(it.name.trim_end_matches('!'));
            let has_members = matches!(it.kind, ItemKind::Module(_) | ItemKind::Impl(_));
            let documented =
                if has_members { quote!(#(#attributes)*) } else { it.code.to_token_stream() };
            self.doctests(documented, &it.name, &around);
            let is_main = it.name == "main" && !self.has_harness && around.is_test_code;
            match &it.kind {
                ItemKind::Module(declared) => self.module(it, declared, around),
                ItemKind::Impl(of) => self.members(it, of.map(|of| of.ident.to_string()), &around),
                ItemKind::Function(..) if is_main || attributes.iter().any(is_test) => {
                    around.conditions.extend(
                        (!is_main && !self.has_harness).then(|| "`harness = false`".into()),
                    );
                    if !(self.may_have_suites && is_named_as_a_suite(&it.name)) {
                        self.add(Role::Test, &it.name, it, code_of(it, true), &around);
                    }
                }
                ItemKind::MacroCall(call) => self.call(it, call, &around),
                ItemKind::Import(_, original) if *original != it.name && !it.is_private() => {
                    self.define(it, false)
                }
                ItemKind::Import(..) | ItemKind::Other => {}
                _ if around.is_test_code => {
                    let is_exported = around.exports_macros
 || all.iter().any(|other| matches!(&other.kind, ItemKind::Import(_, name) if *name == it.name))
 || attributes.iter().any(|it| it.path().is_ident("macro_export"));
                    let role =
                        Role::Helper { is_private: it.is_private() || (is_macro && !is_exported) };
                    let name = format!("{}{}", it.name, if is_macro { "!" } else { "" });
                    self.add(role, &name, it, code_of(it, false), &around);
                    self.define(it, false);
                }
                kind => {
                    if matches!(kind, ItemKind::Macro(_)) {
                        self.tests_in_macro(it, &around);
                    }
                    let home = self.sources.modules[around.module].path[1..].last().cloned();
                    self.sources.homes.entry(it.name.clone()).or_default().extend(home);
                    self.define(it, true);
                }
            }
        }
    }

    fn module(&mut self, it: &Declaration, declared: &syn::ItemMod, mut around: Around) {
        let Module { path, package_root, is_support, .. } = &self.sources.modules[around.module];
        let path = [&path[..], std::slice::from_ref(&it.name)].concat();
        let module = Module {
            path,
            imports: Vec::new(),
            package_root: package_root.clone(),
            is_support: *is_support,
        };
        around.module = self.sources.modules.len();
        around.exports_macros |= it.attributes.iter().any(|it| it.path().is_ident("macro_use"));
        self.sources.modules.push(module);
        if !around.is_test_code {
            self.define(it, false);
        }
        let cfg =
            Cfg::new(self.features.iter().flatten().filter(|it| feature_in(it).is_some()), true);
        if declared.content.is_none() {
            return self.file(around.folders.locate(declared, &cfg), around);
        }
        around.folders = around.folders.inside(declared, &cfg);
        around.prefix += &format!("{}::", it.name);
        self.items(&it.members, &around);
    }

    fn members(&mut self, block: &Declaration, of: Option<String>, outer: &Around) {
        for it in &block.members {
            let (around, key) =
                (self.under(it.attributes, outer), format!("{}::{}", block.name, it.name));
            self.doctests(it.code.to_token_stream(), &key, &around);
            if around.is_test_code {
                let mut words =
                    vec![block.name.clone(), of.clone().unwrap_or_default(), ";".into()];
                words.extend(code_of(it, false));
                self.add(Role::Member(block.name.clone(), of.clone()), &key, it, words, &around);
            }
            if of.is_none() {
                self.define(it, false);
            }
        }
    }

    /// In test code, a call of a macro is taken to write tests.
    fn call(&mut self, it: &Declaration, call: &syn::Macro, around: &Around) {
        let (name, words) = (attribute_name(&Meta::Path(call.path.clone())), normalized(call));
        let included = call.parse_body::<syn::LitStr>().ok().filter(|_| name == "include");
        if let Some(path) = included.map(|it| self.path().with_file_name(it.value())) {
            return self.file(ModuleFile { path, folders: around.folders.clone() }, around.clone());
        }
        if !around.is_test_code {
            self.items(&declarations(&macros::items(call, &Cfg::new([""; 0], true))), around);
            if name != "cfg_if" {
                self.tests_in_macro(it, around);
            }
        } else if !["thread_local", "lazy_static"].contains(&&*name) {
            let arguments = normalized(&call.tokens);
            let first = arguments.iter().position(|it| it == "fn").map_or(0, |at| at + 1);
            let first = Some(word(&arguments, first)).filter(|it| is_name(it)).unwrap_or("…");
            // Its rows are taken apart as the statements of a block are.
            let mut words = words;
            if let (Some(at), Some(last)) = (find(&words, "!"), words.len().checked_sub(1)) {
                (words[at + 1], words[last]) = ("{".into(), "}".into());
            }
            self.add(Role::Test, &format!("{name}!({first})"), it, words, around);
        }
    }

    /// Only the `#[test]`s, since the rest of it is code under test, and the names that it defines.
    fn tests_in_macro(&mut self, it: &Declaration, around: &Around) {
        let words = normalized(it.code);
        let defined = words.windows(2).filter(|pair| {
            has(&pair[..1], &["fn", "struct", "enum", "const"]) && is_name(&pair[1])
        });
        let names = self.sources.names.entry(self.workspace.shown(self.path())).or_default();
        names.extend(defined.map(|pair| format!(".{}", pair[1])));
        for at in (0..words.len())
            .filter(|&at| words[at..].starts_with(&["#", "[", "test", "]"].map(String::from)))
        {
            let is_attribute =
                |start: &usize| words[*start] == "#" && after(&words, start + 1) == at;
            let rest = &words[(0..at).rfind(is_attribute).unwrap_or(at)..];
            let Some((name, body)) = find(rest, "fn").zip(find(rest, "{")) else { continue };
            let name = rest[name + 1..].iter().find(|it| is_name(it)).map_or("", |it| it);
            let name = format!("{name} in {}", it.name);
            self.add(Role::Test, &name, it, rest[..=inside(rest, body).end].to_vec(), around);
        }
    }

    fn doctests(&mut self, code: proc_macro2::TokenStream, owner: &str, around: &Around) {
        let Some(of_target) = self.of_doctests.as_ref().filter(|_| !around.is_test_code) else {
            return;
        };
        let file = self.workspace.shown(self.path());
        for example in examples(code, self.path()) {
            let more = of_target.iter().copied().chain((!example.is_run).then_some("`no_run`"));
            let name = format!("doctest of {}{owner}", around.prefix);
            let name = name.trim_end_matches([' ', ':']).trim_end_matches(" of").to_owned();
            self.sources.units.push(Unit {
                role: Role::Test,
                key: name.clone(),
                name,
                file: file.clone(),
                line: example.line,
                module: around.module,
                conditions: more.map(Into::into).chain(around.conditions.clone()).collect(),
                words: example.words,
            });
        }
    }

    fn add(
        &mut self,
        role: Role,
        name: &str,
        it: &Declaration,
        words: Vec<String>,
        around: &Around,
    ) {
        let mut conditions = around.conditions.clone();
        conditions
            .extend(self.of_tests.iter().filter(|_| role == Role::Test).map(|it| it.to_string()));
        let span =
            if let ItemKind::MacroCall(call) = it.kind { call.path.span() } else { it.name_span };
        self.sources.units.push(Unit {
            role,
            name: name.to_owned(),
            key: format!("{}{name}", around.prefix),
            file: self.workspace.shown(self.path()),
            line: span.start().line,
            module: around.module,
            conditions,
            words,
        });
    }

    /// Notes its name, and those of its fields, variants and methods.
    fn define(&mut self, it: &Declaration, is_free: bool) {
        let names = self.sources.names.entry(self.workspace.shown(self.path())).or_default();
        names.push(format!("{}{}", if is_free { "" } else { "." }, it.name));
        names.extend(parts(it.item).iter().map(|it| format!(".{it}")));
    }
}
