//! Which definitions may run which, by the names in them. It errs towards saying that they may.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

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

/// How far a definition is from one that it names, if that one is public, so that a difference shows
/// there first, and if the name may well be another's.
const FOR_A_PUBLIC_ONE: usize = 1;
const FOR_A_NAMESAKE: usize = 2;
/// More definitions than a harness can hold.
const MOST_MEASURED: usize = 20_000;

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
        let start = start.into_iter().chain(self.naming(names));
        closure(start.collect(), &self.defined, &self.mentioned)
    }

    /// The definitions that have one of these names in them.
    pub fn naming<'a>(
        &self,
        names: impl IntoIterator<Item = &'a String>,
    ) -> impl Iterator<Item = usize> {
        names.into_iter().filter_map(|name| self.mentioned.definitions.get(name)).flatten().copied()
    }

    /// How far each user of the `starts` is from them. All that names one of them is at no distance.
    pub fn distances(
        &self,
        all: &[Definition],
        starts: &[usize],
        public: &HashSet<usize>,
    ) -> HashMap<usize, usize> {
        let direct = starts.iter().flat_map(|&at| self.naming(&self.defined.names[at]));
        let first = starts.iter().copied().chain(direct).map(|at| Reverse((0, at)));
        let (mut pending, mut found) = (BinaryHeap::from_iter(first), HashMap::new());
        while let Some(Reverse((distance, at))) = pending.pop() {
            if found.contains_key(&at) || (distance > 0 && found.len() >= MOST_MEASURED) {
                continue;
            }
            found.insert(at, distance);
            let next = distance + FOR_A_PUBLIC_ONE * usize::from(public.contains(&at));
            let home = owners(&all[at]).next().or(all[at].module.rsplit("::").next());
            for name in &self.defined.names[at] {
                let is_unique = self.defined.definitions[name].len() == 1;
                for user in self.naming([name]).filter(|it| !found.contains_key(it)) {
                    let is_sure = is_unique
                        || home.is_some_and(|it| self.mentioned.names[user].contains(it))
                        || (all[at].owner.is_empty() && all[user].file == all[at].file);
                    pending.push(Reverse((next + FOR_A_NAMESAKE * usize::from(!is_sure), user)));
                }
            }
        }
        found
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
