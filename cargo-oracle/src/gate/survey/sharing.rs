//! The functions that several of a suite's implementations run, and who may call each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::read_source;
use crate::catalog::{Catalog, Function};
use crate::digest::seal;
use crate::gate::lock::Shared;
use crate::mutants::Traced;
use crate::report::Place;

/// What the lock does not hold of a shared function.
pub struct Context {
    pub place: Place,
    /// The keys of the functions that mention it. An implementation's own mention is an empty one.
    pub callers: BTreeSet<String>,
}

struct Reached<'a> {
    function: &'a Function,
    key: String,
    implementations: Vec<String>,
    words: Vec<String>,
    /// The whole of it.
    file: &'a str,
}

/// `direct` has the names that the suite's own implementations mention.
pub fn find(
    traced: &Traced,
    catalog: &Catalog,
    root: &Path,
    direct: &BTreeSet<String>,
) -> BTreeMap<String, (Shared, Context)> {
    let functions = catalog.functions.iter().filter(|it| traced.row(it.probe).is_some());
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
        let body = seal(it.words.iter().filter(|word| *word != name));
        let entry = Shared { by: it.implementations.clone(), body: body[..16].to_owned() };
        shared.insert(it.key.clone(), (entry, Context { place: it.place(), callers }));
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
            let context = Context { place: caller.place(), callers: BTreeSet::new() };
            shared.insert(outside.clone(), (Shared { by, body: String::new() }, context));
        }
    }
    shared
}

fn reached<'a>(
    function: &'a Function,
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
    let key = format!("{} {}", function.file, function.name);
    Reached { function, key, implementations: traced.reaching(function.probe), words, file }
}

fn last_segment(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

impl Reached<'_> {
    fn place(&self) -> Place {
        Place { file: self.function.file.clone(), line: self.function.line }
    }
}
