//! Trying each mutant on the suites that reach it.

use std::collections::HashSet;

use oracle_core::__cli::mutants::{MutantRequest, ShownMutant, Trial};
use oracle_core::__cli::{RunSettings, Shard, counted};

use super::trace::Traced;
use crate::error::Result;
use crate::report::shard::share_of;
use crate::report::{DIFFERENTIAL, Outcome, Report};
use crate::rewrite::catalog::{Catalog, Mutant};
use crate::runner::session::{Ended, run_suite};
use crate::system::progress::Progress;

/// How the mutants were selected, and what is wanted of them.
#[derive(Clone, Copy, Default)]
pub struct Plan {
    pub shard: Option<Shard>,
    pub is_in_diff: bool,
    /// By file or by line.
    pub is_narrowed: bool,
    pub is_all_packages: bool,
    /// So what no suite is seen to reach, none does.
    pub is_all_traced: bool,
    /// Each suite is to find a witness, although another has.
    pub wants_every_witness: bool,
}

pub struct Trials<'a> {
    pub(super) catalog: &'a Catalog,
    pub(super) traces: &'a [Traced<'a>],
    pub(super) plan: Plan,
    /// The ids that every shard wants.
    pub(super) selected: Vec<String>,
    /// Those that fall to this shard.
    pub(super) candidates: Vec<Candidate<'a>>,
}

/// A mutant that is to get an outcome.
pub(super) struct Candidate<'a> {
    pub mutant: &'a Mutant,
    /// Each with its suite.
    pub trials: Vec<(String, Trial)>,
}

impl<'a> Trials<'a> {
    pub fn new(catalog: &'a Catalog, traces: &'a [Traced], plan: Plan) -> Self {
        let own = share_of(plan.shard, &catalog.mutants);
        let candidates = own.map(|mutant| Candidate { mutant, trials: Vec::new() }).collect();
        let selected = catalog.mutants.iter().map(|mutant| mutant.id.clone()).collect();
        Self { catalog, traces, plan, selected, candidates }
    }

    /// Leaves the others out of the run and of the report. Every shard must want the same ones, and
    /// may add ids of its own.
    pub fn choose(&mut self, is_wanted: impl Fn(&Mutant) -> bool, own: &HashSet<&str>) {
        let wanted = self.catalog.mutants.iter().filter(|mutant| is_wanted(mutant));
        self.selected = wanted.map(|mutant| mutant.id.clone()).collect();
        self.candidates.retain(|it| is_wanted(it.mutant) || own.contains(&*it.mutant.id));
    }

    pub fn run(&mut self, report: &mut Report) -> Result<()> {
        let reached_by = |traced| self.candidates.iter().filter(move |it| it.row(traced).is_some());
        let progress = Progress::new(self.traces.iter().flat_map(reached_by).count());
        for traced in self.traces {
            let (id, wants_every_witness) = (&traced.suite.id, self.plan.wants_every_witness);
            let reached = self.candidates.iter_mut().filter_map(|it| Some((it.row(traced)?, it)));
            let reached: Vec<_> = reached.collect();
            if reached.is_empty() {
                continue;
            }
            progress.begin(&format!("trying {} on {id}", counted(reached.len() as u64, "mutant")));
            let request = |(row, candidate): &(usize, &mut Candidate)| MutantRequest::Try {
                mutant: traced.activate(candidate.mutant),
                row: *row,
                // One that a rule failed on is as good as they get.
                wants_witness: wants_every_witness
                    || !candidate.trials.iter().any(|(_, trial)| is_caught_by_a_rule(trial)),
            };
            let (replies, result) = traced.ask_all(&reached, request, || progress.step());
            let mut failure = None;
            for ((_, candidate), reply) in reached.into_iter().zip(replies) {
                let Some(reply) = reply else { continue };
                let trial = reply.unwrap_or_else(|Ended(status)| Trial {
                    crash: Some(format!("ended the process ({status})")),
                    ..Trial::default()
                });
                failure = failure.or(trial.failure.clone());
                candidate.trials.push((id.clone(), trial));
            }
            failure.inspect(|token| add_real_failure(traced, token, report));
            result?;
        }
        Ok(())
    }

    /// Each mutant that the suite caught, with its own witness.
    pub fn catches_of(&self, suite: &str) -> impl Iterator<Item = (&Mutant, &ShownMutant)> {
        self.candidates.iter().filter_map(move |candidate| {
            let (_, trial) = candidate.trials.iter().find(|it| it.0 == suite)?;
            Some((candidate.mutant, catch(trial)?))
        })
    }

    /// Each caught mutant whose best witness is an input of this suite, with its token.
    pub(super) fn witnesses_of(&self, suite: &str) -> impl Iterator<Item = (&Mutant, &String)> {
        self.candidates.iter().filter_map(move |candidate| {
            let (_, best) = candidate.best().filter(|it| it.0 == suite)?;
            Some((candidate.mutant, catch(best)?.token.as_ref()?))
        })
    }
}

impl Candidate<'_> {
    /// Its row in the trace, if it is to be tried on that suite.
    pub fn row(&self, traced: &Traced) -> Option<usize> {
        traced.row(self.mutant.probe).filter(|_| self.mutant.rejected.is_none())
    }

    pub fn best(&self) -> Option<&(String, Trial)> {
        self.trials.iter().min_by_key(|(_, trial)| {
            (Outcome::of(trial), trial.witness.is_none(), !is_caught_by_a_rule(trial))
        })
    }
}

fn catch(trial: &Trial) -> Option<&ShownMutant> {
    trial.witness.as_ref().filter(|_| !trial.caught_by.is_empty())
}

fn is_caught_by_a_rule(trial: &Trial) -> bool {
    trial.caught_by.iter().any(|check| check != DIFFERENTIAL)
}

/// The search for a witness goes beyond the suite's own inputs, and may come on a real bug. In a
/// fresh process that is told from what a mutant left behind.
fn add_real_failure(traced: &Traced, token: &str, report: &mut Report) {
    match run_suite(traced.suite, &RunSettings::default(), &[("ORACLE_REPLAY", token)], report) {
        Ok(replay) => report.suites.extend(replay.filter(|replay| !replay.findings().is_empty())),
        Err(_) => report.unknown(
            "the unmutated code failed on an input, which could not be run again",
            report.replay_command(token),
        ),
    }
}
