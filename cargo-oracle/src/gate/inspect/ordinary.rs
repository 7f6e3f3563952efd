//! The mutants that no suite has caught, on the ordinary tests.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use oracle_core::__cli::counted;

use crate::cargo::Scope;
use crate::error::Result;
use crate::gate::baseline::Baseline;
use crate::mutation::Trials;
use crate::mutation::ordinary::Inventory;
use crate::report::Report;
use crate::rewrite::catalog::{Catalog, Mutant};
use crate::survivors::Stages;
use crate::system::process::sandbox::Sandbox;

const SEARCH: Duration = Duration::from_secs(60);

/// For the mutants that are built apart: at the level `quick`, and at the others.
const APART: [Duration; 2] = [Duration::from_secs(60), Duration::from_secs(30 * 60)];

const FOR_PROOF: usize = 16;

/// Those of the build with the mutants. There are none if no mutant is due.
#[derive(Default)]
pub struct Tests {
    pub inventory: Inventory,
    pub temporary: PathBuf,
    pub scope: Scope,
    /// `cargo test` has failed, so no mutant could count as caught.
    pub have_failed: bool,
}

impl Tests {
    pub fn exist(&self) -> bool {
        !self.inventory.tests.is_empty()
    }

    pub fn try_all(
        &self,
        (baseline, is_quick): (&Baseline, bool),
        catalog: &Catalog,
        trials: &mut Trials,
        is_new: impl Fn(&Mutant) -> bool,
        report: &mut Report,
    ) -> Result<()> {
        // With no other mutant, a few that are known must show that the tests can fail.
        let needs_proof = catalog.mutants.is_empty() && !is_quick;
        let proof =
            &catalog.apart[..catalog.apart.len().min(if needs_proof { FOR_PROOF } else { 0 })];
        if self.have_failed {
            return Ok(());
        }
        let stages = Stages {
            workspace: &baseline.workspace,
            catalog,
            scope: &self.scope,
            inventory: &self.inventory,
            temporary: &self.temporary,
            confines: !baseline.config.gate.no_sandbox && Sandbox::obstacle().is_none(),
            has_tests: self.exist(),
            writes_tests: false,
            builds_apart: &|mutant| is_new(mutant) || proof.iter().any(|it| it.id == mutant.id),
            // As under `mutants`, a survivor that changes no result is no hole. Only new ones are worth the build.
            searches_for: &|it| {
                is_new(it) && !baseline.config.mutants.accepted.contains_key(&it.id)
            },
            deadline_to_build: &|| Instant::now() + APART[usize::from(!is_quick)],
            deadline_to_search: &|| Some(Instant::now() + SEARCH),
        };
        let unbuilt = stages.run(trials, report)?;
        if let Some(first) = unbuilt.first() {
            let count = counted(unbuilt.len() as u64, "mutant");
            report.unknown(
                format!("{count} in changed code did not get a build, the first in `{}`", first.function),
                "a level above `quick` allows more time; or see `cargo oracle mutants --time`, and approve",
            );
        }
        Ok(())
    }
}
