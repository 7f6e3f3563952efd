//! Trying each mutant on the suites that reach it.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use oracle_core::__cli::mutants::{MutantRequest, ShownMutant, Trial};
use oracle_core::__cli::{Shard, counted};

use super::ordinary::{self, BuildsApart, Tested};
use super::trace::{Traced, add_real_failure};
use crate::error::Result;
use crate::report::shard::share_of;
use crate::report::{DIFFERENTIAL, Outcome, Report, Searched};
use crate::rewrite::catalog::{Catalog, Mutant};
use crate::runner::session::Ended;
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
    /// Ordinary tests have their say too, so a mutant has no outcome until they have had it.
    pub has_tests: bool,
    /// A mutant that nothing runs is a hole.
    pub must_run: bool,
    /// Each suite is to find a witness, although another has.
    pub wants_every_witness: bool,
    /// After it, the ordinary tests get only the mutants that a suite has missed.
    pub time_for_tests: Option<Duration>,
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
    pub tested: Option<Tested>,
    pub searched: Option<Searched>,
    /// By suite, the token of an input that is known to catch it.
    tokens: HashMap<String, String>,
}

impl<'a> Trials<'a> {
    pub fn new(catalog: &'a Catalog, traces: &'a [Traced], plan: Plan) -> Self {
        let own = share_of(plan.shard, &catalog.mutants);
        let candidates = own.map(Candidate::new).collect();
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

    /// Takes the ids of mutants, each with a token that catches it in `suite`. The search may not
    /// come on that input again.
    pub fn remember(&mut self, suite: &str, mut tokens: HashMap<&str, String>) {
        for candidate in &mut self.candidates {
            candidate
                .tokens
                .extend(tokens.remove(&*candidate.mutant.id).map(|it| (suite.into(), it)));
        }
    }

    /// Takes the ids of mutants that `suite` is not to try, each with the checks that are known to catch it.
    pub fn settle(&mut self, suite: &str, mut caught: HashMap<&str, Vec<String>>) {
        for candidate in &mut self.candidates {
            let caught_by = caught.remove(&*candidate.mutant.id);
            let trial = caught_by.map(|caught_by| Trial { caught_by, ..Trial::default() });
            candidate.trials.extend(trial.map(|trial| (suite.into(), trial)));
        }
    }

    /// The ids of the mutants on which only learned inputs show a gap in the checks.
    pub fn with_learned_gaps(&self) -> HashSet<String> {
        let has_gap = |trial: &&Trial| trial.is_missed || !trial.splits.is_empty();
        let is_learned = |candidate: &&Candidate| {
            let mut gaps = candidate.trials.iter().map(|it| &it.1).filter(has_gap).peekable();
            gaps.peek().is_some() && gaps.all(|trial| trial.is_gap_learned)
        };
        self.candidates.iter().filter(is_learned).map(|it| it.mutant.id.clone()).collect()
    }

    pub fn run(&mut self, report: &mut Report) -> Result<()> {
        let reached_by = |traced| self.candidates.iter().filter(move |it| it.is_for(traced));
        let progress = Progress::new(self.traces.iter().flat_map(reached_by).count());
        for traced in self.traces {
            let (id, wants_every_witness) = (&traced.suite.id, self.plan.wants_every_witness);
            let reached = self.candidates.iter_mut().filter(|it| it.is_for(traced));
            let reached: Vec<_> = reached.collect();
            if reached.is_empty() {
                continue;
            }
            progress.begin(&format!("trying {} on {id}", counted(reached.len() as u64, "mutant")));
            let request = |candidate: &&mut Candidate| MutantRequest::Try {
                mutant: traced.activate(candidate.mutant),
                row: traced.row(candidate.mutant.probe),
                token: candidate.tokens.get(id).cloned(),
                // One that a rule failed on is as good as they get.
                wants_witness: wants_every_witness
                    || !candidate.trials.iter().any(|(_, trial)| is_caught_by_a_rule(trial)),
            };
            let (replies, result) = traced.ask_all(&reached, request, || progress.step());
            let mut failure = None;
            for (candidate, reply) in reached.into_iter().zip(replies) {
                let Some(reply) = reply else { continue };
                let trial = reply.unwrap_or_else(|Ended(status)| Trial {
                    crash: Some(format!("ended the process ({status})")),
                    ..Trial::default()
                });
                failure = failure.or(trial.failure.clone());
                candidate.trials.push((id.clone(), trial));
            }
            failure.inspect(|token| add_real_failure(traced.suite, token, report));
            result?;
        }
        Ok(())
    }

    /// Gives the ordinary tests the mutants that no suite has caught.
    pub fn run_tests(&mut self, trial: &ordinary::Trial, report: &mut Report) -> Result<()> {
        let is_due = |it: &&mut Candidate| {
            it.mutant.rejected.is_none() && it.trials.iter().all(|it| it.1.caught_by.is_empty())
        };
        let due: Vec<_> = self.candidates.iter_mut().filter(is_due).collect();
        let deadline = self.plan.time_for_tests.map(|time| Instant::now() + time);
        let is_spared = |place: usize| {
            deadline.is_some_and(|it| Instant::now() > it)
                && !due[place].trials.iter().any(|it| it.1.is_missed)
        };
        let mutants = Vec::from_iter(due.iter().map(|it| it.mutant));
        let (results, result) = trial.of_all(&mutants, is_spared, report);
        due.into_iter().zip(results).for_each(|(candidate, tested)| candidate.tested = tested);
        result
    }

    /// Builds and tries those of the mutants apart that are wanted. Gives the ones that it had no time for.
    pub fn run_apart(
        &mut self,
        builds: &BuildsApart,
        is_wanted: impl Fn(&Mutant) -> bool,
        report: &mut Report,
    ) -> Result<Vec<&'a Mutant>> {
        let own = apart_in(self.plan.shard, self.catalog);
        let (wanted, mut unbuilt) =
            (Vec::from_iter(own.iter().filter(|it| is_wanted(it))), Vec::new());
        if wanted.is_empty() {
            return Ok(unbuilt);
        }
        let (results, result) = builds.try_all(&wanted, report);
        for (mutant, tested) in wanted.into_iter().zip(results) {
            match tested {
                Some(_) => self.candidates.push(Candidate { tested, ..Candidate::new(mutant) }),
                None => unbuilt.push(mutant),
            }
        }
        result.map(|()| unbuilt)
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

/// They all fall to the first shard, since how many are tried depends on the clock.
pub fn apart_in(shard: Option<Shard>, catalog: &Catalog) -> &[Mutant] {
    share_of(shard, [&catalog.apart[..]]).next().unwrap_or_default()
}

impl<'a> Candidate<'a> {
    fn new(mutant: &'a Mutant) -> Self {
        Self { mutant, trials: Vec::new(), tested: None, searched: None, tokens: HashMap::new() }
    }

    /// Whether it is to be tried on that suite.
    fn is_for(&self, traced: &Traced) -> bool {
        let is_reached = traced.row(self.mutant.probe).is_some();
        self.mutant.rejected.is_none()
            && (is_reached || self.tokens.contains_key(&traced.suite.id))
            && self.trials.iter().all(|it| it.0 != traced.suite.id)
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
