//! Each suite against its entry in the lock: first its source, and then what it does when it runs.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use oracle_core::__cli::{listed, quoted};

use super::draft::{Draft, Purpose};
use crate::cargo::suites::Suite;
use crate::error::Result;
use crate::gate::baseline::Baseline;
use crate::gate::lock::{LockedSuite, Surveyed};
use crate::gate::survey::{Conditions, Surveyor, TestedCode};
use crate::gate::systems;
use crate::mutation::{Traced, Tracer};
use crate::report::Report;
use crate::rewrite::catalog::Catalog;

pub struct SurveyedSuites<'a> {
    baseline: &'a Baseline,
    pub purpose: Purpose,
    pub by_id: BTreeMap<String, Surveyed>,
    /// The command line leaves out some of the locked suites.
    pub is_narrowed: bool,
}

impl<'a> SurveyedSuites<'a> {
    pub fn read(
        baseline: &'a Baseline,
        purpose: Purpose,
        suites: &[Suite],
        catalog: &Catalog,
        draft: &mut Draft,
        report: &mut Report,
    ) -> Result<Self> {
        let mut by_id = BTreeMap::new();
        let mut surveyor = Surveyor::new(&baseline.workspace, catalog);
        let mut conditions = Conditions::default();
        for suite in suites {
            let mut surveyed = surveyor.read(suite)?;
            if purpose == Purpose::Approve {
                conditions.record(&baseline.workspace, suite, &mut surveyed)?;
                if let Some(old) = baseline.locked(&suite.id) {
                    systems::object(&suite.id, old, &surveyed, &mut draft.differences);
                }
            }
            if baseline.lock.is_some() || purpose == Purpose::Approve {
                draft.differences.of_suite(&suite.id, baseline.locked(&suite.id), &surveyed);
            }
            by_id.insert(suite.id.clone(), surveyed);
        }
        let mut left_out = Vec::new();
        let locked = baseline.lock.iter().flat_map(|old| &old.suites);
        for (id, old) in locked.filter(|(id, _)| !by_id.contains_key(*id)) {
            if let Some(condition) = baseline.elsewhere.suites.get(id) {
                let warning =
                    format!("the suite `{id}` is for `cfg({condition})`, so it was not run here");
                report.warnings.push(warning);
            } else if baseline.leaves_out(id) {
                draft.lock.suites.insert(id.clone(), old.clone());
                left_out.push(format!("`{id}`"));
            } else {
                draft.differences.of_missing_suite(id, old);
            }
        }
        let is_narrowed = !left_out.is_empty();
        if is_narrowed {
            let what = format!("the command line leaves out {}", listed(&left_out));
            report.unknown(what, "for a verdict, run it with no filter, `-p` or target");
        }
        Ok(Self { baseline, purpose, by_id, is_narrowed })
    }

    /// Gives the traces of the suites that passed.
    pub fn measure<'s>(
        &mut self,
        suites: &'s [Suite],
        catalog: &Catalog,
        tracer: &Tracer,
        draft: &mut Draft,
        report: &mut Report,
    ) -> Result<Vec<Traced<'s>>> {
        let mut passed = Vec::new();
        let (mut outdated, baseline) = (Vec::new(), self.baseline);
        let code = LazyCell::new(|| TestedCode::read(baseline, catalog));
        for suite in suites {
            let run = report.suites.iter().find(|run| run.suite() == suite.id).cloned();
            let Some(run) = run else { continue };
            let Some(traced) = tracer.trace(suite, &run, report)? else {
                continue;
            };
            let old = self.baseline.locked(&suite.id);
            let surveyed = self.by_id.get_mut(&suite.id).expect("each was read");
            if let Some(old) = old {
                surveyed.measure(&traced, Some(old), &code, report)?;
                if surveyed.is_measured {
                    let carried = carried_over(old, &surveyed.suite);
                    outdated.extend(carried.is_some().then_some(&suite.id));
                    // Whoever approves is shown all that differs.
                    let carried = carried.filter(|_| self.purpose != Purpose::Approve);
                    let old = carried.as_ref().unwrap_or(old);
                    draft.differences.of_behaviour(&suite.id, old, surveyed);
                }
                surveyed.suite.witnesses.clone_from(&old.witnesses);
            }
            if self.purpose == Purpose::Approve {
                surveyed.measure(&traced, None, &code, report)?;
            }
            if run.is_clean() {
                passed.push(traced);
            } else {
                surveyed.suite.profiles.forget_outputs();
            }
        }
        if !outdated.is_empty() {
            let what = format!(
                "oracle.lock is from a release of oracle-core that generates other inputs for {}",
                quoted(outdated)
            );
            match self.purpose {
                Purpose::Approve => report.warnings.push(what),
                Purpose::Check => report.unknown(
                    format!("{what}, so those could not be compared"),
                    "have a person run `cargo oracle approve`, or go back to that release",
                ),
            }
        }
        draft.is_whole = self.by_id.values().all(|surveyed| surveyed.is_measured);
        Ok(passed)
    }
}

/// If another generator has changed the inputs, the locked suite with all that follows from them as it
/// is now.
fn carried_over(old: &LockedSuite, new: &LockedSuite) -> Option<LockedSuite> {
    let (before, after) = (&old.profiles, &new.profiles);
    (before.generator != after.generator && before.generated.inputs != after.generated.inputs).then(
        || {
            let mut carried = LockedSuite { shared: new.shared.clone(), ..old.clone() };
            carried.profiles.generated = after.generated.clone();
            carried
        },
    )
}
