//! The tests that are no suites: holding them to the lock, and running them.
//!
//! `read` finds them in the source, and `steps` takes each apart. `survey` makes the lock's entries of that,
//! and `compare` finds each locked test again, whose `growth` must be harmless.

mod compare;
mod conditions;
mod doctests;
mod fixtures;
mod growth;
mod item;
mod read;
mod run;
mod scope;
mod sources;
mod steps;
mod survey;
#[cfg(test)]
mod tests;
mod words;

use super::baseline::Baseline;
use super::lock::{Differences, Lock, OrdinaryTests};
use crate::cargo::package_root;
use crate::error::Result;
use crate::project::tree::Tree;
use crate::report::Report;
use crate::rewrite::catalog::Compiled;
use sources::{Role, Sources};

pub use run::{build, command_line, run, run_in_other_build};

/// Puts them in `lock`, and says whether there is one that can run.
pub fn hold(
    baseline: &Baseline,
    tree: &Tree,
    compiled: &[Compiled],
    (lock, differences): (&mut Lock, &mut Differences),
    report: &mut Report,
) -> Result<bool> {
    let (workspace, none) = (&baseline.workspace, OrdinaryTests::default());
    let sources = Sources::read(workspace, compiled)?;
    let old = baseline.lock.as_ref().and_then(|old| old.ordinary.as_ref());
    let is_left_out = |file: &String| {
        let holders = workspace
            .packages
            .iter()
            .filter(|it| workspace.root.join(file).starts_with(package_root(it)));
        holders
            .max_by_key(|it| package_root(it))
            .is_some_and(|it| baseline.leaves_out_tests_of(&it.name))
    };
    if let Some(file) = old.and_then(|old| old.tests.keys().find(|file| is_left_out(file))) {
        let what = format!("the command line may leave out locked tests, such as those of {file}");
        report.unknown(what, "for a verdict, run it with no `-p` or target");
        lock.ordinary = old.cloned();
    } else {
        let new = survey::record(workspace, tree, &sources)?;
        compare::compare(old.unwrap_or(&none), &new, &sources, differences);
        lock.ordinary = Some(new);
    }
    Ok(sources.units.iter().any(|it| it.role == Role::Test && conditions::can_run(&it.conditions)))
}
