//! Builds both versions of a library into one harness, and gives each function its outcome.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use oracle_core::__cli::counted;

use super::api::{Api, Function, Ty};
use super::changed::Changed;
use super::compare::{Compared, FunctionRun};
use super::harness::{self, Harness};
use super::library::Library;
use crate::cargo::suites::Suite;
use crate::cargo::{Scope, Workspace};
use crate::error::{Error, Result};
use crate::report::{Comparison, Report};
use crate::rewrite::catalog::Catalog;
use crate::runner::discovery;
use crate::source::tokens::words;
use crate::system::process::{children, parallel};
use crate::system::progress::Progress;

/// The first of the `versions` is the library that is called, and the others are its dependencies.
pub fn build(
    harness: &mut Harness,
    folder: &Path,
    versions: &[[Library; 2]],
    changes: &[Changed],
    workspace: &Workspace,
) -> Result<(Vec<Suite>, Catalog)> {
    // Only a changed file needs more than its functions' entries traced. No pattern would mean all.
    let files: BTreeSet<_> =
        changes.iter().flat_map(Changed::files).chain([Path::new("/nothing/else")]).collect();
    let scope = Scope {
        files: files.iter().map(|file| file.to_string_lossy().into_owned()).collect(),
        if_linked: versions.iter().flatten().map(|library| library.package.clone()).collect(),
        traces_steps: true,
        ..Scope::default()
    };
    let selection = harness::write_manifest(folder, versions[0].each_ref(), workspace)?;
    let (binaries, catalog) = harness.build(folder, &selection, &scope)?;
    Ok((discovery::find(&binaries, None, &mut Report::default())?, catalog))
}

/// Adds what is known by the end to `outcomes`, whatever that end is.
pub fn compare(
    harness: &Harness,
    suites: &[Suite],
    api: &Api,
    jobs: usize,
    is_sandboxed: bool,
    outcomes: &mut BTreeMap<String, Compared>,
) -> Result<()> {
    let calls =
        harness.suites.iter().filter_map(|(name, suite)| Some((name, suite.as_ref().ok()?)));
    let calls: Vec<_> = calls.collect();
    let progress = Progress::new(calls.len());
    progress.begin(&format!("comparing {}", counted(calls.len() as u64, "function")));
    let (results, result) = parallel::each(calls.len(), jobs, |(), place| {
        let (name, module) = calls[place];
        let suite = suites.iter().find(|suite| suite.test == format!("{module}::oracle"));
        let suite = suite
            .ok_or_else(|| Error::Build(format!("the comparison of `{name}` was not built")))?;
        let function = &api.functions[name];
        let compared =
            FunctionRun { suite, function, has_f32: has_f32(function, api), is_sandboxed }.run();
        progress.step();
        Ok((name.clone(), compared?))
    });
    outcomes.extend(results.into_iter().flatten());
    // A function may have its difference, and yet not have run all that it would.
    if children::interrupted() { Err(Error::Interrupted) } else { result }
}

/// The outcome of a function that was not called. `api` is the new one.
pub fn uncalled(name: &str, harness: &Harness, api: &Api) -> Compared {
    let (outcome, reason) = match harness.suites.get(name) {
        Some(Ok(_)) => (Comparison::Callable, None),
        Some(Err(why)) => (Comparison::NotCompared, Some(why.clone())),
        None if api.functions.contains_key(name) => (Comparison::Added, None),
        None => (Comparison::Removed, None),
    };
    Compared { outcome, reason, ..Compared::default() }
}

/// Whether its results hold single-precision floats, whose last digits are larger.
fn has_f32(function: &Function, api: &Api) -> bool {
    let parameters = function.parameters.iter().map(|(_, ty)| ty);
    let left = parameters.filter(|ty| matches!(ty, Ty::Reference { is_mutable: true, .. }));
    let (mut pending, mut text) =
        (left.chain([&function.output]).collect::<Vec<_>>(), String::new());
    while let Some(ty) = pending.pop() {
        match ty {
            Ty::Plain(name) => text += &format!("{name} "),
            Ty::Own(key) => text += api.types.get(key).map_or("", |own| &own.definition),
            _ => pending.extend(ty.parts()),
        }
    }
    let has = |float| words(&text).any(|word| word == float);
    has("f32") && !has("f64")
}
