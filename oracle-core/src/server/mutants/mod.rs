//! Automatic mutants, in a test binary that `cargo oracle mutants` has built.
//!
//! One process searches for `learned` inputs, and the next makes a `trace` of which cases reach which
//! code. Others then give one mutant at a time
//! its `trial`, since the switch is process-wide: a search of those cases for its `effect`.

mod digest;
mod effect;
mod learned;
mod originals;
mod profile;
mod token;
mod trace;
mod trial;

use std::sync::{Arc, mpsc};
use std::{fmt, io};

use serde_json::Value;

use crate::call::case::{Case, Origin};
use crate::engine::evaluate::input_maker::{InputMaker, watched};
use crate::engine::explore::{self, log::Log};
use crate::engine::search::phase::Phase;
use crate::engine::search::plan::{Plan, Saving};
use crate::engine::search::visit::fold;
use crate::engine::watchdog::{Stopped, WorkerPool, stack_memory};
use crate::json::Json;
use crate::protocol::child::Launcher;
use crate::protocol::mutants::{
    ActiveMutant, MutantRequest, ProfileRequest, Replayed, SuiteProfile, TraceSummary, Trial,
};
use crate::protocol::reply::Reply;
use crate::protocol::request::RunSettings;
use crate::store::FileError;
use crate::store::saved::Store;
use crate::suite::Suite;
use crate::suite::settings::Settings;
use crate::sys;
use effect::{Effect, Examiner, Unmutated};
use learned::{Kind, MOST_FUEL};
use originals::Originals;
use token::case_of;
use trace::{Reach, Table};

/// The most cases that are traced. Each costs a bit for every site.
const MAX_CASES: usize = 100_000;

/// What a mutant may allocate, beside four times what the original needed.
const SPARE_MEMORY: u64 = 256 << 20;

#[derive(Debug)]
enum MutantError {
    /// How a call failed to return.
    Stopped(String),
    Unwritable(String, io::Error),
    Unreadable(String, io::Error),
    BadToken,
    Unsaved(FileError),
}

impl fmt::Display for MutantError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stopped(how) => f.write_str(how),
            Self::Unwritable(path, error) => write!(f, "cannot write {path}: {error}"),
            Self::Unreadable(path, error) => write!(f, "cannot read {path}: {error}"),
            Self::BadToken => f.write_str("a witness could not be made again"),
            Self::Unsaved(error) => error.fmt(f),
        }
    }
}

type Result<T> = std::result::Result<T, MutantError>;

pub(super) struct MutantServer {
    plan: Plan,
    pool: WorkerPool,
    memory: Option<u64>,
    table: Option<Arc<Table>>,
    originals: Arc<Originals>,
    unmutated: Arc<Unmutated>,
    /// A thread hangs or is dying, the unmutated code has failed, or a mutant may have changed a static.
    is_spent: bool,
}

impl MutantServer {
    pub fn new(suite: &Suite, settings: Settings, launcher: Launcher) -> MutantServer {
        MutantServer {
            plan: Plan::new(suite, &settings, Saving::No),
            pool: WorkerPool::alone(settings.timeout),
            memory: settings.memory,
            table: None,
            originals: Arc::default(),
            unmutated: Arc::new(Unmutated::new(launcher, RunSettings::for_single_cases(&settings))),
            is_spent: false,
        }
    }

    pub fn answer(&mut self, request: MutantRequest) -> Reply {
        let answer = self.dispatch(request);
        self.is_spent |= oracle_switch::is_state_marked();
        // What a lost worker left unanswered must not be put down to the mutant.
        match (self.plan.harness.halting_problem(), answer) {
            (Some(problem), _) => Reply::Error(problem.message),
            (None, Err(why)) => Reply::Error(why.to_string()),
            (None, Ok(answer)) => Reply::new(&answer, self.is_spent),
        }
    }

    fn dispatch(&mut self, request: MutantRequest) -> Result<Value> {
        Ok(match request {
            MutantRequest::Learn { file, guided } => self.learn(file, guided)?.to_value(),
            MutantRequest::Trace { file, learned, keeps_state, stateful } => {
                let reach = Reach::new(self.plan.harness.real, keeps_state, stateful);
                self.trace(file, learned, reach)?.to_value()
            }
            MutantRequest::Try { mutant, row, token, wants_witness } => {
                self.try_mutant(mutant, row, token, wants_witness)?.to_value()
            }
            MutantRequest::Catches { mutant, tokens } => self.catches(mutant, tokens)?.to_value(),
            MutantRequest::Replay { mutant, example, token } => {
                self.replay(mutant, example, &token)?.to_value()
            }
            MutantRequest::Save(tokens) => self.save(tokens)?.to_value(),
            MutantRequest::Profile(request) => self.profile(request)?.to_value(),
            MutantRequest::Original { case, fuel } => {
                let case = case.unpack();
                let job = move |maker: &mut InputMaker| {
                    let input = maker.open(&case)?;
                    Some(effect::original(maker, &case, &*input, fuel))
                };
                self.watched(job)?.to_value()
            }
        })
    }

    fn watched<T: Send + 'static>(
        &mut self,
        job: impl Fn(&mut InputMaker) -> T + Send + Sync + 'static,
    ) -> Result<T> {
        watched(&mut self.pool, &self.plan.harness, job).map_err(|stop| self.stopped(stop))
    }

    fn fold<S: Send + 'static>(
        &mut self,
        cases: impl Iterator<Item = Case> + Send + 'static,
        state: S,
        step: impl Fn(&mut S, &mut InputMaker, &Case) + Send + Sync + 'static,
    ) -> Result<S> {
        fold(&mut self.pool, &self.plan.harness, cases, state, move |state, maker, case| {
            step(state, maker, case);
            true
        })
        .map_err(|stop| self.stopped(stop))
    }

    fn stopped(&mut self, stop: Stopped) -> MutantError {
        self.is_spent = true;
        MutantError::Stopped(match stop {
            Stopped::Stuck(stuck) => {
                let (_, culprit) = self.plan.harness.culprit(stuck.activity);
                format!("{culprit} {}", stuck.death.describe())
            }
            Stopped::Failed(why) => why,
        })
    }

    /// The cases that come before the generated ones, and how many of those there are.
    fn cases(&self) -> (impl Iterator<Item = Case> + Send + use<>, u64) {
        let generated = self.plan.phases.iter().find_map(|phase| match phase {
            Phase::Generated(count) => Some(*count),
            _ => None,
        });
        (self.plan.cases().take_while(|case| !case.recipe.is_fresh()), generated.unwrap_or(0))
    }

    /// It fills caches, which a trace must find empty, and may leave a thread behind.
    fn learn(&mut self, file: String, guided: Vec<String>) -> Result<u64> {
        self.is_spent = true;
        sys::limit_memory(self.memory.map(|bytes| bytes.saturating_add(stack_memory(1))));
        let (_, cases) = self.cases();
        let Log { small, large } = explore::inputs(&mut self.pool, &self.plan, cases);
        let guided = Phase::Fuzzed(guided.into()).cases(&self.plan.harness.outline).collect();
        let all = [(Kind::Guided, guided), (Kind::Small, small), (Kind::Large, large)];
        let count = all.iter().map(|(_, cases)| cases.len() as u64).sum();
        let all = all.into_iter().flat_map(|(kind, it)| it.into_iter().map(move |it| (kind, it)));
        learned::write(file.as_ref(), all).map_err(|error| MutantError::Unwritable(file, error))?;
        Ok(count)
    }

    fn trace(
        &mut self,
        file: String,
        learned: Option<String>,
        reach: Reach,
    ) -> Result<TraceSummary> {
        let mut reach = self.fold(self.plan.cases().take(MAX_CASES), reach, Reach::add)?;
        if let Some(path) = learned {
            let inputs = learned::read(path.as_ref(), 0);
            let inputs = inputs.map_err(|error| MutantError::Unreadable(path, error))?;
            let (kinds, cases): (Vec<_>, Vec<_>) = inputs.into_iter().unzip();
            reach = self.fold(cases.into_iter(), reach, move |reach, maker, case| {
                reach.add_learned(maker, case, kinds[case.index as usize]);
            })?;
        }
        reach.write(file.as_ref()).map_err(|error| MutantError::Unwritable(file, error))?;
        let (listed, generated) = self.cases();
        let all = generated.saturating_add(listed.count() as u64);
        Ok(reach.summary(all.saturating_sub(MAX_CASES as u64)))
    }

    fn examiner(
        &mut self,
        ActiveMutant { trace, switch, sides }: ActiveMutant,
    ) -> Result<Examiner> {
        let table = match &self.table {
            Some(table) => table.clone(),
            None => {
                let table = Table::read(trace.as_ref(), self.plan.cases())
                    .map_err(|error| MutantError::Unreadable(trace, error))?;
                sys::limit_memory(Some(SPARE_MEMORY + stack_memory(1) + 4 * table.peak_memory));
                self.table.insert(Arc::new(table)).clone()
            }
        };
        let unmutated = table.keeps_state.then(|| self.unmutated.clone());
        // A token may be of a learned input.
        let most_fuel = table.most_fuel.max(MOST_FUEL).into();
        let (originals, least_fuel) = (self.originals.clone(), Default::default());
        Ok(Examiner { switch, sides, table, originals, unmutated, most_fuel, least_fuel })
    }

    fn try_mutant(
        &mut self,
        mutant: ActiveMutant,
        row: Option<usize>,
        token: Option<String>,
        wants: bool,
    ) -> Result<Trial> {
        let examiner = self.examiner(mutant)?;
        let unreadable = |error| MutantError::Unreadable("the trace".into(), error);
        let reaching = row.map_or(Ok(Vec::new()), |row| examiner.table.row(row));
        let (reaching, known) =
            (reaching.map_err(unreadable)?, token.and_then(|it| case_of(&it, 0)));
        let (mut trial, stop) =
            trial::run(&mut self.pool, &self.plan.harness, examiner, reaching, known, wants);
        trial.crash = stop.map(|stop| self.stopped(stop).to_string()).or(trial.crash);
        self.is_spent |= trial.failure.is_some();
        Ok(trial)
    }

    fn catches(&mut self, mutant: ActiveMutant, tokens: Vec<String>) -> Result<Vec<u64>> {
        let (examiner, (sender, catches)) = (self.examiner(mutant)?, mpsc::channel());
        let cases = (0..).zip(tokens).filter_map(|(index, token)| case_of(&token, index));
        let _those_before_a_stop_count = self.fold(cases, sender, move |sender, maker, case| {
            let Some(input) = maker.open(case) else { return };
            if let Effect::Caught(..) = examiner.examine(maker, maker.harness, case, &*input).effect
            {
                let _too_late = sender.send(case.index);
            }
        });
        Ok(catches.try_iter().collect())
    }

    fn replay(
        &mut self,
        mutant: ActiveMutant,
        name: Option<String>,
        token: &str,
    ) -> Result<Replayed> {
        let (examiner, items) = (self.examiner(mutant)?, &self.plan.harness.outline.items);
        let example = examiner.table.examples().iter().find(|case| {
            matches!(case.origin, Origin::Example(item) if name.as_ref() == Some(&items[item].name))
        });
        let case = example.cloned().or_else(|| case_of(token, 0));
        let job =
            move |maker: &mut InputMaker| profile::of_witness(maker, &examiner, case.as_ref()?);
        Ok(self.watched(job).ok().flatten().unwrap_or_default())
    }

    fn save(&mut self, tokens: Vec<String>) -> Result<Vec<String>> {
        self.watched(move |maker| {
            let store = Store::new(maker.harness.outline.owner());
            let save = |token: &String| {
                let kept = case_of(token, 0).and_then(|case| maker.kept(&case));
                let saved =
                    store.save(&kept.ok_or(MutantError::BadToken)?, "witness", "mutants", None);
                saved.map_err(MutantError::Unsaved)
            };
            tokens.iter().map(save).collect()
        })?
    }

    /// It has as many generated cases as were asked for, up to the most, however many come first.
    fn profile(&mut self, request: ProfileRequest) -> Result<SuiteProfile> {
        let (listed, generated) = self.cases();
        let generated = Phase::Generated(generated).cases(&self.plan.harness.outline);
        let cases = listed.take(MAX_CASES).chain(generated.take(MAX_CASES));
        self.fold(cases, SuiteProfile::new(), move |it, maker, case| it.add(maker, case, &request))
    }
}
