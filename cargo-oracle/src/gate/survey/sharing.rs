//! The code that a suite's implementations run: what each has of its own, what several share, and who
//! may call that.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use proc_macro2::TokenStream;

use super::untraced::{Definition, DefinitionKind, Definitions};
use super::{read_source, short};
use crate::cargo::{Workspace, is_part_of_oracle, package_root};
use crate::gate::baseline::Baseline;
use crate::gate::lock::{Kind, Shared, SharedUse, Surveyed};
use crate::mutation::Traced;
use crate::report::Place;
use crate::rewrite::catalog::{Catalog, TracedFunction};
use crate::source::tokens::{mentions, normalized};
use crate::system::walk::walk;

struct Reached<'a> {
    function: &'a TracedFunction,
    key: String,
    implementations: Vec<String>,
    /// Those in its strings too. The lock has digests of them.
    words: Vec<String>,
    tokens: Vec<String>,
    /// The whole of it.
    file: &'a str,
}

/// The code under test.
pub struct TestedCode<'a> {
    workspace: &'a Workspace,
    catalog: &'a Catalog,
    definitions: Definitions,
    /// A digest of the path dependencies outside the workspace, which no trace sees into.
    outside: String,
}

impl<'a> TestedCode<'a> {
    pub fn read(baseline: &'a Baseline, catalog: &'a Catalog) -> Self {
        let workspace = &baseline.workspace;
        let is_outside = |root: &&PathBuf| {
            let is_member = workspace.packages.iter().any(|it| package_root(it) == **root);
            !is_member
                && !root.file_name().is_some_and(|name| is_part_of_oracle(&name.to_string_lossy()))
        };
        let roots = baseline.local_packages.iter().filter(is_outside);
        let files = roots.flat_map(|root| walk(&root.join("src"), &|_| true));
        let outside: BTreeSet<_> = files.flat_map(|path| super::digest_of_file(&path)).collect();
        Self {
            workspace,
            catalog,
            definitions: Definitions::of(&catalog.files),
            outside: short(outside),
        }
    }
}

/// The shared code, and a digest of each implementation's own.
pub fn find(
    traced: &Traced,
    code: &TestedCode,
    suite: &Surveyed,
    follows_names: bool,
) -> (BTreeMap<String, (Shared, SharedUse)>, BTreeMap<String, String>) {
    let (catalog, root, direct) = (code.catalog, &code.workspace.root, &suite.direct);
    let functions = catalog.functions.iter().filter(|it| !traced.reaching(it.probe).is_empty());
    let paths: BTreeMap<_, _> = catalog.mutants.iter().map(|it| (&it.file, &it.path)).collect();
    let mut files = BTreeMap::new();
    for function in functions.clone() {
        let path = paths.get(&function.file).map_or(root.join(&function.file), |&it| it.clone());
        files.entry(&function.file).or_insert_with(|| read_source(&path).unwrap_or_default());
    }
    let lines: BTreeMap<_, Vec<_>> =
        files.iter().map(|it| (*it.0, it.1.lines().collect())).collect();
    let reach =
        |function| reached(function, traced, &files[&function.file], &lines[&function.file]);
    let reached: Vec<_> = functions.map(reach).collect();
    let mut users = BTreeMap::<&str, BTreeSet<String>>::new();
    for (word, user) in reached.iter().flat_map(|it| it.words.iter().map(move |word| (word, it))) {
        users.entry(word).or_default().insert(user.key.clone());
    }

    let mut shared = BTreeMap::new();
    for it in reached.iter().filter(|it| it.implementations.len() > 1) {
        let name = last_segment(&it.function.name);
        let mut callers = users.get(name).cloned().unwrap_or_default();
        callers.remove(&it.key);
        if direct.contains(name) || direct.contains(&format!(".{name}")) {
            callers.insert(String::new());
        }
        let body = short(it.words.iter().filter(|word| *word != name));
        let entry = Shared { by: it.implementations.clone(), body };
        shared.insert(it.key.clone(), (entry, SharedUse { place: it.place(), callers }));
    }
    // A dependency reports nothing when it runs, so here a mention has to do.
    let is_traced = |name: &&String| reached.iter().any(|it| it.implementations.contains(name));
    for outside in traced.implementations.iter().filter(|name| !is_traced(name)) {
        let Some((first, _)) = outside.split_once("::") else { continue };
        let calls = |it: &&Reached| {
            let name = last_segment(outside);
            let own = usize::from(last_segment(&it.function.name) == name);
            it.file.contains(first) && it.words.iter().filter(|word| *word == name).count() > own
        };
        if let Some(caller) = reached.iter().find(calls) {
            let by = [std::slice::from_ref(outside), &caller.implementations].concat();
            let context = SharedUse { place: caller.place(), callers: BTreeSet::new() };
            shared.insert(outside.clone(), (Shared { by, body: String::new() }, context));
        }
    }
    if traced.implementations.len() < 2 {
        return (shared, BTreeMap::new());
    }
    let named = named(traced, code, suite, &reached);
    for (key, it) in named.iter().filter(|(_, it)| {
        follows_names && it.definition.role == DefinitionKind::Code && it.by.len() > 1
    }) {
        let by =
            traced.implementations.iter().filter(|side| it.by.contains(side)).cloned().collect();
        let place =
            Place { file: code.workspace.shown(&it.definition.path), line: it.definition.line };
        let context = SharedUse { place, callers: it.callers.clone() };
        shared.insert(key.clone(), (Shared { by, body: it.definition.digest.clone() }, context));
    }
    let own = |side: &String| {
        let all = traced.implementations.len();
        let functions = reached
            .iter()
            .filter(|it| it.implementations.contains(side) && it.implementations.len() < all);
        let mut parts: BTreeSet<_> = functions.map(|it| short(&it.tokens)).collect();
        parts.extend(parts.is_empty().then(|| code.outside.clone()));
        let others = named.values().filter(|it| it.by.contains(side) && it.by.len() < all);
        parts.extend(others.map(|it| it.definition.digest.clone()));
        (side.clone(), short(parts))
    };
    (shared, traced.implementations.iter().map(own).collect())
}

/// A definition that no trace shows, and what mentions it.
struct Untraced<'a> {
    definition: &'a Definition,
    by: BTreeSet<&'a String>,
    callers: BTreeSet<String>,
}

fn named<'a>(
    traced: &'a Traced,
    code: &'a TestedCode,
    suite: &Surveyed,
    reached: &'a [Reached],
) -> BTreeMap<String, Untraced<'a>> {
    let (mut named, root) = (BTreeMap::new(), &code.workspace.root);
    let mut follow = |names: &BTreeSet<String>, file: &str, caller: &str, by: &'a [String]| {
        for definition in code.definitions.behind(names, &root.join(file)) {
            let key = format!("{} {}", code.workspace.shown(&definition.path), definition.name());
            let it = named.entry(key).or_insert(Untraced {
                definition,
                by: BTreeSet::new(),
                callers: BTreeSet::new(),
            });
            it.by.extend(by);
            it.callers.insert(caller.to_owned());
        }
    };
    for it in reached {
        let names = &mentions(&it.words) | &mentions(&it.tokens);
        follow(&names, &it.function.file, &it.key, &it.implementations);
    }
    for side in &traced.implementations {
        if let Some(names) = suite.by_side.get(&Kind::Implementation.key(side)) {
            follow(names, &suite.place.file, "", std::slice::from_ref(side));
        }
    }
    named
}

fn reached<'a>(
    function: &'a TracedFunction,
    traced: &Traced,
    file: &'a str,
    lines: &[&str],
) -> Reached<'a> {
    let lines = lines.get(function.line.saturating_sub(1)..function.end_line).unwrap_or_default();
    let code = lines.iter().map(|line| line.split("//").next().unwrap_or_default());
    let mut words = Vec::new();
    for piece in
        code.flat_map(|line| line.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_'))
    {
        let name = piece.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_');
        let mark = piece[name.len()..].trim().trim_matches([',', ';', '{', '}']);
        words.extend([name, mark].into_iter().filter(|it| !it.is_empty()).map(str::to_owned));
    }
    // They do not parse if something else begins or ends on one of these lines.
    let text = lines.join("\n");
    let tokens = text.parse::<TokenStream>().map_or_else(|_| vec![text], normalized);
    let key = format!("{} {}", function.file, function.name);
    Reached { function, key, implementations: traced.reaching(function.probe), words, tokens, file }
}

fn last_segment(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

impl Reached<'_> {
    fn place(&self) -> Place {
        Place { file: self.function.file.clone(), line: self.function.line }
    }
}
