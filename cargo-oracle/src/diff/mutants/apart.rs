//! What the search needs for a mutant that has a build of its own, and no probe.

use std::collections::HashMap;
use std::path::Path;

use crate::diff::calls::Plan;
use crate::diff::calls::harness::Target;
use crate::diff::change::{Changes, NEW};
use crate::diff::search::mutant::Signs;
use crate::diff::search::runner::Side;
use crate::error::{Error, Result};
use crate::rewrite::catalog::{Catalog, Mutant};

/// The search for such a mutant starts from the programs that run a function which uses its item.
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

/// Calls `run` while the new side, which `sides` finds in `holder`, can hold the mutant. For one that needs a build,
/// that is the latest harness made again. `None` if the mutant changes a type so that this does not compile.
pub fn with_mutant<H, T>(
    mutant: &Mutant,
    ((build, crates, _), top): (&Target, &Path),
    (holder, sides): (&mut H, fn(&mut H) -> &mut [Side; 2]),
    run: impl FnOnce(&mut H) -> Result<T>,
) -> Result<Option<T>> {
    if !mutant.is_apart {
        return run(holder).map(Some);
    }
    sides(holder).iter_mut().try_for_each(Side::detach)?;
    let harness = match build.link_with(crates, Some(mutant)) {
        Err(Error::Build(_)) => return Ok(None),
        harness => harness?,
    };
    let new = &sides(holder)[NEW];
    let side = Side::new(harness, top, new.orders.clone(), new.sandbox.is_some())?;
    let original = std::mem::replace(&mut sides(holder)[NEW], side);
    let result = run(holder);
    sides(holder)[NEW] = original;
    result.map(Some)
}
