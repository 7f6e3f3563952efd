//! The ordinary tests as the lock would hold them.

use std::collections::{BTreeMap, HashSet};

use super::fixtures;
use super::scope::Helpers;
use super::sources::{Role, Sources};
use super::steps::{Step, steps};
use crate::cargo::Workspace;
use crate::error::Result;
use crate::gate::lock::OrdinaryTests;
use crate::gate::renames::Renames;
use crate::project::tree::Tree;

/// Between the digests and each condition.
pub const SEPARATOR: &str = " | ";

/// Those of each unit.
pub fn all_steps(sources: &Sources, renames: &mut Renames) -> Vec<Vec<Step>> {
    let helpers = Helpers::of(sources);
    sources.units.iter().map(|it| steps(&it.words, &helpers.seen_from(it), renames)).collect()
}

pub fn record(workspace: &Workspace, tree: &Tree, sources: &Sources) -> Result<OrdinaryTests> {
    let names: BTreeMap<_, _> =
        sources.names.iter().map(|(file, it)| (file.clone(), it.join(" "))).collect();
    let steps = all_steps(sources, &mut Renames::none(&names));
    let (mut locked, mut units) = (OrdinaryTests { names, ..OrdinaryTests::default() }, Vec::new());
    for place in in_use(sources, &steps) {
        let unit = &sources.units[place];
        let digests = Vec::from_iter(steps[place].iter().map(|it| &*it.digest)).join(" ");
        let entry =
            Vec::from_iter([digests].into_iter().chain(unit.conditions.clone())).join(SEPARATOR);
        let table = if unit.role == Role::Test { &mut locked.tests } else { &mut locked.helpers };
        table.entry(unit.file.clone()).or_default().entry(unit.key.clone()).or_insert(entry);
        units.push(unit);
    }
    locked.fixtures = fixtures::read(workspace, tree, sources, &units)?;
    Ok(locked)
}

/// The places of the tests, and of all the test code that they lead to.
fn in_use(sources: &Sources, steps: &[Vec<Step>]) -> Vec<usize> {
    let units = || sources.units.iter().enumerate();
    let mut pending: Vec<_> = units()
        .filter(|it| it.1.role == Role::Test && !steps[it.0].is_empty())
        .map(|it| it.0)
        .collect();
    let (mut used, mut seen, mut words) = (Vec::new(), HashSet::new(), HashSet::new());
    while !pending.is_empty() {
        while let Some(place) = pending.pop() {
            if seen.insert(place) {
                used.push(place);
                words.extend(sources.units[place].words.iter().map(String::as_str));
                pending.extend(steps[place].iter().flat_map(|it| &it.helpers));
            }
        }
        for (place, unit) in units().filter(|it| !seen.contains(&it.0)) {
            let Role::Member(owner, of) = &unit.role else { continue };
            let is_named = words.contains(unit.name.rsplit("::").next().unwrap_or_default());
            let is_used = if words.contains(&**owner) {
                is_named || of.is_some()
            } else {
                is_named && of.is_none()
            };
            pending.extend(is_used.then_some(place));
        }
    }
    used.sort_unstable();
    used
}
