//! The ordinary tests against the lock: each locked one must still be there, wherever and by whatever name.

use std::collections::{BTreeMap, HashMap, HashSet};

use oracle_core::__cli::{Arrange, counted, quoted, shortened};

use super::growth;
use super::sources::{Role, Sources, Unit};
use super::steps::Step;
use super::survey::{SEPARATOR, all_steps};
use crate::gate::lock::{Differences, OrdinaryTests};
use crate::gate::renames::Renames;
use crate::report::Place;

const RESTORE: &str =
    "put it back, and mend the code instead; if the change is meant, have a person approve it";

/// A locked test or helper.
struct Entry<'a> {
    is_test: bool,
    file: &'a str,
    key: &'a str,
    digests: Vec<&'a str>,
    conditions: Vec<&'a str>,
}

struct Current<'a> {
    units: &'a [Unit],
    steps: Vec<Vec<Step>>,
    looped: HashSet<&'a str>,
}

/// `new` is what the lock would hold of `sources`.
pub fn compare(
    old: &OrdinaryTests,
    new: &OrdinaryTests,
    sources: &Sources,
    differences: &mut Differences,
) {
    let entries = entries(old);
    let digests = entries.iter().flat_map(|it| it.digests.iter().copied());
    let mut renames = Renames::between(&old.names, &new.names, digests);
    let mut steps = all_steps(sources, &mut renames);
    // A statement with many new names may have come before those that show what each was.
    if !renames.found.is_empty() {
        steps = all_steps(sources, &mut renames);
    }
    let looped = sources.units.iter().flat_map(|it| growth::looped(&it.words)).collect();
    let now = Current { units: &sources.units, steps, looped };
    let (kept, lost) = now.pair(&entries);

    let (mut gone, mut changed) = (BTreeMap::<_, Vec<_>>::new(), HashSet::new());
    let mut weaker = BTreeMap::<_, Vec<_>>::new();
    for entry in lost {
        let free = (0..now.units.len()).filter(|it| !kept.contains_key(it));
        let namesake =
            free.filter(|&it| entry.is_kind_of(&now.units[it]) && now.units[it].key == entry.key);
        match namesake
            .max_by_key(|&it| now.units[it].file == entry.file)
            .filter(|&it| now.units[it].file == entry.file || now.shares_a_step(entry, it))
        {
            Some(place) => {
                let how = now.holds(entry, place).err().unwrap_or_default();
                weaker
                    .entry((&now.units[place].file, how, entry.is_test))
                    .or_default()
                    .push(&now.units[place]);
                changed.extend((0..now.units.len()).filter(|&it| {
                    now.units[it].key == entry.key && now.units[it].file == now.units[place].file
                }));
            }
            None => gone.entry((entry.file, entry.is_test)).or_default().push(entry.key),
        }
    }
    for ((file, how, is_test), units) in weaker {
        let what = match &units[..] {
            [unit] => format!("{} {how}", named(is_test, &[&unit.key])),
            _ => format!(
                "each of {} {how}",
                named(is_test, &Vec::from_iter(units.iter().map(|it| &*it.key)))
            ),
        };
        differences.object(None, Place::new(file, units[0].line), what, RESTORE);
    }
    for ((file, is_test), keys) in &gone {
        // A helper goes with the last test that uses it.
        if *is_test || gone.keys().all(|it| !it.1) {
            let what = format!(
                "{} {} gone, or no longer compiled",
                named(*is_test, keys),
                if keys.len() > 1 { "are" } else { "is" }
            );
            differences.object(None, Place::new(*file, 1), what, RESTORE);
        }
    }
    for (&place, is_old) in &kept {
        let steps = now.steps[place].iter().zip(is_old).filter(|it| *it.1);
        for &helper in steps.flat_map(|it| &it.0.helpers).filter(|it| !changed.contains(*it)) {
            if !kept.contains_key(&helper)
                && !entries.iter().any(|it| now.holds(it, helper).is_ok())
            {
                let unit = &now.units[helper];
                let what = format!(
                    "the helper `{}` stands in for one that a test was approved with",
                    unit.key
                );
                differences.object(None, Place::new(&unit.file, unit.line), what, RESTORE);
            }
        }
    }
    compare_fixtures(old, new, differences);

    let known: HashSet<_> =
        kept.keys().chain(&changed).map(|&it| (&now.units[it].file, &now.units[it].key)).collect();
    for (file, tests) in &new.tests {
        let count = tests.keys().filter(|key| !known.contains(&(file, key))).count() as u64;
        differences
            .additions
            .extend((count > 0).then(|| format!("{} in {file}", counted(count, "test"))));
    }
}

fn entries(locked: &OrdinaryTests) -> Vec<Entry<'_>> {
    let mut all = Vec::new();
    for (is_test, files) in [(true, &locked.tests), (false, &locked.helpers)] {
        for (file, key, text) in
            files.iter().flat_map(|(file, it)| it.iter().map(move |it| (file, it.0, it.1)))
        {
            let mut parts = text.split(SEPARATOR);
            let digests = parts.next().unwrap_or_default().split_whitespace().collect();
            all.push(Entry { is_test, file, key, digests, conditions: parts.collect() });
        }
    }
    all
}

fn named(is_test: bool, keys: &[&str]) -> String {
    let noun = if is_test { "test" } else { "helper" };
    match keys {
        [key] if key.starts_with("doctest of ") => format!("the {} `{}`", &key[..10], &key[11..]),
        [key] if key.starts_with("doctest") => format!("the module's {key}"),
        [key] => format!("the {noun} `{key}`"),
        _ => format!("the {} {}", counted(keys.len() as u64, noun), shortened(&quoted(keys), 300)),
    }
}

fn compare_fixtures(old: &OrdinaryTests, new: &OrdinaryTests, differences: &mut Differences) {
    let is_new = |file: &&String| !old.fixtures.contains_key(*file);
    for (file, digest) in &old.fixtures {
        let what = match new.fixtures.get(file) {
            Some(now) if now == digest => continue,
            Some(_) => "has changed",
            None if new
                .fixtures
                .keys()
                .filter(is_new)
                .any(|moved| new.fixtures[moved] == *digest) =>
            {
                continue;
            }
            None => "is gone, or no test names it",
        };
        differences.object(
            None,
            Place::new(file, 1),
            format!("the fixture {file} {what}"),
            RESTORE,
        );
    }
}

impl Entry<'_> {
    fn is_kind_of(&self, unit: &Unit) -> bool {
        self.is_test == (unit.role == Role::Test)
    }
}

impl Current<'_> {
    /// By its place, which steps are locked of each unit that stands for an entry. And the entries with none.
    fn pair<'a>(&self, entries: &'a [Entry]) -> (BTreeMap<usize, Vec<bool>>, Vec<&'a Entry<'a>>) {
        let (mut by_key, mut by_digest) =
            (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (place, unit) in self.units.iter().enumerate() {
            by_key.entry((&*unit.file, &*unit.key)).or_default().push(place);
            self.steps[place]
                .iter()
                .for_each(|it| by_digest.entry(&*it.digest).or_default().push(place));
        }
        let (mut kept, mut lost) = (BTreeMap::new(), Vec::from_iter(entries));
        // One that has not changed has the first claim on its unit.
        lost.retain(|entry| {
            let places = by_key.get(&(entry.file, entry.key)).into_iter().flatten();
            let held: Vec<_> =
                places.filter_map(|&it| Some((it, self.holds(entry, it).ok()?))).collect();
            kept.extend(held.iter().cloned());
            held.is_empty()
        });
        // The longest first, since a short one may fit in a longer one.
        lost.arrange_by_key(|entry| std::cmp::Reverse(entry.digests.len()));
        lost.retain(|entry| {
            let places =
                entry.digests.last().and_then(|it| by_digest.get(it)).into_iter().flatten();
            // Copies of a helper may be merged.
            let is_merged = !entry.is_test && !by_key.contains_key(&(entry.file, entry.key));
            let mut free = places.filter(|it| is_merged || !kept.contains_key(*it));
            let held = free.find_map(|&it| Some((it, self.holds(entry, it).ok()?)));
            kept.extend(held.clone());
            held.is_none()
        });
        lost.arrange_by_key(|entry| entry.key);
        (kept, lost)
    }

    fn holds(&self, entry: &Entry, place: usize) -> Result<Vec<bool>, String> {
        let unit = &self.units[place];
        let new = unit.conditions.iter().find(|it| !entry.conditions.contains(&it.as_str()));
        match new {
            _ if !entry.is_kind_of(unit) => Err(String::new()),
            Some(condition) => Err(format!("is newly held back by {condition}")),
            None => growth::compare(&entry.digests, &self.steps[place], &self.looped, self.units),
        }
    }

    fn shares_a_step(&self, entry: &Entry, place: usize) -> bool {
        self.steps[place].iter().skip(1).any(|it| entry.digests.contains(&&*it.digest))
    }
}
