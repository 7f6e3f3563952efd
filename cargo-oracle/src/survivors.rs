//! What a mutant gets once no suite has caught it: the ordinary tests, a build of its own if no switch
//! can reach it, and then a search for a call that shows it.

use std::path::Path;
use std::time::Instant;

use crate::cargo::{Scope, Workspace};
use crate::diff::mutants::MutantSearch;
use crate::error::Result;
use crate::mutation::Trials;
use crate::mutation::ordinary::{Baseline, BuildsApart, Inventory, Trial, Workers};
use crate::report::Report;
use crate::rewrite::catalog::{Catalog, Mutant};

pub struct Stages<'a> {
    pub workspace: &'a Workspace,
    pub catalog: &'a Catalog,
    /// These three are those of the build with the mutants.
    pub scope: &'a Scope,
    pub inventory: &'a Inventory,
    pub temporary: &'a Path,
    pub confines: bool,
    pub has_tests: bool,
    pub writes_tests: bool,
    pub builds_apart: &'a dyn Fn(&Mutant) -> bool,
    pub searches_for: &'a dyn Fn(&Mutant) -> bool,
    /// Each is asked as its stage begins.
    pub deadline_to_build: &'a dyn Fn() -> Instant,
    pub deadline_to_search: &'a dyn Fn() -> Option<Instant>,
}

impl Stages<'_> {
    /// Gives the mutants that there was no time to build.
    pub fn run<'m>(&self, trials: &mut Trials<'m>, report: &mut Report) -> Result<Vec<&'m Mutant>> {
        let &Self { workspace, catalog, scope, inventory, has_tests, writes_tests, .. } = self;
        let (has_apart, mut unbuilt) = (catalog.apart.iter().any(self.builds_apart), Vec::new());
        if report.has_findings() || !catalog.has_mutants() {
            return Ok(unbuilt);
        }
        if has_tests || has_apart {
            let workers = &Workers::new(workspace, self.temporary, self.confines)?;
            if has_tests {
                let baseline = Baseline::take(inventory, workers, (workspace, catalog), report)?;
                let Some(baseline) = baseline else { return Ok(unbuilt) };
                trials.run_tests(&Trial::new(inventory, workers, &baseline), report)?;
            }
            if has_apart {
                let deadline = (self.deadline_to_build)();
                let builds = BuildsApart { workspace, scope, inventory, workers, deadline };
                unbuilt = trials.run_apart(&builds, self.builds_apart, report)?;
            }
        }
        let mut mutants = trials.let_through();
        // Suites have had their own search, but for what was built apart.
        mutants.retain(|it| (has_tests || writes_tests || it.is_apart) && (self.searches_for)(it));
        if !mutants.is_empty() && !report.has_findings() {
            MutantSearch::new(workspace, catalog, (self.deadline_to_search)(), writes_tests)
                .run(&mutants, trials, report)?;
        }
        Ok(unbuilt)
    }
}
