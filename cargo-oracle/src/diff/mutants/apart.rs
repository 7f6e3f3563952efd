//! What the search needs for a mutant that has a build of its own, and no probe.

use std::collections::HashMap;
use std::path::Path;

use crate::diff::calls::Plan;
use crate::diff::calls::harness::Target;
use crate::diff::change::{Changes, NEW};
use crate::diff::search::mutant::Signs;
use crate::diff::search::runner::Side;
use crate::error::Result;
use crate::rewrite::catalog::{Catalog, Mutant};

/// Such a mutant counts as exercised where a function runs that uses its item.
pub fn signs(
    mutants: &[&Mutant],
    catalog: &Catalog,
    (changes, plan): (&Changes, &Plan),
    top: &Path,
) -> HashMap<String, Signs> {
    let mut entries = HashMap::new();
    for function in catalog.functions.iter().filter(|_| mutants.iter().any(|it| it.is_apart)) {
        let definitions = changes.at(NEW, &top.join(&function.file), function.line);
        entries.extend(definitions.into_iter().map(|at| (at, function.probe)));
    }
    let of = |mutant: &Mutant| {
        if !mutant.is_apart {
            return Signs { probes: vec![mutant.probe], calls: Vec::new() };
        }
        let own = changes.at(NEW, &mutant.path, mutant.line);
        let users = changes.nearest_users(own, |at| entries.contains_key(&at));
        let is_call = |&call: &usize| {
            let is_untraced = |at| users.contains(at) && !entries.contains_key(at);
            plan.calls[call].is_target && plan.calls[call].definitions[NEW].iter().any(is_untraced)
        };
        let probes = users.iter().filter_map(|at| entries.get(at).copied()).collect();
        Signs { probes, calls: (0..plan.calls.len()).filter(is_call).collect() }
    };
    mutants.iter().map(|it| (it.id.clone(), of(it))).collect()
}

/// Makes the latest harness again with the mutant in it, and puts it in the place of the new side.
/// Gives the side that was there. `None` if the mutant needs no build.
pub fn replace_side(
    sides: &mut [Side; 2],
    mutant: &Mutant,
    (build, crates, _): &Target,
    top: &Path,
) -> Result<Option<Side>> {
    if !mutant.is_apart {
        return Ok(None);
    }
    sides.iter_mut().try_for_each(Side::detach)?;
    let side =
        Side::new(build.link_with(crates, Some(mutant))?, top, sides[NEW].orders.clone(), true)?;
    Ok(Some(std::mem::replace(&mut sides[NEW], side)))
}
