//! What the lock knows of a mutant, also when its function has been renamed or moved.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Lock;
use crate::report::{Change, Standing};
use crate::rewrite::catalog::{Catalog, Operator};

pub struct History<'a> {
    lock: &'a Lock,
    known: HashSet<&'a str>,
    /// The id that each mutant of such a function had.
    earlier: HashMap<&'a str, &'a str>,
    /// The ids of those whose code is as it was approved.
    unchanged: HashSet<&'a str>,
}

/// The ids of each function's mutants, as the lock holds them.
pub fn ids_by_function(catalog: &Catalog) -> BTreeMap<String, Vec<&str>> {
    let mut functions = BTreeMap::<_, Vec<_>>::new();
    for mutant in &catalog.mutants {
        functions
            .entry(format!("{} {}", mutant.file, mutant.function))
            .or_default()
            .push(&*mutant.id);
    }
    functions
}

/// As the lock's `holes` have it.
pub fn describe(change: &Change) -> String {
    format!("{} {}: {}", change.file, change.function, change.edit())
}

impl<'a> History<'a> {
    /// A new function is taken for one that is gone if it has as many mutants, and its name or its file.
    pub fn new(lock: &'a Lock, catalog: &'a Catalog, unchanged: HashSet<&'a str>) -> Self {
        let now = ids_by_function(catalog);
        let gone = lock.mutants.iter().filter(|(key, _)| !now.contains_key(*key));
        let mut gone: Vec<_> =
            gone.map(|(key, ids)| (key, ids.split_whitespace().collect::<Vec<_>>())).collect();
        let mut earlier = HashMap::new();
        for (key, ids) in now.iter().filter(|(key, _)| !lock.mutants.contains_key(*key)) {
            let (file, name) = key.split_once(' ').unwrap_or_default();
            let likeness =
                |old: &str| old.split_once(' ').map(|old| (old.1 == name, old.0 == file));
            let alike = gone.iter().enumerate().filter(|(_, old)| old.1.len() == ids.len());
            let best = alike.map(|(at, old)| (likeness(old.0), at)).max();
            if let Some((_, at)) = best.filter(|it| it.0 > Some((false, false))) {
                earlier.extend(ids.iter().copied().zip(gone.swap_remove(at).1));
            }
        }
        let mut known: HashSet<_> =
            lock.mutants.values().flat_map(|ids| ids.split_whitespace()).collect();
        // It stands for the whole function, and keeps its id however that is rewritten. Suites are often meant
        // for only part of the code, so with those alone that is no new hole.
        let has_tests = lock.ordinary.as_ref().is_some_and(|it| !it.tests.is_empty());
        for mutant in catalog.mutants.iter().filter(|it| it.operator == Operator::DefaultReturn) {
            if has_tests && !unchanged.contains(&*mutant.id) {
                known.remove(&*mutant.id);
            }
        }
        Self { lock, known, earlier, unchanged }
    }

    pub fn has(&self, id: &str) -> bool {
        self.known.contains(id)
    }

    /// Whether it was tried for the lock, in the code that it is in now.
    pub fn is_as_approved(&self, id: &str) -> bool {
        // While a suite failed, no mutant was tried.
        let had_passed =
            || self.lock.suites.values().all(|it| it.profiles.generated.outputs.is_some());
        self.has(id) && self.unchanged.contains(id) && had_passed()
    }

    pub fn was_a_hole(&self, id: &str) -> bool {
        self.lock.holes.contains_key(id)
    }

    pub fn is_new(&self, id: &str) -> bool {
        // A lock with names tells a rename for sure, and needs no guess.
        let is_renamed = self.lock.ordinary.is_none() && self.earlier.contains_key(id);
        !(self.has(id) || self.unchanged.contains(id) || is_renamed)
    }

    pub fn standing(&self, change: &Change) -> Standing {
        let earlier = self.earlier.get(&*change.id);
        let hole = earlier.and_then(|id| self.lock.holes.get(*id));
        // A later release makes mutants that nobody could have approved.
        let is_untried = !self.has(&change.id) && self.unchanged.contains(&*change.id);
        if is_untried
            || self.lock.holes.contains_key(&change.id)
            || hole.is_some_and(|it| it.ends_with(&change.edit()))
        {
            Standing::KnownHole
        } else if self.is_new(&change.id) {
            Standing::New
        } else {
            Standing::Known
        }
    }
}
