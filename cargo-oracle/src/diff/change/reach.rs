//! Which definitions may run which, by the names in them. It errs towards saying that they may.

use std::collections::{HashMap, HashSet};

use super::source::{Definition, Kind};
use crate::source::tokens::words;

/// The names by which a `Display` is run, beside its own.
const FORMATTING: [&str; 12] = [
    "to_string",
    "format",
    "format_args",
    "write",
    "writeln",
    "print",
    "println",
    "eprint",
    "eprintln",
    "panic",
    "collect_str",
    "error",
];

#[derive(Default)]
struct Links {
    /// For each definition, its names.
    names: Vec<HashSet<String>>,
    definitions: HashMap<String, Vec<usize>>,
}

impl Links {
    fn new(names: Vec<HashSet<String>>) -> Self {
        let mut definitions: HashMap<_, Vec<_>> = HashMap::new();
        for (at, names) in names.iter().enumerate() {
            names.iter().for_each(|name| definitions.entry(name.clone()).or_default().push(at));
        }
        Self { names, definitions }
    }
}

pub struct Reach {
    /// The names by which a definition is run.
    defined: Links,
    mentioned: Links,
}

/// The names in the type that it belongs to, and in the arguments of its trait.
fn owners(definition: &Definition) -> impl Iterator<Item = &str> {
    words(&definition.owner).chain(words(&definition.of_trait).skip(1))
}

pub fn defined_names(it: &Definition) -> HashSet<String> {
    let mut names = HashSet::from([it.name.trim_end_matches('!')]);
    match it.kind {
        Kind::Expansion => {
            names.extend(it.tokens.iter().filter(|it| it.is_name()).map(|it| &*it.text))
        }
        Kind::Macro => {
            let declares =
                |word: &str| matches!(word, "fn" | "struct" | "enum" | "const" | "static" | "for");
            names.extend(
                it.tokens.windows(2).filter(|it| declares(&it[0].text)).map(|it| &*it[1].text),
            );
        }
        _ if it.of_trait == "FromStr" => names.extend(["parse"]),
        _ if it.of_trait == "Display" => names.extend(FORMATTING),
        // Operators, `?`, formatting and drops run it without its name.
        _ if !it.of_trait.is_empty() => names.extend(owners(it)),
        _ => {}
    }
    let is_keyword = |name: &&str| syn::parse_str::<syn::Ident>(name).is_err();
    names
        .into_iter()
        .filter(|name| it.kind == Kind::Function || !is_keyword(name))
        .map(str::to_owned)
        .collect()
}

impl Reach {
    pub fn new(definitions: &[Definition]) -> Self {
        let mentioned = |it: &Definition| {
            let names = it.tokens.iter().flat_map(|token| token.names()).chain(words(&it.owner));
            // A macro makes items wherever it is called.
            names.chain((it.kind == Kind::Macro).then_some(&*it.name)).map(str::to_owned).collect()
        };
        Self {
            defined: Links::new(definitions.iter().map(defined_names).collect()),
            mentioned: Links::new(definitions.iter().map(mentioned).collect()),
        }
    }

    /// These, and all that may run one of them or anything of these `names`.
    pub fn users(
        &self,
        start: impl IntoIterator<Item = usize>,
        names: &HashSet<String>,
    ) -> HashSet<usize> {
        let naming = names.iter().filter_map(|name| self.mentioned.definitions.get(name)).flatten();
        closure(start.into_iter().chain(naming.copied()).collect(), &self.defined, &self.mentioned)
    }

    /// These, and all that they may run.
    pub fn used(&self, start: impl IntoIterator<Item = usize>) -> HashSet<usize> {
        closure(start.into_iter().collect(), &self.mentioned, &self.defined)
    }
}

fn closure(mut pending: Vec<usize>, from: &Links, to: &Links) -> HashSet<usize> {
    let (mut found, mut followed) = (HashSet::new(), HashSet::new());
    while let Some(at) = pending.pop() {
        if found.insert(at) {
            let names = from.names[at].iter().filter(|name| followed.insert(*name));
            pending.extend(names.filter_map(|name| to.definitions.get(name)).flatten());
        }
    }
    found
}
