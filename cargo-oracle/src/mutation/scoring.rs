//! From the trials of each mutant to one outcome, the matrix, and what that leaves unknown.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use oracle_core::__cli::counted;
use oracle_switch::INAPPLICABLE;

use super::change::SourceTexts;
use super::trials::{Candidate, Trials, apart_in};
use crate::project::config::{self, Config};
use crate::report::{
    Disagreement, Matrix, MutantReport, Outcome, Report, Searched, SharedCode, SuiteOutcome,
    Unmutated, Witness,
};
use crate::rewrite::catalog::{LeftOut, Mutant, UNPARSABLE};

const MODERNISE: &str = "run `cargo fix --edition` if it is old syntax, or choose other files with `--file` or `gate.files`";
const OTHER_TYPES: &str = "it does not apply to the types here";

impl<'a> Trials<'a> {
    /// Those that no suite ran and no test caught, with the ones that a test ran first.
    pub fn let_through(&self) -> Vec<&'a Mutant> {
        let with = |outcome| {
            let has_it = move |it: &&Candidate| self.outcome(it).is_some_and(|it| it.0 == outcome);
            self.candidates.iter().filter(has_it).map(|it| it.mutant)
        };
        with(Outcome::Survived).chain(with(Outcome::Unreached)).collect()
    }

    /// Of the code in the catalog. A shard that does not build mutants apart can't tell.
    pub fn unmutated(&self) -> Option<Unmutated> {
        let apart = self.candidates.iter().filter(|it| it.mutant.is_apart);
        let tried = apart
            .filter_map(|it| Some((it.mutant, it.tested.as_ref()?.outcome != Outcome::Unviable)));
        Unmutated::of(self.catalog, &Vec::from_iter(tried))
            .filter(|_| apart_in(self.plan.shard, self.catalog).len() == self.catalog.apart.len())
    }

    pub fn note_search(&mut self, mut results: HashMap<String, Searched>) {
        self.candidates.iter_mut().for_each(|it| it.searched = results.remove(&it.mutant.id));
    }

    pub fn score(self, root: &Path, config: &Config, report: &mut Report) {
        let mut mutation = report.mutation.take().unwrap_or_default();
        let mut sources = SourceTexts::default();
        for candidate @ Candidate { mutant, trials, tested, .. } in &self.candidates {
            // While the real code fails, nothing counts as caught.
            let Some((outcome, detail)) =
                self.outcome(candidate).filter(|_| !report.has_findings())
            else {
                mutation.untested.push(mutant.id.clone());
                continue;
            };
            let (outcome, detail, call, written_test) = match (&candidate.searched, outcome) {
                (Some(Searched::Differs { call, test }), _) => {
                    let outcome =
                        if outcome == Outcome::Survived { Outcome::Missed } else { outcome };
                    (outcome, detail, Some(call.clone()), test.clone())
                }
                (Some(Searched::Same { cases }), Outcome::Survived) => {
                    let detail = format!(
                        "{} ran it, and showed no difference",
                        counted(*cases, "generated case")
                    );
                    (Outcome::SameOutput, Some(detail), None, None)
                }
                _ => (outcome, detail, None, None),
            };
            let by_a_test = tested.iter().flat_map(|it| &it.caught_by);
            let caught_by: BTreeSet<_> =
                trials.iter().flat_map(|it| &it.1.caught_by).chain(by_a_test).collect();
            let suites = trials.iter().map(|(suite, trial)| SuiteOutcome {
                suite: suite.clone(),
                outcome: Outcome::of(trial),
                caught_by: trial.caught_by.clone(),
                cases: trial.cases,
                caught_after: trial.caught_after,
            });
            let disagreements = trials.iter().flat_map(|(suite, trial)| {
                trial.splits.iter().map(|split| Disagreement::new(suite, split))
            });
            let best = candidate.best().filter(|it| Outcome::of(&it.1) == outcome);
            mutation.mutants.push(MutantReport {
                change: sources.change(mutant),
                outcome,
                caught_by: caught_by.into_iter().cloned().collect(),
                witness: best
                    .and_then(|(suite, it)| Some(Witness::new(suite, it.witness.as_ref()?))),
                disagreements: disagreements.collect(),
                detail,
                accepted: config.mutants.accepted.get(&mutant.id).cloned(),
                standing: None,
                tests: tested.as_ref().map_or(0, |it| it.tests),
                must_run: self.plan.must_run && outcome == Outcome::Unreached,
                suites: suites.collect(),
                is_apart: mutant.is_apart,
                call,
                written_test,
            });
        }
        for traced in self.traces {
            let mut matrix = Matrix::new(&traced.suite.id, &traced.checks);
            matrix.count(&mutation.mutants);
            mutation.matrix.push(matrix);
            for function in &self.catalog.functions {
                let implementations = traced.ever_reaching(function.probe);
                if implementations.len() > 1 {
                    mutation.shared.push(SharedCode::new(
                        &traced.suite.id,
                        function,
                        implementations,
                    ));
                }
            }
        }
        mutation.is_in_diff = self.plan.is_in_diff;
        mutation.is_narrowed = self.plan.is_narrowed;
        mutation.selected = self.plan.shard.map(|_| self.selected.clone());
        for LeftOut { file, line, reason } in &self.catalog.left_out {
            let message = format!("{file}:{line} has no mutants: {reason}");
            match reason.starts_with(UNPARSABLE) {
                true => report.unknown(message, MODERNISE),
                false => report.warnings.push(message),
            }
        }
        for file in mutation.shared.iter().map(|shared| &shared.file) {
            // A dependency's file is named by the end of its path.
            let elsewhere = self.catalog.files.iter().filter(|path| path.ends_with(file));
            sources.keep(file, [root.join(file)].into_iter().chain(elsewhere.cloned()));
        }
        report.mutation = Some(mutation);
        report.sources.extend(sources.into_texts());
        self.flag_stale(config, report);
        self.note_what_is_unknown(report);
    }

    /// With its detail. `None` while a suite or a test that has yet to try it could change the outcome.
    fn outcome(&self, candidate: &Candidate) -> Option<(Outcome, Option<String>)> {
        if candidate.mutant.is_apart {
            return candidate.tested.as_ref().map(|it| (it.outcome, it.detail.clone()));
        }
        let of_suites = self.outcome_in_suites(candidate);
        let is_settled = of_suites.as_ref().is_some_and(|it| it.0 == Outcome::Caught);
        if !self.plan.has_tests || is_settled || candidate.mutant.rejected.is_some() {
            return of_suites;
        }
        let tested = candidate.tested.as_ref()?;
        Some(match (tested.outcome, of_suites) {
            (Outcome::Caught, _)
            | (Outcome::Survived, Some((Outcome::Unreached | Outcome::Unviable, _))) => {
                (tested.outcome, tested.detail.clone())
            }
            (Outcome::Crashed, Some(_)) => (tested.outcome, tested.detail.clone()),
            (Outcome::Unviable, Some((Outcome::Unreached, _))) => {
                (Outcome::Unviable, Some(OTHER_TYPES.into()))
            }
            (_, of_suites) => of_suites?,
        })
    }

    fn outcome_in_suites(&self, candidate: &Candidate) -> Option<(Outcome, Option<String>)> {
        let Candidate { mutant, trials, .. } = candidate;
        let reaching = |probe| self.traces.iter().filter(|it| it.row(probe).is_some()).count();
        Some(match candidate.best().map(|(_, best)| (Outcome::of(best), best)) {
            _ if mutant.rejected.is_some() => (Outcome::Unviable, mutant.rejected.clone()),
            Some((Outcome::Caught, _)) => (Outcome::Caught, None),
            _ if !self.plan.is_all_traced || trials.len() < reaching(mutant.probe) => return None,
            Some((outcome, best)) => {
                (outcome, best.crash.clone().filter(|_| best.witness.is_none()))
            }
            None if reaching(mutant.probe | INAPPLICABLE) > 0 => {
                (Outcome::Unviable, Some(OTHER_TYPES.into()))
            }
            None => (Outcome::Unreached, None),
        })
    }

    fn flag_stale(&self, config: &Config, report: &mut Report) {
        let tried = report.mutation.iter().flat_map(|mutation| &mutation.mutants);
        let caught =
            tried.filter(|mutant| mutant.accepted.is_some() && mutant.outcome == Outcome::Caught);
        // A gate with `no-ordinary-tests` still needs one that a test caught.
        let caught = caught.filter(|mutant| mutant.tests == 0 || self.traces.is_empty());
        let mut stale: Vec<_> =
            caught.map(|mutant| (mutant.change.id.clone(), "it is caught now")).collect();
        if !self.plan.is_narrowed && self.plan.is_all_packages {
            let ids: HashSet<_> = self.catalog.all_mutants().map(|mutant| &mutant.id).collect();
            let gone = config.mutants.accepted.keys().filter(|id| !ids.contains(id));
            stale.extend(gone.map(|id| (id.clone(), "this build has no mutant with that id")));
        }
        for (id, why) in stale {
            report.warnings.push(format!(
                "the accepted mutant `{id}` is stale, since {why}; unless other features need it, remove it from {}",
                config::FILE
            ));
            report.mutation.get_or_insert_default().stale.push(id);
        }
    }

    fn note_what_is_unknown(&self, report: &mut Report) {
        report.judge_mutants();
        let survivors = self.candidates.iter().filter(|candidate| {
            candidate.best().is_some_and(|best| Outcome::of(&best.1) == Outcome::SameOutput)
                && candidate.tested.as_ref().is_none_or(|it| it.outcome > Outcome::Crashed)
        });
        let unsteady = survivors.flat_map(|it| &it.trials).filter(|it| it.1.is_unsteady);
        for suite in unsteady.map(|it| &it.0).collect::<BTreeSet<_>>() {
            report.unknown(
                format!("in `{suite}` an output differs from call to call with no mutant active, so `same-output` may hide a change"),
                "make the output steady: sort what is in hash order, and leave out counters, times and addresses",
            );
        }
    }
}
