//! The mutants that no suite has caught, on the ordinary tests.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use oracle_core::__cli::counted;

use crate::cargo::Scope;
use crate::diff::mutants::MutantSearch;
use crate::error::Result;
use crate::gate::baseline::Baseline;
use crate::mutation::Trials;
use crate::mutation::ordinary::{self, BuildsApart, Inventory, Trial, Workers};
use crate::report::Report;
use crate::rewrite::catalog::{Catalog, Mutant};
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
        let is_wanted =
            |mutant: &Mutant| is_new(mutant) || proof.iter().any(|it| it.id == mutant.id);
        let has_apart = catalog.apart.iter().any(is_wanted);
        if !(self.exist() || has_apart) || self.have_failed || report.has_findings() {
            return Ok(());
        }
        let (workspace, has_sandbox) = (&baseline.workspace, Sandbox::obstacle().is_none());
        let confines = has_sandbox && !baseline.config.gate.no_sandbox;
        let workers = &Workers::new(workspace, &self.temporary, confines)?;
        if self.exist() {
            let passes =
                ordinary::Baseline::take(&self.inventory, workers, (workspace, catalog), report)?;
            let Some(passes) = passes else { return Ok(()) };
            trials.run_tests(&Trial::new(&self.inventory, workers, &passes), report)?;
        }
        if has_apart {
            let deadline = Instant::now() + APART[usize::from(!is_quick)];
            let builds = BuildsApart {
                workspace,
                scope: &self.scope,
                inventory: &self.inventory,
                workers,
                deadline,
            };
            let unbuilt = trials.run_apart(&builds, is_wanted, report)?;
            if let Some(first) = unbuilt.first() {
                let count = counted(unbuilt.len() as u64, "mutant");
                report.unknown(
                    format!("{count} in changed code did not get a build, the first in `{}`", first.function),
                    "a level above `quick` allows more time; or see `cargo oracle mutants --time`, and approve",
                );
            }
        }

        // As under `mutants`, a survivor that changes no result is no hole. Only new ones are worth the build.
        let mut mutants = trials.let_through();
        mutants.retain(|it| {
            (self.exist() || it.is_apart)
                && is_new(it)
                && !baseline.config.mutants.accepted.contains_key(&it.id)
        });
        if mutants.is_empty() {
            return Ok(());
        }
        let deadline = Some(Instant::now() + SEARCH);
        MutantSearch::new(workspace, catalog, deadline, false).run(&mutants, trials, report)
    }
}
