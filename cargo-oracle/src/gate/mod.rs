//! The gate: one verdict on the code, and on whether the verifier is still the one that
//! was approved.

mod approve;
mod baseline;
mod cargo_settings;
mod commands;
mod conditional;
mod declared;
pub mod directive;
mod evidence;
pub mod hooks;
mod inspect;
mod lock;
mod omissions;
mod ordinary;
mod recall;
mod renames;
mod runs;
mod selection;
mod survey;
mod systems;
pub mod variables;
mod witnesses;

use crate::error::Result;
use crate::mutation::lasting;
use crate::project::config::Level;
use crate::project::tree::{Tree, is_saved_case};
use crate::report::Report;
use crate::report::gate::Gate;
use crate::runner::places;
use evidence::Evidence;
use inspect::{Draft, Purpose, inspect};
use oracle_core::__cli::Shard;
use runs::Runs;
use variables::Extra;

pub use approve::Proposal;
pub use baseline::Baseline;
pub use lock::Lock;

/// `may_reuse` lets the evidence of an earlier run on the same tree stand for this one.
pub fn check(
    baseline: &Baseline,
    level: Level,
    shard: Option<Shard>,
    may_reuse: bool,
    report: &mut Report,
) -> Result<()> {
    let tree = Tree::read(&baseline.workspace)?;
    let gate = report.gate.insert(Gate {
        level,
        tree: tree.hash(),
        base: baseline.base.clone(),
        lock: baseline.own_lock.clone(),
        environment: variables::environment()?,
        ..Gate::default()
    });
    let evidence = Evidence::new(baseline, &tree, gate, shard)?;
    if let Some(stored) = may_reuse.then(|| evidence.stored()).flatten() {
        *report = stored;
        directive::find_commit(&baseline.workspace.root, baseline.lock.as_ref(), report);
        return Ok(());
    }
    let result = Extra::read(&mut report.warnings)
        .and_then(|extra| examine(&Runs { baseline, tree: &tree, level, shard, extra }, report));
    report.conclude(result)?;
    if shard.is_none() {
        report.judge_gate();
    }
    places::find_implementations(&baseline.workspace, report);
    directive::find_commit(&baseline.workspace.root, baseline.lock.as_ref(), report);
    evidence.record(report);
    Ok(())
}

fn examine(runs: &Runs, report: &mut Report) -> Result<()> {
    let Runs { baseline, tree, level, shard, .. } = *runs;
    if level == Level::Quick && !baseline.workspace.selection.profile_flags().is_empty() {
        let warning = "at level quick the suites run only in the mutants' profile; for yours, use `--level standard`";
        report.warnings.push(warning.into());
    }
    omissions::of_commands(baseline, level, report);
    let mut draft = Draft::new(baseline, tree)?;
    let result = inspect(runs, Purpose::Check, &mut draft, report);
    let gate = report.gate.get_or_insert_default();
    gate.unapproved = draft.differences.unapproved;
    gate.unlocked = draft.differences.additions;
    result?;
    if !report.has_findings() {
        lasting::try_all(&baseline.workspace, &baseline.config, tree, shard, report)?;
    }
    commands::run_all(baseline, level, shard, report)?;

    if let Some(path) = tree.first_change(&baseline.workspace, |path| !is_saved_case(path))? {
        report.unknown(
            format!("{path} changed during the run, so no one tree was checked"),
            "run it again; if one of the `[commands]` writes that file, have it only check",
        );
    }
    Ok(())
}
