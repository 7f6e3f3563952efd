//! What a name in a test means. Stable Rust resolves no names for a tool, so this goes by modules and imports.

use std::collections::{BTreeSet, HashMap};

use super::sources::{Import, Module, Role, Sources, Unit, imports};
use super::words::find;
use crate::source::declarations;
use crate::source::declarations::GLOB;
use crate::source::tokens::mentions;

pub struct Helpers<'a> {
    sources: &'a Sources,
    by_name: HashMap<&'a str, Vec<usize>>,
}

/// That of one test or helper.
pub struct Scope<'a> {
    helpers: &'a Helpers<'a>,
    module: &'a Module,
    local: Vec<Import>,
    /// Its names, but for those of its variables.
    mentions: BTreeSet<String>,
    /// Those of its module and of the ones around that, the nearest first.
    outer: Vec<&'a Import>,
}

pub struct Meaning {
    /// Before any `as`.
    pub name: String,
    /// The places of the helpers that it may be. There are several under different `cfg`s.
    pub helpers: Vec<usize>,
    /// The module of the code under test that it comes from, if that can be told.
    pub home: String,
}

impl<'a> Helpers<'a> {
    pub fn of(sources: &'a Sources) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (place, unit) in sources.units.iter().enumerate() {
            if matches!(unit.role, Role::Helper { .. }) {
                by_name.entry(&*unit.name).or_default().push(place);
            }
        }
        Self { sources, by_name }
    }

    pub fn seen_from(&'a self, unit: &Unit) -> Scope<'a> {
        let starts = (0..unit.words.len()).filter(|&at| unit.words[at] == "use");
        let uses = starts.map(|at| &unit.words[at..]).filter_map(|rest| {
            syn::parse_str(&rest[..=find(rest, ";")?].join(" ").replace(": :", "::")).ok()
        });
        let local = imports(&declarations(&uses.collect::<Vec<_>>()));
        let module = &self.sources.modules[unit.module];
        let around =
            self.sources.modules.iter().rev().filter(|it| module.path.starts_with(&it.path));
        Scope {
            helpers: self,
            module,
            local,
            mentions: mentions(&unit.words),
            outer: around.flat_map(|it| &it.imports).collect(),
        }
    }
}

impl Scope<'_> {
    /// `module` is the one that is written before it.
    pub fn meaning(&self, module: Option<&str>, name: &str, is_macro: bool) -> Meaning {
        let (sources, here) = (self.helpers.sources, &self.module.path);
        let imports = || self.local.iter().chain(self.outer.iter().copied());
        let is_variable = module.is_none() && !self.mentions.contains(name);
        let import =
            imports().find(|it| module.is_none() && it.name == name && it.original != "self");
        let (module, name) = import.map_or((module, name), |it| (Some(&it.module), &it.original));
        let is_globbed = |module: &str| imports().any(|it| it.name == GLOB && it.module == module);
        let homes = sources.homes.get(name);

        let nearness = |place: usize| {
            let unit = &sources.units[place];
            let Module { path, is_support, .. } = &sources.modules[unit.module];
            let last = path.last().expect("it starts with the target");
            // Another module may export it again.
            let is_open = unit.role == Role::Helper { is_private: false } && homes.is_none();
            let is_far =
                is_open && (module.is_some() || is_macro || imports().any(|it| it.name == GLOB));
            match module {
                _ if path[0] != here[0] && !is_support => None,
                None if here.starts_with(path) => Some(path.len() + 1),
                Some("self" | "super" | "crate")
                    if here.starts_with(path) && (path != here || module == Some("self")) =>
                {
                    Some(path.len() + 1)
                }
                Some(module) if module == last => Some(1),
                None if is_globbed(last)
                    && !matches!(unit.role, Role::Helper { is_private: true }) =>
                {
                    Some(1)
                }
                _ => is_far.then_some(0),
            }
        };
        let key = format!("{name}{}", if is_macro { "!" } else { "" });
        let mut helpers = self.helpers.by_name.get(&*key).cloned().unwrap_or_default();
        let nearest = helpers.iter().map(|&it| nearness(it)).max().flatten();
        helpers.retain(|&it| !is_variable && nearest.is_some() && nearness(it) == nearest);

        let is_home =
            |module: &&str| homes.is_some_and(|homes| homes.iter().any(|it| it == module));
        let near = here
            .iter()
            .rev()
            .map(String::as_str)
            .filter(|_| matches!(module, None | Some("super")));
        let globbed =
            imports().filter(|it| module.is_none() && it.name == GLOB).map(|it| &*it.module);
        let home = homes.and_then(|_| module.into_iter().chain(near).chain(globbed).find(is_home));
        Meaning { name: name.to_owned(), helpers, home: home.unwrap_or_default().to_owned() }
    }
}
