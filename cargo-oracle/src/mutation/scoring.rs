//! From each suite's trial of each mutant to one outcome, the matrix, and what that leaves unknown.

use std::collections::HashSet;
use std::path::Path;

use oracle_core::__cli::Shard;
use oracle_core::__cli::mutants::{ShownMutant, Trial};
use oracle_switch::INAPPLICABLE;

use super::source_line::Sources;
use super::traced::Traced;
use crate::project::config::{self, Config};
use crate::report::shard::share_of;
use crate::report::{
    DIFFERENTIAL, Disagreement, Matrix, MutantReport, Outcome, Report, SharedCode, SuiteOutcome,
    Witness,
};
use crate::rewrite::catalog::{Catalog, Mutant};

fn is_caught_by_a_rule(trial: &Trial) -> bool {
    trial.caught_by.iter().any(|check| check != DIFFERENTIAL)
}

#[derive(Default)]
struct Entry {
    /// How many suites reach it.
    due: usize,
    /// It was reached with types that it does not apply to.
    is_inapplicable: bool,
    /// Each with its suite.
    trials: Vec<(String, Trial)>,
}

/// How the mutants were selected, and what is wanted of them.
#[derive(Clone, Copy, Default)]
pub struct Plan {
    pub shard: Option<Shard>,
    pub is_in_diff: bool,
    /// By file or by line.
    pub is_narrowed: bool,
    pub is_all_packages: bool,
    /// Each suite is to find a witness, although another has.
    pub wants_every_witness: bool,
}

pub struct Scores<'a> {
    pub mutants: &'a [Mutant],
    pub catalog: &'a Catalog,
    plan: Plan,
    /// A mutant gets an outcome if it is either.
    wanted: Vec<bool>,
    added: Vec<bool>,
    entries: Vec<Entry>,
    matrix: Vec<Matrix>,
    shared: Vec<SharedCode>,
    /// So what no suite is seen to reach, none does.
    is_all_traced: bool,
}

impl<'a> Scores<'a> {
    pub fn new(catalog: &'a Catalog, plan: Plan) -> Self {
        let entries = catalog.mutants.iter().map(|_| Entry::default()).collect();
        Self {
            mutants: &catalog.mutants,
            catalog,
            plan,
            wanted: vec![true; catalog.mutants.len()],
            added: vec![false; catalog.mutants.len()],
            entries,
            matrix: Vec::new(),
            shared: Vec::new(),
            is_all_traced: false,
        }
    }

    pub fn begin(&mut self, traces: &[Traced], is_all: bool) {
        self.is_all_traced = is_all;
        for traced in traces {
            self.reached_by(traced).into_iter().for_each(|place| self.entries[place].due += 1);
            for (mutant, entry) in self.mutants.iter().zip(&mut self.entries) {
                entry.is_inapplicable |= traced.row(mutant.probe | INAPPLICABLE).is_some();
            }
            self.matrix.push(Matrix::new(&traced.suite.id, &traced.checks));
            for function in &self.catalog.functions {
                let implementations = traced.reaching(function.probe);
                if implementations.len() > 1 {
                    self.shared.push(SharedCode::new(&traced.suite.id, function, implementations));
                }
            }
        }
    }

    pub fn reached_by(&self, traced: &Traced) -> Vec<usize> {
        let is_reached =
            |mutant: &Mutant| mutant.rejected.is_none() && traced.row(mutant.probe).is_some();
        self.places().filter(|&place| is_reached(&self.mutants[place])).collect()
    }

    fn places(&self) -> impl Iterator<Item = usize> {
        share_of(self.plan.shard, 0..self.mutants.len())
            .filter(|&place| self.wanted[place] || self.added[place])
    }

    /// Leaves the others out of the run and of the report. Every shard must want the same ones, and
    /// may add ids of its own.
    pub fn choose(&mut self, is_wanted: impl Fn(&Mutant) -> bool, own: &HashSet<&str>) {
        self.wanted = self.mutants.iter().map(is_wanted).collect();
        self.added = self.mutants.iter().map(|mutant| own.contains(&*mutant.id)).collect();
    }

    /// Each mutant that the suite caught, with its own witness.
    pub fn catches_of(&self, suite: &str) -> Vec<(&Mutant, &ShownMutant)> {
        let catches = self.mutants.iter().zip(&self.entries).filter_map(|(mutant, entry)| {
            let (_, trial) = entry.trials.iter().find(|it| it.0 == suite)?;
            Some((mutant, trial.witness.as_ref().filter(|_| !trial.caught_by.is_empty())?))
        });
        catches.collect()
    }

    /// One that a rule failed on is as good as they get.
    pub fn wants_witness(&self, place: usize) -> bool {
        self.plan.wants_every_witness
            || !self.entries[place].trials.iter().any(|(_, trial)| is_caught_by_a_rule(trial))
    }

    pub fn add(&mut self, place: usize, suite: &str, trial: Trial) {
        self.entries[place].trials.push((suite.to_owned(), trial));
    }

    /// Each caught mutant whose witness is an input of this suite, with its token.
    pub fn witnesses_of(&self, suite: &str) -> Vec<(&Mutant, &str)> {
        let witnesses = self.mutants.iter().zip(&self.entries).filter_map(|(mutant, entry)| {
            let (_, best) =
                entry.best().filter(|it| it.0 == suite && !it.1.caught_by.is_empty())?;
            Some((mutant, best.witness.as_ref()?.token.as_deref()?))
        });
        witnesses.collect()
    }

    pub fn fill_in(mut self, root: &Path, config: &Config, report: &mut Report) {
        let mut mutation = report.mutation.take().unwrap_or_default();
        let mut sources = Sources::default();
        for place in self.places() {
            let (mutant, entry) = (&self.mutants[place], &self.entries[place]);
            // While the real code fails, nothing counts as caught.
            let Some((outcome, detail)) =
                entry.outcome(mutant, self.is_all_traced).filter(|_| !report.has_findings())
            else {
                mutation.untested.push(mutant.id.clone());
                continue;
            };
            let mut caught_by: Vec<_> =
                entry.trials.iter().flat_map(|(_, trial)| trial.caught_by.clone()).collect();
            caught_by.sort();
            caught_by.dedup();
            let suites = entry.trials.iter().map(|(suite, trial)| SuiteOutcome {
                suite: suite.clone(),
                outcome: Outcome::of(trial),
                caught_by: trial.caught_by.clone(),
                cases: trial.cases,
                caught_after: trial.caught_after,
            });
            let disagreements = entry.trials.iter().flat_map(|(suite, trial)| {
                trial.splits.iter().map(|split| Disagreement::new(suite, split))
            });
            let best = entry.best().and_then(|(suite, best)| Some((suite, best.witness.as_ref()?)));
            mutation.mutants.push(MutantReport {
                change: sources.change(mutant),
                outcome,
                caught_by,
                witness: best.map(|(suite, shown)| Witness::new(suite, shown)),
                disagreements: disagreements.collect(),
                detail,
                accepted: config.mutants.accepted.get(&mutant.id).cloned(),
                standing: None,
                suites: suites.collect(),
            });
        }
        self.matrix.iter_mut().for_each(|matrix| matrix.count(&mutation.mutants));
        (mutation.matrix, mutation.shared) =
            (std::mem::take(&mut self.matrix), std::mem::take(&mut self.shared));
        mutation.is_in_diff = self.plan.is_in_diff;
        mutation.is_narrowed = self.plan.is_narrowed;
        mutation.selected = self.plan.shard.map(|_| {
            self.mutants
                .iter()
                .zip(&self.wanted)
                .filter(|it| *it.1)
                .map(|it| it.0.id.clone())
                .collect()
        });
        for left_out in &self.catalog.left_out {
            report.warnings.push(format!(
                "{}:{} has no mutants: {}",
                left_out.file, left_out.line, left_out.reason
            ));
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

    fn flag_stale(&self, config: &Config, report: &mut Report) {
        let tried = report.mutation.iter().flat_map(|mutation| &mutation.mutants);
        let caught =
            tried.filter(|mutant| mutant.accepted.is_some() && mutant.outcome == Outcome::Caught);
        let mut stale: Vec<_> =
            caught.map(|mutant| (mutant.change.id.clone(), "it is caught now")).collect();
        if !self.plan.is_narrowed && self.plan.is_all_packages {
            let ids: HashSet<_> = self.mutants.iter().map(|mutant| &mutant.id).collect();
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
        let survivors = self.entries.iter().filter(|entry| {
            entry.best().is_some_and(|best| Outcome::of(&best.1) == Outcome::SameOutput)
        });
        let unsteady = survivors.flat_map(|entry| &entry.trials).filter(|it| it.1.is_unsteady);
        for suite in unsteady.map(|it| &it.0).collect::<std::collections::BTreeSet<_>>() {
            report.unknown(
                format!("in `{suite}` an output differs from call to call with no mutant active, so `same-output` may hide a change"),
                "make the output steady: sort what is in hash order, and leave out counters, times and addresses",
            );
        }
    }
}

impl Entry {
    fn best(&self) -> Option<&(String, Trial)> {
        self.trials.iter().min_by_key(|(_, trial)| {
            (Outcome::of(trial), trial.witness.is_none(), !is_caught_by_a_rule(trial))
        })
    }

    /// `None` while a suite that has yet to try it could change the outcome.
    fn outcome(&self, mutant: &Mutant, is_all_traced: bool) -> Option<(Outcome, Option<String>)> {
        match self.best().map(|(_, best)| (Outcome::of(best), best)) {
            _ if mutant.rejected.is_some() => Some((Outcome::Unviable, mutant.rejected.clone())),
            Some((Outcome::Caught, _)) => Some((Outcome::Caught, None)),
            _ if !is_all_traced || self.trials.len() < self.due => None,
            Some((outcome, best)) => {
                Some((outcome, best.crash.clone().filter(|_| best.witness.is_none())))
            }
            None if self.is_inapplicable => {
                Some((Outcome::Unviable, Some("it does not apply to the types here".into())))
            }
            None => Some((Outcome::Unreached, None)),
        }
    }
}
