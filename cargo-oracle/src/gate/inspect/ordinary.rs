//! The mutants that no suite has caught, on the ordinary tests.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::diff::mutants::MutantSearch;
use crate::error::Result;
use crate::gate::baseline::Baseline;
use crate::mutation::Trials;
use crate::mutation::ordinary::{self, Inventory, Trial, Workers};
use crate::report::Report;
use crate::rewrite::catalog::{Catalog, Mutant};
use crate::system::process::sandbox::Sandbox;

const SEARCH: Duration = Duration::from_secs(60);

/// Those of the build with the mutants. There are none if no mutant is due.
#[derive(Default)]
pub struct Tests {
    pub inventory: Inventory,
    pub temporary: PathBuf,
    /// `cargo test` has failed, so no mutant could count as caught.
    pub have_failed: bool,
}

impl Tests {
    pub fn exist(&self) -> bool {
        !self.inventory.tests.is_empty()
    }

    pub fn try_all(
        &self,
        baseline: &Baseline,
        catalog: &Catalog,
        trials: &mut Trials,
        is_new: impl Fn(&Mutant) -> bool,
        report: &mut Report,
    ) -> Result<()> {
        if !self.exist() || self.have_failed || report.has_findings() {
            return Ok(());
        }
        let (workspace, has_sandbox) = (&baseline.workspace, Sandbox::obstacle().is_none());
        let confines = has_sandbox && !baseline.config.gate.no_sandbox;
        let workers = Workers::new(workspace, &self.temporary, confines)?;
        let passes =
            ordinary::Baseline::take(&self.inventory, &workers, (workspace, catalog), report)?;
        let Some(passes) = passes else { return Ok(()) };
        trials.run_tests(&Trial::new(&self.inventory, &workers, &passes), report)?;

        // As under `mutants`, a survivor that changes no result is no hole. Only new ones are worth the build.
        let mut mutants = trials.let_through();
        mutants.retain(|it| is_new(it) && !baseline.config.mutants.accepted.contains_key(&it.id));
        if mutants.is_empty() || !has_sandbox {
            return Ok(());
        }
        let deadline = Some(Instant::now() + SEARCH);
        MutantSearch::new(workspace, &catalog.mutants, deadline, false)
            .run(&mutants, trials, report)
    }
}
